/* Mappings of code, and major faults. */
#pragma once

#include "sts-areas.bpf.h"
#include "sts-sched.bpf.h"

enum { MAX_AREAS = 4096, NANOSECONDS = 1000000000 };

/* Unix time, in nanoseconds. A binary that is newer may be a temporary one. */
const volatile __s64 fresh_since;

__u64 n_unplaced_faults;

/* The fresh binaries that have been mapped, by inode and time. */
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 1024);
  __type(key, __u64);
  __type(value, bool);
} fresh_binaries SEC(".maps");

static __always_inline __s64 find_modified_time(struct inode *inode) {
  struct inode___6_1 *oldest = (void *)inode;
  struct inode___6_7 *older = (void *)inode;

  if (bpf_core_field_exists(oldest->i_mtime))
    return BPF_CORE_READ(oldest, i_mtime.tv_sec) * NANOSECONDS + BPF_CORE_READ(oldest, i_mtime.tv_nsec);
  if (bpf_core_field_exists(older->__i_mtime))
    return BPF_CORE_READ(older, __i_mtime.tv_sec) * NANOSECONDS + BPF_CORE_READ(older, __i_mtime.tv_nsec);
  return BPF_CORE_READ(inode, i_mtime_sec) * NANOSECONDS + BPF_CORE_READ(inode, i_mtime_nsec);
}

/* The recorder must get hold of a temporary binary before it goes, so the helper is woken for each, once. */
static __always_inline void output_file_mapping(Scratch *scratch, __u64 task, struct file *file) {
  StsFileMappingRecord *record = &scratch->file_mapping;
  struct inode *inode = BPF_CORE_READ(file, f_inode);

  record->mapping.file_size = BPF_CORE_READ(inode, i_size);
  record->mapping.inode = BPF_CORE_READ(inode, i_ino);
  record->modified_at = find_modified_time(inode);
  begin_record_of(task, &scratch->head, STS_RECORD_FILE_MAPPING, sizeof *record);
  append_path_from(scratch, (__u64)find_mapped_path(file), task);
  __u64 key = record->mapping.inode * multiplier(0) + record->modified_at;
  bool is_urgent = record->modified_at >= fresh_since &&
                   bpf_map_update_elem(&fresh_binaries, &key, &(bool){true}, BPF_NOEXIST) == 0;
  is_urgent |= may_hold_runtime(record->mapping.inode);
  output_with_flags(scratch, scratch->head.size & (STS_RECORD_MAX_SIZE - 1),
                    is_urgent ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

static __noinline int output_mapping(Scratch *scratch, __u64 task, const Area *area) {
  if (area->file)
    output_source(scratch, task, (__u64)area->file);
  scratch->mapping =
      (StsMappingRecord){.start = area->start, .length = area->end - area->start, .offset = area->offset};
  if (area->file) {
    output_file_mapping(scratch, task, area->file);
    return 0;
  }
  begin_record_of(task, &scratch->head, STS_RECORD_MAPPING, sizeof scratch->mapping);
  if (area->start == (__u64)READ_AS(struct task_struct, task, mm, context.vdso)) {
    __builtin_memcpy(&scratch->mapping + 1, "[vdso]", sizeof "[vdso]" - 1);
    scratch->head.size += sizeof "[vdso]" - 1;
  }
  output_scratch(scratch);
  return 0;
}

typedef struct {
  Scratch *scratch;
  __u64 task, address, end;
} AreaWalk;

static long output_next_area(__u32 index, AreaWalk *walk) {
  Area area = {0};

  if (find_area_of(walk->task, walk->address, &area) && area.flags & VM_EXEC)
    output_mapping(walk->scratch, walk->task, &area);
  walk->address = area.end;
  return area.end == 0 || area.end >= walk->end;
}

static __always_inline void output_mappings_in(Scratch *scratch, struct task_struct *task, __u64 start,
                                               __u64 end) {
  Thread *thread = follow(task, false);

  if (thread)
    check_place(scratch, thread, task);
  bpf_loop(MAX_AREAS, output_next_area, &(AreaWalk){scratch, get_address_of(task), start, end}, 0);
}

static __always_inline bool may_map_code(long number, const struct pt_regs *registers) {
  if (number == __NR_mmap || number == __NR_mprotect || number == __NR_pkey_mprotect)
    return CALL_ARGUMENT(registers, 2) & PROT_EXEC;
  return number == __NR_mremap;
}

static __always_inline void leave_mapping_call(Scratch *scratch, const struct pt_regs *registers,
                                               long result) {
  long number = CALL_NUMBER(registers);
  __u64 start = number == __NR_mmap || number == __NR_mremap ? result : CALL_ARGUMENT(registers, 0);
  __u64 length = CALL_ARGUMENT(registers, 1), new_length = CALL_ARGUMENT(registers, 2);

  output_mappings_in(scratch, bpf_get_current_task_btf(), start,
                     start + (number == __NR_mremap ? new_length : length));
}

SEC("tp_btf/sched_process_exec") int on_exec(__u64 *arguments) {
  struct task_struct *task = bpf_get_current_task_btf();
  const struct linux_binprm *program = (void *)arguments[2];
  Scratch *scratch = get_scratch(SCRATCH_EXEC);

  if (!enabled || !scratch)
    return 0;
  /* Any other thread that calls exec takes the main thread's id. */
  if ((int)arguments[1] != task->pid) {
    forget_thread((int)arguments[1]);
    forget_thread(task->pid);
  }
  welcome_if_awaited(task);
  forget_runtime(task->tgid);
  Thread *thread = follow(task, false);
  if (!wants_stacks_of(thread))
    return 0;
  thread->last_fault = (LastFault){0};
  claim_standard_streams(scratch, thread, task);
  begin_record(&scratch->head, STS_RECORD_EXEC, sizeof scratch->head);
  long length = bpf_probe_read_kernel_str(&scratch->head + 1, STS_RECORD_MAX_TEXT, program->filename);
  if (length > 0)
    scratch->head.size += length - 1;
  output_scratch(scratch);

  /* The kernel itself maps the program, its interpreter and the vDSO. */
  output_mappings_in(scratch, task, 0, ~(__u64)0);
  return 0;
}

/* Code is paged in before it runs, though not always by its own instructions: a fault brings in the pages
 * around it too. Most faults are in the same area as the last, and need no search. */
static __always_inline void find_code_by_fault(LastFault *last, struct task_struct *task, __u64 address) {
  __u64 n_code_pages = task->mm->exec_vm;
  Area area = {0};

  if ((last->start <= address && address < last->end && last->n_code_pages == n_code_pages) ||
      !find_area(address, &area))
    return;
  __u64 code = area.flags & VM_EXEC ? area.start * multiplier(0) + area.end * multiplier(1) +
                                          READ_AS(struct file, area.file, f_inode, i_ino)
                                    : last->code;
  bool is_news = code != last->code;
  *last = (LastFault){area.start, area.end, n_code_pages, code};
  Scratch *scratch = get_scratch(SCRATCH_FAULT);
  if (is_news && scratch)
    output_mappings_in(scratch, task, address, address + 1);
}

SEC(FAULT_SECTION) int on_fault(void *context) {
  struct task_struct *task = bpf_get_current_task_btf();
  Thread *thread = wants_doings_of(task) ? follow(task, false) : NULL;

  if (!thread)
    return 0;
  if (!want_syscalls)
    find_code_by_fault(&thread->last_fault, task, FAULT_ADDRESS(context));
  /* Only at its end does a fault prove to be a major one. */
  if (thread->is_target)
    thread->fault_start = bpf_ktime_get_ns();
  return 0;
}

SEC("perf_event") int on_major_fault(FaultContext *context) {
  Thread *thread = follow_target();
  Scratch *scratch = get_scratch(SCRATCH_FAULT);
  Area area = {0};

  if (!thread || !scratch || thread->fault_start == 0)
    return 0;
  begin_record(&scratch->head, STS_RECORD_FAULT, sizeof scratch->number);
  scratch->number.number = (__s64)thread->fault_start;
  thread->fault_start = 0;
  if (!find_area(context->address, &area)) {
    __sync_fetch_and_add(&n_unplaced_faults, 1);
  } else if (area.file && is_in_a_folder(area.file)) {
    append_path(scratch, find_mapped_path(area.file));
    output_scratch(scratch);
  }
  return 0;
}
