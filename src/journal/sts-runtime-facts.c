#include "sts-runtime-facts.h"

#include "sts-id-map.h"

struct _StsRuntimeFacts {
  GHashTable *frames, *names; /* tid → record */
  GHashTable *processes;      /* pid → set of records */
};

static guint hash_fact(gconstpointer data) {
  const StsRuntimeRecord *fact = data;

  return sts_hash_id(sts_hash_mix(fact->key) ^ sts_id_pair(fact->topic, fact->part));
}

static gboolean is_same_fact(gconstpointer left, gconstpointer right) {
  const StsRuntimeRecord *a = left, *b = right;

  return a->key == b->key && a->topic == b->topic && a->part == b->part;
}

StsRuntimeFacts *sts_runtime_facts_new(void) {
  StsRuntimeFacts *self = g_new(StsRuntimeFacts, 1);

  *self = (StsRuntimeFacts){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
  return self;
}

void sts_runtime_facts_free(StsRuntimeFacts *self) {
  g_hash_table_unref(self->frames);
  g_hash_table_unref(self->names);
  g_hash_table_unref(self->processes);
  g_free(self);
}

static void add(StsRuntimeFacts *self, const StsRuntimeRecord *record) {
  gpointer copy = g_memdup2(record, record->head.size), pid = GINT_TO_POINTER(record->head.pid);

  if (record->topic < STS_TOPIC_FIRST_FACT) {
    g_hash_table_insert(record->topic == STS_TOPIC_FRAMES ? self->frames : self->names,
                        GINT_TO_POINTER(record->head.tid), copy);
    return;
  }
  if (!g_hash_table_contains(self->processes, pid))
    g_hash_table_insert(self->processes, pid, g_hash_table_new_full(hash_fact, is_same_fact, g_free, NULL));
  g_hash_table_add(g_hash_table_lookup(self->processes, pid), copy);
}

void sts_runtime_facts_learn(StsRuntimeFacts *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;
  gboolean is_last_switch = head->type == STS_RECORD_SWITCH && record->sched.state == 'X';

  if (head->type == STS_RECORD_RUNTIME)
    add(self, &record->runtime);
  if (head->type == STS_RECORD_EXEC || is_last_switch) {
    g_hash_table_remove(self->frames, GINT_TO_POINTER(head->tid));
    g_hash_table_remove(self->names, GINT_TO_POINTER(head->tid));
  }
  if (head->type == STS_RECORD_EXEC || (is_last_switch && head->flags & STS_RECORD_PROCESS_ENDS))
    g_hash_table_remove(self->processes, GINT_TO_POINTER(head->pid));
}

const StsRuntimeRecord *sts_runtime_facts_find(const StsRuntimeFacts *self, gint32 pid, guint8 topic,
                                               guint64 key, guint16 part) {
  GHashTable *facts = g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));

  return facts ? g_hash_table_lookup(facts, &(StsRuntimeRecord){.key = key, .topic = topic, .part = part})
               : NULL;
}

const StsRuntimeRecord *sts_runtime_facts_find_frames(const StsRuntimeFacts *self, gint32 tid) {
  return g_hash_table_lookup(self->frames, GINT_TO_POINTER(tid));
}

static void visit_records(GHashTable *records, GFunc visit, gpointer data) {
  GHashTableIter iterator;
  gpointer record;

  g_hash_table_iter_init(&iterator, records);
  while (g_hash_table_iter_next(&iterator, NULL, &record))
    visit(record, data);
}

void sts_runtime_facts_foreach(const StsRuntimeFacts *self, GFunc visit, gpointer data) {
  GHashTableIter iterator;
  gpointer facts;

  g_hash_table_iter_init(&iterator, self->processes);
  while (g_hash_table_iter_next(&iterator, NULL, &facts))
    visit_records(facts, visit, data);
  visit_records(self->frames, visit, data);
  visit_records(self->names, visit, data);
}

char *sts_runtime_record_get_text(const StsRuntimeRecord *record, guint width) {
  gsize size;
  const guint8 *bytes = sts_runtime_record_get_bytes(record, &size);

  return sts_runtime_decode_text(bytes, size, width);
}

char *sts_runtime_decode_text(const guint8 *bytes, gsize size, guint width) {
  enum { REPLACEMENT_CHARACTER = 0xfffd };

  if (width == 0 || width > sizeof(gunichar))
    return g_utf8_make_valid((const char *)bytes, (gssize)strnlen((const char *)bytes, size));
  GString *text = g_string_new(NULL);
  for (gsize at = 0; at + width <= size; at += width) {
    gunichar character = 0;
    memcpy(&character, bytes + at, width);
    character = GUINT32_FROM_LE(character);
    g_string_append_unichar(text, character != 0 && g_unichar_validate(character) ? character
                                                                                  : REPLACEMENT_CHARACTER);
  }
  return g_string_free(text, FALSE);
}
