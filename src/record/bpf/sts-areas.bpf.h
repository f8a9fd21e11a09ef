/* Finds a process's memory areas in the kernel's maple tree. bpf_find_vma() would give up whenever another
 * thread maps memory, and cannot tell where the next area begins. */
#pragma once

#include "sts-output.bpf.h"

/* A pointer to a node has the node's type in its low bits. */
enum { NODE_MASK = 0xff, NODE_TYPE_SHIFT = 3, NODE_LEAF = 1, NODE_WITH_GAPS = 3 };
enum { MAX_TREE_STEPS = 256, MAX_SEARCHES = 3 };

/* Slot N of a node holds the addresses up to pivot N, and the last slot all that is left. */
typedef struct {
  __u64 address, last;
  __u64 slot, pivot, pivots_end; /* places in the node */
  __u64 found;
  bool is_leaf;
} TreeSearch;

#define FIELD_AT(node, Type, field) \
  ((node) + __builtin_preserve_field_info(((Type *)0)->field, BPF_FIELD_BYTE_OFFSET))

static __always_inline void enter_node(TreeSearch *search, __u64 pointer) {
  __u64 node = pointer & ~(__u64)NODE_MASK, type = (pointer & NODE_MASK) >> NODE_TYPE_SHIFT & 0xf;
  __u64 plain = FIELD_AT(node, struct maple_range_64, slot),
        with_gaps = FIELD_AT(node, struct maple_arange_64, slot);

  barrier_var(plain); /* or the compiler would choose between two relocations, which libbpf cannot apply */
  barrier_var(with_gaps);
  search->pivot = FIELD_AT(node, struct maple_range_64, pivot);
  search->slot = search->pivots_end = type == NODE_WITH_GAPS ? with_gaps : plain;
  search->is_leaf = type == NODE_LEAF;
}

static long try_slot(__u32 index, TreeSearch *search) {
  __u64 last = 0, entry = 0;

  if (search->pivot < search->pivots_end)
    last = read_pointer(search->pivot);
  if (last != 0 && last < search->address) {
    search->pivot += sizeof last;
    search->slot += sizeof entry;
    return 0;
  }
  if (last != 0)
    search->last = last;
  entry = read_pointer(search->slot);
  if (search->is_leaf || entry == 0) {
    search->found = entry;
    return 1;
  }
  enter_node(search, entry);
  return 0;
}

/* Tagged for the same reason as Scratch. */
typedef struct Area {
  __u64 start, end, offset, flags;
  struct file *file;
} Area;

/* @task's area at @address. Without one, it returns false, and @area has only the gap's end,
 * which is 0 for the last gap. No lock is held, so what is found is checked, and looked for again.
 * It is global, so that the verifier checks it once, and for any address: that of Linux 6.1 follows a loop's
 * first turn only, and would remove what a constant address does not reach in it. */
__noinline int find_area_of(__u64 task, __u64 address, Area *area) {
  struct mm_struct *memory = BPF_CORE_READ((struct task_struct *)task, mm);
  TreeSearch search = {0};

  if (!area)
    return false;
  for (int i = 0; i < MAX_SEARCHES; i++) {
    search = (TreeSearch){address, ~(__u64)0};
    enter_node(&search, (__u64)BPF_CORE_READ(memory, mm_mt.ma_root));
    bpf_loop(MAX_TREE_STEPS, try_slot, &search, 0);
    struct vm_area_struct *vma = (void *)search.found;
    area->start = BPF_CORE_READ(vma, vm_start);
    area->end = BPF_CORE_READ(vma, vm_end);
    area->offset = BPF_CORE_READ(vma, vm_pgoff) * page_size;
    area->flags = BPF_CORE_READ(vma, vm_flags);
    area->file = BPF_CORE_READ(vma, vm_file);
    if (area->start <= address && address < area->end && BPF_CORE_READ(vma, vm_mm) == memory)
      return true;
  }
  *area = (Area){.end = search.last + 1};
  return false;
}

static __always_inline bool find_area(__u64 address, Area *area) {
  return find_area_of(bpf_get_current_task(), address, area);
}
