/* Probes in the target's own code. They only read, and the recorder pairs their hits. */
#pragma once

#include "sts-output.bpf.h"
#include "sts-site.h"

enum {
  GO_STACK_TOP = 8, /* in a goroutine */
  HIT_PERIOD = 1000000000,
};

typedef struct {
  __u64 period_start, n_hits;
  __u32 is_dropped;
} HitRate;

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, STS_MAX_PLANS);
  __type(key, __u32);
  __type(value, HitRate);
} hit_rates SEC(".maps");

static __always_inline bool names_present_call(__u64 address) {
  static const char vulkan[] = "vkQueuePresentKHR", egl[] = "eglSwapBuffersWithDamage";
  char name[32] = "";

  bpf_probe_read_user_str(name, sizeof name, (void *)address);
  return bpf_strncmp(name, sizeof vulkan, vulkan) == 0 || bpf_strncmp(name, sizeof egl - 1, egl) == 0;
}

/* The name is read at the return, since its page may not be there before the function has touched it. */
static __always_inline bool gives_present_call(Thread *thread, __u32 roles, const struct pt_regs *registers) {
  __u64 name = thread->looked_up, first = FUNCTION_ARGUMENT(registers, 0),
        second = FUNCTION_ARGUMENT(registers, 1);

  if (roles & STS_SITE_ENTERS)
    thread->looked_up = roles & STS_SITE_NAME_IS_FIRST ? first : second;
  if (!(roles & STS_SITE_RETURNS))
    return false;
  thread->looked_up = 0;
  return names_present_call(name);
}

static __always_inline bool is_too_often(HitRate *rate, __u64 now) {
  if ((__s64)(now - rate->period_start) > HIT_PERIOD) {
    rate->period_start = now;
    rate->n_hits = 0;
  }
  return ++rate->n_hits > STS_MAX_HITS;
}

static __always_inline int output_hit(void *context) {
  StsHitRecord hit = {.cookie = bpf_get_attach_cookie(context)};
  __u32 plan = STS_COOKIE_PLAN(hit.cookie), roles = STS_COOKIE_ROLES(hit.cookie);
  HitRate *rate = bpf_map_lookup_elem(&hit_rates, &plan);
  Thread *thread = rate && !rate->is_dropped ? follow_target() : NULL;

  if (!thread)
    return 0;
  begin_record(&hit.head, STS_RECORD_HIT, sizeof hit);
  if (is_too_often(rate, hit.head.time)) {
    hit.cookie = STS_COOKIE(plan, 0, STS_SITE_TOO_OFTEN);
    rate->is_dropped = output_with_flags(&hit, sizeof hit, BPF_RB_FORCE_WAKEUP);
    return 0;
  }
  const struct pt_regs *registers = get_user_registers(bpf_get_current_task_btf());
  if (roles & STS_SITE_IN_LOOKUP && !gives_present_call(thread, roles, registers))
    return 0;
  hit.ip = USER_IP(registers);
  hit.sp = USER_SP(registers);
  hit.value = FUNCTION_RESULT(registers);
  take_caller(registers, &hit, roles & STS_SITE_AFTER_CALL);
  if (roles & STS_SITE_LONG_JUMPS)
    hit.sp = find_long_jump_sp(registers);
  if (roles & STS_SITE_IN_GO) {
    hit.value = GOROUTINE(registers);
    hit.sp -= read_user_word(hit.value + GO_STACK_TOP);
  }
  output(&hit, sizeof hit);
  return 0;
}

SEC("uprobe") int on_hit(void *context) {
  return output_hit(context);
}
