/* Times, ranges, and their text. */
#pragma once

#include <glib.h>

/* Nanoseconds, on the capture's clock when it is a point in time. */
typedef gint64 StsTime;

#define STS_NO_TIME G_MININT64
/* Every timestamp lies in [0, STS_TIME_LIMIT), so the sum or difference of two cannot overflow. */
#define STS_TIME_LIMIT (G_GINT64_CONSTANT(1) << 62)
#define STS_MICROSECOND G_GINT64_CONSTANT(1000)
#define STS_MILLISECOND G_GINT64_CONSTANT(1000000)
#define STS_SECOND G_GINT64_CONSTANT(1000000000)

/* Half-open. */
typedef struct {
  StsTime start, end;
} StsRange;

#define STS_ALL_TIME ((StsRange){-1, STS_TIME_LIMIT})

static inline StsTime sts_range_length(StsRange range) {
  return range.end > range.start ? range.end - range.start : 0;
}

static inline StsRange sts_range_intersect(StsRange a, StsRange b) {
  return (StsRange){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static inline StsTime sts_range_overlap(StsRange a, StsRange b) {
  return sts_range_length(sts_range_intersect(a, b));
}

static inline gboolean sts_range_equal(StsRange a, StsRange b) {
  return a.start == b.start && a.end == b.end;
}

/* Whether @item shares time with @range. An item of no length is a point. */
static inline gboolean sts_range_meets(StsRange range, StsRange item) {
  return item.start < range.end && MAX(item.end, item.start + 1) > range.start;
}

/* The first index in [low, high) whose time is not before @time, else @high. */
static inline guint32 sts_times_search(const StsTime *times, guint32 low, guint32 high, StsTime time) {
  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (times[middle] < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The same, in time logarithmic in the distance from @low: for walking forward. */
static inline guint32 sts_times_gallop(const StsTime *times, guint32 low, guint32 high, StsTime time) {
  guint32 step = 1;
  while (step < high - low && times[low + step - 1] < time) {
    low += step;
    step *= 2;
  }
  return sts_times_search(times, low, low + MIN(step, high - low), time);
}

/* Among the places [low, high) of @rows, whose times rise: one whose time is in @near, if the search happens
 * on one; else the first whose time is not before @near, or @high. It looks @step places on first.
 * A row beyond the @n_times counts as the last, so rows that are not checked yet can be searched too. */
static inline guint32 sts_times_find_near(const StsTime *times, guint32 n_times, const guint32 *rows,
                                          guint32 low, guint32 high, guint32 step, StsRange near) {
  for (gboolean is_bracketed = FALSE; low < high; step += MIN(step, high - low)) {
    guint32 place = low + (is_bracketed ? (high - low) / 2 : MIN(step, high - low) - 1);
    StsTime time = times[MIN(rows[place], n_times - 1)];

    if (time < near.start) {
      low = place + 1;
    } else if (time < near.end) {
      return place;
    } else {
      high = place;
      is_bracketed = TRUE;
    }
  }
  return low;
}

/* Reads a decimal number of @unit (a power of ten nanoseconds) exactly, dropping digits finer than
 * a nanosecond. Returns the first byte after it, or NULL if there is none or it is too large. */
const char *sts_time_scan(const char *text, const char *end, StsTime unit, StsTime *time);

/* Reads all of @text as a number and an optional unit (s, ms, us, µs, ns), @unit if it has none. */
gboolean sts_time_parse(const char *text, StsTime unit, StsTime *time);

/* The largest of ns, µs, ms and s that @time holds at least once. */
StsTime sts_time_pick_unit(StsTime time);

/* "12.90 ms": four significant digits. */
char *sts_format_duration(StsTime duration);

/* @time in @unit, with the decimals that tell apart times @resolution apart. */
char *sts_format_time_in(StsTime time, StsTime unit, StsTime resolution);

/* "426.500 ms": a time since the capture's start, with every digit that it has. */
char *sts_format_offset(StsTime offset);

/* "8.381883000": seconds, as options and captures spell them. */
char *sts_format_seconds(StsTime time);
