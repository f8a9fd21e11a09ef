#include "sts-past.h"

#include "sts-past-code.h"
#include "sts-past-states.h"
#include "sts-runtime-facts.h"

typedef struct {
  StsThreadRecord name; /* of no size until there is one */
  StsRecord *place;     /* or NULL */
  StsLineRecord *lines[STS_STACK_SLOTS];
  GHashTable *pages; /* address → StsPageRecord; NULL for most */
} Thread;

struct _StsPast {
  GByteArray *lasting;   /* records that hold for the whole recording */
  GHashTable *threads;   /* tid → Thread */
  GHashTable *processes; /* pid → GPtrArray of StsMappingRecord with its path, oldest first */
  GHashTable *parents;   /* pid → the nearest of its ancestors that lives, or that is the target */
  gint32 target;
  StsPastStates *states;
  StsPastCode *code;
  StsRuntimeFacts *facts;
};

static void thread_free(gpointer data) {
  for (gsize slot = 0; slot < STS_STACK_SLOTS; slot++)
    g_free(((Thread *)data)->lines[slot]);
  g_clear_pointer(&((Thread *)data)->pages, g_hash_table_unref);
  g_free(((Thread *)data)->place);
  g_free(data);
}

StsPast *sts_past_new(void) {
  StsPast *self = g_new(StsPast, 1);

  *self = (StsPast){g_byte_array_new(),
                    g_hash_table_new_full(NULL, NULL, NULL, thread_free),
                    g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                    g_hash_table_new(NULL, NULL),
                    .states = sts_past_states_new(),
                    .code = sts_past_code_new(),
                    .facts = sts_runtime_facts_new()};
  return self;
}

void sts_past_free(StsPast *self) {
  g_byte_array_unref(self->lasting);
  g_hash_table_unref(self->threads);
  g_hash_table_unref(self->processes);
  g_hash_table_unref(self->parents);
  sts_past_states_free(self->states);
  sts_past_code_free(self->code);
  sts_runtime_facts_free(self->facts);
  g_free(self);
}

static Thread *get_thread(StsPast *self, gint32 tid) {
  if (!g_hash_table_contains(self->threads, GINT_TO_POINTER(tid)))
    g_hash_table_insert(self->threads, GINT_TO_POINTER(tid), g_new0(Thread, 1));
  return g_hash_table_lookup(self->threads, GINT_TO_POINTER(tid));
}

static GPtrArray *get_mappings(StsPast *self, gint32 pid) {
  if (!g_hash_table_contains(self->processes, GINT_TO_POINTER(pid)))
    g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), g_ptr_array_new_with_free_func(g_free));
  return g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
}

static void add_line(StsPast *self, const StsLineRecord *line) {
  StsLineRecord **slot = &get_thread(self, line->head.tid)->lines[STS_STACK_SLOT(line->address)];

  if (!*slot)
    *slot = g_new(StsLineRecord, 1);
  **slot = *line;
  (*slot)->head.size = sizeof *line;
}

static void add_page(StsPast *self, const StsPageRecord *page) {
  Thread *thread = get_thread(self, page->head.tid);
  StsPageRecord *copy = g_memdup2(page, sizeof *page);

  if (!thread->pages)
    thread->pages = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  copy->head.size = sizeof *copy;
  g_hash_table_replace(thread->pages, &copy->address, copy);
}

/* A compiler at run time maps the same memory over and over. */
static void add_mapping(StsPast *self, const StsMappingRecord *mapping) {
  GPtrArray *mappings = get_mappings(self, mapping->head.pid);

  for (guint i = mappings->len; i-- > 0;) {
    const StsMappingRecord *old = g_ptr_array_index(mappings, i);
    if (old->start >= mapping->start && old->start + old->length <= mapping->start + mapping->length)
      g_ptr_array_remove_index(mappings, i);
  }
  g_ptr_array_add(mappings, g_memdup2(mapping, mapping->head.size));
}

static gpointer copy_mapping(gconstpointer mapping, gpointer pid) {
  StsRecord *copy = g_memdup2(mapping, ((const StsRecord *)mapping)->size);

  copy->pid = GPOINTER_TO_INT(pid);
  return copy;
}

static void add_process(StsPast *self, gint32 pid, gint32 parent) {
  g_hash_table_insert(self->processes, GINT_TO_POINTER(pid),
                      g_ptr_array_copy(get_mappings(self, parent), copy_mapping, GINT_TO_POINTER(pid)));
  g_hash_table_insert(self->parents, GINT_TO_POINTER(pid), GINT_TO_POINTER(parent));
}

/* Its orphans stay in the program. */
static void end_process(StsPast *self, gint32 pid) {
  gpointer ancestor, parent;
  GHashTableIter iterator;

  g_hash_table_remove(self->processes, GINT_TO_POINTER(pid));
  if (pid == self->target ||
      !g_hash_table_steal_extended(self->parents, GINT_TO_POINTER(pid), NULL, &ancestor))
    return;
  g_hash_table_iter_init(&iterator, self->parents);
  while (g_hash_table_iter_next(&iterator, NULL, &parent))
    if (GPOINTER_TO_INT(parent) == pid)
      g_hash_table_iter_replace(&iterator, ancestor);
}

void sts_past_add(StsPast *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;

  sts_past_states_add(self->states, record);
  sts_past_code_add(self->code, record);
  sts_runtime_facts_learn(self->facts, record);
  if (head->type == STS_RECORD_TARGET)
    self->target = head->pid;
  switch (head->type) {
  case STS_RECORD_TARGET:
  case STS_RECORD_CGROUP:
  case STS_RECORD_WARNING:
  case STS_RECORD_KALLSYMS:
    g_byte_array_append(self->lasting, (const guint8 *)record, head->size);
    break;
  case STS_RECORD_THREAD:
  case STS_RECORD_RENAME: {
    StsThreadRecord *name = &get_thread(self, record->thread.tid)->name;
    *name = record->thread;
    name->head.size = sizeof *name;
    break;
  }
  case STS_RECORD_PLACE: {
    Thread *thread = get_thread(self, head->tid);
    g_free(thread->place);
    thread->place = g_memdup2(record, head->size);
    break;
  }
  case STS_RECORD_LINE:
    add_line(self, &record->line);
    break;
  case STS_RECORD_PAGE:
    add_page(self, &record->page);
    break;
  case STS_RECORD_MAPPING:
  case STS_RECORD_FILE_MAPPING:
    add_mapping(self, &record->mapping);
    break;
  case STS_RECORD_FORK:
    if (record->thread.pid != head->pid)
      add_process(self, record->thread.pid, head->pid);
    break;
  case STS_RECORD_PARENT:
    g_hash_table_insert(self->parents, GINT_TO_POINTER(head->pid), GINT_TO_POINTER(record->number.number));
    break;
  case STS_RECORD_EXEC:
    g_hash_table_remove(self->processes, GINT_TO_POINTER(head->pid));
    break;
  case STS_RECORD_SWITCH:
    if (record->sched.state == 'X')
      g_hash_table_remove(self->threads, GINT_TO_POINTER(head->tid));
    if (head->flags & STS_RECORD_PROCESS_ENDS && head->pid > 0)
      end_process(self, head->pid);
    break;
  default:
    break;
  }
}

static void append_record(gpointer record, gpointer records) {
  gsize size = record ? ((const StsRecord *)record)->size : 0;
  GByteArray *bytes = records;

  if (size == 0)
    return;
  g_byte_array_append(bytes, record, size);
  bytes->data[bytes->len - size + offsetof(StsRecord, flags)] |= STS_RECORD_PAST;
}

static void append_page(gpointer address, gpointer page, gpointer records) {
  append_record(page, records);
}

static void append_thread(gpointer tid, gpointer data, gpointer records) {
  Thread *thread = data;

  append_record(&thread->name, records);
  append_record(thread->place, records);
  for (gsize slot = 0; slot < STS_STACK_SLOTS; slot++)
    append_record(thread->lines[slot], records);
  if (thread->pages)
    g_hash_table_foreach(thread->pages, append_page, records);
}

static void append_process(gpointer pid, gpointer mappings, gpointer records) {
  g_ptr_array_foreach(mappings, append_record, records);
}

static void append_parent(gpointer pid, gpointer parent, gpointer records) {
  StsNumberRecord record = {
      {sizeof record, STS_RECORD_PARENT, .tid = STS_RECORD_STRANGER, .pid = GPOINTER_TO_INT(pid)},
      GPOINTER_TO_INT(parent)};

  append_record(&record, records);
}

GByteArray *sts_past_get_records(const StsPast *self, guint64 start) {
  GByteArray *records = g_byte_array_append(g_byte_array_new(), self->lasting->data, self->lasting->len);

  g_hash_table_foreach(self->threads, append_thread, records);
  g_hash_table_foreach(self->processes, append_process, records);
  g_hash_table_foreach(self->parents, append_parent, records);
  sts_runtime_facts_foreach(self->facts, append_record, records);
  sts_past_code_foreach(self->code, append_record, records);
  sts_past_states_append(self->states, start, records);
  return records;
}
