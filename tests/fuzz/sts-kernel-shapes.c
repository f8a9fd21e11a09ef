/* Shapes in ftrace's text. Times are microseconds, and thread ids start at FIRST. */
#include "sts-shapes.h"

enum { FIRST = 100, MAX_CORES = 8192 };

typedef struct {
  guint time, tid, core;
  guint pid; /* FIRST if it is 0 */
} Place;

G_GNUC_PRINTF(3, 4) static void put(GString *file, Place place, const char *format, ...) {
  va_list arguments;

  g_string_append_printf(file, "t%u-%u (%u) [%03u] d..2. %u.%06u: ", place.tid, place.tid,
                         place.pid ? place.pid : FIRST, place.core, 1 + place.time / 1000000,
                         place.time % 1000000);
  va_start(arguments, format);
  g_string_append_vprintf(file, format, arguments);
  va_end(arguments);
  g_string_append_c(file, '\n');
}

static void put_switch(GString *file, Place place, char state, guint to) {
  put(file, place,
      "sched_switch: prev_comm=t%u prev_pid=%u prev_prio=120 prev_state=%c ==> next_comm=t%u next_pid=%u "
      "next_prio=120",
      place.tid, place.tid, state, to, to);
}

static void put_waking(GString *file, Place place, guint woken) {
  put(file, place, "sched_waking: comm=t%u pid=%u prio=120 target_cpu=000", woken, woken);
}

static void put_handover(GString *file, Place place, guint to) {
  put_waking(file, place, to);
  place.time++;
  put_switch(file, place, 'S', to);
}

static void put_fork(GString *file, Place place, guint child) {
  put(file, place, "sched_process_fork: comm=t pid=%u child_comm=t child_pid=%u", place.tid, child);
}

static void put_open(GString *file, Place place, guint fd) {
  put(file, place, "sys_openat(dfd: ffffff9c, filename: 1000, flags: 2, mode: 0)");
  put(file, place, "vfs_getname: (do_filp_open+0x0/0x160) pathname=\"/data/%u\"", fd);
  put(file, place, "sys_openat -> 0x%x", fd);
}

static void many_threads(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    put_switch(file, (Place){i, FIRST + i}, 'S', FIRST + i + 1);
}

static void many_processes(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    put_switch(file, (Place){i, FIRST + i, .pid = FIRST + i}, 'S', FIRST + i + 1);
}

/* Each is ready through the turns of all the others. */
static void crowded_core(GString *file, guint n) {
  for (guint i = 0; i < 2 * n; i++)
    put_switch(file, (Place){i, FIRST + i % n}, 'R', FIRST + (i + 1) % n);
}

static void many_cores(GString *file, guint n) {
  for (guint i = 0; i < n; i++) {
    guint core = i % MAX_CORES, turn = i / MAX_CORES;
    put_switch(file, (Place){i, FIRST + 2 * core + turn % 2, core}, 'R', FIRST + 2 * core + (turn + 1) % 2);
  }
}

static void reversed_times(GString *file, guint n) {
  for (guint i = n; i > 0; i--)
    put_switch(file, (Place){i, FIRST + i % 2}, 'S', FIRST + (i + 1) % 2);
}

static void equal_times(GString *file, guint n) {
  put_switch(file, (Place){0, FIRST + 1}, 'S', FIRST);
  for (guint i = 0; i < n; i++) {
    put_waking(file, (Place){5, FIRST + i % 2}, FIRST + (i + 1) % 2);
    put_switch(file, (Place){5, FIRST + i % 2}, 'S', FIRST + (i + 1) % 2);
  }
  put_switch(file, (Place){9, FIRST + n % 2}, 'S', 0);
}

static void put_ping_pong(GString *file, guint start, guint n) {
  for (guint i = 0; i < 2 * n; i++)
    put_handover(file, (Place){start + 2 * i, FIRST + i % 2}, FIRST + (i + 1) % 2);
}

/* One thread waits through all that two others do. */
static void enormous_stall(GString *file, guint n) {
  put_switch(file, (Place){0, FIRST + 2}, 'S', FIRST);
  put_ping_pong(file, 1, n);
  put_handover(file, (Place){4 * n + 1, FIRST}, FIRST + 2);
}

/* As many threads do so. */
static void many_long_stalls(GString *file, guint n) {
  for (guint i = n; i > 0; i--)
    put_switch(file, (Place){n - i, FIRST + 1 + i}, 'S', i > 1 ? FIRST + i : FIRST);
  put_ping_pong(file, n, n);
  for (guint i = 0; i < n; i++)
    put_waking(file, (Place){5 * n + i, FIRST}, FIRST + 2 + i);
}

/* A ring of threads, each of which wakes the next, twice round. */
static void wake_cycle(GString *file, guint n) {
  for (guint i = 0; i < 2 * n; i++)
    put_handover(file, (Place){2 * i, FIRST + i % n}, FIRST + (i + 1) % n);
}

static void reused_id(GString *file, guint n) {
  for (guint i = 0; i < n; i++) {
    put_fork(file, (Place){3 * i, FIRST}, FIRST + 1);
    put_switch(file, (Place){3 * i + 1, FIRST}, 'S', FIRST + 1);
    put_switch(file, (Place){3 * i + 2, FIRST + 1}, 'X', FIRST);
  }
}

/* With a stall in the innermost for each of them. */
static void nested_spans(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    put(file, (Place){i, FIRST}, "tracing_mark_write: B|%u|level %u", FIRST, i % 1000);
  put_ping_pong(file, n, n / 2);
  for (guint i = 0; i < n; i++)
    put(file, (Place){3 * n + i, FIRST}, "tracing_mark_write: E|%u", FIRST);
}

/* One lane with as many levels as spans. */
static void overlapping_spans(GString *file, guint n) {
  for (guint i = 0; i < 2 * n; i++)
    put(file, (Place){i, FIRST}, "tracing_mark_write: %c|%u|job|%u", i < n ? 'S' : 'F', FIRST,
        i < n ? i : i - n);
}

static void many_counters(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    put(file, (Place){i, FIRST}, "tracing_mark_write: C|%u|counter %u|%u", FIRST, i, i);
}

static void put_request(GString *file, guint time, gboolean is_done, guint disk, guint sector) {
  if (is_done)
    put(file, (Place){time, FIRST + 1, 1}, "block_rq_complete: 259,%u R () %u + 8 [0]", disk, sector);
  else
    put(file, (Place){time, FIRST}, "block_rq_issue: 259,%u R 4096 () %u + 8 [t]", disk, sector);
}

/* All are in flight while their thread stalls again and again. */
static void deep_disk_queue(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    put_request(file, i, FALSE, 0, 8 * i);
  for (guint i = 0; i < n; i++) {
    put_switch(file, (Place){n + 3 * i, FIRST}, 'D', 0);
    put_request(file, n + 3 * i + 1, TRUE, 0, 8 * i);
    put_switch(file, (Place){n + 3 * i + 2, 0}, 'R', FIRST);
  }
}

static void one_sector(GString *file, guint n) {
  for (guint i = 0; i < 2 * n; i++)
    put_request(file, i, i >= n, 0, 8);
}

static void many_disks(GString *file, guint n) {
  for (guint i = 0; i < 2 * n; i++) {
    put_request(file, i, i % 2 == 1, i / 2, 8);
    put_switch(file, (Place){i, i % 2 ? 0 : FIRST}, i % 2 ? 'R' : 'D', i % 2 ? FIRST : 0);
  }
}

static void losses_in_flight(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    put_request(file, i, FALSE, 0, 8 * i);
  for (guint i = 0; i < n; i++) {
    g_string_append(file, "CPU:0 [LOST 1 EVENTS]\n");
    put_request(file, n + i, FALSE, 0, 8 * i);
  }
}

static void deep_gpu_queue(GString *file, guint n) {
  for (guint i = 0; i < 2 * n; i++)
    put(file, (Place){i, FIRST},
        "drm_sched_job_%s: dev=0000:03:00.0, fence=%u:1, ring=gfx, job count:0, hw job count:1, client_id:9",
        i < n ? "queue" : "run", i < n ? i : i - n);
  for (guint i = n; i > 0; i--)
    put(file, (Place){3 * n - i, FIRST}, "drm_sched_job_done: fence=%u:1 signaled", i - 1);
}

static void many_files(GString *file, guint n) {
  for (guint i = 0; i < n; i++) {
    put_open(file, (Place){2 * i, FIRST}, 3 + i);
    put(file, (Place){2 * i, FIRST}, "sys_read(fd: %x, buf: 1000, count: 10)", 3 + i);
    put(file, (Place){2 * i + 1, FIRST}, "sys_read -> 0x10");
  }
}

/* A server that keeps a descriptor for each child. */
static void forks_with_descriptors(GString *file, guint n) {
  for (guint i = 0; i < n; i++) {
    put_open(file, (Place){i, FIRST}, 3 + i);
    put_fork(file, (Place){i, FIRST}, FIRST + 1 + i);
  }
}

static void closed_ranges(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    put_open(file, (Place){i, FIRST}, 5 + i);
  for (guint i = 0; i < n; i++) {
    put(file, (Place){n + i, FIRST}, "sys_close_range(fd: 3, max_fd: 4, flags: 0)");
    put(file, (Place){n + i, FIRST}, "sys_close_range -> 0x0");
    put(file, (Place){n + i, FIRST}, "sched_process_exec: filename=/bin/t pid=%u old_pid=%u", FIRST, FIRST);
  }
}

const StsShape sts_kernel_shapes[] = {
    {"many-threads", many_threads},
    {"many-processes", many_processes},
    {"crowded-core", crowded_core},
    {"many-cores", many_cores},
    {"reversed-times", reversed_times},
    {"equal-times", equal_times},
    {"enormous-stall", enormous_stall},
    {"many-long-stalls", many_long_stalls},
    {"wake-cycle", wake_cycle},
    {"reused-id", reused_id},
    {"nested-spans", nested_spans},
    {"overlapping-spans", overlapping_spans},
    {"many-counters", many_counters},
    {"deep-disk-queue", deep_disk_queue},
    {"one-sector", one_sector},
    {"many-disks", many_disks},
    {"losses-in-flight", losses_in_flight},
    {"deep-gpu-queue", deep_gpu_queue},
    {"many-files", many_files},
    {"forks-with-descriptors", forks_with_descriptors},
    {"closed-ranges", closed_ranges},
    {NULL},
};
