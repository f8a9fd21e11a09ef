#include "sts-save.h"

#include <errno.h>
#include <libdeflate.h>

#include "sts-bookmark-text.h"
#include "sts-checked-files.h"
#include "sts-crop.h"
#include "sts-mapping.h"
#include "sts-native-bookmarks.h"
#include "sts-overview.h"
#include "sts-replace.h"

enum { PIECE_SIZE = 1 << 24 };

typedef struct {
  const StsCapture *capture;
  GBytes *source; /* what the capture, or the whole that it is cut from, lies in */
  GCancellable *cancellable;
  const GArray *bookmarks;
  FILE *file;
  int failure; /* the first errno */
  guint64 size;
  guint32 checksum;
  GArray *sections;
  struct stat status;
} Writer;

static void put(Writer *self, const void *bytes, gsize size) {
  for (gsize done = 0; done < size && self->failure == 0; done += PIECE_SIZE) {
    gsize piece = MIN(size - done, PIECE_SIZE);
    if (g_cancellable_is_cancelled(self->cancellable))
      self->failure = ECANCELED;
    else if (fwrite((const guint8 *)bytes + done, 1, piece, self->file) != piece)
      self->failure = errno;
    self->checksum = libdeflate_crc32(self->checksum, (const guint8 *)bytes + done, piece);
  }
  self->size += size;
}

static void end_section(Writer *self) {
  if (self->sections->len > 0) {
    StsSection *last = &g_array_index(self->sections, StsSection, self->sections->len - 1);
    last->size = self->size - last->offset;
  }
  put(self, (char[STS_NATIVE_ALIGNMENT]){0}, -self->size % STS_NATIVE_ALIGNMENT);
}

static void begin_section(Writer *self, const char *name) {
  end_section(self);
  StsSection section = {.offset = self->size};
  g_strlcpy(section.name, name, sizeof section.name);
  g_array_append_val(self->sections, section);
}

static void begin_field(Writer *self, const StsNativeGroup *group, const StsNativeField *field,
                        const char *suffix) {
  g_autofree char *name = sts_native_name_section(group, field, suffix);

  begin_section(self, name);
}

static void put_text(Writer *self, const char *text) {
  put(self, text, strlen(text) + 1);
}

static void put_terms(Writer *self, const StsNativeGroup *group, const StsNativeField *field) {
  if (!field->terms)
    return;
  begin_field(self, group, field, ".terms");
  for (const StsTerm *term = field->terms; term->name; term++)
    put_text(self, term->name);
}

static void put_objects(Writer *self, const StsNativeGroup *group) {
  const StsCapture *capture = self->capture;

  for (const StsNativeField *field = group->fields; field->name; field++) {
    begin_field(self, group, field, "");
    for (guint32 i = 0; i < sts_native_count(capture, group->owner); i++) {
      gconstpointer value = G_STRUCT_MEMBER_P(sts_native_get(capture, group->owner, i), field->offset);
      if (field->cell == STS_CELL_NAME)
        put(self, &(StsStringId){sts_strings_find(capture->strings, *(const char *const *)value)},
            field->width);
      else
        put(self, value, field->width);
    }
    put_terms(self, group, field);
  }
}

static void put_column(Writer *self, const StsCapture *capture, const StsNativeGroup *group,
                       const StsNativeField *field) {
  guint32 n_tables = sts_native_count(capture, group->owner);

  if (field->sparse) {
    begin_field(self, group, field, ".present");
    for (guint32 i = 0; i < n_tables; i++)
      put(self,
          &(guint8){*sts_native_get_column(sts_native_get_table(capture, group, i), field->offset) != NULL},
          1);
  }
  begin_field(self, group, field, "");
  for (guint32 i = 0; i < n_tables; i++) {
    const StsTable *table = sts_native_get_table(capture, group, i);
    const guint8 *cells = *sts_native_get_column(table, field->offset);
    put(self, cells, cells ? (gsize)table->n_rows * field->width : 0);
  }
  put_terms(self, group, field);
}

static void put_summary(Writer *self, const StsNativeGroup *group, const StsNativeSummary *summary) {
  g_autofree char *name = g_strconcat(group->name, ".", summary->name, NULL);

  begin_section(self, name);
  for (guint32 i = 0; i < sts_native_count(self->capture, group->owner); i++) {
    const StsTable *table = sts_native_get_table(self->capture, group, i);
    put(self, *sts_native_get_column(table, summary->offset),
        sts_native_count_cells(table, summary) * summary->width);
  }
}

static void put_tables(Writer *self, const StsNativeGroup *group) {
  const StsCapture *capture = self->capture;

  begin_section(self, group->name);
  for (guint32 i = 0; i < sts_native_count(capture, group->owner); i++)
    put(self, &sts_native_get_table(capture, group, i)->n_rows, sizeof(guint32));
  for (const StsNativeField *field = group->fields; field->name; field++)
    put_column(self, capture, group, field);
  for (const StsNativeSummary *summary = group->summaries; summary && summary->name; summary++)
    put_summary(self, group, summary);
}

static void put_capture(Writer *self) {
  const StsCapture *capture = self->capture;

  begin_section(self, "format");
  put_text(self, capture->format);
  begin_section(self, "warnings");
  for (guint i = 0; i < capture->warnings->len; i++)
    put_text(self, g_ptr_array_index(capture->warnings, i));
  begin_section(self, "strings");
  for (StsStringId id = 0; id < sts_strings_count(capture->strings); id++)
    put_text(self, sts_capture_string(capture, id));
  begin_section(self, "arguments");
  put(self, capture->arguments.bytes, capture->arguments.list_start);
  for (const StsNativeGroup *group = sts_native_objects; group->name; group++)
    put_objects(self, group);
  for (const StsNativeGroup *group = sts_native_tables; group->name; group++)
    put_tables(self, group);
  /* A reader that tells scheduling data by the switches alone would find such an overview wrong. */
  if (capture->counts.context_switches > 0 || !capture->is_cut_from_schedule) {
    g_autofree StsOverview *overview = sts_overview_new(capture, capture->target);
    begin_section(self, "overview");
    put(self, overview, sizeof *overview);
  }
  if (self->bookmarks->len > 0) {
    g_autoptr(GBytes) text = sts_bookmarks_write(self->bookmarks);
    begin_section(self, STS_BOOKMARKS_SECTION);
    put(self, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
  }
  end_section(self);
}

static guint32 choose_version(const StsCapture *capture) {
  for (guint i = 0; i < capture->cores->len; i++)
    if (sts_core_has_lone_switches(sts_capture_core(capture, i)))
      return 2;
  return 1;
}

/* Returns an errno. */
static int write_file(FILE *file, gpointer data) {
  Writer *self = data;
  g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(StsSection));
  StsNativeHeader header = {STS_NATIVE_MAGIC, choose_version(self->capture)};

  self->file = file;
  self->sections = sections;
  put(self, &header, sizeof header);
  self->checksum = 0;
  put_capture(self);
  header.directory = self->size;
  header.n_sections = sections->len;
  put(self, sections->data, sections->len * sizeof(StsSection));
  header.checksum = self->checksum;
  if (self->failure != 0)
    return self->failure;
  if (sts_mapping_has_changed(self->source))
    return ESTALE;
  gboolean is_stored = fstat(fileno(file), &self->status) == 0 && fseek(self->file, 0, SEEK_SET) == 0 &&
                       fwrite(&header, sizeof header, 1, self->file) == 1;
  return is_stored ? 0 : errno;
}

static gboolean is_whole(const StsCapture *capture, StsRange range) {
  return range.start <= capture->range.start && range.end > capture->range.end;
}

/* An archive can have more in it than the capture. */
static gboolean is_bare_native(const char *path) {
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
  StsNativeHeader header;
  gboolean has_magic = file && fread(&header, sizeof header, 1, file) == 1 &&
                       memcmp(header.magic, STS_NATIVE_MAGIC, sizeof header.magic) == 0;

  if (file)
    (void)fclose(file);
  return has_magic;
}

gboolean sts_save_check_target(const StsCapture *capture, StsRange range, const char *path, GError **error) {
  return (capture->file && is_whole(capture, range) && is_bare_native(path)) ||
         sts_origin_check_target(capture, path, error);
}

gboolean sts_save(const StsCapture *capture, StsRange range, const char *path, GCancellable *cancellable,
                  GError **error) {
  return sts_save_with_bookmarks(capture, NULL, range, path, cancellable, error);
}

gboolean sts_save_with_bookmarks(const StsCapture *capture, const GArray *bookmarks, StsRange range,
                                 const char *path, GCancellable *cancellable, GError **error) {
  g_return_val_if_fail(range.start <= capture->range.end && range.end > capture->range.start, FALSE);

  g_autoptr(StsCapture) part = is_whole(capture, range) ? NULL : sts_crop(capture, range);
  g_autoptr(GArray) carried = sts_bookmarks_select(bookmarks, range);
  Writer writer = {part ? part : capture, capture->file, cancellable, carried};
  struct stat status;

  if (!sts_replace_for(path, sts_origin_get_audience(capture), write_file, &writer, error))
    return FALSE;
  if (stat(path, &status) == 0 && status.st_dev == writer.status.st_dev &&
      status.st_ino == writer.status.st_ino)
    sts_checked_files_add(&status, writer.checksum);
  return TRUE;
}
