#include "sts-recording-run.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "sts-catcher.h"
#include "sts-finish.h"
#include "sts-helper-order.h"
#include "sts-intake.h"
#include "sts-journal-file.h"
#include "sts-launch.h"
#include "sts-plan-orders.h"
#include "sts-replace.h"
#include "sts-runtime-switches.h"

enum { PIPE_SIZE = 1 << 20, COMMAND_GRACE_MILLISECONDS = 1000 };

typedef struct {
  StsRecordingState *recording;
  const StsRecordingListener *listener;
  GCancellable *cancellable;
  guint64 token;
  GSubprocess *helper, *finisher;
  StsCgroup *cgroup; /* if that is the target */
  StsIntake intake;
  StsJournalFile *journal;
  StsCatcher *catcher;  /* NULL without triggers */
  StsCopySaver *copier; /* NULL until a copy is asked for */
  GError *journal_failure;
  int target_fd; /* readable once the target has ended */
  int orders_fd; /* the helper's input */
  int invitation_fd;
  char *code_folder; /* where the command's runtimes list their code, or NULL */
} Run;

static void set_stage(Run *run, StsRecordingStage stage) {
  run->listener->on_stage(stage, g_steal_pointer(&run->intake.survivors), run->listener->data);
}

static void close_fd(int *fd) {
  if (*fd >= 0)
    close(*fd);
  *fd = -1;
}

static int get_helper_fd(const Run *run) {
  return g_unix_input_stream_get_fd(G_UNIX_INPUT_STREAM(g_subprocess_get_stdout_pipe(run->helper)));
}

static void store_records(Run *run) {
  GByteArray *records = run->intake.records;

  if (records->len > 0 && !run->journal_failure)
    sts_journal_file_add(run->journal, records, run->intake.time, &run->journal_failure);
  if (run->catcher && !run->journal_failure)
    sts_catcher_add(run->catcher, run->journal, &run->journal_failure);
  g_byte_array_set_size(records, 0);
  g_atomic_pointer_set(&run->recording->size, (gsize)sts_journal_file_get_size(run->journal));
  /* A flight recorder's heartbeat brings it here many times a second. */
  if (!g_atomic_int_compare_and_exchange(&run->recording->wants_copy, TRUE, FALSE))
    return;
  if (!run->copier)
    run->copier =
        sts_copy_saver_new(&run->intake, run->cancellable, run->listener->on_catch, run->listener->data);
  sts_copy_saver_add_now(run->copier, run->journal, run->recording->options.output);
}

/* Records from before the helper is ready wait in the intake, since there is no journal yet. */
static void take_records(Run *run) {
  sts_intake_read(&run->intake, get_helper_fd(run));
  if (run->orders_fd >= 0)
    sts_runtime_watch_send_orders(run->intake.runtimes, run->orders_fd);
  if (run->journal)
    store_records(run);
}

/* Takes one batch of records. Returns FALSE if there is a reason to stop. @deadline is on GLib's clock, and
 * @target_fd can be -1. */
static gboolean wait_for_records(Run *run, int target_fd, gint64 deadline) {
  gint64 milliseconds = (deadline - g_get_monotonic_time()) / 1000 + 1;
  struct pollfd fds[] = {{get_helper_fd(run), POLLIN},
                         {target_fd, POLLIN},
                         {g_cancellable_get_fd(run->recording->stop), POLLIN},
                         {g_cancellable_get_fd(run->cancellable), POLLIN}};

  poll(fds, G_N_ELEMENTS(fds), (int)CLAMP(milliseconds, 0, G_MAXINT));
  g_cancellable_release_fd(run->recording->stop);
  g_cancellable_release_fd(run->cancellable);
  if (fds[0].revents)
    take_records(run);
  return !fds[1].revents && !fds[2].revents && !fds[3].revents && !run->intake.is_over &&
         !run->journal_failure && !(run->catcher && sts_catcher_is_done(run->catcher)) &&
         g_get_monotonic_time() < deadline;
}

static int watch_process(int pid) {
  return (int)syscall(SYS_pidfd_open, pid, 0);
}

/* And the catcher, which watches them. */
static gboolean plan_spans(Run *run, GError **error) {
  const StsRecordOptions *options = &run->recording->options;

  if (run->intake.spans)
    return TRUE;
  run->intake.spans = sts_span_probes_new(options, error);
  if (!run->intake.spans || !options->when)
    return run->intake.spans != NULL;
  run->catcher = sts_catcher_new(options, &run->intake, run->cancellable, run->listener->on_catch,
                                 run->listener->data, error);
  return run->catcher != NULL;
}

gboolean sts_recording_check_support(GError **error) {
  if (!STS_HAS_RECORDER)
    g_set_error_literal(
        error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
        _("This Stallscope was built without its recorder, which needs x86-64 or arm64, clang, "
          "bpftool, libbpf and on x86-64 Zydis; build it with “meson configure -Drecorder=enabled”"));
  else if (!g_file_test("/sys/kernel/btf/vmlinux", G_FILE_TEST_EXISTS))
    g_set_error_literal(
        error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
        _("The kernel has no BTF (/sys/kernel/btf/vmlinux); boot one with CONFIG_DEBUG_INFO_BTF, "
          "such as Debian’s own"));
  else
    return TRUE;
  return FALSE;
}

/* What can be refused before anyone is asked for a password. */
static gboolean check_wishes(Run *run, GError **error) {
  const StsRecordOptions *options = &run->recording->options;

  if (!sts_recording_check_support(error) || !sts_replace_check_path(options->output, error))
    return FALSE;
  if (options->command && !*options->command) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("Name a command after the variables"));
    return FALSE;
  }
  run->cgroup = options->cgroup ? sts_cgroup_find(options->cgroup, error) : NULL;
  if (options->cgroup && !run->cgroup)
    return FALSE;
  run->target_fd = options->command || run->cgroup ? -1 : watch_process(options->pid);
  if (!options->command && !run->cgroup && run->target_fd < 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("There is no process %d"), options->pid);
    return FALSE;
  }
  /* Root is asked for no password, and may be about to become the user, with whose rights binaries are read.
   */
  return geteuid() == 0 || plan_spans(run, error);
}

static gboolean start_helper(Run *run, GError **error) {
  const StsRecordOptions *options = &run->recording->options;

  run->helper = sts_launch_helper(options, run->cgroup, run->token, &run->orders_fd, error);
  if (!run->helper || (options->leave_sudo && !sts_launch_leave_sudo(error)) || !plan_spans(run, error))
    return FALSE;
  fcntl(get_helper_fd(run), F_SETPIPE_SZ, PIPE_SIZE);
  while (!run->intake.is_ready && wait_for_records(run, run->target_fd, G_MAXINT64))
    continue;

  if (run->intake.is_ready)
    return TRUE;
  if (g_cancellable_is_cancelled(run->cancellable) || g_cancellable_is_cancelled(run->recording->stop))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("The recording was stopped before it began"));
  else if (run->intake.failure)
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, run->intake.failure);
  else if (!run->intake.is_over)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("Process %d ended before the recording began"),
                options->pid);
  else if (run->intake.unread->len > 0)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("The recorder’s helper said something unreadable"));
  else
    sts_launch_explain_silence(options, run->helper, error);
  return FALSE;
}

static gboolean start_command(Run *run, int orders_fd, GError **error) {
  StsRecordingState *recording = run->recording;

  recording->command =
      sts_launch_command(&recording->options, run->code_folder, run->token, orders_fd, error);
  if (!recording->command)
    return FALSE;
  const char *identifier = g_subprocess_get_identifier(recording->command);
  run->target_fd = identifier ? watch_process((int)g_ascii_strtoll(identifier, NULL, 10)) : -1;
  return TRUE;
}

static gboolean wait_for_target_end(const Run *run, int milliseconds) {
  return run->target_fd < 0 || poll(&(struct pollfd){run->target_fd, POLLIN}, 1, milliseconds) > 0;
}

/* Only the helper knows the descendants, whose parents may be gone. It ends the stream with the last of them.
 */
static void record_survivors(Run *run, gint64 deadline) {
  if (run->intake.is_over || send(run->orders_fd, &(guint8){STS_ORDER_AWAIT_SURVIVORS}, 1, MSG_NOSIGNAL) != 1)
    return;
  while (wait_for_records(run, -1, deadline))
    if (run->intake.survivors)
      set_stage(run, STS_RECORDING_WAITING);
}

static gboolean record(Run *run, GError **error) {
  const StsRecordOptions *options = &run->recording->options;

  if (options->syscalls)
    run->invitation_fd = sts_launch_invite_markers();
  else
    sts_intake_add_text(
        &run->intake, STS_RECORD_WARNING,
        _("System calls were not recorded. Markers and most file operations are missing, a "
          "sleep between two tries reads as a timer, and which sockets had a request out is a "
          "guess."));
  if (run->cgroup)
    sts_intake_add_text(&run->intake, STS_RECORD_CGROUP, run->cgroup->path);
  /* Packing the kernel's symbols takes a moment, which should not be the command's first. */
  store_records(run);
  gboolean has_probes = sts_span_probes_start(run->intake.spans, run->orders_fd);
  if (options->command && !start_command(run, has_probes ? run->orders_fd : -1, error))
    return FALSE;
  if (!options->command && has_probes)
    sts_plan_orders_place(run->orders_fd, FALSE);
  set_stage(run, STS_RECORDING_RUNNING);
  gint64 deadline =
      options->duration > 0 ? g_get_monotonic_time() + options->duration / STS_MICROSECOND : G_MAXINT64;
  /* A command that cannot be watched has ended already. A cgroup's end is the helper's to tell. */
  while ((run->target_fd >= 0 || run->cgroup) && wait_for_records(run, run->target_fd, deadline))
    continue;
  if (!options->stop_with_command && !run->cgroup && wait_for_target_end(run, 0))
    record_survivors(run, deadline);

  sts_span_probes_stop(run->intake.spans);
  close_fd(&run->orders_fd);
  while (!run->intake.is_over && !g_cancellable_is_cancelled(run->cancellable))
    take_records(run);
  if (run->catcher && !run->journal_failure && !g_cancellable_is_cancelled(run->cancellable))
    sts_catcher_flush(run->catcher, run->journal, &run->journal_failure);
  if (!run->journal_failure)
    sts_journal_file_finish(run->journal, &run->journal_failure);
  return !g_cancellable_set_error_if_cancelled(run->cancellable, error);
}

static StsCapture *save(Run *run, GError **error) {
  const char *output = run->recording->options.output, *journal = sts_journal_file_get_path(run->journal);
  g_autoptr(StsCapture) capture =
      sts_finish_load(journal, sts_held_binaries_lay_out(run->intake.binaries), run->cancellable, error);

  if (!capture)
    return NULL;
  if (run->catcher && !run->journal_failure)
    g_ptr_array_add(capture->warnings, sts_catcher_describe_misses(run->catcher));
  if (run->journal_failure)
    g_ptr_array_add(capture->warnings,
                    g_strdup_printf(_("The recorder stopped early. %s."), run->journal_failure->message));
  return sts_finish_save(capture, journal, output, run->cancellable, error) ? g_steal_pointer(&capture)
                                                                            : NULL;
}

static StsCapture *record_and_save(Run *run, GError **error) {
  const StsRecordOptions *options = &run->recording->options;

  if (!check_wishes(run, error) || !start_helper(run, error) ||
      !sts_replace_check_path(options->output, error))
    return NULL;
  run->journal = sts_journal_file_new(
      options->output, run->catcher ? sts_catcher_get_window(run->catcher) : options->keep_last, error);
  if (!run->journal)
    return NULL;
  const char *journal = sts_journal_file_get_path(run->journal);
  if (options->command && options->runtime_switches)
    run->code_folder = sts_runtime_switches_prepare(options->assignments);
  run->finisher = sts_launch_finisher(journal, options->output,
                                      sts_held_binaries_get_folder(run->intake.binaries), run->code_folder);
  if (!record(run, error)) {
    g_unlink(journal);
    return NULL;
  }

  set_stage(run, STS_RECORDING_SAVING);
  if (run->catcher && sts_catcher_has_caught(run->catcher)) {
    g_unlink(journal);
    return sts_catcher_finish(run->catcher, run->journal_failure, error);
  }
  StsCapture *capture = save(run, error);
  if (!capture && g_cancellable_is_cancelled(run->cancellable))
    g_unlink(journal);
  else if (!capture)
    sts_finish_explain_leftover(journal, error);
  return capture;
}

/* Whatever still asks for a password is told to go. The helper itself ends when its input and output close.
 */
static void dismiss_helper(Run *run) {
  if (!run->intake.is_ready)
    g_subprocess_send_signal(run->helper, SIGTERM);
  g_input_stream_close(g_subprocess_get_stdout_pipe(run->helper), NULL, NULL);
  if (run->intake.is_ready)
    g_subprocess_wait(run->helper, run->cancellable, NULL);
  g_object_unref(run->helper);
}

/* Ctrl+C reaches the command too, which may take a moment to end. */
static void collect_command(Run *run) {
  if (wait_for_target_end(run, COMMAND_GRACE_MILLISECONDS))
    g_subprocess_wait(run->recording->command, NULL, NULL);
}

StsCapture *sts_recording_run(StsRecordingState *recording, const StsRecordingListener *listener,
                              GCancellable *cancellable, GError **error) {
  /* The handshake token serves as a thread's name, so none of its bytes is 0. */
  guint64 token = sts_id_pair(g_random_int(), g_random_int()) | 0x0101010101010101;
  Run run = {recording, listener, cancellable, token, .target_fd = -1, .orders_fd = -1, .invitation_fd = -1};

  sts_intake_init(&run.intake);
  StsCapture *capture = record_and_save(&run, error);
  g_clear_pointer(&run.catcher, sts_catcher_free);
  g_clear_pointer(&run.copier, sts_copy_saver_free);
  g_clear_pointer(&run.code_folder, sts_runtime_switches_clean_up);
  g_clear_pointer(&run.finisher, sts_launch_dismiss_finisher);
  close_fd(&run.invitation_fd);
  close_fd(&run.orders_fd);
  if (run.helper)
    dismiss_helper(&run);
  if (run.recording->command)
    collect_command(&run);
  close_fd(&run.target_fd);
  g_clear_pointer(&run.cgroup, sts_cgroup_free);
  sts_intake_clear(&run.intake);
  g_clear_pointer(&run.journal, sts_journal_file_free);
  g_clear_error(&run.journal_failure);
  return capture;
}
