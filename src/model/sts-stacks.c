#include "sts-stacks.h"

static const StsColumn schema[] = {STS_COLUMN(StsStacks, parent), STS_COLUMN(StsStacks, frame), {0}};

static guint hash_frame(gconstpointer data) {
  const StsFrame *frame = data;

  return sts_hash_id(sts_hash_id(sts_id_pair(frame->function, frame->module)) ^
                     sts_id_pair(frame->file, frame->line));
}

static gboolean frames_equal(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, sizeof(StsFrame)) == 0;
}

void sts_stacks_init(StsStacks *self) {
  *self = (StsStacks){
      .table.schema = schema,
      .frames = g_array_new(FALSE, FALSE, sizeof(StsFrame)),
      .modules = g_array_new(FALSE, FALSE, sizeof(StsModule)),
      .frame_ids = g_hash_table_new_full(hash_frame, frames_equal, g_free, NULL),
  };
  StsStackId root = sts_table_append(&self->table);
  self->parent[root] = STS_NO_STACK;
  self->frame[root] = sts_stacks_add_frame(self, &(StsFrame){0});
}

void sts_stacks_seal(StsStacks *self) {
  g_clear_pointer(&self->frame_ids, g_hash_table_unref);
  sts_id_map_clear(&self->children);
  sts_table_trim(&self->table);
}

void sts_stacks_clear(StsStacks *self) {
  sts_stacks_seal(self);
  sts_table_clear(&self->table);
  g_clear_pointer(&self->frames, g_array_unref);
  g_clear_pointer(&self->modules, g_array_unref);
}

StsFrameId sts_stacks_add_frame(StsStacks *self, const StsFrame *frame) {
  gpointer id;

  if (g_hash_table_lookup_extended(self->frame_ids, frame, NULL, &id))
    return GPOINTER_TO_UINT(id);
  g_hash_table_insert(self->frame_ids, g_memdup2(frame, sizeof *frame), GUINT_TO_POINTER(self->frames->len));
  g_array_append_vals(self->frames, frame, 1);
  return self->frames->len - 1;
}

StsStackId sts_stacks_add(StsStacks *self, StsStackId outer, const StsFrameId *frames, guint n_frames) {
  StsStackId stack = outer;

  while (n_frames-- > 0) {
    /* The root is not in the map, so a node's id is its number there plus one. */
    StsStackId child = sts_id_map_number(&self->children, sts_id_pair(stack, frames[n_frames])) + 1;
    if (child == self->table.n_rows) {
      sts_table_append(&self->table);
      self->parent[child] = stack;
      self->frame[child] = frames[n_frames];
    }
    stack = child;
  }
  return stack;
}

StsStackId sts_stacks_join(StsStacks *self, StsStackId outer, StsStackId inner) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));

  for (; inner != STS_NO_STACK; inner = self->parent[inner])
    g_array_append_val(frames, self->frame[inner]);
  return sts_stacks_add(self, outer, (StsFrameId *)frames->data, frames->len);
}

StsStackId sts_stacks_skip_system(const StsStacks *self, StsStackId stack) {
  StsStackId library = STS_NO_STACK;

  for (StsStackId node = stack; node != STS_NO_STACK; node = self->parent[node]) {
    StsFrameOrigin origin = sts_stacks_top(self, node)->origin;
    if (origin == STS_FRAME_PROGRAM)
      return node;
    if (origin == STS_FRAME_LIBRARY && library == STS_NO_STACK)
      library = node;
  }
  return library != STS_NO_STACK ? library : stack;
}

StsStringId sts_stacks_find_own_function(const StsStacks *self, StsStackId stack) {
  StsStringId in_library = STS_NO_STRING, address = STS_NO_STRING;

  for (; stack != STS_NO_STACK; stack = self->parent[stack]) {
    const StsFrame *frame = sts_stacks_top(self, stack);
    gboolean is_programs = frame->origin == STS_FRAME_PROGRAM;

    if (frame->own_name == STS_NO_STRING)
      continue;
    if (is_programs && !frame->unnamed)
      return frame->own_name;
    if (!frame->unnamed && in_library == STS_NO_STRING)
      in_library = frame->own_name;
    if (is_programs && address == STS_NO_STRING)
      address = frame->own_name;
  }
  return in_library != STS_NO_STRING ? in_library : address;
}

gboolean sts_stacks_has_own_function(const StsStacks *self, StsStackId stack, StsStringId function) {
  while (stack != STS_NO_STACK && sts_stacks_top(self, stack)->own_name != function)
    stack = self->parent[stack];
  return stack != STS_NO_STACK;
}
