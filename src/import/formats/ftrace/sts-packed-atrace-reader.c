/* The output of "atrace -z": a line "TRACE:", then ftrace text as a zlib stream. */
#include <glib/gi18n.h>

#include "sts-format.h"
#include "sts-ftrace-reader.h"
#include "sts-load-error.h"

enum { MAX_PREAMBLE = 1024, BLOCK_SIZE = 1 << 18 };

/* Moves to the stream. "adb shell" puts @n_returns carriage returns before every line feed, even there. */
static gboolean find_stream(StsText *text, guint *n_returns) {
  StsText start = {text->at, text->at + MIN(sts_text_length(*text), MAX_PREAMBLE)};

  if (!sts_scan_past(&start, "TRACE:"))
    return FALSE;
  for (*n_returns = 0; sts_scan_char(&start, '\r');)
    ++*n_returns;
  if (!sts_scan_char(&start, '\n') || sts_text_length(start) < 2)
    return FALSE;
  text->at = start.at;
  /* A zlib header is a multiple of 31. */
  return start.at[0] == 'x' && ('x' << 8 | (guint8)start.at[1]) % 31 == 0;
}

static gboolean is_packed_atrace(const char *head, gsize length) {
  guint n_returns;

  return find_stream(&(StsText){head, head + length}, &n_returns);
}

static StsText remove_returns(StsText text, guint n_returns, GString *clean) {
  while (!sts_text_is_empty(text)) {
    StsText line = sts_scan_until(&text, '\n');
    gboolean has_end = line.end < text.at;
    for (guint i = 0; has_end && i < n_returns; i++)
      line.end -= sts_text_ends_with(line, "\r");
    g_string_append_len(clean, line.at, (gssize)sts_text_length(line));
    if (has_end)
      g_string_append_c(clean, '\n');
  }
  return (StsText){clean->str, clean->str + clean->len};
}

static gboolean read_packed_atrace(StsSource *source, StsImporter *importer, GError **error) {
  g_autoptr(GBytes) bytes = sts_source_read_whole(source);
  g_autoptr(GString) clean = g_string_new(NULL);
  g_autoptr(GConverter) zlib = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB));
  g_autoptr(StsFtraceReader) reader = sts_ftrace_reader_new(importer);
  g_autoptr(StsLines) lines = sts_lines_new(importer, sts_ftrace_reader_read_line, reader);
  g_autofree char *block = g_malloc(BLOCK_SIZE);
  StsText packed = sts_text_of_bytes(bytes);
  GConverterResult status = G_CONVERTER_CONVERTED;
  guint n_returns = 0;

  if (find_stream(&packed, &n_returns) && n_returns > 0)
    packed = remove_returns(packed, n_returns, clean);
  for (StsText rest = packed; status == G_CONVERTER_CONVERTED;) {
    gsize n_read = 0, n_written = 0;
    /* Small steps, as what a failing step has unpacked is lost. */
    status = g_converter_convert(zlib, rest.at, MIN(sts_text_length(rest), 4096), block, BLOCK_SIZE,
                                 G_CONVERTER_NO_FLAGS, &n_read, &n_written, NULL);
    rest.at += n_read;
    sts_lines_feed(lines, (StsText){block, block + n_written});
    if (!sts_source_report_progress(source, sts_text_fraction(packed, rest.at), error))
      return FALSE;
  }

  if (status == G_CONVERTER_FINISHED) {
    sts_lines_finish(lines);
  } else if (sts_lines_have_events(lines)) {
    sts_importer_warn(importer, _("The compressed text is cut off or damaged. Only what could be unpacked is "
                                  "shown."));
  } else {
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The compressed text of this atrace capture is cut off or damaged before its first event"));
    return FALSE;
  }
  return sts_ftrace_reader_finish(reader, error);
}

const StsFormat sts_packed_atrace_format = {is_packed_atrace, read_packed_atrace};
