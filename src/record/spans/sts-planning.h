/* Makes plans, from what the user names and for the functions that the recorder knows. @plans holds StsPlan.
 */
#pragma once

#include "sts-plan.h"

/* @wish is [LIBRARY:]FUNCTION or, unless it is for frames, PROVIDER:NAME. @files are the program's binaries,
 * to which a library that is found elsewhere is added. */
gboolean sts_plan_wish(GPtrArray *plans, GPtrArray *files, const char *wish, gboolean for_frames,
                       const char *folder, GError **error);

/* For those functions of that kind that @binary has. */
void sts_plan_known(GPtrArray *plans, StsProbedBinary *binary, StsPlanKind kind);

/* For the present call at @offset. */
void sts_plan_present_call(GPtrArray *plans, StsProbedBinary *binary, guint64 offset);

/* For the place at @offset, to which a function of @served returns. */
void sts_plan_return(GPtrArray *plans, StsProbedBinary *binary, guint64 offset, StsPlan *served);

/* For a program that is yet to start. Takes @plan, and returns it, or a gate that it must wait behind. */
StsPlan *sts_plan_gate_if_needed(StsPlan *plan);
