#include "sts-finish.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "sts-format.h"
#include "sts-journal-file.h"
#include "sts-journal-records.h"
#include "sts-loader.h"
#include "sts-origin.h"
#include "sts-save.h"

StsCapture *sts_finish_load(const char *journal, const char *symbol_dir, GCancellable *cancellable,
                            GError **error) {
  g_autofree char *absolute = g_canonicalize_filename(journal, NULL);
  const char *const dirs[] = {symbol_dir, NULL};
  StsCapture *capture =
      sts_load(&(StsLoadOptions){.path = absolute, .symbol_dirs = dirs}, cancellable, error);
  guint place;

  if (capture &&
      g_ptr_array_find_with_equal_func(capture->warnings, sts_journal_get_caution(), g_str_equal, &place))
    g_ptr_array_remove_index(capture->warnings, place);
  return capture;
}

gboolean sts_finish_save(StsCapture *capture, const char *journal, const char *output,
                         GCancellable *cancellable, GError **error) {
  if (!sts_save(capture, STS_ALL_TIME, output, cancellable, error))
    return FALSE;
  sts_origin_note(capture, output);
  g_unlink(journal);
  return TRUE;
}

void sts_finish_explain_leftover(const char *journal, GError **error) {
  if (!error)
    return;
  g_autoptr(GError) cause = g_steal_pointer(error);
  g_set_error(
      error, cause->domain, cause->code,
      _("%s. What was recorded is in the journal %s, which holds raw stack memory: delete it, or finish it "
        "with “stallscope-cli record --finish JOURNAL -o FILE”"),
      cause->message, journal);
}

/* It is about to be deleted. */
static gboolean check_leftover(const char *journal, GError **error) {
  g_autofree char *absolute = g_canonicalize_filename(journal, NULL);
  g_autoptr(StsSource) source = sts_source_open(absolute, NULL, NULL, NULL, error);
  gsize length;

  if (!source)
    return FALSE;
  const char *head = sts_source_head(source, &length);
  if (!sts_source_is_repeatable(source) || !sts_journal_format.detect(head, length))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _("%s is no recorder’s journal"), journal);
  else if (sts_journal_file_is_in_use(journal))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_BUSY, _("%s is still being recorded"), journal);
  else
    return TRUE;
  return FALSE;
}

static char *name_after(const char *journal) {
  gsize length =
      strlen(journal) - (g_str_has_suffix(journal, STS_JOURNAL_SUFFIX) ? strlen(STS_JOURNAL_SUFFIX) : 0);

  return g_strdup_printf("%.*s.stallscope", (int)length, journal);
}

StsCapture *sts_finish_leftover(const char *journal, const char *output, char **saved_at, GError **error) {
  if (!check_leftover(journal, error))
    return NULL;
  g_autoptr(StsCapture) capture = sts_finish_load(journal, NULL, NULL, error);
  g_autofree char *path = g_file_test(output, G_FILE_TEST_EXISTS) ? name_after(journal) : g_strdup(output);

  if (capture && g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS, _("%s exists already"), output);
  } else if (capture && sts_finish_save(capture, journal, path, NULL, error)) {
    *saved_at = g_steal_pointer(&path);
    return g_steal_pointer(&capture);
  }
  sts_finish_explain_leftover(journal, error);
  return NULL;
}
