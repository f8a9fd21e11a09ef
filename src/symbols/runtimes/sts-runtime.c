#include "sts-runtime.h"

#include <json-glib/json-glib.h>

#include "sts-runtimes-resources.h"

/* The table ships inside the program, so a fault in it is a fault of the build. */
static JsonNode *read_table(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) bytes =
      g_resource_lookup_data(sts_runtimes_get_resource(), "/org/stallscope/rules/runtimes.json", 0, &error);
  JsonNode *root = bytes ? json_from_string(g_bytes_get_data(bytes, NULL), &error) : NULL;

  if (!root)
    g_error("runtimes.json: %s", error->message);
  return root;
}

/* Its name can list several versions. */
static JsonObject *find_entry(JsonObject *versions, const char *version) {
  JsonObjectIter iterator;
  const char *name;
  JsonNode *entry;

  json_object_iter_init(&iterator, versions);
  while (json_object_iter_next(&iterator, &name, &entry)) {
    g_auto(GStrv) listed = g_strsplit(name, " ", -1);
    if (JSON_NODE_HOLDS_OBJECT(entry) && g_strv_contains((const char *const *)listed, version))
      return json_node_get_object(entry);
  }
  return NULL;
}

gboolean sts_runtime_read_layout(const char *runtime, const char *version, const char *const *fields,
                                 gint32 *layout) {
  g_autoptr(JsonNode) root = read_table();
  JsonObject *entry = find_entry(json_object_get_object_member(json_node_get_object(root), runtime), version);

  if (!entry)
    return FALSE;
  for (; *fields; fields++)
    *layout++ = (gint32)json_object_get_int_member_with_default(entry, *fields, -1);
  return TRUE;
}

GStrv sts_runtime_read_list(const char *runtime, const char *list) {
  g_autoptr(JsonNode) root = read_table();
  JsonArray *array =
      json_object_get_array_member(json_object_get_object_member(json_node_get_object(root), runtime), list);
  GStrv strings = g_new0(char *, json_array_get_length(array) + 1);

  for (guint i = 0; i < json_array_get_length(array); i++)
    strings[i] = g_strdup(json_array_get_string_element(array, i));
  return strings;
}

StsFrameId sts_runtime_add_frame(StsCapture *capture, const char *module, const char *function,
                                 const char *file, guint32 line, gboolean is_library) {
  StsFrame frame = {.function = sts_strings_add(capture->strings, function),
                    .module = sts_strings_add(capture->strings, module),
                    .file = file ? sts_strings_add(capture->strings, file) : STS_NO_STRING,
                    .line = file ? line : 0,
                    .origin = is_library ? STS_FRAME_LIBRARY : STS_FRAME_PROGRAM};

  return sts_stacks_add_frame(&capture->stacks, &frame);
}
