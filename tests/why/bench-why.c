/* Prints the CPU time of Why and of the findings, as ratios to that of loading the capture.
 *
 *   bench-why CAPTURE */
#include <time.h>

#include "sts-findings.h"
#include "sts-loader.h"
#include "sts-why.h"

/* Seconds since the last call. */
static double lap(void) {
  static clock_t last;
  clock_t start = last;

  last = clock();
  return (double)(last - start) / CLOCKS_PER_SEC;
}

static void report(const char *what, double seconds, double loading) {
  g_print("%-42s %8.1f ms  %5.2f of loading\n", what, seconds * 1000, seconds / loading);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;

  lap();
  g_autoptr(StsCapture) capture =
      argc == 2 ? sts_load(&(StsLoadOptions){.path = argv[1]}, NULL, &error) : NULL;
  double loading = lap(), slowest = 0;
  if (!capture) {
    g_printerr("%s\n", error ? error->message : "usage: bench-why CAPTURE");
    return EXIT_FAILURE;
  }
  report("Loading", loading, loading);

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    g_autoptr(StsSheet) causes = sts_why_explain_range(capture, id, capture->range, NULL);
    double seconds = lap();
    slowest = MAX(slowest, seconds);
  }
  report("Why, the slowest thread's whole life", slowest, loading);

  g_autoptr(StsFilter) everything = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, everything);
  g_autoptr(StsSheet) causes = sts_why_explain(selection, NULL);
  report("Why, all threads", lap(), loading);
  g_autoptr(StsSheet) findings = sts_findings_new(selection, capture->target, NULL);
  report("Findings", lap(), loading);
  return EXIT_SUCCESS;
}
