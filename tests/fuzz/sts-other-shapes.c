/* Shapes in the other formats. */
#include "sts-journal.h"
#include "sts-shapes.h"
#include "wire-text.h"

enum { PID = 100, PAGE = 4096 };

static void put_json(GString *file, char phase, guint time, const char *name, guint number,
                     const char *rest) {
  g_string_append_printf(file,
                         "%c{\"ph\":\"%c\",\"pid\":1,\"tid\":1,\"ts\":%u,\"name\":\"%s%u\",\"id\":%u%s}\n",
                         file->len == 0 ? '[' : ',', phase, time, name, *name ? number : 0, number, rest);
}

/* Complete events that overlap and do not nest. */
static void staggered_spans(GString *file, guint n) {
  g_autofree char *duration = g_strdup_printf(",\"dur\":%u", n);

  for (guint i = 0; i < n; i++)
    put_json(file, 'X', i, "span ", i, duration);
}

/* Of one id, and ended in the order in which they began. */
static void crossed_async_spans(GString *file, guint n) {
  for (guint i = 0; i < 2 * n; i++)
    put_json(file, i < n ? 'b' : 'e', i, "job ", i < n ? i : i - n, ",\"id\":1,\"cat\":\"c\"");
}

/* All of which start and end within the innermost of as many spans. */
static void many_flows(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    put_json(file, 'B', i, "", i, "");
  for (guint i = 0; i < 2 * n; i++)
    put_json(file, i < n ? 's' : 'f', n + i, "", i % n, ",\"bp\":\"e\"");
  for (guint i = 0; i < n; i++)
    put_json(file, 'E', 3 * n + i, "", i, "");
}

static void many_arguments(GString *file, guint n) {
  g_autoptr(GString) arguments = g_string_new(",\"args\":{\"first\":0");

  for (guint i = 0; i < n; i++)
    g_string_append_printf(arguments, ",\"key %u\":%u", i, i);
  g_string_append_c(arguments, '}');
  for (guint i = 0; i < 3; i++)
    put_json(file, "BCE"[i], i, "", 0, arguments->str);
}

/* Stalls whose stacks are as deep as they may be, and all differ in their outermost frame. */
static void deep_stacks(GString *file, guint n) {
  enum { DEPTH = 4096 };

  for (guint i = 0; i <= 4 * n / DEPTH + 1; i++) {
    g_string_append_printf(file,
                           "t %u [000] 1.%06u: sched:sched_switch: prev_comm=t prev_pid=%u prev_prio=120 "
                           "prev_state=S ==> next_comm=t next_pid=%u next_prio=120\n",
                           PID + i % 2, i, PID + i % 2, PID + (i + 1) % 2);
    for (guint depth = 1; depth <= DEPTH; depth++)
      g_string_append_printf(file, "\t1000 f%u+0x1 (/bin/t)\n", depth < DEPTH ? depth : DEPTH + i);
    g_string_append_c(file, '\n');
  }
}

/* On a terminal, strace names no thread while there is only one. */
static void strace_survivors(GString *file, guint n) {
  for (guint i = 0; i < n; i++)
    g_string_append_printf(file, "[pid %u] 1.%06u getppid() = 1 <0.000000>\n[pid %u] 1.%06u +++ exited +++\n",
                           PID + i, 0, PID + i, 0);
  for (guint i = 0; i < n; i++)
    g_string_append(file, "2.000000 +++ exited +++\n");
}

static void systrace_blocks(GString *file, guint n) {
  g_string_append(file, "<html>");
  for (guint i = 0; i < n; i++)
    g_string_append_printf(
        file, "<script class=\"trace-data\">\nt-1 [000] 1.%06u: tracing_mark_write: a\n</script>",
        i % 1000000);
}

G_GNUC_PRINTF(2, 3) static void put_packet(GString *file, const char *format, ...) {
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(GString) packet = encode(text);
  put_bytes(file, 1, packet->str, packet->len);
}

static void track_chain(GString *file, guint n) {
  for (guint i = 1; i <= n; i++) {
    put_packet(file, "60{1:%u 5:%u 2:'track %u'}", i, i - 1, i);
    put_packet(file, "8:%u 10:%u 11{9:3 11:%u 23:'a'}", i, i, i);
  }
}

/* Ids that differ only in their highest bits, and are the same under a shift and an exclusive or. */
static void colliding_ids(GString *file, guint n) {
  for (guint64 i = 1; i <= n; i++) {
    guint64 id = i << (64 - g_bit_storage(n));
    put_packet(file, "8:%u 11{9:3 11:%" G_GINT64_FORMAT " 23:'a'}", (guint)i,
               (gint64)(id ^ id >> 29 ^ id >> 58));
  }
}

/* Every sample has the same stack, which is as deep as it may be; every event has the same long name. */
static void shared_giants(GString *file, guint n) {
  g_autoptr(GString) frames = g_string_new(NULL);
  g_autofree char *name = g_strnfill(10 * (gsize)n, 'a');

  for (guint i = 0; i < 4096; i++)
    g_string_append(frames, " 1");
  put_packet(file, "10:1 13:1 12{2{1:1 2:'%s'} 5{1:1 2:'%s'} 6{1:1 2:1} 7{1:1 2[%s]}}", name, name,
             frames->str);
  for (guint i = 1; i <= n; i++) {
    put_packet(file, "10:1 8:%u 66{1:0 2:%u 3:%u 4:1}", i, PID, PID);
    put_packet(file, "10:1 8:%u 11{9:3 10:1}", i);
  }
}

static void put_record(GString *file, gpointer record, gsize size, const char *rest) {
  static const StsJournalHeader header = {STS_JOURNAL_MAGIC, STS_JOURNAL_VERSION};

  if (file->len == 0)
    g_string_append_len(file, (const char *)&header, sizeof header);
  ((StsRecord *)record)->size = size + strlen(rest);
  g_string_append(g_string_append_len(file, record, (gssize)size), rest);
}

/* And a sample within it. */
static void put_mapping(GString *file, guint time, gint32 pid, guint64 page, const char *path) {
  StsMappingRecord mapping = {{.type = STS_RECORD_MAPPING, .tid = pid, .pid = pid}, page * PAGE, PAGE};
  StsSchedRecord sample = {{.type = STS_RECORD_SAMPLE, .tid = pid, .pid = pid, .time = time},
                           .ip = page * PAGE};

  put_record(file, &mapping, sizeof mapping, path);
  put_record(file, &sample, sizeof sample, "");
}

/* The kernel hands out addresses downward. */
static void falling_mappings(GString *file, guint n) {
  for (guint i = 0; i < 4 * n; i++)
    put_mapping(file, i, PID, 4 * n - i, "lib");
}

static void forks_with_mappings(GString *file, guint n) {
  for (gint32 i = 1; i <= (gint32)n; i++) {
    StsThreadRecord fork = {{.type = STS_RECORD_FORK, .tid = PID, .pid = PID, .time = i}, PID + i, PID + i};
    put_record(file, &fork, sizeof fork, "");
    put_mapping(file, i, PID, i, "lib");
  }
}

/* "aA" and "b " have the same g_str_hash(). */
static void colliding_paths(GString *file, guint n) {
  g_autoptr(GString) path = g_string_new(NULL);

  for (guint i = 0; i < n; i++) {
    g_string_truncate(path, 0);
    for (guint bit = 0; bit < 20; bit++)
      g_string_append(path, i >> bit & 1 ? "aA" : "b ");
    put_mapping(file, i, PID, 1, path->str);
  }
}

const StsShape sts_other_shapes[] = {
    {"staggered-spans", staggered_spans},
    {"crossed-async-spans", crossed_async_spans},
    {"many-flows", many_flows},
    {"many-arguments", many_arguments},
    {"deep-stacks", deep_stacks},
    {"strace-survivors", strace_survivors},
    {"systrace-blocks", systrace_blocks},
    {"track-chain", track_chain},
    {"colliding-ids", colliding_ids},
    {"shared-giants", shared_giants},
    {"falling-mappings", falling_mappings},
    {"forks-with-mappings", forks_with_mappings},
    {"colliding-paths", colliding_paths},
    {NULL},
};
