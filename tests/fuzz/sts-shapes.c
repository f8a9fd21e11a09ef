#include "sts-shapes.h"

#include <time.h>

#include "sts-test.h"
#include "sts-workout.h"

/* The first with no filter, and the others with some. */
enum { N_ROUNDS = 3 };

const StsShape *sts_shape_next(const StsShape *previous) {
  if (!previous)
    return sts_kernel_shapes;
  if (previous[1].name)
    return previous + 1;
  for (const StsShape *shape = sts_kernel_shapes; shape->name; shape++)
    if (shape == previous)
      return sts_other_shapes;
  return NULL;
}

const StsShape *sts_shape_find(const char *name) {
  for (const StsShape *shape = NULL; (shape = sts_shape_next(shape));)
    if (g_str_equal(shape->name, name))
      return shape;
  g_error("There is no shape “%s”", name);
}

static double read_cpu_clock(void) {
  return (double)clock() / CLOCKS_PER_SEC;
}

static void add_step(StsShapeCost *cost, const char *name, double start) {
  g_assert_cmpuint(cost->n_steps, <, G_N_ELEMENTS(cost->steps));
  cost->steps[cost->n_steps].name = name;
  cost->steps[cost->n_steps++].seconds = read_cpu_clock() - start;
}

static void run_steps(const StsWorkoutStep *steps, StsCapture *capture, StsShapeCost *cost) {
  for (const StsWorkoutStep *step = steps; step->name; step++) {
    double start = read_cpu_clock();
    for (guint32 seed = 0; seed < N_ROUNDS; seed++) {
      g_autoptr(GRand) random = g_rand_new_with_seed(seed);
      g_autoptr(StsQueryContext) context = sts_query_context_new(NULL);
      sts_workout_is_unfiltered = seed == 0;
      sts_workout_context = context;
      step->run(capture, random);
      sts_workout_context = NULL;
      cost->steps[cost->n_steps].is_refused |= !sts_query_context_check(context, NULL);
    }
    add_step(cost, step->name, start);
  }
}

static const char *write_shape(const StsShape *self, guint n) {
  g_autoptr(GString) file = g_string_new(NULL);

  self->write(file, n);
  return sts_test_write("shape", file->str, (gssize)file->len);
}

StsShapeCost sts_shape_exercise(const StsShape *self, guint n) {
  const char *path = write_shape(self, n);
  g_autoptr(GError) error = NULL;
  StsShapeCost cost = {0};
  double start = read_cpu_clock();
  g_autoptr(StsCapture) capture = sts_load(&(StsLoadOptions){.path = path}, NULL, &error);

  g_assert_no_error(error);
  add_step(&cost, "load", start);
  for (guint i = 0; i < capture->warnings->len; i++)
    g_assert_null(strstr(g_ptr_array_index(capture->warnings, i), "unreadable"));
  cost.n_events = capture->counts.events;
  run_steps(sts_query_steps, capture, &cost);
  run_steps(sts_picture_steps, capture, &cost);
  return cost;
}
