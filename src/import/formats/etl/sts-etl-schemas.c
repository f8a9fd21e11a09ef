#include "sts-etl-schemas.h"

#include "sts-etl-manifest.h"
#include "sts-rules.h"
#include "sts-tracker.h"

/* In place of a version: what is built in holds for all, and wins. */
enum { ANY_VERSION = 256 };

static const StsGuid marker_sdk = STS_GUID(0x8d4925ab, 0x505a, 0x483b, 0xa7e06f824a07a6f0);

typedef struct {
  StsGuid guid; /* as an StsKey */
  StsStringId name;
  gboolean is_named;
  StsIdMap events;          /* an id and a version → its schema */
  GHashTable *self_written; /* TraceLogging's metadata, as GBytes → its schema; NULL until it has any */

  GString *manifest; /* the parts so far */
  guint n_parts, manifest_hash;
  gint32 manifest_pid;
} Provider;

G_STATIC_ASSERT(sizeof(StsGuid) == sizeof(StsKey));

struct _StsEtlSchemas {
  StsStrings *strings;
  GHashTable *providers;
  GPtrArray *schemas;
  StsEtlSchema *plain_text;
};

static void provider_free(gpointer data) {
  Provider *provider = data;

  sts_id_map_clear(&provider->events);
  g_clear_pointer(&provider->self_written, g_hash_table_unref);
  g_string_free(provider->manifest, TRUE);
  g_free(provider);
}

static void schema_free(gpointer data) {
  g_array_unref(((StsEtlSchema *)data)->fields);
  g_free(data);
}

static Provider *get_provider(StsEtlSchemas *self, StsGuid guid) {
  Provider *provider = g_hash_table_lookup(self->providers, &guid);

  if (!provider) {
    provider = g_new(Provider, 1);
    *provider = (Provider){guid, .manifest = g_string_new(NULL)};
    g_hash_table_add(self->providers, provider);
  }
  return provider;
}

static void name_provider(StsEtlSchemas *self, Provider *provider, StsText name) {
  if (provider->is_named || sts_text_is_empty(name))
    return;
  provider->name = sts_text_intern(name, self->strings);
  provider->is_named = TRUE;
}

void sts_etl_schemas_name_provider(StsEtlSchemas *self, StsGuid guid, const char *name) {
  name_provider(self, get_provider(self, guid), sts_text_of(name));
}

/* "Request" for "RequestStart" and "Request/Stop". */
static StsStringId name_span(StsEtlSchemas *self, const char *event_name) {
  static const char *const endings[] = {"Start", "Stop", "Begin", "End"};
  StsText name = sts_text_of(event_name);

  for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
    if (sts_text_ends_with(name, endings[i]) && sts_text_length(name) > strlen(endings[i]) + 1) {
      name.end -= strlen(endings[i]);
      name.end -= strchr("/_. ", name.end[-1]) != NULL;
      break;
    }
  }
  return sts_text_intern(name, self->strings);
}

static StsEtlSchema *add_schema(StsEtlSchemas *self, const char *name, const char *task, GArray *fields) {
  StsEtlSchema *schema = g_new(StsEtlSchema, 1);

  *schema = (StsEtlSchema){sts_strings_add(self->strings, name), name_span(self, *task ? task : name),
                           .fields = g_array_ref(fields)};
  g_ptr_array_add(self->schemas, schema);
  return schema;
}

static const StsEtlSchema *find_by_id(const StsEtlSchemas *self, const Provider *provider, guint id,
                                      guint version) {
  guint32 number = sts_id_map_get(&provider->events, sts_id_pair(id, version));

  return number == STS_NO_ID ? NULL : self->schemas->pdata[number];
}

static StsEtlSchema *add_described(StsEtlSchemas *self, const StsEtlDescription *event, guint version) {
  Provider *provider = get_provider(self, event->provider);
  g_autofree char *name = *event->name ? g_strdup(event->name) : g_strdup_printf("Event %u", event->id);

  name_provider(self, provider, sts_text_of(event->provider_name));
  sts_id_map_set(&provider->events, sts_id_pair(event->id, version), self->schemas->len);
  return add_schema(self, name, event->task, event->fields);
}

static void add_built_in(const StsEtlDescription *event, gpointer data) {
  StsEtlSchema *schema = add_described(data, event, ANY_VERSION);

  schema->may_lack_stops = TRUE;
  schema->showing = g_str_equal(event->opcode, "win:Start")  ? STS_ETL_AS_START
                    : g_str_equal(event->opcode, "win:Stop") ? STS_ETL_AS_STOP
                    : g_str_equal(event->opcode, "Message")  ? STS_ETL_AS_MESSAGE
                                                             : STS_ETL_BY_HEADER;
}

static void add_from_manifest(const StsEtlDescription *event, gpointer data) {
  add_described(data, event, event->version);
}

/* Windows gives a span's start and stop one task. Its tasks ProcessStart and ProcessStop are no pair. */
static void add_from_merging(const StsEtlDescription *event, gpointer data) {
  StsEtlSchemas *self = data;

  if (find_by_id(self, get_provider(self, event->provider), event->id, event->version))
    return;
  StsEtlSchema *schema = add_described(self, event, event->version);
  schema->may_lack_stops = TRUE;
  if (*event->task)
    schema->span_name = sts_strings_add(self->strings, event->task);
}

StsEtlSchemas *sts_etl_schemas_new(StsStrings *strings) {
  StsEtlSchemas *self = g_new(StsEtlSchemas, 1);
  g_autoptr(GBytes) bytes = sts_rules_get_file("providers.xml");
  g_autoptr(GString) built_in = g_string_new(g_bytes_get_data(bytes, NULL));
  g_autoptr(GArray) one_text = g_array_new(FALSE, FALSE, sizeof(StsEtlField));

  *self = (StsEtlSchemas){strings, g_hash_table_new_full(sts_key_hash, sts_key_equal, provider_free, NULL),
                          g_ptr_array_new_with_free_func(schema_free)};
  if (!sts_etl_manifest_read(built_in, strings, add_built_in, self))
    g_error("providers.xml cannot be read");
  g_array_append_vals(one_text, &(StsEtlField){.type = STS_ETL_WIDE_TEXT, .role = STS_ETL_ROLE_TEXT}, 1);
  self->plain_text = add_schema(self, "", "", one_text);
  self->plain_text->showing = STS_ETL_AS_MESSAGE;
  return self;
}

void sts_etl_schemas_free(StsEtlSchemas *self) {
  g_hash_table_unref(self->providers);
  g_ptr_array_unref(self->schemas);
  g_free(self);
}

/* Each process that has the provider writes its manifest, in as many parts as it needs. */
static gboolean add_manifest_part(StsEtlSchemas *self, const StsEtlEvent *event) {
  enum { MAGIC = 0x5b };
  Provider *provider = get_provider(self, event->provider);
  StsBinary payload = sts_binary_from(event->payload, 3);
  guint magic = sts_binary_number(&payload, 1);
  guint n_parts = sts_binary_number(&payload, 2), part = sts_binary_number(&payload, 2);

  if (magic != MAGIC || payload.failed)
    return FALSE;
  if (part == 0) {
    g_string_truncate(provider->manifest, 0);
    provider->n_parts = 0;
    provider->manifest_pid = event->pid;
  }
  if (part != provider->n_parts || event->pid != provider->manifest_pid)
    return TRUE;
  g_string_append_len(provider->manifest, (const char *)payload.at, (gssize)sts_binary_left(&payload));
  if (++provider->n_parts != n_parts || g_string_hash(provider->manifest) == provider->manifest_hash)
    return TRUE;
  provider->manifest_hash = g_string_hash(provider->manifest);
  return sts_etl_manifest_read(provider->manifest, self->strings, add_from_manifest, self);
}

gboolean sts_etl_schemas_add_note(StsEtlSchemas *self, const StsEtlRecord *note) {
  StsBinary bytes = sts_etl_payload(note);
  StsEtlEvent event;

  if (note->kind == STS_ETL_EVENT_INFO)
    return sts_etl_event_info_read(bytes, self->strings, add_from_merging, self);
  return sts_etl_event_take(&bytes, &event) && add_manifest_part(self, &event);
}

static void skip_tags(StsBinary *metadata) {
  while (sts_binary_number(metadata, 1) & 0x80) {
  }
}

static StsEtlField read_self_written_field(StsBinary *metadata) {
  enum {
    HAS_MORE = 0x80,
    FIXED_COUNT = 0x20,
    VARIABLE_COUNT = 0x40,
    CUSTOM = 0x60,
    TYPE_MASK = 0x1f,
    AS_BOOLEAN = 3
  };
  guint type = sts_binary_number(metadata, 1), format = type & HAS_MORE ? sts_binary_number(metadata, 1) : 0;
  StsEtlField field = {.type = type & TYPE_MASK};

  if (format & HAS_MORE)
    skip_tags(metadata);
  format &= ~HAS_MORE;
  if ((type & CUSTOM) == FIXED_COUNT)
    field.count = (StsEtlExtent){STS_ETL_FIXED, sts_binary_number(metadata, 2)};
  else if ((type & CUSTOM) == VARIABLE_COUNT)
    field.count.source = STS_ETL_IN_FRONT;
  else if ((type & CUSTOM) == CUSTOM)
    sts_binary_counted(metadata, 2);
  if ((type & CUSTOM) == CUSTOM || field.type == STS_ETL_BINARY)
    field.type = STS_ETL_COUNTED_BINARY;
  field.n_members = field.type == STS_ETL_STRUCT ? format : 0;
  field.is_boolean = format == AS_BOOLEAN;
  return field;
}

/* A member is called "outer.inner". */
static void read_self_written_fields(StsEtlSchemas *self, StsBinary metadata, GArray *fields) {
  enum { MAX_DEPTH = 8, MAX_NAME_LENGTH = 128 };
  struct {
    gsize prefix_length;
    guint n_left;
  } structs[MAX_DEPTH + 1] = {{0, G_MAXUINT}};
  g_autoptr(GString) name = g_string_new(NULL);

  for (guint depth = 0; sts_binary_left(&metadata) > 0 && fields->len < STS_ETL_MAX_FIELDS;) {
    StsText own_name = sts_binary_string(&metadata);
    StsEtlField field = read_self_written_field(&metadata);

    if (metadata.failed || (field.n_members > 0 && depth == MAX_DEPTH))
      return;
    g_string_truncate(name, structs[depth].prefix_length);
    g_string_append_len(name, own_name.at, (gssize)MIN(sts_text_length(own_name), MAX_NAME_LENGTH));
    field.name = sts_strings_add(self->strings, name->str);
    field.role = sts_etl_role_of_name(name->str);
    g_array_append_val(fields, field);
    structs[depth].n_left--;
    if (field.n_members > 0) {
      structs[++depth].n_left = field.n_members;
      structs[depth].prefix_length = g_string_append_c(name, '.')->len;
    }
    while (structs[depth].n_left == 0)
      depth--;
  }
}

static const StsEtlSchema *find_self_written(StsEtlSchemas *self, Provider *provider, StsBinary metadata) {
  g_autoptr(GBytes) key = g_bytes_new_static(metadata.at, sts_binary_left(&metadata));

  if (!provider->self_written)
    provider->self_written =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  StsEtlSchema *schema = g_hash_table_lookup(provider->self_written, key);
  if (schema)
    return schema;

  sts_binary_take(&metadata, 2); /* its size */
  skip_tags(&metadata);
  StsText text = sts_binary_string(&metadata);
  g_autofree char *name = g_strndup(text.at, sts_text_length(text));
  g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(StsEtlField));
  read_self_written_fields(self, metadata, fields);
  schema = add_schema(self, name, "", fields);
  g_hash_table_insert(provider->self_written, g_steal_pointer(&key), schema);
  return schema;
}

/* A program can give the Concurrency Visualizer's SDK a GUID of its own. The SDK writes its manifest only
 * once, so a recording can miss it; but each payload begins with the event's id and level. */
static gboolean looks_like_sdk_marker(const StsEtlEvent *event) {
  static const guint8 tasks[] = {0, 1, 1, 2, 3};

  return event->id >= 1 && event->id <= 4 && event->task == tasks[event->id] &&
         sts_binary_left(&event->payload) >= 2 && event->payload.at[0] == event->id &&
         event->payload.at[1] == event->level;
}

static const StsEtlSchema *find_schema(StsEtlSchemas *self, Provider *provider, const StsEtlEvent *event) {
  if (event->is_text)
    return self->plain_text;
  if (sts_binary_left(&event->metadata) > 0)
    return find_self_written(self, provider, event->metadata);
  const StsEtlSchema *schema = find_by_id(self, provider, event->id, ANY_VERSION);
  if (!schema && !event->is_classic)
    schema = find_by_id(self, provider, event->id, event->version);
  if (!schema && looks_like_sdk_marker(event))
    schema = find_by_id(self, get_provider(self, marker_sdk), event->id, ANY_VERSION);
  return schema;
}

const StsEtlSchema *sts_etl_schemas_find(StsEtlSchemas *self, const StsEtlEvent *event,
                                         StsStringId *provider_name) {
  Provider *provider = get_provider(self, event->provider);
  const StsEtlSchema *schema = find_schema(self, provider, event);

  if (sts_binary_left(&event->traits) > 0)
    name_provider(self, provider, sts_binary_text(sts_binary_from(event->traits, 2)));
  if (provider->name == STS_NO_STRING) {
    g_autofree char *guid = sts_guid_to_text(provider->guid);
    provider->name = sts_strings_add(self->strings, guid);
  }
  *provider_name = provider->name;
  return schema;
}
