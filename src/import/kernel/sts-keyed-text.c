/* Events that print their fields by name, which are put into the slots of an StsTracepoint. */
#include "../text/sts-tracepoint-text.h"

static gboolean scan_number(StsText *text, guint64 *number) {
  StsText rest = *text;
  gboolean negative = sts_scan_char(&rest, '-');

  if (!(sts_text_starts_with(rest, "0x") ? sts_scan_hex : sts_scan_unsigned)(&rest, number))
    return FALSE;
  *number = negative ? -*number : *number;
  *text = rest;
  return TRUE;
}

static gboolean scan_second_number(StsText *text, char separator, guint64 *number) {
  StsText rest = *text;

  if (!sts_scan_char(&rest, separator) || !sts_scan_unsigned(&rest, number))
    return FALSE;
  *text = rest;
  return TRUE;
}

/* "8,13" and "(8,13)" are a device, and the second half of "0:1" goes into the next slot. */
static void read_value(StsText word, int slot, StsSlots *slots) {
  guint64 number, second;

  sts_scan_char(&word, '(');
  if (!scan_number(&word, &number)) {
    word.end -= sts_text_ends_with(word, ",");
    if (!sts_text_is_empty(word))
      sts_slots_set_text(slots, slot, word);
    return;
  }
  if (scan_second_number(&word, ',', &second))
    number = number << STS_LINUX_MINOR_BITS | second;
  else if (slot + 1 < STS_N_SLOTS && scan_second_number(&word, ':', &second))
    sts_slots_set_number(slots, slot + 1, second);
  sts_slots_set_number(slots, slot, number);
}

/* "key=value", "key = value" or "key value". */
static void read_keyed_fields(const StsTracepoint *tracepoint, StsText fields, StsSlots *slots) {
  for (; !sts_text_is_empty(fields); sts_scan_blanks(&fields)) {
    StsText word = sts_scan_word(&fields);
    int slot = sts_tracepoint_find_slot(tracepoint, sts_scan_until(&word, '='));
    if (slot == STS_NO_SLOT || sts_slots_has(slots, slot))
      continue;
    if (sts_text_is_empty(word)) {
      sts_scan_blanks(&fields);
      sts_scan_literal(&fields, "= ");
      word = sts_scan_word(&fields);
    }
    read_value(word, slot, slots);
  }
}

/* "NR 0 (3, 7ffc0000, 1000, 0, 0, 0)" and "NR 0 = 12", in the order of their slots. */
static void read_raw_call(StsText fields, StsSlots *slots) {
  guint64 number;

  if (scan_number(&fields, &number))
    sts_slots_set_number(slots, 0, number);
  if (sts_scan_literal(&fields, " = ") && scan_number(&fields, &number))
    sts_slots_set_number(slots, 1, number);
  if (!sts_scan_literal(&fields, " (") || !sts_text_find(fields, ")"))
    return;
  for (int slot = 1; slot <= 3 && sts_scan_hex(&fields, &number); slot++, sts_scan_literal(&fields, ", "))
    sts_slots_set_number(slots, slot, number);
}

/* trace-cmd report -R prints the arguments' bytes. Both of the numberings that are read are little-endian. */
static void read_argument_bytes(StsText fields, StsSlots *slots) {
  guint64 byte;

  for (int slot = 1; slot <= 3; slot++) {
    guint64 number = 0;
    for (guint i = 0; i < 8 && sts_scan_hex(&fields, &byte); i++, sts_scan_literal(&fields, ", "))
      number |= byte << 8 * i;
    sts_slots_set_number(slots, slot, number);
  }
}

gboolean sts_parse_keyed(const StsTracepoint *tracepoint, StsText fields, StsStrings *strings,
                         StsEvent *event) {
  StsSlots slots = {0};

  if (sts_scan_literal(&fields, "NR "))
    read_raw_call(fields, &slots);
  else
    read_keyed_fields(tracepoint, fields, &slots);
  if (tracepoint->type == STS_EVENT_CALL_ENTER && sts_scan_past(&fields, " args=ARRAY["))
    read_argument_bytes(fields, &slots);
  return sts_tracepoint_build(tracepoint, &slots, &(StsTracedSystem){strings}, event);
}
