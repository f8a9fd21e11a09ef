#include "sts-code-fact.h"

enum { MAX_FIELD = 1000, N_FIELDS = 4 };

void sts_code_sink_give(const StsCodeSink *self, StsCodeFact fact, const GString *frames) {
  fact.frames = frames ? frames->str : "";
  fact.frames_size = frames ? frames->len : 0;
  self->take(&fact, self->data);
}

void sts_code_frames_add(GString *frames, const StsCodeFrame *frame) {
  const char *const texts[] = {frame->function, frame->module, frame->file ? frame->file : ""};
  gsize before = frames->len;

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    g_string_append_c(g_string_append_len(frames, texts[i], (gssize)strnlen(texts[i], MAX_FIELD)), '\0');
  g_string_append_printf(frames, "%u", frame->line);
  g_string_append_c(frames, '\0');
  if (frames->len > STS_MAX_CODE_FRAMES_SIZE)
    g_string_truncate(frames, before);
}

gboolean sts_code_frames_next(const char *frames, gsize size, gsize *offset, StsCodeFrame *frame) {
  const char *fields[N_FIELDS];

  for (gsize i = 0; i < N_FIELDS; i++) {
    const char *end = *offset < size ? memchr(frames + *offset, '\0', size - *offset) : NULL;
    if (!end)
      return FALSE;
    fields[i] = frames + *offset;
    *offset = end + 1 - frames;
  }
  *frame = (StsCodeFrame){fields[0], fields[1], fields[2], (guint32)g_ascii_strtoull(fields[3], NULL, 10)};
  return TRUE;
}
