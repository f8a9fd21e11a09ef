#include "sts-live-stacks.h"

#include "sts-journal-stacks.h"
#include "sts-past.h"
#include "sts-verdicts.h"

/* Where waits come faster than this, one at a known instruction and stack pointer is taken for the same. */
#define MIN_TIME_BETWEEN_UNWINDINGS (250 * STS_MICROSECOND)

/* The importer's tables only grow. Beyond these, they are made anew from what is still alive. */
enum { MAX_CHANGES = 4096, MAX_STACKS = 1 << 16, MAX_CODE_FACTS = 1 << 18 };

struct _StsLiveStacks {
  StsHeldBinaries *binaries;
  const char *dirs[2];
  StsPast *alive;
  StsTime unwound_at;

  StsImporter *importer; /* gets no events: it only holds the stacks */
  StsJournalStacks *stacks;
  StsVerdicts *verdicts;
  GArray *places;  /* of each stack */
  StsIdMap known;  /* a thread's registers → the stack that they had last */
  guint n_changes; /* threads and mappings that have come */
  guint n_code_facts;
};

static void open_tables(StsLiveStacks *self) {
  self->importer = sts_importer_new(1);
  self->stacks = sts_journal_stacks_new(&(StsSymbolOptions){.dirs = self->dirs, .is_offline = TRUE},
                                        STS_JOURNAL_OWN_MACHINE, self->importer);
  self->verdicts = sts_verdicts_new(sts_importer_get_capture(self->importer));
  self->places = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(StsLivePlace)), 1);
  self->n_changes = self->n_code_facts = 0;
}

static void close_tables(StsLiveStacks *self) {
  sts_id_map_clear(&self->known);
  g_array_unref(self->places);
  sts_verdicts_free(self->verdicts);
  sts_journal_stacks_free(self->stacks);
  sts_importer_free(self->importer);
}

static void renew_tables(StsLiveStacks *self) {
  g_autoptr(GByteArray) records = sts_past_get_records(self->alive, 0);
  StsAnyRecord record;

  close_tables(self);
  open_tables(self);
  for (gsize offset = 0; sts_record_take(records->data, records->len, &offset, &record) == STS_TAKEN_WHOLE;)
    sts_journal_stacks_learn(self->stacks, &record);
}

StsLiveStacks *sts_live_stacks_new(StsHeldBinaries *binaries) {
  StsLiveStacks *self = g_new0(StsLiveStacks, 1);

  self->binaries = binaries;
  self->alive = sts_past_new();
  open_tables(self);
  return self;
}

void sts_live_stacks_free(StsLiveStacks *self) {
  close_tables(self);
  sts_past_free(self->alive);
  g_free(self);
}

void sts_live_stacks_learn(StsLiveStacks *self, const StsAnyRecord *record) {
  StsRecordType type = record->head.type;
  gboolean is_change = type == STS_RECORD_THREAD || type == STS_RECORD_FORK || type == STS_RECORD_EXEC ||
                       type == STS_RECORD_MAPPING || type == STS_RECORD_FILE_MAPPING;

  if (!is_change && type != STS_RECORD_LINE && type != STS_RECORD_PAGE && type != STS_RECORD_RUNTIME &&
      type != STS_RECORD_CODE && !(type == STS_RECORD_SWITCH && record->sched.state == 'X'))
    return;
  sts_past_add(self->alive, record);
  sts_journal_stacks_learn(self->stacks, record);
  self->n_changes += is_change;
  self->n_code_facts += type == STS_RECORD_CODE;
  if (self->n_changes > MAX_CHANGES || self->n_code_facts > MAX_CODE_FACTS)
    renew_tables(self);
}

static guint64 hash_string(const StsCapture *capture, guint64 hash, StsStringId string) {
  return sts_hash_mix(hash ^ g_str_hash(sts_capture_string(capture, string)));
}

static void note_role(const StsCapture *capture, const StsFrame *frame, StsLivePlace *place) {
  const StsRules *rules = sts_rules_get();
  const char *function = sts_capture_string(capture, frame->function),
             *module = sts_capture_string(capture, frame->module);

  place->keeps_house |= sts_patterns_match_function(rules->housekeeping_functions, function) != STS_NO_RULE;
  place->is_interactive |=
      sts_patterns_match_function(rules->interactive_functions, function) != STS_NO_RULE ||
      sts_patterns_match_module(rules->interactive_modules, module) != STS_NO_RULE;
}

static void place_new_stacks(StsLiveStacks *self) {
  StsCapture *capture = sts_importer_get_capture(self->importer);
  const StsStacks *stacks = &capture->stacks;

  sts_verdicts_update(self->verdicts, capture);
  for (StsStackId stack = self->places->len; stack < stacks->table.n_rows; stack++) {
    StsLivePlace place = g_array_index(self->places, StsLivePlace, stacks->parent[stack]);
    const StsFrame *frame = sts_stacks_top(stacks, stack);

    if (frame->own_name != STS_NO_STRING) {
      place.id = hash_string(capture, place.id + frame->line, frame->function);
      place.root = place.depth++ > 0 ? place.root : hash_string(capture, 0, frame->own_name);
    }
    note_role(capture, frame, &place);
    place.wait = sts_verdicts_get_wait(self->verdicts, stack);
    place.resource = sts_verdicts_get_resource(self->verdicts, stack);
    g_array_append_val(self->places, place);
  }
}

/* Without the kernel's part, which says nothing of the program's loop. */
static StsStackId unwind(StsLiveStacks *self, const StsSchedRecord *sched) {
  StsAnyRecord record;

  if (self->places->len > MAX_STACKS || self->known.n_used > MAX_STACKS)
    renew_tables(self);
  if (self->binaries)
    self->dirs[0] = sts_held_binaries_lay_out_new(self->binaries);
  self->unwound_at = (StsTime)sched->head.time;
  record.sched = *sched;
  record.head.size = sizeof *sched;
  StsStackId stack = sts_journal_stacks_get(self->stacks, &record);
  if (stack >= self->places->len)
    place_new_stacks(self);
  return stack;
}

StsLivePlace sts_live_stacks_find_place(StsLiveStacks *self, const StsSchedRecord *record) {
  guint64 key = sts_hash_mix(sts_hash_mix(record->ip + record->head.tid) ^ record->sp) + record->variant;
  StsStackId stack = sts_id_map_get(&self->known, key);

  if (record->stack_flags & STS_STACK_THINNED)
    return g_array_index(self->places, StsLivePlace, stack == STS_NO_ID ? STS_NO_STACK : stack);
  if (stack == STS_NO_ID || record->head.type == STS_RECORD_LATE_STACK ||
      (StsTime)record->head.time - self->unwound_at > MIN_TIME_BETWEEN_UNWINDINGS) {
    stack = unwind(self, record);
    sts_id_map_set(&self->known, key, stack);
  }
  return g_array_index(self->places, StsLivePlace, stack);
}
