#include "sts-tracepoint.h"

const StsTracepoint *sts_tracepoint_find(StsText name) {
  static const StsTracepoint *const families[] = {sts_task_tracepoints, sts_io_tracepoints,
                                                  sts_gpu_tracepoints};

  /* perf numbers a probe that it has to set in several places. */
  if (sts_text_starts_with(name, "vfs_getname_"))
    name.end = name.at + strlen("vfs_getname");
  for (gsize i = 0; !sts_text_is_empty(name) && i < G_N_ELEMENTS(families); i++)
    for (const StsTracepoint *row = families[i]; row->name; row++)
      if (row->name[0] == name.at[0] && sts_text_is(name, row->name))
        return row;
  return NULL;
}

int sts_tracepoint_find_slot(const StsTracepoint *self, StsText field) {
  for (int slot = 0; slot < STS_N_SLOTS && self->fields[slot]; slot++) {
    StsText names = sts_text_of(self->fields[slot]);
    while (!sts_text_is_empty(names))
      if (sts_text_equal(sts_scan_until(&names, '|'), field))
        return slot;
  }
  return STS_NO_SLOT;
}

gboolean sts_tracepoint_build(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event) {
  guint required = (1U << self->n_required) - 1;

  if (((slots->has_number | slots->has_text) & required) != required)
    return FALSE;
  event->type = self->type;
  return !self->build || self->build(self, slots, system, event);
}
