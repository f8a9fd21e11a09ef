/* A column for a comparison's table: a bar to the right for a rise, and to the left for a fall. It is hollow
 * where the change is within the spread. */
#pragma once

#include "sts-table-cells.h"

extern const StsExtraColumn sts_change_bars;
