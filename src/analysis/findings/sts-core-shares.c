#include "sts-core-shares.h"

#include "sts-order.h"

enum { MIN_PERCENT = 20 };

static gboolean is_large_share(StsTime time, StsTime runnable) {
  return time >= runnable / 100 * MIN_PERCENT;
}

static StsTime *get_process_runnable(const StsLedger *ledger, StsThreadId id) {
  const StsCapture *capture = ledger->capture;

  return &ledger->runnable_by_process[MIN(sts_capture_thread(capture, id)->process, capture->processes->len)];
}

static gboolean is_own_neighbour(const StsLedger *ledger, const StsFinding *finding) {
  return sts_is_thread(finding->other) && ledger->program->has_thread[finding->other];
}

void sts_core_shares_add_up_strangers(StsLedger *ledger) {
  for (guint i = 0; i < ledger->accounts->len; i++) {
    const StsFinding *finding = &g_array_index(ledger->accounts, StsAccount, i).finding;

    if (finding->kind == STS_FINDING_CORES_TAKEN && !is_own_neighbour(ledger, finding))
      ledger->taken_by_strangers = sts_add_saturating(ledger->taken_by_strangers, finding->cost);
  }
}

void sts_core_shares_measure(StsLedger *ledger) {
  for (StsThreadId id = 0; id < ledger->capture->threads->len; id++) {
    if (!sts_ledger_counts_readiness_of(ledger, id))
      continue;
    StsTimeSums sums = sts_selection_sum_thread(ledger->selection, id);
    StsTime ready = 0, *of_process = get_process_runnable(ledger, id);

    for (guint category = 0; category < STS_N_CATEGORIES; category++)
      ready += sums.ready[category];
    ledger->ready = sts_add_saturating(ledger->ready, ready);
    *of_process = sts_add_saturating(*of_process, sums.execution + ready);
    ledger->runnable = sts_add_saturating(ledger->runnable, sums.execution + ready);
  }
}

/* At worst it all goes to one finding, which is held against the smallest process. */
gboolean sts_core_share_is_in_reach(const StsLedger *ledger) {
  StsTime costs[STS_N_FINDING_KINDS] = {0}, least = ledger->runnable;

  for (guint i = 0; i < ledger->accounts->len; i++) {
    const StsFinding *finding = &g_array_index(ledger->accounts, StsAccount, i).finding;

    costs[finding->kind] = sts_add_saturating(costs[finding->kind], finding->cost);
  }
  for (guint32 process = 0; process <= ledger->capture->processes->len; process++)
    if (ledger->runnable_by_process[process] > 0)
      least = MIN(least, ledger->runnable_by_process[process]);
  return is_large_share(
      sts_add_saturating(MAX(costs[STS_FINDING_CORES_TAKEN], costs[STS_FINDING_TOO_MANY_THREADS]),
                         ledger->ready - ledger->examined_readiness),
      least);
}

gboolean sts_core_share_matters(const StsLedger *ledger, const StsFinding *finding) {
  if (finding->kind == STS_FINDING_TOO_MANY_THREADS)
    return is_large_share(finding->cost, ledger->runnable) &&
           ledger->crowded_threads.n_used > ledger->crowded_cores.n_used;
  /* A neighbour within the program would swell the program's time. */
  if (is_own_neighbour(ledger, finding))
    return is_large_share(finding->cost, *get_process_runnable(ledger, finding->worst.owner));
  /* On a crowded machine no one of them has much. */
  return is_large_share(ledger->taken_by_strangers, ledger->runnable);
}
