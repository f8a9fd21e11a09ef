/* Does to a capture all that the window and the command line can: queries, painting, picking and saving. */
#pragma once

#include "sts-element.h"
#include "sts-layout.h"
#include "sts-selection.h"

typedef struct {
  const char *name; /* NULL ends the list */
  void (*run)(StsCapture *capture, GRand *random);
} StsWorkoutStep;

/* Each takes time in proportion to the capture. */
extern const StsWorkoutStep sts_query_steps[], sts_picture_steps[];

/* Makes the steps take the whole capture, in place of a random part. */
extern gboolean sts_workout_is_unfiltered;

/* If set, it holds the queries that follow waits to their step budget. */
extern StsQueryContext *sts_workout_context;

/* A part of the capture, from a nanosecond to all of it. */
StsRange sts_workout_choose_range(const StsCapture *capture, GRand *random);

/* With a range and up to two facets, whose values the capture has. */
StsSelection *sts_workout_choose_selection(StsCapture *capture, GRand *random);

/* What Element Details, Why and the tooltip say of it. */
void sts_workout_describe(StsCapture *capture, StsElement element, StsTime time);

void sts_workout_paint_timeline(StsCapture *capture, StsLayout *layout, GRand *random);

/* @capture need not be checked. */
void sts_workout_paint_preview(StsCapture *capture, GRand *random);
