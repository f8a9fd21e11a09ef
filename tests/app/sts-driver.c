#include "sts-driver.h"

#include <gdk/x11/gdkx.h>
#include <glib/gstdio.h>

#include "sts-application.h"
#include "sts-canvas-area.h"
#include "sts-census.h"
#include "sts-gate.h"
#include "sts-settings.h"

/* Clicks are kept further apart than this, unless a test means a double click. */
enum { DOUBLE_CLICK_MS = 250 };

StsWindow *window;
static StsApplication *application;

static void describe_screen(void);

static void run_for(guint milliseconds) {
  gint64 end = g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;

  do {
    while (g_main_context_iteration(NULL, FALSE))
      ;
    g_usleep(2000);
  } while (g_get_monotonic_time() < end);
}

guint driver_read_setting(const char *name, guint by_default) {
  return g_getenv(name) ? g_ascii_strtoull(g_getenv(name), NULL, 10) : by_default;
}

/* Only a failing test waits this long. */
static gint64 get_deadline(void) {
  return g_get_monotonic_time() + driver_read_setting("PATIENCE_SECONDS", 60) * G_TIME_SPAN_SECOND;
}

#define WAIT_UNTIL(condition, what) \
  for (gint64 deadline = get_deadline(); !(condition); run_for(5)) \
    if (g_get_monotonic_time() > deadline) { \
      describe_screen(); \
      g_error("Gave up waiting for %s", what); \
    }

gboolean driver_is_busy(void) {
  return sts_query_count_unfinished() > gate_count_held() || (window && sts_window_is_loading(window));
}

void driver_wait_for(gpointer place, const char *what) {
  gint64 deadline = get_deadline();

  while (!*(gpointer *)place && g_get_monotonic_time() < deadline)
    if (!g_main_context_iteration(NULL, FALSE))
      g_usleep(100);
  if (!*(gpointer *)place)
    g_error("Gave up waiting for %s", what);
}

static gboolean count_frame(GtkWidget *widget, GdkFrameClock *clock, gpointer n_frames) {
  return --*(int *)n_frames > 0;
}

void driver_settle(void) {
  for (gboolean was_busy = TRUE; was_busy; was_busy = driver_is_busy()) {
    int n_frames = 3;

    gdk_display_sync(gdk_display_get_default());
    run_for(0);
    WAIT_UNTIL(!driver_is_busy(), "the queries");
    if (!window)
      return;
    gtk_widget_add_tick_callback(GTK_WIDGET(window), count_frame, &n_frames, NULL);
    WAIT_UNTIL(n_frames == 0 || !window, "a frame");
  }
}

/* Finding widgets. */

typedef gboolean (*Matcher)(GtkWidget *widget, const char *pattern);

static const char *get_text(GtkWidget *widget) {
  if (GTK_IS_LABEL(widget))
    return gtk_label_get_text(GTK_LABEL(widget));
  return GTK_IS_INSCRIPTION(widget) ? gtk_inscription_get_text(GTK_INSCRIPTION(widget)) : NULL;
}

/* Not scrolled out of sight, in its own window or menu. */
static gboolean is_in_sight(GtkWidget *widget) {
  graphene_rect_t bounds;

  for (GtkWidget *outer = widget; outer && !GTK_IS_NATIVE(outer); outer = gtk_widget_get_parent(outer))
    if (GTK_IS_SCROLLABLE(outer) &&
        (!gtk_widget_compute_bounds(widget, outer, &bounds) ||
         !gtk_widget_contains(outer, bounds.origin.x + MIN(bounds.size.width / 2, 20),
                              bounds.origin.y + bounds.size.height / 2)))
      return FALSE;
  return TRUE;
}

/* Menus first, since they lie on top. */
static GtkWidget *search(GtkWidget *widget, Matcher matches, const char *pattern, gboolean in_menu) {
  if (!gtk_widget_get_mapped(widget))
    return NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child)) {
    GtkWidget *found = search(child, matches, pattern, in_menu && !GTK_IS_POPOVER(widget));
    if (found)
      return found;
  }
  return !in_menu && matches(widget, pattern) && is_in_sight(widget) ? widget : NULL;
}

/* The newest window first. */
static GtkWidget *find(Matcher matches, const char *pattern) {
  GListModel *windows = gtk_window_get_toplevels();
  GtkWidget *found = NULL;

  for (guint i = 2 * g_list_model_get_n_items(windows); !found && i > 0; i--) {
    g_autoptr(GtkWidget) root = g_list_model_get_item(windows, (i - 1) / 2);
    found = search(root, matches, pattern, i % 2 == 0);
  }
  return found;
}

static GtkWidget *wait_for(Matcher matches, const char *pattern) {
  WAIT_UNTIL(find(matches, pattern), pattern);
  driver_settle();
  WAIT_UNTIL(find(matches, pattern), pattern);
  return find(matches, pattern);
}

static gboolean has_text(GtkWidget *widget, const char *pattern) {
  return get_text(widget) && g_pattern_match_simple(pattern, get_text(widget));
}

static void join_texts(GtkWidget *widget, GString *text) {
  if (gtk_widget_get_mapped(widget) && get_text(widget))
    g_string_append_printf(text, "%s%s", text->len > 0 ? "|" : "", get_text(widget));
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    join_texts(child, text);
}

static gboolean has_cells(GtkWidget *widget, const char *pattern) {
  enum { MAX_ROW_HEIGHT = 80 };
  g_autoptr(GString) text = g_string_new(NULL);

  if (gtk_widget_get_height(widget) > MAX_ROW_HEIGHT)
    return FALSE;
  join_texts(widget, text);
  return g_pattern_match_simple(pattern, text->str);
}

static gboolean has_tooltip(GtkWidget *widget, const char *pattern) {
  return gtk_widget_get_tooltip_text(widget) &&
         g_pattern_match_simple(pattern, gtk_widget_get_tooltip_text(widget));
}

/* A tab has no id in a template, and goes by its type's name. */
static gboolean has_id(GtkWidget *widget, const char *id) {
  return g_strcmp0(gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), id) == 0 ||
         g_str_equal(G_OBJECT_TYPE_NAME(widget), id);
}

static gboolean has_title(GtkWidget *widget, const char *title) {
  return GTK_IS_WINDOW(widget) && g_strcmp0(gtk_window_get_title(GTK_WINDOW(widget)), title) == 0;
}

static gboolean print_text(GtkWidget *widget, const char *unused) {
  if (get_text(widget) && is_in_sight(widget))
    g_printerr("%s|", get_text(widget));
  return FALSE;
}

static void describe_screen(void) {
  g_printerr("On the screen: ");
  find(print_text, NULL);
  g_printerr("\n");
}

gboolean driver_sees(const char *text) {
  return find(has_text, text) != NULL;
}

void driver_expect(const char *text) {
  WAIT_UNTIL(driver_sees(text), text);
}

void driver_expect_gone(const char *text) {
  WAIT_UNTIL(!driver_sees(text), text);
}

void driver_expect_row(const char *cells) {
  WAIT_UNTIL(find(has_cells, cells), cells);
}

GtkWidget *driver_find(const char *id) {
  return wait_for(has_id, id);
}

GtkWidget *driver_find_in(GtkWidget *widget, GType type) {
  GtkWidget *found = G_TYPE_CHECK_INSTANCE_TYPE(widget, type) ? widget : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
       child = gtk_widget_get_next_sibling(child))
    found = driver_find_in(child, type);
  return found;
}

/* Input. */

void driver_send(const char *format, ...) {
  g_autoptr(GError) error = NULL;
  va_list arguments;
  int status;

  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *command = g_strconcat("xdotool ", words, NULL);
  g_spawn_command_line_sync(command, NULL, NULL, &status, &error);
  g_assert_no_error(error);
  g_assert_cmpint(status, ==, 0);
  gdk_display_sync(gdk_display_get_default());
  run_for(0);
}

gulong driver_get_xid(gpointer native) {
  return gdk_x11_surface_get_xid(gtk_native_get_surface(GTK_NATIVE(native)));
}

#define SEND_AND_SETTLE(...) (driver_send(__VA_ARGS__), driver_settle())

void driver_point_in(GtkWidget *widget, double x, double y, const char *what) {
  static gint64 last_action;
  GtkNative *native = gtk_widget_get_native(widget);
  int scale = gtk_widget_get_scale_factor(widget);
  double left, top;
  graphene_point_t at;

  g_assert_true(
      gtk_widget_compute_point(widget, GTK_WIDGET(native), &GRAPHENE_POINT_INIT((float)x, (float)y), &at));
  gtk_native_get_surface_transform(native, &left, &top);
  /* In two steps, as a hand would: GTK starts on a tooltip only at the second, and after a menu has closed
   * it needs the first to learn which window the pointer is in. */
  for (int offset = -1; offset <= 0; offset++)
    SEND_AND_SETTLE("mousemove --window %lu %d %d", driver_get_xid(native), (int)(at.x + left) * scale,
                    (int)(at.y + top) * scale + offset);
  if (!*what)
    return;
  WAIT_UNTIL(g_get_monotonic_time() > last_action + DOUBLE_CLICK_MS * G_TIME_SPAN_MILLISECOND,
             "the next click");
  SEND_AND_SETTLE("%s", what);
  last_action = g_get_monotonic_time();
}

/* Numbers are flush right and words flush left, so the middle of a short label, or near its start. */
static void point_at(GtkWidget *widget, const char *what) {
  driver_point_in(widget, MIN(gtk_widget_get_width(widget) / 2, 40), gtk_widget_get_height(widget) / 2.0,
                  what);
}

void driver_point_at(const char *text, const char *what) {
  point_at(wait_for(has_text, text), what);
}

void driver_click(const char *text) {
  driver_point_at(text, "click 1");
}

void driver_click_in_row(const char *cells, const char *text) {
  GtkWidget *label = search(wait_for(has_cells, cells), has_text, text, FALSE);

  g_assert_nonnull(label);
  point_at(label, "click 1");
}

void driver_click_tooltip(const char *tooltip) {
  point_at(wait_for(has_tooltip, tooltip), "click 1");
}

static StsTimeline *get_timeline(void) {
  return STS_TIMELINE(driver_find_in(GTK_WIDGET(window), STS_TYPE_TIMELINE));
}

StsScene driver_scene(void) {
  return sts_timeline_get_scene(get_timeline());
}

StsSession *driver_session(void) {
  return STS_PANE(sts_window_get_workspace(window))->session;
}

void driver_point_at_lane(const char *key, int row, double milliseconds, const char *what) {
  StsScene scene = driver_scene();
  const StsCapture *capture = scene.lanes->capture;

  for (guint i = 0; i < scene.lanes->lanes->len; i++) {
    const StsLane *lane = sts_lanes_get(scene.lanes, i);
    g_autofree char *lane_key = sts_lane_is_heading(lane->id) ? sts_lanes_label(scene.lanes, lane->id)
                                                              : sts_lane_get_key(capture, lane->id);

    if (!g_pattern_match_simple(key, lane_key))
      continue;
    sts_timeline_scroll_to_lane(get_timeline(), lane->id);
    scene = driver_scene();
    double x =
        milliseconds < 0
            ? 80
            : sts_scene_time_to_x(&scene, capture->range.start + (StsTime)(milliseconds * STS_MILLISECOND));
    int y = lane->n_rows > 0 ? sts_lane_row_top(lane, row) + lane->row_height / 2
            : row < 0        ? 6
                             : lane->height * 3 / 5;
    GtkWidget *area = sts_timeline_get_area(get_timeline());
    double stretch = sts_canvas_area_get_stretch(STS_CANVAS_AREA(area));
    driver_point_in(area, x * stretch, (sts_scene_lane_top(&scene, lane) + y) * stretch, what);
    return;
  }
  g_error("There is no lane “%s”", key);
}

void driver_press(const char *keys) {
  g_auto(GStrv) each = g_strsplit(keys, " ", -1);

  for (char **key = each; *key; key++)
    SEND_AND_SETTLE("key %s", *key);
}

void driver_type(const char *text) {
  enum { SEARCH_DELAY_MS = 200 };
  g_autofree char *quoted = g_shell_quote(text);

  SEND_AND_SETTLE("type -- %s", quoted);
  run_for(SEARCH_DELAY_MS);
  driver_settle();
}

GtkWindow *driver_focus(const char *title) {
  GtkWindow *wanted = title ? GTK_WINDOW(wait_for(has_title, title)) : GTK_WINDOW(window);

  SEND_AND_SETTLE("windowfocus %lu", driver_get_xid(wanted));
  WAIT_UNTIL(gtk_window_is_active(wanted), "the focus");
  return wanted;
}

static const char *answer_chooser(const char *title, const char *name, gboolean replaces) {
  char *path = g_build_filename(g_get_home_dir(), name, NULL);

  g_test_queue_free(path);
  driver_focus(title);
  driver_press("ctrl+a");
  driver_type(path);
  driver_press("Return");
  if (replaces)
    driver_click("Replace");
  WAIT_UNTIL(!find(has_title, title), "the file chooser to close");
  driver_focus(NULL);
  return path;
}

const char *driver_save_as(const char *title, const char *name) {
  return answer_chooser(title, name, FALSE);
}

void driver_save_over(const char *title, const char *name) {
  answer_chooser(title, name, TRUE);
}

static void on_clipboard_text(GObject *clipboard, GAsyncResult *result, gpointer text) {
  *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

const char *driver_read_clipboard(void) {
  char *text = NULL;

  gdk_clipboard_read_text_async(gtk_widget_get_clipboard(GTK_WIDGET(window)), NULL, on_clipboard_text, &text);
  driver_wait_for(&text, "the clipboard");
  g_test_queue_free(text);
  return text;
}

/* Tests. */

void driver_open(const char *path) {
  sts_window_open(window, path);
  driver_settle();
}

typedef struct {
  const char *capture;
  void (*run)(void);
} Test;

static void reset_settings(void) {
  g_autoptr(GSettingsSchema) schema = NULL;
  g_autofree char *layout = g_build_filename(g_get_user_config_dir(), "stallscope", "layout.json", NULL);

  g_object_get(sts_settings_get(), "settings-schema", &schema, NULL);
  g_auto(GStrv) keys = g_settings_schema_list_keys(schema);
  for (char **key = keys; *key; key++)
    g_settings_reset(sts_settings_get(), *key);
  g_settings_set_int(sts_settings_get(), "window-width", 1500);
  g_settings_set_int(sts_settings_get(), "window-height", 1180);
  g_settings_set_string(sts_settings_get(), "table", "details");
  (void)g_remove(layout);
}

static void close_window(void) {
  StsCapture *capture = NULL;

  if (window && sts_window_get_workspace(window))
    g_set_weak_pointer(&capture, driver_session()->capture);
  if (window)
    gtk_window_destroy(GTK_WINDOW(window));
  WAIT_UNTIL(!window && !capture && gate_count_loads() == 0, "the window and its capture to be freed");
}

void driver_reopen(const char *path) {
  close_window();
  g_set_weak_pointer(&window, sts_window_new(GTK_APPLICATION(application), NULL));
  gtk_window_present(GTK_WINDOW(window));
  driver_settle();
  driver_focus(NULL);
  if (path)
    driver_open(path);
}

static void run_test(gconstpointer data) {
  const Test *test = data;

  reset_settings();
  driver_reopen(test->capture ? sts_test_path(test->capture) : NULL);
  test->run();
  close_window();
  census_assert_no_strays();
  gate_set_closed(FALSE);
  gate_set_files_huge(FALSE);
}

void driver_add(const char *name, const char *capture, void (*run)(void)) {
  g_test_add_data_func_full(name, g_memdup2(&(Test){capture, run}, sizeof(Test)), run_test, g_free);
}

int driver_run(void) {
  g_autoptr(GError) error = NULL;

  g_mkdir_with_parents(g_get_user_data_dir(), 0700);
  application = sts_application_new();
  g_application_register(G_APPLICATION(application), NULL, &error);
  g_assert_no_error(error);
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, "gtk-cursor-blink", FALSE,
               "gtk-double-click-time", DOUBLE_CLICK_MS, NULL);
  census_start();
  return g_test_run();
}
