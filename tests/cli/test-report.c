/* The HTML report, which is written so that an XML parser can check it. */
#include "shell.h"
#include "sts-bookmark-store.h"

#define HOSTILE "</title><script>alert(1)</script><img src=x onerror=\"y\">'&amp;%s\x1b"
#define SHOWN "</title><script>alert(1)</script><img src=x onerror=\"y\">'&amp;%s\\x1b"

typedef struct {
  GString *text;
  guint n_pictures;
} Page;

static void check_element(GMarkupParseContext *context, const char *name, const char **keys,
                          const char **values, gpointer data, GError **error) {
  g_assert_false(g_strv_contains((const char *[]){"script", "link", "iframe", "object", NULL}, name));
  for (gsize i = 0; keys[i]; i++) {
    g_assert_false(g_str_has_prefix(keys[i], "on"));
    if (g_str_equal(keys[i], "href"))
      g_assert_true(g_str_has_prefix(values[i], "#"));
    if (g_str_has_prefix(keys[i], "src")) {
      g_assert_true(g_str_has_prefix(values[i], "data:image/png;base64,iVBORw0KGgo"));
      ((Page *)data)->n_pictures++;
    }
  }
}

static void add_text(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                     GError **error) {
  g_string_append_len(((Page *)data)->text, text, (gssize)length);
}

/* What a reader sees of the report that @line writes to ~/report.html. */
static const char *read_report(const char *line, guint n_figures) {
  Page page = {g_string_new(NULL)};
  g_autoptr(GMarkupParseContext) parser =
      g_markup_parse_context_new(&(GMarkupParser){check_element, NULL, add_text}, 0, &page, NULL);
  g_autoptr(GError) error = NULL;

  assert_prints(line, "");
  g_markup_parse_context_parse(parser, run("cat ~/report.html").out, -1, &error);
  g_assert_no_error(error);
  g_assert_true(g_markup_parse_context_end_parse(parser, NULL));
  g_assert_cmpuint(page.n_pictures, ==, 2 * n_figures);
  g_test_queue_free(page.text->str);
  return g_string_free(page.text, FALSE);
}

static void assert_reads(const char *text, const char *pattern) {
  if (!g_pattern_match_simple(pattern, text))
    g_error("The report lacks “%s”: %s", pattern, g_strrstr(text, "}"));
}

static void test_findings_and_filters(void) {
  const char *text =
      read_report("cli report data/demo/frames.ftrace.txt.xz --thread Logger -o ~/report.html", 2);

  assert_reads(
      text,
      "*frames.ftrace.txt.xz*Covers only: Thread Logger (148)*Findings\n*Logger (148) waits for the disk "
      "(/saves/game.log*Sync less often*The worst instance: *What This Capture Cannot Tell\n"
      "*Where in the code threads wait*");
  g_assert_null(strstr(text, "WaitForTexture"));
}

static void test_stacks(void) {
  const char *text =
      read_report("xz -dc data/demo/frames-dwarf.script.txt.xz | sed 's/flush_log/flush<script>/' | "
                  "cli report - --thread Logger -o ~/report.html",
                  2);

  assert_reads(text,
               "*Standard input*flush<script> ← logger_main*\nflush<script>framelab*\nlogger_mainframelab*");
}

static void test_bookmarks(void) {
  const char *text =
      read_report("cli report tests/store/version-1-bookmarks.stallscope.xz --from +3ms -o ~/report.html", 4);

  assert_reads(
      text, "*Bookmarks\n*Thread Stall · Thread#1 (1201) 6.800 ms at 200.0 µs\nstall\n*Where its time went\n"
            "Thread#2 (1202) waits for the disk: /data/file1.txt*Range 1.000 ms at 4.000 ms\nlate\n*");
  assert_reads(text, "*Busiest Threads\n*\nThread#3 (1203)4.000 ms500.0 µs\n*");
  g_assert_null(strstr(text, "\nearly\n"));
}

static void test_hostile_names(void) {
  g_autoptr(GBytes) bytes = sts_test_read("tests/data/cases/chain.txt");
  g_autoptr(GString) capture =
      g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));

  g_string_replace(capture, "Load", HOSTILE, 0);
  g_string_replace(capture, "file1.txt", "<script>&", 0);
  g_string_replace(capture, "Thread#1", "<script>", 0);
  const char *path = sts_test_write("<script>\xff.txt", capture->str, -1);
  g_autoptr(StsCapture) loaded = sts_load(&(StsLoadOptions){.path = path}, NULL, NULL);
  g_autoptr(StsBookmarkStore) store = sts_bookmark_store_new(loaded, path);
  g_autoptr(GArray) bookmarks = sts_bookmarks_new();
  StsBookmark bookmark;
  guint32 track = 0;

  while (sts_capture_track(loaded, track)->channel.kind != STS_CHANNEL_MARKER)
    track++;
  sts_bookmark_init(&bookmark, loaded, (StsElement){STS_ELEMENT_MARKER, track}, STS_ALL_TIME);
  sts_bookmark_revise(&bookmark, "Note " HOSTILE);
  g_assert_true(sts_bookmark_store_keep(store, g_array_append_val(bookmarks, bookmark), NULL));
  assert_reads(read_report("cli report ~/*script*.txt -o ~/report.html", 3),
               "*<script> (1201)*<script>�.txt*/data/<script>&*Marker Span · " SHOWN "*Note " SHOWN "\n*");
}

static void test_refusals(void) {
  assert_tells("cli report tests/data/cases/chain.txt", 2, "-o FILE");
  assert_tells("cp tests/data/cases/chain.txt ~/own.html; cli report ~/own.html -o ~/own.html", 1,
               "is the capture itself");
  assert_prints(
      "chmod 600 ~/own.html; cli report ~/own.html --to +1us -o ~/new.html && stat -c %a ~/new.html",
      "600\n");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/report/findings-and-filters", test_findings_and_filters);
  g_test_add_func("/report/stacks", test_stacks);
  g_test_add_func("/report/bookmarks", test_bookmarks);
  g_test_add_func("/report/hostile-names", test_hostile_names);
  g_test_add_func("/report/refusals", test_refusals);
  return g_test_run();
}
