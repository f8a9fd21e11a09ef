#include "sts-journal-stacks.h"

#include <glib/gi18n.h>

#include "sts-journal-snapshots.h"

struct _StsJournalStacks {
  StsImporter *importer;
  StsJournalSnapshots *snapshots;
  StsSymbols *symbols;
  StsRuntimeFacts *facts;
  GString *kallsyms; /* what the symbols have not been given yet */
  GString *path;
  GArray *frames;
  guint64 n_old_stacks; /* whose outer frames are from an earlier snapshot */

  StsIdMap first_stacks, drawn_stacks; /* by place: those that thinned records borrow */
};

StsJournalStacks *sts_journal_stacks_new(const StsSymbolOptions *options, StsJournalMachine machine,
                                         StsImporter *importer) {
  StsJournalStacks *self = g_new0(StsJournalStacks, 1);

  self->importer = importer;
  self->snapshots = sts_journal_snapshots_new(machine);
  self->symbols = sts_symbols_new(sts_importer_get_capture(importer), options);
  self->facts = sts_runtime_facts_new();
  self->kallsyms = g_string_new(NULL);
  self->path = g_string_new(NULL);
  self->frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
  return self;
}

void sts_journal_stacks_free(StsJournalStacks *self) {
  sts_symbols_free(self->symbols);
  sts_runtime_facts_free(self->facts);
  g_string_free(self->kallsyms, TRUE);
  g_string_free(self->path, TRUE);
  g_array_unref(self->frames);
  sts_journal_snapshots_free(self->snapshots);
  sts_id_map_clear(&self->first_stacks);
  sts_id_map_clear(&self->drawn_stacks);
  g_free(self);
}

StsSymbols *sts_journal_stacks_get_symbols(StsJournalStacks *self) {
  return self->symbols;
}

static void add_code(StsJournalStacks *self, const StsAnyRecord *record) {
  const StsCodeRecord *code = &record->code;
  StsCodeFact fact = {code->start, code->length, code->since, code->form, code->frame_size, code->is_glue};

  fact.frames = sts_record_get_rest(record, &fact.frames_size);
  sts_symbols_add_code(self->symbols, record->head.pid, &fact);
}

static void add_mapping(StsJournalStacks *self, const StsAnyRecord *record) {
  const StsMappingRecord *mapping = &record->mapping;
  gsize id_size = MIN(mapping->build_id_size, sizeof mapping->build_id);
  g_autofree char *build_id = id_size > 0 ? sts_build_id_to_text(mapping->build_id, id_size) : NULL;
  gboolean has_stamp = record->head.type == STS_RECORD_FILE_MAPPING;

  sts_symbols_map(self->symbols, record->head.pid == STS_RECORD_STRANGER ? STS_KERNEL_PID : record->head.pid,
                  &(StsMapping){.start = mapping->start,
                                .size = mapping->length,
                                .offset = mapping->offset,
                                .path = sts_record_get_path(record, self->path),
                                .build_id = build_id,
                                .inode = mapping->inode,
                                .file_size = has_stamp ? mapping->file_size : 0,
                                .modified_at = has_stamp ? record->file_mapping.modified_at : 0});
}

void sts_journal_stacks_learn(StsJournalStacks *self, const StsAnyRecord *record) {
  sts_runtime_facts_learn(self->facts, record);
  sts_journal_snapshots_learn(self->snapshots, record);
  switch (record->head.type) {
  case STS_RECORD_CODE:
    add_code(self, record);
    break;
  case STS_RECORD_MAPPING:
  case STS_RECORD_FILE_MAPPING:
    add_mapping(self, record);
    break;
  case STS_RECORD_FORK:
    if (record->thread.pid != record->head.pid)
      sts_symbols_fork(self->symbols, record->head.pid, record->thread.pid);
    break;
  case STS_RECORD_EXEC:
    sts_symbols_exec(self->symbols, record->head.pid);
    break;
  case STS_RECORD_PLACE:
    if (record->head.flags & STS_RECORD_CONTAINED)
      sts_symbols_contain(self->symbols, record->head.pid);
    break;
  case STS_RECORD_KALLSYMS:
    g_string_append(self->kallsyms, sts_record_get_rest(record, NULL));
    break;
  default:
    break;
  }
}

/* The stack of a tracepoint starts inside the recorder. */
static gboolean is_tracing_frame(const StsCapture *capture, StsFrameId frame) {
  const char *function =
      sts_capture_string(capture, g_array_index(capture->stacks.frames, StsFrame, frame).function);

  return g_str_has_prefix(function, "bpf_trace_run") || g_str_has_prefix(function, "__bpf_trace_") ||
         g_str_has_prefix(function, "__traceiter_");
}

static void add_kernel_frames(StsJournalStacks *self, const StsAnyRecord *record) {
  gboolean is_sample = record->head.type == STS_RECORD_SAMPLE;
  gsize length;
  const char *addresses = sts_record_get_rest(record, &length);

  if (length > 0 && self->kallsyms->len > 0) {
    sts_symbols_set_kallsyms(self->symbols, self->kallsyms->str, self->kallsyms->len);
    g_string_truncate(self->kallsyms, 0);
  }
  for (gsize i = 0; i < MIN(length / sizeof(guint64), STS_RECORD_MAX_KERNEL_FRAMES); i++) {
    guint64 address;
    memcpy(&address, addresses + i * sizeof address, sizeof address);
    sts_symbols_name(self->symbols, STS_KERNEL_PID, address, i > 0 || !is_sample, self->frames);
    if (!is_sample && self->frames->len > 0 &&
        is_tracing_frame(sts_importer_get_capture(self->importer),
                         g_array_index(self->frames, StsFrameId, self->frames->len - 1)))
      g_array_set_size(self->frames, 0);
  }
}

/* Of a recursion that is too deep for a capture, the two ends tell most. */
static void leave_out_middle(StsJournalStacks *self) {
  StsCapture *capture = sts_importer_get_capture(self->importer);
  StsStringId gap = sts_strings_add(capture->strings, "[frames left out]");

  g_array_remove_range(self->frames, STS_MAX_STACK_DEPTH / 2, self->frames->len - STS_MAX_STACK_DEPTH);
  g_array_index(self->frames, StsFrameId, STS_MAX_STACK_DEPTH / 2) = sts_stacks_add_frame(
      &capture->stacks,
      &(StsFrame){.function = gap, .module = gap, .origin = STS_FRAME_LIBRARY, .unnamed = TRUE});
}

static void add_user_frames(StsJournalStacks *self, const StsSchedRecord *record) {
  /* The pages of a stall that is found come later, with all its stack. */
  gboolean awaits_pages =
      record->stack_flags & STS_STACK_DEEP && record->head.type == STS_RECORD_FOUND_STALLED;
  StsSnapshot snapshot;

  sts_journal_snapshots_get(self->snapshots, record, &snapshot);
  sts_symbols_set_time(self->symbols, record->head.time);
  gboolean is_whole = sts_symbols_unwind(self->symbols, record->head.pid, &snapshot, self->frames);
  /* In the midst of an exec there is no stack to lose. */
  if (!sts_symbols_weave(self->symbols, self->facts, record->head.tid, is_whole, self->frames) &&
      record->n_lines > 0 && !awaits_pages)
    sts_importer_get_damage(self->importer)->counts[STS_DAMAGE_CUT_STACKS]++;
  else if (sts_journal_snapshots_has_read_pages(self->snapshots) && record->stack_flags & STS_STACK_OLD_PAGES)
    self->n_old_stacks++;
  if (self->frames->len > STS_MAX_STACK_DEPTH)
    leave_out_middle(self);
}

static StsStackId borrow(const StsJournalStacks *self, guint64 place) {
  StsStackId stack = sts_id_map_get(&self->drawn_stacks, place);

  if (stack == STS_NO_ID)
    stack = sts_id_map_get(&self->first_stacks, place);
  return stack == STS_NO_ID ? STS_NO_STACK : stack;
}

StsStackId sts_journal_stacks_get(StsJournalStacks *self, const StsAnyRecord *record) {
  guint8 flags = record->sched.stack_flags;
  guint64 place = sts_sched_record_get_place(&record->sched);

  if (flags & STS_STACK_THINNED)
    return borrow(self, place);
  add_kernel_frames(self, record);
  if (record->sched.ip != 0 && record->head.pid > 0)
    add_user_frames(self, &record->sched);
  StsStackId stack = sts_importer_take_stack(self->importer, self->frames);
  if (flags & (STS_STACK_DRAWN | STS_STACK_FIRST))
    sts_id_map_set(flags & STS_STACK_DRAWN ? &self->drawn_stacks : &self->first_stacks, place, stack);
  return stack;
}

void sts_journal_stacks_finish(StsJournalStacks *self) {
  const char *first;
  guint n_missing = sts_symbols_count_missing(self->symbols, &first);

  sts_symbols_finish(self->symbols);
  if (self->n_old_stacks > 0)
    sts_importer_warn(
        self->importer,
        ngettext("%lu deep stack has the outer frames of its thread’s last snapshot, as a guess.",
                 "%lu deep stacks have the outer frames of their thread’s last snapshot, as a guess.",
                 self->n_old_stacks),
        (gulong)self->n_old_stacks);
  if (n_missing == 0)
    return;
  g_autofree char *name = g_filename_display_name(first);
  sts_importer_warn(
      self->importer,
      ngettext(
          "%u binary, %s, was changed, deleted or not readable, so its functions have no names.",
          "%u binaries, such as %s, were changed, deleted or not readable, so their functions have no names.",
          n_missing),
      n_missing, name);
}
