/* The string pool. Each distinct text is stored once, as valid UTF-8, and has a 32-bit id.
 * A text's address never changes, so equal addresses mean equal texts. */
#pragma once

#include <glib.h>

typedef guint32 StsStringId;
typedef struct _StsStrings StsStrings;

/* The id of "". */
#define STS_NO_STRING 0

StsStrings *sts_strings_new(void);
void sts_strings_free(StsStrings *self);

/* Bytes that are not UTF-8 become U+FFFD. */
StsStringId sts_strings_add_len(StsStrings *self, const char *text, gsize length);
StsStringId sts_strings_add(StsStrings *self, const char *text);

/* STS_NO_STRING if the pool lacks @text. */
StsStringId sts_strings_find(const StsStrings *self, const char *text);

const char *sts_strings_get(const StsStrings *self, StsStringId id);
guint32 sts_strings_count(const StsStrings *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsStrings, sts_strings_free)
