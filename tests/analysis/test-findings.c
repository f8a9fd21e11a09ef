/* The findings of planted.c, as score-findings recorded it. */
#include "sts-findings-table.h"
#include "sts-test.h"

typedef struct {
  StsFindingKind kind;
  const char *evidence; /* a pattern */
} Fault;

static const Fault faults[] = {
    {STS_FINDING_LOCK,
     "planted (*) in take_lock waits for the lock *, probably because planted (*) runs compute"},
    {STS_FINDING_INVERSION, "planted (*) in invert waits for the lock * planted (*) waits for a core *"},
    {STS_FINDING_MAIN_IO, "planted (*) in load waits for the disk (/assets/planted.bin on vda) *"},
    {STS_FINDING_PAGE_FAULTS, "planted (*) in touch_pages waits for the disk (/assets/planted.bin on vda) *"},
    {STS_FINDING_SYNCS, "planted (*) in append_to_log waits for the disk (/assets/planted.bin on vda) *"},
    {STS_FINDING_CORES_TAKEN, "planted (*) waits for a core that is taken by neighbour *"},
    {STS_FINDING_TOO_MANY_THREADS, "*, as * threads queue for *"},
    {STS_FINDING_SLOW_SPANS,
     "planted (*) in Frame executes for up to * more than the median, mostly in compute"},
};

static StsResultTable *find_all(StsCapture *capture) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);

  return sts_findings_new(selection, capture->target, NULL, NULL);
}

static StsResultTable *find_in(StsFindingKind kind, const char *variant) {
  g_autofree char *path =
      g_strdup_printf("tests/analysis/data/%s.%s.stallscope", sts_finding_kinds[kind].term.name, variant);
  g_autoptr(StsCapture) capture = sts_test_load(path);

  return find_all(capture);
}

static void test_planted(gconstpointer data) {
  const Fault *fault = data;
  g_autoptr(StsResultTable) faulty = find_in(fault->kind, "faulty");
  g_autoptr(StsResultTable) mended = find_in(fault->kind, "mended");

  g_assert_cmpuint(faulty->n_rows, >, 0);
  g_assert_cmpint(sts_findings_get(faulty, 0)->kind, ==, fault->kind);
  if (!g_pattern_match_simple(fault->evidence, sts_findings_get_evidence(faulty, 0)))
    g_test_fail_printf("The evidence is: %s", sts_findings_get_evidence(faulty, 0));
  for (guint32 row = 0; row < mended->n_rows; row++)
    g_assert_cmpint(sts_findings_get(mended, row)->kind, !=, fault->kind);
}

/* Its execution and its waits are one instance. */
static void test_operation_counts_once(void) {
  g_autoptr(StsResultTable) findings = find_in(STS_FINDING_SYNCS, "faulty");

  g_assert_cmpint(sts_findings_get(findings, 0)->count, ==, 40);
}

/* A recording of this fault is too large to keep. */
static void check_reads(guint n_reads, guint n_bytes, const char *expected) {
  g_autoptr(GString) text =
      g_string_new("7 1.000000 openat(AT_FDCWD, \"/data/a\", O_RDONLY) = 3 <0.000001>\n");

  for (guint i = 1; i <= n_reads; i++)
    g_string_append_printf(text, "7 1.%06u read(3, \"\"..., %u) = %u <0.000010>\n", i * 20, n_bytes, n_bytes);
  g_autoptr(StsCapture) capture = sts_test_load_text(text->str);
  g_autoptr(StsResultTable) findings = find_all(capture);
  g_assert_cmpstr(sts_test_describe_table(findings, "kind cost count worst.name"), ==, expected);
}

static void test_small_reads(void) {
  check_reads(500, 1023, "small-reads 5000000 500 /data/a");
  check_reads(499, 1023, "");
  check_reads(500, 1024, "");
}

static void append_preemption(GString *text, guint microsecond, guint from, guint to) {
  g_string_append_printf(text,
                         "p%u-%u (%u) [000] d..2. %u.%06u: sched_switch: prev_comm=p%u prev_pid=%u "
                         "prev_prio=120 prev_state=R ==> next_comm=p%u next_pid=%u next_prio=120\n",
                         from, 100 + from, 100 + from, 1 + microsecond / 1000000, microsecond % 1000000, from,
                         100 + from, to, 100 + to);
}

/* The program has its core for @own_turns milliseconds, and then each stranger for one, over and over. */
static guint32 count_findings_in_crowd(guint n_strangers, guint own_turns) {
  g_autoptr(GString) text = g_string_new(NULL);
  guint previous = 0, round = own_turns + n_strangers;

  for (guint turn = 1; turn <= 10 * round; turn++) {
    guint next = turn % round < own_turns ? 0 : turn % round;

    if (next != previous)
      append_preemption(text, turn * 1000, previous, next);
    previous = next;
  }
  g_autoptr(StsCapture) capture = sts_test_try_load(text->str, text->len, NULL);
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(GArray) findings =
      sts_findings_collect(selection, sts_test_thread(capture, "p0")->process, NULL, NULL);

  for (guint i = 0; i < findings->len; i++)
    g_assert_cmpint(g_array_index(findings, StsFinding, i).kind, ==, STS_FINDING_CORES_TAKEN);
  return findings->len;
}

static void test_crowded_machine(void) {
  g_assert_cmpuint(count_findings_in_crowd(8, 1), ==, 8);
  g_assert_cmpuint(count_findings_in_crowd(2, 12), ==, 0);
}

static const char *describe_from(StsCapture *capture, StsTime start, StsTime end) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->range = (StsRange){capture->range.start + start, capture->range.start + end};
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsResultTable) findings =
      sts_findings_new(selection, sts_test_thread(capture, "p0")->process, NULL, NULL);
  return sts_test_describe_table(findings, "kind cost count");
}

/* So many switches are examined in several rounds, and only the last round brings the loss to its share. */
static void test_late_crowd(void) {
  enum { N_QUIET = 135000, N_CROWDED = 5000, OWN_US = 9, QUIET_US = 1, CROWDED_US = 60 };
  g_autoptr(GString) text = g_string_new(NULL);
  guint now = 0;

  for (guint i = 0; i < N_QUIET + N_CROWDED; i++) {
    append_preemption(text, now, 0, 1);
    now += i < N_QUIET ? QUIET_US : CROWDED_US;
    append_preemption(text, now, 1, 0);
    now += OWN_US;
  }
  g_autoptr(StsCapture) capture = sts_test_load_text(text->str);
  StsTime turn = (StsTime)N_QUIET * (QUIET_US + OWN_US) * STS_MICROSECOND;

  g_assert_cmpstr(describe_from(capture, 0, 2 * STS_SECOND), ==, "cores-taken 435000000 140000");
  g_assert_cmpstr(describe_from(capture, 0, turn), ==, "");
  g_assert_cmpstr(describe_from(capture, turn + 10 * STS_MICROSECOND, 2 * STS_SECOND), ==,
                  "cores-taken 299990000 5000");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
    g_autofree char *name = g_strconcat("/findings/", sts_finding_kinds[faults[i].kind].term.name, NULL);
    g_test_add_data_func(name, &faults[i], test_planted);
  }
  g_test_add_func("/findings/crowded-machine", test_crowded_machine);
  g_test_add_func("/findings/late-crowd", test_late_crowd);
  g_test_add_func("/findings/small-reads", test_small_reads);
  g_test_add_func("/findings/operation-counts-once", test_operation_counts_once);
  return g_test_run();
}
