/* Threads that are found as a journal or its kept part begins, CPU quotas, and interrupts. */
#include "records.h"
#include "sts-journal-file.h"
#include "sts-program.h"
#include "sts-save.h"
#include "sts-test.h"
#include "sts-waits.h"

enum { CHILD = 200, GRANDCHILD = 300, STRANGER = STS_RECORD_STRANGER, CODE = 0x400000, STACK = 0x7000000 };

static void add_name(GByteArray *journal, StsRecordType type, gint32 tid, const char *name) {
  StsThreadRecord record = {head(type, 0, STRANGER), tid, head(type, 0, tid).pid};

  g_strlcpy(record.name, name, sizeof record.name);
  add_with(journal, &record, sizeof record, "", 0);
}

static GByteArray *begin_records(void) {
  GByteArray *records = g_byte_array_new();
  StsMappingRecord code = {head(STS_RECORD_MAPPING, 0, GAME), CODE, 0x1000};

  ADD(records, StsRecord, .type = STS_RECORD_TARGET, .tid = STRANGER, .pid = GAME);
  ADD(records, StsNumberRecord, head(STS_RECORD_PARENT, 0, GAME), 1);
  add_name(records, STS_RECORD_RENAME, GAME, "Game");
  add_name(records, STS_RECORD_THREAD, WORKER, "Worker");
  add_name(records, STS_RECORD_THREAD, CHILD, "Child");
  add_name(records, STS_RECORD_THREAD, GRANDCHILD, "Grandchild");
  add_with(records, &code, sizeof code, "[game]", strlen("[game]"));
  return records;
}

static GBytes *end_journal(GByteArray *records) {
  StsJournalHeader header = {STS_JOURNAL_MAGIC, STS_JOURNAL_VERSION};

  ADD(records, StsRecord, .type = STS_RECORD_END, .tid = STRANGER, .time = 1000);
  return g_byte_array_free_to_bytes(g_byte_array_prepend(records, (const guint8 *)&header, sizeof header));
}

static StsCapture *load(GBytes *journal) {
  StsCapture *capture =
      sts_test_try_load(g_bytes_get_data(journal, NULL), (gssize)g_bytes_get_size(journal), NULL);

  sts_test_check_capture(capture);
  return capture;
}

static StsCapture *load_records(GByteArray *records) {
  g_autoptr(GBytes) journal = end_journal(records);

  return load(journal);
}

/* Keeps the last 1000 nanoseconds of 5000, in which nothing happens. */
static StsCapture *load_flight(GByteArray *past) {
  g_autoptr(StsJournalFile) file =
      sts_journal_file_new(sts_test_write("flight.stallscope", "", 0), 1000, NULL);

  g_assert_true(sts_journal_file_add(file, past, 1000, NULL));
  g_byte_array_set_size(past, 0);
  ADD(past, StsRecord, .type = STS_RECORD_END, .tid = STRANGER, .time = 5000);
  g_assert_true(sts_journal_file_add(file, past, 5000, NULL));
  g_assert_true(sts_journal_file_finish(file, NULL));
  g_byte_array_unref(past);
  StsCapture *capture = sts_load(&(StsLoadOptions){sts_journal_file_get_path(file)}, NULL, NULL);
  sts_test_check_capture(capture);
  return capture;
}

/* As "start end kind name holder". */
static const char *list_edges(const StsCapture *capture, const char *name) {
  const StsThread *thread = sts_test_thread(capture, name);
  const StsEdges *edges = &thread->edges;
  GString *text = g_string_new(NULL);

  for (guint32 row = 0; row < edges->table.n_rows; row++) {
    StsResourceId id = edges->resource[row];
    if (id == STS_NO_RESOURCE)
      id = thread->runs.resource[sts_thread_find_run(thread, edges->start[row])];
    const StsResource *resource = sts_capture_resource(capture, id);
    g_string_append_printf(text, "%s%ld %ld %s %s", row > 0 ? "|" : "", (long)edges->start[row],
                           (long)edges->end[row], sts_wait_kinds[resource->kind].name,
                           sts_capture_string(capture, resource->name));
    if (sts_is_thread(edges->holder[row]))
      g_string_append_printf(text, " %s", sts_capture_thread(capture, edges->holder[row])->channel.name);
  }
  g_test_queue_free(text->str);
  return g_string_free(text, FALSE);
}

/* The game waits for a lock of the worker's. */
static void add_lock_wait(GByteArray *records, StsRecordType type, StsTime time) {
  ADD(records, StsLineRecord, head(STS_RECORD_LINE, time, GAME), STACK, {[3] = CODE + 0x21});
  ADD(records, StsSchedRecord, head(type, time, GAME), .futex = 0x7f00, .ip = CODE + 0x10, .sp = STACK + 8,
      .bp = STACK + 16, .n_lines = 1, .state = 'S');
  ADD(records, StsWaitRecord, head(STS_RECORD_WAIT, time, GAME), .address = 0x7f00, .tid = GAME,
      .other_tid = WORKER, .object = STS_OBJECT_MUTEX);
}

static void check_lock_wait(const StsCapture *capture, const char *edges) {
  StsStackId stack = sts_test_thread(capture, "Game")->runs.stack[0];

  g_assert_cmpstr(list_edges(capture, "Game"), ==, edges);
  g_assert_cmpstr(
      sts_capture_string(capture, sts_stacks_top(&capture->stacks, capture->stacks.parent[stack])->function),
      ==, "[game]+0x20");
  g_assert_true(sts_capture_has_scheduling(capture));
  g_assert_cmpuint(capture->counts.context_switches, ==, 0);
  g_assert_false(sts_test_has_warning(capture, "missing"));
}

static GByteArray *tell_of_hang(void) {
  GByteArray *records = begin_records();

  add_lock_wait(records, STS_RECORD_FOUND_STALLED, 50);
  ADD(records, StsRecord, .type = STS_RECORD_FOUND_RUNNING, .tid = WORKER, .pid = GAME, .time = 60);
  return records;
}

static void test_nothing_switches(void) {
  g_autoptr(StsCapture) capture = load_records(tell_of_hang());

  check_lock_wait(capture, "0 1000 lock 0x7f00 Worker");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "name execution_ns stalled_ns"), ==,
                  "Game 0 1000|Worker 1000 0");
  g_assert_cmpint(sts_core_cursor_sum_before(&(StsCoreCursor){sts_capture_core(capture, 0)}, 1000).busy, ==,
                  1000);
}

static void add_place(GByteArray *records, gint32 tid, gint32 inner_tid, const char *cgroup) {
  StsPlaceRecord place = {head(STS_RECORD_PLACE, 70, tid), .inner_tid = inner_tid,
                          .inner_pid = inner_tid > 0};

  add_with(records, &place, sizeof place, cgroup, strlen(cgroup));
}

/* The game is found in the cgroup, the child enters it, and the grandchild only takes a core. */
static GByteArray *tell_of_cgroup(void) {
  GByteArray *records = tell_of_hang();
  StsRecord cgroup = head(STS_RECORD_CGROUP, 0, STRANGER);

  add_with(records, &cgroup, sizeof cgroup, "/pod", strlen("/pod"));
  ADD(records, StsNumberRecord, {.type = STS_RECORD_PARENT, .tid = STRANGER, .pid = GAME},
      STS_RECORD_CGROUP_AS_PARENT);
  add_place(records, GAME, 1, "/pod/game");
  add_place(records, WORKER, 2, "/pod/game");
  ADD(records, StsNumberRecord, head(STS_RECORD_PARENT, 70, CHILD), STS_RECORD_CGROUP_AS_PARENT);
  add_place(records, CHILD, 0, "/pod");
  add_place(records, GRANDCHILD, 0, "/other");
  add_switch(records, 100, WORKER, 'S', CHILD);
  add_switch(records, 200, CHILD, 'S', GRANDCHILD);
  add_switch(records, 300, GRANDCHILD, 'S', 0);
  return records;
}

static void check_cgroup(StsCapture *capture) {
  g_autofree guint8 *is_recorded = sts_program_mark_threads(capture, capture->target);
  const StsThread *worker = sts_test_thread(capture, "Worker"), *child = sts_test_thread(capture, "Child");

  g_assert_true(sts_capture_process(capture, capture->target)->is_cgroup);
  g_assert_cmpstr(sts_capture_process(capture, capture->target)->name, ==, "/pod");
  g_assert_cmpint(worker->inner_tid, ==, 2);
  g_assert_cmpint(worker->inner_pid, ==, 1);
  g_assert_cmpstr(sts_capture_string(capture, worker->cgroup), ==, "/pod/game");
  g_assert_cmpstr(sts_capture_string(capture, child->cgroup), ==, "/pod");
  g_assert_true(is_recorded[worker->channel.index] && is_recorded[child->channel.index]);
  g_assert_false(is_recorded[sts_test_thread(capture, "Grandchild")->channel.index]);
}

static void test_cgroup(void) {
  g_autoptr(StsCapture) capture = load_records(tell_of_cgroup()), flight = load_flight(tell_of_cgroup());
  const char *path = sts_test_write("part.stallscope", "", 0);

  check_cgroup(capture);
  check_cgroup(flight);
  g_assert_cmpint(sts_test_thread(capture, "Child")->lifetime.start, ==, 70);
  g_assert_true(sts_save(capture, (StsRange){150, 500}, path, NULL, NULL));
  g_autoptr(StsCapture) part = sts_load(&(StsLoadOptions){path}, NULL, NULL);
  check_cgroup(part);
}

static void test_hang_ends(void) {
  GByteArray *records = tell_of_hang();

  ADD(records, StsSchedRecord, head(STS_RECORD_WAKING, 300, WORKER), GAME);
  add_switch(records, 400, WORKER, 'S', GAME);
  g_autoptr(StsCapture) capture = load_records(records);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "thread start_ns duration_ns ready_ns"), ==,
                  "Game 0 400 100|Worker 400 600 null");
  g_assert_cmpuint(capture->counts.context_switches, ==, 1);
  g_assert_false(sts_test_has_warning(capture, "missing"));
}

/* The iterator's records come first in a journal, whatever their time. */
static void test_found_too_late(void) {
  GByteArray *records = tell_of_hang();

  add_switch(records, 10, 0, 'R', GAME);
  add_switch(records, 20, GAME, 'S', WORKER);
  g_autoptr(StsCapture) capture = load_records(records);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "name execution_ns stalled_ns"), ==,
                  "Game 10 980|Worker 980 0");
}

static void test_flight_keeps_waits(void) {
  GByteArray *past = begin_records();

  add_switch(past, 100, 0, 'R', GAME);
  add_lock_wait(past, STS_RECORD_SWITCH, 200);
  add_switch(past, 300, 0, 'R', WORKER);
  g_autoptr(StsCapture) capture = load_flight(past);
  check_lock_wait(capture, "4000 5000 lock 0x7f00 Worker");
  g_assert_cmpint(sts_thread_sum(sts_test_thread(capture, "Worker"), STS_ALL_TIME).execution, ==, 1000);
}

static void test_flight_keeps_orphans_and_calls(void) {
  GByteArray *past = begin_records();
  StsSchedRecord death = {head(STS_RECORD_SWITCH, 300, CHILD), GRANDCHILD, .state = 'X'};

  ADD(past, StsThreadRecord, head(STS_RECORD_FORK, 100, GAME), CHILD, CHILD, "Game");
  add_switch(past, 150, GAME, 'S', CHILD);
  ADD(past, StsThreadRecord, head(STS_RECORD_FORK, 200, CHILD), GRANDCHILD, GRANDCHILD, "Child");
  death.head.flags = STS_RECORD_PROCESS_ENDS;
  add_with(past, &death, sizeof death, "", 0);
  add_with(past, &(StsNumberRecord){head(STS_RECORD_CALL_ENTER, 400, GRANDCHILD), 74},
           sizeof(StsNumberRecord), "/save", 5);
  add_switch(past, 500, GRANDCHILD, 'D', 0);
  g_autoptr(StsCapture) capture = load_flight(past);
  g_autofree guint8 *program = sts_program_mark_threads(capture, capture->target);
  g_assert_true(program[sts_test_thread(capture, "Grandchild")->channel.index]);
  g_assert_cmpuint(capture->threads->len, ==, 2);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "call start_ns duration_ns path"), ==,
                  "fsync 4000 1000 /save");
}

/* The game's switch-out is missing, and the worker may have been woken among the lost events. */
static void test_flight_forgets_doubts(void) {
  GByteArray *past = begin_records();

  add_switch(past, 100, WORKER, 'S', 0);
  ADD(past, StsNumberRecord, head(STS_RECORD_LOST, 200, 0), 1);
  add_switch(past, 300, 0, 'R', GAME);
  add_switch(past, 400, CHILD, 'S', 0);
  g_autoptr(StsCapture) capture = load_flight(past);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "name stalled_ns"), ==, "Child 1000");
}

static void add_throttle(GByteArray *records, StsTime time, gint32 tid, guint64 start, guint64 end) {
  add_with(records, &(StsThrottleRecord){head(STS_RECORD_THROTTLE, time, tid), start, end},
           sizeof(StsThrottleRecord), "/pod", 4);
}

/* The game is throttled twice, the second time until the end. The worker is woken during the first. */
static GByteArray *tell_of_quota(void) {
  GByteArray *records = begin_records();

  add_switch(records, 50, WORKER, 'S', GAME);
  add_switch(records, 100, GAME, 'R', 0);
  add_throttle(records, 100, GAME, 100, 0);
  ADD(records, StsSchedRecord, head(STS_RECORD_WAKING, 300, 0), WORKER);
  add_throttle(records, 310, WORKER, 310, 0);
  add_throttle(records, 519, WORKER, 310, 500);
  add_switch(records, 520, 0, 'R', WORKER);
  add_throttle(records, 599, GAME, 100, 500);
  add_switch(records, 600, WORKER, 'S', GAME);
  add_switch(records, 700, GAME, 'R', 0);
  add_throttle(records, 700, GAME, 700, 0);
  return records;
}

static StsCapture *load_straddling_frame(StsTime end) {
  StsJournalHeader header = {STS_JOURNAL_MAGIC, STS_JOURNAL_VERSION};
  GByteArray *records = g_byte_array_prepend(begin_records(), (const guint8 *)&header, sizeof header);
  StsSpanRecord frame = {head(STS_RECORD_SPAN, STS_SECOND + end, GAME), STS_SECOND - 1, STS_SPAN_FRAME};

  ADD(records, StsRecord, .type = STS_RECORD_FOUND_RUNNING, .tid = GAME, .pid = GAME, .time = STS_SECOND);
  add_with(records, &frame, sizeof frame, "Frame", strlen("Frame"));
  ADD(records, StsRecord, .type = STS_RECORD_END, .tid = STRANGER, .time = 2 * STS_SECOND);
  g_autoptr(GBytes) journal = g_byte_array_free_to_bytes(records);
  return load(journal);
}

static void test_straddling_frames(void) {
  g_autoptr(StsCapture) usual = load_straddling_frame(16 * STS_MILLISECOND);
  g_autoptr(StsCapture) hung = load_straddling_frame(500 * STS_MILLISECOND);

  g_assert_cmpuint(usual->counts.markers, ==, 0);
  g_assert_cmpuint(usual->warnings->len, ==, 0);
  g_assert_cmpuint(hung->counts.markers, ==, 1);
  g_assert_true(sts_test_has_warning(hung, "began before the seconds"));
}

static void test_quota(void) {
  g_autoptr(StsCapture) capture = load_records(tell_of_quota());
  g_autoptr(StsCapture) flight = load_flight(tell_of_quota());

  g_assert_cmpstr(list_edges(capture, "Game"), ==, "100 500 quota /pod|500 600 core |700 1000 quota /pod");
  g_assert_cmpstr(list_edges(capture, "Worker"), ==, "310 500 quota /pod");
  g_assert_cmpint(sts_runs_get_wait(capture, &sts_test_thread(capture, "Game")->runs, 0).kind, ==,
                  STS_WAIT_QUOTA);
  g_assert_cmpint(sts_runs_get_wait(capture, &sts_test_thread(capture, "Worker")->runs, 0).kind, !=,
                  STS_WAIT_QUOTA);
  g_assert_cmpstr(list_edges(flight, "Game"), ==, "4000 5000 quota /pod");
}

static GByteArray *tell_of_interrupts(void) {
  GByteArray *records = begin_records();

  add_switch(records, 100, 0, 'R', GAME);
  add_with(records, &(StsInterruptRecord){head(STS_RECORD_INTERRUPTED, 300, GAME), 50, STS_INTERRUPT_DEVICE},
           sizeof(StsInterruptRecord), "eth0", 4);
  ADD(records, StsInterruptRecord, head(STS_RECORD_INTERRUPTED, 500, GAME), 100, STS_INTERRUPT_SOFTWARE, 3);
  return records;
}

static void test_interrupts(void) {
  g_autoptr(StsCapture) capture = load_records(tell_of_interrupts());

  g_assert_cmpstr(list_edges(capture, "Game"), ==, "250 300 core eth0 irq|400 500 core NET_RX softirq");
}

/* A tick, a send over loopback, a card's interrupt with its packets, and two short ones close together. */
static void test_traced_interrupts(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "<idle>-0 [000] 0.000100: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> "
      "next_comm=Game next_pid=100 next_prio=120\n"
      "Game-100 [000] 0.001000: local_timer_entry: vector=236\n"
      "Game-100 [000] 0.001030: local_timer_exit: vector=236\n"
      "Game-100 [000] 0.002000: softirq_entry: vec=3 [action=NET_RX]\n"
      "Game-100 [000] 0.002100: softirq_exit: vec=3 [action=NET_RX]\n"
      "Game-100 [000] 0.003000: irq_handler_entry: irq=27 name=eth0\n"
      "Game-100 [000] 0.003060: irq_handler_exit: irq=27 ret=handled\n"
      "Game-100 [000] 0.003062: softirq_entry: vec=3 [action=NET_RX]\n"
      "Game-100 [000] 0.003100: local_timer_entry: vector=236\n"
      "Game-100 [000] 0.003110: local_timer_exit: vector=236\n"
      "Game-100 [000] 0.003162: softirq_exit: vec=3 [action=NET_RX]\n"
      "Game-100 [000] 0.005000: local_timer_entry: vector=236\n"
      "Game-100 [000] 0.005030: local_timer_exit: vector=236\n"
      "Game-100 [000] 0.005100: local_timer_entry: vector=236\n"
      "Game-100 [000] 0.005130: local_timer_exit: vector=236\n");

  g_assert_cmpstr(
      list_edges(capture, "Game"), ==,
      "3000000 3060000 core eth0 irq|3062000 3162000 core NET_RX softirq|5070000 5130000 core local_timer");
}

static void test_stopped_in_a_sleep(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "Game 100/100 [000] 1.000000: sched:sched_switch: prev_comm=Game prev_pid=100 prev_prio=120 prev_state=T ==> "
      "next_comm=swapper/0 next_pid=0 next_prio=120\n\t10 clock_nanosleep (/lib/libc.so.6)\n\t20 main (/bin/game)\n\n"
      "swapper 0/0 [000] 2.000000: sched:sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> "
      "next_comm=Game next_pid=100 next_prio=120\n\n");

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "function wait_reason"), ==, "main stopped");
}

static void test_mangled(void) {
  GByteArray *(*const stories[])(void) = {tell_of_hang, tell_of_quota, tell_of_interrupts};

  for (guint32 i = 0; i < G_N_ELEMENTS(stories); i++) {
    g_autoptr(GBytes) journal = end_journal(stories[i]());
    sts_test_mangle(journal, i, g_test_thorough() ? 10000 : 200);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/journal-hangs/nothing-switches", test_nothing_switches);
  g_test_add_func("/journal-hangs/cgroup", test_cgroup);
  g_test_add_func("/journal-hangs/hang-ends", test_hang_ends);
  g_test_add_func("/journal-hangs/found-too-late", test_found_too_late);
  g_test_add_func("/journal-hangs/flight-keeps-waits", test_flight_keeps_waits);
  g_test_add_func("/journal-hangs/flight-keeps-orphans-and-calls", test_flight_keeps_orphans_and_calls);
  g_test_add_func("/journal-hangs/flight-forgets-doubts", test_flight_forgets_doubts);
  g_test_add_func("/journal-hangs/straddling-frames", test_straddling_frames);
  g_test_add_func("/journal-hangs/quota", test_quota);
  g_test_add_func("/journal-hangs/interrupts", test_interrupts);
  g_test_add_func("/journal-hangs/traced-interrupts", test_traced_interrupts);
  g_test_add_func("/journal-hangs/stopped-in-a-sleep", test_stopped_in_a_sleep);
  g_test_add_func("/journal-hangs/mangled", test_mangled);
  return g_test_run();
}
