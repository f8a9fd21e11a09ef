#include "sts-counterparts.h"

/* STS_NO_VALUE if @to lacks it. */
static guint32 translate_string(StsStringId id, const StsCapture *from, const StsCapture *to) {
  StsStringId found = sts_strings_find(to->strings, sts_capture_string(from, id));

  return found == STS_NO_STRING && id != STS_NO_STRING ? STS_NO_VALUE : found;
}

gint64 *sts_compare_trees(const StsCallTree *tree, const StsCallTree *other) {
  gint64 *totals = g_new0(gint64, tree->nodes->len);
  g_autofree guint32 *matches = g_new0(guint32, tree->nodes->len);
  g_autoptr(GArray) queue = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), 1);
  g_auto(StsIdMap) children = {0};

  for (guint32 index = 1; index < other->nodes->len; index++) {
    const StsCallNode *node = sts_call_tree_node(other, index);
    sts_id_map_set(&children, sts_id_pair(node->parent, node->function), index);
  }
  for (guint i = 0; i < queue->len; i++) {
    guint32 index = g_array_index(queue, guint32, i);
    const StsCallNode *node = sts_call_tree_node(tree, index);

    totals[index] = sts_call_tree_node(other, matches[index])->total;
    for (guint32 child = node->first_child; child < node->first_child + node->n_children; child++) {
      guint32 function =
          translate_string(sts_call_tree_node(tree, child)->function, tree->capture, other->capture);
      matches[child] = sts_id_map_get(&children, sts_id_pair(matches[index], function));
      if (matches[child] != STS_NO_ID)
        g_array_append_val(queue, child);
    }
  }
  return totals;
}

static const char *get_name(const StsCapture *capture, StsFacet facet, guint32 value) {
  return facet == STS_FACET_PROCESS ? sts_capture_process(capture, value)->name
                                    : sts_capture_thread(capture, value)->channel.name;
}

static void translate_value(StsFilter *filter, StsFacet facet, guint32 value, const StsCapture *from,
                            const StsCapture *to) {
  gboolean is_text = facet == STS_FACET_MARKER || facet == STS_FACET_FUNCTION || facet == STS_FACET_FILE;
  gboolean is_task = facet == STS_FACET_PROCESS || facet == STS_FACET_THREAD || facet == STS_FACET_READIER;

  if (value >= STS_NO_VALUE || (!is_text && !is_task)) {
    sts_filter_add(filter, facet, value);
  } else if (is_text) {
    sts_filter_add(filter, facet, translate_string(value, from, to));
  } else {
    for (guint32 i = 0; i < (facet == STS_FACET_PROCESS ? to->processes->len : to->threads->len); i++)
      if (g_str_equal(get_name(to, facet, i), get_name(from, facet, value)))
        sts_filter_add(filter, facet, i);
    if (!filter->values[facet])
      sts_filter_add(filter, facet, STS_NO_VALUE);
  }
}

StsFilter *sts_filter_translate(const StsFilter *filter, const StsCapture *from, const StsCapture *to) {
  StsFilter *translated = sts_filter_new();

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    for (guint i = 0; filter->values[facet] && i < filter->values[facet]->len; i++)
      translate_value(translated, facet, g_array_index(filter->values[facet], guint32, i), from, to);
  return translated;
}
