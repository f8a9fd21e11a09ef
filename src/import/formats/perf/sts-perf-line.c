#include "sts-perf-line.h"

#include "sts-tracepoint-table.h"
#include "sts-tracepoint-text.h"

static inline gboolean is_made_of(StsText text, const char *characters) {
  for (; text.at < text.end; text.at++)
    if (!*text.at || !strchr(characters, *text.at))
      return FALSE;
  return TRUE;
}

static inline gboolean has_point(StsText number) {
  enum { MICROSECONDS = 6, NANOSECONDS = 9 };
  gsize length = sts_text_length(number);

  return (length > MICROSECONDS && number.end[-MICROSECONDS - 1] == '.') ||
         (length > NANOSECONDS && number.end[-NANOSECONDS - 1] == '.') || sts_text_find_last(number, '.');
}

static inline gboolean scan_timestamp(StsText *text, StsTime *time) {
  StsText rest = *text;

  if (sts_text_is_empty(rest) || !sts_is_digit(*rest.at) || !sts_scan_seconds(&rest, time) ||
      !has_point((StsText){text->at, rest.at}) || !sts_scan_char(&rest, ':') ||
      !(sts_text_is_empty(rest) || sts_is_blank(*rest.at)))
    return FALSE;
  *text = rest;
  return TRUE;
}

/* The letters of -F +misc, and the "2024-05-01 11:03:41.883330" of -F +tod. */
static void skip_mode_and_date(StsText *text) {
  StsText rest = *text;

  if (is_made_of(sts_scan_word(&rest), "KUHGgMESp") && sts_scan_blanks(&rest))
    *text = rest;
  rest = *text;
  StsText date = sts_scan_word(&rest);
  if (sts_text_length(date) == strlen("2024-05-01") && date.at[4] == '-' && is_made_of(date, "0123456789-") &&
      sts_scan_blanks(&rest) && is_made_of(sts_scan_word(&rest), "0123456789:.") && sts_scan_blanks(&rest))
    *text = rest;
}

/* The first report_sample.py, known by its two tabs, left the zeros off the front of the microseconds. */
static void mend_microseconds(StsText before_rest, StsTime *time) {
  StsText decimals = {sts_text_find_last(before_rest, '.') + 1, before_rest.end};
  guint64 microseconds;

  if (sts_text_length(decimals) <= strlen("12345:") && sts_scan_unsigned(&decimals, &microseconds))
    *time = *time / STS_SECOND * STS_SECOND + (StsTime)microseconds * STS_MICROSECOND;
}

static inline gboolean scan_ids(StsText *text, StsPerfHead *head) {
  if (!sts_scan_int(text, &head->tid))
    return FALSE;
  if (sts_scan_char(text, '/')) {
    head->pid = head->tid;
    if (!sts_scan_int(text, &head->tid))
      return FALSE;
  }
  return sts_scan_blanks(text);
}

static inline gboolean scan_head_at(StsText line, const char *start, StsPerfHead *head) {
  StsText text = {start, line.end};

  head->tid = STS_NO_TID;
  head->pid = STS_NO_PID;
  head->core = STS_NO_CORE;
  if (*start != '[' && !scan_ids(&text, head))
    return FALSE;
  if (sts_scan_char(&text, '[')) {
    if (!sts_scan_int(&text, &head->core) || head->core >= STS_MAX_CORES || !sts_scan_char(&text, ']'))
      return FALSE;
    head->core = head->core < 0 ? STS_NO_CORE : head->core;
    sts_scan_blanks(&text);
  }
  if (G_UNLIKELY(!scan_timestamp(&text, &head->time))) {
    skip_mode_and_date(&text);
    if (!scan_timestamp(&text, &head->time))
      return FALSE;
  }
  head->name = sts_text_trim((StsText){line.at, start});
  head->is_simpleperf = start > line.at && start[-1] == '\t';
  if (G_UNLIKELY(head->is_simpleperf) && sts_text_starts_with(text, "\t\t"))
    mend_microseconds((StsText){start, text.at}, &head->time);
  head->rest = sts_text_skip_blanks(text);
  return TRUE;
}

/* Without an id, a line can look like ftrace's "name-12 [000]" or "(12) [000]". But ftrace prints neither a
 * period nor a subsystem. */
static gboolean looks_like_ftrace(const StsPerfHead *head) {
  StsText name = head->name, rest = head->rest, word = sts_scan_word(&rest);

  while (name.end > name.at && sts_is_digit(name.end[-1]))
    name.end--;
  return sts_text_ends_with(name, name.end < head->name.end ? "-" : ")") && !is_made_of(word, "0123456789") &&
         !(sts_scan_past(&word, ":") && sts_text_ends_with(word, ":"));
}

/* A name can hold blanks and digits, so each word is tried as the one after it. */
STS_FLATTEN gboolean sts_perf_line_read_head(StsText line, StsPerfHead *head) {
  enum { MAX_NAME_WIDTH = 128 };
  const char *last = line.at + MIN(sts_text_length(line), MAX_NAME_WIDTH);

  for (StsText rest = sts_text_skip_blanks(line); rest.at < last;
       sts_scan_word(&rest), sts_scan_blanks(&rest)) {
    if ((sts_is_digit(*rest.at) || *rest.at == '-' || *rest.at == '[') && scan_head_at(line, rest.at, head))
      return *rest.at != '[' || !looks_like_ftrace(head);
  }
  return FALSE;
}

STS_FLATTEN gboolean sts_perf_line_has_time(StsText line) {
  StsTime unused;

  for (; !sts_text_is_empty(line); sts_scan_word(&line), sts_scan_blanks(&line))
    if (scan_timestamp(&line, &unused))
      return TRUE;
  return FALSE;
}

static inline gboolean is_usual_clock(StsText name) {
  return sts_text_is(name, "cycles") || sts_text_is(name, "cpu-clock") || sts_text_is(name, "task-clock") ||
         sts_text_is(name, "instructions");
}

/* Of perf's software events only the clocks stand for time, and every hardware counter is taken to. */
static StsPerfLineRole find_counter_role(StsText name) {
  static const char *const occurrences[] = {
      "page-faults",     "faults",     "major-faults",     "minor-faults",
      "cpu-migrations",  "migrations", "alignment-faults", "emulation-faults",
      "cgroup-switches", "dummy",      "bpf-output",       "offcpu-time"};

  if (is_usual_clock(name))
    return STS_PERF_LINE_CLOCK;
  if (sts_text_is(name, "context-switches") || sts_text_is(name, "cs"))
    return STS_PERF_LINE_SWITCH_OUT;
  for (gsize i = 0; i < G_N_ELEMENTS(occurrences); i++)
    if (sts_text_is(name, occurrences[i]))
      return STS_PERF_LINE_OCCURRENCE;
  return STS_PERF_LINE_CLOCK;
}

/* Old versions of perf print no subsystem. A counter is followed by an address or by nothing, unless -F has
 * added fields; but most counters have a dash or a dot in their name, and no tracepoint has. */
static gboolean is_bare_tracepoint(StsText name, StsText fields) {
  if (is_usual_clock(name) || sts_text_find_any(name, '-', '.', '.') < name.end)
    return FALSE;
  return sts_tracepoint_find(name) || sts_text_starts_with(name, "sys_") ||
         !is_made_of(sts_scan_word(&fields), "0123456789abcdef");
}

STS_FLATTEN StsPerfLineRole sts_perf_line_read_event(StsText *text, StsText *name) {
  enum { MAX_MODIFIERS = 8 };
  StsText word = sts_scan_word(text), period = word;
  guint64 unused;

  if (sts_scan_unsigned(&period, &unused) && sts_text_is_empty(period) && sts_scan_blanks(text))
    word = sts_scan_word(text);
  if (!sts_text_ends_with(word, ":") || sts_text_is(word, ":"))
    return STS_PERF_LINE_NAMELESS;
  sts_scan_blanks(text);

  /* In "sched:sched_switch" a tracepoint follows the colon, and in "cycles:ppp" modifiers. Terms follow a
   * slash. */
  StsText first = {word.at, sts_text_find_any(word, ':', '/', '/')};
  *name = first;
  if (*first.end == ':' && first.end + 1 < word.end) {
    StsText rest = {first.end + 1, word.end}, second = {rest.at, sts_text_find_any(rest, ':', '/', '/')};
    if (G_UNLIKELY(sts_text_is(first, "mem")) && sts_is_digit(*second.at)) {
      *name = sts_text_of("breakpoint");
      return STS_PERF_LINE_OCCURRENCE;
    }
    if (sts_text_length(second) > MAX_MODIFIERS || !is_made_of(second, "ukhIGHpPSDWebRX")) {
      *name = second;
      return STS_PERF_LINE_TRACEPOINT;
    }
  } else if (*first.end == ':' && is_bare_tracepoint(first, *text)) {
    return STS_PERF_LINE_TRACEPOINT;
  }
  return find_counter_role(first);
}

/* Where the first "(/path)" or "([name])" ends, or NULL. */
static const char *find_module_end(StsText text) {
  guint depth = 1;

  do {
    if (!sts_scan_past(&text, " ("))
      return NULL;
  } while (!sts_text_starts_with(text, "/") && !sts_text_starts_with(text, "["));
  for (; text.at < text.end && depth > 0; text.at++)
    depth += (*text.at == '(') - (*text.at == ')');
  return depth == 0 ? text.at : NULL;
}

static gboolean scan_address(StsText *text) {
  StsText rest = sts_text_skip_blanks(*text);
  guint64 unused;

  if (!sts_scan_hex(&rest, &unused) || !sts_scan_blanks(&rest))
    return FALSE;
  *text = rest;
  return TRUE;
}

/* A data address, with or without its own function and module, and a weight come before the frame. Registers,
 * branches and instructions come after it. */
STS_FLATTEN StsText sts_perf_line_find_frame(StsText fields) {
  gboolean has_one_module =
      sts_text_ends_with(fields, ")") &&
      memchr(fields.at, '(', sts_text_length(fields)) == sts_text_find_last(fields, '(');

  for (const char *end; !has_one_module && (end = find_module_end(fields));) {
    StsText rest = {end, fields.end};
    if (!scan_address(&(StsText){end, fields.end}) || !find_module_end(rest)) {
      fields.end = end;
      break;
    }
    fields = rest;
  }
  for (StsText next = sts_text_skip_blanks(fields);; fields = next) {
    sts_scan_word(&next);
    sts_scan_blanks(&next);
    StsText after = next;
    /* A function can be called "add", but then its module follows. */
    if (!scan_address(&after) || sts_text_starts_with(after, "("))
      break;
  }
  return fields;
}
