#include "sts-loader.h"

#include <glib/gi18n.h>

#include "sts-archive.h"
#include "sts-format-table.h"
#include "sts-memory-watch.h"
#include "sts-origin.h"
#include "sts-sorter.h"
#include "sts-workers.h"

/* A file that proves too disordered is read again and sorted whole. A pipe has one chance, so its
 * window is wider. */
enum { FILE_WINDOW = 1 << 14, PIPE_WINDOW = 1 << 18 };

static StsImporter *read_file(StsSource *source, gsize window, GError **error) {
  gsize length;
  const char *head = sts_source_head(source, &length);
  const StsFormat *format = sts_format_detect(head, length, error);

  if (!format)
    return NULL;
  g_autoptr(StsImporter) importer = sts_importer_new(window);
  return format->read(source, importer, error) ? g_steal_pointer(&importer) : NULL;
}

static StsImporter *read_source(StsSource *source, gsize window, GError **error) {
  g_autoptr(StsImporter) importer = sts_source_is_archive(source) ? sts_archive_read(source, window, error)
                                                                  : read_file(source, window, error);

  if (sts_source_has_changed(source)) {
    g_clear_error(error);
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The file was changed while it was being read; open it again when it is complete"));
    return NULL;
  }
  const GError *failure = sts_source_get_failure(source);
  /* Where the machine failed, the reader has found a cut that the file does not have. */
  if (!importer && failure && failure->domain == G_IO_ERROR) {
    g_clear_error(error);
    g_propagate_error(error, g_error_copy(failure));
  }
  if (!importer)
    return NULL;
  if (failure)
    sts_importer_warn(importer, _("%s. Only what comes before that is shown."), failure->message);
  return g_steal_pointer(&importer);
}

static StsImporter *read_path(const StsLoadOptions *options, gsize file_window, gboolean *repeatable,
                              GCancellable *cancellable, GError **error) {
  g_autoptr(StsSource) source =
      sts_source_open(options->path, cancellable, options->progress, options->progress_data, error);

  if (!source)
    return NULL;
  sts_source_set_symbol_dirs(source, options->symbol_dirs);
  sts_source_set_previewer(source, options->previewer);
  *repeatable = sts_source_is_repeatable(source);
  return read_source(source, *repeatable ? file_window : PIPE_WINDOW, error);
}

static StsCapture *load_now(const StsLoadOptions *options, GCancellable *cancellable, GError **error) {
  gboolean repeatable = FALSE;
  g_autoptr(StsImporter) importer = read_path(options, FILE_WINDOW, &repeatable, cancellable, error);

  if (importer && repeatable && sts_importer_has_late_events(importer)) {
    g_clear_pointer(&importer, sts_importer_free);
    importer = read_path(options, STS_SORT_EVERYTHING, &repeatable, cancellable, error);
  }
  if (!importer || g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  StsCapture *capture = sts_importer_finish(importer, error);
  if (capture)
    sts_origin_note(capture, options->path);
  return capture;
}

StsCapture *sts_load(const StsLoadOptions *options, GCancellable *cancellable, GError **error) {
  g_return_val_if_fail(options && options->path, NULL);

  return sts_memory_watch_load(load_now, options, cancellable, error);
}

typedef struct {
  StsLoadOptions options; /* owns its strings */
  int permille;           /* atomic */
  int report_pending;     /* atomic; one idle callback serves all reports until it has run */
  StsCapture *unchecked;  /* atomic; the latest that has not been shown */
} Load;

static void load_free(gpointer data) {
  Load *load = data;

  g_free((char *)load->options.path);
  g_strfreev((char **)load->options.symbol_dirs);
  g_clear_object(&load->unchecked);
  g_free(load);
}

static gboolean is_under_way(GTask *task) {
  return !g_cancellable_is_cancelled(g_task_get_cancellable(task)) && !g_task_get_completed(task);
}

static gboolean report_progress(gpointer data) {
  GTask *task = data;
  Load *load = g_task_get_task_data(task);

  g_atomic_int_set(&load->report_pending, FALSE);
  if (is_under_way(task))
    load->options.progress(g_atomic_int_get(&load->permille) / 1000.0, load->options.progress_data);
  return G_SOURCE_REMOVE;
}

static void queue_progress(double fraction, gpointer data) {
  GTask *task = data;
  Load *load = g_task_get_task_data(task);

  g_atomic_int_set(&load->permille, (int)(fraction * 1000));
  if (g_atomic_int_compare_and_exchange(&load->report_pending, FALSE, TRUE)) {
    g_autoptr(GSource) idle = g_idle_source_new();
    g_task_attach_source(task, idle, report_progress);
    g_source_set_priority(idle, G_PRIORITY_DEFAULT_IDLE);
  }
}

static gboolean show_preview(gpointer data) {
  Load *load = g_task_get_task_data(data);
  g_autoptr(StsCapture) unchecked = g_atomic_pointer_exchange(&load->unchecked, NULL);

  if (unchecked && is_under_way(data))
    load->options.previewer.show(g_steal_pointer(&unchecked), load->options.previewer.data);
  return G_SOURCE_REMOVE;
}

/* The check that follows takes all cores, and must not hold up the picture. */
static void queue_preview(StsCapture *unchecked, gpointer data) {
  Load *load = g_task_get_task_data(data);
  g_autoptr(GSource) idle = g_idle_source_new();
  StsCapture *unshown = g_atomic_pointer_exchange(&load->unchecked, unchecked);

  g_clear_object(&unshown);
  g_task_attach_source(data, idle, show_preview);
  sts_workers_give_way();
}

static gpointer load_in_thread(gpointer data) {
  g_autoptr(GTask) task = data;
  StsLoadOptions options = ((Load *)g_task_get_task_data(task))->options;
  GError *error = NULL;

  sts_workers_name_thread("sts-load");
  options.progress = options.progress ? queue_progress : NULL;
  options.progress_data = task;
  options.previewer.show = options.previewer.show ? queue_preview : NULL;
  options.previewer.data = task;
  StsCapture *capture = sts_load(&options, g_task_get_cancellable(task), &error);
  if (capture)
    g_task_return_pointer(task, capture, g_object_unref);
  else
    g_task_return_error(task, error);
  return NULL;
}

void sts_load_async(const StsLoadOptions *options, GCancellable *cancellable, GAsyncReadyCallback callback,
                    gpointer data) {
  g_return_if_fail(options && options->path);

  GTask *task = g_task_new(NULL, cancellable, callback, data);
  Load *load = g_new0(Load, 1);

  load->options = *options;
  load->options.path = g_strdup(options->path);
  load->options.symbol_dirs = (const char *const *)g_strdupv((char **)options->symbol_dirs);
  g_task_set_source_tag(task, sts_load_async);
  g_task_set_task_data(task, load, load_free);
  g_thread_unref(g_thread_new(NULL, load_in_thread, task));
}

StsCapture *sts_load_finish(GAsyncResult *result, GError **error) {
  g_return_val_if_fail(g_task_is_valid(result, NULL), NULL);

  return g_task_propagate_pointer(G_TASK(result), error);
}
