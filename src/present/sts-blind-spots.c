#include "sts-blind-spots.h"

#include <glib/gi18n.h>

#include "sts-advice.h"
#include "sts-element.h"
#include "sts-program.h"

static void add(GArray *spots, const char *question, const char *advice) {
  g_array_append_vals(spots, &(StsBlindSpot){question, advice}, 1);
}

/* Samples can have stacks where switches have none. */
static gboolean has_stall_stacks(const StsCapture *capture) {
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (sts_capture_thread(capture, id)->runs.stack)
      return TRUE;
  return FALSE;
}

static gboolean has_nameless_module(const StsCapture *capture) {
  for (guint i = 0; i < capture->stacks.modules->len; i++)
    if (!g_array_index(capture->stacks.modules, StsModule, i).resolved)
      return TRUE;
  return FALSE;
}

GArray *sts_blind_spots_list(const StsCapture *capture) {
  GArray *spots = g_array_new(FALSE, FALSE, sizeof(StsBlindSpot));
  /* Where our recorder has no wake-up or file operation, there was none. */
  gboolean is_foreign = sts_capture_get_tracer(capture) != STS_TRACER_STALLSCOPE;

  if (!sts_capture_has_scheduling(capture)) {
    add(spots, _("When threads wait, and for what"), sts_advise(capture, STS_LACK_SWITCHES));
  } else {
    if (is_foreign && capture->counts.wakeups == 0)
      add(spots, _("Who waits for whom"), sts_advise(capture, STS_LACK_WAKEUPS));
    if (!has_stall_stacks(capture))
      add(spots, _("Where in the code threads wait"), sts_advise(capture, STS_LACK_STACK));
  }
  if (capture->has_goroutines)
    add(spots, _("Waits between goroutines"), sts_program_get_goroutine_caution());
  if (capture->counts.samples == 0)
    add(spots, _("Which functions threads run"), sts_advise(capture, STS_LACK_SAMPLES));
  if (has_nameless_module(capture))
    add(spots, _("The names of some functions"),
        _("The symbols of a module were not found. Main Menu ▸ Symbols tells which, and takes more folders."));
  if (capture->counts.markers == 0 && sts_element_count(capture, STS_ELEMENT_TASK) == 0)
    add(spots, _("Which frame or request was slow"), sts_advise(capture, STS_LACK_MARKERS));
  if (is_foreign && capture->counts.file_operations == 0)
    add(spots, _("Which files are read and written"), sts_advise(capture, STS_LACK_FILE_OPERATIONS));
  return spots;
}
