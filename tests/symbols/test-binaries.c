/* Binaries that a capture names many times, or that change while they are read. */
#include <unistd.h>

#include "scene-support.h"

static void test_shrinking(void) {
  const char *path = scene_install("scene.so", "shrinking/scene.so");
  g_autoptr(Lookup) lookup = lookup_new("shrinking", 0);
  const Scene *scene = scene_get();

  sts_symbols_map(lookup->symbols, SCENE_PID, &scene->mapping);
  lookup_name(lookup, SCENE_PID, scene->mapping.start, FALSE);
  g_assert_cmpint(truncate(path, 0), ==, 0);
  lookup_name(lookup, SCENE_PID, scene->return_address, TRUE);
  g_assert_nonnull(
      strstr(sts_capture_string(lookup->capture, lookup_get_module(lookup)->problem), "was cut"));
}

static guint count_mappings(const char *path) {
  g_autofree char *maps = NULL;
  guint count = 0;

  g_assert_true(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
  for (const char *at = maps; (at = strstr(at, path)); at++)
    count++;
  return count;
}

static void test_read_once(void) {
  const char *path = scene_install("scene.so", "shared/scene.so");
  g_autoptr(Lookup) lookup = lookup_new("shared", 0);
  StsMapping mapping = scene_get()->mapping;

  for (mapping.inode = 1; mapping.inode <= 300; mapping.inode++) {
    sts_symbols_map(lookup->symbols, SCENE_PID, &mapping);
    g_assert_cmpstr(lookup_name(lookup, SCENE_PID, scene_get()->return_address, TRUE), ==,
                    "draw_sprite draw_level");
  }
  g_assert_cmpuint(count_mappings(path), ==, 1);
}

static void test_reused_kernel_memory(void) {
  g_autoptr(Lookup) lookup = lookup_new("none", 0);

  sts_symbols_add_kernel_function(lookup->symbols, "[bpf]", 0x1000, 0x100, "first");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0x1090, FALSE), ==, "first");
  sts_symbols_add_kernel_function(lookup->symbols, "[bpf]", 0x1080, 0x20, "second");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0x1090, FALSE), ==, "second");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0x10a0, FALSE), ==, "first");
}

static void test_kernel_marks(void) {
  static const char kallsyms[] =
      "1000 T io_schedule\n1000 T __sched_text_start\n1100 T __pfx_dput\n1110 T dput\n";
  g_autoptr(Lookup) lookup = lookup_new("none", 0);

  sts_symbols_set_kallsyms(lookup->symbols, kallsyms, strlen(kallsyms));
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0x1010, FALSE), ==, "io_schedule");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0x1110, TRUE), ==, "dput");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/binaries/shrinking", test_shrinking);
  g_test_add_func("/binaries/read-once", test_read_once);
  g_test_add_func("/binaries/reused-kernel-memory", test_reused_kernel_memory);
  g_test_add_func("/binaries/kernel-marks", test_kernel_marks);
  return g_test_run();
}
