/* The packets whose data is not shown. */
#pragma once

#include "sts-importer.h"
#include "sts-packets.h"

/* Counts a packet that has no event to show by its name, unless it only describes the trace or other packets.
 */
void sts_pass_over_packet(StsImporter *importer, const StsMessage *packet);
