#include "sts-table-watch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "sts-code-mapping.h"
#include "sts-journal-snapshots.h"
#include "sts-process-roots.h"
#include "sts-runtime-records.h"

enum { MAX_OPENINGS = 500, MAX_NAMINGS = 20, MAX_EARLY_MAPPINGS = 4096, KERNEL_NAME_LENGTH = 15 };

typedef struct {
  guint64 start, size;
  gboolean is_anonymous;
} Mapping;

typedef struct {
  StsTableWatch *watch;
  gint32 pid;
  int memory_fd;
  StsLiveProcess live;
  const StsLiveReader *kind;
  gpointer reader; /* NULL until it is open */
  guint n_openings;
  guint64 round;
  GArray *early_mappings;
} Process;

typedef struct {
  char name[KERNEL_NAME_LENGTH + 1]; /* the kernel's */
  guint n_namings;                   /* that are left to try */
  guint64 named_in;                  /* the round of the last try */
} Thread;

/* A thread's wait on a futex, while it lasts. */
typedef struct {
  gint32 pid, tid;
  guint64 read_at; /* 0 until its owner has been read */
  StsLockOwner owner;
} Wait;

struct _StsTableWatch {
  StsLiveOutput *output;
  GHashTable *places;                      /* StsPlaceRecord by tid, of the threads in containers */
  GHashTable *processes, *threads, *waits; /* by their ids */
  StsJournalSnapshots *snapshots;
  guint64 round;
  GString *path;
};

static void process_free(gpointer data) {
  Process *process = data;

  if (process->reader)
    process->kind->close(process->reader);
  g_hash_table_unref(process->live.exports.variables);
  g_array_unref(process->early_mappings);
  close(process->memory_fd);
  g_free(process);
}

StsTableWatch *sts_table_watch_new(StsLiveOutput *output) {
  StsTableWatch *self = g_new(StsTableWatch, 1);

  *self = (StsTableWatch){output,
                          g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          g_hash_table_new_full(NULL, NULL, NULL, process_free),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          sts_journal_snapshots_new(STS_JOURNAL_OWN_MACHINE),
                          1,
                          g_string_new(NULL)};
  return self;
}

void sts_table_watch_free(StsTableWatch *self) {
  g_hash_table_unref(self->places);
  g_hash_table_unref(self->processes);
  g_hash_table_unref(self->threads);
  g_hash_table_unref(self->waits);
  sts_journal_snapshots_free(self->snapshots);
  g_string_free(self->path, TRUE);
  g_free(self);
}

static gboolean read_memory(gpointer process, guint64 address, void *bytes, gsize size) {
  return pread(((Process *)process)->memory_fd, bytes, size, (off_t)address) == (gssize)size;
}

static guint64 get_time(gpointer process) {
  return sts_live_now();
}

static void take_fact(const StsCodeFact *fact, gpointer data) {
  const Process *process = data;

  sts_live_output_add_code(process->watch->output, process->pid, fact);
}

/* The threads that are found at the start come before the records of their places, and may never run. */
static void look_up_places(StsTableWatch *self, gint32 pid) {
  g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
  g_autoptr(GDir) threads = sts_read_inner_id(pid) != pid ? g_dir_open(path, 0, NULL) : NULL;

  for (const char *name; threads && (name = g_dir_read_name(threads));) {
    gint32 tid = (gint32)g_ascii_strtoll(name, NULL, 10);
    StsPlaceRecord place = {{.tid = tid, .pid = pid}, .inner_tid = sts_read_inner_id(tid)};
    g_hash_table_insert(self->places, GINT_TO_POINTER(tid), g_memdup2(&place, sizeof place));
  }
}

/* The descriptor stays with this very program, whoever gets its id later. */
void sts_table_watch_start(StsTableWatch *self, gint32 pid, const StsLiveReader *kind, StsExports exports) {
  g_autofree char *path = g_strdup_printf("/proc/%d/mem", pid);
  StsJournalMachine machine = STS_JOURNAL_OWN_MACHINE;

  if (machine != STS_JOURNAL_X86_64) {
    sts_live_output_warn(
        self->output, _("Stallscope reads the JVM and Node only on x86-64. Here their functions have names "
                        "only if they write a perf map, as with “node --perf-basic-prof”."));
    return;
  }
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0 && (errno == EACCES || errno == EPERM))
    sts_live_output_warn(
        self->output,
        _("You may not read the memory of a JVM or Node, so its own functions have no names. "
          "Record as its user, after “sudo sysctl kernel.yama.ptrace_scope=0”, or with “sudo env "
          "-u SUDO_UID stallscope-cli record”."));
  if (fd < 0)
    return;
  Process *process = g_new(Process, 1);
  g_hash_table_ref(exports.variables);
  *process = (Process){self, pid,
                       fd,   {{read_memory, process, get_time}, exports, {take_fact, process}},
                       kind, .early_mappings = g_array_new(FALSE, FALSE, sizeof(Mapping))};
  g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), process);
  look_up_places(self, pid);
}

static void open_reader(StsTableWatch *self, Process *process) {
  g_autofree char *problem = NULL;

  process->reader = process->kind->open(&process->live, &problem);
  process->n_openings = problem ? MAX_OPENINGS : process->n_openings + 1;
  if (problem)
    sts_live_output_warn(self->output, problem);
  for (guint i = 0; process->reader && i < process->early_mappings->len; i++) {
    const Mapping *mapping = &g_array_index(process->early_mappings, Mapping, i);
    process->kind->map(process->reader, mapping->start, mapping->size, mapping->is_anonymous);
  }
}

/* Returns whether it can be read. */
static gboolean join_round(StsTableWatch *self, Process *process) {
  if (process->round == self->round)
    return process->reader != NULL;
  process->round = self->round;
  if (!process->reader && process->n_openings < MAX_OPENINGS)
    open_reader(self, process);
  if (process->reader)
    process->kind->begin_round(process->reader);
  return process->reader != NULL;
}

static void learn_mapping(StsTableWatch *self, Process *process, const StsAnyRecord *record) {
  Mapping mapping = {record->mapping.start, record->mapping.length,
                     sts_is_anonymous_path(sts_record_get_path(record, self->path))};

  if (process->reader)
    process->kind->map(process->reader, mapping.start, mapping.size, mapping.is_anonymous);
  else if (process->early_mappings->len < MAX_EARLY_MAPPINGS)
    g_array_append_val(process->early_mappings, mapping);
}

static gint32 get_inner_tid(const StsTableWatch *self, gint32 tid) {
  const StsPlaceRecord *place = g_hash_table_lookup(self->places, GINT_TO_POINTER(tid));

  return place ? place->inner_tid : tid;
}

static void learn_thread(StsTableWatch *self, const StsThreadRecord *record) {
  Thread thread = {.n_namings = MAX_NAMINGS};

  memcpy(thread.name, record->name, KERNEL_NAME_LENGTH);
  if (record->tid != record->pid)
    g_hash_table_insert(self->threads, GINT_TO_POINTER(record->tid), g_memdup2(&thread, sizeof thread));
}

/* A runtime gives the kernel the start of each name, except its main thread's. */
static void name_thread(StsTableWatch *self, Process *process, const StsRecord *cause) {
  Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(cause->tid));

  if (!thread || !process->kind->name_thread || thread->named_in == self->round)
    return;
  g_autofree char *name = process->kind->name_thread(process->reader, get_inner_tid(self, cause->tid));
  gboolean fits = name && (strncmp(name, thread->name, KERNEL_NAME_LENGTH) == 0 || g_str_equal(name, "main"));
  StsRuntimeRecord record = {*cause, .topic = STS_TOPIC_THREAD_NAME};

  record.head.type = STS_RECORD_RUNTIME;
  record.head.flags = 0;
  if (fits)
    sts_live_output_add(self->output, &record.head, sizeof record, name, strlen(name));
  thread->named_in = self->round;
  if (fits || --thread->n_namings == 0)
    g_hash_table_remove(self->threads, GINT_TO_POINTER(cause->tid));
}

static void begin_wait(StsTableWatch *self, const StsSchedRecord *record) {
  Wait wait = {record->head.pid, record->head.tid};

  g_hash_table_insert(self->waits, GINT_TO_POINTER(wait.tid), g_memdup2(&wait, sizeof wait));
}

/* Only the records that come after the reading show that the thread still waited then. Returns whether
 * @time does. */
static gboolean tell_owner(StsTableWatch *self, const Wait *wait, guint64 time) {
  StsWaitRecord record = {
      {.type = STS_RECORD_WAIT, .tid = wait->tid, .pid = wait->pid, .time = wait->read_at},
      .address = wait->owner.address ? wait->owner.address : (guint64)wait->tid,
      .tid = wait->tid,
      .other_tid = wait->owner.tid,
      .object = STS_OBJECT_RUNTIME_LOCK};

  if (wait->read_at == 0 || time <= wait->read_at)
    return FALSE;
  sts_live_output_add(self->output, &record.head, sizeof record, wait->owner.word, strlen(wait->owner.word));
  return TRUE;
}

static void end_wait(StsTableWatch *self, gint32 tid, guint64 time) {
  const Wait *wait = g_hash_table_lookup(self->waits, GINT_TO_POINTER(tid));

  if (wait) {
    tell_owner(self, wait, time);
    g_hash_table_remove(self->waits, GINT_TO_POINTER(tid));
  }
}

static gboolean settle_wait(gpointer tid, gpointer wait, gpointer data) {
  StsTableWatch *self = data;

  return tell_owner(self, wait, self->output->time);
}

static void learn_own_record(StsTableWatch *self, Process *process, const StsAnyRecord *record) {
  StsRecordType type = record->head.type;
  StsSnapshot snapshot;

  if ((type == STS_RECORD_MAPPING || type == STS_RECORD_FILE_MAPPING) && process->kind->map)
    learn_mapping(self, process, record);
  if (sts_record_has_user_stack(record) && join_round(self, process)) {
    sts_journal_snapshots_get(self->snapshots, &record->sched, &snapshot);
    process->kind->explain(process->reader, &snapshot, record->head.time);
    name_thread(self, process, &record->head);
  }
  if ((type == STS_RECORD_SWITCH || type == STS_RECORD_FOUND_STALLED) && record->sched.state != 'R' &&
      record->sched.futex != 0 && process->kind->find_owner)
    begin_wait(self, &record->sched);
}

/* These can come before a process has mapped its runtime. */
static void learn_of_any_thread(StsTableWatch *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;

  sts_journal_snapshots_learn(self->snapshots, record);
  if (head->type == STS_RECORD_THREAD || head->type == STS_RECORD_RENAME) {
    learn_thread(self, &record->thread);
  } else if (head->type == STS_RECORD_PLACE && record->place.inner_tid > 0) {
    g_hash_table_insert(self->places, GINT_TO_POINTER(head->tid), g_memdup2(record, sizeof record->place));
  } else if (head->type == STS_RECORD_SWITCH && record->sched.state == 'X') {
    g_hash_table_remove(self->threads, GINT_TO_POINTER(head->tid));
    g_hash_table_remove(self->places, GINT_TO_POINTER(head->tid));
  }
}

gboolean sts_table_watch_learn(StsTableWatch *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;

  learn_of_any_thread(self, record);
  if (g_hash_table_size(self->processes) == 0)
    return FALSE;
  if (head->type == STS_RECORD_SWITCH || head->type == STS_RECORD_WAKING)
    end_wait(self, record->sched.other_tid, head->time);
  else if (head->type == STS_RECORD_LOST)
    g_hash_table_remove_all(self->waits);
  else if (head->type == STS_RECORD_END)
    g_hash_table_foreach_remove(self->waits, settle_wait, self);

  Process *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(head->pid));
  gboolean is_read = process && process->n_openings < MAX_OPENINGS;
  if (is_read)
    learn_own_record(self, process, record);
  if (process && sts_record_ends_program(record))
    g_hash_table_remove(self->processes, GINT_TO_POINTER(head->pid));
  return is_read;
}

static gboolean is_owners_place(gpointer tid, gpointer value, gpointer data) {
  const StsPlaceRecord *place = value;
  const Wait *wait = data;

  return place->head.pid == wait->pid && place->inner_tid == wait->owner.tid;
}

/* Returns whether there is no more to do for it. */
static gboolean read_owner(gpointer tid, gpointer value, gpointer data) {
  StsTableWatch *self = data;
  Wait *wait = value;
  Process *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(wait->pid));

  if (wait->read_at != 0)
    return settle_wait(tid, wait, self);
  if (!process || !join_round(self, process))
    return TRUE;
  wait->owner = process->kind->find_owner(process->reader, get_inner_tid(self, wait->tid));
  wait->read_at = sts_live_now();
  if (wait->owner.tid > 0 && g_hash_table_contains(self->places, tid)) {
    const StsPlaceRecord *place = g_hash_table_find(self->places, is_owners_place, wait);
    wait->owner.tid = place ? place->head.tid : 0;
  }
  return wait->owner.tid <= 0;
}

void sts_table_watch_end_round(StsTableWatch *self) {
  g_hash_table_foreach_remove(self->waits, read_owner, self);
  self->round++;
}
