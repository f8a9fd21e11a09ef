/* Android's wrappers around ftrace text: systrace's page, and atrace -z. */
#include "sts-kernel-test.h"

#define BEGIN "  <...>-21 [000] ...1 1.000000: tracing_mark_write: B|20|Frame"
#define END "  <...>-21 [000] ...1 1.000500: tracing_mark_write: E"
#define BLOCK "<script class=\"trace-data\" type=\"application/text\">\n"

static const char page[] =
    "<!DOCTYPE html>\n<html><script>\nvar example = '" BEGIN "';\n</script>\n" BLOCK "# tracer: nop\n" BEGIN
    "\njunk\n" END "</script>\n" BLOCK "PROCESS DUMP\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\n"
    "u0 21 1 5 5 0 0 S wrong wrong\nUSER PID TID CMD\nu0 20 21 Render Thread\n</script>\n" BLOCK
    "{\"traceEvents\": [], \"metadata\": {\"clock-domain\": \"SYSTRACE\"}}</script></html>\n";

static void test_page(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(page);

  g_assert_cmpstr(capture->format, ==, "systrace");
  assert_list(capture, MARKERS, "thread pid name duration_ns", "Render Thread 20 Frame 500000");
  g_assert_cmpuint(capture->warnings->len, ==, 1);
  g_assert_true(sts_test_has_warning(capture, "line 8"));
}

static void test_old_page(void) {
  g_autoptr(StsCapture) capture =
      sts_test_load_text("<html><script>\n  var linuxPerfData = \"\\\n# tracer: nop\\n\\\n" BEGIN
                         "\\n\\\n" END "\\n\";\n  show();\n</script></html>");

  assert_no_warnings(capture);
  assert_list(capture, MARKERS, "name duration_ns", "Frame 500000");
}

static void test_json_blocks(void) {
#define JSON BLOCK "[{\"ph\":\"X\",\"name\":\"Task\",\"pid\":1,\"tid\":1,\"ts\":1,\"dur\":2}]</script>"
  g_autoptr(StsCapture) alone = sts_test_load_text("<html>" JSON);
  g_autoptr(StsCapture) mixed = sts_test_load_text("<html>" JSON BLOCK BEGIN "\n" END "\n</script>");

  assert_no_warnings(alone);
  assert_list(alone, MARKERS, "name duration_ns", "Task 2000");
  assert_list(mixed, MARKERS, "name", "Frame");
  g_assert_true(sts_test_has_warning(mixed, "1 block"));
}

static void test_bad_pages(void) {
  g_autoptr(StsCapture) cut = sts_test_load_text("<html>" BLOCK BEGIN "\n" BEGIN);
  g_autoptr(GBytes) sample = g_bytes_new_static(page, strlen(page));

  assert_list(cut, MARKERS, "name", "Frame");
  g_assert_true(sts_test_has_warning(cut, "cut off"));
  assert_refused("<html><script>var a;</script></html>", -1, "holds no capture");
  sts_test_mangle(sample, 7, 150);
}

static GBytes *pack(GBytes *text, const char *line_end) {
  g_autoptr(GConverter) zlib = G_CONVERTER(g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB, 6));
  gsize size = g_bytes_get_size(text), n_read, length = 0;
  g_autofree char *packed = g_malloc(size);
  GString *file = g_string_new(NULL);

  g_converter_convert(zlib, g_bytes_get_data(text, NULL), size, packed, size, G_CONVERTER_INPUT_AT_END,
                      &n_read, &length, NULL);
  g_string_printf(file, "capturing trace... done%sTRACE:%s", line_end, line_end);
  for (gsize i = 0; i < length; i++)
    g_string_append_len(file, packed[i] == '\n' ? line_end : &packed[i], packed[i] == '\n' ? -1 : 1);
  return g_string_free_to_bytes(file);
}

static void test_packed(gconstpointer line_end) {
  g_autoptr(GBytes) text = sts_test_read("data/demo/frames.ftrace.txt.xz");
  g_autoptr(GBytes) packed = pack(text, line_end);
  g_autoptr(GBytes) half = g_bytes_new_from_bytes(packed, 0, g_bytes_get_size(packed) / 2);
  g_autoptr(StsCapture) expected = load_bytes(text);
  g_autoptr(StsCapture) capture = load_bytes(packed);
  g_autoptr(StsCapture) cut = load_bytes(half);

  assert_no_warnings(capture);
  assert_list(capture, STALLS, "tid duration_ns",
              sts_test_list(expected, STS_ITEMS_STALLS, "tid duration_ns"));
  g_assert_true(sts_test_has_warning(cut, "compressed text is cut off"));
  g_assert_cmpuint(cut->counts.context_switches, >, expected->counts.context_switches / 3);
  assert_refused(g_bytes_get_data(packed, NULL), 50, "before its first event");
}

static void test_packed_mangled(void) {
  g_autoptr(GBytes) whole = sts_test_read("data/demo/frames.ftrace.txt.xz");
  g_autoptr(GBytes) text = g_bytes_new_from_bytes(whole, 0, 40000);
  g_autoptr(GBytes) packed = pack(text, "\n");

  sts_test_mangle(packed, 8, 90);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/systrace/page", test_page);
  g_test_add_func("/systrace/old-page", test_old_page);
  g_test_add_func("/systrace/json-blocks", test_json_blocks);
  g_test_add_func("/systrace/bad-pages", test_bad_pages);
  g_test_add_data_func("/atrace/packed", "\n", test_packed);
  g_test_add_data_func("/atrace/through-adb", "\r\n", test_packed);
  g_test_add_data_func("/atrace/through-adb-on-windows", "\r\r\n", test_packed);
  g_test_add_func("/atrace/mangled", test_packed_mangled);
  return g_test_run();
}
