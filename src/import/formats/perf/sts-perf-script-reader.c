#include "sts-perf-script-reader.h"

#include <glib/gi18n.h>

#include "sts-frame-text.h"
#include "sts-ftrace-reader.h"
#include "sts-line-blocks.h"
#include "sts-load-error.h"
#include "sts-perf-ids.h"
#include "sts-perf-line.h"
#include "sts-task-state.h"
#include "sts-tracepoint-text.h"

enum {
  KIND_EVENT = STS_FIRST_LINE_KIND,
  KIND_RECORD,
  KIND_CORELESS_SWITCH, /* its core is the idle thread's, if it names that */
  KIND_SIMPLEPERF_SAMPLE,
  /* These two are STS_EVENT_UNREAD, with their name, until the lines after them give them a use. */
  KIND_SWITCH_OUT,
  KIND_FIELDLESS, /* a tracepoint */
  /* These and STS_LINE_KIND_BLANK have no event. */
  KIND_UNREADABLE,
  KIND_NAMELESS,
};

typedef struct {
  StsImporter *importer;
  StsCapture *capture;
  StsPerfIds *ids;

  /* An event is pushed once the lines under it have been read. */
  StsEvent event;
  guint kind;
  StsFrameId own_frame; /* on the event's line; with a call chain, that is a data address */
  StsFrameList stack;
  GString *fields; /* simpleperf's "tracing data", as "key=value " */
  gboolean in_fields;

  StsIdMap switch_stacks; /* id and core → the stack for the switch-out that follows */
  StsStringId switch_event;
  guint64 n_unused_switch_stacks;
  StsIdMap cores;              /* in a text without cores: thread → the core that it was switched to */
  guint64 n_named, n_nameless; /* events */
} Reader;

/* Leaving a core, as the innermost frame tells. */
static gboolean is_in_switch(const Reader *self, StsStackId stack) {
  if (stack == STS_NO_STACK)
    return FALSE;
  const StsFrame *top = sts_stacks_top(&self->capture->stacks, stack);
  const char *function = sts_capture_string(self->capture, top->function);

  return top->origin == STS_FRAME_KERNEL &&
         (g_str_equal(function, "__schedule") || g_str_equal(function, "perf_trace_sched_switch"));
}

static void keep_switch_stack(Reader *self, StsEvent *event) {
  sts_id_map_set(&self->switch_stacks, sts_id_pair(event->tid, event->core), event->stack);
  self->switch_event = event->unread_kind;
  self->n_unused_switch_stacks++;
  event->type = STS_EVENT_OTHER;
}

static void use_switch_stack(Reader *self, StsEvent *event) {
  guint64 key = sts_id_pair(event->tid, event->core);
  StsStackId stack = sts_id_map_get(&self->switch_stacks, key);

  if (stack == STS_NO_ID)
    return;
  sts_id_map_set(&self->switch_stacks, key, STS_NO_ID);
  self->n_unused_switch_stacks--;
  event->stack = stack;
}

static void finish_fieldless(Reader *self, StsEvent *event) {
  StsText name = sts_text_of(sts_capture_string(self->capture, event->unread_kind));
  StsEvent parsed = *event;

  if (sts_tracepoint_text_parse(name, sts_text_trim(sts_text_of(self->fields->str)), self->capture->strings,
                                &parsed))
    *event = parsed;
  else if (sts_text_is(name, "sched_switch"))
    keep_switch_stack(self, event);
  g_string_truncate(self->fields, 0);
  self->in_fields = FALSE;
}

/* A thread leaves the core that it was given. */
static void follow_core(Reader *self, StsEvent *event) {
  const StsSwitchEvent *change = &event->context_switch;
  guint32 core = event->core != STS_NO_CORE ? event->core : sts_id_map_get(&self->cores, change->from_tid);

  event->core = core == STS_NO_ID ? STS_NO_CORE : core;
  sts_id_map_set(&self->cores, change->from_tid, STS_NO_ID);
  if (change->to_tid != 0)
    sts_id_map_set(&self->cores, change->to_tid, core);
}

static inline void finish_event(Reader *self) {
  StsEvent *event = &self->event;

  if (self->stack.length == 0)
    sts_frame_list_add(&self->stack, self->own_frame);
  event->stack = self->stack.length > 0 ? sts_frame_list_take(&self->stack, self->importer) : STS_NO_STACK;
  self->own_frame = STS_NO_FRAME;

  switch (self->kind) {
  case KIND_EVENT:
    break;
  case KIND_RECORD:
    if (event->type == STS_EVENT_SWITCH && event->context_switch.from_tid != STS_NO_TID)
      use_switch_stack(self, event);
    /* Records about what existed before the recording have the time 0. */
    if (event->time > 0)
      sts_perf_ids_push_record(self->ids, event);
    return;
  case KIND_CORELESS_SWITCH:
    follow_core(self, event);
    break;
  case KIND_SIMPLEPERF_SAMPLE:
    /* By default, the stacks of --trace-offcpu are printed under the clock's name. */
    if (is_in_switch(self, event->stack)) {
      event->type = STS_EVENT_UNREAD;
      event->unread_kind = sts_strings_add(self->capture->strings, "sched_switch");
    }
    break;
  case KIND_SWITCH_OUT:
    keep_switch_stack(self, event);
    break;
  case KIND_FIELDLESS:
    finish_fieldless(self, event);
    break;
  default:
    return;
  }
  sts_perf_ids_push(self->ids, event,
                    event->type == STS_EVENT_SWITCH ? event->context_switch.from_tid : STS_NO_TID);
}

/* "OUT preempt next pid/tid: 1/2", or for the traced threads alone just "IN" and "OUT". */
static void read_switch_record(StsText text, StsEvent *event) {
  gboolean is_out = sts_text_find(text, "OUT") != NULL, preempted = sts_text_find(text, "preempt") != NULL;
  gint32 next = STS_NO_TID;

  /* System-wide, each IN repeats the OUT before it. */
  if (sts_scan_past(&text, "pid/tid:") &&
      !(is_out && sts_scan_past(&text, "/") && sts_scan_int(&text, &next)))
    return;
  event->type = STS_EVENT_SWITCH;
  event->context_switch = (StsSwitchEvent){
      .from_tid = is_out ? event->tid : STS_NO_TID,
      .to_tid = is_out ? next : event->tid,
      .from_priority = STS_NO_PRIORITY,
      .to_priority = STS_NO_PRIORITY,
      .state = preempted ? 0 : STS_TASK_STATE_UNKNOWN,
      .fallback = TRUE,
  };
}

/* What follows "PERF_RECORD_", which the --show-…-events options print. */
static void read_record(Reader *self, StsText text) {
  StsDamage *damage = sts_importer_get_damage(self->importer);
  guint64 count = 0;

  if (sts_scan_literal(&text, "SWITCH")) {
    read_switch_record(text, &self->event);
  } else if (sts_scan_literal(&text, "LOST")) {
    if (sts_scan_past(&text, "lost "))
      sts_scan_unsigned(&text, &count);
    damage->counts[count > 0 ? STS_DAMAGE_LOST_EVENTS : STS_DAMAGE_UNCOUNTED_LOSSES] += MAX(count, 1);
    self->event.type = STS_EVENT_LOST;
  }
}

/* Each core's idle thread is called "swapper/CORE". */
static guint16 find_idle_core(const StsSwitchEvent *change, StsText fields) {
  guint64 core;

  if (change->from_tid != 0 &&
      (change->to_tid != 0 || !(sts_scan_past(&fields, "==> ") || sts_scan_past(&fields, "next_comm="))))
    return STS_NO_CORE;
  return sts_scan_past(&fields, "swapper/") && sts_scan_unsigned(&fields, &core) && core < STS_MAX_CORES
             ? core
             : STS_NO_CORE;
}

static inline guint parse_event(StsPerfHead *head, StsStrings *strings, StsEvent *event, StsText *rest) {
  StsText name;
  StsPerfLineRole role = sts_perf_line_read_event(&head->rest, &name);

  if (role == STS_PERF_LINE_NAMELESS)
    return KIND_NAMELESS;
  if (role == STS_PERF_LINE_TRACEPOINT && !sts_text_is_empty(head->rest)) {
    if (!sts_tracepoint_text_parse(name, head->rest, strings, event))
      return KIND_UNREADABLE;
    if (G_LIKELY(event->core != STS_NO_CORE) || event->type != STS_EVENT_SWITCH)
      return KIND_EVENT;
    event->core = find_idle_core(&event->context_switch, head->rest);
    return KIND_CORELESS_SWITCH;
  }
  if (role == STS_PERF_LINE_CLOCK) {
    /* Without call chains, the sampled function stands on the same line. */
    event->type = STS_EVENT_SAMPLE;
    *rest = head->rest;
    return head->is_simpleperf ? KIND_SIMPLEPERF_SAMPLE : KIND_EVENT;
  }
  event->type = STS_EVENT_UNREAD;
  event->unread_kind = sts_text_intern(name, strings);
  if (role == STS_PERF_LINE_OCCURRENCE)
    return KIND_EVENT;
  return role == STS_PERF_LINE_SWITCH_OUT ? KIND_SWITCH_OUT : KIND_FIELDLESS;
}

/* @rest is what only the reader can deal with: a record's text, or a sample's frame. */
static inline guint parse_head(StsText line, StsStrings *strings, StsEvent *event, StsText *rest) {
  StsPerfHead head;

  *rest = (StsText){line.end, line.end};
  if (*line.at == '\t')
    return STS_LINE_KIND_FRAME;
  if (!sts_perf_line_read_head(line, &head))
    return STS_LINE_KIND_OTHER;
  *event = (StsEvent){.time = head.time,
                      .tid = MAX(head.tid, STS_NO_TID),
                      .pid = head.pid,
                      .core = head.core,
                      .name = sts_text_intern(head.name, strings)};
  if (!sts_scan_literal(&head.rest, "PERF_RECORD_"))
    return parse_event(&head, strings, event, rest);
  *rest = head.rest;
  return KIND_RECORD;
}

STS_FLATTEN static guint parse_line(StsText line, StsStrings *strings, StsColumns *columns, StsEvent *event) {
  StsText rest;
  guint kind = parse_head(line, strings, event, &rest);

  return kind == KIND_RECORD || !sts_text_is_empty(rest) ? STS_LINE_KIND_OTHER : kind;
}

static StsLineResult take_event(guint kind, const StsEvent *event, gpointer data) {
  Reader *self = data;

  finish_event(self);
  self->event = *event;
  self->kind = kind;
  if (G_UNLIKELY(kind >= KIND_UNREADABLE)) {
    self->n_nameless += kind == KIND_NAMELESS;
    return STS_LINE_UNREADABLE;
  }
  self->n_named += kind != KIND_RECORD;
  return STS_LINE_EVENT;
}

/* "key : value", under simpleperf's "tracing data:". */
static StsLineResult take_field(Reader *self, StsText line) {
  StsText value = sts_text_skip_blanks(line), key = sts_scan_word(&value);
  guint64 flags;

  if (!sts_scan_literal(&value, " :"))
    return STS_LINE_UNREADABLE;
  sts_scan_char(&value, ' ');
  if (sts_text_is(key, "common_flags") && sts_scan_unsigned(&value, &flags))
    self->event.context = sts_ftrace_flags_to_context(flags);
  else if (!sts_text_starts_with(key, "common_") && self->fields->len < STS_MAX_LINE_LENGTH)
    g_string_append_printf(self->fields, "%.*s=%.*s ", (int)sts_text_length(key), key.at,
                           (int)sts_text_length(value), value.at);
  return STS_LINE_UNDERSTOOD;
}

/* Comments, and what -F +srcline, +srccode, +insn and the registers put under a sample. */
static gboolean is_annotation(const Reader *self, StsText line) {
  if (*line.at == '#' || sts_text_is(line, "PERF_RECORD_FINISHED_ROUND") ||
      sts_text_is(line, "PERF_RECORD_FINISHED_INIT"))
    return TRUE;
  gboolean is_source_line = sts_text_starts_with(line, "  ") &&
                            (self->stack.length > 0 || sts_text_skip_blanks(line).at == line.at + 2);

  return self->kind != STS_LINE_KIND_BLANK &&
         (is_source_line || *line.at == '|' || sts_text_starts_with(line, " ABI:") ||
          sts_text_starts_with(line, " ilen:") || sts_text_starts_with(line, " insn:"));
}

static StsLineResult take_frame(StsText line, StsFrameMemo *memo, gpointer data) {
  Reader *self = data;

  if (G_UNLIKELY(self->in_fields))
    return take_field(self, line);
  if (self->kind != STS_LINE_KIND_BLANK &&
      (memo->frames[0] != STS_NO_FRAME || sts_frame_text_read_perf(line, self->capture, memo->frames))) {
    sts_frame_list_add(&self->stack, memo->frames[0]);
    return STS_LINE_UNDERSTOOD;
  }
  self->in_fields = self->kind == KIND_FIELDLESS && sts_text_is(line, "\ttracing data:");
  return self->in_fields || is_annotation(self, line) ? STS_LINE_UNDERSTOOD : STS_LINE_UNREADABLE;
}

static StsLineResult read_line(StsText line, gpointer data) {
  Reader *self = data;
  StsEvent event;
  StsText rest;
  guint kind = parse_head(line, self->capture->strings, &event, &rest);

  if (kind < STS_FIRST_LINE_KIND)
    return take_frame(line, &(StsFrameMemo){0}, self);
  StsLineResult result = take_event(kind, &event, self);
  if (kind == KIND_RECORD)
    read_record(self, rest);
  else if (!sts_text_is_empty(rest))
    sts_frame_text_read_perf(sts_perf_line_find_frame(rest), self->capture, &self->own_frame);
  return result;
}

static gboolean is_event_line(StsText line) {
  StsPerfHead head;

  return *line.at != '\t' && sts_perf_line_read_head(line, &head);
}

static gboolean is_timed_line(StsText line) {
  return *line.at != '\t' && sts_perf_line_has_time(line);
}

/* Where lines have neither an id nor a core, those of "Worker 1" still seem to. */
static gboolean mostly_lacks_heads(const char *head, gsize length) {
  enum { ENOUGH = 8192 };

  length = MIN(length, ENOUGH);
  return 2 * sts_lines_count(head, length, is_event_line) < sts_lines_count(head, length, is_timed_line);
}

/* An odd name can make a line of one format read as the other, so the majority decides. */
gboolean sts_perf_script_detect(const char *head, gsize length) {
  guint n_heads = sts_lines_count(head, length, is_event_line);

  return n_heads > 0 && n_heads > sts_ftrace_count_lines(head, length) && !mostly_lacks_heads(head, length);
}

gboolean sts_perf_script_read(StsSource *source, StsImporter *importer, GError **error) {
  static const StsLineFormat format = {read_line, parse_line, take_event, take_frame};
  g_autoptr(StsPerfIds) ids = sts_perf_ids_new(importer);
  g_autoptr(GString) fields = g_string_new(NULL);
  Reader self = {importer, sts_importer_get_capture(importer), ids, .kind = STS_LINE_KIND_BLANK,
                 .fields = fields};

  self.capture->format = "perf-script";
  sts_importer_set_interrupt_advice(importer,
                                    _("Open the perf.data that this was printed from, which tells."));
  sts_line_blocks_read(source, importer, &format, &self);
  finish_event(&self);
  sts_perf_ids_finish(ids);
  sts_id_map_clear(&self.switch_stacks);
  sts_id_map_clear(&self.cores);
  if (self.n_unused_switch_stacks > 0)
    sts_importer_pass_over(importer, sts_capture_string(self.capture, self.switch_event),
                           self.n_unused_switch_stacks);
  /* A first field, such as "fd:", can pass for a name. */
  if (self.n_nameless <= self.n_named)
    return TRUE;
  g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
              _("This perf script text does not name its events; print it with “perf script -F +event”"));
  return FALSE;
}
