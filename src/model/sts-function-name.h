/* Functions' names, as their authors wrote them. */
#pragma once

#include <glib.h>

/* The length of @name without what a compiler adds to a copy or a part of a function: ".constprop.0",
 * ".cold", " [clone .isra.0]". The dots of Go's and Java's names stay. */
gsize sts_function_name_trim_clones(const char *name);

/* The same, and without a C++ function's parameters. */
gsize sts_function_name_trim_signature(const char *name);
