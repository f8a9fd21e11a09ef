#include "sts-etl-fields.h"

enum { MAX_SHOWN_ELEMENTS = 32, MAX_SHOWN_BYTES = 64, MAX_STEPS = 1 << 12, NO_INDEX = -1 };

typedef struct {
  const GArray *fields;
  StsBinary payload;
  guint pointer_size;
  StsCapture *capture;
  StsEtlValues values;
  guint n_steps;
  guint64 numbers[STS_ETL_MAX_FIELDS]; /* each field's last value, for the extents of later ones */
} Reading;

StsEtlRole sts_etl_role_of_name(const char *name) {
  static const struct {
    const char *name;
    StsEtlRole role;
  } roles[] = {{"cvTextW", STS_ETL_ROLE_TEXT},    {"cvTextA", STS_ETL_ROLE_CODED_TEXT},
               {"cvSeries", STS_ETL_ROLE_SERIES}, {"cvType", STS_ETL_ROLE_TYPE},
               {"cvSpanId", STS_ETL_ROLE_SPAN},   {"SpanId", STS_ETL_ROLE_SPAN},
               {"span_id", STS_ETL_ROLE_SPAN}};

  for (gsize i = 0; i < G_N_ELEMENTS(roles); i++)
    if (g_ascii_strcasecmp(name, roles[i].name) == 0)
      return roles[i].role;
  return STS_ETL_ROLE_NONE;
}

static guint64 read_extent(Reading *self, StsEtlExtent extent) {
  if (extent.source == STS_ETL_IN_FRONT)
    return sts_binary_number(&self->payload, 2);
  if (extent.source == STS_ETL_IN_FIELD)
    return extent.value < STS_ETL_MAX_FIELDS ? (guint32)self->numbers[extent.value] : 0;
  return extent.value;
}

static char *spell_bytes(StsBinary bytes) {
  GString *text = g_string_new(NULL);

  for (gsize i = 0; i < MIN(sts_binary_left(&bytes), MAX_SHOWN_BYTES); i++)
    g_string_append_printf(text, "%02x", bytes.at[i]);
  return g_string_free(g_string_append(text, sts_binary_left(&bytes) > MAX_SHOWN_BYTES ? "…" : ""), FALSE);
}

/* Text for people to read often ends with a line break. */
static char *copy_narrow(StsText text) {
  return g_strchomp(g_strndup(text.at, sts_text_length(text)));
}

static char *spell_filetime(guint64 filetime) {
  static const gint64 units_per_second = 10000000, seconds_before_1970 = 11644473600;
  g_autoptr(GDateTime) time =
      g_date_time_new_from_unix_utc((gint64)(filetime / units_per_second) - seconds_before_1970);
  g_autofree char *seconds = time ? g_date_time_format(time, "%FT%T") : NULL;

  return seconds ? g_strdup_printf("%s.%07uZ", seconds, (guint)(filetime % units_per_second))
                 : g_strdup_printf("%" G_GUINT64_FORMAT, filetime);
}

static char *read_systemtime(StsBinary *payload) {
  enum { YEAR, MONTH, WEEKDAY, DAY, HOUR, MINUTE, SECOND, MILLISECOND, N_PARTS };
  guint parts[N_PARTS];

  for (guint i = 0; i < N_PARTS; i++)
    parts[i] = sts_binary_number(payload, 2);
  return g_strdup_printf("%04u-%02u-%02uT%02u:%02u:%02u.%03u", parts[YEAR], parts[MONTH], parts[DAY],
                         parts[HOUR], parts[MINUTE], parts[SECOND], parts[MILLISECOND]);
}

static char *read_sid(StsBinary *payload) {
  guint revision = sts_binary_number(payload, 1), n_parts = sts_binary_number(payload, 1);
  GString *text = g_string_new(NULL);

  sts_binary_take(payload, 5); /* the authority is big-endian, and small */
  g_string_printf(text, "S-%u-%u", revision, (guint)sts_binary_number(payload, 1));
  for (guint i = 0; i < n_parts; i++)
    g_string_append_printf(text, "-%u", (guint)sts_binary_number(payload, 4));
  return g_string_free(text, FALSE);
}

static char *read_real(StsBinary *payload, StsEtlType type) {
  union {
    guint32 bits32;
    guint64 bits64;
    float real32;
    double real64;
  } value;
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (type == STS_ETL_FLOAT) {
    value.bits32 = sts_binary_number(payload, 4);
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.7g", value.real32));
  }
  value.bits64 = sts_binary_number(payload, 8);
  return g_strdup(g_ascii_formatd(text, sizeof text, "%.15g", value.real64));
}

/* A value that is no integer. */
static char *read_text(Reading *self, const StsEtlField *field) {
  StsBinary *payload = &self->payload, part;
  gboolean has_length = field->length.source != STS_ETL_UNSIZED;

  payload->failed |= sts_binary_left(payload) == 0 && !has_length;
  switch (field->type) {
  case STS_ETL_WIDE_TEXT:
    part = has_length ? sts_binary_take(payload, 2 * read_extent(self, field->length))
                      : sts_etl_take_wide(payload);
    return g_strchomp(sts_etl_take_text(&part));
  case STS_ETL_TEXT:
    part = sts_binary_take(
        payload, has_length ? read_extent(self, field->length)
                            : MIN(sts_text_length(sts_binary_text(*payload)) + 1, sts_binary_left(payload)));
    return copy_narrow(sts_binary_text(part));
  case STS_ETL_COUNTED_WIDE_TEXT:
    part = sts_binary_counted(payload, 2);
    return g_strchomp(sts_etl_take_text(&part));
  case STS_ETL_COUNTED_TEXT:
    return copy_narrow(sts_binary_text(sts_binary_counted(payload, 2)));
  case STS_ETL_BINARY:
    return spell_bytes(sts_binary_take(payload, read_extent(self, field->length)));
  case STS_ETL_COUNTED_BINARY:
    return spell_bytes(sts_binary_counted(payload, 2));
  case STS_ETL_FLOAT:
  case STS_ETL_DOUBLE:
    return read_real(payload, field->type);
  case STS_ETL_GUID:
    return sts_guid_to_text(sts_guid_take(payload));
  case STS_ETL_FILETIME:
    return spell_filetime(sts_binary_number(payload, 8));
  case STS_ETL_SYSTEMTIME:
    return read_systemtime(payload);
  case STS_ETL_SID:
    return read_sid(payload);
  default:
    payload->failed = TRUE;
    return NULL;
  }
}

/* 0 for a type that is no integer. */
static guint integer_size(const Reading *self, StsEtlType type) {
  static const guint8 sizes[STS_ETL_N_TYPES] = {
      [STS_ETL_INT8] = 1,  [STS_ETL_UINT8] = 1,  [STS_ETL_INT16] = 2,  [STS_ETL_UINT16] = 2,
      [STS_ETL_INT32] = 4, [STS_ETL_UINT32] = 4, [STS_ETL_INT64] = 8,  [STS_ETL_UINT64] = 8,
      [STS_ETL_HEX32] = 4, [STS_ETL_HEX64] = 8,  [STS_ETL_BOOLEAN] = 4};

  return type == STS_ETL_POINTER ? self->pointer_size : type < STS_ETL_N_TYPES ? sizes[type] : 0;
}

static void add_integer(Reading *self, const StsEtlField *field, StsStringId name, guint64 value) {
  StsArguments *arguments = &self->capture->arguments;
  StsEtlType type = field->type;
  guint unused_bits = 64 - 8 * integer_size(self, type);
  char digits[24];

  if (field->is_boolean || type == STS_ETL_BOOLEAN)
    sts_arguments_add_text(arguments, name,
                           sts_strings_add(self->capture->strings, value ? "true" : "false"));
  else if (type == STS_ETL_INT8 || type == STS_ETL_INT16 || type == STS_ETL_INT32 || type == STS_ETL_INT64)
    sts_arguments_add_integer(arguments, name, (gint64)(value << unused_bits % 64) >> unused_bits % 64);
  else if (type > STS_ETL_UINT64)
    sts_arguments_add_digits(arguments, name, digits,
                             g_snprintf(digits, sizeof digits, "0x%" G_GINT64_MODIFIER "x", value));
  else if (value > G_MAXINT64)
    sts_arguments_add_digits(arguments, name, digits,
                             g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, value));
  else
    sts_arguments_add_integer(arguments, name, (gint64)value);
}

static StsStringId name_element(Reading *self, const StsEtlField *field, int element) {
  if (element == NO_INDEX)
    return field->name;
  g_autofree char *name = g_strdup_printf("%s[%d]", sts_capture_string(self->capture, field->name), element);
  return sts_strings_add(self->capture->strings, name);
}

static void read_integer(Reading *self, guint index, int element) {
  const StsEtlField *field = &g_array_index(self->fields, StsEtlField, index);
  guint64 value = self->numbers[index] = sts_binary_number(&self->payload, integer_size(self, field->type));

  if (self->payload.failed || element >= MAX_SHOWN_ELEMENTS)
    return;
  if (field->role == STS_ETL_ROLE_TYPE) {
    self->values.has_type = TRUE;
    self->values.type = value;
    return;
  }
  if (field->role == STS_ETL_ROLE_SPAN || field->role == STS_ETL_ROLE_SUBJECT) {
    *(field->role == STS_ETL_ROLE_SPAN ? &self->values.has_span : &self->values.has_subject) = TRUE;
    self->values.span = value;
  }
  add_integer(self, field, name_element(self, field, element), value);
}

/* Pages 0 to 3 mean the machine's own, which a trace does not tell. Text that is not UTF-8 then shows as
 * such. */
static StsStringId add_coded_text(StsStrings *strings, const char *text) {
  enum { N_DIGITS = 8 };

  if (strspn(text, "0123456789abcdef") < N_DIGITS)
    return sts_strings_add(strings, text);
  g_autofree char *digits = g_strndup(text, N_DIGITS);
  g_autofree char *charset = g_strdup_printf("CP%u", (guint)g_ascii_strtoull(digits, NULL, 16));
  g_autofree char *converted =
      g_str_is_ascii(text) ? NULL : g_convert(text + N_DIGITS, -1, "UTF-8", charset, NULL, NULL, NULL);
  return sts_strings_add(strings, converted ? converted : text + N_DIGITS);
}

static void read_other(Reading *self, const StsEtlField *field, int element) {
  g_autofree char *text = read_text(self, field);
  gboolean is_coded = field->role == STS_ETL_ROLE_CODED_TEXT;

  if (self->payload.failed || element >= MAX_SHOWN_ELEMENTS)
    return;
  StsStringId value = (is_coded ? add_coded_text : sts_strings_add)(self->capture->strings, text);
  if (field->role == STS_ETL_ROLE_SERIES)
    self->values.series = value;
  else if (field->role != STS_ETL_ROLE_TEXT && !is_coded)
    sts_arguments_add_text(&self->capture->arguments, name_element(self, field, element), value);
  else if (self->values.text == STS_NO_STRING)
    self->values.text = value;
}

/* The index after a field and its members. */
static guint skip_field(const GArray *fields, guint index) {
  for (guint n_left = 1; n_left > 0 && index < fields->len; index++)
    n_left += g_array_index(fields, StsEtlField, index).n_members - 1;
  return index;
}

/* NOLINTNEXTLINE(misc-no-recursion): structs nest no deeper than there are fields */
static void read_fields(Reading *self, guint first, guint end, int outer_element) {
  for (guint index = first; index < end && !self->payload.failed; index = skip_field(self->fields, index)) {
    const StsEtlField *field = &g_array_index(self->fields, StsEtlField, index);
    gboolean is_array = field->count.source != STS_ETL_UNSIZED;
    guint64 count = is_array ? read_extent(self, field->count) : 1;

    self->payload.failed |= ++self->n_steps > MAX_STEPS;
    for (guint i = 0; i < count && !self->payload.failed; i++) {
      int element = is_array && outer_element < MAX_SHOWN_ELEMENTS ? (int)i : outer_element;
      if (field->type == STS_ETL_STRUCT)
        read_fields(self, index + 1, skip_field(self->fields, index), element);
      else if (integer_size(self, field->type) > 0)
        read_integer(self, index, element);
      else
        read_other(self, field, element);
      self->payload.failed |= ++self->n_steps > MAX_STEPS;
    }
  }
}

StsEtlValues sts_etl_fields_read(const GArray *fields, const StsEtlEvent *event, StsCapture *capture) {
  Reading self = {fields, event->payload, event->pointer_size, capture};

  read_fields(&self, 0, fields->len, NO_INDEX);
  self.values.arguments = sts_arguments_end_list(&capture->arguments);
  return self.values;
}
