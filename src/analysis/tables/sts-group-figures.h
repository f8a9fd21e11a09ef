/* A group's figures, from its items. */
#pragma once

#include "sts-group.h"

/* Items in a row that differ only in their times. Where stalls are many, they mostly come so. */
typedef struct {
  guint64 position;            /* where the last comes in a list: by its owner, and then by its row */
  guint32 first_time, n_times; /* in an array that all streaks share */
  guint32 wake;                /* of StsWakes, or STS_NO_ID */
  guint8 inferred;             /* StsInferences */
  guint8 min_depth; /* in groups further out, another item has its time: the read of the same copy */
} StsStreak;

/* Numbers the ways in which stalls were readied: by whom, and in which function. */
typedef struct {
  const StsCapture *capture;
  StsIdMap numbers;
  StsIdMap function_numbers;
  guint32 *functions; /* for each stack, its function's number plus one; 0 until it is needed */
  GArray *placed;     /* those with a function; they come after the others */
} StsWakes;

void sts_wakes_init(StsWakes *self, const StsCapture *capture);
void sts_wakes_clear(StsWakes *self);

/* Forgets all numbers. */
void sts_wakes_reset(StsWakes *self);

/* Two for each thread, and two for interrupts. */
static inline guint32 sts_wakes_number_plain(const StsWakes *self, StsThreadId readier,
                                             gboolean is_inferred) {
  return 2 * MIN(readier, self->capture->threads->len) + is_inferred;
}

guint32 sts_wakes_number_placed(StsWakes *self, StsThreadId readier, StsStackId stack, gboolean is_inferred);

/* For the stall after run @row; STS_NO_ID if it has no readier. */
static inline guint32 sts_wakes_number(StsWakes *self, const StsRuns *runs, guint32 row) {
  StsThreadId readier = runs->readier[row];
  StsStackId stack = STS_SPARSE_GET(runs, readier_stack, row);
  gboolean is_inferred = (STS_SPARSE_GET(runs, inferred, row) & STS_INFERRED_READIER) != 0;

  /* An interrupt's outer frames are those of whatever it interrupted. */
  if (stack != STS_NO_STACK && sts_is_thread(readier))
    return sts_wakes_number_placed(self, readier, stack, is_inferred);
  return readier == STS_NO_THREAD ? STS_NO_ID : sts_wakes_number_plain(self, readier, is_inferred);
}

/* Takes in the wakes of @other, and renumbers @streaks from its numbers to these. */
void sts_wakes_adopt(StsWakes *self, const StsWakes *other, StsStreak *streaks, guint32 n_streaks);

/* Room for working them out, to be used again for each group. It starts zeroed. */
typedef struct {
  StsTime *times;
  struct StsWakeCount *counts;
  guint32 *counted; /* the wakes that have a count */
  gsize n_times, n_counts;
} StsFigureRoom;

void sts_figure_room_clear(StsFigureRoom *self);

/* A group's streaks: those at @rows, which can be in any order. */
typedef struct {
  const StsStreak *streaks;
  const StsTime *times;
  const guint32 *rows;
  guint32 n_rows;
} StsGroupStreaks;

/* @group must have its depth and its count. */
void sts_group_compute_figures(StsGroup *group, StsGroupStreaks own, const StsWakes *wakes,
                               StsFigureRoom *room);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsFigureRoom, sts_figure_room_clear)
