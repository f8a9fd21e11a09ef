/* Files that change while they are open, and files that cannot be written to their end. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

#include "sts-driver.h"
#include "sts-gate.h"
#include "sts-save.h"
#include "sts-saving.h"

#define FRAMES "data/demo/frames.ftrace.txt.xz"
#define FRAMES_SUMMARY "AppMain (144) · 2.071 s*"
#define CHAIN "tests/data/cases/chain.txt"
#define CHAIN_SUMMARY "Thread#1 (1201) · 7.500 ms*"
#define NOT_CHECKED "Not checked yet*"
#define CHANGED "The capture’s file has been changed, replaced or deleted*"

/* By renaming, as the program itself does. */
static void save(const char *source, const char *path) {
  g_autoptr(StsCapture) capture = sts_test_load(source);

  g_assert_true(sts_save(capture, STS_ALL_TIME, path, NULL, NULL));
}

static const char *open_native_file(void) {
  const char *path = sts_test_write("open.stallscope", "", 0);

  save(FRAMES, path);
  driver_open(path);
  return path;
}

static void test_small_file_shrinks(void) {
  g_assert_cmpint(truncate(open_native_file(), 100), ==, 0);
  driver_expect(CHANGED);
  driver_press("n");
  driver_expect_row("Duration|47.67 ms");

  driver_press("ctrl+s");
  const char *rescued = driver_save_as("Save As", "rescued.stallscope");
  driver_expect("Saved");
  driver_open(rescued);
  driver_expect(FRAMES_SUMMARY);
}

/* No file of this size is remembered as checked. */
static void open_until_previewed(const char *path) {
  gate_set_files_huge(TRUE);
  gate_hold_checks(TRUE);
  sts_window_open(window, path);
  driver_expect(NOT_CHECKED);
  g_assert_false(gtk_widget_activate_action(GTK_WIDGET(window), "view.show-all", NULL));
}

static void test_preview(void) {
  const char *path = sts_test_write("new.stallscope", "", 0);

  save(FRAMES, path);
  open_until_previewed(path);
  driver_send("key Escape");
  driver_expect(CHAIN_SUMMARY);

  open_until_previewed(path);
  gate_hold_checks(FALSE);
  driver_expect(FRAMES_SUMMARY);
  g_assert_false(driver_sees(NOT_CHECKED));
}

static void test_preview_of_damaged_file(void) {
  g_autoptr(StsCapture) capture = sts_test_load(FRAMES);
  const char *path = sts_test_write("damaged.stallscope", "", 0);
  StsRuns *runs = &sts_test_thread(capture, "Worker 2")->runs;

  runs->readier[runs->table.n_rows / 2] = capture->threads->len;
  g_assert_true(sts_save(capture, STS_ALL_TIME, path, NULL, NULL));
  open_until_previewed(path);
  gate_hold_checks(FALSE);
  driver_expect("The file is damaged: its section “runs.readier”*");
  driver_click("Back");
  driver_expect(CHAIN_SUMMARY);
}

static void test_huge_file_is_replaced(void) {
  gate_set_files_huge(TRUE);
  save(CHAIN, open_native_file());
  driver_expect(CHANGED);
  driver_press("n");
  driver_expect_row("Duration|47.67 ms");
  driver_press("ctrl+r");
  driver_expect(CHAIN_SUMMARY);
  g_assert_false(driver_sees(CHANGED));
}

static void test_huge_file_shrinks(void) {
  gate_set_files_huge(TRUE);
  const char *path = open_native_file();

  driver_press("n");
  g_assert_cmpint(truncate(path, 100), ==, 0);
  gtk_widget_queue_draw(
      sts_timeline_get_area(STS_TIMELINE(driver_find_in(GTK_WIDGET(window), STS_TYPE_TIMELINE))));
  driver_expect("“open.stallscope” Has Changed");
  g_assert_null(sts_window_get_workspace(window));

  save(CHAIN, path);
  driver_click("Try Again");
  driver_expect(CHAIN_SUMMARY);
}

/* A limit on files' sizes makes a write fail part of the way, as a full disk does. */
static void limit_file_size(rlim_t size) {
  struct rlimit limit;

  g_assert_cmpint(getrlimit(RLIMIT_FSIZE, &limit), ==, 0);
  limit.rlim_cur = MIN(size, limit.rlim_max);
  g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &limit), ==, 0);
}

static void check_untouched(const char *path) {
  g_autoptr(GDir) home = g_dir_open(g_get_home_dir(), 0, NULL);
  g_autofree char *text = NULL;

  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_assert_cmpstr(text, ==, "earlier");
  for (const char *name; (name = g_dir_read_name(home));)
    g_assert_false(g_str_has_prefix(name, ".stallscope-"));
}

enum { ROOM = 16384 };

static void fail_to_write(const char *chooser, const char *name) {
  g_autofree char *message = g_strdup_printf("*/%s cannot be written: *%s", name, g_strerror(EFBIG));

  limit_file_size(ROOM);
  const char *path = sts_test_write(name, "earlier", -1);
  driver_save_over(chooser, name);
  driver_expect(message);
  limit_file_size(RLIM_INFINITY);
  check_untouched(path);
}

static void test_full_disk(void) {
  driver_press("ctrl+s");
  fail_to_write("Save As", "full.stallscope");
  driver_click_tooltip("Export as CSV…");
  fail_to_write("Export as CSV", "full.csv");
  gtk_widget_activate_action(GTK_WIDGET(window), "view.export", "s", "svg");
  fail_to_write("Export the View", "full.svg");
}

static const char *start_slow_export(void) {
  const char *path = sts_test_write("slow.csv", "earlier", -1);

  gate_set_closed(TRUE);
  driver_click_tooltip("Export as CSV…");
  driver_save_over("Export as CSV", "slow.csv");
  driver_expect("Exporting");
  return path;
}

static void test_stopping_an_export(void) {
  const char *path = start_slow_export();

  driver_click_tooltip("Stop");
  driver_expect("Stopped writing the file");
  gate_set_closed(FALSE);
  driver_settle();
  check_untouched(path);
}

static void test_quitting_during_an_export(void) {
  const char *path = start_slow_export();

  g_action_group_activate_action(G_ACTION_GROUP(g_application_get_default()), "quit", NULL);
  driver_settle();
  g_assert_null(window);
  limit_file_size(ROOM);
  gate_set_closed(FALSE);
  driver_expect("*/slow.csv cannot be written*");
  limit_file_size(RLIM_INFINITY);
  check_untouched(path);
  driver_click("Close");
  driver_expect_gone("Not Saved");
}

static void start_writing(guint way) {
  if (way < 2)
    gtk_widget_activate_action(GTK_WIDGET(window), way == 0 ? "win.save" : "win.save-range", NULL);
  else if (way == 2)
    driver_click_tooltip("Export as CSV…");
  else
    gtk_widget_activate_action(GTK_WIDGET(window), "view.export", "s", "svg");
}

/* The capture is text, under a name that every way of writing accepts. */
static void test_private_source(void) {
  static const struct {
    const char *chooser, *name, *outcome;
  } ways[] = {{"Save As", "all.stallscope", "Saved"},
              {"Save As", "range.stallscope", "Saved"},
              {"Export as CSV", "table.csv", "Exported * row*"},
              {"Export the View", "view.svg", "Exported the view"}};
  g_autoptr(GBytes) text = sts_test_read(CHAIN);
  const char *source =
      sts_test_write("private.svg", g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text));
  GStatBuf status;

  for (guint way = 0; way < G_N_ELEMENTS(ways); way++) {
    const char *path = sts_test_write(ways[way].name, "", 0);
    g_assert_cmpint(g_chmod(path, 0644), ==, 0);
    driver_open(source);
    start_writing(way);
    driver_save_over(ways[way].chooser, ways[way].name);
    driver_expect(ways[way].outcome);
    driver_settle();
    g_assert_true(g_stat(path, &status) == 0 && status.st_size > 0);
    g_assert_cmpint(status.st_mode & ACCESSPERMS, ==, 0600);

    start_writing(way);
    driver_save_over(ways[way].chooser, "private.svg");
    driver_expect("*/private.svg is the capture itself*");
    driver_settle();
    g_assert_true(g_stat(source, &status) == 0 && (gsize)status.st_size == g_bytes_get_size(text));
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  (void)signal(SIGXFSZ, SIG_IGN);
  driver_add("/files/small-file-shrinks", NULL, test_small_file_shrinks);
  driver_add("/files/huge-file-is-replaced", NULL, test_huge_file_is_replaced);
  driver_add("/files/huge-file-shrinks", NULL, test_huge_file_shrinks);
  driver_add("/files/full-disk", FRAMES, test_full_disk);
  driver_add("/files/stopping-an-export", FRAMES, test_stopping_an_export);
  driver_add("/files/quitting-during-an-export", FRAMES, test_quitting_during_an_export);
  driver_add("/files/private-source", NULL, test_private_source);
  driver_add("/files/preview", CHAIN, test_preview);
  driver_add("/files/preview-of-damaged-file", CHAIN, test_preview_of_damaged_file);
  return driver_run();
}
