/* What a screen reader is told, as another process hears it over AT-SPI. */
#include "sts-driver.h"
#include "sts-timeline-pair.h"

#define CHAIN "tests/data/cases/chain.txt"

static GSubprocess *start_reader(const char *argument) {
  g_autoptr(GError) error = NULL;
  GSubprocess *reader =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error,
                       g_test_get_filename(G_TEST_BUILT, "read-screen", NULL), argument, NULL);

  g_assert_no_error(error);
  return reader;
}

static void keep_result(GObject *source, GAsyncResult *result, gpointer place) {
  *(GAsyncResult **)place = g_object_ref(result);
}

static char *read_screen(void) {
  g_autoptr(GSubprocess) reader = start_reader(NULL);
  g_autoptr(GAsyncResult) result = NULL;
  char *text = NULL;

  g_subprocess_communicate_utf8_async(reader, NULL, NULL, keep_result, &result);
  driver_wait_for(&result, "the screen reader");
  g_assert_true(g_subprocess_communicate_utf8_finish(reader, result, &text, NULL, NULL));
  g_assert_true(g_subprocess_get_successful(reader));
  return text;
}

/* Where GTK finds no name it gives the class's. What only holds other things needs none. */
static void check_names(const char *expected) {
  g_autofree char *text = read_screen();
  g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
  g_autoptr(GString) nameless = g_string_new(NULL);

  for (char **line = lines; *line; line++)
    if (g_regex_match_simple("\\|\\s*$|\\b(Gtk|Adw|Sts)[A-Z]|\\|_[A-Z]", *line, 0, 0) &&
        !g_regex_match_simple("^(scroll pane|filler|panel|list|table row\\|GtkListItemWidget$)(\\||$)", *line,
                              0, 0))
      g_string_append_printf(nameless, "%s; ", *line);
  g_assert_cmpstr(nameless->str, ==, "");
  if (!strstr(text, expected))
    g_error("No “%s” in:\n%s", expected, text);
}

static void test_names(void) {
  driver_open(sts_test_path("tests/data/framelab.stallscope.xz"));
  /* A finding is read whole, down to its advice. */
  check_names(" times; at worst ");
  driver_press("n ctrl+f Escape alt+2 alt+3 alt+4 alt+5 alt+6 Down alt+7 alt+8 ctrl+shift+f");
  driver_press("ctrl+i");
  driver_focus("File I/O");
  check_names(" button|Main Menu\n");
}

static void test_comparing_names(void) {
  sts_timeline_pair_open(STS_TIMELINE_PAIR(driver_find_in(GTK_WIDGET(window), STS_TYPE_TIMELINE_PAIR)),
                         sts_test_path(CHAIN));
  driver_press("alt+8 alt+7");
  driver_click("Graph");
  driver_press("alt+7 Home");
  check_names("|Wait-for graph: /data/file1.txt on 259:0 (Disk), Lost: 4.900 ms");
  check_names("|After: Instance\n");
}

static void test_dialog_names(void) {
  driver_press("ctrl+shift+r");
  driver_focus("Record");
  driver_press("alt+f");
  driver_focus("Find Process");
  driver_type("test-screen-reader");
  gtk_widget_activate_action(GTK_WIDGET(window), "win.symbols", NULL);
  driver_focus("Symbols");
  check_names("push button|Add…");
}

static void test_bookmark_names(void) {
  driver_open(sts_test_path("tests/data/cases/chain.txt"));
  driver_press("b");
  driver_focus("Add Bookmark");
  driver_type("Slow start");
  check_names("text|Note");
  driver_press("Return");
  driver_focus(NULL);
  driver_press("ctrl+b");
  check_names("|Slow start, 7.500 ms at");
  driver_press("Escape");
}

static void expect_speech(GDataInputStream *speech, const char *pattern) {
  g_autofree char *line = NULL;

  while (!line || !g_pattern_match_simple(pattern, line)) {
    g_autoptr(GAsyncResult) result = NULL;

    g_data_input_stream_read_line_async(speech, G_PRIORITY_DEFAULT, NULL, keep_result, &result);
    driver_wait_for(&result, pattern);
    g_free(line);
    line = g_data_input_stream_read_line_finish_utf8(speech, result, NULL, NULL);
    g_assert_nonnull(line);
    g_test_message("Heard: %s", line);
  }
}

static void test_timeline(void) {
  g_autoptr(GSubprocess) reader = start_reader("listen");
  g_autoptr(GDataInputStream) speech = g_data_input_stream_new(g_subprocess_get_stdout_pipe(reader));

  expect_speech(speech, "ready");
  driver_press("Down");
  expect_speech(speech, "Timeline: Thread#1 (1201), Unfolded");
  driver_press("Left");
  expect_speech(speech, "Timeline: Thread#1 (1201) · 3 threads, Folded");
  driver_press("n");
  expect_speech(speech, "Timeline: Thread#1, Thread Stall, *Duration: 6.800 ms, Category: Synchronization*");
  driver_press("bracketleft");
  expect_speech(speech, "Timeline: Thread#2, Run, *");
  g_subprocess_force_exit(reader);
}

static void test_strip_and_flames(void) {
  g_autoptr(GSubprocess) reader = start_reader("listen");
  g_autoptr(GDataInputStream) speech = g_data_input_stream_new(g_subprocess_get_stdout_pipe(reader));

  expect_speech(speech, "ready");
  driver_press("n Return Down");
  expect_speech(speech, "Timeline: Flame chart, *, About *, by its samples and stalls*");
  for (int i = 0; i < 5 && !gtk_widget_is_focus(driver_find("strip")); i++)
    driver_press("shift+Tab");
  driver_press("Home");
  expect_speech(speech, "Frames: Frame · * ms, *median is *, 1 of *, on AppMain *");
  g_subprocess_force_exit(reader);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/screen-reader/timeline", CHAIN, test_timeline);
  driver_add("/screen-reader/strip-and-flames", "tests/data/framelab.stallscope.xz", test_strip_and_flames);
  driver_add("/screen-reader/names", NULL, test_names);
  driver_add("/screen-reader/comparing-names", CHAIN, test_comparing_names);
  driver_add("/screen-reader/dialog-names", NULL, test_dialog_names);
  driver_add("/screen-reader/bookmark-names", NULL, test_bookmark_names);
  return driver_run();
}
