/* Captures of awkward shapes, in which careless code would take quadratic time or memory. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name;                      /* NULL ends a list */
  void (*write)(GString *file, guint n); /* the file's size is in proportion to @n */
} StsShape;

extern const StsShape sts_kernel_shapes[], sts_other_shapes[];

/* Each in turn, and then NULL. */
const StsShape *sts_shape_next(const StsShape *previous);
const StsShape *sts_shape_find(const char *name);

/* CPU seconds, for loading and then for each step of the workout. */
typedef struct {
  struct {
    const char *name;
    double seconds;
    gboolean is_refused;
  } steps[16];
  guint n_steps;
  guint64 n_events;
} StsShapeCost;

/* Loads the shape, which must open, and runs every query and painter on it. */
StsShapeCost sts_shape_exercise(const StsShape *self, guint n);
