#include "sts-json-tokens.h"

#include "sts-json-parser.h"

typedef struct {
  StsJsonTokens *result;
  StsText text;
  yajl_handle parser; /* NULL while it reads its opening */
  gsize depth, n_tokens;
} Scanner;

StsJsonTokens *sts_json_tokens_new(gboolean is_bare) {
  StsJsonTokens *self = g_new0(StsJsonTokens, 1);

  self->is_bare = is_bare;
  self->unescaped = g_string_chunk_new(1 << 14);
  return self;
}

void sts_json_tokens_free(StsJsonTokens *self) {
  g_string_chunk_free(self->unescaped);
  g_free(self->tokens);
  g_free(self);
}

static inline int append(Scanner *self, StsJsonTokenKind kind, const char *text, gsize length) {
  self->result->tokens[self->n_tokens++] = (StsJsonToken){text, length, kind};
  return TRUE;
}

/* This and add_copy() are kept out of line, so that the usual token needs no register saved. */
G_GNUC_NO_INLINE static int append_to_full(Scanner *self, StsJsonTokenKind kind, const char *text,
                                           gsize length) {
  StsJsonTokens *result = self->result;

  result->capacity = MAX(1024, 2 * result->capacity);
  result->tokens = g_renew(StsJsonToken, result->tokens, result->capacity);
  return append(self, kind, text, length);
}

/* Stops the parser at anything between the objects, such as the end of the list. */
static inline int add(Scanner *self, StsJsonTokenKind kind, const char *text, gsize length) {
  if (G_UNLIKELY(self->depth == 0))
    return !self->parser;
  if (G_UNLIKELY(self->n_tokens == self->result->capacity))
    return append_to_full(self, kind, text, length);
  return append(self, kind, text, length);
}

G_GNUC_NO_INLINE static int add_copy(Scanner *self, StsJsonTokenKind kind, const char *text, gsize length) {
  return add(self, kind == STS_JSON_STRING ? STS_JSON_UNESCAPED : kind,
             g_string_chunk_insert_len(self->result->unescaped, text, (gssize)length), length);
}

/* A text with escapes lies in the parser's own buffer, which the next one overwrites. */
static inline int add_text(Scanner *self, StsJsonTokenKind kind, const void *text, gsize length) {
  if (G_UNLIKELY(GPOINTER_TO_SIZE(text) - GPOINTER_TO_SIZE(self->text.at) >= sts_text_length(self->text)))
    return add_copy(self, kind, text, length);
  return add(self, kind, text, length);
}

static int on_null(void *data) {
  return add(data, STS_JSON_LITERAL, "null", 4);
}

static int on_boolean(void *data, int value) {
  return add(data, STS_JSON_LITERAL, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *data, const char *text, size_t length) {
  return add_text(data, STS_JSON_LITERAL, text, length);
}

static int on_string(void *data, const unsigned char *text, size_t length) {
  return add_text(data, STS_JSON_STRING, text, length);
}

static int on_key(void *data, const unsigned char *text, size_t length) {
  return add_text(data, STS_JSON_KEY, text, length);
}

static int on_open_object(void *data) {
  Scanner *self = data;

  self->depth += self->parser != NULL;
  return add(self, STS_JSON_OPEN, "{", 1);
}

static int on_open_array(void *data) {
  Scanner *self = data;

  self->depth += self->depth > 0;
  return add(self, STS_JSON_OPEN, "[", 1);
}

static int on_close_object(void *data) {
  Scanner *self = data;
  int goes_on = add(self, STS_JSON_CLOSE, "}", 1);

  if (self->depth > 0 && --self->depth == 0) {
    self->result->n_tokens = self->n_tokens;
    self->result->covered.end = self->text.at + yajl_get_bytes_consumed(self->parser);
  }
  return goes_on;
}

static int on_close_array(void *data) {
  Scanner *self = data;
  int goes_on = add(self, STS_JSON_CLOSE, "]", 1);

  self->depth -= self->depth > 0;
  return goes_on;
}

static void skip_space(StsText *text) {
  while (text->at < text->end && g_ascii_isspace(*text->at))
    text->at++;
}

static StsText skip_first_object(StsText text, gboolean is_bare) {
  while (!sts_text_is_empty(text)) {
    sts_scan_until(&text, '}');
    StsText rest = text;
    skip_space(&rest);
    if (!is_bare && !sts_scan_char(&rest, ','))
      continue;
    skip_space(&rest);
    if (sts_scan_char(&rest, '{'))
      break;
  }
  return text;
}

void sts_json_tokens_read(StsJsonTokens *self, StsText block) {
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
  Scanner scanner = {self, skip_first_object(block, self->is_bare)};

  self->covered = (StsText){scanner.text.at, scanner.text.at};
  self->n_tokens = 0;
  g_string_chunk_clear(self->unescaped);
  scanner.parser = sts_json_parser_new(&callbacks, &scanner, self->is_bare ? "" : "[{}");
  yajl_parse(scanner.parser, (const guchar *)scanner.text.at, sts_text_length(scanner.text));
  yajl_free(scanner.parser);
}
