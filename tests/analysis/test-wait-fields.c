/* What stalls wait on: as fields, as filters, and in Element Details. */
#include "sts-details.h"
#include "sts-facet-totals.h"
#include "sts-test.h"
#include "sts-waits.h"

/* From the story's start, in microseconds. */
static StsRange between(int start, int end) {
  return (StsRange){100 * STS_SECOND + start * STS_MICROSECOND, 100 * STS_SECOND + end * STS_MICROSECOND};
}

static StsResourceId add_resource(StsCapture *capture, StsWaitKind kind, const char *name,
                                  const char *device) {
  StsResource resource = {kind, sts_strings_add(capture->strings, name),
                          sts_strings_add(capture->strings, device)};

  return g_array_append_val(capture->resources, resource)->len - 1;
}

/* Thread#1 waits from 200 to 6000 µs, here for a lock. Thread#3 has it until 1200, and Thread#2 from then
 * until
 * @held_until. Thread#2 waits for a file meanwhile. */
static StsCapture *load_story(int held_until, gboolean is_inferred) {
  StsCapture *capture = sts_test_load("tests/data/cases/chain.txt");
  StsThread *waiter = sts_test_thread(capture, "Thread#1"), *reader = sts_test_thread(capture, "Thread#2");
  StsResourceId lock = add_resource(capture, STS_WAIT_LOCK, "table", "");
  StsResourceId file = add_resource(capture, STS_WAIT_DISK, "/data/log", "vda");

  STS_SPARSE_SET(&waiter->runs, resource, 0, lock);
  STS_SPARSE_SET(&reader->runs, resource, 0, file);
  sts_runs_add_wait_flags(&waiter->runs, 0, STS_WAIT_HAS_EDGES);
  sts_edges_add(&waiter->edges, between(200, 1200), sts_test_thread(capture, "Thread#3")->channel.index,
                STS_NO_RESOURCE, is_inferred);
  sts_edges_add(&waiter->edges, between(1200, held_until), reader->channel.index, STS_NO_RESOURCE, FALSE);
  sts_edges_seal(&waiter->edges);
  return capture;
}

static const char *list_stalls(StsCapture *capture, StsFacet facet, const char *name, const char *fields) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(guint32));

  sts_facet_look_up(capture, facet, name, values);
  sts_filter_add_all(filter, facet, values);
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsResultTable) stalls = sts_list_new(selection, STS_ITEMS_STALLS, NULL, NULL);
  return sts_test_describe_table(stalls, fields);
}

static void test_fields(void) {
  static const struct {
    int held_until;
    gboolean is_inferred;
    const char *want;
  } cases[] = {
      {6000, FALSE, "table false 1202 false 4800000 false"},
      {6000, TRUE, "table true 1202 false 4800000 false"},
      {5000, FALSE, "table true 1202 false 3800000 false"},
      {1300, TRUE, "table true 1203 true 1000000 false"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = load_story(cases[i].held_until, cases[i].is_inferred);
    g_assert_cmpstr(list_stalls(capture, STS_FACET_WAIT, "lock",
                                "wait.name wait.inferred holder.tid holder.inferred holder.time_ns idle"),
                    ==, cases[i].want);
  }
}

static void test_resource_filter(void) {
  g_autoptr(StsCapture) capture = load_story(6000, FALSE);
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsFacetTotals) totals =
      sts_facet_totals_new(selection, STS_FACET_BIT(STS_FACET_RESOURCE), NULL, NULL);
  g_autoptr(StsResultTable) resources = sts_facet_totals_list(totals, STS_FACET_RESOURCE);

  g_assert_cmpstr(sts_test_describe_table(resources, "path time_ns"), ==,
                  "table 6800000|/data/log on vda 5000000");
  g_assert_cmpstr(list_stalls(capture, STS_FACET_RESOURCE, "/data/log", "tid wait.kind holder.tid"), ==,
                  "1202 disk null");
  g_assert_cmpstr(list_stalls(capture, STS_FACET_RESOURCE, "/data/log on vda", "tid"), ==, "1202");
  g_assert_cmpstr(list_stalls(capture, STS_FACET_RESOURCE, "/data/log on vdb", "tid"), ==, "");
}

static void assert_tooltip(const StsCapture *capture, StsElement element, const char *pattern) {
  g_autoptr(StsDetails) details = sts_details_new(capture, capture->target, element, 0);
  g_autofree char *text = sts_details_summarize(details, capture);

  if (!g_pattern_match_simple(pattern, text))
    g_test_fail_printf("%s", text);
}

static void test_stall_details(void) {
  g_autoptr(StsCapture) capture = load_story(5000, TRUE);
  StsElement stall = {STS_ELEMENT_STALL, sts_test_thread(capture, "Thread#1")->channel.index, 0};
  g_autoptr(StsDetails) details = sts_details_new(capture, capture->target, stall, 0);
  const StsCard *holders = &g_array_index(details->cards, StsCard, 1);
  const StsCard *others = holders + 1;
  const StsDetail *second = &g_array_index(others->details, StsDetail, 0);

  assert_tooltip(capture, stall,
                 "*Waits on: Lock · table\nIdling: No*\nHeld by: Thread#2 (1202) · 3.800 ms*");
  g_assert_true(sts_element_equal(
      holders->heading.link,
      (StsElement){STS_ELEMENT_STALL, sts_test_thread(capture, "Thread#2")->channel.index, 0}));
  g_assert_cmpuint(others->details->len, ==, 2);
  g_assert_cmpstr(second->value, ==, "Probably: Thread#3 (1203)");
  g_assert_cmpstr(second->label, ==, "1.000 ms");
  g_assert_cmpstr(others->heading.value, ==, "2.000 ms");
  g_assert_cmpint(second->link.kind, ==, STS_ELEMENT_RUN);
  g_assert_cmpstr(g_array_index(others->details, StsDetail, 1).value, ==, "Unknown");
}

static void test_idling_details(void) {
  g_autoptr(StsCapture) capture = sts_test_load("data/demo/frames.ftrace.txt.xz");
  StsThread *thread = sts_test_thread(capture, "Logger");
  StsElement stall = {STS_ELEMENT_STALL, thread->channel.index, 0};
  StsResourceId socket = add_resource(capture, STS_WAIT_SOCKET, "127.0.0.1:80", "");

  while (thread->runs.state[stall.row++] == STS_STATE_RUNNABLE)
    continue;
  STS_SPARSE_SET(&thread->runs, resource, stall.row, socket);
  STS_SPARSE_SET(&thread->runs, wait_flags, stall.row, STS_WAIT_SERVES);
  assert_tooltip(capture, stall,
                 "*Socket · 127.0.0.1:80\nIdling: Yes, it waits for a request or an event\nSw*");
  STS_SPARSE_SET(&thread->runs, wait_flags, stall.row, STS_WAIT_ASKS | STS_WAIT_RETRY);
  assert_tooltip(capture, stall, "*Idling: No, held up by the other end\nRetry of: * ms\n*");
}

static void test_run_details(void) {
  g_autoptr(StsCapture) capture = load_story(6000, FALSE);
  StsThread *thread = sts_test_thread(capture, "Thread#3");
  StsResourceId timer = add_resource(capture, STS_WAIT_CORE, "timer", "");

  sts_edges_add(&thread->edges, between(1000, 1500), STS_INTERRUPT, timer, FALSE);
  sts_edges_add(&thread->edges, between(2000, 3000), STS_INTERRUPT, timer, FALSE);
  sts_edges_add(&thread->edges, between(4000, 6000), sts_test_thread(capture, "Thread#2")->channel.index,
                add_resource(capture, STS_WAIT_BARRIER, "OpenMP", ""), TRUE);
  sts_edges_seal(&thread->edges);
  assert_tooltip(capture, (StsElement){STS_ELEMENT_RUN, thread->channel.index, 0},
                 "*Spins on: Barrier · OpenMP\nWaits for: Probably: Thread#2 (1202) · 2.000 ms\n"
                 "Lost to interrupts: 1.500 ms · timer\n*");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/wait-fields/fields", test_fields);
  g_test_add_func("/wait-fields/resource-filter", test_resource_filter);
  g_test_add_func("/wait-fields/stall-details", test_stall_details);
  g_test_add_func("/wait-fields/idling-details", test_idling_details);
  g_test_add_func("/wait-fields/run-details", test_run_details);
  return g_test_run();
}
