/* Every awkward shape opens, and stands all queries and painters. bench-shapes tells how their cost grows. */
#include "sts-shapes.h"
#include "sts-test.h"

static void test_shape(gconstpointer shape) {
  g_assert_cmpuint(sts_shape_exercise(shape, 100).n_events, >, 1);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (const StsShape *shape = NULL; (shape = sts_shape_next(shape));) {
    g_autofree char *path = g_strconcat("/shapes/", shape->name, NULL);
    g_test_add_data_func(path, shape, test_shape);
  }
  return g_test_run();
}
