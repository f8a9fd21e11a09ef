#include "sts-list-watch.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "sts-code-list.h"
#include "sts-code-mapping.h"
#include "sts-range-map.h"
#include "sts-runtime-switches.h"
#include "sts-stacks.h"

/* Most programs that generate code never write a map. */
#define TIME_BETWEEN_SEARCHES (100 * STS_MILLISECOND)

typedef struct {
  StsListWatch *watch;
  gint32 pid;
  const StsListSwitch *list_switch; /* or NULL */
  guint64 round, n_stacks;

  int fd; /* or -1 */
  StsCodeList *list;
  StsCodeListFormat format;
  guint64 looked_at, now; /* the ends of the time in which the newest lines were written; 0 at first */
  StsRangeMap listed;     /* of a perf map, each line's hash */
} Process;

struct _StsListWatch {
  StsProcessRoots *roots;
  StsLiveOutput *output;
  GHashTable *processes; /* by pid; those that generate code */
  guint64 round;
  GString *path;
};

static void close_list(Process *process) {
  if (process->fd >= 0)
    close(process->fd);
  process->fd = -1;
  g_clear_pointer(&process->list, sts_code_list_free);
  sts_range_map_clear(&process->listed);
}

static void process_free(gpointer process) {
  close_list(process);
  g_free(process);
}

StsListWatch *sts_list_watch_new(StsProcessRoots *roots, StsLiveOutput *output) {
  StsListWatch *self = g_new(StsListWatch, 1);

  *self = (StsListWatch){roots, output, g_hash_table_new_full(NULL, NULL, NULL, process_free), 1,
                         g_string_new(NULL)};
  return self;
}

void sts_list_watch_free(StsListWatch *self) {
  g_hash_table_unref(self->processes);
  g_string_free(self->path, TRUE);
  g_free(self);
}

static Process *ensure_process(StsListWatch *self, gint32 pid) {
  if (!g_hash_table_contains(self->processes, GINT_TO_POINTER(pid)))
    g_hash_table_insert(self->processes, GINT_TO_POINTER(pid),
                        g_memdup2(&(Process){self, pid, .fd = -1}, sizeof(Process)));
  return g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
}

void sts_list_watch_expect(StsListWatch *self, gint32 pid, const StsListSwitch *list_switch) {
  ensure_process(self, pid)->list_switch = list_switch;
}

/* A perf map has no times. Memory that a new line takes over has no name between the two looks. */
static void date_line(Process *process, StsCodeFact *fact) {
  g_autoptr(GBytes) frames = g_bytes_new_static(fact->frames, fact->frames_size);
  StsRangeEntry line = {fact->start, fact->start + fact->size, g_bytes_hash(frames)};
  const StsRangeEntry *old = sts_range_map_find_before(&process->listed, line.end - 1);
  gboolean is_reused = old && old->end > line.start &&
                       (old->start != line.start || old->end != line.end || old->number != line.number);

  sts_range_map_set(&process->listed, &line);
  if (process->looked_at == 0)
    return;
  /* All are dated from here on, since that keeps them in their order. */
  fact->since = process->looked_at;
  if (!is_reused)
    return;
  /* Were it just forgotten, the journal's reader would look into the map for itself. */
  g_autoptr(GString) doubt = g_string_new(NULL);
  sts_code_frames_add(doubt, &(StsCodeFrame){STS_UNKNOWN_FUNCTION, "JIT"});
  sts_live_output_add_code(process->watch->output, process->pid,
                           &(StsCodeFact){fact->start, fact->size, fact->since, STS_CODE_FRAME_POINTER,
                                          .frames = doubt->str, .frames_size = doubt->len});
  fact->since = process->now;
}

static void take_fact(const StsCodeFact *found, gpointer data) {
  Process *process = data;
  StsCodeFact fact = *found;

  if (fact.since == 0)
    date_line(process, &fact);
  sts_live_output_add_code(process->watch->output, process->pid, &fact);
}

static void open_list(Process *process, int fd, StsCodeListFormat format) {
  close_list(process);
  process->fd = fd;
  process->format = format;
  process->list = sts_code_list_new(format, (StsCodeSink){take_fact, process});
}

/* In Unix seconds; 0 if it has ended. */
static gint64 find_start_time(gint32 pid) {
  enum { START_TIME = 19 }; /* counted from the field after the name */
  g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid), *text = NULL;
  const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
  g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", START_TIME + 2);
  struct timespec since_boot;

  if (g_strv_length(fields) <= START_TIME || clock_gettime(CLOCK_BOOTTIME, &since_boot) != 0)
    return 0;
  return g_get_real_time() / G_USEC_PER_SEC - since_boot.tv_sec +
         g_ascii_strtoll(fields[START_TIME], NULL, 10) / sysconf(_SC_CLK_TCK);
}

/* Anyone can put a file into this machine's /tmp. */
static gboolean is_by_its_user(StsListWatch *self, gint32 pid, const struct stat *map) {
  g_autofree char *path = g_strdup_printf("/proc/%d", pid);
  struct stat process;

  return map->st_uid == 0 || map->st_uid == geteuid() ||
         (stat(path, &process) == 0 ? map->st_uid == process.st_uid
                                    : !sts_process_roots_get(self->roots, pid).is_own);
}

/* Nothing removes the map of an earlier process with the same id. */
static void search_perf_map(StsListWatch *self, Process *process) {
  enum { ROUNDING_SECONDS = 2 };
  g_autofree char *path =
      g_strdup_printf("/tmp/perf-%d.map", sts_process_roots_get_inner_pid(self->roots, process->pid));
  int fd = sts_process_roots_open(self->roots, process->pid, path);
  struct stat status;

  if (fd < 0)
    return;
  gint64 start = find_start_time(process->pid);
  if (start == 0)
    start = (g_get_real_time() - (gint64)(process->now - self->output->time) / 1000) / G_USEC_PER_SEC;
  if (fstat(fd, &status) == 0 && status.st_mtime + ROUNDING_SECONDS >= start &&
      is_by_its_user(self, process->pid, &status))
    open_list(process, fd, STS_PERF_MAP);
  else
    close(fd);
}

static void catch_up(StsListWatch *self, Process *process) {
  process->round = self->round;
  process->now = sts_live_now();
  if (!process->list && process->now - process->looked_at < TIME_BETWEEN_SEARCHES)
    return;
  if (!process->list)
    search_perf_map(self, process);
  if (process->list)
    sts_code_list_read(process->list, process->fd);
  process->looked_at = process->now;
}

/* A jitdump says all that a perf map does, and when. */
static void learn_mapping(StsListWatch *self, const StsAnyRecord *record) {
  const char *path = sts_record_get_path(record, self->path);

  if (sts_is_anonymous_path(path) || strstr(path, "/memfd:"))
    ensure_process(self, record->head.pid);
  if (!sts_is_jitdump_path(path))
    return;
  Process *process = ensure_process(self, record->head.pid);
  int fd = process->list && process->format == STS_JITDUMP
               ? -1
               : sts_process_roots_open(self->roots, process->pid, path);
  if (fd < 0)
    return;
  open_list(process, fd, STS_JITDUMP);
  process->round = 0;
  if (process->list_switch && sts_runtime_switches_own_path(path))
    sts_live_output_warn(self->output, _(process->list_switch->notice));
}

static void tell_remedy(gpointer pid, gpointer data, gpointer unused) {
  const Process *process = data;

  if (process->list_switch && !process->list && process->n_stacks > 0)
    sts_live_output_warn(process->watch->output, _(process->list_switch->remedy));
}

void sts_list_watch_learn(StsListWatch *self, const StsAnyRecord *record, gboolean has_tables) {
  const StsRecord *head = &record->head;

  if ((head->type == STS_RECORD_MAPPING || head->type == STS_RECORD_FILE_MAPPING) && head->pid > 0)
    learn_mapping(self, record);
  else if (head->type == STS_RECORD_END)
    g_hash_table_foreach(self->processes, tell_remedy, NULL);
  Process *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(head->pid));
  if (!process)
    return;
  if (sts_record_has_user_stack(record) && !has_tables) {
    process->n_stacks++;
    if (process->round != self->round)
      catch_up(self, process);
  }
  if (sts_record_ends_program(record)) {
    tell_remedy(NULL, process, NULL);
    g_hash_table_remove(self->processes, GINT_TO_POINTER(head->pid));
  }
}

void sts_list_watch_end_round(StsListWatch *self) {
  self->round++;
}
