/* The targets for what names generated code. */
#include "sts-code-list.h"
#include "sts-fake-process.h"
#include "sts-fuzz.h"

/* The input changes a whole process, in steps of a 16-bit place and a byte. Half of them come between two
 * readings, as a running program's changes do. */
static void spoil_and_read(StsFakeProcess *process, GBytes *input) {
  enum { STEP = 3 };
  gsize n_steps = g_bytes_get_size(input) / STEP;

  for (gsize round = 0, step = 0; round < 2; round++) {
    for (; step < n_steps * (round + 1) / 2; step++)
      process->bytes[sts_bytes_get_number(input, STEP * step, 2) % process->size] =
          sts_bytes_get_number(input, STEP * step + 2, 1);
    if (!process->reader)
      g_free(sts_fake_process_open(process));
    if (!process->reader)
      continue;
    g_autofree char *stack = sts_fake_process_unwind(process, (round + 1) * STS_SECOND, round * STS_SECOND);
    if (process->kind->name_thread) {
      g_autofree char *name = process->kind->name_thread(process->reader, 11);
      g_assert_true(!name || g_utf8_validate(name, -1, NULL));
      g_assert_cmpint(process->kind->find_owner(process->reader, 11).tid, >=, 0);
    }
  }
  sts_fake_process_free(process);
}

void sts_fuzz_hotspot(const StsFuzzTarget *self, GBytes *input) {
  spoil_and_read(sts_fake_jvm_new(g_bytes_get_size(input) % 2 ? 17 : 21), input);
}

void sts_fuzz_v8(const StsFuzzTarget *self, GBytes *input) {
  spoil_and_read(sts_fake_v8_new(4), input);
}

static void check_fact(const StsCodeFact *fact, gpointer unused) {
  StsCodeFrame frame;

  g_assert_cmpuint(fact->start + fact->size, >, fact->start);
  g_assert_true(sts_code_frames_next(fact->frames, fact->frames_size, &(gsize){0}, &frame));
}

/* As both formats, and in two pieces. */
void sts_fuzz_code_list(const StsFuzzTarget *self, GBytes *input) {
  gsize size;
  const guint8 *bytes = g_bytes_get_data(input, &size);

  for (StsCodeListFormat format = STS_PERF_MAP; format <= STS_JITDUMP && size > 0; format++) {
    g_autoptr(StsCodeList) list = sts_code_list_new(format, (StsCodeSink){check_fact});
    sts_code_list_feed(list, bytes, size / 2);
    sts_code_list_feed(list, bytes + size / 2, size - size / 2);
  }
}
