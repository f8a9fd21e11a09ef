/* Turns the kernel's paths, such as \Device\HarddiskVolume2\Windows, into those that users know. */
#pragma once

#include "sts-etl-record.h"

typedef struct _StsEtlPaths StsEtlPaths;

StsEtlPaths *sts_etl_paths_new(void);
void sts_etl_paths_free(StsEtlPaths *self);

void sts_etl_paths_add(StsEtlPaths *self, const char *kernel_prefix, const char *drive_prefix);
void sts_etl_paths_add_note(StsEtlPaths *self, const StsEtlRecord *note);

/* Reads a path in UTF-16. One that no prefix fits stays as it is. */
StsStringId sts_etl_paths_read(const StsEtlPaths *self, StsBinary text, StsStrings *strings);
