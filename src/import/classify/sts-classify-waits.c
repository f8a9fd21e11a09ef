#include "sts-classify.h"
#include "sts-wait-passes.h"

void sts_classify_waits(StsCapture *capture, const StsVerdicts *verdicts, const StsWaitTracker *told) {
  StsWaitPasses passes = {capture, verdicts, told};

  sts_name_resources(&passes);
  sts_trace_holders(&passes);
  sts_trace_busy_waits(&passes);
  sts_find_idling(&passes);
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    sts_edges_seal(&sts_capture_thread(capture, id)->edges);
  for (guint32 i = 0; i < capture->processes->len; i++) {
    StsProcess *process = sts_capture_process(capture, i);
    process->is_wrapper = sts_patterns_match(sts_rules_get()->wrapper_programs, process->name) != STS_NO_RULE;
  }
  sts_id_map_clear(&passes.resource_ids);
  capture->has_waits = TRUE;
}
