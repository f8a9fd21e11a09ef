/* Splits a source into lines, and counts those that a reader cannot read. */
#pragma once

#include "sts-importer.h"
#include "sts-scan.h"
#include "sts-source.h"

#define STS_MAX_LINE_LENGTH (1 << 20)

typedef enum {
  STS_LINE_EVENT,
  STS_LINE_UNDERSTOOD, /* a header, a stack frame */
  STS_LINE_UNREADABLE,
} StsLineResult;

/* @line is not blank, and has no line end, trailing blanks, colour codes or byte order mark. */
typedef StsLineResult (*StsLineFunc)(StsText line, gpointer data);

static inline StsText sts_line_clean(StsText line) {
  sts_scan_literal(&line, STS_BYTE_ORDER_MARK);
  while (line.end > line.at && (line.end[-1] == '\r' || sts_is_blank(line.end[-1])))
    line.end--;
  return line;
}

/* Text comes in blocks, and a line may span them. A few unreadable lines above the first event, such as a
 * shell prompt, are no damage. */
typedef struct _StsLines StsLines;

StsLines *sts_lines_new(StsImporter *importer, StsLineFunc read_line, gpointer data);
void sts_lines_feed(StsLines *self, StsText block);

/* Feeds @part of a source that was read @whole, and reports the progress. FALSE if the load is cancelled. */
gboolean sts_lines_feed_part(StsLines *self, StsText part, StsText whole, StsSource *source, GError **error);

/* Counts a line that the caller has read itself. */
void sts_lines_note(StsLines *self, StsLineResult result);

/* Only counts the lines of @text. */
void sts_lines_skip(StsLines *self, StsText text);

gboolean sts_lines_have_events(const StsLines *self);

/* Reads a last line that is known to be whole. */
void sts_lines_end_line(StsLines *self);

/* Reads a last line that has no line end, and warns if that looks like a cut. */
void sts_lines_finish(StsLines *self);
void sts_lines_free(StsLines *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsLines, sts_lines_free)

/* How many of the first lines of @head @accepts. */
guint sts_lines_count(const char *head, gsize length, gboolean (*accepts)(StsText line));
