/* The words for what a thread is and does. Each has a stable name, for JSON, options and the rule
 * tables, and a translated label. */
#pragma once

#include <glib.h>

typedef enum {
  STS_CATEGORY_SYNCHRONIZATION,
  STS_CATEGORY_IO,
  STS_CATEGORY_SLEEP,
  STS_CATEGORY_MEMORY,
  STS_CATEGORY_UI,
  STS_CATEGORY_GPU,
  STS_CATEGORY_PREEMPTION,
  STS_CATEGORY_UNKNOWN,
  STS_N_CATEGORIES,
  /* No stall has this category. Filters and the legend list running time under it. */
  STS_CATEGORY_EXECUTION = STS_N_CATEGORIES,
} StsCategory;

typedef enum {
  STS_REASON_NONE,
  STS_REASON_PREEMPTED,
  STS_REASON_TIME_SLICE,
  STS_REASON_YIELD,
  STS_REASON_MUTEX,
  STS_REASON_RW_LOCK,
  STS_REASON_CONDITION,
  STS_REASON_SEMAPHORE,
  STS_REASON_BARRIER,
  STS_REASON_JOIN,
  STS_REASON_FUTEX,
  STS_REASON_CHILD,
  STS_REASON_SIGNAL,
  STS_REASON_FILE_LOCK,
  STS_REASON_KERNEL_LOCK,
  STS_REASON_KERNEL_WAIT,
  STS_REASON_IPC,
  STS_REASON_EVENT,
  STS_REASON_PIPE,
  STS_REASON_SOCKET,
  STS_REASON_TERMINAL,
  STS_REASON_POLL,
  STS_REASON_DISK_READ,
  STS_REASON_DISK_WRITE,
  STS_REASON_DISK,
  STS_REASON_JOURNAL,
  STS_REASON_REMOTE_FILE,
  STS_REASON_FILE_READ,
  STS_REASON_FILE_WRITE,
  STS_REASON_PAGE_FAULT,
  STS_REASON_RECLAIM,
  STS_REASON_SLEEP,
  STS_REASON_IDLE,
  STS_REASON_DISPLAY,
  STS_REASON_GPU,
  STS_REASON_UNINTERRUPTIBLE,
  STS_REASON_STOPPED,
  STS_REASON_EXIT,
  /* The Windows kernel's own reasons follow, in the order of its numbers. */
  STS_REASON_WINDOWS,
  STS_N_REASONS = STS_REASON_WINDOWS + 43,
} StsWaitReason;

/* For a reason of the Windows kernel, the nearest of those before STS_REASON_WINDOWS. */
StsWaitReason sts_wait_reason_generalize(StsWaitReason reason);

/* What the Windows scheduler does with the increment that it gives a thread on readying it. */
typedef enum {
  STS_ADJUSTMENT_UNKNOWN,
  STS_ADJUSTMENT_NONE,   /* ignores it */
  STS_ADJUSTMENT_UNWAIT, /* adds it, and takes a step off after each time slice */
  STS_ADJUSTMENT_BOOST,  /* adds it, and takes all of it off after the time slice */
} StsAdjustment;

/* A run's flags hold it in bits 4 and 5. */
static inline guint8 sts_adjustment_to_flags(StsAdjustment adjustment) {
  return adjustment << 4;
}

static inline StsAdjustment sts_adjustment_from_flags(guint8 flags) {
  return flags >> 4 & 3;
}

/* What a thread left its core as. */
typedef enum {
  STS_STATE_UNKNOWN,
  STS_STATE_RUNNABLE,
  STS_STATE_SLEEPING,
  STS_STATE_UNINTERRUPTIBLE,
  STS_STATE_IDLE,
  STS_STATE_STOPPED,
  STS_STATE_PARKED,
  STS_STATE_DEAD,
  STS_N_STATES,
} StsState;

typedef enum {
  STS_KIND_WORKER,
  STS_KIND_MAIN,
  STS_KIND_THREAD_POOL,
  STS_KIND_CONCURRENCY_RUNTIME,
  STS_KIND_CLR_WORKER,
  STS_KIND_DEBUGGER_HELPER,
  STS_KIND_RPC,
  STS_KIND_OLE,
  STS_KIND_WINSOCK,
  STS_KIND_GRAPHICS,
  STS_KIND_KERNEL,
  STS_KIND_COLLECTOR,
  STS_KIND_COMPILER,
  STS_N_KINDS,
} StsThreadKind;

typedef enum { STS_DIRECTION_READ, STS_DIRECTION_WRITE, STS_N_DIRECTIONS } StsDirection;

typedef struct {
  const char *name, *label;
} StsTerm;

/* Indexed by the enums above, and ended by a term with no name. */
extern const StsTerm sts_categories[], sts_wait_reasons[], sts_adjustments[], sts_states[],
    sts_thread_kinds[], sts_directions[];

const char *sts_term_label(const StsTerm *term);

/* The index of the term called @name, or -1. */
int sts_terms_find(const StsTerm *terms, const char *name);

/* All names, separated by commas, for error messages. */
char *sts_terms_list(const StsTerm *terms);
