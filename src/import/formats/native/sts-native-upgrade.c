#include "sts-native-upgrade.h"

#include "sts-classify.h"
#include "sts-crop.h"
#include "sts-native-outline.h"
#include "sts-process-tree.h"

void sts_native_index_samples(StsCapture *capture) {
  const StsSamples *samples = &capture->samples;

  if (capture->threads->len == 0 || sts_capture_thread(capture, 0)->samples.table.borrowed)
    return;
  for (guint32 row = 0; row < samples->table.n_rows; row++)
    if (sts_is_thread(samples->thread[row]))
      sts_row_index_add(&sts_capture_thread(capture, samples->thread[row])->samples, row);
}

/* Older ranges have neither a count of events, nor a word on whether the whole had scheduling data. */
static void complete_range(StsCapture *capture) {
  sts_crop_count_events(capture);
  for (guint i = 0; i < capture->threads->len; i++)
    capture->is_cut_from_schedule |= sts_capture_thread(capture, i)->runs.table.n_rows > 0;
  if (capture->counts.context_switches == 0)
    capture->overview = NULL;
}

static void keep_cells(StsCapture *capture, gpointer cells) {
  if (cells)
    sts_native_keep(capture, g_bytes_new_with_free_func(cells, 0, sts_cells_free, cells));
}

/* An older file gets what its events allow. The new columns join tables that lie in the file. */
static void add_waits(StsCapture *capture) {
  g_autoptr(StsVerdicts) verdicts = sts_verdicts_new(capture);

  sts_classify_waits(capture, verdicts, NULL);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    keep_cells(capture, sts_capture_thread(capture, id)->runs.resource);
    keep_cells(capture, sts_capture_thread(capture, id)->runs.wait_flags);
  }
}

void sts_native_upgrade(const StsNativeFile *file, StsCapture *capture) {
  if (capture->counts.events == 0)
    complete_range(capture);
  if (!capture->has_waits)
    add_waits(capture);
  if (!sts_native_file_find(file, "tasks").at)
    sts_classify_tasks(capture);
  if (!sts_native_file_find(file, "processes.parent").at && sts_processes_link(capture, NULL))
    capture->overview = NULL;
  if (!sts_native_file_find(file, "capture.has_goroutines").at)
    sts_classify_goroutines(capture);
}
