#include "sts-record-stacks.h"

#include "../sts-importer.h"

/* No function is this long, so a farther address lies in code that kallsyms does not list. */
enum { MAX_FUNCTION_SIZE = 1 << 20 };

typedef struct {
  guint64 address;
  const char *name; /* in kallsyms; ends at white space */
} Symbol;

struct _StsRecordStacks {
  StsCapture *capture;
  char *kallsyms;
  GArray *symbols;        /* NULL until a stack needs them */
  StsIdMap kernel_frames; /* address → StsFrameId */
  GArray *frames;
};

StsRecordStacks *sts_record_stacks_new(StsCapture *capture) {
  StsRecordStacks *self = g_new0(StsRecordStacks, 1);

  self->capture = capture;
  self->frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
  return self;
}

void sts_record_stacks_free(StsRecordStacks *self) {
  g_free(self->kallsyms);
  g_clear_pointer(&self->symbols, g_array_unref);
  sts_id_map_clear(&self->kernel_frames);
  g_array_unref(self->frames);
  g_free(self);
}

void sts_record_stacks_set_kallsyms(StsRecordStacks *self, StsText text) {
  g_clear_pointer(&self->symbols, g_array_unref);
  g_free(self->kallsyms);
  self->kallsyms = g_strndup(text.at, sts_text_length(text));
}

static int compare_addresses(gconstpointer left, gconstpointer right) {
  guint64 a = ((const Symbol *)left)->address, b = ((const Symbol *)right)->address;

  return (a > b) - (a < b);
}

/* Lines of "address type name". Without privileges every address is 0, and Arm's "$x" is no function. */
static GArray *parse_symbols(StsText text) {
  GArray *symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));

  while (!sts_text_is_empty(text)) {
    StsText line = sts_scan_until(&text, '\n');
    guint64 address;
    if (sts_scan_hex(&line, &address) && address != 0 && sts_text_length(line) > 3 &&
        strchr("tTwW", line.at[1]) && line.at[3] != '$')
      g_array_append_vals(symbols, &(Symbol){address, line.at + 3}, 1);
  }
  g_array_sort(symbols, compare_addresses);
  return symbols;
}

static StsStringId name_function(StsRecordStacks *self, guint64 address) {
  if (!self->symbols)
    self->symbols = parse_symbols(sts_text_of(self->kallsyms ? self->kallsyms : ""));
  const Symbol *symbols = (const Symbol *)self->symbols->data;
  guint low = 0, high = self->symbols->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (symbols[middle].address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0 || address - symbols[low - 1].address > MAX_FUNCTION_SIZE)
    return sts_strings_add(self->capture->strings, STS_UNKNOWN_FUNCTION);
  const char *name = symbols[low - 1].name;
  return sts_strings_add_len(self->capture->strings, name, strcspn(name, " \t\n"));
}

static StsFrameId kernel_frame(StsRecordStacks *self, guint64 address) {
  StsFrameId id = sts_id_map_get(&self->kernel_frames, address);

  if (id == STS_NO_ID) {
    StsFrame frame = {.function = name_function(self, address),
                      .module = sts_strings_add(self->capture->strings, "[kernel.kallsyms]"),
                      .origin = STS_FRAME_KERNEL};
    id = sts_stacks_add_frame(&self->capture->stacks, &frame);
    sts_id_map_set(&self->kernel_frames, address, id);
  }
  return id;
}

static StsFrameId user_frame(StsRecordStacks *self) {
  StsFrame frame = {.function = sts_strings_add(self->capture->strings, STS_UNKNOWN_FUNCTION)};

  return sts_stacks_add_frame(&self->capture->stacks, &frame);
}

StsStackId sts_record_stacks_add(StsRecordStacks *self, const StsEventFormat *format, StsBinary record,
                                 guint word_size) {
  StsRecordField size = format->fields[STS_STACK_SIZE];
  StsBinary callers = sts_binary_from(record, format->fields[STS_STACK_CALLERS].offset);
  guint64 depth = STS_MAX_STACK_DEPTH, end_mark = word_size == 4 ? G_MAXUINT32 : G_MAXUINT64;

  if (size.size == 4)
    depth = MIN(depth, sts_binary_load(record.at + size.offset, 4, record.big_endian));
  g_array_set_size(self->frames, 0);
  while (self->frames->len < depth) {
    guint64 address = sts_binary_number(&callers, word_size);
    if (address == 0 || address == end_mark)
      break;
    StsFrameId id = format->role == STS_FORMAT_KERNEL_STACK ? kernel_frame(self, address) : user_frame(self);
    g_array_append_val(self->frames, id);
  }
  return sts_stacks_add(&self->capture->stacks, STS_NO_STACK, (StsFrameId *)self->frames->data,
                        self->frames->len);
}
