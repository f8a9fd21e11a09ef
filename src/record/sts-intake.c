#include "sts-intake.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 20 };

void sts_intake_init(StsIntake *self) {
  StsProcessRoots *roots = sts_process_roots_new();

  *self = (StsIntake){.records = g_byte_array_new(),
                      .roots = roots,
                      .binaries = sts_held_binaries_new(roots),
                      .runtimes = sts_runtime_watch_new(roots),
                      .unread = g_byte_array_new()};
}

void sts_intake_clear(StsIntake *self) {
  g_byte_array_unref(self->records);
  g_byte_array_unref(self->unread);
  sts_held_binaries_free(self->binaries);
  sts_runtime_watch_free(self->runtimes);
  sts_process_roots_free(self->roots);
  g_clear_pointer(&self->spans, sts_span_probes_free);
  g_free(self->failure);
  g_free(self->survivors);
}

void sts_intake_add_text(StsIntake *self, StsRecordType type, const char *text) {
  gsize length = strnlen(text, STS_RECORD_MAX_TEXT);
  StsRecord head = {sizeof head + length, type, .tid = STS_RECORD_STRANGER, .pid = STS_RECORD_STRANGER,
                    .time = self->time};

  g_byte_array_append(self->records, (const guint8 *)&head, sizeof head);
  g_byte_array_append(self->records, (const guint8 *)text, length);
}

static void take_mapping(StsIntake *self, StsAnyRecord *record) {
  if (sts_held_binaries_identify(self->binaries, record) || self->has_told_denial ||
      !sts_process_roots_get(self->roots, record->head.pid).is_denied)
    return;
  g_autofree char *text = g_strdup_printf(
      _("You may not trace process %d, so the files in its container cannot be read. To get their "
        "names, record as root, with “sudo env -u SUDO_UID stallscope-cli record”."),
      record->head.pid);
  sts_intake_add_text(self, STS_RECORD_WARNING, text);
  self->has_told_denial = TRUE;
}

static void take_record(StsIntake *self, StsAnyRecord *record) {
  if (record->head.type == STS_RECORD_SURVIVORS) {
    g_free(self->survivors);
    self->survivors = g_utf8_make_valid(sts_record_get_rest(record, NULL), -1);
    return;
  }
  sts_process_roots_watch(self->roots, record);
  if (record->head.type == STS_RECORD_PLACE && record->place.root != 0 &&
      !sts_process_roots_get(self->roots, record->head.pid).is_own)
    record->head.flags |= STS_RECORD_CONTAINED;
  if (record->head.type == STS_RECORD_SOURCE) {
    sts_held_binaries_take_source(self->binaries, record);
    return;
  }
  if (record->head.type == STS_RECORD_MAPPING || record->head.type == STS_RECORD_FILE_MAPPING)
    take_mapping(self, record);
  else if (record->head.type == STS_RECORD_FAILURE && !self->failure)
    self->failure = g_utf8_make_valid(sts_record_get_rest(record, NULL), -1);
  sts_span_probes_watch(self->spans, self->binaries, record, self->records);
  sts_runtime_watch_learn(self->runtimes, self->binaries, record, self->records);
  if (record->head.type == STS_RECORD_HIT || record->head.type == STS_RECORD_PAUSE)
    return;
  self->is_ready |= record->head.type == STS_RECORD_READY;
  self->is_over |= record->head.type == STS_RECORD_END;
  self->time = MAX(self->time, (StsTime)record->head.time);
  g_byte_array_append(self->records, (const guint8 *)record, record->head.size);
}

void sts_intake_read(StsIntake *self, int fd) {
  gsize kept = self->unread->len, offset = 0;
  StsAnyRecord record;
  StsTaken taken;

  g_byte_array_set_size(self->unread, kept + READ_SIZE);
  gssize length = read(fd, self->unread->data + kept, READ_SIZE);
  self->is_over |= length == 0 || (length < 0 && errno != EINTR);
  g_byte_array_set_size(self->unread, kept + MAX(length, 0));
  while ((taken = sts_record_take(self->unread->data, self->unread->len, &offset, &record)) ==
         STS_TAKEN_WHOLE)
    take_record(self, &record);
  sts_span_probes_catch_up(self->spans);
  if (!self->is_over)
    sts_runtime_watch_catch_up(self->runtimes);
  self->is_over |= taken == STS_TAKEN_NONSENSE;
  g_byte_array_remove_range(self->unread, 0, offset);
}
