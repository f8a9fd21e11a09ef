/* Holds an event's "args" as names and values until its phase tells what they are for. Members of objects get
 * dotted names; an array is one value, in compact JSON. */
#pragma once

#include "../text/sts-scan.h"
#include "sts-items.h"

/* Objects below this depth are kept as one value too. */
#define STS_JSON_FLAT_DEPTH 8

typedef struct {
  StsTable table;
  StsStringId *name;
  gsize *end; /* in values, where the next one starts */
  guint8 *is_string;

  StsStrings *strings;
  GString *values, *path;
  gsize path_lengths[STS_JSON_FLAT_DEPTH + 1]; /* of the path to the object at each depth */
  StsStringId next_name;
  gsize depth;
  gsize text_depth; /* of the array or object that is being kept as one value; 0 if none is */
} StsJsonArguments;

void sts_json_arguments_init(StsJsonArguments *self, StsStrings *strings);
void sts_json_arguments_clear(StsJsonArguments *self);
void sts_json_arguments_reset(StsJsonArguments *self);

/* The tokens of the value of "args", as in sts-json-event.h. */
void sts_json_arguments_add_key(StsJsonArguments *self, StsText key);
void sts_json_arguments_add_value(StsJsonArguments *self, StsText text, gboolean is_string);
void sts_json_arguments_open(StsJsonArguments *self, char bracket);
void sts_json_arguments_close(StsJsonArguments *self, char bracket);

static inline StsText sts_json_arguments_value(const StsJsonArguments *self, guint32 row) {
  return (StsText){self->values->str + (row > 0 ? self->end[row - 1] : 0),
                   self->values->str + self->end[row]};
}

/* The first row with that name, or STS_NO_ROW. */
guint32 sts_json_arguments_find(const StsJsonArguments *self, const char *name);

/* Adds them all to the list that @packed is writing. */
void sts_json_arguments_pack(const StsJsonArguments *self, StsArguments *packed);
