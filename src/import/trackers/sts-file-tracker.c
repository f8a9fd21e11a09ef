#include "sts-file-tracker.h"

#include "sts-descriptors.h"

typedef struct {
  StsCallEvent entry; /* its call is NULL outside of one */
  StsTime start;
  guint32 open_file, target; /* the second is what a copy writes to */
  gboolean guessed;
  gboolean has_other_abi; /* the thread is 32-bit; this outlasts the call */
} PendingCall;

/* Until the tracker finishes, an operation's name column holds its open file. */
struct _StsFileTracker {
  StsCapture *capture;
  StsDamage *damage;
  StsDescriptors *descriptors;
  GArray *pending;
  guint32 no_file;           /* the open file that stands for any pipe or socket */
  StsIdMap named_open_files; /* path → open file, for operations that come with their path */
  guint64 abi_signs[STS_N_ABIS];
  gboolean has_exits;
};

StsFileTracker *sts_file_tracker_new(StsCapture *capture, StsDamage *damage) {
  StsFileTracker *self = g_new0(StsFileTracker, 1);

  self->capture = capture;
  self->damage = damage;
  self->descriptors = sts_descriptors_new(capture);
  self->no_file = sts_descriptors_add_open_file(self->descriptors, &(StsOpenFile){.special = TRUE});
  self->pending = sts_states_new(sizeof(PendingCall));
  return self;
}

void sts_file_tracker_free(StsFileTracker *self) {
  sts_descriptors_free(self->descriptors);
  g_array_unref(self->pending);
  sts_id_map_clear(&self->named_open_files);
  g_free(self);
}

static PendingCall *pending_call(StsFileTracker *self, StsThreadId thread) {
  return sts_states_get(self->pending, sizeof(PendingCall), thread);
}

static StsOpenFile *open_file_of(StsFileTracker *self, StsThreadId thread, gint32 fd) {
  return sts_descriptors_get_open_file(self->descriptors,
                                       sts_descriptors_find(self->descriptors, thread, fd, NULL));
}

static StsOpenFile *get_open_file(StsFileTracker *self, guint32 open_file) {
  return sts_descriptors_get_open_file(self->descriptors, open_file);
}

void sts_file_tracker_lose(StsFileTracker *self, StsThreadId thread) {
  PendingCall *pending = pending_call(self, thread);

  if (sts_call_is_operation(pending->entry.call))
    self->damage->counts[STS_DAMAGE_UNFINISHED_CALLS] +=
        !get_open_file(self, pending->open_file)->special || !get_open_file(self, pending->target)->special;
  pending->entry.call = NULL;
}

static gboolean is_special_path(const char *path) {
  return g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/") ||
         g_str_has_prefix(path, "/dev/");
}

static guint32 find_named_open_file(StsFileTracker *self, StsStringId path) {
  if (sts_id_map_get(&self->named_open_files, path) == STS_NO_ID) {
    StsOpenFile open_file = {.path = path,
                             .special = is_special_path(sts_capture_string(self->capture, path))};
    sts_id_map_set(&self->named_open_files, path,
                   sts_descriptors_add_open_file(self->descriptors, &open_file));
  }
  return sts_id_map_get(&self->named_open_files, path);
}

/* Whether @entry only tells again, or in more detail, of the call that the thread is in. */
static gboolean repeats(const StsCallEvent *entry, const StsCallEvent *pending) {
  if (!pending->call || entry->source == pending->source)
    return FALSE;
  if (entry->source >= STS_CALL_WHOLE)
    return entry->source > pending->source && sts_call_is_operation(pending->call);
  return entry->call == pending->call;
}

static guint32 find_operand(StsFileTracker *self, StsThreadId thread, gint32 fd, PendingCall *pending) {
  return fd < 0 ? self->no_file : sts_descriptors_find(self->descriptors, thread, fd, &pending->guessed);
}

static void enter_operation(StsFileTracker *self, StsThreadId thread, PendingCall *pending) {
  const StsCall *call = pending->entry.call;
  const gint32 *arguments = pending->entry.arguments;

  if (pending->entry.path != STS_NO_STRING)
    pending->open_file = find_named_open_file(self, pending->entry.path);
  else if (call->action != STS_CALL_SYNC_MAPPING)
    pending->open_file = find_operand(self, thread, arguments[call->file_argument], pending);
  else if (arguments[2] & STS_LINUX_MS_SYNC)
    pending->open_file =
        sts_descriptors_add_open_file(self->descriptors, &(StsOpenFile){.thread = thread, .fd = -1});
  else /* no other kind of msync writes anything */
    pending->open_file = self->no_file;
  pending->target = call->action == STS_CALL_COPY
                        ? find_operand(self, thread, arguments[call->target_argument], pending)
                        : self->no_file;
}

/* An event within a call tells a path. */
static void note_path(StsFileTracker *self, PendingCall *pending, const StsEvent *event) {
  const StsCall *call = pending->entry.call;
  StsStringId path = event->call.path;

  if (!call || path == STS_NO_STRING)
    return;
  if (call->action == STS_CALL_COPY && event->type == STS_EVENT_CALL_PATH)
    pending->target = find_named_open_file(self, path);
  if (pending->entry.path != STS_NO_STRING)
    return;
  pending->entry.path = path;
  if (call->action == STS_CALL_SYNC_MAPPING)
    pending->open_file = find_named_open_file(self, path);
}

static void enter_call(StsFileTracker *self, const StsEvent *event, StsThreadId thread) {
  PendingCall *pending = pending_call(self, thread);
  const StsCall *call = event->call.call;
  const gint32 *arguments = event->call.arguments;

  if (repeats(&event->call, &pending->entry)) {
    note_path(self, pending, event);
    return;
  }
  sts_file_tracker_lose(self, thread);
  *pending =
      (PendingCall){.entry = event->call, .start = event->time, .has_other_abi = pending->has_other_abi};
  if (sts_call_is_operation(call))
    enter_operation(self, thread, pending);
  /* The number is free from the entry on: another thread can be given it before this one exits. */
  else if (call && call->action == STS_CALL_CLOSE)
    sts_descriptors_close(self->descriptors, thread, arguments[0], arguments[0]);
  else if (call && call->action == STS_CALL_CLOSE_RANGE && !(arguments[2] & STS_LINUX_CLOSE_RANGE_CLOEXEC))
    sts_descriptors_close(self->descriptors, thread, arguments[0], arguments[1]);
}

/* One for each end that may be a file. Those of a copy share their time, and the read comes first. */
static void add_operations(StsFileTracker *self, StsThreadId thread, const PendingCall *pending, StsTime end,
                           StsItemFlags flags, gint32 bytes) {
  StsItems *operations = &sts_capture_thread(self->capture, thread)->file_operations;
  const StsCall *call = pending->entry.call;
  guint32 n_before = operations->table.n_rows;

  for (guint side = 0; side <= (call->action == STS_CALL_COPY); side++) {
    guint32 open_file = side == 0 ? pending->open_file : pending->target;
    gboolean is_read = side == 0 && (call->action == STS_CALL_READ || call->action == STS_CALL_COPY);
    if (get_open_file(self, open_file)->special)
      continue;
    StsStringId call_name = sts_strings_add(self->capture->strings, call->name);
    guint32 row = sts_items_add(operations, (StsRange){pending->start, end}, open_file,
                                flags | (is_read ? 0 : STS_ITEM_WRITE));
    STS_SPARSE_SET(operations, detail, row, call_name);
    STS_SPARSE_SET(operations, bytes, row, bytes);
  }
  self->damage->counts[STS_DAMAGE_GUESSED_DESCRIPTORS] +=
      pending->guessed && operations->table.n_rows > n_before;
}

static gboolean is_named_file(const StsOpenFile *open_file) {
  return open_file->path != STS_NO_STRING && !open_file->special;
}

/* What a call's result tells of whether its descriptors are files. */
static void judge_operands(StsFileTracker *self, const PendingCall *pending, gint32 result) {
  const StsCall *call = pending->entry.call;
  StsOpenFile *open_file = get_open_file(self, pending->open_file),
              *target = get_open_file(self, pending->target);

  open_file->is_file |= result >= 0 && call->traits & STS_CALL_NEEDS_FILE;
  if (result >= 0 && call->traits & STS_CALL_NEEDS_PIPE) {
    open_file->seems_special |= is_named_file(target) && open_file->path == STS_NO_STRING;
    target->seems_special |= is_named_file(open_file) && target->path == STS_NO_STRING;
  }
  if (result != -STS_LINUX_EAGAIN || call->traits & (STS_CALL_MAY_NOT_WAIT | STS_CALL_NEEDS_PIPE))
    return;
  StsOpenFile *refusing = call->action == STS_CALL_COPY ? target : open_file;
  refusing->seems_special = TRUE;
  /* One with a path can be a named pipe, or yet prove to be a file. */
  refusing->special |= refusing->path == STS_NO_STRING && !refusing->is_file;
}

static void finish_operation(StsFileTracker *self, const StsEvent *event, StsThreadId thread,
                             const PendingCall *pending) {
  StsCallAction action = pending->entry.call->action;
  gint32 result = event->call.result;
  gboolean has_bytes = result >= 0 && action != STS_CALL_SYNC && action != STS_CALL_SYNC_MAPPING;

  judge_operands(self, pending, result);
  if (result != -STS_LINUX_EBADF)
    add_operations(self, thread, pending, event->time, has_bytes ? STS_ITEM_HAS_BYTES : 0,
                   has_bytes ? result : 0);
}

static guint32 open_path(StsFileTracker *self, StsThreadId thread, const StsCallEvent *entry, gint32 fd) {
  StsStrings *strings = self->capture->strings;
  StsOpenFile open_file = {.path = entry->path, .thread = thread, .fd = fd};
  const char *path = sts_strings_get(strings, entry->path);

  if (*path && *path != '/' && entry->call->action == STS_CALL_OPEN_AT &&
      entry->arguments[0] != STS_LINUX_AT_FDCWD) {
    const char *folder = sts_strings_get(strings, open_file_of(self, thread, entry->arguments[0])->path);
    g_autofree char *joined = g_build_filename(folder, path, NULL);
    /* Opening one folder from the last, over and over, must not cost quadratic memory. */
    if (strlen(joined) < PATH_MAX)
      open_file.path = sts_strings_add(strings, joined);
  }
  open_file.special = is_special_path(sts_strings_get(strings, open_file.path));
  return sts_descriptors_add_open_file(self->descriptors, &open_file);
}

static void finish_fcntl(StsFileTracker *self, StsThreadId thread, const gint32 *arguments, gint32 result) {
  gint32 command = arguments[1];

  if (command != STS_LINUX_F_DUPFD && command != STS_LINUX_F_DUPFD_CLOEXEC && command != STS_LINUX_F_SETFD)
    return;
  guint32 open_file = sts_descriptors_find(self->descriptors, thread, arguments[0], NULL);
  if (command == STS_LINUX_F_SETFD)
    sts_descriptors_set(self->descriptors, thread, arguments[0], open_file,
                        arguments[2] & STS_LINUX_FD_CLOEXEC);
  else
    sts_descriptors_set(self->descriptors, thread, result, open_file, command == STS_LINUX_F_DUPFD_CLOEXEC);
}

static void change_descriptors(StsFileTracker *self, StsThreadId thread, const StsCallEvent *entry,
                               gint32 result) {
  const StsCall *call = entry->call;
  gboolean close_on_exec =
      call->flags_argument >= 0 && entry->arguments[call->flags_argument] & STS_LINUX_O_CLOEXEC;
  guint32 open_file = 0;

  switch (call->action) {
  case STS_CALL_OPEN:
  case STS_CALL_OPEN_AT:
    open_file = open_path(self, thread, entry, result);
    break;
  case STS_CALL_DUP:
    open_file = sts_descriptors_find(self->descriptors, thread, entry->arguments[0], NULL);
    break;
  case STS_CALL_MAKE_SPECIAL:
    open_file = sts_descriptors_add_open_file(self->descriptors, &(StsOpenFile){.special = TRUE});
    break;
  case STS_CALL_FCNTL:
    finish_fcntl(self, thread, entry->arguments, result);
    return;
  case STS_CALL_USE_SPECIAL: {
    StsOpenFile *used = open_file_of(self, thread, entry->arguments[0]);
    used->special |= used->path == STS_NO_STRING;
    return;
  }
  case STS_CALL_READ:
  case STS_CALL_WRITE:
  case STS_CALL_SYNC:
  case STS_CALL_SYNC_MAPPING:
  case STS_CALL_COPY:
  case STS_CALL_CLOSE:
  case STS_CALL_CLOSE_RANGE:
    return;
  }
  sts_descriptors_set(self->descriptors, thread, result, open_file, close_on_exec);
}

static void exit_call(StsFileTracker *self, const StsEvent *event, StsThreadId thread) {
  PendingCall *pending = pending_call(self, thread);
  const StsCall *call = pending->entry.call;
  gint32 result = event->call.result;

  self->has_exits |= sts_call_is_operation(event->call.call);
  if (call && event->call.source >= STS_CALL_WHOLE && event->call.source != pending->entry.source)
    return;
  if (!call || call != event->call.call) {
    sts_file_tracker_lose(self, thread);
    return;
  }
  if (sts_call_is_operation(call))
    finish_operation(self, event, thread, pending);
  else if (result >= 0)
    change_descriptors(self, thread, &pending->entry, result);
  pending->entry.call = NULL;
}

/* Text does not name the machine, so its calls so far decide. */
static StsAbi find_abi(StsFileTracker *self, const StsCallEvent *call, StsThreadId thread) {
  PendingCall *pending = pending_call(self, thread);
  guint64 *signs = self->abi_signs;

  pending->has_other_abi |= call->likely_abi == STS_ABI_OTHER;
  if (pending->has_other_abi)
    return STS_ABI_OTHER;
  if (call->abi != STS_ABI_UNKNOWN)
    return call->abi;
  signs[call->likely_abi]++;
  if (signs[STS_ABI_X86_64] == signs[STS_ABI_ARM64])
    return STS_ABI_UNKNOWN;
  return signs[STS_ABI_X86_64] > signs[STS_ABI_ARM64] ? STS_ABI_X86_64 : STS_ABI_ARM64;
}

static const StsCall *look_up_number(StsFileTracker *self, const StsEvent *event, StsThreadId thread) {
  StsAbi abi = find_abi(self, &event->call, thread);
  guint number = event->call.number;
  gboolean may_be_operation =
      abi == STS_ABI_OTHER ||
      (abi == STS_ABI_UNKNOWN && (sts_call_is_operation(sts_call_find_number(STS_ABI_X86_64, number)) ||
                                  sts_call_is_operation(sts_call_find_number(STS_ABI_ARM64, number))));

  self->damage->counts[STS_DAMAGE_UNKNOWN_CALL_NUMBERS] +=
      may_be_operation && event->type == STS_EVENT_CALL_ENTER;
  return sts_call_find_number(abi, number);
}

void sts_file_tracker_add(StsFileTracker *self, const StsEvent *event, StsThreadId thread) {
  StsEvent named;

  if (event->call.source == STS_CALL_NUMBERED) {
    named = *event;
    named.call.call = look_up_number(self, event, thread);
    event = &named;
  }
  if (event->type == STS_EVENT_CALL_ENTER)
    enter_call(self, event, thread);
  else if (event->type == STS_EVENT_CALL_EXIT)
    exit_call(self, event, thread);
  else
    note_path(self, pending_call(self, thread), event);
}

void sts_file_tracker_add_whole(StsFileTracker *self, const StsEvent *event, StsThreadId issuer) {
  const StsTransferEvent *call = &event->transfer;

  if (!sts_is_thread(issuer))
    return;
  StsThread *thread = sts_capture_thread(self->capture, issuer);
  /* One that does not block can outlast its thread. */
  StsRange range = {call->start, CLAMP(thread->lifetime.end, call->start, event->time)};
  guint32 row =
      sts_items_add_transfer(&thread->file_operations, range, find_named_open_file(self, call->name), call);
  STS_SPARSE_SET(&thread->file_operations, detail, row, call->means);
}

void sts_file_tracker_fork(StsFileTracker *self, StsThreadId parent, StsThreadId child) {
  sts_descriptors_fork(self->descriptors, parent, child);
}

void sts_file_tracker_exec(StsFileTracker *self, StsThreadId thread) {
  pending_call(self, thread)->has_other_abi = FALSE;
  sts_descriptors_exec(self->descriptors, thread);
}

StsStringId sts_file_tracker_find_path(StsFileTracker *self, StsThreadId thread, gboolean is_write) {
  if (!sts_is_thread(thread) || !sts_call_is_operation(pending_call(self, thread)->entry.call))
    return STS_NO_STRING;
  const PendingCall *pending = pending_call(self, thread);
  gboolean is_target = is_write && pending->entry.call->action == STS_CALL_COPY;
  return get_open_file(self, is_target ? pending->target : pending->open_file)->path;
}

void sts_file_tracker_expect_exits(StsFileTracker *self) {
  self->has_exits = TRUE;
}

/* A call that the capture's end cuts off is open. */
static void finish_pending_call(StsFileTracker *self, StsThread *thread) {
  StsThreadId id = thread->channel.index;
  const PendingCall *pending = pending_call(self, id);

  if (sts_call_is_operation(pending->entry.call) && self->has_exits &&
      thread->lifetime.end == self->capture->range.end) {
    add_operations(self, id, pending, thread->lifetime.end, STS_ITEM_OPEN, 0);
  } else {
    sts_file_tracker_lose(self, id);
  }
}

/* Of a copy's two ends, only one need be what the thread waited for. */
static void note_stream_wait(StsFileTracker *self, const StsItems *operations, guint32 row) {
  StsOpenFile *open_file = get_open_file(self, operations->name[row]);

  if (open_file->special)
    return;
  const char *name = sts_capture_string(self->capture, STS_SPARSE_GET(operations, detail, row));
  const StsCall *call = sts_call_find(name, strlen(name));
  if (call && call->action == STS_CALL_COPY)
    open_file->seems_special |= open_file->path == STS_NO_STRING;
  else
    open_file->special = TRUE;
}

/* The stack of a stall inside an operation can show that its descriptor is a pipe or a socket. */
static void find_special_open_files(StsFileTracker *self, const StsThread *thread,
                                    const StsVerdicts *verdicts) {
  const StsItems *operations = &thread->file_operations;
  const StsRuns *runs = &thread->runs;

  for (guint32 row = 0, operation = 0; runs->stack && row < runs->table.n_rows; row++) {
    while (operation < operations->table.n_rows && operations->end[operation] <= runs->end[row])
      operation++;
    if (operation == operations->table.n_rows)
      return;
    const StsWaitRule *rule = sts_verdicts_get_wait(verdicts, runs->stack[row]);
    if (!rule || !rule->not_a_file || operations->start[operation] > runs->end[row])
      continue;
    note_stream_wait(self, operations, operation);
    if (operation + 1 < operations->table.n_rows &&
        operations->start[operation + 1] == operations->start[operation])
      note_stream_wait(self, operations, operation + 1);
  }
}

static StsStringId name_open_file(StsFileTracker *self, StsOpenFile *open_file) {
  if (open_file->path == STS_NO_STRING && !open_file->special) {
    const StsThread *thread = sts_capture_thread(self->capture, open_file->thread);
    const char *owner = thread->process != STS_NO_PROCESS
                            ? sts_capture_process(self->capture, thread->process)->name
                            : thread->channel.name;
    /* Not translated: programs match it as a path. */
    g_autofree char *file =
        open_file->fd < 0 ? g_strdup("mapped file") : g_strdup_printf("fd %d", open_file->fd);
    g_autofree char *name =
        *owner ? g_strdup_printf("%s of %s", file, owner) : g_strdup_printf("%s of %d", file, thread->tid);
    open_file->path = sts_strings_add(self->capture->strings, name);
  }
  return open_file->path;
}

static void seal_operations(gpointer thread, gpointer unused) {
  sts_items_seal(&((StsThread *)thread)->file_operations);
}

void sts_file_tracker_finish(StsFileTracker *self, const StsVerdicts *verdicts) {
  for (StsThreadId id = 0; id < self->capture->threads->len; id++) {
    finish_pending_call(self, sts_capture_thread(self->capture, id));
    find_special_open_files(self, sts_capture_thread(self->capture, id), verdicts);
  }
  for (StsThreadId id = 0; id < self->capture->threads->len; id++) {
    StsItems *operations = &sts_capture_thread(self->capture, id)->file_operations;
    for (guint32 row = 0; row < operations->table.n_rows; row++) {
      StsOpenFile *open_file = get_open_file(self, operations->name[row]);
      open_file->special |= open_file->seems_special && !open_file->is_file;
      operations->name[row] = name_open_file(self, open_file);
      operations->flags[row] |= open_file->special ? STS_ITEM_DROPPED : 0;
    }
  }
  sts_capture_spread(self->capture, self->capture->threads, seal_operations, NULL);
}
