#include "sts-source-blocks.h"

#include "sts-workers.h"

enum { SLOTS_PER_THREAD = 3 };

typedef struct {
  StsJob job;
  const StsBlockReader *reader;
  StsBlock block;
  gpointer parser;
} Slot;

static StsText get_text(const Slot *slot) {
  return (StsText){slot->block.bytes, slot->block.bytes + slot->block.length};
}

static void parse_block(StsJob *job) {
  Slot *slot = (Slot *)job;

  sts_block_fetch(&slot->block);
  slot->reader->parse(slot->parser, get_text(slot));
}

void sts_blocks_read(StsSource *source, const StsBlockReader *reader, gpointer data) {
  gsize n_slots = 1 + (gsize)SLOTS_PER_THREAD * (sts_workers_count_threads() - 1);
  g_autofree Slot *slots = g_new0(Slot, n_slots);
  StsWorkers *workers = sts_workers_new();
  gboolean goes_on = TRUE;

  for (gsize n_claimed = 0, n_taken = 0; goes_on; n_taken++) {
    for (; n_claimed < n_taken + n_slots; n_claimed++) {
      Slot *slot = &slots[n_claimed % n_slots];
      if (!sts_source_claim_block(source, &slot->block))
        break;
      if (!slot->parser)
        *slot = (Slot){{parse_block}, reader, slot->block, reader->new_parser(data)};
      /* A source of one block is not worth a thread. */
      if (n_claimed == 0)
        parse_block(&slot->job);
      else
        sts_workers_submit(workers, &slot->job);
    }
    if (n_taken == n_claimed)
      break;
    Slot *slot = &slots[n_taken % n_slots];
    sts_workers_wait(workers, &slot->job);
    reader->take(slot->parser, get_text(slot), data);
    goes_on = sts_source_finish_block(source, &slot->block);
  }

  sts_workers_free(workers);
  for (gsize i = 0; i < n_slots; i++) {
    g_clear_pointer(&slots[i].parser, reader->free_parser);
    g_free(slots[i].block.bytes);
  }
}
