#include "sts-search.h"

#include "sts-idling.h"
#include "sts-list.h"
#include "sts-order.h"

gboolean sts_search_matches(const char *name, const char *folded_text) {
  g_autofree char *folded = g_utf8_casefold(name, -1);

  return strstr(folded, folded_text) != NULL;
}

static void add_hit(GArray *hits, StsElementKind kind, guint32 owner, guint32 row) {
  g_array_append_vals(hits, &(StsElement){kind, owner, row}, 1);
}

static void find_items(GArray *hits, const StsItems *items, StsElementKind kind, guint32 owner,
                       const guint8 *string_matches) {
  for (guint32 row = 0; row < items->table.n_rows; row++)
    if (string_matches[items->name[row]])
      add_hit(hits, kind, owner, row);
}

static guint8 *match_stacks(const StsStacks *stacks, const guint8 *string_matches) {
  guint8 *matches = g_new0(guint8, stacks->table.n_rows);

  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++)
    matches[stack] =
        matches[stacks->parent[stack]] || string_matches[sts_stacks_top(stacks, stack)->function];
  return matches;
}

/* Whether to go on, with room to sort the hits so far. */
static gboolean reach(const StsPass *pass, guint n_done, const GArray *hits, guint *n_checked) {
  gboolean has_grown = hits->len > *n_checked + *n_checked / 8;

  *n_checked = has_grown ? hits->len : *n_checked;
  return sts_pass_reach(pass, n_done) &&
         (!has_grown || sts_pass_make_room(pass, hits->len, STS_ORDER_WORKING_SIZE + 3 * sizeof(StsElement)));
}

static GArray *find_timed(const StsCapture *capture, const guint8 *matches, StsQueryContext *context) {
  g_autofree guint8 *stack_matches = match_stacks(&capture->stacks, matches);
  GArray *hits = g_array_new(FALSE, FALSE, sizeof(StsElement));
  guint n_threads = capture->threads->len, n_tracks = capture->tracks->len, n_checked = 0;
  StsPass pass = sts_pass_begin(context, 2 * n_threads + n_tracks, 0.5);

  for (StsThreadId id = 0; id < n_threads && reach(&pass, id, hits, &n_checked); id++)
    find_items(hits, &sts_capture_thread(capture, id)->file_operations, STS_ELEMENT_FILE_OPERATION, id,
               matches);
  for (guint i = 0; i < n_tracks && reach(&pass, n_threads + i, hits, &n_checked); i++)
    if (sts_capture_track(capture, i)->channel.kind == STS_CHANNEL_MARKER)
      find_items(hits, &sts_capture_track(capture, i)->items, STS_ELEMENT_MARKER, i, matches);
  for (StsThreadId id = 0; id < n_threads && reach(&pass, n_threads + n_tracks + id, hits, &n_checked);
       id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    for (guint32 row = 0; thread->runs.stack && row < thread->runs.table.n_rows; row++)
      if (stack_matches[thread->runs.stack[row]] && sts_thread_has_stall(thread, row))
        add_hit(hits, STS_ELEMENT_STALL, id, row);
  }
  for (guint32 row = 0; row < capture->samples.table.n_rows; row++)
    if (stack_matches[capture->samples.stack[row]])
      add_hit(hits, STS_ELEMENT_SAMPLE, 0, row);
  return reach(&pass, 0, hits, &n_checked) ? hits : g_array_set_size(hits, 0);
}

GArray *sts_search_find(const StsCapture *capture, const char *text, StsQueryContext *context,
                        GError **error) {
  g_autofree char *folded = g_utf8_casefold(text, -1);
  guint32 n_strings = sts_strings_count(capture->strings);
  g_autofree guint8 *matches = g_new0(guint8, n_strings);
  GArray *hits = g_array_new(FALSE, FALSE, sizeof(StsElement));
  StsPass pass = sts_pass_begin(context, n_strings, 0.1);

  for (StsStringId id = 1; id < n_strings && sts_pass_tick(&pass, id); id++)
    matches[id] = sts_search_matches(sts_capture_string(capture, id), folded);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    g_autofree char *tid = g_strdup_printf("%d", thread->tid);

    if (matches[sts_strings_find(capture->strings, thread->channel.name)] || g_str_equal(tid, text))
      add_hit(hits, STS_ELEMENT_THREAD, id, 0);
  }
  g_autoptr(GArray) timed = find_timed(capture, matches, context);
  sts_list_sort_by_time(capture, timed, context);
  return sts_query_context_finish(context, g_array_append_vals(hits, timed->data, timed->len), g_array_unref,
                                  error);
}

/* Where all are idle, they stay. */
static void drop_idle_waits(const StsCapture *capture, GArray *stalls, StsQueryContext *context) {
  StsPass pass = sts_pass_begin(context, stalls->len, 0.1);
  guint n_kept = 0;

  for (guint i = 0; i < stalls->len && sts_pass_tick(&pass, i); i++) {
    StsElement stall = g_array_index(stalls, StsElement, i);
    if (!sts_thread_is_idle(capture, sts_capture_thread(capture, stall.owner), stall.row))
      g_array_index(stalls, StsElement, n_kept++) = stall;
  }
  if (n_kept > 0)
    g_array_set_size(stalls, n_kept);
}

GArray *sts_search_longest_stalls(StsSelection *selection, StsQueryContext *context, GError **error) {
  g_autoptr(GArray) stalls = sts_list_collect(selection, STS_ITEMS_STALLS, context, error);

  if (!stalls)
    return NULL;
  drop_idle_waits(selection->capture, stalls, context);
  g_autofree StsTime *lengths = g_new0(StsTime, stalls->len);
  StsPass pass = sts_pass_begin(context, stalls->len, 0.15);
  GArray *longest = g_array_sized_new(FALSE, FALSE, sizeof(StsElement), stalls->len);

  for (guint i = 0; i < stalls->len && sts_pass_tick(&pass, i); i++) {
    StsElement stall = g_array_index(stalls, StsElement, i);
    const StsThread *thread = sts_capture_thread(selection->capture, stall.owner);
    lengths[i] = sts_thread_stall_is_open(thread, stall.row)
                     ? STS_ORDER_LAST
                     : sts_range_length(sts_thread_stall(thread, stall.row));
  }
  g_autofree guint32 *order = sts_order_by_keys(lengths, stalls->len, TRUE, context);
  pass = sts_pass_begin(context, stalls->len, 1);
  for (guint i = 0; i < stalls->len && sts_pass_tick(&pass, i); i++)
    g_array_append_val(longest, g_array_index(stalls, StsElement, order[i]));
  return sts_query_context_finish(context, longest, g_array_unref, error);
}
