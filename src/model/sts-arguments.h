/* The arguments of all items, as lists of names and values packed into one run of bytes. Most values
 * are counters that never repeat, which would cost the string pool ten times as much. */
#pragma once

#include "sts-strings.h"

typedef guint32 StsArgumentsId;

#define STS_NO_ARGUMENTS 0

typedef struct {
  char *bytes;          /* followed by a 0 while lists are being written */
  gsize size, capacity; /* the capacity is 0 if the bytes are borrowed */
  gsize list_start;     /* of the list that is being written */
  guint64 *recents;     /* lists with their hashes, so that one that repeats is stored once */
  guint64 n_unique;     /* lists since the last that repeated */
} StsArguments;

typedef struct {
  const char *name; /* owned by the capture; "outer.inner[2]" for a nested value */
  char *value;
} StsArgument;

void sts_arguments_init(StsArguments *self);
void sts_arguments_clear(StsArguments *self);

/* Makes it the finished lists in @bytes, which must outlive it. */
void sts_arguments_borrow(StsArguments *self, const char *bytes, gsize size);

/* These add to the list that is being written. sts_arguments_add_digits() is for other numbers. */
void sts_arguments_add_text(StsArguments *self, StsStringId name, StsStringId value);
void sts_arguments_add_integer(StsArguments *self, StsStringId name, gint64 value);
void sts_arguments_add_digits(StsArguments *self, StsStringId name, const char *ascii, gsize length);
void sts_arguments_add_list(StsArguments *self, StsArgumentsId list);

/* Adds a list of @other, whose strings @translate turns into those of @self. Returns its size in bytes. */
gsize sts_arguments_add_foreign_list(StsArguments *self, const StsArguments *other, StsArgumentsId list,
                                     StsStringId (*translate)(StsStringId id, gpointer data), gpointer data);

/* Ends that list. STS_NO_ARGUMENTS if it is empty, or if there are 4 GB of lists already. */
StsArgumentsId sts_arguments_end_list(StsArguments *self);
void sts_arguments_drop_list(StsArguments *self);

/* Gives back the room that was reserved for further lists. */
void sts_arguments_trim(StsArguments *self);

/* An array of StsArgument. A name that comes twice keeps its first place and its last value. */
GArray *sts_arguments_unpack(const StsArguments *self, const StsStrings *strings, StsArgumentsId list);
