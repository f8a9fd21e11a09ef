#include "sts-catcher.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "sts-finish.h"
#include "sts-launch.h"
#include "sts-watch.h"

/* A copy of the journal, which waits to become a capture. */
typedef struct {
  StsJournalFile *journal;
  GSubprocess *finisher;
  const char *symbol_dir;
  StsCatch *catch;
} Copy;

struct _StsCatcher {
  const StsRecordOptions *options;
  const StsIntake *intake;
  GCancellable *cancellable;
  StsCaughtFunc on_caught;
  gpointer data;
  StsTriggers *triggers;
  StsWatch *watch;
  int n_caught;
  GThreadPool *saver;
  int has_failed; /* atomic */

  /* The saver's, until it has finished. */
  StsCapture *last;
  GError *failure;
};

void sts_catch_free(gpointer catch) {
  StsCatch *self = catch;

  g_clear_object(&self->capture);
  g_clear_object(&self->recording);
  g_free(self->path);
  g_free(self->sentence);
  g_free(self);
}

static void save_copy(gpointer item, gpointer data) {
  g_autofree Copy *copy = item;
  StsCatcher *self = data;
  const char *journal = sts_journal_file_get_path(copy->journal);
  g_autoptr(GError) error = NULL;

  g_clear_object(&self->last);
  self->last = sts_finish_load(journal, copy->symbol_dir, self->cancellable, &error);
  if (self->last && sts_finish_save(self->last, journal, copy->catch->path, self->cancellable, &error)) {
    copy->catch->capture = g_object_ref(self->last);
    self->on_caught(g_steal_pointer(&copy->catch), self->data);
  } else if (g_cancellable_is_cancelled(self->cancellable)) {
    g_unlink(journal);
  } else {
    sts_finish_explain_leftover(journal, &error);
  }
  if (error && !self->failure) {
    self->failure = g_steal_pointer(&error);
    g_atomic_int_set(&self->has_failed, TRUE);
  }
  g_clear_pointer(&copy->finisher, sts_launch_dismiss_finisher);
  g_clear_pointer(&copy->catch, sts_catch_free);
  sts_journal_file_free(copy->journal);
}

StsCatcher *sts_catcher_new(const StsRecordOptions *options, const StsIntake *intake,
                            GCancellable *cancellable, StsCaughtFunc on_caught, gpointer data,
                            GError **error) {
  StsTriggers *triggers = sts_triggers_new(options, error);

  if (!triggers)
    return NULL;
  StsCatcher *self = g_new(StsCatcher, 1);
  *self = (StsCatcher){options,
                       intake,
                       cancellable,
                       on_caught,
                       data,
                       triggers,
                       sts_watch_new(triggers, intake->binaries, intake->spans)};
  self->saver = g_thread_pool_new(save_copy, self, 1, FALSE, NULL);
  return self;
}

static void wait_for_saver(StsCatcher *self) {
  if (self->saver)
    g_thread_pool_free(g_steal_pointer(&self->saver), FALSE, TRUE);
}

void sts_catcher_free(StsCatcher *self) {
  wait_for_saver(self);
  sts_watch_free(self->watch);
  sts_triggers_free(self->triggers);
  g_clear_object(&self->last);
  g_clear_error(&self->failure);
  g_free(self);
}

StsTime sts_catcher_get_window(const StsCatcher *self) {
  return self->triggers->window;
}

/* "run.stallscope" becomes "run-07.stallscope", with as many digits as the last one has. */
static char *name_next(const StsCatcher *self) {
  const char *output = self->options->output, *slash = strrchr(output, '/');
  const char *name = slash ? slash + 1 : output, *dot = strrchr(name, '.');
  const char *ending = dot && dot > name ? dot : name + strlen(name);
  g_autofree char *last = g_strdup_printf("%d", self->options->count);

  if (self->options->count == 1)
    return g_strdup(output);
  return g_strdup_printf("%.*s-%0*d%s", (int)(ending - output), output, (int)strlen(last), self->n_caught + 1,
                         ending);
}

static char *describe(const StsHit *hit) {
  g_autofree char *length = sts_format_duration(hit->end - hit->suspect.start);

  return g_strdup_printf(hit->is_open ? _("Caught %s on thread %d, still going on after %s.")
                                      : _("Caught %s on thread %d, which took %s."),
                         hit->suspect.trigger->text, hit->suspect.tid, length);
}

/* The marks, and the end. No mark begins before the journal does. */
static GByteArray *make_extras(const GArray *hits, StsRange kept) {
  GByteArray *records = g_byte_array_new();
  StsRecord end = {sizeof end, STS_RECORD_END, .tid = STS_RECORD_STRANGER, .pid = STS_RECORD_STRANGER,
                   .time = kept.end};

  for (guint i = 0; i < hits->len; i++) {
    const StsHit *hit = &g_array_index(hits, StsHit, i);
    const char *text = hit->suspect.trigger->text;
    StsNumberRecord mark = {{sizeof mark + strlen(text), STS_RECORD_CAUGHT, .tid = hit->suspect.tid,
                             .pid = hit->suspect.pid, .time = MAX(hit->suspect.start, kept.start)},
                            hit->is_open ? 0 : MAX(hit->end, kept.start)};
    g_byte_array_append(records, (const guint8 *)&mark, sizeof mark);
    g_byte_array_append(records, (const guint8 *)text, strlen(text));
  }
  return g_byte_array_append(records, (const guint8 *)&end, sizeof end);
}

static gboolean take_catch(StsCatcher *self, const GArray *hits, StsJournalFile *journal, GError **error) {
  g_autoptr(GByteArray) extras =
      make_extras(hits, (StsRange){sts_journal_file_find_start(journal), self->intake->time});
  g_autofree char *path = name_next(self);
  StsJournalFile *file = sts_journal_file_copy(journal, path, extras, error);

  if (!file)
    return FALSE;
  Copy *copy = g_new(Copy, 1);
  *copy = (Copy){file, sts_launch_finisher(sts_journal_file_get_path(file), path),
                 sts_held_binaries_lay_out(self->intake->binaries), g_new0(StsCatch, 1)};
  copy->catch->path = g_steal_pointer(&path);
  copy->catch->sentence = describe(&g_array_index(hits, StsHit, 0));
  self->n_caught++;
  g_thread_pool_push(self->saver, copy, NULL);
  return TRUE;
}

gboolean sts_catcher_add(StsCatcher *self, StsJournalFile *journal, GError **error) {
  g_autoptr(GArray) hits =
      sts_catcher_is_done(self) ? NULL : sts_watch_add(self->watch, self->intake->records);

  return !hits || take_catch(self, hits, journal, error);
}

gboolean sts_catcher_flush(StsCatcher *self, StsJournalFile *journal, GError **error) {
  g_autoptr(GArray) hits = sts_catcher_is_done(self) ? NULL : sts_watch_finish(self->watch);

  return !hits || take_catch(self, hits, journal, error);
}

gboolean sts_catcher_has_caught(const StsCatcher *self) {
  return self->n_caught > 0;
}

gboolean sts_catcher_is_done(StsCatcher *self) {
  return self->n_caught >= self->options->count || g_atomic_int_get(&self->has_failed);
}

StsCapture *sts_catcher_finish(StsCatcher *self, const GError *interruption, GError **error) {
  wait_for_saver(self);
  if (interruption && !sts_catcher_is_done(self))
    self->failure = g_error_new(interruption->domain, interruption->code, _("The recorder stopped early: %s"),
                                interruption->message);
  if (!self->failure)
    return g_steal_pointer(&self->last);
  g_propagate_error(error, g_steal_pointer(&self->failure));
  return NULL;
}

char *sts_catcher_describe_misses(const StsCatcher *self) {
  return sts_triggers_describe_misses(self->triggers);
}
