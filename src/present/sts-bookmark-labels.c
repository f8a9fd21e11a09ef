#include "sts-bookmark-labels.h"

#include <glib/gi18n.h>

#include "sts-labels.h"

char *sts_bookmark_label_subject(const StsBookmark *self, const StsCapture *capture) {
  enum { MAX_NAME_CHARACTERS = 120 };
  StsElement element = self->element;

  if (element.kind == STS_ELEMENT_NONE)
    return g_strdup(_("Range"));
  StsThreadId thread = sts_element_thread(capture, element);
  const char *name = element.kind == STS_ELEMENT_COUNTER_VALUE ? self->track
                     : element.kind == STS_ELEMENT_THREAD      ? ""
                                                               : self->name;
  g_autofree char *start = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MAX_NAME_CHARACTERS));
  g_autofree char *shown = sts_label_text(start);
  g_autofree char *owner = sts_is_thread(thread) ? sts_label_thread(capture, thread) : NULL;

  return g_strconcat(_(sts_element_kinds[element.kind].title), *shown ? " · " : "", shown,
                     g_str_equal(start, name) ? "" : "…", owner ? " · " : NULL, owner, NULL);
}

char *sts_bookmark_label_time(const StsBookmark *self, const StsCapture *capture) {
  g_autofree char *start = sts_format_duration(self->range.start - capture->range.start);
  g_autofree char *length = sts_format_duration(sts_range_length(self->range));

  if (sts_range_length(self->range) == 0)
    return g_strdup_printf(_("at %s"), start);
  /* Translators: a duration, and the time at which it begins. */
  return g_strdup_printf(_("%s at %s"), length, start);
}

char *sts_bookmark_label_note(const StsBookmark *self) {
  GStrv lines = g_strsplit(self->note, "\n", -1);

  for (GStrv line = lines; *line; line++) {
    g_autofree char *raw = *line;
    *line = sts_label_text(raw);
  }
  char *note = g_strjoinv("\n", lines);
  g_strfreev(lines);
  return note;
}

char *sts_bookmark_label(const StsBookmark *self, const StsCapture *capture) {
  g_autofree char *line = g_strndup(self->note, strcspn(self->note, "\n"));

  return *line ? sts_label_text(line) : sts_bookmark_label_subject(self, capture);
}

char *sts_bookmark_describe(const StsBookmark *self, const StsCapture *capture) {
  g_autofree char *note = sts_bookmark_label_note(self), *time = sts_bookmark_label_time(self, capture);
  g_autofree char *subject = sts_bookmark_label_subject(self, capture);

  return g_strconcat(_("Bookmark"), "\n", note, *note ? "\n" : "", subject, " · ", time, NULL);
}
