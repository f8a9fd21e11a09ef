#include "sts-json-arguments.h"

#include <math.h>

#include "sts-json-escapes.h"
#include "sts-json-number.h"
#include "sts-trace-event.h"

/* Each member of an object repeats the object's key, so a long one is cut. */
enum { MAX_KEY_IN_PATH = 256 };

static const StsColumn schema[] = {
    STS_COLUMN(StsJsonArguments, name),
    STS_COLUMN(StsJsonArguments, kind),
    STS_COLUMN(StsJsonArguments, value),
    {0},
};

void sts_json_arguments_init(StsJsonArguments *self, StsStrings *strings) {
  *self = (StsJsonArguments){.table.schema = schema,
                             .strings = strings,
                             .values = g_string_new(NULL),
                             .text = g_string_new(NULL),
                             .path = g_string_new(NULL)};
}

void sts_json_arguments_clear(StsJsonArguments *self) {
  sts_table_clear(&self->table);
  g_string_free(self->values, TRUE);
  g_string_free(self->text, TRUE);
  g_string_free(self->path, TRUE);
}

void sts_json_arguments_reset(StsJsonArguments *self) {
  self->table.n_rows = 0;
  self->values->len = self->depth = self->greatest_depth = self->text_depth = 0;
}

static void append_text(GString *string, StsText text) {
  g_string_append_len(string, text.at, (gssize)sts_text_length(text));
}

static void append_token(GString *json, StsText text, gboolean is_string) {
  char last = json->str[json->len - 1];

  if (last != '[' && last != '{')
    g_string_append(json, last == ':' ? " " : ", ");
  if (is_string)
    sts_json_append_quoted(json, text);
  else
    append_text(json, text);
}

static void add_row(StsJsonArguments *self, StsText text, gboolean is_string) {
  guint32 row = sts_table_append(&self->table);

  self->name[row] = self->depth > 0 ? self->next_name : sts_strings_add(self->strings, "args");
  if (sts_json_parse_integer(text, &self->value[row])) {
    self->kind[row] = STS_JSON_INTEGER;
  } else if (is_string) {
    self->kind[row] = STS_JSON_TEXT;
    self->value[row] = sts_text_intern(text, self->strings);
  } else {
    self->kind[row] = STS_JSON_DIGITS;
    self->value[row] = (gint64)self->values->len;
    append_text(self->values, text);
    g_string_append_c(self->values, '\0');
  }
}

void sts_json_arguments_add_key(StsJsonArguments *self, StsText key) {
  if (self->text_depth > 0) {
    append_token(self->text, key, TRUE);
    g_string_append_c(self->text, ':');
  } else if (self->depth == 1) {
    StsLastString *last = &self->last_names[self->table.n_rows % G_N_ELEMENTS(self->last_names)];
    self->next_name = sts_strings_add_again(self->strings, last, key.at, sts_text_length(key));
  } else {
    append_text(g_string_truncate(self->path, self->path_lengths[self->depth]), key);
    self->next_name = sts_strings_add_len(self->strings, self->path->str, self->path->len);
  }
}

void sts_json_arguments_add_value(StsJsonArguments *self, StsText text, gboolean is_string) {
  if (self->text_depth > 0) {
    append_token(self->text, text, is_string);
  } else if (self->depth > 0 || !sts_text_is(text, "null")) {
    add_row(self, text, is_string);
  }
}

void sts_json_arguments_open(StsJsonArguments *self, char bracket) {
  self->depth++;
  if (self->text_depth > 0) {
    self->greatest_depth = MAX(self->greatest_depth, self->depth);
    append_token(self->text, (StsText){&bracket, &bracket + 1}, FALSE);
  } else if (bracket == '[' || self->depth > STS_JSON_FLAT_DEPTH) {
    self->text_depth = self->depth;
    g_string_append_c(g_string_truncate(self->text, 0), bracket);
  } else if (self->depth > 1) {
    g_string_assign(self->path, sts_strings_get(self->strings, self->next_name));
    g_string_truncate(self->path, self->path_lengths[self->depth - 1] + MAX_KEY_IN_PATH);
    self->path_lengths[self->depth] = g_string_append_c(self->path, '.')->len;
  }
}

void sts_json_arguments_close(StsJsonArguments *self, char bracket) {
  if (self->text_depth > 0)
    g_string_append_c(self->text, bracket);
  if (self->depth-- == self->text_depth) {
    self->text_depth = 0;
    add_row(self, (StsText){self->text->str, self->text->str + self->text->len}, TRUE);
    self->kind[self->table.n_rows - 1] = STS_JSON_NESTED;
  }
}

guint32 sts_json_arguments_find(const StsJsonArguments *self, const char *name) {
  for (guint32 row = 0; row < self->table.n_rows; row++)
    if (g_str_equal(sts_strings_get(self->strings, self->name[row]), name))
      return row;
  return STS_NO_ROW;
}

/* Of a value that is no integer. */
static const char *get_text(const StsJsonArguments *self, guint32 row) {
  return self->kind[row] != STS_JSON_DIGITS ? sts_strings_get(self->strings, self->value[row])
                                            : self->values->str + self->value[row];
}

StsStringId sts_json_arguments_get_text(const StsJsonArguments *self, guint32 row) {
  g_autofree char *digits =
      self->kind[row] == STS_JSON_INTEGER ? g_strdup_printf("%" G_GINT64_FORMAT, self->value[row]) : NULL;

  return sts_strings_add(self->strings, digits ? digits : get_text(self, row));
}

gboolean sts_json_arguments_get_number(const StsJsonArguments *self, guint32 row, double *number) {
  char *end;

  if (self->kind[row] == STS_JSON_INTEGER) {
    *number = (double)self->value[row];
    return TRUE;
  }
  *number = g_ascii_strtod(get_text(self, row), &end);
  return end != get_text(self, row) && *end == '\0' && fabs(*number) < STS_COUNTER_LIMIT;
}

StsStringId sts_json_arguments_find_text(const StsJsonArguments *self, const char *name) {
  guint32 row = sts_json_arguments_find(self, name);

  return row != STS_NO_ROW ? sts_json_arguments_get_text(self, row) : STS_NO_STRING;
}

gint64 sts_json_arguments_find_count(const StsJsonArguments *self, const char *name) {
  guint32 row = sts_json_arguments_find(self, name);

  return row != STS_NO_ROW && self->kind[row] == STS_JSON_INTEGER ? self->value[row] : -1;
}

gboolean sts_json_arguments_find_time(const StsJsonArguments *self, const char *name, StsTime *time) {
  guint32 row = sts_json_arguments_find(self, name);

  if (row == STS_NO_ROW)
    return FALSE;
  if (self->kind[row] != STS_JSON_INTEGER)
    return sts_json_parse_time(sts_text_of(get_text(self, row)), time);
  if (ABS(self->value[row]) >= STS_TRACE_TIME_LIMIT / STS_MICROSECOND)
    return FALSE;
  *time = self->value[row] * STS_MICROSECOND;
  return TRUE;
}

void sts_json_arguments_pack(const StsJsonArguments *self, StsArguments *packed) {
  for (guint32 row = 0; row < self->table.n_rows; row++) {
    if (self->kind[row] == STS_JSON_INTEGER)
      sts_arguments_add_integer(packed, self->name[row], self->value[row]);
    else if (self->kind[row] != STS_JSON_DIGITS)
      sts_arguments_add_text(packed, self->name[row], self->value[row]);
    else
      sts_arguments_add_digits(packed, self->name[row], get_text(self, row), strlen(get_text(self, row)));
  }
}
