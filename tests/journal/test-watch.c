/* What sets off a trigger, and what does not. Times are in milliseconds. */
#include "records.h"
#include "sts-live-loop.h"
#include "sts-test.h"
#include "sts-watch.h"

enum { OTHER = 900, CODE = 0x400000, LOOP = CODE + 0x10, JOB = CODE + 0x20 };

#define MS STS_MILLISECOND

static GByteArray *records;

static void mark(int time, const char *text) {
  StsRecord record = head(STS_RECORD_TRACE_MARKER, time * MS, GAME);

  add_with(records, &record, sizeof record, text, strlen(text));
}

static void tell(int time, StsRecordType type, StsWaitObject object, guint8 flags, const char *name) {
  StsWaitRecord record = {head(type, time * MS, GAME), .tid = GAME, .object = object, .flags = flags};

  add_with(records, &record, sizeof record, name, strlen(name));
}

static void block_at(int time, guint64 place, StsWaitObject object, guint8 flags) {
  ADD(records, StsSchedRecord, head(STS_RECORD_SWITCH, time * MS, GAME), .ip = place, .state = 'S');
  tell(time, STS_RECORD_WAIT, object, flags, "");
}

static void block(int time, StsWaitObject object, guint8 flags) {
  block_at(time, 0, object, flags);
}

static void resume(int readied, int time, guint8 flags) {
  ADD(records, StsSchedRecord, head(STS_RECORD_WAKING, readied * MS, OTHER), GAME);
  tell(readied, STS_RECORD_WAIT, STS_OBJECT_NONE, flags, "");
  add_switch(records, time * MS, 0, 'R', GAME);
}

/* It polls, and is woken 10 ms later. */
static void serve(int time) {
  block_at(time, LOOP, STS_OBJECT_NONE, STS_RECORD_WAIT_SERVES);
  resume(time + 10, time + 10, 0);
}

static void lose(int time) {
  ADD(records, StsNumberRecord, head(STS_RECORD_LOST, time * MS, GAME), 1);
}

static void feed(StsWatch *watch, GByteArray *batch, GString *text) {
  g_autoptr(GArray) hits = sts_watch_add(watch, batch);

  for (guint i = 0; hits && i < hits->len; i++) {
    const StsHit *hit = &g_array_index(hits, StsHit, i);
    g_string_append_printf(text, "%s%d-",
                           i > 0           ? " "
                           : text->len > 0 ? "; "
                                           : "",
                           (int)(hit->suspect.start / MS));
    if (!hit->is_open)
      g_string_append_printf(text, "%d", (int)(hit->end / MS));
  }
  g_byte_array_set_size(batch, 0);
}

/* Plays the records with a window of a second, and the helper's heartbeat. @expected has each catch's hits.
 */
static void expect(const char *trigger, const char *expected) {
  StsRecordOptions options = {
      .when = (const char *[]){trigger, NULL}, .keep_last = STS_SECOND, .switch_stacks = TRUE};
  g_autoptr(StsTriggers) triggers = sts_triggers_new(&options, NULL);
  g_autoptr(StsWatch) watch = sts_watch_new(triggers, NULL, NULL);
  g_autoptr(GByteArray) batch = g_byte_array_new();
  g_autoptr(GString) text = g_string_new(NULL);
  StsMappingRecord code = {head(STS_RECORD_MAPPING, 0, GAME), CODE, 0x1000};
  gsize offset = 0, next = 0;
  StsAnyRecord record;

  ADD(batch, StsRecord, .type = STS_RECORD_TARGET, .pid = GAME);
  add_with(batch, &code, sizeof code, "/game", strlen("/game"));
  for (guint64 now = 0; now < 5 * STS_SECOND; now += 20 * MS, next = offset) {
    for (; sts_record_take(records->data, records->len, &next, &record) == STS_TAKEN_WHOLE &&
           record.head.time <= now;
         offset = next)
      g_byte_array_append(batch, (const guint8 *)&record, record.head.size);
    ADD(batch, StsRecord, .type = STS_RECORD_HEARTBEAT, .time = now);
    feed(watch, batch, text);
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static void start(void) {
  records = g_byte_array_new();
  g_test_queue_destroy((GDestroyNotify)g_byte_array_unref, records);
}

static void test_parse(void) {
  static const char *const wrong[] = {"",         "Frame",           ">1ms",      "Frame>",
                                      "Frame>30", "Frame>0ms",       "Frame>-1s", "Frame>=1s",
                                      "span:>1s", "Frame>99999999s", "\xff>1s"};
  StsRecordOptions options = {.when =
                                  (const char *[]){" a<b>::c > 4s", "span:stall>1ms", "span::f>1ms", NULL}};
  g_autoptr(StsTriggers) triggers = sts_triggers_new(&options, NULL);

  g_assert_cmpint(sts_triggers_find(triggers, STS_TRIGGER_SPAN, "a<b>::c")->limit, ==, 4 * STS_SECOND);
  g_assert_nonnull(sts_triggers_find(triggers, STS_TRIGGER_SPAN, "stall"));
  g_assert_nonnull(sts_triggers_find(triggers, STS_TRIGGER_SPAN, "span::f"));
  g_assert_false(sts_triggers_have(triggers, STS_TRIGGER_STALL));
  g_assert_cmpint(triggers->window, ==, 8 * STS_SECOND);
  for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(sts_triggers_new(&(StsRecordOptions){.when = (const char *[]){wrong[i], NULL}}, &error));
    g_assert_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE);
  }
}

static void add_span(int from, int to, const char *begin) {
  mark(from, begin);
  mark(to, "E|100");
}

static void test_spans(void) {
  start();
  add_span(10, 40, "B|100|Frame");
  add_span(50, 150, "B|100|Frames");
  mark(200, "B|100|Frame");
  add_span(201, 202, "B|100|Inner");
  mark(240, "E|100");
  add_span(250, 290, "B|100|Frame 17"); /* soon enough to be in the same catch */
  add_span(1000, 1300, "B|100|Frame");  /* ends while its catch is under way */
  add_span(2000, 3000, "B|100|Frame");
  mark(3500, "S|100|Frame|7");
  mark(3510, "S|100|Frame|8");
  mark(3520, "F|100|Frame|8");
  mark(3550, "F|100|Frame|7");
  ADD(records, StsSpanRecord, head(STS_RECORD_SPAN, 3900 * MS, GAME), 3800 * MS);
  add_with(records, &(StsSpanRecord){head(STS_RECORD_SPAN, 4050 * MS, GAME), 4000 * MS},
           sizeof(StsSpanRecord), "Frame", 5);
  mark(4200, "B|100|Frame");
  lose(4210);
  expect("Frame>30ms", "200-240 250-290; 1000-1300; 2000-; 3500-3550; 4000-4050");
}

static void test_idle_waits(void) {
  static const StsWaitObject objects[] = {STS_OBJECT_FUTEX, STS_OBJECT_TIMER, STS_OBJECT_PIPE,
                                          STS_OBJECT_CHILD};

  start();
  for (int i = 0; i < (int)G_N_ELEMENTS(objects); i++) {
    block(10 + 600 * i, objects[i], 0);
    resume(600 + 600 * i, 601 + 600 * i, 0);
  }
  add_switch(records, 2500 * MS, GAME, 'T', OTHER);
  add_switch(records, 2510 * MS, OTHER, 'D', 0);
  resume(3000, 3000, 0);
  add_switch(records, 3100 * MS, GAME, 'S', 0);
  tell(3100, STS_RECORD_WAIT, STS_OBJECT_UNIX_SOCKET, STS_RECORD_WAIT_ASKS, "/tmp/.X11-unix/X0");
  expect("stall>50ms", "");
}

static void test_stalls(void) {
  start();
  block(100, STS_OBJECT_MUTEX, 0);
  resume(190, 200, 0);
  block(500, STS_OBJECT_NONE, STS_RECORD_WAIT_ASKS);
  resume(600, 600, 0);
  add_switch(records, 1000 * MS, GAME, 'R', OTHER);
  add_switch(records, 1100 * MS, OTHER, 'R', GAME);
  block(1200, STS_OBJECT_TIMER, 0);
  resume(1500, 1600, STS_RECORD_WAIT_TIMED_OUT); /* idle, and then no core */
  block(2000, STS_OBJECT_MUTEX, 0);
  lose(2010);
  add_switch(records, 3000 * MS, GAME, 'D', 0);
  expect("stall>50ms", "100-200; 500-600; 1000-1100; 1500-1600; 3000-");
}

static void test_retries(void) {
  start();
  for (int time = 100; time < 200; time += 10) {
    tell(time, STS_RECORD_REFUSAL, STS_OBJECT_FILE_LOCK, 0, "/db");
    block(time, STS_OBJECT_TIMER, 0);
    resume(time + 9, time + 9, STS_RECORD_WAIT_TIMED_OUT);
  }
  block(200, STS_OBJECT_TIMER, 0);
  expect("stall>50ms", "100-199");
}

static void test_tasks(void) {
  start();
  for (int time = 500; time < 560; time += 20) /* starting up is no task */
    serve(time);
  serve(700);
  block_at(1000, LOOP, STS_OBJECT_NONE, STS_RECORD_WAIT_SERVES);
  resume(2000, 2000, 0);
  block_at(2010, JOB, STS_OBJECT_TIMER, 0);
  resume(2110, 2110, STS_RECORD_WAIT_TIMED_OUT);
  serve(2120);
  block_at(2140, JOB, STS_OBJECT_FUTEX, 0); /* it has left its loop */
  expect("task>50ms", "550-700; 710-1000; 2000-2120");
  expect("stall>50ms", "2010-2110");
}

static void test_wait_in_span(void) {
  start();
  mark(1, "B|100|Main");
  add_span(2, 3, "B|100|Frame");
  block(10, STS_OBJECT_FUTEX, 0);
  resume(500, 500, 0);
  mark(600, "B|100|Frame");
  block(610, STS_OBJECT_FUTEX, 0);
  resume(700, 700, STS_RECORD_WAIT_TIMED_OUT);
  block(710, STS_OBJECT_FUTEX, 0);
  expect("stall>50ms", "710-");
}

static void test_loop(void) {
  const StsLivePlace outer = {1, 9, 2}, inner = {2, 9, 3};
  StsLiveLoop loop = {0};

  for (int turn = 1; turn <= 3; turn++) {
    g_assert_cmpint(sts_live_loop_visit(&loop, &outer, FALSE, FALSE), ==,
                    turn < 3 ? STS_LOOP_OUTSIDE : STS_LOOP_IDLE);
    for (int i = 0; i < 3; i++)
      g_assert_cmpint(sts_live_loop_visit(&loop, &inner, FALSE, FALSE) == STS_LOOP_INSIDE, ==, turn == 3);
  }
  for (guint64 id = 10; id < 10 + 2 * STS_LOOP_MAX_SITES; id++)
    g_assert_cmpint(sts_live_loop_visit(&loop, &(StsLivePlace){id, 9, 4}, FALSE, FALSE), ==, STS_LOOP_INSIDE);
  g_assert_cmpint(sts_live_loop_visit(&loop, &outer, FALSE, FALSE), ==, STS_LOOP_IDLE);
  g_assert_true(
      sts_live_loop_polls_at(&loop, &(StsLivePlace){outer.id, .wait = &(StsWaitRule){STS_REASON_POLL}}));
  g_assert_false(
      sts_live_loop_polls_at(&loop, &(StsLivePlace){inner.id, .wait = &(StsWaitRule){STS_REASON_POLL}}));
  g_assert_cmpint(sts_live_loop_visit(&(StsLiveLoop){0}, &outer, TRUE, TRUE), ==, STS_LOOP_IDLE);
}

/* A loop that sleeps for 10, and further down its stack waits on a condition for @length. */
static StsLoopPart judge_condition(StsTime length, const StsResourceRule *rule) {
  StsLiveLoop loop = {0};
  StsLoopPart part = STS_LOOP_OUTSIDE;

  for (int turn = 0; turn < 4; turn++) {
    sts_live_loop_visit(&loop, &(StsLivePlace){1, 9, 2}, FALSE, FALSE);
    sts_live_loop_leave(&loop, 10, TRUE);
    part = sts_live_loop_visit(&loop, &(StsLivePlace){2, 9, 3, .resource = rule}, FALSE, FALSE);
    sts_live_loop_leave(&loop, length, FALSE);
  }
  return part;
}

static void test_sleeping_worker(void) {
  g_assert_cmpint(judge_condition(2, NULL), ==, STS_LOOP_INSIDE);
  g_assert_cmpint(judge_condition(30, NULL), ==, STS_LOOP_BESIDE);
  g_assert_cmpint(judge_condition(2, &(StsResourceRule){.may_be_lock = TRUE}), ==, STS_LOOP_BESIDE);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/watch/parse", test_parse);
  g_test_add_func("/watch/spans", test_spans);
  g_test_add_func("/watch/idle-waits", test_idle_waits);
  g_test_add_func("/watch/stalls", test_stalls);
  g_test_add_func("/watch/retries", test_retries);
  g_test_add_func("/watch/tasks", test_tasks);
  g_test_add_func("/watch/wait-in-span", test_wait_in_span);
  g_test_add_func("/watch/loop", test_loop);
  g_test_add_func("/watch/sleeping-worker", test_sleeping_worker);
  return g_test_run();
}
