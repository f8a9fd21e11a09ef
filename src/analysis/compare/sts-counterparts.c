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

StsFilter *sts_filter_translate(const StsFilter *filter, const StsCapture *from, const StsCapture *to) {
  StsFilter *translated = sts_filter_new();

  STS_FOR_EACH_FACET (facet, sts_filter_get_active(filter)) {
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(guint32));

    for (guint i = 0; i < filter->values[facet]->len; i++)
      sts_facet_translate(facet, g_array_index(filter->values[facet], guint32, i), from, to, values);
    sts_filter_add_all(translated, facet, values);
  }
  return translated;
}
