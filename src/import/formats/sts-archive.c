#include "sts-archive.h"

#include <glib/gi18n.h>

#include "sts-format-table.h"
#include "sts-load-error.h"
#include "sts-trace-files.h"

/* Each is compared with every other. */
enum { MAX_TRACES = 1024 };

typedef struct {
  StsSource *source;
  gsize window;
  guint n_members;

  GArray *traces; /* StsTraceFile */
  GBytes *manifest;
  StsImporter *importer;
  char *read_name;

  /* What to say if nothing can be shown. */
  GError *refusal;
  char *refused_name;
} Archive;

static void clear_trace(gpointer data) {
  StsTraceFile *trace = data;

  g_free(trace->name);
  g_bytes_unref(trace->bytes);
}

static void clear_archive(Archive *self) {
  g_array_unref(self->traces);
  g_clear_pointer(&self->manifest, g_bytes_unref);
  g_clear_pointer(&self->importer, sts_importer_free);
  g_clear_error(&self->refusal);
  g_free(self->read_name);
  g_free(self->refused_name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Archive, clear_archive)

static gboolean is_no_capture(const GError *error) {
  return g_error_matches(error, STS_LOAD_ERROR, STS_LOAD_ERROR_FOREIGN);
}

static const StsFormat *detect_member(StsSource *source, GError **error) {
  enum { TAR_MAGIC_AT = 257 };
  gsize length;
  const char *head = sts_source_head(source, &length);

  if (!sts_head_starts_with(head, length, "PK\3\4") &&
      !(length > TAR_MAGIC_AT && sts_head_starts_with(head + TAR_MAGIC_AT, length - TAR_MAGIC_AT, "ustar")))
    return sts_format_detect(head, length, error);
  g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
              _("This is an archive within an archive; unpack the outer one"));
  return NULL;
}

static void leave_out_capture(StsSource *source, const char *name) {
  sts_source_leave_out(source, name,
                       _("It cannot be merged with the capture that is shown; unpack it and open it alone"));
}

void sts_archive_pass_member(StsSource *source) {
  if (detect_member(source, NULL))
    leave_out_capture(source, sts_source_get_member_name(source));
}

static void refuse(Archive *self, const char *name, const GError *error) {
  if (!is_no_capture(error))
    sts_source_leave_out(self->source, name, error->message);
  if (self->refusal && (is_no_capture(error) || !is_no_capture(self->refusal)))
    return;
  g_clear_error(&self->refusal);
  g_free(self->refused_name);
  self->refusal = g_error_copy(error);
  self->refused_name = g_strdup(name);
}

static void read_member(Archive *self) {
  g_autofree char *name = g_strdup(sts_source_get_member_name(self->source));
  g_autoptr(GError) error = NULL;
  gsize length;
  const char *head = sts_source_head(self->source, &length);

  self->n_members++;
  if (!self->manifest && sts_manifest_detect(head, length)) {
    self->manifest = sts_source_read_whole(self->source);
    return;
  }
  const StsFormat *format = detect_member(self->source, &error);
  if (format == &sts_perfetto_format && self->traces->len < MAX_TRACES) {
    StsTraceFile trace = {g_steal_pointer(&name), sts_source_read_whole(self->source)};
    g_array_append_val(self->traces, trace);
  } else if (format == &sts_perfetto_format || (format && self->importer)) {
    leave_out_capture(self->source, name);
  } else if (format) {
    g_autoptr(StsImporter) importer = sts_importer_new(self->window);
    if (format->read(self->source, importer, &error)) {
      self->importer = g_steal_pointer(&importer);
      self->read_name = g_steal_pointer(&name);
    }
  }
  if (error)
    refuse(self, name, error);
}

/* FALSE if the load was cancelled. */
static gboolean merge_traces(Archive *self, GError **error) {
  g_autoptr(GArray) chosen = sts_trace_files_choose(self->traces, self->manifest, self->source, error);
  g_autoptr(GError) refusal = NULL;

  if (!chosen)
    return FALSE;
  const StsTraceFile *files = (const StsTraceFile *)chosen->data;
  g_autoptr(StsImporter) importer = sts_importer_new(self->window);
  if (!sts_perfetto_read_files(files, chosen->len, self->source, importer, &refusal)) {
    for (guint i = 0; i < chosen->len; i++)
      refuse(self, files[i].name, refusal);
    return !g_cancellable_set_error_if_cancelled(sts_source_get_cancellable(self->source), error);
  }
  if (self->importer)
    leave_out_capture(self->source, self->read_name);
  g_clear_pointer(&self->importer, sts_importer_free);
  self->importer = g_steal_pointer(&importer);
  return TRUE;
}

static void explain_refusal(Archive *self, GError **error) {
  const GError *failure = sts_source_get_failure(self->source);
  gboolean has_capture = self->refusal && !is_no_capture(self->refusal);

  if (failure && !has_capture)
    g_propagate_error(error, g_error_copy(failure));
  else if (self->refusal && self->n_members == 1)
    g_propagate_error(error, g_steal_pointer(&self->refusal));
  else if (has_capture)
    g_propagate_prefixed_error(error, g_steal_pointer(&self->refusal), "%s: ", self->refused_name);
  else
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_FOREIGN, _("No file in this archive is a capture"));
}

StsImporter *sts_archive_read(StsSource *source, gsize window, GError **error) {
  g_auto(Archive) self = {source, window, .traces = g_array_new(FALSE, FALSE, sizeof(StsTraceFile))};

  g_array_set_clear_func(self.traces, clear_trace);
  do
    read_member(&self);
  while (sts_source_next_member(source));
  if (self.traces->len > 0 && !merge_traces(&self, error))
    return NULL;
  if (!self.importer) {
    explain_refusal(&self, error);
    return NULL;
  }
  g_auto(GStrv) warnings = sts_source_describe_members(source);
  for (char **warning = warnings; *warning; warning++)
    sts_importer_warn(self.importer, "%s", *warning);
  return g_steal_pointer(&self.importer);
}
