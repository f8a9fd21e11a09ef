/* The sections of a .stallscope file. */
#pragma once

#include "sts-native-layout.h"

typedef struct {
  const guint8 *at;
  gsize size;
} StsNativeBytes;

typedef struct {
  GBytes *whole; /* not owned */
  StsNativeBytes bytes;
  StsNativeHeader header;
  const StsSection *sections; /* each lies within the bytes */
} StsNativeFile;

/* Reads the header and the directory. */
gboolean sts_native_file_init(StsNativeFile *self, GBytes *whole, GError **error);

/* The address is NULL if the file has no such section. */
StsNativeBytes sts_native_file_find(const StsNativeFile *self, const char *name);
StsNativeBytes sts_native_file_find_field(const StsNativeFile *self, const StsNativeGroup *group,
                                          const StsNativeField *field, const char *suffix);

/* The next of a section's texts. NULL at its end, or at a text that is not sound, which is left in it. */
const char *sts_native_take_text(StsNativeBytes *texts);
