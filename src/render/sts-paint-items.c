/* Lanes of markers, tasks, file operations, disk requests, GPU packets, and counters. */
#include <glib/gi18n.h>

#include "sts-brush.h"
#include "sts-labels.h"

/* Items narrower than this merge with their neighbours. */
enum { MIN_ITEM_WIDTH = 3 };

typedef struct {
  const StsBrush *brush;
  const StsItems *items;
  StsElementKind kind;
} Painter;

static StsThreadId get_issuer(const Painter *self, guint32 row) {
  return STS_SPARSE_GET(self->items, issuer, row);
}

/* Devices' items are solid; those under a thread are pale, so that its stalls stand out. */
static gboolean is_solid(const Painter *self) {
  return sts_element_kinds[self->kind].is_request;
}

static StsColor pick_color(const Painter *self, guint32 row) {
  const StsBrush *brush = self->brush;

  if (self->kind == STS_ELEMENT_GPU_PACKET)
    return sts_brush_thread_color(brush, get_issuer(self, row));
  if (self->kind == STS_ELEMENT_MARKER || self->kind == STS_ELEMENT_TASK)
    return sts_palette_pick(brush->palette, sts_capture_string(brush->capture, self->items->name[row]));
  return brush->palette->directions[sts_items_direction(self->items, row)];
}

static char *label_gpu_packet(const Painter *self, guint32 row, const char *name) {
  const StsCapture *capture = self->brush->capture;
  StsThreadId issuer = get_issuer(self, row);

  if (!sts_is_thread(issuer))
    return g_strdup(name);
  guint32 process = sts_capture_thread(capture, issuer)->process;
  g_autofree char *owner =
      process == STS_NO_PROCESS ? sts_label_thread(capture, issuer) : sts_label_process(capture, process);
  return *name ? g_strdup_printf("%s · %s", name, owner) : g_steal_pointer(&owner);
}

static char *label_item(const Painter *self, guint32 row) {
  const char *text = sts_capture_string(self->brush->capture, self->items->name[row]);
  gboolean is_path = self->kind == STS_ELEMENT_FILE_OPERATION || self->kind == STS_ELEMENT_DISK_REQUEST;
  g_autofree char *name = sts_label_text(is_path ? sts_path_get_name(self->brush->capture, text) : text);

  if (self->kind == STS_ELEMENT_GPU_PACKET)
    return label_gpu_packet(self, row, name);
  GString *label = g_string_new(name);
  if (self->kind == STS_ELEMENT_FILE_OPERATION)
    g_string_printf(label, "%s %s", sts_term_label(&sts_directions[sts_items_direction(self->items, row)]),
                    name);
  if (is_path && STS_SPARSE_GET(self->items, bytes, row) > 0) {
    g_autofree char *size = sts_label_bytes(self->items->bytes[row]);
    g_string_append_printf(label, "%s%s", label->len > 0 ? " · " : "", size);
  }
  return g_string_free(label, FALSE);
}

static void dim_device_item(const Painter *self, guint32 row, StsBox box) {
  const StsSelection *dimming = self->brush->scene->dimming;

  if (dimming && is_solid(self))
    sts_brush_dim(self->brush,
                  self->kind == STS_ELEMENT_GPU_PACKET ||
                          sts_selection_admits_transfer(dimming, self->items, row)
                      ? get_issuer(self, row)
                      : STS_NO_THREAD,
                  box);
}

static void paint_item(const Painter *self, guint32 row, StsBox box) {
  const StsBrush *brush = self->brush;
  StsColor color = pick_color(self, row),
           fill = is_solid(self) ? color : sts_palette_pale(brush->palette, color);
  StsBox label;

  /* A pixel less, so that neighbours stay apart. */
  box.right -= brush->scale;
  sts_canvas_fill(brush->canvas, box, fill);
  /* An item with no recorded end frays. */
  for (int i = 1; self->items->flags[row] & STS_ITEM_OPEN && i <= 3; i++) {
    int x = box.right - 3 * i * brush->scale;
    if (x > box.left)
      sts_canvas_fill(brush->canvas, (StsBox){x, box.top, x + brush->scale, box.bottom},
                      brush->palette->background);
  }
  if (sts_brush_find_label_box(brush, box, &label)) {
    g_autofree char *text = label_item(self, row);
    sts_canvas_label(brush->canvas, label, text,
                     is_solid(self) ? brush->palette->text_on_solid : brush->palette->text, STS_LABEL_SMALL);
  }
  dim_device_item(self, row, box);
}

/* The place of an item after @at that ends within @column, if one is found; else of the first beyond. @step
 * keeps how far the last such jump went. */
static guint32 jump_to_column(const Painter *self, guint32 level, guint32 at, StsRange column,
                              guint32 *step) {
  const StsItems *items = self->items;
  guint32 next = sts_times_find_near(items->end, items->table.n_rows, items->by_level, at + 1,
                                     items->level_start[level + 1], *step, column);

  /* The next jump's likely end, and the place of the one after it. */
  *step = next - at;
  if (*step > 1 && *step < (items->table.n_rows - next) / 2) {
    __builtin_prefetch(&items->by_level[next + 2 * *step]);
    __builtin_prefetch(&items->end[sts_items_row_at(items, next + *step)]);
  }
  return next;
}

/* The row at place @at of @level; STS_NO_ROW past its end, or if that fails its spot check. No item starts
 * before the one that is found before it ends, which is kept in @since. */
static guint32 take_item(const Painter *self, guint32 level, guint32 at, StsTime *since) {
  const StsItems *items = self->items;
  guint32 row = at < items->level_start[level + 1] ? sts_items_row_at(items, at) : STS_NO_ROW;

  if (row == STS_NO_ROW || !sts_spot_check_item(self->brush->capture, items, row, *since))
    return STS_NO_ROW;
  *since = items->end[row];
  return row;
}

static void paint_level(const Painter *self, guint32 level, int top, int bottom) {
  const StsBrush *brush = self->brush;
  const StsItems *items = self->items;
  guint32 at = sts_items_search_level(items, level, 0, brush->times[brush->left]), step = 1, row;
  StsTime since = 0;

  while ((row = take_item(self, level, at, &since)) != STS_NO_ROW &&
         items->start[row] <= brush->times[brush->right]) {
    StsBox box = sts_brush_box(brush, sts_items_range(items, row), top, bottom);

    if (box.right - box.left > MIN_ITEM_WIDTH * brush->scale) {
      paint_item(self, row, box);
      at++;
      continue;
    }
    /* It stands for all that end within its pixels, in a stronger colour so that a sliver shows. */
    StsColor color = pick_color(self, row);
    box.right = MAX(box.right, box.left + brush->scale);
    sts_canvas_fill(brush->canvas, box,
                    is_solid(self) ? color : sts_color_mix(brush->palette->background, color, 170));
    dim_device_item(self, row, box);
    at = jump_to_column(self, level, at, sts_brush_near(brush, box.right), &step);
  }
}

/* A flag is a pole with a filled pennant; a message's is hollow. */
static void paint_instants(const Painter *self, guint32 level, int top, int bottom) {
  const StsBrush *brush = self->brush;
  const StsItems *items = self->items;
  guint32 at = sts_items_search_level(items, level, 0, brush->times[brush->left]), step = 1;
  StsTime since = 0;
  int scale = brush->scale;

  for (guint32 row = take_item(self, level, at, &since), next_row;
       row != STS_NO_ROW && items->start[row] <= brush->times[brush->right]; row = next_row) {
    int x = CLAMP(sts_brush_column(brush, items->start[row]), brush->left, brush->right - scale);
    StsBox pennant = {x, top + 2 * scale, x + 6 * scale, top + 8 * scale}, label;
    StsColor color = items->flags[row] & STS_ITEM_FLAG ? pick_color(self, row) : brush->palette->dim_text;

    sts_canvas_fill(brush->canvas, (StsBox){x, pennant.top, x + scale, bottom - scale}, color);
    sts_canvas_outline(brush->canvas, pennant, color, items->flags[row] & STS_ITEM_FLAG ? 3 * scale : scale);
    StsRange beyond = sts_brush_near(brush, x + 2 * scale);
    at = jump_to_column(self, level, at, (StsRange){beyond.start + 1, beyond.end}, &step);
    next_row = take_item(self, level, at, &since);

    int next = next_row != STS_NO_ROW ? sts_brush_column(brush, items->start[next_row]) : brush->right;
    if (sts_brush_find_label_box(brush, (StsBox){pennant.right, top, next, bottom}, &label)) {
      g_autofree char *text = label_item(self, row);
      sts_canvas_label(brush->canvas, label, text, brush->palette->text, STS_LABEL_SMALL);
    }
  }
}

void sts_paint_items(const StsBrush *brush, const StsLane *lane, StsBox box) {
  StsElement pattern;
  const StsItems *items = sts_lane_get_items(brush->capture, lane->id, &pattern);
  Painter painter = {brush, items, pattern.kind};

  for (int row = 0; row < lane->n_rows; row++) {
    guint32 level = sts_lane_row_level(lane, items, row);
    int top = box.top + sts_lane_row_top(lane, row) * brush->scale,
        bottom = top + (lane->row_height - 1) * brush->scale;

    if (bottom < STS_LANES_TOP * brush->scale || top > brush->scene->height * brush->scale)
      continue;
    if (items->flags[sts_items_row_at(items, items->level_start[level])] & STS_ITEM_INSTANT)
      paint_instants(&painter, level, top, bottom);
    else
      paint_level(&painter, level, top, bottom);
  }
  if (!is_solid(&painter))
    sts_brush_dim(brush, sts_lane_get_thread(brush->capture, lane->id), box);
}

void sts_paint_items_band(const StsBrush *brush, StsLaneId id, StsBox band) {
  enum { MAX_LEVELS = 32 }; /* as many as its own lane shows */
  StsElement pattern;
  const StsItems *items = sts_lane_get_items(brush->capture, id, &pattern);
  Painter painter = {brush, items, pattern.kind};

  for (guint32 level = items ? MIN(items->n_levels, MAX_LEVELS) : 0; level-- > 0;)
    paint_level(&painter, level, band.top, band.bottom);
}

/* Each column reaches from the lowest to the highest value that it holds, above a pale area down to 0. */
void sts_paint_counter(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsTrack *track = sts_capture_track(brush->capture, lane->id.index);
  const StsCounter *counter = &track->counter;
  guint32 n_rows = counter->table.n_rows, n_started = 0;

  if (!sts_spot_check_counter(brush->capture, counter))
    return;
  /* Halved, so that the distance between any two stays finite. */
  double peak = counter->value[sts_peaks_find(&counter->highest, 0, n_rows)];
  double high = MAX(peak / 2, 0),
         low = MIN(counter->value[sts_peaks_find(&counter->lowest, 0, n_rows)] / 2, 0);
  int top = box.top + 3 * brush->scale, height = box.bottom - top - 4 * brush->scale;
  double extent = high > low ? high - low : 1;
  int zero = top + (int)(high / extent * height);
  StsColor color = sts_palette_pick(brush->palette, track->channel.name);

  for (int x = MAX(brush->left, sts_brush_column(brush, counter->time[0])); x < brush->right;) {
    guint32 first = MAX(sts_times_gallop(counter->time, n_started, n_rows, brush->times[x]), 1) - 1;
    n_started = sts_times_gallop(counter->time, first, n_rows, sts_brush_column_end(brush, x));
    guint32 end = MAX(n_started, first + 1);
    int next = end > first + 1 ? x
               : end < n_rows  ? sts_brush_column(brush, counter->time[end])
                               : brush->right;
    int right = CLAMP(next, x + 1, brush->right);
    int y_high = top + (int)((high - counter->value[sts_peaks_find(&counter->highest, first, end)] / 2) /
                             extent * height);
    int y_low = top + (int)((high - counter->value[sts_peaks_find(&counter->lowest, first, end)] / 2) /
                            extent * height);

    sts_canvas_fill(brush->canvas, (StsBox){x, MIN(y_high, zero), right, MAX(y_low, zero) + brush->scale},
                    sts_palette_pale(brush->palette, color));
    sts_canvas_fill(brush->canvas, (StsBox){x, y_high, right, y_low + brush->scale}, color);
    n_started = first;
    x = right;
  }
  g_autofree char *name = sts_label_text(sts_capture_string(brush->capture, track->series));
  g_autofree char *label = g_strdup_printf(_("%s, up to %.6g"), name, peak);
  StsBox plate = {box.left + 3 * brush->scale, top + 3 * brush->scale, 0, top + 17 * brush->scale};
  plate.right = plate.left + sts_canvas_measure(brush->canvas, label, STS_LABEL_SMALL) + 6 * brush->scale;
  sts_canvas_veil(brush->canvas, plate, brush->palette->background, 200);
  plate.left += 3 * brush->scale;
  sts_canvas_label(brush->canvas, plate, label, brush->palette->dim_text, STS_LABEL_SMALL);
  sts_brush_dim(brush, track->thread, box);
}
