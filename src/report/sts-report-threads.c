#include "sts-report-threads.h"

#include <glib/gi18n.h>

#include "sts-labels.h"

enum { MAX_THREADS = 10 };

typedef struct {
  StsThreadId thread;
  StsTime execution, stalled;
} Row;

static int compare_execution(gconstpointer left, gconstpointer right) {
  const Row *a = left, *b = right;

  return (a->execution < b->execution) - (a->execution > b->execution);
}

GArray *sts_page_list_threads(const StsPage *self) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));

  for (StsThreadId id = 0; id < self->capture->threads->len && sts_query_context_check(self->context, NULL);
       id++) {
    StsTimeSums sums = sts_selection_sum_thread(self->report->selection, id);
    Row row = {id, sums.execution, sts_time_sums_stalled(&sums)};
    if (row.execution + row.stalled > 0)
      g_array_append_val(rows, row);
  }
  g_array_sort(rows, compare_execution);
  return g_array_set_size(rows, MIN(rows->len, MAX_THREADS));
}

void sts_page_add_threads(StsPage *self, const GArray *threads) {
  sts_page_add(self,
               "<div class=\"card\"><table class=\"threads\"><tr><th>%s</th><th class=\"share\"></th>"
               "<th class=\"number\">%s</th><th class=\"number\">%s</th></tr>\n",
               _("Thread"), _("Execution"), _("Stalled"));
  for (guint i = 0; i < threads->len; i++) {
    const Row *row = &g_array_index(threads, Row, i);
    g_autofree char *name = sts_label_thread(self->capture, row->thread);
    g_autofree char *execution = sts_format_duration(row->execution),
                    *stalled = sts_format_duration(row->stalled);

    sts_page_add(self, "<tr><td>%s</td>", name);
    sts_page_add_share(self, row->execution, g_array_index(threads, Row, 0).execution);
    sts_page_add(self, "<td class=\"number\">%s</td><td class=\"number\">%s</td></tr>\n", execution, stalled);
  }
  sts_page_add(self, "</table></div>\n");
}
