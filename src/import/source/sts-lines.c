#include "sts-lines.h"

#include <glib/gi18n.h>

enum { MAX_PREAMBLE_LINES = 40, BYTES_PER_REPORT = 1 << 20 };

struct _StsLines {
  StsImporter *importer;
  StsLineFunc read_line;
  gpointer data;
  StsDamage *damage;
  guint64 number;
  gboolean past_preamble;
  GString *partial; /* the start of a line that the last block cut */
  GString *plain;   /* a line without its colours */
};

void sts_lines_note(StsLines *self, StsLineResult result) {
  self->number++;
  if (G_UNLIKELY(result == STS_LINE_UNREADABLE)) {
    sts_damage_add_line(self->damage, self->number);
  } else if (G_UNLIKELY(!self->past_preamble) && result == STS_LINE_EVENT) {
    self->past_preamble = TRUE;
    if (self->damage->counts[STS_DAMAGE_UNREADABLE_LINES] <= MAX_PREAMBLE_LINES)
      self->damage->counts[STS_DAMAGE_UNREADABLE_LINES] = 0;
  }
}

/* Where the code that @text begins with ends, or NULL: a colour is "ESC [ 1;31 m", and grep follows it with
 * "ESC [ K". */
static const char *skip_colour(StsText text) {
  if (!sts_scan_literal(&text, "\033["))
    return NULL;
  while (text.at < text.end && (sts_is_digit(*text.at) || *text.at == ';' || *text.at == ':'))
    text.at++;
  return sts_scan_char(&text, 'm') || sts_scan_char(&text, 'K') ? text.at : NULL;
}

/* The result can lie in @room. */
static inline StsText make_plain(StsText line, GString *room) {
  if (G_LIKELY(!memchr(line.at, '\033', sts_text_length(line))))
    return sts_line_clean(line);
  g_string_truncate(room, 0);
  while (line.at < line.end) {
    const char *end = skip_colour(line);
    if (end)
      line.at = end;
    else
      g_string_append_c(room, *line.at++);
  }
  return sts_line_clean((StsText){room->str, room->str + room->len});
}

static inline StsLineResult deliver(StsLines *self, StsText line) {
  line = make_plain(line, self->plain);
  StsLineResult result = sts_text_is_empty(line)                       ? STS_LINE_UNDERSTOOD
                         : sts_text_length(line) > STS_MAX_LINE_LENGTH ? STS_LINE_UNREADABLE
                                                                       : self->read_line(line, self->data);

  sts_lines_note(self, result);
  return result;
}

/* Keeps enough of an overlong line for it to be seen as one. */
static void carry(GString *partial, StsText text) {
  gsize room = 2 * (gsize)STS_MAX_LINE_LENGTH - partial->len;

  g_string_append_len(partial, text.at, (gssize)MIN(sts_text_length(text), room));
}

/* Editors drop a file's last line end, so its absence means a cut only if the line could go on. */
static gboolean has_natural_end(StsText line) {
  static const char *const last_fields[] = {"next_prio=", "target_cpu=", "CPU:"};

  if (strchr(")]\"", line.end[-1]) || sts_text_ends_with(line, " signaled"))
    return TRUE;
  line.end -= MIN(3, sts_text_length(line));
  for (gsize i = 0; i < G_N_ELEMENTS(last_fields); i++)
    if (sts_text_ends_with(line, last_fields[i]))
      return TRUE;
  return FALSE;
}

StsLines *sts_lines_new(StsImporter *importer, StsLineFunc read_line, gpointer data) {
  StsLines *self = g_new0(StsLines, 1);

  self->importer = importer;
  self->read_line = read_line;
  self->data = data;
  self->damage = sts_importer_get_damage(importer);
  self->partial = g_string_new(NULL);
  self->plain = g_string_new(NULL);
  return self;
}

void sts_lines_free(StsLines *self) {
  g_string_free(self->partial, TRUE);
  g_string_free(self->plain, TRUE);
  g_free(self);
}

void sts_lines_feed(StsLines *self, StsText block) {
  GString *partial = self->partial;

  for (const char *end; (end = memchr(block.at, '\n', sts_text_length(block))); block.at = end + 1) {
    if (G_LIKELY(partial->len == 0)) {
      deliver(self, (StsText){block.at, end});
      continue;
    }
    carry(partial, (StsText){block.at, end});
    deliver(self, (StsText){partial->str, partial->str + partial->len});
    g_string_truncate(partial, 0);
  }
  carry(partial, block);
}

gboolean sts_lines_feed_part(StsLines *self, StsText part, StsText whole, StsSource *source, GError **error) {
  while (!sts_text_is_empty(part)) {
    StsText block = {part.at, part.at + MIN(sts_text_length(part), BYTES_PER_REPORT)};
    sts_lines_feed(self, block);
    part.at = block.end;
    if (!sts_source_report_progress(source, sts_text_fraction(whole, part.at), error))
      return FALSE;
  }
  return TRUE;
}

void sts_lines_skip(StsLines *self, StsText text) {
  for (; text.at < text.end; text.at++)
    self->number += *text.at == '\n';
}

gboolean sts_lines_have_events(const StsLines *self) {
  return self->past_preamble;
}

void sts_lines_end_line(StsLines *self) {
  sts_lines_feed(self, sts_text_of("\n"));
  self->number--;
}

void sts_lines_finish(StsLines *self) {
  g_autoptr(GString) room = g_string_new(NULL);
  StsText last = make_plain((StsText){self->partial->str, self->partial->str + self->partial->len}, room);

  if (!sts_text_is_empty(last) && deliver(self, last) != STS_LINE_UNREADABLE && !has_natural_end(last))
    sts_importer_warn(self->importer, _("The file may be cut off: its last line, line %lu, has no line end."),
                      (gulong)self->number);
}

guint sts_lines_count(const char *head, gsize length, gboolean (*accepts)(StsText line)) {
  StsText rest = {head, head + length};
  g_autoptr(GString) room = g_string_new(NULL);
  guint count = 0;

  while (!sts_text_is_empty(rest)) {
    StsText line = make_plain(sts_scan_until(&rest, '\n'), room);
    count += !sts_text_is_empty(line) && accepts(line);
  }
  return count;
}
