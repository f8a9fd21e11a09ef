/* Random threads take turns at one mutex, some with time-outs. Whom Why blames is held against who really had
 * the mutex in each millisecond. */
#include "sts-chain.h"
#include "sts-story.h"
#include "sts-test.h"

enum { N_THREADS = 5, LENGTH = 300, N_ROUNDS = 100, NOBODY = -1 };

typedef struct {
  int holders[LENGTH];
  int waiting[N_THREADS][LENGTH];
  int n_waits, n_retries;
  gboolean reads_owners;
} Truth;

static const char *const names[N_THREADS] = {"app", "app/a", "app/b", "app/c", "app/d"};

static void tell_wait(GString *story, const Truth *truth, int time, int thread, int holder) {
  g_string_append_printf(story, "%d %s waits work>c:pthread_mutex_lock futex=64%s%s\n", time, names[thread],
                         truth->reads_owners ? " other=" : "", truth->reads_owners ? names[holder] : "");
}

/* One thing happens in each millisecond. A release hands the mutex to any one of its waiters. */
static char *simulate(GRand *rand, Truth *truth) {
  GString *story = g_string_new(NULL);
  gboolean waits[N_THREADS] = {0};
  int holder = NOBODY;

  for (int thread = 0; thread < N_THREADS; thread++)
    g_string_append_printf(story, "0 %s starts\n", names[thread]);
  for (int time = 0; time < LENGTH; time++) {
    int thread = time < LENGTH - 2 * N_THREADS ? g_rand_int_range(rand, 0, N_THREADS) : holder;

    if (thread == holder) {
      int first = g_rand_int_range(rand, 0, N_THREADS);
      holder = NOBODY;
      for (int i = 0; i < N_THREADS && holder == NOBODY; i++)
        holder = waits[(first + i) % N_THREADS] ? (first + i) % N_THREADS : NOBODY;
      if (holder != NOBODY) {
        waits[holder] = FALSE;
        g_string_append_printf(story, "%d %s wakes %s\n", time, names[thread], names[holder]);
      }
    } else if (holder == NOBODY) {
      holder = thread;
    } else if (!waits[thread]) {
      waits[thread] = TRUE;
      truth->n_waits++;
      tell_wait(story, truth, time, thread, holder);
    } else if (g_rand_boolean(rand)) {
      truth->n_retries++;
      g_string_append_printf(story, "%d timer wakes %s\n", time, names[thread]);
      tell_wait(story, truth, time, thread, holder);
    }
    truth->holders[time] = holder;
    for (int i = 0; i < N_THREADS; i++)
      truth->waiting[i][time] = waits[i];
  }
  g_string_append_printf(story, "%d all ends\n", LENGTH);
  return g_string_free(story, FALSE);
}

typedef struct {
  const Truth *truth;
  StsChain *chain;
  int thread, n_blamed, n_sure;
} Check;

static void on_end(const StsChainEnd *end, gpointer data) {
  Check *check = data;

  for (StsTime time = end->range.start; time < end->range.end; time += STS_MILLISECOND) {
    int tick = (int)((time - STS_SECOND) / STS_MILLISECOND);
    gboolean waits = check->truth->waiting[check->thread][tick];

    g_assert_true(waits || sts_chain_count_waits(check->chain) == 0);
    g_assert_cmpint(end->kind, !=, STS_CAUSE_DEADLOCK);
    if (waits && sts_chain_count_waits(check->chain) == 1 && end->kind == STS_CAUSE_EXECUTION) {
      check->n_blamed += (int)end->link.element.owner == check->truth->holders[tick];
      check->n_sure += !end->is_inferred;
    }
    /* What is told as a fact is one. */
    if (sts_chain_count_waits(check->chain) > 0 && !end->is_inferred)
      g_assert_cmpint(end->link.element.owner, ==, check->truth->holders[tick]);
  }
}

static void test_holders(gconstpointer reads_owners) {
  int n_waited = 0, n_blamed = 0, n_sure = 0;

  for (guint32 seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    Truth truth = {.reads_owners = GPOINTER_TO_INT(reads_owners)};
    g_autofree char *story = simulate(rand, &truth);
    g_autoptr(StsCapture) capture = sts_story_load(story);
    StsStepBudget budget = sts_step_budget_begin(NULL, capture->counts.events);
    g_autoptr(StsChain) chain = sts_chain_new(capture, &budget);
    int n_retries = 0;

    for (int id = 0; id < N_THREADS; id++) {
      const StsRuns *runs = &sts_capture_thread(capture, id)->runs;
      Check check = {&truth, chain, id};

      sts_chain_walk(chain, id, capture->range, on_end, &check);
      n_blamed += check.n_blamed;
      n_sure += check.n_sure;
      for (int time = 0; time < LENGTH; time++)
        n_waited += truth.waiting[id][time];
      for (guint32 row = 0; row < runs->table.n_rows; row++)
        n_retries += sts_runs_have_wait_flag(runs, row, STS_WAIT_RETRY);
    }
    g_assert_cmpint(n_retries, ==, truth.n_retries);
  }
  /* Only a wait through more hand-overs than it has edges for leaves some to the readiers. */
  g_assert_cmpint(n_blamed, >=, n_waited / 10 * 9);
  g_assert_cmpint(n_sure, >=, reads_owners ? n_waited / 10 * 9 : 0);
  g_assert_true(reads_owners || n_sure == 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_data_func("/holders/read", GINT_TO_POINTER(TRUE), test_holders);
  g_test_add_data_func("/holders/inferred", GINT_TO_POINTER(FALSE), test_holders);
  return g_test_run();
}
