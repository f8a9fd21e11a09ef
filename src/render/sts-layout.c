#include "sts-layout.h"

#include <glib/gi18n.h>
#include <json-glib/json-glib.h>

enum { VERSION = 1 };

const StsTerm sts_toggles[] = {
    {"show-switches", N_("Show Context Switches")},
    {"bold-switches", N_("Bold Context Switches")},
    {"shade-unscheduled", N_("Shade Unscheduled Thread Time")},
    {0},
};

StsLayout *sts_layout_new(void) {
  StsLayout *self = g_new(StsLayout, 1);

  *self = (StsLayout){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), -1};
  return self;
}

void sts_layout_free(StsLayout *self) {
  g_hash_table_unref(self->lanes);
  g_free(self);
}

StsLaneSettings sts_layout_get(const StsLayout *self, const char *key) {
  const StsLaneSettings *settings = g_hash_table_lookup(self->lanes, key);

  return settings ? *settings : (StsLaneSettings){0};
}

void sts_layout_set(StsLayout *self, const char *key, StsLaneSettings settings) {
  if (settings.hidden || settings.pinned || settings.rank || settings.on || settings.off)
    g_hash_table_insert(self->lanes, g_strdup(key), g_memdup2(&settings, sizeof settings));
  else
    g_hash_table_remove(self->lanes, key);
}

static gboolean refuse_member(const char *name, GError **error) {
  g_set_error(error, JSON_PARSER_ERROR, JSON_PARSER_ERROR_INVALID_DATA,
              _("“%s” is missing or has a wrong value"), name);
  return FALSE;
}

/* NULL if it is missing or of another type. */
static JsonNode *get_member(JsonObject *object, const char *name, GType type) {
  JsonNode *node = json_object_get_member(object, name);

  return node && json_node_get_value_type(node) == type ? node : NULL;
}

static gboolean read_setting(StsLaneSettings *settings, const char *name, JsonNode *node, GError **error) {
  gboolean is_rank = g_str_equal(name, "rank");
  int toggle = sts_terms_find(sts_toggles, name);

  if (json_node_get_value_type(node) != (is_rank ? G_TYPE_INT64 : G_TYPE_BOOLEAN))
    return refuse_member(name, error);
  if (is_rank && json_node_get_int(node) > 0 && json_node_get_int(node) < G_MAXINT)
    settings->rank = json_node_get_int(node);
  else if (toggle >= 0)
    *(json_node_get_boolean(node) ? &settings->on : &settings->off) |= 1 << toggle;
  else if (g_str_equal(name, "hidden"))
    settings->hidden = json_node_get_boolean(node);
  else if (g_str_equal(name, "pinned"))
    settings->pinned = json_node_get_boolean(node);
  else
    return refuse_member(name, error);
  return TRUE;
}

static gboolean read_lanes(StsLayout *self, JsonObject *lanes, GError **error) {
  JsonObjectIter each_lane, each_setting;
  const char *key, *name;
  JsonNode *lane, *setting;

  for (json_object_iter_init(&each_lane, lanes); json_object_iter_next(&each_lane, &key, &lane);) {
    StsLaneSettings settings = {0};

    if (!JSON_NODE_HOLDS_OBJECT(lane))
      return refuse_member(key, error);
    for (json_object_iter_init(&each_setting, json_node_get_object(lane));
         json_object_iter_next(&each_setting, &name, &setting);)
      if (!read_setting(&settings, name, setting, error))
        return FALSE;
    sts_layout_set(self, key, settings);
  }
  return TRUE;
}

static gboolean read_root(StsLayout *self, JsonNode *node, GError **error) {
  JsonObject *root = node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
  JsonNode *version = root ? get_member(root, "version", G_TYPE_INT64) : NULL;

  if (!version || json_node_get_int(version) < 1)
    return refuse_member("version", error);
  if (json_node_get_int(version) > VERSION) {
    g_set_error(error, JSON_PARSER_ERROR, JSON_PARSER_ERROR_INVALID_DATA, _("A newer Stallscope wrote it"));
    return FALSE;
  }
  JsonNode *sort_by = get_member(root, "sort-by", G_TYPE_STRING),
           *lanes = get_member(root, "lanes", JSON_TYPE_OBJECT);
  self->sort_by = sort_by ? sts_terms_find(sts_categories, json_node_get_string(sort_by)) : -1;
  if (self->sort_by < 0 && json_object_has_member(root, "sort-by"))
    return refuse_member("sort-by", error);
  return lanes ? read_lanes(self, json_node_get_object(lanes), error) : refuse_member("lanes", error);
}

StsLayout *sts_layout_from_json(const char *text, gssize length, GError **error) {
  g_autoptr(JsonParser) parser = json_parser_new_immutable();
  g_autoptr(StsLayout) self = sts_layout_new();

  if (!json_parser_load_from_data(parser, text, length, error) ||
      !read_root(self, json_parser_get_root(parser), error))
    return NULL;
  return g_steal_pointer(&self);
}

static JsonObject *write_lane(const StsLaneSettings *settings) {
  JsonObject *lane = json_object_new();

  if (settings->hidden)
    json_object_set_boolean_member(lane, "hidden", TRUE);
  if (settings->pinned)
    json_object_set_boolean_member(lane, "pinned", TRUE);
  if (settings->rank)
    json_object_set_int_member(lane, "rank", settings->rank);
  for (guint toggle = 0; toggle < STS_N_TOGGLES; toggle++)
    if ((settings->on | settings->off) & 1 << toggle)
      json_object_set_boolean_member(lane, sts_toggles[toggle].name, (settings->on & 1 << toggle) != 0);
  return lane;
}

char *sts_layout_to_json(const StsLayout *self) {
  g_autoptr(JsonObject) root = json_object_new();
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), root);
  g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(self->lanes), (GCompareFunc)strcmp);
  JsonObject *lanes = json_object_new();

  json_object_set_int_member(root, "version", VERSION);
  if (self->sort_by >= 0)
    json_object_set_string_member(root, "sort-by", sts_categories[self->sort_by].name);
  json_object_set_object_member(root, "lanes", lanes);
  for (const GList *key = keys; key; key = key->next)
    json_object_set_object_member(lanes, key->data, write_lane(g_hash_table_lookup(self->lanes, key->data)));
  return json_to_string(node, TRUE);
}
