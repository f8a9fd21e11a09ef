#include "sts-fake-process.h"

enum { PID = 10, ROOM = 1 << 16 };

static gboolean read_memory(gpointer source, guint64 address, void *bytes, gsize size) {
  const StsFakeProcess *self = source;
  guint64 offset = address - GPOINTER_TO_SIZE(self->bytes);

  if (offset > ROOM || size > ROOM - offset)
    return FALSE;
  memcpy(bytes, self->bytes + offset, size);
  return TRUE;
}

static guint64 get_time(gpointer self) {
  return ((StsFakeProcess *)self)->now;
}

static void take_fact(const StsCodeFact *fact, gpointer self) {
  g_assert_cmpuint(fact->frames_size, <=, STS_MAX_CODE_FRAMES_SIZE);
  sts_symbols_add_code(((StsFakeProcess *)self)->symbols, PID, fact);
}

StsFakeProcess *sts_fake_process_new(const StsRuntime *runtime) {
  StsFakeProcess *self = g_new(StsFakeProcess, 1);

  *self =
      (StsFakeProcess){g_aligned_alloc0(1, ROOM, ROOM), .kind = runtime->live, .capture = sts_capture_new()};
  self->live = (StsLiveProcess){{read_memory, self, get_time},
                                {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)},
                                {take_fact, self}};
  self->symbols = sts_symbols_new(self->capture, &(StsSymbolOptions){.is_offline = TRUE});
  return self;
}

void sts_fake_process_free(StsFakeProcess *self) {
  if (self->reader)
    self->kind->close(self->reader);
  sts_symbols_free(self->symbols);
  g_object_unref(self->capture);
  g_hash_table_unref(self->live.exports.variables);
  g_aligned_free(self->bytes);
  g_free(self);
}

guint64 sts_fake_put(StsFakeProcess *self, const void *bytes, gsize size) {
  guint8 *place = self->bytes + self->size;

  self->size += (size + 7) / 8 * 8;
  g_assert_cmpuint(self->size, <=, ROOM);
  if (bytes)
    memcpy(place, bytes, size);
  return GPOINTER_TO_SIZE(place);
}

void sts_fake_export(StsFakeProcess *self, const char *name, const void *bytes, gsize size) {
  StsVariable variable = {sts_fake_put(self, bytes, size), size};

  g_hash_table_insert(self->live.exports.variables, g_strdup(name), g_memdup2(&variable, sizeof variable));
}

void sts_fake_set_stack(StsFakeProcess *self, guint64 pc, guint64 stack, gsize size, guint64 frame) {
  self->snapshot = (StsSnapshot){STS_MACHINE_X86_64, {pc}, FAKE_AT(guint8, stack), size};
  sts_registers_set(&self->snapshot.registers, STS_X86_64_RSP, stack);
  sts_registers_set(&self->snapshot.registers, STS_X86_64_RBP, frame);
}

char *sts_fake_process_open(StsFakeProcess *self) {
  char *problem = NULL;

  self->reader = self->kind->open(&self->live, &problem);
  if (self->reader && self->kind->map)
    self->kind->map(self->reader, GPOINTER_TO_SIZE(self->bytes), ROOM, TRUE);
  return problem;
}

char *sts_fake_process_unwind(StsFakeProcess *self, guint64 time, guint64 now) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
  GString *text = g_string_new(NULL);

  self->now = now;
  self->kind->begin_round(self->reader);
  self->kind->explain(self->reader, &self->snapshot, time);
  sts_symbols_unwind(self->symbols, PID, &self->snapshot, frames);
  for (guint i = 0; i < frames->len; i++) {
    const StsFrame *frame =
        &g_array_index(self->capture->stacks.frames, StsFrame, g_array_index(frames, StsFrameId, i));
    g_string_append_printf(text, "%s%s", i > 0 ? "; " : "",
                           sts_capture_string(self->capture, frame->function));
    if (frame->line > 0)
      g_string_append_printf(text, " %s:%u", sts_capture_string(self->capture, frame->file), frame->line);
  }
  return g_string_free(text, FALSE);
}
