#include "sts-saving.h"

#include <adwaita.h>
#include <errno.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>

#include "sts-csv.h"
#include "sts-findings.h"
#include "sts-labels.h"
#include "sts-mapping.h"
#include "sts-paint.h"
#include "sts-replace.h"
#include "sts-report.h"
#include "sts-save.h"
#include "sts-settings.h"

typedef struct {
  GFile *file;

  StsCapture *capture;
  StsRange range;
  GArray *bookmarks; /* can be NULL */

  StsResultTable *table;
  StsResultExportFunc prepare;

  StsScene scene; /* holds its lanes, overview, dimming and series */
  const StsPalette *palette;
  char *font;

  StsFilter *filter;
  char *name;

  StsLayout *layout;
  guint serial;

  GError *error;
  char *outcome;
} Job;

static void clear_job(gpointer data) {
  Job *job = data;

  g_clear_object(&job->file);
  g_clear_object(&job->capture);
  g_clear_pointer(&job->bookmarks, g_array_unref);
  g_clear_pointer(&job->table, sts_result_table_unref);
  if (job->scene.lanes)
    sts_lanes_unref((StsLanes *)job->scene.lanes);
  if (job->scene.dimming)
    sts_selection_unref((StsSelection *)job->scene.dimming);
  if (job->scene.series)
    sts_series_unref((StsSeries *)job->scene.series);
  g_free((StsOverview *)job->scene.overview);
  g_free(job->font);
  g_clear_pointer(&job->filter, sts_filter_free);
  g_free(job->name);
  g_clear_pointer(&job->layout, sts_layout_free);
  g_clear_error(&job->error);
  g_free(job->outcome);
}

static void show_failure_window(const char *sentence) {
  g_autofree char *markup = g_markup_escape_text(sentence, -1);
  GtkWidget *close = g_object_new(GTK_TYPE_BUTTON, "label", _("_Close"), "use-underline", TRUE, "halign",
                                  GTK_ALIGN_CENTER, "action-name", "window.close", NULL);
  GtkWidget *page = g_object_new(ADW_TYPE_STATUS_PAGE, "title", _("Not Saved"), "description", markup,
                                 "child", close, NULL);

  gtk_window_present(g_object_new(GTK_TYPE_WINDOW, "application", g_application_get_default(), "title",
                                  _("Stallscope"), "default-width", 480, "default-height", 320, "child", page,
                                  NULL));
}

void sts_saving_report_failure(StsSession *session, const char *sentence) {
  if (session &&
      g_signal_has_handler_pending(session, g_signal_lookup("notice", G_OBJECT_TYPE(session)), 0, FALSE))
    sts_session_warn(session, "%s", sentence);
  else
    show_failure_window(sentence);
}

static void finish_file(gpointer session, gpointer data) {
  Job *job = data;
  g_autofree char *failure = job->error ? g_utf8_make_valid(job->error->message, -1) : NULL;

  if (failure)
    sts_saving_report_failure(session, failure);
  else
    sts_session_notify(session, "%s", job->outcome);
}

static void on_stopped(gpointer session, const char *refusal) {
  sts_session_explain_stop(session, refusal);
  sts_session_notify(session, _("Stopped writing the file"));
}

static const char *get_local_path(Job *job) {
  if (!g_file_peek_path(job->file))
    g_set_error(&job->error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("The file was not written: choose a folder on this machine"));
  return g_file_peek_path(job->file);
}

static GArray *hold_bookmarks(const StsSession *session) {
  return session->bookmarks ? g_array_ref(session->bookmarks) : NULL;
}

static void write_capture(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  const char *path = get_local_path(job);

  if (path && sts_save_check_target(job->capture, job->range, path, &job->error) &&
      sts_save_with_bookmarks(job->capture, job->bookmarks, job->range, path,
                              sts_query_context_get_cancellable(context), &job->error))
    job->outcome = g_strdup(_("Saved"));
}

void sts_save_capture(StsSession *session, StsRange range, GFile *file) {
  static const StsQueryType query = {write_capture, finish_file,  clear_job,
                                     sizeof(Job),   N_("Saving"), on_stopped};

  sts_query_start_lasting(
      &query, session,
      &(Job){g_object_ref(file), g_object_ref(session->capture), range, hold_bookmarks(session)});
}

typedef struct {
  StsResultTable *table;
  StsQueryContext *context;
  GError *error;
} Csv;

static int write_csv(FILE *file, gpointer data) {
  /* Without this mark, spreadsheets take the text for a legacy encoding. */
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  Csv *csv = data;
  GCancellable *cancellable = sts_query_context_get_cancellable(csv->context);
  g_autoptr(GOutputStream) stream = g_unix_output_stream_new(fileno(file), FALSE);

  if (!g_output_stream_write_all(stream, byte_order_mark, strlen(byte_order_mark), NULL, cancellable,
                                 &csv->error) ||
      !sts_csv_write(csv->table, stream, csv->context, &csv->error))
    return EIO;
  return sts_mapping_has_changed(csv->table->capture->file) ? ESTALE : 0;
}

/* A comparison is made of two captures. */
static gboolean replace_with_csv(const char *path, const StsResultTable *table, Csv *csv, GError **error) {
  const StsCapture *second = table->second_capture ? table->second_capture : table->capture;
  StsAudience audience =
      sts_audience_intersect(sts_origin_get_audience(table->capture), sts_origin_get_audience(second));

  return sts_origin_check_target(table->capture, path, error) &&
         sts_origin_check_target(second, path, error) &&
         sts_replace_for(path, audience, write_csv, csv, error);
}

static void write_table(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  const char *path = get_local_path(job);
  g_autoptr(StsResultTable) table =
      job->prepare ? job->prepare(job->table) : sts_result_table_ref(job->table);
  Csv csv = {table, context};

  if (path && replace_with_csv(path, job->table, &csv, &job->error))
    job->outcome =
        g_strdup_printf(ngettext("Exported %'u row", "Exported %'u rows", table->n_rows), table->n_rows);
  /* The stream's error has the cause, which it does not give as an errno. */
  if (csv.error) {
    g_autofree char *name = g_filename_display_name(path);
    g_clear_error(&job->error);
    g_set_error(&job->error, G_IO_ERROR, csv.error->code, _("%s cannot be written: %s"), name,
                csv.error->message);
    g_error_free(csv.error);
  }
}

void sts_save_table(StsSession *session, StsResultTable *table, StsResultExportFunc prepare, GFile *file) {
  static const StsQueryType query = {write_table, finish_file,     clear_job,
                                     sizeof(Job), N_("Exporting"), on_stopped};

  sts_query_start_lasting(
      &query, session, &(Job){g_object_ref(file), .table = sts_result_table_ref(table), .prepare = prepare});
}

static void write_picture(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  const char *path = get_local_path(job);

  if (path && sts_paint_to_file(&job->scene, job->palette, job->font, path, &job->error))
    job->outcome = g_strdup(_("Exported the view"));
}

void sts_save_picture(StsSession *session, const StsScene *scene, const StsPalette *palette, const char *font,
                      GFile *file) {
  static const StsQueryType query = {write_picture, finish_file, clear_job, sizeof(Job)};
  Job job = {g_object_ref(file), .scene = *scene, .palette = palette, .font = g_strdup(font)};

  job.scene.lanes = g_atomic_rc_box_acquire(session->lanes);
  job.scene.dimming = session->dimming ? sts_selection_ref(session->dimming) : NULL;
  job.scene.bookmarks = job.bookmarks = hold_bookmarks(session);
  job.scene.series = session->series ? sts_series_ref(session->series) : NULL;
  job.scene.overview = g_memdup2(session->overview, sizeof *session->overview);
  sts_query_start_lasting(&query, session, &job);
}

static void write_report(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  const char *path = get_local_path(job);
  g_autoptr(StsSelection) selection =
      path ? sts_selection_new(job->capture, job->filter, context, &job->error) : NULL;

  if (!selection)
    return;
  gboolean names_threads = job->filter->values[STS_FACET_PROCESS] || job->filter->values[STS_FACET_THREAD];
  StsReport report = {selection,
                      names_threads ? sts_selection_choose_target(selection) : job->filter->program,
                      job->name, job->bookmarks};
  if (sts_report_save(&report, path, context, &job->error))
    job->outcome = g_strdup(_("Saved the report"));
}

void sts_save_report(StsSession *session, const char *name, GFile *file) {
  static const StsQueryType query = {
      write_report, finish_file, clear_job, sizeof(Job), N_("Writing the report"), on_stopped};
  Job job = {g_object_ref(file), g_object_ref(session->capture), .bookmarks = hold_bookmarks(session),
             .filter = sts_filter_copy(session->place.filter), .name = g_strdup(name)};

  job.filter->program = session->lane_options.target;
  if (session->place.range_is_span)
    job.filter->range = STS_ALL_TIME;
  sts_query_start_lasting(&query, session, &job);
}

/* Threads may overtake each other, and an older layout must not replace a newer one. */
static void write_layout(gpointer data, StsQueryContext *context, GError **error) {
  static GMutex lock;
  static guint newest;
  Job *job = data;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

  if (job->serial > newest)
    sts_settings_save_layout(job->layout, &job->outcome);
  newest = MAX(newest, job->serial);
}

static void finish_layout(gpointer session, gpointer data) {
  if (((Job *)data)->outcome)
    sts_saving_report_failure(session, ((Job *)data)->outcome);
}

void sts_save_layout(StsSession *session) {
  static const StsQueryType query = {write_layout, finish_layout, clear_job, sizeof(Job)};
  static guint serial;

  sts_query_start_lasting(&query, session,
                          &(Job){.layout = sts_settings_copy_layout(session->layout), .serial = ++serial});
}
