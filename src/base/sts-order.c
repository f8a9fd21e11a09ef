#include "sts-order.h"

enum { DIGIT_BITS = 11, N_DIGITS = 1 << DIGIT_BITS };

typedef struct {
  guint64 *key;
  guint32 *index;
} Entries;

static void sort_by_digit(Entries from, Entries to, guint32 n_entries, guint shift) {
  guint32 starts[N_DIGITS + 1] = {0};

  for (guint32 i = 0; i < n_entries; i++)
    starts[(from.key[i] >> shift & (N_DIGITS - 1)) + 1]++;
  for (guint digit = 1; digit < N_DIGITS; digit++)
    starts[digit] += starts[digit - 1];
  for (guint32 i = 0; i < n_entries; i++) {
    guint32 place = starts[from.key[i] >> shift & (N_DIGITS - 1)]++;
    to.key[place] = from.key[i];
    to.index[place] = from.index[i];
  }
}

/* Counted from the first in the order, the keys have few digits. */
typedef struct {
  gint64 low, high;
  guint64 last;
  gboolean descending;
} Scale;

static Scale find_scale(const gint64 *keys, guint32 n_keys, gboolean descending) {
  gint64 low = G_MAXINT64, high = G_MININT64;

  for (guint32 i = 0; i < n_keys; i++) {
    if (keys[i] != STS_ORDER_LAST) {
      low = MIN(low, keys[i]);
      high = MAX(high, keys[i]);
    }
  }
  return (Scale){low, high, high >= low ? (guint64)high - (guint64)low + 1 : 0, descending};
}

static inline guint64 rank_key(Scale scale, gint64 key) {
  if (key == STS_ORDER_LAST)
    return scale.last;
  return scale.descending ? (guint64)scale.high - (guint64)key : (guint64)key - (guint64)scale.low;
}

/* For few different keys, as those of threads or functions are. It takes a sixth of the memory. */
static guint32 *order_by_counting(const gint64 *keys, guint32 n_keys, Scale scale) {
  g_autofree guint32 *starts = g_new0(guint32, scale.last + 2);
  guint32 *order = g_new0(guint32, n_keys);

  for (guint32 i = 0; i < n_keys; i++)
    starts[rank_key(scale, keys[i]) + 1]++;
  for (guint64 rank = 1; rank <= scale.last; rank++)
    starts[rank] += starts[rank - 1];
  for (guint32 i = 0; i < n_keys; i++)
    order[starts[rank_key(scale, keys[i])]++] = i;
  return order;
}

guint32 *sts_order_by_keys(const gint64 *keys, guint32 n_keys, gboolean descending,
                           StsQueryContext *context) {
  enum { FEW_KEYS = 1 << 16 };
  Scale scale = find_scale(keys, n_keys, descending);
  guint64 last = scale.last;

  if (last < MIN(n_keys, FEW_KEYS))
    return order_by_counting(keys, n_keys, scale);
  Entries entries = {g_new0(guint64, n_keys), g_new0(guint32, n_keys)};
  Entries spare = {g_new0(guint64, n_keys), g_new0(guint32, n_keys)};
  for (guint32 i = 0; i < n_keys; i++) {
    entries.key[i] = rank_key(scale, keys[i]);
    entries.index[i] = i;
  }
  StsPass pass = sts_pass_begin(context, g_bit_storage(last), 0.8);
  for (guint shift = 0; shift < 64 && last >> shift != 0 && sts_pass_reach(&pass, shift);
       shift += DIGIT_BITS) {
    Entries sorted = spare;
    sort_by_digit(entries, sorted, n_keys, shift);
    spare = entries;
    entries = sorted;
  }
  g_free(entries.key);
  g_free(spare.key);
  g_free(spare.index);
  return entries.index;
}

/* Narrows the candidates a byte at a time, so no input is slow, as some are for quickselect. */
static StsTime select_rank(StsTime *times, guint32 n_times, guint32 rank) {
  for (;;) {
    StsTime low = times[0], high = times[0];
    guint32 counts[256] = {0}, n_kept = 0;
    guint shift = 0, digit = 0;

    for (guint32 i = 1; i < n_times; i++) {
      low = MIN(low, times[i]);
      high = MAX(high, times[i]);
    }
    if (rank == 0 || rank == n_times - 1 || low == high)
      return rank == 0 ? low : high;
    while ((high - low) >> shift > 255)
      shift++;
    for (guint32 i = 0; i < n_times; i++)
      counts[(times[i] - low) >> shift]++;
    while (rank >= counts[digit])
      rank -= counts[digit++];
    for (guint32 i = 0; i < n_times; i++) {
      StsTime time = times[i];
      if ((time - low) >> shift == digit) {
        times[i] = times[n_kept];
        times[n_kept++] = time;
      }
    }
    n_times = n_kept;
  }
}

/* Two times that lie closely round the one at @rank, unless a sample misleads. The second is included. */
static StsRange guess_bounds(const StsTime *times, guint32 n_times, guint32 rank) {
  enum { N_SAMPLED = 1024, MARGIN = 40 };
  guint32 middle = (guint64)rank * N_SAMPLED / n_times;
  StsTime sample[N_SAMPLED];

  for (guint64 i = 0; i < N_SAMPLED; i++)
    sample[i] = times[i * n_times / N_SAMPLED];
  return (StsRange){middle < MARGIN ? G_MININT64 : select_rank(sample, N_SAMPLED, middle - MARGIN),
                    middle + MARGIN >= N_SAMPLED ? G_MAXINT64
                                                 : select_rank(sample, N_SAMPLED, middle + MARGIN)};
}

StsTime sts_percentile(StsTime *times, guint32 n_times, guint percent) {
  enum { WORTH_SAMPLING = 8192 };
  guint32 rank = MAX(((guint64)n_times * percent + 99) / 100, 1) - 1, n_below = 0, n_kept = 0;

  if (n_times < WORTH_SAMPLING)
    return n_times > 0 ? select_rank(times, n_times, rank) : 0;
  StsRange bounds = guess_bounds(times, n_times, rank);
  for (guint32 i = 0; i < n_times; i++) {
    StsTime time = times[i];

    n_below += time < bounds.start;
    if ((guint64)time - (guint64)bounds.start <= (guint64)bounds.end - (guint64)bounds.start) {
      times[i] = times[n_kept];
      times[n_kept++] = time;
    }
  }
  return rank - n_below < n_kept ? select_rank(times, n_kept, rank - n_below)
                                 : select_rank(times, n_times, rank);
}
