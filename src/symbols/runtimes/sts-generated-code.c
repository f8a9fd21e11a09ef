#include "sts-generated-code.h"

#include "sts-range-map.h"
#include "sts-runtime.h"

typedef struct {
  StsCodeFact fact;  /* its frames follow this struct */
  GArray *frame_ids; /* NULL until they are needed */
} Entry;

struct _StsProcessCode {
  StsCapture *capture;
  StsRangeMap entries;
  GQueue coming; /* the entries whose time has not come */
  guint64 time;
  gboolean has_v8;
};

struct _StsGeneratedCode {
  StsCapture *capture;
  GPtrArray *entries;
  GHashTable *processes; /* by pid */
};

static void entry_free(gpointer data) {
  Entry *entry = data;

  g_clear_pointer(&entry->frame_ids, g_array_unref);
  g_free(entry);
}

static void process_free(gpointer data) {
  StsProcessCode *process = data;

  sts_range_map_clear(&process->entries);
  g_queue_clear(&process->coming);
  g_free(process);
}

StsGeneratedCode *sts_generated_code_new(StsCapture *capture) {
  StsGeneratedCode *self = g_new(StsGeneratedCode, 1);

  *self = (StsGeneratedCode){capture, g_ptr_array_new_with_free_func(entry_free),
                             g_hash_table_new_full(sts_hash_direct, NULL, NULL, process_free)};
  return self;
}

void sts_generated_code_free(StsGeneratedCode *self) {
  g_hash_table_unref(self->processes);
  g_ptr_array_unref(self->entries);
  g_free(self);
}

static StsProcessCode *add_process(StsGeneratedCode *self, gint32 pid, StsProcessCode process) {
  StsProcessCode *copy = g_memdup2(&process, sizeof process);

  g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), copy);
  return copy;
}

static void enter(StsProcessCode *self, Entry *entry) {
  const StsCodeFact *fact = &entry->fact;

  self->has_v8 |= fact->form == STS_CODE_V8_BYTECODE;
  if (fact->form == STS_CODE_FORGOTTEN)
    sts_range_map_remove(&self->entries, fact->start, fact->start + fact->size);
  else
    sts_range_map_set(&self->entries,
                      &(StsRangeEntry){fact->start, fact->start + fact->size, .pointer = entry});
}

void sts_generated_code_add(StsGeneratedCode *self, gint32 pid, const StsCodeFact *fact) {
  StsProcessCode *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));

  if (fact->start + fact->size <= fact->start || fact->form >= STS_N_CODE_FORMS)
    return;
  if (!process)
    process = add_process(self, pid, (StsProcessCode){self->capture});
  Entry *entry = g_malloc(sizeof *entry + fact->frames_size);
  *entry = (Entry){*fact};
  entry->fact.frames = memcpy(entry + 1, fact->frames, fact->frames_size);
  g_ptr_array_add(self->entries, entry);
  if (fact->since == 0)
    enter(process, entry);
  else
    g_queue_push_tail(&process->coming, entry);
}

void sts_generated_code_fork(StsGeneratedCode *self, gint32 parent_pid, gint32 child_pid) {
  const StsProcessCode *parent = g_hash_table_lookup(self->processes, GINT_TO_POINTER(parent_pid));

  if (parent)
    add_process(
        self, child_pid,
        (StsProcessCode){self->capture, sts_range_map_copy(&parent->entries), .has_v8 = parent->has_v8});
  else
    sts_generated_code_clear(self, child_pid);
}

void sts_generated_code_clear(StsGeneratedCode *self, gint32 pid) {
  g_hash_table_remove(self->processes, GINT_TO_POINTER(pid));
}

StsProcessCode *sts_generated_code_find(StsGeneratedCode *self, gint32 pid, guint64 time) {
  StsProcessCode *process =
      self->entries->len > 0 ? g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid)) : NULL;

  if (!process)
    return NULL;
  process->time = MAX(process->time, time);
  for (Entry *next; (next = g_queue_peek_head(&process->coming)) && next->fact.since <= process->time;)
    enter(process, g_queue_pop_head(&process->coming));
  return process;
}

static Entry *find_entry(const StsProcessCode *self, guint64 address) {
  const StsRangeEntry *found = sts_range_map_find(&self->entries, address);

  return found ? found->pointer : NULL;
}

static gboolean is_bytecode(const Entry *entry) {
  return entry->fact.form == STS_CODE_HOTSPOT_BYTECODE || entry->fact.form == STS_CODE_V8_BYTECODE;
}

static Entry *find_machine_code(const StsProcessCode *self, guint64 address) {
  Entry *entry = find_entry(self, address);

  return entry && !is_bytecode(entry) ? entry : NULL;
}

static StsFrameId add_frame(StsCapture *capture, const StsCodeFrame *frame) {
  g_autofree char *function = g_utf8_make_valid(frame->function, -1);

  return sts_runtime_add_frame(capture, frame->module, function, *frame->file ? frame->file : NULL,
                               frame->line, frame->module[0] == '[');
}

static void append_frames(const StsProcessCode *self, Entry *entry, GArray *frames) {
  if (!entry->frame_ids) {
    StsCodeFrame frame;
    entry->frame_ids = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
    for (gsize at = 0; sts_code_frames_next(entry->fact.frames, entry->fact.frames_size, &at, &frame);) {
      StsFrameId id = add_frame(self->capture, &frame);
      g_array_append_val(entry->frame_ids, id);
    }
  }
  g_array_append_vals(frames, entry->frame_ids->data, entry->frame_ids->len);
}

gboolean sts_process_code_name(StsProcessCode *self, guint64 address, GArray *frames) {
  Entry *entry = find_machine_code(self, address);

  if (entry)
    append_frames(self, entry, frames);
  return entry != NULL;
}

static guint64 get_frame_pointer(const StsUnwinder *unwinder) {
  return unwinder->registers.known & 1U << STS_X86_64_RBP ? unwinder->registers.values[STS_X86_64_RBP] : 0;
}

static guint64 read_slot(StsUnwinder *unwinder, guint64 base, gint64 offset) {
  guint64 word = 0;

  return base != 0 && sts_unwinder_read(unwinder, base + offset, &word) ? word : 0;
}

static StsFrameOutcome return_to(StsUnwinder *unwinder, guint64 pc, guint64 sp, guint64 frame) {
  if (pc == 0 || sp <= sts_unwinder_get_stack_pointer(unwinder))
    return STS_FRAME_IS_LAST;
  unwinder->registers = (StsRegisters){pc};
  sts_registers_set(&unwinder->registers, STS_X86_64_RSP, sp);
  sts_registers_set(&unwinder->registers, STS_X86_64_RBP, frame);
  unwinder->at_return_address = TRUE;
  unwinder->ran_out = FALSE;
  return STS_FRAME_IS_LEFT;
}

/* Unless it is the return address alone, the caller's frame pointer lies below that. */
static StsFrameOutcome leave_fixed_frame(StsUnwinder *unwinder, guint32 size) {
  guint64 sp = sts_unwinder_get_stack_pointer(unwinder) + size;

  return return_to(unwinder, read_slot(unwinder, sp, -8), sp,
                   size > 8 ? read_slot(unwinder, sp, -16) : get_frame_pointer(unwinder));
}

static StsFrameOutcome follow_frame_pointer(StsUnwinder *unwinder) {
  return sts_unwinder_step(unwinder, NULL) ? STS_FRAME_IS_LEFT : STS_FRAME_IS_LAST;
}

/* HotSpot's barrier at a method's entry keeps a -1 where the return address should be, and that above it. */
static StsFrameOutcome leave_stub(StsUnwinder *unwinder) {
  guint64 frame = get_frame_pointer(unwinder);

  if (read_slot(unwinder, frame, 8) != G_MAXUINT64)
    return follow_frame_pointer(unwinder);
  return return_to(unwinder, read_slot(unwinder, frame, 16), frame + 24, read_slot(unwinder, frame, 0));
}

/* The interpreter makes room on its caller's stack, and notes where that ended. */
static StsFrameOutcome leave_interpreter(StsProcessCode *self, StsUnwinder *unwinder, GArray *frames) {
  guint64 frame = get_frame_pointer(unwinder), place = read_slot(unwinder, frame, STS_HOTSPOT_BYTECODE_SLOT);
  Entry *entry = find_entry(self, place ? place : read_slot(unwinder, frame, STS_HOTSPOT_METHOD_SLOT));

  if (entry && entry->fact.form == STS_CODE_HOTSPOT_BYTECODE) {
    append_frames(self, entry, frames);
  } else {
    StsFrameId id = add_frame(self->capture, &(StsCodeFrame){"Interpreter", "[JVM]", ""});
    g_array_append_val(frames, id);
  }
  return return_to(unwinder, read_slot(unwinder, frame, 8),
                   read_slot(unwinder, frame, STS_HOTSPOT_CALLER_SP_SLOT), read_slot(unwinder, frame, 0));
}

static gboolean is_x86_64(const StsUnwinder *unwinder) {
  return unwinder->snapshot->machine == STS_MACHINE_X86_64;
}

StsFrameOutcome sts_process_code_step(StsProcessCode *self, StsUnwinder *unwinder, GArray *frames) {
  Entry *entry = find_machine_code(self, unwinder->registers.pc - (unwinder->at_return_address ? 1 : 0));

  if (entry && entry->fact.form == STS_CODE_DEOPTIMIZED)
    entry = find_machine_code(
        self, read_slot(unwinder, sts_unwinder_get_stack_pointer(unwinder), entry->fact.frame_size) - 1);
  if (!entry)
    return STS_FRAME_IS_OTHERS;
  StsCodeForm form = entry->fact.form;
  if (!entry->fact.is_glue || !unwinder->at_return_address)
    append_frames(self, entry, frames);
  if (form == STS_CODE_FRAME_POINTER)
    return entry->fact.is_glue && is_x86_64(unwinder) ? leave_stub(unwinder) : follow_frame_pointer(unwinder);
  if (form == STS_CODE_FIXED_FRAME && is_x86_64(unwinder))
    return leave_fixed_frame(unwinder, entry->fact.frame_size);
  if (form == STS_CODE_HOTSPOT_INTERPRETER && is_x86_64(unwinder))
    return leave_interpreter(self, unwinder, frames);
  return STS_FRAME_IS_LAST;
}

StsFrameOutcome sts_process_code_step_in_helper(StsProcessCode *self, StsUnwinder *unwinder, GArray *frames) {
  if (!self->has_v8 || !is_x86_64(unwinder))
    return STS_FRAME_IS_OTHERS;
  /* A helper that is interrupted may have no frame of its own. */
  if (!unwinder->at_return_address &&
      find_machine_code(self, read_slot(unwinder, sts_unwinder_get_stack_pointer(unwinder), 0) - 1))
    return leave_fixed_frame(unwinder, 8);
  guint64 frame = get_frame_pointer(unwinder), offset = read_slot(unwinder, frame, STS_V8_OFFSET_SLOT);
  Entry *entry = (guint32)offset == 0
                     ? find_entry(self, read_slot(unwinder, frame, STS_V8_BYTECODES_SLOT) + (offset >> 32))
                     : NULL;
  if (!entry || entry->fact.form != STS_CODE_V8_BYTECODE)
    return STS_FRAME_IS_OTHERS;
  append_frames(self, entry, frames);
  return follow_frame_pointer(unwinder);
}
