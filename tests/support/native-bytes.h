/* Native files as bytes, for tests that look into them or forge them. */
#pragma once

#include <glib/gstdio.h>
#include <zlib.h>

#include "sts-native-layout.h"
#include "sts-save.h"
#include "sts-test.h"

/* What kernels do not record: arguments, thread time, flows, counters and overlapping spans. */
static const char trace_events[] =
    "[{'ph':'M','pid':1,'tid':1,'name':'thread_name','args':{'name':'Main'}},"
    "{'ph':'X','pid':1,'tid':1,'ts':10,'dur':80,'tts':5,'tdur':30,'name':'Frame',"
    " 'args':{'scene':'größe','n':-3,'ratio':0.25}},"
    "{'ph':'X','pid':1,'tid':1,'ts':20,'dur':10,'name':'Post'},"
    "{'ph':'s','pid':1,'tid':1,'ts':25,'id':7,'name':'job','cat':'c'},"
    "{'ph':'X','pid':1,'tid':2,'ts':40,'dur':20,'name':'Work'},"
    "{'ph':'f','bp':'e','pid':1,'tid':2,'ts':45,'id':7,'name':'job','cat':'c'},"
    "{'ph':'i','pid':1,'tid':2,'ts':70,'name':'Done'},"
    "{'ph':'C','pid':1,'tid':1,'ts':15,'name':'heap','args':{'bytes':100}},"
    "{'ph':'C','pid':1,'tid':1,'ts':65,'name':'heap','args':{'bytes':250}}]";

static inline StsCapture *load_trace_events(void) {
  g_autofree char *text = g_strdelimit(g_strdup(trace_events), "'", '"');

  return sts_test_load_text(text);
}

static inline GByteArray *save(const StsCapture *capture, StsRange range) {
  const char *path = sts_test_write("saved.stallscope", "", 0);
  g_autoptr(GError) error = NULL;
  char *bytes;
  gsize size;

  sts_save(capture, range, path, NULL, &error);
  g_assert_no_error(error);
  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  return g_byte_array_new_take((guint8 *)bytes, size);
}

/* A capture keeps its file mapped, so each gets one of its own. */
static inline StsCapture *try_open(const GByteArray *bytes, GError **error) {
  const char *path = sts_test_write("opened.stallscope", bytes->data, bytes->len);
  StsCapture *capture = sts_load(&(StsLoadOptions){.path = path}, NULL, error);

  g_unlink(path);
  return capture;
}

static inline StsCapture *open_bytes(const GByteArray *bytes) {
  g_autoptr(GError) error = NULL;
  StsCapture *capture = try_open(bytes, &error);

  g_assert_no_error(error);
  return capture;
}

static inline StsCapture *save_and_open(const StsCapture *capture, StsRange range) {
  g_autoptr(GByteArray) bytes = save(capture, range);

  return open_bytes(bytes);
}

static inline void assert_refused(const GByteArray *bytes, const char *cause) {
  g_autoptr(GError) error = NULL;

  g_assert_null(try_open(bytes, &error));
  if (!strstr(error->message, cause))
    g_error("“%s” does not say “%s”", error->message, cause);
}

static inline void mend_checksum(GByteArray *bytes) {
  guint32 checksum = crc32_z(0, bytes->data + sizeof(StsNativeHeader), bytes->len - sizeof(StsNativeHeader));

  memcpy(bytes->data + offsetof(StsNativeHeader, checksum), &checksum, sizeof checksum);
}

static inline StsSection *find_section(GByteArray *bytes, const char *name) {
  StsSection *section = (gpointer)(bytes->data + ((StsNativeHeader *)(gpointer)bytes->data)->directory);

  while (!g_str_equal(section->name, name))
    section++;
  return section;
}

/* Enough of overlapping spans, instants, flows and counter values for every summary to have cells. */
static inline StsCapture *load_many_trace_events(void) {
  g_autoptr(GString) text = g_string_new("[");

  for (int i = 0; i < 300; i++) {
    int time = 10 * i;
    g_string_append_printf(text,
                           "{'ph':'X','pid':1,'tid':%d,'ts':%d,'dur':%d,'name':'Span'},"
                           "{'ph':'i','pid':1,'tid':1,'ts':%d,'name':'Flag'},"
                           "{'ph':'s','pid':1,'tid':%d,'ts':%d,'id':%d},"
                           "{'ph':'f','pid':1,'tid':%d,'ts':%d,'id':%d},"
                           "{'ph':'C','pid':1,'ts':%d,'name':'heap','args':{'bytes':%d}},",
                           i % 2, time, 5 + i * 37 % 90, time + 3, i % 2, time + 1, i, i % 3 % 2,
                           time + 2 + i * 7 % 50, i, time, i * 53 % 101);
  }
  return sts_test_load_text(g_strdelimit(g_string_append(text, "{}]")->str, "'", '"'));
}

static inline void assert_same_summary(const StsCapture *built, const StsCapture *mapped,
                                       const StsNativeGroup *group, const StsNativeSummary *summary) {
  for (guint32 i = 0; i < sts_native_count(built, group->owner); i++) {
    const StsTable *expected = sts_native_get_table(built, group, i);
    const StsTable *found = sts_native_get_table(mapped, group, i);
    g_assert_false(expected->summaries_borrowed);
    g_assert_cmpmem(*sts_native_get_column(found, summary->offset),
                    sts_native_count_cells(found, summary) * summary->width,
                    *sts_native_get_column(expected, summary->offset),
                    sts_native_count_cells(expected, summary) * summary->width);
  }
}
