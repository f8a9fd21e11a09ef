/* Fields that are printed by name. */
#include "sts-tracepoint.h"

gboolean sts_scan_printed_number(StsText *text, guint64 *number) {
  StsText rest = *text;
  gboolean negative = sts_scan_char(&rest, '-');

  if (!(sts_text_starts_with(rest, "0x") ? sts_scan_hex : sts_scan_unsigned)(&rest, number))
    return FALSE;
  *number = negative ? -*number : *number;
  *text = rest;
  return TRUE;
}

StsText sts_text_from_byte_list(StsText printed, StsStrings *strings) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  StsText rest = printed;
  guint64 byte;

  sts_scan_past(&rest, "[");
  for (; sts_scan_hex(&rest, &byte); sts_scan_literal(&rest, ", "))
    g_string_append_c(bytes, (char)byte);
  /* Without a terminator it is no text. */
  if (!sts_scan_char(&rest, ']') || strlen(bytes->str) == bytes->len)
    return printed;
  return sts_text_of(sts_strings_get(strings, sts_strings_add(strings, bytes->str)));
}

static gboolean scan_second_number(StsText *text, char separator, guint64 *number) {
  StsText rest = *text;

  if (!sts_scan_char(&rest, separator) || !sts_scan_unsigned(&rest, number))
    return FALSE;
  *text = rest;
  return TRUE;
}

/* "8,13" and "(8,13)" are a device, and the second half of "0:1" goes into the next slot. */
static gboolean read_number(StsText text, int slot, StsSlots *slots) {
  guint64 number, second;

  sts_scan_char(&text, '(');
  if (!sts_scan_printed_number(&text, &number))
    return FALSE;
  if (scan_second_number(&text, ',', &second))
    number = number << STS_LINUX_MINOR_BITS | second;
  else if (slot + 1 < STS_N_SLOTS && scan_second_number(&text, ':', &second))
    sts_slots_set_number(slots, slot + 1, second);
  sts_slots_set_number(slots, slot, number);
  return TRUE;
}

static gboolean starts_with_key(StsText text) {
  const char *start = text.at;

  while (text.at < text.end && (g_ascii_isalnum(*text.at) || *text.at == '_'))
    text.at++;
  return text.at > start && sts_scan_char(&text, '=');
}

/* A text can hold blanks, so it runs up to a comma or the next key. */
static StsText find_value(StsText text) {
  StsText rest = text, value = sts_scan_word(&rest);

  if (sts_text_starts_with(text, "ARRAY[") && sts_scan_past(&rest, "]"))
    return (StsText){text.at, rest.at};
  while (!sts_text_ends_with(value, ",") && sts_scan_blanks(&rest) && !sts_text_is_empty(rest) &&
         !starts_with_key(rest))
    value.end = sts_scan_word(&rest).end;
  value.end -= sts_text_ends_with(value, ",");
  return value;
}

void sts_slots_read_printed(StsSlots *self, const StsTracepoint *tracepoint, StsText text,
                            StsStrings *strings) {
  for (; !sts_text_is_empty(text); sts_scan_blanks(&text)) {
    StsText word = sts_scan_word(&text), key = sts_scan_until(&word, '=');
    int slot = sts_tracepoint_find_slot(tracepoint, key);
    if (slot == STS_NO_SLOT || sts_slots_has(self, slot))
      continue;
    text.at = word.at;
    if (key.end == word.end) {
      sts_scan_blanks(&text);
      sts_scan_literal(&text, "= ");
    }
    StsText value = find_value(text);
    if (sts_text_is_empty(value))
      continue;
    sts_slots_set_text(self, slot, sts_text_from_printed(value, strings));
    if (read_number(value, slot, self))
      sts_scan_word(&text);
    else
      text.at = value.end;
  }
}

gboolean sts_tracepoint_read_by_name(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                                     StsEvent *event) {
  StsSlots slots = {0};

  sts_slots_read_printed(&slots, self, text, system->strings);
  return sts_tracepoint_build(self, &slots, system, event);
}
