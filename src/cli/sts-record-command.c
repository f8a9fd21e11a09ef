#include <glib-unix.h>
#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-console.h"
#include "sts-finish.h"
#include "sts-recording.h"
#include "sts-span-offers.h"
#include "sts-triggers.h"

typedef struct {
  StsRecordOptions options;
  char *output, *duration, *keep_last, *journal;
  char *frame, *cgroup;
  GStrv command, spans, when;
  gboolean has_caught;
  gboolean help, lists_spans;
} Wishes;

static void wishes_clear(Wishes *self) {
  g_free(self->output);
  g_free(self->duration);
  g_free(self->keep_last);
  g_strfreev(self->when);
  g_free(self->journal);
  g_free(self->frame);
  g_free(self->cgroup);
  g_strfreev(self->spans);
  g_strfreev(self->command);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wishes, wishes_clear)

static GOptionContext *make_context(Wishes *self, const char *summary) {
  StsRecordOptions *options = &self->options;
  GOptionContext *context =
      g_option_context_new(_("record -o FILE {-- COMMAND… | --pid PID | --cgroup PATH}"));
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output, N_("Write this .stallscope file"), N_("FILE")},
      {"pid", 'p', 0, G_OPTION_ARG_INT, &options->pid, N_("Record this process and its children"), "PID"},
      {"cgroup", 0, 0, G_OPTION_ARG_FILENAME, &self->cgroup,
       N_("Record all processes in this cgroup, such as a container’s or a service’s"), N_("PATH")},
      {"duration", 0, 0, G_OPTION_ARG_FILENAME, &self->duration,
       N_("Stop after this time, such as 10 or 500ms"), N_("SECONDS")},
      {"keep-last", 0, 0, G_OPTION_ARG_FILENAME, &self->keep_last,
       N_("Be a flight recorder: hold only this much, and save it on Ctrl+C or SIGUSR1"), N_("SECONDS")},
      {"when", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->when,
       N_("Save the seconds round a span, stall or task that is too long, such as 'Frame>30ms', and stop"),
       N_("NAME>TIME")},
      {"count", 0, 0, G_OPTION_ARG_INT, &options->count, N_("Catch this many, in numbered files (1)"),
       N_("NUMBER")},
      {"stop-with-command", 0, 0, G_OPTION_ARG_NONE, &options->stop_with_command,
       N_("Stop when the command or process ends, even if its children run on")},
      {"no-syscalls", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->syscalls,
       N_("Slow a busy server least, by leaving out file operations and markers")},
      {"no-switch-stacks", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->switch_stacks,
       N_("Leave out context switch callstacks")},
      {"all-stacks", 0, 0, G_OPTION_ARG_NONE, &options->all_stacks,
       N_("Take every callstack, even in a storm of short waits")},
      {"other-stacks", 0, 0, G_OPTION_ARG_NONE, &options->other_stacks,
       N_("Follow all other processes too, with their callstacks")},
      {"kernel-symbols", 0, 0, G_OPTION_ARG_NONE, &options->kernel_symbols,
       N_("Add the kernel’s functions to callstacks")},
      {"no-runtime-switches", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->runtime_switches,
       N_("Do not set the variables that make .NET list its methods")},
      {"span", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->spans,
       N_("Show each call of this [LIBRARY:]FUNCTION, or this pair of USDT probes, as a span"), N_("NAME")},
      {"frame", 0, 0, G_OPTION_ARG_FILENAME, &self->frame,
       N_("Start a frame at each call of this [LIBRARY:]FUNCTION"), N_("NAME")},
      {"no-frames", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->frames,
       N_("Put no probes on the present calls of GLX, EGL and Vulkan")},
      {"list-spans", 0, 0, G_OPTION_ARG_NONE, &self->lists_spans,
       N_("Record nothing: list what the program or process offers as spans")},
      {"sample-rate", 0, 0, G_OPTION_ARG_INT, &options->sample_rate,
       N_("CPU samples a second on each core, or 0 for none (997)"), N_("NUMBER")},
      {"buffer", 0, 0, G_OPTION_ARG_INT, &options->buffer_mebibytes, N_("Size of the kernel’s buffer (32)"),
       N_("MIB")},
      {"finish", 0, 0, G_OPTION_ARG_FILENAME, &self->journal,
       N_("Record nothing: save this leftover journal, and delete it"), N_("JOURNAL")},
      {"help", 'h', 0, G_OPTION_ARG_NONE, &self->help, N_("Show this help")},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->command},
      {0},
  };

  g_option_context_set_summary(context, summary);
  g_option_context_set_help_enabled(context, FALSE);
  /* What follows the command's name is the command's own. */
  g_option_context_set_strict_posix(context, TRUE);
  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
  return context;
}

static gboolean parse_duration(const char *text, StsTime *time) {
  return !text || (sts_time_parse(text, STS_SECOND, time) && *time > 0);
}

/* NULL if the wishes make sense. */
static const char *settle(Wishes *self) {
  StsRecordOptions *options = &self->options;

  options->output = self->output;
  options->command = (const char *const *)self->command;
  options->when = (const char *const *)self->when;
  options->spans = (const char *const *)self->spans;
  options->frame = self->frame;
  options->cgroup = self->cgroup;
  options->leave_sudo = TRUE;
  if (self->lists_spans)
    return self->command || options->pid > 0 ? NULL
                                             : _("--list-spans takes a program, or a process with --pid");
  if (!self->output || !*self->output || g_str_equal(self->output, "-"))
    return _("Name the file to write with -o FILE");
  if (self->journal)
    return self->command || options->pid != 0 || self->cgroup ? _("--finish takes no command and no process")
                                                              : NULL;
  if ((self->command != NULL) + (options->pid != 0) + (self->cgroup != NULL) != 1 || options->pid < 0)
    return _("Name either a command, after --, a process with --pid, or a cgroup with --cgroup");
  if (self->cgroup && options->stop_with_command)
    return _("--stop-with-command takes a command or a process");
  if (!parse_duration(self->duration, &options->duration) ||
      !parse_duration(self->keep_last, &options->keep_last))
    return _("--duration and --keep-last take a time above 0, such as 10 or 500ms");
  if (options->count < 1 || options->count > (self->when ? STS_MAX_CATCHES : 1))
    return _("--count takes 1 to 1000, and needs --when");
  if (!sts_is_sample_rate(options->sample_rate))
    return _("--sample-rate takes 0 to 10000");
  if (!sts_is_buffer_size(options->buffer_mebibytes))
    return _("--buffer takes a power of two, up to 1024");
  return NULL;
}

static void tell_stage(StsRecording *recording, const StsRecordOptions *options) {
  StsRecordingStage stage = sts_recording_get_stage(recording);

  if (stage == STS_RECORDING_WAITING) {
    g_autofree char *wait = sts_recording_describe_wait(recording);
    sts_console_tell(_("%s Ctrl+C stops; --stop-with-command would not wait."), wait);
  }
  if (stage != STS_RECORDING_RUNNING)
    return;
  if (options->when) {
    g_autofree char *triggers = g_strjoinv(", ", (char **)options->when);
    sts_console_tell(_("Recording, to catch %s. Ctrl+C stops."), triggers);
    return;
  }
  if (options->keep_last > 0)
    sts_console_tell(_("Recording. Ctrl+C or “kill -USR1 %d” saves the last seconds."), getpid());
  else
    sts_console_tell(_("Recording. Ctrl+C stops."));
}

/* With its source gone, the same signal again ends this program, and the finisher takes over. */
static gboolean stop(gpointer recording) {
  sts_recording_stop(recording);
  return G_SOURCE_REMOVE;
}

static void keep_result(GObject *recording, GAsyncResult *result, gpointer place) {
  *(GAsyncResult **)place = g_object_ref(result);
}

static StsCapture *run(StsRecording *recording, GError **error) {
  const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
  g_autoptr(GAsyncResult) result = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    g_unix_signal_add(signals[i], stop, recording);
  sts_console_outlive_readers();
  sts_recording_run_async(recording, NULL, keep_result, &result);
  while (!result)
    g_main_context_iteration(NULL, TRUE);
  while (g_source_remove_by_user_data(recording))
    continue;
  return sts_recording_run_finish(recording, result, error);
}

static void tell_result(const StsCapture *capture, const char *path) {
  for (guint i = 0; i < capture->warnings->len; i++)
    sts_console_tell(_("warning: %s"), (const char *)g_ptr_array_index(capture->warnings, i));
  g_autofree char *length = sts_format_duration(sts_range_length(capture->range));
  gulong n_switches = capture->counts.context_switches;
  sts_console_tell(ngettext("Saved %s, with %lu context switch, in %s",
                            "Saved %s, with %lu context switches, in %s", n_switches),
                   length, n_switches, path);
}

static void tell_catch(Wishes *wishes, StsCapture *capture, const char *path, const char *sentence) {
  wishes->has_caught = TRUE;
  sts_console_tell("%s", sentence);
  tell_result(capture, path);
}

static gboolean check_triggers(const StsRecordOptions *options, GError **error) {
  g_autoptr(StsTriggers) triggers = options->when ? sts_triggers_new(options, error) : NULL;

  return !options->when || triggers;
}

static gboolean finish_leftover(const Wishes *wishes, GError **error) {
  g_autofree char *path = NULL;

  sts_console_outlive_readers();
  g_autoptr(StsCapture) capture = sts_finish_leftover(wishes->journal, wishes->output, &path, error);
  if (capture)
    tell_result(capture, path);
  return capture != NULL;
}

static gboolean list_spans(const Wishes *wishes, GError **error) {
  g_auto(GStrv) lines = sts_span_offers_list(
      wishes->command ? wishes->command[MIN(sts_command_count_assignments(wishes->options.command),
                                            g_strv_length(wishes->command) - 1)]
                      : NULL,
      wishes->options.pid, error);

  for (char **line = lines; line && *line; line++)
    sts_console_print("%s\n", *line);
  return lines != NULL;
}

gboolean sts_command_record(GStrv arguments, const char *summary, GError **error) {
  g_auto(Wishes) wishes = {STS_RECORD_OPTIONS_INIT};
  g_autoptr(GOptionContext) context = make_context(&wishes, summary);
  g_auto(GStrv) rest = g_strdupv(arguments);

  if (!g_option_context_parse_strv(context, &rest, error))
    return FALSE;
  if (wishes.help) {
    g_autofree char *text = g_option_context_get_help(context, TRUE, NULL);
    sts_console_print("%s", text);
    return TRUE;
  }
  const char *complaint = settle(&wishes);
  if (complaint) {
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, complaint);
    return FALSE;
  }
  if (wishes.lists_spans)
    return list_spans(&wishes, error);
  if (wishes.journal)
    return finish_leftover(&wishes, error);
  if (!check_triggers(&wishes.options, error))
    return FALSE;

  g_autoptr(StsRecording) recording = sts_recording_new(&wishes.options);
  g_signal_connect(recording, "stage-changed", G_CALLBACK(tell_stage), &wishes.options);
  g_signal_connect_swapped(recording, "caught", G_CALLBACK(tell_catch), &wishes);
  g_autoptr(StsCapture) capture = run(recording, error);
  g_autofree char *ending = sts_recording_describe_command(recording);
  if (ending)
    sts_console_tell("%s", ending);
  if (capture && !wishes.has_caught)
    tell_result(capture, wishes.output);
  return capture != NULL;
}
