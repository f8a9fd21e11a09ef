/* Moving a lane among its siblings, by giving them ranks in the layout. */
#include "sts-lanes.h"

/* The distinct keys of the lanes that are ordered together with @lane, from the top. */
static GPtrArray *list_sibling_keys(const StsLanes *self, const StsLane *lane) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
  const StsLane *end = sts_lanes_get(self, 0) + self->lanes->len;

  while (!sts_lane_is_heading(lane[-1].id))
    lane--;
  for (; lane < end && !sts_lane_is_heading(lane->id); lane++) {
    if (sts_lane_is_under_thread(self->capture, lane->id))
      continue;
    g_autofree char *key = sts_lane_get_key(self->capture, lane->id);
    if (!g_hash_table_contains(seen, key)) {
      g_hash_table_add(seen, key);
      g_ptr_array_add(keys, g_steal_pointer(&key));
    }
  }
  return keys;
}

gboolean sts_lanes_move(const StsLanes *self, StsLayout *layout, StsLaneId id, int steps) {
  const StsLane *lane = sts_lanes_find(self, id);

  if (!lane || sts_lane_is_heading(id))
    return FALSE;
  g_autoptr(GPtrArray) keys = list_sibling_keys(self, lane);
  g_autofree char *key = sts_lane_get_key(self->capture, id);
  guint from;
  if (!g_ptr_array_find_with_equal_func(keys, key, g_str_equal, &from))
    return FALSE;
  guint to = CLAMP((gint64)from + steps, 0, keys->len - 1);
  if (to == from)
    return FALSE;
  g_ptr_array_insert(keys, (int)to, g_ptr_array_steal_index(keys, from));

  /* Lanes further down keep their order without a rank, unless they have one or were sorted. */
  for (guint place = 0; place < keys->len; place++) {
    StsLaneSettings settings = sts_layout_get(layout, g_ptr_array_index(keys, place));

    if (place <= MAX(from, to) || settings.rank > 0 || layout->sort_by >= 0)
      settings.rank = place + 1;
    sts_layout_set(layout, g_ptr_array_index(keys, place), settings);
  }
  layout->sort_by = -1;
  return TRUE;
}
