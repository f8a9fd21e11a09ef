#include <glib/gi18n.h>

#include "sts-hotspot-code.h"
#include "sts-hotspot-threads.h"
#include "sts-jit-runtimes.h"

typedef struct {
  StsHotspotTables tables;
  StsHotspotCode *code;
  StsHotspotThreads *threads;
  gboolean has_listed_threads; /* in this round */
} Reader;

static gboolean recognise(const StsElfFile *binary, StsRuntimeMatch *match) {
  return sts_elf_file_find_export(binary, "gHotSpotVMStructs") != 0;
}

static gpointer open_reader(const StsLiveProcess *process, char **problem) {
  g_autofree Reader *self = g_new0(Reader, 1);
  guint major;
  StsHotspotState state = sts_hotspot_tables_read(&self->tables, &process->memory, &process->exports, &major);

  if (state == STS_HOTSPOT_UNKNOWN)
    *problem = g_strdup_printf(
        _("Stallscope cannot read this JVM, of Java %u, so its stacks show no Java methods. It reads HotSpot 17 "
          "and 21."),
        major);
  if (state != STS_HOTSPOT_READY)
    return NULL;
  self->code = sts_hotspot_code_new(&self->tables, process->sink);
  self->threads = sts_hotspot_threads_new(&self->tables);
  return g_steal_pointer(&self);
}

static void close_reader(gpointer reader) {
  Reader *self = reader;

  sts_hotspot_code_free(self->code);
  sts_hotspot_threads_free(self->threads);
  g_free(self);
}

static void begin_round(gpointer reader) {
  Reader *self = reader;

  self->has_listed_threads = FALSE;
  sts_hotspot_code_begin_round(self->code);
}

static void explain(gpointer reader, const StsSnapshot *snapshot, guint64 time) {
  sts_hotspot_code_explain(((Reader *)reader)->code, snapshot, time);
}

static StsHotspotThreads *get_threads(Reader *self) {
  if (!self->has_listed_threads)
    sts_hotspot_threads_update(self->threads);
  self->has_listed_threads = TRUE;
  return self->threads;
}

static char *name_thread(gpointer reader, gint32 tid) {
  return sts_hotspot_threads_read_name(get_threads(reader), tid);
}

static StsLockOwner find_owner(gpointer reader, gint32 tid) {
  guint64 monitor;
  gint32 owner = sts_hotspot_threads_find_owner(get_threads(reader), tid, &monitor);

  return (StsLockOwner){owner, monitor, monitor ? "monitor" : "Java lock"};
}

static const char *const variables[] = {"gHotSpotVM", NULL};

static const StsLiveReader live = {variables,
                                   open_reader,
                                   close_reader,
                                   begin_round,
                                   explain,
                                   .name_thread = name_thread,
                                   .find_owner = find_owner};

const StsRuntime sts_hotspot_runtime = {STS_RUNTIME_HOTSPOT, recognise, .live = &live};
