#include "sts-function-sites.h"

#include <glib/gi18n.h>

#include "sts-instruction.h"

enum {
  MAX_PARTS = 64,
  MAX_CALLERS = 128,
  SWITCH_REACH = 6, /* instructions from the load out of its table to the jump */
};

typedef struct {
  StsProbedBinary *binary;
  GArray *sites;
  guint64 start, entry;
  GArray *parts;      /* StsExtent */
  GArray *targets;    /* of all direct jumps */
  GHashTable *starts; /* of all instructions */
  gboolean jumps_away;
} Walk;

void sts_sites_add(GArray *sites, guint64 offset, guint32 roles) {
  for (guint i = 0; i < sites->len; i++) {
    if (g_array_index(sites, StsSite, i).offset == offset) {
      g_array_index(sites, StsSite, i).roles |= roles;
      return;
    }
  }
  g_array_append_vals(sites, &(StsSite){offset, .roles = roles}, 1);
}

static gboolean decode(const StsProbedBinary *binary, guint64 address, StsInstruction *instruction) {
  gsize size;
  const guint8 *code = sts_probed_binary_get_code(binary, address, &size);

  return code && sts_instruction_decode(code, size, address, instruction);
}

/* The first instruction from @address on that suits a probe, or 0. */
static guint64 find_place(const StsProbedBinary *binary, guint64 address) {
  StsInstruction instruction;

  for (; decode(binary, address, &instruction); address += instruction.length)
    if (!instruction.is_passable)
      return instruction.takes_probe ? address : 0;
  return 0;
}

gboolean sts_sites_add_entry(GArray *sites, const StsProbedBinary *binary, guint64 address, guint32 roles) {
  guint64 place = find_place(binary, address);

  if (place != 0)
    sts_sites_add(sites, sts_probed_binary_to_offset(binary, place), roles);
  return place != 0;
}

static const char *add_site(Walk *self, guint64 address, const StsInstruction *instruction, guint32 roles) {
  if (!instruction->takes_probe)
    return _("one of its exits is an instruction that the kernel cannot probe");
  sts_sites_add(self->sites, sts_probed_binary_to_offset(self->binary, address), roles);
  self->jumps_away |= roles == STS_SITE_JUMPS_AWAY;
  return NULL;
}

static gboolean is_in_a_part(const Walk *self, guint64 address) {
  for (guint i = 0; i < self->parts->len; i++)
    if (address - g_array_index(self->parts, StsExtent, i).start <
        g_array_index(self->parts, StsExtent, i).size)
      return TRUE;
  return FALSE;
}

/* A cold part, or a function that is called last, returns for this one. */
static const char *follow_jump(Walk *self, guint64 address, const StsInstruction *jump) {
  if (sts_probed_binary_is_stub(self->binary, jump->target))
    return jump->flow == STS_FLOW_JUMP ? add_site(self, address, jump, STS_SITE_JUMPS_AWAY)
                                       : _("it leaves for another library by a conditional jump");
  g_array_append_vals(self->targets, &jump->target, 1);
  if (jump->target >= self->start && jump->target <= self->entry)
    return add_site(self, address, jump, STS_SITE_REPEATS);
  if (is_in_a_part(self, jump->target))
    return NULL;
  StsExtent part = sts_probed_binary_find_extent(self->binary, jump->target);
  if (part.size == 0)
    return _("it jumps to code whose bounds are not known");
  g_array_append_val(self->parts, part);
  return self->parts->len > MAX_PARTS ? _("it has too many exits") : NULL;
}

static const char *follow(Walk *self, guint64 address, const StsInstruction *instruction,
                          gboolean in_switch) {
  switch (instruction->flow) {
  case STS_FLOW_RETURN:
    return add_site(self, address, instruction, STS_SITE_RETURNS);
  case STS_FLOW_JUMP:
  case STS_FLOW_BRANCH:
    return follow_jump(self, address, instruction);
  case STS_FLOW_COMPUTED_JUMP:
    return in_switch ? NULL : add_site(self, address, instruction, STS_SITE_JUMPS_AWAY);
  case STS_FLOW_ON:
  case STS_FLOW_CALL:
  case STS_FLOW_TABLE_JUMP:
    break;
  }
  return NULL;
}

static const char *sweep(Walk *self, StsExtent part) {
  guint64 address = part.start;
  guint since_load = SWITCH_REACH;
  StsInstruction instruction;

  for (; address - part.start < part.size && decode(self->binary, address, &instruction);
       address += instruction.length) {
    const char *problem = follow(self, address, &instruction, since_load < SWITCH_REACH);
    if (problem || self->sites->len > STS_MAX_SITES)
      return problem ? problem : _("it has too many exits");
    g_hash_table_add(self->starts, GSIZE_TO_POINTER(address));
    since_load = instruction.loads_offset          ? 0
                 : instruction.flow == STS_FLOW_ON ? since_load + 1
                                                   : SWITCH_REACH;
  }
  return address - part.start == part.size ? NULL : _("its code does not read as a row of instructions");
}

static gboolean starts_instruction(StsProbedBinary *binary, guint64 wanted) {
  StsExtent function = sts_probed_binary_find_extent(binary, wanted);
  guint64 address = function.start;
  StsInstruction instruction;
  gboolean is_met = FALSE;

  for (; address - function.start < function.size && decode(binary, address, &instruction);
       address += instruction.length)
    is_met |= address == wanted;
  return is_met && address - function.start == function.size;
}

gboolean sts_sites_add_return(GArray *sites, StsProbedBinary *binary, guint64 address) {
  StsInstruction instruction;
  gboolean fits =
      starts_instruction(binary, address) && decode(binary, address, &instruction) && instruction.takes_probe;

  if (fits)
    sts_sites_add(sites, sts_probed_binary_to_offset(binary, address), STS_SITE_AFTER_CALL);
  return fits;
}

/* Where it jumps away, its end shows only in its callers. These are the direct ones in the same section. */
static void add_callers(Walk *self) {
  GElf_Shdr text;
  gsize size = 0;
  const guint8 *code = gelf_getshdr(sts_elf_file_find_section(self->binary->file, ".text"), &text)
                           ? sts_probed_binary_get_code(self->binary, text.sh_addr, &size)
                           : NULL;
  guint n_callers = 0;
  StsInstruction call;

  for (gsize i = 0; code && i + STS_CALL_LENGTH < MIN(size, text.sh_size) && n_callers < MAX_CALLERS; i++) {
    guint64 after = text.sh_addr + i + STS_CALL_LENGTH;
    if (!STS_MAY_BE_CALL(code + i) ||
        !sts_instruction_decode(code + i, STS_CALL_LENGTH, text.sh_addr + i, &call) ||
        call.target != self->start)
      continue;
    n_callers++;
    if (self->sites->len < STS_MAX_SITES && starts_instruction(self->binary, after - STS_CALL_LENGTH))
      sts_sites_add_return(self->sites, self->binary, after);
  }
}

const char *sts_sites_add_exits(GArray *sites, StsProbedBinary *binary, StsExtent function) {
  g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(StsExtent));
  g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(guint64));
  g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
  Walk walk = {binary, sites, function.start, find_place(binary, function.start), parts, targets, starts};

  g_array_append_val(parts, function);
  for (guint i = 0; i < parts->len; i++) {
    const char *problem = sweep(&walk, g_array_index(parts, StsExtent, i));
    if (problem)
      return problem;
  }
  for (guint i = 0; i < targets->len; i++) {
    guint64 target = g_array_index(targets, guint64, i);
    if (!g_hash_table_contains(starts, GSIZE_TO_POINTER(target)))
      return _("it jumps into the middle of an instruction");
  }
  if (!g_hash_table_contains(starts, GSIZE_TO_POINTER(walk.entry)))
    return _("it starts with an instruction that the kernel cannot probe");
  if (walk.jumps_away)
    add_callers(&walk);
  return NULL;
}
