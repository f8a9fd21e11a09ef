#include "sts-attach.h"

#include <sys/socket.h>
#include <unistd.h>

#include "sts-stream.h"
#include "sts-survey.h"

/* Recording these would make ever more to record. */
static gboolean is_recorder(int pid) {
  struct ucred peer = {0};

  getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
  return pid == getpid() || pid == peer.pid;
}

static GArray *list_members(StsProbes *probes) {
  g_autoptr(GArray) all = sts_probes_list_members(probes);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GArray *members = g_array_new(FALSE, FALSE, sizeof(int));

  for (guint i = 0; i < all->len; i++) {
    int pid = g_array_index(all, int, i);
    if (g_hash_table_add(seen, GINT_TO_POINTER(pid)) && !is_recorder(pid))
      g_array_append_val(members, pid);
  }
  return members;
}

/* The kernel tells of an exit only once the process is a target. */
static void add_target(StsProbes *probes, int pid) {
  g_autofree char *name = sts_survey_read_name(pid);

  sts_probes_add_target(probes, pid, name);
  if (sts_survey_has_ended(pid))
    sts_probes_remove_target(probes, pid);
}

GArray *sts_attach_add_targets(StsProbes *probes, const StsProbeSettings *settings) {
  if (settings->pid > 0)
    add_target(probes, settings->pid);
  GArray *pids = settings->pid > 0 ? sts_survey_list_processes(settings->pid) : list_members(probes);
  for (guint i = 0; i < pids->len; i++)
    add_target(probes, g_array_index(pids, int, i));
  return pids;
}

static void add_parent(StsProbes *probes, const StsProbeSettings *settings, int pid) {
  StsNumberRecord record = {sts_stream_make_head(STS_RECORD_PARENT), sts_survey_find_parent(pid)};

  record.head.pid = pid;
  if (settings->pid == 0 && !sts_probes_has_target(probes, (int)record.number))
    record.number = STS_RECORD_CGROUP_AS_PARENT;
  sts_stream_add(&record, sizeof record, NULL);
}

/* The threads are looked at first, before many can switch, but their stacks need the mappings. */
void sts_attach_survey(StsProbes *probes, const StsProbeSettings *settings) {
  StsRecord target = sts_stream_make_head(STS_RECORD_TARGET);
  g_autoptr(GArray) pids = sts_attach_add_targets(probes, settings);

  sts_probes_find_threads(probes);
  g_autoptr(GByteArray) found = sts_stream_take();
  target.pid = settings->pid;
  if (settings->pid > 0)
    sts_stream_add(&target, sizeof target, NULL);
  for (guint i = 0; i < pids->len; i++) {
    sts_survey_add_threads(g_array_index(pids, int, i));
    add_parent(probes, settings, g_array_index(pids, int, i));
    sts_survey_add_mappings(g_array_index(pids, int, i));
  }
  sts_stream_put_back(found);
}
