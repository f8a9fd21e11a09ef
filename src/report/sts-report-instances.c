#include "sts-report-instances.h"

#include <glib/gi18n.h>

#include "sts-bookmark-labels.h"
#include "sts-labels.h"
#include "sts-report-figure.h"

enum { MAX_PICTURED_BOOKMARKS = 12 };

static StsTime get_length(const StsSeries *series, guint32 index) {
  return sts_range_length(sts_series_range(series, index));
}

static void rank(StsSlowest *slowest, const StsSeries *series, guint32 index) {
  guint place = slowest->n_longest;

  for (; place > 0 && get_length(series, slowest->longest[place - 1]) < get_length(series, index); place--)
    if (place < STS_MAX_SLOWEST)
      slowest->longest[place] = slowest->longest[place - 1];
  if (place < STS_MAX_SLOWEST)
    slowest->longest[place] = index;
  slowest->n_longest = MIN(slowest->n_longest + 1, STS_MAX_SLOWEST);
}

StsSlowest sts_page_find_slowest(const StsPage *self) {
  const StsSelection *selection = self->report->selection;
  StsSlowest slowest = {0};

  for (guint32 i = 0; i < self->series->n_instances; i++) {
    StsThreadId thread = sts_element_thread(self->capture, sts_series_get(self->series, i)->element);
    StsSelectionCursor selected = sts_selection_cursor(selection, thread);
    if (!sts_selection_cursor_meets(&selected, sts_series_range(self->series, i)))
      continue;
    slowest.n_instances++;
    slowest.n_slow += sts_series_is_slow(self->series, i);
    rank(&slowest, self->series, i);
  }
  slowest.n_longest = MIN(slowest.n_longest, MAX(slowest.n_slow, 1));
  return slowest;
}

void sts_page_sum_up_slowest(StsPage *self, const StsSlowest *slowest) {
  StsSeries selected = *self->series;

  if (slowest->n_instances == 0)
    return;
  selected.n_instances = slowest->n_instances;
  selected.n_slow = slowest->n_slow;
  g_autofree char *sentence = sts_series_describe(&selected);
  sts_page_add(self, "<h3>%s</h3>\n", sentence);
}

void sts_page_add_slowest(StsPage *self, const StsSlowest *slowest) {
  const StsCapture *capture = self->capture;

  for (guint i = 0; i < slowest->n_longest; i++) {
    StsElement element = sts_series_get(self->series, slowest->longest[i])->element;
    StsRange range = sts_element_range(capture, element);
    g_autofree char *name =
        sts_label_text(sts_capture_string(capture, sts_element_items(capture, element)->name[element.row]));
    g_autofree char *thread = sts_label_thread(capture, sts_element_thread(capture, element));
    g_autofree char *length = sts_format_duration(sts_range_length(range));
    g_autofree char *start = sts_format_duration(range.start - capture->range.start);
    g_autofree char *median = sts_format_duration(self->series->stats->median[STS_MEASURE_DURATION]);
    g_autofree char *caption =
        g_strdup_printf(_("It takes %s, at %s; the capture’s median is %s."), length, start, median);

    sts_page_add(self, "<article class=\"card\">\n<h3>%s <small><b>%s</b> · %s</small></h3>\n", name, length,
                 thread);
    sts_page_add_causes(self, element);
    sts_page_add_figure(self, element, range, caption);
    sts_page_add(self, "</article>\n");
  }
}

GPtrArray *sts_page_list_bookmarks(const StsPage *self) {
  const GArray *all = self->report->bookmarks;
  GPtrArray *chosen = g_ptr_array_new();

  for (guint i = 0; all && i < all->len; i++)
    if (!sts_bookmarks_get(all, i)->is_deleted &&
        sts_range_meets(self->report->selection->range, sts_bookmarks_get(all, i)->range))
      g_ptr_array_add(chosen, (gpointer)sts_bookmarks_get(all, i));
  return chosen;
}

static StsStackId get_stack(const StsCapture *capture, StsElement element) {
  if (element.kind == STS_ELEMENT_SAMPLE)
    return capture->samples.stack[element.row];
  return element.kind == STS_ELEMENT_STALL
             ? STS_SPARSE_GET(&sts_capture_thread(capture, element.owner)->runs, stack, element.row)
             : STS_NO_STACK;
}

void sts_page_add_bookmarks(StsPage *self, const GPtrArray *bookmarks) {
  for (guint i = 0; i < bookmarks->len; i++) {
    const StsBookmark *bookmark = g_ptr_array_index(bookmarks, i);
    g_autofree char *subject = sts_bookmark_label_subject(bookmark, self->capture);
    g_autofree char *time = sts_bookmark_label_time(bookmark, self->capture);
    g_autofree char *note = sts_bookmark_label_note(bookmark);
    g_autofree char *caption = g_strconcat(subject, ", ", time, ".", NULL);

    sts_page_add(self, "<article class=\"card\">\n<h3>%s <small>%s</small></h3>\n", subject, time);
    if (*note)
      sts_page_add(self, "<p class=\"note\">%s</p>\n", note);
    sts_page_add_stack(self, get_stack(self->capture, bookmark->element), FALSE);
    if (i < MAX_PICTURED_BOOKMARKS) {
      sts_page_add_causes(self, bookmark->element);
      sts_page_add_figure(self, bookmark->element, bookmark->range, caption);
    }
    sts_page_add(self, "</article>\n");
  }
}
