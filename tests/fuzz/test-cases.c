/* Replays the inputs in cases/TARGET: each once showed a fault, or seeds a target that no other test does. */
#include "sts-fuzz.h"
#include "sts-test.h"

typedef struct {
  const StsFuzzTarget *target;
  char path[];
} Case;

static void test_case(gconstpointer data) {
  const Case *self = data;
  g_autoptr(GBytes) unpacked = sts_test_read(self->path);
  gsize size;
  const char *bytes = g_bytes_get_data(unpacked, &size);
  g_autoptr(GBytes) input = g_bytes_new(bytes, size);

  g_assert_true(!self->target->format || self->target->format->detect(bytes, size));
  self->target->run(self->target, input);
}

/* The recorder reads each file that a program maps. */
static void test_spoilt_library(void) {
  g_autoptr(GBytes) whole = sts_test_read("tests/fuzz/cases/probed-elf/every-exit");
  gsize size = g_bytes_get_size(whole);

  for (gsize at = 0; at < size; at++) {
    guint8 *bytes = g_memdup2(g_bytes_get_data(whole, NULL), size);
    bytes[at] ^= 1 << at % 7 | 0x80;
    g_autoptr(GBytes) input = g_bytes_new_take(bytes, size);
    sts_fuzz_probed_elf(NULL, input);
  }
}

static void add_cases(const StsFuzzTarget *target) {
  g_autofree char *folder = g_build_filename("tests/fuzz/cases", target->name, NULL);
  g_autoptr(GDir) dir = g_dir_open(sts_test_path(folder), 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *test = g_strdup_printf("/fuzz/%s/%s", target->name, name);
    Case *data = g_malloc(sizeof *data + strlen(path) + 1);

    data->target = target;
    g_stpcpy(data->path, path);
    g_test_add_data_func_full(test, data, test_case, g_free);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  sts_fuzz_is_thorough = TRUE;
  for (const StsFuzzTarget *target = sts_fuzz_targets; target->name; target++)
    add_cases(target);
  g_test_add_func("/fuzz/spoilt-library", test_spoilt_library);
  return g_test_run();
}
