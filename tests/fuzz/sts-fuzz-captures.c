/* The targets that load a capture. */
#include <zlib.h>

#include "sts-fuzz.h"
#include "sts-native-layout.h"
#include "sts-save.h"
#include "sts-test.h"
#include "sts-workout.h"

/* ASan cannot see a read past the end of a mapped file, so the linker sends the readers here for a copy. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
GBytes *__real_sts_source_read_whole(StsSource *source);
GBytes *__wrap_sts_source_read_whole(StsSource *source);
void __wrap_sts_source_release(StsSource *source, const void *start, gsize length);

GBytes *__wrap_sts_source_read_whole(StsSource *source) {
  g_autoptr(GBytes) whole = __real_sts_source_read_whole(source);

  return g_bytes_new(g_bytes_get_data(whole, NULL), g_bytes_get_size(whole));
}

void __wrap_sts_source_release(StsSource *source, const void *start, gsize length) {
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void check(StsCapture *capture, GRand *random) {
  sts_test_check_capture(capture);
}

/* Whatever opens can be saved, whole or in part, and opens again. */
static void save_range(StsCapture *capture, StsRange range) {
  g_autofree char *path = g_build_filename(g_get_home_dir(), "saved.stallscope", NULL);
  gboolean is_whole = range.start == STS_ALL_TIME.start && range.end == STS_ALL_TIME.end;
  g_autoptr(GError) error = NULL;

  sts_save(capture, range, path, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(StsCapture) saved = sts_load(&(StsLoadOptions){.path = path}, NULL, &error);
  g_assert_no_error(error);
  if (is_whole)
    g_assert_cmpmem(&saved->counts, sizeof saved->counts, &capture->counts, sizeof capture->counts);
}

static void save(StsCapture *capture, GRand *random) {
  /* What goes wrong in a cut depends on where it falls. */
  enum { N_RANGES = 6 };

  save_range(capture, STS_ALL_TIME);
  for (int i = 0; i < N_RANGES; i++)
    save_range(capture, sts_workout_choose_range(capture, random));
}

static void work_out(StsCapture *capture, GRand *random) {
  static const StsWorkoutStep own_steps[] = {{"check", check}, {"save", save}, {NULL}};
  const StsWorkoutStep *const lists[] = {own_steps, sts_query_steps, sts_picture_steps};
  g_autoptr(GPtrArray) steps = g_ptr_array_new();

  for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
    for (const StsWorkoutStep *step = lists[i]; step->name; step++)
      g_ptr_array_add(steps, (gpointer)step);

  /* Each step draws the same numbers, whether it runs alone or with the others. */
  guint chosen = g_rand_int(random) % steps->len;
  guint32 seed = g_rand_int(random);
  for (guint i = 0; i < steps->len; i++) {
    if (sts_fuzz_is_thorough || i == chosen) {
      g_rand_set_seed(random, seed);
      ((const StsWorkoutStep *)g_ptr_array_index(steps, i))->run(capture, random);
    }
  }
}

/* It comes before the file's rows are checked. */
static void paint_preview(StsCapture *taken, gpointer input) {
  g_autoptr(StsCapture) unchecked = taken;
  g_autoptr(GRand) random = sts_fuzz_seed_random(input);

  sts_workout_paint_preview(unchecked, random);
}

void sts_fuzz_capture(const StsFuzzTarget *self, GBytes *input) {
  gsize size;
  const char *bytes = g_bytes_get_data(input, &size);
  g_autoptr(GError) error = NULL;

  if (size == 0 || !self->format->detect(bytes, size))
    return;
  g_autoptr(StsCapture) capture = sts_load(
      &(StsLoadOptions){.path = sts_fuzz_store(input), .previewer = {paint_preview, input}}, NULL, &error);
  if (!capture) {
    g_assert_true(error && *error->message && g_utf8_validate(error->message, -1, NULL));
    return;
  }
  for (guint i = 0; i < capture->warnings->len; i++)
    g_assert_true(g_utf8_validate(g_ptr_array_index(capture->warnings, i), -1, NULL));
  g_autoptr(GRand) random = sts_fuzz_seed_random(input);
  work_out(capture, random);
}

/* Mends the checksum, as someone who meant harm would. */
void sts_fuzz_native(const StsFuzzTarget *self, GBytes *input) {
  gsize size = g_bytes_get_size(input);

  if (size < sizeof(StsNativeHeader)) {
    sts_fuzz_capture(self, input);
    return;
  }
  StsNativeHeader *header = g_memdup2(g_bytes_get_data(input, NULL), size);
  g_autoptr(GBytes) mended = g_bytes_new_take(header, size);
  header->checksum = crc32_z(0, (const guint8 *)(header + 1), size - sizeof *header);
  sts_fuzz_capture(self, mended);
}
