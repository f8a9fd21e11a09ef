/* The memory of a JVM or of Node, built by hand, with one thread's stack in it. */
#pragma once

#include "sts-runtime.h"
#include "sts-symbols.h"

typedef struct {
  guint8 *bytes; /* all of its memory, at its own addresses */
  gsize size;
  const StsLiveReader *kind;
  gpointer reader;
  guint64 now;
  StsLiveProcess live;
  StsSnapshot snapshot;
  StsCapture *capture;
  StsSymbols *symbols;

  /* The places that tests change. */
  guint64 compile_id, compiled_name; /* of a JVM: 32 bits, and a Symbol's text */
  guint64 n_unloads;                 /* of a JVM: 64 bits */
  guint64 function_slot;             /* of V8: where the interpreted function's object has its code */
  guint64 optimized_slot;            /* the same of the optimized one */
  guint64 other_function;            /* what could stand there */
} StsFakeProcess;

/* Thread 11 stands in Shop.check, which is inlined in Shop.pay and called by the interpreted Shop.main. It
 * waits for a monitor that thread 12 has. */
StsFakeProcess *sts_fake_jvm_new(guint major);

/* It stands in the optimized pay, with check inlined; called by the baseline serve and the interpreted main.
 */
StsFakeProcess *sts_fake_v8_new(guint minor);

void sts_fake_process_free(StsFakeProcess *self);

/* Returns the problem, or NULL. */
char *sts_fake_process_open(StsFakeProcess *self);

/* Reads at @now a stack of @time. Returns its frames, innermost first, as "function file:line" between "; ".
 */
char *sts_fake_process_unwind(StsFakeProcess *self, guint64 time, guint64 now);

/* For those that build one. */
StsFakeProcess *sts_fake_process_new(const StsRuntime *runtime);
guint64 sts_fake_put(StsFakeProcess *self, const void *bytes, gsize size); /* zeros for NULL */
void sts_fake_export(StsFakeProcess *self, const char *name, const void *bytes, gsize size);
void sts_fake_set_stack(StsFakeProcess *self, guint64 pc, guint64 stack, gsize size, guint64 frame);

#define FAKE_AT(type, address) ((type *)GSIZE_TO_POINTER(address))
#define FAKE_PUT(self, type, ...) sts_fake_put(self, &(type){__VA_ARGS__}, sizeof(type))
#define FAKE_WORDS(self, ...) sts_fake_put(self, (guint64[]){__VA_ARGS__}, sizeof((guint64[]){__VA_ARGS__}))

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsFakeProcess, sts_fake_process_free)
