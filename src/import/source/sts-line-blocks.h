/* Reads a source's lines on all cores. */
#pragma once

#include "sts-lines.h"

/* What a format's parser makes of a line. The format numbers its own kinds from STS_FIRST_LINE_KIND on. */
enum {
  STS_LINE_KIND_BLANK,
  STS_LINE_KIND_OTHER, /* is left to read_line */
  STS_LINE_KIND_FRAME,
  STS_FIRST_LINE_KIND,
};

/* What a format has worked out for the text of a frame's line. Starts zeroed. */
typedef struct {
  StsFrameId frames[2];
} StsFrameMemo;

/* Where the fields of the last line began: see sts_scan_foresee(). Starts zeroed. */
typedef struct {
  guint16 at[8];
} StsColumns;

/* Changes nothing. But where a field begins in the same @column of @line as in the last, the processor need
 * not wait for the fields before it, and so reads them all side by side. */
static inline void sts_scan_foresee(StsText *text, const char *line, guint16 *column) {
  gsize known = *column;
  const char *foreseen = line + known;

  __asm__("" : "+r"(known)); /* or else the compiler would see that both places are one */
  if (G_LIKELY((gsize)(text->at - line) == known))
    text->at = foreseen;
  else
    *(volatile guint16 *)column = text->at - line;
}

/* Taking what parse() made of a line must do the same as read_line. */
typedef struct {
  StsLineFunc read_line;

  /* On any thread, and knowing nothing of other lines. Fills in @event for the format's own kinds. */
  guint (*parse)(StsText line, StsStrings *strings, StsColumns *columns, StsEvent *event);
  StsLineResult (*take_event)(guint kind, const StsEvent *event, gpointer data);
  StsLineResult (*take_frame)(StsText line, StsFrameMemo *memo, gpointer data);
} StsLineFormat;

void sts_line_blocks_read(StsSource *source, StsImporter *importer, const StsLineFormat *format,
                          gpointer data);
