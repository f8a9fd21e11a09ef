#include "sts-timebase.h"

#include <linux/perf_event.h>

/* PerfEvents.Counter, by perf's names. Unset, it is the CPU's clock. */
enum { CPU_CLOCK = 1, TASK_CLOCK = 3, CONTEXT_SWITCHES = 4, CYCLES = 10, BUS_CYCLES = 16, REF_CYCLES = 19 };
static const char *const counter_names[] = {[2] = "page-faults",
                                            [5] = "cpu-migrations",
                                            [6] = "minor-faults",
                                            [7] = "major-faults",
                                            [8] = "alignment-faults",
                                            [9] = "emulation-faults",
                                            [11] = "instructions",
                                            [12] = "cache-references",
                                            [13] = "cache-misses",
                                            [14] = "branch-instructions",
                                            [15] = "branch-misses",
                                            [17] = "stalled-cycles-frontend",
                                            [18] = "stalled-cycles-backend"};

static StsEventType classify_counter(guint64 counter) {
  if (counter <= CPU_CLOCK || counter == TASK_CLOCK || counter == CYCLES || counter == BUS_CYCLES ||
      counter == REF_CYCLES)
    return STS_EVENT_SAMPLE;
  return counter == CONTEXT_SWITCHES ? STS_EVENT_SWITCH : STS_EVENT_UNREAD;
}

static StsEventType classify_tracepoint(StsText name) {
  if (sts_text_ends_with(name, "sched_switch"))
    return STS_EVENT_SWITCH;
  if (sts_text_ends_with(name, "sched_waking"))
    return STS_EVENT_WAKING;
  return sts_text_ends_with(name, "sched_wakeup") ? STS_EVENT_WAKEUP : STS_EVENT_UNREAD;
}

static StsEventType classify_raw_event(const StsMessage *event) {
  enum { TYPE = 1, CONFIG = 2, PMU_NAME = 5, ARM_CYCLES = 0x11, INTEL_CYCLES = 0x3c, AMD_CYCLES = 0x76 };
  guint64 type = sts_message_number(event, TYPE), config = sts_message_number(event, CONFIG);
  guint32 generic = config; /* the upper half chooses among the kinds of cores */
  gboolean is_time = FALSE;

  if (sts_message_has(event, PMU_NAME) || type == PERF_TYPE_RAW || type >= PERF_TYPE_MAX)
    is_time = config == ARM_CYCLES || config == INTEL_CYCLES || config == AMD_CYCLES;
  else if (type == PERF_TYPE_HARDWARE)
    is_time = generic == PERF_COUNT_HW_CPU_CYCLES || generic == PERF_COUNT_HW_BUS_CYCLES ||
              generic == PERF_COUNT_HW_REF_CPU_CYCLES;
  else if (type == PERF_TYPE_SOFTWARE && config == PERF_COUNT_SW_CONTEXT_SWITCHES)
    return STS_EVENT_SWITCH;
  else if (type == PERF_TYPE_SOFTWARE)
    is_time = config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK;
  return is_time ? STS_EVENT_SAMPLE : STS_EVENT_UNREAD;
}

StsTimebase sts_timebase_read(StsText defaults, StsStrings *strings) {
  enum { TIMEBASE = 1, TRACEPOINT = 3, COUNTER = 4, RAW_EVENT = 5, NAME = 10, TRACEPOINT_NAME = 1 };
  StsMessage timebase, event;
  StsEventType type;

  sts_message_decode(&event, defaults);
  sts_message_enter(&event, TIMEBASE, &timebase);
  StsText name = sts_message_bytes(&timebase, NAME);
  guint64 counter = sts_message_number(&timebase, COUNTER);
  if (sts_message_enter(&timebase, TRACEPOINT, &event)) {
    name = sts_message_bytes(&event, TRACEPOINT_NAME);
    type = classify_tracepoint(name);
  } else if (sts_message_enter(&timebase, RAW_EVENT, &event)) {
    type = classify_raw_event(&event);
  } else {
    type = classify_counter(counter);
    if (counter < G_N_ELEMENTS(counter_names) && counter_names[counter])
      name = sts_text_of(counter_names[counter]);
  }
  if (type != STS_EVENT_UNREAD)
    return (StsTimebase){type};
  g_autofree char *kind = g_strdup_printf("perf_sample%s%.*s", sts_text_is_empty(name) ? "" : " ",
                                          (int)MIN(sts_text_length(name), G_MAXUINT8), name.at);
  return (StsTimebase){type, sts_text_intern(sts_text_of(kind), strings)};
}
