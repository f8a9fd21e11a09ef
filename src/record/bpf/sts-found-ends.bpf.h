/* The pipes and sockets that are older than the recording. A stuck program never uses its end again, so an
 * iterator visits each. */
#pragma once

#include "sts-ends.bpf.h"

/* Of several processes that share an end, one that has it as a standard stream is the likeliest to use it. */
SEC("iter/task_file") int find_end(struct bpf_iter__task_file *context) {
  struct task_struct *task = context->task;
  Scratch *scratch = get_scratch(SCRATCH_FOUND);
  int fd = context->fd;

  if (!task || !scratch || !is_target_process(task->tgid))
    return 0;
  __u64 file = find_file_of((__u64)task, fd);
  if (!identify_stream(scratch, file, READ_AS(struct file, file, f_mode) & FMODE_WRITE))
    return 0;
  const Stream *stream = &get_inquiry(scratch)->stream;
  End *end = get_own_end(stream);
  if (end && (end->user == 0 || fd <= LAST_STANDARD_FD))
    claim_end(end, stream, task->pid, fd);
  return 0;
}
