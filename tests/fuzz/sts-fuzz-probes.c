/* The target for what finds the instructions to probe. */
#include "sts-function-names.h"
#include "sts-fuzz.h"
#include "sts-planning.h"
#include "sts-usdt.h"

enum { MAX_WISHES = 8 };

static void plan_wishes(GPtrArray *plans, GPtrArray *files, GHashTable *names) {
  g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
  guint count = 0;

  for (const GList *name = sorted; name && count < MAX_WISHES; name = name->next, count++) {
    g_free(sts_function_names_suggest(names, name->data));
    /* With a colon, it would be looked for in this machine's files. */
    if (!strchr(name->data, ':'))
      sts_plan_wish(plans, files, name->data, count % 2, NULL, NULL);
  }
}

static void plan_pair(gpointer name, gpointer sites, gpointer data) {
  StsPlan *plan = sts_plan_new(STS_PLAN_USDT, name, data);

  g_array_append_vals(plan->sites, ((GArray *)sites)->data, ((GArray *)sites)->len);
  g_assert_cmpuint(plan->sites->len, <=, STS_MAX_SITES);
  sts_plan_free(sts_plan_gate_if_needed(plan));
}

void sts_fuzz_probed_elf(const StsFuzzTarget *self, GBytes *input) {
  static const StsPlanKind kinds[] = {STS_PLAN_FRAME, STS_PLAN_LOOKUP, STS_PLAN_DISPLAY_WAIT,
                                      STS_PLAN_UNWINDING};
  g_autoptr(StsProbedBinary) binary = sts_probed_binary_open(sts_fuzz_store(input));

  if (!binary)
    return;
  g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)sts_plan_free);
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) pairs = sts_usdt_find_pairs(binary);

  g_hash_table_foreach(pairs, plan_pair, binary);
  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
    sts_plan_known(plans, binary, kinds[i]);
  g_ptr_array_add(files, binary);
  sts_function_names_list(binary, names);
  plan_wishes(plans, files, names);
  for (guint i = 0; i < plans->len; i++) {
    const GArray *sites = ((const StsPlan *)g_ptr_array_index(plans, i))->sites;
    g_assert_cmpuint(sites->len, <=, STS_MAX_SITES);
    for (guint k = 0; k < sites->len; k++)
      g_assert_cmpuint(g_array_index(sites, StsSite, k).offset, <, g_bytes_get_size(input));
  }
}
