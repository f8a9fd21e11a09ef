/* Names the frames in Windows images: by a Breakpad symbol file if one matches, else as module+offset. */
#pragma once

#include "sts-etl-record.h"

/* What a trace tells of an image. */
typedef struct {
  StsStringId path;
  guint32 size, link_time; /* the time is 0 if unknown */
  const char *pdb_path;    /* NULL unless the trace was merged */
  StsGuid pdb_guid;
  guint32 pdb_age;
} StsEtlImage;

typedef struct _StsEtlModules StsEtlModules;

/* @symbol_dirs is borrowed, and can be NULL. */
StsEtlModules *sts_etl_modules_new(StsCapture *capture, const char *const *symbol_dirs);
void sts_etl_modules_free(StsEtlModules *self);

/* The module's number, which is the same for all processes that have the image. */
guint32 sts_etl_modules_open(StsEtlModules *self, const StsEtlImage *image);

StsFrameId sts_etl_modules_get_frame(StsEtlModules *self, guint32 number, guint64 offset, gboolean in_kernel,
                                     gboolean is_return_address);

/* Lists the modules in the capture's stacks. */
void sts_etl_modules_finish(StsEtlModules *self);
