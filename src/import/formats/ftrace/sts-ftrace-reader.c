#include "sts-ftrace-reader.h"

#include <glib/gi18n.h>

#include "sts-frame-text.h"
#include "sts-instance-copies.h"
#include "sts-line-blocks.h"
#include "sts-load-error.h"
#include "sts-tracepoint-text.h"

/* "name-tid (pid) [core] flags seconds: ", of which the pid and flags are optional. In latency form
 * the flags follow the core's number directly. trace-cmd can put "instance: " in front, and "(+delta)"
 * behind. */
typedef struct {
  StsText name, rest;
  gint32 tid, pid, core;
  StsContext context;
  StsTime time;
  gboolean counts_ticks; /* the clock has no unit */
  guint name_width;      /* to which the name is padded */
} Header;

enum { NAME_WIDTH = 16, LATENCY_NAME_WIDTH = 8, MAX_TRACER_LENGTH = 32 };

/* The kinds of line that have a header. An event in a report of several instances has the last, plus a hash
 * of its instance's name. */
enum {
  KIND_EVENT = STS_FIRST_LINE_KIND,
  KIND_KERNEL_STACK,
  KIND_USER_STACK,
  KIND_RAW_STACK, /* a field of bytes, from "trace-cmd report -R" */
  KIND_TICKS,
  KIND_UNREADABLE,
  KIND_FIRST_INSTANCE,
};

struct _StsFtraceReader {
  StsImporter *importer;
  StsCapture *capture;
  StsDamage *damage;
  gboolean is_report, wrapped, counts_ticks;
  guint64 n_entries, n_announced_entries;
  guint8 seen_core[STS_MAX_CORES], lost_on_core[STS_MAX_CORES];
  char *tracer; /* as the file's header names it */
  StsIdMap instance_numbers;
  GArray *copies; /* StsInstanceCopies, by core */

  /* The stack being read, and the entry that began it. */
  StsFrameList stack;
  gint32 stack_tid;
  guint16 stack_core;
  gboolean in_stack, stack_in_kernel;
};

static inline gboolean scan_pid(StsText *text, Header *header) {
  if (!sts_scan_char(text, '('))
    return TRUE;
  sts_scan_blanks(text);
  if (text->at < text->end && *text->at == '-') {
    sts_scan_literal(text, "-------");
    while (sts_scan_char(text, '-'))
      continue;
  } else if (!sts_scan_int(text, &header->pid)) {
    return FALSE;
  }
  return sts_scan_char(text, ')') && sts_scan_blanks(text);
}

/* Hard, soft or non-maskable, in either case. */
static inline gboolean is_interrupt_flag(char flag) {
  return (flag | 0x20) == 'h' || (flag | 0x20) == 's' || (flag | 0x20) == 'z';
}

StsContext sts_ftrace_flags_to_context(guint64 flags) {
  enum { HARD_INTERRUPT = 0x08, SOFT_INTERRUPT = 0x10, NON_MASKABLE = 0x40 };

  return flags & (HARD_INTERRUPT | SOFT_INTERRUPT | NON_MASKABLE) ? STS_CONTEXT_INTERRUPT
                                                                  : STS_CONTEXT_THREAD;
}

/* "trace-cmd report -l -R" prints the record's own bits: "-0x19". */
static gboolean scan_raw_flags(StsText flags, Header *header) {
  guint64 bits;

  if (!sts_scan_char(&flags, '-') || !sts_scan_hex(&flags, &bits))
    return FALSE;
  header->context = sts_ftrace_flags_to_context(bits);
  return TRUE;
}

static inline gboolean scan_core_and_flags(StsText *text, Header *header) {
  gboolean bracketed = sts_scan_char(text, '[');

  header->name_width = bracketed ? NAME_WIDTH : LATENCY_NAME_WIDTH;
  if (!sts_scan_int(text, &header->core) || header->core < 0 || header->core >= STS_MAX_CORES)
    return FALSE;
  /* "-25 11:03:41" is part of a date. */
  if (bracketed ? !sts_scan_char(text, ']') : sts_text_starts_with(*text, ":"))
    return FALSE;
  if (bracketed && sts_scan_blanks(text) && text->at < text->end && sts_is_digit(*text->at))
    return TRUE;

  /* The third flag, or in PREEMPT_RT kernels the fourth, tells of an interrupt. */
  StsText flags = sts_scan_word(text);
  if (sts_text_length(flags) < 3)
    return FALSE;
  if (G_UNLIKELY(flags.at[2] == 'x'))
    return scan_raw_flags(flags, header) && sts_scan_blanks(text);
  header->context =
      is_interrupt_flag(flags.at[2]) || (sts_text_length(flags) > 3 && is_interrupt_flag(flags.at[3]))
          ? STS_CONTEXT_INTERRUPT
          : STS_CONTEXT_THREAD;
  return sts_scan_blanks(text);
}

static inline gboolean scan_timestamp(StsText *text, Header *header) {
  StsText digits = *text;
  guint64 whole;

  if (!sts_scan_unsigned(&digits, &whole))
    return FALSE;
  if (sts_text_starts_with(digits, "."))
    return sts_scan_seconds(text, &header->time) && sts_scan_char(text, ':');
  /* The kernel's latency form: microseconds, and a sign for how long the next gap is. */
  if (sts_scan_literal(&digits, "us") && sts_text_length(digits) > 1 && digits.at[1] == ':') {
    gboolean in_range = sts_scan_time(text, STS_MICROSECOND, &header->time);
    text->at = digits.at + 2;
    return in_range;
  }
  header->counts_ticks = TRUE;
  *text = digits;
  return sts_scan_char(text, ':');
}

static inline gboolean scan_header_at(StsText line, const char *dash, StsColumns *columns, Header *header) {
  StsText text = {dash + 1, line.end};

  *header = (Header){.name = {line.at, dash}, .pid = STS_NO_PID};
  if (!sts_scan_int(&text, &header->tid) || header->tid < 0 || !sts_scan_blanks(&text))
    return FALSE;
  sts_scan_foresee(&text, line.at, &columns->at[0]);
  if (!scan_pid(&text, header))
    return FALSE;
  sts_scan_foresee(&text, line.at, &columns->at[1]);
  if (!scan_core_and_flags(&text, header))
    return FALSE;
  sts_scan_foresee(&text, line.at, &columns->at[2]);
  if (!scan_timestamp(&text, header))
    return FALSE;
  sts_scan_blanks(&text);
  sts_scan_foresee(&text, line.at, &columns->at[3]);
  header->rest = text;
  return TRUE;
}

/* A name can hold dashes, so each is tried in turn; first, the column in which it usually stands. */
static inline gboolean scan_header(StsText line, StsColumns *columns, Header *header) {
  enum { MAX_NAME_WIDTH = 512 };
  const char *last = line.at + MIN(sts_text_length(line), MAX_NAME_WIDTH);

  if (sts_text_length(line) > NAME_WIDTH && line.at[NAME_WIDTH] == '-' &&
      scan_header_at(line, line.at + NAME_WIDTH, columns, header))
    return TRUE;
  for (const char *dash = line.at; dash < last; dash++)
    if (*dash == '-' && scan_header_at(line, dash, columns, header))
      return TRUE;
  return FALSE;
}

static inline void finish_stack(StsFtraceReader *self) {
  if (self->in_stack)
    sts_importer_attach_stack(self->importer, self->stack_core, self->stack_tid,
                              sts_frame_list_take(&self->stack, self->importer));
  self->in_stack = FALSE;
}

/* "name: fields", or for a system call "sys_name(arguments)" and "sys_name -> result". */
static inline gboolean split_event(StsText text, StsText *name, StsText *fields) {
  *name = (StsText){text.at, sts_text_find_any(text, ':', '(', ' ')};
  *fields = (StsText){name->end, text.end};
  if (sts_text_is_empty(*fields))
    return FALSE;
  /* An opening bracket without its closing one is a cut line. */
  if (sts_scan_char(fields, '(') && sts_text_starts_with(*name, "sys_"))
    return sts_text_find_last(*fields, ')') != NULL;
  sts_scan_char(fields, ':');
  sts_scan_blanks(fields);
  return TRUE;
}

gboolean sts_ftrace_refuse_ticks(GError **error) {
  g_set_error(
      error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
      _("The capture's clock counts ticks, not seconds; record again with “trace-cmd record -C mono”"));
  return FALSE;
}

/* Takes "instance: " off the front of a padded name, or the blanks that stand for the top instance. Returns
 * the line's kind. */
static guint take_instance(Header *header) {
  StsText prefix = {header->name.at, header->name.end - header->name_width};
  guint32 hash = 0;

  if (!sts_text_ends_with(prefix, ": ") && !sts_text_is_empty(sts_text_skip_blanks(prefix)))
    return KIND_EVENT;
  header->name.at = prefix.end;
  for (prefix = sts_text_skip_blanks(prefix); prefix.at < prefix.end; prefix.at++)
    hash = hash * 33 + (guchar)*prefix.at;
  return KIND_FIRST_INSTANCE + hash % G_MAXINT32;
}

static inline guint parse_stack_title(StsText text) {
  if (sts_text_starts_with(text, "kernel_stack:") || sts_text_starts_with(text, "<stack trace"))
    return sts_text_find(text, " caller=") ? KIND_RAW_STACK : KIND_KERNEL_STACK;
  if (sts_text_starts_with(text, "user_stack:") || sts_text_starts_with(text, "<user stack trace"))
    return sts_text_find(text, " caller=") ? KIND_RAW_STACK : KIND_USER_STACK;
  return KIND_EVENT;
}

static inline gboolean parse_event(StsText text, StsStrings *strings, StsEvent *event) {
  StsText name, fields;

  if (!split_event(text, &name, &fields))
    return FALSE;
  /* The function tracer prints "callee <-caller". */
  if (G_UNLIKELY(*name.end == ' ') && sts_text_starts_with(fields, "<-")) {
    event->type = STS_EVENT_UNREAD;
    event->unread_kind = sts_strings_add(strings, "function");
    return TRUE;
  }
  return sts_tracepoint_text_parse(name, fields, strings, event);
}

static inline guint parse_entry(StsText line, StsStrings *strings, StsColumns *columns, StsEvent *event) {
  Header header;

  if (!scan_header(line, columns, &header))
    return STS_LINE_KIND_OTHER;
  *event = (StsEvent){.time = header.time,
                      .tid = header.tid,
                      .pid = header.pid,
                      .core = header.core,
                      .context = header.context};
  if (header.counts_ticks)
    return KIND_TICKS;
  guint kind = KIND_EVENT;
  /* Most lines are the scheduler's or system calls. */
  if (G_UNLIKELY(!sts_text_starts_with(header.rest, "s"))) {
    if (sts_scan_literal(&header.rest, "(+") && sts_scan_past(&header.rest, ")"))
      sts_scan_blanks(&header.rest);
    kind = parse_stack_title(header.rest);
    if (kind != KIND_EVENT)
      return kind;
  }
  if (!parse_event(header.rest, strings, event))
    return KIND_UNREADABLE;
  if (G_UNLIKELY(sts_text_length(header.name) > header.name_width))
    kind = take_instance(&header);
  /* A switch has the thread's name in its fields. */
  if (event->tid != 0 && event->type != STS_EVENT_SWITCH)
    event->name = sts_text_intern_thread_name(sts_text_skip_blanks(header.name), event->tid, strings);
  return kind;
}

static inline gboolean scan_frame_mark(StsText *line) {
  sts_scan_blanks(line);
  return sts_scan_literal(line, "=>") && sts_scan_blanks(line);
}

/* "trace-cmd report -N" prints a stack's first frame on the line of its title. */
static inline gboolean scan_title_frame(guint kind, StsText *line) {
  return (kind == KIND_KERNEL_STACK || kind == KIND_USER_STACK) && sts_scan_past(line, "\t=> ");
}

STS_FLATTEN static guint parse_line(StsText line, StsStrings *strings, StsColumns *columns, StsEvent *event) {
  if (scan_frame_mark(&(StsText){line.at, line.end}))
    return STS_LINE_KIND_FRAME;
  guint kind = parse_entry(line, strings, columns, event);
  return scan_title_frame(kind, &line) ? STS_LINE_KIND_OTHER : kind;
}

static gboolean is_copy(StsFtraceReader *self, guint kind, const StsEvent *event) {
  if (event->core >= self->copies->len)
    g_array_set_size(self->copies, event->core + 1);
  return sts_instance_copies_is_copy(&g_array_index(self->copies, StsInstanceCopies, event->core), event,
                                     sts_id_map_number(&self->instance_numbers, kind));
}

static StsLineResult take_entry(guint kind, const StsEvent *event, gpointer data) {
  StsFtraceReader *self = data;

  finish_stack(self);
  self->n_entries++;
  if (kind == KIND_KERNEL_STACK || kind == KIND_USER_STACK) {
    self->in_stack = TRUE;
    self->stack_in_kernel = kind == KIND_KERNEL_STACK;
    self->stack_tid = event->tid;
    self->stack_core = event->core;
    return STS_LINE_UNDERSTOOD;
  }
  if (G_UNLIKELY(kind != KIND_EVENT)) {
    if (kind == KIND_RAW_STACK) {
      sts_importer_pass_over(self->importer, "stack", 1);
      return STS_LINE_UNDERSTOOD;
    }
    self->counts_ticks |= kind == KIND_TICKS;
    if (kind < KIND_FIRST_INSTANCE)
      return STS_LINE_UNREADABLE;
    if (is_copy(self, kind, event))
      return STS_LINE_EVENT;
  }
  /* In a buffer that wrapped, each core's events begin at another time. */
  if (G_UNLIKELY(self->lost_on_core[event->core] || (self->wrapped && !self->seen_core[event->core])))
    sts_importer_push(self->importer, &STS_LOSS_EVENT(event->core, event->time));
  self->lost_on_core[event->core] = FALSE;
  self->seen_core[event->core] = TRUE;
  sts_importer_push(self->importer, event);
  return STS_LINE_EVENT;
}

/* "# entries-in-buffer/entries-written: 633/2106   #P:2" */
static void read_comment(StsFtraceReader *self, StsText line) {
  guint64 kept, written;
  gint32 n_cores;

  if (!self->tracer && sts_scan_literal(&line, "# tracer: "))
    self->tracer = g_utf8_make_valid(line.at, (gssize)MIN(sts_text_length(line), MAX_TRACER_LENGTH));
  if (sts_scan_past(&line, "entries-written: ") && sts_scan_unsigned(&line, &kept) &&
      sts_scan_char(&line, '/') && sts_scan_unsigned(&line, &written)) {
    self->n_announced_entries += kept;
    self->wrapped = written > kept;
    self->damage->counts[STS_DAMAGE_OVERWRITTEN_EVENTS] += self->wrapped ? written - kept : 0;
  }
  if (sts_scan_past(&line, "#P:") && sts_scan_int(&line, &n_cores) && n_cores > 0)
    sts_capture_ensure_cores(self->capture, n_cores);
}

/* "CPU:1 [LOST 5 EVENTS]" from the kernel; "CPU:1 [5 EVENTS DROPPED]" from trace-cmd. The count is optional.
 */
static gboolean read_loss(StsFtraceReader *self, StsText line) {
  guint64 core, count = 0;

  if (!sts_scan_past(&line, "CPU:") || !sts_scan_unsigned(&line, &core) || core >= STS_MAX_CORES ||
      !sts_scan_literal(&line, " [") || !sts_text_find(line, "EVENTS"))
    return FALSE;
  sts_scan_literal(&line, "LOST ");
  sts_scan_unsigned(&line, &count);
  self->damage->counts[count > 0 ? STS_DAMAGE_LOST_EVENTS : STS_DAMAGE_UNCOUNTED_LOSSES] += MAX(count, 1);
  self->lost_on_core[core] = TRUE;
  return TRUE;
}

static gboolean read_report_header(StsFtraceReader *self, StsText line) {
  gint32 n_cores;

  if (sts_scan_literal(&line, "cpus=") && sts_scan_int(&line, &n_cores))
    sts_capture_ensure_cores(self->capture, MAX(n_cores, 0));
  else if (!sts_text_starts_with(line, "version = ") &&
           !(sts_text_starts_with(line, "CPU ") && sts_text_ends_with(line, " is empty")))
    return FALSE;
  self->is_report = TRUE;
  return TRUE;
}

/* Any line but a frame of the stack that is being read. */
static StsLineResult read_other_line(StsFtraceReader *self, StsText line) {
  StsEvent event;

  finish_stack(self);
  guint kind = parse_entry(line, self->capture->strings, &(StsColumns){0}, &event);
  if (kind != STS_LINE_KIND_OTHER) {
    StsLineResult result = take_entry(kind, &event, self);
    if (scan_title_frame(kind, &line))
      sts_frame_list_add(&self->stack,
                         sts_frame_text_read_ftrace(line, self->stack_in_kernel, self->capture));
    return result;
  }

  line = sts_text_trim(line);
  if (sts_text_starts_with(line, "#"))
    read_comment(self, line);
  else if (!read_loss(self, line) && !read_report_header(self, line))
    return STS_LINE_UNREADABLE;
  return STS_LINE_UNDERSTOOD;
}

static StsLineResult take_frame(StsText line, StsFrameMemo *memo, gpointer data) {
  StsFtraceReader *self = data;
  StsFrameId *frame = &memo->frames[self->stack_in_kernel];
  StsText text = line;

  if (!self->in_stack || (*frame == STS_NO_FRAME && !scan_frame_mark(&text)))
    return read_other_line(self, line);
  if (*frame == STS_NO_FRAME)
    *frame = sts_frame_text_read_ftrace(text, self->stack_in_kernel, self->capture);
  sts_frame_list_add(&self->stack, *frame);
  return STS_LINE_UNDERSTOOD;
}

StsLineResult sts_ftrace_reader_read_line(StsText line, gpointer data) {
  return take_frame(line, &(StsFrameMemo){0}, data);
}

static gboolean is_event_line(StsText line) {
  Header header;

  return scan_header(line, &(StsColumns){0}, &header);
}

static gboolean is_header_line(StsText line) {
  return sts_text_starts_with(line, "# tracer: ") ||
         (sts_scan_literal(&line, "cpus=") && sts_text_length(line) <= 4);
}

guint sts_ftrace_count_lines(const char *head, gsize length) {
  return sts_lines_count(head, length, is_event_line);
}

gboolean sts_ftrace_detect(const char *head, gsize length) {
  return sts_ftrace_count_lines(head, length) > 0 || sts_lines_count(head, length, is_header_line) > 0;
}

StsFtraceReader *sts_ftrace_reader_new(StsImporter *importer) {
  StsFtraceReader *self = g_new0(StsFtraceReader, 1);

  self->importer = importer;
  self->capture = sts_importer_get_capture(importer);
  self->damage = sts_importer_get_damage(importer);
  self->copies = g_array_new(FALSE, TRUE, sizeof(StsInstanceCopies));
  return self;
}

void sts_ftrace_reader_free(StsFtraceReader *self) {
  g_free(self->tracer);
  sts_id_map_clear(&self->instance_numbers);
  g_array_unref(self->copies);
  g_free(self);
}

/* Of a file that has lines, but no entry among them. */
static gboolean refuse_headless(const StsFtraceReader *self, GError **error) {
  if (self->tracer && !g_str_equal(self->tracer, "nop") && !g_str_equal(self->tracer, "function"))
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
                _("This is the output of ftrace's %s tracer, whose lines are not read; write “nop” to "
                  "current_tracer and record again, or record with trace-cmd"),
                self->tracer);
  else
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
                _("No line begins with a thread, a core and a time; print the trace with ftrace's "
                  "context-info option on, and raw, hex, bin and verbose off"));
  return FALSE;
}

gboolean sts_ftrace_reader_finish(StsFtraceReader *self, GError **error) {
  finish_stack(self);

  guint64 n_unreadable = self->damage->counts[STS_DAMAGE_UNREADABLE_LINES];
  if (self->counts_ticks && n_unreadable >= self->n_entries)
    return sts_ftrace_refuse_ticks(error);
  if (self->n_entries == 0 && n_unreadable > 0 && self->tracer && !sts_importer_has_events(self->importer))
    return refuse_headless(self, error);
  if (self->n_entries < self->n_announced_entries)
    sts_importer_warn(self->importer,
                      _("The file is cut off: it holds %lu of the %lu entries that its header announces."),
                      (gulong)self->n_entries, (gulong)self->n_announced_entries);
  self->capture->format = self->is_report ? "trace-cmd-report" : "ftrace";
  sts_importer_set_interrupt_advice(self->importer, self->is_report
                                                        ? _("Print the capture with “trace-cmd report -l”.")
                                                        : _("Turn on ftrace's irq-info option."));
  return TRUE;
}

gboolean sts_ftrace_read(StsSource *source, StsImporter *importer, GError **error) {
  static const StsLineFormat format = {sts_ftrace_reader_read_line, parse_line, take_entry, take_frame};
  g_autoptr(StsFtraceReader) self = sts_ftrace_reader_new(importer);

  sts_line_blocks_read(source, importer, &format, self);
  return sts_ftrace_reader_finish(self, error);
}

gboolean sts_ftrace_read_text(StsText text, StsImporter *importer, GError **error) {
  g_autoptr(StsFtraceReader) self = sts_ftrace_reader_new(importer);
  g_autoptr(StsLines) lines = sts_lines_new(importer, sts_ftrace_reader_read_line, self);

  sts_lines_feed(lines, text);
  sts_lines_end_line(lines);
  return sts_ftrace_reader_finish(self, error);
}
