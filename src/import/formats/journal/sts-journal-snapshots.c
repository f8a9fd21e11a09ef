#include "sts-journal-snapshots.h"

#include "sts-id-map.h"
#include "sts-journal-machine.h"
#include "sts-stack-pages.h"

typedef struct {
  StsIdMap places; /* a slot → its place in lines */
  GArray *lines;   /* StsLineRecord */
  StsStackPages pages;
} Thread;

struct _StsJournalSnapshots {
  StsJournalMachine machine;
  GHashTable *threads; /* by tid */
  gint32 ended_tid;    /* its last switch is the latest record, and may have a stack */

  /* Of the last snapshot. */
  gint32 tid;
  gboolean has_read_pages;
  guint8 stack[STS_STACK_SLOTS][STS_STACK_LINE_SIZE];
};

static void thread_free(gpointer data) {
  Thread *thread = data;

  sts_id_map_clear(&thread->places);
  g_array_unref(thread->lines);
  sts_stack_pages_clear(&thread->pages);
  g_free(thread);
}

StsJournalSnapshots *sts_journal_snapshots_new(StsJournalMachine machine) {
  StsJournalSnapshots *self = g_new0(StsJournalSnapshots, 1);

  self->machine = machine;
  self->threads = g_hash_table_new_full(sts_hash_direct, NULL, NULL, thread_free);
  return self;
}

void sts_journal_snapshots_free(StsJournalSnapshots *self) {
  g_hash_table_unref(self->threads);
  g_free(self);
}

static Thread *ensure_thread(StsJournalSnapshots *self, gint32 tid) {
  Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(tid));

  if (!thread) {
    thread = g_memdup2(&(Thread){.lines = g_array_new(FALSE, FALSE, sizeof(StsLineRecord))}, sizeof *thread);
    g_hash_table_insert(self->threads, GINT_TO_POINTER(tid), thread);
  }
  return thread;
}

static void add_line(Thread *thread, const StsLineRecord *line) {
  guint32 place = sts_id_map_number(&thread->places, STS_STACK_SLOT(line->address));
  g_array_set_size(thread->lines, thread->places.n_used);
  g_array_index(thread->lines, StsLineRecord, place) = *line;
}

void sts_journal_snapshots_learn(StsJournalSnapshots *self, const StsAnyRecord *record) {
  if (self->ended_tid != 0)
    g_hash_table_remove(self->threads, GINT_TO_POINTER(self->ended_tid));
  self->ended_tid =
      record->head.type == STS_RECORD_SWITCH && record->sched.state == 'X' ? record->head.tid : 0;
  if (record->head.type == STS_RECORD_LINE)
    add_line(ensure_thread(self, record->head.tid), &record->line);
  else if (record->head.type == STS_RECORD_PAGE)
    sts_stack_pages_add(&ensure_thread(self, record->head.tid)->pages, &record->page);
}

/* Returns the number of bytes that the journal has. */
static gsize assemble(StsJournalSnapshots *self, const StsSchedRecord *record) {
  const Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(record->head.tid));
  guint64 address = STS_STACK_LINE(record->sp);
  gsize n_lines = 0;

  for (; thread && n_lines < MIN(record->n_lines, STS_STACK_SLOTS);
       n_lines++, address += STS_STACK_LINE_SIZE) {
    guint32 place = sts_id_map_get(&thread->places, STS_STACK_SLOT(address));
    if (place == STS_NO_ID || g_array_index(thread->lines, StsLineRecord, place).address != address)
      break;
    memcpy(self->stack[n_lines], g_array_index(thread->lines, StsLineRecord, place).words,
           STS_STACK_LINE_SIZE);
  }
  return n_lines * STS_STACK_LINE_SIZE;
}

static const guint8 *find_outer_word(gpointer data, guint64 address) {
  StsJournalSnapshots *self = data;
  const Thread *thread = g_hash_table_lookup(self->threads, GINT_TO_POINTER(self->tid));

  self->has_read_pages = TRUE;
  return thread ? sts_stack_pages_find(&thread->pages, self->tid, address) : NULL;
}

void sts_journal_snapshots_get(StsJournalSnapshots *self, const StsSchedRecord *record,
                               StsSnapshot *snapshot) {
  gsize size = assemble(self, record), below = record->sp % STS_STACK_LINE_SIZE;

  self->tid = record->head.tid;
  self->has_read_pages = FALSE;
  *snapshot = (StsSnapshot){.stack = (const guint8 *)self->stack + below,
                            .stack_size = size > below ? size - below : 0,
                            .find_beyond = record->stack_flags & STS_STACK_DEEP ? find_outer_word : NULL,
                            .beyond = self};
  sts_journal_machine_set_registers(self->machine, record, snapshot);
}

gboolean sts_journal_snapshots_has_read_pages(const StsJournalSnapshots *self) {
  return self->has_read_pages;
}
