/* System calls, by name and by number, and the paths that they open. */
#include "sts-call-tracepoints.h"

/* The slots of a named call: its arguments by position, or at its exit the result. */
enum { N_ARGUMENTS = 3, PATH = N_ARGUMENTS };

/* Only its first two arguments matter, and it touches no descriptor. */
static const StsCall futex_call = {"futex", STS_CALL_USE_SPECIAL, -1, 202, 98};

static void note_futex(StsCallEvent *call, guint64 address, guint64 operation) {
  enum { COMMAND = 0x7f, WAIT = 0, LOCK_PI = 6, WAIT_BITSET = 9, WAIT_REQUEUE_PI = 11, LOCK_PI2 = 13 };
  guint command = operation & COMMAND;

  call->waits_on_futex = command == WAIT || command == LOCK_PI || command == WAIT_BITSET ||
                         command == WAIT_REQUEUE_PI || command == LOCK_PI2;
  call->arguments[0] = (gint32)address;
  call->arguments[2] = (gint32)(address >> 32);
}

static gboolean build_named_call(const StsTracepoint *self, const StsSlots *slots,
                                 const StsTracedSystem *system, StsEvent *event) {
  const StsCall *call = self->detail;

  event->call = (StsCallEvent){.call = call == &futex_call ? NULL : call};
  if (call == &futex_call && self->type == STS_EVENT_CALL_ENTER && sts_slots_has(slots, 1))
    note_futex(&event->call, sts_slots_number(slots, 0), sts_slots_number(slots, 1));
  if (!event->call.call)
    return TRUE;
  if (self->type == STS_EVENT_CALL_EXIT) {
    event->call.result = sts_call_result((gint64)sts_slots_number(slots, 0));
    return sts_slots_has(slots, 0);
  }
  for (int i = 0; i < N_ARGUMENTS; i++)
    event->call.arguments[i] = (gint32)sts_slots_number(slots, i);
  if (sts_slots_has(slots, PATH))
    event->call.path = sts_slots_intern(slots, PATH, system->strings);
  return sts_slots_has(slots, 0) || call->action == STS_CALL_MAKE_SPECIAL;
}

const StsEventClass sts_named_call_class = {build_named_call};

StsTracepoint sts_named_call_describe(StsText name, StsEventType type) {
  const StsCall *call =
      sts_text_is(name, "futex") ? &futex_call : sts_call_find(name.at, sts_text_length(name));

  return (StsTracepoint){.type = type, .class = &sts_named_call_class, .detail = call};
}

/* Recent kernels record the path that an argument points to. */
static gboolean has_path(const StsCall *call) {
  return call->action == STS_CALL_OPEN || call->action == STS_CALL_OPEN_AT;
}

int sts_named_call_next_slot(const StsTracepoint *self, StsText field, gboolean is_text, int *position) {
  if (!self->detail || sts_text_is(field, "__syscall_nr") || sts_text_is(field, "nr"))
    return STS_NO_SLOT;
  if (is_text)
    return has_path(self->detail) ? PATH : STS_NO_SLOT;
  return *position < N_ARGUMENTS ? (*position)++ : STS_NO_SLOT;
}

static gboolean scan_value(StsText *text, gboolean is_raw, guint64 *value) {
  return is_raw ? sts_scan_printed_number(text, value) : sts_scan_hex(text, value);
}

static gboolean find_quoted(StsText fields, StsText *quoted) {
  const char *end = sts_text_find_last(fields, '"');

  if (!sts_scan_past(&fields, "\"") || end < fields.at)
    return FALSE;
  *quoted = (StsText){fields.at, end};
  return TRUE;
}

/* "fd: 3, buf: 7f00" or, raw, "__syscall_nr=0 fd=3 buf=0x7f00". Recent kernels put what a pointer points to
 * behind it, in quotes, and spell out openat's flags. */
static void read_arguments(StsText text, const StsCall *call, StsStrings *strings, StsSlots *slots) {
  gboolean is_raw = sts_scan_literal(&text, "__syscall_nr=") || sts_scan_literal(&text, "nr=");
  StsText path = text;
  guint64 value;

  if (has_path(call) && (is_raw ? sts_scan_past(&path, "_val=") : find_quoted(text, &path)))
    sts_slots_set_text(slots, PATH, sts_text_from_printed(path, strings));
  for (int i = 0; i < N_ARGUMENTS && sts_scan_past(&text, is_raw ? "=" : ": "); i++) {
    if (sts_text_starts_with(text, "O_"))
      sts_slots_set_number(slots, i, sts_scan_past(&text, "O_CLOEXEC") ? STS_LINUX_O_CLOEXEC : 0);
    else if (scan_value(&text, is_raw, &value))
      sts_slots_set_number(slots, i, value);
    if (sts_text_starts_with(text, " \""))
      text.at = sts_text_find_last(text, '"');
  }
}

static void read_result(StsText text, StsSlots *slots) {
  gboolean is_raw = sts_scan_past(&text, " ret=");
  const char *start = text.at;
  guint64 value;

  if (!scan_value(&text, is_raw, &value))
    return;
  /* A 32-bit kernel's errors are eight digits long. */
  gboolean is_narrow = text.at - start == (gssize)strlen("0xfffffff5") && start[1] == 'x';
  sts_slots_set_number(slots, 0, is_narrow ? (guint64)(gint32)value : value);
}

/* The kernel prints "sys_read(…)" and "sys_read -> 0x1", and the tools "sys_enter_read: …". */
STS_FLATTEN gboolean sts_named_call_read_printed(StsText name, StsText text, const StsTracedSystem *system,
                                                 StsEvent *event) {
  gboolean is_exit = sts_scan_literal(&text, "-> ") || sts_scan_literal(&name, "exit_");
  StsSlots slots = {0};

  sts_scan_literal(&name, "enter_");
  StsTracepoint row = sts_named_call_describe(name, is_exit ? STS_EVENT_CALL_EXIT : STS_EVENT_CALL_ENTER);
  if (row.detail && is_exit)
    read_result(text, &slots);
  else if (row.detail)
    read_arguments(text, row.detail, system->strings, &slots);
  event->type = row.type;
  return build_named_call(&row, &slots, system, event);
}

enum { NUMBER, RESULT, ARGUMENTS = RESULT };

static gboolean build_numbered_call(const StsTracepoint *self, const StsSlots *slots,
                                    const StsTracedSystem *system, StsEvent *event) {
  guint64 number = sts_slots_number(slots, NUMBER);
  StsCallEvent *call = &event->call;

  *call = (StsCallEvent){.source = STS_CALL_NUMBERED, .abi = system->abi, .number = MIN(number, G_MAXUINT16)};
  if (self->type == STS_EVENT_CALL_EXIT) {
    call->result = sts_call_result((gint64)sts_slots_number(slots, RESULT));
    return TRUE;
  }
  call->likely_abi = sts_abi_guess(number, sts_slots_number(slots, ARGUMENTS));
  for (int i = 0; i < N_ARGUMENTS; i++)
    call->arguments[i] = (gint32)sts_slots_number(slots, ARGUMENTS + i);

  StsAbi abi = system->abi != STS_ABI_UNKNOWN ? system->abi : call->likely_abi;
  if ((abi == STS_ABI_X86_64 && call->number == futex_call.x86_64) ||
      (abi == STS_ABI_ARM64 && call->number == futex_call.arm64))
    note_futex(call, sts_slots_number(slots, ARGUMENTS), sts_slots_number(slots, ARGUMENTS + 1));
  return TRUE;
}

/* "0 (3, 7ffc0000, 1000, 0, 0, 0)" and "0 = 12". */
static void read_number_and_values(StsText text, StsSlots *slots) {
  guint64 number;

  if (sts_scan_printed_number(&text, &number))
    sts_slots_set_number(slots, NUMBER, number);
  if (sts_scan_literal(&text, " = ") && sts_scan_printed_number(&text, &number))
    sts_slots_set_number(slots, RESULT, number);
  if (!sts_scan_literal(&text, " (") || !sts_text_find(text, ")"))
    return;
  for (int i = 0; i < N_ARGUMENTS && sts_scan_hex(&text, &number); i++, sts_scan_literal(&text, ", "))
    sts_slots_set_number(slots, ARGUMENTS + i, number);
}

/* trace-cmd report -R prints the arguments' bytes. Both of the numberings that are read are little-endian. */
static void read_argument_bytes(StsText text, StsSlots *slots) {
  guint64 byte;

  for (int slot = ARGUMENTS; slot < ARGUMENTS + N_ARGUMENTS; slot++) {
    guint64 number = 0;
    for (guint i = 0; i < 8 && sts_scan_hex(&text, &byte); i++, sts_scan_literal(&text, ", "))
      number |= byte << 8 * i;
    sts_slots_set_number(slots, slot, number);
  }
}

static gboolean read_numbered_call(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                                   StsEvent *event) {
  StsSlots slots = {0};

  if (sts_scan_literal(&text, "NR "))
    read_number_and_values(text, &slots);
  else if (sts_text_starts_with(text, "id="))
    sts_slots_read_printed(&slots, self, text, system->strings);
  else /* the kernel's "sys_exit(…)" is the call that ends a thread */
    return sts_named_call_read_printed(sts_text_of("exit"), text, system, event);
  if (sts_scan_past(&text, " args=ARRAY["))
    read_argument_bytes(text, &slots);
  return sts_tracepoint_build(self, &slots, system, event);
}

static gboolean build_path(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  event->call = (StsCallEvent){.path = sts_slots_intern(slots, 0, system->strings)};
  return TRUE;
}

/* In quotes or, raw, after its key. */
static gboolean read_path(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                          StsEvent *event) {
  StsSlots slots = {0};
  StsText path;

  if (!find_quoted(text, &path)) {
    if (sts_text_starts_with(text, "filename="))
      return sts_tracepoint_read_by_name(self, text, system, event);
    if (!sts_scan_past(&text, "name="))
      return FALSE;
    path = sts_text_starts_with(text, "(fault)") ? sts_text_of("")
                                                 : sts_text_from_printed(text, system->strings);
  }
  sts_slots_set_text(&slots, 0, path);
  return build_path(self, &slots, system, event);
}

static const StsEventClass numbered_entry = {
    build_numbered_call, {"id", "args", "args1", "args2"}, 2, read_numbered_call};
static const StsEventClass numbered_exit = {build_numbered_call, {"id", "ret"}, 2, read_numbered_call};
static const StsEventClass opened_path = {build_path, {"pathname|filename|name"}, 0, read_path};

const StsTracepoint sts_call_tracepoints[] = {
    {"sys_enter", STS_EVENT_CALL_ENTER, &numbered_entry, "id args"},
    {"sys_exit", STS_EVENT_CALL_EXIT, &numbered_exit, "id ret"},
    {"vfs_getname", STS_EVENT_CALL_PATH, &opened_path},
    {"do_sys_open", STS_EVENT_CALL_PATH, &opened_path, "filename"},
    {0},
};
