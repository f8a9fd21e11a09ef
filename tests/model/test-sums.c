/* The zoom summaries, sorting and percentiles against plain computations. */
#include "sts-order.h"
#include "sts-schedule.h"

enum { N_SEEDS = 6, N_RANGES = 150 };

static void check_thread_sums(const Schedule *schedule, int thread, int start, int end) {
  StsTimeSums want = {0}, got = sts_thread_sum(sts_capture_thread(schedule->capture, schedule->ids[thread]),
                                               (StsRange){schedule_time(start), schedule_time(end)});
  StsTime unknown = 0;

  for (int tick = start; tick < end; tick++) {
    const PlainTick *state = &schedule->ticks[thread][tick];
    if (state->stall == NOBODY) {
      *(state->core != NOBODY ? &want.execution : &unknown) += STS_MICROSECOND;
      continue;
    }
    const PlainStall *stall = &g_array_index(schedule->stalls, PlainStall, state->stall);
    (tick < stall->readied ? want.waiting : want.ready)[stall->category] += STS_MICROSECOND;
  }
  for (guint i = 0; i < schedule->switches->len; i++) {
    const PlainSwitch *change = &g_array_index(schedule->switches, PlainSwitch, i);
    want.n_switches +=
        change->time >= start && change->time < end && (change->from == thread || change->to == thread);
  }
  g_assert_cmpmem(&got, sizeof got, &want, sizeof want);
  g_assert_cmpint(got.execution + sts_time_sums_stalled(&got) + unknown, ==, (end - start) * STS_MICROSECOND);
}

static void check_core_sums(const Schedule *schedule, int core, int start, int end) {
  StsCoreCursor cursor = {sts_capture_core(schedule->capture, core)};
  StsCoreSums before = sts_core_cursor_sum_before(&cursor, schedule_time(start));
  StsCoreSums after = sts_core_cursor_sum_before(&cursor, schedule_time(end));
  StsTime busy = 0;

  for (int tick = start; tick < end; tick++)
    for (int thread = 0; thread < N_THREADS; thread++)
      busy += (schedule->ticks[thread][tick].core == core) * STS_MICROSECOND;
  g_assert_cmpint(after.busy - before.busy, ==, busy);
}

static void test_zoom_summaries(void) {
  for (guint32 seed = 1; seed <= N_SEEDS; seed++) {
    g_autoptr(Schedule) schedule = schedule_new(seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    g_assert_cmpuint(sts_capture_thread(schedule->capture, 0)->runs.table.n_rows, >, 2 * STS_BLOCK_ROWS);
    sts_test_check_capture(schedule->capture);
    for (int i = 0; i < N_RANGES; i++) {
      int start = i == 0 ? 0 : g_rand_int_range(random, 0, N_TICKS);
      int end = i == 0 ? N_TICKS : g_rand_int_range(random, start, N_TICKS + 1);
      check_thread_sums(schedule, i % N_THREADS, start, end);
      check_core_sums(schedule, i % N_CORES, start, end);
    }
  }
}

static double get_value(gconstpointer values, guint32 row) {
  return ((const double *)values)[row];
}

static void test_peaks(void) {
  enum { N_VALUES = 5000 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autofree double *values = g_new(double, N_VALUES);
  StsPeaks peaks;

  for (int i = 0; i < N_VALUES; i++)
    values[i] = g_rand_double(random);
  sts_peaks_init(&peaks, get_value, values, N_VALUES);
  for (int i = 0; i < 500; i++) {
    int first = g_rand_int_range(random, 0, N_VALUES), end = g_rand_int_range(random, first, N_VALUES) + 1,
        best = first;
    for (int row = first; row < end; row++)
      best = values[row] > values[best] ? row : best;
    g_assert_cmpuint(sts_peaks_find(&peaks, first, end), ==, best);
  }
  sts_peaks_clear(&peaks);
}

static void test_longest_slices(void) {
  enum { N_SLICES = 40000 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(StsCore) core = g_object_new(STS_TYPE_CORE, NULL);
  StsTime time = 0;

  for (guint32 row = 0; row < N_SLICES; row++, time += g_rand_int_range(random, 0, 1 << 24))
    sts_core_add_slice(core, time, g_rand_boolean(random) ? row : STS_IDLE, 0);
  sts_core_seal(core, time);
  for (int i = 0; i < 400; i++) {
    int first = g_rand_int_range(random, 0, N_SLICES),
        end = first + 1 + (g_rand_int_range(random, 0, N_SLICES - first) >> i % 16);
    StsThreadId found = sts_core_find_longest(core, first, end);
    StsTime longest = -1;

    for (int row = first; row < end; row++)
      if (core->slices.thread[row] != STS_IDLE)
        longest = MAX(longest, sts_range_length(sts_core_slice(core, row)));
    g_assert_cmpint(found == STS_NO_THREAD ? -1 : sts_range_length(sts_core_slice(core, found)), ==, longest);
    g_assert_cmpuint(sts_core_count_started(core, first / 2, core->slices.time[end - 1]), ==,
                     sts_times_search(core->slices.time, first / 2, N_SLICES, core->slices.time[end - 1]));
  }
}

static void test_order(void) {
  enum { N_KEYS = 700 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  gint64 keys[N_KEYS];

  for (int round = 0; round < 60; round++) {
    gboolean descending = round % 2;
    for (int i = 0; i < N_KEYS; i++)
      keys[i] = i % 50 == 0 ? STS_ORDER_LAST
                            : (gint64)((guint64)g_rand_int(random) << 32 | g_rand_int(random)) >> (round + 1);

    g_autofree guint32 *order = sts_order_by_keys(keys, N_KEYS, descending, NULL);
    for (int i = 1; i < N_KEYS; i++) {
      gint64 a = keys[order[i - 1]], b = keys[order[i]];
      g_assert_true(a == b ? order[i - 1] < order[i]
                           : b == STS_ORDER_LAST || (a != STS_ORDER_LAST && (a > b) == descending));
    }
  }
}

static void check_percentile(StsTime *times, guint n_times, guint percent) {
  StsTime sum = 0;
  guint n_below = 0, n_up_to = 0;

  for (guint i = 0; i < n_times; i++)
    sum += times[i];
  StsTime found = sts_percentile(times, n_times, percent);
  for (guint i = 0; i < n_times; i++) {
    n_below += times[i] < found;
    n_up_to += times[i] <= found;
    sum -= times[i];
  }
  g_assert_true(n_below * 100 < percent * n_times && n_up_to * 100 >= percent * n_times);
  g_assert_cmpint(sum, ==, 0);
}

static void test_percentiles(void) {
  static const guint percents[] = {1, 50, 95, 100};
  enum { MANY = 16 * 1024 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autofree StsTime *times = g_new(StsTime, MANY);

  for (guint n_times = 1; n_times <= 400; n_times += 7) {
    for (guint i = 0; i < n_times; i++)
      times[i] = g_rand_int(random) >> g_rand_int_range(random, 0, 32);
    check_percentile(times, n_times, g_rand_int_range(random, 1, 101));
  }
  /* Many are narrowed by a sample, which times with a period mislead either way. */
  for (guint round = 0; round < 3 * G_N_ELEMENTS(percents); round++) {
    for (guint i = 0; i < MANY; i++)
      times[i] = round % 3 > 0 && i % 16 == 0 ? (StsTime)(round % 3 - 1) << 40
                                              : 1 + (g_rand_int(random) >> g_rand_int_range(random, 1, 32));
    check_percentile(times, MANY, percents[round / 3]);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/sums/zoom-summaries", test_zoom_summaries);
  g_test_add_func("/sums/peaks", test_peaks);
  g_test_add_func("/sums/longest-slices", test_longest_slices);
  g_test_add_func("/sums/order", test_order);
  g_test_add_func("/sums/percentiles", test_percentiles);
  return g_test_run();
}
