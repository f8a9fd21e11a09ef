#include "sts-line-blocks.h"

#include "sts-job-strings.h"
#include "sts-source-blocks.h"

typedef struct {
  const StsLineFormat *format;
  gpointer data;
  StsLines *lines;
  StsStrings *strings;
} Reader;

typedef struct {
  guint32 start, end; /* in the block */
  guint32 kind;
  StsStringId frame_text;
} Line;

/* The lines that begin and end within one block. */
typedef struct {
  const StsLineFormat *format;
  StsText whole_lines;
  Line *lines;
  StsEvent *events;
  gsize n_lines, n_events, capacity;
  StsJobStrings strings;
  StsJobStrings frame_texts; /* only numbered, never adopted */
  GArray *memos;             /* StsFrameMemo, by frame text */
} Parser;

static gpointer new_parser(gpointer data) {
  Parser *self = g_new0(Parser, 1);

  self->format = ((Reader *)data)->format;
  self->memos = g_array_new(FALSE, TRUE, sizeof(StsFrameMemo));
  return self;
}

static void free_parser(gpointer parser) {
  Parser *self = parser;

  g_free(self->lines);
  g_free(self->events);
  sts_job_strings_clear(&self->strings);
  sts_job_strings_clear(&self->frame_texts);
  g_array_unref(self->memos);
  g_free(self);
}

static void grow(Parser *self) {
  self->capacity = MAX(256, 2 * self->capacity);
  self->lines = g_renew(Line, self->lines, self->capacity);
  self->events = g_renew(StsEvent, self->events, self->capacity);
}

static void parse_block(gpointer parser, StsText block) {
  Parser *self = parser;
  StsText rest = block;
  gsize n_lines = 0, n_events = 0;
  StsColumns columns = {0};

  sts_job_strings_prepare(&self->strings);
  if (sts_job_strings_prepare(&self->frame_texts))
    g_array_set_size(self->memos, 0);
  /* Coloured text is left to StsLines, which cleans it. */
  if (G_UNLIKELY(memchr(block.at, '\033', sts_text_length(block))))
    rest.at = rest.end;
  sts_scan_until(&rest, '\n');
  self->whole_lines.at = rest.at;
  for (const char *end; (end = memchr(rest.at, '\n', sts_text_length(rest))); rest.at = end + 1) {
    if (G_UNLIKELY(n_lines == self->capacity))
      grow(self);
    __builtin_prefetch(&self->events[n_events] + 8, 1);
    StsText text = sts_line_clean((StsText){rest.at, end});
    guint kind = sts_text_is_empty(text)
                     ? STS_LINE_KIND_BLANK
                     : self->format->parse(text, self->strings.pool, &columns, &self->events[n_events]);
    n_events += kind >= STS_FIRST_LINE_KIND;
    self->lines[n_lines++] =
        (Line){text.at - block.at, text.end - block.at, kind,
               kind == STS_LINE_KIND_FRAME ? sts_text_intern(text, self->frame_texts.pool) : STS_NO_STRING};
  }
  self->whole_lines.end = rest.at;
  self->n_lines = n_lines;
  self->n_events = n_events;
  g_array_set_size(self->memos, sts_strings_count(self->frame_texts.pool));
}

static void take_block(gpointer parser, StsText block, gpointer data) {
  Parser *self = parser;
  Reader *reader = data;
  const StsLineFormat *format = reader->format;
  StsEvent *event = self->events;

  sts_lines_feed(reader->lines, (StsText){block.at, self->whole_lines.at});
  sts_job_strings_adopt(&self->strings, reader->strings);
  /* In a loop of its own, the processor waits for many ids at once. */
  for (gsize i = 0; i < self->n_events; i++)
    sts_job_strings_translate(&self->strings, &self->events[i]);
  for (gsize i = 0; i < self->n_lines; i++) {
    const Line *line = &self->lines[i];
    StsText text = {block.at + line->start, block.at + line->end};
    StsLineResult result = STS_LINE_UNDERSTOOD;

    if (line->kind >= STS_FIRST_LINE_KIND) {
      result = format->take_event(line->kind, event++, reader->data);
    } else if (line->kind == STS_LINE_KIND_FRAME) {
      result =
          format->take_frame(text, &g_array_index(self->memos, StsFrameMemo, line->frame_text), reader->data);
    } else if (line->kind == STS_LINE_KIND_OTHER) {
      result = format->read_line(text, reader->data);
    }
    sts_lines_note(reader->lines, result);
  }
  sts_lines_feed(reader->lines, (StsText){self->whole_lines.end, block.end});
}

void sts_line_blocks_read(StsSource *source, StsImporter *importer, const StsLineFormat *format,
                          gpointer data) {
  static const StsBlockReader block_reader = {new_parser, free_parser, parse_block, take_block};
  g_autoptr(StsLines) lines = sts_lines_new(importer, format->read_line, data);
  Reader reader = {format, data, lines, sts_importer_get_capture(importer)->strings};

  sts_blocks_read(source, &block_reader, &reader);
  if (!sts_source_get_failure(source))
    sts_lines_finish(lines);
}
