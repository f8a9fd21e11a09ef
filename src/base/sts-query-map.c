/* Map and merge: a pass of a query on all cores. */
#include "sts-query-context.h"
#include "sts-workers.h"

typedef struct {
  StsJob job;
  const StsMapMerge *how;
  gconstpointer data;
  guint32 first, end;
  gpointer result;
} Part;

static void map_part(StsJob *job) {
  Part *part = (Part *)job;

  part->how->map(part->result, part->first, part->end, part->data);
}

void sts_query_context_map(StsQueryContext *self, guint32 n_steps, guint64 n_events, double share,
                           const StsMapMerge *how, gpointer data) {
  /* Enough for threads of uneven length to even out. */
  enum { MAX_PARTS = 64, BYTES_PER_EVENT = 8 };
  guint64 n_blocks = n_events * BYTES_PER_EVENT / sts_workers_get_block_size();
  guint n_parts = MAX(MIN(n_blocks, MIN(n_steps, MAX_PARTS)), 1);
  /* Unmerged parts take memory; but while this thread is in a long one, the others have only these to do. */
  guint n_ahead = 2 * sts_workers_count_query_threads() + 12, n_begun = 0;
  g_autoptr(StsWorkers) workers = n_parts > 1 ? sts_workers_new_for_query() : NULL;
  StsPass pass = sts_pass_begin(self, n_parts, share);
  Part parts[MAX_PARTS];

  for (guint n_merged = 0;; n_merged++) {
    for (; sts_pass_reach(&pass, n_merged) && n_begun < n_parts && n_begun < n_merged + n_ahead; n_begun++) {
      parts[n_begun] = (Part){{map_part},
                              how,
                              data,
                              (guint64)n_steps * n_begun / n_parts,
                              (guint64)n_steps * (n_begun + 1) / n_parts,
                              g_malloc0(how->part_size)};
      if (workers)
        sts_workers_submit(workers, &parts[n_begun].job);
    }
    if (n_merged == n_begun)
      return;
    if (workers)
      sts_workers_wait(workers, &parts[n_merged].job);
    else
      map_part(&parts[n_merged].job);
    if (how->merge)
      how->merge(parts[n_merged].result, data);
    g_free(parts[n_merged].result);
  }
}
