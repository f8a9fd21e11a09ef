/* File operations, markers, major faults and mappings. A path is read from the open file itself, so it is
 * whole however and whenever the file was opened. */
#pragma once

#include <linux/magic.h>

#include "sts-sched.bpf.h"

enum { MAX_PATH_STEPS = 256, MAX_NAME = 256, MAX_MARKER = 1024, CONFIGFS_MAGIC = 0x62656570 };

typedef struct {
  Scratch *scratch;
  struct dentry *dentry, *root;
  struct vfsmount *mount, *root_mount;
} PathWalk;

static long step_up(__u32 index, PathWalk *walk) {
  StsRecord *head = &walk->scratch->head;
  struct dentry *dentry = walk->dentry;
  struct vfsmount *mount = walk->mount;
  bool at_root = dentry == walk->root && mount == walk->root_mount;

  if (!at_root && dentry == BPF_CORE_READ(mount, mnt_root)) {
    __u64 offset = __builtin_preserve_field_info(((struct mount *)0)->mnt, BPF_FIELD_BYTE_OFFSET);
    struct mount *whole = (void *)((char *)mount - offset), *parent = BPF_CORE_READ(whole, mnt_parent);
    walk->dentry = BPF_CORE_READ(whole, mnt_mountpoint);
    walk->mount = (void *)((char *)parent + offset);
    if (parent != whole)
      return 0;
    at_root = true;
  }
  if (at_root) {
    head->flags &= ~STS_RECORD_PATH_CUT;
    return 1;
  }
  __u64 size = head->size;
  if (size > STS_RECORD_MAX_TEXT + MAX_NAME)
    return 1;
  long length =
      bpf_probe_read_kernel_str(walk->scratch->bytes + size, MAX_NAME, BPF_CORE_READ(dentry, d_name.name));
  if (length <= 0)
    return 1;
  head->size += length;
  walk->dentry = BPF_CORE_READ(dentry, d_parent);
  return walk->dentry == dentry;
}

static __noinline int append_path(Scratch *scratch, struct file *file) {
  struct task_struct *task = bpf_get_current_task_btf();
  PathWalk walk = {scratch, BPF_CORE_READ(file, f_path.dentry), BPF_CORE_READ(task, fs, root.dentry),
                   BPF_CORE_READ(file, f_path.mnt), BPF_CORE_READ(task, fs, root.mnt)};

  scratch->head.flags |= STS_RECORD_PATH_UPWARD | STS_RECORD_PATH_CUT;
  bpf_loop(MAX_PATH_STEPS, step_up, &walk, 0);
  return 0;
}

static __always_inline struct file *find_file(unsigned int fd) {
  struct fdtable *table = bpf_get_current_task_btf()->files->fdt;
  struct file *file = NULL;

  if (fd < table->max_fds)
    bpf_probe_read_kernel(&file, sizeof file, table->fd + fd);
  return file;
}

static __always_inline bool is_trace_marker(struct file *file) {
  static const char wanted[] = "trace_marker";
  char name[sizeof wanted + 1] = "";

  bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(file, f_path.dentry, d_name.name));
  return bpf_strncmp(name, sizeof wanted, wanted) == 0;
}

/* Memory files and the like belong to no folder: each is its own parent. */
static __always_inline bool is_in_a_folder(struct file *file) {
  struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);

  return BPF_CORE_READ(dentry, d_parent) != dentry || BPF_CORE_READ(file, f_path.mnt, mnt_root) == dentry;
}

static __always_inline bool holds_files(unsigned long file_system) {
  return file_system != PROC_SUPER_MAGIC && file_system != SYSFS_MAGIC && file_system != TRACEFS_MAGIC &&
         file_system != DEBUGFS_MAGIC && file_system != CGROUP_SUPER_MAGIC &&
         file_system != CGROUP2_SUPER_MAGIC && file_system != CONFIGFS_MAGIC;
}

static __always_inline bool is_file_call(long number) {
  switch (number) {
  case __NR_read:
  case __NR_write:
  case __NR_pread64:
  case __NR_pwrite64:
  case __NR_readv:
  case __NR_writev:
  case __NR_preadv:
  case __NR_pwritev:
  case __NR_preadv2:
  case __NR_pwritev2:
  case __NR_fsync:
  case __NR_fdatasync:
  case __NR_syncfs:
  case __NR_sync_file_range:
    return true;
  default:
    return false;
  }
}

static __always_inline bool is_32_bit_call(void) {
  return bpf_get_current_task_btf()->thread_info.status & TS_COMPAT;
}

static __always_inline void output_marker(StsRecordType type, const struct pt_regs *registers) {
  Scratch *scratch = get_scratch(SCRATCH_ENTER);
  __u64 length = registers->dx;

  if (!scratch || !follow_target())
    return;
  if (length > MAX_MARKER)
    length = MAX_MARKER;
  begin_record(&scratch->head, type, sizeof scratch->head + length);
  if (bpf_probe_read_user(&scratch->head + 1, length, (void *)registers->si) == 0)
    output_scratch(scratch);
  else
    count_loss();
}

SEC("tp_btf/sys_enter") int on_call(__u64 *arguments) {
  const struct pt_regs *registers = (void *)arguments[0];
  long number = (long)arguments[1];

  if (!enabled || !is_file_call(number) || is_32_bit_call())
    return 0;
  if (number == __NR_write && (int)registers->di == marker_fd) {
    if (password != 0 && registers->dx == password)
      awaited_pid = (int)bpf_get_current_pid_tgid();
    else
      output_marker(STS_RECORD_MARKER, registers);
    return 0;
  }
  Thread *thread = follow_target();
  if (!thread)
    return 0;
  thread->in_file_call = false; /* in case the kernel withheld the last call's exit */
  struct file *file = find_file(registers->di);
  if (!file)
    return 0;
  struct inode *inode = BPF_CORE_READ(file, f_inode);
  unsigned int kind = BPF_CORE_READ(inode, i_mode) & S_IFMT;
  if (kind != S_IFREG && kind != S_IFDIR)
    return 0;
  unsigned long file_system = BPF_CORE_READ(inode, i_sb, s_magic);
  if (file_system == TRACEFS_MAGIC && number == __NR_write && is_trace_marker(file))
    output_marker(STS_RECORD_TRACE_MARKER, registers);

  Scratch *scratch = get_scratch(SCRATCH_ENTER);
  if (!scratch || !holds_files(file_system) || !is_in_a_folder(file))
    return 0;
  begin_record(&scratch->head, STS_RECORD_CALL_ENTER, sizeof scratch->number);
  scratch->number.number = number;
  append_path(scratch, file);
  thread->in_file_call = output_scratch(scratch);
  return 0;
}

static __always_inline void output_mapping(Scratch *scratch, __u64 start, __u64 length, __u64 offset,
                                           struct file *file) {
  scratch->mapping = (StsMappingRecord){.start = start, .length = length, .offset = offset};
  begin_record(&scratch->head, STS_RECORD_MAPPING, sizeof scratch->mapping);
  if (file) {
    scratch->mapping.file_size = BPF_CORE_READ(file, f_inode, i_size);
    append_path(scratch, file);
  } else if (start == (__u64)BPF_CORE_READ(bpf_get_current_task_btf(), mm, context.vdso)) {
    __builtin_memcpy(&scratch->mapping + 1, "[vdso]", sizeof "[vdso]" - 1);
    scratch->head.size += sizeof "[vdso]" - 1;
  }
  output_scratch(scratch);
}

typedef struct {
  __u64 start, end, offset, flags;
  struct file *file;
} Area;

static long copy_area(struct task_struct *task, struct vm_area_struct *vma, Area *area) {
  *area = (Area){vma->vm_start, vma->vm_end, vma->vm_pgoff * PAGE_SIZE, vma->vm_flags,
                 BPF_CORE_READ(vma, vm_file)};
  return 0;
}

static __noinline int output_mapping_at(Scratch *scratch, __u64 address) {
  Area area = {0};

  bpf_find_vma(bpf_get_current_task_btf(), address, copy_area, &area, 0);
  if (area.flags & VM_EXEC)
    output_mapping(scratch, area.start, area.end - area.start, area.offset, area.file);
  return 0;
}

SEC("tp_btf/sys_exit") int on_return(__u64 *arguments) {
  const struct pt_regs *registers = (void *)arguments[0];
  long number = (long)registers->orig_ax, result = (long)arguments[1];

  if (is_file_call(number)) {
    Thread *thread = follow_target();
    StsNumberRecord record = {.number = result};
    if (!thread || !thread->in_file_call)
      return 0;
    thread->in_file_call = false;
    begin_record(&record.head, STS_RECORD_CALL_EXIT, sizeof record);
    output(&record, sizeof record);
  } else if ((number == __NR_mmap || number == __NR_mprotect) && registers->dx & PROT_EXEC && result >= 0) {
    Scratch *scratch = get_scratch(SCRATCH_EXIT);
    if (!enabled || !scratch || is_32_bit_call() ||
        !wants_stacks_of(follow(bpf_get_current_task_btf(), false)))
      return 0;
    if (number == __NR_mprotect)
      output_mapping_at(scratch, registers->di);
    else
      output_mapping(scratch, result, registers->si, registers->r9,
                     registers->r10 & MAP_ANONYMOUS ? NULL : find_file(registers->r8));
  }
  return 0;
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
  if (!wants_stacks_of(follow(task, false)))
    return 0;
  begin_record(&scratch->head, STS_RECORD_EXEC, sizeof scratch->head);
  long length = bpf_probe_read_kernel_str(&scratch->head + 1, STS_RECORD_MAX_TEXT, program->filename);
  if (length > 0)
    scratch->head.size += length - 1;
  output_scratch(scratch);

  /* The kernel itself maps the program, its interpreter, in which it starts, and the vDSO. */
  output_mapping_at(scratch, task->mm->start_code);
  output_mapping_at(scratch, get_user_registers(task)->ip);
  output_mapping_at(scratch, (__u64)BPF_CORE_READ(task, mm, context.vdso));
  return 0;
}

/* Only at its end does a fault prove to be a major one. */
SEC("raw_tp/page_fault_user") int on_fault(__u64 *arguments) {
  Thread *thread = follow_target();

  if (thread)
    thread->fault_start = bpf_ktime_get_ns();
  return 0;
}

/* The kernel's bpf_perf_event_data. */
typedef struct {
  __u64 registers[21], sample_period, address;
} FaultContext;

SEC("perf_event") int on_major_fault(FaultContext *context) {
  Thread *thread = follow_target();
  Scratch *scratch = get_scratch(SCRATCH_FAULT);
  Area area = {0};

  if (!thread || !scratch || thread->fault_start == 0)
    return 0;
  begin_record(&scratch->head, STS_RECORD_FAULT, sizeof scratch->number);
  scratch->number.number = (__s64)thread->fault_start;
  thread->fault_start = 0;
  bpf_find_vma(bpf_get_current_task_btf(), context->address, copy_area, &area, 0);
  if (area.file && is_in_a_folder(area.file)) {
    append_path(scratch, area.file);
    output_scratch(scratch);
  }
  return 0;
}
