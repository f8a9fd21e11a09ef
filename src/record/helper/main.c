/* stallscope-record-helper: the only part of Stallscope that has rights. It takes numbers as arguments, reads
 * /proc and /sys, and writes journal records to standard output until standard input closes. It takes
 * orders there, with descriptors and offsets for probes, and never a path. */
#include <glib/gi18n.h>
#include <locale.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "sts-attach.h"
#include "sts-orders.h"
#include "sts-probes.h"
#include "sts-record-limits.h"
#include "sts-stream.h"
#include "sts-survey.h"
#include "sts-survivors.h"

enum { POLL_MILLISECONDS = 20, EXIT_USAGE = 2 };

/* Whether the recorder must know that time passes while nothing happens. */
static gboolean wants_heartbeat;

static gboolean parse(char **arguments, StsProbeSettings *settings) {
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_auto(GStrv) rest = g_strdupv(arguments);
  gboolean awaits_command = FALSE;
  const GOptionEntry entries[] = {
      {"pid", 0, 0, G_OPTION_ARG_INT, &settings->pid},
      {"cgroup-inode", 0, 0, G_OPTION_ARG_INT64, &settings->cgroup.inode},
      {"cgroup-device", 0, 0, G_OPTION_ARG_INT64, &settings->cgroup.device},
      {"command", 0, 0, G_OPTION_ARG_NONE, &awaits_command},
      {"switch-stacks", 0, 0, G_OPTION_ARG_NONE, &settings->switch_stacks},
      {"no-syscalls", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &settings->syscalls},
      {"all-stacks", 0, 0, G_OPTION_ARG_NONE, &settings->all_stacks},
      {"other-stacks", 0, 0, G_OPTION_ARG_NONE, &settings->other_stacks},
      {"kernel-symbols", 0, 0, G_OPTION_ARG_NONE, &settings->kernel_symbols},
      {"heartbeat", 0, 0, G_OPTION_ARG_NONE, &wants_heartbeat},
      {"sample-rate", 0, 0, G_OPTION_ARG_INT, &settings->sample_rate},
      {"buffer", 0, 0, G_OPTION_ARG_INT, &settings->buffer_mebibytes},
      {0},
  };

  g_option_context_add_main_entries(context, entries, NULL);
  g_option_context_set_help_enabled(context, FALSE);
  return g_option_context_parse_strv(context, &rest, NULL) && g_strv_length(rest) == 1 &&
         settings->pid >= 0 && (settings->pid > 0) + (settings->cgroup.inode != 0) + awaits_command == 1 &&
         sts_is_sample_rate(settings->sample_rate) && sts_is_buffer_size(settings->buffer_mebibytes) &&
         (!awaits_command || sts_orders_read_token(&settings->token));
}

static gboolean check_process_ids(GError **error) {
  if (sts_has_outer_process_ids())
    return TRUE;
  g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                      _("This container has process ids of its own, so it can record only a command and its "
                        "own callstacks. Record from outside, or start it with “--pid=host”"));
  return FALSE;
}

/* A run is known only from its switch-in, and a busy thread may not have one for seconds. */
static void visit_every_core(void) {
  cpu_set_t allowed, one;

  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  for (int core = 0; core < CPU_SETSIZE; core++) {
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    if (CPU_ISSET(core, &allowed))
      sched_setaffinity(0, sizeof one, &one);
  }
  sched_setaffinity(0, sizeof allowed, &allowed);
}

/* The probes are on, so whatever changes after it is read here is also recorded. */
static void survey(StsProbes *probes, const StsProbeSettings *settings) {
  if (settings->token == 0)
    sts_attach_survey(probes, settings);
  if (!settings->other_stacks)
    return;
  g_autoptr(GArray) all = sts_survey_list_processes(0);
  for (guint i = 0; i < all->len; i++)
    if (!sts_probes_has_target(probes, g_array_index(all, int, i)))
      sts_survey_add_mappings(g_array_index(all, int, i));
  visit_every_core();
}

static void add_moment(StsRecordType type) {
  StsRecord head = sts_stream_make_head(type);

  sts_stream_add(&head, sizeof head, NULL);
}

static void relay_until_told(StsProbes *probes) {
  StsSurvivors survivors = {0};
  gboolean awaits_survivors = FALSE;

  while (!sts_probes_is_cgroup_removed(probes) &&
         (!awaits_survivors || sts_survivors_check(&survivors, probes))) {
    struct pollfd fds[] = {{STDIN_FILENO, POLLIN}, {sts_probes_get_fd(probes), POLLIN}};
    StsRecord heartbeat = sts_stream_make_head(STS_RECORD_HEARTBEAT);
    gboolean has_more = sts_probes_drain(probes);
    if (wants_heartbeat && !has_more)
      sts_stream_add(&heartbeat, sizeof heartbeat, NULL);
    if (!sts_stream_flush())
      return;
    poll(fds, G_N_ELEMENTS(fds), has_more ? 0 : POLL_MILLISECONDS);
    if (fds[0].revents && !sts_orders_obey(probes, &awaits_survivors))
      return;
  }
}

static void relay(StsProbes *probes) {
  relay_until_told(probes);
  sts_probes_set_enabled(probes, FALSE);
  StsRecord end = sts_stream_make_head(STS_RECORD_END);
  while (sts_probes_drain(probes) && sts_stream_flush())
    continue;
  sts_probes_report_losses(probes);
  sts_stream_add(&end, sizeof end, NULL);
}

/* A thread that hangs is looked at only once, so its runtime must be known by then. */
static void ask_for_runtimes(StsProbes *probes, const StsProbeSettings *settings) {
  g_autoptr(GArray) family = sts_attach_add_targets(probes, settings);

  for (guint i = 0; i < family->len; i++)
    sts_survey_add_mappings(g_array_index(family, int, i));
  add_moment(STS_RECORD_PAUSE);
  if (sts_stream_flush())
    sts_orders_read_runtimes(probes);
}

static gboolean record(const StsProbeSettings *settings, GError **error) {
  gboolean attaches = settings->token == 0, needs_survey = attaches || settings->other_stacks;

  if (needs_survey && !check_process_ids(error))
    return FALSE;
  g_autoptr(StsProbes) probes = sts_probes_new(settings, error);
  if (!probes)
    return FALSE;
  if (settings->kernel_symbols)
    sts_survey_add_kernel_symbols();
  sts_stream_flush();
  if (attaches)
    ask_for_runtimes(probes, settings);
  /* Followed from the first moment, a thread that has not switched when it is found has not since the start.
   */
  if (attaches)
    g_array_unref(sts_attach_add_targets(probes, settings));
  sts_probes_set_enabled(probes, TRUE);
  if (needs_survey)
    survey(probes, settings);
  add_moment(STS_RECORD_READY);
  relay(probes);
  sts_stream_flush();
  return TRUE;
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  StsProbeSettings settings = {.syscalls = TRUE};

  (void)setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, STS_LOCALE_DIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
  g_log_writer_default_set_use_stderr(TRUE);
  if (!parse(argv, &settings)) {
    g_printerr("%s\n", _("This program is started by Stallscope; use “stallscope-cli record”."));
    return EXIT_USAGE;
  }
  /* These reach a terminal's whole process group. The recorder decides when to stop. */
  const int ignored[] = {SIGINT, SIGQUIT, SIGHUP, SIGTERM, SIGUSR1, SIGPIPE};
  for (gsize i = 0; i < G_N_ELEMENTS(ignored); i++)
    (void)signal(ignored[i], SIG_IGN);
  (void)setvbuf(stdout, NULL, _IONBF, 0);

  if (record(&settings, &error))
    return EXIT_SUCCESS;
  sts_stream_add_text(STS_RECORD_FAILURE, "%s", error->message);
  sts_stream_flush();
  return EXIT_FAILURE;
}
