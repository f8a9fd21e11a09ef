#include "sts-copy-saver.h"

#include <glib/gstdio.h>

#include "sts-finish.h"
#include "sts-launch.h"

/* A copy of the journal, which waits to become a capture. */
typedef struct {
  StsJournalFile *journal;
  GSubprocess *finisher;
  const char *symbol_dir;
  StsCatch *catch;
} Copy;

struct _StsCopySaver {
  const StsIntake *intake;
  GCancellable *cancellable;
  StsCaughtFunc on_done;
  gpointer data;
  GThreadPool *thread;
  GHashTable *paths; /* that have been given out, though no file may be there yet */
};

void sts_catch_free(gpointer catch) {
  StsCatch *self = catch;

  g_clear_object(&self->capture);
  g_clear_error(&self->failure);
  g_clear_object(&self->recording);
  g_free(self->path);
  g_free(self->sentence);
  g_free(self);
}

static void save_copy(gpointer item, gpointer data) {
  g_autofree Copy *copy = item;
  StsCopySaver *self = data;
  StsCatch *catch = copy->catch;
  const char *journal = sts_journal_file_get_path(copy->journal);
  g_autoptr(StsCapture) capture =
      sts_finish_load(journal, copy->symbol_dir, self->cancellable, &catch->failure);

  if (capture && sts_finish_save(capture, journal, catch->path, self->cancellable, &catch->failure))
    catch->capture = g_steal_pointer(&capture);
  else if (g_cancellable_is_cancelled(self->cancellable))
    g_unlink(journal);
  else
    sts_finish_explain_leftover(journal, &catch->failure);
  self->on_done(catch, self->data);
  g_clear_pointer(&copy->finisher, sts_launch_dismiss_finisher);
  sts_journal_file_free(copy->journal);
}

StsCopySaver *sts_copy_saver_new(const StsIntake *intake, GCancellable *cancellable, StsCaughtFunc on_done,
                                 gpointer data) {
  StsCopySaver *self = g_new(StsCopySaver, 1);

  *self = (StsCopySaver){intake,
                         cancellable,
                         on_done,
                         data,
                         g_thread_pool_new(save_copy, self, 1, FALSE, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  return self;
}

void sts_copy_saver_free(StsCopySaver *self) {
  g_thread_pool_free(self->thread, FALSE, TRUE);
  g_hash_table_unref(self->paths);
  g_free(self);
}

gboolean sts_copy_saver_add(StsCopySaver *self, StsJournalFile *journal, const char *path,
                            const GByteArray *marks, const char *sentence, GError **error) {
  g_autoptr(GByteArray) extras = g_byte_array_new();
  StsRecord end = {sizeof end, STS_RECORD_END, .tid = STS_RECORD_STRANGER, .pid = STS_RECORD_STRANGER,
                   .time = self->intake->time};

  if (marks)
    g_byte_array_append(extras, marks->data, marks->len);
  g_byte_array_append(extras, (const guint8 *)&end, sizeof end);
  StsJournalFile *file = sts_journal_file_copy(journal, path, extras, error);
  if (!file)
    return FALSE;
  Copy *copy = g_new(Copy, 1);
  *copy = (Copy){file, sts_launch_finisher(sts_journal_file_get_path(file), path, NULL, NULL),
                 sts_held_binaries_lay_out(self->intake->binaries), g_new0(StsCatch, 1)};
  copy->catch->path = g_strdup(path);
  copy->catch->sentence = g_strdup(sentence);
  g_thread_pool_push(self->thread, copy, NULL);
  return TRUE;
}

char *sts_copy_name(const char *output, const char *label) {
  const char *slash = strrchr(output, '/'), *name = slash ? slash + 1 : output, *dot = strrchr(name, '.');
  const char *ending = dot && dot > name ? dot : name + strlen(name);

  return g_strdup_printf("%.*s-%s%s", (int)(ending - output), output, label, ending);
}

static const char *claim_path(StsCopySaver *self, const char *output) {
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *time = g_date_time_format(now, "at-%H%M%S");
  char *path = sts_copy_name(output, time);

  for (guint number = 2; g_hash_table_contains(self->paths, path) || g_file_test(path, G_FILE_TEST_EXISTS);
       number++) {
    g_autofree char *label = g_strdup_printf("%s-%u", time, number);
    g_free(path);
    path = sts_copy_name(output, label);
  }
  g_hash_table_add(self->paths, path);
  return path;
}

void sts_copy_saver_add_now(StsCopySaver *self, StsJournalFile *journal, const char *output) {
  GError *error = NULL;

  if (!sts_copy_saver_add(self, journal, claim_path(self, output), NULL, NULL, &error))
    self->on_done(g_memdup2(&(StsCatch){.failure = error}, sizeof(StsCatch)), self->data);
}
