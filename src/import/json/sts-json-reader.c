/* Chrome's trace-event JSON: an array of events, or an object with one under "traceEvents". This file finds
 * the events in the stream of tokens, and finds its way back to them after a syntax error. */
#include "sts-json-reader.h"

#include <glib/gi18n.h>
#include <yajl/yajl_parse.h>

#include "../sts-format.h"
#include "../sts-load-error.h"
#include "../text/sts-ftrace-reader.h"
#include "sts-json-event.h"

enum { MAX_LINES_ABOVE = 8, LONG_HEAD = 1 << 16, MAX_GATHERED = 1 << 26 };

#define EVENTS_KEY "\"traceEvents\""

typedef enum { SECTION_OTHER, SECTION_EVENTS, SECTION_SYSTEM } Section;

typedef struct {
  StsImporter *importer;
  StsJsonEvent *event;
  yajl_handle parser; /* NULL while looking for the next event after an error */

  gsize depth;      /* outside events */
  gsize list_depth; /* within the array of events; else 0 */
  Section section;  /* of the outer object */
  gboolean in_event;
  gboolean is_bare;         /* events with no array around them, as in JSON Lines */
  const char *list_opening; /* puts a new parser into the last array of events */
  gboolean after_brace;     /* nothing but commas and space were skipped since a closing one */
  gsize n_key_bytes;        /* how much of EVENTS_KEY was skipped last */

  guint64 n_values;
  guint64 offset, first_damage;
  gulong n_damaged;
} Reader;

static gboolean opens_json(StsText text) {
  if (sts_scan_char(&text, '['))
    text = sts_head_skip_space(text.at, sts_text_length(text));
  if (!sts_scan_char(&text, '{'))
    return FALSE;
  text = sts_head_skip_space(text.at, sts_text_length(text));
  return sts_text_starts_with(text, "\"") || sts_text_starts_with(text, "}");
}

/* From the first bracket on, which a shell prompt may stand above. Empty if there is none. */
static StsText find_start(const char *head, gsize length) {
  StsText text = sts_head_skip_space(head, length);

  for (guint line = 0; line < MAX_LINES_ABOVE; line++) {
    if (opens_json(text))
      return text;
    sts_scan_until(&text, '\n');
    text = sts_head_skip_space(text.at, sts_text_length(text));
  }
  return (StsText){text.end, text.end};
}

static gboolean has_word(StsText text, const char *word) {
  return memmem(text.at, sts_text_length(text), word, strlen(word)) != NULL;
}

/* The events of a long object can lie beyond its head. */
static gboolean is_trace_json(const char *head, gsize length) {
  StsText text = find_start(head, length);

  return has_word(text, EVENTS_KEY) || has_word(text, "\"systemTraceEvents\"") || has_word(text, "\"ph\"") ||
         (sts_text_length(text) > LONG_HEAD && *text.at == '{');
}

/* The recorder writes its own clock's time to trace_marker, where ftrace stamps it with the kernel's. */
static gboolean find_clock_offset(StsText text, StsTime *offset) {
  static const char sync[] = "trace_event_clock_sync: parent_ts=";
  const char *found = memmem(text.at, sts_text_length(text), sync, strlen(sync));
  StsTime own_time, kernel_time;

  if (!found || !sts_scan_time(&(StsText){found + strlen(sync), text.end}, STS_SECOND, &own_time))
    return FALSE;
  const char *line_end = sts_text_find_last((StsText){text.at, found}, '\n');
  for (StsText line = {line_end ? line_end + 1 : text.at, found}; !sts_text_is_empty(line);
       sts_scan_blanks(&line)) {
    StsText word = sts_scan_word(&line);
    if (sts_scan_time(&word, STS_SECOND, &kernel_time) && sts_text_is(word, ":")) {
      *offset = kernel_time - own_time;
      return own_time > 0;
    }
  }
  return FALSE;
}

void sts_trace_json_read_system_events(StsText text, StsImporter *importer) {
  g_autoptr(GError) error = NULL;
  StsTime offset;

  if (sts_text_is_empty(text))
    return;
  if (!sts_ftrace_read_text(text, importer, &error))
    sts_importer_warn(importer, _("The kernel's events were skipped. %s."), error->message);
  else if (find_clock_offset(text, &offset))
    sts_slice_tracker_set_clock_offset(sts_importer_get_slices(importer), offset);
}

static int on_value(Reader *self, const void *text, size_t length, gboolean is_string) {
  StsText value = {text, (const char *)text + length};

  self->n_values++;
  if (G_LIKELY(self->in_event))
    sts_json_event_add_value(self->event, value, is_string);
  else if (self->depth == 1 && self->section == SECTION_SYSTEM && is_string)
    sts_trace_json_read_system_events(value, self->importer);
  return TRUE;
}

static int on_null(void *data) {
  return on_value(data, "null", 4, FALSE);
}

static int on_boolean(void *data, int value) {
  const char *word = value ? "true" : "false";

  return on_value(data, word, strlen(word), FALSE);
}

static int on_number(void *data, const char *text, size_t length) {
  return on_value(data, text, length, FALSE);
}

static int on_string(void *data, const unsigned char *text, size_t length) {
  return on_value(data, text, length, TRUE);
}

static int on_key(void *data, const unsigned char *text, size_t length) {
  Reader *self = data;
  StsText key = {(const char *)text, (const char *)text + length};

  if (G_LIKELY(self->in_event))
    sts_json_event_add_key(self->event, key);
  else if (self->depth == 1)
    self->section = sts_text_is(key, "traceEvents")         ? SECTION_EVENTS
                    : sts_text_is(key, "systemTraceEvents") ? SECTION_SYSTEM
                                                            : SECTION_OTHER;
  return TRUE;
}

static int on_open(Reader *self, char bracket) {
  if (self->in_event) {
    sts_json_event_open(self->event, bracket);
  } else if (bracket == '{' && self->depth == self->list_depth && (self->depth > 0 || self->is_bare)) {
    sts_json_event_start(self->event);
    self->in_event = TRUE;
  } else if (++self->depth <= 2 && bracket == '[' && (self->depth == 1 || self->section == SECTION_EVENTS)) {
    self->list_depth = self->depth;
    self->list_opening = self->depth == 1 ? "[" : "{" EVENTS_KEY ":[";
  }
  return TRUE;
}

static int on_close(Reader *self, char bracket) {
  if (self->in_event) {
    self->in_event = !sts_json_event_close(self->event, bracket);
    return TRUE;
  }
  if (self->depth-- == self->list_depth)
    self->list_depth = 0;
  if (self->depth == 0)
    self->section = SECTION_OTHER;
  return TRUE;
}

static int on_open_object(void *data) {
  return on_open(data, '{');
}

static int on_close_object(void *data) {
  return on_close(data, '}');
}

static int on_open_array(void *data) {
  return on_open(data, '[');
}

static int on_close_array(void *data) {
  return on_close(data, ']');
}

static void start_parser(Reader *self, const char *opening) {
  static const yajl_callbacks callbacks = {
      .yajl_null = on_null,
      .yajl_boolean = on_boolean,
      .yajl_number = on_number,
      .yajl_string = on_string,
      .yajl_start_map = on_open_object,
      .yajl_map_key = on_key,
      .yajl_end_map = on_close_object,
      .yajl_start_array = on_open_array,
      .yajl_end_array = on_close_array,
  };

  self->depth = self->list_depth = 0;
  self->section = SECTION_OTHER;
  self->in_event = FALSE;
  self->parser = yajl_alloc(&callbacks, NULL, self);
  /* The string pool mends bad UTF-8, and looks at each text only once. */
  yajl_config(self->parser, yajl_dont_validate_strings, 1);
  yajl_config(self->parser, yajl_allow_multiple_values, 1);
  yajl_config(self->parser, yajl_allow_comments, 1);
  yajl_parse(self->parser, (const guchar *)opening, strlen(opening));
}

/* Moves to an object that follows another, which is likely to be an event. */
static gboolean skip_to_event(Reader *self, StsText *text) {
  for (; text->at < text->end; text->at++) {
    if (*text->at == '{' && self->after_brace)
      return TRUE;
    if (*text->at != ',' && !g_ascii_isspace(*text->at))
      self->after_brace = *text->at == '}';
  }
  return FALSE;
}

/* For damage before the events: moves past their key. */
static gboolean skip_past_key(Reader *self, StsText *text) {
  while (text->at < text->end) {
    char byte = *text->at++;
    self->n_key_bytes = byte == EVENTS_KEY[self->n_key_bytes] ? self->n_key_bytes + 1 : byte == '"';
    if (self->n_key_bytes == strlen(EVENTS_KEY)) {
      self->n_key_bytes = 0;
      return TRUE;
    }
  }
  return FALSE;
}

/* @text starts at the last byte that the parser took. */
static void recover(Reader *self, StsText text, guint64 offset) {
  gboolean between_events =
      !self->in_event && self->depth == self->list_depth && (self->depth > 0 || self->is_bare);

  g_clear_pointer(&self->parser, yajl_free);
  /* A comma too many or too few loses nothing, and programs that print their own JSON often have one. */
  if (between_events && ((*text.at == ']' && self->depth > 0) || *text.at == '{' || *text.at == ',')) {
    start_parser(self, self->list_opening);
    return;
  }
  if (self->n_damaged++ == 0)
    self->first_damage = offset;
  self->after_brace = FALSE;
}

static void read_block(Reader *self, const char *block, StsText text) {
  while (!sts_text_is_empty(text)) {
    if (!self->parser) {
      if (!(self->list_opening ? skip_to_event(self, &text) : skip_past_key(self, &text)))
        return;
      start_parser(self, self->list_opening ? self->list_opening : "{" EVENTS_KEY);
      continue;
    }
    if (yajl_parse(self->parser, (const guchar *)text.at, sts_text_length(text)) == yajl_status_ok)
      return;
    text.at += CLAMP(yajl_get_bytes_consumed(self->parser), 1, sts_text_length(text)) - 1;
    recover(self, text, self->offset + (text.at - block));
    sts_scan_char(&text, ',');
  }
}

static void report(const Reader *self) {
  if (self->n_damaged > 0)
    sts_importer_warn(
        self->importer,
        ngettext("The JSON is broken in %lu place, at byte %lu, and what stood there was skipped.",
                 "The JSON is broken in %lu places, the first at byte %lu, and what stood there was "
                 "skipped.",
                 self->n_damaged),
        self->n_damaged, (gulong)self->first_damage);
  if (self->parser && self->in_event)
    sts_importer_warn(self->importer, _("The file is cut off within an event, which was skipped."));
  else if (self->parser && self->depth > 0)
    sts_importer_warn(self->importer, _("The JSON is not closed, so later events may be missing."));
  sts_json_event_report(self->event);
}

static gboolean check_events(const Reader *self, GError **error) {
  if (sts_importer_has_events(self->importer))
    return TRUE;
  if (self->n_damaged > 0)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The JSON is broken at byte %lu, and holds no whole trace event"),
                (gulong)self->first_damage);
  else if (self->in_event || self->depth > 0)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The JSON is cut off before its first trace event"));
  else if (self->list_opening)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_EMPTY,
                _("The JSON holds no span, instant or counter with a time"));
  else
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_FOREIGN,
                _("This JSON is not a capture: it has no “traceEvents”"));
  return FALSE;
}

/* Whether the first object is itself an event. */
static gboolean is_bare(StsText text) {
  return sts_text_starts_with(text, "{") && has_word(text, "\"ph\"") && !has_word(text, "raceEvents\"");
}

static void start_reader(Reader *self, StsImporter *importer, StsText head) {
  *self = (Reader){.importer = importer, .event = sts_json_event_new(importer), .is_bare = is_bare(head)};
  self->list_opening = self->is_bare ? "" : NULL;
  start_parser(self, "");
}

static void finish_reader(Reader *self) {
  report(self);
  g_clear_pointer(&self->parser, yajl_free);
  sts_json_event_free(self->event);
}

void sts_trace_json_read_text(StsText text, StsImporter *importer) {
  StsText json = find_start(text.at, sts_text_length(text));
  Reader self;

  start_reader(&self, importer, json);
  read_block(&self, text.at, json);
  finish_reader(&self);
}

/* yajl scans an unfinished token again from its start with each block, and the kernel's events are one
 * string. Doubling the block for as long as no value ends keeps that linear. */
static void read_rest(Reader *self, StsSource *source) {
  g_autoptr(GString) gathered = g_string_new(NULL);
  gsize length, n_since_value = 0;
  const char *block;

  while ((block = sts_source_read(source, &length))) {
    guint64 n_values = self->n_values;

    if (n_since_value > 0) {
      g_string_truncate(gathered, 0);
      do
        g_string_append_len(gathered, block, (gssize)length);
      while (gathered->len < MIN(n_since_value, MAX_GATHERED) && (block = sts_source_read(source, &length)));
      block = gathered->str;
      length = gathered->len;
    }
    read_block(self, block, (StsText){block, block + length});
    self->offset += length;
    n_since_value = self->n_values == n_values && self->parser ? n_since_value + length : 0;
  }
}

static gboolean read_trace_json(StsSource *source, StsImporter *importer, GError **error) {
  gsize length;
  const char *block = sts_source_read(source, &length);
  StsText text = find_start(block, length);
  Reader self;

  start_reader(&self, importer, text);
  read_block(&self, block, text);
  self.offset = length;
  read_rest(&self, source);
  finish_reader(&self);
  sts_importer_get_capture(importer)->format = "trace-event-json";
  return check_events(&self, error);
}

const StsFormat sts_trace_json_format = {is_trace_json, read_trace_json};
