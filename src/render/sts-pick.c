#include "sts-pick.h"

#include "sts-flame-chart.h"

/* How far from the pointer a narrow element is picked, in pixels. */
enum { REACH = 3 };

/* A lane's elements as one sequence in time order, with places from 0. A thread's alternate between runs
 * and stalls; some places hold nothing. */
typedef struct {
  const StsCapture *capture;
  StsLaneId id;
  StsElementKind kind; /* STS_ELEMENT_RUN stands for stalls too */
  const StsItems *items;
  guint32 level;
  gint64 length;
} Sequence;

static Sequence make_sequence(const StsCapture *capture, const StsLane *lane, int row,
                              StsElementKind wanted) {
  Sequence self = {capture, lane->id};
  StsElement pattern;

  self.items = sts_lane_get_items(capture, lane->id, &pattern);
  self.kind = pattern.kind;
  if (self.items) {
    self.level = sts_lane_row_level(lane, self.items, row);
    self.length = self.items->level_start[self.level + 1] - self.items->level_start[self.level];
  } else if (lane->id.kind == STS_LANE_TRACK) {
    self.length = sts_capture_track(capture, lane->id.index)->counter.table.n_rows;
  } else if (lane->id.kind == STS_LANE_CORE) {
    self.kind = wanted == STS_ELEMENT_SWITCH ? wanted : STS_ELEMENT_RUN;
    self.length = sts_capture_core(capture, lane->id.index)->slices.table.n_rows;
  } else if (lane->id.kind == STS_LANE_THREAD) {
    const StsThread *thread = sts_capture_thread(capture, lane->id.index);
    self.kind = thread->runs.table.n_rows == 0                                 ? STS_ELEMENT_SAMPLE
                : wanted == STS_ELEMENT_SWITCH || wanted == STS_ELEMENT_SAMPLE ? wanted
                                                                               : STS_ELEMENT_RUN;
    self.length = self.kind == STS_ELEMENT_SAMPLE ? thread->samples.table.n_rows
                                                  : 2 * (gint64)thread->runs.table.n_rows;
  }
  return self;
}

static StsElement get_in_thread(const Sequence *self, gint64 place) {
  const StsThread *thread = sts_capture_thread(self->capture, self->id.index);
  guint32 row = place / 2;

  if (self->kind == STS_ELEMENT_SAMPLE)
    return (StsElement){STS_ELEMENT_SAMPLE, 0, thread->samples.row[place]};
  if (self->kind == STS_ELEMENT_SWITCH)
    return (place % 2 ? sts_element_switch_out : sts_element_switch_in)(self->capture, self->id.index, row);
  if (place % 2 ? !sts_thread_has_stall(thread, row) : !(thread->runs.flags[row] & STS_RUN_SWITCHED_IN))
    return STS_NO_ELEMENT;
  return (StsElement){place % 2 ? STS_ELEMENT_STALL : STS_ELEMENT_RUN, self->id.index, row};
}

static StsElement get_at(const Sequence *self, gint64 place) {
  if (self->items)
    return (StsElement){self->kind, self->id.index,
                        self->items->by_level[self->items->level_start[self->level] + place]};
  if (self->id.kind == STS_LANE_THREAD)
    return get_in_thread(self, place);
  if (self->id.kind == STS_LANE_TRACK)
    return (StsElement){self->kind, self->id.index, place};

  const StsCpuSlices *slices = &sts_capture_core(self->capture, self->id.index)->slices;
  if (self->kind == STS_ELEMENT_SWITCH)
    return slices->is_switch[place] ? (StsElement){STS_ELEMENT_SWITCH, self->id.index, place}
                                    : STS_NO_ELEMENT;
  if (sts_cpu_slices_is_lone(slices, place))
    return sts_switch_get_ended_run(self->capture, (StsElement){STS_ELEMENT_SWITCH, self->id.index, place});
  return sts_is_thread(slices->thread[place])
             ? (StsElement){STS_ELEMENT_RUN, slices->thread[place], slices->run[place]}
             : STS_NO_ELEMENT;
}

static StsTime get_start(const Sequence *self, gint64 place) {
  if (self->id.kind == STS_LANE_CORE)
    return sts_capture_core(self->capture, self->id.index)->slices.time[place];
  if (self->id.kind != STS_LANE_THREAD || self->kind == STS_ELEMENT_SAMPLE)
    return sts_element_range(self->capture, get_at(self, place)).start;
  const StsRuns *runs = &sts_capture_thread(self->capture, self->id.index)->runs;
  return (place % 2 ? runs->end : runs->start)[place / 2];
}

/* The first place that starts at or after @time. */
static gint64 search(const Sequence *self, StsTime time) {
  gint64 low = 0, high = self->length;

  while (low < high) {
    gint64 middle = low + (high - low) / 2;
    if (get_start(self, middle) < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The first element from @place on, in @direction. */
static StsElement scan(const Sequence *self, gint64 place, int direction) {
  for (; place >= 0 && place < self->length; place += direction)
    if (get_at(self, place).kind != STS_ELEMENT_NONE)
      return get_at(self, place);
  return STS_NO_ELEMENT;
}

static StsTime measure_distance(const StsCapture *capture, StsElement element, StsTime time) {
  if (element.kind == STS_ELEMENT_NONE)
    return STS_TIME_LIMIT;
  StsRange range = sts_element_range(capture, element);
  return time < range.start ? range.start - time : MAX(time - MAX(range.end - 1, range.start), 0);
}

static StsElement find_nearest(const Sequence *self, StsTime time) {
  gint64 after = search(self, time + 1);
  StsElement earlier = scan(self, after - 1, -1), later = scan(self, after, 1);

  if (self->kind == STS_ELEMENT_COUNTER_VALUE && earlier.kind != STS_ELEMENT_NONE)
    return earlier;
  return measure_distance(self->capture, earlier, time) <= measure_distance(self->capture, later, time)
             ? earlier
             : later;
}

static StsElement step(const Sequence *self, StsElement element, int direction) {
  StsTime start = sts_element_range(self->capture, element).start;
  gint64 first = search(self, start), end = search(self, start + 1);

  for (gint64 place = first; place < end; place++)
    if (sts_element_equal(get_at(self, place), element))
      return scan(self, place + direction, direction);
  return scan(self, direction > 0 ? end : first - 1, direction);
}

int sts_lane_find_row(const StsCapture *capture, const StsLane *lane, StsElement element) {
  const StsItems *items = sts_element_items(capture, element);
  guint32 position;

  if (!items || !sts_lane_id_equal(lane->id, sts_lane_for_element(capture, element)))
    return 0;
  guint32 level = sts_items_locate(items, element.row, &position);
  return MIN(level, (guint32)lane->n_rows - 1);
}

StsElement sts_lane_step(const StsCapture *capture, const StsLane *lane, StsElement element, int direction) {
  Sequence sequence = make_sequence(capture, lane, sts_lane_find_row(capture, lane, element), element.kind);

  return step(&sequence, element, direction);
}

StsElement sts_lane_find_nearest(const StsCapture *capture, const StsLane *lane, int row, StsTime time) {
  Sequence sequence = make_sequence(capture, lane, row, STS_ELEMENT_NONE);

  return find_nearest(&sequence, time);
}

static gboolean is_narrow(const StsCapture *capture, StsElement element, StsTime reach) {
  return element.kind != STS_ELEMENT_NONE && sts_range_length(sts_element_range(capture, element)) <= reach;
}

static StsElement pick_in(const StsScene *scene, const StsLane *lane, int row, StsElementKind wanted,
                          StsTime time) {
  const StsCapture *capture = scene->lanes->capture;
  Sequence sequence = make_sequence(capture, lane, row, wanted);
  StsTime reach = (StsTime)((double)sts_range_length(scene->view) * REACH / sts_scene_plot_width(scene));
  StsElement nearest = find_nearest(&sequence, time);

  if (nearest.kind == STS_ELEMENT_COUNTER_VALUE && sts_element_range(capture, nearest).start <= time)
    return nearest;
  if (measure_distance(capture, nearest, time) > reach)
    return STS_NO_ELEMENT;
  /* A sliver wins over a neighbour that is wide enough to be hit elsewhere. */
  for (int direction = -1; direction <= 1 && !is_narrow(capture, nearest, 3 * reach); direction += 2) {
    StsElement neighbour = step(&sequence, nearest, direction);
    if (is_narrow(capture, neighbour, reach) && measure_distance(capture, neighbour, time) <= reach)
      return neighbour;
  }
  return nearest;
}

/* @y is from the lane's top. */
static StsElement pick_in_lane(const StsScene *scene, const StsLane *lane, int y, StsTime time) {
  StsToggles toggles = sts_scene_lane_toggles(scene, lane);
  StsElement element = STS_NO_ELEMENT;

  if (lane->n_rows > 0)
    return pick_in(scene, lane,
                   CLAMP((y - sts_lane_row_top(lane, 0)) / lane->row_height, 0, lane->n_rows - 1),
                   STS_ELEMENT_NONE, time);

  StsElement under = pick_in(scene, lane, 0, STS_ELEMENT_NONE, time);
  StsTime reach = (StsTime)((double)sts_range_length(scene->view) * REACH / sts_scene_plot_width(scene));
  /* A full-height line must leave something of a narrow run or stall to click. */
  gboolean on_line = y <= STS_SWITCH_HEIGHT + 2 || (toggles & STS_TOGGLE_BOLD_SWITCHES &&
                                                    !is_narrow(scene->lanes->capture, under, 3 * reach));

  if (lane->id.kind == STS_LANE_THREAD && y >= lane->height - STS_BAR_INSET)
    element = pick_in(scene, lane, 0, STS_ELEMENT_SAMPLE, time);
  else if (lane->id.kind != STS_LANE_TRACK && toggles & STS_TOGGLE_SWITCHES && on_line)
    element = pick_in(scene, lane, 0, STS_ELEMENT_SWITCH, time);
  return element.kind != STS_ELEMENT_NONE ? element : under;
}

static void pick_cell(const StsScene *scene, int y, StsPick *pick) {
  const StsLane *lane = pick->lane;
  int row = CLAMP((y - sts_lane_row_top(lane, 0)) / lane->row_height, 0, lane->n_rows - 1);
  StsLaneCell cell = sts_lane_find_cell(scene->lanes->capture, lane, row, pick->time);

  if (cell.element.kind == STS_ELEMENT_NONE ||
      (double)ABS(cell.time - pick->time) * sts_scene_plot_width(scene) >
          (double)sts_range_length(scene->view) * REACH)
    return;
  pick->cell = cell;
  pick->element = cell.element;
  pick->time = cell.time;
}

static StsPick pick_in_dock(const StsScene *scene, double x) {
  StsDock dock = sts_scene_get_dock(scene);
  int slot = (int)MAX(x, 0) / dock.slot_width;

  return (StsPick){STS_AREA_DOCK,
                   slot < dock.n_groups
                       ? sts_lanes_find(scene->lanes, (StsLaneId){STS_LANE_GROUP, dock.groups[slot]})
                       : NULL};
}

StsLaneCell sts_scene_find_selected_cell(const StsScene *self) {
  const StsLane *lane = sts_lane_has_cells(self->focused) ? sts_lanes_find(self->lanes, self->focused) : NULL;
  StsLaneCell none = {.element = STS_NO_ELEMENT};
  StsLaneCell cell =
      lane ? sts_lane_find_cell(self->lanes->capture, lane, self->focused_row, self->focused_time) : none;

  return sts_element_equal(cell.element, self->selected) ? cell : none;
}

int sts_scene_find_selected_row(const StsScene *self, const StsLane *lane) {
  if (!sts_lane_has_cells(lane->id))
    return sts_lane_find_row(self->lanes->capture, lane, self->selected);
  return sts_lane_id_equal(lane->id, self->focused) ? sts_scene_find_selected_cell(self).row : 0;
}

StsPick sts_scene_pick(const StsScene *self, double x, double y) {
  StsPick pick = {.time = sts_scene_x_to_time(self, x)};

  if (y < STS_LANES_TOP) {
    if (x >= STS_HEADER_WIDTH)
      pick.area = y < STS_OVERVIEW_HEIGHT ? STS_AREA_OVERVIEW : STS_AREA_RULER;
    return pick;
  }
  if (y >= sts_scene_lanes_bottom(self) && y < self->height)
    return pick_in_dock(self, x);
  int among_lanes = (int)y - STS_LANES_TOP;
  among_lanes += among_lanes < sts_scene_fixed_height(self) ? 0 : self->scroll;
  guint index = sts_lanes_search(self->lanes, among_lanes);

  pick.area = x < STS_HEADER_WIDTH ? STS_AREA_HEADER : STS_AREA_PLOT;
  if (index == self->lanes->lanes->len)
    return pick;
  pick.lane = sts_lanes_get(self->lanes, index);
  if (pick.area == STS_AREA_HEADER)
    pick.element = sts_element_for_thread(sts_lane_get_thread(self->lanes->capture, pick.lane->id));
  else if (sts_lane_has_cells(pick.lane->id))
    pick_cell(self, among_lanes - pick.lane->top, &pick);
  else if (!sts_lane_is_heading(pick.lane->id))
    pick.element = pick_in_lane(self, pick.lane, among_lanes - pick.lane->top, pick.time);
  if (x < STS_FOLD_MARK_WIDTH && pick.lane->id.kind == STS_LANE_THREAD &&
      sts_thread_has_stacks(self->lanes->capture,
                            sts_capture_thread(self->lanes->capture, pick.lane->id.index)))
    pick.area = STS_AREA_FOLD_MARK;
  return pick;
}

void sts_scene_locate(const StsScene *self, const StsLane *lane, StsElement element, int *top, int *bottom) {
  int lane_top = sts_scene_lane_top(self, lane);

  if (lane->n_rows > 0) {
    *top = lane_top + sts_lane_row_top(lane, sts_lane_find_row(self->lanes->capture, lane, element));
    *bottom = *top + lane->row_height - 1;
  } else {
    *top = lane_top + STS_BAR_INSET;
    *bottom = lane_top + lane->height - STS_BAR_INSET;
  }
}
