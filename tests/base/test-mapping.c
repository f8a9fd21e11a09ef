/* A file's mapping is given back in pieces. */
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sts-mapping.h"
#include "sts-test.h"

static guint count_mapped_pages(const char *start, gsize size) {
  guint n_mapped = 0;

  for (gsize at = 0; at < size; at += getpagesize())
    n_mapped += msync((char *)start + at, 1, MS_ASYNC) == 0;
  return n_mapped;
}

static void test_leaves_no_page(void) {
  enum { SIZE = (40 << 20) + 1 };
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp(NULL, &path, NULL);

  g_assert_no_errno(g_unlink(path));
  g_assert_no_errno(ftruncate(fd, SIZE));
  GBytes *bytes = sts_mapping_new(fd);
  const char *start = g_bytes_get_data(bytes, NULL);
  close(fd);

  g_assert_cmpuint(count_mapped_pages(start, SIZE), ==, SIZE / getpagesize() + 1);
  g_bytes_unref(bytes);
  g_assert_cmpuint(count_mapped_pages(start, SIZE), ==, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/mapping/leaves-no-page", test_leaves_no_page);
  return g_test_run();
}
