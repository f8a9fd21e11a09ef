/* The helper's standard output, which carries journal records to the recorder. */
#pragma once

#include <glib.h>

#include "sts-journal.h"

/* The head of a record that belongs to no thread, at the present time. */
StsRecord sts_stream_make_head(StsRecordType type);

/* Adds a struct of @size bytes that starts with an StsRecord, and then @text unless that is NULL. */
void sts_stream_add(const void *record, gsize size, const char *text);
void sts_stream_add_text(StsRecordType type, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns whether the stream has room for more before it is flushed. */
gboolean sts_stream_add_whole(const StsRecord *record);

/* FALSE once the recorder has gone. */
gboolean sts_stream_flush(void);

/* Takes out the records that have not been flushed, to put them back behind later ones. */
GByteArray *sts_stream_take(void);
void sts_stream_put_back(const GByteArray *records);
