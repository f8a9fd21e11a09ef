/* The processes whose runtimes the recorder has recognised, and what each runtime's part works with. */
#pragma once

#include "sts-inquiry.bpf.h"
#include "sts-runtime-process.h"

/* Until this is set, a program pays for nothing here but a look at it. */
volatile bool has_runtimes;

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 4096);
  __type(key, int);
  __type(value, StsRuntimeProcess);
} runtime_processes SEC(".maps");

/* By inode: whether a binary that has been mapped is known to hold a runtime. */
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 4096);
  __type(key, __u64);
  __type(value, bool);
} seen_binaries SEC(".maps");

static __always_inline const StsRuntimeProcess *find_runtime(int pid) {
  return has_runtimes ? bpf_map_lookup_elem(&runtime_processes, &pid) : NULL;
}

static __always_inline void inherit_runtime(int parent_pid, int child_pid) {
  const StsRuntimeProcess *parent = find_runtime(parent_pid);

  if (!parent || bpf_map_update_elem(&runtime_processes, &child_pid, parent, BPF_ANY) != 0)
    return;
  StsRuntimeProcess *child = bpf_map_lookup_elem(&runtime_processes, &child_pid);
  if (child)
    child->life = bpf_ktime_get_ns();
}

static __always_inline void forget_runtime(int pid) {
  if (has_runtimes)
    bpf_map_delete_elem(&runtime_processes, &pid);
}

/* The recorder must hear of such a mapping before the runtime has started. */
static __always_inline bool may_hold_runtime(__u64 inode) {
  const bool *holds_one = bpf_map_lookup_elem(&seen_binaries, &inode);

  return holds_one ? *holds_one
                   : bpf_map_update_elem(&seen_binaries, &inode, &(bool){false}, BPF_NOEXIST) == 0;
}
