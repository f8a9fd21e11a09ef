/* Usage: bench-shapes N [SHAPE…]
 * Tells how each awkward shape's CPU time and memory grow from N to 4 N. Linear cost gives about 4, and
 * quadratic cost 16. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sts-shapes.h"
#include "sts-test.h"

enum { GROWTH = 4, MAX_SECONDS = 120 };

#define MAX_MEMORY (G_GUINT64_CONSTANT(6) << 30)

/* Shorter steps are mostly noise. */
#define MIN_SECONDS 0.05

/* In a process of its own, under caps. Returns its peak memory in MiB, or 0 if it did not get through. */
static long measure(const StsShape *shape, guint n, StsShapeCost *cost) {
  struct rusage usage;
  int status;

  if (fork() == 0) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){MAX_SECONDS, MAX_SECONDS});
    setrlimit(RLIMIT_DATA, &(struct rlimit){MAX_MEMORY, MAX_MEMORY});
    *cost = sts_shape_exercise(shape, n);
    _exit(EXIT_SUCCESS);
  }
  return wait3(&status, 0, &usage) > 0 && status == 0 ? usage.ru_maxrss / 1024 : 0;
}

static void report(const StsShape *shape, guint n, StsShapeCost *costs) {
  long small = measure(shape, n, &costs[0]), large = small ? measure(shape, GROWTH * n, &costs[1]) : 0;

  printf("%s:", shape->name);
  if (large == 0)
    printf(" did not get through");
  else
    printf(" %ld MiB ×%.1f", large, (double)large / (double)small);
  for (guint i = 0; large > 0 && i < costs[1].n_steps; i++)
    if (costs[1].steps[i].seconds >= MIN_SECONDS)
      printf(", %s %.2f s ×%.1f%s", costs[1].steps[i].name, costs[1].steps[i].seconds,
             costs[1].steps[i].seconds / costs[0].steps[i].seconds,
             costs[1].steps[i].is_refused ? " (refused)" : "");
  printf("\n");
  (void)fflush(stdout);
}

int main(int argc, char **argv) {
  StsShapeCost *costs =
      mmap(NULL, 2 * sizeof *costs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  guint64 n;

  sts_test_init(&argc, &argv);
  if (argc < 2 || !g_ascii_string_to_unsigned(argv[1], 10, 2, 1 << 20, &n, NULL))
    g_error("Usage: bench-shapes N [SHAPE…]");
  for (const StsShape *shape = NULL; argc == 2 && (shape = sts_shape_next(shape));)
    report(shape, n, costs);
  for (int i = 2; i < argc; i++)
    report(sts_shape_find(argv[i]), n, costs);
  return EXIT_SUCCESS;
}
