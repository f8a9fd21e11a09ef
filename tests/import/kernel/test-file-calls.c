/* Copies, mapped files, and telling files from pipes, in strace's log and in the kernel's events. */
#include "sts-facet-totals.h"
#include "sts-kernel-test.h"
#include "sts-summary.h"

#define OPERATION "call direction path bytes duration_ns"

/* @events has one on each line, a microsecond apart. "open FD PATH" stands for those of an openat. */
static StsCapture *load_ftrace(const char *events) {
  g_auto(GStrv) lines = g_strsplit(events, "\n", -1);
  g_autoptr(GString) text = g_string_new("# tracer: nop\n");

  for (int i = 0; lines[i]; i++) {
    g_autofree char *head = g_strdup_printf("app-7 (7) [000] ..... 1.%06d: ", i);
    if (g_str_has_prefix(lines[i], "open "))
      g_string_append_printf(text,
                             "%ssys_openat(dfd: ffffff9c, filename: 1000, flags: 2, mode: 0)\n"
                             "%svfs_getname: (getname+0x0/0x160) pathname=\"%s\"\n%ssys_openat -> 0x%c\n",
                             head, head, lines[i] + strlen("open 3 "), head, lines[i][strlen("open ")]);
    else if (g_str_has_prefix(lines[i], " => "))
      g_string_append_printf(text, "%s\n", lines[i]);
    else
      g_string_append_printf(text, "%s%s\n", head, lines[i]);
  }
  return sts_test_load_text(text->str);
}

static void test_copies_in_strace(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "7 1.000000 copy_file_range(3</a>, NULL, 4</b>, NULL, 9223372035781033984, 0) = 100 <0.000010>\n"
      "7 1.000100 sendfile(5<socket:[9]>, 3</a>, [0] => [20], 20) = 20 <0.000020>\n"
      "7 1.000200 sendfile(5<socket:[9]>, 3</a>, [20], 20) = -1 EAGAIN (Try again) <0.000001>\n"
      "7 1.000300 splice(6<pipe:[8]>, NULL, 4</b>, NULL, 30, 0) = 30 <0.000030>\n"
      "7 1.000400 splice(5<socket:[9]>, NULL, 8<pipe:[8]>, NULL, 30, 0) = 30 <0.000030>\n");

  assert_no_warnings(capture);
  assert_list(capture, FILE_OPERATIONS, OPERATION,
              "copy_file_range read /a 100 10000|copy_file_range write /b 100 10000|"
              "sendfile read /a 20 20000|sendfile read /a null 1000|splice write /b 30 30000");
}

static void test_copies_in_ftrace(void) {
  g_autoptr(StsCapture) capture =
      load_ftrace("open 3 /a\nopen 4 /b\n"
                  "sys_copy_file_range(fd_in: 3, off_in: 0, fd_out: 4, off_out: 0, len: 100, flags: 0)\n"
                  "sys_copy_file_range -> 0x10\n"
                  "sys_splice(fd_in: 3, off_in: 0, fd_out: 9, off_out: 0, len: 100, flags: 0)\n"
                  "sys_splice -> 0x20\n"
                  "sys_sendfile64(out_fd: 8, in_fd: 3, offset: 0, count: 100)\n"
                  "sys_sendfile64 -> 0xfffffffffffffff5\n"
                  "sys_enter: NR 0 (3, 0, 0, 0, 0, 0)\nsys_exit: NR 0 = 0\n"
                  "sys_enter: NR 40 (3, 4, 0, 100, 0, 0)\nsys_exit: NR 40 = 5");

  assert_list(capture, FILE_OPERATIONS, "call direction path bytes",
              "copy_file_range read /a 16|copy_file_range write /b 16|splice read /a 32|"
              "sendfile64 read /a null|read read /a 0|sendfile read /b 5|sendfile write /a 5");
}

/* The wait shows that one end is a socket, which must not cost the other its operations. */
static void test_copy_that_waits_for_a_socket(void) {
  g_autoptr(StsCapture) capture = load_ftrace(
      "sys_sendfile64(out_fd: 8, in_fd: 3, offset: 0, count: 100)\n"
      "sched_switch: prev_comm=app prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120\n"
      "<stack trace>\n => schedule\n => sk_stream_wait_memory\n => tcp_sendmsg\n => do_sendfile\n"
      "sys_sendfile64 -> 0x10");

  assert_list(capture, FILE_OPERATIONS, "direction path", "read fd 3 of app");
}

static void test_mappings(void) {
  g_autoptr(StsCapture) traced = sts_test_load_text(
      "7 1.000000 execve(\"/db\", [\"db\"], 0x1 /* 1 var */) = 0 <0.000001>\n"
      "7 1.000010 mmap(NULL, 8192, PROT_READ|PROT_WRITE, MAP_SHARED, 3</a>, 0) = 0x7f0000000000 <0.000001>\n"
      "7 1.000100 clone3({flags=CLONE_VM|CLONE_THREAD}, 88) = 8 <0.000001>\n"
      "8 1.000200 msync(0x7f0000001000, 4096, MS_SYNC|MS_INVALIDATE) = 0 <0.000020>\n"
      "8 1.000300 msync(0x7f0000001000, 4096, MS_ASYNC) = 0 <0.000001>\n"
      "8 1.000400 mremap(0x7f0000000000, 8192, 16384, MREMAP_MAYMOVE) = 0x7e0000000000 <0.000001>\n"
      "7 1.000500 msync(0x7e0000003000, 4096, MS_SYNC) = 0 <0.000030>\n"
      "7 1.000600 msync(0x7d0000000000, 4096, MS_SYNC) = 0 <0.000040>\n");
  g_autoptr(StsCapture) kernel = load_ftrace("sys_msync(start: 7f0000000000, len: 1000, flags: 4)\n"
                                             "sys_msync -> 0x0\n"
                                             "sys_msync(start: 7f0000000000, len: 1000, flags: 4)\n"
                                             "ext4_sync_file_enter: dev 8,1 ino 12 parent 2 datasync 1\n"
                                             "ext4_sync_file_exit: dev 8,1 ino 12 ret 0\n"
                                             "sys_msync -> 0x0");

  assert_list(traced, FILE_OPERATIONS, OPERATION,
              "msync write /a null 20000|msync write /a null 30000|msync write mapped file of db null 40000");
  assert_list(kernel, FILE_OPERATIONS, "path duration_ns", "mapped file of app 1000|inode 12 on 8:1 3000");
}

static void test_try_again(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "7 1.000000 read(3</nowait>, \"a\", 1) = 1 <0.000001>\n"
      "7 1.000100 preadv2(3</nowait>, [], 1, 0, RWF_NOWAIT) = -1 EAGAIN (Again) <0.000001>\n"
      "7 1.000200 read(4</fuse>, 0x1, 1) = -1 EAGAIN (Again) <0.000001>\n"
      "7 1.000300 pread64(4</fuse>, \"ab\", 2, 0) = 2 <0.000001>\n"
      "7 1.000400 read(5</fifo>, \"a\", 1) = 1 <0.000001>\n"
      "7 1.000500 read(5</fifo>, 0x1, 1) = -1 EAGAIN (Again) <0.000001>\n"
      "7 1.000600 read(6, \"a\", 1) = 1 <0.000001>\n"
      "7 1.000700 read(6, 0x1, 1) = -1 EAGAIN (Again) <0.000001>\n");

  assert_list(capture, FILE_OPERATIONS, "path bytes", "/nowait 1|/nowait null|/fuse null|/fuse 2");
}

/* A copy's time counts once, and a read that is too short for the clock still counts as one. */
static void test_totals(void) {
  g_autoptr(StsCapture) capture =
      sts_test_load_text("7 1.000000 copy_file_range(3</a>, NULL, 4</b>, NULL, 9, 0) = 9 <0.000010>\n"
                         "7 1.000100 read(5</c>, \"a\", 1) = 1 <0.000000>\n"
                         "7 1.000200 +++ exited with 0 +++\n");
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsFacetTotals) totals = sts_facet_totals_new(selection, STS_FILE_FACETS, NULL, NULL);
  g_autoptr(StsResultTable) files = sts_facet_totals_list(totals, STS_FACET_FILE);
  const StsField *call = sts_fields_find_dimension(STS_ITEMS_FILE_OPERATIONS, "call");
  g_autoptr(StsSummary) summary = sts_summary_new(selection, STS_ITEMS_FILE_OPERATIONS, &call, 1, NULL, NULL);

  g_assert_cmpstr(sts_test_describe_table(files, "path time_ns"), ==, "/a 10000|/b 10000|/c 0");
  g_assert_cmpint(sts_facet_totals_find(totals, STS_FACET_FILE_IO, 0).time, ==, 10000);
  g_assert_cmpint(g_array_index(summary->groups, StsGroup, 1).total, ==, 10000);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/file-calls/copies/strace", test_copies_in_strace);
  g_test_add_func("/file-calls/copies/ftrace", test_copies_in_ftrace);
  g_test_add_func("/file-calls/copies/socket", test_copy_that_waits_for_a_socket);
  g_test_add_func("/file-calls/mappings", test_mappings);
  g_test_add_func("/file-calls/try-again", test_try_again);
  g_test_add_func("/file-calls/totals", test_totals);
  return g_test_run();
}
