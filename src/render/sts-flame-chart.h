/* A thread's stacks over time, from its samples and the stacks of its stalls. It keeps one row for each
 * stretch of one stack, not for each frame, and finds where a frame begins and ends by searching. */
#pragma once

#include "sts-element.h"
#include "sts-query-context.h"

enum { STS_FLAME_CHART_MAX_DEPTH = 64 };

/* A function, as called through its parents. Node 0 is the root, of depth 0. */
typedef struct {
  guint32 parent;
  StsStringId function;
  guint8 depth, origin; /* StsFrameOrigin */
} StsFlameNode;

typedef struct {
  StsTable table; /* of stretches, in time order and apart */
  StsTime *start, *end;
  guint32 *node;
  guint32 *row;   /* of its sample, stall or run */
  guint8 *kind;   /* StsElementKind */
  guint8 *shared; /* how many frames go on from the stretch before */
  float *length;  /* by which it competes for a column; 0 with no frame, so that it hides none that has */

  StsThreadId thread;
  GArray *nodes;
  guint depth;     /* the greatest */
  gboolean is_cut; /* some stack is deeper than STS_FLAME_CHART_MAX_DEPTH */
  StsPeaks least_shared, deepest, longest;
} StsFlameChart;

static inline gboolean sts_thread_has_stacks(const StsCapture *capture, const StsThread *thread) {
  return capture->stacks.table.n_rows > 1 && (thread->samples.table.n_rows > 0 || thread->runs.stack);
}

StsFlameChart *sts_flame_chart_new(const StsCapture *capture, StsThreadId thread, StsQueryContext *context);
void sts_flame_chart_free(StsFlameChart *self);

static inline const StsFlameNode *sts_flame_chart_node(const StsFlameChart *self, guint32 node) {
  return &g_array_index(self->nodes, StsFlameNode, node);
}

/* The frame of @stretch in the chart's @row, which it must reach. */
const StsFlameNode *sts_flame_chart_frame(const StsFlameChart *self, guint32 stretch, guint row);

StsElement sts_flame_chart_element(const StsFlameChart *self, guint32 stretch);

/* How many frames last through all of the stretches @first to @last. */
guint sts_flame_chart_count_shared(const StsFlameChart *self, guint32 first, guint32 last);

/* The stretches through which the frame of @stretch in @row lasts. */
void sts_flame_chart_find_frame(const StsFlameChart *self, guint32 stretch, guint row, guint32 *first,
                                guint32 *last);

/* The nearest stretch from @from on, in @direction, that reaches @row; else STS_NO_ROW. */
guint32 sts_flame_chart_find_reaching(const StsFlameChart *self, gint64 from, guint row, int direction);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsFlameChart, sts_flame_chart_free)
