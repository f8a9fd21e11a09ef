#include "sts-lane-id.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-waits.h"

StsLaneId sts_lane_for_element(const StsCapture *capture, StsElement element) {
  StsThreadId thread = sts_element_thread(capture, element);

  switch (sts_element_kinds[element.kind].owner) {
  case STS_OWNED_BY_THREAD:
    if (!sts_is_thread(thread))
      break;
    if (element.kind == STS_ELEMENT_TASK)
      return (StsLaneId){STS_LANE_TASKS, thread};
    return (StsLaneId){element.kind == STS_ELEMENT_FILE_OPERATION ? STS_LANE_FILES : STS_LANE_THREAD, thread};
  case STS_OWNED_BY_CORE:
    return (StsLaneId){STS_LANE_CORE, element.owner};
  case STS_OWNED_BY_TRACK:
    return (StsLaneId){STS_LANE_TRACK, element.owner};
  case STS_OWNED_BY_CAPTURE:
    break;
  }
  return sts_is_thread(thread) ? (StsLaneId){STS_LANE_THREAD, thread} : STS_NO_LANE_ID;
}

StsThreadId sts_lane_get_thread(const StsCapture *capture, StsLaneId id) {
  if (id.kind == STS_LANE_TRACK)
    return sts_capture_track(capture, id.index)->thread;
  gboolean is_of_thread = id.kind == STS_LANE_THREAD || id.kind == STS_LANE_FILES ||
                          id.kind == STS_LANE_TASKS || id.kind == STS_LANE_FLAMES;
  return is_of_thread ? id.index : STS_NO_THREAD;
}

const StsItems *sts_lane_get_items(const StsCapture *capture, StsLaneId id, StsElement *pattern) {
  *pattern = (StsElement){STS_ELEMENT_NONE, id.index, 0};
  if (id.kind == STS_LANE_FILES)
    pattern->kind = STS_ELEMENT_FILE_OPERATION;
  else if (id.kind == STS_LANE_TASKS)
    pattern->kind = STS_ELEMENT_TASK;
  else if (id.kind == STS_LANE_TRACK)
    pattern->kind = sts_element_kind_of_track(sts_capture_track(capture, id.index));
  return sts_element_items(capture, *pattern);
}

static char *label_track(const StsTrack *track) {
  g_autofree char *name = sts_label_text(track->channel.name);

  if (track->channel.kind == STS_CHANNEL_DISK_READ)
    return g_strdup_printf(_("%s Read"), name);
  if (track->channel.kind == STS_CHANNEL_DISK_WRITE)
    return g_strdup_printf(_("%s Write"), name);
  return g_steal_pointer(&name);
}

static char *label_resource(const StsCapture *capture, const StsResource *resource) {
  const char *name = sts_capture_string(capture, resource->name);

  if (resource->kind == STS_WAIT_DISK || resource->kind == STS_WAIT_FILE_LOCK)
    name = sts_path_get_name(capture, name);
  return sts_label_text(*name ? name : _("Unnamed"));
}

char *sts_lane_label(const StsCapture *capture, StsLaneId id) {
  switch (id.kind) {
  case STS_LANE_GROUP:
    break;
  case STS_LANE_PROCESS:
    if (id.index < STS_LONE_THREADS)
      return sts_label_process(capture, id.index);
    return g_strdup(id.index == STS_LONE_THREADS     ? _("Processes of one thread")
                    : id.index == STS_KERNEL_THREADS ? _("Kernel")
                                                     : _("Process not recorded"));
  case STS_LANE_CORE:
    return g_strdup(sts_capture_core(capture, id.index)->channel.name);
  case STS_LANE_THREAD: {
    const char *name = sts_capture_thread(capture, id.index)->channel.name;
    return sts_label_text(*name ? name : _("Unnamed"));
  }
  case STS_LANE_FILES:
    return g_strdup(_("Files"));
  case STS_LANE_TASKS:
    return g_strdup(_("Tasks"));
  case STS_LANE_FLAMES:
    return g_strdup(_("Flame chart"));
  case STS_LANE_RESOURCE:
    return label_resource(capture, sts_capture_resource(capture, id.index));
  case STS_LANE_TRACK:
    return label_track(sts_capture_track(capture, id.index));
  }
  g_assert_not_reached();
}

/* Keys are stored in users' layouts: never change one. */
char *sts_resource_get_lane_key(const StsCapture *capture, StsResourceId id) {
  const StsResource *resource = sts_capture_resource(capture, id);

  return g_strconcat(STS_RESOURCE_KEY_PREFIX, sts_wait_kinds[resource->kind].name, ":",
                     sts_capture_string(capture, resource->name), NULL);
}

char *sts_lane_get_key(const StsCapture *capture, StsLaneId id) {
  StsThreadId thread = sts_lane_get_thread(capture, id);
  const char *thread_name = sts_is_thread(thread) ? sts_capture_thread(capture, thread)->channel.name : NULL;

  if (id.kind == STS_LANE_RESOURCE)
    return sts_resource_get_lane_key(capture, id.index);
  if (id.kind == STS_LANE_FLAMES)
    return g_strconcat("flames:", thread_name, NULL);
  if (id.kind == STS_LANE_CORE)
    return g_strdup_printf("core:%u", id.index);
  if (id.kind != STS_LANE_TRACK)
    return g_strconcat(id.kind == STS_LANE_FILES   ? "files:"
                       : id.kind == STS_LANE_TASKS ? "tasks:"
                                                   : "thread:",
                       thread_name, NULL);
  const StsChannel *channel = &sts_capture_track(capture, id.index)->channel;
  return g_strconcat(sts_channel_kinds[channel->kind].name, ":", channel->name, thread_name ? "@" : NULL,
                     thread_name, NULL);
}
