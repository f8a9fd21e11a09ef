/* Reads the kernel's memory. Since Linux 6.2, a number can be read by a plain load, whose faults the kernel
 * catches. That saves a helper's call, of which a wait would take dozens. */
#pragma once

#include "sts-kernel-types.h"

enum special_kfunc_type { KF_bpf_rdonly_cast };

extern void *bpf_rdonly_cast(const void *address, __u32 type) __ksym __weak;

/* What cannot be read is zeroed. Any struct that starts with a number lets the verifier take a load for one.
 */
static __always_inline long read_kernel(void *to, __u32 size, const void *from) {
  if (!__builtin_constant_p(size) || size > sizeof(__u64) || (size & (size - 1)) != 0)
    return bpf_probe_read_kernel(to, size, from);
  __u64 value = 0;
  if (bpf_core_enum_value_exists(enum special_kfunc_type, KF_bpf_rdonly_cast)) {
    const void *cast = bpf_rdonly_cast(from, bpf_core_type_id_kernel(struct timespec64));
    value = size == 1   ? *(__u8 *)cast
            : size == 2 ? *(__u16 *)cast
            : size == 4 ? *(__u32 *)cast
                        : *(__u64 *)cast;
  } else {
    __u64 copy = 0;
    bpf_probe_read_kernel(&copy, size, from);
    value = copy;
  }
  __builtin_memcpy(to, &value, size);
  return 0;
}

/* BPF_CORE_READ() is built on this. */
#undef bpf_core_read
#define bpf_core_read(to, size, from) \
  read_kernel(to, size, (const void *)__builtin_preserve_access_index(from))

static __always_inline __u64 read_pointer(__u64 address) {
  __u64 value;

  read_kernel(&value, sizeof value, (void *)address);
  return value;
}

/* A global function takes the kernel's addresses only as numbers. */
static __always_inline __u64 get_address_of(const void *pointer) {
  __u64 address;

  bpf_probe_read_kernel(&address, sizeof address, &pointer);
  return address;
}

/* Another thread's memory can be read only by a program that may sleep. What cannot be read is zeroed. */
static __always_inline bool read_user(void *to, __u32 size, __u64 from, struct task_struct *task,
                                      bool is_current) {
  return (is_current ? bpf_probe_read_user(to, size, (void *)from)
                     : bpf_copy_from_user_task(to, size, (void *)from, task, 0)) == 0;
}
