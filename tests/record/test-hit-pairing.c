/* How hits become calls and frames, on made-up records. Times are in milliseconds. */
#include "sts-frames.h"
#include "sts-instruction.h"
#include "sts-probed-calls.h"
#include "sts-test.h"

enum { PID = 100, MAIN = 100, OTHER = 101, CALLER = 0x4000, PRESENT = 0x5000, INNER_PRESENT = 0x6000 };

static StsRecord make_head(StsRecordType type, gint32 tid, guint64 time) {
  return (StsRecord){.type = type, .tid = tid, .pid = PID, .time = time * STS_MILLISECOND};
}

typedef struct {
  StsProbedCalls *calls;
  StsPlan plan;
  GString *ended;
} Calls;

static void note_call(const StsProbedCall *call, const StsRecord *end, StsCallEnding ending, gpointer data) {
  g_string_append_printf(((Calls *)data)->ended, "%d:%d-%d%s ", call->tid,
                         (int)(call->start / STS_MILLISECOND), (int)(end->time / STS_MILLISECOND),
                         ending == STS_CALL_OPEN ? "…" : "");
}

static gboolean refuse_to_watch(const StsProbedCall *call, gpointer unused) {
  return FALSE;
}

static void set_up_calls(Calls *self, gconstpointer unused) {
  *self = (Calls){
      sts_probed_calls_new(note_call, refuse_to_watch, self), {STS_PLAN_FUNCTION}, g_string_new(NULL)};
}

static void tear_down_calls(Calls *self, gconstpointer unused) {
  sts_probed_calls_free(self->calls);
  g_string_free(self->ended, TRUE);
}

static void hit_in(Calls *self, gint32 tid, guint64 goroutine, guint64 time, guint32 roles, guint64 sp) {
  StsHitRecord record = {make_head(STS_RECORD_HIT, tid, time),
                         STS_COOKIE(0, 0, roles | (goroutine ? STS_SITE_IN_GO : 0)),
                         .ip = CALLER,
                         .sp = sp,
                         .caller = CALLER,
                         .value = goroutine};

  sts_probed_calls_add_hit(self->calls, &self->plan, &record);
}

static void hit(Calls *self, guint64 time, guint32 roles, guint64 sp) {
  hit_in(self, MAIN, 0, time, roles, sp);
}

static void test_exception(Calls *self, gconstpointer unused) {
  hit(self, 1, STS_SITE_ENTERS, 900);
  hit(self, 2, STS_SITE_ENTERS, 800);
  hit(self, 3, STS_SITE_ENTERS, 700);
  hit(self, 4, STS_SITE_CATCHES, 800);
  hit(self, 9, STS_SITE_RETURNS, 900);
  g_assert_cmpstr(self->ended->str, ==, "100:3-4 100:2-4 100:1-9 ");
}

static void test_unseen_end(Calls *self, gconstpointer unused) {
  StsRecord end = make_head(STS_RECORD_END, 0, 20);

  hit(self, 1, STS_SITE_ENTERS, 900);
  hit(self, 2, STS_SITE_ENTERS, 800);
  hit(self, 5, STS_SITE_ENTERS, 900);
  sts_probed_calls_end(self->calls, 0, 0, &end, STS_CALL_OPEN);
  g_assert_cmpstr(self->ended->str, ==, "100:5-20… ");
  g_assert_cmpuint(self->plan.n_unended, ==, 2);
}

/* The probe at its caller comes too late for the first call. */
static void test_jump_away(Calls *self, gconstpointer unused) {
  g_autoptr(GArray) sites = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(StsSite)), 1);

  self->plan.sites = sites;
  hit(self, 1, STS_SITE_ENTERS, 900);
  hit(self, 2, STS_SITE_JUMPS_AWAY, 900);
  hit(self, 5, STS_SITE_ENTERS, 900);
  hit(self, 6, STS_SITE_JUMPS_AWAY, 900);
  hit(self, 9, STS_SITE_AFTER_CALL, 908);
  g_assert_cmpstr(self->ended->str, ==, "100:1-2 100:5-9 ");
  g_assert_cmpuint(self->plan.n_cut, ==, 1);
}

static void test_coroutines(Calls *self, gconstpointer unused) {
  hit(self, 1, STS_SITE_ENTERS, 9000);
  hit(self, 2, STS_SITE_ENTERS, 5000);
  hit(self, 3, STS_SITE_RETURNS, 9000);
  hit(self, 4, STS_SITE_RETURNS, 5000);
  g_assert_cmpstr(self->ended->str, ==, "100:1-3 100:2-4 ");
}

/* The first grows its stack, which takes it through the entry again, and moves to another thread. */
static void test_goroutines(Calls *self, gconstpointer unused) {
  hit_in(self, MAIN, 0xc000, 1, STS_SITE_ENTERS, -64);
  hit_in(self, MAIN, 0xc000, 2, STS_SITE_REPEATS, -64);
  hit_in(self, MAIN, 0xc000, 3, STS_SITE_ENTERS, -64);
  hit_in(self, MAIN, 0xd000, 4, STS_SITE_ENTERS, -64);
  hit_in(self, OTHER, 0xc000, 5, STS_SITE_RETURNS, -64);
  hit_in(self, MAIN, 0xd000, 6, STS_SITE_RETURNS, -64);
  g_assert_cmpstr(self->ended->str, ==, "100:1-5 100:4-6 ");
}

static int present(StsFrames *frames, guint64 time, guint64 ip) {
  StsHitRecord record = {make_head(STS_RECORD_HIT, MAIN, time), .ip = ip};
  gboolean is_first;

  return (int)(sts_frames_present(frames, &record, &is_first) / STS_MILLISECOND);
}

typedef struct {
  StsWaitObject object;
  guint flags;
  gboolean awaits_display;
} Wait;

static void block(StsFrames *frames, gint32 tid, guint64 time, Wait wait) {
  StsAnyRecord record = {.sched = {make_head(STS_RECORD_SWITCH, tid, time), .state = 'S'}};

  sts_frames_watch(frames, &record, wait.awaits_display);
  record.wait = (StsWaitRecord){make_head(STS_RECORD_WAIT, tid, time), .tid = tid, .object = wait.object,
                                .flags = wait.flags};
  record.head.size = sizeof record.wait;
  sts_frames_watch(frames, &record, FALSE);
}

/* With a @waker of 0, an interrupt. */
static void wake(StsFrames *frames, gint32 tid, guint64 time, gint32 waker) {
  StsAnyRecord record = {.sched = {make_head(STS_RECORD_WAKING, waker, time), tid}};

  record.head.flags = waker == 0 ? STS_RECORD_IN_INTERRUPT : 0;
  sts_frames_watch(frames, &record, FALSE);
}

/* The start of a frame that follows a present call at 10, and has one wait from 20 to @end. */
static int start_after(Wait wait, guint64 end) {
  StsFrames *frames = sts_frames_new();

  present(frames, 10, PRESENT);
  block(frames, MAIN, 20, wait);
  wake(frames, MAIN, end, 0);
  int start = present(frames, end + 5, PRESENT);
  sts_frames_free(frames);
  return start;
}

static void test_rests(void) {
  const Wait events = {STS_OBJECT_NONE, STS_RECORD_WAIT_SERVES};

  g_assert_cmpint(start_after(events, 32), ==, 10);
  g_assert_cmpint(start_after(events, 500), ==, 500);
  g_assert_cmpint(start_after((Wait){STS_OBJECT_NONE, STS_RECORD_WAIT_SERVES, TRUE}, 500), ==, 10);
  g_assert_cmpint(start_after((Wait){STS_OBJECT_INET_SOCKET, STS_RECORD_WAIT_ASKS}, 5000), ==, 10);
  g_assert_cmpint(start_after((Wait){STS_OBJECT_MUTEX}, 5000), ==, 10);
  g_assert_cmpint(start_after((Wait){STS_OBJECT_TIMER}, 500), ==, 10);
  g_assert_cmpint(start_after((Wait){STS_OBJECT_TIMER}, 5000), ==, 5000);
}

/* A render thread waits for one that waits for input until 400, and then works until 450. */
static void test_rest_of_waker(void) {
  StsFrames *frames = sts_frames_new();

  present(frames, 10, PRESENT);
  block(frames, OTHER, 15, (Wait){STS_OBJECT_NONE, STS_RECORD_WAIT_SERVES});
  block(frames, MAIN, 20, (Wait){STS_OBJECT_FUTEX});
  g_assert_cmpuint(sts_frames_find_open(frames, &(StsRecord){0}), ==, 0);
  wake(frames, OTHER, 400, 0);
  wake(frames, MAIN, 450, OTHER);
  g_assert_cmpint(present(frames, 460, PRESENT), ==, 400);

  block(frames, MAIN, 470, (Wait){STS_OBJECT_FUTEX});
  wake(frames, MAIN, 3000, OTHER);
  g_assert_cmpint(present(frames, 3010, PRESENT), ==, 460);
  sts_frames_free(frames);
}

static void test_nested_presents(void) {
  StsFrames *frames = sts_frames_new();

  g_assert_cmpint(present(frames, 10, PRESENT), ==, 0);
  g_assert_cmpint(present(frames, 11, INNER_PRESENT), ==, 0);
  g_assert_cmpint(present(frames, 20, PRESENT), ==, 10);
  g_assert_cmpint(present(frames, 21, INNER_PRESENT), ==, 0);
  g_assert_cmpint(present(frames, 30, INNER_PRESENT), ==, 0);
  g_assert_cmpint(present(frames, 40, INNER_PRESENT), ==, 30);
  sts_frames_free(frames);
}

/* The words are the GNU assembler's, for the address 0x1000. */
static void test_arm64_instructions(void) {
  static const struct {
    guint32 words[2];
    StsInstruction expected;
  } cases[] = {
      {{0xd65f03c0}, {STS_FLOW_RETURN, .takes_probe = TRUE}},                  /* ret */
      {{0xd65f0bff}, {STS_FLOW_RETURN}},                                       /* retaa */
      {{0x17fffffe}, {STS_FLOW_JUMP, .target = 0xff8, TRUE}},                  /* b */
      {{0x94000004}, {STS_FLOW_CALL, .target = 0x1010, TRUE}},                 /* bl */
      {{0x54ffffec}, {STS_FLOW_BRANCH, .target = 0xffc, TRUE}},                /* b.gt */
      {{0xb4000040}, {STS_FLOW_BRANCH, .target = 0x1008, TRUE}},               /* cbz */
      {{0x37ffffe0}, {STS_FLOW_BRANCH, .target = 0xffc, TRUE}},                /* tbnz */
      {{0xd61f0200}, {STS_FLOW_COMPUTED_JUMP, .takes_probe = TRUE}},           /* br */
      {{0xd503233f}, {.is_passable = TRUE}},                                   /* paciasp */
      {{0xc85f7c20}, {0}},                                                     /* ldxr */
      {{0x58000040}, {0}},                                                     /* ldr of a literal */
      {{0xa9bf7bfd}, {.takes_probe = TRUE}},                                   /* stp */
      {{0x8b208820, 0xd61f0000}, {.takes_probe = TRUE, .loads_offset = TRUE}}, /* add, and br to its result */
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    StsInstruction found, expected = cases[i].expected;
    expected.length = 4;
    g_assert_true(sts_instruction_decode_arm64((const guint8 *)cases[i].words, 8, 0x1000, &found));
    g_assert_cmpmem(&found, sizeof found, &expected, sizeof expected);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add("/hit-pairing/exception", Calls, NULL, set_up_calls, test_exception, tear_down_calls);
  g_test_add("/hit-pairing/unseen-end", Calls, NULL, set_up_calls, test_unseen_end, tear_down_calls);
  g_test_add("/hit-pairing/jump-away", Calls, NULL, set_up_calls, test_jump_away, tear_down_calls);
  g_test_add("/hit-pairing/coroutines", Calls, NULL, set_up_calls, test_coroutines, tear_down_calls);
  g_test_add("/hit-pairing/goroutines", Calls, NULL, set_up_calls, test_goroutines, tear_down_calls);
  g_test_add_func("/hit-pairing/rests", test_rests);
  g_test_add_func("/hit-pairing/rest-of-waker", test_rest_of_waker);
  g_test_add_func("/hit-pairing/nested-presents", test_nested_presents);
  g_test_add_func("/hit-pairing/arm64-instructions", test_arm64_instructions);
  return g_test_run();
}
