#include "sts-tracepoint-text.h"

#include "sts-call-tracepoints.h"
#include "sts-tracepoint-table.h"

G_GNUC_NO_INLINE static gboolean parse_without_row(StsText name, StsText fields,
                                                   const StsTracedSystem *system, StsEvent *event) {
  /* Without symbols, the kernel prints a marker under the address of its writing function, or under 0. */
  if (sts_text_starts_with(name, "0x") || sts_text_is(name, "0")) {
    event->type = STS_EVENT_MARKER;
    return sts_parse_marker(fields, system->strings, event);
  }
  /* The function tracer prints "callee <-caller". */
  if (sts_text_starts_with(fields, "<-"))
    name = sts_text_of("function");
  if (sts_scan_literal(&name, "sys_"))
    return sts_named_call_read_printed(name, fields, system, event);
  sts_tracepoint_pass_over(sts_text_intern(name, system->strings), event);
  return TRUE;
}

gboolean sts_tracepoint_text_parse(StsText name, StsText fields, StsStrings *strings, StsEvent *event) {
  const StsTracepoint *row = sts_tracepoint_find(name);
  const StsTracedSystem system = {strings};

  /* trace-cmd and perf print the fields raw where they do not understand the kernel's format. */
  if (sts_text_starts_with(fields, "[") && sts_scan_literal(&fields, "[FAILED TO PARSE]"))
    sts_scan_blanks(&fields);
  if (!row)
    return parse_without_row(name, fields, &system, event);
  event->type = row->type;
  if (!row->class)
    return TRUE;
  return (row->class->read_printed ? row->class->read_printed : sts_tracepoint_read_by_name)(row, fields,
                                                                                             &system, event);
}
