/* A bit for each process or thread id. The machine's other programs pass the recorder's probes too, and this
 * turns them away with one load, of memory that is seldom written. The helper shares it. */
#pragma once

#include <linux/types.h>

enum { STS_ID_LIMIT = 1 << 22 };

typedef struct {
  __u64 words[STS_ID_LIMIT / 64];
} StsIdSet;

#define STS_ID_WORD(set, id) ((set)->words[(__u32)(id) % STS_ID_LIMIT / 64])
#define STS_ID_BIT(id) (1ULL << (__u32)(id) % 64)

#define STS_ID_SET_HAS(set, id) ((STS_ID_WORD(set, id) & STS_ID_BIT(id)) != 0)
#define STS_ID_SET_ADD(set, id) __sync_fetch_and_or(&STS_ID_WORD(set, id), STS_ID_BIT(id))
#define STS_ID_SET_REMOVE(set, id) __sync_fetch_and_and(&STS_ID_WORD(set, id), ~STS_ID_BIT(id))
