#include "sts-scene.h"

#include <math.h>

static double to_x(const StsScene *self, StsRange span, StsTime time) {
  return STS_HEADER_WIDTH +
         (double)(time - span.start) * sts_scene_plot_width(self) / (double)sts_range_length(span);
}

static StsTime to_time(const StsScene *self, StsRange span, double x) {
  double share = CLAMP((x - STS_HEADER_WIDTH) / sts_scene_plot_width(self), 0, 1);

  return span.start + (StsTime)(share * (double)sts_range_length(span));
}

double sts_scene_time_to_x(const StsScene *self, StsTime time) {
  return to_x(self, self->view, time);
}

StsTime sts_scene_x_to_time(const StsScene *self, double x) {
  return to_time(self, self->view, x);
}

double sts_scene_overview_time_to_x(const StsScene *self, StsTime time) {
  return to_x(self, sts_view_all(self->lanes->capture), time);
}

StsTime sts_scene_overview_x_to_time(const StsScene *self, double x) {
  return to_time(self, sts_view_all(self->lanes->capture), x);
}

int sts_scene_fixed_height(const StsScene *self) {
  return self->lanes->pinned_height * 3 <= (self->height - STS_LANES_TOP) * 2 ? self->lanes->pinned_height
                                                                              : 0;
}

int sts_scene_lane_top(const StsScene *self, const StsLane *lane) {
  return STS_LANES_TOP + lane->top - (lane->top < sts_scene_fixed_height(self) ? 0 : self->scroll);
}

StsDock sts_scene_get_dock(const StsScene *self) {
  enum { MIN_ROOM = 5 * STS_DOCK_HEIGHT, SLOT_WIDTH = 150 };
  StsDock dock = {0};
  int lowest = 0;

  if (self->is_picture || self->hides_dock || self->height - STS_LANES_TOP < MIN_ROOM)
    return dock;
  for (StsLaneGroup group = STS_GROUP_TARGET; group < STS_N_GROUPS; group++) {
    const StsLane *heading = sts_lanes_find(self->lanes, (StsLaneId){STS_LANE_GROUP, group});

    lowest = heading ? sts_scene_lane_top(self, heading) + heading->height : lowest;
    if (heading && lowest > self->height - STS_DOCK_HEIGHT)
      dock.groups[dock.n_groups++] = group;
  }
  dock.slot_width = MIN(SLOT_WIDTH, self->width / MAX(dock.n_groups, 1));
  return lowest > self->height ? dock : (StsDock){0};
}

int sts_scene_scroll_to(const StsScene *self, const StsLane *lane) {
  int fixed = sts_scene_fixed_height(self), bottom = STS_LANES_TOP + lane->top + lane->height;
  StsScene scrolled = *self;

  if (lane->top < fixed)
    return self->scroll;
  scrolled.scroll = MAX(self->scroll, bottom - self->height);
  return MIN(MAX(self->scroll, bottom - sts_scene_lanes_bottom(&scrolled)), lane->top - fixed);
}

StsRange sts_view_all(const StsCapture *capture) {
  return (StsRange){capture->range.start, MAX(capture->range.end, capture->range.start + STS_SHORTEST_VIEW)};
}

StsRange sts_view_clamp(const StsCapture *capture, StsRange view) {
  StsRange all = sts_view_all(capture);
  StsTime length = CLAMP(sts_range_length(view), STS_SHORTEST_VIEW, sts_range_length(all));
  StsTime start = CLAMP(view.start, all.start, all.end - length);

  return (StsRange){start, start + length};
}

StsRange sts_view_zoom(const StsCapture *capture, StsRange view, double factor, double anchor) {
  double old_length = (double)sts_range_length(view);
  /* Rounded away from the old length, or a small step would never leave a short view. */
  double wanted = factor < 1 ? ceil(old_length / factor) : floor(old_length / factor);
  double length = CLAMP(wanted, STS_SHORTEST_VIEW, (double)sts_range_length(sts_view_all(capture)));
  StsTime start = view.start + (StsTime)round((old_length - length) * anchor);

  return sts_view_clamp(capture, (StsRange){start, start + (StsTime)length});
}

StsRange sts_view_pan(const StsCapture *capture, StsRange view, double share) {
  double reach = (double)sts_range_length(capture->range);
  StsTime distance = (StsTime)round(CLAMP(share * (double)sts_range_length(view), -reach, reach));

  return sts_view_clamp(capture, (StsRange){view.start + distance, view.end + distance});
}

static StsRange centre(const StsCapture *capture, StsRange range, StsTime length) {
  length = MAX(length, STS_SHORTEST_VIEW);

  StsTime start = range.start + (sts_range_length(range) - length) / 2;
  return sts_view_clamp(capture, (StsRange){start, start + length});
}

StsRange sts_view_fit(const StsCapture *capture, StsRange view, StsRange range) {
  StsTime length = sts_range_length(range);

  return centre(capture, range, length > 0 ? length + length / 4 : sts_range_length(view) / 8);
}

StsRange sts_view_reveal(const StsCapture *capture, StsRange view, StsRange range) {
  enum { SMALLEST_SHARE = 400, COMFORTABLE_SHARE = 20 };
  StsTime length = sts_range_length(range), view_length = sts_range_length(view);

  if (length > 0 && length < view_length / SMALLEST_SHARE)
    return centre(capture, range, length * COMFORTABLE_SHARE);
  if (range.start >= view.start && range.end <= view.end)
    return view;
  return length > view_length ? sts_view_fit(capture, view, range) : centre(capture, range, view_length);
}
