#include "sts-native-outline.h"

#include "sts-event.h"

enum { MAX_FORMAT_NAME = 64, MAX_TERMS = 256 };

typedef struct {
  const StsNativeFile *file;
  StsCapture *capture;
  gboolean has_translated; /* some terms of the present group have other numbers in the file */
  char *flaw;
} Lender;

void sts_native_keep(StsCapture *capture, GBytes *cells) {
  GPtrArray *memory = g_object_get_data(G_OBJECT(capture), "native-memory");

  if (!memory) {
    memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_object_set_data_full(G_OBJECT(capture), "native-memory", memory, (GDestroyNotify)g_ptr_array_unref);
  }
  g_ptr_array_add(memory, cells);
}

gboolean sts_native_has_translated(const StsCapture *capture) {
  return g_object_get_data((GObject *)capture, "native-memory") != NULL;
}

static gboolean refuse(Lender *self, const char *section) {
  if (!self->flaw)
    self->flaw = g_strdup(section);
  return FALSE;
}

static gboolean read_texts(Lender *self) {
  StsCapture *capture = self->capture;
  StsNativeBytes format = sts_native_file_find(self->file, "format"),
                 warnings = sts_native_file_find(self->file, "warnings");
  StsNativeBytes strings = sts_native_file_find(self->file, "strings"),
                 arguments = sts_native_file_find(self->file, "arguments");
  const char *text = sts_native_take_text(&format);

  if (!text || strlen(text) > MAX_FORMAT_NAME)
    return refuse(self, "format");
  capture->format = g_intern_string(text);
  while ((text = sts_native_take_text(&warnings)))
    g_ptr_array_add(capture->warnings, g_strdup(text));
  if (warnings.size > 0)
    return refuse(self, "warnings");
  for (StsStringId id = 0; (text = sts_native_take_text(&strings)); id++)
    if (sts_strings_add(capture->strings, text) != id)
      return refuse(self, "strings");
  if (strings.size > 0)
    return refuse(self, "strings");
  sts_arguments_borrow(&capture->arguments, (const char *)arguments.at, arguments.size);
  return TRUE;
}

/* Terms are matched by name, so that the model is free to add and reorder them. The cells stay in the file
 * unless their numbers differ. */
static gboolean translate_terms(Lender *self, const StsNativeGroup *group, const StsNativeField *field,
                                StsNativeBytes *cells) {
  StsNativeBytes names = sts_native_file_find_field(self->file, group, field, ".terms");
  guint8 ours[MAX_TERMS], *copy = NULL;
  guint32 n_terms = 0;
  const char *name;

  for (; n_terms < MAX_TERMS && (name = sts_native_take_text(&names)); n_terms++) {
    int index = sts_terms_find(field->terms, name);
    ours[n_terms] = index >= 0 ? index : field->unknown_term;
    if (ours[n_terms] != n_terms && !copy && cells->size > 0) {
      self->has_translated = TRUE;
      cells->at = copy = g_memdup2(cells->at, cells->size);
      sts_native_keep(self->capture, g_bytes_new_take(copy, cells->size));
    }
  }
  /* A column that stays in the file is left to sts_native_find_unnamed_term(). */
  if (!cells->at || (!copy && field->width == 1))
    return TRUE;
  for (gsize at = 0; at + field->width <= cells->size; at += field->width) {
    guint32 term = field->width == 1 ? cells->at[at] : *(const guint32 *)(gconstpointer)(cells->at + at);
    if (term >= n_terms)
      return FALSE;
    if (copy)
      copy[at] = ours[term];
  }
  return TRUE;
}

static gboolean add_objects(Lender *self, StsOwner owner, gsize count) {
  StsCapture *capture = self->capture;

  if (count > (owner == STS_OWNER_CORE ? STS_MAX_CORES : G_MAXINT32 / sizeof(StsFrame)))
    return FALSE;
  if (owner == STS_OWNER_CORE)
    sts_capture_ensure_cores(capture, count);
  for (gsize i = sts_native_count(capture, owner); i < count && owner != STS_OWNER_CAPTURE; i++) {
    if (owner == STS_OWNER_THREAD)
      sts_capture_add_thread(capture, STS_NO_TID);
    else if (owner == STS_OWNER_TRACK)
      sts_capture_add_track(capture, STS_CHANNEL_MARKER, "");
    else if (owner == STS_OWNER_PROCESS)
      g_array_append_vals(capture->processes, &(StsProcess){.parent = STS_NO_PROCESS}, 1);
    else if (owner == STS_OWNER_FRAME)
      g_array_append_vals(capture->stacks.frames, &(StsFrame){0}, 1);
    else if (owner == STS_OWNER_RESOURCE)
      g_array_append_vals(capture->resources, &(StsResource){0}, 1);
    else
      g_array_append_vals(capture->stacks.modules, &(StsModule){0}, 1);
  }
  return sts_native_count(capture, owner) == count;
}

static gboolean read_field(Lender *self, const StsNativeGroup *group, const StsNativeField *field) {
  StsCapture *capture = self->capture;
  StsNativeBytes cells = sts_native_file_find_field(self->file, group, field, "");
  gboolean is_first = field == group->fields;

  /* The first field tells how many objects there are. Any other may be newer than the file. */
  if (!cells.at)
    return !is_first;
  if (is_first && !add_objects(self, group->owner, cells.size / field->width))
    return FALSE;
  guint32 count = sts_native_count(capture, group->owner);
  if (cells.size != (gsize)count * field->width ||
      (field->terms && !translate_terms(self, group, field, &cells)))
    return FALSE;

  for (guint32 i = 0; i < count; i++) {
    gpointer value = G_STRUCT_MEMBER_P(sts_native_get(capture, group->owner, i), field->offset);
    gconstpointer cell = cells.at + (gsize)i * field->width;
    if (field->cell != STS_CELL_NAME)
      memcpy(value, cell, field->width);
    else if (*(const StsStringId *)cell < sts_strings_count(capture->strings))
      *(const char **)value = sts_capture_string(capture, *(const StsStringId *)cell);
    else
      return FALSE;
  }
  return TRUE;
}

static gboolean read_column(Lender *self, const StsNativeGroup *group, const StsNativeField *field) {
  StsNativeBytes cells = sts_native_file_find_field(self->file, group, field, ""),
                 present = sts_native_file_find_field(self->file, group, field, ".present");
  guint32 n_tables = sts_native_count(self->capture, group->owner);

  if ((present.at && present.size != n_tables) ||
      (field->terms && !translate_terms(self, group, field, &cells)))
    return FALSE;
  for (guint32 i = 0; i < n_tables; i++) {
    StsTable *table = sts_native_get_table(self->capture, group, i);
    guint64 size = (guint64)table->n_rows * field->width;
    if (size == 0 || (field->sparse && !(present.at && present.at[i])))
      continue;
    if (size > cells.size)
      return FALSE;
    *sts_native_get_column(table, field->offset) = (guint8 *)cells.at;
    cells = (StsNativeBytes){cells.at + size, cells.size - size};
  }
  return cells.size == 0;
}

static gboolean lend_tables(Lender *self, const StsNativeGroup *group) {
  StsNativeBytes counts = sts_native_file_find(self->file, group->name);
  gsize n_tables = counts.size / sizeof(guint32);

  if (group->owner == STS_OWNER_CORE && !add_objects(self, group->owner, n_tables))
    return FALSE;
  if (n_tables != sts_native_count(self->capture, group->owner))
    return FALSE;
  for (guint32 i = 0; i < n_tables; i++) {
    StsTable *table = sts_native_get_table(self->capture, group, i);
    sts_table_clear(table);
    table->borrowed = TRUE;
    table->n_rows = table->capacity = ((const guint32 *)(gconstpointer)counts.at)[i];
    if (table->n_rows > G_MAXINT32)
      return FALSE;
  }
  return TRUE;
}

/* The list of their starts ends with the number of rows. */
static guint32 count_levels(StsNativeBytes starts, guint32 n_rows) {
  guint32 n_levels = 0;

  while (starts.at && n_levels < MIN(starts.size / sizeof(guint32), n_rows) &&
         ((const guint32 *)(gconstpointer)starts.at)[n_levels] < n_rows)
    n_levels++;
  return n_levels;
}

static gboolean lend_summary(Lender *self, const StsNativeGroup *group, const StsNativeSummary *summary,
                             StsNativeBytes cells) {
  for (guint32 i = 0; i < sts_native_count(self->capture, group->owner); i++) {
    StsTable *table = sts_native_get_table(self->capture, group, i);
    if (summary->extent == STS_EXTENT_LEVELS)
      ((StsItems *)table)->n_levels = count_levels(cells, table->n_rows);
    guint64 size = (guint64)sts_native_count_cells(table, summary) * summary->width;
    if (size > cells.size)
      return FALSE;
    table->summaries_borrowed = TRUE;
    if (size == 0)
      continue;
    *sts_native_get_column(table, summary->offset) = (guint8 *)cells.at;
    cells = (StsNativeBytes){cells.at + size, cells.size - size};
  }
  return cells.size == 0;
}

/* A table has all of its summaries or none. Sums are laid out by the numbers of the writer's terms, so they
 * are of no use where ours differ. */
static gboolean read_summaries(Lender *self, const StsNativeGroup *group) {
  if (!group->summaries || self->has_translated)
    return TRUE;
  for (const StsNativeSummary *summary = group->summaries; summary->name; summary++) {
    g_autofree char *name = g_strconcat(group->name, ".", summary->name, NULL);
    StsNativeBytes cells = sts_native_file_find(self->file, name);
    if (!cells.at && summary == group->summaries)
      return TRUE;
    if (!lend_summary(self, group, summary, cells))
      return refuse(self, name);
  }
  return TRUE;
}

static gboolean read_groups(Lender *self, const StsNativeGroup *groups) {
  gboolean are_tables = groups == sts_native_tables;

  for (const StsNativeGroup *group = groups; group->name; group++) {
    self->has_translated = FALSE;
    if (group->is_optional && !(are_tables ? sts_native_file_find(self->file, group->name)
                                           : sts_native_file_find_field(self->file, group, group->fields, ""))
                                   .at)
      continue;
    if (are_tables && !lend_tables(self, group))
      return refuse(self, group->name);
    for (const StsNativeField *field = group->fields; field->name; field++) {
      if (!(are_tables ? read_column : read_field)(self, group, field)) {
        self->flaw = sts_native_name_section(group, field, "");
        return FALSE;
      }
    }
    if (!read_summaries(self, group))
      return FALSE;
  }
  return TRUE;
}

char *sts_native_read_outline(const StsNativeFile *file, StsCapture *capture) {
  Lender self = {file, capture};

  capture->file = g_bytes_ref(file->whole);
  if (read_texts(&self) && read_groups(&self, sts_native_objects) && read_groups(&self, sts_native_tables))
    return NULL;
  return self.flaw;
}

static guint8 find_highest(StsNativeBytes bytes) {
  enum { STRETCH = 64 }; /* a loop of a fixed length becomes vector code */
  guint8 highest = 0;
  gsize at = 0;

  for (; at + STRETCH <= bytes.size; at += STRETCH)
    for (gsize i = 0; i < STRETCH; i++)
      highest = MAX(highest, bytes.at[at + i]);
  for (; at < bytes.size; at++)
    highest = MAX(highest, bytes.at[at]);
  return highest;
}

char *sts_native_find_unnamed_term(const StsNativeFile *file) {
  for (const StsNativeGroup *group = sts_native_tables; group->name; group++) {
    for (const StsNativeField *field = group->fields; field->name; field++) {
      StsNativeBytes cells =
          field->terms ? sts_native_file_find_field(file, group, field, "") : (StsNativeBytes){0};
      StsNativeBytes names = sts_native_file_find_field(file, group, field, ".terms");
      guint n_terms = 0;

      while (n_terms < MAX_TERMS && sts_native_take_text(&names))
        n_terms++;
      if (cells.size > 0 && find_highest(cells) >= n_terms)
        return sts_native_name_section(group, field, "");
    }
  }
  return NULL;
}
