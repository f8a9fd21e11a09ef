#include "sts-perf-stacks.h"

/* Has no mappings, so a guest's or a hypervisor's addresses are unknown. */
#define FOREIGN_PID G_MININT32
/* Stands for the user frames, which come in a later record. A cookie follows it. */
#define CONTEXT_USER_DEFERRED ((guint64)-640)

enum { PC = STS_N_REGISTERS, NONE };

StsPerfFamily sts_perf_family_parse(const char *machine) {
  if (g_str_has_prefix(machine, "x86") || g_pattern_match_simple("i?86", machine))
    return STS_PERF_FAMILY_X86;
  return g_str_has_prefix(machine, "arm") || g_str_equal(machine, "aarch64") ? STS_PERF_FAMILY_ARM
                                                                             : STS_PERF_FAMILY_OTHER;
}

/* A file that was cut off has lost its machine's name, but perf asks each machine for other registers. */
static StsPerfFamily guess_family(guint64 register_mask) {
  if (register_mask == 0xff0fff)
    return STS_PERF_FAMILY_X86;
  return register_mask >> 32 & 1 && (guint32)register_mask == G_MAXUINT32 ? STS_PERF_FAMILY_ARM
                                                                          : STS_PERF_FAMILY_OTHER;
}

/* The DWARF number of the register that perf gives @bit, as in asm/perf_regs.h. */
static guint find_register(StsMachine machine, guint bit) {
  static const guint8 x86_64[] = {0,    3,    2,    1,    4, 5, 6,  7,  PC, NONE, NONE, NONE,
                                  NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15};
  static const guint8 x86[] = {0, 3, 1, 2, 6, 7, 5, 4, PC};

  switch (machine) {
  case STS_MACHINE_X86_64:
    return bit < sizeof x86_64 ? x86_64[bit] : NONE;
  case STS_MACHINE_X86:
    return bit < sizeof x86 ? x86[bit] : NONE;
  case STS_MACHINE_ARM64:
    return MIN(bit, NONE);
  case STS_MACHINE_ARM:
    /* Under a 64-bit kernel, the pc is also in that kernel's place for it. */
    return bit == 15 || bit == 32 ? PC : bit < 15 ? bit : NONE;
  }
  g_assert_not_reached();
}

static gboolean read_snapshot(StsPerfStacks *self, const StsPerfFields *sample, StsSnapshot *snapshot) {
  guint64 mask = sample->layout->register_mask;
  StsPerfFamily family = self->family == STS_PERF_FAMILY_UNTOLD ? guess_family(mask) : self->family;
  gboolean is_wide = sample->register_abi == PERF_SAMPLE_REGS_ABI_64;
  StsBinary values = sample->registers;

  if (family == STS_PERF_FAMILY_OTHER || values.big_endian) {
    self->n_not_unwound++;
    return FALSE;
  }
  *snapshot = (StsSnapshot){.stack = sample->stack.at, .stack_size = sts_binary_left(&sample->stack)};
  if (family == STS_PERF_FAMILY_X86)
    snapshot->machine = is_wide ? STS_MACHINE_X86_64 : STS_MACHINE_X86;
  else
    snapshot->machine = is_wide ? STS_MACHINE_ARM64 : STS_MACHINE_ARM;
  for (; mask != 0; mask &= mask - 1) {
    guint number = find_register(snapshot->machine, __builtin_ctzll(mask));
    guint64 value = sts_perf_u64(&values) & (is_wide ? G_MAXUINT64 : G_MAXUINT32);
    if (number == PC)
      snapshot->registers.pc = value;
    else if (number != NONE)
      sts_registers_set(&snapshot->registers, number, value);
  }
  /* The kernel's workers, such as io_uring's, belong to a process but have never run its code. */
  return snapshot->registers.pc != 0;
}

static gint32 find_owner(const StsPerfFields *sample, gboolean in_kernel, gboolean in_process) {
  if (in_kernel)
    return STS_KERNEL_PID;
  return in_process && sample->pid > 0 ? sample->pid : FOREIGN_PID;
}

static void read_call_chain(StsPerfStacks *self, const StsPerfFields *sample, gint32 owner,
                            gboolean only_kernel) {
  gboolean is_return_address = FALSE;

  for (StsBinary chain = sample->call_chain; sts_binary_left(&chain) > 0;) {
    guint64 address = sts_perf_u64(&chain);
    if (address == CONTEXT_USER_DEFERRED)
      return;
    if (address >= (guint64)PERF_CONTEXT_MAX) {
      owner =
          find_owner(sample, address == (guint64)PERF_CONTEXT_KERNEL, address == (guint64)PERF_CONTEXT_USER);
      is_return_address = FALSE;
    } else if (address != 0 && (owner == STS_KERNEL_PID || !only_kernel)) {
      sts_symbols_name(self->symbols, owner, address, is_return_address, self->frames);
      is_return_address = !self->chains_point_at_calls;
    }
  }
}

void sts_perf_stacks_read(StsPerfStacks *self, const StsPerfFields *sample, guint16 misc) {
  guint mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
  gint32 owner = find_owner(sample, mode == PERF_RECORD_MISC_KERNEL, mode == PERF_RECORD_MISC_USER);
  StsSnapshot snapshot;
  gboolean has_snapshot = sample->register_abi != PERF_SAMPLE_REGS_ABI_NONE && sample->pid > 0 &&
                          sample->layout->sample_type & PERF_SAMPLE_STACK_USER &&
                          read_snapshot(self, sample, &snapshot);

  if (sample->layout->is_monotonic)
    sts_symbols_set_time(self->symbols, sample->time);
  read_call_chain(self, sample, owner, has_snapshot);
  if (self->frames->len == 0 && sample->layout->role == STS_PERF_ROLE_CLOCK && sample->address != 0 &&
      (owner == STS_KERNEL_PID || !has_snapshot))
    sts_symbols_name(self->symbols, owner, sample->address, FALSE, self->frames);
  if (has_snapshot && !sts_symbols_unwind(self->symbols, sample->pid, &snapshot, self->frames))
    self->n_too_deep += sample->stack_is_full && snapshot.stack_size > 0;
}
