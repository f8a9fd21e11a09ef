#include "sts-damage.h"

#include <glib/gi18n.h>

void sts_damage_add_line(StsDamage *self, guint64 line_number) {
  if (self->counts[STS_DAMAGE_UNREADABLE_LINES]++ == 0)
    self->first_unreadable_line = line_number;
}

static char *describe(const StsDamage *self, StsTracer tracer, StsDamageKind kind) {
  gulong n = self->counts[kind];

  switch (kind) {
  case STS_DAMAGE_UNREADABLE_LINES:
    return g_strdup_printf(ngettext("%lu unreadable line was skipped: line %lu.",
                                    "%lu unreadable lines were skipped, the first at line %lu.", n),
                           n, (gulong)self->first_unreadable_line);
  case STS_DAMAGE_UNREADABLE_RECORDS:
    return g_strdup_printf(
        ngettext("%lu damaged record was skipped.", "%lu damaged records were skipped.", n), n);
  case STS_DAMAGE_UNKNOWN_RECORDS:
    return g_strdup_printf(ngettext("%lu record of an unknown kind was skipped.",
                                    "%lu records of unknown kinds were skipped.", n),
                           n);
  case STS_DAMAGE_LOST_EVENTS:
    return g_strdup_printf(
        ngettext(
            "%lu event was lost while recording, and its time is unknown. Record with a larger buffer.",
            "%lu events were lost while recording, and their time is unknown. Record with a larger buffer.",
            n),
        n);
  case STS_DAMAGE_UNCOUNTED_LOSSES:
    return g_strdup_printf(
        ngettext("Events were lost in %lu place, whose time is unknown. Record with a larger buffer.",
                 "Events were lost in %lu places, whose time is unknown. Record with a larger buffer.", n),
        n);
  case STS_DAMAGE_OVERWRITTEN_EVENTS:
    return g_strdup_printf(
        ngettext("The ring buffer wrapped and %lu event was overwritten, so stalls are unknown "
                 "until every core's events begin. Record with a larger buffer.",
                 "The ring buffer wrapped and %lu events were overwritten, so stalls are "
                 "unknown until every core's events begin. Record with a larger buffer.",
                 n),
        n);
  case STS_DAMAGE_LATE_EVENTS:
    return g_strdup_printf(
        ngettext("%lu event was too far out of time order for a pipe, and was skipped. Open "
                 "the capture as a file.",
                 "%lu events were too far out of time order for a pipe, and were skipped. "
                 "Open the capture as a file.",
                 n),
        n);
  case STS_DAMAGE_MISSING_SWITCHES:
    if (tracer != STS_TRACER_PERF)
      return g_strdup_printf(ngettext("A context switch is missing in %lu place, whose time is unknown.",
                                      "Context switches are missing in %lu places, whose time is unknown.",
                                      n),
                             n);
    return g_strdup_printf(
        ngettext("A context switch is missing in %lu place, whose time is unknown. With perf, record all "
                 "cores (-a).",
                 "Context switches are missing in %lu places, whose time is unknown. With perf, record all "
                 "cores (-a).",
                 n),
        n);
  case STS_DAMAGE_CUT_STACKS:
    return g_strdup_printf(ngettext("%lu stack was too deep, and lost its outermost frames.",
                                    "%lu stacks were too deep, and lost their outermost frames.", n),
                           n);
  case STS_DAMAGE_UNMATCHED_SPAN_ENDS:
    return g_strdup_printf(ngettext("%lu marker span ends without a recorded beginning, and is not shown.",
                                    "%lu marker spans end without a recorded beginning, and are not shown.",
                                    n),
                           n);
  case STS_DAMAGE_UNFINISHED_CALLS:
    return g_strdup_printf(ngettext("%lu file operation has no recorded exit, and is not shown.",
                                    "%lu file operations have no recorded exit, and are not shown.", n),
                           n);
  case STS_DAMAGE_UNKNOWN_CALL_NUMBERS:
    return g_strdup_printf(
        ngettext(
            "%lu raw system call is not known to be x86-64's or arm64's, and was skipped. Record the syscalls events instead.",
            "%lu raw system calls are not known to be x86-64's or arm64's, and were skipped. Record the syscalls events instead.",
            n),
        n);
  case STS_DAMAGE_GUESSED_DESCRIPTORS:
    return g_strdup_printf(
        ngettext("%lu file operation takes its path from a related thread, as the capture has "
                 "no process ids. Record them (record-tgid, or perf script -F +pid).",
                 "%lu file operations take their paths from related threads, as the capture "
                 "has no process ids. Record them (record-tgid, or perf script -F +pid).",
                 n),
        n);
  case STS_DAMAGE_UNFINISHED_REQUESTS:
    return g_strdup_printf(ngettext("%lu disk request has no recorded completion, and is not shown.",
                                    "%lu disk requests have no recorded completion, and are not shown.", n),
                           n);
  case STS_DAMAGE_OTHER_REQUESTS:
    return g_strdup_printf(ngettext("%lu disk request is a discard or a device command, and is not shown.",
                                    "%lu disk requests are discards or device commands, and are not shown.",
                                    n),
                           n);
  case STS_DAMAGE_UNFINISHED_PACKETS:
    return g_strdup_printf(ngettext("%lu GPU job has no recorded completion, and is not shown.",
                                    "%lu GPU jobs have no recorded completion, and are not shown.", n),
                           n);
  case STS_DAMAGE_ESTIMATED_PACKETS:
    return g_strdup_printf(
        ngettext(
            "%lu GPU job is shown from its queueing or until its clean-up, and may look too long. Record i915_request_in and dma_fence_signaled.",
            "%lu GPU jobs are shown from their queueing or until their clean-up, and may look too long. Record i915_request_in and dma_fence_signaled.",
            n),
        n);
  case STS_DAMAGE_CUT_OFF_FILES:
    return g_strdup_printf(
        ngettext("%lu file of the recording is cut off. Only what comes before the cut is shown.",
                 "%lu files of the recording are cut off. Only what comes before the cuts is shown.", n),
        n);
  case STS_DAMAGE_FOREIGN_FILES:
    return g_strdup_printf(
        ngettext(
            "%lu file belongs to another recording or repeats this one, and was skipped. Open it by itself.",
            "%lu files belong to other recordings or repeat this one, and were skipped. Open them by themselves.",
            n),
        n);
  case STS_DAMAGE_UNREADABLE_BUFFERS:
    return g_strdup_printf(ngettext("%lu buffer is damaged, and some of its events are missing.",
                                    "%lu buffers are damaged, and some of their events are missing.", n),
                           n);
  case STS_DAMAGE_UNREADABLE_ENDS:
    return g_strdup_printf(
        ngettext("%lu file has a damaged or implausibly large buffer, from which on it was skipped.",
                 "%lu files have a damaged or implausibly large buffer, from which on they were skipped.", n),
        n);
  case STS_DAMAGE_LOST_BUFFERS:
    return g_strdup_printf(
        ngettext("%lu buffer was lost while recording. Record with more buffers, or to a faster disk.",
                 "%lu buffers were lost while recording. Record with more buffers, or to a faster disk.", n),
        n);
  case STS_DAMAGE_OVERWRITTEN_BUFFERS:
    return g_strdup_printf(
        ngettext(
            "The circular log wrapped and %lu buffer was overwritten, so stalls are unknown until every core's events begin.",
            "The circular log wrapped and %lu buffers were overwritten, so stalls are unknown until every core's events begin.",
            n),
        n);
  case STS_DAMAGE_UNDEFINED_STACKS:
    return g_strdup_printf(ngettext("%lu stack lacks frames that the trace should have listed at its end.",
                                    "%lu stacks lack frames that the trace should have listed at its end.",
                                    n),
                           n);
  case STS_DAMAGE_UNDESCRIBED_EVENTS:
    return g_strdup_printf(
        ngettext(
            "%lu event is from a provider that the trace does not describe, and was skipped. Merging with “xperf -merge” adds the descriptions.",
            "%lu events are from providers that the trace does not describe, and were skipped. Merging with “xperf -merge” adds the descriptions.",
            n),
        n);
  case STS_DAMAGE_THREADLESS_MARKERS:
    return g_strdup_printf(ngettext("%lu marker was written outside any thread, and is not shown.",
                                    "%lu markers were written outside any thread, and are not shown.", n),
                           n);
  case STS_N_DAMAGES:
    break;
  }
  g_assert_not_reached();
}

void sts_damage_describe(const StsDamage *self, StsTracer tracer, GPtrArray *warnings) {
  for (StsDamageKind kind = 0; kind < STS_N_DAMAGES; kind++)
    if (self->counts[kind] > 0)
      g_ptr_array_add(warnings, describe(self, tracer, kind));
}
