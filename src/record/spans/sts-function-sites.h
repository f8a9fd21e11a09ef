/* Finds where a function is entered and left. A return probe would rewrite the stack, which breaks
 * exceptions, Go and unwinding. A probe inside an instruction would break the program, so nothing here is
 * guessed. */
#pragma once

#include "sts-probed-binary.h"
#include "sts-site.h"

/* Adds @roles to the site at that offset in @sites, an array of StsSite, or adds one. */
void sts_sites_add(GArray *sites, guint64 offset, guint32 roles);

/* Adds the entry of the function that starts at @address. FALSE if it takes no probe. */
gboolean sts_sites_add_entry(GArray *sites, const StsProbedBinary *binary, guint64 address, guint32 roles);

/* Adds the instruction at @address, to which a call returns. FALSE if that is not certain, or it takes no
 * probe. */
gboolean sts_sites_add_return(GArray *sites, StsProbedBinary *binary, guint64 address);

/* Adds its exits, and those of the code that it jumps to. Returns NULL, or why they cannot be known. */
const char *sts_sites_add_exits(GArray *sites, StsProbedBinary *binary, StsExtent function);
