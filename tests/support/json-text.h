/* The tests spell JSON with ' for ", which C would have them escape. */
#pragma once

#include "describe.h"

static inline const char *json(const char *text) {
  GString *quoted = g_string_new(text);

  g_strdelimit(quoted->str, "'", '"');
  return keep_text(quoted);
}

static inline StsCapture *load_json(const char *text) {
  StsCapture *capture = sts_test_load_text(json(text));

  sts_test_check_capture(capture);
  return capture;
}

#define SYSTEM_EVENTS \
  "'systemTraceEvents':'# tracer: nop\\n" \
  " app-7 [000] ...1 101.000000: tracing_mark_write: trace_event_clock_sync: parent_ts=1.000000\\n" \
  " <idle>-0 [001] d..2 101.000010: sched_switch: prev_comm=swapper prev_pid=0 prev_prio=120 prev_state=R" \
  " ==> next_comm=work next_pid=8 next_prio=120\\n" \
  " work-8 [001] d..2 101.000030: sched_switch: prev_comm=work prev_pid=8 prev_prio=120 prev_state=S" \
  " ==> next_comm=swapper next_pid=0 next_prio=120\\n" \
  " <idle>-0 [001] d..2 101.000090: sched_switch: prev_comm=swapper prev_pid=0 prev_prio=120 prev_state=R" \
  " ==> next_comm=work next_pid=8 next_prio=120\\n'"
