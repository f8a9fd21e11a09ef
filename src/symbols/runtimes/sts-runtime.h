/* A runtime whose programs have functions that no binary lists. Each is one StsRuntime in
 * sts-runtime-table.c, with its layouts in data/rules/runtimes.json, and if it must be read at the very
 * moment of a stack, one part of sts-runtimes.bpf.h. */
#pragma once

#include "sts-capture.h"
#include "sts-elf-file.h"
#include "sts-live-reader.h"
#include "sts-runtime-facts.h"
#include "sts-snapshot.h"

/* What a binary proves to be. */
typedef struct {
  StsRuntimePlan plan; /* with the binary's own addresses. Without a runtime, the BPF program reads nothing */
  char *problem;       /* a translated sentence for the capture's warnings, or NULL */
} StsRuntimeMatch;

/* One step of unwinding. */
typedef struct {
  guint64 pc, sp;
  guint first; /* its place among the frames; inlined calls make several */
} StsNativeFrame;

/* A user stack, and what the runtime's tables said at that moment. */
typedef struct {
  StsCapture *capture;
  const StsRuntimeFacts *facts;
  const StsRuntimeRecord *record; /* of STS_TOPIC_FRAMES */
  const GArray *natives;          /* StsNativeFrame, innermost first */
  GArray *frames;                 /* StsFrameId, likewise; it can begin with the kernel's */
  StsMachine machine;
  gboolean is_whole;
  StsIdMap *known; /* the runtime's own notes, which last as long as the capture is read */

  /* Appends to @frames those of another stack of the process. Returns whether that is whole. */
  gboolean (*unwind)(gpointer data, const StsSnapshot *snapshot);
  gpointer data;
} StsWeaving;

/* The environment in which a runtime writes a perf map or jitdump. */
typedef struct {
  const char *variable, *value;
  const char *folder_variable;
  const char *const *own_settings; /* with any of these variables, which end with NULL, nothing is set */
  const char *notice, *remedy;     /* untranslated: that it was switched on, and that it was not */
} StsListSwitch;

typedef struct {
  StsRuntimeKind kind;

  /* While recording, once for each binary that is mapped. Returns whether it holds this runtime. */
  gboolean (*recognise)(const StsElfFile *binary, StsRuntimeMatch *match);

  /* While reading: puts the runtime's frames among the native ones. The record is untrusted. Can be NULL. */
  void (*weave)(StsWeaving *weaving);

  /* For a runtime that generates code, one of these. */
  const StsLiveReader *live;
  const StsListSwitch *list_switch;
} StsRuntime;

/* Fills in @layout from the entry for @version under @runtime in runtimes.json. @fields ends with NULL; one
 * that the entry lacks is -1. Returns FALSE if there is no such entry. */
gboolean sts_runtime_read_layout(const char *runtime, const char *version, const char *const *fields,
                                 gint32 *layout);

/* The strings in the array @list under @runtime. */
GStrv sts_runtime_read_list(const char *runtime, const char *list);

/* @file can be NULL. A frame @is_library unless the program's authors wrote it. */
StsFrameId sts_runtime_add_frame(StsCapture *capture, const char *module, const char *function,
                                 const char *file, guint32 line, gboolean is_library);
