#include "sts-event-format.h"
#include "sts-tracepoint-table.h"

/* Hard, soft and non-maskable. */
enum { INTERRUPT_FLAGS = 0x08 | 0x10 | 0x40 };

typedef struct {
  StsText name;
  StsRecordField field;
  guint64 n_elements; /* 0 unless it is an array of known length */
} Declaration;

static gboolean scan_property(StsText *line, const char *key, guint64 *value) {
  return sts_scan_past(line, key) && sts_scan_unsigned(line, value) && *value <= G_MAXUINT16;
}

static StsFieldLayout find_layout(StsText type, gboolean is_array, guint size, gboolean is_signed) {
  if (sts_text_starts_with(type, "__data_loc"))
    return size == 4 ? STS_LAYOUT_LOCATED_TEXT : STS_LAYOUT_NONE;
  if (sts_text_starts_with(type, "__rel_loc"))
    return size == 4 ? STS_LAYOUT_RELATIVE_TEXT : STS_LAYOUT_NONE;
  if (size == 0)
    return STS_LAYOUT_LAST_TEXT;
  if (is_array || size > 8 || (size & (size - 1)) != 0)
    return STS_LAYOUT_TEXT;
  return is_signed ? STS_LAYOUT_SIGNED : STS_LAYOUT_UNSIGNED;
}

/* "field:char prev_comm[16]; offset:8; size:16; signed:1;" */
static gboolean parse_declaration(StsText line, Declaration *declaration) {
  guint64 offset, size, is_signed = FALSE;

  sts_scan_blanks(&line);
  if (!sts_scan_literal(&line, "field:"))
    return FALSE;
  StsText type = sts_text_trim(sts_scan_until(&line, ';'));
  const char *bracket = sts_text_ends_with(type, "]") ? sts_text_find_last(type, '[') : NULL;
  if (!scan_property(&line, "offset:", &offset) || !scan_property(&line, "size:", &size))
    return FALSE;
  scan_property(&line, "signed:", &is_signed);

  *declaration = (Declaration){0};
  if (bracket) {
    sts_scan_unsigned(&(StsText){bracket + 1, type.end}, &declaration->n_elements);
    type.end = bracket;
  }
  const char *name = type.end;
  while (name > type.at && (g_ascii_isalnum(name[-1]) || name[-1] == '_'))
    name--;
  declaration->name = (StsText){name, type.end};
  declaration->field =
      (StsRecordField){offset, size, find_layout(type, bracket != NULL, size, is_signed != 0)};
  return TRUE;
}

static gboolean next_declaration(StsText *text, Declaration *declaration) {
  while (!sts_text_is_empty(*text))
    if (parse_declaration(sts_scan_until(text, '\n'), declaration))
      return TRUE;
  return FALSE;
}

gboolean sts_event_format_find_field(StsText text, const char *name, StsRecordField *field) {
  Declaration declaration;

  while (next_declaration(&text, &declaration)) {
    if (sts_text_is(declaration.name, name)) {
      *field = declaration.field;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean is_number(StsRecordField field) {
  return field.layout == STS_LAYOUT_SIGNED || field.layout == STS_LAYOUT_UNSIGNED;
}

static void require(StsEventFormat *self, StsRecordField field) {
  self->min_size = MAX(self->min_size, (guint)field.offset + field.size);
}

static void bind_slot(StsEventFormat *self, int slot, StsRecordField field) {
  if (slot == STS_NO_SLOT)
    return;
  self->fields[slot] = field;
  self->n_fields = MAX(self->n_fields, (guint)slot + 1);
  require(self, field);
}

static void bind_raw_arguments(StsEventFormat *self, int slot, const Declaration *array) {
  guint size = array->n_elements >= 3 ? array->field.size / array->n_elements : 0;

  for (int i = 0; (size == 4 || size == 8) && i < 3; i++)
    bind_slot(self, slot + i, (StsRecordField){array->field.offset + i * size, size, STS_LAYOUT_UNSIGNED});
}

static void choose_meaning(StsEventFormat *self, StsText name) {
  static const StsEventClass stack = {.fields = {"caller", "size", "tgid"}};

  if (sts_text_is(name, "kernel_stack") || sts_text_is(name, "user_stack")) {
    self->role = sts_text_is(name, "user_stack") ? STS_FORMAT_USER_STACK : STS_FORMAT_KERNEL_STACK;
    self->tracepoint = (StsTracepoint){.class = &stack};
  } else {
    self->tracepoint = sts_tracepoint_describe(name);
  }
}

static void bind_field(StsEventFormat *self, Declaration *declaration, int *position) {
  int slot = sts_tracepoint_next_slot(&self->tracepoint, declaration->name, !is_number(declaration->field),
                                      position);

  if (slot != STS_NO_SLOT && declaration->n_elements > 0 && sts_text_is(declaration->name, "args")) {
    bind_raw_arguments(self, slot, declaration);
    return;
  }
  /* A stack has as many callers as its record has room for, whatever is declared. */
  if (self->role != STS_FORMAT_EVENT && slot == STS_STACK_CALLERS)
    declaration->field = (StsRecordField){declaration->field.offset, 0, STS_LAYOUT_NONE};
  bind_slot(self, slot, declaration->field);
}

static gboolean find_plain_layout(const StsEventFormat *self, StsPlainLayout *layout) {
  const StsEventClass *class = self->tracepoint.class;

  for (guint slot = 0; slot < self->n_fields; slot++) {
    StsRecordField field = self->fields[slot];
    if (is_number(field) && field.size >= 4)
      layout->has_number |= 1U << slot;
    else if (field.layout == STS_LAYOUT_TEXT && field.size == STS_COMM_SIZE)
      layout->has_text |= 1U << slot;
    else if (field.layout != STS_LAYOUT_NONE)
      return FALSE;
    layout->offsets[slot] = field.offset;
  }
  return class && class->read_plain && self->tid.size == 4 && self->flags.size == 1 &&
         self->min_size >= STS_COMM_SIZE &&
         sts_event_class_is_satisfied(class, layout->has_number | layout->has_text);
}

StsEventFormat *sts_event_format_parse(StsText text) {
  Declaration declaration;
  guint64 id;
  int position = 0;

  if (!sts_scan_literal(&text, "name: "))
    return NULL;
  StsText name = sts_scan_until(&text, '\n');
  if (!scan_property(&text, "ID: ", &id))
    return NULL;

  StsEventFormat *self = g_malloc0(sizeof *self + sts_text_length(name) + 1);
  self->id = id;
  memcpy(self->name, name.at, sts_text_length(name));
  choose_meaning(self, name);
  while (next_declaration(&text, &declaration)) {
    if (!sts_scan_literal(&declaration.name, "common_"))
      bind_field(self, &declaration, &position);
    else if (is_number(declaration.field) && sts_text_is(declaration.name, "flags"))
      self->flags = declaration.field;
    else if (is_number(declaration.field) && sts_text_is(declaration.name, "pid"))
      self->tid = declaration.field;
  }
  require(self, self->flags);
  require(self, self->tid);
  self->is_plain = find_plain_layout(self, &self->plain);
  return self;
}

static inline guint64 load_number(StsRecordField field, StsBinary record) {
  guint64 number = sts_binary_load(record.at + field.offset, field.size, record.big_endian);
  guint unused_bits = 64 - 8 * field.size;

  return field.layout == STS_LAYOUT_SIGNED ? (guint64)((gint64)(number << unused_bits) >> unused_bits)
                                           : number;
}

static inline StsBinary locate_text(StsRecordField field, StsBinary record) {
  guint64 offset = field.offset, size = field.size;

  if (field.layout == STS_LAYOUT_LAST_TEXT) {
    size = sts_binary_left(&record) - offset;
  } else if (field.layout != STS_LAYOUT_TEXT) {
    guint32 location = load_number(field, record);
    offset = (location & 0xffff) + (field.layout == STS_LAYOUT_RELATIVE_TEXT ? offset + size : 0);
    size = location >> 16;
  }
  record = sts_binary_from(record, offset);
  return sts_binary_take(&record, size);
}

static inline StsContext to_context(guint64 flags) {
  return flags & INTERRUPT_FLAGS ? STS_CONTEXT_INTERRUPT : STS_CONTEXT_THREAD;
}

G_GNUC_NO_INLINE static gboolean decode_fields(const StsEventFormat *self, const guint8 *bytes, gsize length,
                                               gboolean big_endian, const StsTracedSystem *system,
                                               StsEvent *event) {
  StsBinary record = {bytes, bytes + length, big_endian};
  StsSlots slots;

  if (self->tid.size > 0)
    event->tid = MAX((gint32)load_number(self->tid, record), STS_NO_TID);
  if (self->flags.size > 0)
    event->context = to_context(load_number(self->flags, record));

  if (self->tracepoint.type == STS_EVENT_UNREAD) {
    sts_tracepoint_pass_over(sts_strings_add(system->strings, self->name), event);
    return TRUE;
  }
  slots.has_number = slots.has_text = 0;
  for (int slot = 0; slot < (int)self->n_fields; slot++) {
    StsRecordField field = self->fields[slot];
    if (is_number(field)) {
      sts_slots_set_number(&slots, slot, load_number(field, record));
    } else if (field.layout != STS_LAYOUT_NONE) {
      StsBinary text = locate_text(field, record);
      if (text.failed)
        return FALSE;
      sts_slots_set_text(&slots, slot, sts_binary_text(text));
    }
  }
  return sts_tracepoint_build(&self->tracepoint, &slots, system, event);
}

gboolean sts_event_format_decode(const StsEventFormat *self, const guint8 *bytes, gsize length,
                                 gboolean big_endian, const StsTracedSystem *system, StsEvent *event) {
  if (length < self->min_size)
    return FALSE;
  if (!self->is_plain || big_endian)
    return decode_fields(self, bytes, length, big_endian, system, event);
  event->tid = MAX((gint32)sts_binary_load(bytes + self->tid.offset, 4, FALSE), STS_NO_TID);
  event->context = to_context(bytes[self->flags.offset]);
  event->type = self->tracepoint.type;
  return self->tracepoint.class->read_plain(&self->tracepoint, &self->plain, (const char *)bytes, system,
                                            event);
}
