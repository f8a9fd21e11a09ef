/* Chrome's trace-event JSON: an array of events, or an object with one under "traceEvents". This file finds
 * the events in the stream of tokens, and finds its way back to them after a syntax error. */
#include "sts-json-reader.h"

#include <glib/gi18n.h>

#include "sts-format.h"
#include "sts-json-escapes.h"
#include "sts-json-event.h"
#include "sts-json-head.h"
#include "sts-json-members.h"
#include "sts-json-mender.h"
#include "sts-json-parser.h"
#include "sts-json-tokens.h"
#include "sts-load-error.h"
#include "sts-source-blocks.h"

enum { LONG_TOKEN = 1 << 12, MAX_GATHERED = 1 << 26, MAX_MEMBER_NAME = 24 };

/* In bytes. What is read in vain to mend events is bounded by the file's length, so that none takes long. */
enum { MAX_MENDED = 1 << 22, WASTE_PER_BYTE = 4 };

#define EVENTS_KEY "traceEvents"

/* Of the outer object. */
typedef enum { SECTION_NONE, SECTION_EVENTS, SECTION_MEMBER } Section;

typedef struct {
  StsImporter *importer;
  StsJsonEvent *event;
  StsJsonSamples *samples;
  StsJsonMembers *members;
  yajl_handle parser; /* NULL while looking for the next event after an error */

  gsize depth;      /* outside events */
  gsize list_depth; /* within the array of events; else 0 */
  Section section;
  gboolean in_event;
  gboolean is_bare;           /* events with no array around them, as in JSON Lines */
  const char *list_opening;   /* puts a new parser into the last array of events */
  gboolean after_list;        /* what is being skipped may lie outside the events */
  gboolean after_brace;       /* nothing but commas and space were skipped since a closing one */
  char word[MAX_MEMBER_NAME]; /* what was skipped since a quote */
  gsize word_length;

  /* Offsets in the file. */
  guint64 offset;                 /* of the next byte for the parser */
  guint64 event_start, event_end; /* of the event that began last, and of the one that ended last */
  guint64 fault;                  /* of the error in an event that is yet to be mended; else 0 */
  guint64 first_damage, first_mended;

  GString *held;                /* the event that is being read, and what the parser has not been given yet */
  gsize n_given;                /* how much of that is the former */
  gsize n_since_value, n_above; /* bytes; the second are those before the JSON that are still to be skipped */
  guint64 n_values, n_wasted;
  gulong n_damaged, n_mended;

  gboolean has_raw_backslashes;
  GString *mended, *restored;
} Reader;

static void add_string(Reader *self, StsText text) {
  sts_json_event_add_value(
      self->event, sts_json_restore_backslashes(text, self->has_raw_backslashes, self->restored), TRUE);
}

static int on_value(Reader *self, const void *text, size_t length, gboolean is_string) {
  StsText value = {text, (const char *)text + length};

  self->n_values++;
  if (self->in_event && is_string)
    add_string(self, value);
  else if (self->in_event)
    sts_json_event_add_value(self->event, value, FALSE);
  else if (self->section == SECTION_MEMBER)
    sts_json_members_add_value(self->members, value, is_string);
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

  if (G_LIKELY(self->in_event)) {
    sts_json_event_add_key(self->event, key);
  } else if (self->depth == 1) {
    self->section = sts_text_is(key, EVENTS_KEY) ? SECTION_EVENTS : SECTION_MEMBER;
    sts_json_members_start(self->members, key);
  } else if (self->section == SECTION_MEMBER) {
    sts_json_members_add_key(self->members, key);
  }
  return TRUE;
}

static gboolean is_between_events(const Reader *self) {
  return !self->in_event && self->depth == self->list_depth && (self->depth > 0 || self->is_bare);
}

static int on_open(Reader *self, char bracket) {
  if (self->in_event) {
    sts_json_event_open(self->event, bracket);
  } else if (bracket == '{' && is_between_events(self)) {
    sts_json_event_start(self->event);
    self->in_event = TRUE;
    self->event_start = self->offset + yajl_get_bytes_consumed(self->parser) - 1;
  } else if (self->section == SECTION_MEMBER) {
    self->depth++;
    sts_json_members_open(self->members, bracket);
  } else if (++self->depth <= 2 && bracket == '[' && (self->depth == 1 || self->section == SECTION_EVENTS)) {
    self->list_depth = self->depth;
    self->list_opening = self->depth == 1 ? "[" : "{\"" EVENTS_KEY "\":[";
  }
  return TRUE;
}

static int on_close(Reader *self, char bracket) {
  if (self->in_event) {
    self->in_event = !sts_json_event_close(self->event, bracket);
    if (!self->in_event)
      self->event_end = self->offset + yajl_get_bytes_consumed(self->parser);
    return TRUE;
  }
  if (self->depth-- == self->list_depth)
    self->list_depth = 0;
  if (self->depth == 0)
    self->section = SECTION_NONE;
  else if (self->section == SECTION_MEMBER)
    sts_json_members_close(self->members, bracket);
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
  self->section = SECTION_NONE;
  g_clear_pointer(&self->parser, yajl_free);
  self->in_event = FALSE;
  self->parser = sts_json_parser_new(&callbacks, self, opening);
}

/* At a quote: starts a parser if it closes the name of a member that is read. */
static void try_member(Reader *self) {
  StsText name = {self->word, self->word + self->word_length};

  self->word_length = 0;
  if (self->is_bare || g_strcmp0(self->list_opening, "[") == 0 ||
      (!sts_text_is(name, EVENTS_KEY) && !(self->after_list && sts_json_members_can_read(name))))
    return;
  g_autofree char *opening = g_strdup_printf("{\"%.*s\"", (int)sts_text_length(name), name.at);
  start_parser(self, opening);
}

/* After damage: moves on to a member's name, or to an object that follows another in the list of events. */
static void skip_damage(Reader *self, StsText *text) {
  for (; text->at < text->end && !self->parser; text->at++) {
    char byte = *text->at;

    if (byte == '{' && self->after_brace && self->list_opening && self->section != SECTION_MEMBER) {
      start_parser(self, self->list_opening);
      return;
    }
    if (byte == '"')
      try_member(self);
    else if (self->word_length < sizeof self->word)
      self->word[self->word_length++] = byte;
    if (byte != ',' && byte != '"' && !g_ascii_isspace(byte) && !g_ascii_isalpha(byte))
      self->after_list = self->section == SECTION_MEMBER || (byte == ']' && self->after_brace);
    if (byte != ',' && !g_ascii_isspace(byte))
      self->after_brace = byte == '}';
  }
}

static void note_damage(Reader *self, guint64 offset) {
  g_clear_pointer(&self->parser, yajl_free);
  if (self->n_damaged++ == 0)
    self->first_damage = offset;
  self->after_brace = FALSE;
  self->after_list = self->section == SECTION_MEMBER;
  self->word_length = 0;
}

static void move_to(Reader *self, StsText *text, guint64 offset) {
  text->at += (gssize)(offset - self->offset);
  self->offset = offset;
}

static gboolean can_mend(const Reader *self, guint64 fault) {
  return self->in_event && fault - self->event_start < MAX_MENDED &&
         self->n_wasted <= MAX_MENDED + WASTE_PER_BYTE * self->event_start;
}

/* Reads the event again, whose start still lies before @text, and moves past it. */
static StsJsonMending mend(Reader *self, StsText *text, gboolean is_last) {
  guint64 start = self->event_start;
  StsText event = {text->at - (self->offset - start), text->end};
  gboolean is_long = sts_text_length(event) >= MAX_MENDED;
  StsJsonMended mended = {self->mended};
  StsJsonMending outcome =
      sts_json_mend_event((StsText){event.at, is_long ? event.at + MAX_MENDED : event.end}, is_last, &mended);

  if (is_long && outcome == STS_JSON_NEEDS_MORE)
    outcome = STS_JSON_BEYOND_MENDING;
  self->n_wasted += outcome == STS_JSON_BEYOND_MENDING ? mended.n_read : 0;
  if (outcome != STS_JSON_MENDED)
    return outcome;
  if (self->n_mended++ == 0)
    self->first_mended = start;
  self->has_raw_backslashes |= mended.has_raw_backslashes;
  start_parser(self, self->list_opening);
  yajl_parse(self->parser, (const guchar *)mended.json->str, mended.json->len);
  move_to(self, text, start + mended.n_read);
  self->event_end = self->offset;
  self->n_values++;
  return outcome;
}

/* @text starts at the last byte that the parser took. */
static void recover(Reader *self, StsText *text) {
  char byte = *text->at;

  if (can_mend(self, self->offset)) {
    self->fault = self->offset;
    return;
  }
  /* A comma too many or too few loses nothing, and programs that print their own JSON often have one. */
  if (is_between_events(self) && ((byte == ']' && self->depth > 0) || byte == '{' || byte == ','))
    start_parser(self, self->list_opening);
  else if (self->depth == 1 && self->list_depth == 0 && byte == '}' && !self->in_event)
    start_parser(self, "{");
  else
    note_damage(self, self->offset);
  move_to(self, text, self->offset + (byte == ','));
}

/* Returns FALSE if more of the file is needed first. */
static gboolean parse_some(Reader *self, StsText *text, gboolean is_last) {
  gsize length = sts_text_length(*text);

  if (self->fault != 0) {
    StsJsonMending outcome = mend(self, text, is_last);
    if (outcome == STS_JSON_NEEDS_MORE)
      return FALSE;
    if (outcome == STS_JSON_BEYOND_MENDING)
      note_damage(self, self->fault);
    self->fault = 0;
  } else if (length == 0) {
    /* A backslash before the last string's closing quote makes a whole file look cut off. */
    return is_last && self->parser && can_mend(self, self->offset) &&
           mend(self, text, TRUE) == STS_JSON_MENDED;
  } else if (!self->parser) {
    skip_damage(self, text);
    self->offset += length - sts_text_length(*text);
  } else if (yajl_parse(self->parser, (const guchar *)text->at, length) == yajl_status_ok) {
    move_to(self, text, self->offset + length);
  } else {
    move_to(self, text, self->offset + CLAMP(yajl_get_bytes_consumed(self->parser), 1, length) - 1);
    recover(self, text);
  }
  return TRUE;
}

/* The first n_given bytes of @text were parsed before. Returns how much of its end must be held. */
static gsize parse(Reader *self, StsText text, gboolean is_last) {
  guint64 offset = self->offset, n_values = self->n_values;

  text.at += self->n_given;
  while (parse_some(self, &text, is_last))
    continue;
  self->n_since_value =
      self->n_values == n_values && self->parser ? self->n_since_value + (self->offset - offset) : 0;
  self->n_given = self->parser && can_mend(self, self->offset) ? self->offset - self->event_start : 0;
  return self->n_given + sts_text_length(text);
}

static void parse_held(Reader *self, gboolean is_last) {
  GString *held = self->held;

  g_string_erase(held, 0,
                 (gssize)(held->len - parse(self, (StsText){held->str, held->str + held->len}, is_last)));
}

/* Returns whether the text's last byte ends an event.
 *
 * yajl scans an unfinished token again from its start with each text, and the kernel's events are one string.
 * Doubling the text for as long as no value ends keeps that linear. */
static gboolean feed(Reader *self, StsText text) {
  gsize n_skipped = MIN(self->n_above, sts_text_length(text));

  self->n_above -= n_skipped;
  text.at += n_skipped;
  if (self->held->len == 0 && self->n_since_value < LONG_TOKEN) {
    gsize n_held = parse(self, text, FALSE);
    g_string_append_len(self->held, text.end - n_held, (gssize)n_held);
  } else {
    g_string_append_len(self->held, text.at, (gssize)sts_text_length(text));
    if (self->n_since_value < LONG_TOKEN ||
        self->held->len - self->n_given >= MIN(self->n_since_value, MAX_GATHERED))
      parse_held(self, FALSE);
  }
  return self->held->len == 0 && self->event_end == self->offset && self->parser && is_between_events(self);
}

static void take_tokens(Reader *self, const StsJsonTokens *ahead) {
  StsJsonEvent *event = self->event;
  gboolean in_event = FALSE;

  for (const StsJsonToken *token = ahead->tokens, *end = token + ahead->n_tokens; token < end; token++) {
    StsText text = {token->text, token->text + token->length};

    if (token->kind == STS_JSON_KEY) {
      sts_json_event_add_key(event, text);
    } else if (token->kind == STS_JSON_STRING || token->kind == STS_JSON_LITERAL) {
      sts_json_event_add_value(event, text, token->kind == STS_JSON_STRING);
    } else if (token->kind == STS_JSON_CLOSE) {
      in_event = !sts_json_event_close(event, *text.at);
    } else if (token->kind == STS_JSON_UNESCAPED) {
      add_string(self, text);
    } else if (in_event) {
      sts_json_event_open(event, *text.at);
    } else {
      sts_json_event_start(event);
      in_event = TRUE;
    }
  }
  self->offset += sts_text_length(ahead->covered);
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
  if (self->n_mended > 0)
    sts_importer_warn(
        self->importer,
        ngettext(
            "%lu event, at byte %lu, is not valid JSON, and was read as it seems to be meant.",
            "%lu events, the first at byte %lu, are not valid JSON, and were read as they seem to be meant.",
            self->n_mended),
        self->n_mended, (gulong)self->first_mended);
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

static void start_reader(Reader *self, StsImporter *importer, StsText head) {
  StsText json = sts_json_find_start(head);
  StsJsonSamples *samples = sts_json_samples_new(importer);

  *self = (Reader){.importer = importer,
                   .event = sts_json_event_new(importer, samples),
                   .samples = samples,
                   .members = sts_json_members_new(importer, samples),
                   .is_bare = sts_json_is_bare(json),
                   .held = g_string_new(NULL),
                   .has_raw_backslashes = sts_json_has_raw_backslashes(json),
                   .mended = g_string_new(NULL),
                   .restored = g_string_new(NULL),
                   .n_above = json.at - head.at,
                   .offset = json.at - head.at};
  self->list_opening = self->is_bare ? "" : NULL;
  start_parser(self, "");
}

static void finish_reader(Reader *self) {
  parse_held(self, TRUE);
  report(self);
  sts_json_samples_finish(self->samples);
  g_clear_pointer(&self->parser, yajl_free);
  g_string_free(self->held, TRUE);
  g_string_free(self->mended, TRUE);
  g_string_free(self->restored, TRUE);
  sts_json_members_free(self->members);
  sts_json_event_free(self->event);
}

void sts_trace_json_read_text(StsText text, StsImporter *importer) {
  Reader self;

  start_reader(&self, importer, text);
  feed(&self, text);
  finish_reader(&self);
}

static gpointer new_tokens(gpointer data) {
  return sts_json_tokens_new(((Reader *)data)->is_bare);
}

/* Where the guess was right, the parser is spared the whole events, after which it would be as it is now. */
static void take_block(gpointer tokens, StsText block, gpointer data) {
  Reader *self = data;
  const StsJsonTokens *ahead = tokens;
  StsText rest = {ahead->covered.at, block.end};

  if (feed(self, (StsText){block.at, rest.at}) && self->is_bare == (self->depth == 0) &&
      ahead->n_tokens > 0) {
    take_tokens(self, ahead);
    rest.at = ahead->covered.end;
  }
  feed(self, rest);
}

static void read_ahead(gpointer tokens, StsText block) {
  sts_json_tokens_read(tokens, block);
}

static gboolean read_trace_json(StsSource *source, StsImporter *importer, GError **error) {
  static const StsBlockReader block_reader = {new_tokens, (GDestroyNotify)sts_json_tokens_free, read_ahead,
                                              take_block};
  gsize length;
  const char *head = sts_source_head(source, &length);
  Reader self;

  start_reader(&self, importer, (StsText){head, head + length});
  sts_blocks_read(source, &block_reader, &self);
  finish_reader(&self);
  sts_importer_get_capture(importer)->format = "trace-event-json";
  return check_events(&self, error);
}

const StsFormat sts_trace_json_format = {sts_json_is_trace, read_trace_json};
