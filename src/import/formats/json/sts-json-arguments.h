/* Holds an event's "args" as names and values until its phase tells what they are for. Members of objects get
 * dotted names; an array is one value, in compact JSON. */
#pragma once

#include "sts-items.h"
#include "sts-scan.h"

/* Objects below this depth are kept as one value too. */
#define STS_JSON_FLAT_DEPTH 8

typedef enum { STS_JSON_INTEGER, STS_JSON_TEXT, STS_JSON_NESTED, STS_JSON_DIGITS } StsJsonValueKind;

typedef struct {
  StsTable table;
  StsStringId *name;
  guint8 *kind;
  gint64 *value; /* an integer, a string's id, or where the digits start in values */

  StsStrings *strings;
  GString *values; /* each ends in a 0 */
  GString *text, *path;
  gsize path_lengths[STS_JSON_FLAT_DEPTH + 1]; /* of the path to the object at each depth */
  StsStringId next_name;
  StsLastString last_names[8]; /* by row */
  gsize depth;
  gsize greatest_depth; /* within the values that are kept as JSON */
  gsize text_depth;     /* of the array or object that is being kept as one value; 0 if none is */
} StsJsonArguments;

void sts_json_arguments_init(StsJsonArguments *self, StsStrings *strings);
void sts_json_arguments_clear(StsJsonArguments *self);
void sts_json_arguments_reset(StsJsonArguments *self);

/* The tokens of the value of "args", as in sts-json-event.h. */
void sts_json_arguments_add_key(StsJsonArguments *self, StsText key);
void sts_json_arguments_add_value(StsJsonArguments *self, StsText text, gboolean is_string);
void sts_json_arguments_open(StsJsonArguments *self, char bracket);
void sts_json_arguments_close(StsJsonArguments *self, char bracket);

StsStringId sts_json_arguments_get_text(const StsJsonArguments *self, guint32 row);

/* FALSE unless the value is a number that a counter can hold, with or without quotes. */
gboolean sts_json_arguments_get_number(const StsJsonArguments *self, guint32 row, double *number);

/* The first row with that name, or STS_NO_ROW. */
guint32 sts_json_arguments_find(const StsJsonArguments *self, const char *name);

/* The first value with that name; STS_NO_STRING, a negative number or FALSE if there is none of its type. */
StsStringId sts_json_arguments_find_text(const StsJsonArguments *self, const char *name);
gint64 sts_json_arguments_find_count(const StsJsonArguments *self, const char *name);
gboolean sts_json_arguments_find_time(const StsJsonArguments *self, const char *name, StsTime *time);

/* Adds them all to the list that @packed is writing. */
void sts_json_arguments_pack(const StsJsonArguments *self, StsArguments *packed);
