/* Which file names a frame: the recorded build wherever it is kept, and never another. */
#include <gmodule.h>
#include <stdio.h>
#include <sys/stat.h>

#include "scene-support.h"

#define NAMED "draw_sprite draw_level"

/* Checks the frames at the scene's return address, where NULL stands for "module+offset", and the module. */
static void expect(Lookup *lookup, const StsMapping *mapping, const char *functions, const char *problem) {
  guint64 address = scene_get()->return_address;
  g_autofree char *unnamed =
      g_strdup_printf("scene.so+0x%" G_GINT64_MODIFIER "x", address - 1 - mapping->start + mapping->offset);

  sts_symbols_map(lookup->symbols, SCENE_PID, mapping);
  g_assert_cmpstr(lookup_name(lookup, SCENE_PID, address, TRUE), ==, functions ? functions : unnamed);
  const StsModule *module = lookup_get_module(lookup);
  if (problem)
    g_assert_nonnull(strstr(sts_capture_string(lookup->capture, module->problem), problem));
  else
    g_assert_cmpstr(sts_capture_string(lookup->capture, module->problem), ==, "");
  g_assert_cmpstr(sts_capture_string(lookup->capture, module->path), ==, mapping->path);
  g_assert_cmpint(module->resolved, ==, module->file != STS_NO_STRING);
  lookup_free(lookup);
}

static const char *id_name(const char *root, const char *suffix) {
  const char *id = scene_get()->mapping.build_id;
  char *name = g_strdup_printf("%s/.build-id/%.2s/%s%s", root, id, id + 2, suffix);

  g_test_queue_free(name);
  return name;
}

static void test_missing(void) {
  expect(lookup_new(NULL, 0), &scene_get()->mapping, NULL, "not found");
}

static void test_folders(void) {
  scene_install("scene.so", "root/no/such/place/scene.so");
  expect(lookup_new("root", 0), &scene_get()->mapping, NAMED, NULL);
  scene_install("scene.so", "flat/scene.so");
  expect(lookup_new("flat", 0), &scene_get()->mapping, NAMED, NULL);
}

static void test_rebuilt(void) {
  StsMapping mapping = scene_get()->mapping;

  mapping.path = scene_install("scene-rebuilt.so", "rebuilt/scene.so");
  expect(lookup_new(NULL, 0), &mapping, NULL, "is another build");
  expect(lookup_new("rebuilt", 0), &mapping, NULL, "is another build");

  const char *cached = scene_install("scene.so", id_name(".debug", "/elf"));
  expect(lookup_new(NULL, 0), &mapping, NAMED, NULL);
  g_assert_cmpint(remove(cached), ==, 0);
}

static void test_no_build_id(void) {
  StsMapping mapping = scene_get()->mapping;
  struct stat status;

  mapping.path = scene_install("scene.so", "same/scene.so");
  mapping.build_id = NULL;
  g_assert_cmpint(stat(mapping.path, &status), ==, 0);
  mapping.inode = status.st_ino;
  expect(lookup_new(NULL, status.st_mtime), &mapping, NAMED, NULL);
  expect(lookup_new(NULL, status.st_mtime - 1), &mapping, NULL, "does not look like");

  mapping.inode = G_MAXUINT64;
  expect(lookup_new(NULL, 0), &mapping, NULL, "does not look like");
  expect(lookup_new("same", 0), &mapping, NAMED, "only the size of its code");
  scene_install("scene-rebuilt.so", "grown/scene.so");
  expect(lookup_new("grown", 0), &mapping, NULL, "does not look like");
}

static void test_debug_files(void) {
  const StsMapping *mapping = &scene_get()->mapping;

  scene_install("scene-stripped.so", "stripped/scene.so");
  expect(lookup_new("stripped", 0), mapping, NULL, "is stripped");
  scene_install("scene-rebuilt.so", "stripped/scene.debug");
  expect(lookup_new("stripped", 0), mapping, NULL, "is stripped");
  scene_install("scene.debug", "stripped/.debug/scene.debug");
  expect(lookup_new("stripped", 0), mapping, NAMED, NULL);

  scene_install("scene.debug", id_name("package/usr/lib/debug", ".debug"));
  expect(lookup_new("package", 0), mapping, NAMED, NULL);
  scene_install("scene-stripped.so", "package/scene.so");
  expect(lookup_new("package", 0), mapping, NAMED, NULL);
}

static void test_debuginfod(void) {
  const StsMapping *mapping = &scene_get()->mapping;
  g_autofree char *name = g_strdup_printf("server/buildid/%s/executable", mapping->build_id);
  g_autofree char *url = g_filename_to_uri(home_path("server"), NULL, NULL);

  if (!g_module_open("libdebuginfod.so.1", G_MODULE_BIND_LOCAL)) {
    g_test_skip("libdebuginfod is not installed");
    return;
  }
  scene_install("scene.so", name);
  g_setenv("DEBUGINFOD_URLS", url, TRUE);
  expect(lookup_new(NULL, 0), mapping, NAMED, NULL);
  g_unsetenv("DEBUGINFOD_URLS");
  expect(lookup_new(NULL, 0), mapping, NULL, "not found");
}

static void test_not_files(void) {
  StsMapping mapping = scene_get()->mapping;

  mapping.path = home_path("pipe/scene.so");
  g_assert_cmpint(mkfifo(mapping.path, 0600), ==, 0);
  expect(lookup_new("pipe", 0), &mapping, NULL, "not found");

  g_autoptr(Lookup) lookup = lookup_new("pipe", 0);
  g_assert_cmpint(mkfifo(home_path("pipe/kallsyms"), 0600), ==, 0);
  g_assert_cmpint(mkfifo(home_path("pipe/perf-100.map"), 0600), ==, 0);
  sts_symbols_map(lookup->symbols, SCENE_PID, &(StsMapping){0x1000, 0x1000, 0, "//anon"});
  g_assert_cmpstr(lookup_name(lookup, SCENE_PID, 0x1010, FALSE), ==, "perf-100.map+0x1010");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0x20, FALSE), ==, "[kernel.kallsyms]+0x20");
}

/* The build id stays, so that each copy is taken for the recorded one. */
static void test_damaged_binary(void) {
  enum { NOTES_END = 1024 };
  const Scene *scene = scene_get();
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  g_autofree char *whole = NULL;
  gsize length;
  guint n_named = 0;

  g_assert_true(g_file_get_contents(scene_install("scene.so", "damaged/scene.so"), &whole, &length, NULL));
  for (int round = 0; round < 300; round++) {
    g_autofree char *bytes = g_memdup2(whole, length);
    g_autoptr(Lookup) lookup = lookup_new("damaged", 0);

    for (int n = 0; n < 40; n++)
      bytes[g_rand_int_range(random, NOTES_END, length)] = (char)g_rand_int(random);
    sts_test_write("damaged/scene.so", bytes,
                   round % 8 ? length : (gsize)g_rand_int_range(random, 1, length));
    sts_symbols_map(lookup->symbols, SCENE_PID, &scene->mapping);
    n_named += g_str_equal(lookup_name(lookup, SCENE_PID, scene->return_address, TRUE), NAMED);
    g_assert_cmpuint(lookup->frames->len, >, 0);
  }
  g_assert_cmpuint(n_named, >, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_unsetenv("PERF_BUILDID_DIR");
  g_unsetenv("DEBUGINFOD_CACHE_PATH");
  g_test_add_func("/search/missing", test_missing);
  g_test_add_func("/search/folders", test_folders);
  g_test_add_func("/search/rebuilt", test_rebuilt);
  g_test_add_func("/search/no-build-id", test_no_build_id);
  g_test_add_func("/search/debug-files", test_debug_files);
  g_test_add_func("/search/debuginfod", test_debuginfod);
  g_test_add_func("/search/not-files", test_not_files);
  g_test_add_func("/search/damaged-binary", test_damaged_binary);
  return g_test_run();
}
