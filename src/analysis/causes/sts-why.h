/* Why: gives each nanosecond of some thread-time to exactly one cause. docs/why.md has the rules. */
#pragma once

#include "sts-chain-tally.h"
#include "sts-result-table.h"
#include "sts-selection.h"

typedef struct {
  StsCauseKind kind;
  StsThreadId thread;   /* at the end of the chain */
  StsStringId function; /* or a span's name: what it ran, or where it waited */
  StsStringId path;
  StsTime time;
  StsTime inferred; /* the part of it that rests on a guess */
  guint32 number;   /* in the order in which the causes first appear */

  StsElement longest; /* the run or stall with the longest stretch of that time */
  StsRange longest_range;

  /* Only in a finished table. */
  const char *device; /* the drive or GPU engine of that stretch, or "" */
  StsThreadId holder; /* for preemption: who held the core for longest; else STS_NO_THREAD */
  StsTime held;
  StsLinks *chain; /* the costliest of those that end in it */
} StsCause;

/* Adds up causes over any number of ranges. */
typedef struct _StsWhy StsWhy;

/* Hears of each share of time as it is given out. Causes are numbered from 0 as they first appear. */
typedef void (*StsWhyFunc)(guint32 number, const StsCause *cause, const StsChainEnd *end, gpointer data);

/* All ranges must lie within @bounds. */
StsWhy *sts_why_new(StsCapture *capture, StsRange bounds, StsQueryContext *context);
void sts_why_free(StsWhy *self);

/* @func can be NULL. */
void sts_why_add(StsWhy *self, StsThreadId thread, StsRange range, StsWhyFunc func, gpointer data);

/* Within an StsWhyFunc: the walk that has led to its end. */
StsChain *sts_why_get_walk(const StsWhy *self);

/* A row for each cause, largest first. */
StsResultTable *sts_why_explain(StsSelection *selection, StsQueryContext *context, GError **error);
StsResultTable *sts_why_explain_range(StsCapture *capture, StsThreadId thread, StsRange range,
                                      StsQueryContext *context, GError **error);

/* The time of a stall, a span or a file operation. */
static inline StsResultTable *sts_why_explain_element(StsCapture *capture, StsElement element,
                                                      StsQueryContext *context, GError **error) {
  return sts_why_explain_range(capture, sts_element_thread(capture, element),
                               sts_element_range(capture, element), context, error);
}

/* Lives as long as @table. */
const StsCause *sts_why_get_cause(const StsResultTable *table, guint32 source_row);
StsTime sts_why_get_total(const StsResultTable *table);
const StsChainTally *sts_why_get_chains(const StsResultTable *table);

/* "Streamer waits for the disk: /assets/terrain.pak". @thread is the name to use. */
char *sts_cause_describe(StsCauseKind kind, const char *thread, const char *function, const char *path);

/* The same, with the device or the core's holder. */
char *sts_cause_label(const StsCapture *capture, const StsCause *cause);

/* The category whose look the cause has. */
StsCategory sts_cause_get_category(StsCauseKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsWhy, sts_why_free)
