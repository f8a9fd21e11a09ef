/* The descriptor of each kind of element. */
#include "sts-element-kinds.h"

#include <glib/gi18n.h>

static StsRange instant(StsTime time) {
  return (StsRange){time, time};
}

static StsRange get_start(const StsCapture *capture, StsElement element) {
  return instant(capture->range.start);
}

static StsRange get_lifetime(const StsCapture *capture, StsElement element) {
  return sts_capture_thread(capture, element.owner)->lifetime;
}

static StsRange get_run(const StsCapture *capture, StsElement element) {
  return sts_thread_run(sts_capture_thread(capture, element.owner), element.row);
}

static StsRange get_stall(const StsCapture *capture, StsElement element) {
  return sts_thread_stall(sts_capture_thread(capture, element.owner), element.row);
}

static StsRange get_switch_time(const StsCapture *capture, StsElement element) {
  return instant(sts_capture_core(capture, element.owner)->slices.time[element.row]);
}

static StsRange get_value_time(const StsCapture *capture, StsElement element) {
  return instant(sts_capture_track(capture, element.owner)->counter.time[element.row]);
}

static StsRange get_sample_time(const StsCapture *capture, StsElement element) {
  return instant(capture->samples.time[element.row]);
}

static StsRange get_item_range(const StsCapture *capture, StsElement element) {
  return sts_items_range(sts_element_items(capture, element), element.row);
}

static StsThreadId get_nobody(const StsCapture *capture, StsElement element) {
  return STS_NO_THREAD;
}

static StsThreadId get_owner(const StsCapture *capture, StsElement element) {
  return element.owner;
}

static StsThreadId get_switched_in(const StsCapture *capture, StsElement element) {
  return sts_cpu_slices_to(&sts_capture_core(capture, element.owner)->slices, element.row);
}

static StsThreadId get_track_thread(const StsCapture *capture, StsElement element) {
  return sts_capture_track(capture, element.owner)->thread;
}

static StsThreadId get_issuer(const StsCapture *capture, StsElement element) {
  return STS_SPARSE_GET(&sts_capture_track(capture, element.owner)->items, issuer, element.row);
}

static StsThreadId get_sampled_thread(const StsCapture *capture, StsElement element) {
  return capture->samples.thread[element.row];
}

static const StsItems *get_operations(const StsCapture *capture, guint32 owner) {
  return &sts_capture_thread(capture, owner)->file_operations;
}

static const StsItems *get_tasks(const StsCapture *capture, guint32 owner) {
  return &sts_capture_thread(capture, owner)->tasks;
}

static const StsItems *get_track_items(const StsCapture *capture, guint32 owner) {
  return &sts_capture_track(capture, owner)->items;
}

const StsElementInfo sts_element_kinds[STS_N_ELEMENT_KINDS] = {
    [STS_ELEMENT_NONE] = {NULL, STS_OWNED_BY_CAPTURE, get_start, get_nobody},
    [STS_ELEMENT_THREAD] = {N_("Thread"), STS_OWNED_BY_THREAD, get_lifetime, get_owner},
    [STS_ELEMENT_RUN] = {N_("Run"), STS_OWNED_BY_THREAD, get_run, get_owner},
    [STS_ELEMENT_STALL] = {N_("Thread Stall"), STS_OWNED_BY_THREAD, get_stall, get_owner},
    [STS_ELEMENT_FILE_OPERATION] = {N_("File Operation"), STS_OWNED_BY_THREAD, get_item_range, get_owner,
                                    get_operations},
    [STS_ELEMENT_SWITCH] = {N_("Context Switch"), STS_OWNED_BY_CORE, get_switch_time, get_switched_in},
    [STS_ELEMENT_MARKER] = {N_("Marker Span"), STS_OWNED_BY_TRACK, get_item_range, get_track_thread,
                            get_track_items, 1U << STS_CHANNEL_MARKER, .has_flows = TRUE},
    [STS_ELEMENT_COUNTER_VALUE] = {N_("Counter"), STS_OWNED_BY_TRACK, get_value_time, get_track_thread},
    [STS_ELEMENT_DISK_REQUEST] = {N_("Disk Request"), STS_OWNED_BY_TRACK, get_item_range, get_issuer,
                                  get_track_items, 1U << STS_CHANNEL_DISK_READ | 1U << STS_CHANNEL_DISK_WRITE,
                                  .is_request = TRUE},
    [STS_ELEMENT_GPU_PACKET] = {N_("GPU Packet"), STS_OWNED_BY_TRACK, get_item_range, get_issuer,
                                get_track_items, 1U << STS_CHANNEL_GPU, .is_request = TRUE,
                                .has_flows = TRUE},
    [STS_ELEMENT_SAMPLE] = {N_("Sample"), STS_OWNED_BY_CAPTURE, get_sample_time, get_sampled_thread},
    [STS_ELEMENT_TASK] = {N_("Task"), STS_OWNED_BY_THREAD, get_item_range, get_owner, get_tasks},
};

StsElementKind sts_element_kind_of_track(const StsTrack *track) {
  if (track->channel.kind == STS_CHANNEL_MARKER && track->counter.table.n_rows > 0)
    return STS_ELEMENT_COUNTER_VALUE;
  for (StsElementKind kind = 0; kind < STS_N_ELEMENT_KINDS; kind++)
    if (sts_element_kinds[kind].channels >> track->channel.kind & 1)
      return kind;
  return STS_ELEMENT_NONE;
}

guint64 sts_element_count(const StsCapture *capture, StsElementKind kind) {
  const StsElementInfo *info = &sts_element_kinds[kind];
  guint64 count = 0;

  if (!info->get_items)
    return kind == STS_ELEMENT_THREAD   ? capture->threads->len
           : kind == STS_ELEMENT_SAMPLE ? capture->counts.samples
                                        : capture->counts.context_switches;
  for (guint32 owner = 0; owner < (info->channels ? capture->tracks->len : capture->threads->len); owner++)
    if (!info->channels || sts_element_kind_of_track(sts_capture_track(capture, owner)) == kind)
      count += info->get_items(capture, owner)->table.n_rows;
  return count;
}
