#include "sts-annotations.h"

enum { EVENT_ANNOTATIONS = 4, EVENT_TASK = 5, EVENT_LOG = 21, EVENT_LOCATION = 33, EVENT_LOCATION_IID = 34 };
enum { TASK_POSTED_FROM = 1, LOG_LOCATION = 1, LOG_BODY = 2 };
enum {
  NAME_IID = 1,
  VALUE_BOOLEAN = 2,
  VALUE_UNSIGNED = 3,
  VALUE_SIGNED = 4,
  VALUE_DOUBLE = 5,
  VALUE_STRING = 6,
  VALUE_POINTER = 7,
  VALUE_NESTED = 8,
  VALUE_JSON = 9,
  NAME = 10,
  MEMBERS = 11,
  ELEMENTS = 12,
  VALUE_STRING_IID = 17,
};
enum {
  NESTED_KEYS = 2,
  NESTED_MEMBERS = 3,
  NESTED_ELEMENTS = 4,
  NESTED_SIGNED = 5,
  NESTED_DOUBLE = 6,
  NESTED_BOOLEAN = 7,
  NESTED_STRING = 8,
};
/* Members repeat the names around them, so those are cut. */
enum { MAX_DEPTH = 32, MAX_PATH = 512 };

typedef struct {
  StsStrings *strings;
  StsArguments *packed;
  const StsSequence *sequence;
  guint64 *n_too_deep;
} Packer;

static StsStringId get_name(StsStrings *strings, const StsSequence *sequence, const StsMessage *annotation) {
  if (sts_message_has(annotation, NAME))
    return sts_message_string(annotation, NAME, strings);
  return sts_sequence_get(sequence, STS_INTERNED_ANNOTATION_NAME, sts_message_number(annotation, NAME_IID));
}

static StsStringId name_member(const Packer *self, StsStringId outer, StsStringId member) {
  char path[MAX_PATH];

  g_snprintf(path, sizeof path, "%.*s.%.*s", MAX_PATH, sts_strings_get(self->strings, outer), MAX_PATH,
             sts_strings_get(self->strings, member));
  return sts_strings_add(self->strings, path);
}

static StsStringId name_element(const Packer *self, StsStringId outer, guint index) {
  char path[MAX_PATH + 16];

  g_snprintf(path, sizeof path, "%.*s[%u]", MAX_PATH, sts_strings_get(self->strings, outer), index);
  return sts_strings_add(self->strings, path);
}

/* The shortest of the usual two lengths that reads back as @value. */
static void format_double(char *text, int size, double value) {
  if (g_ascii_strtod(g_ascii_formatd(text, size, "%.15g", value), NULL) != value)
    g_ascii_dtostr(text, size, value);
}

/* @kind is the field of DebugAnnotation that would hold it. */
static void add_value(const Packer *self, StsStringId name, guint kind, StsWireValue value) {
  guint64 number = sts_wire_value_number(value);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (kind == VALUE_STRING || kind == VALUE_JSON) {
    sts_arguments_add_text(self->packed, name, sts_text_intern(sts_wire_value_bytes(value), self->strings));
  } else if (kind == VALUE_STRING_IID) {
    sts_arguments_add_text(self->packed, name,
                           sts_sequence_get(self->sequence, STS_INTERNED_ANNOTATION_VALUE, number));
  } else if (kind == VALUE_BOOLEAN) {
    sts_arguments_add_text(self->packed, name, sts_strings_add(self->strings, number ? "true" : "false"));
  } else if (kind == VALUE_SIGNED || (kind == VALUE_UNSIGNED && number <= G_MAXINT64)) {
    sts_arguments_add_integer(self->packed, name, (gint64)number);
  } else {
    if (kind == VALUE_DOUBLE)
      format_double(text, sizeof text, sts_wire_to_double(number));
    else
      g_snprintf(text, sizeof text,
                 kind == VALUE_POINTER ? "0x%" G_GINT64_MODIFIER "x" : "%" G_GUINT64_FORMAT, number);
    sts_arguments_add_digits(self->packed, name, text, strlen(text));
  }
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it.
static void add_nested(const Packer *self, StsStringId name, StsText nested, guint depth) {
  static const guint kinds[] = {[NESTED_SIGNED] = VALUE_SIGNED,
                                [NESTED_DOUBLE] = VALUE_DOUBLE,
                                [NESTED_BOOLEAN] = VALUE_BOOLEAN,
                                [NESTED_STRING] = VALUE_STRING};
  StsText keys = nested, key;
  StsWireField field;

  *self->n_too_deep += depth == MAX_DEPTH;
  for (guint index = 0; depth < MAX_DEPTH && sts_wire_scan_field(&nested, &field);) {
    StsText inner = sts_wire_value_bytes(field.value);
    if (field.id == NESTED_MEMBERS && sts_wire_scan_repeated(&keys, NESTED_KEYS, &key))
      add_nested(self, name_member(self, name, sts_text_intern(key, self->strings)), inner, depth + 1);
    else if (field.id == NESTED_ELEMENTS)
      add_nested(self, name_element(self, name, index++), inner, depth + 1);
    else if (field.id >= NESTED_SIGNED && field.id <= NESTED_STRING)
      add_value(self, name, kinds[field.id], field.value);
  }
}

static StsStringId read_name(const Packer *self, StsText annotation) {
  StsMessage message;

  sts_message_decode(&message, annotation);
  return get_name(self->strings, self->sequence, &message);
}

static void add_annotation(const Packer *self, StsStringId name, StsText annotation, guint depth) {
  StsWireField field;

  *self->n_too_deep += depth == MAX_DEPTH;
  for (guint index = 0; depth < MAX_DEPTH && sts_wire_scan_field(&annotation, &field);) {
    StsText inner = sts_wire_value_bytes(field.value);
    if (field.id == MEMBERS)
      add_annotation(self, name_member(self, name, read_name(self, inner)), inner, depth + 1);
    else if (field.id == ELEMENTS)
      add_annotation(self, name_element(self, name, index++), inner, depth + 1);
    else if (field.id == VALUE_NESTED)
      add_nested(self, name, inner, depth + 1);
    else if ((field.id >= VALUE_BOOLEAN && field.id <= VALUE_JSON) || field.id == VALUE_STRING_IID)
      add_value(self, name, field.id, field.value);
  }
}
// NOLINTEND(misc-no-recursion)

static void add_text(const Packer *self, const char *name, StsStringId text) {
  if (text != STS_NO_STRING)
    sts_arguments_add_text(self->packed, sts_strings_add(self->strings, name), text);
}

static void add_interned(const Packer *self, const char *name, StsInterned kind, const StsMessage *message,
                         guint field) {
  if (sts_message_has(message, field))
    add_text(self, name, sts_sequence_get(self->sequence, kind, sts_message_number(message, field)));
}

StsArgumentsId sts_annotations_pack(StsCapture *capture, const StsSequence *sequence, const StsMessage *event,
                                    StsStringId category, guint64 *n_too_deep) {
  Packer self = {capture->strings, &capture->arguments, sequence};
  StsText rest = event->whole, annotation;
  StsMessage inner;

  self.n_too_deep = n_too_deep;
  add_text(&self, "category", category);
  while (sts_message_has(event, EVENT_ANNOTATIONS) &&
         sts_wire_scan_repeated(&rest, EVENT_ANNOTATIONS, &annotation))
    add_annotation(&self, read_name(&self, annotation), annotation, 0);
  if (sts_message_enter(event, EVENT_TASK, &inner))
    add_interned(&self, "posted_from", STS_INTERNED_SOURCE_LOCATION, &inner, TASK_POSTED_FROM);
  if (sts_message_enter(event, EVENT_LOG, &inner)) {
    add_interned(&self, "message", STS_INTERNED_LOG_BODY, &inner, LOG_BODY);
    add_interned(&self, "source", STS_INTERNED_SOURCE_LOCATION, &inner, LOG_LOCATION);
  }
  if (sts_message_enter(event, EVENT_LOCATION, &inner))
    add_text(&self, "source", sts_describe_source_location(&inner, capture->strings));
  add_interned(&self, "source", STS_INTERNED_SOURCE_LOCATION, event, EVENT_LOCATION_IID);
  return sts_arguments_end_list(self.packed);
}

gboolean sts_annotations_scan_number(StsCapture *capture, const StsSequence *sequence, StsText *event,
                                     StsStringId *name, double *value) {
  StsMessage annotation;
  StsText bytes;

  while (sts_wire_scan_repeated(event, EVENT_ANNOTATIONS, &bytes)) {
    sts_message_decode(&annotation, bytes);
    if (sts_message_has(&annotation, VALUE_DOUBLE))
      *value = sts_wire_to_double(sts_message_number(&annotation, VALUE_DOUBLE));
    else if (sts_message_has(&annotation, VALUE_SIGNED))
      *value = (double)(gint64)sts_message_number(&annotation, VALUE_SIGNED);
    else if (sts_message_has(&annotation, VALUE_UNSIGNED))
      *value = (double)sts_message_number(&annotation, VALUE_UNSIGNED);
    else
      continue;
    *name = get_name(capture->strings, sequence, &annotation);
    return TRUE;
  }
  return FALSE;
}
