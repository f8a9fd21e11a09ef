#include "sts-samples.h"

void sts_samples_add(StsPerfettoSamples *self, const StsSequence *sequence, const StsMessage *message,
                     StsTime time) {
  enum {
    CORE = 1,
    PID = 2,
    TID = 3,
    CALLSTACK = 4,
    COUNT = 6,
    N_LOST = 17,
    SKIP_REASON = 18,
    PRODUCER_EVENT = 19
  };
  enum { OUT_OF_SCOPE = 4 };
  guint64 reason = sts_message_number(message, SKIP_REASON), core = sts_message_number(message, CORE);
  StsEvent sample = STS_EVENT_INIT;

  sts_importer_get_damage(self->importer)->counts[STS_DAMAGE_LOST_EVENTS] +=
      (guint32)sts_message_number(message, N_LOST) + (reason != 0 && reason != OUT_OF_SCOPE);
  if (reason != 0 || sts_message_has(message, PRODUCER_EVENT))
    return;
  /* Counters that are polled belong to no thread. */
  if (!sts_message_has(message, TID)) {
    sts_importer_pass_over(self->importer, "perf_sample", sts_message_has(message, COUNT));
    return;
  }
  StsGivenId pid =
      sts_task_ids_resolve_process(self->ids, sequence->writer, (gint32)sts_message_number(message, PID));
  sample.time = time;
  sample.type = sequence->timebase.type;
  sample.unread_kind = sequence->timebase.unread_kind;
  sample.pid = sts_given_id_number(pid);
  sample.tid = sts_given_id_number(sts_task_ids_resolve_thread(self->ids, sequence->writer, pid,
                                                               (gint32)sts_message_number(message, TID)));
  sample.core = sts_message_has(message, CORE) && core < STS_MAX_CORES ? core : STS_NO_CORE;
  sample.stack = sts_sequence_get(sequence, STS_INTERNED_CALLSTACK, sts_message_number(message, CALLSTACK));
  self->n_scheduler_stacks += sample.type != STS_EVENT_SAMPLE && sample.type != STS_EVENT_UNREAD;
  if (time == STS_NO_TIME)
    self->n_untimed++;
  else
    sts_bundles_add_sample(self->bundles, &sample);
}

void sts_samples_add_profile(StsPerfettoSamples *self, StsSequence *sequence, const StsMessage *profile) {
  enum { CALLSTACKS = 1, TIME_STEPS = 2 };
  StsWireNumbers stacks = sts_message_numbers(profile, CALLSTACKS, FALSE),
                 steps = sts_message_numbers(profile, TIME_STEPS, FALSE);
  StsEvent sample = STS_EVENT_INIT;
  guint64 iid, step;

  sample.type = STS_EVENT_SAMPLE;
  sample.tid = sts_given_id_number(sequence->thread.tid);
  sample.pid = sts_given_id_number(sequence->thread.pid);
  while (sts_wire_numbers_next(&stacks, &iid) && sts_wire_numbers_next(&steps, &step)) {
    sequence->time_us += step;
    sample.stack = sts_sequence_get(sequence, STS_INTERNED_CALLSTACK, iid);
    if (sequence->has_thread && sts_clocks_convert(self->clocks, sequence->id, STS_CLOCK_MONOTONIC,
                                                   sequence->time_us * STS_MICROSECOND, &sample.time))
      sts_bundles_add_sample(self->bundles, &sample);
    else
      self->n_untimed++;
  }
}
