#include "sts-tracing-data.h"

#include <glib/gi18n.h>

#include "sts-load-error.h"
#include "sts-record-stacks.h"

struct _StsTracingData {
  StsStrings *strings;
  StsAbi abi;
  gboolean big_endian;
  guint word_size;
  GPtrArray *formats; /* by id */
  StsIdMap names;     /* tid → StsStringId */
  StsStacks *stacks;
  StsSymbols *symbols;
  GArray *frames;
};

StsTracingData *sts_tracing_data_new(StsCapture *capture) {
  StsTracingData *self = g_new0(StsTracingData, 1);

  self->strings = capture->strings;
  self->formats = g_ptr_array_new_with_free_func(g_free);
  self->stacks = &capture->stacks;
  self->frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
  return self;
}

void sts_tracing_data_free(StsTracingData *self) {
  g_ptr_array_unref(self->formats);
  sts_id_map_clear(&self->names);
  g_array_unref(self->frames);
  g_free(self);
}

void sts_tracing_data_set_machine(StsTracingData *self, const char *machine) {
  self->abi = sts_abi_from_machine(machine);
}

void sts_tracing_data_set_symbols(StsTracingData *self, StsSymbols *symbols) {
  self->symbols = symbols;
}

void sts_tracing_data_add_maps(StsTracingData *self, StsText text) {
  if (self->symbols)
    sts_record_stacks_add_maps(self->symbols, text);
}

guint sts_tracing_data_get_word_size(const StsTracingData *self) {
  return self->word_size;
}

gboolean sts_tracing_data_fail_in(const char *part, GError **error) {
  g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED, _("The file is cut off or damaged in its %s"),
              part);
  return FALSE;
}

gboolean sts_tracing_data_read_start(StsTracingData *self, StsBinary *bytes, StsTracingStart *start,
                                     GError **error) {
  StsText magic = sts_binary_text(sts_binary_take(bytes, strlen(STS_TRACING_MAGIC)));

  start->version = sts_binary_string(bytes);
  guint64 byte_order = sts_binary_number(bytes, 1);
  self->big_endian = bytes->big_endian = byte_order == 1;
  self->word_size = sts_binary_number(bytes, 1) == 4 ? 4 : 8;
  start->page_size = sts_binary_number(bytes, 4);
  if (bytes->failed || byte_order > 1 || !sts_text_is(magic, STS_TRACING_MAGIC))
    return sts_tracing_data_fail_in(_("header"), error);
  return TRUE;
}

/* The event header's description is the same in every kernel since 2.6.31. */
static void read_headers(StsTracingData *self, StsBinary *bytes) {
  StsRecordField commit;

  bytes->failed |= !sts_text_is(sts_binary_string(bytes), "header_page");
  if (sts_event_format_find_field(sts_binary_text(sts_binary_counted(bytes, 8)), "commit", &commit))
    self->word_size = commit.size == 4 ? 4 : 8;
  bytes->failed |= !sts_text_is(sts_binary_string(bytes), "header_event");
  sts_binary_counted(bytes, 8);
}

static void read_formats(StsTracingData *self, StsBinary *bytes) {
  for (guint32 left = sts_binary_number(bytes, 4); left > 0 && !bytes->failed; left--) {
    StsBinary text = sts_binary_counted(bytes, 8);
    StsEventFormat *format = text.failed ? NULL : sts_event_format_parse(sts_binary_text(text));
    if (!format)
      continue;
    if (format->id >= self->formats->len)
      g_ptr_array_set_size(self->formats, format->id + 1);
    g_free(self->formats->pdata[format->id]);
    self->formats->pdata[format->id] = format;
  }
}

static void read_systems(StsTracingData *self, StsBinary *bytes) {
  for (guint32 left = sts_binary_number(bytes, 4); left > 0 && !bytes->failed; left--) {
    sts_binary_string(bytes);
    read_formats(self, bytes);
  }
}

/* Lines of "tid name". */
static void read_names(StsTracingData *self, StsText text) {
  while (!sts_text_is_empty(text)) {
    StsText line = sts_scan_until(&text, '\n');
    gint32 tid;
    if (sts_scan_int(&line, &tid) && tid > 0 && sts_scan_char(&line, ' '))
      sts_id_map_set(&self->names, tid, sts_text_intern(line, self->strings));
  }
}

gboolean sts_tracing_data_read_part(StsTracingData *self, StsTracingPart part, StsBinary *bytes,
                                    GError **error) {
  static const char *const names[STS_N_TRACING_PARTS] = {
      N_("page header"),    N_("event formats"),  N_("event formats"),
      N_("kernel symbols"), N_("printk formats"), N_("thread names"),
  };

  switch (part) {
  case STS_TRACING_HEADERS:
    read_headers(self, bytes);
    break;
  case STS_TRACING_FTRACE_FORMATS:
    read_formats(self, bytes);
    break;
  case STS_TRACING_EVENT_FORMATS:
    read_systems(self, bytes);
    break;
  case STS_TRACING_KALLSYMS: {
    StsText text = sts_binary_text(sts_binary_counted(bytes, 4));
    if (self->symbols && !bytes->failed)
      sts_record_stacks_set_kallsyms(self->symbols, text);
    break;
  }
  case STS_TRACING_PRINTK_FORMATS: /* trace_printk() messages are not shown */
    sts_binary_counted(bytes, 4);
    break;
  case STS_TRACING_THREAD_NAMES:
    read_names(self, sts_binary_text(sts_binary_counted(bytes, 8)));
    break;
  case STS_N_TRACING_PARTS:
    g_assert_not_reached();
  }
  return !bytes->failed || sts_tracing_data_fail_in(_(names[part]), error);
}

gboolean sts_tracing_data_parse(StsTracingData *self, const guint8 *bytes, gsize length, GError **error) {
  StsBinary rest = {bytes, bytes + length};
  StsTracingStart start;

  if (!sts_tracing_data_read_start(self, &rest, &start, error))
    return FALSE;
  StsTracingPart end = sts_text_is(start.version, "0.5") ? STS_TRACING_THREAD_NAMES : STS_N_TRACING_PARTS;
  for (StsTracingPart part = 0; part < end; part++)
    if (!sts_tracing_data_read_part(self, part, &rest, error))
      return FALSE;
  return TRUE;
}

static StsRecordKind skip(StsDamage *damage, StsDamageKind kind) {
  damage->counts[kind]++;
  return STS_RECORD_SKIPPED;
}

static inline const StsEventFormat *find_format(const StsTracingData *self, const guint8 *record) {
  guint id = sts_binary_load(record, 2, self->big_endian);

  return id < self->formats->len ? self->formats->pdata[id] : NULL;
}

StsRecordKind sts_tracing_data_decode(const StsTracingData *self, const guint8 *record, gsize length,
                                      StsStrings *strings, StsDamage *damage, StsEvent *event) {
  if (length < 2)
    return skip(damage, STS_DAMAGE_UNREADABLE_RECORDS);
  const StsEventFormat *format = find_format(self, record);
  if (!format)
    return skip(damage, STS_DAMAGE_UNKNOWN_RECORDS);
  if (!sts_event_format_decode(format, record, length, self->big_endian,
                               &(StsTracedSystem){strings, self->abi}, event))
    return skip(damage, STS_DAMAGE_UNREADABLE_RECORDS);
  return format->role == STS_FORMAT_EVENT ? STS_RECORD_EVENT : STS_RECORD_STACK;
}

void sts_tracing_data_name_thread(const StsTracingData *self, StsEvent *event) {
  /* A switch has the thread's name in its fields. */
  if (event->type != STS_EVENT_SWITCH && event->name == STS_NO_STRING) {
    StsStringId name = sts_id_map_get(&self->names, event->tid);
    event->name = name == STS_NO_ID ? STS_NO_STRING : name;
  }
}

void sts_tracing_data_name_caller(StsTracingData *self, StsSymbols *symbols, StsEvent *event) {
  if (event->type != STS_EVENT_BLOCKED_REASON || event->blocked.caller == 0)
    return;
  g_array_set_size(self->frames, 0);
  /* A field that is declared signed has been extended. */
  guint64 address = self->word_size == 4 ? (guint32)event->blocked.caller : event->blocked.caller;
  sts_symbols_name(symbols, STS_KERNEL_PID, address, FALSE, self->frames);
  if (self->frames->len == 0)
    return;
  /* The kernel prints the symbol, and not what was inlined into it. */
  StsFrameId outermost = g_array_index(self->frames, StsFrameId, self->frames->len - 1);
  const StsFrame *frame = &g_array_index(self->stacks->frames, StsFrame, outermost);
  event->blocked.function = frame->unnamed ? STS_NO_STRING : frame->function;
}

StsStackId sts_tracing_data_add_stack(StsTracingData *self, const guint8 *record, gsize length) {
  g_array_set_size(self->frames, 0);
  sts_record_stacks_name(self->symbols, find_format(self, record),
                         (StsBinary){record, record + length, self->big_endian}, self->word_size,
                         self->frames);
  return sts_stacks_add(self->stacks, STS_NO_STACK, (StsFrameId *)self->frames->data, self->frames->len);
}
