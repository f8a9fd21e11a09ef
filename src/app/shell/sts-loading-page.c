#include "sts-loading-page.h"

#include <glib/gi18n.h>

#include "sts-canvas-area.h"
#include "sts-mapping.h"
#include "sts-paint.h"
#include "sts-preview.h"
#include "sts-query.h"
#include "sts-settings.h"
#include "sts-widgets.h"

struct _StsLoadingPage {
  AdwBin parent_instance;
  AdwStatusPage *status;
  GtkProgressBar *progress;
  GtkWidget *preview_box;
  StsCanvasArea *preview_area;

  char *name;
  StsQuery query;
  StsPreview *preview;
  gint64 progress_shown; /* when */
};

G_DEFINE_FINAL_TYPE(StsLoadingPage, sts_loading_page, ADW_TYPE_BIN)

typedef struct {
  StsCapture *capture;
  StsLayout *layout;
  StsPreview *preview;
} Job;

/* Beside a preview, the status takes the place of the workspace's sidebar. */
static void arrange(StsLoadingPage *self, gboolean has_preview) {
  GtkWidget *status = GTK_WIDGET(self->status);
  int width = MIN(g_settings_get_int(sts_settings_get(), "sidebar-width"),
                  gtk_widget_get_width(GTK_WIDGET(self)) / 2);
  g_autofree char *title = g_strdup_printf(_("Opening “%s”"), self->name);
  g_autofree char *reason = g_markup_printf_escaped(
      _("“%s” is new here. It can be explored as soon as it has proved sound."), self->name);

  gtk_widget_set_visible(self->preview_box, has_preview);
  gtk_widget_set_size_request(status, has_preview ? MAX(width, STS_MIN_SIDEBAR_WIDTH) : -1, -1);
  (has_preview ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(status, "compact");
  adw_status_page_set_title(self->status, has_preview ? _("Checking the File") : title);
  adw_status_page_set_description(self->status, has_preview ? reason : NULL);
  sts_measure_ahead(status);
}

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  job->preview = sts_preview_new(job->capture, job->layout);
}

static void finish_job(gpointer owner, gpointer data) {
  StsLoadingPage *self = owner;

  sts_clear_later(&self->preview, sts_preview_free);
  self->preview = g_steal_pointer(&((Job *)data)->preview);
  gtk_widget_set_visible(GTK_WIDGET(self->preview_area), TRUE);
  gtk_widget_queue_draw(GTK_WIDGET(self->preview_area));
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_clear_pointer(&job->preview, sts_preview_free);
  sts_layout_free(job->layout);
  g_object_unref(job->capture);
}

/* The page is laid out while the lanes are, so that the picture's frame has little else to do. */
void sts_loading_page_show_preview(StsCapture *unchecked, gpointer data) {
  static const StsQueryType preview_query = {run_job, finish_job, clear_job, sizeof(Job)};
  StsLoadingPage *self = data;

  sts_query_start(&self->query, &preview_query, self, &(Job){unchecked, sts_settings_load_layout(NULL)});
  arrange(self, TRUE);
}

/* Each frame takes time from the load. */
void sts_loading_page_show_progress(double fraction, gpointer data) {
  enum { INTERVAL_MS = 100 };
  StsLoadingPage *self = data;

  if (g_get_monotonic_time() < self->progress_shown + INTERVAL_MS * G_TIME_SPAN_MILLISECOND)
    return;
  self->progress_shown = g_get_monotonic_time();
  if (fraction < 0)
    gtk_progress_bar_pulse(self->progress);
  else
    gtk_progress_bar_set_fraction(self->progress, fraction);
}

void sts_loading_page_begin(StsLoadingPage *self, const char *name) {
  g_free(self->name);
  self->name = g_strdup(name);
  sts_loading_page_end(self);
  gtk_progress_bar_set_fraction(self->progress, 0);
  self->progress_shown = g_get_monotonic_time();
}

void sts_loading_page_end(StsLoadingPage *self) {
  sts_query_cancel(&self->query);
  sts_clear_later(&self->preview, sts_preview_free);
  gtk_widget_set_visible(GTK_WIDGET(self->preview_area), FALSE);
  arrange(self, FALSE);
}

static void on_paint(StsLoadingPage *self, StsCanvas *canvas) {
  StsScene scene =
      sts_preview_get_scene(self->preview, sts_canvas_area_get_width(self->preview_area),
                            sts_canvas_area_get_height(self->preview_area), sts_settings_get_toggles());

  if (scene.width > STS_HEADER_WIDTH && scene.height > STS_LANES_TOP &&
      !sts_mapping_has_changed(scene.lanes->capture->file))
    sts_paint(&scene, canvas);
}

static void sts_loading_page_dispose(GObject *object) {
  StsLoadingPage *self = STS_LOADING_PAGE(object);

  sts_query_cancel(&self->query);
  sts_clear_later(&self->preview, sts_preview_free);
  G_OBJECT_CLASS(sts_loading_page_parent_class)->dispose(object);
}

static void sts_loading_page_finalize(GObject *object) {
  g_free(STS_LOADING_PAGE(object)->name);
  G_OBJECT_CLASS(sts_loading_page_parent_class)->finalize(object);
}

static void sts_loading_page_class_init(StsLoadingPageClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_loading_page_finalize;
  G_OBJECT_CLASS(klass)->dispose = sts_loading_page_dispose;
  g_type_ensure(STS_TYPE_CANVAS_AREA);
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-loading-page.ui"));
  STS_BIND(klass, StsLoadingPage, status);
  STS_BIND(klass, StsLoadingPage, progress);
  STS_BIND(klass, StsLoadingPage, preview_box);
  STS_BIND(klass, StsLoadingPage, preview_area);
  STS_CALLBACK(klass, on_paint);
}

static void sts_loading_page_init(StsLoadingPage *self) {
  self->name = g_strdup("");
  gtk_widget_init_template(GTK_WIDGET(self));
}
