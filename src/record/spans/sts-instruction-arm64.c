#include "sts-instruction.h"

enum { LENGTH = 4 };

static gboolean is(guint32 word, guint32 mask, guint32 pattern) {
  return (word & mask) == pattern;
}

static guint32 read_word(const guint8 *code) {
  guint32 word;

  memcpy(&word, code, sizeof word);
  return GUINT32_FROM_LE(word);
}

/* A signed number of instructions, in @width bits from bit @low on. */
static guint64 find_target(guint32 word, guint low, guint width, guint64 address) {
  guint64 distance = word >> low & ((1U << width) - 1), sign = 1U << (width - 1);

  return address + ((distance ^ sign) - sign) * LENGTH;
}

/* BR, BLR and RET. The kernel cannot probe their variants that authenticate the address. */
static StsInstruction decode_register_branch(guint32 word) {
  static const StsFlow flows[] = {STS_FLOW_COMPUTED_JUMP, STS_FLOW_CALL, STS_FLOW_RETURN, STS_FLOW_ON};

  return (StsInstruction){flows[word >> 21 & 3], LENGTH, .takes_probe = is(word, 0xff9ffc1f, 0xd61f0000)};
}

/* BTI, and the signing of the return address. */
static gboolean is_guard(guint32 word) {
  return is(word, 0xffffff3f, 0xd503241f) || is(word, 0xffffffbf, 0xd503233f);
}

/* The kernel cannot step over these. Some releases crash on a load of a literal. */
static gboolean is_refused(guint32 word) {
  gboolean is_nop = word == 0xd503201f, reads_thread_pointer = is(word, 0xffffffe0, 0xd53bd040);

  return is(word, 0x1e000000, 0x00000000) || /* undefined, and SME */
         (is(word, 0xfe000000, 0xd4000000) && !is_nop &&
          !reads_thread_pointer) ||          /* exceptions, the system */
         is(word, 0x3f000000, 0x08000000) || /* exclusive access */
         is(word, 0x3b200c00, 0x19000400) || /* copying or setting memory */
         is(word, 0x3b000000, 0x18000000);   /* literals */
}

/* A switch adds an entry of its table to a base, and jumps there at once. */
static gboolean computes_jump(guint32 word, const guint8 *code, gsize size) {
  return is(word, 0xff000000, 0x8b000000) && size >= 2 * LENGTH &&
         read_word(code + LENGTH) == (0xd61f0000 | (word & 31) << 5);
}

gboolean sts_instruction_decode_arm64(const guint8 *code, gsize size, guint64 address,
                                      StsInstruction *instruction) {
  if (size < LENGTH || address % LENGTH != 0)
    return FALSE;
  guint32 word = read_word(code);

  if (is(word, 0x7c000000, 0x14000000)) /* B, BL */
    *instruction = (StsInstruction){word >> 31 ? STS_FLOW_CALL : STS_FLOW_JUMP, LENGTH,
                                    find_target(word, 0, 26, address), TRUE};
  else if (is(word, 0xff000000, 0x54000000)) /* B.cond, and BC.cond, which the kernel does not know */
    *instruction =
        (StsInstruction){STS_FLOW_BRANCH, LENGTH, find_target(word, 5, 19, address), !(word & 0x10)};
  else if (is(word, 0x7e000000, 0x34000000)) /* CBZ, CBNZ */
    *instruction = (StsInstruction){STS_FLOW_BRANCH, LENGTH, find_target(word, 5, 19, address), TRUE};
  else if (is(word, 0x7e000000, 0x36000000)) /* TBZ, TBNZ */
    *instruction = (StsInstruction){STS_FLOW_BRANCH, LENGTH, find_target(word, 5, 14, address), TRUE};
  else if (is(word, 0xfe000000, 0xd6000000))
    *instruction = decode_register_branch(word);
  else
    *instruction =
        (StsInstruction){STS_FLOW_ON, LENGTH, .takes_probe = !is_refused(word), .is_passable = is_guard(word),
                         .loads_offset = computes_jump(word, code, size)};
  instruction->is_nop = word == 0xd503201f;
  return TRUE;
}
