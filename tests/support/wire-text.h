/* Protocol Buffers from text, with the field numbers of perfetto_trace.proto:
 *
 *   8:100   a varint       23:'text'   a string       1[5 6]   packed varints
 *   47#9    a fixed64      44#1.5      a double       11{…}    a message
 */
#pragma once

#include "describe.h"

static inline void put_varint(GString *bytes, guint64 number) {
  for (; number >= 0x80; number >>= 7)
    g_string_append_c(bytes, (char)(number | 0x80));
  g_string_append_c(bytes, (char)number);
}

static inline void put_bytes(GString *bytes, guint64 id, const void *content, gsize length) {
  put_varint(bytes, id << 3 | 2);
  put_varint(bytes, length);
  g_string_append_len(bytes, content, (gssize)length);
}

static inline void put_fixed64(GString *bytes, guint64 id, char **at) {
  const char *start = *at;
  guint64 bits = g_ascii_strtoull(start, at, 10);

  if (**at == '.')
    memcpy(&bits, &(double){g_ascii_strtod(start, at)}, sizeof bits);
  put_varint(bytes, id << 3 | 1);
  g_string_append_len(bytes, (const char *)&(guint64){GUINT64_TO_LE(bits)}, sizeof bits);
}

// NOLINTNEXTLINE(misc-no-recursion)
static inline void put_fields(GString *bytes, char **at) {
  while (*(*at += strspn(*at, " ")) != '\0' && **at != '}') {
    g_autoptr(GString) inner = g_string_new(NULL);
    guint64 id = g_ascii_strtoull(*at, at, 10);
    char kind = *(*at)++;

    if (kind == '#') {
      put_fixed64(bytes, id, at);
      continue;
    }
    if (kind == ':' && **at != '\'') {
      put_varint(bytes, id << 3);
      put_varint(bytes, g_ascii_strtoll(*at, at, 0));
      continue;
    }
    if (kind == '{')
      put_fields(inner, at);
    while (kind == '[' && **at != ']')
      put_varint(inner, g_ascii_strtoll(*at, at, 0));
    while (kind == ':' && *++*at != '\'')
      g_string_append_c(inner, **at);
    g_assert_nonnull(strchr("}]'", *(*at)++));
    put_bytes(bytes, id, inner->str, inner->len);
  }
}

static inline GString *encode(const char *text) {
  g_autofree char *copy = g_strdup(text);
  GString *bytes = g_string_new(NULL);
  char *at = copy;

  put_fields(bytes, &at);
  g_assert_cmpstr(at, ==, "");
  return bytes;
}

static inline StsCapture *load_bytes(const GString *bytes) {
  g_autoptr(GError) error = NULL;
  StsCapture *capture = sts_test_try_load(bytes->str, (gssize)bytes->len, &error);

  g_assert_no_error(error);
  sts_test_check_capture(capture);
  return capture;
}

static inline StsCapture *load_trace(const char *text) {
  g_autoptr(GString) bytes = encode(text);

  return load_bytes(bytes);
}

static inline void mangle_trace(const char *text) {
  g_autoptr(GBytes) bytes = g_string_free_to_bytes(encode(text));

  sts_test_mangle(bytes, 1, g_test_thorough() ? 3000 : 150);
}
