/* What a journal's registers and call numbers mean on the machine that recorded it. */
#pragma once

#include "sts-calls.h"
#include "sts-journal.h"
#include "sts-snapshot.h"

static inline StsAbi sts_journal_machine_get_abi(StsJournalMachine machine) {
  return machine == STS_JOURNAL_ARM64 ? STS_ABI_ARM64 : STS_ABI_X86_64;
}

/* And the snapshot's machine. */
static inline void sts_journal_machine_set_registers(StsJournalMachine machine, const StsSchedRecord *record,
                                                     StsSnapshot *snapshot) {
  enum { RBX = 3, RDI = 5, RBP = 6, RSP = 7, X29 = 29, X30 = 30, SP = 31 };
  StsRegisters *registers = &snapshot->registers;

  registers->pc = record->ip;
  if (machine == STS_JOURNAL_ARM64) {
    snapshot->machine = STS_MACHINE_ARM64;
    sts_registers_set(registers, SP, record->sp);
    sts_registers_set(registers, X29, record->bp);
    sts_registers_set(registers, X30, record->lr);
  } else {
    snapshot->machine = STS_MACHINE_X86_64;
    sts_registers_set(registers, RSP, record->sp);
    sts_registers_set(registers, RBP, record->bp);
    sts_registers_set(registers, RBX, record->bx);
    sts_registers_set(registers, RDI, record->di);
  }
}
