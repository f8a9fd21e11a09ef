#include "sts-resources.h"

#include <glib/gi18n.h>

#include "sts-items.h"

const StsTerm sts_wait_kinds[] = {
    [STS_WAIT_UNKNOWN] = {"unknown", N_("Unknown")},
    [STS_WAIT_LOCK] = {"lock", N_("Lock")},
    [STS_WAIT_FILE_LOCK] = {"file-lock", N_("File lock")},
    [STS_WAIT_CONDITION] = {"condition", N_("Condition")},
    [STS_WAIT_BARRIER] = {"barrier", N_("Barrier")},
    [STS_WAIT_THREAD] = {"thread", N_("Thread")},
    [STS_WAIT_CHILD] = {"child", N_("Child process")},
    [STS_WAIT_PIPE] = {"pipe", N_("Pipe")},
    [STS_WAIT_SOCKET] = {"socket", N_("Socket")},
    [STS_WAIT_DISK] = {"disk", N_("Disk")},
    [STS_WAIT_GPU] = {"gpu", N_("GPU")},
    [STS_WAIT_COLLECTOR] = {"collector", N_("Collector")},
    [STS_WAIT_CORE] = {"core", N_("Core")},
    [STS_WAIT_QUOTA] = {"quota", N_("CPU quota")},
    [STS_WAIT_TIMER] = {"timer", N_("Timer")},
    {0},
};

gboolean sts_wait_kind_can_be_idle(StsWaitKind kind) {
  static const gboolean is_never_idle[STS_N_WAIT_KINDS] = {
      [STS_WAIT_LOCK] = TRUE,  [STS_WAIT_FILE_LOCK] = TRUE, [STS_WAIT_DISK] = TRUE,
      [STS_WAIT_GPU] = TRUE,   [STS_WAIT_COLLECTOR] = TRUE, [STS_WAIT_CORE] = TRUE,
      [STS_WAIT_QUOTA] = TRUE,
  };

  return !is_never_idle[kind];
}

void sts_edges_init(StsEdges *self) {
  static const StsColumn schema[] = {
      STS_COLUMN(StsEdges, start),    STS_COLUMN(StsEdges, end),         STS_COLUMN(StsEdges, holder),
      STS_COLUMN(StsEdges, resource), STS_COLUMN(StsEdges, is_inferred), {0},
  };

  *self = (StsEdges){.table.schema = schema};
}

void sts_edges_add(StsEdges *self, StsRange range, StsThreadId holder, StsResourceId resource,
                   gboolean is_inferred) {
  guint32 row = self->table.n_rows - 1;

  if (sts_range_length(range) == 0)
    return;
  if (self->table.n_rows == 0 || self->end[row] != range.start || self->holder[row] != holder ||
      self->resource[row] != resource || self->is_inferred[row] != (is_inferred != FALSE)) {
    row = sts_table_append(&self->table);
    self->start[row] = range.start;
    self->holder[row] = holder;
    self->resource[row] = resource;
    self->is_inferred[row] = is_inferred != FALSE;
  }
  self->end[row] = range.end;
}

void sts_edges_seal(StsEdges *self) {
  if (self->table.n_rows == 0)
    return;
  g_autofree guint32 *rows = g_new(guint32, self->table.n_rows);
  guint32 n_kept = 0;
  StsTime taken = STS_NO_TIME;

  for (guint32 row = 0; row < self->table.n_rows; row++)
    rows[row] = row;
  sts_sort_rows(rows, self->table.n_rows, self->start, NULL);
  for (guint32 i = 0; i < self->table.n_rows; i++) {
    guint32 row = rows[i];
    if (self->end[row] <= taken)
      continue;
    self->start[row] = MAX(self->start[row], taken);
    taken = self->end[row];
    rows[n_kept++] = row;
  }
  sts_table_keep(&self->table, rows, n_kept);
}
