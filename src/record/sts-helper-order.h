/* What the recorder writes to the helper's standard input. For a command, it starts with the 64 bits of
 * the handshake token, which other users could read among the arguments. Each order starts with a byte for
 * its kind. */
#pragma once

#include "sts-file-stamp.h"
#include "sts-runtime-records.h"
#include "sts-site.h"

typedef enum {
  STS_ORDER_AWAIT_SURVIVORS, /* stop once the target and all its descendants have ended */
  STS_ORDER_PROBE,         /* followed by an StsProbeOrder and its sites; it carries the file's descriptor */
  STS_ORDER_PROBE_TARGETS, /* place the plans that name no process in all; a byte comes back when that is done
                            */
  STS_ORDER_RUNTIME,       /* followed by an StsRuntimeOrder */
  STS_ORDER_GO_ON,         /* after STS_RECORD_PAUSE */
} StsOrderKind;

typedef struct {
  __s32 pid;
  __u32 reserved;
  __u64 inode; /* of the binary that holds it */
  StsRuntimePlan plan;
} StsRuntimeOrder;

typedef struct {
  __u32 plan, n_sites;
  __s32 pid; /* or 0 */
  __u32 reserved;
  StsFileStamp stamp; /* of the file, as the sites were found in it */
} StsProbeOrder;
