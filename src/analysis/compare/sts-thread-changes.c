#include "sts-thread-changes.h"

#include "sts-lost-waits.h"
#include "sts-program.h"

/* For each thread: its name in @names with whether it is the program's, and how many such came before it. */
static guint64 *make_keys(const StsCapture *capture, guint32 program, StsStrings *names) {
  guint64 *keys = g_new(guint64, capture->threads->len + 1);
  g_autofree guint8 *in_program = sts_program_mark_threads(capture, program);
  g_auto(StsIdMap) latest = {0};

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    guint32 name =
        sts_strings_add(names, sts_capture_thread(capture, id)->channel.name) * 2 + !in_program[id];
    guint32 place = sts_id_map_get(&latest, name) + 1;

    sts_id_map_set(&latest, name, place);
    keys[id] = sts_id_pair(name, place);
  }
  return keys;
}

G_STATIC_ASSERT(STS_NO_ID == STS_NO_THREAD && STS_NO_ID + 1 == 0);

StsThreadId *sts_match_threads(const StsCapture *from, guint32 from_program, const StsCapture *to,
                               guint32 to_program) {
  StsThreadId *matches = g_new0(StsThreadId, from->threads->len + 1);
  StsStrings *names = sts_strings_new();
  g_autofree guint64 *from_keys = make_keys(from, from_program, names);
  g_autofree guint64 *to_keys = make_keys(to, to_program, names);
  g_auto(StsIdMap) threads = {0};

  for (StsThreadId id = 0; id < to->threads->len; id++)
    sts_id_map_set(&threads, to_keys[id], id);
  for (StsThreadId id = 0; id < from->threads->len; id++)
    matches[id] = sts_id_map_get(&threads, from_keys[id]);
  sts_strings_free(names);
  return matches;
}

static void on_piece(const StsLostWait *piece, gpointer times) {
  ((StsThreadChange *)times)[piece->element.owner].lost += sts_range_length(piece->range);
}

/* There is one more than threads, for none. */
static StsThreadChange *measure(StsSelection *selection, StsQueryContext *context) {
  StsThreadChange *times = g_new0(StsThreadChange, selection->capture->threads->len + 1);

  sts_find_lost_waits(selection, context, on_piece, times);
  for (StsThreadId id = 0; id < selection->capture->threads->len && sts_query_context_check(context, NULL);
       id++)
    times[id].execution = sts_selection_sum_thread(selection, id).execution;
  return times;
}

static StsTime get_change(StsTime before, StsTime after, StsRange range) {
  enum { LEAST_OF_ITSELF = 10, LEAST_OF_RANGE = 100 };
  StsTime change = after - before;

  return ABS(change) >= MAX(before, after) / LEAST_OF_ITSELF &&
                 ABS(change) >= sts_range_length(range) / LEAST_OF_RANGE
             ? change
             : 0;
}

static guint32 get_program(const StsSelection *selection) {
  return sts_selection_is_of_program(selection) ? selection->filter->program : selection->capture->target;
}

StsThreadChange *sts_compare_threads(StsSelection *before, StsSelection *after, StsQueryContext *context,
                                     GError **error) {
  g_autofree StsThreadId *matches =
      sts_match_threads(after->capture, get_program(after), before->capture, get_program(before));
  g_autofree StsThreadChange *earlier = measure(before, context);
  StsThreadChange *changes = measure(after, context);
  gboolean is_known =
      sts_capture_has_scheduling(before->capture) && sts_capture_has_scheduling(after->capture);

  for (StsThreadId id = 0; id < after->capture->threads->len; id++) {
    const StsThreadChange *old = &earlier[MIN(matches[id], before->capture->threads->len)];

    changes[id] = is_known
                      ? (StsThreadChange){get_change(old->execution, changes[id].execution, after->range),
                                          get_change(old->lost, changes[id].lost, after->range)}
                      : (StsThreadChange){0};
  }
  return sts_query_context_finish(context, changes, g_free, error);
}
