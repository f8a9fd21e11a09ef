/* Small perf.data files, each with one story. */
#include <zstd.h>

#include "perf-writer.h"
#include "scene-support.h"

#define USER PERF_CONTEXT_USER
#define CHAIN(...) ((const guint64[]){__VA_ARGS__, 0})
#define OUT PERF_RECORD_MISC_SWITCH_OUT

enum { ASLEEP = 1 };

/* Core 1's buffer is emptied after core 0's, so a sample comes before the mapping that it needs. Later a
 * child execs, in the round after a sample that is newer. */
static Writer *write_family(gboolean big_endian) {
  Writer *writer = writer_new(big_endian);

  writer_name(writer, (Place){0, 0, 10, 10}, 0, "shell");
  writer_sample(writer, WRITER_CLOCK, (Place){200, 0, 10, 10}, CHAIN(USER, 0x1010, 0x1021));
  writer_map(writer, (Place){100, 1, 10, 10}, 0x1000, "/none/shell");
  writer_end_round(writer);
  writer_record(writer, PERF_RECORD_FORK, 0, (Place){300, 0, 10, 10}, "44448", N(11), N(10), N(11), N(10),
                N(300));
  writer_sample(writer, WRITER_CLOCK, (Place){400, 0, 11, 11}, CHAIN(USER, 0x1030));
  writer_sample(writer, WRITER_CLOCK, (Place){700, 0, 11, 11}, CHAIN(USER, 0x1030, 0x5041));
  writer_end_round(writer);
  writer_name(writer, (Place){500, 1, 11, 11}, PERF_RECORD_MISC_COMM_EXEC, "game");
  writer_map(writer, (Place){600, 1, 11, 11}, 0x5000, "/none/game");
  writer_switch(writer, (Place){800, 0, 11, 11}, 11, ASLEEP, 0);
  writer_switch(writer, (Place){950, 0, 0, 0}, 0, 0, 11);
  return writer;
}

static void check_family(GBytes *bytes) {
  g_autoptr(StsCapture) capture = load_bytes(bytes, NULL);

  g_assert_cmpstr(capture->format, ==, "perf-data");
  g_assert_cmpstr(capture->warnings->len ? capture->warnings->pdata[0] : "", ==, "");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "tid stack"), ==,
                  "10 shell+0x10;shell+0x20|11 shell+0x30|11 [unknown];game+0x40");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "tid start_ns duration_ns"), ==, "11 800 150");
  g_assert_cmpint(sts_test_thread(capture, "shell")->pid, ==, 10);
  g_assert_cmpint(sts_test_thread(capture, "new")->lifetime.start, ==, 300);
  g_assert_cmpuint(capture->stacks.modules->len, ==, 2);
}

static void test_shapes(void) {
  for (gboolean big_endian = FALSE; big_endian <= TRUE; big_endian++) {
    g_autoptr(Writer) writer = write_family(big_endian);
    check_family(writer_to_file(writer));
    check_family(writer_to_pipe(writer));
  }
}

static void test_compressed(void) {
  g_autoptr(Writer) plain = write_family(FALSE);
  guint8 packed[2048];
  gsize size = ZSTD_compress(packed, sizeof packed, plain->records->data, plain->records->len, 1);

  for (guint32 type = 81; type <= 83; type += 2) {
    g_autoptr(Writer) writer = writer_new(FALSE);
    for (gsize at = 0; at < size; at += 7) {
      g_autoptr(GByteArray) body = g_byte_array_new();
      writer_put(writer, body, type == 83 ? "8" : "", N(MIN(7, size - at)));
      g_byte_array_append(body, packed + at, MIN(7, size - at));
      writer_put(writer, body, type == 83 ? "1" : "", N(0xff));
      writer_bytes_record(writer, type, body->data, body->len);
    }
    check_family(writer_to_file(writer));
  }
}

/* Far more than a block of the source, and than the importer's window. */
static void test_long_pipe(void) {
  enum { N_ROUNDS = 2, PER_CORE = 20000 };
  g_autoptr(Writer) writer = writer_new(FALSE);

  for (guint64 round = 0; round < N_ROUNDS; round++) {
    for (guint32 core = 0; core < 2; core++)
      for (guint64 i = 0; i < PER_CORE; i++)
        writer_sample(writer, WRITER_CLOCK, (Place){1 + 2 * (round * PER_CORE + i) + core, core, 5, 5},
                      CHAIN(USER));
    writer_end_round(writer);
  }
  g_autoptr(StsCapture) capture = load_bytes(writer_to_pipe(writer), NULL);
  g_assert_cmpuint(capture->counts.samples, ==, 2 * N_ROUNDS * PER_CORE);
  for (guint32 row = 0; row < capture->counts.samples; row++)
    g_assert_cmpint(capture->samples.time[row], ==, row + 1);
}

static void write_exit(Writer *writer, Place place) {
  writer_record(writer, PERF_RECORD_EXIT, 0, place, "44448", N(place.pid), N(1), N(place.tid), N(1),
                place.time);
}

static void test_thread_switches(void) {
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_map(writer, (Place){0, 0, 7, 7}, 0x1000, "/none/game");
  writer_record(writer, PERF_RECORD_SWITCH, 0, (Place){100, 0, 7, 7}, "");
  writer_sample(writer, WRITER_SWITCHES, (Place){199, 0, 7, 7}, CHAIN(USER, 0x1010));
  writer_record(writer, PERF_RECORD_SWITCH, OUT, (Place){200, 0, 7, 7}, "");
  writer_record(writer, PERF_RECORD_SWITCH, 0, (Place){500, 1, 7, 7}, "");
  writer_record(writer, PERF_RECORD_SWITCH, OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT, (Place){600, 1, 7, 7},
                "");
  writer_record(writer, PERF_RECORD_SWITCH, 0, (Place){650, 1, 7, 7}, "");
  write_exit(writer, (Place){700, 1, 7, 7});
  writer_sample(writer, WRITER_CLOCK, (Place){2000, 0, 8, 8}, CHAIN(USER));

  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "duration_ns category stack"), ==,
                  "300 unknown game+0x10|50 preemption ");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "tid execution_ns"), ==, "7 250|8 0");
}

static void test_core_switches(void) {
  static const struct {
    guint64 time;
    gint32 from, to;
  } switches[] = {{100, 0, 7}, {200, 7, 8}, {500, 8, 7}, {600, 7, 8}, {650, 8, 7}, {700, -1, 8}, {900, 8, 0}};
  g_autoptr(Writer) writer = writer_new(FALSE);

  write_exit(writer, (Place){590, 0, 7, 7});
  for (gsize i = 0; i < G_N_ELEMENTS(switches); i++) {
    gint32 from = switches[i].from, to = switches[i].to;
    writer_record(writer, PERF_RECORD_SWITCH_CPU_WIDE, OUT, (Place){switches[i].time, 0, from, from}, "44",
                  N(to), N(to));
    writer_record(writer, PERF_RECORD_SWITCH_CPU_WIDE, 0, (Place){switches[i].time + 1, 0, to, to}, "44",
                  N(from), N(from));
  }
  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "tid execution_ns stalled_ns"), ==,
                  "7 250 350|8 550 150");
}

/* One program's sched_switch events tell when it leaves a core, and only its switch records when it is back.
 */
static void test_both_kinds_of_switch(void) {
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_record(writer, PERF_RECORD_SWITCH, 0, (Place){100, 0, 7, 7}, "");
  writer_switch(writer, (Place){200, 0, 7, 7}, 7, ASLEEP, 0);
  writer_record(writer, PERF_RECORD_SWITCH, OUT, (Place){201, 0, 7, 7}, "");
  writer_record(writer, PERF_RECORD_SWITCH, 0, (Place){500, 0, 7, 7}, "");
  write_exit(writer, (Place){700, 0, 7, 7});

  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "tid execution_ns stalled_ns"), ==, "7 300 300");
}

/* perf moves to each core in turn to stop recording it. */
static void test_cores_stop_in_turn(void) {
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_switch(writer, (Place){100, 0, 0, 0}, 0, 0, 7);
  writer_switch(writer, (Place){200, 1, 0, 0}, 0, 0, 7);
  g_autoptr(StsCapture) stopped = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpuint(stopped->warnings->len, ==, 0);

  writer_switch(writer, (Place){300, 0, 0, 0}, 0, 0, 8);
  g_autoptr(StsCapture) damaged = load_bytes(writer_to_file(writer), NULL);
  g_assert_true(sts_test_has_warning(damaged, "missing in 1 place"));
}

static void test_pid_namespace(void) {
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_switch(writer, (Place){100, 0, 0, 0}, 900, ASLEEP, 4007);
  writer_switch(writer, (Place){200, 0, 7, 7}, 4007, ASLEEP, 900);
  writer_switch(writer, (Place){300, 0, 0, 0}, 900, ASLEEP, 4007);
  writer_sample(writer, WRITER_CLOCK, (Place){400, 0, 7, 7}, CHAIN(USER));

  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "tid pid"), ==, "900 null|4007 4007");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "tid"), ==, "4007");
}

/* As in a recording of one program, whose samples and records come before its first tracepoint. */
static void test_pid_namespace_proved_late(void) {
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_sample(writer, WRITER_CLOCK, (Place){100, 0, 7, 7}, CHAIN(USER));
  writer_name(writer, (Place){150, 1, 7, 8}, 0, "worker");
  writer_sample(writer, WRITER_CLOCK, (Place){200, 1, 7, 8}, CHAIN(USER));
  writer_switch(writer, (Place){300, 0, 7, 7}, 4007, ASLEEP, 0);
  writer_switch(writer, (Place){400, 1, 7, 8}, 4008, ASLEEP, 0);

  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "tid pid"), ==, "4007 4007|4008 4007");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "tid"), ==, "4007|4008");
}

static void test_unused_switch_stacks(void) {
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_sample(writer, WRITER_SWITCHES, (Place){100, 0, 7, 7}, CHAIN(USER));
  writer_sample(writer, WRITER_SWITCHES, (Place){200, 0, 7, 7}, CHAIN(USER));

  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "tid"), ==, "");
  g_assert_true(sts_test_has_warning(capture, "context-switches (2)"));
}

static void write_mapping(Writer *writer, const StsMapping *mapping) {
  guint64 id[20] = {0};

  for (gsize i = 0; mapping->build_id && i < G_N_ELEMENTS(id); i++)
    id[i / 4] |= N(g_ascii_xdigit_value(mapping->build_id[2 * i]) << 4 |
                   g_ascii_xdigit_value(mapping->build_id[2 * i + 1]))
                 << i % 4 * 8;
  Place place = {0, 0, SCENE_PID, SCENE_PID};
  if (mapping->build_id)
    writer_record(writer, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID, place,
                  "4488844444444S", N(SCENE_PID), N(SCENE_PID), mapping->start, mapping->size,
                  mapping->offset, N(20), id[0], id[1], id[2], id[3], id[4], N(5), N(2), mapping->path);
  else
    writer_record(writer, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, place, "4488888844S", N(SCENE_PID),
                  N(SCENE_PID), mapping->start, mapping->size, mapping->offset, N(0), mapping->inode, N(0),
                  N(5), N(2), mapping->path);
}

static void test_snapshot(void) {
  const Scene *scene = scene_get();
  const guint64 *r = scene->snapshot.registers.values;
  const guint64 registers[] = {
      r[0], r[3], r[2],  r[1],  r[4],  r[5],  r[6],  r[7], scene->snapshot.registers.pc, 0, 0, 0,
      r[8], r[9], r[10], r[11], r[12], r[13], r[14], r[15]};
  g_autoptr(Writer) writer = writer_new(FALSE);

  if (!scene->has_snapshot) {
    g_test_skip("The test cannot take a snapshot on this processor");
    return;
  }
  scene_install("scene.so", "scene/scene.so");
  write_mapping(writer, &scene->mapping);
  write_mapping(writer, &scene->own_mapping);
  writer_snapshot(writer, (Place){100, 0, SCENE_PID, SCENE_PID}, registers, scene->snapshot.stack, 1024);
  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), home_path("scene"));
  g_assert_true(g_pattern_match_simple("take_snapshot;report*;draw_sprite;draw_level;scene_play",
                                       sts_test_list(capture, STS_ITEMS_SAMPLES, "stack")));
  g_assert_true(sts_test_has_warning(capture, "1 stack is deeper than its snapshot"));

  writer_put(writer, writer_feature(writer, 6), "4S", N(8), "riscv64");
  g_autoptr(StsCapture) foreign = load_bytes(writer_to_file(writer), home_path("scene"));
  g_assert_true(sts_test_has_warning(foreign, "1 stack snapshot was not unwound"));
}

static void test_simpleperf(void) {
  static const char file[] = "\x0a\x0e/system/lib.so\x10\x02\x18\x80\x40"
                             "\x22\x0b\x08\x90\x40\x10\x10\x1a\x04poll\x32\x02\x08\x20";
  static const char kallsyms[] = "\x01\x80\0\0\0\0\x28\0\x1c\0\0\0ffffff8000000100 T schedule\n";
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_put(writer, writer_feature(writer, 129), "ss", "trace_offcpu", "true");
  writer_put(writer, writer_feature(writer, 132), "4", N(sizeof file - 1));
  g_byte_array_append(writer_feature(writer, 132), (const guint8 *)file, sizeof file - 1);
  writer_put(writer, writer_feature(writer, 128), "4s48484s4", N(52), "/app/a.dex", N(3), N(0), N(1), N(0x40),
             N(8), "Main.run", N(0));
  writer_bytes_record(writer, 32772, kallsyms, 10);
  writer_bytes_record(writer, 32772, kallsyms + 10, sizeof kallsyms - 11);
  writer_record(writer, 32773, 0, (Place){0}, "");
  writer_map(writer, (Place){0, 0, 7, 7}, 0x1000, "/system/lib.so");
  writer_map(writer, (Place){0, 0, 7, 7}, 0x3000, "/app/a.dex");
  writer_sample(writer, WRITER_CLOCK, (Place){100, 0, 7, 7},
                CHAIN(PERF_CONTEXT_KERNEL, 0xffffff8000000110, USER, 0x1030, 0x3040));

  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "stack"), ==, "schedule;poll;Main.run");
  g_autoptr(GBytes) sample = writer_to_file(writer);
  sts_test_mangle(sample, 5, 400);
}

static void test_stripped_start(void) {
  g_autoptr(Writer) writer = writer_new(FALSE);

  writer_map(writer, (Place){100, 0, 10, 10}, 0x1000, "/none/game");
  writer_map(writer, (Place){100, 0, 10, 10}, 0x5000, "/none/libc.so.6");
  writer_sample(writer, WRITER_CLOCK, (Place){200, 0, 10, 10}, CHAIN(USER, 0x1010, 0x1021, 0x5041));
  g_autoptr(StsCapture) capture = load_bytes(writer_to_file(writer), NULL);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "start_function"), ==, "game+0x20");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/perf-records/shapes", test_shapes);
  g_test_add_func("/perf-records/compressed", test_compressed);
  g_test_add_func("/perf-records/long-pipe", test_long_pipe);
  g_test_add_func("/perf-records/switches/of-threads", test_thread_switches);
  g_test_add_func("/perf-records/switches/of-cores", test_core_switches);
  g_test_add_func("/perf-records/switches/both-kinds", test_both_kinds_of_switch);
  g_test_add_func("/perf-records/switches/cores-stop-in-turn", test_cores_stop_in_turn);
  g_test_add_func("/perf-records/pid-namespace", test_pid_namespace);
  g_test_add_func("/perf-records/pid-namespace-proved-late", test_pid_namespace_proved_late);
  g_test_add_func("/perf-records/unused-switch-stacks", test_unused_switch_stacks);
  g_test_add_func("/perf-records/snapshot", test_snapshot);
  g_test_add_func("/perf-records/simpleperf", test_simpleperf);
  g_test_add_func("/perf-records/stripped-start", test_stripped_start);
  return g_test_run();
}
