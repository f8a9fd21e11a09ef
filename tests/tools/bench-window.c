/* Measures whether the window keeps painting while queries run: the longest time between two frames.
 * The capture's path is in $CAPTURE. */
#include "sts-driver.h"

typedef struct {
  gint64 last, longest;
  guint n_frames;
} Frames;

static gboolean count_frame(GtkWidget *timeline, GdkFrameClock *clock, gpointer data) {
  Frames *frames = data;
  gint64 now = g_get_monotonic_time();

  frames->longest = MAX(frames->longest, now - frames->last);
  frames->last = now;
  frames->n_frames++;
  gtk_widget_queue_draw(timeline);
  return G_SOURCE_CONTINUE;
}

static void measure(const char *work, GtkWidget *widget, void (*start)(GtkWidget *widget)) {
  GtkWidget *timeline = driver_find("area");
  gint64 began = g_get_monotonic_time();
  Frames frames = {began};
  guint callback = gtk_widget_add_tick_callback(timeline, count_frame, &frames, NULL);

  start(widget);
  driver_settle();
  gtk_widget_remove_tick_callback(timeline, callback);
  g_print("# window: %-10s %3u frames in %4ld ms; longest between two %3ld ms\n", work, frames.n_frames,
          (long)(frames.last - began) / 1000, (long)frames.longest / 1000);
}

static void do_nothing(GtkWidget *widget) {
}

static void filter(GtkWidget *widget) {
  sts_session_toggle_value(driver_session(), STS_FACET_CATEGORY, STS_CATEGORY_SYNCHRONIZATION);
}

static void sort(GtkWidget *view) {

  while (!GTK_IS_COLUMN_VIEW(view))
    view = gtk_widget_get_first_child(view);
  g_autoptr(GtkColumnViewColumn) to =
      g_list_model_get_item(gtk_column_view_get_columns(GTK_COLUMN_VIEW(view)), 3);
  gtk_column_view_sort_by_column(GTK_COLUMN_VIEW(view), to, GTK_SORT_ASCENDING);
}

static void summarize(GtkWidget *tables) {
  gtk_stack_set_visible_child_name(GTK_STACK(tables), "summary");
}

static void run(void) {
  driver_open(g_getenv("CAPTURE"));
  measure("at rest", NULL, do_nothing);
  measure("sort", driver_find("view"), sort);
  measure("filter", NULL, filter);
  measure("unfilter", NULL, filter);
  measure("summary", driver_find("tables_stack"), summarize);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  if (!g_getenv("CAPTURE"))
    g_error("Name the capture in $CAPTURE");
  driver_add("/bench/window", NULL, run);
  return driver_run();
}
