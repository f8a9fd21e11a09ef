/* Shorthands for this folder's tests. */
#pragma once

#include "sts-test.h"

#define DATA "tests/import/kernel/data/"

#define assert_list(capture, type, fields, expected) \
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_##type, fields), ==, expected)

static inline StsCapture *try_load_bytes(GBytes *bytes, GError **error) {
  return sts_test_try_load(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), error);
}

static inline StsCapture *load_bytes(GBytes *bytes) {
  g_autoptr(GError) error = NULL;
  StsCapture *capture = try_load_bytes(bytes, &error);

  g_assert_no_error(error);
  return capture;
}

/* Each line of @events happens on thread 10, a microsecond after the one before. */
static inline StsCapture *load_events(const char *events) {
  g_auto(GStrv) lines = g_strsplit(events, "\n", -1);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; lines[i]; i++)
    g_string_append_printf(text, "app-10 [000] .... 0.%06u: %s\n", i, lines[i]);
  return sts_test_load_text(text->str);
}

static inline void assert_refused(const void *bytes, gssize length, const char *cause) {
  g_autoptr(GError) error = NULL;
  g_autoptr(StsCapture) capture = sts_test_try_load(bytes, length, &error);

  g_assert_null(capture);
  if (!strstr(error->message, cause))
    g_error("“%s” does not say “%s”", error->message, cause);
}

static inline void assert_no_warnings(const StsCapture *capture) {
  if (capture->warnings->len > 0)
    g_error("Unexpected warning: %s", (const char *)capture->warnings->pdata[0]);
}
