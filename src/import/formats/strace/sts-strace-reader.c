/* The log of "strace -f -T" with -t, -tt, -ttt or -r: file operations, blocking calls, threads and their
 * names. */
#include <glib/gi18n.h>

#include "sts-format.h"
#include "sts-lines.h"
#include "sts-load-error.h"
#include "sts-range-map.h"
#include "sts-strace-survey.h"

#define DAY (STS_SECOND * 86400)

/* Stands for the thread of a log that never tells its id. */
enum { UNKNOWN_TID = 1 };

/* What a call does beside what its StsCall says. */
typedef enum {
  EFFECT_NONE,
  EFFECT_NEW_THREAD,
  EFFECT_NEW_PROCESS,
  EFFECT_EXEC,
  EFFECT_RENAME,
  EFFECT_TELLS_PID,
  EFFECT_PIPE,
  EFFECT_MAP,
} Effect;

typedef struct {
  gint32 tid, pid;
  StsStringId name;
  GList life; /* its link among the living, whose data is NULL while it is not */
  StsTime busy_until;
  StsRangeMap *mappings; /* address → path; counts its references, and can be NULL */

  /* The call that it is in. */
  gboolean in_call;
  gboolean in_span; /* the call blocks */
  StsTime start;
  const StsCall *call;
  Effect effect;
  StsStringId new_name; /* of the thread, or of the file that it maps */
  guint64 map_length;
} Thread;

typedef struct {
  StsImporter *importer;
  StsStrings *strings;
  GHashTable *threads; /* tid → Thread */
  GString *scratch;
  gint32 lone_tid; /* on a terminal, strace leaves out the id while there is one thread */
  GQueue living;
  Thread *broken; /* its line was cut in two by other output */

  guint64 n_lines, n_untimed, n_results, n_durations;
  gboolean is_relative, has_whole_seconds, has_untimed_durations, in_summary, guessed_tid;
  StsTime clock, midnight;
  StsTime earliest;       /* no later line can tell of a time before this */
  StsTime earliest_birth; /* nor can a new thread's */
} Reader;

static Thread *get_thread(Reader *self, gint32 tid) {
  Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(tid));

  if (!thread) {
    thread = g_memdup2(&(Thread){.tid = tid, .pid = STS_NO_PID}, sizeof *thread);
    g_hash_table_insert(self->threads, GINT_TO_POINTER(tid), thread);
  }
  return thread;
}

static Thread *find_thread(Reader *self, gint32 tid) {
  if (tid == 0 && self->lone_tid == 0) {
    const Thread *survivor = g_queue_peek_head(&self->living);
    self->guessed_tid |= !survivor;
    self->lone_tid = survivor ? survivor->tid : UNKNOWN_TID;
  }
  Thread *thread = get_thread(self, tid != 0 ? tid : self->lone_tid);
  if (!thread->life.data) {
    thread->busy_until = self->earliest_birth;
    thread->life.data = thread;
    g_queue_push_tail_link(&self->living, &thread->life);
  }
  return thread;
}

/* FALSE if the time is out of range. */
static gboolean advance_clock(Reader *self, const StsStraceLine *line) {
  StsTime time = line->time;

  if (self->n_lines == 0)
    self->is_relative = line->clock == STS_STRACE_SECONDS && time == 0;
  if (time >= STS_TIME_LIMIT - MAX(self->midnight + DAY, self->is_relative ? self->clock : 0))
    return FALSE;
  if (line->clock == STS_STRACE_TIME_OF_DAY && self->midnight + time < self->clock - DAY / 2)
    self->midnight += DAY;
  self->clock = time + (self->is_relative ? self->clock : self->midnight);
  self->has_whole_seconds |= line->n_decimals == 0;
  self->n_lines++;
  return TRUE;
}

static StsEvent make_event(const Thread *thread, StsEventType type, StsTime time) {
  return (StsEvent){.time = time, .tid = thread->tid, .pid = thread->pid, .core = STS_NO_CORE, .type = type};
}

static void push_call(Reader *self, const Thread *thread, StsEventType type, StsTime time,
                      StsCallEvent call) {
  StsEvent event = make_event(thread, type, time);

  event.call = call;
  sts_importer_push(self->importer, &event);
}

static void push_task(Reader *self, const Thread *thread, StsEventType type, StsTime time, gint32 tid) {
  StsEvent event = make_event(thread, type, time);

  event.task =
      (StsTaskEvent){.tid = tid,
                     .pid = type == STS_EVENT_FORK && thread->effect == EFFECT_NEW_PROCESS ? tid : STS_NO_PID,
                     .name = thread->name,
                     .priority = STS_NO_PRIORITY,
                     .joins_process = thread->effect == EFFECT_NEW_THREAD};
  sts_importer_push(self->importer, &event);
}

static StsStringId intern_scratch(Reader *self) {
  return sts_strings_add(self->strings, self->scratch->str);
}

/* The path that -y adds to a descriptor. Anything but a file has a name such as "pipe:[123]", and then gets a
 * negative number in @fd. */
static StsStringId read_descriptor(Reader *self, StsText argument, gint32 *fd) {
  if (!sts_strace_argument_path(argument, self->scratch))
    return STS_NO_STRING;
  if (g_str_has_suffix(self->scratch->str, " (deleted)"))
    g_string_truncate(self->scratch, self->scratch->len - strlen(" (deleted)"));
  if (self->scratch->str[0] == '/' && !g_str_has_prefix(self->scratch->str, "/memfd:"))
    return intern_scratch(self);
  *fd = -1;
  return STS_NO_STRING;
}

/* Takes @mappings. */
static void set_mappings(Thread *thread, StsRangeMap *mappings) {
  if (thread->mappings)
    g_rc_box_release_full(thread->mappings, (GDestroyNotify)sts_range_map_clear);
  thread->mappings = mappings;
}

static StsRangeMap *get_mappings(Thread *thread) {
  if (!thread->mappings)
    thread->mappings = g_rc_box_new0(StsRangeMap);
  return thread->mappings;
}

static StsStringId find_mapped_path(Thread *thread, StsText address) {
  const StsRangeEntry *entry = sts_range_map_find(get_mappings(thread), sts_strace_argument_size(address));

  return entry ? entry->number : STS_NO_STRING;
}

static void read_paths(Reader *self, Thread *thread, const StsText *arguments, StsCallEvent *entry) {
  const StsCall *call = entry->call;

  if (call->action == STS_CALL_OPEN || call->action == STS_CALL_OPEN_AT) {
    if (sts_strace_argument_string(arguments[call->action == STS_CALL_OPEN_AT], self->scratch))
      entry->path = intern_scratch(self);
  } else if (call->action == STS_CALL_SYNC_MAPPING) {
    if (entry->arguments[2] & STS_LINUX_MS_SYNC)
      entry->path = find_mapped_path(thread, arguments[0]);
  } else if (sts_call_is_operation(call)) {
    entry->path =
        read_descriptor(self, arguments[call->file_argument], &entry->arguments[call->file_argument]);
  }
}

/* @rest is what follows @arguments. */
static Effect find_effect(Reader *self, const StsStraceLine *line, const StsText *arguments, StsText rest,
                          Thread *thread) {
  if (sts_strace_makes_task(line->call))
    return sts_text_find(line->rest, "CLONE_THREAD") ? EFFECT_NEW_THREAD : EFFECT_NEW_PROCESS;
  if (sts_text_starts_with(line->call, "execve") &&
      sts_strace_argument_string(arguments[sts_text_is(line->call, "execveat")], self->scratch)) {
    const char *slash = strrchr(self->scratch->str, '/');
    thread->new_name = sts_strings_add(self->strings, slash ? slash + 1 : self->scratch->str);
    return EFFECT_EXEC;
  }
  if (sts_text_is(arguments[0], "PR_SET_NAME") && sts_strace_argument_string(arguments[1], self->scratch)) {
    thread->new_name = intern_scratch(self);
    return EFFECT_RENAME;
  }
  if (sts_text_starts_with(line->call, "mmap")) {
    sts_strace_scan_argument(&rest);
    thread->new_name = read_descriptor(self, sts_strace_scan_argument(&rest), &(gint32){0});
    thread->map_length = sts_strace_argument_size(arguments[1]);
    return EFFECT_MAP;
  }
  if (sts_text_is(line->call, "mremap")) {
    thread->new_name = find_mapped_path(thread, arguments[0]);
    thread->map_length = sts_strace_argument_size(arguments[2]);
    return EFFECT_MAP;
  }
  if (sts_text_starts_with(line->call, "pipe") || sts_text_is(line->call, "socketpair"))
    return EFFECT_PIPE;
  return sts_text_is(line->call, "getpid") ? EFFECT_TELLS_PID : EFFECT_NONE;
}

static void pass_over(Reader *self, StsText kind) {
  g_string_append_len(g_string_truncate(self->scratch, 0), kind.at, (gssize)sts_text_length(kind));
  sts_importer_pass_over(self->importer, self->scratch->str, 1);
}

static void push_span_edge(Reader *self, Thread *thread, StsMarkerAction action, StsStringId name,
                           StsTime time) {
  StsEvent event = make_event(thread, STS_EVENT_MARKER, time);

  event.marker = (StsMarkerEvent){.name = name,
                                  .provider = sts_strings_add(self->strings, "Blocking calls"),
                                  .pid = thread->pid,
                                  .action = action};
  thread->in_span = action == STS_MARKER_BEGIN;
  sts_importer_push(self->importer, &event);
}

static void end_span(Reader *self, Thread *thread, StsTime time) {
  if (thread->in_span)
    push_span_edge(self, thread, STS_MARKER_END, STS_NO_STRING, time);
}

static void enter_call(Reader *self, const StsStraceLine *line, Thread *thread, StsTime time) {
  StsCallEvent entry = {.call = sts_call_find(line->call.at, sts_text_length(line->call))};
  StsText rest = line->rest, arguments[G_N_ELEMENTS(entry.arguments)];

  for (gsize i = 0; i < G_N_ELEMENTS(arguments); i++) {
    arguments[i] = sts_strace_scan_argument(&rest);
    entry.arguments[i] = entry.call ? sts_strace_argument_number(arguments[i]) : 0;
  }
  StsStringId target_path = STS_NO_STRING;
  if (entry.call)
    read_paths(self, thread, arguments, &entry);
  if (entry.call && entry.call->action == STS_CALL_COPY)
    target_path = read_descriptor(self, arguments[entry.call->target_argument],
                                  &entry.arguments[entry.call->target_argument]);
  thread->in_call = TRUE;
  thread->start = time;
  thread->call = entry.call;
  thread->effect = find_effect(self, line, arguments, rest, thread);
  if (thread->effect == EFFECT_NEW_THREAD || thread->effect == EFFECT_NEW_PROCESS)
    self->earliest_birth = MIN(time + 1, STS_TIME_LIMIT - 1);
  push_call(self, thread, STS_EVENT_CALL_ENTER, time, entry);
  if (target_path != STS_NO_STRING)
    push_call(self, thread, STS_EVENT_CALL_PATH, time, (StsCallEvent){.path = target_path});
  end_span(self, thread, time);
  if (sts_strace_call_blocks(line->call, line->rest))
    push_span_edge(self, thread, STS_MARKER_BEGIN,
                   sts_strings_add_len(self->strings, line->call.at, sts_text_length(line->call)), time);
  else if (!entry.call && (thread->effect == EFFECT_NONE || thread->effect == EFFECT_MAP))
    pass_over(self, line->call);
}

/* "[3, 4]" becomes two calls that each return one descriptor. */
static void push_pipe(Reader *self, const Thread *thread, StsText rest, StsTime time) {
  static const StsCall pipe_end = {"pipe", STS_CALL_MAKE_SPECIAL, 0};
  StsCallEvent call = {&pipe_end, .arguments = {sts_text_find(rest, "_CLOEXEC") ? STS_LINUX_O_CLOEXEC : 0}};

  for (guint i = 0; i < 2 && sts_scan_past(&rest, i == 0 ? "[" : ", ") && sts_scan_int(&rest, &call.result);
       i++) {
    push_call(self, thread, STS_EVENT_CALL_ENTER, time, call);
    push_call(self, thread, STS_EVENT_CALL_EXIT, time, call);
  }
}

/* A process that has already begun to map files, or to run another program, keeps what it has. */
static void inherit_mappings(Thread *parent, Thread *child) {
  if (parent->effect == EFFECT_NEW_THREAD)
    set_mappings(child, g_rc_box_acquire(get_mappings(parent)));
  else if (!child->mappings)
    *get_mappings(child) = sts_range_map_copy(get_mappings(parent));
}

static void note_mapping(Thread *thread, guint64 address) {
  StsRangeEntry entry = {address, address + thread->map_length, thread->new_name};

  if (entry.end > entry.start)
    sts_range_map_set(get_mappings(thread), &entry);
}

static void apply_effect(Reader *self, Thread *thread, StsText rest, gint32 result, StsTime time) {
  switch (thread->effect) {
  case EFFECT_NEW_THREAD:
  case EFFECT_NEW_PROCESS: {
    /* The child's first lines can come before this one, so its birth is put at the call's start. */
    Thread *child = get_thread(self, result);
    push_task(self, thread, STS_EVENT_FORK, thread->start, result);
    if (child->name == STS_NO_STRING)
      child->name = thread->name;
    inherit_mappings(thread, child);
    break;
  }
  case EFFECT_EXEC:
    set_mappings(thread, g_rc_box_new0(StsRangeMap));
    thread->pid = thread->tid;
    thread->name = thread->new_name;
    push_task(self, thread, STS_EVENT_EXEC, time, thread->tid);
    G_GNUC_FALLTHROUGH;
  case EFFECT_RENAME:
    thread->name = thread->new_name;
    push_task(self, thread, STS_EVENT_RENAME, time, thread->tid);
    break;
  case EFFECT_TELLS_PID:
    /* A process in a container tells an id that strace does not use. */
    if (thread->pid == STS_NO_PID && g_hash_table_contains(self->threads, GINT_TO_POINTER(result)))
      thread->pid = result;
    break;
  case EFFECT_PIPE:
    push_pipe(self, thread, rest, time);
    break;
  case EFFECT_NONE:
  case EFFECT_MAP:
    break;
  }
}

/* Returns whether @rest holds the call's end. */
static gboolean exit_call(Reader *self, Thread *thread, StsText rest) {
  StsStraceResult result;

  if (!sts_strace_find_result(rest, &result))
    return FALSE;
  self->n_results += result.value >= 0;
  self->n_durations += result.duration != STS_NO_TIME;
  if (thread->in_call && result.duration != STS_NO_TIME && result.duration < STS_TIME_LIMIT - thread->start) {
    StsCallEvent call = {.call = thread->call, .result = sts_call_result(result.value)};
    thread->busy_until = thread->start + result.duration;
    self->earliest = MAX(self->earliest, thread->busy_until);
    push_call(self, thread, STS_EVENT_CALL_EXIT, thread->busy_until, call);
    end_span(self, thread, thread->busy_until);
    if (thread->effect == EFFECT_MAP && result.value > 0)
      note_mapping(thread, result.value);
    else if (call.result >= 0)
      apply_effect(self, thread, rest, call.result, thread->busy_until);
  }
  thread->in_call = FALSE;
  return TRUE;
}

/* Notices, stacks (-k), dumps (-e read), the table of -C, and the second half of a broken line. */
static StsLineResult read_other_line(Reader *self, StsText text) {
  gint32 attached;

  if (self->broken && (sts_strace_is_suspended(text) || exit_call(self, self->broken, text))) {
    self->broken = NULL;
    return STS_LINE_UNDERSTOOD;
  }
  self->in_summary |= sts_text_starts_with(text, "% time ");
  if (self->in_summary || sts_text_starts_with(text, " > ") || sts_text_starts_with(text, " | ") ||
      sts_text_starts_with(text, " * ") || sts_strace_is_notice(text, &attached))
    return STS_LINE_UNDERSTOOD;
  return STS_LINE_UNREADABLE;
}

static StsLineResult read_line(StsText text, gpointer data) {
  Reader *self = data;
  StsStraceLine line;

  if (!sts_strace_line_parse(text, &line))
    return read_other_line(self, text);
  if (line.clock == STS_STRACE_NO_CLOCK) {
    StsStraceResult result;
    self->n_untimed++;
    self->has_untimed_durations |=
        sts_strace_find_result(line.rest, &result) && result.duration != STS_NO_TIME;
    return read_other_line(self, text);
  }
  if (!advance_clock(self, &line))
    return STS_LINE_UNREADABLE;
  Thread *thread = find_thread(self, line.tid);
  /* Times are rounded down, so a call can seem to begin before the thread's last one ended. With a
   * coarse clock, each is put as early as the lines before it allow. */
  StsTime time = MAX(MAX(self->clock, thread->busy_until), line.n_decimals < 6 ? self->earliest : 0);

  self->broken = NULL;
  if (sts_strace_argument_path(line.thread_name, self->scratch) && intern_scratch(self) != thread->name) {
    thread->name = intern_scratch(self);
    push_task(self, thread, STS_EVENT_RENAME, time, thread->tid);
  }
  if (line.kind == STS_STRACE_CALL) {
    enter_call(self, &line, thread, time);
  } else if (line.kind != STS_STRACE_RESUMED) {
    StsEvent event =
        make_event(thread, line.kind == STS_STRACE_EXIT ? STS_EVENT_EXIT : STS_EVENT_OTHER, time);
    sts_importer_push(self->importer, &event);
  }
  if (line.kind == STS_STRACE_SIGNAL && sts_text_starts_with(line.rest, "SIG"))
    pass_over(self, sts_scan_word(&(StsText){line.rest.at, line.rest.end}));
  if (line.kind == STS_STRACE_EXIT) {
    set_mappings(thread, NULL);
    self->lone_tid = self->lone_tid == thread->tid ? 0 : self->lone_tid;
    g_queue_unlink(&self->living, &thread->life);
    *thread = (Thread){.tid = thread->tid, .pid = STS_NO_PID};
  } else if (line.kind != STS_STRACE_SIGNAL && !exit_call(self, thread, line.rest) &&
             !sts_strace_is_suspended(line.rest)) {
    self->broken = thread;
  }
  return STS_LINE_EVENT;
}

static void free_thread(gpointer thread) {
  set_mappings(thread, NULL);
  g_free(thread);
}

/* What the log must have and has not, or NULL. */
static const char *find_lack(const Reader *self) {
  if (self->n_lines > 0)
    return self->n_results > 0 && self->n_durations == 0
               ? _("This strace log has no durations; record again, adding -T")
               : NULL;
  if (self->in_summary && self->n_untimed == 0)
    return _(
        "This is only the table of “strace -c”, without the calls; record again with -ttt -T in place of -c");
  return self->has_untimed_durations
             ? _("This strace log has no times; record again, adding -ttt")
             : _("This strace log has no times and no durations; record again, adding -ttt -T");
}

static gboolean read_strace(StsSource *source, StsImporter *importer, GError **error) {
  StsCapture *capture = sts_importer_get_capture(importer);
  g_autoptr(GBytes) bytes = sts_source_read_whole(source);
  g_autoptr(GHashTable) threads = g_hash_table_new_full(sts_hash_direct, NULL, NULL, free_thread);
  g_autoptr(GString) scratch = g_string_new(NULL);
  StsText text = sts_text_of_bytes(bytes);
  Reader self = {importer, capture->strings, threads, scratch, sts_strace_find_first_tid(text)};
  g_autoptr(StsLines) lines = sts_lines_new(importer, read_line, &self);

  if (!sts_lines_feed_part(lines, text, text, source, error))
    return FALSE;
  /* A whole line ends in a duration, or in "+++". */
  if (sts_text_ends_with(text, ">") || sts_text_ends_with(text, "+++"))
    sts_lines_end_line(lines);
  else
    sts_lines_finish(lines);

  const char *lack = find_lack(&self);
  if (lack) {
    g_set_error_literal(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED, lack);
    return FALSE;
  }
  if (self.has_whole_seconds)
    sts_importer_warn(importer, _("The log's times are whole seconds, so each call is drawn as early in its "
                                  "second as it can have been. Record with -ttt."));
  if (self.guessed_tid)
    sts_importer_warn(
        importer, _("The log does not tell its thread's id, which is shown as 1. Record with -f -o FILE."));
  capture->format = "strace";
  return TRUE;
}

const StsFormat sts_strace_format = {sts_strace_detect, read_strace};
