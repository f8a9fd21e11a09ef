#include "sts-arm-tables.h"

enum { SP = 13, LR = 14, PC = 15, FINISH = 0xb0, ENTRY_SIZE = 8, CANNOT_UNWIND = 1 };

#define IS_COMPACT 0x80000000U

static void pop(StsFramePlan *plan, guint32 registers) {
  for (guint number = 0; number <= PC; number++) {
    if (registers & 1U << number) {
      plan->saved |= 1U << number;
      plan->slots[number] = plan->top;
      plan->top.offset += 4;
    }
  }
}

static guint32 range_from_r4(guint count_less_one) {
  return ((2U << count_less_one) - 1) << 4;
}

/* Returns the instruction's length, or 0 if it refuses to unwind or is not known. @next is its second byte.
 */
static guint follow(StsFramePlan *plan, guint code, guint next) {
  if (code < 0x80) {
    plan->top.offset += (code < 0x40 ? 4 : -4) * (gint64)((code & 0x3f) + 1);
    return 1;
  }
  if (code < 0x90) {
    pop(plan, ((code & 0xf) << 8 | next) << 4);
    return code == 0x80 && next == 0 ? 0 : 2;
  }
  if (code < 0xa0) {
    plan->top = (StsFrameSlot){code & 0xf};
    return plan->saved & 1U << (code & 0xf) ? 0 : 1;
  }
  if (code < 0xb0) {
    pop(plan, range_from_r4(code & 7) | (code & 8 ? 1U << LR : 0));
    return 1;
  }
  if (code == 0xb1) {
    pop(plan, next & 0xf);
    return 2;
  }
  /* Floating-point registers. The older instructions store one word more. */
  if (code == 0xb3 || code == 0xc8 || code == 0xc9) {
    plan->top.offset += 8 * ((next & 0xf) + 1) + (code == 0xb3 ? 4 : 0);
    return 2;
  }
  if ((code & 0xf8) == 0xb8 || (code & 0xf8) == 0xd0) {
    plan->top.offset += 8 * ((code & 7) + 1) + (code < 0xd0 ? 4 : 0);
    return 1;
  }
  return 0;
}

static StsUnwindRule *make_rule(const guint8 *instructions, gsize length) {
  enum { ADD_MUCH = 0xb2 };
  StsFramePlan plan = {.top = {SP}};

  for (gsize at = 0, step; at < length && instructions[at] != FINISH; at += step) {
    if (instructions[at] == ADD_MUCH) {
      plan.top.offset += 0x204;
      for (step = 1; at + step < length && step <= 4 && (step == 1 || instructions[at + step - 1] & 0x80);
           step++)
        plan.top.offset += (gint64)(instructions[at + step] & 0x7f) << (7 * step - 5);
    } else if ((step = follow(&plan, instructions[at], at + 1 < length ? instructions[at + 1] : 0)) == 0) {
      return NULL;
    }
  }
  plan.return_register = plan.saved & 1U << PC ? PC : LR;
  return sts_unwind_rule_new_from_plan(&plan);
}

/* CANNOT_UNWIND if @address is not in the file. */
static guint32 read_word(Elf *elf, guint32 address) {
  size_t size = 0;
  const char *bytes = elf_rawfile(elf, &size);
  GElf_Phdr segment;
  guint32 word;

  for (int i = 0; bytes && gelf_getphdr(elf, i, &segment); i++) {
    guint64 within = address - segment.p_vaddr, offset = segment.p_offset + within;
    if (segment.p_type == PT_LOAD && within < segment.p_filesz && offset < size &&
        size - offset >= sizeof word) {
      memcpy(&word, bytes + offset, sizeof word);
      return GUINT32_FROM_LE(word);
    }
  }
  return CANNOT_UNWIND;
}

/* The word at @address holds a signed distance of 31 bits. */
static guint32 follow_link(Elf *elf, guint32 address) {
  guint32 word = read_word(elf, address);

  return address + ((word & ~IS_COMPACT) | (word << 1 & IS_COMPACT));
}

/* The address of the entry of the last function that begins at or before @address, or 0. */
static guint32 find_entry(Elf *elf, guint64 address) {
  GElf_Ehdr file;
  GElf_Phdr table = {0};

  if (!gelf_getehdr(elf, &file) || file.e_machine != EM_ARM)
    return 0;
  for (int i = 0; table.p_type != PT_ARM_EXIDX; i++)
    if (!gelf_getphdr(elf, i, &table))
      return 0;
  guint32 low = 0, high = table.p_filesz / ENTRY_SIZE;
  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (follow_link(elf, table.p_vaddr + middle * ENTRY_SIZE) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? table.p_vaddr + (low - 1) * ENTRY_SIZE : 0;
}

StsUnwindRule *sts_arm_tables_read_rule(Elf *elf, guint64 address) {
  guint32 entry = find_entry(elf, address), at = entry + 4;

  if (entry == 0 || read_word(elf, at) == CANNOT_UNWIND)
    return NULL;
  if (!(read_word(elf, at) & IS_COMPACT))
    at = follow_link(elf, at);

  /* The shortest form has a header byte. The others have a count of further words too, after a header byte
   * or after the address of a personality routine. */
  guint32 first = read_word(elf, at), words[256] = {0};
  guint n_header_bytes = first >> 24 == 0x80 || !(first & IS_COMPACT) ? 1 : 2, n_words = 1;
  if (!(first & IS_COMPACT)) {
    at += 4;
    n_words += read_word(elf, at) >> 24;
  } else if (n_header_bytes == 2) {
    n_words += first >> 16 & 0xff;
  }
  for (guint i = 0; i < n_words; i++)
    words[i] = GUINT32_TO_BE(read_word(elf, at + 4 * i));
  return make_rule((const guint8 *)words + n_header_bytes, 4 * n_words - n_header_bytes);
}
