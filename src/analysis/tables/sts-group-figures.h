/* A group's figures, from its items. */
#pragma once

#include "sts-group.h"

/* An item that has a time. */
typedef struct {
  StsTime time;
  guint64 position; /* where it comes in a list: by its owner, and then by its row */
  guint32 wake;     /* of StsWakes, or STS_NO_ID */
  guint8 inferred;  /* StsInferences */
  guint8 min_depth; /* in groups further out, another item has its time: the read of the same copy */
} StsTimedItem;

/* Numbers the ways in which stalls were readied: by whom, and in which function. */
typedef struct {
  const StsCapture *capture;
  StsIdMap numbers;
  StsIdMap function_numbers;
  guint32 *functions; /* for each stack, its function's number plus one; 0 until it is needed */
  GArray *placed;     /* those with a function or a guess. The others' numbers are their readiers' ids. */
} StsWakes;

void sts_wakes_init(StsWakes *self, const StsCapture *capture);
void sts_wakes_clear(StsWakes *self);

/* Forgets all numbers. */
void sts_wakes_reset(StsWakes *self);

guint32 sts_wakes_number_placed(StsWakes *self, const StsRuns *runs, guint32 row);

/* For the stall after run @row; STS_NO_ID if it has no readier. */
static inline guint32 sts_wakes_number(StsWakes *self, const StsRuns *runs, guint32 row) {
  StsThreadId readier = runs->readier[row];

  if (runs->readier_stack || runs->inferred)
    return sts_wakes_number_placed(self, runs, row);
  return readier == STS_NO_THREAD ? STS_NO_ID : MIN(readier, self->capture->threads->len);
}

/* Takes in the wakes of @other, and renumbers @items from its numbers to these. */
void sts_wakes_adopt(StsWakes *self, const StsWakes *other, StsTimedItem *items, guint32 n_items);

/* Room for working them out, to be used again for each group. It starts zeroed. */
typedef struct {
  StsTime *times;
  struct StsWakeCount *counts;
  gsize n_times, n_counts;
} StsFigureRoom;

void sts_figure_room_clear(StsFigureRoom *self);

/* @group must have its depth. The items can be in any order. */
void sts_group_compute_figures(StsGroup *group, const StsTimedItem *items, guint32 n_items,
                               const StsWakes *wakes, StsFigureRoom *room);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsFigureRoom, sts_figure_room_clear)
