#include "sts-recording.h"

#include <glib/gi18n.h>

struct _StsRecording {
  GObject parent_instance;
  StsRecordingState state;

  /* These two belong to the caller's main context. */
  StsRecordingStage stage;
  char *survivors;
};

G_DEFINE_FINAL_TYPE(StsRecording, sts_recording, G_TYPE_OBJECT)

static guint stage_changed_signal, caught_signal, copied_signal;

static void sts_recording_finalize(GObject *object) {
  StsRecording *self = STS_RECORDING(object);

  sts_record_options_clear(&self->state.options);
  g_object_unref(self->state.stop);
  g_clear_object(&self->state.command);
  g_free(self->survivors);
  G_OBJECT_CLASS(sts_recording_parent_class)->finalize(object);
}

static void sts_recording_class_init(StsRecordingClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_recording_finalize;
  stage_changed_signal = g_signal_new("stage-changed", STS_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                      NULL, G_TYPE_NONE, 0);
  caught_signal = g_signal_new("caught", STS_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 3, STS_TYPE_CAPTURE, G_TYPE_STRING, G_TYPE_STRING);
  copied_signal = g_signal_new("copied", STS_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 3, STS_TYPE_CAPTURE, G_TYPE_STRING, G_TYPE_ERROR);
}

static void sts_recording_init(StsRecording *self) {
  self->state.stop = g_cancellable_new();
}

StsRecording *sts_recording_new(const StsRecordOptions *options) {
  g_return_val_if_fail(
      options->output && (options->command ? *options->command != NULL : options->pid > 0 || options->cgroup),
      NULL);

  StsRecording *self = g_object_new(STS_TYPE_RECORDING, NULL);

  sts_record_options_copy(&self->state.options, options);
  return self;
}

typedef struct {
  StsRecording *recording;
  StsRecordingStage stage;
  char *survivors;
} StageChange;

static void stage_change_free(gpointer data) {
  StageChange *change = data;

  g_object_unref(change->recording);
  g_free(change->survivors);
  g_free(change);
}

static gboolean change_stage(gpointer data) {
  StageChange *change = data;
  StsRecording *self = change->recording;

  self->stage = change->stage;
  g_free(self->survivors);
  self->survivors = g_steal_pointer(&change->survivors);
  g_signal_emit(self, stage_changed_signal, 0);
  return G_SOURCE_REMOVE;
}

/* At the task's own priority, all news arrives before its result. */
static void send_news(GTask *task, GSourceFunc deliver, gpointer news, GDestroyNotify free_news) {
  g_autoptr(GSource) idle = g_idle_source_new();

  g_source_set_priority(idle, g_task_get_priority(task));
  g_source_set_callback(idle, deliver, news, free_news);
  g_source_attach(idle, g_task_get_context(task));
}

static void announce_stage(StsRecordingStage stage, char *survivors, gpointer task) {
  StageChange *change = g_new(StageChange, 1);

  change->recording = g_object_ref(g_task_get_source_object(task));
  change->stage = stage;
  change->survivors = survivors;
  send_news(task, change_stage, change, stage_change_free);
}

static gboolean emit_caught(gpointer data) {
  const StsCatch *catch = data;

  if (catch->sentence)
    g_signal_emit(catch->recording, caught_signal, 0, catch->capture, catch->path, catch->sentence);
  else
    g_signal_emit(catch->recording, copied_signal, 0, catch->capture, catch->capture ? catch->path : NULL,
                  catch->failure);
  return G_SOURCE_REMOVE;
}

static void announce_catch(StsCatch *catch, gpointer task) {
  catch->recording = g_object_ref(g_task_get_source_object(task));
  send_news(task, emit_caught, catch, sts_catch_free);
}

static void run_in_thread(GTask *task, gpointer recording, gpointer data, GCancellable *cancellable) {
  StsRecordingListener listener = {announce_stage, announce_catch, task};
  GError *error = NULL;
  StsCapture *capture = sts_recording_run(&STS_RECORDING(recording)->state, &listener, cancellable, &error);

  if (capture)
    g_task_return_pointer(task, capture, g_object_unref);
  else
    g_task_return_error(task, error);
}

void sts_recording_run_async(StsRecording *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer data) {
  g_return_if_fail(STS_IS_RECORDING(self));

  g_autoptr(GTask) task = g_task_new(self, cancellable, callback, data);

  g_task_set_source_tag(task, sts_recording_run_async);
  g_task_run_in_thread(task, run_in_thread);
}

StsCapture *sts_recording_run_finish(StsRecording *self, GAsyncResult *result, GError **error) {
  g_return_val_if_fail(g_task_is_valid(result, self), NULL);

  return g_task_propagate_pointer(G_TASK(result), error);
}

void sts_recording_stop(StsRecording *self) {
  g_cancellable_cancel(self->state.stop);
}

void sts_recording_save_now(StsRecording *self) {
  g_return_if_fail(self->state.options.keep_last > 0 || self->state.options.when);

  g_atomic_int_set(&self->state.wants_copy, TRUE);
}

gsize sts_recording_get_size(StsRecording *self) {
  return (gsize)g_atomic_pointer_get(&self->state.size);
}

StsRecordingStage sts_recording_get_stage(StsRecording *self) {
  return self->stage;
}

char *sts_recording_describe_wait(StsRecording *self) {
  g_return_val_if_fail(self->stage == STS_RECORDING_WAITING, NULL);

  g_autofree char *name = self->state.options.command
                              ? g_filename_display_basename(self->state.options.command[0])
                              : g_strdup_printf(_("Process %d"), self->state.options.pid);
  return g_strdup_printf(_("%s has ended, and the recording waits for its descendants (%s)."), name,
                         self->survivors);
}

char *sts_recording_describe_command(StsRecording *self) {
  GSubprocess *command = self->state.command;

  if (!command)
    return NULL;
  g_autofree char *name = g_filename_display_basename(self->state.options.command[0]);
  const char *identifier = g_subprocess_get_identifier(command);
  if (identifier)
    return g_strdup_printf(_("%s is still running, as process %s."), name, identifier);
  if (g_subprocess_get_if_exited(command))
    return g_strdup_printf(_("%s exited with status %d."), name, g_subprocess_get_exit_status(command));
  return g_strdup_printf(_("%s was ended by signal %d (%s)."), name, g_subprocess_get_term_sig(command),
                         g_strsignal(g_subprocess_get_term_sig(command)));
}
