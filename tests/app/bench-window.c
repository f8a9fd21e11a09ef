/* Measures whether the window stays usable: for each thing that a user does, how long it takes, and the
 * longest turn of the main loop, in which the window answers nothing. The capture's path is in $CAPTURE.
 * With -p /bench/NAME, only that part runs. */
#include <time.h>

#include "sts-canvas-area.h"
#include "sts-driver.h"

typedef struct {
  gint64 wall, cpu;
} Clocks;

static Clocks turn_began, longest;

static Clocks read_clocks(void) {
  struct timespec cpu;

  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  return (Clocks){g_get_monotonic_time(), cpu.tv_sec * G_USEC_PER_SEC + cpu.tv_nsec / 1000};
}

/* A turn is whatever lies between two polls. */
static int poll_and_measure(GPollFD *fds, guint n_fds, int timeout) {
  Clocks now = read_clocks();

  longest =
      (Clocks){MAX(longest.wall, now.wall - turn_began.wall), MAX(longest.cpu, now.cpu - turn_began.cpu)};
  int n_ready = g_poll(fds, n_fds, timeout < 0 ? 5 : MIN(timeout, 5));
  turn_began = read_clocks();
  return n_ready;
}

static void run_for(guint milliseconds) {
  for (gint64 end = g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
       g_get_monotonic_time() < end;)
    g_main_context_iteration(NULL, TRUE);
}

static gint64 begin(void) {
  longest = (Clocks){0, 0};
  turn_began = read_clocks();
  return turn_began.wall;
}

static void end(const char *work, gint64 began) {
  enum { LAST_FRAMES_MS = 150 };
  gint64 took;

  do {
    while (driver_is_busy())
      g_main_context_iteration(NULL, TRUE);
    took = g_get_monotonic_time() - began;
    run_for(LAST_FRAMES_MS);
  } while (driver_is_busy());
  g_print("# window: %-28s %6ld ms; longest turn %3ld ms, and %3ld ms of CPU\n", work, (long)took / 1000,
          (long)longest.wall / 1000, (long)longest.cpu / 1000);
}

#define MEASURE(work, ...) \
  G_STMT_START { \
    gint64 began = begin(); \
    __VA_ARGS__; \
    end(work, began); \
  } \
  G_STMT_END

static void activate(const char *detailed_action) {
  g_autofree char *name = NULL;
  g_autoptr(GVariant) target = NULL;

  g_assert_true(g_action_parse_detailed_name(detailed_action, &name, &target, NULL));
  g_assert_true(gtk_widget_activate_action_variant(GTK_WIDGET(window), name, target));
}

static void repeat(const char *action, guint n_times) {
  enum { KEY_REPEAT_MS = 40 };

  for (guint i = 0; i < n_times; i++) {
    activate(action);
    run_for(KEY_REPEAT_MS);
  }
}

/* Each part has a new window, so that the results of the one before take no memory. */
static void open_capture(void) {
  driver_open(g_getenv("CAPTURE"));
}

static void use_timeline(void) {
  open_capture();
  GtkWidget *timeline = driver_find("area");

  MEASURE("repaint", gtk_widget_queue_draw(timeline));
  MEASURE("zoom in", repeat("view.zoom(1)", 30));
  MEASURE("pan", repeat("view.pan(1)", 10));
  MEASURE("show all", activate("view.show-all"));
  MEASURE("longest stall", activate("view.step-longest(1)"));
  MEASURE("next longest", activate("view.step-longest(1)"));
  MEASURE("path", activate("view.toggle-path"));
  MEASURE("clear", repeat("view.clear", 2); activate("view.show-all"));

  activate("view.search");
  GtkEditable *entry = GTK_EDITABLE(driver_find("entry"));
  MEASURE("search", gtk_editable_set_text(entry, "e"); run_for(200));
}

/* A huge capture opens on Why, which waits to be asked. This tab lists the switches anew for each filter. */
static void open_with_range_details(void) {
  open_capture();
  gtk_stack_set_visible_child_name(GTK_STACK(driver_find("tables_stack")), "details");
}

static void use_filters(void) {
  open_with_range_details();
  GtkStack *sidebar = GTK_STACK(driver_find("sidebar_stack"));

  MEASURE("Filters", gtk_stack_set_visible_child_name(sidebar, "filters"));
  MEASURE("filter",
          sts_session_toggle_value(driver_session(), STS_FACET_CATEGORY, STS_CATEGORY_SYNCHRONIZATION));
  gtk_stack_set_visible_child_name(sidebar, "details");
  MEASURE("unfilter", activate("view.clear"));
}

static void use_range_details(void) {
  open_with_range_details();
  GtkWidget *view = driver_find_in(driver_find("StsRangeDetails"), GTK_TYPE_COLUMN_VIEW);

  MEASURE("list all", gtk_widget_activate_action(view, "table.retry", NULL));
  if (driver_sees("There are too many rows*")) {
    g_print("# window: the list does not fit in memory\n");
    return;
  }
  GtkAdjustment *rows = gtk_scrollbar_get_adjustment(GTK_SCROLLBAR(driver_find("scroll_bar")));
  MEASURE("scroll to the last row", gtk_adjustment_set_value(rows, gtk_adjustment_get_upper(rows)));
  g_autoptr(GtkColumnViewColumn) to =
      g_list_model_get_item(gtk_column_view_get_columns(GTK_COLUMN_VIEW(view)), 3);
  MEASURE("sort", gtk_column_view_sort_by_column(GTK_COLUMN_VIEW(view), to, GTK_SORT_ASCENDING));
}

static void use_tables(void) {
  static const char *const tabs[] = {"summary", "tree", "threads", "spans"};
  enum { UNTIL_STOPPING_MS = 600 };

  open_capture();
  GtkStack *tables = GTK_STACK(driver_find("tables_stack"));

  for (gsize i = 0; i < G_N_ELEMENTS(tabs); i++) {
    GtkWidget *pane = gtk_stack_get_child_by_name(tables, tabs[i]);
    g_autofree char *title = g_strdup(gtk_stack_page_get_title(gtk_stack_get_page(tables, pane)));
    MEASURE(title, gtk_stack_set_visible_child(tables, pane));
  }
  gtk_stack_set_visible_child_name(tables, "why");
  MEASURE("Why", gtk_widget_activate_action(gtk_stack_get_visible_child(tables), "table.retry", NULL));
  gtk_stack_set_visible_child_name(tables, "summary");
  gtk_widget_activate_action(gtk_stack_get_visible_child(tables), "table.retry", NULL);
  run_for(UNTIL_STOPPING_MS);
  MEASURE("stop a summary", activate("view.stop"));
}

static gint64 first_picture;

/* The only canvases of a window that opens a capture are the preview and the workspace's. */
static gboolean shows_canvas(GtkWidget *widget) {
  gboolean shows = gtk_widget_get_mapped(widget) && STS_IS_CANVAS_AREA(widget);

  for (GtkWidget *child = gtk_widget_get_first_child(widget);
       child && !shows && gtk_widget_get_mapped(widget); child = gtk_widget_get_next_sibling(child))
    shows = shows_canvas(child);
  return shows;
}

static void note_first_picture(void) {
  if (first_picture == 0 && shows_canvas(GTK_WIDGET(window)))
    first_picture = g_get_monotonic_time();
}

/* The rest of the time goes into the Overview. */
static void open_until_shown(void) {
  GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
  gulong handler = g_signal_connect(clock, "after-paint", note_first_picture, NULL);
  gint64 began = g_get_monotonic_time();

  first_picture = 0;
  sts_window_open(window, g_getenv("CAPTURE"));
  while (sts_window_is_loading(window))
    g_main_context_iteration(NULL, TRUE);
  g_signal_handler_disconnect(clock, handler);
  g_print("# window: %-28s %6ld ms\n", "the first picture is drawn", (long)(first_picture - began) / 1000);
  g_print("# window: %-28s %6ld ms\n", "all panes are there", (long)(g_get_monotonic_time() - began) / 1000);
}

/* The first time, the file is from elsewhere. */
static void use_opening(void) {
  MEASURE("open", open_until_shown());
  MEASURE("open again", open_until_shown());
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  if (!g_getenv("CAPTURE"))
    g_error("Name the capture in $CAPTURE");
  g_setenv("PATIENCE_SECONDS", "3600", FALSE);
  g_main_context_set_poll_func(NULL, poll_and_measure);
  driver_add("/bench/opening", NULL, use_opening);
  driver_add("/bench/timeline", NULL, use_timeline);
  driver_add("/bench/filters", NULL, use_filters);
  driver_add("/bench/range-details", NULL, use_range_details);
  driver_add("/bench/tables", NULL, use_tables);
  return driver_run();
}
