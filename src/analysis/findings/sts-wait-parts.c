#include "sts-wait-parts.h"

enum { N_PARTS = 64, ROWS_PER_WALK = 256 };

static inline guint weigh_row(const StsRuns *runs, guint32 row) {
  return 1 + ROWS_PER_WALK *
                 sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS | STS_WAIT_IN_TASK | STS_WAIT_HAS_EDGES);
}

typedef struct {
  guint32 first, end;
  guint64 weight;
  gboolean has_retries; /* which go on with an instance from any time before */
} Rows;

static Rows weigh_thread(const StsLedger *ledger, StsThreadId id) {
  const StsRuns *runs = &sts_capture_thread(ledger->capture, id)->runs;
  Rows rows = {0};

  if (ledger->program->has_thread[id])
    sts_selection_find_runs(ledger->selection, id, &rows.first, &rows.end);
  for (guint32 row = rows.first; row < rows.end; row++) {
    rows.weight += weigh_row(runs, row);
    rows.has_retries |= sts_runs_have_wait_flag(runs, row, STS_WAIT_RETRY);
  }
  return rows;
}

/* A spin goes on after a preemption, and a file operation can have many waits. */
static gboolean can_cut_before(const StsThread *thread, guint32 row) {
  const StsItems *operations = &thread->file_operations;
  StsTime time = thread->runs.start[row];
  guint32 next = sts_items_search(operations, time - 1);

  return thread->runs.state[row - 1] != STS_STATE_RUNNABLE &&
         (next >= operations->table.n_rows || operations->start[next] > time);
}

GArray *sts_cut_into_parts(const StsLedger *ledger) {
  guint32 n_threads = ledger->capture->threads->len;
  g_autofree Rows *rows = g_new(Rows, n_threads);
  GArray *starts = g_array_new(FALSE, FALSE, sizeof(StsPartStart));
  guint64 total = 0, in_part = 0;

  for (StsThreadId id = 0; id < n_threads; id++)
    total += (rows[id] = weigh_thread(ledger, id)).weight;
  g_array_append_vals(starts, &(StsPartStart){0, STS_ALL_TIME.start}, 1);
  for (StsThreadId id = 0; id < n_threads; id++) {
    if (in_part > total / N_PARTS) {
      g_array_append_vals(starts, &(StsPartStart){id, STS_ALL_TIME.start}, 1);
      in_part = 0;
    }
    if (rows[id].has_retries || rows[id].weight <= total / N_PARTS) {
      in_part += rows[id].weight;
      continue;
    }
    const StsThread *thread = sts_capture_thread(ledger->capture, id);
    for (guint32 row = rows[id].first; row < rows[id].end; in_part += weigh_row(&thread->runs, row++)) {
      if (in_part > total / N_PARTS && row > 0 && can_cut_before(thread, row)) {
        g_array_append_vals(starts, &(StsPartStart){id, thread->runs.start[row]}, 1);
        in_part = 0;
      }
    }
  }
  return g_array_append_vals(starts, &(StsPartStart){n_threads, STS_ALL_TIME.start}, 1);
}
