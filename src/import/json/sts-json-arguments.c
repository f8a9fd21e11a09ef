#include "sts-json-arguments.h"

#include "sts-json-number.h"

/* Each member of an object repeats the object's key, so a long one is cut. */
enum { MAX_KEY_IN_PATH = 256 };

static const StsColumn schema[] = {
    STS_COLUMN(StsJsonArguments, name),
    STS_COLUMN(StsJsonArguments, end),
    STS_COLUMN(StsJsonArguments, is_string),
    {0},
};

void sts_json_arguments_init(StsJsonArguments *self, StsStrings *strings) {
  *self = (StsJsonArguments){
      .table.schema = schema, .strings = strings, .values = g_string_new(NULL), .path = g_string_new(NULL)};
}

void sts_json_arguments_clear(StsJsonArguments *self) {
  sts_table_clear(&self->table);
  g_string_free(self->values, TRUE);
  g_string_free(self->path, TRUE);
}

void sts_json_arguments_reset(StsJsonArguments *self) {
  self->table.n_rows = 0;
  self->values->len = self->depth = self->text_depth = 0;
}

static void append_text(GString *string, StsText text) {
  g_string_append_len(string, text.at, (gssize)sts_text_length(text));
}

static void append_token(StsJsonArguments *self, StsText text, gboolean is_string) {
  GString *values = self->values;
  char last = values->str[values->len - 1];

  if (last != '[' && last != '{')
    g_string_append(values, last == ':' ? " " : ", ");
  if (is_string)
    g_string_append_c(values, '"');
  append_text(values, text);
  if (is_string)
    g_string_append_c(values, '"');
}

static void end_value(StsJsonArguments *self, gboolean is_string) {
  guint32 row = sts_table_append(&self->table);

  self->name[row] = self->depth > 0 ? self->next_name : sts_strings_add(self->strings, "args");
  self->end[row] = self->values->len;
  self->is_string[row] = is_string;
}

void sts_json_arguments_add_key(StsJsonArguments *self, StsText key) {
  if (self->text_depth > 0) {
    append_token(self, key, TRUE);
    g_string_append_c(self->values, ':');
  } else if (self->depth == 1) {
    self->next_name = sts_text_intern(key, self->strings);
  } else {
    append_text(g_string_truncate(self->path, self->path_lengths[self->depth]), key);
    self->next_name = sts_strings_add_len(self->strings, self->path->str, self->path->len);
  }
}

void sts_json_arguments_add_value(StsJsonArguments *self, StsText text, gboolean is_string) {
  if (self->text_depth > 0) {
    append_token(self, text, is_string);
  } else if (self->depth > 0 || !sts_text_is(text, "null")) {
    append_text(self->values, text);
    end_value(self, is_string);
  }
}

void sts_json_arguments_open(StsJsonArguments *self, char bracket) {
  self->depth++;
  if (self->text_depth > 0) {
    append_token(self, (StsText){&bracket, &bracket + 1}, FALSE);
  } else if (bracket == '[' || self->depth > STS_JSON_FLAT_DEPTH) {
    self->text_depth = self->depth;
    g_string_append_c(self->values, bracket);
  } else if (self->depth > 1) {
    g_string_assign(self->path, sts_strings_get(self->strings, self->next_name));
    g_string_truncate(self->path, self->path_lengths[self->depth - 1] + MAX_KEY_IN_PATH);
    self->path_lengths[self->depth] = g_string_append_c(self->path, '.')->len;
  }
}

void sts_json_arguments_close(StsJsonArguments *self, char bracket) {
  if (self->text_depth > 0)
    g_string_append_c(self->values, bracket);
  if (self->depth-- == self->text_depth) {
    self->text_depth = 0;
    end_value(self, TRUE);
  }
}

guint32 sts_json_arguments_find(const StsJsonArguments *self, const char *name) {
  for (guint32 row = 0; row < self->table.n_rows; row++)
    if (g_str_equal(sts_strings_get(self->strings, self->name[row]), name))
      return row;
  return STS_NO_ROW;
}

void sts_json_arguments_pack(const StsJsonArguments *self, StsArguments *packed) {
  for (guint32 row = 0; row < self->table.n_rows; row++) {
    StsText value = sts_json_arguments_value(self, row);
    gint64 integer;

    if (sts_json_parse_integer(value, &integer))
      sts_arguments_add_integer(packed, self->name[row], integer);
    else if (self->is_string[row])
      sts_arguments_add_text(packed, self->name[row], sts_text_intern(value, self->strings));
    else
      sts_arguments_add_digits(packed, self->name[row], value.at, sts_text_length(value));
  }
}
