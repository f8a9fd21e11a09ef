#include "sts-adopt.h"

#include "sts-native-layout.h"

typedef struct {
  StsCapture *part;
  const StsCapture *whole;

  /* The whole's id → the part's, or 0 while it has none. */
  StsStringId *strings;
  StsFrameId *frames;
  StsStackId *stacks;
  StsResourceId *resources;

  StsIdMap long_lists; /* of arguments; to remember the short ones too would take memory for each row */
  GArray *missing;     /* scratch: StsStackId */
} Adoption;

static StsStringId adopt_string(StsStringId id, gpointer data) {
  Adoption *self = data;

  if (self->strings[id] == STS_NO_STRING)
    self->strings[id] = sts_strings_add(self->part->strings, sts_capture_string(self->whole, id));
  return self->strings[id];
}

/* Its strings stay the whole's for now. */
static StsFrameId adopt_frame(Adoption *self, StsFrameId id) {
  GArray *frames = self->part->stacks.frames;

  if (self->frames[id] == 0) {
    self->frames[id] = frames->len;
    g_array_append_vals(frames, sts_native_get(self->whole, STS_OWNER_FRAME, id), 1);
  }
  return self->frames[id];
}

static StsStackId adopt_stack(Adoption *self, StsStackId id) {
  const StsStacks *whole = &self->whole->stacks;
  StsStacks *stacks = &self->part->stacks;

  for (StsStackId node = id; node != STS_NO_STACK && self->stacks[node] == STS_NO_STACK;
       node = whole->parent[node])
    g_array_append_val(self->missing, node);
  for (; self->missing->len > 0; g_array_set_size(self->missing, self->missing->len - 1)) {
    StsStackId node = g_array_index(self->missing, StsStackId, self->missing->len - 1);
    StsStackId copy = self->stacks[node] = sts_table_append(&stacks->table);
    stacks->parent[copy] = self->stacks[whole->parent[node]];
    stacks->frame[copy] = adopt_frame(self, whole->frame[node]);
  }
  return self->stacks[id];
}

/* Its strings too stay the whole's for now. */
static StsResourceId adopt_resource(Adoption *self, StsResourceId id) {
  if (id != STS_NO_RESOURCE && self->resources[id] == STS_NO_RESOURCE) {
    self->resources[id] = self->part->resources->len;
    g_array_append_vals(self->part->resources, sts_native_get(self->whole, STS_OWNER_RESOURCE, id), 1);
  }
  return self->resources[id];
}

static StsArgumentsId adopt_arguments(Adoption *self, StsArgumentsId list) {
  enum { LONG_LIST_SIZE = 256 };
  StsArguments *arguments = &self->part->arguments;
  StsArgumentsId copy = sts_id_map_get(&self->long_lists, list);

  if (copy != STS_NO_ID)
    return copy;
  gsize size = sts_arguments_add_foreign_list(arguments, &self->whole->arguments, list, adopt_string, self);
  copy = sts_arguments_end_list(arguments);
  if (size >= LONG_LIST_SIZE)
    sts_id_map_set(&self->long_lists, list, copy);
  return copy;
}

static void adopt_cells(Adoption *self, StsCell kind, gpointer cells, guint32 n_cells) {
  guint32 *ids = cells;

  if (kind == STS_CELL_NAME) {
    const char **name = cells;
    *name = sts_capture_string(self->part, adopt_string(sts_strings_find(self->whole->strings, *name), self));
  }
  for (guint32 i = 0; kind == STS_CELL_STRING && i < n_cells; i++)
    ids[i] = adopt_string(ids[i], self);
  for (guint32 i = 0; kind == STS_CELL_STACK && i < n_cells; i++)
    ids[i] = adopt_stack(self, ids[i]);
  for (guint32 i = 0; kind == STS_CELL_ARGUMENTS && i < n_cells; i++)
    ids[i] = adopt_arguments(self, ids[i]);
  for (guint32 i = 0; kind == STS_CELL_RESOURCE && i < n_cells; i++)
    ids[i] = adopt_resource(self, ids[i]);
}

static void adopt_columns(Adoption *self, const StsNativeGroup *group) {
  for (guint32 i = 0; i < sts_native_count(self->part, group->owner); i++) {
    const StsTable *table = sts_native_get_table(self->part, group, i);
    for (const StsNativeField *field = group->fields; field->name; field++) {
      guint8 *cells = *sts_native_get_column(table, field->offset);
      /* The tree of stacks is filled with the part's own ids. */
      if (cells && table != &self->part->stacks.table)
        adopt_cells(self, field->cell, cells, table->n_rows);
    }
  }
}

static void adopt_objects(Adoption *self, gboolean of_stacks) {
  for (const StsNativeGroup *group = sts_native_objects; group->name; group++) {
    if ((group->owner == STS_OWNER_FRAME || group->owner == STS_OWNER_MODULE) != of_stacks)
      continue;
    for (guint32 i = 0; i < sts_native_count(self->part, group->owner); i++)
      for (const StsNativeField *field = group->fields; field->name; field++)
        adopt_cells(self, field->cell,
                    G_STRUCT_MEMBER_P(sts_native_get(self->part, group->owner, i), field->offset), 1);
  }
}

static void choose_modules(Adoption *self) {
  StsStacks *stacks = &self->part->stacks;
  g_auto(StsIdMap) paths = {0};

  for (StsFrameId id = 1; id < stacks->frames->len; id++)
    sts_id_map_number(&paths, g_array_index(stacks->frames, StsFrame, id).module);
  for (guint32 i = 0; i < self->whole->stacks.modules->len; i++) {
    const StsModule *module = sts_native_get(self->whole, STS_OWNER_MODULE, i);
    if (sts_id_map_get(&paths, module->path) != STS_NO_ID)
      g_array_append_vals(stacks->modules, module, 1);
  }
}

void sts_adopt(StsCapture *part, const StsCapture *whole) {
  sts_autocells StsStringId *strings = sts_cells_new0(sts_strings_count(whole->strings), sizeof *strings);
  sts_autocells StsFrameId *frames = sts_cells_new0(whole->stacks.frames->len, sizeof *frames);
  sts_autocells StsStackId *stacks = sts_cells_new0(whole->stacks.table.n_rows, sizeof *stacks);
  sts_autocells StsResourceId *resources = sts_cells_new0(whole->resources->len, sizeof *resources);
  g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(StsStackId));
  Adoption self = {part, whole, strings, frames, stacks, resources, .missing = missing};

  for (const StsNativeGroup *group = sts_native_tables; group->name; group++)
    adopt_columns(&self, group);
  adopt_objects(&self, FALSE);
  choose_modules(&self);
  adopt_objects(&self, TRUE);
  sts_id_map_clear(&self.long_lists);
}

static gboolean is_in_word(char character) {
  return g_ascii_isalnum(character) || character == '_';
}

static gboolean splits_word(const char *sentence, gsize at) {
  return at > 0 && is_in_word(sentence[at - 1]) && is_in_word(sentence[at]);
}

gboolean sts_adopt_is_telling(const StsCapture *part, const StsCapture *whole, const char *sentence) {
  enum { MIN_NAME_LENGTH = 3, MAX_SENTENCE_LENGTH = 600 };
  char name[MAX_SENTENCE_LENGTH + 1];
  gsize length = strlen(sentence);

  /* A path need not be among the strings. */
  if (length > MAX_SENTENCE_LENGTH || strpbrk(sentence, "/\\"))
    return TRUE;
  for (gsize start = 0; start < length; start++) {
    for (gsize end = start + MIN_NAME_LENGTH; end <= length && !splits_word(sentence, start); end++) {
      if (splits_word(sentence, end))
        continue;
      *(char *)mempcpy(name, sentence + start, end - start) = '\0';
      if (sts_strings_find(whole->strings, name) != STS_NO_STRING &&
          sts_strings_find(part->strings, name) == STS_NO_STRING)
        return TRUE;
    }
  }
  return FALSE;
}
