/* What the journal holds of the runtimes that programs run in. The BPF program includes this file too. */
#pragma once

#include "sts-journal.h"

/* These numbers are stored. */
typedef enum {
  STS_RUNTIME_NONE,
  STS_RUNTIME_CPYTHON,
  STS_RUNTIME_GO,
  STS_RUNTIME_HOTSPOT,
  STS_RUNTIME_V8,
  STS_RUNTIME_DOTNET,
  STS_N_RUNTIMES,
} StsRuntimeKind;

/* What an StsRuntimeRecord tells, and what follows it. These numbers are stored too. */
typedef enum {
  /* Of the head's thread, until its next one. The key is the stack pointer of the stack that they belong to.
   */
  STS_TOPIC_FRAMES,
  /* Of the head's thread. The part is the bytes of a character, for Latin-1, UCS-2 or UCS-4, or 0 for UTF-8.
   */
  STS_TOPIC_THREAD_NAME,
  /* From here on, a runtime's own facts about the head's process. Each holds until one of the same topic, key
   * and part comes, or the process ends or calls exec. A child does not inherit them. */
  STS_TOPIC_FIRST_FACT = 16,
} StsRuntimeTopic;

enum { STS_RUNTIME_MAX_ADDRESSES = 2, STS_RUNTIME_MAX_FIELDS = 64 };

/* What the BPF program needs to read a process's runtime. */
typedef struct {
  __u32 runtime; /* StsRuntimeKind */
  __u32 version;
  __u64 addresses[STS_RUNTIME_MAX_ADDRESSES]; /* of the runtime's variables; 0 where there is none */
  __s32 layout[STS_RUNTIME_MAX_FIELDS];       /* by the runtime's own numbers */
} StsRuntimePlan;
