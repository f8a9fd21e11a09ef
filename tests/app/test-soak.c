/* Seeded random clicks, keys, loads and closings, most of them before the window has caught up with the one
 * before. They must bring no warning and no crash, free every capture and widget, and not swell the heap.
 *
 * SOAK_ACTIONS=5000 gives a long run, and SOAK_SEED another. */
#include "sts-census.h"
#include "sts-driver.h"
#include "sts-gate.h"
#include "sts-settings.h"
#include "sts-timeline-pair.h"

enum { WIDTH = 1100, HEIGHT = 720, HEADER_HEIGHT = 56 };

static GRand *dice;
static GHashTable *sessions; /* those that have not been freed */
static guint n_selections, n_filters;

static guint roll(guint n_choices) {
  return g_rand_int_range(dice, 0, (gint32)n_choices);
}

#define PICK(array) ((array)[roll(G_N_ELEMENTS(array))])

/* Input. */

static void point(int x, int y, const char *what) {
  driver_send("mousemove --window %lu %d %d %s", driver_get_xid(window), x, y, what);
}

static void use_pointer(void) {
  static const char *const gestures[] = {"click 1",
                                         "click 1",
                                         "click 1",
                                         "click 1",
                                         "click --repeat 2 --delay 1 1",
                                         "click 3 key Down Return",
                                         "click 3 key Escape",
                                         "click 4",
                                         "click 5",
                                         "mousedown 1 mousemove_relative 90 40 mouseup 1",
                                         "mousedown 1 mousemove_relative 90 40 key ctrl+r mouseup 1",
                                         "mousedown 2 mousemove_relative -- -90 -40 mouseup 2",
                                         "keydown ctrl click --repeat 6 --delay 1 4 keyup ctrl"};
  int x = 20 + (int)roll(WIDTH - 130), y = HEADER_HEIGHT + (int)roll(HEIGHT - HEADER_HEIGHT - 60);

  point(x, y, PICK(gestures));
}

static void use_keys(void) {
  static const char *const keys[] = {"Down Down Right",
                                     "Up Left Left",
                                     "End",
                                     "Page_Down",
                                     "Return",
                                     "Tab space",
                                     "alt+Home Return ctrl+c",
                                     "Tab Tab Down",
                                     "shift+Tab Right",
                                     "F6 Down",
                                     "F6",
                                     "n",
                                     "shift+n",
                                     "p",
                                     "f",
                                     "w w w",
                                     "s s",
                                     "d",
                                     "bracketleft",
                                     "alt+Left",
                                     "alt+Right",
                                     "alt+Down",
                                     "Escape",
                                     "ctrl+0",
                                     "ctrl+c",
                                     "ctrl+f e Return",
                                     "ctrl+g",
                                     "ctrl+l o Return",
                                     "ctrl+shift+f Tab Tab space",
                                     "ctrl+i",
                                     "ctrl+d",
                                     "F2",
                                     "ctrl+b Delete Escape",
                                     "Menu Up Return Down Return",
                                     "1",
                                     "2",
                                     "3",
                                     "F9",
                                     "ctrl+F9",
                                     "shift+Escape",
                                     "ctrl+r"};

  driver_send("key --delay 1 %s", PICK(keys));
}

static void use_table(void) {
  driver_send("key alt+%u", 1 + roll(8));
}

/* Everything else. */

static StsSession *get_session(void) {
  return sts_window_get_workspace(window) && !sts_window_is_loading(window) ? driver_session() : NULL;
}

static void filter(void) {
  if (get_session())
    sts_session_toggle_value(get_session(), STS_FACET_CATEGORY, roll(STS_N_CATEGORIES + 1));
}

static const char *pick_capture(void) {
  static const char *const captures[] = {
      "tests/data/framelab.stallscope.xz",    "data/demo/frames.ftrace.txt.xz",
      "data/demo/frames-dwarf.script.txt.xz", "tests/analysis/data/slow-execution.faulty.stallscope",
      "tests/data/cases/chain.txt",           "tests/data/cases/junk-line.txt"};

  const char *capture = PICK(captures);

  if (!g_str_has_suffix(capture, ".stallscope"))
    return sts_test_path(capture);
  /* Bookmarks would go into the source tree's file. */
  g_autoptr(GBytes) bytes = sts_test_read(capture);
  return sts_test_write("native.stallscope", g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

static void open_capture(void) {
  sts_window_open(window, roll(8) == 0 ? sts_test_path("LICENSE") : pick_capture());
  if (roll(3) == 0)
    gtk_widget_activate_action(GTK_WIDGET(window), "win.cancel", NULL);
  else if (roll(2) == 0)
    driver_settle();
}

static void compare(void) {
  if (!get_session())
    return;
  sts_timeline_pair_open(STS_TIMELINE_PAIR(driver_find_in(GTK_WIDGET(window), STS_TYPE_TIMELINE_PAIR)),
                         pick_capture());
  gtk_widget_activate_action(GTK_WIDGET(window), "view.show-table", "s", "compare");
  if (roll(2) == 0)
    driver_settle();
}

static void slow_down(void) {
  gate_set_closed(roll(3) == 0);
}

static void restyle(void) {
  g_settings_set_string(sts_settings_get(), "color-scheme", roll(2) ? "dark" : "light");
  g_object_set(gtk_settings_get_default(), "gtk-overlay-scrolling", roll(2), NULL);
  /* Never smaller: the pointer would reach the edge, and with no window manager a drag there stalls GTK. */
  driver_send("windowsize %lu %u %u", driver_get_xid(window), WIDTH + roll(80), HEIGHT + roll(80));
}

/* File choosers and the like would take the keys that follow. */
static gboolean close_other_windows(void) {
  GListModel *windows = gtk_window_get_toplevels();
  gboolean has_closed = FALSE;

  for (guint i = g_list_model_get_n_items(windows); i > 0; i--) {
    g_autoptr(GtkWindow) other = g_list_model_get_item(windows, i - 1);
    if (other && other != GTK_WINDOW(window) && gtk_widget_get_mapped(GTK_WIDGET(other))) {
      gtk_window_close(other);
      has_closed = TRUE;
    }
  }
  return has_closed;
}

static void open_window(void) {
  close_other_windows();
  driver_reopen(NULL);
  /* Random keys must not name a program to run. */
  gtk_widget_action_set_enabled(GTK_WIDGET(window), "win.record", FALSE);
  gtk_widget_action_set_enabled(GTK_WIDGET(window), "win.symbols", FALSE);
  driver_open(pick_capture());
}

static void close_during_queries(void) {
  gate_set_closed(TRUE);
  filter();
  open_window();
  gate_set_closed(FALSE);
}

/* Rounds. */

static void forget_session(gpointer unused, GObject *session) {
  g_hash_table_remove(sessions, session);
}

static void act(void) {
  static const struct {
    void (*run)(void);
    guint percent;
  } actions[] = {{use_pointer, 40}, {use_keys, 35}, {use_table, 8},
                 {filter, 4},       {slow_down, 5}, {open_capture, 4},
                 {restyle, 2},      {compare, 1},   {close_during_queries, 1}};
  guint chosen = 0;

  for (guint left = roll(100); left >= actions[chosen].percent; chosen++)
    left -= actions[chosen].percent;
  actions[chosen].run();
  if (roll(4) == 0)
    driver_settle();
  if (!window)
    open_window();
  if (close_other_windows())
    driver_focus(NULL);

  StsSession *session = get_session();
  if (session && g_hash_table_add(sessions, session))
    g_object_weak_ref(G_OBJECT(session), forget_session, NULL);
  n_selections += session && session->place.element.kind != STS_ELEMENT_NONE;
  n_filters += session && sts_filter_get_active(session->place.filter);
}

/* Returns how many bytes are in use afterwards, with only the welcome page open. */
static gint64 run_round(guint n_actions) {
  open_window();
  for (guint i = 0; i < n_actions; i++)
    act();
  gate_set_closed(FALSE);
  driver_settle();
  close_other_windows();
  driver_reopen(NULL);
  g_assert_cmpuint(g_hash_table_size(sessions), ==, 0);
  census_assert_no_strays();
  return census_count_heap_bytes();
}

/* An entry's menu offers GTK's emoji chooser, whose data and glyphs would take over 1 MiB of the room for
 * caches. */
static gboolean refuse_emoji(GSignalInvocationHint *hint, guint n_values, const GValue *values,
                             gpointer unused) {
  if (GTK_IS_TEXT(g_value_get_object(values)))
    gtk_text_set_input_hints(g_value_get_object(values), GTK_INPUT_HINT_NO_EMOJI);
  return TRUE;
}

static void soak(void) {
  /* Glyphs, icons, styles and dialogs are loaded when they are first needed, and kept. A smaller leak than
   * they are is for test-tour.c to find. */
  enum { ROUND = 100, CACHES_KIB = 3072 };
  guint n_actions = driver_read_setting("SOAK_ACTIONS", 2 * ROUND);

  dice = g_rand_new_with_seed(driver_read_setting("SOAK_SEED", 1));
  sessions = g_hash_table_new(NULL, NULL);
  g_signal_add_emission_hook(g_signal_lookup("map", GTK_TYPE_WIDGET), 0, refuse_emoji, NULL, NULL);
  g_settings_set_int(sts_settings_get(), "window-width", WIDTH);
  g_settings_set_int(sts_settings_get(), "window-height", HEIGHT);
  gint64 first_kib = run_round(ROUND) / 1024;
  for (guint done = ROUND; done < n_actions; done += ROUND) {
    gint64 kib = run_round(ROUND) / 1024;

    g_test_message("After %u actions: %ld KiB more", done + ROUND, (long)(kib - first_kib));
    g_assert_cmpint(kib - first_kib, <=, CACHES_KIB);
  }
  g_assert_cmpuint(n_selections, >, 0);
  g_assert_cmpuint(n_filters, >, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/soak/random-actions", NULL, soak);
  return driver_run();
}
