/* Pairs hits into calls. A call is known by its stack pointer, which is the same as it enters and as it
 * returns; a pair of USDT probes, by nesting. */
#pragma once

#include "sts-journal.h"
#include "sts-plan.h"

typedef struct {
  StsPlan *plan;
  gint32 tid, pid;
  guint64 start;
  guint64 sp, caller;
  guint64 left_at;     /* when it jumped away, if its return may go unseen; else 0 */
  gboolean repeats;    /* its next entry is a jump */
  gboolean is_doubted; /* the thread has been above it on the stack: it is over, or in another coroutine */
} StsProbedCall;

typedef enum {
  STS_CALL_RETURNED,
  STS_CALL_LEFT, /* by an exception, longjmp, exec or a jump that cannot be followed */
  STS_CALL_OPEN,
} StsCallEnding;

typedef void (*StsProbedCallFunc)(const StsProbedCall *call, const StsRecord *end, StsCallEnding ending,
                                  gpointer data);

/* Asks for a probe where @call will return to. Returns whether that is known to be in place. */
typedef gboolean (*StsReturnFunc)(const StsProbedCall *call, gpointer data);

typedef struct _StsProbedCalls StsProbedCalls;

StsProbedCalls *sts_probed_calls_new(StsProbedCallFunc ended, StsReturnFunc watch_return, gpointer data);
void sts_probed_calls_free(StsProbedCalls *self);

/* Returns whether @hit, of @plan, begins a call. */
gboolean sts_probed_calls_add_hit(StsProbedCalls *self, StsPlan *plan, const StsHitRecord *hit);

/* Ends the calls of a thread; with a @tid of 0, of a process; with a @pid of 0 too, all. */
void sts_probed_calls_end(StsProbedCalls *self, gint32 tid, gint32 pid, const StsRecord *end,
                          StsCallEnding ending);

/* After events were lost, no call's end can be trusted. */
void sts_probed_calls_forget(StsProbedCalls *self);

gboolean sts_probed_calls_is_in(StsProbedCalls *self, gint32 tid, gint32 pid, StsPlanKind kind);

/* The oldest call that is under way in a plan of that name, or NULL. */
const StsProbedCall *sts_probed_calls_find_oldest(StsProbedCalls *self, const char *name);
