/* Everything that a capture holds. The loader builds and seals it; after that nothing changes it, so
 * any thread may read it without a lock. It is a GListModel of its StsChannels. */
#pragma once

#include <gio/gio.h>

#include "sts-core.h"
#include "sts-thread.h"
#include "sts-track.h"

typedef struct {
  gint32 pid;
  const char *name;
  StsThreadId main_thread; /* STS_NO_THREAD if it never shows */
  guint32 parent;          /* STS_NO_PROCESS if the capture shows none */
  gboolean is_wrapper;     /* it only starts or times others, as a shell does */
  gboolean is_cgroup; /* a wrapper with no id and no threads: the parent of a recorded cgroup's members */
} StsProcess;

/* In time order. */
typedef struct {
  StsTable table;
  StsTime *time;
  StsThreadId *thread; /* can be STS_IDLE or STS_NO_THREAD */
  StsStackId *stack;
  guint16 *core;
} StsSamples;

/* One end of a flow: a time within a row of a marker or GPU track's items. */
typedef struct {
  StsTime time;
  guint32 track, row;
} StsFlowEnd;

/* Arrows from one item to another, sorted by the time at which they start. None goes back in time. */
typedef struct {
  StsTable table;
  StsFlowEnd *from, *to;

  guint32 *by_source, *by_target; /* the rows, sorted by the track and row of that end */
} StsFlows;

typedef struct {
  guint64 events, context_switches, wakeups, samples, markers, counter_values, file_operations, disk_requests,
      gpu_packets;
} StsCounts;

typedef struct _StsOverview StsOverview;

#define STS_TYPE_CAPTURE (sts_capture_get_type())
G_DECLARE_FINAL_TYPE(StsCapture, sts_capture, STS, CAPTURE, GObject)

struct _StsCapture {
  GObject parent_instance;
  const char *format; /* static */
  StsRange range;     /* from the first event to the last */
  StsCounts counts;
  gboolean
      is_cut_from_schedule; /* it has scheduling data even with no switch, as a saved range or a hang does */
  gboolean has_goroutines;  /* the program has, and waits between them cannot be seen */
  gboolean has_waits;       /* resources, edges and own names are filled in; the loader sees to it */
  gboolean is_unchecked;    /* it is good for a preview only; see sts-spot-check.h */
  GPtrArray *warnings;      /* sentences */
  GBytes *file;             /* the native file that the columns lie in, or NULL; see sts-mapping.h */

  StsStrings *strings;
  StsStacks stacks;
  StsSamples samples;
  StsArguments arguments;
  StsFlows flows;
  GPtrArray *threads, *cores, *tracks;
  GPtrArray *channels;         /* those of the above that hold anything; not owned */
  GArray *processes;           /* StsProcess */
  GArray *resources;           /* StsResource; the first stands for none */
  StsIdMap stems;              /* see sts-stems.h */
  guint32 target;              /* the process under study, or STS_NO_PROCESS */
  const StsOverview *overview; /* with that target, if the native file has it */
};

StsCapture *sts_capture_new(void);

/* For the importer. The capture owns the results. */
StsThread *sts_capture_add_thread(StsCapture *self, gint32 tid);
StsTrack *sts_capture_add_track(StsCapture *self, StsChannelKind kind, const char *name);
void sts_capture_ensure_cores(StsCapture *self, guint n_cores);
void sts_capture_add_sample(StsCapture *self, StsTime time, StsThreadId thread, StsStackId stack,
                            guint16 core);

/* Calls @func with each of @channels, on all cores if the capture is large. It may change only its own. */
void sts_capture_spread(const StsCapture *self, const GPtrArray *channels, GFunc func, gpointer data);

/* Builds the zoom summaries, counts and list of channels. Threads' file operations must be sealed. */
void sts_capture_seal(StsCapture *self);

/* Flows name rows, so they are added after sts_capture_seal(), in any order, and then sealed. */
void sts_capture_add_flow(StsCapture *self, StsFlowEnd from, StsFlowEnd to);
void sts_capture_seal_flows(StsCapture *self);

/* Whether a borrowed index is the one that sealing builds. @rows is by_source for from, by_target for to. */
gboolean sts_flows_check_order(const StsFlows *self, const StsFlowEnd *ends, const guint32 *rows);

static inline StsThread *sts_capture_thread(const StsCapture *self, StsThreadId id) {
  return g_ptr_array_index(self->threads, id);
}

static inline StsCore *sts_capture_core(const StsCapture *self, guint number) {
  return g_ptr_array_index(self->cores, number);
}

static inline StsTrack *sts_capture_track(const StsCapture *self, guint index) {
  return g_ptr_array_index(self->tracks, index);
}

static inline StsProcess *sts_capture_process(const StsCapture *self, guint index) {
  return &g_array_index(self->processes, StsProcess, index);
}

static inline const char *sts_capture_string(const StsCapture *self, StsStringId id) {
  return sts_strings_get(self->strings, id);
}

/* Without scheduling data, execution and stalled time are "not recorded", not 0. */
static inline gboolean sts_capture_has_scheduling(const StsCapture *self) {
  return self->counts.context_switches > 0 || self->is_cut_from_schedule;
}

/* What made a capture, which decides how to record what it lacks. */
typedef enum {
  STS_TRACER_FTRACE,
  STS_TRACER_PERF,
  STS_TRACER_PERFETTO,
  STS_TRACER_ATRACE,
  STS_TRACER_STRACE,
  STS_TRACER_PROGRAM, /* the traced program itself, as with trace-event JSON */
  STS_TRACER_ETW,
  STS_TRACER_STALLSCOPE,
  STS_N_TRACERS,
} StsTracer;

StsTracer sts_capture_get_tracer(const StsCapture *self);

/* There a higher priority is more urgent, and other tools record. */
static inline gboolean sts_capture_is_from_windows(const StsCapture *self) {
  return g_strcmp0(self->format, "etl") == 0;
}

/* The position in @thread's samples of the first one that is not before @time. */
guint32 sts_capture_search_samples(const StsCapture *self, const StsThread *thread, StsTime time);
