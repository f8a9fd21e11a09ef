#include "sts-etl-timeline.h"

#include "sts-etl-gpu.h"
#include "sts-etl-io.h"
#include "sts-etl-markers.h"
#include "sts-etl-switches.h"

typedef struct {
  StsEtlLog *log;
  StsEtlPaths *paths;
  StsEtlSchemas *schemas;
  StsEtlTasks *tasks;
  StsEtlModules *modules;
  StsEtlCode *code;
  StsEtlStacks *stacks;
  StsEtlSwitches *switches;
  StsEtlIo *io;
  StsEtlGpu *gpu;
  StsEtlMarkers *markers;
} Timeline;

static void timeline_init(Timeline *self, StsEtlLog *log, const char *const *symbol_dirs) {
  self->log = log;
  self->paths = sts_etl_paths_new();
  self->schemas = sts_etl_schemas_new(log->capture->strings);
  self->tasks = sts_etl_tasks_new(log);
  self->modules = sts_etl_modules_new(log->capture, symbol_dirs);
  self->code = sts_etl_code_new(log, self->tasks, self->paths, self->modules);
  self->stacks = sts_etl_stacks_new(log, self->tasks, self->code);
  self->switches = sts_etl_switches_new(log, self->tasks, self->stacks);
  self->io = sts_etl_io_new(log, self->tasks, self->paths);
  self->gpu = sts_etl_gpu_new(log, self->tasks);
  self->markers = sts_etl_markers_new(log, self->tasks, self->schemas);
}

static void timeline_clear(Timeline *self) {
  sts_etl_markers_free(self->markers);
  sts_etl_gpu_free(self->gpu);
  sts_etl_io_free(self->io);
  sts_etl_switches_free(self->switches);
  sts_etl_stacks_free(self->stacks);
  sts_etl_code_free(self->code);
  sts_etl_modules_free(self->modules);
  sts_etl_tasks_free(self->tasks);
  sts_etl_schemas_free(self->schemas);
  sts_etl_paths_free(self->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

static void read_notes(Timeline *self, const StsCvTrace *description) {
  for (guint i = 0; i < self->log->notes->len; i++) {
    const StsEtlRecord *note = self->log->notes->pdata[i];
    gboolean is_whole = TRUE;

    if (note->kind == STS_ETL_DRIVE)
      sts_etl_paths_add_note(self->paths, note);
    else
      is_whole = sts_etl_schemas_add_note(self->schemas, note);
    self->log->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] += !is_whole;
  }
  for (guint i = 0; description && i < description->drives->len; i += 2)
    sts_etl_paths_add(self->paths, description->drives->pdata[i], description->drives->pdata[i + 1]);
  for (guint i = 0; description && i < description->providers->len; i++) {
    const StsCvProvider *provider = &g_array_index(description->providers, StsCvProvider, i);
    sts_etl_schemas_name_provider(self->schemas, provider->guid, provider->name);
  }
}

static void survey(Timeline *self, const StsEtlRecord *record) {
  if (record->kind < STS_ETL_SWITCH)
    sts_etl_tasks_survey(self->tasks, record);
  else if (record->kind < STS_ETL_STACK)
    sts_etl_switches_survey(self->switches, record);
  else if (record->kind < STS_ETL_IMAGE_LOAD)
    sts_etl_stacks_survey(self->stacks, record);
  else if (record->kind < STS_ETL_DISK_READ)
    sts_etl_code_survey(self->code, record);
  else if (record->kind < STS_ETL_GPU_DEVICE)
    sts_etl_io_survey(self->io, record);
  else if (record->kind < STS_ETL_MARK)
    sts_etl_gpu_survey(self->gpu, record);
  else
    sts_etl_markers_survey(self->markers, record);
}

static void replay(Timeline *self, const StsEtlRecord *record) {
  const StsEtlThread *thread;

  while ((thread = sts_etl_tasks_next_new(self->tasks)))
    sts_etl_tasks_push(self->tasks, thread, record->time,
                       sts_etl_code_find_start(self->code, thread, record->time));
  if (record->kind < STS_ETL_SWITCH)
    sts_etl_tasks_replay(self->tasks, record);
  else if (record->kind < STS_ETL_STACK)
    sts_etl_switches_replay(self->switches, record);
  else if (record->kind >= STS_ETL_MARK)
    sts_etl_markers_replay(self->markers, record);
  else if (record->kind >= STS_ETL_GPU_DEVICE)
    sts_etl_gpu_replay(self->gpu, record);
  else if (record->kind >= STS_ETL_DISK_READ)
    sts_etl_io_replay(self->io, record);
  sts_etl_switches_follow(self->switches);
}

static gboolean walk(Timeline *self, void (*visit)(Timeline *, const StsEtlRecord *), StsSource *source,
                     GError **error) {
  enum { RECORDS_PER_CHECK = 1 << 12 };
  StsEtlLog *log = self->log;

  for (log->position = 0; log->position < log->records->len; log->position++) {
    if (log->position % RECORDS_PER_CHECK == 0 &&
        g_cancellable_set_error_if_cancelled(sts_source_get_cancellable(source), error))
      return FALSE;
    sts_etl_log_prefetch(log, log->position + STS_ETL_LOOK_AHEAD);
    visit(self, sts_etl_log_get(log, log->position));
  }
  return TRUE;
}

static void push_edge(StsEtlLog *log, StsTime time) {
  StsEvent event = sts_etl_event_at(STS_EVENT_OTHER, time);

  sts_importer_push(log->importer, &event);
}

gboolean sts_etl_timeline_play(StsEtlLog *log, const StsCvTrace *description, StsSource *source,
                               GError **error) {
  g_auto(Timeline) self = {0};

  timeline_init(&self, log, sts_source_get_symbol_dirs(source));
  read_notes(&self, description);
  sts_etl_log_sort(log);
  sts_etl_switches_link(self.switches);
  if (!walk(&self, survey, source, error))
    return FALSE;
  push_edge(log, log->range.start);
  if (!walk(&self, replay, source, error))
    return FALSE;
  sts_etl_switches_finish(self.switches);
  sts_etl_io_finish(self.io);
  sts_etl_gpu_finish(self.gpu);
  sts_etl_modules_finish(self.modules);
  push_edge(log, log->range.end);
  return TRUE;
}
