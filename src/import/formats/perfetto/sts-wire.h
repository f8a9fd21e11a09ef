/* Protocol Buffers' wire format. Nothing is copied: a message or a string is a range of the input. */
#pragma once

#include "sts-scan.h"

typedef struct {
  const char *bytes; /* NULL for a number */
  guint64 number;    /* or the length of the bytes */
} StsWireValue;

typedef struct {
  guint32 id;
  StsWireValue value;
} StsWireField;

static inline gboolean sts_wire_scan_number(StsText *input, guint64 *number) {
  const char *at = input->at;
  guint64 value = 0;

  for (guint shift = 0; at < input->end && shift < 64; shift += 7) {
    guint8 byte = *at++;
    value |= (guint64)(byte & 0x7f) << shift;
    if (byte < 0x80) {
      input->at = at;
      *number = value;
      return TRUE;
    }
  }
  return FALSE;
}

/* Takes the next field off @message. FALSE at its end, or at damage, which leaves it not empty. */
gboolean sts_wire_scan_field(StsText *message, StsWireField *field);

/* A value of the other type reads as 0, or as empty. */
static inline guint64 sts_wire_value_number(StsWireValue value) {
  return value.bytes ? 0 : value.number;
}

static inline StsText sts_wire_value_bytes(StsWireValue value) {
  return value.bytes ? (StsText){value.bytes, value.bytes + value.number} : sts_text_of("");
}

static inline double sts_wire_to_double(guint64 bits) {
  double value;

  memcpy(&value, &bits, sizeof value);
  return value;
}

/* The next string or message numbered @id. */
gboolean sts_wire_scan_repeated(StsText *message, guint32 id, StsText *bytes);

/* The numbers of a repeated field, packed or not. Start with {message, id, is_fixed64}. */
typedef struct {
  StsText message;
  guint32 id;
  gboolean is_fixed64;
  StsText packed;
} StsWireNumbers;

gboolean sts_wire_numbers_next(StsWireNumbers *self, guint64 *number);

/* A message's fields by id, each with its last value. Those with higher ids are passed over. */
#define STS_WIRE_N_IDS 192

typedef struct {
  StsText whole;
  guint64 present[STS_WIRE_N_IDS / 64];
  StsWireValue values[STS_WIRE_N_IDS];
} StsMessage;

/* FALSE if @bytes are damaged; @self then holds the fields before the damage. */
gboolean sts_message_decode(StsMessage *self, StsText bytes);

static inline gboolean sts_message_has(const StsMessage *self, guint id) {
  return (self->present[id / 64] >> id % 64 & 1) != 0;
}

/* 0, or empty, if absent. */
static inline guint64 sts_message_number(const StsMessage *self, guint id) {
  return sts_message_has(self, id) ? sts_wire_value_number(self->values[id]) : 0;
}

static inline StsText sts_message_bytes(const StsMessage *self, guint id) {
  return sts_wire_value_bytes(sts_message_has(self, id) ? self->values[id] : (StsWireValue){0});
}

static inline StsStringId sts_message_string(const StsMessage *self, guint id, StsStrings *strings) {
  return sts_text_intern(sts_message_bytes(self, id), strings);
}

/* Decodes the message in field @id. FALSE, and no fields, if it is absent. */
static inline gboolean sts_message_enter(const StsMessage *self, guint id, StsMessage *inner) {
  return sts_message_decode(inner, sts_message_bytes(self, id)) && sts_message_has(self, id);
}

static inline StsWireNumbers sts_message_numbers(const StsMessage *self, guint id, gboolean is_fixed64) {
  return (StsWireNumbers){sts_message_has(self, id) ? self->whole : (StsText){0}, id, is_fixed64};
}
