/* Each story has one finding, or none. */
#include "sts-crop.h"
#include "sts-findings.h"
#include "sts-series.h"
#include "sts-story.h"
#include "sts-test.h"
#include "sts-why-tree.h"
#include "sts-why.h"

typedef struct {
  const char *name, *opening;
  const char *finding; /* its kind, cost in milliseconds, count, gain and chain */
  int n_rounds, period;
  const char *round, *ending;
} Case;

static const Case cases[] = {
    {"convoy",
     "0 app starts\n"
     "0 app/long starts\n"
     "0 app/short starts\n"
     "1 app/long waits work>compact>c:nanosleep kind=timer\n"
     "2 app/short waits work>update>c:pthread_mutex_lock futex=64 kind=lock name=table other=app/long\n"
     "3 app waits main>handle>std::mutex::lock>c:pthread_mutex_lock futex=64 kind=lock name=table other=app/long\n"
     "80 timer wakes app/long\n"
     "80 app/long wakes app/short\n"
     "81 app/short wakes app\n"
     "100 all ends\n",
     "contended-lock 156 2 gain ? short:update:lock(table) > long:compact:timer"},
    {"no-owner",
     "0 app starts\n"
     "0 app/reader starts\n"
     "1 app waits main>write_table.constprop.0>c:pthread_rwlock_wrlock futex=64\n"
     "40 app/reader samples work>export\n"
     "80 app/reader wakes app\n"
     "100 all ends\n",
     "contended-lock 79 1 gain ? app:write_table:lock(0x40)? > reader:export:runs"},
    {"gil-retries",
     "0 app starts\n"
     "0 app/hog starts\n"
     "1 app waits main>PyEval_RestoreThread>c:pthread_cond_timedwait futex=68\n"
     "6 timer wakes app\n"
     "6 app waits main>eval>c:pthread_cond_timedwait futex=64\n"
     "7 app/hog samples work>crunch\n"
     "11 timer wakes app\n"
     "11 app waits main>eval>c:pthread_cond_timedwait futex=64\n"
     "12 app/hog wakes app\n"
     "20 all ends\n",
     "contended-lock 11 1 gain ? app:eval:lock(GIL)? > hog:crunch:runs"},
    {"gil-free-between-tries",
     "0 app starts\n"
     "0 app/hog starts\n"
     "0 app/hog waits work>PyEval_RestoreThread>c:pthread_cond_timedwait futex=64\n"
     "1 app wakes app/hog\n"
     "2 app waits main>PyEval_RestoreThread>c:pthread_cond_timedwait futex=64\n"
     "5 app/hog samples work>crunch\n"
     "12 timer wakes app\n"
     "20 all ends\n",
     "contended-lock 11 2 gain ? app:PyEval_RestoreThread:lock(GIL)? > hog:crunch:runs"},
    {"refused-file-lock",
     "0 app starts\n"
     "0 other starts\n"
     "1 other waits main>read_input>c:read kind=pipe\n"
     "2 app waits main>busy>c:nanosleep kind=file-lock name=/db key=7 other=other polls\n"
     "12 timer wakes app\n"
     "12 app waits main>busy>c:nanosleep kind=file-lock name=/db key=7 other=other polls\n"
     "32 timer wakes app\n"
     "40 all ends\n",
     "contended-lock 30 1 gain ? app:busy:file-lock(/db) > other:read_input:pipe"},
    {"deadlock",
     "0 app starts\n"
     "0 app/a starts\n"
     "0 app/b starts\n"
     "0 app/c starts\n"
     "0 app waits main>c:pthread_join futex=8 kind=thread other=app/a\n"
     "0 app/a waits debit>c:pthread_mutex_lock futex=64 kind=lock name=right other=app/b\n"
     "0 app/b waits credit>c:pthread_mutex_lock futex=128 kind=lock name=left other=app/a\n"
     "0 app/c waits audit>c:pthread_mutex_lock futex=128 kind=lock name=left other=app/a\n"
     "50 all ends\n",
     "deadlock 150 3 gain ? a:debit:lock(right) > b:credit:lock(left)"},
    {"killed-in-deadlock",
     "0 app starts\n"
     "0 app/a starts\n"
     "0 app/b starts\n"
     "1 app/a waits debit>c:pthread_mutex_lock futex=64 kind=lock name=right other=app/b\n"
     "1 app/b waits credit>c:pthread_mutex_lock futex=128 kind=lock name=left other=app/a\n"
     "51 app wakes app/a\n"
     "51 app wakes app/b\n"
     "51 app/a exits\n"
     "51 app/b exits\n"
     "52 all ends\n",
     "deadlock 100 2 gain ? a:debit:lock(right) > b:credit:lock(left)"},
    {"idle-workers-wake-each-other",
     "0 app starts\n"
     "0 app/a starts\n"
     "0 app/b starts\n",
     "", 5, 100,
     "1 app/a waits thread_run>queue_get>PyThread_acquire_lock_timed>c:sem_wait futex=64\n"
     "1 app/b waits thread_run>queue_get>PyThread_acquire_lock_timed>c:sem_wait futex=64\n"
     "95 app wakes app/a\n"
     "96 app/a wakes app/b\n"},
    {"sleep-in-interpreted-job",
     "0 app starts\n"
     "0 app/pool starts\n",
     "sleep-in-task 80 4 gain 20 pool:time_sleep:timer", 5, 100,
     "1 app/pool waits thread_run>_PyEval_EvalFrameDefault>PyObject_Vectorcall>queue_get>c:sem_wait futex=64\n"
     "70 app wakes app/pool\n"
     "71 app/pool waits thread_run>_PyEval_EvalFrameDefault>time_sleep>c:nanosleep kind=timer\n"
     "91 timer wakes app/pool\n"},
    {"interpreter-tunes-itself",
     "0 app starts\n"
     "0 app/pool starts\n",
     "", 5, 100,
     "1 app/pool waits thread_run>_PyEval_EvalFrameDefault>queue_get>c:sem_wait futex=64\n"
     "50 app wakes app/pool\n"
     "51 app/pool waits thread_run>_PyEval_EvalFrameDefault>PyObject_Vectorcall>queue_get>c:sem_wait futex=64\n"
     "99 app wakes app/pool\n"},
    {"own-lock",
     "0 app starts\n"
     "10 app waits main>update>notify>c:pthread_mutex_lock futex=64 kind=lock name=table other=app\n"
     "50 all ends\n",
     "deadlock 40 1 gain ? app:notify:lock(table)"},
    {"idle-interpreted-pool",
     "0 app starts\n"
     "0 app/pool starts\n",
     "", 5, 100,
     "1 app/pool waits thread_run>_PyEval_EvalFrameDefault>PyObject_Vectorcall>queue_get>c:sem_wait futex=64\n"
     "1 app waits main>_PyEval_EvalFrameDefault>time_sleep>c:nanosleep kind=timer\n"
     "95 timer wakes app\n"
     "95 app wakes app/pool\n"
     "96 app/pool waits thread_run>_PyEval_EvalFrameDefault>time_sleep>c:nanosleep kind=timer\n"
     "99 timer wakes app/pool\n"},
    {"pipe-deadlock",
     "0 app starts\n"
     "1 app forks tool\n"
     "2 app waits main>finish>c:wait4 kind=child other=tool\n"
     "2 tool waits main>emit>c:write kind=pipe name=out other=app asks\n"
     "52 all ends\n",
     "deadlock 50 1 gain ? tool:emit:pipe(out) > app:finish:child(tool)"},
    {"idle-connection",
     "0 app starts\n"
     "1 app forks server\n"
     "2 app waits main>c:read kind=socket name=:80 other=server\n"
     "2 server waits main>c:read kind=socket name=:80 other=app serves\n"
     "52 all ends\n",
     ""},
    {"proxy",
     "0 client starts\n"
     "0 client forks proxy\n"
     "0 client forks backend\n"
     "0 proxy waits main>c:epoll_wait kind=socket serves\n"
     "0 backend waits main>c:accept kind=socket serves\n",
     "slow-answer 120 3 gain 40 client:main:socket(:80) > proxy:main:socket(:81) > backend:query:timer", 3,
     50,
     "1 client wakes proxy\n"
     "1 client waits main>c:epoll_wait kind=socket asks\n"
     "1 proxy wakes backend\n"
     "1 proxy waits main>c:epoll_wait kind=socket name=:81 asks\n"
     "1 backend waits main>query>c:nanosleep kind=timer\n"
     "21 timer wakes client\n"
     "21 client waits main>c:epoll_wait kind=socket name=:80 asks\n"
     "41 timer wakes backend\n"
     "41 backend wakes proxy\n"
     "41 backend waits main>c:accept kind=socket serves\n"
     "41 proxy wakes client\n"
     "41 proxy waits main>c:epoll_wait kind=socket serves\n",
     ""},
    {"behind-another",
     "0 server starts\n"
     "0 server forks heavy\n"
     "0 server forks light\n"
     "0 server waits main>c:epoll_wait serves\n"
     "1 heavy wakes server\n"
     "1 heavy waits main>c:read kind=socket name=:80 asks\n"
     "20 light waits main>c:read kind=socket name=:80 asks\n"
     "50 server samples main>report\n"
     "81 server wakes heavy\n"
     "82 server wakes light\n"
     "90 all ends\n",
     "slow-answer 62 1 gain 62 light:main:socket(:80) > server:report:runs | "
     "slow-answer 80 1 gain 80 heavy:main:socket(:80) > server:report:runs"},
    {"python-with-lock",
     "0 app starts\n"
     "0 app/other starts\n"
     "1 app waits eval>_PyObject_MakeTpCall>acquire>PyThread_acquire_lock_timed>c:sem_wait futex=64\n"
     "31 app/other wakes app\n"
     "32 app waits eval>vectorcall>acquire>PyThread_acquire_lock_timed>c:sem_wait futex=128\n"
     "62 app/other wakes app\n"
     "70 all ends\n",
     "contended-lock 30 1 gain ? app:PyThread_acquire_lock_timed:lock(0x40)? > other::runs"},
    {"remote",
     "0 app starts\n"
     "1 app waits main>fetch>c:read kind=socket name=10.0.0.1:443 asks\n"
     "41 interrupt wakes app\n"
     "50 all ends\n",
     "slow-answer 40 1 gain 40 app:fetch:socket(10.0.0.1:443)"},
    {"paced-pool",
     "0 app starts\n"
     "0 app forks app/worker\n"
     "0 app/worker waits work>c:sem_wait futex=64\n",
     "", 5, 20,
     "0 app waits main>c:nanosleep kind=timer\n"
     "19 timer wakes app\n"
     "19 app wakes app/worker\n"
     "20 app/worker waits work>c:sem_wait futex=64\n",
     "100 app exits\n"},
    {"paced-producer",
     "0 app starts\n"
     "0 app forks app/producer\n",
     "starved-thread 90 5 gain 90 app:next_item:condition(ready) > producer:fetch:timer", 5, 20,
     "0 app/producer waits work>fetch>c:nanosleep kind=timer\n"
     "2 app waits main>next_item>c:pthread_cond_wait futex=64 name=ready\n"
     "20 timer wakes app/producer\n"
     "20 app/producer wakes app\n",
     "100 app exits\n"},
    {"serial-step",
     "0 sh starts\n"
     "1 sh forks make\n"
     "1 sh waits main>c:wait4 kind=child\n"
     "2 make forks gen\n"
     "2 make waits main>reap>c:wait4 kind=child\n"
     "3 gen waits main>c:nanosleep kind=timer\n"
     "83 timer wakes gen\n"
     "83 gen wakes make\n"
     "83 gen exits\n"
     "84 make wakes sh\n"
     "84 make exits\n"
     "85 sh exits\n",
     "slow-child 80 1 gain 80 make:reap:child(gen) > gen:main:timer"},
    {"timed-run",
     "0 sh starts\n"
     "1 sh forks server\n"
     "1 sh forks sleep\n"
     "1 sh waits main>c:wait4 kind=child\n"
     "2 server waits main>c:epoll_wait serves\n"
     "2 sleep waits main>c:nanosleep kind=timer\n"
     "90 timer wakes sleep\n"
     "90 sleep wakes sh\n"
     "90 sleep exits\n"
     "91 sh wakes server\n"
     "91 server exits\n"
     "92 sh exits\n",
     ""},
    {"timed-pipeline",
     "0 timeout starts\n"
     "1 timeout forks tail\n"
     "1 timeout forks grep\n"
     "1 timeout waits main>c:sigsuspend\n"
     "2 tail waits main>c:nanosleep kind=timer\n"
     "2 grep waits main>c:read kind=pipe\n"
     "90 timer wakes timeout\n"
     "90 timeout wakes tail\n"
     "90 tail wakes grep\n"
     "90 tail exits\n"
     "91 grep exits\n"
     "92 timeout exits\n",
     ""},
    {"straggler",
     "0 app starts\n"
     "0 app forks app/w1\n"
     "0 app forks app/w2\n"
     "0 app waits main>c:pthread_join futex=8\n"
     "10 app/w1 exits\n"
     "40 app/w2 samples work>heavy>step\n"
     "50 app/w2 samples work>heavy>other_step\n"
     "60 app/w2 samples work>heavy>c:memcpy\n"
     "70 app/w2 samples work>heavy>last_step\n"
     "100 app/w2 wakes app\n"
     "100 app/w2 exits\n"
     "100 app exits\n",
     "uneven-work 100 1 gain 45 app:main:thread(w2) > w2:heavy:runs"},
    {"only-worker",
     "0 app starts\n"
     "0 app forks app/w1\n"
     "0 app waits main>c:pthread_join futex=8\n"
     "100 app/w1 wakes app\n"
     "100 app/w1 exits\n"
     "100 app exits\n",
     ""},
    {"spinning",
     "0 app starts\n"
     "0 app/w1 starts\n"
     "5 app samples main>light\n"
     "15 app samples main>gomp_barrier_wait_end\n"
     "20 app/w1 samples work>heavy\n"
     "25 app samples main>gomp_barrier_wait_end\n"
     "30 app waits main>gomp_barrier_wait_end futex=64\n"
     "50 app/w1 wakes app\n"
     "51 app waits main>c:nanosleep kind=timer\n"
     "52 timer wakes app\n"
     "60 all ends\n",
     "uneven-work 40 1 gain 40 app:gomp_barrier_wait_end:barrier(OpenMP) > w1:heavy:runs"},
    {"spin-loop",
     "0 app starts\n"
     "0 app/busy starts\n"
     "0 app/setter starts\n"
     "1 app/setter waits work>prepare>c:nanosleep kind=timer\n"
     "10 app samples main>await_flag\n"
     "30 app samples main>await_flag\n"
     "30 app stands-still 20\n"
     "50 app samples main>await_flag\n"
     "50 app stands-still 40\n"
     "51 timer wakes app/setter\n"
     "52 app/setter exits\n"
     "53 app samples main>use\n"
     "60 all ends\n",
     "busy-wait 40 1 gain ? app:await_flag:condition(spin loop)? > setter:prepare:timer"},
    {"spin-loop-without-end",
     "0 app starts\n"
     "10 app samples main>await_flag\n"
     "30 app samples main>await_flag\n"
     "30 app stands-still 20\n"
     "50 app samples main>await_flag\n"
     "50 app stands-still 40\n"
     "51 all ends\n",
     "busy-wait 40 1 gain ? app:await_flag:condition(spin loop)?"},
    {"one-like-sample",
     "0 app starts\n"
     "10 app samples main>compute\n"
     "30 app samples main>compute\n"
     "30 app stands-still 20\n"
     "31 all ends\n",
     ""},
    {"collector",
     "0 app starts\n"
     "0 app/gc1 starts\n"
     "1 app waits main>SafepointSynchronize::block>c:syscall futex=64\n"
     "20 app/gc1 samples work>mark\n"
     "31 app/gc1 wakes app\n"
     "50 all ends\n",
     "collector-pause 30 1 gain ? app:SafepointSynchronize::block:collector(JVM) > gc1:mark:runs"},
    {"quota",
     "0 app starts\n"
     "10 app waits main>work kind=quota name=/batch\n"
     "100 app starts\n"
     "110 all ends\n",
     "cpu-quota 90 1 gain ? app:work:quota(/batch)"},
    {"interrupts",
     "0 app starts\n"
     "50 app is-interrupted 30\n"
     "100 all ends\n",
     "cores-taken 30 1 gain ? app::core(interrupts)"},
};

static char *write_story(const Case *story) {
  GString *text = g_string_new(story->opening);

  for (int round = 0; round < story->n_rounds; round++) {
    g_auto(GStrv) lines = g_strsplit(story->round, "\n", -1);
    for (char **line = lines; **line; line++) {
      char *rest;
      gint64 time = g_ascii_strtoll(*line, &rest, 10);
      g_string_append_printf(text, "%d%s\n", (int)time + round * story->period, rest);
    }
  }
  return g_string_free(g_string_append(text, story->ending ? story->ending : ""), FALSE);
}

static void check_findings(StsCapture *capture, const char *wanted) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(GArray) findings = sts_findings_collect(selection, capture->target, NULL, NULL);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < findings->len; i++) {
    const StsFinding *finding = &g_array_index(findings, StsFinding, i);
    g_autofree char *gain = finding->gain == STS_NO_TIME
                                ? g_strdup("?")
                                : g_strdup_printf("%d", (int)(finding->gain / STS_MILLISECOND));
    g_string_append_printf(text, "%s%s %d %d gain %s %s", i > 0 ? " | " : "",
                           sts_finding_kinds[finding->kind].term.name, (int)(finding->cost / STS_MILLISECOND),
                           (int)finding->count, gain, sts_story_tell_chain(capture, finding->chain));
  }
  if (!g_str_equal(text->str, wanted))
    g_test_fail_printf("Found “%s”", text->str);
}

static void test_story(gconstpointer data) {
  const Case *story = data;
  g_autofree char *text = write_story(story);
  g_autoptr(StsCapture) capture = sts_story_load(text);
  g_autoptr(StsCapture) copy = sts_crop(capture, (StsRange){capture->range.start, capture->range.end + 1});

  check_findings(capture, story->finding);
  check_findings(copy, story->finding);
}

static void check_deadlock(const char *story, const char *pattern) {
  g_autoptr(StsCapture) capture = sts_story_load(story);
  g_autoptr(StsFilter) filter = sts_filter_new();

  sts_filter_add(filter, STS_FACET_THREAD, 0);
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(GArray) findings = sts_findings_collect(selection, capture->target, NULL, NULL);
  g_assert_cmpuint(findings->len, ==, 1);
  g_assert_cmpint(g_array_index(findings, StsFinding, 0).kind, ==, STS_FINDING_DEADLOCK);
  g_autofree char *evidence = sts_finding_describe(capture, &g_array_index(findings, StsFinding, 0));
  if (!g_pattern_match_simple(pattern, evidence))
    g_test_fail_printf("The evidence is: %s", evidence);
}

#define CYCLE(a, b) \
  "0 " a " waits debit>c:pthread_mutex_lock futex=64 kind=lock name=right other=" b "\n" \
  "0 " b " waits credit>c:pthread_mutex_lock futex=128 kind=lock name=left other=" a "\n"

/* Only the threads of the cycle are said to wait for each other. */
static void test_deadlock_words(void) {
  check_deadlock("0 app starts\n0 app/b starts\n" CYCLE("app", "app/b") "50 all ends\n", "2 threads wait *");
  check_deadlock(
      "0 app starts\n0 db starts\n0 db/b starts\n"
      "0 app waits main>c:flock kind=file-lock name=/db key=7 other=db\n" CYCLE("db", "db/b") "50 all ends\n",
      "app (100) in main waits for the lock on /db for *, while b (102) in credit waits *");
  check_deadlock("0 app starts\n0 app waits main>c:pthread_mutex_lock futex=64 kind=lock name=m other=app\n"
                 "50 all ends\n",
                 "app (100) in main waits for the lock “m”, which it holds itself");
}

/* A damaged file can have a sleep lead to a thread that never runs. */
static void test_sleep_with_holder(void) {
  g_autoptr(StsCapture) capture = sts_story_load("0 app starts\n"
                                                 "0 app/worker starts\n"
                                                 "1 app waits main>c:nanosleep kind=timer\n"
                                                 "40 timer wakes app\n"
                                                 "50 app exits\n");
  StsThread *app = sts_test_thread(capture, "app"), *absent = sts_capture_add_thread(capture, 7);

  absent->lifetime = capture->range;
  sts_test_thread(capture, "worker")->creator = absent->channel.index;
  sts_edges_add(&app->edges, sts_thread_waiting(app, 0), absent->channel.index, STS_NO_RESOURCE, FALSE);
  check_findings(capture, "");
}

/* A wait that a saved range cuts off is not thereby idle. */
static void test_wait_across_range(void) {
  g_autoptr(StsCapture) whole = sts_story_load("0 app starts\n"
                                               "0 app/worker starts\n"
                                               "1 app waits main>fetch>c:pthread_cond_wait futex=64\n"
                                               "40 app/worker wakes app\n"
                                               "50 all ends\n");
  g_autoptr(StsCapture) part =
      sts_crop(whole, (StsRange){whole->range.start, whole->range.start + 20 * STS_MILLISECOND});
  g_autoptr(StsResultTable) causes = sts_why_explain_range(part, 0, part->range, NULL, NULL);
  g_autoptr(GArray) rows = sts_why_tree_new(causes);

  g_assert_true(g_str_has_prefix(g_array_index(rows, StsWhyRow, 0).label, "app (100) in fetch waits"));
}

/* As make does. */
static void test_children_in_a_loop(void) {
  g_autoptr(StsCapture) capture = sts_story_load("0 make starts\n"
                                                 "0 cc starts\n"
                                                 "1 make waits main>reap>c:wait4 kind=child other=cc\n"
                                                 "80 cc wakes make\n"
                                                 "81 make exits\n"
                                                 "90 all ends\n");
  StsThread *make = sts_test_thread(capture, "make");

  sts_runs_add_wait_flags(&make->runs, 0, STS_WAIT_BETWEEN_TASKS);
  g_autoptr(StsResultTable) causes =
      sts_why_explain_range(capture, make->channel.index, capture->range, NULL, NULL);
  g_autoptr(GArray) rows = sts_why_tree_new(causes);
  g_assert_nonnull(strstr(g_array_index(rows, StsWhyRow, 0).label, "in reap waits for the child"));
}

static void test_series_of_housekeeper(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/analysis/data/nginx-slow-backend.6.12.stallscope.xz");
  g_autoptr(StsSeries) of_work = sts_series_new(capture, capture->target, NULL, NULL);

  g_assert_true(of_work->n_instances > 0 && of_work->kind == STS_SERIES_TASKS);
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    sts_capture_thread(capture, id)->is_housekeeper = TRUE;
  g_autoptr(StsSeries) of_chores = sts_series_new(capture, capture->target, NULL, NULL);
  g_assert_cmpuint(of_chores->n_instances, ==, 0);
}

/* Samples that could not be placed in any module. */
static void test_unknown_function(void) {
  g_autoptr(StsCapture) capture = sts_story_load("0 app starts\n"
                                                 "40 app samples c:[unknown]\n"
                                                 "90 all ends\n");
  g_autoptr(StsResultTable) causes = sts_why_explain_range(capture, 0, capture->range, NULL, NULL);
  g_autoptr(GArray) rows = sts_why_tree_new(causes);

  g_assert_cmpstr(g_array_index(rows, StsWhyRow, 0).label, ==, "app (100) runs");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *name = g_strconcat("/stories/", cases[i].name, NULL);
    g_test_add_data_func(name, &cases[i], test_story);
  }
  g_test_add_func("/stories/deadlock-words", test_deadlock_words);
  g_test_add_func("/stories/sleep-with-holder", test_sleep_with_holder);
  g_test_add_func("/stories/wait-across-range", test_wait_across_range);
  g_test_add_func("/stories/children-in-a-loop", test_children_in_a_loop);
  g_test_add_func("/stories/series-of-housekeeper", test_series_of_housekeeper);
  g_test_add_func("/stories/unknown-function", test_unknown_function);
  return g_test_run();
}
