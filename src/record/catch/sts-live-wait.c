#include "sts-live-wait.h"

#include "sts-journal-waits.h"
#include "sts-wait-names.h"

void sts_live_wait_learn(StsLiveWait *self, const StsAnyRecord *record, GString *scratch) {
  const StsWaitRecord *wait = &record->wait;

  if (wait->object >= STS_N_WAIT_OBJECTS)
    return;
  self->kind = sts_journal_waits_get_kind(record);
  self->asks = (wait->flags & STS_RECORD_WAIT_ASKS) != 0;
  self->serves = (wait->flags & STS_RECORD_WAIT_SERVES) != 0;
  if (self->asks && wait->object == STS_OBJECT_UNIX_SOCKET) {
    sts_name_wait_object(scratch, record);
    self->is_on_event_stream =
        sts_patterns_match(sts_rules_get()->event_streams, scratch->str) != STS_NO_RULE;
  }
}

void sts_live_wait_refine(StsLiveWait *self, const StsLivePlace *place) {
  StsWaitReason reason = place->wait ? place->wait->reason : STS_REASON_NONE;
  gboolean is_poll = reason == STS_REASON_POLL || reason == STS_REASON_DISPLAY;
  gboolean is_vague = self->kind == STS_WAIT_UNKNOWN || self->kind == STS_WAIT_CONDITION;
  const StsResourceRule *rule = place->resource;

  if (is_vague && (reason == STS_REASON_MUTEX || reason == STS_REASON_RW_LOCK))
    self->kind = STS_WAIT_LOCK;
  else if (is_vague && place->wait && place->wait->category == STS_CATEGORY_GPU)
    self->kind = STS_WAIT_GPU;
  if (self->is_on_event_stream && (is_poll || place->depth == 0))
    self->asks = FALSE;
  self->serves = !self->asks && (self->serves || is_poll);
  if (rule && rule->kind != STS_WAIT_UNKNOWN)
    self->kind = rule->kind;
  if (rule && (rule->flags != 0 || rule->kind != STS_WAIT_UNKNOWN)) {
    self->asks = (rule->flags & STS_WAIT_ASKS) != 0;
    self->serves = (rule->flags & STS_WAIT_SERVES) != 0;
  }
}

gboolean sts_live_wait_holds_up(const StsLiveWait *self) {
  return self->asks || !sts_wait_kind_can_be_idle(self->kind);
}
