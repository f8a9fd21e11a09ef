#include "sts-json-escapes.h"

enum { MAX_HEAD = 1 << 18 };

static const char controls[] = "\b\f\n\r\t", letters[] = "bfnrt";

/* The letter that stands for @byte in an escape, or 0. */
static char find_letter(char byte) {
  const char *control = byte > 0 && byte < ' ' ? strchr(controls, byte) : NULL;

  return control ? letters[control - controls] : '\0';
}

static void append_escape(GString *json, char letter) {
  g_string_append_c(g_string_append_c(json, '\\'), letter);
}

void sts_json_append_quoted(GString *json, StsText text) {
  g_string_append_c(json, '"');
  for (const char *at = text.at; at < text.end; at++) {
    if (G_LIKELY((guchar)*at >= ' ' && *at != '"' && *at != '\\'))
      g_string_append_c(json, *at);
    else if ((guchar)*at >= ' ')
      append_escape(json, *at);
    else if (find_letter(*at))
      append_escape(json, find_letter(*at));
    else
      g_string_append_printf(json, "\\u%04x", *at);
  }
  g_string_append_c(json, '"');
}

gsize sts_json_measure_escape(StsText text) {
  enum { UNICODE_LENGTH = 6 };
  gsize length = 2;

  if (sts_text_length(text) < length || text.at[1] == '\0' || !strchr("\"\\/bfnrtu", text.at[1]))
    return 0;
  for (; text.at[1] == 'u' && length < UNICODE_LENGTH; length++)
    if (length == sts_text_length(text) || !g_ascii_isxdigit(text.at[length]))
      return 0;
  return length;
}

gboolean sts_json_has_raw_backslashes(StsText head) {
  const gsize longest_escape = strlen("\\u0000");
  gboolean in_string = FALSE;

  head.end = head.at + MIN(sts_text_length(head), MAX_HEAD);
  if (!sts_text_find_last(head, '\\'))
    return FALSE;
  for (; sts_text_length(head) >= longest_escape; head.at++) {
    in_string ^= *head.at == '"';
    if (*head.at != '\\' || !in_string)
      continue;
    if (sts_json_measure_escape(head) == 0)
      return TRUE;
    head.at++;
  }
  return FALSE;
}

/* A whole path with a drive and a dot, or a Python frame: "path.py(21): function". */
static gboolean is_windows_path(StsText text) {
  gboolean has_drive = sts_text_length(text) > 2 && g_ascii_isalpha(text.at[0]) && text.at[1] == ':' &&
                       find_letter(text.at[2]);
  StsText path = {text.at, text.at + (has_drive ? 2 : 0)};
  guint n_separators = 0;

  for (; path.end < text.end; path.end++) {
    if (find_letter(*path.end))
      n_separators++;
    else if (!g_ascii_isalnum(*path.end) && *path.end != '.' && *path.end != '_' && *path.end != '-')
      break;
  }
  StsText rest = {path.end, text.end};
  if (sts_text_is_empty(rest))
    return has_drive && sts_text_find_last(path, '.');
  return n_separators > 0 && sts_text_ends_with(path, ".py") && *rest.at == '(' &&
         !sts_text_find_last(rest, '\n');
}

StsText sts_json_restore_backslashes(StsText string, gboolean file_is_raw, GString *buffer) {
  if (!file_is_raw && !is_windows_path(string))
    return string;
  g_string_truncate(buffer, 0);
  for (const char *at = string.at; at < string.end; at++) {
    /* Whoever escaped these meant the other escapes too. */
    if (*at == '\\' || *at == '"')
      return string;
    if (find_letter(*at))
      append_escape(buffer, find_letter(*at));
    else
      g_string_append_c(buffer, *at);
  }
  return (StsText){buffer->str, buffer->str + buffer->len};
}
