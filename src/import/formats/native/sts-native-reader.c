/* Opens a .stallscope file. Its columns and zoom summaries are used where they lie in the mapped file. */
#include <glib/gi18n.h>

#include "sts-checked-files.h"
#include "sts-checksum.h"
#include "sts-classify.h"
#include "sts-crop.h"
#include "sts-format.h"
#include "sts-load-error.h"
#include "sts-mapping.h"
#include "sts-native-check.h"
#include "sts-native-layout.h"
#include "sts-overview.h"
#include "sts-process-tree.h"

G_STATIC_ASSERT(sizeof(StsOverview) == 4 + 2 * 4 * 2048);

enum { MAX_SECTIONS = 1 << 12, MAX_FORMAT_NAME = 64, MAX_TERMS = 256 };

typedef struct {
  const guint8 *at;
  gsize size;
} Span;

typedef struct {
  StsCapture *capture;
  StsSource *source;
  StsQueryContext *context;
  Span file;
  StsNativeHeader header;
  gboolean is_known; /* to be sound, so that only what is used need be read */
  const StsSection *sections;
  GPtrArray *memory;       /* GBytes: the columns that do not lie in the file */
  gboolean has_translated; /* some terms of the present group have other numbers in the file */
  char *flaw;              /* the first section that made no sense */
} Reader;

static gboolean refuse(Reader *self, const char *section) {
  if (!self->flaw)
    self->flaw = g_strdup(section);
  return FALSE;
}

/* Its address is NULL if the file has none. */
static Span find_section(const Reader *self, const char *name) {
  for (const StsSection *section = self->sections; section < self->sections + self->header.n_sections;
       section++)
    if (strncmp(section->name, name, sizeof section->name) == 0)
      return (Span){self->file.at + section->offset, section->size};
  return (Span){0};
}

static Span find_field(const Reader *self, const StsNativeGroup *group, const StsNativeField *field,
                       const char *suffix) {
  g_autofree char *name = sts_native_name_section(group, field, suffix);

  return find_section(self, name);
}

/* The next of a section's texts. NULL at its end, or at a text that is not sound, which is left in it. */
static const char *take_text(Span *texts) {
  const char *text = (const char *)texts->at, *end = texts->size > 0 ? memchr(text, '\0', texts->size) : NULL;

  if (!end || !g_utf8_validate_len(text, end - text, NULL))
    return NULL;
  *texts = (Span){(const guint8 *)end + 1, texts->size - (end + 1 - text)};
  return text;
}

static gboolean read_texts(Reader *self) {
  StsCapture *capture = self->capture;
  Span format = find_section(self, "format"), warnings = find_section(self, "warnings");
  Span strings = find_section(self, "strings"), arguments = find_section(self, "arguments");
  const char *text = take_text(&format);

  if (!text || strlen(text) > MAX_FORMAT_NAME)
    return refuse(self, "format");
  capture->format = g_intern_string(text);
  while ((text = take_text(&warnings)))
    g_ptr_array_add(capture->warnings, g_strdup(text));
  if (warnings.size > 0)
    return refuse(self, "warnings");
  for (StsStringId id = 0; (text = take_text(&strings)); id++)
    if (sts_strings_add(capture->strings, text) != id)
      return refuse(self, "strings");
  if (strings.size > 0)
    return refuse(self, "strings");
  sts_arguments_borrow(&capture->arguments, (const char *)arguments.at, arguments.size);
  return TRUE;
}

/* Terms are matched by name, so that the model is free to add and reorder them. The cells stay in the file
 * unless their numbers differ. */
static gboolean translate_terms(Reader *self, const StsNativeGroup *group, const StsNativeField *field,
                                Span *cells) {
  Span names = find_field(self, group, field, ".terms");
  guint8 ours[MAX_TERMS], *copy = NULL;
  guint32 n_terms = 0;
  const char *name;

  for (; n_terms < MAX_TERMS && (name = take_text(&names)); n_terms++) {
    int index = sts_terms_find(field->terms, name);
    ours[n_terms] = index >= 0 ? index : field->unknown_term;
    if (ours[n_terms] != n_terms && !copy && cells->size > 0) {
      self->has_translated = TRUE;
      cells->at = copy = g_memdup2(cells->at, cells->size);
      g_ptr_array_add(self->memory, g_bytes_new_take(copy, cells->size));
    }
  }
  /* A column that stays in the file is left to check_terms(). */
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

static guint8 find_highest(Span bytes) {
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

static void check_terms(Reader *self) {
  for (const StsNativeGroup *group = sts_native_tables; group->name; group++) {
    for (const StsNativeField *field = group->fields; field->name && !self->flaw; field++) {
      Span cells = field->terms ? find_field(self, group, field, "") : (Span){0};
      Span names = find_field(self, group, field, ".terms");
      guint n_terms = 0;

      while (n_terms < MAX_TERMS && take_text(&names))
        n_terms++;
      if (cells.size > 0 && find_highest(cells) >= n_terms)
        self->flaw = sts_native_name_section(group, field, "");
    }
  }
}

static gboolean add_objects(Reader *self, StsOwner owner, gsize count) {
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

static gboolean read_field(Reader *self, const StsNativeGroup *group, const StsNativeField *field) {
  StsCapture *capture = self->capture;
  Span cells = find_field(self, group, field, "");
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

static gboolean read_column(Reader *self, const StsNativeGroup *group, const StsNativeField *field) {
  Span cells = find_field(self, group, field, ""), present = find_field(self, group, field, ".present");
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
    cells = (Span){cells.at + size, cells.size - size};
  }
  return cells.size == 0;
}

static gboolean lend_tables(Reader *self, const StsNativeGroup *group) {
  Span counts = find_section(self, group->name);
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
static guint32 count_levels(Span starts, guint32 n_rows) {
  guint32 n_levels = 0;

  while (starts.at && n_levels < MIN(starts.size / sizeof(guint32), n_rows) &&
         ((const guint32 *)(gconstpointer)starts.at)[n_levels] < n_rows)
    n_levels++;
  return n_levels;
}

static gboolean lend_summary(Reader *self, const StsNativeGroup *group, const StsNativeSummary *summary,
                             Span cells) {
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
    cells = (Span){cells.at + size, cells.size - size};
  }
  return cells.size == 0;
}

/* A table has all of its summaries or none. Sums are laid out by the numbers of the writer's terms, so they
 * are of no use where ours differ. */
static gboolean read_summaries(Reader *self, const StsNativeGroup *group) {
  if (!group->summaries || self->has_translated)
    return TRUE;
  for (const StsNativeSummary *summary = group->summaries; summary->name; summary++) {
    g_autofree char *name = g_strconcat(group->name, ".", summary->name, NULL);
    Span cells = find_section(self, name);
    if (!cells.at && summary == group->summaries)
      return TRUE;
    if (!lend_summary(self, group, summary, cells))
      return refuse(self, name);
  }
  return TRUE;
}

static gboolean read_groups(Reader *self, const StsNativeGroup *groups) {
  gboolean are_tables = groups == sts_native_tables;

  for (const StsNativeGroup *group = groups; group->name; group++) {
    self->has_translated = FALSE;
    if (group->is_optional &&
        !(are_tables ? find_section(self, group->name) : find_field(self, group, group->fields, "")).at)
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

static void index_samples(StsCapture *capture) {
  const StsSamples *samples = &capture->samples;

  if (capture->threads->len == 0 || sts_capture_thread(capture, 0)->samples.table.borrowed)
    return;
  for (guint32 row = 0; row < samples->table.n_rows; row++)
    if (sts_is_thread(samples->thread[row]))
      sts_row_index_add(&sts_capture_thread(capture, samples->thread[row])->samples, row);
}

/* Older ranges have neither a count of events, nor a word on whether the whole had scheduling data. */
static void complete_range(StsCapture *capture) {
  sts_crop_count_events(capture);
  for (guint i = 0; i < capture->threads->len; i++)
    capture->is_cut_from_schedule |= sts_capture_thread(capture, i)->runs.table.n_rows > 0;
  if (capture->counts.context_switches == 0)
    capture->overview = NULL;
}

/* It is of no use where our terms differ from the writer's, as a thread's kind has a part in it. */
static void read_overview(Reader *self) {
  Span stored = find_section(self, "overview");

  if (!stored.at || self->memory->len > 0)
    return;
  if (stored.size != sizeof(StsOverview) ||
      !(self->is_known || sts_native_check_overview(self->capture, (gconstpointer)stored.at)))
    refuse(self, "overview");
  else
    self->capture->overview = (gconstpointer)stored.at;
}

static void keep_cells(Reader *self, gpointer cells) {
  if (cells)
    g_ptr_array_add(self->memory, g_bytes_new_with_free_func(cells, 0, sts_cells_free, cells));
}

/* An older file gets what its events allow. The new columns join tables that lie in the file. */
static void add_waits(Reader *self) {
  StsCapture *capture = self->capture;
  g_autoptr(StsVerdicts) verdicts = sts_verdicts_new(capture);

  sts_classify_waits(capture, verdicts, NULL);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    keep_cells(self, sts_capture_thread(capture, id)->runs.resource);
    keep_cells(self, sts_capture_thread(capture, id)->runs.wait_flags);
  }
}

/* An older file gets what today's have. */
static void complete(Reader *self) {
  if (self->capture->counts.events == 0)
    complete_range(self->capture);
  if (!self->capture->has_waits)
    add_waits(self);
  if (!find_section(self, "tasks").at)
    sts_classify_tasks(self->capture);
  if (!find_section(self, "processes.parent").at && sts_processes_link(self->capture, NULL))
    self->capture->overview = NULL;
  if (!find_section(self, "capture.has_goroutines").at)
    sts_classify_goroutines(self->capture);
}

static gboolean goes_on(const Reader *self) {
  return !self->flaw && sts_query_context_check(self->context, NULL);
}

static void report(gpointer data) {
  const Reader *self = data;

  sts_source_report_progress(self->source, sts_query_context_get_fraction(self->context), NULL);
}

/* Reads no row. */
static void read_outline(Reader *self) {
  if (read_texts(self) && read_groups(self, sts_native_objects) && read_groups(self, sts_native_tables) &&
      !self->is_known)
    self->flaw = sts_native_find_flawed_objects(self->capture);
}

static void show_preview(const Reader *self) {
  StsPreviewer previewer = sts_source_get_previewer(self->source);
  Span overview = find_section(self, "overview");

  if (previewer.show && self->file.size >= previewer.min_size && goes_on(self))
    previewer.show(sts_preview_new(self->capture,
                                   overview.size == sizeof(StsOverview) ? (gconstpointer)overview.at : NULL),
                   previewer.data);
}

/* Seals the capture, or finds a flaw. It takes nothing on trust from the checksum. */
static void read_rows(Reader *self) {
  if (!self->is_known)
    check_terms(self);
  if (!self->is_known && goes_on(self))
    self->flaw = sts_native_find_flawed_tables(self->capture, self->context);
  if (!goes_on(self))
    return;
  report(self);
  index_samples(self->capture);
  sts_native_seal(self->capture);
  if (!self->is_known)
    self->flaw = sts_native_find_wrong_summary(self->capture, self->context);
  report(self);
  if (goes_on(self))
    read_overview(self);
  if (goes_on(self))
    complete(self);
}

static gboolean fail(GError **error, const char *message) {
  g_set_error_literal(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED, message);
  return FALSE;
}

static gboolean verify_checksum(Reader *self, GError **error) {
  guint32 checksum = sts_checksum_compute(self->file.at + sizeof self->header,
                                          self->file.size - sizeof self->header, self->context, report, self);

  return sts_query_context_check(self->context, error) &&
         (checksum == self->header.checksum ||
          fail(error, _("The file is damaged: its checksum does not match")));
}

static gboolean read_directory(Reader *self, GError **error) {
  StsNativeHeader header = {0};

  memcpy(&header, self->file.at, MIN(self->file.size, sizeof header));
  if (header.version > STS_NATIVE_VERSION) {
    g_set_error(
        error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
        _("This is version %u of the Stallscope format, and Stallscope %s reads up to version %u; open "
          "it with a newer Stallscope"),
        header.version, STS_VERSION, STS_NATIVE_VERSION);
    return FALSE;
  }
  if (header.directory < sizeof header || header.directory > self->file.size ||
      header.n_sections > (self->file.size - header.directory) / sizeof(StsSection))
    return fail(error, _("The file is cut off: the list of its sections, at its end, is missing"));

  gboolean is_sound = header.version > 0 && header.directory % STS_NATIVE_ALIGNMENT == 0 &&
                      header.n_sections <= MAX_SECTIONS &&
                      header.directory + header.n_sections * sizeof(StsSection) == self->file.size;
  self->header = header;
  self->sections = (gconstpointer)(self->file.at + header.directory);
  for (gsize i = 0; is_sound && i < header.n_sections; i++)
    is_sound = self->sections[i].offset % STS_NATIVE_ALIGNMENT == 0 &&
               self->sections[i].offset <= header.directory &&
               self->sections[i].size <= header.directory - self->sections[i].offset;
  return is_sound || fail(error, _("The file is damaged: the list of its sections makes no sense"));
}

static gboolean detect(const char *head, gsize length) {
  return sts_head_starts_with(head, length, STS_NATIVE_MAGIC);
}

static gboolean read_file(Reader *self, GError **error) {
  const struct stat *status = sts_mapping_get_status(self->capture->file);

  if (!sts_query_context_check(self->context, error) || !read_directory(self, error))
    return FALSE;
  self->is_known = sts_checked_files_contain(status, self->header.checksum);
  read_outline(self);
  if (!self->is_known) {
    show_preview(self);
    if (!verify_checksum(self, error))
      return FALSE;
  }
  read_rows(self);
  if (self->flaw) {
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The file is damaged: its section “%s” makes no sense"), self->flaw);
    return FALSE;
  }
  if (!sts_query_context_check(self->context, error))
    return FALSE;
  if (!self->is_known && !sts_mapping_has_changed(self->capture->file))
    sts_checked_files_add(status, self->header.checksum);
  return TRUE;
}

static gboolean read_native(StsSource *source, StsImporter *importer, GError **error) {
  StsCapture *capture = sts_importer_get_capture(importer);
  g_autoptr(StsQueryContext) context = sts_query_context_new(sts_source_get_cancellable(source));
  Reader self = {capture, source, context,
                 .memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};

  capture->file = sts_source_read_whole(source);
  self.file.at = g_bytes_get_data(capture->file, &self.file.size);
  g_object_set_data_full(G_OBJECT(capture), "native-memory", self.memory, (GDestroyNotify)g_ptr_array_unref);
  /* All of it is read anyway, and as a copy it cannot change. */
  if (self.file.size < STS_WORTH_REMEMBERING)
    sts_mapping_detach(capture->file, sts_source_get_cancellable(source));
  gboolean is_read = read_file(&self, error);
  g_free(self.flaw);
  if (is_read)
    sts_importer_set_finished(importer);
  return is_read;
}

const StsFormat sts_native_format = {detect, read_native};
