/* The kernel's structs that tell what a thread waits on. As in sts-kernel-types.h, only the names matter. */
#pragma once

#include "sts-kernel-types.h"

enum {
  PF_EXITING = 0x4,
  S_IFIFO = 0010000,
  S_IFCHR = 0020000,
  S_IFSOCK = 0140000,
  FMODE_WRITE = 2,
  MINOR_BITS = 20,
  AF_UNIX = 1,
  AF_INET = 2,
  AF_INET6 = 10,
  SOCK_DGRAM = 2,
  PROTOCOL_TCP = 6,
  TCP_SYN_SENT = 2,
  TCP_LISTEN = 10,
  EPOLLIN = 1, /* the same as POLLIN */
  EPOLLOUT = 4,
  EPOLLET = 1U << 31,
  TIMER_SOFTIRQ = 1,
  NR_EPOLL_PWAIT2 = 441,
  PIDFS_MAGIC = 0x50494446,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct bpf_iter__task_file {
  struct task_struct *task;
  __u32 fd;
};

struct hlist_head {
  struct hlist_node *first;
};

struct xarray {
  void *xa_head;
};

struct xa_node {
  unsigned char shift;
  void *slots[64];
};

struct idr {
  struct xarray idr_rt;
};

struct pid_namespace {
  struct idr idr;
};

struct upid {
  int nr;
  struct pid_namespace *ns;
};

struct pid {
  unsigned int level;
  struct hlist_head tasks[4];
  struct upid numbers[1];
};

struct in6_addr {
  __u32 words[4];
};

struct sock_common {
  __u32 skc_daddr, skc_rcv_saddr;
  __u16 skc_dport, skc_num, skc_family;
  __u8 skc_state;
  struct in6_addr skc_v6_daddr, skc_v6_rcv_saddr;
};

typedef struct refcount_struct {
  atomic_t refs;
} refcount_t;

struct sock {
  __u16 sk_type, sk_protocol;
  __u32 sk_max_ack_backlog;
  refcount_t sk_wmem_alloc;
  struct socket *sk_socket;
  struct pid *sk_peer_pid;
};

struct socket {
  struct file *file;
  struct sock *sk;
};

struct inet_connection_sock {
  struct {
    __u32 lrcvtime;
  } icsk_ack;
};

struct tcp_sock {
  struct inet_connection_sock inet_conn;
  __u32 lsndtime;
  __u64 bytes_sent, bytes_received;
};

struct sockaddr_un {
  char sun_path[108];
};

struct unix_address {
  refcount_t refcnt;
  int len;
  struct sockaddr_un name[1];
};

struct unix_sock {
  struct unix_address *addr;
  struct sock *peer;
};

struct rb_node {
  struct rb_node *rb_right, *rb_left;
};

struct rb_root {
  struct rb_node *rb_node;
};

struct rb_root_cached {
  struct rb_root rb_root;
};

struct eventpoll {
  struct list_head rdllist;
  struct rb_root_cached rbr;
  struct epitem *ovflist;
};

struct epoll_filefd {
  struct file *file;
};

struct epoll_event {
  __u32 events;
};

struct epitem {
  struct rb_node rbn;
  struct list_head rdllink;
  struct epoll_filefd ffd;
  struct eventpoll *ep;
  struct hlist_node fllink;
  struct epoll_event event;
};

struct file_lock_context {
  struct list_head flc_flock, flc_posix;
};

struct file_lock_core {
  struct list_head flc_list;
  void *flc_owner;
  unsigned char flc_type;
  int flc_pid;
};

struct file_lock {
  struct file_lock_core c;
  long long fl_start, fl_end;
};

struct file_lock___6_1 {
  struct list_head fl_list;
  void *fl_owner;
  unsigned char fl_type;
  unsigned int fl_pid;
};

#pragma clang attribute pop
