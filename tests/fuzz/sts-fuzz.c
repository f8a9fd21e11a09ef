#include "sts-fuzz.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "sts-budget.h"
#include "sts-format.h"
#include "sts-ftrace-reader.h"
#include "sts-perf-script-reader.h"
#include "sts-test.h"
#include "sts-workout.h"

gboolean sts_fuzz_is_thorough;

const char *sts_fuzz_store(GBytes *input) {
  static char path[32];
  static int fd = -1;
  gsize size;
  const void *bytes = g_bytes_get_data(input, &size);

  if (fd >= 0)
    close(fd);
  fd = memfd_create("input", MFD_CLOEXEC);
  g_assert_cmpint(write(fd, bytes, size), ==, size);
  g_snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  return path;
}

GRand *sts_fuzz_seed_random(GBytes *input) {
  return g_rand_new_with_seed(crc32_z(0, g_bytes_get_data(input, NULL), g_bytes_get_size(input)));
}

char *sts_fuzz_copy_text(GBytes *input) {
  return g_bytes_get_size(input) > 0 ? g_strndup(g_bytes_get_data(input, NULL), g_bytes_get_size(input))
                                     : g_strdup("");
}

static StsCapture *get_example(void) {
  static StsCapture *capture;

  if (!capture)
    capture = sts_test_load("tests/data/cases/chain.txt");
  return capture;
}

/* A layout that is read can be written, read again and shown. */
static void fuzz_layout(const StsFuzzTarget *self, GBytes *input) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GRand) random = sts_fuzz_seed_random(input);
  gsize length;
  const char *text = g_bytes_get_data(input, &length);
  g_autoptr(StsLayout) layout = sts_layout_from_json(text ? text : "", (gssize)length, &error);

  g_assert_true(!layout != !error);
  if (!layout)
    return;
  g_autofree char *saved = sts_layout_to_json(layout);
  g_autoptr(StsLayout) again = sts_layout_from_json(saved, -1, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(g_hash_table_size(again->lanes), ==, g_hash_table_size(layout->lanes));
  sts_workout_paint_timeline(get_example(), layout, random);
}

/* What users type: budgets, and the times of a range. */
static void fuzz_typed_text(const StsFuzzTarget *self, GBytes *input) {
  g_autofree char *text = sts_fuzz_copy_text(input);
  StsCapture *capture = get_example();
  StsBudget budget;
  StsTime time;

  if (sts_budget_parse(&budget, text)) {
    StsBounds limit = sts_budget_get_limit(&budget, (StsBounds){0, STS_TIME_LIMIT - 1});
    g_assert_cmpint(limit.least, >=, 0);
    g_assert_cmpint(limit.most, >=, limit.least);
  }
  if (sts_time_parse(text, STS_MILLISECOND, &time)) {
    g_free(sts_format_duration(time));
    g_free(sts_format_offset(time));
  }
  if (sts_filter_parse_time(capture, text, STS_MILLISECOND, capture->range.start, &time, NULL))
    g_assert_true(time >= capture->range.start && time <= capture->range.end + 1);
}

static const StsFormat ftrace = {sts_ftrace_detect}, perf_script = {sts_perf_script_detect};

const StsFuzzTarget sts_fuzz_targets[] = {
    {"arm-tables", sts_fuzz_arm_tables},
    {"atrace", sts_fuzz_capture, &sts_packed_atrace_format},
    {"breakpad", sts_fuzz_breakpad},
    {"cv-trace", sts_fuzz_capture, &sts_cv_trace_format},
    {"elf", sts_fuzz_elf, NULL, TRUE},
    {"etl", sts_fuzz_capture, &sts_etl_format, TRUE},
    {"ftrace", sts_fuzz_capture, &ftrace},
    {"go-names", sts_fuzz_go_names, NULL, TRUE},
    {"go-table", sts_fuzz_go_table, NULL, TRUE},
    {"journal", sts_fuzz_capture, &sts_journal_format, TRUE},
    {"json", sts_fuzz_capture, &sts_trace_json_format},
    {"kallsyms", sts_fuzz_kallsyms},
    {"layout", fuzz_layout},
    {"native", sts_fuzz_native, &sts_native_format, TRUE},
    {"perf-data", sts_fuzz_capture, &sts_perf_data_format, TRUE},
    {"perf-map", sts_fuzz_perf_map},
    {"code-list", sts_fuzz_code_list},
    {"hotspot", sts_fuzz_hotspot},
    {"v8", sts_fuzz_v8},
    {"perf-script", sts_fuzz_capture, &perf_script},
    {"perfetto", sts_fuzz_capture, &sts_perfetto_format},
    {"probed-elf", sts_fuzz_probed_elf, NULL, TRUE},
    {"runtime-records", sts_fuzz_runtime_records, NULL, TRUE},
    {"strace", sts_fuzz_capture, &sts_strace_format},
    {"systrace", sts_fuzz_capture, &sts_systrace_format},
    {"trace-dat", sts_fuzz_capture, &sts_trace_dat_format, TRUE},
    {"typed-text", fuzz_typed_text},
    {NULL},
};
