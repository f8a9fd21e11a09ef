#include "sts-live-output.h"

void sts_live_output_init(StsLiveOutput *self) {
  *self = (StsLiveOutput){.warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void sts_live_output_clear(StsLiveOutput *self) {
  g_hash_table_unref(self->warnings);
}

void sts_live_output_add(StsLiveOutput *self, StsRecord *record, gsize size, const char *rest,
                         gsize rest_size) {
  rest_size = MIN(rest_size, STS_RECORD_MAX_SIZE - size);
  record->size = size + rest_size;
  g_byte_array_append(self->records, (const guint8 *)record, size);
  g_byte_array_append(self->records, (const guint8 *)rest, rest_size);
}

void sts_live_output_add_code(StsLiveOutput *self, gint32 pid, const StsCodeFact *fact) {
  StsCodeRecord record = {
      {.type = STS_RECORD_CODE, .tid = STS_RECORD_STRANGER, .pid = pid, .time = self->time},
      fact->start,
      fact->size,
      fact->since,
      fact->frame_size,
      fact->form,
      fact->is_glue};

  sts_live_output_add(self, &record.head, sizeof record, fact->frames, fact->frames_size);
}

void sts_live_output_warn(StsLiveOutput *self, const char *text) {
  StsRecord head = {
      .type = STS_RECORD_WARNING, .tid = STS_RECORD_STRANGER, .pid = STS_RECORD_STRANGER, .time = self->time};

  if (g_hash_table_add(self->warnings, g_strdup(text)))
    sts_live_output_add(self, &head, sizeof head, text, strlen(text));
}
