#include "sts-json-mender.h"

#include "sts-json-escapes.h"

enum { END = -1, MAX_DEPTH = 64, MAX_KEY = 256, HOLE_LENGTH = 16, GROUP_DIGITS = 3 };

/* Landmarks: each stands once among an event's own keys. */
static const char *const event_keys[] = {"ph", "pid", "tid", "ts", "dur", "cat", "args", "name"};

typedef struct {
  StsText text; /* what is still to be read */
  StsJsonMended *result;
  char closers[MAX_DEPTH]; /* of the objects and arrays that are open */
  guint depth, seen_keys;
  const char *furthest; /* that a search for a value's end came to */
  gboolean saw_end;
} Mender;

static int peek(Mender *self, const char *at) {
  self->saw_end |= at >= self->text.end;
  return at < self->text.end ? (guchar)*at : END;
}

static const char *skip_space(Mender *self, const char *at) {
  while (peek(self, at) != END && g_ascii_isspace(*at))
    at++;
  return at;
}

static const char *skip_commas(Mender *self, const char *at) {
  for (at = skip_space(self, at); peek(self, at) == ',';)
    at = skip_space(self, at + 1);
  return at;
}

/* Returns what follows the colon, or NULL. Some versions of PyTorch left out a key's opening quote. */
static const char *scan_key(Mender *self, const char *at, StsText *key) {
  gboolean is_quoted = peek(self, at) == '"';

  at += is_quoted;
  for (key->at = at; peek(self, at) != '"'; at++)
    if (peek(self, at) < ' ' || at - key->at > MAX_KEY || (!is_quoted && !g_ascii_islower(*at)))
      return NULL;
  key->end = at;
  at = skip_space(self, at + 1);
  return peek(self, at) == ':' ? at + 1 : NULL;
}

static guint find_event_key(StsText key) {
  for (guint i = 0; i < G_N_ELEMENTS(event_keys); i++)
    if (sts_text_is(key, event_keys[i]))
      return 1U << i;
  return 0;
}

/* Whether one of the event's own keys that it still lacks comes next. */
static gboolean precedes_landmark(Mender *self, const char *at) {
  StsText key;

  at = skip_space(self, at);
  return self->depth == 1 && peek(self, at) == ',' && scan_key(self, skip_space(self, at + 1), &key) &&
         (find_event_key(key) & ~self->seen_keys) != 0;
}

/* Whether a value runs on into another event. */
static gboolean is_at_phase(Mender *self, const char *at) {
  StsText key;

  return *at == '"' && peek(self, at + 1) == 'p' && scan_key(self, at, &key) && sts_text_is(key, "ph");
}

static gboolean can_follow_value(Mender *self, const char *at) {
  for (guint depth = self->depth;; depth--) {
    const char *next = skip_commas(self, at);
    int byte = peek(self, next);
    StsText key;

    if (depth == 0 || byte == END)
      return byte == END || byte == '{' || byte == ']';
    if (byte != self->closers[depth - 1])
      return self->closers[depth - 1] == ']' ? *skip_space(self, at) == ','
                                             : next > at && scan_key(self, next, &key);
    at = next + 1;
  }
}

/* The closing quote of a string that is valid but for control bytes, or NULL. */
static const char *find_escaped_end(Mender *self, const char *at) {
  for (gsize length; peek(self, at) != '"'; at += length) {
    if (peek(self, at) == '\\')
      peek(self, MIN(at + strlen("u0000"), self->text.end));
    length = at == self->text.end ? 0
             : *at == '\\'        ? sts_json_measure_escape((StsText){at, self->text.end})
                                  : 1;
    self->furthest = MAX(self->furthest, at);
    if (length == 0)
      return NULL;
  }
  return can_follow_value(self, at + 1) ? at : NULL;
}

/* The closing quote of a string in which nothing is escaped, or NULL. A name can be a piece of source code,
 * such as {"device": "cpu", "dtype": "half"}, whose quotes come in pairs. */
static const char *find_raw_end(Mender *self, const char *at) {
  gboolean in_quotes = FALSE;

  for (gssize n_braces = 0; peek(self, at) != END && !is_at_phase(self, at); at++) {
    self->furthest = MAX(self->furthest, at);
    n_braces += (*at == '{') - (*at == '}');
    if (*at != '"')
      continue;
    if (n_braces > 0 ? (!in_quotes && can_follow_value(self, at + 1)) || precedes_landmark(self, at + 1)
                     : can_follow_value(self, at + 1))
      return at;
    in_quotes = !in_quotes;
  }
  return NULL;
}

static void append_escaped(GString *json, StsText string) {
  for (const char *at = string.at; at < string.end; at++) {
    if ((guchar)*at < ' ')
      g_string_append_printf(json, "\\u%04x", *at);
    else
      g_string_append_c(json, *at);
  }
}

static gboolean mend_string(Mender *self) {
  StsText content = {self->text.at + 1, find_escaped_end(self, self->text.at + 1)};

  if (content.end) {
    append_escaped(self->result->json, (StsText){self->text.at, content.end + 1});
  } else {
    content.end = find_raw_end(self, content.at);
    if (!content.end)
      return FALSE;
    sts_json_append_quoted(self->result->json, content);
    self->result->has_raw_backslashes |= sts_text_find_last(content, '\\') != NULL;
  }
  self->text.at = content.end + 1;
  return TRUE;
}

static gsize skip_digits(StsText *text) {
  const char *start = text->at;

  while (text->at < text->end && sts_is_digit(*text->at))
    text->at++;
  return text->at - start;
}

/* A decimal comma counts as a point, unless it might as well set off thousands. */
static gboolean is_number(StsText text) {
  sts_scan_char(&text, '-');
  gboolean has_zero = sts_text_starts_with(text, "0");
  gsize n_whole = skip_digits(&text);
  gboolean has_comma = sts_scan_char(&text, ',');

  if (n_whole == 0 || (has_zero && n_whole > 1))
    return FALSE;
  if (has_comma || sts_scan_char(&text, '.')) {
    gsize n_decimals = skip_digits(&text);
    if (n_decimals == 0 || (has_comma && n_decimals == GROUP_DIGITS && n_whole <= GROUP_DIGITS && !has_zero))
      return FALSE;
  }
  if (!sts_scan_char(&text, 'e') && !sts_scan_char(&text, 'E'))
    return sts_text_is_empty(text);
  if (!sts_scan_char(&text, '-'))
    sts_scan_char(&text, '+');
  return skip_digits(&text) > 0 && sts_text_is_empty(text);
}

static void append_word(GString *json, StsText word) {
  gsize start = json->len;

  if (sts_text_is_empty(word)) {
    g_string_append(json, "null");
  } else if (is_number(word) || sts_text_is(word, "true") || sts_text_is(word, "false") ||
             sts_text_is(word, "null")) {
    g_string_append_len(json, word.at, (gssize)sts_text_length(word));
    g_strdelimit(json->str + start, ",", '.');
  } else {
    sts_json_append_quoted(json, word);
  }
}

/* Anything without quotes around it, such as 3,25 or N/A or {'size': [1, 2]}. Among the event's own values,
 * one with a quote in it would hide a broken key. */
static gboolean mend_word(Mender *self) {
  StsText word = {self->text.at, self->text.at};

  for (gssize n_open = 0; n_open > 0 || !can_follow_value(self, word.end);) {
    if (peek(self, word.end) == END || is_at_phase(self, word.end) || (self->depth == 1 && *word.end == '"'))
      return FALSE;
    n_open += (*word.end == '{' || *word.end == '[') - (*word.end == '}' || *word.end == ']');
    /* What cannot follow a value before a run of separators cannot within it either. */
    word.end = MAX(word.end + 1, skip_commas(self, word.end));
    self->furthest = MAX(self->furthest, word.end);
  }
  append_word(self->result->json, word);
  self->text.at = word.end;
  return TRUE;
}

static gboolean opens_object(Mender *self, const char *at) {
  const char *first = skip_commas(self, at + 1);

  return *at == '{' && (peek(self, first) == '"' || peek(self, first) == '}');
}

static gboolean mend_value(Mender *self) {
  const char *at = self->text.at = skip_space(self, self->text.at);

  if (peek(self, at) == END || self->depth == MAX_DEPTH)
    return FALSE;
  if (*at != '[' && !opens_object(self, at))
    return *at == '"' ? mend_string(self) : self->depth > 0 && mend_word(self);
  self->closers[self->depth++] = *at == '[' ? ']' : '}';
  g_string_append_c(self->result->json, *self->text.at++);
  return TRUE;
}

/* A key that comes twice shows that the event was cut off, and another written after it. */
static gboolean mend_key(Mender *self) {
  StsText key;
  const char *value = scan_key(self, self->text.at, &key);
  guint landmark = value && self->depth == 1 ? find_event_key(key) : 0;

  if (!value || (landmark & self->seen_keys))
    return FALSE;
  self->seen_keys |= landmark;
  self->text.at = value;
  sts_json_append_quoted(self->result->json, key);
  g_string_append_c(self->result->json, ':');
  return TRUE;
}

static gboolean mend_next(Mender *self) {
  GString *json = self->result->json;
  char closer = self->closers[self->depth - 1], last = json->str[json->len - 1];

  self->text.at = skip_commas(self, self->text.at);
  if (peek(self, self->text.at) == closer) {
    g_string_append_c(json, *self->text.at++);
    self->depth--;
    return TRUE;
  }
  if (last != '{' && last != '[')
    g_string_append_c(json, ',');
  return (closer == ']' || mend_key(self)) && mend_value(self);
}

/* A crash can leave blocks of zeros in a file, with parts of different events on either side. */
static gboolean has_hole(StsText text) {
  static const char hole[HOLE_LENGTH];

  return memmem(text.at, sts_text_length(text), hole, sizeof hole) != NULL;
}

StsJsonMending sts_json_mend_event(StsText text, gboolean is_whole, StsJsonMended *result) {
  Mender self = {.text = text, .result = result, .furthest = text.at};

  *result = (StsJsonMended){g_string_truncate(result->json, 0)};
  gboolean goes_on = mend_value(&self);
  while (goes_on && self.depth > 0)
    goes_on = mend_next(&self);
  gboolean is_mended = goes_on && !has_hole((StsText){text.at, self.text.at});

  result->n_read = (is_mended ? self.text.at : MAX(self.text.at, self.furthest)) - text.at;
  if (self.saw_end && !(is_whole && is_mended))
    return STS_JSON_NEEDS_MORE;
  return is_mended ? STS_JSON_MENDED : STS_JSON_BEYOND_MENDING;
}
