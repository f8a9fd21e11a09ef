/* The findings in recordings of the cases in tests/bench/score, made in a virtual machine on two kernels. */
#include "sts-findings.h"
#include "sts-story.h"
#include "sts-test.h"

typedef struct {
  const char *name;
  StsFindingKind kind;
  const char *chain; /* a pattern */
} Case;

#define DEADLOCK "*_account:lock(?) > *_account:lock(?)"
#define QUOTA "sha256sum:*:quota(/quota-case-*)"
#define LOCK "boxed:handle_request:lock(m) > refresher:refresh_cache:timer"
#define PROXY "wrk:*:socket(127.0.0.1:*) > nginx:*:socket(127.0.0.1:*) > slow-backend:query_inventory:timer"

static const Case cases[] = {
    {"deadlock-attach.6.1", STS_FINDING_DEADLOCK, DEADLOCK},
    {"deadlock-attach.6.12", STS_FINDING_DEADLOCK, DEADLOCK},
    {"cgroup-throttle.6.1", STS_FINDING_QUOTA, QUOTA},
    {"cgroup-throttle.6.12", STS_FINDING_QUOTA, QUOTA},
    {"namespace.6.1", STS_FINDING_LOCK, LOCK},
    {"namespace.6.12", STS_FINDING_LOCK, LOCK},
    {"nginx-slow-backend.6.12", STS_FINDING_ANSWER, PROXY},
    {"sqlite-busy.6.12", STS_FINDING_LOCK,
     "sql-victim:sqlite3InvokeBusyHandler:file-lock(*/orders.db) > sql-holder:*:pipe(*) > *sleep:*:timer"},
};

static void test_case(gconstpointer data) {
  const Case *wanted = data;
  g_autofree char *path = g_strdup_printf("tests/analysis/data/%s.stallscope.xz", wanted->name);
  g_autoptr(StsCapture) capture = sts_test_load(path);
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(GArray) findings = sts_findings_collect(selection, capture->target, NULL, NULL);

  g_assert_cmpuint(findings->len, >, 0);
  const StsFinding *first = &g_array_index(findings, StsFinding, 0);
  if (first->kind != wanted->kind ||
      !g_pattern_match_simple(wanted->chain, sts_story_tell_chain(capture, first->chain)))
    g_test_fail_printf("Found %s: %s", sts_finding_kinds[first->kind].term.name,
                       sts_story_tell_chain(capture, first->chain));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *name = g_strconcat("/real-programs/", cases[i].name, NULL);
    g_test_add_data_func(name, &cases[i], test_case);
  }
  return g_test_run();
}
