/* Books on all cores. Each part fills a ledger of its own, and those are merged in order, so the accounts are
 * what one pass would have made. */
#pragma once

#include "sts-ledger.h"

typedef struct {
  /* On any thread: does the steps [first, end), which share no instance with others. */
  gpointer (*book)(StsLedger *ledger, guint32 first, guint32 end, gconstpointer data);
  /* Takes what that has returned, in the steps' order. Can be NULL. */
  void (*take)(gpointer result, gpointer data);
  gpointer data;
  double share; /* as for sts_pass_begin() */
} StsBookkeeping;

void sts_ledger_map(StsLedger *self, guint32 n_steps, guint64 n_events, StsBookkeeping how);

/* The steps are all threads, of which the program's selected ones have the work. */
void sts_ledger_map_threads(StsLedger *self, StsBookkeeping how);
