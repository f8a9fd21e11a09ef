#include "sts-symbols.h"

#include "sts-address-space.h"
#include "sts-code-list.h"
#include "sts-code-object.h"
#include "sts-jitdump-search.h"
#include "sts-runtime-table.h"

/* Generated code is known from the capture, or else from a jitdump that is found beside it. */
enum { TOLD, DUMPED, N_CODE_SOURCES };

struct _StsSymbols {
  StsCodeContext context;
  StsAddressSpaces *spaces;
  GPtrArray *binaries;
  GHashTable *by_identity; /* the binaries, by all that tells one from another */
  StsCodeObject *kernel;
  StsGeneratedCode *code[N_CODE_SOURCES];
  GHashTable *jitdumps; /* that have been read */
  guint64 time;
  GArray *natives;    /* StsNativeFrame, of the last unwinding */
  StsMachine machine; /* likewise */
  StsIdMap runtime_notes[STS_N_RUNTIMES];
};

static void free_carried(gpointer data) {
  sts_name_table_free(((StsCarriedNames *)data)->names);
  g_free(data);
}

StsSymbols *sts_symbols_new(StsCapture *capture, const StsSymbolOptions *options) {
  static const char *const no_dirs[] = {NULL};
  StsSymbols *self = g_new0(StsSymbols, 1);

  self->context = (StsCodeContext){
      .capture = capture,
      .search = {.dirs = options->dirs ? options->dirs : no_dirs,
                 .recorded_at = options->recorded_at,
                 .is_own_recording = options->is_own_recording,
                 .debuginfod = options->is_offline ? NULL : sts_debuginfod_new(options->cancellable)},
      .build_ids = g_hash_table_new_full(sts_hash_string, g_str_equal, g_free, g_free),
      .images = g_hash_table_new_full(sts_hash_string, g_str_equal, g_free, (GDestroyNotify)sts_image_free),
      .carried = g_hash_table_new_full(sts_hash_string, g_str_equal, g_free, free_carried),
  };
  self->spaces = sts_address_spaces_new();
  for (guint source = 0; source < N_CODE_SOURCES; source++)
    self->code[source] = sts_generated_code_new(capture);
  self->jitdumps = g_hash_table_new_full(sts_hash_string, g_str_equal, g_free, NULL);
  self->time = G_MAXUINT64;
  self->natives = g_array_new(FALSE, FALSE, sizeof(StsNativeFrame));
  self->binaries = g_ptr_array_new_with_free_func((GDestroyNotify)sts_code_object_free);
  self->by_identity = g_hash_table_new_full(sts_hash_string, g_str_equal, g_free, NULL);
  self->kernel = sts_code_object_new(&self->context, STS_CODE_KERNEL, STS_KERNEL_PID,
                                     &(StsMapping){.path = STS_KERNEL_PATH});
  g_ptr_array_add(self->binaries, self->kernel);
  return self;
}

void sts_symbols_free(StsSymbols *self) {
  StsCodeContext *context = &self->context;

  for (guint kind = 0; kind < STS_N_RUNTIMES; kind++)
    sts_id_map_clear(&self->runtime_notes[kind]);
  for (guint source = 0; source < N_CODE_SOURCES; source++)
    sts_generated_code_free(self->code[source]);
  g_hash_table_unref(self->jitdumps);
  g_array_unref(self->natives);
  g_hash_table_unref(self->by_identity);
  g_ptr_array_unref(self->binaries);
  sts_address_spaces_free(self->spaces);
  g_clear_pointer(&context->kernel, sts_kernel_names_free);
  g_clear_pointer(&context->search.debuginfod, sts_debuginfod_free);
  g_free(context->search.kernel_release);
  g_free(context->recorded_kernel.anchor);
  g_free(context->recorded_kernel.kallsyms);
  g_hash_table_unref(context->build_ids);
  g_hash_table_unref(context->images);
  g_hash_table_unref(context->carried);
  sts_id_map_clear(&context->contained);
  g_free(self);
}

void sts_symbols_set_build_id(StsSymbols *self, const char *path, const char *build_id) {
  g_hash_table_insert(self->context.build_ids, g_strdup(path), g_strdup(build_id));
}

void sts_symbols_set_kernel_release(StsSymbols *self, const char *release) {
  g_free(self->context.search.kernel_release);
  self->context.search.kernel_release = g_strdup(release);
}

void sts_symbols_take_kallsyms(StsSymbols *self, char *text) {
  g_free(self->context.recorded_kernel.kallsyms);
  self->context.recorded_kernel.kallsyms = text;
}

void sts_symbols_set_kallsyms(StsSymbols *self, const char *text, gsize length) {
  sts_symbols_take_kallsyms(self, g_strndup(text, length));
}

void sts_symbols_set_kernel_anchor(StsSymbols *self, const char *name, guint64 address, guint64 size) {
  StsRecordedKernel *kernel = &self->context.recorded_kernel;

  g_free(kernel->anchor);
  kernel->anchor = g_strdup(name);
  kernel->anchor_address = address;
  kernel->size = size;
}

void sts_symbols_add_name(StsSymbols *self, const char *path, gboolean is_address, guint64 start,
                          guint64 size, const char *name) {
  StsCarriedNames *carried = g_hash_table_lookup(self->context.carried, path);

  if (!carried) {
    carried = g_new(StsCarriedNames, 1);
    *carried = (StsCarriedNames){sts_name_table_new(), is_address};
    g_hash_table_insert(self->context.carried, g_strdup(path), carried);
  }
  sts_name_table_add(carried->names, start, size, name, -1, 0);
}

static StsCodeObject *find_binary(StsSymbols *self, StsCodeKind kind, gint32 pid, const StsMapping *mapping) {
  /* A kernel module that is loaded again lies elsewhere. */
  guint64 instance = kind == STS_CODE_KERNEL_MODULE ? mapping->start : mapping->inode;
  g_autofree char *identity = g_strdup_printf(
      "%d %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %s %s", kind, instance,
      mapping->file_size, mapping->modified_at, mapping->build_id ? mapping->build_id : "", mapping->path);
  StsCodeObject *binary = g_hash_table_lookup(self->by_identity, identity);

  if (!binary) {
    binary = sts_code_object_new(&self->context, kind, pid, mapping);
    g_ptr_array_add(self->binaries, binary);
    g_hash_table_insert(self->by_identity, g_steal_pointer(&identity), binary);
  }
  return binary;
}

void sts_symbols_map(StsSymbols *self, gint32 pid, const StsMapping *mapping) {
  StsRegion region = {mapping->start, mapping->start + mapping->size, mapping->offset};

  if (region.end <= region.start)
    return;
  if (pid == STS_KERNEL_PID) {
    region.binary = find_binary(self, STS_CODE_KERNEL_MODULE, pid, mapping);
    region.offset = 0;
  } else if (sts_is_jitdump_path(mapping->path)) {
    sts_jitdump_search(&self->context.search, pid, mapping, self->jitdumps, self->code[DUMPED]);
    return;
  } else if (sts_is_anonymous_path(mapping->path)) {
    g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", pid);
    region.binary = find_binary(self, STS_CODE_GENERATED, pid, &(StsMapping){.path = path});
    region.offset = region.start;
  } else {
    region.binary = find_binary(self, STS_CODE_FILE, pid, mapping);
  }
  sts_address_spaces_map(self->spaces, pid, &region);
}

void sts_symbols_add_kernel_function(StsSymbols *self, const char *module, guint64 start, guint64 size,
                                     const char *name) {
  StsRegion region = {start, start + size};

  if (region.end <= region.start)
    return;
  region.binary = find_binary(self, STS_CODE_KERNEL_MODULE, STS_KERNEL_PID, &(StsMapping){.path = module});
  region.offset = sts_code_object_add_function(region.binary, size, name);
  sts_address_spaces_map(self->spaces, STS_KERNEL_PID, &region);
}

void sts_symbols_add_code(StsSymbols *self, gint32 pid, const StsCodeFact *fact) {
  sts_generated_code_add(self->code[TOLD], pid, fact);
}

void sts_symbols_set_time(StsSymbols *self, guint64 time) {
  self->time = time;
}

void sts_symbols_fork(StsSymbols *self, gint32 parent_pid, gint32 child_pid) {
  for (guint source = 0; source < N_CODE_SOURCES; source++)
    sts_generated_code_fork(self->code[source], parent_pid, child_pid);
  if (parent_pid != STS_KERNEL_PID && child_pid != STS_KERNEL_PID)
    sts_address_spaces_fork(self->spaces, parent_pid, child_pid);
}

void sts_symbols_contain(StsSymbols *self, gint32 pid) {
  sts_id_map_set(&self->context.contained, (guint32)pid, TRUE);
}

void sts_symbols_exec(StsSymbols *self, gint32 pid) {
  for (guint source = 0; source < N_CODE_SOURCES; source++)
    sts_generated_code_clear(self->code[source], pid);
  if (pid != STS_KERNEL_PID)
    sts_address_spaces_clear(self->spaces, pid);
}

/* NULL if a process has no code at @address. */
static const StsSite *find_site(StsSymbols *self, gint32 pid, guint64 address, gboolean wants_rule) {
  guint64 offset;
  StsCodeObject *binary = sts_address_spaces_find(self->spaces, pid, address, &offset);

  if (binary)
    return sts_code_object_get_site(binary, offset, address, wants_rule);
  return pid == STS_KERNEL_PID ? sts_code_object_get_site(self->kernel, address, address, FALSE) : NULL;
}

static void append_frames(StsSymbols *self, const StsSite *site, GArray *frames) {
  StsCapture *capture = self->context.capture;

  if (G_LIKELY(site)) {
    g_array_append_vals(frames, site->frames, site->n_frames);
    return;
  }
  StsStringId unknown = sts_strings_add(capture->strings, STS_UNKNOWN_FUNCTION);
  StsFrameId id = sts_stacks_add_frame(&capture->stacks,
                                       &(StsFrame){.function = unknown, .module = unknown, .unnamed = TRUE});
  g_array_append_val(frames, id);
}

void sts_symbols_name(StsSymbols *self, gint32 pid, guint64 address, gboolean is_return_address,
                      GArray *frames) {
  address -= is_return_address ? 1 : 0;
  for (guint source = 0; source < N_CODE_SOURCES; source++) {
    StsProcessCode *code = sts_generated_code_find(self->code[source], pid, self->time);
    if (code && sts_process_code_name(code, address, frames))
      return;
  }
  append_frames(self, find_site(self, pid, address, FALSE), frames);
}

static void note_step(StsSymbols *self, const StsUnwinder *unwinder, const GArray *frames) {
  StsNativeFrame step = {unwinder->registers.pc, sts_unwinder_get_stack_pointer(unwinder), frames->len};

  g_array_append_val(self->natives, step);
}

static StsFrameOutcome step_in_binary(StsSymbols *self, gint32 pid, StsProcessCode *code,
                                      StsUnwinder *unwinder, GArray *frames) {
  gboolean is_innermost = self->natives->len == 1;
  const StsSite *site =
      find_site(self, pid, unwinder->registers.pc - (unwinder->at_return_address ? 1 : 0), TRUE);
  const StsUnwindRule *rule = site ? site->rule : NULL;

  /* What points at no code was no return address. */
  if (!site && !is_innermost) {
    g_array_set_size(self->natives, self->natives->len - 1);
    return STS_FRAME_IS_LAST;
  }
  if (is_innermost)
    append_frames(self, site, frames);
  StsFrameOutcome outcome =
      code && !rule ? sts_process_code_step_in_helper(code, unwinder, frames) : STS_FRAME_IS_OTHERS;
  if (outcome != STS_FRAME_IS_OTHERS)
    return outcome;
  if (!is_innermost && rule && sts_unwind_rule_is_signal_frame(rule))
    sts_symbols_name(self, pid, unwinder->registers.pc, FALSE, frames);
  else if (!is_innermost)
    append_frames(self, site, frames);
  return sts_unwinder_step(unwinder, rule) ? STS_FRAME_IS_LEFT : STS_FRAME_IS_LAST;
}

gboolean sts_symbols_unwind(StsSymbols *self, gint32 pid, const StsSnapshot *snapshot, GArray *frames) {
  StsUnwinder unwinder = {snapshot, snapshot->registers};
  StsProcessCode *told = sts_generated_code_find(self->code[TOLD], pid, self->time);
  StsProcessCode *dumped = sts_generated_code_find(self->code[DUMPED], pid, self->time);
  StsFrameOutcome outcome;

  g_array_set_size(self->natives, 0);
  self->machine = snapshot->machine;
  do {
    note_step(self, &unwinder, frames);
    outcome = told ? sts_process_code_step(told, &unwinder, frames) : STS_FRAME_IS_OTHERS;
    if (outcome == STS_FRAME_IS_OTHERS && dumped)
      outcome = sts_process_code_step(dumped, &unwinder, frames);
    if (outcome == STS_FRAME_IS_OTHERS)
      outcome = step_in_binary(self, pid, told, &unwinder, frames);
  } while (outcome == STS_FRAME_IS_LEFT && MAX(frames->len, self->natives->len) <= G_MAXUINT16);
  return !unwinder.ran_out;
}

typedef struct {
  StsSymbols *symbols;
  gint32 pid;
  GArray *frames;
} Naming;

static gboolean unwind_other_stack(gpointer data, const StsSnapshot *snapshot) {
  const Naming *naming = data;

  return sts_symbols_unwind(naming->symbols, naming->pid, snapshot, naming->frames);
}

gboolean sts_symbols_weave(StsSymbols *self, const StsRuntimeFacts *facts, gint32 tid, gboolean is_whole,
                           GArray *frames) {
  const StsRuntimeRecord *record = sts_runtime_facts_find_frames(facts, tid);
  const StsRuntime *runtime = record ? sts_runtime_table_find(record->runtime) : NULL;

  if (!runtime || !runtime->weave || record->key != g_array_index(self->natives, StsNativeFrame, 0).sp)
    return is_whole;
  StsWeaving weaving = {self->context.capture,
                        facts,
                        record,
                        self->natives,
                        frames,
                        self->machine,
                        is_whole,
                        &self->runtime_notes[runtime->kind],
                        unwind_other_stack,
                        &(Naming){self, record->head.pid, frames}};
  runtime->weave(&weaving);
  return weaving.is_whole;
}

/* A binary's variables follow its code, whose mapping can begin and end with what is no code. */
char *sts_symbols_name_variable(StsSymbols *self, gint32 pid, guint64 address, guint64 *offset,
                                guint64 *size) {
  enum { PAGE = 4096, SHORTEST_CODE = 128 };
  StsRegion code;

  if (!sts_address_spaces_find_before(self->spaces, pid, address, &code) || address - code.end > G_MAXINT32)
    return NULL;
  /* A linker can let the code begin anywhere in its mapping's first page. */
  for (guint64 place = 0; place <= PAGE && place < code.end - code.start; place += SHORTEST_CODE) {
    const char *symbol = sts_code_object_find_variable(code.binary, code.offset + place,
                                                       address - code.start - place, offset, size);
    if (symbol)
      return sts_demangle(symbol);
  }
  return NULL;
}

guint sts_symbols_count_missing(const StsSymbols *self, const char **first) {
  guint count = 0;

  for (guint i = 0; i < self->binaries->len; i++) {
    const char *path = sts_code_object_get_missing_path(self->binaries->pdata[i]);
    if (path && count++ == 0)
      *first = path;
  }
  return count;
}

void sts_symbols_finish(StsSymbols *self) {
  GArray *modules = self->context.capture->stacks.modules;
  StsModule module;

  for (guint i = 0; i < self->binaries->len; i++)
    if (sts_code_object_describe(self->binaries->pdata[i], &module))
      g_array_append_val(modules, module);
}
