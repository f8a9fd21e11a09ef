/* What a software interrupt is doing as it wakes a thread. A packet that stays on this machine is delivered
 * by one, on the sender's core: within the sender's call, or later by ksoftirqd. That wake-up is the
 * sender's. */
#pragma once

#include "sts-inquiry.bpf.h"

enum { PACKET_SLOT_BITS = 8, SOFTWARE_INTERRUPT = 1, TIMER_INTERRUPT = 2 };

typedef struct {
  __u64 address;
  __u64 sender; /* its process and thread ids */
} Packet;

typedef struct {
  Packet queued[1 << PACKET_SLOT_BITS];
} Deliveries;

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, Deliveries);
} deliveries SEC(".maps");

static __always_inline Deliveries *get_deliveries(void) {
  return bpf_map_lookup_elem(&deliveries, &(__u32){0});
}

static __always_inline Packet *get_packet_slot(Deliveries *all, __u64 address) {
  return &all->queued[address * multiplier(0) >> (64 - PACKET_SLOT_BITS)];
}

static __always_inline bool is_only_in_software_interrupt(const StsCoreState *core) {
  return core->in_any_interrupt == 1ULL << 8 * SOFTWARE_INTERRUPT;
}

/* Its process and thread ids, or 0 unless this is the delivery of a packet that a thread has sent. */
static __always_inline __u64 find_packet_sender(void) {
  const StsCoreState *core = get_core();

  return core && is_only_in_software_interrupt(core) ? core->packet_sender : 0;
}

static __always_inline bool is_timer_expiring(void) {
  const StsCoreState *core = get_core();

  return core && (core->in_interrupt[TIMER_INTERRUPT] ||
                  (is_only_in_software_interrupt(core) && core->vector == TIMER_SOFTIRQ));
}

/* What the kernel sends in reply to a packet, such as an acknowledgement, counts as that sender's too. */
SEC("raw_tp/netif_rx") int on_packet_queued(__u64 *arguments) {
  const StsCoreState *core = get_core();
  Deliveries *all = get_deliveries();

  if (!enabled || !core || !all)
    return 0;
  __u64 sender = core->in_any_interrupt == 0 ? bpf_get_current_pid_tgid() : find_packet_sender();
  *get_packet_slot(all, arguments[0]) = (Packet){arguments[0], sender};
  return 0;
}

SEC("raw_tp/netif_receive_skb") int on_packet_delivered(__u64 *arguments) {
  StsCoreState *core = get_core();
  Deliveries *all = get_deliveries();

  if (!core || !all)
    return 0;
  Packet *packet = get_packet_slot(all, arguments[0]);
  core->packet_sender = packet->address == arguments[0] ? packet->sender : 0;
  if (packet->address == arguments[0])
    packet->address = 0;
  return 0;
}

/* Makes the record that of the sender, who is not running any more. */
static __always_inline void credit_sender(StsRecord *head, __u64 sender) {
  if (adopt_task(find_task(0, sender)) == 0)
    return;
  head->tid = (int)sender;
  head->pid = sender >> 32;
  head->flags &= ~STS_RECORD_IN_INTERRUPT;
}
