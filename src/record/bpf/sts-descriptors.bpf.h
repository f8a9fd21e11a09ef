/* What a descriptor is that a thread waits on. */
#pragma once

#include "sts-ends.bpf.h"

enum {
  UNIX_PATH_SIZE = 108,
  FIRST_TTY_MAJOR = 4,
  LAST_TTY_MAJOR = 5,
  FIRST_PTY_MAJOR = 136,
  LAST_PTY_MAJOR = 143
};

/* Of a path in the abstract namespace, which starts with a 0, the length tells the end. */
static __always_inline void append_unix_address(Scratch *scratch, const Stream *stream) {
  __u64 owner = stream->connected ? stream->other_key : stream->sock;
  struct unix_address *address = READ_AS(struct unix_sock, owner, addr);
  __u64 length = BPF_CORE_READ(address, len) - sizeof(__u16);

  barrier_var(length);
  if (length <= UNIX_PATH_SIZE &&
      bpf_probe_read_kernel(&scratch->wait + 1, length,
                            (char *)FIELD_AT((__u64)address, struct unix_address, name) + sizeof(__u16)) == 0)
    scratch->head.size += length;
}

static __always_inline void append_inet_addresses(Scratch *scratch, const Stream *stream) {
  struct sock_common *common = (void *)stream->sock;
  StsInetAddresses *addresses = (void *)(&scratch->wait + 1);

  *addresses = (StsInetAddresses){.own_port = BPF_CORE_READ(common, skc_num),
                                  .peer_port = __builtin_bswap16(BPF_CORE_READ(common, skc_dport))};
  scratch->head.size += sizeof *addresses;
  if (bpf_core_field_exists(common->skc_v6_daddr) && BPF_CORE_READ(common, skc_family) == AF_INET6) {
    bpf_core_read(addresses->own, sizeof addresses->own, &common->skc_v6_rcv_saddr);
    bpf_core_read(addresses->peer, sizeof addresses->peer, &common->skc_v6_daddr);
    return;
  }
  addresses->own[2] = addresses->peer[2] = __builtin_bswap32(0xffff);
  addresses->own[3] = BPF_CORE_READ(common, skc_rcv_saddr);
  addresses->peer[3] = BPF_CORE_READ(common, skc_daddr);
}

static __always_inline void describe_stream(Scratch *scratch, WaitState *state) {
  const Stream *stream = &get_inquiry(scratch)->stream;

  scratch->wait.object = stream->object;
  scratch->wait.flags |= stream->connected ? STS_RECORD_WAIT_CONNECTED : 0;
  if (stream->object == STS_OBJECT_UNIX_SOCKET)
    append_unix_address(scratch, stream);
  else if (stream->object == STS_OBJECT_INET_SOCKET)
    append_inet_addresses(scratch, stream);
  scratch->wait.other_tid = await_other_end(scratch);
  state->other_end = stream->other_key;
}

static __always_inline bool is_terminal(struct inode *inode) {
  __u32 major = BPF_CORE_READ(inode, i_rdev) >> MINOR_BITS;

  return (BPF_CORE_READ(inode, i_mode) & S_IFMT) == S_IFCHR &&
         ((major >= FIRST_TTY_MAJOR && major <= LAST_TTY_MAJOR) ||
          (major >= FIRST_PTY_MAJOR && major <= LAST_PTY_MAJOR));
}

/* The kernel names an eventfd and its like by their kind, and since Linux 6.9 keeps a pidfd elsewhere. */
static __always_inline void describe_anonymous_file(Scratch *scratch, struct file *file) {
  static const char pidfd[] = "[pidfd]";
  struct inode *inode = BPF_CORE_READ(file, f_inode);
  unsigned long file_system = BPF_CORE_READ(inode, i_sb, s_magic);
  char *name = (char *)(&scratch->wait + 1);

  if (file_system != ANON_INODE_FS_MAGIC && file_system != PIDFS_MAGIC)
    return;
  long size =
      bpf_probe_read_kernel_str(name, STS_RECORD_NAME_SIZE, BPF_CORE_READ(file, f_path.dentry, d_name.name));
  if (file_system == PIDFS_MAGIC || bpf_strncmp(name, sizeof pidfd, pidfd) == 0) {
    void *pid =
        file_system == PIDFS_MAGIC ? BPF_CORE_READ(inode, i_private) : BPF_CORE_READ(file, private_data);
    scratch->wait.object = STS_OBJECT_CHILD;
    scratch->wait.other_tid = adopt_task(find_task_of_pid((__u64)pid));
  } else if (size > 0) {
    scratch->wait.object = STS_OBJECT_EVENT;
    scratch->head.size += size - 1;
  }
}

/* Adds to the record what the inquiry's file is, for which the thread waits with the inquiry's events. */
__noinline int describe_file(Scratch *scratch, WaitState *state) {
  if (!scratch || !state)
    return 0;
  Inquiry *inquiry = get_inquiry(scratch);
  struct file *file = (void *)inquiry->file;

  state->file = inquiry->file;
  scratch->wait.flags |= inquiry->events & EPOLLOUT ? STS_RECORD_WAIT_WRITES : 0;
  if (identify_stream(scratch, inquiry->file, inquiry->events & EPOLLOUT))
    describe_stream(scratch, state);
  else if (is_terminal(BPF_CORE_READ(file, f_inode)))
    scratch->wait.object = STS_OBJECT_TERMINAL;
  else
    describe_anonymous_file(scratch, file);
  return 0;
}

/* Whether a thread that is blocked on the inquiry's file and events waits for an answer or for room. An
 * edge-triggered epoll keeps watching for room when there is plenty. */
__noinline int is_asking(Scratch *scratch, int is_alone) {
  if (!scratch)
    return false;
  const Inquiry *inquiry = get_inquiry(scratch);
  if (!identify_stream(scratch, inquiry->file, inquiry->events & EPOLLOUT))
    return false;
  if (inquiry->events & EPOLLOUT && (!(inquiry->events & EPOLLET) || is_full(&inquiry->stream)))
    return true;
  return inquiry->events & EPOLLIN && has_request_out(scratch, is_alone);
}

static __always_inline void output_wait_record(Scratch *scratch) {
  if (scratch->wait.object == STS_OBJECT_TERMINAL)
    append_path_of(scratch, get_inquiry(scratch)->file);
  output_scratch(scratch);
}

/* For a call that blocks on @fd alone. */
static __always_inline void inquire_descriptor(Scratch *scratch, WaitState *state, int fd, __u32 events) {
  Inquiry *inquiry = get_inquiry(scratch);

  inquiry->file = find_file_of(inquiry->task, fd);
  inquiry->events = events;
  state->asks = is_asking(scratch, true);
  describe_file(scratch, state);
  __u8 object = scratch->wait.object;
  if (state->asks || (object == STS_OBJECT_TERMINAL && events & EPOLLOUT))
    scratch->wait.flags |= STS_RECORD_WAIT_ASKS;
  else if (object == STS_OBJECT_TERMINAL ||
           ((object == STS_OBJECT_UNIX_SOCKET || object == STS_OBJECT_INET_SOCKET) &&
            !inquiry->stream.connected))
    scratch->wait.flags |= STS_RECORD_WAIT_SERVES;
}
