/* Kernel events that Perfetto numbers, describes or spells out. */
#include "wire-text.h"

static void test_kgsl(void) {
  g_autoptr(StsCapture) capture = load_trace(
      "1{1{1:0 2{1:100 2:51 534{1:7 2:500}} 2{1:200 2:9 535{1:7 2:500}} 2{1:250 2:9 536{1:7 2:500}} "
      "2{1:600 2:9 537{1:7 2:500}}}}");

  assert_list(capture, GPU_PACKETS, "tid engine start_ns duration_ns queued_ns", "51 kgsl-3d0 200 400 100");
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

static void test_named_calls(void) {
  g_autoptr(StsCapture) capture = load_trace(
      "1{1{1:0 2{1:100 2:51 327{1:'sys_enter_openat' 2{1:'__syscall_nr' 4:56} 2{1:'dfd' 4:-100}}} "
      "2{1:110 2:51 544{1:'/data/a' 2:0 3:0}} "
      "2{1:120 2:51 327{1:'sys_exit_openat' 2{1:'__syscall_nr' 4:56} 2{1:'ret' 4:5}}} "
      "2{1:200 2:51 327{1:'sys_enter_read' 2{1:'__syscall_nr' 4:63} 2{1:'fd' 5:5} 2{1:'buf' 5:64}}} "
      "2{1:300 2:51 327{1:'sys_exit_read' 2{1:'__syscall_nr' 4:63} 2{1:'ret' 4:9}}}}}");

  assert_list(capture, FILE_OPERATIONS, "call path bytes duration_ns", "read /data/a 9 100");
}

/* A function's number means another once the sequence's state is cleared. */
static void test_blocked_reason(void) {
  g_autoptr(StsCapture) capture = load_trace(
      "1{10:2 13:1 12{26{1:1 2:'rwsem_down_read_slowpath'}} 1{1:0 2{1:100 2:51 4{1:'a' 2:51 4:2 6:0}} "
      "2{1:200 2:0 20{2:51}} 2{1:200 2:0 18{1:51 2:1 3:0}} 2{1:300 2:0 4{2:0 4:0 5:'a' 6:51}}}}"
      "1{10:2 13:1 12{26{1:1 2:'folio_wait_bit'}} 1{1:0 2{1:400 2:51 4{1:'a' 2:51 4:2 6:0}} "
      "2{1:500 2:0 20{2:51}} 2{1:500 2:0 18{1:51 2:1 3:1}} 2{1:600 2:0 4{2:0 4:0 5:'a' 6:51}}}}");

  assert_list(capture, STALLS, "stack", "rwsem_down_read_slowpath|folio_wait_bit");
}

static void test_passed_over(void) {
  g_autoptr(StsCapture) capture =
      load_trace("1{1{1:0 11{1:70000 2{1:'described'}} 2{1:100 2:51 13{1:1}} 2{1:110 2:51 13{1:2}} "
                 "2{1:120 2:51 327{1:'spelt_out'}} 2{1:130 2:51 70000{}} 2{1:140 2:51 5000{}} "
                 "2{1:150 2:51 238{}}}}");

  g_assert_true(sts_test_has_warning(
      capture, "passed over: cpu_idle (2), described (1), ftrace event 5000 (1), spelt_out (1)."));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/perfetto-tracepoints/kgsl", test_kgsl);
  g_test_add_func("/perfetto-tracepoints/named-calls", test_named_calls);
  g_test_add_func("/perfetto-tracepoints/blocked-reason", test_blocked_reason);
  g_test_add_func("/perfetto-tracepoints/passed-over", test_passed_over);
  return g_test_run();
}
