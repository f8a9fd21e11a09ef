#include "sts-classify.h"
#include "sts-wait-passes.h"

void sts_classify_waits(StsCapture *capture, const StsVerdicts *verdicts, const StsWaitTracker *told) {
  StsWaitPasses passes = {capture, verdicts, told};

  sts_name_resources(&passes);
  sts_trace_binder_calls(&passes);
  sts_read_marked_waits(&passes);
  sts_trace_holders(&passes);
  sts_trace_quotas(&passes);
  sts_trace_busy_waits(&passes);
  sts_trace_spin_loops(&passes);
  sts_find_idling(&passes);
  sts_mark_caught_waits(&passes);
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    sts_edges_seal(&sts_capture_thread(capture, id)->edges);
  sts_id_map_clear(&passes.resource_ids);
  capture->has_waits = TRUE;
}
