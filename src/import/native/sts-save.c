#include "sts-save.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <zlib.h>

#include "sts-crop.h"
#include "sts-native-layout.h"

enum { PIECE_SIZE = 1 << 24 };

typedef struct {
  const StsCapture *capture;
  const StsCapture *whole; /* has the strings, stacks and arguments, which a part of it lacks */
  GCancellable *cancellable;
  FILE *file;
  int failure; /* the first errno */
  guint64 size;
  uLong checksum;
  GArray *sections;
} Writer;

static void put(Writer *self, const void *bytes, gsize size) {
  for (gsize done = 0; done < size && self->failure == 0; done += PIECE_SIZE) {
    gsize piece = MIN(size - done, PIECE_SIZE);
    if (g_cancellable_is_cancelled(self->cancellable))
      self->failure = ECANCELED;
    else if (fwrite((const guint8 *)bytes + done, 1, piece, self->file) != piece)
      self->failure = errno;
    self->checksum = crc32_z(self->checksum, (const guint8 *)bytes + done, piece);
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
  gboolean is_of_stacks = group->owner == STS_OWNER_FRAME || group->owner == STS_OWNER_MODULE;
  const StsCapture *capture = is_of_stacks ? self->whole : self->capture;

  for (const StsNativeField *field = group->fields; field->name; field++) {
    begin_field(self, group, field, "");
    for (guint32 i = 0; i < sts_native_count(capture, group->owner); i++) {
      gconstpointer value = G_STRUCT_MEMBER_P(sts_native_get(capture, group->owner, i), field->offset);
      if (field->cell == STS_CELL_NAME)
        put(self, &(StsStringId){sts_strings_find(self->whole->strings, *(const char *const *)value)},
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
  const StsCapture *capture = g_str_equal(group->name, "stacks") ? self->whole : self->capture;

  begin_section(self, group->name);
  for (guint32 i = 0; i < sts_native_count(capture, group->owner); i++)
    put(self, &sts_native_get_table(capture, group, i)->n_rows, sizeof(guint32));
  for (const StsNativeField *field = group->fields; field->name; field++)
    put_column(self, capture, group, field);
  for (const StsNativeSummary *summary = group->summaries; summary && summary->name; summary++)
    put_summary(self, group, summary);
}

static void put_capture(Writer *self) {
  const StsCapture *whole = self->whole;

  begin_section(self, "format");
  put_text(self, whole->format);
  begin_section(self, "warnings");
  for (guint i = 0; i < self->capture->warnings->len; i++)
    put_text(self, g_ptr_array_index(self->capture->warnings, i));
  begin_section(self, "strings");
  for (StsStringId id = 0; id < sts_strings_count(whole->strings); id++)
    put_text(self, sts_capture_string(whole, id));
  begin_section(self, "arguments");
  put(self, whole->arguments.bytes->str, whole->arguments.list_start);
  for (const StsNativeGroup *group = sts_native_objects; group->name; group++)
    put_objects(self, group);
  for (const StsNativeGroup *group = sts_native_tables; group->name; group++)
    put_tables(self, group);
  end_section(self);
}

/* Returns an errno. */
static int write_file(Writer *self) {
  g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(StsSection));
  StsNativeHeader header = {STS_NATIVE_MAGIC, STS_NATIVE_VERSION};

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
  gboolean is_stored = fseek(self->file, 0, SEEK_SET) == 0 &&
                       fwrite(&header, sizeof header, 1, self->file) == 1 && fflush(self->file) == 0 &&
                       fsync(fileno(self->file)) == 0;
  return is_stored ? 0 : errno;
}

/* g_file_replace() would write in place where the file has several names or its folder is not writable. */
static int replace_file(Writer *self, const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *temporary = g_build_filename(folder, ".stallscope-XXXXXX", NULL);
  int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
  struct stat old;

  if (fd < 0)
    return errno;
  if (stat(path, &old) == 0)
    fchmod(fd, old.st_mode & ACCESSPERMS);
  self->file = fdopen(fd, "wb");
  int failure = write_file(self);
  if (fclose(self->file) != 0 && failure == 0)
    failure = errno;
  if (failure == 0 && rename(temporary, path) != 0)
    failure = errno;
  if (failure != 0)
    g_unlink(temporary);
  return failure;
}

static gboolean fail(const char *path, GIOErrorEnum code, const char *cause, GError **error) {
  g_autofree char *name = g_filename_display_name(path);

  g_set_error(error, G_IO_ERROR, code, _("%s cannot be written: %s"), name, cause);
  return FALSE;
}

/* Saving through a symbolic link replaces the file that it leads to. */
static char *follow_links(const char *path) {
  char *real = realpath(path, NULL);

  return real ? real : g_strdup(path);
}

gboolean sts_save_check_path(const char *path, GError **error) {
  g_autofree char *real = follow_links(path);
  g_autofree char *folder = g_path_get_dirname(real);
  gboolean exists = g_file_test(path, G_FILE_TEST_EXISTS);

  if (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return fail(path, G_IO_ERROR_NOT_REGULAR_FILE, _("It is not a regular file"), error);
  if (g_access(folder, W_OK | X_OK) != 0 || (exists && g_access(path, W_OK) != 0))
    return fail(path, g_io_error_from_errno(errno), g_strerror(errno), error);
  return TRUE;
}

gboolean sts_save(const StsCapture *capture, StsRange range, const char *path, GCancellable *cancellable,
                  GError **error) {
  g_return_val_if_fail(range.start <= capture->range.end && range.end > capture->range.start, FALSE);

  if (!sts_save_check_path(path, error))
    return FALSE;
  gboolean is_whole = range.start <= capture->range.start && range.end > capture->range.end;
  g_autoptr(StsCapture) part = is_whole ? NULL : sts_crop(capture, range);
  g_autofree char *real = follow_links(path);
  int failure = replace_file(&(Writer){part ? part : capture, capture, cancellable}, real);

  return failure == 0 || fail(path, g_io_error_from_errno(failure), g_strerror(failure), error);
}

typedef struct {
  StsRange range;
  char path[];
} Order;

static void save_in_thread(GTask *task, gpointer capture, gpointer data, GCancellable *cancellable) {
  const Order *order = data;
  GError *error = NULL;

  if (sts_save(capture, order->range, order->path, cancellable, &error))
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

void sts_save_async(StsCapture *capture, StsRange range, const char *path, GCancellable *cancellable,
                    GAsyncReadyCallback callback, gpointer data) {
  g_autoptr(GTask) task = g_task_new(capture, cancellable, callback, data);
  gsize path_size = strlen(path) + 1;
  Order *order = g_malloc(sizeof *order + path_size);

  order->range = range;
  memcpy(order->path, path, path_size);
  g_task_set_source_tag(task, sts_save_async);
  g_task_set_task_data(task, order, g_free);
  /* A cancellation that comes after the file is in place is too late. */
  g_task_set_check_cancellable(task, FALSE);
  g_task_run_in_thread(task, save_in_thread);
}

gboolean sts_save_finish(GAsyncResult *result, GError **error) {
  g_return_val_if_fail(G_IS_TASK(result), FALSE);

  return g_task_propagate_boolean(G_TASK(result), error);
}
