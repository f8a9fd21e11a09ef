/* Raw system calls, file systems and GPU drivers, as text. */
#include "sts-kernel-test.h"

/* A recording of named calls, raw calls and ext4 events, without the lines that match @pattern. */
static StsCapture *load_without(const char *pattern) {
  g_autoptr(GBytes) bytes = sts_test_read(DATA "every-source.ftrace.txt.xz");
  g_autofree char *line = g_strdup_printf("^.*(%s).*\n", pattern);
  g_autoptr(GRegex) regex = g_regex_new(line, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *text = g_regex_replace_literal(regex, g_bytes_get_data(bytes, NULL),
                                                  (gssize)g_bytes_get_size(bytes), 0, "", 0, NULL);

  return sts_test_load_text(text);
}

static void test_sources_agree(void) {
  g_autoptr(StsCapture) all = sts_test_load(DATA "every-source.ftrace.txt.xz");
  g_autoptr(StsCapture) raw = load_without("ext4_|sys_\\w+\\(|sys_\\w+ ->");
  g_autoptr(StsCapture) named = load_without("ext4_|: NR |sys_pread64");
  g_autoptr(StsCapture) steps = load_without(": sys_");
  const char *fields = "thread call path bytes";

  assert_no_warnings(all);
  assert_no_warnings(raw);
  g_assert_cmpuint(raw->counts.file_operations, ==, 15);
  assert_list(all, FILE_OPERATIONS, fields, sts_test_list(raw, STS_ITEMS_FILE_OPERATIONS, fields));
  g_assert_nonnull(
      strstr(sts_test_list(raw, STS_ITEMS_FILE_OPERATIONS, fields), "Logger write /saves/game.log 16384"));
  g_assert_nonnull(
      strstr(sts_test_list(named, STS_ITEMS_FILE_OPERATIONS, fields), "Logger write /saves/game.log 16384"));
  /* Twice 16 KiB, each synced. */
  assert_list(steps, FILE_OPERATIONS, "bytes", "4096|4096|4096|4096|null|4096|4096|4096|4096|null");
}

static void test_arm64_calls(void) {
  g_autoptr(StsCapture) capture =
      load_events("sys_enter: NR 82 (3, 0, 0, 0, 0, 0)\n"
                  "sys_exit: NR 82 = 0\n"
                  "sys_enter: NR 56 (ffffffffffffff9c, 7f001000, 80000, 0, 0, 0)\n"
                  "vfs_getname: (ffff0000) pathname=\"/data/a\"\n"
                  "sys_exit: NR 56 = 26\n"
                  "sys_enter: NR 63 (1a, 7f001000, 100, 0, 0, 0)\n"
                  "sys_exit: NR 63 = 256\n"
                  "sys_enter: id=64 args=ARRAY[1a, 00, 00, 00, 00, 00, 00, 00]\n"
                  "sys_exit: id=64 ret=-28\n"
                  "sys_enter: NR 240 (f7001000, 80, 0, 0, 0, 0)\n"
                  "sys_enter: NR 63 (1a, 1, 0, 0, 0, 0)\n"
                  "sys_exit: NR 63 = 1");

  assert_list(capture, FILE_OPERATIONS, "call path bytes", "read /data/a 256|write /data/a null");
  /* The first, before anything tells the numbering, and the last two, of a 32-bit program. */
  g_assert_true(sts_test_has_warning(capture, "3 raw system calls"));
}

static void test_file_systems(void) {
  g_autoptr(StsCapture) capture = load_events(
      "f2fs_datawrite_start: entry_name /a.db, offset 0, bytes 8192, cmdline app, pid 10, i_size 0, ino 4\n"
      "f2fs_write_begin: dev = (254,16), ino = 4, pos = 0, len = 4096\n"
      "f2fs_write_end: dev = (254,16), ino = 4, pos = 0, len = 4096, copied = 4096\n"
      "f2fs_datawrite_end: ino 4, offset 0, bytes 8192\n"
      "f2fs_sync_file_enter: dev = (254,16), ino = 4, pino = 3, i_mode = 0x81a0\n"
      "f2fs_sync_file_exit: dev = (254,16), ino = 4, checkpoint is not needed, datasync = 0, ret = 0\n"
      "ext4_direct_IO_enter: dev 8,1 ino 12 pos 0 len 512 rw 0\n"
      "ext4_direct_IO_exit: dev 8,1 ino 12 pos 0 len 512 rw 0 ret 512\n"
      "ext4_da_write_end: dev 8,1 ino 12 pos 0 len 4 copied 4\n"
      "ext4_da_write_begin: dev 8,1");

  assert_list(capture, FILE_OPERATIONS, "path call direction duration_ns bytes",
              "/a.db write write 3000 8192|inode 4 on 254:16 sync write 1000 null|"
              "inode 12 on 8:1 direct read read 1000 512");
  g_assert_true(sts_test_has_warning(capture, "line 10"));
}

static void test_adreno(void) {
  g_autoptr(StsCapture) capture =
      load_events("adreno_cmdbatch_queued: ctx=3 ts=7 queued=1 flags=none\n"
                  "adreno_cmdbatch_submitted: ctx=3 ts=7 inflight=1\n"
                  "adreno_cmdbatch_submitted: ctx=3 ts=8 inflight=2\n"
                  "dma_fence_signaled: driver=x timeline=y context=3 seqno=7\n"
                  "adreno_cmdbatch_retired: ctx=3 ts=7 inflight=1 recovery=none\n"
                  "adreno_cmdbatch_retired: ctx=3 ts=8 inflight=0 recovery=none\n"
                  "msm_gpu_submit: id=5 pid=10 ring=1 bos=3 cmds=1\n"
                  "msm_gpu_submit_flush: id=5 pid=10 ring=1:40 ticks=99\n"
                  "msm_gpu_submit_retired: id=5 pid=10 ring=1:40 elapsed=1 ns mhz=1");

  assert_no_warnings(capture);
  assert_list(capture, GPU_PACKETS, "engine start_ns duration_ns queued_ns tid",
              "kgsl-3d0 1000 3000 1000 10|kgsl-3d0 4000 1000 null null|ring1 7000 1000 1000 10");
}

static void test_i915(void) {
  g_autoptr(StsCapture) exact =
      load_events("i915_request_add: dev=0, engine=0:0, ctx=9, seqno=2, tail=8\n"
                  "i915_request_in: dev=0, engine=0:0, ctx=9, seqno=2, prio=0, port=0\n"
                  "i915_request_out: dev=0, engine=0:0, ctx=9, seqno=2, completed?=0\n"
                  "i915_request_in: dev=0, engine=0:0, ctx=9, seqno=2, prio=0, port=0\n"
                  "i915_request_out: dev=0, engine=0:0, ctx=9, seqno=2, completed?=1\n"
                  "i915_request_retire: dev=0, engine=0:0, ctx=9, seqno=2, tail=8");
  g_autoptr(StsCapture) stock =
      load_events("i915_request_add: dev=0, engine=1:0, ctx=9, seqno=2, tail=8\n"
                  "dma_fence_signaled: driver=i915 timeline=signaled context=9 seqno=2\n"
                  "i915_request_retire: dev=0, engine=1:0, ctx=9, seqno=2, tail=8\n"
                  "i915_gem_request_add: dev=0, ring=2, seqno=5\n"
                  "i915_gem_request_retire: dev=0, ring=2, seqno=5");

  assert_no_warnings(exact);
  assert_list(exact, GPU_PACKETS, "engine start_ns duration_ns queued_ns", "rcs0 1000 3000 1000");
  assert_list(stock, GPU_PACKETS, "engine start_ns duration_ns", "bcs0 0 1000|ring2 3000 1000");
  g_assert_true(sts_test_has_warning(stock, "2 GPU jobs are shown from their queueing"));
}

static void test_mangled(void) {
  g_autoptr(GBytes) whole = sts_test_read(DATA "every-source.ftrace.txt.xz");
  g_autoptr(GBytes) sample = g_bytes_new_from_bytes(whole, 0, 60000);

  sts_test_mangle(sample, 9, 90);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/driver-events/sources-agree", test_sources_agree);
  g_test_add_func("/driver-events/arm64-calls", test_arm64_calls);
  g_test_add_func("/driver-events/file-systems", test_file_systems);
  g_test_add_func("/driver-events/adreno", test_adreno);
  g_test_add_func("/driver-events/i915", test_i915);
  g_test_add_func("/driver-events/mangled", test_mangled);
  return g_test_run();
}
