/* What the lists do not show of a capture, as text that is freed when the test ends. */
#pragma once

#include "sts-element.h"
#include "sts-test.h"

#define assert_list(capture, type, fields, expected) \
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_##type, fields), ==, expected)

static inline const char *keep_text(GString *text) {
  g_test_queue_free(text->str);
  return g_string_free(text, FALSE);
}

static inline const char *name_of(const StsCapture *capture, StsElement element) {
  return sts_capture_string(capture, sts_element_items(capture, element)->name[element.row]);
}

/* The first marker or GPU packet with that name. */
static inline StsElement find_item(const StsCapture *capture, const char *name) {
  for (guint i = 0; i < capture->tracks->len; i++) {
    const StsTrack *track = sts_capture_track(capture, i);
    for (guint32 row = 0; row < track->items.table.n_rows; row++)
      if (g_str_equal(sts_capture_string(capture, track->items.name[row]), name))
        return (StsElement){sts_element_kind_of_track(track), i, row};
  }
  g_error("There is no item “%s”", name);
}

/* "name=value|name=value" */
static inline const char *describe_arguments(const StsCapture *capture, const char *item) {
  g_autoptr(GArray) arguments = sts_element_arguments(capture, find_item(capture, item));
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < arguments->len; i++)
    g_string_append_printf(text, "%s%s=%s", i > 0 ? "|" : "", g_array_index(arguments, StsArgument, i).name,
                           g_array_index(arguments, StsArgument, i).value);
  return keep_text(text);
}

/* "post@1000>run@5000|…" */
static inline const char *describe_flows(const StsCapture *capture) {
  const StsFlows *flows = &capture->flows;
  GString *text = g_string_new(NULL);

  for (guint32 row = 0; row < flows->table.n_rows; row++)
    g_string_append_printf(
        text, "%s%s@%ld>%s@%ld", row > 0 ? "|" : "",
        name_of(capture, sts_element_for_flow_end(capture, flows->from[row])), (long)flows->from[row].time,
        name_of(capture, sts_element_for_flow_end(capture, flows->to[row])), (long)flows->to[row].time);
  return keep_text(text);
}

/* "series time:value time:value|…" */
static inline const char *describe_counters(const StsCapture *capture) {
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < capture->tracks->len; i++) {
    const StsTrack *track = sts_capture_track(capture, i);
    if (track->counter.table.n_rows > 0)
      g_string_append_printf(text, "%s%s", text->len > 0 ? "|" : "",
                             sts_capture_string(capture, track->series));
    for (guint32 row = 0; row < track->counter.table.n_rows; row++)
      g_string_append_printf(text, " %ld:%g", (long)track->counter.time[row], track->counter.value[row]);
  }
  return keep_text(text);
}

static inline const char *process_of(const StsCapture *capture, const char *thread) {
  return sts_capture_process(capture, sts_test_thread(capture, thread)->process)->name;
}
