/* systrace's HTML page: a viewer, with the capture in script elements. */
#include <glib/gi18n.h>

#include "sts-format.h"
#include "sts-ftrace-reader.h"
#include "sts-json-reader.h"
#include "sts-load-error.h"

typedef enum {
  BLOCK_FTRACE,
  BLOCK_QUOTED_FTRACE, /* a JavaScript string, in the oldest pages */
  BLOCK_PROCESSES,
  BLOCK_JSON,
  BLOCK_OTHER_DATA,
  BLOCK_NO_DATA,
} BlockKind;

typedef struct {
  StsText text;
  BlockKind kind;
  gboolean is_cut;
} Block;

typedef struct {
  StsFtraceReader *ftrace;
  gboolean is_quoted, past_quote;
} Reader;

static gboolean starts_without_case(StsText text, const char *prefix) {
  return sts_text_length(text) >= strlen(prefix) && g_ascii_strncasecmp(text.at, prefix, strlen(prefix)) == 0;
}

/* Browsers put a comment first when they save a page. */
static gboolean is_html(const char *head, gsize length) {
  StsText text = sts_head_skip_space(head, length);

  if (sts_text_starts_with(text, "<!--") && sts_scan_past(&text, "-->"))
    text = sts_head_skip_space(text.at, sts_text_length(text));
  return starts_without_case(text, "<!doctype html") || starts_without_case(text, "<html");
}

static const char *find(StsText text, const char *needle) {
  return memmem(text.at, sts_text_length(text), needle, strlen(needle));
}

/* Other statements can come before the string. The viewer's own code can name the variable too, but gives it
 * no trace. */
static gboolean find_quoted_ftrace(StsText *body) {
  for (StsText rest = *body; (rest.at = find(rest, "linuxPerfData"));) {
    rest.at += strlen("linuxPerfData");
    sts_scan_blanks(&rest);
    if (!sts_scan_char(&rest, '='))
      continue;
    sts_scan_blanks(&rest);
    if (sts_scan_char(&rest, '"') && (sts_text_starts_with(rest, "\\") || sts_text_starts_with(rest, "#"))) {
      body->at = rest.at;
      return TRUE;
    }
  }
  return FALSE;
}

static BlockKind classify(StsText tag, StsText *body) {
  StsText start = sts_head_skip_space(body->at, sts_text_length(*body));

  if (!find(tag, "trace-data") && !find(tag, "viewer-data"))
    return find_quoted_ftrace(body) ? BLOCK_QUOTED_FTRACE : BLOCK_NO_DATA;
  if (sts_text_is_empty(start))
    return BLOCK_NO_DATA;
  if (sts_text_starts_with(start, "PROCESS DUMP"))
    return BLOCK_PROCESSES;
  if (*start.at == '{' || *start.at == '[')
    /* systrace adds a log of its own work, on the clock of the computer that it ran on. */
    return find(start, "\"clock-domain\": \"SYSTRACE\"") ? BLOCK_NO_DATA : BLOCK_JSON;
  return sts_ftrace_detect(body->at, MIN(sts_text_length(*body), 1 << 16)) ? BLOCK_FTRACE : BLOCK_OTHER_DATA;
}

static GArray *find_blocks(StsText page) {
  GArray *blocks = g_array_new(FALSE, FALSE, sizeof(Block));

  while ((page.at = find(page, "<script"))) {
    StsText tag = sts_scan_until(&page, '>');
    const char *end = find(page, "</script>");
    Block block = {{page.at, end ? end : page.end}, .is_cut = !end};
    page.at = block.text.end;
    block.kind = classify(tag, &block.text);
    if (block.kind != BLOCK_NO_DATA)
      g_array_append_val(blocks, block);
  }
  return blocks;
}

/* Two tables from ps, "USER PID PPID …" for the processes and "USER PID TID CMD" for the threads. */
static void read_processes(StsImporter *importer, StsText text) {
  StsStrings *strings = sts_importer_get_capture(importer)->strings;
  gboolean in_threads = FALSE, in_processes = FALSE;

  while (!sts_text_is_empty(text)) {
    StsText line = sts_text_trim(sts_scan_until(&text, '\n'));
    gint32 pid, other;
    if (sts_text_is(sts_scan_word(&line), "USER")) {
      in_threads = sts_text_find(line, " TID ") != NULL;
      in_processes = !in_threads && sts_text_find(line, " PPID ") != NULL;
    } else if (sts_scan_blanks(&line) && sts_scan_int(&line, &pid) && sts_scan_blanks(&line) &&
               sts_scan_int(&line, &other) && sts_scan_blanks(&line)) {
      if (in_threads)
        sts_importer_describe_thread(importer, other, pid, sts_text_intern(line, strings));
      else if (in_processes)
        sts_importer_describe_parent(importer, pid, other);
    }
  }
}

/* In a string, each line ends in "\n\" and the last in a quote. */
static StsLineResult read_line(StsText line, gpointer data) {
  Reader *self = data;

  if (!self->is_quoted)
    return sts_ftrace_reader_read_line(line, self->ftrace);
  if (self->past_quote)
    return STS_LINE_UNDERSTOOD;
  self->past_quote = sts_text_ends_with(line, "\";");
  line.end -= self->past_quote ? 2 : sts_text_ends_with(line, "\\");
  line.end -= sts_text_ends_with(line, "\\n") ? 2 : 0;
  line.end = sts_text_trim(line).end;
  return sts_text_is_empty(line) ? STS_LINE_UNDERSTOOD : sts_ftrace_reader_read_line(line, self->ftrace);
}

static gboolean read_systrace(StsSource *source, StsImporter *importer, GError **error) {
  g_autoptr(GBytes) bytes = sts_source_read_whole(source);
  StsText page = sts_text_of_bytes(bytes);
  g_autoptr(GArray) blocks = find_blocks(page);
  g_autoptr(StsFtraceReader) ftrace = sts_ftrace_reader_new(importer);
  Reader self = {ftrace};
  g_autoptr(StsLines) lines = sts_lines_new(importer, read_line, &self);
  const char *position = page.at;
  const Block *json = NULL;
  gulong n_skipped = 0;

  for (guint i = 0; i < blocks->len; i++)
    if (g_array_index(blocks, Block, i).kind == BLOCK_PROCESSES)
      read_processes(importer, g_array_index(blocks, Block, i).text);
  for (guint i = 0; i < blocks->len; i++) {
    const Block *block = &g_array_index(blocks, Block, i);
    n_skipped += block->kind == BLOCK_OTHER_DATA || block->kind == BLOCK_JSON;
    if (!json && block->kind == BLOCK_JSON)
      json = block;
    if (block->is_cut)
      sts_importer_warn(importer, _("The page is cut off. Only what comes before that is shown."));
    if (block->kind != BLOCK_FTRACE && block->kind != BLOCK_QUOTED_FTRACE)
      continue;
    self = (Reader){ftrace, .is_quoted = block->kind == BLOCK_QUOTED_FTRACE};
    sts_lines_skip(lines, (StsText){position, block->text.at});
    if (!sts_lines_feed_part(lines, block->text, page, source, error))
      return FALSE;
    if (!block->is_cut)
      sts_lines_end_line(lines);
    position = block->text.end;
  }

  /* Each block has its own clock, so JSON is not mixed with anything else. */
  if (position == page.at && json) {
    sts_trace_json_read_text(json->text, importer);
    n_skipped--;
  } else if (position == page.at) {
    g_set_error_literal(
        error, STS_LOAD_ERROR, n_skipped > 0 ? STS_LOAD_ERROR_UNSUPPORTED : STS_LOAD_ERROR_FOREIGN,
        n_skipped > 0
            ? _("This page holds no ftrace text; take its data out with catapult's html2trace")
            : _("This HTML page holds no capture: it is no systrace, or is cut off before its data"));
    return FALSE;
  }
  if (n_skipped > 0)
    sts_importer_warn(importer,
                      ngettext("%lu block of the page is not ftrace text, and was skipped.",
                               "%lu blocks of the page are not ftrace text, and were skipped.", n_skipped),
                      n_skipped);
  if (!sts_ftrace_reader_finish(ftrace, error))
    return FALSE;
  sts_importer_get_capture(importer)->format = "systrace";
  return TRUE;
}

const StsFormat sts_systrace_format = {is_html, read_systrace};
