/* Finds functions by the names that people write: no parameters, and no more scopes than it takes. */
#pragma once

#include "sts-probed-binary.h"

typedef struct {
  StsProbedBinary *binary; /* borrowed */
  StsExtent extent;
} StsFunction;

/* The overloads, instances and clones of @name in the first of @files that has it, as an array of
 * StsFunction. It is empty if none has. A name that fits in several scopes is an error. */
GArray *sts_function_names_find(const GPtrArray *files, const char *name, GError **error);

/* Adds the names of all functions of @binary to the set @names. */
void sts_function_names_list(StsProbedBinary *binary, GHashTable *names);

/* A list, for a message, of the few in the set @names that are most like @name; NULL if none is near. */
char *sts_function_names_suggest(GHashTable *names, const char *name);
