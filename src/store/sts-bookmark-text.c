#include "sts-bookmark-text.h"

#include <glib/gi18n.h>

#define HEAD "Stallscope Bookmarks"

/* With the deleted ones, and those of other windows. */
enum { VERSION = 1, MAX_STORED = 10 * STS_MAX_BOOKMARKS };

static const char *const kind_names[STS_N_ELEMENT_KINDS] = {
    [STS_ELEMENT_NONE] = "range",
    [STS_ELEMENT_THREAD] = "thread",
    [STS_ELEMENT_RUN] = "run",
    [STS_ELEMENT_STALL] = "stall",
    [STS_ELEMENT_FILE_OPERATION] = "operation",
    [STS_ELEMENT_SWITCH] = "switch",
    [STS_ELEMENT_MARKER] = "marker",
    [STS_ELEMENT_COUNTER_VALUE] = "counter",
    [STS_ELEMENT_DISK_REQUEST] = "disk",
    [STS_ELEMENT_GPU_PACKET] = "gpu",
    [STS_ELEMENT_SAMPLE] = "sample",
    [STS_ELEMENT_TASK] = "task",
};

static void write_bookmark(GKeyFile *file, const StsBookmark *bookmark) {
  g_autofree char *group = g_strdup_printf("%016" G_GINT64_MODIFIER "x", bookmark->id);

  g_key_file_set_int64(file, group, "changed", bookmark->changed);
  if (bookmark->is_deleted) {
    g_key_file_set_boolean(file, group, "deleted", TRUE);
    return;
  }
  g_key_file_set_string(file, group, "note", bookmark->note);
  g_key_file_set_int64(file, group, "start", bookmark->range.start);
  g_key_file_set_int64(file, group, "end", bookmark->range.end);
  g_key_file_set_string(file, group, "kind", kind_names[bookmark->kind]);
  g_key_file_set_int64(file, group, "tid", bookmark->tid);
  g_key_file_set_int64(file, group, "core", bookmark->core);
  g_key_file_set_string(file, group, "track", bookmark->track);
  g_key_file_set_string(file, group, "name", bookmark->name);
}

GBytes *sts_bookmarks_write(const GArray *bookmarks) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  guint n_deleted = 0;
  gsize length;

  g_key_file_set_integer(file, HEAD, "version", VERSION);
  for (guint i = 0; i < bookmarks->len; i++)
    if (!sts_bookmarks_get(bookmarks, i)->is_deleted || n_deleted++ < MAX_STORED / 2)
      write_bookmark(file, sts_bookmarks_get(bookmarks, i));
  char *text = g_key_file_to_data(file, &length, NULL);
  return g_bytes_new_take(text, length);
}

static gboolean read_number(GKeyFile *file, const char *group, const char *key, gint64 limit,
                            gint64 *number) {
  g_autofree char *text = g_key_file_get_value(file, group, key, NULL);

  return text && g_ascii_string_to_signed(text, 10, -limit, limit, number, NULL);
}

static char *read_text(GKeyFile *file, const char *group, const char *key) {
  g_autoptr(GError) error = NULL;
  g_autofree char *text = g_key_file_get_string(file, group, key, &error);

  return error ? NULL : g_steal_pointer(&text);
}

/* One on a later version's kind of element is on that element's time. */
static StsElementKind read_kind(GKeyFile *file, const char *group) {
  g_autofree char *name = read_text(file, group, "kind");

  for (StsElementKind kind = 0; name && kind < STS_N_ELEMENT_KINDS; kind++)
    if (g_strcmp0(name, kind_names[kind]) == 0)
      return kind;
  return STS_ELEMENT_NONE;
}

static gboolean read_bookmark(GKeyFile *file, const char *group, const StsCapture *capture,
                              StsBookmark *self) {
  gint64 tid, core;

  if (!g_ascii_string_to_unsigned(group, 16, 0, G_MAXUINT64, &self->id, NULL) ||
      !read_number(file, group, "changed", STS_TIME_LIMIT, &self->changed))
    return FALSE;
  self->is_deleted = g_key_file_get_boolean(file, group, "deleted", NULL);
  if (self->is_deleted)
    return TRUE;
  self->note = read_text(file, group, "note");
  self->track = read_text(file, group, "track");
  self->name = read_text(file, group, "name");
  if (!self->note || g_utf8_strlen(self->note, -1) > STS_MAX_NOTE_CHARACTERS || !self->track || !self->name ||
      !read_number(file, group, "start", STS_TIME_LIMIT, &self->range.start) ||
      !read_number(file, group, "end", STS_TIME_LIMIT, &self->range.end) ||
      !read_number(file, group, "tid", G_MAXINT32, &tid) ||
      !read_number(file, group, "core", G_MAXINT32, &core))
    return FALSE;
  self->range = sts_range_intersect(self->range, capture->range);
  if (self->range.end < self->range.start)
    return FALSE;
  self->tid = (gint32)tid;
  self->core = (guint32)core;
  self->kind = read_kind(file, group);
  sts_bookmark_find_element(self, capture);
  return TRUE;
}

/* GKeyFile takes quadratic time over some shapes of text, which ours never has. */
static gboolean has_sound_size(const char *text, gsize length) {
  enum { MAX_LINES = 12 * MAX_STORED };
  gsize n_lines = 0;

  for (gsize i = 0; length <= STS_MAX_BOOKMARK_TEXT && i < length; i++)
    n_lines += text[i] == '\n';
  return n_lines > 0 && n_lines <= MAX_LINES;
}

GArray *sts_bookmarks_read(GBytes *text, const StsCapture *capture, GError **problem) {
  g_autoptr(GArray) bookmarks = sts_bookmarks_new();
  g_autoptr(GKeyFile) file = g_key_file_new();
  gsize length, n_groups = 0;
  const char *data = g_bytes_get_data(text, &length);
  gint64 version = 0;

  if (has_sound_size(data, length) && g_key_file_load_from_data(file, data, length, G_KEY_FILE_NONE, NULL))
    read_number(file, HEAD, "version", G_MAXINT32, &version);
  g_auto(GStrv) groups = version == VERSION ? g_key_file_get_groups(file, &n_groups) : NULL;
  for (gsize i = 0; i < MIN(n_groups, MAX_STORED); i++) {
    StsBookmark bookmark = {0};
    if (read_bookmark(file, groups[i], capture, &bookmark))
      g_array_append_val(bookmarks, bookmark);
    else
      sts_bookmark_clear(&bookmark);
  }
  if (version > VERSION)
    g_set_error(problem, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, _("They were written by a newer Stallscope"));
  else if (bookmarks->len + 1 != n_groups)
    g_set_error(problem, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _("They are damaged"));
  return sts_bookmarks_merge(bookmarks, NULL);
}
