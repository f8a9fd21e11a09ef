/* waits. */
#include "sts-commands.h"
#include "sts-console.h"
#include "sts-waits-table.h"

gboolean sts_command_waits(const StsInvocation *invocation, GError **error) {
  enum { RESOURCES, EDGES };
  static const StsTerm types[] = {[RESOURCES] = {"resources"}, [EDGES] = {"edges"}, {0}};
  const StsRequest *request = invocation->request;
  int type = request->type ? sts_request_find_term("type", types, request->type, error) : RESOURCES;
  g_autoptr(StsWaitTally) tally =
      type >= 0 ? sts_wait_tally_new(invocation->selection, invocation->context, error) : NULL;

  if (!tally)
    return FALSE;
  g_autoptr(StsResultTable) all =
      type == EDGES ? sts_wait_edges_table_new(tally) : sts_waits_table_new(tally);
  g_autoptr(StsResultTable) table = sts_invocation_arrange(invocation, all, NULL, error);
  g_autofree char *sentence = sts_wait_tally_describe(tally);

  if (!table)
    return FALSE;
  if (all->n_rows == 0)
    sts_console_tell("%s", sts_wait_tally_explain_empty(tally));
  else if (!request->json && !request->csv)
    sts_console_print("%s\n\n", sentence);
  return sts_invocation_print(invocation, table, error);
}
