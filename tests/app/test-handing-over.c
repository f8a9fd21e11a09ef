/* Bookmarks, the report and the Record dialog. */

#include <zlib.h>

#include "sts-bookmark-store.h"
#include "sts-driver.h"
#include "sts-native-bookmarks.h"
#include "sts-recent-commands.h"
#include "sts-save.h"
#include "sts-session-bookmarks.h"
#include "sts-settings.h"

#define CHAIN "tests/data/cases/chain.txt"
#define CHANGED "The capture’s file has been changed*"

static void write_note(const char *title, const char *note) {
  driver_focus(title);
  driver_press("ctrl+a");
  driver_type(note);
  driver_press("Return");
  driver_focus(NULL);
}

static void choose_milliseconds(int from, int to) {
  StsTime start = driver_session()->capture->range.start;

  sts_session_choose_range(driver_session(),
                           (StsRange){start + from * STS_MILLISECOND, start + to * STS_MILLISECOND});
}

static const char *open_native_file(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);
  const char *path = sts_test_write("run.stallscope", "", 0);

  g_assert_true(sts_save(capture, STS_ALL_TIME, path, NULL, NULL));
  driver_open(path);
  return path;
}

static void test_bookmarks(void) {
  const char *path = open_native_file();

  driver_point_at_lane("thread:Thread#1", 0, 3, "click 3");
  driver_click("Add Bookmark…");
  StsElement stall = driver_session()->place.element;
  g_assert_cmpint(stall.kind, ==, STS_ELEMENT_STALL);
  write_note("Add Bookmark", "a <b>long</b> wait");
  choose_milliseconds(5, 6);
  driver_press("ctrl+d");
  write_note("Add Bookmark", "second");
  driver_press("b");
  write_note("Edit Bookmark", "i");
  driver_press("F2");
  g_assert_true(sts_element_equal(driver_session()->place.element, stall));
  g_assert_false(driver_sees(CHANGED));

  driver_reopen(path);
  driver_press("ctrl+b");
  driver_expect("a <b>long</b> wait");
  driver_expect("Bookmarks are saved in the capture’s file.");
  driver_press("Delete");
  driver_expect_gone("a <b>long</b> wait");
  driver_click("Undo Delete");
  driver_expect("a <b>long</b> wait");
  driver_press("Down Return");
  g_assert_cmpint(sts_range_length(driver_session()->place.filter->range), ==, STS_MILLISECOND);

  /* A flag on the ruler leads to its bookmark. */
  StsScene scene = driver_scene();
  driver_point_in(sts_timeline_get_area(STS_TIMELINE(driver_find_in(GTK_WIDGET(window), STS_TYPE_TIMELINE))),
                  sts_scene_time_to_x(&scene, sts_element_range(driver_session()->capture, stall).start) + 20,
                  STS_LANES_TOP - STS_RULER_HEIGHT / 2.0, "click 1");
  g_assert_true(sts_element_equal(driver_session()->place.element, stall));
}

static void test_another_window(void) {
  const char *path = open_native_file();
  g_autoptr(StsCapture) capture = sts_load(&(StsLoadOptions){.path = path}, NULL, NULL);
  g_autoptr(StsBookmarkStore) store = sts_bookmark_store_new(capture, path);
  g_autoptr(GArray) theirs = sts_bookmarks_new();
  StsBookmark bookmark;

  driver_press("ctrl+b");
  sts_bookmark_init(&bookmark, capture, STS_NO_ELEMENT, capture->range);
  sts_bookmark_revise(&bookmark, "theirs");
  g_array_append_val(theirs, bookmark);
  g_assert_true(sts_bookmark_store_embed(store, theirs, NULL));
  driver_expect("theirs");
  g_assert_false(driver_sees(CHANGED));
  driver_press("Escape");
}

/* With unused bytes before its directory. */
static void inflate_file(const char *path) {
  enum { PADDING = 65 << 20 };
  g_autoptr(GMappedFile) small = g_mapped_file_new(path, FALSE, NULL);
  const char *bytes = g_mapped_file_get_contents(small);
  gsize size = g_mapped_file_get_length(small);
  g_autofree char *large = g_malloc0(size + PADDING);
  StsNativeHeader header;

  memcpy(&header, bytes, sizeof header);
  memcpy(large, bytes, header.directory);
  memcpy(large + header.directory + PADDING, bytes + header.directory, size - header.directory);
  header.directory += PADDING;
  header.checksum = crc32_z(0, (const guint8 *)large + sizeof header, size + PADDING - sizeof header);
  memcpy(large, &header, sizeof header);
  g_assert_true(g_file_set_contents_full(path, large, (gssize)size + PADDING, G_FILE_SET_CONTENTS_CONSISTENT,
                                         0600, NULL));
}

static gboolean file_has_bookmarks(const char *path) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
  StsNativeParts parts;

  g_assert_true(sts_native_parts_init(&parts, bytes));
  return sts_range_length(parts.bookmarks) > 0;
}

static void test_large_file(void) {
  const char *path = open_native_file();

  inflate_file(path);
  driver_open(path);
  driver_press("b");
  write_note("Add Bookmark", "later");
  g_assert_false(file_has_bookmarks(path));
  driver_reopen(NULL);
  g_assert_true(file_has_bookmarks(path));
}

static void test_foreign_capture(void) {
  choose_milliseconds(1, 2);
  driver_press("b");
  write_note("Add Bookmark", "early");
  choose_milliseconds(5, 6);
  driver_press("b");
  write_note("Add Bookmark", "late");
  driver_reopen(sts_test_path(CHAIN));
  g_assert_cmpuint(driver_session()->bookmarks->len, ==, 2);

  choose_milliseconds(4, 7);
  driver_press("ctrl+e");
  const char *report = driver_save_as("Save Report", "report.html");
  g_autofree char *html = NULL;
  driver_expect("Saved the report");
  g_assert_true(g_file_get_contents(report, &html, NULL, NULL));
  g_assert_true(strstr(html, "<p class=\"note\">late</p>") && !strstr(html, ">early<"));

  gtk_widget_activate_action(GTK_WIDGET(window), "win.save-range", NULL);
  const char *part = driver_save_as("Save As", "part.stallscope");
  driver_expect("Saved");
  driver_open(part);
  g_assert_cmpuint(driver_session()->bookmarks->len, ==, 1);
  g_assert_cmpstr(sts_bookmarks_get(driver_session()->bookmarks, 0)->note, ==, "late");
}

static void open_record_dialog(void) {
  driver_press("ctrl+shift+r");
  driver_focus("Record");
}

static const char *get_text(const char *id) {
  return gtk_editable_get_text(GTK_EDITABLE(driver_find(id)));
}

static void test_process_picker(void) {
  g_autoptr(GSubprocess) sleeper =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE, NULL, "cat", "-", "<Needle>", NULL);
  g_autofree char *search = g_strconcat("needle ", g_subprocess_get_identifier(sleeper), NULL);
  g_autofree char *chosen = g_strconcat(g_subprocess_get_identifier(sleeper), " (cat)", NULL);

  open_record_dialog();
  driver_type("./game");
  driver_press("alt+f");
  driver_focus("Find Process");
  driver_type(search);
  driver_expect("1 process");
  driver_press("Return");
  g_assert_cmpstr(get_text("pid"), ==, chosen);
  g_assert_cmpstr(get_text("command"), ==, "");
  g_subprocess_force_exit(sleeper);
  g_subprocess_wait(sleeper, NULL, NULL);
}

static gsize count_recent_commands(void) {
  g_autoptr(GVariant) commands = g_settings_get_value(sts_settings_get(), "recent-commands");

  return g_variant_n_children(commands);
}

static void test_recent_commands(void) {
  static const char *const commands[] = {
      "./old", "A=1 ./game", "DB_PASSWORD=x ./server", " ./private", "psql postgres://me:x@db", "./old", "i"};

  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
    sts_recent_commands_add(commands[i], "");
  g_settings_set_string(sts_settings_get(), "record-command", "./released");
  open_record_dialog();
  g_assert_cmpstr(get_text("command"), ==, "./released");
  g_assert_cmpuint(count_recent_commands(), ==, 4);
  driver_click_tooltip("Recent Commands");
  driver_click("A=1 ./game");
  g_assert_cmpstr(get_text("command"), ==, "A=1 ./game");
  driver_click_tooltip("Recent Commands");
  driver_click("Clear Recent Commands");
  g_assert_cmpuint(count_recent_commands(), ==, 0);

  sts_recent_commands_add("./game", "");
  g_object_set(gtk_settings_get_default(), "gtk-recent-files-enabled", FALSE, NULL);
  sts_recent_commands_add("./other", "");
  gtk_settings_reset_property(gtk_settings_get_default(), "gtk-recent-files-enabled");
  g_assert_cmpuint(count_recent_commands(), ==, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/handing-over/bookmarks", NULL, test_bookmarks);
  driver_add("/handing-over/another-window", NULL, test_another_window);
  driver_add("/handing-over/large-file", NULL, test_large_file);
  driver_add("/handing-over/foreign-capture", CHAIN, test_foreign_capture);
  driver_add("/handing-over/process-picker", NULL, test_process_picker);
  driver_add("/handing-over/recent-commands", NULL, test_recent_commands);
  return driver_run();
}
