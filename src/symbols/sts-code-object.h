/* Something that code was mapped from, and what stands at each place in it. */
#pragma once

#include "sts-capture.h"
#include "sts-kernel-names.h"

typedef enum {
  STS_CODE_FILE,
  STS_CODE_GENERATED, /* a JIT compiler's memory; its offsets are addresses */
  STS_CODE_KERNEL,    /* likewise */
  STS_CODE_KERNEL_MODULE,
} StsCodeKind;

/* Names that came with the capture. */
typedef struct {
  StsNameTable *names;
  gboolean by_address;
} StsCarriedNames;

/* What all binaries share. */
typedef struct {
  StsCapture *capture;
  StsFileSearch search;
  GHashTable *build_ids; /* by path */
  GHashTable *images; /* StsImage by device and inode, since a file can be mapped under any number of paths */
  GHashTable *carried; /* path → StsCarriedNames */
  StsIdMap contained;  /* the ids of processes that have a root of their own */
  StsRecordedKernel recorded_kernel;
  StsKernelNames *kernel; /* NULL until it is needed */
} StsCodeContext;

/* One place in a binary. */
typedef struct {
  gboolean has_read_rule;
  StsUnwindRule *rule;
  guint n_frames;
  StsFrameId frames[]; /* innermost first */
} StsSite;

typedef struct _StsCodeObject StsCodeObject;

/* Copies @mapping, the first that showed it. Nothing is opened yet. */
StsCodeObject *sts_code_object_new(StsCodeContext *context, StsCodeKind kind, gint32 pid,
                                   const StsMapping *mapping);
void sts_code_object_free(StsCodeObject *self);

/* For one that has no file, and is named function by function. Returns the offset that it gives this one. */
guint64 sts_code_object_add_function(StsCodeObject *self, guint64 size, const char *name);

/* The place at @offset, which is mapped at @address. With @wants_rule, its rule is read too. */
const StsSite *sts_code_object_get_site(StsCodeObject *self, guint64 offset, guint64 address,
                                        gboolean wants_rule);

/* The symbol of the variable that lies @distance bytes after the code at @offset, or NULL. @inside is then
 * that place in the variable. */
const char *sts_code_object_find_variable(StsCodeObject *self, guint64 offset, guint64 distance,
                                          guint64 *inside, guint64 *size);

/* NULL unless a frame lies in it, and it is a file that was not found. */
const char *sts_code_object_get_missing_path(const StsCodeObject *self);

/* Returns FALSE if no frame lies in it. */
gboolean sts_code_object_describe(const StsCodeObject *self, StsModule *module);
