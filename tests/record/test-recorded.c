/* What a recording holds, checked against programs whose doings are known. */
#include <json-glib/json-glib.h>

#include "machine.h"
#include "sts-program.h"

/* The program's own times enclose the kernel's, on the same clock. */
static gboolean has_operation(const StsCapture *capture, JsonObject *truth) {
  const char *kind = json_object_get_string_member(truth, "op");

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    const StsItems *items = &thread->file_operations;
    for (guint32 row = 0;
         thread->tid == json_object_get_int_member(truth, "tid") && row < items->table.n_rows; row++)
      if (items->start[row] >= json_object_get_int_member(truth, "begin") &&
          items->end[row] <= json_object_get_int_member(truth, "end") &&
          STS_SPARSE_GET(items, bytes, row) == json_object_get_int_member(truth, "bytes") &&
          g_str_has_suffix(sts_capture_string(capture, items->detail[row]), kind) &&
          g_str_equal(sts_capture_string(capture, items->name[row]),
                      json_object_get_string_member(truth, "path")))
        return TRUE;
  }
  return FALSE;
}

static void check_operations(StsCapture *capture, const char *truth, const char *folder) {
  g_auto(GStrv) lines = g_strsplit(truth, "\n", -1);
  g_auto(GStrv) paths = g_strsplit(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "path"), "|", -1);
  guint n_told = 0, n_recorded = 0;

  for (; *lines[n_told]; n_told++) {
    g_autoptr(JsonNode) node = json_from_string(lines[n_told], NULL);
    if (!has_operation(capture, json_node_get_object(node)))
      g_error("%s was not recorded", lines[n_told]);
  }
  for (char **path = paths; *path; path++)
    n_recorded += g_str_has_prefix(*path, folder);
  g_assert_cmpuint(n_told, ==, 15);
  g_assert_cmpuint(n_recorded, ==, n_told);
}

/* The lock is held long enough that even a busy machine makes AppMain wait for it. */
static void test_framelab(void) {
  if (!machine_can_record())
    return;
  g_autofree char *folder = realpath(g_getenv("HOME"), NULL);
  g_autofree char *arguments = g_strdup_printf("-o out.stallscope -- '%s' '%s' '%s' 12 20",
                                               STS_BUILD_DIR "/tests/record/framelab", folder, folder);
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);
  const char *truth;

  assert_contains(recorder_finish(recorder, 0, &truth), "framelab exited with status 0");
  g_autoptr(StsCapture) capture = open_at_home("out.stallscope");
  const StsThread *thread = own_thread(capture, "AppMain");
  const StsRuns *runs = &thread->runs;
  guint64 lock = 0;
  guint n_lock_waits = 0, n_sleeps = 0;

  sts_test_check_capture(capture);
  check_operations(capture, truth, folder);
  g_assert_cmpstr(sts_capture_process(capture, capture->target)->name, ==, "framelab");
  g_assert_cmpstr(sts_capture_string(capture, thread->start_function), ==, "main");
  g_assert_cmpstr(sts_capture_string(capture, own_thread(capture, "Logger")->start_function), ==,
                  "logger_main");
  g_assert_true(runs->flags[0] & STS_RUN_SWITCHED_IN);
  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    if (stack_has(capture, runs->stack[row], "wait_for_vsync") && runs->state[row] == STS_STATE_SLEEPING) {
      /* Some kernels leave out a wake-up now and then, but a timer's is never a thread's. */
      g_assert_false(sts_is_thread(runs->readier[row]));
      n_sleeps += runs->readier[row] == STS_INTERRUPT;
    }
    if (runs->state[row] != STS_STATE_SLEEPING ||
        !stack_has(capture, runs->readier_stack[row], "release_inventory"))
      continue;
    g_assert_true(stack_has(capture, runs->stack[row], "update_player_armor"));
    g_assert_true(stack_has(capture, runs->stack[row], "main"));
    g_assert_cmpuint(runs->readier[row], ==, own_thread(capture, "Worker 1")->channel.index);
    g_assert_cmpuint(runs->category[row], ==, STS_CATEGORY_SYNCHRONIZATION);
    lock = lock ? lock : STS_SPARSE_GET(runs, futex, row);
    g_assert_true(lock != 0 && runs->futex[row] == lock);
    n_lock_waits++;
  }
  g_assert_cmpuint(n_lock_waits, >, 0);
  g_assert_cmpuint(n_sleeps, >, 0);
  assert_contains(sts_test_list(capture, STS_ITEMS_SAMPLES, "thread function"), "Worker 2 compute");
}

static void test_markers(void) {
  if (!machine_can_record())
    return;
  const char *said;
  g_autoptr(StsCapture) capture = record("'" SUBJECT "' markers", &said);

  assert_contains(said, "exited with status 0");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "channel name open"), ==,
                  "Subject · Loop Outer false|Subject · Loop größe|1 false|Subject · Loop Flag false|"
                  "Log 3 of four false");
  g_assert_cmpuint(capture->counts.counter_values, ==, 1);
}

/* The C library is mapped by a call that is not seen, and no stack can be unwound without it. */
static void test_without_syscalls(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture =
      record("--no-syscalls sh -c \"'" SUBJECT "' markers; exec '" SUBJECT "' dive\"", NULL);

  g_assert_true(sts_test_has_warning(capture, "System calls were not recorded"));
  g_assert_cmpuint(capture->counts.markers, ==, 0);
  g_assert_cmpuint(count_stalls_in(capture, own_thread(capture, "Diver"), "descend_on_thread"), >, 0);
}

static void test_markers_without_recorder(void) {
  g_autoptr(GSubprocess) subject = g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, NULL, SUBJECT, "markers", NULL);

  g_assert_true(g_subprocess_wait_check(subject, NULL, NULL));
}

static void test_deep_stack_in_a_child(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("-- sh -c \"'" SUBJECT "' dive; true\"", NULL);
  const StsThread *diver = sts_test_thread(capture, "Diver");

  g_assert_cmpuint(count_stalls_in(capture, diver, "take_nap"), >, 0);
  for (guint32 row = 0; row < diver->runs.table.n_rows; row++)
    if (stack_has(capture, diver->runs.stack[row], "take_nap"))
      g_assert_true(stack_has(capture, diver->runs.stack[row], "descend_on_thread"));
}

static gboolean has_stall_in_both(const StsCapture *capture, const StsThread *thread, const char *inner,
                                  const char *outer) {
  for (guint32 row = 0; row < thread->runs.table.n_rows; row++)
    if (stack_has(capture, thread->runs.stack[row], inner) &&
        stack_has(capture, thread->runs.stack[row], outer))
      return TRUE;
  return FALSE;
}

static void test_stacks_beyond_the_lines(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("--sample-rate 0 '" SUBJECT "' plunge", NULL);
  const StsThread *diver = own_thread(capture, "Diver");

  g_assert_true(has_stall_in_both(capture, own_thread(capture, "subject"), "take_nap", "main"));
  g_assert_true(has_stall_in_both(capture, diver, "take_nap", "recurse_on_thread"));
  g_assert_true(has_stall_in_both(capture, diver, "take_nap", "[frames left out]"));

  g_autoptr(GSubprocess) hung = g_subprocess_new(
      G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, SUBJECT, "plunge", NULL);
  wait_for_line(hung);
  g_autoptr(StsCapture) found = record_running(hung);
  if (found)
    g_assert_true(has_stall_in_both(found, own_thread(found, "subject"), "wait_below_huge_frame", "main"));
}

/* The subject stops the recording while its last wait is open. */
static StsCapture *record_storm(const char *options) {
  g_autofree char *arguments = g_strconcat("-o out.stallscope ", options, " '" SUBJECT "' storm", NULL);
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);

  g_assert_true(g_subprocess_wait_check(recorder, NULL, NULL));
  recorder_finish(recorder, 0, NULL);
  return open_at_home("out.stallscope");
}

static void test_storm(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record_storm("");
  const StsThread *asker = own_thread(capture, "Asker");
  const StsRuns *runs = &asker->runs;
  guint n_borrowed = 0, n_slow = 0;

  g_assert_true(sts_test_has_warning(capture, "storm of short waits"));
  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    StsRange stall = sts_thread_stall(asker, row);
    if (runs->inferred[row] & STS_INFERRED_STACK) {
      g_assert_cmpint(sts_range_length(stall), <, STS_MILLISECOND);
      g_assert_cmpuint(runs->stack[row], !=, STS_NO_STACK);
      n_borrowed++;
    } else if (!(runs->inferred[row] & STS_INFERRED_READIER_STACK) &&
               stack_has(capture, runs->readier_stack[row], "answer_late")) {
      n_slow += stack_has(capture, runs->stack[row], "ask_slowly");
    }
    if (sts_thread_ready_from(asker, row, stall) - stall.start >= STS_MILLISECOND)
      g_assert_false(runs->inferred[row] & STS_INFERRED_READIER_STACK);
  }
  g_assert_cmpuint(n_borrowed, >, 1000);
  g_assert_cmpuint(n_slow, >, 0);
  g_assert_true(stack_has(capture, runs->stack[runs->table.n_rows - 1], "ask_in_vain"));

  g_autoptr(StsCapture) whole = record_storm("--all-stacks");
  g_assert_null(own_thread(whole, "Asker")->runs.inferred);
}

static gboolean has_frames_from(const StsCapture *capture, StsFrameOrigin origin) {
  for (StsStackId id = 1; id < capture->stacks.table.n_rows; id++)
    if (sts_stacks_top(&capture->stacks, id)->origin == origin)
      return TRUE;
  return FALSE;
}

static void test_stack_options(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) plain = record("'" SUBJECT "' dive", NULL);
  g_autoptr(StsCapture) bare = record("--no-switch-stacks --sample-rate 0 '" SUBJECT "' dive", NULL);

  g_assert_false(has_frames_from(plain, STS_FRAME_KERNEL));
  g_assert_null(own_thread(plain, "Diver")->runs.inferred);
  g_assert_cmpuint(bare->stacks.table.n_rows, ==, 1);
  g_assert_cmpuint(bare->counts.context_switches, >, 0);
}

static void test_kernel_stacks(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) deep = record("--kernel-symbols '" SUBJECT "' dive", NULL);

  if (sts_test_has_warning(deep, "hides its addresses")) {
    g_test_skip("The kernel hides its addresses");
    return;
  }
  g_assert_cmpuint(count_stalls_in(deep, own_thread(deep, "Diver"), "do_nanosleep"), >, 0);
  g_assert_cmpuint(count_stalls_in(deep, own_thread(deep, "Diver"), "bpf_trace_run4"), ==, 0);
}

static void test_major_fault(void) {
  if (!machine_can_record())
    return;
  const char *said;
  g_autoptr(StsCapture) capture = record("'" SUBJECT "' fault mapped", &said);
  g_autofree char *path = realpath(home_path("mapped"), NULL);
  g_autofree char *expected = g_strconcat("page fault read ", path, NULL);

  if (strstr(said, "status 77"))
    g_test_skip("The temporary folder is in memory");
  else
    assert_contains(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "call direction path"), expected);
}

static void test_futex2(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("-o out.stallscope '" SUBJECT "' futex2", 0);
  const char *printed;

  if (strstr(recorder_finish(recorder, 0, &printed), "status 77")) {
    g_test_skip("The kernel has no futex_wait");
    return;
  }
  g_autoptr(StsCapture) capture = open_at_home("out.stallscope");
  g_auto(GStrv) addresses = g_strsplit(printed, " ", 2);
  assert_contains(sts_test_list(capture, STS_ITEMS_STALLS, "lock"), addresses[0]);
  assert_contains(sts_test_list(capture, STS_ITEMS_STALLS, "lock"), addresses[1]);
}

static void test_losses_are_counted(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("--buffer 1 '" SUBJECT "' flood", NULL);
  guint64 n_lost = 0;

  for (guint i = 0; i < capture->warnings->len; i++)
    if (strstr(capture->warnings->pdata[i], "were lost while recording"))
      n_lost = g_ascii_strtoull(capture->warnings->pdata[i], NULL, 10);
  g_assert_cmpuint(capture->counts.markers, <, 200000);
  g_assert_cmpuint(capture->counts.markers + n_lost, >=, 200000);
}

static void test_wrappers(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("-- sh -c 'env timeout 60 ls /; sleep 0.01; true'", NULL);
  g_autofree guint8 *is_own = sts_program_mark_own_threads(capture, capture->target);
  guint32 main_process = sts_program_find_main(capture, capture->target);

  g_assert_cmpstr(sts_capture_process(capture, main_process)->name, ==, "ls");
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    g_assert_cmpint(is_own[id], ==, sts_capture_thread(capture, id)->process == main_process);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/recorded/framelab", test_framelab);
  g_test_add_func("/recorded/without-syscalls", test_without_syscalls);
  g_test_add_func("/recorded/markers", test_markers);
  g_test_add_func("/recorded/markers-without-recorder", test_markers_without_recorder);
  g_test_add_func("/recorded/deep-stack-in-a-child", test_deep_stack_in_a_child);
  g_test_add_func("/recorded/stacks-beyond-the-lines", test_stacks_beyond_the_lines);
  g_test_add_func("/recorded/storm", test_storm);
  g_test_add_func("/recorded/stack-options", test_stack_options);
  g_test_add_func("/recorded/kernel-stacks", test_kernel_stacks);
  g_test_add_func("/recorded/major-fault", test_major_fault);
  g_test_add_func("/recorded/wrappers", test_wrappers);
  g_test_add_func("/recorded/futex2", test_futex2);
  g_test_add_func("/recorded/losses-are-counted", test_losses_are_counted);
  return g_test_run();
}
