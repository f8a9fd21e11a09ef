/* The journal: what the recorder streams to disk while it records, so that there is a file that opens
 * however the recording ends. It is a header and then records, little-endian and not aligned.
 * The BPF program includes this file too, so it uses only the kernel's types. */
#pragma once

#include <linux/types.h>

#define STS_JOURNAL_MAGIC "\x89STSJNL\n"
#define STS_JOURNAL_VERSION 2

/* These numbers are stored. Version 1 had 0 in their place. */
typedef enum {
  STS_JOURNAL_X86_64,
  STS_JOURNAL_ARM64,
  STS_N_JOURNAL_MACHINES,
} StsJournalMachine;

#ifdef __aarch64__
#define STS_JOURNAL_OWN_MACHINE STS_JOURNAL_ARM64
#else
#define STS_JOURNAL_OWN_MACHINE STS_JOURNAL_X86_64
#endif

typedef struct {
  char magic[8];
  __u32 version;
  __u32 machine; /* StsJournalMachine: whose registers and call numbers the records have */
} StsJournalHeader;

enum {
  STS_RECORD_MAX_SIZE = 8192,
  STS_RECORD_MAX_TEXT = 4096,
  STS_RECORD_NAME_SIZE = 32,
  STS_RECORD_MAX_KERNEL_FRAMES = 64,
  /* A stack snapshot is made of aligned lines, and a thread's line is recorded only when it differs from
   * the last one in the same slot. */
  STS_STACK_LINE_SIZE = 128,
  STS_STACK_SLOTS = 256,
  /* What the lines leave of a deep stack is recorded in aligned pages, likewise. */
  STS_STACK_PAGE_SIZE = 4096,
  STS_STACK_MAX_PAGES = 2048,
};

#define STS_STACK_LINE(address) ((address) & -(__u64)STS_STACK_LINE_SIZE)
#define STS_STACK_SLOT(address) ((address) / STS_STACK_LINE_SIZE % STS_STACK_SLOTS)

/* A thread that the recording does not follow. */
#define STS_RECORD_STRANGER (-1)

/* The parent of a process that is recorded for being in the cgroup. */
#define STS_RECORD_CGROUP_AS_PARENT (-2)

/* The numbers are stored. Where no struct is named, the record is a head alone. */
typedef enum {
  STS_RECORD_READY = 1,
  STS_RECORD_END = 2,
  STS_RECORD_FAILURE = 3,       /* text: why there is no recording */
  STS_RECORD_WARNING = 4,       /* text */
  STS_RECORD_TARGET = 5,        /* the head's process is the one that was asked for */
  STS_RECORD_LOST = 6,          /* StsNumberRecord: how many of the core's events */
  STS_RECORD_THREAD = 7,        /* StsThreadRecord: a thread that is followed from here on */
  STS_RECORD_RENAME = 8,        /* StsThreadRecord */
  STS_RECORD_FORK = 9,          /* StsThreadRecord */
  STS_RECORD_EXEC = 10,         /* text: the program's path */
  STS_RECORD_SWITCH = 11,       /* StsSchedRecord */
  STS_RECORD_WAKING = 12,       /* StsSchedRecord */
  STS_RECORD_SAMPLE = 13,       /* StsSchedRecord */
  STS_RECORD_LINE = 14,         /* StsLineRecord */
  STS_RECORD_MAPPING = 15,      /* StsMappingRecord */
  STS_RECORD_KALLSYMS = 16,     /* text: whole lines of /proc/kallsyms */
  STS_RECORD_CALL_ENTER = 17,   /* StsNumberRecord: the machine's call number; and a path */
  STS_RECORD_CALL_EXIT = 18,    /* StsNumberRecord: the result */
  STS_RECORD_FAULT = 19,        /* StsNumberRecord: when the major fault began; and a path */
  STS_RECORD_DISK_QUEUE = 20,   /* StsDiskRecord */
  STS_RECORD_DISK_ISSUE = 21,   /* StsDiskRecord */
  STS_RECORD_DISK_DONE = 22,    /* StsDiskRecord */
  STS_RECORD_GPU_QUEUE = 23,    /* StsGpuRecord */
  STS_RECORD_GPU_RUN = 24,      /* StsGpuRecord */
  STS_RECORD_GPU_DONE = 25,     /* StsGpuRecord */
  STS_RECORD_MARKER = 26,       /* a StallscopeMarker follows the head */
  STS_RECORD_TRACE_MARKER = 27, /* text: what was written to trace_marker */
  STS_RECORD_FILE_MAPPING = 28, /* StsFileMappingRecord */
  STS_RECORD_CALL_TARGET =
      29, /* StsNumberRecord: as for the entry before it; and the path that a copy writes */
  STS_RECORD_ASYNC_BEGIN = 30,  /* StsAsyncRecord */
  STS_RECORD_ASYNC_END = 31,    /* StsAsyncRecord */
  STS_RECORD_SURVIVORS = 32,    /* text, for the recorder alone: the processes that outlive the target */
  STS_RECORD_WAIT = 33,         /* StsWaitRecord: of the stall that the thread is in */
  STS_RECORD_WAIT_OUTCOME = 34, /* StsWaitRecord: of the stall that the thread has come back from */
  STS_RECORD_REFUSAL = 35,      /* StsWaitRecord: what the thread has tried for without waiting, in vain */
  STS_RECORD_PLACE = 36,        /* StsPlaceRecord */
  STS_RECORD_SOURCE = 37, /* StsNumberRecord, for the recorder alone: the device of the file that the thread
                             maps next; and its path there */
  STS_RECORD_CGROUP = 38, /* text: the path of the cgroup that was asked for */

  /* How the head's thread has been since the recording, or the flight recorder's window, began. They count
   * only for a thread that has not switched by then. */
  STS_RECORD_FOUND_STALLED = 48, /* StsSchedRecord */
  STS_RECORD_FOUND_RUNNING = 49,
  STS_RECORD_PARENT = 50,   /* StsNumberRecord: the parent of the head's process, whose birth is not told */
  STS_RECORD_THROTTLE = 51, /* StsThrottleRecord */
  STS_RECORD_INTERRUPTED = 52, /* StsInterruptRecord */
  STS_RECORD_HIT = 56,         /* StsHitRecord, for the recorder alone */
  STS_RECORD_SPAN = 57,        /* StsSpanRecord */
  STS_RECORD_RUNTIME = 58,     /* StsRuntimeRecord */
  STS_RECORD_PAUSE = 59,       /* for the recorder alone: the helper waits for STS_ORDER_GO_ON */

  STS_RECORD_HEARTBEAT = 64, /* all that the kernel had recorded by this time has come */
  /* StsNumberRecord: the end, or 0, of what the head's thread was caught in; and the trigger's text */
  STS_RECORD_CAUGHT = 65,
  STS_RECORD_CODE = 72, /* StsCodeRecord */

  STS_RECORD_PAGE = 90, /* StsPageRecord */
  /* StsSchedRecord: the stack of the stall that the head's thread is in at the head's time */
  STS_RECORD_LATE_STACK = 91,
  STS_N_RECORD_TYPES,
} StsRecordType;

enum {
  STS_RECORD_IN_INTERRUPT = 1 << 0,
  /* From before the seconds that a flight recorder kept. It tells state, and is no event. */
  STS_RECORD_PAST = 1 << 1,
  /* The path is a list of names, each ended by a 0, from the file up to the root. */
  STS_RECORD_PATH_UPWARD = 1 << 2,
  STS_RECORD_PATH_CUT = 1 << 3, /* the list stops short of the root */
  STS_RECORD_PROCESS_ENDS = 1 << 4,
  STS_RECORD_SPAN_OPEN = 1 << 5, /* it had not ended by then */
  STS_RECORD_CONTAINED = 1 << 6, /* of a place: its root is not the recorder's */
};

/* A text or path takes up what the record's struct leaves of its size. */
typedef struct {
  __u16 size; /* of the whole record */
  __u8 type, flags;
  __u32 core;
  __s32 tid, pid; /* the thread that was running */
  __u64 time;     /* CLOCK_MONOTONIC */
} StsRecord;

typedef struct {
  StsRecord head;
  __s64 number;
} StsNumberRecord;

typedef struct {
  StsRecord head;
  __s32 tid, pid;
  char name[16];
} StsThreadRecord;

/* Where the head's thread runs from now on. Followed by its cgroup's path. */
typedef struct {
  StsRecord head;
  __u64 root;                 /* for the recorder: an STS_ROOT_ID(), or 0 */
  __s32 inner_tid, inner_pid; /* in its container; 0 without one */
} StsPlaceRecord;

/* In a storm of short waits, most switches and wake-ups borrow a stack from the last one of their thread and
 * place that was drawn by lot. */
enum {
  STS_STACK_THINNED = 1 << 0, /* it has only the registers, and borrows */
  STS_STACK_DRAWN = 1 << 1,
  STS_STACK_FIRST = 1 << 2,     /* it is lent until one is drawn */
  STS_STACK_DEEP = 1 << 3,      /* it goes on in the thread's pages */
  STS_STACK_OLD_PAGES = 1 << 4, /* which are those of an earlier snapshot */
};

/* The variant of a thread that is preempted in its own code, all of which is one place. */
enum { STS_VARIANT_ANYWHERE = 1 };

/* Followed by the kernel's return addresses, innermost first. */
typedef struct {
  StsRecord head;
  __s32 other_tid; /* switched in, or woken */
  __s16 priority, other_priority;
  union {
    __u64 futex;
    __u64 state_hash; /* of a sample in user code: its registers and local variables; else 0 */
  };
  __u64 ip, sp, bp; /* ip is 0 where there is no user stack; bp is arm64's x29 */
  union {
    __u64 bx, lr; /* of x86-64, and of arm64 */
  };
  __u64 di;
  __u32 n_lines; /* from the one that holds sp upward */
  char state;    /* as ftrace prints it */
  __u8 stack_flags;
  __u16 variant; /* tells apart the futexes or descriptors at one instruction; can be 0 */
} StsSchedRecord;

static inline __attribute__((always_inline)) __u64 sts_sched_record_get_place(const StsSchedRecord *self) {
  __u64 code = self->variant == STS_VARIANT_ANYWHERE ? 0 : self->ip * 0x9e3779b97f4a7c15 + self->sp;
  __u64 place =
      code * 0xbf58476d1ce4e5b9 + ((__u64)self->head.tid << 32 | self->variant << 8 | (__u8)self->state);

  return (place ^ place >> 32) * 0x94d049bb133111eb;
}

typedef struct {
  StsRecord head;
  __u64 address;
  __u64 words[STS_STACK_LINE_SIZE / 8];
} StsLineRecord;

/* A page that has held only zeroes, or has not been in memory, has no record. */
typedef struct {
  StsRecord head;
  __u64 address;
  __u64 words[STS_STACK_PAGE_SIZE / 8];
} StsPageRecord;

/* A CPU quota holds back the head's thread, which is in a stall. Followed by the cgroup's path. */
typedef struct {
  StsRecord head;
  __u64 start, end; /* the end is 0 while it lasts */
} StsThrottleRecord;

/* These numbers are stored too. */
typedef enum {
  STS_INTERRUPT_DEVICE,
  STS_INTERRUPT_SOFTWARE,
  STS_INTERRUPT_TIMER,
  STS_INTERRUPT_WORK,
  STS_INTERRUPT_CALL,
  STS_INTERRUPT_SINGLE_CALL,
  STS_N_INTERRUPT_KINDS,
} StsInterruptKind;

/* Interrupts have taken time from the head's thread. Followed by the handler's name, if it is a device's. */
typedef struct {
  StsRecord head;
  __u64 length;
  __u32 kind;   /* StsInterruptKind */
  __u32 vector; /* of a software interrupt */
} StsInterruptRecord;

/* Executable memory of the head's process, or with STS_RECORD_STRANGER a kernel module. Followed by a path,
 * which is empty for anonymous memory. */
typedef struct {
  StsRecord head;
  __u64 start, length, offset;
  __u64 file_size, inode; /* 0 if unknown */

  /* The recorder adds this from the file, since a journal may be opened after that has changed. */
  __u8 build_id_size;
  __u8 build_id[23];
} StsMappingRecord;

/* The same, with what tells the file from a later one at its path. */
typedef struct {
  StsMappingRecord mapping;
  __s64 modified_at; /* Unix time in nanoseconds; 0 if unknown */
} StsFileMappingRecord;

/* These numbers are stored too. */
typedef enum {
  STS_ASYNC_URING_READ,
  STS_ASYNC_URING_WRITE,
  STS_ASYNC_URING_SYNC,
  STS_ASYNC_AIO_READ,
  STS_ASYNC_AIO_WRITE,
  STS_ASYNC_AIO_SYNC,
  STS_N_ASYNC_KINDS,
} StsAsyncKind;

typedef enum {
  STS_ASYNC_DONE,
  STS_ASYNC_WITHDRAWN, /* the kernel did not take it, or it was on no file */
  STS_ASYNC_UNSEEN,    /* nothing tells when it ended */
} StsAsyncOutcome;

/* One end of a file operation that outlasts its call. Either end can be followed by the path. */
typedef struct {
  StsRecord head;
  __u64 key;     /* the same at both ends */
  __s64 result;  /* at the end */
  __u32 kind;    /* StsAsyncKind, at the beginning */
  __u32 outcome; /* StsAsyncOutcome, at the end */
} StsAsyncRecord;

/* These numbers are stored too. What follows the record is named beside each. */
typedef enum {
  STS_OBJECT_NONE, /* the record only adds to what an earlier one has told */
  STS_OBJECT_FUTEX,
  STS_OBJECT_MUTEX,
  STS_OBJECT_RWLOCK,
  STS_OBJECT_THREAD,
  STS_OBJECT_CHILD,
  STS_OBJECT_TIMER,
  STS_OBJECT_SIGNAL,
  STS_OBJECT_SEMAPHORE, /* of System V; the address is its set's id */
  STS_OBJECT_EVENT,     /* the kernel's name for the kind of descriptor, such as "[eventfd]" */
  STS_OBJECT_PIPE,
  STS_OBJECT_TERMINAL, /* a path */
  STS_OBJECT_SOCKET_PAIR,
  STS_OBJECT_UNIX_SOCKET, /* the server's sun_path */
  STS_OBJECT_INET_SOCKET, /* StsInetAddresses */
  STS_OBJECT_OTHER_SOCKET,
  STS_OBJECT_FILE_LOCK,    /* a path */
  STS_OBJECT_DISK,         /* a path, or nothing */
  STS_OBJECT_COMPLETION,   /* of a request to io_uring or libaio */
  STS_OBJECT_RUNTIME_LOCK, /* the runtime's word for it, such as "GIL"; without one, its address names it */
  STS_N_WAIT_OBJECTS,
} StsWaitObject;

enum {
  STS_RECORD_WAIT_ASKS = 1 << 0,
  STS_RECORD_WAIT_SERVES = 1 << 1,
  STS_RECORD_WAIT_TIMED_OUT = 1 << 2,
  STS_RECORD_WAIT_UNANSWERED = 1 << 3, /* a signal or another descriptor ended it */
  STS_RECORD_WAIT_WRITES = 1 << 4,
  STS_RECORD_WAIT_CONNECTED = 1 << 5, /* the thread's side made the connection */
};

typedef struct {
  StsRecord head;
  __u64 key;       /* of a locked file, or of a futex in shared memory; else 0 */
  __u64 address;   /* of a futex, or of the lock that it is part of */
  __s32 tid;       /* the thread that waits */
  __s32 other_tid; /* the owner, the thread or child, or the other end; 0 if unknown */
  __u8 object;     /* StsWaitObject */
  __u8 flags;
  char reserved[6];
} StsWaitRecord;

typedef struct {
  __u32 own[4], peer[4]; /* as in6_addr, into which IPv4 is mapped */
  __u16 own_port, peer_port;
} StsInetAddresses;

typedef struct {
  StsRecord head;
  __u64 sector;
  __u32 n_sectors, major, minor;
  __u32 operation; /* the kernel's REQ_OP: 0 read, 1 write, 2 flush */
  char device[STS_RECORD_NAME_SIZE];
} StsDiskRecord;

typedef struct {
  StsRecord head;
  __u64 context, sequence;
  char engine[STS_RECORD_NAME_SIZE], device[STS_RECORD_NAME_SIZE];
} StsGpuRecord;

/* The head's thread has come to an instruction that has a probe. */
typedef struct {
  StsRecord head;
  __u64 cookie; /* the site's */
  __u64 ip, sp; /* in Go, sp counts from the top of the stack, which can move */
  __u64 caller; /* the word that sp points to */
  __u64 value;  /* the goroutine, or else the register of results */
} StsHitRecord;

/* These numbers are stored too. */
typedef enum {
  STS_SPAN_FRAME,
  STS_SPAN_FUNCTION,
  STS_SPAN_USDT,
  STS_N_SPAN_KINDS,
} StsSpanKind;

/* What the recorder makes of hits. It began on the head's thread, and ends at the head's time. Followed by
 * its name. */
typedef struct {
  StsRecord head;
  __u64 start;
  __u32 kind; /* StsSpanKind */
  __u32 reserved;
} StsSpanRecord;

/* Something that was read from a runtime's own tables; see sts-runtime-records.h. */
typedef struct {
  StsRecord head;
  __u64 key;
  __u32 check;  /* tells apart the things that have had the same key */
  __u8 runtime; /* StsRuntimeKind */
  __u8 topic;   /* StsRuntimeTopic */
  __u16 part;
} StsRuntimeRecord;

/* Generated code of the head's process: an StsCodeFact, followed by its frames. */
typedef struct {
  StsRecord head;
  __u64 start, length, since;
  __u32 frame_size;
  __u8 form, is_glue;
  char reserved[2];
} StsCodeRecord;
