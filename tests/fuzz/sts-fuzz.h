/* The fuzz targets: one for each parser. libFuzzer drives them, and the ordinary tests replay their cases. */
#pragma once

#include "sts-format.h"

typedef struct _StsFuzzTarget StsFuzzTarget;

struct _StsFuzzTarget {
  const char *name; /* NULL ends the list */
  void (*run)(const StsFuzzTarget *self, GBytes *input);
  const StsFormat *format; /* for a reader's target, which passes over any other input */
  gboolean has_offsets;    /* so that an input whose length changes is mostly spoilt */
};

extern const StsFuzzTarget sts_fuzz_targets[];

/* Makes an input that loads go through every step of the workout. Else its bytes choose one, which lets
 * the fuzzer try ten times as many. */
extern gboolean sts_fuzz_is_thorough;

/* The path of a file that holds @input, until the next call. */
const char *sts_fuzz_store(GBytes *input);

/* The same for the same bytes, so that a fault comes again. */
GRand *sts_fuzz_seed_random(GBytes *input);

/* A string that ends at @input's end, or at its first zero. */
char *sts_fuzz_copy_text(GBytes *input);

void sts_fuzz_capture(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_native(const StsFuzzTarget *self, GBytes *input);

void sts_fuzz_kallsyms(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_perf_map(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_breakpad(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_arm_tables(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_elf(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_go_names(const StsFuzzTarget *self, GBytes *input);

void sts_fuzz_go_table(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_runtime_records(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_hotspot(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_v8(const StsFuzzTarget *self, GBytes *input);
void sts_fuzz_code_list(const StsFuzzTarget *self, GBytes *input);

void sts_fuzz_probed_elf(const StsFuzzTarget *self, GBytes *input);
