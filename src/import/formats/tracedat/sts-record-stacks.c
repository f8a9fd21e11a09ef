#include "sts-record-stacks.h"

#include "sts-importer.h"

/* The file does not say where modules lie, so their functions are passed off as the kernel's own. */
void sts_record_stacks_set_kallsyms(StsSymbols *symbols, StsText text) {
  GString *plain = g_string_sized_new(sts_text_length(text) + 1);

  while (!sts_text_is_empty(text)) {
    StsText kept = sts_scan_until(&text, '[');
    g_string_append_len(plain, kept.at, (gssize)sts_text_length(kept));
    g_string_append_c(plain, '\n');
    sts_scan_until(&text, '\n');
  }
  sts_symbols_take_kallsyms(symbols, g_string_free(plain, FALSE));
}

/* File offsets are not saved. A file's mappings are listed together, and begin with its first byte. */
void sts_record_stacks_add_maps(StsSymbols *symbols, StsText text) {
  StsText last_path = sts_text_of("");
  guint64 pid, start, end, base = 0;

  if (!sts_scan_hex(&text, &pid) || pid > G_MAXINT32)
    return;
  sts_scan_until(&text, '\n');
  while (sts_scan_hex(&text, &start) && sts_scan_blanks(&text) && sts_scan_hex(&text, &end) &&
         sts_scan_blanks(&text)) {
    StsText path = sts_scan_until(&text, '\n');
    g_autofree char *terminated = g_strndup(path.at, sts_text_length(path));
    if (!sts_text_equal(path, last_path))
      base = start;
    last_path = path;
    /* Nor is it saved which mapping holds the code. An inode that no file has keeps each apart, so that
     * a file is checked against the one that frames lie in. */
    StsMapping mapping = {start, end - start, start - base, terminated, .inode = ~(start - base)};
    sts_symbols_map(symbols, (gint32)pid, &mapping);
  }
}

static guint32 load_field(const StsEventFormat *format, int slot, StsBinary record, guint32 fallback) {
  StsRecordField field = format->fields[slot];

  return field.size == 4 ? sts_binary_load(record.at + field.offset, 4, record.big_endian) : fallback;
}

void sts_record_stacks_name(StsSymbols *symbols, const StsEventFormat *format, StsBinary record,
                            guint word_size, GArray *frames) {
  StsBinary callers = sts_binary_from(record, format->fields[STS_STACK_CALLERS].offset);
  guint32 depth = load_field(format, STS_STACK_SIZE, record, STS_MAX_STACK_DEPTH);
  guint64 end_mark = word_size == 4 ? G_MAXUINT32 : G_MAXUINT64;
  gint32 pid = format->role == STS_FORMAT_KERNEL_STACK
                   ? STS_KERNEL_PID
                   : (gint32)(load_field(format, STS_STACK_PID, record, 0) & G_MAXINT32);

  for (guint32 i = 0; i < MIN(depth, STS_MAX_STACK_DEPTH); i++) {
    guint64 address = sts_binary_number(&callers, word_size);
    if (address == 0 || address == end_mark)
      return;
    sts_symbols_name(symbols, pid, address, i > 0, frames);
  }
}
