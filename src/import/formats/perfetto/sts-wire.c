#include "sts-wire.h"

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

static inline gboolean scan_fixed(StsText *input, gsize size, guint64 *number) {
  guint64 little_endian = 0;

  if (sts_text_length(*input) < size)
    return FALSE;
  memcpy(&little_endian, input->at, size);
  input->at += size;
  *number = GUINT64_FROM_LE(little_endian);
  return TRUE;
}

static inline gboolean scan_field(StsText *message, StsWireField *field) {
  StsText rest = *message;
  guint64 tag, *number = &field->value.number;

  if (!sts_wire_scan_number(&rest, &tag) || tag >> 3 == 0 || tag > G_MAXUINT32)
    return FALSE;
  guint type = tag & 7;
  field->id = tag >> 3;
  field->value.bytes = NULL;
  if (type == WIRE_FIXED64 || type == WIRE_FIXED32) {
    if (!scan_fixed(&rest, type == WIRE_FIXED64 ? 8 : 4, number))
      return FALSE;
  } else if ((type != WIRE_VARINT && type != WIRE_BYTES) || !sts_wire_scan_number(&rest, number)) {
    return FALSE;
  }
  if (type == WIRE_BYTES) {
    if (*number > sts_text_length(rest))
      return FALSE;
    field->value.bytes = rest.at;
    rest.at += *number;
  }
  message->at = rest.at;
  return TRUE;
}

gboolean sts_wire_scan_field(StsText *message, StsWireField *field) {
  return scan_field(message, field);
}

gboolean sts_wire_scan_repeated(StsText *message, guint32 id, StsText *bytes) {
  StsWireField field;

  while (scan_field(message, &field)) {
    if (field.id == id && field.value.bytes) {
      *bytes = sts_wire_value_bytes(field.value);
      return TRUE;
    }
  }
  return FALSE;
}

gboolean sts_wire_numbers_next(StsWireNumbers *self, guint64 *number) {
  StsWireField field;

  while (!(self->is_fixed64 ? scan_fixed(&self->packed, 8, number)
                            : sts_wire_scan_number(&self->packed, number))) {
    do {
      if (!scan_field(&self->message, &field))
        return FALSE;
    } while (field.id != self->id);
    self->packed = sts_wire_value_bytes(field.value);
    if (!field.value.bytes) {
      *number = field.value.number;
      break;
    }
  }
  return TRUE;
}

gboolean sts_message_decode(StsMessage *self, StsText bytes) {
  StsWireField field;

  self->whole = bytes;
  memset(self->present, 0, sizeof self->present);
  while (scan_field(&bytes, &field)) {
    if (field.id < STS_WIRE_N_IDS) {
      self->present[field.id / 64] |= G_GUINT64_CONSTANT(1) << field.id % 64;
      self->values[field.id] = field.value;
    }
  }
  return sts_text_is_empty(bytes);
}
