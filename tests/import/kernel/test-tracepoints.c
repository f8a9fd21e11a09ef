/* The table of kernel events, and the ways in which their fields are printed. */
#include "sts-ftrace-names.h"
#include "sts-kernel-test.h"
#include "sts-task-state.h"
#include "sts-tracepoint-table.h"
#include "sts-tracepoint-text.h"

static StsEvent parse(StsStrings *strings, const char *name, const char *fields) {
  StsEvent event = STS_EVENT_INIT;

  g_assert_true(sts_tracepoint_text_parse(sts_text_of(name), sts_text_of(fields), strings, &event));
  return event;
}

/* A misspelt name in a row's layout would leave its slot empty in Perfetto's traces alone. */
static void test_perfetto_layouts(void) {
  const StsTracepoint *const parts[] = {
      sts_sched_tracepoints,       sts_task_tracepoints,  sts_marker_tracepoints, sts_call_tracepoints,
      sts_file_system_tracepoints, sts_block_tracepoints, sts_gpu_tracepoints};
  g_autoptr(GHashTable) numbered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 id = 0; id < 1000; id++) {
    StsText name = sts_ftrace_name_of_field(id);
    g_hash_table_add(numbered, g_strndup(name.at, sts_text_length(name)));
  }
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
    for (const StsTracepoint *row = parts[i]; row->name; row++) {
      g_assert_true(sts_tracepoint_find(sts_text_of(row->name)) == row);
      if ((row->class && g_hash_table_contains(numbered, row->name)) != (row->perfetto != NULL))
        g_error("%s needs a layout if Perfetto numbers it, and only then", row->name);
      for (StsText fields = sts_text_of(row->perfetto ? row->perfetto : ""); !sts_text_is_empty(fields);) {
        StsText field = sts_scan_until(&fields, ' ');
        g_assert_true(sts_text_is(field, "-") || sts_tracepoint_find_slot(row, field) != STS_NO_SLOT);
      }
    }
  }
}

static void test_blocked_reason(void) {
  static const char *const cases[][2] = {
      {"pid=7 iowait=1 caller=folio_wait_bit+0x2a4/0x5d0", "folio_wait_bit"},
      {"pid=7 iowait=1 caller=f2fs_lock+0x10/0x20 [f2fs] delay=12", "f2fs_lock"},
      {"pid=7 iowait=1 caller=add ffffffff81000000 try_to_wake_up", "add"},
      {"pid=7 iowait=1 caller=ffffffc000123456", ""},
      {"[FAILED TO PARSE] pid=7 caller=0xffffffc000123456 io_wait=1", ""},
  };
  g_autoptr(StsCapture) capture = sts_capture_new();

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    StsEvent event = parse(capture->strings, "sched_blocked_reason", cases[i][0]);
    g_assert_cmpint(event.type, ==, STS_EVENT_BLOCKED_REASON);
    g_assert_cmpint(event.blocked.tid, ==, 7);
    g_assert_true(event.blocked.in_iowait);
    g_assert_cmpstr(sts_capture_string(capture, event.blocked.function), ==, cases[i][1]);
  }
}

static void test_raw_payloads(void) {
  g_autoptr(StsCapture) capture = load_events(
      "sched_switch: [FAILED TO PARSE] prev_comm=swapper prev_pid=0 prev_prio=120 prev_state=0x0 "
      "next_comm=ARRAY[c3, b6, 00, 78] next_pid=10 next_prio=120\n"
      "print: ip=tracing_mark_write buf=ARRAY[42, 7c, 31, 30, 7c, c3, 9f, 0a, 00]\n"
      "tracing_mark_write: type=66 pid=10 name=3 big planes value=0\n"
      "sys_enter_openat: __syscall_nr=257 dfd=0xffffff9c filename=0x7f00 flags=0x0 mode=0x0\n"
      "vfs_getname: __probe_ip=ffffffffba37ef10 pathname=ARRAY[2f, c3, a4, 00]\n"
      "sys_exit_openat: __syscall_nr=257 ret=0x3\n"
      "sys_enter_read: __syscall_nr=0 fd=3 buf=0x7f00 count=9\n"
      "block_rq_issue: [FAILED TO PARSE] dev=8388624 sector=0x40 nr_sector=8 bytes=4096 rwbs=RA comm=a b cmd=\n"
      "block_rq_complete: dev=8388624 sector=64 nr_sector=8 error=0 rwbs=RA cmd=\n"
      "sys_exit_read: __syscall_nr=0 ret=9\n"
      "tracing_mark_write: type=E pid=10 name= value=0\n"
      "print: ip=tracing_mark_write buf=E|10\n"
      "drm_run_job: name=gfx job_count=0 hw_job_count=1 dev=0000:03:00.0 fence_context=7 fence_seqno=1\n"
      "drm_sched_job_done: fence_context=7 fence_seqno=1\n"
      "tracing_mark_write: pid=10 is no driver's");

  assert_no_warnings(capture);
  assert_list(capture, MARKERS, "name duration_ns", "ß 10000|3 big planes 8000|pid=10 is no driver's 0");
  assert_list(capture, FILE_OPERATIONS, "thread path bytes", "ö /ä 9");
  assert_list(capture, DISK_REQUESTS, "device bytes", "8:16 4096");
  assert_list(capture, GPU_PACKETS, "engine duration_ns", "gfx 1000");
}

static void test_wake_without_priority(void) {
  g_autoptr(StsCapture) capture = sts_capture_new();
  StsEvent event = parse(capture->strings, "sched_waking", "comm=a b pid=12 target_cpu=0");

  g_assert_cmpint(event.task.tid, ==, 12);
  g_assert_cmpint(event.task.priority, ==, STS_NO_PRIORITY);
  /* The id of a line that is cut may lack digits. */
  g_assert_false(sts_tracepoint_text_parse(sts_text_of("sched_waking"), sts_text_of("comm=a pid=12"),
                                           capture->strings, &event));
}

static void test_passed_over(void) {
  g_autoptr(StsCapture) capture = load_events("cpu_idle: state=1 cpu_id=0\n"
                                              "cpu_idle: state=2 cpu_id=0\n"
                                              "sys_read <-do_syscall_64\n"
                                              "sys_getpid()\n"
                                              "sys_exit(error_code: 0)\n"
                                              "block_plug: [app]\n"
                                              "sched_process_exit: comm=app pid=10 prio=120");

  g_assert_cmpuint(capture->warnings->len, ==, 1);
  g_assert_true(sts_test_has_warning(capture, "passed over: cpu_idle (2), function (1)."));
}

/* @lesson is the state of an earlier switch, and @text that of the thread called @name. */
static StsState decode(const char *lesson, gboolean from_idle, const char *name, const char *text) {
  StsStateDialect dialect = {0};
  guint32 learnt, state;

  g_assert_true(sts_task_state_parse(lesson, strlen(lesson), &learnt));
  g_assert_true(sts_task_state_parse(text, strlen(text), &state));
  if (sts_task_state_needs_name(state))
    state = sts_task_state_add_name(state, sts_text_of(name));
  sts_state_dialect_learn(&dialect, learnt, from_idle);
  sts_state_dialect_learn(&dialect, state, FALSE);
  return sts_state_dialect_decode(&dialect, state);
}

static void test_states_of_4_14(void) {
  g_assert_cmpint(decode("S", FALSE, "app", "S|D"), ==, STS_STATE_STOPPED);
  g_assert_cmpint(decode("S", FALSE, "app", "S|T"), ==, STS_STATE_DEAD);
  g_assert_cmpint(decode("S", FALSE, "app", "6"), ==, STS_STATE_DEAD);
  g_assert_cmpint(decode("S", FALSE, "app", "S|D|T"), ==, STS_STATE_PARKED);
  g_assert_cmpint(decode("S|T", FALSE, "app", "D"), ==, STS_STATE_UNINTERRUPTIBLE);
  g_assert_cmpint(decode("S|T", FALSE, "app", "0x1000"), ==, STS_STATE_RUNNABLE);
  g_assert_cmpint(decode("S|T", FALSE, "loop0", "t"), ==, STS_STATE_IDLE);
  g_assert_cmpint(decode("S", FALSE, "kworker/0:1", "t"), ==, STS_STATE_IDLE);
  g_assert_cmpint(decode("S", FALSE, "app", "t"), ==, STS_STATE_STOPPED);
  /* Later ones report each state a bit too high, which makes idle read as preempted. */
  g_assert_cmpint(decode("S", TRUE, "kworker/0:1", "R+"), ==, STS_STATE_IDLE);
  g_assert_cmpint(decode("S", TRUE, "app", "R+"), ==, STS_STATE_RUNNABLE);
  g_assert_cmpint(decode("R", TRUE, "kworker/0:1", "R+"), ==, STS_STATE_RUNNABLE);
}

#define REQUEST_FIELDS "bytes duration_ns queued_ns"

static void test_merged_requests(void) {
  g_autoptr(StsCapture) capture = load_events("block_rq_insert: 8,0 R 4096 () 2056 + 8 [app]\n"
                                              "block_rq_insert: 8,0 R 4096 () 2064 + 8 [app]\n"
                                              "block_rq_issue: 8,0 R 16384 () 2048 + 32 [app]\n"
                                              "block_rq_complete: 8,0 R () 2048 + 32 [0]\n"
                                              "block_rq_insert: 8,0 R 4096 () 2064 + 8 [app]\n"
                                              "block_rq_issue: 8,0 R 4096 () 2064 + 8 [app]\n"
                                              "block_rq_complete: 8,0 R () 2064 + 8 [0]");
  /* One that is issued as it was queued has taken in no other. */
  g_autoptr(StsCapture) apart = load_events("block_rq_insert: 8,0 R 4096 () 2056 + 8 [app]\n"
                                            "block_rq_insert: 8,0 R 8192 () 2048 + 16 [app]\n"
                                            "block_rq_issue: 8,0 R 8192 () 2048 + 16 [app]\n"
                                            "block_rq_issue: 8,0 R 4096 () 2056 + 8 [app]\n"
                                            "block_rq_complete: 8,0 R () 2048 + 16 [0]\n"
                                            "block_rq_complete: 8,0 R () 2056 + 8 [0]");

  assert_list(capture, DISK_REQUESTS, REQUEST_FIELDS, "16384 1000 2000|4096 1000 1000");
  assert_list(apart, DISK_REQUESTS, REQUEST_FIELDS, "8192 2000 1000|4096 2000 3000");
}

#define ISSUE "block_rq_issue: 8,0 R 4096 () 2048 + 8 [app]\n"
#define REQUEUE "block_rq_requeue: 8,0 R () 2048 + 8 [0]\n"
#define COMPLETE "block_rq_complete: 8,0 R () 2048 + 8 [0]\n"

static void test_same_sector(void) {
  static const char *const cases[][2] = {
      {ISSUE ISSUE ISSUE COMPLETE COMPLETE COMPLETE, "3000|3000|3000"},
      {ISSUE ISSUE COMPLETE ISSUE COMPLETE COMPLETE, "2000|1000"},
      {ISSUE REQUEUE ISSUE COMPLETE COMPLETE, "3000"},
      {ISSUE REQUEUE ISSUE ISSUE COMPLETE COMPLETE, "4000|2000"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *events = g_strchomp(g_strdup(cases[i][0]));
    g_autoptr(StsCapture) capture = load_events(events);
    assert_list(capture, DISK_REQUESTS, "duration_ns", cases[i][1]);
  }
}

static void test_requeued_flush(void) {
  g_autoptr(StsCapture) capture = load_events("block_rq_issue: 8,0 FF 0 () 0 + 0 [app]\n"
                                              "block_rq_requeue: 8,0 FF () 0 + 0 [0]\n"
                                              "block_rq_issue: 8,0 FF 0 () 0 + 0 [app]\n"
                                              "block_rq_complete: 8,0 FF () 18446744073709551615 + 0 [0]\n"
                                              "block_rq_issue: 8,0 FF 0 () 0 + 0 [app]\n"
                                              "block_rq_complete: 8,0 FF () 18446744073709551615 + 0 [0]");

  assert_no_warnings(capture);
  assert_list(capture, DISK_REQUESTS, "duration_ns", "3000|1000");
}

static void test_timer_interrupt(void) {
  g_autoptr(StsCapture) capture =
      sts_test_load_text("a-1 [000] 1.000001: sched_switch: a:1 [120] S ==> b:2 [120]\n"
                         "b-2 [000] 1.000002: local_timer_entry: vector=236\n"
                         "b-2 [000] 1.000003: sched_waking: comm=a pid=1 prio=120 target_cpu=000\n"
                         "b-2 [000] 1.000004: local_timer_exit: vector=236\n"
                         "b-2 [000] 1.000005: sched_switch: b:2 [120] X ==> a:1 [120]\n");

  assert_list(capture, STALLS, "thread readied_by.interrupt", "a true");
}

static void test_named_end(void) {
  g_autoptr(StsCapture) capture = load_events("tracing_mark_write: B|10|Frame\n"
                                              "tracing_mark_write: B|10|Paint\n"
                                              "tracing_mark_write: E|10|Frame");

  assert_list(capture, MARKERS, "name open", "Frame false|Paint true");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/tracepoints/perfetto-layouts", test_perfetto_layouts);
  g_test_add_func("/tracepoints/blocked-reason", test_blocked_reason);
  g_test_add_func("/tracepoints/raw-payloads", test_raw_payloads);
  g_test_add_func("/tracepoints/wake-without-priority", test_wake_without_priority);
  g_test_add_func("/tracepoints/passed-over", test_passed_over);
  g_test_add_func("/tracepoints/states-of-4.14", test_states_of_4_14);
  g_test_add_func("/tracepoints/merged-requests", test_merged_requests);
  g_test_add_func("/tracepoints/requeued-flush", test_requeued_flush);
  g_test_add_func("/tracepoints/same-sector", test_same_sector);
  g_test_add_func("/tracepoints/timer-interrupt", test_timer_interrupt);
  g_test_add_func("/tracepoints/named-end", test_named_end);
  return g_test_run();
}
