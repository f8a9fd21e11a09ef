/* Groups switches from their threads' runs. A core's rows lead all over the threads' columns, and following
 * them takes several times as long. */
#pragma once

#include "sts-grouper.h"

/* A new array of StsBranch. NULL where the runs cannot tell: unless the groups are by thread first and ask
 * only that side, and no filter looks at the other; or where missing events have left a switch without its
 * run. */
GArray *sts_group_switches_by_thread(StsGrouping grouping);
