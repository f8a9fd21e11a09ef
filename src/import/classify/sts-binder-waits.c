/* A call through Android's binder is a request on a socket, whose other end is the thread that takes it. */
#include "sts-wait-passes.h"

/* How soon a server begins its span for a call, unless it is preempted. */
#define MAX_DISPATCH_TIME (500 * STS_MICROSECOND)

/* The interface of "AIDL::java::IWindowSession::relayout::server" or "HIDL::IComposer::present::server". */
static char *read_interface(const char *span) {
  if (!g_str_has_prefix(span, "AIDL::") && !g_str_has_prefix(span, "HIDL::"))
    return NULL;
  g_auto(GStrv) parts = g_strsplit(span, "::", 6);
  guint n_parts = g_strv_length(parts);

  return n_parts >= 4 && g_str_has_suffix(parts[n_parts - 1], "erver") ? g_strdup(parts[n_parts - 3]) : NULL;
}

static char *find_interface(const StsCapture *capture, const StsThread *server, StsTime received) {
  enum { MAX_TRACKS = 4 };

  for (guint32 i = 0; i < MIN(server->marker_tracks.table.n_rows, MAX_TRACKS); i++) {
    const StsItems *spans = &sts_capture_track(capture, server->marker_tracks.row[i])->items;
    guint32 row = sts_times_search(spans->start, 0, spans->table.n_rows, received);
    char *interface = row < spans->table.n_rows && spans->start[row] - received < MAX_DISPATCH_TIME
                          ? read_interface(sts_capture_string(capture, spans->name[row]))
                          : NULL;
    if (interface)
      return interface;
  }
  return NULL;
}

StsResourceId sts_name_binder_call(StsWaitPasses *self, StsThreadId id, StsTime received) {
  const StsCapture *capture = self->capture;
  const StsThread *server = sts_is_thread(id) ? sts_capture_thread(capture, id) : NULL;
  g_autofree char *service = server ? find_interface(capture, server, received) : NULL;

  if (!service && server && server->process != STS_NO_PROCESS)
    service = g_strdup(sts_capture_process(capture, server->process)->name);
  g_autofree char *name = g_strconcat("binder", service && *service ? " to " : NULL, service, NULL);
  return sts_wait_passes_add_resource(self, STS_WAIT_SOCKET, sts_strings_add(capture->strings, name));
}

static void mark_wait(StsWaitPasses *self, StsThread *client, guint32 row, const StsBinderCall *call) {
  StsResourceId resource = sts_name_binder_call(self, call->server, call->received);

  STS_SPARSE_SET(&client->runs, resource, row, resource);
  sts_runs_add_wait_flags(&client->runs, row, STS_WAIT_ASKS);
  if (sts_is_thread(call->server)) {
    sts_edges_add(&client->edges, sts_thread_waiting(client, row), call->server, STS_NO_RESOURCE, FALSE);
    sts_runs_add_wait_flags(&client->runs, row, STS_WAIT_HAS_EDGES);
  }
}

/* The first sleep is for the reply. The server can call back, and the client may then wait for anything, so a
 * later sleep counts only if the server ends it. */
static void trace_call(StsWaitPasses *self, const StsBinderCall *call) {
  enum { MAX_RUNS = 64 };
  StsThread *client = sts_capture_thread(self->capture, call->client);
  const StsRuns *runs = &client->runs;
  guint32 first = sts_thread_find_run(client, call->range.start);
  gboolean has_slept = FALSE;

  for (guint32 row = first;
       row < runs->table.n_rows && row - first < MAX_RUNS && runs->end[row] < call->range.end; row++) {
    if (runs->end[row] < call->range.start || runs->state[row] != STS_STATE_SLEEPING ||
        !sts_thread_has_stall(client, row))
      continue;
    if (has_slept && call->range.end == STS_TIME_LIMIT)
      return;
    if ((!has_slept || runs->readier[row] == call->server) &&
        !sts_runs_have_wait_flag(runs, row, STS_WAIT_HAS_EDGES))
      mark_wait(self, client, row, call);
    has_slept = TRUE;
  }
}

void sts_trace_binder_calls(StsWaitPasses *self) {
  const GArray *calls = self->told ? sts_wait_tracker_get_binder(self->told)->calls : NULL;

  /* A nested call comes later, and has the first claim to its waits. */
  for (guint i = calls ? calls->len : 0; i-- > 0;)
    trace_call(self, &g_array_index(calls, StsBinderCall, i));
}
