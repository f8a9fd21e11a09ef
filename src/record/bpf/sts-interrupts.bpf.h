/* Interrupts: whether a core is in one, and the time that they take from a thread. */
#pragma once

#include "sts-output.bpf.h"

static __always_inline bool is_in_interrupt(void) {
  StsCoreState *core = get_core();

  return core && core->in_any_interrupt != 0;
}

static __always_inline void forget_interrupts(StsCoreState *core) {
  core->in_any_interrupt = 0;
  core->timed.kind = 0;
  core->timed.burst.length = 0;
}

/* What the recorder's own sampling takes is no trouble of the program's. On arm64 its timer is a device. */
static __always_inline void disown_interrupt(void) {
  StsCoreState *core = get_core();

  if (core && (core->timed.kind == STS_INTERRUPT_TIMER + 1 || core->timed.kind == STS_INTERRUPT_DEVICE + 1))
    core->timed.since = 0;
}

/* A send over loopback is received within the sender's call, so receiving counts only if an interrupt asked.
 */
SEC("raw_tp/softirq_raise") int on_softirq_raise(__u64 *arguments) {
  StsCoreState *core = arguments[0] == STS_SOFTIRQ_NET_RX ? get_core() : NULL;

  if (core && core->timed.kind != 0)
    core->timed.raised_receiving = true;
  return 0;
}

static __always_inline int enter_interrupt(StsInterruptKind kind, __u64 detail) {
  StsCoreState *core = get_core();

  if (!core)
    return 0;
  core->in_interrupt[kind] = enabled;
  if (kind == STS_INTERRUPT_SOFTWARE) {
    core->vector = detail;
    core->packet_sender = 0;
  }
  if (!enabled || core->timed.kind != 0)
    return 0;
  if (kind == STS_INTERRUPT_SOFTWARE && detail == STS_SOFTIRQ_NET_RX) {
    if (!core->timed.raised_receiving)
      return 0;
    core->timed.raised_receiving = false;
  }
  /* This comes first, since a further interrupt can come at any point. */
  core->timed.kind = kind + 1;
  barrier();
  core->timed.detail = detail;
  core->timed.since = bpf_get_current_task_btf()->flags & PF_KTHREAD ? 0 : bpf_ktime_get_ns();
  return 0;
}

static __noinline void output_interrupted(StsInterruptKind kind, __u64 detail, __u64 length, __u64 now) {
  struct {
    StsInterruptRecord record;
    char handler[STS_RECORD_NAME_SIZE];
  } named = {{.length = length, .kind = kind, .vector = kind == STS_INTERRUPT_SOFTWARE ? detail : 0}};

  if (!follow(bpf_get_current_task_btf(), false))
    return;
  begin_record(&named.record.head, STS_RECORD_INTERRUPTED, sizeof named);
  named.record.head.time = now;
  if (kind == STS_INTERRUPT_DEVICE)
    bpf_probe_read_kernel_str(named.handler, sizeof named.handler,
                              BPF_CORE_READ((struct irqaction *)detail, name));
  output(&named, sizeof named);
}

static __always_inline int leave_interrupt(StsInterruptKind kind) {
  StsCoreState *core = get_core();

  if (!core)
    return 0;
  core->in_interrupt[kind] = false;
  if (core->timed.kind != kind + 1)
    return 0;
  if (core->timed.since != 0 && enabled) {
    __u64 now = bpf_ktime_get_ns(), length = sts_burst_add(&core->timed.burst, core->timed.since, now);
    if (length > 0)
      output_interrupted(kind, core->timed.detail, length, now);
  }
  barrier();
  core->timed.kind = 0;
  return 0;
}

/* The preemption count would tell an interrupt from a thread, but it can be read only where the kernel lists
 * its variables in kallsyms. These are the ways in which an interrupt comes to wake a thread. */
#define INTERRUPT_KIND(kind, name, detail) \
  SEC("raw_tp/" #name "_exit") int name##_exit(void *context) { \
    return leave_interrupt(kind); \
  } \
  SEC("raw_tp/" #name "_entry") int name##_entry(__u64 *arguments) { \
    return enter_interrupt(kind, detail); \
  }

INTERRUPT_KIND(STS_INTERRUPT_DEVICE, irq_handler, arguments[1])
INTERRUPT_KIND(STS_INTERRUPT_SOFTWARE, softirq, arguments[0])
INTERRUPT_KIND(STS_INTERRUPT_TIMER, hrtimer_expire, 0)
#if HAS_INTERRUPT_VECTORS
INTERRUPT_KIND(STS_INTERRUPT_WORK, irq_work, 0)
INTERRUPT_KIND(STS_INTERRUPT_CALL, call_function, 0)
INTERRUPT_KIND(STS_INTERRUPT_SINGLE_CALL, call_function_single, 0)
#endif
