#include "sts-dat-writer.h"
#include "sts-kernel-test.h"

enum {
  HARD_INTERRUPT = 0x08,
  OPTION_DATE = 1,
  OPTION_UNAME = 5,
  OPTION_OFFSET = 7,
  OPTION_PROCESS_MAPS = 10
};

static const StsDatFlavor flavors[] = {
    {6, "none", FALSE, 8}, {6, "none", TRUE, 4},  {7, "none", TRUE, 8},
    {7, "zstd", FALSE, 8}, {7, "zlib", FALSE, 4}, {7, "zstd", TRUE, 4},
};

static StsCapture *load(StsDatWriter *writer) {
  g_autoptr(GBytes) bytes = sts_dat_writer_finish(writer);

  return load_bytes(bytes);
}

static void assert_writer_refused(StsDatWriter *writer, const char *cause) {
  g_autoptr(GBytes) bytes = sts_dat_writer_finish(writer);

  assert_refused(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), cause);
}

static void add_switch(StsDatWriter *writer, guint64 time, guint instance, guint core, gint32 from,
                       gint32 to) {
  g_autofree char *fields = g_strdup_printf("prev_comm=c:T%d,prev_pid=4:%d,prev_prio=4:120,prev_state=w:%d,"
                                            "next_comm=c:T%d,next_pid=4:%d,next_prio=4:-1",
                                            from, from, from != 0, to, to);

  sts_dat_writer_select(writer, instance, core, from, 0);
  sts_dat_writer_add(writer, time, "sched_switch", fields);
}

static void add_message(StsDatWriter *writer, guint64 time, const char *text) {
  g_autofree char *fields = g_strdup_printf("ip=w:0,buf=t:%s\n", text);

  sts_dat_writer_add(writer, time, "print", fields);
}

/* Thread 10 fails to read a file and waits twice: for thread 11 on the other core, and for an interrupt. */
static StsDatWriter *write_story(const StsDatFlavor *flavor) {
  StsDatWriter *writer = sts_dat_writer_new(flavor);

  add_switch(writer, 1000, 0, 1, 0, 11);
  add_switch(writer, 1000, 0, 0, 0, 10);
  sts_dat_writer_select(writer, 0, 0, 10, 0);
  add_message(writer, 1100, "B|10|Frame");
  sts_dat_writer_add(writer, 1200, "sys_enter_openat", "__syscall_nr=4:0,dfd=w:-100,filename=w:0,flags=w:0");
  sts_dat_writer_add(writer, 1210, "vfs_getname", "__probe_ip=w:0,pathname=l:/assets/größe.bin");
  sts_dat_writer_add(writer, 1220, "sys_exit_openat", "__syscall_nr=4:0,ret=w:3");
  for (guint64 i = 0; i < 2; i++) {
    sts_dat_writer_add(writer, 1300 + 100 * i, "sys_enter_read", "__syscall_nr=4:0,fd=w:3,buf=w:0,count=w:9");
    sts_dat_writer_add(writer, 1350 + 100 * i, "sys_exit_read",
                       i ? "__syscall_nr=4:0,ret=w:-5" : "__syscall_nr=4:0,ret=w:9");
  }
  sts_dat_writer_add(writer, 1500, "block_rq_issue", "dev=4:0x800010,sector=8:64,nr_sector=4:8,rwbs=c:WS");
  add_switch(writer, 2000, 0, 0, 10, 0);
  sts_dat_writer_add(writer, 2001, "kernel_stack", "size=4:2,caller=a:0xc0001004 0xc0002020 0xc0003004");
  sts_dat_writer_select(writer, 0, 1, 11, 0);
  sts_dat_writer_add(writer, 2500, "sched_waking", "comm=c:T10,pid=4:10,prio=4:120");
  add_switch(writer, 3000, 0, 0, 0, 10);
  add_switch(writer, 4000, 0, 0, 10, 0);
  sts_dat_writer_add(writer, 4001, "kernel_stack", "size=4:2,caller=a:0xc0001004 0xc0003004 0");
  sts_dat_writer_select(writer, 0, 1, 11, HARD_INTERRUPT);
  sts_dat_writer_add(writer, 4400, "block_rq_complete", "dev=4:0x800010,sector=8:64,nr_sector=4:8,rwbs=c:WS");
  sts_dat_writer_add(writer, 4500, "sched_waking", "comm=c:T10,pid=4:10,prio=4:120");
  add_switch(writer, 5000, 0, 0, 0, 10);
  sts_dat_writer_select(writer, 0, 0, 10, 0);
  add_message(writer, 6000, "E|10");
  return writer;
}

static void test_story(gconstpointer flavor) {
  g_autoptr(StsDatWriter) writer = write_story(flavor);
  g_autoptr(StsCapture) capture = load(writer);

  g_assert_cmpstr(capture->format, ==, "trace-dat");
  assert_no_warnings(capture);
  assert_list(capture, STALLS, "thread start_ns duration_ns readied_by.tid readied_by.interrupt stack",
              "T10 2000 1000 11 false schedule;futex_wait|T10 4000 1000 null true schedule;ext4_sync_file");
  assert_list(capture, MARKERS, "name duration_ns stalled_ns", "Frame 4900 2000");
  assert_list(capture, FILE_OPERATIONS, "path duration_ns bytes",
              "/assets/größe.bin 50 9|/assets/größe.bin 50 null");
  assert_list(capture, DISK_REQUESTS, "device duration_ns bytes direction", "8:16 2900 4096 write");
}

/* The caller is an address in the file's own kallsyms. */
static void test_blocked_reason(gconstpointer flavor) {
  g_autoptr(StsDatWriter) writer = sts_dat_writer_new(flavor);

  add_switch(writer, 1000, 0, 0, 0, 10);
  sts_dat_writer_select(writer, 0, 0, 10, 0);
  sts_dat_writer_add(writer, 2000, "sched_switch",
                     "prev_comm=c:T10,prev_pid=4:10,prev_prio=4:120,prev_state=w:2,"
                     "next_comm=c:T11,next_pid=4:11,next_prio=4:120");
  sts_dat_writer_select(writer, 0, 0, 11, 0);
  sts_dat_writer_add(writer, 2500, "sched_waking", "comm=c:T10,pid=4:10,prio=4:120");
  sts_dat_writer_add(writer, 2501, "sched_blocked_reason", "pid=4:10,caller=w:0xc0003004,io_wait=1:1");
  sts_dat_writer_add(writer, 2600, "cpu_idle", "state=4:1");
  add_switch(writer, 3000, 0, 0, 11, 10);
  g_autoptr(StsCapture) capture = load(writer);
  assert_list(capture, STALLS, "thread stack", "T10 ext4_sync_file|T11 ");
  g_assert_true(sts_test_has_warning(capture, "passed over: cpu_idle (1)."));
}

static void test_entry_kinds(gconstpointer flavor) {
  g_autoptr(StsDatWriter) writer = sts_dat_writer_new(flavor);
  g_autofree char *long_text = g_strnfill(150, 'x');
  g_autofree char *expected = g_strdup_printf("5 a|9000000000 b|9000000020 c|70000000003 %s", long_text);

  sts_dat_writer_select(writer, 0, 1, 12, 0);
  add_message(writer, 5, "a");
  add_message(writer, 9000000000, "b");
  sts_dat_writer_add_discarded(writer, 9000000010);
  sts_dat_writer_add_unknown(writer, 9000000015);
  add_message(writer, 9000000020, "c");
  sts_dat_writer_add_absolute_time(writer, 70000000000);
  add_message(writer, 70000000003, long_text);
  g_autoptr(StsCapture) capture = load(writer);
  assert_list(capture, MARKERS, "start_ns name", expected);
  assert_list(capture, THREADS, "tid name", "12 Saved name");
  g_assert_cmpuint(capture->warnings->len, ==, 1);
  g_assert_true(sts_test_has_warning(capture, "1 record of an unknown kind"));
}

static void test_instances(gconstpointer flavor) {
  g_autoptr(StsDatWriter) writer = sts_dat_writer_new(flavor);

  for (guint64 i = 0; i < 3; i++) {
    add_switch(writer, 1000 * i, 0, 0, i % 2 ? 10 : 0, i % 2 ? 0 : 10);
    add_switch(writer, 1000 * i + 7, 1, 0, i % 2 ? 10 : 0, i % 2 ? 0 : 10);
  }
  sts_dat_writer_select(writer, 1, 1, 11, 0);
  sts_dat_writer_add(writer, 1500, "sched_waking", "comm=c:T10,pid=4:10,prio=4:120");
  sts_dat_writer_set_clock(writer, 1, "boot");
  g_autoptr(StsCapture) capture = load(writer);
  g_assert_cmpuint(capture->counts.context_switches, ==, 3);
  assert_list(capture, STALLS, "start_ns duration_ns readied_by.name", "1000 1000 Worker 1");
  g_assert_cmpuint(capture->warnings->len, ==, 1);
  g_assert_true(sts_test_has_warning(capture, "different clocks, mono and boot"));
}

static void test_losses(gconstpointer flavor) {
  g_autoptr(StsDatWriter) writer = sts_dat_writer_new(flavor);

  sts_dat_writer_lose(writer, 70);
  add_switch(writer, 1000, 0, 0, 10, 0);
  sts_dat_writer_lose(writer, 5);
  add_switch(writer, 2000, 0, 0, 0, 10);
  add_switch(writer, 3000, 0, 0, 10, 0);
  add_switch(writer, 4000, 0, 0, 0, 10);
  sts_dat_writer_lose(writer, 0);
  add_switch(writer, 5000, 0, 0, 0, 11);
  g_autoptr(StsCapture) capture = load(writer);
  assert_list(capture, STALLS, "start_ns duration_ns", "3000 1000");
  g_assert_true(sts_test_has_warning(capture, "70 events were overwritten"));
  g_assert_true(sts_test_has_warning(capture, "5 events were lost"));
  g_assert_true(sts_test_has_warning(capture, "lost in 1 place"));
}

static void test_clocks(gconstpointer flavor) {
  g_autoptr(StsDatWriter) ticking = write_story(flavor);
  g_autoptr(StsDatWriter) scaled = sts_dat_writer_new(flavor);

  sts_dat_writer_set_clock(ticking, 0, "x86-tsc");
  assert_writer_refused(ticking, "counts ticks");

  sts_dat_writer_set_clock(scaled, 0, "x86-tsc");
  sts_dat_writer_set_tick_rate(scaled, 1U << 28, 30);
  sts_dat_writer_add_option(scaled, OPTION_DATE, "0x10");
  sts_dat_writer_add_option(scaled, OPTION_OFFSET, "-1");
  sts_dat_writer_add_option(scaled, 999, "an option of the future");
  add_message(scaled, 4000000000000, "a");
  g_autoptr(StsCapture) capture = load(scaled);
  assert_list(capture, MARKERS, "start_ns", "1000000015999");
}

static void test_latency_text(gconstpointer flavor) {
  g_autoptr(StsDatWriter) writer = sts_dat_writer_new(flavor);

  sts_dat_writer_set_latency_text(writer,
                                  "# tracer: wakeup\n  Main-10  0d..1.  25us : tracing_mark_write: hello\n");
  g_autoptr(StsCapture) capture = load(writer);
  assert_list(capture, MARKERS, "start_ns name", "25000 hello");
}

static void test_mangled(gconstpointer flavor) {
  g_autoptr(StsDatWriter) writer = write_story(flavor);
  g_autoptr(GBytes) bytes = sts_dat_writer_finish(writer);

  sts_test_mangle(bytes, 4, 60);
}

/* No cut goes unmentioned, and no stall is shown whole if the core that ended it is missing. */
static void test_cuts(gconstpointer flavor) {
  g_autoptr(StsDatWriter) writer = write_story(flavor);
  g_autoptr(GBytes) bytes = sts_dat_writer_finish(writer);
  guint n_opened = 0;

  for (gsize length = 11; length < g_bytes_get_size(bytes); length += 97) {
    g_autoptr(GError) error = NULL;
    g_autoptr(StsCapture) capture = sts_test_try_load(g_bytes_get_data(bytes, NULL), (gssize)length, &error);
    g_assert_true(capture ? sts_test_has_warning(capture, "cut off")
                          : strstr(error->message, "cut off") != NULL);
    if (capture)
      g_assert_null(
          strstr(sts_test_list(capture, STS_ITEMS_STALLS, "duration_ns readied_by.time_ns"), "1000 null"));
    n_opened += capture != NULL;
  }
  if (((const StsDatFlavor *)flavor)->version == 6)
    g_assert_cmpuint(n_opened, >, 5);
}

static void test_user_stack(void) {
  g_autoptr(StsDatWriter) writer = sts_dat_writer_new(&flavors[3]);

  sts_dat_writer_add_option(writer, OPTION_PROCESS_MAPS,
                            "9 2 app\n5000 6000 /missing/app\n6000 8000 /missing/app\n");
  add_switch(writer, 1000, 0, 0, 10, 0);
  sts_dat_writer_add(writer, 1001, "kernel_stack", "size=4:1,caller=a:0xc0001004");
  sts_dat_writer_add(writer, 1002, "user_stack", "tgid=4:9,caller=a:0x6010 0 0x7000");
  add_switch(writer, 2000, 0, 0, 0, 10);
  g_autoptr(StsCapture) capture = load(writer);
  assert_list(capture, STALLS, "stack", "schedule;app+0x1010");
}

static void test_unsupported(void) {
  g_autoptr(StsDatWriter) future = write_story(&(StsDatFlavor){8, "none", FALSE, 8});
  g_autoptr(StsDatWriter) packed = write_story(&(StsDatFlavor){7, "lz4", FALSE, 8});
  g_autoptr(StsDatWriter) empty = sts_dat_writer_new(&flavors[3]);

  assert_writer_refused(future, "version 8");
  assert_writer_refused(packed, "“lz4”");
  assert_writer_refused(empty, "no events");
}

/* fsync is 82 on arm64 and 74 on x86-64, and neither call gives the numbering away. */
static void test_raw_calls(void) {
  static const char *const cases[][2] = {
      {"Linux a 6.1 aarch64", "fsync 10"}, {"Linux a 6.1 x86_64", "fsync 20"}, {"Linux a 6.1 s390x", ""}};

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsDatWriter) writer = sts_dat_writer_new(&flavors[2]);
    sts_dat_writer_add_option(writer, OPTION_UNAME, cases[i][0]);
    sts_dat_writer_add(writer, 100, "sys_enter", "id=w:82,args=a:3 0 0 0 0 0");
    sts_dat_writer_add(writer, 110, "sys_exit", "id=w:82,ret=w:0");
    sts_dat_writer_add(writer, 200, "sys_enter", "id=w:74,args=a:3 0 0 0 0 0");
    sts_dat_writer_add(writer, 220, "sys_exit", "id=w:74,ret=w:-5");
    g_autoptr(StsCapture) capture = load(writer);
    assert_list(capture, FILE_OPERATIONS, "call duration_ns", cases[i][1]);
    g_assert_cmpint(sts_test_has_warning(capture, "2 raw system calls"), ==, i == 2);
  }
}

static void test_drivers(void) {
  static const char *const records[][2] = {
      {"adreno_cmdbatch_queued", "id=4:3,timestamp=4:0x80000001"},
      {"adreno_cmdbatch_submitted", "id=4:3,timestamp=4:0x80000001"},
      {"adreno_cmdbatch_retired", "id=4:3,timestamp=4:0x80000001"},
      {"msm_gpu_submit_flush", "pid=4:10,id=4:7,ringid=4:2,seqno=4:9"},
      {"msm_gpu_submit_retired", "pid=4:10,id=4:7,ringid=4:2,seqno=4:9"},
      {"i915_request_in", "dev=4:0,ctx=8:5,class=2:2,instance=2:1,seqno=4:8"},
      {"dma_fence_signaled", "timeline=l:signaled,context=4:5,seqno=4:8"},
      {"drm_sched_job_run", "name=r:gfx,fence_context=8:5,fence_seqno=8:8"},
      {"drm_sched_job_done", "fence_context=8:5,fence_seqno=8:8"},
      {"drm_run_job", "fence=w:0x1000,name=w:0xabc0"},
      {"drm_sched_process_job", "fence=w:0x1000"},
      {"tracing_mark_write", "pid=4:10,trace_name=l:commit,trace_begin=1:1"},
      {"tracing_mark_write", "pid=4:10,trace_name=l:commit,trace_begin=1:0"},
      {"f2fs_dataread_start", "pathbuf=l:/data/a.db,bytes=4:4096"},
      {"f2fs_dataread_end", "ino=w:4,bytes=4:100"},
      {"ext4_da_write_begin", "dev=4:0x800001,ino=w:12,len=4:512"},
      {"ext4_da_write_end", "dev=4:0x800001,ino=w:12,len=4:512,copied=4:500"},
  };
  g_autoptr(StsDatWriter) writer = sts_dat_writer_new(&flavors[5]);

  for (gsize i = 0; i < G_N_ELEMENTS(records); i++)
    sts_dat_writer_add(writer, 10 * i, records[i][0], records[i][1]);
  g_autoptr(StsCapture) capture = load(writer);
  assert_no_warnings(capture);
  assert_list(capture, GPU_PACKETS, "engine start_ns duration_ns queued_ns",
              "kgsl-3d0 10 10 10|ring2 30 10 null|vcs1 50 10 null|gfx 70 10 null|abc0 90 10 null");
  assert_list(capture, MARKERS, "name duration_ns", "commit 10");
  assert_list(capture, FILE_OPERATIONS, "path direction bytes",
              "/data/a.db read 100|inode 12 on 8:1 write 500");
}

/* The report has no flags, so it cannot tell who readied a thread. */
static void test_same_as_report(void) {
  static const char *const fields[] = {
      [STS_ITEMS_SWITCHES] = "time_ns core from.tid from.name from.priority to.tid to.name to.priority",
      [STS_ITEMS_STALLS] = "tid thread start_ns duration_ns ready_ns readied_by.time_ns open",
      [STS_ITEMS_MARKERS] = "tid name start_ns duration_ns execution_ns stalled_ns kind",
      [STS_ITEMS_FILE_OPERATIONS] = "tid start_ns duration_ns call bytes path",
      [STS_ITEMS_DISK_REQUESTS] = "start_ns duration_ns device direction bytes",
      [STS_ITEMS_THREADS] = "tid pid name kind execution_ns stalled_ns",
  };
  g_autoptr(StsCapture) binary = sts_test_load(DATA "frames-without-kallsyms.trace.dat.xz");
  g_autoptr(StsCapture) text = sts_test_load("tests/data/frames.report.txt.xz");

  assert_no_warnings(binary);
  g_assert_cmpuint(binary->counts.context_switches, ==, 1319);
  for (StsItemType type = 0; type < G_N_ELEMENTS(fields); type++)
    if (fields[type])
      g_assert_cmpstr(sts_test_list(binary, type, fields[type]), ==, sts_test_list(text, type, fields[type]));
}

static void test_mangled_recording(void) {
  g_autoptr(GBytes) bytes = sts_test_read(DATA "frames-without-kallsyms.trace.dat.xz");

  sts_test_mangle(bytes, 5, 12);
}

static void add_for_each_flavor(const char *name, GTestDataFunc test) {
  for (const StsDatFlavor *flavor = flavors; flavor < flavors + G_N_ELEMENTS(flavors); flavor++) {
    g_autofree char *path =
        g_strdup_printf("/trace-dat/%s/v%u-%s-%s-%u", name, flavor->version, flavor->compression,
                        flavor->big_endian ? "be" : "le", 8 * flavor->word_size);
    g_test_add_data_func(path, flavor, test);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  add_for_each_flavor("story", test_story);
  add_for_each_flavor("blocked-reason", test_blocked_reason);
  add_for_each_flavor("entry-kinds", test_entry_kinds);
  add_for_each_flavor("instances", test_instances);
  add_for_each_flavor("losses", test_losses);
  add_for_each_flavor("clocks", test_clocks);
  add_for_each_flavor("latency-text", test_latency_text);
  add_for_each_flavor("cuts", test_cuts);
  add_for_each_flavor("mangled", test_mangled);
  g_test_add_func("/trace-dat/user-stack", test_user_stack);
  g_test_add_func("/trace-dat/unsupported", test_unsupported);
  g_test_add_func("/trace-dat/raw-calls", test_raw_calls);
  g_test_add_func("/trace-dat/drivers", test_drivers);
  g_test_add_func("/trace-dat/same-as-report", test_same_as_report);
  g_test_add_func("/trace-dat/mangled/recording", test_mangled_recording);
  return g_test_run();
}
