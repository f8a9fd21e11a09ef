/* Waits on several descriptors. One begins as a wait for the socket that has a request out, if there is one,
 * and its end tells which descriptor it turned out to be for. */
#pragma once

#include "sts-descriptors.bpf.h"

enum { MAX_EPOLL_ITEMS = 1024, REST_NANOSECONDS_PER_ITEM = 20000 };

static __always_inline bool is_select(long number) {
  return number == __NR_select || number == __NR_pselect6;
}

static __always_inline bool is_poll_or_select(long number) {
  return number == __NR_poll || number == __NR_ppoll || is_select(number);
}

static __always_inline __u32 count_poll_entries(const Inquiry *inquiry) {
  __u32 count = is_select(inquiry->number) ? inquiry->arguments[0] : inquiry->arguments[1];
  __u32 limit = is_select(inquiry->number) ? MAX_SELECTED : MAX_POLLED;

  return count < limit ? count : limit;
}

static __always_inline void read_poll_entries(Inquiry *inquiry, struct task_struct *task, bool is_current) {
  __u64 count = count_poll_entries(inquiry);
  __u64 size = is_select(inquiry->number) ? (count + 7) / 8 : count * sizeof inquiry->polled[0];

  barrier_var(size);
  if (!is_select(inquiry->number) && size <= sizeof inquiry->polled) {
    read_user(inquiry->polled, size, inquiry->arguments[0], task, is_current);
  } else if (size <= sizeof inquiry->selected[0]) {
    read_user(inquiry->selected[0], size, inquiry->arguments[1], task, is_current);
    read_user(inquiry->selected[1], size, inquiry->arguments[2], task, is_current);
  }
}

/* Makes that entry the inquiry's file and events, unless it is unused. On return, select() leaves only those
 * that are ready. */
static __always_inline bool take_poll_entry(Inquiry *inquiry, __u32 index, bool only_if_ready) {
  __u32 events;
  int fd = index;

  if (is_select(inquiry->number)) {
    __u32 byte = index % MAX_SELECTED / 8, bit = 1 << index % 8;
    events =
        (inquiry->selected[0][byte] & bit ? EPOLLIN : 0) | (inquiry->selected[1][byte] & bit ? EPOLLOUT : 0);
  } else {
    fd = inquiry->polled[index % MAX_POLLED].fd;
    events = inquiry->polled[index % MAX_POLLED].events;
    if (only_if_ready && inquiry->polled[index % MAX_POLLED].ready == 0)
      return false;
  }
  if (fd < 0 || events == 0)
    return false;
  inquiry->file = find_file_of(inquiry->task, fd);
  inquiry->events = events;
  return true;
}

static long try_poll_entry(__u32 index, Scratch **scratch) {
  Inquiry *inquiry = get_inquiry(*scratch);

  if (!take_poll_entry(inquiry, index, false))
    return 0;
  inquiry->count++;
  inquiry->stream.object = STS_OBJECT_NONE;
  inquiry->found = is_asking(*scratch, false);
  inquiry->n_pipes += inquiry->stream.object == STS_OBJECT_PIPE;
  return inquiry->found != 0;
}

static long try_ready_entry(__u32 index, Scratch **scratch) {
  Inquiry *inquiry = get_inquiry(*scratch);

  inquiry->found = take_poll_entry(inquiry, index, true);
  return inquiry->found != 0;
}

static __always_inline bool has_time_out(const Inquiry *inquiry) {
  if (inquiry->number == __NR_poll)
    return (int)inquiry->arguments[2] >= 0;
  return (inquiry->number == __NR_ppoll ? inquiry->arguments[2] : inquiry->arguments[4]) != 0;
}

/* Leaves in the inquiry the file to describe, or 0. Of nothing but pipes, as a child's two outputs, the last.
 */
__noinline int survey_poll(Scratch *scratch, WaitState *state) {
  if (!scratch || !state)
    return 0;
  Inquiry *inquiry = get_inquiry(scratch);
  inquiry->file = inquiry->found = inquiry->count = inquiry->n_pipes = 0;
  bpf_loop(count_poll_entries(inquiry), try_poll_entry, &scratch, 0);
  state->asks = inquiry->found != 0;
  state->awaiting = state->asks || inquiry->count > 1 ? AWAITS_POLL : AWAITS_SIGNAL;
  if (inquiry->count == 0)
    scratch->wait.object = has_time_out(inquiry) ? STS_OBJECT_TIMER : STS_OBJECT_SIGNAL;
  else if (inquiry->count == 1 && !state->asks)
    state->asks = is_asking(scratch, true);
  else if (!state->asks && inquiry->n_pipes < inquiry->count)
    inquiry->file = 0;
  return 0;
}

static __always_inline void take_epoll_item(Inquiry *inquiry, __u64 item) {
  inquiry->file = (__u64)READ_AS(struct epitem, item, ffd.file);
  inquiry->events = READ_AS(struct epitem, item, event.events);
}

static __always_inline void visit_later(Inquiry *inquiry, struct rb_node *node) {
  if (node && inquiry->count < MAX_TREE_DEPTH)
    inquiry->unvisited[inquiry->count++ % MAX_TREE_DEPTH] = (__u64)node;
}

static long try_epoll_item(__u32 index, Scratch **scratch) {
  Inquiry *inquiry = get_inquiry(*scratch);

  if (inquiry->count == 0)
    return 1;
  __u64 node = inquiry->unvisited[--inquiry->count % MAX_TREE_DEPTH];
  visit_later(inquiry, READ_AS(struct rb_node, node, rb_left));
  visit_later(inquiry, READ_AS(struct rb_node, node, rb_right));
  take_epoll_item(inquiry, node - OFFSET_OF(struct epitem, rbn));
  inquiry->found = is_asking(*scratch, false);
  return inquiry->found != 0;
}

static __always_inline bool awaits_last_request(Scratch *scratch, const WaitState *state) {
  Inquiry *inquiry = get_inquiry(scratch);
  __u64 link = (__u64)READ_AS(struct file, find_file_of(inquiry->task, state->last_request_fd), f_ep, first);
  __u64 item = link - OFFSET_OF(struct epitem, fllink);

  if (link == 0 || (__u64)READ_AS(struct epitem, item, ep) != state->epoll)
    return false;
  take_epoll_item(inquiry, item);
  return is_asking(scratch, false);
}

/* The same. A server can watch thousands of sockets, so they are gone through only while one may be asking.
 * Without system calls that is always, and the search rests the longer, the more there are. */
__noinline int survey_epoll(Scratch *scratch, WaitState *state) {
  if (!scratch || !state)
    return 0;
  Inquiry *inquiry = get_inquiry(scratch);
  state->awaiting = AWAITS_EPOLL;
  state->epoll =
      (__u64)READ_AS(struct file, find_file_of(inquiry->task, inquiry->arguments[0]), private_data);
  inquiry->found = state->n_requests > 0 && awaits_last_request(scratch, state);
  if (!inquiry->found && (state->n_requests > 0 || scratch->head.time >= state->next_count)) {
    inquiry->count = 0;
    visit_later(inquiry, READ_AS(struct eventpoll, state->epoll, rbr.rb_root.rb_node));
    __u64 n_items = bpf_loop(MAX_EPOLL_ITEMS, try_epoll_item, &scratch, 0);
    if (!want_syscalls)
      state->next_count = scratch->head.time + n_items * REST_NANOSECONDS_PER_ITEM;
    else
      state->next_count = inquiry->found ? 0 : ~(__u64)0;
    if (!inquiry->found)
      state->n_requests = 0;
  }
  state->asks = inquiry->found != 0;
  if (!state->asks)
    inquiry->file = 0;
  return 0;
}

static __always_inline void describe_surveyed(Scratch *scratch, WaitState *state) {
  if (scratch->wait.object != STS_OBJECT_NONE)
    return;
  scratch->wait.flags |= state->asks ? STS_RECORD_WAIT_ASKS : STS_RECORD_WAIT_SERVES;
  if (get_inquiry(scratch)->file != 0)
    describe_file(scratch, state);
}

/* The inquiry's file has ended the wait. A thread with a request out has waited for that all the same. */
static __always_inline void output_ending(Scratch *scratch, WaitState *state) {
  Inquiry *inquiry = get_inquiry(scratch);

  if (state->asks && inquiry->file != state->file && !is_asking(scratch, false)) {
    scratch->wait.flags = STS_RECORD_WAIT_UNANSWERED;
    output_scratch(scratch);
    return;
  }
  if (inquiry->events & EPOLLIN && inquiry->events & EPOLLET)
    inquiry->events &= ~EPOLLOUT;
  state->other_end = 0;
  describe_file(scratch, state);
  /* The request was not seen, but this looks like its answer. */
  if (!want_syscalls && scratch->wait.flags & STS_RECORD_WAIT_CONNECTED)
    scratch->wait.flags |= STS_RECORD_WAIT_ASKS;
  if (state->other_end != 0 && state->waker != 0) {
    scratch->wait.other_tid = state->waker;
    claim_end_by_waking(state);
  }
  output_wait_record(scratch);
}

/* The kernel lists what is ready before it wakes the thread. */
static __always_inline void end_epoll(Scratch *scratch, WaitState *state) {
  __u64 list = FIELD_AT(state->epoll, struct eventpoll, rdllist);
  __u64 first = (__u64)READ_AS(struct list_head, list, next);

  if (first == list || first == 0)
    return;
  take_epoll_item(get_inquiry(scratch), first - OFFSET_OF(struct epitem, rdllink));
  output_ending(scratch, state);
}

__noinline int find_ready_entry(Scratch *scratch) {
  if (!scratch)
    return false;
  Inquiry *inquiry = get_inquiry(scratch);
  inquiry->found = 0;
  bpf_loop(count_poll_entries(inquiry), try_ready_entry, &scratch, 0);
  return inquiry->found != 0;
}

static __always_inline void leave_poll(Scratch *scratch, WaitState *state, struct task_struct *task) {
  read_poll_entries(get_inquiry(scratch), task, true);
  if (find_ready_entry(scratch))
    output_ending(scratch, state);
  state->other_end = 0;
}
