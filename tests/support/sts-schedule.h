/* A random schedule, as ftrace text and as a plain record of every microsecond to compare answers with. */
#pragma once

#include "sts-test.h"

enum {
  N_TICKS = 1500,
  N_THREADS = 5,
  N_CORES = 2,
  N_NAMES = 3, /* of spans, and of files */
  N_FUNCTIONS = 4,
  FIRST_TID = 100,
  NOBODY = -1,
  INTERRUPT = N_THREADS,
};

#define SCHEDULE_START (100 * STS_SECOND)

/* All times are in ticks. */
typedef struct {
  int thread, start, end, readied;
  int function; /* index into schedule_functions */
  StsCategory category;
  int readier; /* a thread, NOBODY or INTERRUPT */
} PlainStall;

/* A span or a file operation. */
typedef struct {
  int thread, start, end, name;
  StsDirection direction;
} PlainItem;

typedef struct {
  int time, core, from, to;
} PlainSwitch;

typedef struct {
  int core, stall; /* NOBODY where it is not running, or not stalled */
  guint spans;     /* a bit for each name */
  int operation;
} PlainTick;

typedef struct {
  StsCapture *capture;
  StsThreadId ids[N_THREADS];
  GArray *stalls, *spans, *operations, *switches;
  PlainTick ticks[N_THREADS][N_TICKS];
} Schedule;

extern const char *const schedule_functions[N_FUNCTIONS], *const schedule_spans[N_NAMES],
                                                              *const schedule_files[N_NAMES];

Schedule *schedule_new(guint32 seed);
void schedule_free(Schedule *self);

static inline StsTime schedule_time(int tick) {
  return SCHEDULE_START + tick * STS_MICROSECOND;
}

/* Threads of even and of odd number make two processes. */
static inline int schedule_pid(int thread) {
  return FIRST_TID + thread % 2;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedule, schedule_free)
