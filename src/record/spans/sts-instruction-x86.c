#include "sts-instruction.h"

#if STS_HAS_ZYDIS

#include <Zydis/Zydis.h>

static StsFlow find_flow(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *first) {
  ZydisInstructionCategory category = decoded->meta.category;

  if (category == ZYDIS_CATEGORY_RET)
    return STS_FLOW_RETURN;
  if (category == ZYDIS_CATEGORY_CALL)
    return STS_FLOW_CALL;
  if (category == ZYDIS_CATEGORY_COND_BR && decoded->raw.imm[0].is_relative)
    return STS_FLOW_BRANCH;
  if (decoded->mnemonic != ZYDIS_MNEMONIC_JMP)
    return STS_FLOW_ON;
  if (first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return STS_FLOW_JUMP;
  return decoded->attributes & ZYDIS_ATTRIB_HAS_NOTRACK ? STS_FLOW_TABLE_JUMP : STS_FLOW_COMPUTED_JUMP;
}

/* The kernel refuses these prefixes, and has taken vector instructions for the jumps that share their
 * opcodes. */
static gboolean takes_probe(const ZydisDecodedInstruction *decoded) {
  static const guint8 refused[] = {0x26, 0x2e, 0x36, 0x3e, 0xf0};

  for (guint i = 0; i < decoded->raw.prefix_count; i++)
    if (memchr(refused, decoded->raw.prefixes[i].value, sizeof refused))
      return FALSE;
  return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
         decoded->meta.category != ZYDIS_CATEGORY_INTERRUPT && decoded->mnemonic != ZYDIS_MNEMONIC_HLT;
}

gboolean sts_instruction_decode_x86(const guint8 *code, gsize size, guint64 address,
                                    StsInstruction *instruction) {
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  ZydisDecodedInstruction decoded;
  ZydisDecoder decoder;

  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &decoded, operands)) ||
      decoded.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || decoded.meta.category == ZYDIS_CATEGORY_IO ||
      decoded.meta.category == ZYDIS_CATEGORY_IOSTRINGOP)
    return FALSE;
  *instruction = (StsInstruction){find_flow(&decoded, operands), decoded.length};
  if (decoded.raw.imm[0].is_relative)
    instruction->target = address + decoded.length + decoded.raw.imm[0].value.s;
  instruction->takes_probe = takes_probe(&decoded);
  instruction->is_passable = decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
                             (instruction->flow == STS_FLOW_ON && !instruction->takes_probe &&
                              decoded.meta.category != ZYDIS_CATEGORY_INTERRUPT);
  instruction->is_nop = code[0] == 0x90 || (code[0] == 0x0f && code[1] == 0x1f);
  instruction->loads_offset = decoded.mnemonic == ZYDIS_MNEMONIC_MOVSXD &&
                              operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY && operands[1].mem.scale == 4;
  return TRUE;
}

#else

gboolean sts_instruction_decode_x86(const guint8 *code, gsize size, guint64 address,
                                    StsInstruction *instruction) {
  return FALSE;
}

#endif
