#include "sts-findings.h"

#include "sts-core-losses.h"
#include "sts-core-shares.h"
#include "sts-file-losses.h"
#include "sts-order.h"
#include "sts-query-stages.h"
#include "sts-span-losses.h"
#include "sts-wait-losses.h"

enum {
  MIN_PERCENT = 5,     /* of the program's longest selected thread */
  MAX_PREDICTIONS = 5, /* each replays the whole program */
};

#define MIN_COST (2 * STS_MILLISECOND)

/* In this order: the first tells the second which calls make findings of their own. */
static void (*const examiners[])(StsLedger *ledger) = {
    sts_examine_file_operations,
    sts_examine_waits,
    sts_examine_readiness,
};

static gboolean matters(const StsLedger *ledger, const StsAccount *account) {
  const StsFinding *finding = &account->finding;
  StsTime floor = account->has_late_frame ? 0 : ledger->longest_thread / 100 * MIN_PERCENT;

  if (finding->cost < MAX(floor, MIN_COST))
    return FALSE;
  return (finding->kind != STS_FINDING_TOO_MANY_THREADS && finding->kind != STS_FINDING_CORES_TAKEN) ||
         sts_core_share_matters(ledger, finding);
}

static gboolean passes_through(const StsLinks *chain, StsThreadId thread) {
  for (guint i = 0; i < chain->n_links; i++)
    if (chain->links[i].element.owner == thread)
      return TRUE;
  return FALSE;
}

/* A slow span makes those around it slow too, and those that wait for it. The costliest speaks for them all.
 */
static gboolean repeats_span(const StsCapture *capture, const GArray *findings, const StsFinding *finding) {
  for (guint i = 0; finding->worst.kind == STS_ELEMENT_MARKER && i < findings->len; i++) {
    const StsFinding *listed = &g_array_index(findings, StsFinding, i);
    if (listed->worst.kind == STS_ELEMENT_MARKER &&
        (passes_through(listed->chain, sts_element_thread(capture, finding->worst)) ||
         passes_through(finding->chain, sts_element_thread(capture, listed->worst))) &&
        sts_range_overlap(sts_element_range(capture, listed->worst),
                          sts_element_range(capture, finding->worst)) > 0)
      return TRUE;
  }
  return FALSE;
}

static int compare_ranks(gconstpointer left, gconstpointer right, gpointer accounts) {
  const StsAccount *a = &g_array_index((GArray *)accounts, StsAccount, *(const guint32 *)left);
  const StsAccount *b = &g_array_index((GArray *)accounts, StsAccount, *(const guint32 *)right);
  gboolean a_hangs = a->finding.kind == STS_FINDING_DEADLOCK,
           b_hangs = b->finding.kind == STS_FINDING_DEADLOCK;

  return a_hangs != b_hangs ? b_hangs - a_hangs : (a->rank < b->rank) - (a->rank > b->rank);
}

static void clear_finding(gpointer finding) {
  g_free(((StsFinding *)finding)->chain);
}

static GArray *choose_findings(const StsLedger *ledger) {
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(guint32));
  GArray *findings = g_array_new(FALSE, FALSE, sizeof(StsFinding));

  g_array_set_clear_func(findings, clear_finding);
  for (guint32 number = 0; number < ledger->accounts->len; number++)
    g_array_append_val(numbers, number);
  g_array_sort_with_data(numbers, compare_ranks, ledger->accounts);
  for (guint i = 0; i < numbers->len; i++) {
    guint32 number = g_array_index(numbers, guint32, i);
    StsFinding finding = g_array_index(ledger->accounts, StsAccount, number).finding;

    if (finding.kind == STS_FINDING_TOO_MANY_THREADS) {
      finding.n_threads = ledger->crowded_threads.n_used;
      finding.n_cores = ledger->crowded_cores.n_used;
    }
    if (!matters(ledger, &g_array_index(ledger->accounts, StsAccount, number)))
      continue;
    finding.chain = sts_ledger_get_chain(ledger, number);
    if (repeats_span(ledger->capture, findings, &finding)) {
      clear_finding(&finding);
      continue;
    }
    finding.whole = sts_selection_measure_thread(ledger->selection, finding.chain->links[0].element.owner);
    finding.gain = STS_NO_TIME;
    if (findings->len < MAX_PREDICTIONS)
      sts_gain_predict(ledger->program, ledger->runs_to_end, ledger->cuts, number, &finding,
                       ledger->budget.context);
    g_array_append_val(findings, finding);
  }
  return findings;
}

guint32 sts_selection_choose_target(const StsSelection *selection) {
  const StsCapture *capture = selection->capture;

  if (selection->filter->values[STS_FACET_PROCESS] || selection->filter->values[STS_FACET_THREAD])
    for (StsThreadId id = 0; id < capture->threads->len; id++)
      if (sts_selection_measure_thread(selection, id) > 0)
        return sts_capture_thread(capture, id)->process;
  return sts_filter_chooses_threads(selection->filter) ? capture->target : selection->filter->program;
}

GArray *sts_findings_collect(StsSelection *selection, guint32 target, StsQueryContext *context,
                             GError **error) {
  g_auto(StsProgram) program;
  g_auto(StsLedger) ledger;

  sts_program_init(&program, selection->capture, target);
  sts_ledger_init(&ledger, selection, &program, context);
  int outer = sts_query_context_begin_stage(context, 0.1);
  g_autoptr(StsSlowSpans) slow_spans = sts_slow_spans_find(&ledger);
  sts_query_context_end_stage(context, outer);
  for (gsize i = 0; i < G_N_ELEMENTS(examiners) && sts_query_context_check(context, NULL); i++)
    examiners[i](&ledger);
  sts_slow_spans_book(slow_spans, matters);
  return sts_query_context_finish(context, choose_findings(&ledger), g_array_unref, error);
}
