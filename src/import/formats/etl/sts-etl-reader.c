/* Gathers the files of a Windows recording: the members of an archive, those that a .CvTrace names, or
 * those that PerfView leaves side by side. */
#include <glib/gi18n.h>

#include "sts-archive.h"
#include "sts-cv-trace.h"
#include "sts-etl-file.h"
#include "sts-etl-timeline.h"
#include "sts-format.h"
#include "sts-load-error.h"

typedef struct {
  StsSource *source;
  StsEtlLog *log;
  StsEtlFiles *files;
  StsCvTrace *description;
  GHashTable *paths;   /* of the further files that were read */
  GPtrArray *problems; /* with further files; the first is the error if nothing could be read */
} Recording;

static void clear_recording(Recording *self) {
  g_clear_pointer(&self->description, sts_cv_trace_free);
  g_hash_table_unref(self->paths);
  g_ptr_array_unref(self->problems);
  sts_etl_files_free(self->files);
  sts_etl_log_free(self->log);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, clear_recording)

static void forward_progress(double fraction, gpointer source) {
  sts_source_report_progress(source, fraction, NULL);
}

static gboolean read_path(Recording *self, const char *path, GError **error) {
  if (!g_hash_table_add(self->paths, g_strdup(path)))
    return TRUE;
  g_autoptr(StsSource) source =
      sts_source_open(path, sts_source_get_cancellable(self->source), forward_progress, self->source, error);
  if (!source)
    return FALSE;

  gsize length;
  const char *head = sts_source_head(source, &length);
  if (!sts_etl_detect(head, length)) {
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_FOREIGN, _("It is not an ETL file"));
    return FALSE;
  }
  if (!sts_etl_files_read(self->files, source, error))
    return FALSE;
  if (sts_source_get_failure(source))
    self->log->damage->counts[STS_DAMAGE_CUT_OFF_FILES]++;
  return TRUE;
}

static void read_further_file(Recording *self, const char *name) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = sts_cv_trace_find_file(sts_source_get_path(self->source), name, &error);

  if (path && read_path(self, path, &error))
    return;
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_ptr_array_add(self->problems,
                  g_strdup_printf(_("The recording’s file “%s” cannot be read: %s"), valid, error->message));
}

/* Until it merges them, PerfView has NAME.etl, NAME.kernel.etl and NAME.clrRundown.etl. */
static void read_siblings(Recording *self) {
  static const char *const endings[] = {".kernel.etl", ".user.etl", ".clrRundown.etl", ".etl"};
  g_autofree char *folder = g_path_get_dirname(sts_source_get_path(self->source));
  g_autofree char *own_name = g_path_get_basename(sts_source_get_path(self->source));
  gsize own = 0;

  while (own < G_N_ELEMENTS(endings) && !g_str_has_suffix(own_name, endings[own]))
    own++;
  if (own == G_N_ELEMENTS(endings) ||
      (g_str_equal(endings[own], ".etl") && sts_etl_files_have_kernel_events(self->files)))
    return;
  own_name[strlen(own_name) - strlen(endings[own])] = '\0';
  for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
    g_autofree char *name = g_strconcat(own_name, endings[i], NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (i != own && g_file_test(path, G_FILE_TEST_EXISTS))
      read_further_file(self, name);
  }
}

static void read_member(Recording *self) {
  g_autoptr(GError) error = NULL;
  gsize length;
  const char *head = sts_source_head(self->source, &length);

  if (sts_etl_detect(head, length))
    sts_etl_files_read(self->files, self->source, &error);
  else if (!self->description && sts_cv_trace_detect(head, length))
    self->description = sts_cv_trace_read(self->source, &error);
  else
    sts_archive_pass_member(self->source);
  if (error)
    g_ptr_array_add(self->problems, g_strdup(error->message));
}

static void gather(Recording *self) {
  do
    read_member(self);
  while (sts_source_next_member(self->source));

  if (sts_source_is_archive(self->source) || !sts_source_get_path(self->source))
    return;
  if (self->log->files->len > 0)
    read_siblings(self);
  for (guint i = 0; self->description && i < self->description->files->len; i++) {
    if (i < STS_ETL_MAX_FILES)
      read_further_file(self, self->description->files->pdata[i]);
    else
      self->log->damage->counts[STS_DAMAGE_FOREIGN_FILES]++;
  }
}

static gboolean read_recording(StsSource *source, StsImporter *importer, GError **error) {
  StsEtlLog *log = sts_etl_log_new(importer);
  g_auto(Recording) self = {source,
                            log,
                            sts_etl_files_new(log),
                            NULL,
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_ptr_array_new_with_free_func(g_free)};

  log->capture->format = "etl";
  gather(&self);
  if (g_cancellable_set_error_if_cancelled(sts_source_get_cancellable(source), error))
    return FALSE;
  if (log->files->len == 0) {
    g_set_error_literal(
        error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
        self.problems->len > 0
            ? self.problems->pdata[0]
            : _("No ETL file came with this .CvTrace file; open it in the folder that has them"));
    return FALSE;
  }
  for (guint i = 0; i < self.problems->len; i++)
    sts_importer_warn(importer, "%s.", (const char *)self.problems->pdata[i]);
  if (self.description)
    sts_importer_set_target(importer, self.description->pid);
  return sts_etl_timeline_play(log, self.description, source, error);
}

const StsFormat sts_etl_format = {sts_etl_detect, read_recording};
const StsFormat sts_cv_trace_format = {sts_cv_trace_detect, read_recording};
