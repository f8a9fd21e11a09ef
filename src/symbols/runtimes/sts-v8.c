#include <glib/gi18n.h>

#include "sts-jit-runtimes.h"
#include "sts-v8-code.h"

typedef struct {
  StsV8Layout layout;
  StsV8Code *code;
} Reader;

static gboolean recognise(const StsElfFile *binary, StsRuntimeMatch *match) {
  return sts_elf_file_find_export(binary, "v8dbg_SmiTag") != 0;
}

static gpointer open_reader(const StsLiveProcess *process, char **problem) {
  g_autofree Reader *self = g_new0(Reader, 1);
  guint version[2];

  if (sts_v8_layout_read(&self->layout, &process->memory, &process->exports, version)) {
    self->code = sts_v8_code_new(&self->layout, process->sink);
    return g_steal_pointer(&self);
  }
  /* The code of a library is mapped before its variables. */
  if (version[0] != 0)
    *problem = g_strdup_printf(
        _("Stallscope cannot read this Node, with V8 %u.%u, so its JavaScript functions have names only if it "
          "is started as “node --perf-basic-prof --interpreted-frames-native-stack”."),
        version[0], version[1]);
  return NULL;
}

static void close_reader(gpointer reader) {
  Reader *self = reader;

  sts_v8_code_free(self->code);
  sts_v8_layout_clear(&self->layout);
  g_free(self);
}

static void begin_round(gpointer reader) {
  sts_v8_code_begin_round(((Reader *)reader)->code);
}

static void explain(gpointer reader, const StsSnapshot *snapshot, guint64 time) {
  sts_v8_code_explain(((Reader *)reader)->code, snapshot, time);
}

static void map(gpointer reader, guint64 start, guint64 size, gboolean is_anonymous) {
  sts_v8_code_map(((Reader *)reader)->code, start, size, is_anonymous);
}

static const char *const variables[] = {"v8dbg_", "_ZN2v88internal7Version",
                                        "_ZN2v88internal11interpreter9Bytecodes", NULL};

static const StsLiveReader live = {variables, open_reader, close_reader, begin_round, explain, map};

const StsRuntime sts_v8_runtime = {STS_RUNTIME_V8, recognise, .live = &live};
