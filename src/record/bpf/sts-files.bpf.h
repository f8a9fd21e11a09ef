/* System calls: file operations and markers, and the way to those that other headers record. */
#pragma once

#include "sts-async.bpf.h"
#include "sts-mappings.bpf.h"

enum { MAX_MARKER = 1024 };

static __always_inline bool is_trace_marker(struct file *file) {
  static const char wanted[] = "trace_marker";
  char name[sizeof wanted + 1] = "";

  bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(file, f_path.dentry, d_name.name));
  return BPF_CORE_READ(file, f_inode, i_sb, s_magic) == TRACEFS_MAGIC &&
         bpf_strncmp(name, sizeof wanted, wanted) == 0;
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
  case __NR_msync:
  case __NR_copy_file_range:
  case __NR_sendfile:
  case __NR_splice:
    return true;
  default:
    return false;
  }
}

static __always_inline bool is_32_bit_call(void) {
  return is_32_bit(bpf_get_current_task_btf());
}

static __always_inline void output_marker(Scratch *scratch, StsRecordType type,
                                          const struct pt_regs *registers) {
  __u64 length = CALL_ARGUMENT(registers, 2);

  begin_record(&scratch->head, type, sizeof scratch->head);
  barrier_var(length); /* Linux 6.1 loses the bounds of what waits on the stack for a call */
  if (length > MAX_MARKER)
    length = MAX_MARKER;
  scratch->head.size += length;
  if (bpf_probe_read_user(&scratch->head + 1, length, (void *)CALL_ARGUMENT(registers, 1)) == 0)
    output_scratch(scratch);
  else
    count_loss();
}

/* @path can be NULL. */
static __noinline bool output_call(Scratch *scratch, StsRecordType type, long number,
                                   const struct path *path) {
  begin_record(&scratch->head, type, sizeof scratch->number);
  scratch->number.number = number;
  if (path)
    append_path(scratch, path);
  return output_scratch(scratch);
}

/* These three return whether they have recorded an entry. */
static __always_inline bool enter_copy(Scratch *scratch, long number, unsigned int from_fd,
                                       unsigned int to_fd) {
  struct file *from = find_file(from_fd), *to = find_file(to_fd);
  bool reads = is_stored_file(from), writes = is_stored_file(to);

  if ((!reads && !writes) ||
      !output_call(scratch, STS_RECORD_CALL_ENTER, number, reads ? &from->f_path : NULL))
    return false;
  if (writes)
    output_call(scratch, STS_RECORD_CALL_TARGET, number, &to->f_path);
  return true;
}

/* No other kind of msync writes anything. */
static __always_inline bool enter_msync(Scratch *scratch, const struct pt_regs *registers) {
  Area area = {0};

  return CALL_ARGUMENT(registers, 2) & MS_SYNC && find_area(CALL_ARGUMENT(registers, 0), &area) &&
         area.flags & VM_SHARED && is_stored_file(area.file) &&
         output_call(scratch, STS_RECORD_CALL_ENTER, __NR_msync, find_mapped_path(area.file));
}

static __always_inline bool enter_file_call(Scratch *scratch, long number, const struct pt_regs *registers) {
  unsigned int first = CALL_ARGUMENT(registers, 0), second = CALL_ARGUMENT(registers, 1),
               third = CALL_ARGUMENT(registers, 2);

  if (number == __NR_msync)
    return enter_msync(scratch, registers);
  if (number == __NR_sendfile)
    return enter_copy(scratch, number, second, first);
  if (number == __NR_copy_file_range || number == __NR_splice)
    return enter_copy(scratch, number, first, third);
  struct file *file = find_file(first);
  if (is_stored_file(file))
    return output_call(scratch, STS_RECORD_CALL_ENTER, number, &file->f_path);
  if (number == __NR_write && is_trace_marker(file))
    output_marker(scratch, STS_RECORD_TRACE_MARKER, registers);
  return false;
}

static __always_inline bool is_on_stream(long number, const struct pt_regs *registers) {
  if (number == __NR_sendfile || !(is_receiving(number) || is_sending(number)))
    return false;
  struct file *file = find_file(CALL_ARGUMENT(registers, 0));
  unsigned int kind = BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT;
  return kind == S_IFSOCK || kind == S_IFIFO;
}

/* Every system call of the machine comes here and to on_return(), so each first turns away all that it can
 * without calling a helper. */
SEC("tp_btf/sys_enter") int on_call(__u64 *arguments) {
  const struct pt_regs *registers = (void *)arguments[0];
  long number = (long)arguments[1];

  if (!is_target_process(bpf_get_current_task_btf()->tgid) ||
      !(is_file_call(number) || number == __NR_io_submit) || is_32_bit_call())
    return 0;
  bool is_marker = number == __NR_write && (int)CALL_ARGUMENT(registers, 0) == marker_fd;
  if (!is_marker && is_on_stream(number, registers))
    return 0;
  Thread *thread = follow_target();
  if (!thread)
    return 0;
  Scratch *scratch = get_scratch(SCRATCH_ENTER);
  if (!scratch)
    return 0;
  if (is_marker)
    output_marker(scratch, STS_RECORD_MARKER, registers);
  else if (number == __NR_io_submit)
    enter_aio_submit(scratch, registers);
  else
    thread->in_file_call = enter_file_call(scratch, number, registers);
  return 0;
}

static __always_inline void leave_file_call(long result) {
  Thread *thread = follow_target();
  StsNumberRecord record = {.number = result};

  if (!thread || !thread->in_file_call)
    return;
  thread->in_file_call = false;
  begin_record(&record.head, STS_RECORD_CALL_EXIT, sizeof record);
  output(&record, sizeof record);
}

SEC("tp_btf/sys_exit") int on_return(__u64 *arguments) {
  const struct pt_regs *registers = (void *)arguments[0];
  long number = CALL_NUMBER(registers), result = (long)arguments[1];

  if (!wants_doings_of(bpf_get_current_task_btf()))
    return 0;
  bool sends = is_sending(number) && number != __NR_sendfile && result > 0;
  if ((sends || is_receiving(number)) && is_settled_use(CALL_ARGUMENT(registers, 0), sends))
    return 0;
  note_return(registers, number, result);
  if (is_file_call(number)) {
    leave_file_call(result);
    return 0;
  }
  bool is_aio = number == __NR_io_submit || number == __NR_io_getevents || number == __NR_io_pgetevents;
  if (!(is_aio || (result >= 0 && may_map_code(number, registers))) || is_32_bit_call())
    return 0;
  Thread *thread = follow(bpf_get_current_task_btf(), false);
  if (!wants_stacks_of(thread))
    return 0;
  Scratch *scratch = get_scratch(SCRATCH_EXIT);
  if (!scratch)
    return 0;
  if (!is_aio)
    leave_mapping_call(scratch, registers, result);
  else if (thread->is_target && number == __NR_io_submit)
    leave_aio_submit(scratch, registers, result);
  else if (thread->is_target)
    leave_aio_collect(scratch, registers, result);
  return 0;
}
