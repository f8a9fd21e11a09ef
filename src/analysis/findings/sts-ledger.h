/* The losses that a search for findings has seen, each in the account of one finding. */
#pragma once

#include "sts-activity.h"
#include "sts-chain-tally.h"
#include "sts-finding-kinds.h"
#include "sts-gain.h"
#include "sts-selection.h"

/* How much a nanosecond counts in the ranking, in percent. */
typedef enum {
  STS_WEIGHT_IN_SPAN = 200,   /* the main thread, within work that the program has marked */
  STS_WEIGHT_BEHIND = 100,    /* behind another's work, or for what is never idling */
  STS_WEIGHT_UNUSUAL = 80,    /* for an answer that takes far longer than the asker's others */
  STS_WEIGHT_BACKGROUND = 60, /* the same, where nothing is known to wait for the victim */
  STS_WEIGHT_ASKED = 40,      /* for work that the victim asked for */
  STS_WEIGHT_CRITICAL = 30,   /* what could be idling or by design, but lies on the critical path */
} StsWeight;

typedef struct {
  StsFindingKind kind;
  guint64 group; /* losses of one kind and group make one finding */
  StsWeight weight;
  StsElement instance; /* the stall, call or span that it is a part of */
  StsThreadId other;
  StsStringId name;
  StsCut cut;             /* what mending it would take out; its time is filled in */
  gboolean is_aside;      /* its chain tells the story only where no other does */
  gboolean is_late_frame; /* or a hitch: one is noticed, however long the capture */
  guint n_threads;        /* in a deadlock's cycle */
  StsTime longest;        /* if the cost is that of several stretches: the one whose end is given */
} StsLoss;

typedef struct {
  StsFinding finding;
  guint64 key;
  double rank;
  StsElement latest; /* so that an instance that comes in parts counts once */
  StsTime latest_cost;
  StsElement latest_start; /* its first try */
  gboolean has_late_frame;
} StsAccount;

/* A thread's time that an account has, as that of its victim or of a further link. */
typedef struct {
  StsRange range;
  StsThreadId thread;
  guint32 account;
} StsClaim;

/* The time that any of @claims has. It sorts them. */
StsThreadTime *sts_claims_unite(const StsCapture *capture, GArray *claims);

typedef struct {
  StsSelection *selection;
  const StsCapture *capture;
  const StsProgram *program;
  StsStepBudget budget;
  StsChain *chain;
  StsActivity *activity;
  StsThreadTime *time; /* that is selected of the program's threads */

  GArray *accounts; /* StsAccount */
  GArray *cuts;     /* StsCut, none of nothing; NULL once they are too many to keep */
  StsChainTally *chains;
  StsElement last_waiter; /* whose priority was looked up */
  gint16 last_urgency;
  StsIdMap numbers;
  StsTime **operation_costs;    /* for each of the program's threads, by row */
  const StsThreadTime *watched; /* where claims are noted; can be NULL */
  GArray *claims;
  struct StsWatch *watches; /* for each thread; NULL until they are needed */

  /* What the whole program shows. */
  gboolean runs_to_end, has_small_reads, has_frequent_syncs;
  StsTime longest_thread, runnable, ready;
  StsTime examined_readiness;   /* of the last */
  StsTime taken_by_strangers;   /* while other programs or interrupts had the core */
  StsTime *runnable_by_process; /* the last is for threads that have none */
  StsIdMap crowded_cores, crowded_threads;
} StsLedger;

void sts_ledger_init(StsLedger *self, StsSelection *selection, const StsProgram *program,
                     StsQueryContext *context);
void sts_ledger_clear(StsLedger *self);

/* A ledger for some of the threads or spans, to be filled on another core. It starts with no accounts, and
 * shares with @whole, or a copy of it, what is the same for all. */
StsLedger *sts_ledger_new_part(const StsLedger *whole, gboolean keeps_cuts);

/* As if what was booked in @part were booked now. Frees it. */
void sts_ledger_take_part(StsLedger *self, StsLedger *part);

/* Walks @range, and gives @func each end, with what a running thread ran. */
void sts_ledger_walk(StsLedger *self, StsThreadId thread, StsRange range, StsChainFunc func, gpointer data);

/* The same, as with sts_chain_walk_some(). */
void sts_ledger_walk_some(StsLedger *self, StsThreadId thread, StsRange range, StsLinkTest is_followed,
                          StsChainFunc func, gpointer data);

/* Within such a function: books @cost, and the chain that leads to @end. */
void sts_ledger_book(StsLedger *self, const StsLoss *loss, const StsChainEnd *end, StsTime cost);

/* The chain of the account at @number; for g_free(). */
StsLinks *sts_ledger_get_chain(const StsLedger *self, guint32 number);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsLedger, sts_ledger_clear)
