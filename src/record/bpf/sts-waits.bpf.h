/* What a stall waits on, from its system call: as it begins, as it is ended, and as calls return. */
#pragma once

#include <asm/errno.h>
#include <linux/wait.h>

#include "sts-file-locks.bpf.h"
#include "sts-futexes.bpf.h"
#include "sts-loopback.bpf.h"
#include "sts-polls.bpf.h"
#include "sts-runtimes.bpf.h"

enum { SIGINFO_PID = 16 /* its place in siginfo_t */ };

static __always_inline bool is_receiving(long number) {
  return number == __NR_read || number == __NR_readv || number == __NR_recvfrom || number == __NR_recvmsg ||
         number == __NR_recvmmsg || number == __NR_preadv2;
}

static __always_inline bool is_sending(long number) {
  return number == __NR_write || number == __NR_writev || number == __NR_sendto || number == __NR_sendmsg ||
         number == __NR_sendmmsg || number == __NR_pwritev2 || number == __NR_sendfile;
}

static __always_inline bool is_accepting(long number) {
  return number == __NR_accept || number == __NR_accept4;
}

/* The thread's youngest child, or with @if_only its only one; else 0. */
static __always_inline __u64 find_child(__u64 task, bool if_only) {
  __u64 list = FIELD_AT(task, struct task_struct, children),
        last = (__u64)READ_AS(struct list_head, list, prev);

  if (last == list || (if_only && last != (__u64)READ_AS(struct list_head, list, next)))
    return 0;
  __u64 child = last - OFFSET_OF(struct task_struct, sibling);
  return READ_AS(struct task_struct, child, exit_state) == 0 ? child : 0;
}

__noinline int describe_child(Scratch *scratch, WaitState *state) {
  if (!scratch || !state)
    return 0;
  Inquiry *inquiry = get_inquiry(scratch);
  int pid = inquiry->arguments[0];

  scratch->wait.object = STS_OBJECT_CHILD;
  if (inquiry->number == __NR_waitid && pid == P_PIDFD) {
    describe_anonymous_file(scratch, (void *)find_file_of(inquiry->task, inquiry->arguments[1]));
    return 0;
  }
  if (inquiry->number == __NR_waitid)
    pid = pid == P_PID ? inquiry->arguments[1] : 0;
  scratch->wait.other_tid =
      adopt_task(pid > 0 ? find_task(inquiry->task, pid) : find_child(inquiry->task, true));
  return 0;
}

/* A Unix socket is not connected while it waits for room in the backlog, so only the call has the address. */
static __always_inline void inquire_connect(Scratch *scratch, struct task_struct *task, bool is_current) {
  const Inquiry *inquiry = get_inquiry(scratch);
  __u64 length = (__u32)inquiry->arguments[2] - sizeof(__u16);

  barrier_var(length);
  if (scratch->wait.object != STS_OBJECT_UNIX_SOCKET || length > UNIX_PATH_SIZE)
    return;
  read_user(&scratch->wait + 1, length, inquiry->arguments[1] + sizeof(__u16), task, is_current);
  scratch->head.size = sizeof scratch->wait + length;
}

/* Calls whose number tells all. */
static __always_inline StsWaitObject find_plain_object(long number) {
  switch (number) {
  case __NR_nanosleep:
  case __NR_clock_nanosleep:
    return STS_OBJECT_TIMER;
  case __NR_pause:
  case __NR_rt_sigsuspend:
  case __NR_rt_sigtimedwait:
    return STS_OBJECT_SIGNAL;
  case __NR_semop:
  case __NR_semtimedop:
    return STS_OBJECT_SEMAPHORE;
  case __NR_io_uring_enter:
  case __NR_io_getevents:
  case __NR_io_pgetevents:
    return STS_OBJECT_COMPLETION;
  case NR_FUTEX_WAIT:
  case NR_FUTEX_WAITV:
    return STS_OBJECT_FUTEX;
  default:
    return STS_OBJECT_NONE;
  }
}

/* Calls on one descriptor. Of a splice between two that can block, the one that it reads. */
__noinline int describe_transfer(Scratch *scratch, WaitState *state) {
  if (!scratch || !state)
    return 0;
  const Inquiry *inquiry = get_inquiry(scratch);
  long number = inquiry->number;
  bool writes = is_sending(number) || number == __NR_connect;
  int fd = inquiry->arguments[0];

  if (number == __NR_splice && is_stored_file((void *)find_file_of(inquiry->task, fd))) {
    fd = inquiry->arguments[2];
    writes = true;
  }
  if (writes || is_receiving(number) || is_accepting(number) || number == __NR_splice)
    inquire_descriptor(scratch, state, fd, writes ? EPOLLOUT : EPOLLIN);
  return 0;
}

static __always_inline void inquire_sleep(Scratch *scratch, WaitState *state, struct task_struct *task,
                                          bool is_current) {
  Inquiry *inquiry = get_inquiry(scratch);
  long number = inquiry->number;

  scratch->wait.object = find_plain_object(number);
  if (scratch->wait.object == STS_OBJECT_SIGNAL) {
    state->awaiting = AWAITS_SIGNAL;
  } else if (scratch->wait.object == STS_OBJECT_SEMAPHORE) {
    scratch->wait.address = (__u32)inquiry->arguments[0];
  } else if (number == __NR_futex) {
    inquire_futex(scratch, task, is_current);
    inquire_runtime_lock(scratch, task, is_current);
  } else if (is_poll_or_select(number)) {
    read_poll_entries(inquiry, task, is_current);
    survey_poll(scratch, state);
    describe_surveyed(scratch, state);
  } else if (number == __NR_epoll_wait || number == __NR_epoll_pwait || number == NR_EPOLL_PWAIT2) {
    survey_epoll(scratch, state);
    describe_surveyed(scratch, state);
  } else if (number == __NR_wait4 || number == __NR_waitid) {
    describe_child(scratch, state);
  } else if (is_locking(number, inquiry->arguments[1])) {
    inquire_file_lock(scratch, task, is_current);
  } else {
    describe_transfer(scratch, state);
    if (number == __NR_connect)
      inquire_connect(scratch, task, is_current);
  }
}

/* The recording's own file operations name the file, unless they are off or the call is older. */
static __always_inline void inquire_uninterruptible(Scratch *scratch, struct task_struct *task,
                                                    bool is_current) {
  Inquiry *inquiry = get_inquiry(scratch);
  long number = inquiry->number;

  if (number == __NR_vfork || number == __NR_clone || number == __NR_clone3) {
    __u64 child = find_child(inquiry->task, false);
    if (READ_AS(struct task_struct, child, vfork_done)) {
      scratch->wait.object = STS_OBJECT_CHILD;
      scratch->wait.other_tid = adopt_task(child);
      return;
    }
  }
  if (BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait))
    scratch->wait.object = STS_OBJECT_DISK;
  if ((is_current && want_syscalls) ||
      !(is_receiving(number) || is_sending(number) || number == __NR_pread64 || number == __NR_pwrite64 ||
        number == __NR_fsync || number == __NR_fdatasync))
    return;
  inquiry->file = find_file_of(inquiry->task, inquiry->arguments[0]);
  if (is_stored_file((void *)inquiry->file)) {
    scratch->wait.object = STS_OBJECT_DISK;
    append_path_of(scratch, inquiry->file);
  }
}

/* @scratch holds the record of @task's leaving its core in @state, as spell_state() gives it. */
static __always_inline void output_wait(Scratch *scratch, Thread *thread, struct task_struct *task,
                                        char state, bool is_current) {
  if (state != 'S' && state != 'D')
    return;
  thread->wait.awaiting = state == 'S' ? AWAITS_OBJECT : AWAITS_NOTHING;
  thread->wait.file = thread->wait.other_end = thread->wait.asks = 0;
  begin_wait_record(scratch, STS_RECORD_WAIT, task->pid);
  begin_inquiry(scratch, task);
  /* The registers of these tell of no call that is known here. */
  if (task->flags & (PF_KTHREAD | PF_EXITING) || is_32_bit(task) || USER_IP(get_user_registers(task)) == 0)
    get_inquiry(scratch)->number = -1;
  if (state == 'S')
    inquire_sleep(scratch, &thread->wait, task, is_current);
  else
    inquire_uninterruptible(scratch, task, is_current);
  if (scratch->wait.object != STS_OBJECT_NONE || scratch->wait.flags != 0)
    output_wait_record(scratch);
}

/* The flag that says so has moved between releases. */
static __always_inline bool has_signal(struct task_struct *task) {
  return ((task->pending.signal.sig[0] | task->signal->shared_pending.signal.sig[0]) &
          ~task->blocked.sig[0]) != 0;
}

/* @scratch holds the record of @task's being woken. A process that has ended is past closing its files, and
 * wakes only those who wait for its end. */
static __always_inline void output_wait_end(Scratch *scratch, WaitState *state, struct task_struct *task) {
  struct task_struct *running = bpf_get_current_task_btf();
  bool is_by_thread = !(scratch->head.flags & STS_RECORD_IN_INTERRUPT) && scratch->head.tid > 0;
  Awaiting awaiting = state->awaiting;

  if (awaiting == AWAITS_NOTHING)
    return;
  state->awaiting = AWAITS_NOTHING;
  state->waker = is_by_thread ? scratch->head.tid : 0;
  begin_wait_record(scratch, STS_RECORD_WAIT, task->pid);
  get_inquiry(scratch)->task = (__u64)task;
  if (is_timer_expiring()) {
    scratch->wait.flags = STS_RECORD_WAIT_TIMED_OUT;
    output_scratch(scratch);
  } else if (is_by_thread && running->exit_state != 0 && awaiting != AWAITS_OBJECT && !state->asks) {
    scratch->wait.object = STS_OBJECT_CHILD;
    scratch->wait.other_tid = state->waker;
    output_scratch(scratch);
  } else if (has_signal(task) || (is_by_thread && running->exit_state != 0)) {
    scratch->wait.flags = STS_RECORD_WAIT_UNANSWERED;
    if (state->file != 0)
      output_scratch(scratch);
  } else if (awaiting == AWAITS_EPOLL) {
    end_epoll(scratch, state);
  } else if (awaiting == AWAITS_POLL) {
    state->awaiting = AWAITS_RETURN;
  } else if (state->other_end != 0 && is_by_thread) {
    claim_end_by_waking(state);
    scratch->wait.other_tid = state->waker;
    output_scratch(scratch);
  }
  state->other_end = 0;
}

/* A program's standard streams are its own from its start, even if it never uses them. */
static __always_inline void claim_standard_streams(Scratch *scratch, Thread *thread,
                                                   struct task_struct *task) {
  get_inquiry(scratch)->task = (__u64)task;
  for (int fd = 0; fd <= LAST_STANDARD_FD; fd++)
    note_use(scratch, &thread->wait, fd, fd == 0 ? USE_HAVE : USE_HAVE_FOR_WRITING);
}

static __always_inline bool tells_of_waits(const struct pt_regs *registers, long number, long result) {
  if (is_receiving(number) || is_poll_or_select(number))
    return result > 0;
  if (is_sending(number))
    return result > 0 || result == -EAGAIN;
  if (number == __NR_wait4 || number == __NR_waitid || number == __NR_pipe || number == __NR_pipe2 ||
      number == __NR_socketpair)
    return result == 0;
  if (number == __NR_connect)
    return result == 0 || result == -EINPROGRESS;
  if (is_accepting(number))
    return result >= 0;
  return is_locking(number, CALL_ARGUMENT(registers, 1)) &&
         (result == 0 || result == -EAGAIN || result == -EACCES);
}

static __always_inline void note_new_pair(Scratch *scratch, WaitState *state, __u64 address) {
  int fds[2];

  if (bpf_probe_read_user(fds, sizeof fds, (void *)address) != 0)
    return;
  note_use(scratch, state, fds[0], USE_HAVE);
  note_use(scratch, state, fds[1], USE_HAVE_FOR_WRITING);
}

/* With WNOHANG, waitid() succeeds without naming a child. */
static __always_inline bool has_found_child(const Inquiry *inquiry) {
  int pid = 0;

  return inquiry->number == __NR_waitid &&
         (bpf_probe_read_user(&pid, sizeof pid, (void *)(inquiry->arguments[2] + SIGINFO_PID)) != 0 ||
          pid != 0);
}

static __always_inline void leave_waiting_call(Scratch *scratch, WaitState *state, long result) {
  struct task_struct *task = bpf_get_current_task_btf();
  const Inquiry *inquiry = get_inquiry(scratch);
  long number = inquiry->number;

  if (is_poll_or_select(number) && state->awaiting != AWAITS_RETURN)
    return;
  state->awaiting = AWAITS_NOTHING;
  begin_record(&scratch->head, STS_RECORD_REFUSAL, 0);
  begin_wait_record(scratch, is_poll_or_select(number) ? STS_RECORD_WAIT_OUTCOME : STS_RECORD_REFUSAL,
                    task->pid);
  if (is_poll_or_select(number)) {
    leave_poll(scratch, state, task);
  } else if (number == __NR_wait4 || number == __NR_waitid) {
    if (has_found_child(inquiry))
      return;
    describe_child(scratch, state);
    output_scratch(scratch);
  } else if (result != 0) {
    inquire_file_lock(scratch, task, true);
    output_scratch(scratch);
  } else {
    note_locker(task, inquiry->arguments[0]);
  }
}

static __always_inline void note_return(const struct pt_regs *registers, long number, long result) {
  struct task_struct *task = bpf_get_current_task_btf();

  if (!tells_of_waits(registers, number, result) || is_32_bit(task))
    return;
  Thread *thread = follow(task, false);
  if (!wants_stacks_of(thread))
    return;
  Scratch *scratch = get_scratch(SCRATCH_EXIT);
  if (!scratch)
    return;
  begin_inquiry(scratch, task);
  const __u64 *arguments = get_inquiry(scratch)->arguments;
  if (is_receiving(number))
    note_use(scratch, &thread->wait, arguments[0], USE_READ);
  else if (is_sending(number))
    note_use(scratch, &thread->wait, arguments[0], result > 0 ? USE_WRITE : USE_OVERFILL);
  else if (is_accepting(number))
    note_use(scratch, &thread->wait, result, USE_ACCEPT);
  else if (number == __NR_connect)
    note_use(scratch, &thread->wait, arguments[0], USE_CONNECT);
  else if (number == __NR_pipe || number == __NR_pipe2 || number == __NR_socketpair)
    note_new_pair(scratch, &thread->wait, number == __NR_socketpair ? arguments[3] : arguments[0]);
  else
    leave_waiting_call(scratch, &thread->wait, result);
}
