/* A Java method's name, file and lines. */
#pragma once

#include "sts-code-fact.h"
#include "sts-hotspot-tables.h"

typedef struct {
  char *name, *file;
  gboolean is_jdks;
  gboolean is_hidden; /* Java's own stack traces leave it out */
  guint64 code, code_size;
  GBytes *lines;
  gboolean is_lasting; /* its class is never unloaded */
} StsHotspotMethod;

/* NULL unless a Method is at @address. */
StsHotspotMethod *sts_hotspot_method_read(const StsHotspotTables *tables, guint64 address);
void sts_hotspot_method_free(StsHotspotMethod *self);

guint64 sts_hotspot_method_hash(const StsHotspotMethod *self);

/* Adds its frame at the bytecode @index, unless it is hidden. A negative one stands for its entry. */
void sts_hotspot_method_add_frame(const StsHotspotMethod *self, const StsHotspotTables *tables, gint32 index,
                                  GString *frames);
