/* What a reader hands to the importer. Every format is turned into these structs, which own nothing:
 * their texts and stacks are ids in the capture. */
#pragma once

#include "sts-capture.h"
#include "sts-io-event.h"

#define STS_NO_TID (-1)

typedef enum {
  STS_EVENT_OTHER,  /* tells only that the capture and its thread exist at that time */
  STS_EVENT_UNREAD, /* the same, and is counted among those of its kind that were passed over */
  STS_EVENT_SWITCH,
  STS_EVENT_FOUND_STALLED, /* since the capture began; told as a switch-out. Void if the thread has switched
                            */
  STS_EVENT_FOUND_RUNNING, /* likewise */
  STS_EVENT_WAKING,
  STS_EVENT_WAKEUP,
  STS_EVENT_WAKEUP_NEW,
  STS_EVENT_BLOCKED_REASON,
  STS_EVENT_WAIT,
  STS_EVENT_THROTTLED,
  STS_EVENT_INTERRUPTED,
  STS_EVENT_STANDSTILL, /* the thread has executed since an earlier sample, and got nowhere */
  STS_EVENT_BINDER_SEND,
  STS_EVENT_BINDER_RECEIVE,
  STS_EVENT_FORK,
  STS_EVENT_EXEC,
  STS_EVENT_RENAME,
  STS_EVENT_PLACE,
  STS_EVENT_INTERRUPT_ENTER,
  STS_EVENT_INTERRUPT_EXIT,
  STS_EVENT_LOST, /* the core's events since its last one are missing */
  STS_EVENT_SAMPLE,
  STS_EVENT_CALL_ENTER,
  STS_EVENT_CALL_EXIT,
  STS_EVENT_CALL_PATH,
  STS_EVENT_DISK_QUEUE,
  STS_EVENT_DISK_ISSUE,
  STS_EVENT_DISK_COMPLETE,
  STS_EVENT_MARKER,
  STS_EVENT_GPU_QUEUE,
  STS_EVENT_GPU_RUN,
  STS_EVENT_GPU_DONE,
  STS_EVENT_EXIT, /* in formats without switches: the thread has ended */
  STS_EVENT_THREAD,
  STS_EVENT_WAIT_STACK, /* where the event's thread, which is about to be switched in, has been waiting */
  STS_EVENT_WHOLE_CALL,
  STS_EVENT_WHOLE_REQUEST,
  STS_EVENT_WHOLE_PACKET,
} StsEventType;

typedef enum { STS_CONTEXT_UNKNOWN, STS_CONTEXT_THREAD, STS_CONTEXT_INTERRUPT } StsContext;

/* One side may be STS_NO_TID, in formats that record only the traced thread. */
typedef struct {
  gint32 from_tid, to_tid;
  StsStringId from_name, to_name;
  gint16 from_priority, to_priority;
  guint32 state;             /* see sts-task-state.h */
  guint64 futex : 62;        /* the address that the thread waits on, or 0 */
  guint64 borrows_stack : 1; /* the event's stack is that of an earlier one at the same place */
  guint64 fallback : 1;      /* ignored in a capture that also has switches without this flag */
} StsSwitchEvent;

/* Wake-ups, forks and renames, each about another thread; for an exec, the program's name. */
typedef struct {
  gint32 tid, pid;
  StsStringId name;
  gint16 priority;
  gboolean joins_process; /* a fork that is known to make a thread of its parent's process */
  guint8 adjustment;      /* why the scheduler adds @increment to the priority: StsAdjustment */
  gint8 increment;
  guint8 borrows_stack; /* of a wake-up, as for a switch */
} StsTaskEvent;

/* Where thread @tid runs from now on. */
typedef struct {
  gint32 tid;
  gint32 inner_tid, inner_pid; /* 0 outside of containers */
  StsStringId cgroup;
} StsPlaceEvent;

/* Android's account, as it wakes a thread from an uninterruptible wait, of where that waited. */
typedef struct {
  gint32 tid;
  StsStringId function; /* in the kernel, without its offset; STS_NO_STRING if it has no name */
  gboolean in_iowait;
  guint64 caller; /* its address or number, by which a binary format's reader finds @function */
} StsBlockedEvent;

typedef enum {
  STS_FACT_ASKS = 1 << 0, /* it has a request out on a connection that it made, or waits for room to write */
  STS_FACT_SERVES =
      1 << 1,              /* it accepts, reads a connection that it accepted, or polls with no request out */
  STS_FACT_POLLS = 1 << 2, /* it sleeps after a try at the object was refused, and will try again */
  STS_FACT_TIMED_OUT = 1 << 3, /* a timer ended it */
  STS_FACT_UNANSWERED =
      1 << 4, /* a signal or another descriptor ended it, so its readier is not the other end */
} StsWaitFacts;

/* What is known of the stall that thread @tid is in, so it comes after that switch-out, and before the next
 * switch-in. There can be several: what a later one tells replaces what an earlier one told. */
typedef struct {
  guint64 key; /* the same for all who wait on one lock, in any process; 0 leaves it to the futex's address */
  StsStringId name;
  gint32 tid;
  gint32
      other_tid; /* read, not guessed: the lock's owner, the thread or child, the other end; or STS_NO_TID */
  guint8 kind;   /* StsWaitKind, as the system call and its object tell */
  guint8 facts;  /* StsWaitFacts */
} StsWaitEvent;

/* A CPU quota holds back the event's thread in @range of the stall that it is in. A later one for that stall
 * replaces it. */
typedef struct {
  StsRange range;
  StsStringId cgroup;
} StsThrottledEvent;

/* Which interrupt is entered. */
typedef struct {
  StsStringId name;
  gboolean is_network; /* the software interrupt that also does the work of a thread's own sends */
} StsInterruptEvent;

/* Interrupts have had the core of the event's thread since @start, for work that is not that thread's. */
typedef struct {
  StsTime start;
  StsStringId name; /* can be STS_NO_STRING */
} StsInterruptedEvent;

/* One message through Android's binder. Its receipt has only the id. */
typedef struct {
  guint32 id;
  gint32 to_tid; /* of a reply */
  gboolean is_reply, is_one_way;
} StsBinderEvent;

/* From a reader that knows each thread's whole life: the id means this thread from now on, and no event
 * names it after @end. The event's stack is the frame at which the thread starts. */
typedef struct {
  StsTime end; /* STS_TIME_LIMIT if it outlives the capture */
  gint32 tid, pid;
  StsStringId name, process_name;
  guint32 process; /* tells apart processes with the same id */
  guint8 kind;     /* StsThreadKind, as far as events other than stacks tell */
  guint8 is_born;  /* now; if not, it was there before */
} StsThreadEvent;

typedef enum {
  STS_MARKER_BEGIN,
  STS_MARKER_END,
  STS_MARKER_ASYNC_BEGIN,
  STS_MARKER_ASYNC_END,
  STS_MARKER_FLAG,
  STS_MARKER_MESSAGE,
  STS_MARKER_COUNTER,
} StsMarkerAction;

typedef struct {
  union {
    guint64 cookie; /* with scope and pid, pairs an async begin and end */
    double value;
  };
  StsStringId name, provider, series, scope;
  gint32 pid;
  StsMarkerAction action;
} StsMarkerEvent;

typedef struct {
  StsTime time;
  gint32 tid, pid; /* the thread that was running */
  StsStringId name;
  StsStackId stack;
  guint16 core;
  guint8 type;    /* StsEventType */
  guint8 context; /* StsContext */
  /* These fill what would be padding. */
  union {
    guint32 wait_reason;      /* of a switch, where the kernel gives one: StsWaitReason */
    StsArgumentsId arguments; /* of a marker */
  };
  union {
    StsSwitchEvent context_switch;
    StsTaskEvent task;
    StsPlaceEvent place;
    StsBlockedEvent blocked;
    StsWaitEvent wait;
    StsThrottledEvent throttled;
    StsInterruptEvent interrupt;
    StsInterruptedEvent interrupted;
    StsTime since; /* of a standstill */
    StsBinderEvent binder;
    StsStringId unread_kind;
    StsThreadEvent thread;
    StsTransferEvent transfer;
    StsCallEvent call;
    StsDiskEvent disk;
    StsMarkerEvent marker;
    StsGpuEvent gpu;
  };
} StsEvent;

G_STATIC_ASSERT(sizeof(StsEvent) <= 64);

#define STS_EVENT_INIT ((StsEvent){.tid = STS_NO_TID, .pid = STS_NO_PID, .core = STS_NO_CORE})
#define STS_LOSS_EVENT(on_core, until) \
  ((StsEvent){ \
      .time = (until), .tid = STS_NO_TID, .pid = STS_NO_PID, .core = (on_core), .type = STS_EVENT_LOST})
