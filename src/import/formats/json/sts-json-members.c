#include "sts-json-members.h"

#include <glib/gi18n.h>

#include "sts-ftrace-reader.h"
#include "sts-fuchsia-events.h"

typedef enum { MEMBER_OTHER, MEMBER_SAMPLES, MEMBER_FRAMES, MEMBER_SYSTEM } Member;

struct _StsJsonMembers {
  StsImporter *importer;
  StsJsonSamples *samples;

  Member member;
  GString *name;
  gsize depth;

  /* One sample, frame or kernel event, flattened. */
  StsJsonArguments record;
  gboolean in_record;
  StsStringId frame_id;
  StsIdMap long_thread_ids;
};

StsJsonMembers *sts_json_members_new(StsImporter *importer, StsJsonSamples *samples) {
  StsJsonMembers *self = g_new0(StsJsonMembers, 1);

  self->importer = importer;
  self->samples = samples;
  self->name = g_string_new(NULL);
  sts_json_arguments_init(&self->record, sts_importer_get_capture(importer)->strings);
  return self;
}

void sts_json_members_free(StsJsonMembers *self) {
  sts_id_map_clear(&self->long_thread_ids);
  sts_json_arguments_clear(&self->record);
  g_string_free(self->name, TRUE);
  g_free(self);
}

static Member find_member(StsText name) {
  return sts_text_is(name, "samples")             ? MEMBER_SAMPLES
         : sts_text_is(name, "stackFrames")       ? MEMBER_FRAMES
         : sts_text_is(name, "systemTraceEvents") ? MEMBER_SYSTEM
                                                  : MEMBER_OTHER;
}

gboolean sts_json_members_can_read(StsText name) {
  return find_member(name) != MEMBER_OTHER;
}

void sts_json_members_start(StsJsonMembers *self, StsText name) {
  enum { MAX_NAME = 256 };

  self->member = find_member(name);
  g_string_append_len(g_string_truncate(self->name, 0), name.at,
                      (gssize)MIN(sts_text_length(name), MAX_NAME));
  self->depth = 0;
  self->in_record = FALSE;
}

static void pass_over(StsJsonMembers *self, guint64 count) {
  sts_importer_pass_over(self->importer, self->name->str, count);
}

/* The recorder writes its own clock's time to trace_marker, where ftrace stamps it with the kernel's. */
static gboolean find_clock_offset(StsText text, StsTime *offset) {
  static const char sync[] = "trace_event_clock_sync: parent_ts=";
  const char *found = memmem(text.at, sts_text_length(text), sync, strlen(sync));
  StsTime own_time, kernel_time;

  if (!found || !sts_scan_time(&(StsText){found + strlen(sync), text.end}, STS_SECOND, &own_time))
    return FALSE;
  const char *line_end = sts_text_find_last((StsText){text.at, found}, '\n');
  for (StsText line = {line_end ? line_end + 1 : text.at, found}; !sts_text_is_empty(line);
       sts_scan_blanks(&line)) {
    StsText word = sts_scan_word(&line);
    if (sts_scan_time(&word, STS_SECOND, &kernel_time) && sts_text_is(word, ":")) {
      *offset = kernel_time - own_time;
      return own_time > 0;
    }
  }
  return FALSE;
}

void sts_trace_json_read_system_events(StsText text, StsImporter *importer) {
  g_autoptr(GError) error = NULL;
  StsTime offset;

  if (sts_text_is_empty(text))
    return;
  if (!sts_ftrace_read_text(text, importer, &error))
    sts_importer_warn(importer, _("The kernel's events were skipped. %s."), error->message);
  else if (find_clock_offset(text, &offset))
    sts_slice_tracker_set_clock_offset(sts_importer_get_slices(importer), offset);
}

/* Whatever has a time is taken for an event. */
void sts_json_members_add_key(StsJsonMembers *self, StsText key) {
  if (self->in_record)
    sts_json_arguments_add_key(&self->record, key);
  else if (self->member == MEMBER_FRAMES)
    self->frame_id = sts_text_intern(key, self->record.strings);
  else if (sts_text_is(key, "ts"))
    pass_over(self, 1);
}

/* A power monitor's log has a reading on each line that is no comment. */
static guint64 count_readings(StsText log) {
  guint64 count = 0;

  while (!sts_text_is_empty(log)) {
    StsText line = sts_text_trim(sts_scan_until(&log, '\n'));
    count += !sts_text_is_empty(line) && *line.at != '#';
  }
  return count;
}

void sts_json_members_add_value(StsJsonMembers *self, StsText text, gboolean is_string) {
  if (self->in_record)
    sts_json_arguments_add_value(&self->record, text, is_string);
  else if (self->member == MEMBER_SYSTEM && self->depth == 0 && is_string)
    sts_trace_json_read_system_events(text, self->importer);
  else if (self->member == MEMBER_SAMPLES && self->depth > 0)
    pass_over(self, 1);
  else if (self->depth == 0 && is_string && g_str_has_suffix(self->name->str, "AsString"))
    pass_over(self, count_readings(text));
}

/* The kernel's events are an array within an object: Fuchsia's "events", or ETW's "content". */
void sts_json_members_open(StsJsonMembers *self, char bracket) {
  self->depth++;
  if (!self->in_record && bracket == '{' && self->member != MEMBER_OTHER &&
      self->depth == (self->member == MEMBER_SYSTEM ? 3 : 2)) {
    sts_json_arguments_reset(&self->record);
    self->in_record = TRUE;
  }
  if (self->in_record)
    sts_json_arguments_open(&self->record, bracket);
}

static StsGivenId find_given_id(const StsJsonArguments *record, const char *name) {
  gint64 number = sts_json_arguments_find_count(record, name);

  return number >= 0 && number <= G_MAXINT32 ? (StsGivenId)number
                                             : STS_GIVEN_TEXT | sts_json_arguments_find_text(record, name);
}

static gboolean add_record(StsJsonMembers *self) {
  const StsJsonArguments *record = &self->record;
  StsTime time;

  if (self->member == MEMBER_SYSTEM)
    return sts_fuchsia_add_event(record, &self->long_thread_ids, self->importer);
  if (self->member == MEMBER_FRAMES)
    sts_json_samples_add_frame(self->samples, self->frame_id, record);
  else if (sts_json_arguments_find_time(record, "ts", &time))
    sts_json_samples_add(self->samples,
                         (StsActor){find_given_id(record, "pid"), find_given_id(record, "tid")}, time,
                         sts_json_arguments_find_text(record, "sf"), STS_NO_STACK);
  else
    return FALSE;
  return TRUE;
}

void sts_json_members_close(StsJsonMembers *self, char bracket) {
  self->depth--;
  if (!self->in_record)
    return;
  sts_json_arguments_close(&self->record, bracket);
  self->in_record = self->record.depth > 0;
  if (!self->in_record && !add_record(self))
    pass_over(self, 1);
}
