/* Opens a .stallscope file, and checks it unless it is known to be sound. */
#include <glib/gi18n.h>

#include "sts-checked-files.h"
#include "sts-checksum.h"
#include "sts-format.h"
#include "sts-load-error.h"
#include "sts-mapping.h"
#include "sts-native-check.h"
#include "sts-native-outline.h"
#include "sts-native-upgrade.h"
#include "sts-overview.h"
#include "sts-spot-check.h"

G_STATIC_ASSERT(sizeof(StsOverview) == 4 + 2 * 4 * 2048);

typedef struct {
  StsCapture *capture;
  StsSource *source;
  StsQueryContext *context;
  StsNativeFile file;
  gboolean is_known; /* to be sound, so that only what is used need be read */
  char *flaw;        /* the first section that made no sense */
} Reader;

/* It is of no use where our terms differ from the writer's, as a thread's kind has a part in it. */
static StsNativeBytes find_overview(const StsNativeFile *file, const StsCapture *capture) {
  return sts_native_has_translated(capture) ? (StsNativeBytes){0} : sts_native_file_find(file, "overview");
}

/* The preview has a capture of its own, which it can read while the other is being checked and completed. */
static void show_preview(const Reader *self) {
  StsPreviewer previewer = sts_source_get_previewer(self->source);

  if (!previewer.show || self->file.bytes.size < previewer.min_size)
    return;
  g_autoptr(StsCapture) capture = sts_capture_new();
  g_autofree char *flaw = sts_native_read_outline(&self->file, capture);
  StsNativeBytes overview = find_overview(&self->file, capture);

  if (!flaw &&
      sts_seal_unchecked(capture, overview.size == sizeof(StsOverview) ? (gconstpointer)overview.at : NULL))
    previewer.show(g_steal_pointer(&capture), previewer.data);
}

static void read_overview(Reader *self) {
  StsNativeBytes stored = find_overview(&self->file, self->capture);

  if (!stored.at)
    return;
  if (stored.size != sizeof(StsOverview) ||
      !(self->is_known || sts_native_check_overview(self->capture, (gconstpointer)stored.at)))
    self->flaw = g_strdup("overview");
  else
    self->capture->overview = (gconstpointer)stored.at;
}

static gboolean goes_on(const Reader *self) {
  return !self->flaw && sts_query_context_check(self->context, NULL);
}

static void report(gpointer data) {
  const Reader *self = data;

  sts_source_report_progress(self->source, sts_query_context_get_fraction(self->context), NULL);
}

/* Seals the capture, or finds a flaw. It takes nothing on trust from the checksum. */
static void read_capture(Reader *self) {
  self->flaw = sts_native_read_outline(&self->file, self->capture);
  if (!self->is_known && goes_on(self))
    self->flaw = sts_native_find_flawed_objects(self->capture);
  if (!self->is_known && goes_on(self))
    self->flaw = sts_native_find_unnamed_term(&self->file);
  if (!self->is_known && goes_on(self))
    self->flaw = sts_native_find_flawed_tables(self->capture, self->context);
  if (!goes_on(self))
    return;
  report(self);
  sts_native_index_samples(self->capture);
  sts_native_seal(self->capture);
  if (!self->is_known)
    self->flaw = sts_native_find_wrong_summary(self->capture, self->context);
  report(self);
  if (goes_on(self))
    read_overview(self);
  if (goes_on(self))
    sts_native_upgrade(&self->file, self->capture);
}

static gboolean verify_checksum(Reader *self, GError **error) {
  StsNativeBytes all = self->file.bytes;
  guint32 checksum = sts_checksum_compute(all.at + sizeof(StsNativeHeader),
                                          all.size - sizeof(StsNativeHeader), self->context, report, self);

  if (!sts_query_context_check(self->context, error))
    return FALSE;
  if (checksum != self->file.header.checksum)
    g_set_error_literal(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                        _("The file is damaged: its checksum does not match"));
  return checksum == self->file.header.checksum;
}

static gboolean detect(const char *head, gsize length) {
  return sts_head_starts_with(head, length, STS_NATIVE_MAGIC);
}

static gboolean read_file(Reader *self, GBytes *whole, GError **error) {
  const struct stat *status = sts_mapping_get_status(whole);

  if (!sts_query_context_check(self->context, error) || !sts_native_file_init(&self->file, whole, error))
    return FALSE;
  self->is_known = sts_checked_files_contain(status, self->file.header.checksum);
  if (!self->is_known) {
    show_preview(self);
    if (!verify_checksum(self, error))
      return FALSE;
  }
  read_capture(self);
  if (self->flaw) {
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The file is damaged: its section “%s” makes no sense"), self->flaw);
    return FALSE;
  }
  if (!sts_query_context_check(self->context, error))
    return FALSE;
  if (!self->is_known && !sts_mapping_has_changed(whole))
    sts_checked_files_add(status, self->file.header.checksum);
  return TRUE;
}

static gboolean read_native(StsSource *source, StsImporter *importer, GError **error) {
  g_autoptr(StsQueryContext) context = sts_query_context_new(sts_source_get_cancellable(source));
  g_autoptr(GBytes) whole = sts_source_read_whole(source);
  Reader self = {sts_importer_get_capture(importer), source, context};

  /* All of it is read anyway, and as a copy it cannot change. */
  if (g_bytes_get_size(whole) < STS_WORTH_REMEMBERING)
    sts_mapping_detach(whole, sts_source_get_cancellable(source));
  gboolean is_read = read_file(&self, whole, error);
  g_free(self.flaw);
  if (is_read)
    sts_importer_set_finished(importer);
  return is_read;
}

const StsFormat sts_native_format = {detect, read_native};
