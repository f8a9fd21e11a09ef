/* What a lane shows and is called, wherever it lies. */
#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-lanes.h"

StsLaneId sts_lane_for_element(const StsCapture *capture, StsElement element) {
  StsThreadId thread = sts_element_thread(capture, element);

  switch (sts_element_kinds[element.kind].owner) {
  case STS_OWNED_BY_THREAD:
    if (!sts_is_thread(thread))
      break;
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
  return id.kind == STS_LANE_THREAD || id.kind == STS_LANE_FILES ? id.index : STS_NO_THREAD;
}

const StsItems *sts_lane_get_items(const StsCapture *capture, StsLaneId id, StsElement *pattern) {
  *pattern = (StsElement){STS_ELEMENT_NONE, id.index, 0};
  if (id.kind == STS_LANE_FILES)
    pattern->kind = STS_ELEMENT_FILE_OPERATION;
  else if (id.kind == STS_LANE_TRACK)
    pattern->kind = sts_element_kind_of_track(sts_capture_track(capture, id.index));
  return sts_element_items(capture, *pattern);
}

/* Keys are stored in users' layouts: never change one. */
char *sts_lane_get_key(const StsCapture *capture, StsLaneId id) {
  StsThreadId thread = sts_lane_get_thread(capture, id);
  const char *thread_name = sts_is_thread(thread) ? sts_capture_thread(capture, thread)->channel.name : NULL;

  if (id.kind == STS_LANE_CORE)
    return g_strdup_printf("core:%u", id.index);
  if (id.kind != STS_LANE_TRACK)
    return g_strconcat(id.kind == STS_LANE_FILES ? "files:" : "thread:", thread_name, NULL);
  const StsChannel *channel = &sts_capture_track(capture, id.index)->channel;
  return g_strconcat(sts_channel_kinds[channel->kind].name, ":", channel->name, thread_name ? "@" : NULL,
                     thread_name, NULL);
}

static char *label_group(const StsLanes *self, StsLaneGroup group) {
  static const char *const names[] = {N_("Pinned"),  N_("Path · Esc hides it"), N_("Disks"), N_("Cores"),
                                      N_("Threads"), N_("Other processes"),     N_("GPU")};
  g_autofree char *name = group == STS_GROUP_TARGET && self->target != STS_NO_PROCESS
                              ? sts_label_process(self->capture, self->target)
                              : g_strdup(_(names[group]));
  guint n_members = self->n_members[group], n_hidden = self->n_hidden[group];

  if (self->folded & 1U << group && (group == STS_GROUP_TARGET || group == STS_GROUP_OTHERS))
    return g_strdup_printf(ngettext("%s · %u thread", "%s · %u threads", n_members), name, n_members);
  if (n_hidden > 0)
    return g_strdup_printf(ngettext("%s · %u lane hidden", "%s · %u lanes hidden", n_hidden), name, n_hidden);
  return g_steal_pointer(&name);
}

static char *label_track(const StsTrack *track) {
  g_autofree char *name = sts_label_text(track->channel.name);

  if (track->channel.kind == STS_CHANNEL_DISK_READ)
    return g_strdup_printf(_("%s Read"), name);
  if (track->channel.kind == STS_CHANNEL_DISK_WRITE)
    return g_strdup_printf(_("%s Write"), name);
  return g_steal_pointer(&name);
}

char *sts_lanes_label(const StsLanes *self, StsLaneId id) {
  switch (id.kind) {
  case STS_LANE_GROUP:
    return label_group(self, id.index);
  case STS_LANE_PROCESS:
    if (id.index < STS_LONE_THREADS)
      return sts_label_process(self->capture, id.index);
    return g_strdup(id.index == STS_LONE_THREADS     ? _("Processes of one thread")
                    : id.index == STS_KERNEL_THREADS ? _("Kernel")
                                                     : _("Process not recorded"));
  case STS_LANE_CORE:
    return g_strdup(sts_capture_core(self->capture, id.index)->channel.name);
  case STS_LANE_THREAD: {
    const char *name = sts_capture_thread(self->capture, id.index)->channel.name;
    return sts_label_text(*name ? name : _("Unnamed"));
  }
  case STS_LANE_FILES:
    return g_strdup(_("Files"));
  case STS_LANE_TRACK:
    return label_track(sts_capture_track(self->capture, id.index));
  }
  g_assert_not_reached();
}
