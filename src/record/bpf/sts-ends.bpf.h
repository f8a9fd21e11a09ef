/* The ends of pipes and sockets: who uses each, and whether it has a request out. No byte of theirs is read.
 */
#pragma once

#include "sts-inquiry.bpf.h"

enum { NO_FD = -1, LAST_STANDARD_FD = 2, MAX_SEARCHED_FDS = 1024, SETTLED_BITS = 14 };

typedef enum { TRAFFIC_UNKNOWN, TRAFFIC_ANSWERED, TRAFFIC_SENT } Traffic;

typedef struct {
  __u64 inode_number;      /* tells it from an earlier end with the same key */
  __u64 peer_inode_number; /* of the end at which the waiter waits */
  __u64 file;
  int user, fd; /* the last thread to use it; one that was only seen to wake the other end has NO_FD */
  int waiter;   /* the last thread to wait at the other end */
  __u16 slot;   /* in settled_uses, or 0 */
  __u8 traffic;
  bool is_full, was_accepted, was_sought;
} End;

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 65536);
  __type(key, __u64);
  __type(value, End);
} ends SEC(".maps");

/* A thread that goes on reading and writing an end which sends no requests tells nothing new. That is nearly
 * all that a server does. Each end's slot has a hash of that use, until anything else happens to the end. */
__u64 settled_uses[1 << SETTLED_BITS];

static __always_inline __u32 find_use_slot(struct inode *inode, bool writes) {
  bool is_pipe = (BPF_CORE_READ(inode, i_mode) & S_IFMT) == S_IFIFO;

  return ((__u64)inode + (is_pipe && writes)) * multiplier(0) >> (64 - SETTLED_BITS);
}

static __always_inline __u64 hash_use(struct inode *inode, __u64 file, __u32 tid, __u32 fd) {
  return BPF_CORE_READ(inode, i_ino) * multiplier(1) + file * multiplier(2) + ((__u64)tid << 32 | fd);
}

/* By the running thread. */
static __always_inline bool is_settled_use(int fd, bool writes) {
  struct file *file = find_file(fd);
  struct inode *inode = BPF_CORE_READ(file, f_inode);

  return settled_uses[find_use_slot(inode, writes)] ==
         hash_use(inode, (__u64)file, bpf_get_current_task_btf()->pid, fd);
}

static __always_inline void unsettle(const End *end) {
  __u64 *use = &settled_uses[end->slot % (1 << SETTLED_BITS)];

  if (end->slot != 0 && *use != 0)
    *use = 0;
}

static __always_inline void settle(End *end, bool writes) {
  struct inode *inode = READ_AS(struct file, end->file, f_inode);
  __u32 slot = find_use_slot(inode, writes);

  end->slot = slot;
  if (slot != 0)
    settled_uses[slot] = hash_use(inode, end->file, end->user, end->fd);
}

static __noinline End *get_end(__u64 key) {
  static const End unknown;
  End *end = bpf_map_lookup_elem(&ends, &key);

  if (end)
    return end;
  bpf_map_update_elem(&ends, &key, &unknown, BPF_NOEXIST);
  return bpf_map_lookup_elem(&ends, &key);
}

/* Linux 6.1 takes a map's key only from the stack. */
static __always_inline const End *find_own_end(const Stream *stream) {
  const End *end = bpf_map_lookup_elem(&ends, &(__u64){stream->key});

  return end && end->inode_number == stream->inode_number ? end : NULL;
}

static __always_inline End *get_own_end(const Stream *stream) {
  End *end = get_end(stream->key);

  if (end && end->inode_number != stream->inode_number)
    *end = (End){stream->inode_number, .waiter = end->waiter};
  return end;
}

/* An accepted socket shares the listener's address. */
static __always_inline void identify_unix_socket(Stream *stream) {
  struct unix_sock *own = (void *)stream->sock, *peer = (void *)BPF_CORE_READ(own, peer);
  struct unix_address *address = BPF_CORE_READ(own, addr), *peer_address = BPF_CORE_READ(peer, addr);

  stream->object = STS_OBJECT_UNIX_SOCKET;
  stream->other_key = (__u64)peer;
  if (peer_address)
    stream->connected = BPF_CORE_READ(address, refcnt.refs.counter) <= 1;
  else if (peer && !address)
    stream->object = STS_OBJECT_SOCKET_PAIR;
}

/* An IPv4 address is also the end of the IPv6 address by which the other side may know it. An accepted socket
 * inherits the listener's backlog. */
static __always_inline void identify_inet_socket(Stream *stream) {
  struct sock_common *common = (void *)stream->sock;
  __u64 own = (__u64)BPF_CORE_READ(common, skc_num) << 32 | BPF_CORE_READ(common, skc_rcv_saddr);
  __u64 port = __builtin_bswap16(BPF_CORE_READ(common, skc_dport));
  __u64 peer = port << 32 | BPF_CORE_READ(common, skc_daddr);

  stream->object = STS_OBJECT_INET_SOCKET;
  stream->is_tcp = READ_AS(struct sock, common, sk_protocol) == PROTOCOL_TCP;
  if (port == 0)
    return;
  stream->key = own * multiplier(0) + peer * multiplier(1);
  stream->other_key = peer * multiplier(0) + own * multiplier(1);
  stream->connected = READ_AS(struct sock, common, sk_max_ack_backlog) == 0;
}

/* Fills in the inquiry's stream. Returns whether @file is a pipe or a socket. */
__noinline int identify_stream(Scratch *scratch, __u64 file, int writes) {
  struct inode *inode = READ_AS(struct file, file, f_inode);
  unsigned int kind = BPF_CORE_READ(inode, i_mode) & S_IFMT;

  if (!scratch || (kind != S_IFIFO && kind != S_IFSOCK))
    return false;
  Stream *stream = &get_inquiry(scratch)->stream;
  *stream = (Stream){file, BPF_CORE_READ(inode, i_ino), .object = STS_OBJECT_PIPE};
  if (kind == S_IFIFO) {
    stream->key = (__u64)inode + (writes != 0);
    stream->other_key = stream->key ^ 1;
    return true;
  }
  stream->key = stream->sock = (__u64)READ_AS(struct socket, READ_AS(struct file, file, private_data), sk);
  __u16 family = READ_AS(struct sock_common, stream->sock, skc_family);
  if (family == AF_UNIX)
    identify_unix_socket(stream);
  else if (family == AF_INET || family == AF_INET6)
    identify_inet_socket(stream);
  else
    stream->object = STS_OBJECT_OTHER_SOCKET;
  return true;
}

/* Of traffic before the recording, the kernel tells only the last times, in ticks, or what lies unread. Where
 * that leaves it open, a thread that waits for nothing else is taken to wait for an answer. */
static __always_inline bool had_request_out(const Stream *stream, bool is_alone) {
  struct tcp_sock *tcp = (void *)stream->sock;

  if (!stream->is_tcp)
    return is_alone || READ_AS(struct sock, stream->sock, sk_wmem_alloc.refs.counter) > 1;
  __s32 lead = BPF_CORE_READ(tcp, lsndtime) - BPF_CORE_READ(tcp, inet_conn.icsk_ack.lrcvtime);
  return BPF_CORE_READ(tcp, bytes_sent) > 0 &&
         (lead > 0 || (lead == 0 && is_alone) || BPF_CORE_READ(tcp, bytes_received) == 0);
}

/* Of the inquiry's stream. Many datagrams need no answer, so they count only where nothing else is awaited.
 */
__noinline int has_request_out(Scratch *scratch, int is_alone) {
  if (!scratch)
    return false;
  const Stream *stream = &get_inquiry(scratch)->stream;
  if (!stream->connected || (!is_alone && READ_AS(struct sock, stream->sock, sk_type) == SOCK_DGRAM))
    return false;
  if (stream->is_tcp && READ_AS(struct sock_common, stream->sock, skc_state) == TCP_SYN_SENT)
    return true;
  const End *end = find_own_end(stream);
  if (!end || end->traffic == TRAFFIC_UNKNOWN)
    return had_request_out(stream, is_alone);
  return end->traffic == TRAFFIC_SENT;
}

static __always_inline bool is_full(const Stream *stream) {
  const End *end = find_own_end(stream);

  return end && end->is_full;
}

/* Whoever has been waiting at the other end now waits for @user. */
__noinline int tell_waiter(int waiter, __u64 key, int user) {
  const Thread *thread = bpf_map_lookup_elem(&threads, &waiter);
  StsWaitRecord record = {.tid = waiter, .other_tid = user};

  if (!thread || thread->wait.other_end != key)
    return 0;
  begin_record(&record.head, STS_RECORD_WAIT, sizeof record);
  hide_thread(&record.head);
  output(&record, sizeof record);
  return 0;
}

static __always_inline void claim_end(End *end, const Stream *stream, int tid, int fd) {
  bool is_news = end->user != tid;

  unsettle(end);
  end->user = tid;
  end->fd = fd;
  end->file = stream->file;
  if (is_news && end->waiter != 0)
    tell_waiter(end->waiter, stream->key, tid);
}

static long try_descriptor(__u32 fd, Scratch **scratch) {
  Inquiry *inquiry = get_inquiry(*scratch);

  inquiry->count = fd;
  return find_file_of(inquiry->cursor, fd) == inquiry->found;
}

/* A Unix socket knows the process that listened or connected at its other end. That has the end still, unless
 * it has passed it on. Returns its main thread, or 0. */
static __always_inline __u64 seek_unix_user(Scratch *scratch, End *end) {
  Inquiry *inquiry = get_inquiry(scratch);

  inquiry->cursor = find_task_of_pid((__u64)READ_AS(struct sock, inquiry->stream.sock, sk_peer_pid));
  inquiry->found = (__u64)READ_AS(struct sock, inquiry->stream.other_key, sk_socket, file);
  if (inquiry->cursor == 0 || inquiry->found == 0) /* it has not been accepted yet */
    return inquiry->cursor;
  end->was_sought = true;
  if (bpf_loop(MAX_SEARCHED_FDS, try_descriptor, &scratch, 0) == MAX_SEARCHED_FDS)
    return 0;
  end->user = READ_AS(struct task_struct, inquiry->cursor, pid);
  end->fd = inquiry->count;
  end->file = inquiry->found;
  return inquiry->cursor;
}

/* The thread that has the other end of the inquiry's stream open, or 0. The record's thread waits for it. */
__noinline int await_other_end(Scratch *scratch) {
  if (!scratch)
    return 0;
  const Stream *stream = &get_inquiry(scratch)->stream;
  End *end = stream->other_key != 0 ? get_end(stream->other_key) : NULL;
  if (!end)
    return 0;
  bool is_same_stream = end->peer_inode_number == stream->inode_number;
  end->peer_inode_number = stream->inode_number;
  end->was_sought &= is_same_stream;
  end->waiter = scratch->wait.tid;

  __u64 user = find_task(0, end->user);
  if (user != 0 && (end->fd == NO_FD ? is_same_stream : find_file_of(user, end->fd) == end->file))
    return adopt_task(user);
  unsettle(end);
  end->user = 0;
  return stream->object == STS_OBJECT_UNIX_SOCKET && !end->was_sought
             ? adopt_task(seek_unix_user(scratch, end))
             : 0;
}

/* Of a thread whose calls are not seen, it is known only that it wakes the other end. */
static __always_inline void claim_end_by_waking(const WaitState *state) {
  const Thread *waker = bpf_map_lookup_elem(&threads, &(int){state->waker});
  End *end =
      want_syscalls && wants_stacks_of(waker) ? NULL : bpf_map_lookup_elem(&ends, &(__u64){state->other_end});

  if (end && end->user != state->waker) {
    unsettle(end);
    end->user = state->waker;
    end->fd = NO_FD;
  }
}

typedef enum {
  USE_HAVE,
  USE_CONNECT,
  USE_ACCEPT,
  USE_READ,
  USE_WRITE,
  USE_OVERFILL,
  USE_HAVE_FOR_WRITING
} Use;

/* The inquiry's thread has done that with @fd, which can be of any kind. */
__noinline int note_use(Scratch *scratch, WaitState *state, int fd, int use) {
  if (!scratch || !state)
    return 0;
  Inquiry *inquiry = get_inquiry(scratch);
  if (!identify_stream(scratch, find_file_of(inquiry->task, fd), use >= USE_WRITE))
    return 0;
  End *end = get_own_end(&inquiry->stream);
  if (!end)
    return 0;
  if (use == USE_HAVE || use == USE_HAVE_FOR_WRITING)
    end->user = 0; /* the same thread may have a new name */
  claim_end(end, &inquiry->stream, READ_AS(struct task_struct, inquiry->task, pid), fd);
  if (use == USE_HAVE || use == USE_HAVE_FOR_WRITING)
    return 0;

  bool was_out = end->traffic == TRAFFIC_SENT;
  end->was_accepted |= use == USE_ACCEPT; /* a listener's backlog can be 0 */
  bool sends = use >= USE_WRITE && inquiry->stream.connected && !end->was_accepted;
  end->traffic = sends ? TRAFFIC_SENT : TRAFFIC_ANSWERED;
  if (use >= USE_WRITE)
    end->is_full = use == USE_OVERFILL;
  if ((!inquiry->stream.connected || end->was_accepted) && !end->is_full &&
      (use == USE_READ || use == USE_WRITE))
    settle(end, use == USE_WRITE);
  if ((sends && !was_out) || use == USE_CONNECT || use == USE_OVERFILL) {
    state->n_requests++;
    state->last_request_fd = fd;
  } else if (was_out && !sends && state->n_requests > 0) {
    state->n_requests--;
  }
  return 0;
}
