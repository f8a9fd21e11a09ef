#include "sts-tracepoint-table.h"

#include <pthread.h>

#include "sts-call-tracepoints.h"

/* Text looks up the name on every line. */
enum { INDEX_BITS = 9, INDEX_SIZE = 1 << INDEX_BITS };

typedef struct {
  const StsTracepoint *row;
  gsize name_length;
} Place;

static Place places[INDEX_SIZE];

static inline guint hash_name(StsText name) {
  guint32 ends = (guint8)name.at[0] << 16 | (guint8)name.end[-1] << 8 | (guint8)sts_text_length(name);

  return ends * 0x9e3779b1U >> (32 - INDEX_BITS);
}

/* Where @name stands, or else the free place for it. */
static inline Place *find_place(StsText name) {
  for (guint i = hash_name(name);; i = (i + 1) % INDEX_SIZE)
    if (!places[i].row || (places[i].name_length == sts_text_length(name) &&
                           sts_bytes_equal(places[i].row->name, name.at, places[i].name_length)))
      return &places[i];
}

static void fill_index(void) {
  static const StsTracepoint *const parts[] = {
      sts_sched_tracepoints,       sts_task_tracepoints,  sts_marker_tracepoints, sts_call_tracepoints,
      sts_file_system_tracepoints, sts_block_tracepoints, sts_gpu_tracepoints,    sts_binder_tracepoints};
  guint n_rows = 0;

  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
    for (const StsTracepoint *row = parts[i]; row->name; row++, n_rows++) {
      Place *place = find_place(sts_text_of(row->name));
      g_assert(!place->row && n_rows < INDEX_SIZE / 2);
      *place = (Place){row, strlen(row->name)};
    }
  }
}

const StsTracepoint *sts_tracepoint_find(StsText name) {
  /* Workers race to be first here, and ThreadSanitizer cannot see a GOnce. */
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once(&once, fill_index);
  const StsTracepoint *row = sts_text_is_empty(name) ? NULL : find_place(name)->row;
  /* perf numbers a probe that it has to set in several places. */
  if (!row && sts_text_starts_with(name, "vfs_getname_"))
    return find_place(sts_text_of("vfs_getname"))->row;
  return row;
}

StsTracepoint sts_tracepoint_describe(StsText name) {
  const StsTracepoint *row = sts_tracepoint_find(name);

  if (row)
    return *row;
  if (sts_scan_literal(&name, "sys_enter_"))
    return sts_named_call_describe(name, STS_EVENT_CALL_ENTER);
  if (sts_scan_literal(&name, "sys_exit_"))
    return sts_named_call_describe(name, STS_EVENT_CALL_EXIT);
  return (StsTracepoint){.type = STS_EVENT_UNREAD};
}

int sts_tracepoint_next_slot(const StsTracepoint *self, StsText field, gboolean is_text, int *position) {
  return self->class == &sts_named_call_class ? sts_named_call_next_slot(self, field, is_text, position)
                                              : sts_tracepoint_find_slot(self, field);
}
