#include "sts-catcher.h"

#include <glib/gi18n.h>

#include "sts-watch.h"

struct _StsCatcher {
  const StsRecordOptions *options;
  const StsIntake *intake;
  StsCaughtFunc on_caught;
  gpointer data;
  StsTriggers *triggers;
  StsWatch *watch;
  int n_caught;
  StsCopySaver *saver;
  int has_failed; /* atomic */

  /* The saver's, until it has finished. */
  StsCapture *last;
  GError *failure;
};

static void on_copy_done(StsCatch *catch, gpointer data) {
  StsCatcher *self = data;

  g_set_object(&self->last, catch->capture);
  if (catch->capture) {
    self->on_caught(catch, self->data);
    return;
  }
  if (!self->failure)
    self->failure = g_steal_pointer(&catch->failure);
  g_atomic_int_set(&self->has_failed, TRUE);
  sts_catch_free(catch);
}

StsCatcher *sts_catcher_new(const StsRecordOptions *options, const StsIntake *intake,
                            GCancellable *cancellable, StsCaughtFunc on_caught, gpointer data,
                            GError **error) {
  StsTriggers *triggers = sts_triggers_new(options, error);

  if (!triggers)
    return NULL;
  StsCatcher *self = g_new(StsCatcher, 1);
  *self = (StsCatcher){options, intake,   on_caught,
                       data,    triggers, sts_watch_new(triggers, intake->binaries, intake->spans)};
  self->saver = sts_copy_saver_new(intake, cancellable, on_copy_done, self);
  return self;
}

void sts_catcher_free(StsCatcher *self) {
  g_clear_pointer(&self->saver, sts_copy_saver_free);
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
  g_autofree char *last = g_strdup_printf("%d", self->options->count);
  g_autofree char *number = g_strdup_printf("%0*d", (int)strlen(last), self->n_caught + 1);

  return self->options->count == 1 ? g_strdup(self->options->output)
                                   : sts_copy_name(self->options->output, number);
}

static char *describe(const StsHit *hit) {
  g_autofree char *length = sts_format_duration(hit->end - hit->suspect.start);

  return g_strdup_printf(hit->is_open ? _("Caught %s on thread %d, still going on after %s.")
                                      : _("Caught %s on thread %d, which took %s."),
                         hit->suspect.trigger->text, hit->suspect.tid, length);
}

/* No mark begins before @start, where the journal does. */
static GByteArray *make_marks(const GArray *hits, StsTime start) {
  GByteArray *records = g_byte_array_new();

  for (guint i = 0; i < hits->len; i++) {
    const StsHit *hit = &g_array_index(hits, StsHit, i);
    const char *text = hit->suspect.trigger->text;
    StsNumberRecord mark = {{sizeof mark + strlen(text), STS_RECORD_CAUGHT, .tid = hit->suspect.tid,
                             .pid = hit->suspect.pid, .time = MAX(hit->suspect.start, start)},
                            hit->is_open ? 0 : MAX(hit->end, start)};
    g_byte_array_append(records, (const guint8 *)&mark, sizeof mark);
    g_byte_array_append(records, (const guint8 *)text, strlen(text));
  }
  return records;
}

static gboolean take_catch(StsCatcher *self, const GArray *hits, StsJournalFile *journal, GError **error) {
  g_autoptr(GByteArray) marks = make_marks(hits, sts_journal_file_find_start(journal));
  g_autofree char *path = name_next(self), *sentence = describe(&g_array_index(hits, StsHit, 0));

  if (!sts_copy_saver_add(self->saver, journal, path, marks, sentence, error))
    return FALSE;
  self->n_caught++;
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
  g_clear_pointer(&self->saver, sts_copy_saver_free);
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
