/* The targets for what is read of runtimes: from a Go binary, and from a program's memory. */
#include "sts-fuzz.h"
#include "sts-go-table.h"
#include "sts-symbols.h"

/* The input is both the table and the functions' data. */
void sts_fuzz_go_table(const StsFuzzTarget *self, GBytes *input) {
  enum { TEXT = 0x1000, N_ADDRESSES = 0x60 };
  gsize size;
  const guint8 *bytes = g_bytes_get_data(input, &size);
  g_autoptr(StsGoTable) table =
      sts_go_table_new(&(StsGoModule){bytes, size, TEXT, bytes, size, size % 2 ? EM_AARCH64 : EM_X86_64});
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(StsSourcePlace));

  for (guint64 address = TEXT; table && address < TEXT + N_ADDRESSES; address += 5) {
    StsUnwindRule *rule = sts_go_table_read_rule(table, address);
    g_clear_pointer(&rule, sts_unwind_rule_free);
    sts_go_table_find_places(table, address, places);
  }
  for (guint i = 0; i < places->len; i++) {
    const StsSourcePlace *place = &g_array_index(places, StsSourcePlace, i);
    g_assert_true(!place->function || strlen(place->function) > 0);
    g_assert_true(!place->file || strlen(place->file) > 0);
  }
}

/* A native stack of a few frames, which frame pointers lead through. */
static void unwind_chain(StsSymbols *symbols, const StsRuntimeRecord *record, GArray *frames) {
  enum { RBP = 6, RSP = 7, CODE = 0x1000, N_WORDS = 8 };
  guint64 stack[N_WORDS];
  StsSnapshot snapshot = {STS_MACHINE_X86_64, {CODE}, (const guint8 *)stack, sizeof stack};

  for (guint i = 0; i < N_WORDS; i++)
    stack[i] = i % 2 ? CODE + i : record->key + (i + 2) * sizeof *stack;
  sts_registers_set(&snapshot.registers, RSP, record->key);
  sts_registers_set(&snapshot.registers, RBP, record->key);
  sts_symbols_map(symbols, record->head.pid, &(StsMapping){CODE, CODE, .path = "[code]"});
  sts_symbols_unwind(symbols, record->head.pid, &snapshot, frames);
}

/* The input is a row of records, as the BPF program makes of whatever it finds in memory. */
void sts_fuzz_runtime_records(const StsFuzzTarget *self, GBytes *input) {
  g_autoptr(StsCapture) capture = sts_capture_new();
  g_autoptr(StsSymbols) symbols = sts_symbols_new(capture, &(StsSymbolOptions){.is_offline = TRUE});
  g_autoptr(StsRuntimeFacts) facts = sts_runtime_facts_new();
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
  gsize size, offset = 0;
  const guint8 *bytes = g_bytes_get_data(input, &size);
  StsAnyRecord record;

  while (sts_record_take(bytes, size, &offset, &record) == STS_TAKEN_WHOLE) {
    sts_runtime_facts_learn(facts, &record);
    if (record.head.type != STS_RECORD_RUNTIME || record.head.pid <= 0)
      continue;
    g_autofree char *text = sts_runtime_record_get_text(&record.runtime, record.runtime.part);
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_array_set_size(frames, 0);
    unwind_chain(symbols, &record.runtime, frames);
    sts_symbols_weave(symbols, facts, record.head.tid, TRUE, frames);
    for (guint i = 0; i < frames->len; i++)
      g_assert_cmpuint(g_array_index(frames, StsFrameId, i), <, capture->stacks.frames->len);
  }
}
