#include "sts-brush.h"

#include "sts-labels.h"

enum { DIM_AMOUNT = 192 };

gboolean sts_brush_find_label_box(const StsBrush *self, StsBox box, StsBox *label) {
  enum { PADDING = 4, MIN_WIDTH = 24, MIN_HEIGHT = 14 };

  *label = (StsBox){MAX(box.left, self->left) + PADDING * self->scale, box.top,
                    MIN(box.right, self->right) - PADDING * self->scale, box.bottom};
  return label->right - label->left >= MIN_WIDTH * self->scale &&
         box.bottom - box.top >= MIN_HEIGHT * self->scale;
}

void sts_brush_label_hatch(const StsBrush *self, StsBox label, const char *text, guint pattern) {
  const StsPalette *palette = self->palette;
  int padding = 3 * self->scale, inset = MAX(label.bottom - label.top - 14 * self->scale, 0) / 2;
  int width = sts_canvas_measure(self->canvas, text, STS_LABEL_SMALL) + 2 * padding;

  label.right = MIN(label.right, label.left + width);
  sts_canvas_fill(self->canvas, (StsBox){label.left, label.top + inset, label.right, label.bottom - inset},
                  sts_palette_get_pattern_ground(palette, pattern));
  sts_canvas_label(self->canvas,
                   (StsBox){label.left + padding, label.top, label.right - padding, label.bottom}, text,
                   pattern >= STS_PATTERN_IDLE ? palette->dim_text : palette->text, STS_LABEL_SMALL);
}

void sts_brush_dim(const StsBrush *self, StsThreadId thread, StsBox box) {
  const StsSelection *dimming = self->scene->dimming;
  int x = MAX(box.left, self->left), end = MIN(box.right, self->right);

  if (!dimming)
    return;
  StsSelectionCursor cursor = sts_is_thread(thread) ? sts_selection_cursor(dimming, thread)
                                                    : (StsSelectionCursor){{dimming->intervals}};
  while (x < end) {
    StsRange next = sts_selection_cursor_find(&cursor, (StsRange){self->times[x], self->times[end] + 1});
    gboolean more = sts_range_length(next) > 0;
    int lit = !more                         ? end
              : next.start > self->times[x] ? CLAMP(sts_brush_column(self, next.start), x, end)
                                            : x;

    sts_canvas_veil(self->canvas, (StsBox){x, box.top, lit, box.bottom}, self->palette->background,
                    DIM_AMOUNT);
    x = more ? MAX(lit + 1, (int)ceil(sts_brush_x(self, next.end))) : end;
  }
}

void sts_brush_paint_switches(const StsBrush *self, StsBox lane, StsToggles toggles) {
  enum { REACH = 4, MOST_APART = 3, STRIP_HEIGHT = 3 };
  const guint32 *switches = self->switches;
  int scale = self->scale, reach = REACH * scale;
  gboolean bold = (toggles & STS_TOGGLE_BOLD_SWITCHES) != 0;
  StsBox line = {0, lane.top + (bold ? 0 : 2 * scale), 0,
                 bold ? lane.bottom : lane.top + (STS_SWITCH_HEIGHT + 2) * scale};
  StsBox strip = {0, line.top, 0, bold ? line.bottom : line.top + STRIP_HEIGHT * scale};
  guint strip_amount = 0;
  guint64 nearby = 0;

  for (int x = self->left - reach; toggles & STS_TOGGLE_SWITCHES && x <= self->right; x++) {
    nearby += x + reach < self->right ? switches[x + reach] : 0;
    nearby -= x - reach > self->left ? switches[x - reach - 1] : 0;
    if (x < self->left)
      continue;

    /* Each doubling of the density is a step darker. */
    guint amount = x < self->right && nearby > MOST_APART ? MIN(40 + 22 * g_bit_storage(nearby), 256) : 0;
    if (amount != strip_amount) {
      strip.right = x;
      if (strip_amount > 0)
        sts_canvas_veil(self->canvas, strip, self->palette->context_switch,
                        bold ? strip_amount / 2 : strip_amount);
      strip.left = x;
      strip_amount = amount;
    }
    if (amount == 0 && x < self->right && switches[x] > 0)
      sts_canvas_fill(self->canvas,
                      (StsBox){x - scale / 2, line.top, x - scale / 2 + scale * (1 + bold), line.bottom},
                      self->palette->context_switch);
  }
  memset(self->switches + self->left, 0, (self->right - self->left) * sizeof *switches);
}

enum { SEARCHES_AT_ONCE = 16 };

/* The searches take their steps together and without branches, so that their waits for memory overlap. */
static void search_together(const StsTime *ends, guint32 low, guint32 high, const StsTime *times, int n_times,
                            guint32 *found) {
  for (int i = 0; i < n_times; i++)
    found[i] = low;
  for (guint32 n_left = high - low; n_left > 0; n_left /= 2)
    for (int i = 0; i < n_times; i++)
      found[i] += (n_left - n_left / 2) & -(guint32)(ends[found[i] + (n_left - 1) / 2] < times[i]);
}

void sts_brush_snap(const StsBrush *self, const StsTime *ends, guint32 n_blocks) {
  guint32 low = 0;

  for (int x = self->left; x <= self->right; x += SEARCHES_AT_ONCE) {
    int n_edges = MIN(SEARCHES_AT_ONCE, self->right + 1 - x);
    guint32 high = sts_times_gallop(ends, low, n_blocks, self->times[x + n_edges - 1]);

    search_together(ends, low, high, self->times + x, n_edges, self->n_ended + x);
    low = high;
    for (int edge = x; edge < x + n_edges; edge++) {
      guint32 next = self->n_ended[edge];
      StsTime time = self->times[edge];

      if (next == 0 || next == n_blocks) {
        self->snaps[edge] = 0;
        continue;
      }
      /* Unsigned, since the ends may not be checked yet. */
      guint64 to_next = (guint64)ends[next] - time, to_last = time - (guint64)ends[next - 1];
      gboolean moves = (to_next != 0) & (to_last + to_next < (guint64)MAX(self->column_length, 0));
      self->snaps[edge] = (next + (to_next < to_last)) & -(guint32)moves;
    }
  }
}

char *sts_brush_label_owner(const StsBrush *self, StsThreadId id) {
  const StsThread *thread = sts_capture_thread(self->capture, id);

  if (self->scene->lanes->in_program[id])
    return sts_label_text(thread->channel.name);
  if (thread->process == STS_NO_PROCESS)
    return sts_label_thread(self->capture, id);
  return sts_label_process(self->capture, thread->process);
}
