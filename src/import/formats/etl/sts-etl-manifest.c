#include "sts-etl-manifest.h"

/* An event can come before its template. */
typedef struct {
  guint16 id;
  guint8 version;
  const char *symbol, *task, *opcode, *template;
} Event;

typedef struct {
  StsStrings *strings;
  StsEtlDescriptionFunc func;
  gpointer data;
  GStringChunk *texts;

  /* Of the provider that is being read. */
  StsGuid guid;
  const char *name; /* NULL outside one */
  GArray *events;
  GHashTable *templates; /* id → its fields */
  GArray *fields;        /* of the template that is being read, or NULL */
} Manifest;

gboolean sts_xml_parse(const GString *xml, const GMarkupParser *parser, gpointer data, GError **error) {
  g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(parser, 0, data, NULL);
  StsText text = sts_text_of(xml->str);

  sts_scan_literal(&text, STS_BYTE_ORDER_MARK);
  return g_markup_parse_context_parse(context, text.at, (gssize)sts_text_length(text), error) &&
         g_markup_parse_context_end_parse(context, error);
}

const char *sts_xml_attribute(const char **names, const char **values, const char *name) {
  for (gsize i = 0; names[i]; i++)
    if (g_str_equal(names[i], name))
      return values[i];
  return "";
}

static StsEtlType find_type(const char *name) {
  static const char *const names[STS_ETL_N_TYPES] = {"",
                                                     "UnicodeString",
                                                     "AnsiString",
                                                     "Int8",
                                                     "UInt8",
                                                     "Int16",
                                                     "UInt16",
                                                     "Int32",
                                                     "UInt32",
                                                     "Int64",
                                                     "UInt64",
                                                     "Float",
                                                     "Double",
                                                     "Boolean",
                                                     "Binary",
                                                     "GUID",
                                                     "Pointer",
                                                     "FILETIME",
                                                     "SYSTEMTIME",
                                                     "SID",
                                                     "HexInt32",
                                                     "HexInt64",
                                                     "CountedUnicodeString",
                                                     "CountedAnsiString",
                                                     "",
                                                     "CountedBinary"};

  for (StsEtlType type = STS_ETL_WIDE_TEXT; g_str_has_prefix(name, "win:") && type < STS_ETL_N_TYPES; type++)
    if (*names[type] && g_str_equal(name + strlen("win:"), names[type]))
      return type;
  return STS_ETL_N_TYPES;
}

/* A number, or the name of an earlier field. */
static StsEtlExtent read_extent(const Manifest *self, const char *text) {
  if (g_ascii_isdigit(*text))
    return (StsEtlExtent){STS_ETL_FIXED, g_ascii_strtoull(text, NULL, 10)};
  for (guint i = 0; *text && i < self->fields->len; i++)
    if (g_str_equal(sts_strings_get(self->strings, g_array_index(self->fields, StsEtlField, i).name), text))
      return (StsEtlExtent){STS_ETL_IN_FIELD, i};
  return (StsEtlExtent){STS_ETL_UNSIZED};
}

/* "role" is Stallscope's own attribute. */
static void add_field(Manifest *self, const char **names, const char **values) {
  const char *name = sts_xml_attribute(names, values, "name"),
             *role = sts_xml_attribute(names, values, "role");
  StsEtlField field = {
      .name = sts_strings_add(self->strings, name),
      .type = find_type(sts_xml_attribute(names, values, "inType")),
      .role = g_str_equal(role, "text")      ? STS_ETL_ROLE_TEXT
              : g_str_equal(role, "subject") ? STS_ETL_ROLE_SUBJECT
                                             : sts_etl_role_of_name(name),
      .count = read_extent(self, sts_xml_attribute(names, values, "count")),
      .length = read_extent(self, sts_xml_attribute(names, values, "length")),
  };

  g_array_append_val(self->fields, field);
}

static const char *keep(Manifest *self, const char **names, const char **values, const char *name) {
  return g_string_chunk_insert(self->texts, sts_xml_attribute(names, values, name));
}

static void add_event(Manifest *self, const char **names, const char **values) {
  Event event = {
      .id = g_ascii_strtoull(sts_xml_attribute(names, values, "value"), NULL, 0),
      .version = g_ascii_strtoull(sts_xml_attribute(names, values, "version"), NULL, 0),
      .symbol = keep(self, names, values, "symbol"),
      .task = keep(self, names, values, "task"),
      .opcode = keep(self, names, values, "opcode"),
      .template = keep(self, names, values, "template"),
  };

  g_array_append_val(self->events, event);
}

static void start_element(GMarkupParseContext *context, const char *element, const char **names,
                          const char **values, gpointer data, GError **error) {
  Manifest *self = data;

  if (g_str_equal(element, "provider")) {
    self->name = sts_guid_parse(sts_xml_attribute(names, values, "guid"), &self->guid)
                     ? keep(self, names, values, "name")
                     : NULL;
  } else if (g_str_equal(element, "event")) {
    add_event(self, names, values);
  } else if (g_str_equal(element, "template")) {
    self->fields = g_array_new(FALSE, FALSE, sizeof(StsEtlField));
    g_hash_table_insert(self->templates, (char *)keep(self, names, values, "tid"), self->fields);
  } else if (g_str_equal(element, "struct")) {
    self->fields = NULL;
  } else if (g_str_equal(element, "data") && self->fields && self->fields->len < STS_ETL_MAX_FIELDS) {
    add_field(self, names, values);
  }
}

/* An event without a name of its own goes by its task and opcode. */
static char *join_name(const char *task, const char *opcode) {
  const char *own_opcode = g_str_has_prefix(opcode, "win:") ? opcode + strlen("win:") : opcode;

  if (g_str_equal(own_opcode, "Info"))
    own_opcode = "";
  return g_strconcat(task, *task && *own_opcode ? "/" : "", own_opcode, NULL);
}

static void report_events(Manifest *self) {
  g_autoptr(GArray) no_fields = g_array_new(FALSE, FALSE, sizeof(StsEtlField));

  for (guint i = 0; i < self->events->len; i++) {
    const Event *event = &g_array_index(self->events, Event, i);
    GArray *fields = g_hash_table_lookup(self->templates, event->template);
    g_autofree char *name = *event->symbol ? g_strdup(event->symbol) : join_name(event->task, event->opcode);

    self->func(&(StsEtlDescription){self->guid, self->name, event->id, event->version, name, event->task,
                                    event->opcode, fields ? fields : no_fields},
               self->data);
  }
}

static void end_element(GMarkupParseContext *context, const char *element, gpointer data, GError **error) {
  Manifest *self = data;

  if (g_str_equal(element, "template"))
    self->fields = NULL;
  if (!g_str_equal(element, "provider"))
    return;
  if (self->name)
    report_events(self);
  self->name = NULL;
  self->fields = NULL;
  g_array_set_size(self->events, 0);
  g_hash_table_remove_all(self->templates);
}

gboolean sts_etl_manifest_read(const GString *xml, StsStrings *strings, StsEtlDescriptionFunc func,
                               gpointer data) {
  static const GMarkupParser parser = {start_element, end_element};
  g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
  g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
  g_autoptr(GHashTable) templates =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
  Manifest self = {strings, func, data, texts, .events = events, .templates = templates};

  return sts_xml_parse(xml, &parser, &self, NULL);
}

static guint32 number_at(StsBinary bytes, guint offset) {
  StsBinary rest = sts_binary_from(bytes, offset);

  return sts_binary_number(&rest, 4);
}

static char *text_at(StsBinary info, guint32 offset) {
  enum { MAX_SIZE = 512 };
  StsBinary rest = sts_binary_from(info, offset);
  StsBinary text = sts_binary_take(&rest, offset > 0 ? MAX_SIZE : 0);

  return g_strchomp(sts_etl_take_text(&text));
}

static gboolean add_property(StsBinary info, StsBinary property, StsStrings *strings, GArray *fields) {
  enum { IS_STRUCT = 1, LENGTH_IN_FIELD = 2, COUNT_IN_FIELD = 4 };
  guint flags = sts_binary_number(&property, 4);
  g_autofree char *name = text_at(info, sts_binary_number(&property, 4));
  StsEtlField field = {sts_strings_add(strings, name), sts_binary_number(&property, 2),
                       sts_etl_role_of_name(name)};

  sts_binary_take(&property, 6); /* how to show it */
  guint count = sts_binary_number(&property, 2), length = sts_binary_number(&property, 2);
  if (flags & IS_STRUCT || field.type == STS_ETL_STRUCT || property.failed)
    return FALSE;
  if (flags & COUNT_IN_FIELD || count > 1)
    field.count = (StsEtlExtent){flags & COUNT_IN_FIELD ? STS_ETL_IN_FIELD : STS_ETL_FIXED, count};
  if (flags & LENGTH_IN_FIELD || length > 0)
    field.length = (StsEtlExtent){flags & LENGTH_IN_FIELD ? STS_ETL_IN_FIELD : STS_ETL_FIXED, length};
  g_array_append_val(fields, field);
  return TRUE;
}

gboolean sts_etl_event_info_read(StsBinary info, StsStrings *strings, StsEtlDescriptionFunc func,
                                 gpointer data) {
  enum {
    ID = 32,
    SOURCE = 48,
    PROVIDER_NAME = 52,
    TASK = 68,
    OPCODE = 72,
    N_PROPERTIES = 104,
    PROPERTIES = 112
  };
  enum { FROM_MANIFEST = 0, PROPERTY_SIZE = 24 };
  StsBinary start = info, properties = sts_binary_from(info, PROPERTIES);

  if (properties.failed || number_at(info, SOURCE) != FROM_MANIFEST)
    return !properties.failed;
  g_autofree char *provider_name = text_at(info, number_at(info, PROVIDER_NAME));
  g_autofree char *task = text_at(info, number_at(info, TASK));
  g_autofree char *opcode = text_at(info, number_at(info, OPCODE));
  g_autofree char *name = join_name(task, opcode);
  g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(StsEtlField));
  guint n_properties = MIN(number_at(info, N_PROPERTIES), STS_ETL_MAX_FIELDS),
        id_and_version = number_at(info, ID);

  while (fields->len < n_properties &&
         add_property(info, sts_binary_take(&properties, PROPERTY_SIZE), strings, fields)) {
  }
  func(&(StsEtlDescription){sts_guid_take(&start), provider_name, id_and_version, id_and_version >> 16, name,
                            task, opcode, fields},
       data);
  return TRUE;
}
