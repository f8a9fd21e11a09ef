/* What the BPF program, the helper and the recorder share about roots and cgroups. */
#pragma once

#include <linux/types.h>

/* Tells one root from all others that exist at the time, and is never 0. @inode is 0 for the top of a mount,
 * whose number overlayfs shows differently. */
#define STS_ROOT_ID(mount_id, inode) (((__u64)(mount_id) + 1) << 32 | (__u32)(inode))

typedef struct {
  __u64 inode;  /* of its folder; 0 for no cgroup */
  __u64 device; /* of its hierarchy, as the kernel numbers them */
} StsCgroupId;

/* What has last been recorded of a thread's place. */
typedef struct {
  __u64 root;
  __u32 n_moves;
} StsToldPlace;
