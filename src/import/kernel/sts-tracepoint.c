#include "sts-tracepoint.h"

int sts_tracepoint_find_slot(const StsTracepoint *self, StsText field) {
  for (int slot = 0; self->class && slot < STS_N_SLOTS && self->class->fields[slot]; slot++) {
    StsText names = sts_text_of(self->class->fields[slot]);
    while (!sts_text_is_empty(names))
      if (sts_text_equal(sts_scan_until(&names, '|'), field))
        return slot;
  }
  return STS_NO_SLOT;
}

gboolean sts_tracepoint_build(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event) {
  if (self->class && !sts_event_class_is_satisfied(self->class, slots->has_number | slots->has_text))
    return FALSE;
  event->type = self->type;
  return !self->class || !self->class->build || self->class->build(self, slots, system, event);
}
