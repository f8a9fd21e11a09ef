/* Perfetto traces. A first walk over the packets gathers what any of them may depend on, wherever it stands:
 * clocks, tracks, names and symbols. A second reads the events, and the kernel's are merged last. */
#include "sts-perfetto-reader.h"

#include <glib/gi18n.h>

#include "sts-callstacks.h"
#include "sts-format.h"
#include "sts-json-members.h"
#include "sts-json-reader.h"
#include "sts-load-error.h"
#include "sts-samples.h"
#include "sts-task-states.h"
#include "sts-track-events.h"
#include "sts-unread-packets.h"

enum { STATE_CLEARED = 1 << 0, NEEDS_STATE = 1 << 1 };

/* What each of several merged files has for itself. */
typedef struct {
  const StsTraceFile *given;
  StsTrackDescriptors *tracks;
  GString *chrome_json, *chrome_ftrace;
  gboolean buffer_wrapped;
} File;

typedef struct {
  StsImporter *importer;
  StsSource *source;
  StsTrackEvents events; /* and the capture, clocks and tracks */
  StsPerfettoSamples samples;
  StsTaskIds *ids;
  StsTaskStates *task_states;
  StsCallstacks *callstacks;
  StsBundleEvents *decoder;
  StsBundles *bundles;

  File *files, *file;
  guint n_files;
  StsIdMap sequence_numbers;
  GPtrArray *sequences;
  guint32 n_generations;
  gboolean has_machine, has_ftrace;
  guint64 machine;

  gboolean buffer_wrapped, buffer_filled, is_damaged;
  guint64 n_untimed, n_stateless, n_foreign;
} Reader;

static void read_system_info(Reader *self, const StsMessage *info) {
  enum { UTSNAME = 1, MACHINE = 4 };
  StsCapture *capture = self->events.capture;
  StsMessage names;

  if (sts_message_enter(info, UTSNAME, &names))
    sts_bundle_events_set_machine(
        self->decoder, sts_capture_string(capture, sts_message_string(&names, MACHINE, capture->strings)));
}

static void read_stats(Reader *self, StsText stats) {
  enum { BUFFERS = 1, CHUNKS_OVERWRITTEN = 3, CHUNKS_DISCARDED = 18 };
  StsMessage buffer;
  StsText bytes;

  while (sts_wire_scan_repeated(&stats, BUFFERS, &bytes) && sts_message_decode(&buffer, bytes)) {
    self->file->buffer_wrapped |= sts_message_number(&buffer, CHUNKS_OVERWRITTEN) > 0;
    self->buffer_wrapped |= self->file->buffer_wrapped;
    self->buffer_filled |= sts_message_number(&buffer, CHUNKS_DISCARDED) > 0;
  }
}

/* Ids of threads and cores repeat between machines, so only the first machine is read. */
static gboolean is_foreign(Reader *self, const StsMessage *packet) {
  guint64 machine = sts_message_number(packet, STS_PACKET_MACHINE_ID);

  return self->has_machine && machine != self->machine;
}

static void choose_machine(Reader *self, const StsMessage *packet) {
  if (self->has_machine ||
      !(sts_packet_has_events(packet) || sts_message_has(packet, STS_PACKET_CLOCK_SNAPSHOT)))
    return;
  self->has_machine = TRUE;
  self->machine = sts_message_number(packet, STS_PACKET_MACHINE_ID);
}

static StsSequence *find_sequence(Reader *self, const StsMessage *packet) {
  guint32 index =
      sts_id_map_number(&self->sequence_numbers,
                        sts_id_pair(self->events.file, sts_message_number(packet, STS_PACKET_SEQUENCE_ID)));

  if (index == self->sequences->len) {
    g_ptr_array_add(self->sequences, sts_sequence_new(index + 1));
    sts_sequence_clear(g_ptr_array_index(self->sequences, index), ++self->n_generations);
  }
  return g_ptr_array_index(self->sequences, index);
}

static gint32 get_writer(const StsMessage *packet) {
  return (gint32)sts_message_number(packet, STS_PACKET_WRITER_PID);
}

static void survey_packet(const StsMessage *packet, gboolean is_lasting, gpointer data) {
  Reader *self = data;
  StsMessage inner;

  if (sts_message_has(packet, STS_PACKET_MODULE_SYMBOLS))
    sts_callstacks_add_symbols(self->callstacks, sts_message_bytes(packet, STS_PACKET_MODULE_SYMBOLS));
  choose_machine(self, packet);
  if (is_foreign(self, packet))
    return;
  if (sts_message_has(packet, STS_PACKET_FTRACE_EVENTS))
    self->has_ftrace = find_sequence(self, packet)->has_ftrace = TRUE;
  if (sts_message_has(packet, STS_PACKET_CLOCK_SNAPSHOT))
    sts_clocks_add_snapshot(self->events.clocks, find_sequence(self, packet)->id,
                            sts_message_bytes(packet, STS_PACKET_CLOCK_SNAPSHOT));
  if (sts_message_has(packet, STS_PACKET_TRACK_DESCRIPTOR))
    sts_track_descriptors_add(self->events.tracks, sts_message_bytes(packet, STS_PACKET_TRACK_DESCRIPTOR),
                              get_writer(packet));
  if (sts_message_has(packet, STS_PACKET_PROCESS_TREE))
    sts_task_ids_add_tree(self->ids, sts_message_bytes(packet, STS_PACKET_PROCESS_TREE));
  if (sts_message_has(packet, STS_PACKET_GENERIC_PROCESS_TREE))
    sts_task_ids_add_generic_tree(self->ids, sts_message_bytes(packet, STS_PACKET_GENERIC_PROCESS_TREE));
  if (sts_message_has(packet, STS_PACKET_TASK_STATE))
    sts_task_states_survey(self->task_states, sts_message_bytes(packet, STS_PACKET_TASK_STATE));
  if (sts_message_has(packet, STS_PACKET_TRACE_STATS))
    read_stats(self, sts_message_bytes(packet, STS_PACKET_TRACE_STATS));
  if (sts_message_has(packet, STS_PACKET_SYSTEM_INFO) &&
      sts_message_enter(packet, STS_PACKET_SYSTEM_INFO, &inner))
    read_system_info(self, &inner);
}

static void note_gap(Reader *self, StsSequence *sequence) {
  self->events.damage->counts[STS_DAMAGE_UNCOUNTED_LOSSES]++;
  if (sequence->has_ftrace)
    sts_bundles_add_gap(self->bundles);
  if (sequence->last_thread_event != STS_NO_TIME)
    sts_slice_tracker_lose(self->events.slices, sequence->thread, sequence->last_thread_event);
  sequence->last_thread_event = STS_NO_TIME;
}

/* The first packet of every sequence says that it follows a gap, since it may. */
static StsSequence *enter_sequence(Reader *self, const StsMessage *packet) {
  StsSequence *sequence = find_sequence(self, packet);

  if (sts_message_number(packet, STS_PACKET_PREVIOUS_DROPPED)) {
    sequence->has_gap = TRUE;
    if (sequence->has_begun)
      note_gap(self, sequence);
  }
  sequence->has_begun = TRUE;
  sequence->writer = get_writer(packet);
  if (sts_message_number(packet, STS_PACKET_SEQUENCE_FLAGS) & STATE_CLEARED ||
      sts_message_number(packet, STS_PACKET_STATE_CLEARED))
    sts_sequence_clear(sequence, ++self->n_generations);
  return sequence;
}

static void update_sequence(Reader *self, StsSequence *sequence, const StsMessage *packet) {
  enum { THREAD_TIME = 6, THREAD_OWN_TIME = 7 };
  StsMessage thread, process;

  if (sts_message_has(packet, STS_PACKET_DEFAULTS)) {
    sts_sequence_set_defaults(sequence, sts_message_bytes(packet, STS_PACKET_DEFAULTS),
                              self->events.capture->strings);
    const StsTrackDescriptor *track = sts_track_descriptors_get(self->events.tracks, sequence->track);
    sequence->has_thread |= track->is_thread;
    sequence->thread = track->is_thread ? track->owner : sequence->thread;
  }
  if (sts_message_has(packet, STS_PACKET_INTERNED_DATA)) {
    StsText data = sts_message_bytes(packet, STS_PACKET_INTERNED_DATA);
    sts_sequence_intern_texts(sequence, data, self->events.capture->strings);
    sts_callstacks_intern(self->callstacks, sequence, data);
  }
  if (sts_message_has(packet, STS_PACKET_CLOCK_SNAPSHOT))
    sts_clocks_restart(self->events.clocks, sequence->id,
                       sts_message_bytes(packet, STS_PACKET_CLOCK_SNAPSHOT));
  if (sts_message_has(packet, STS_PACKET_PROCESS_DESCRIPTOR) &&
      sts_message_enter(packet, STS_PACKET_PROCESS_DESCRIPTOR, &process))
    sts_track_descriptors_add_process(self->events.tracks, &process, sequence->writer);
  if (sts_message_has(packet, STS_PACKET_THREAD_DESCRIPTOR) &&
      sts_message_enter(packet, STS_PACKET_THREAD_DESCRIPTOR, &thread)) {
    sequence->has_thread = TRUE;
    sequence->thread = sts_track_descriptors_add_thread(self->events.tracks, &thread, sequence->writer);
    sequence->time_us = sts_message_number(&thread, THREAD_TIME);
    sequence->thread_time_us = sts_message_number(&thread, THREAD_OWN_TIME);
  }
}

static StsTime read_time(Reader *self, const StsSequence *sequence, const StsMessage *packet) {
  guint32 clock = sts_message_has(packet, STS_PACKET_CLOCK_ID)
                      ? sts_message_number(packet, STS_PACKET_CLOCK_ID)
                      : sequence->clock_id;
  StsTime time;

  /* A snapshot's own time is not a step of the clocks that it sets. */
  if (!sts_message_has(packet, STS_PACKET_TIMESTAMP) || sts_message_has(packet, STS_PACKET_CLOCK_SNAPSHOT) ||
      !sts_clocks_convert(self->events.clocks, sequence->id,
                          clock != 0 ? clock : self->file->given->default_clock,
                          sts_message_number(packet, STS_PACKET_TIMESTAMP), &time))
    return STS_NO_TIME;
  return time;
}

/* Chrome wraps the text of its older sources in pieces. */
static void read_chrome_events(Reader *self, StsText bundle) {
  enum { OLD_EVENTS = 1, FTRACE_TEXT = 4, JSON = 5, JSON_TYPE = 1, JSON_TEXT = 2 };
  StsWireField field;
  StsMessage json;

  while (sts_wire_scan_field(&bundle, &field)) {
    StsText text = sts_wire_value_bytes(field.value);
    if (field.id == FTRACE_TEXT) {
      g_string_append_len(self->file->chrome_ftrace, text.at, (gssize)sts_text_length(text));
    } else if (field.id == JSON && sts_message_decode(&json, text) &&
               sts_message_number(&json, JSON_TYPE) == 0) {
      text = sts_message_bytes(&json, JSON_TEXT);
      g_string_append_len(self->file->chrome_json, text.at, (gssize)sts_text_length(text));
    } else {
      sts_importer_pass_over(self->importer, "chrome_events", field.id == OLD_EVENTS || field.id == JSON);
    }
  }
}

static void read_task_change(Reader *self, const StsMessage *packet, StsTime time) {
  StsMessage change;

  if (time == STS_NO_TIME)
    self->n_untimed++;
  else if (sts_message_enter(packet, STS_PACKET_TASK_STATE, &change))
    sts_task_states_add(self->task_states, &change, time);
  else if (sts_message_enter(packet, STS_PACKET_TASK_RENAME, &change))
    sts_task_states_add_rename(self->task_states, &change, time);
  else
    self->events.damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
}

static gboolean lacks_state(const StsSequence *sequence, const StsMessage *packet) {
  return sequence->has_gap && (sts_message_number(packet, STS_PACKET_SEQUENCE_FLAGS) & NEEDS_STATE) != 0;
}

static void read_packet(const StsMessage *packet, gboolean is_lasting, gpointer data) {
  Reader *self = data;
  StsMessage inner;

  if (is_foreign(self, packet)) {
    self->n_foreign += !sts_message_has(packet, STS_PACKET_MODULE_SYMBOLS);
    return;
  }
  StsSequence *sequence = enter_sequence(self, packet);
  update_sequence(self, sequence, packet);
  sts_bundles_set_symbols(self->bundles, sequence->generation,
                          sts_message_bytes(packet, STS_PACKET_INTERNED_DATA));
  StsTime time = read_time(self, sequence, packet);

  if (sts_message_has(packet, STS_PACKET_FTRACE_EVENTS))
    sts_bundles_add(self->bundles, sts_message_bytes(packet, STS_PACKET_FTRACE_EVENTS), is_lasting);
  else if (lacks_state(sequence, packet))
    self->n_stateless++;
  else if (sts_message_has(packet, STS_PACKET_TRACK_EVENT))
    self->n_untimed += !sts_track_events_add(&self->events, sequence,
                                             sts_message_bytes(packet, STS_PACKET_TRACK_EVENT), time);
  else if (sts_message_enter(packet, STS_PACKET_PERF_SAMPLE, &inner))
    sts_samples_add(&self->samples, sequence, &inner, time);
  else if (sts_message_enter(packet, STS_PACKET_STREAMING_PROFILE, &inner))
    sts_samples_add_profile(&self->samples, sequence, &inner);
  else if (sts_message_has(packet, STS_PACKET_CHROME_EVENTS))
    read_chrome_events(self, sts_message_bytes(packet, STS_PACKET_CHROME_EVENTS));
  else if (sts_message_has(packet, STS_PACKET_TASK_STATE) || sts_message_has(packet, STS_PACKET_TASK_RENAME))
    read_task_change(self, packet, time);
  else
    sts_pass_over_packet(self->importer, packet);
}

static void report_damage(Reader *self, const StsPacketWalk *walk) {
  const char *name = self->n_files > 1 ? self->file->given->name : "";

  self->events.damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] += walk->n_damaged;
  self->is_damaged |= walk->n_skipped_bytes > 0 || walk->n_damaged > 0;
  if (walk->n_skipped_bytes == 0)
    return;
  g_autofree char *text =
      g_strdup_printf(ngettext("The trace is cut off or damaged at byte %lu, and %lu byte was skipped.",
                               "The trace is cut off or damaged at byte %lu, and %lu bytes were skipped.",
                               walk->n_skipped_bytes),
                      (gulong)walk->first_skipped, (gulong)walk->n_skipped_bytes);
  sts_importer_warn(self->importer, "%s%s%s", name, *name ? ": " : "", text);
}

static void report(const Reader *self) {
  gulong n_untimed = self->n_untimed + self->samples.n_untimed + sts_bundles_count_untimed(self->bundles);
  gulong n_stateless = self->n_stateless, n_foreign = self->n_foreign;
  gulong n_deep = self->events.n_deep_arguments;
  StsImporter *importer = self->importer;

  if (self->buffer_wrapped)
    sts_importer_warn(
        importer, _("A ring buffer wrapped, so the oldest events are missing. Record with a larger buffer."));
  if (self->buffer_filled)
    sts_importer_warn(importer,
                      _("A buffer filled up, so the last events are missing. Record with a larger buffer."));
  if (n_stateless > 0)
    sts_importer_warn(
        importer,
        ngettext("%lu packet refers to lost ones, and was skipped. Record with incremental_state_config.",
                 "%lu packets refer to lost ones, and were skipped. Record with incremental_state_config.",
                 n_stateless),
        n_stateless);
  if (n_untimed > 0)
    sts_importer_warn(importer,
                      ngettext("%lu event has no time on the trace's clock, and was skipped.",
                               "%lu events have no time on the trace's clock, and were skipped.", n_untimed),
                      n_untimed);
  if (n_foreign > 0)
    sts_importer_warn(importer,
                      ngettext("%lu packet comes from another machine, and was skipped.",
                               "%lu packets come from other machines, and were skipped.", n_foreign),
                      n_foreign);
  if (n_deep > 0)
    sts_importer_warn(importer,
                      ngettext("%lu argument is nested too deeply, and is not shown.",
                               "%lu arguments are nested too deeply, and are not shown.", n_deep),
                      n_deep);
  sts_task_ids_report(self->ids);
}

static void read_chrome_texts(const Reader *self, const File *file) {
  const GString *json = file->chrome_json, *ftrace = file->chrome_ftrace;

  if (json->len > 0)
    sts_trace_json_read_text((StsText){json->str, json->str + json->len}, self->importer);
  sts_trace_json_read_system_events((StsText){ftrace->str, ftrace->str + ftrace->len}, self->importer);
}

/* Makes it the file that is being read. All files' walks take the progress from @from to @to. */
static StsPacketWalk enter_file(Reader *self, guint index, double from, double to) {
  double share = (to - from) / self->n_files;
  gsize size;
  const char *bytes = g_bytes_get_data(self->files[index].given->bytes, &size);

  self->file = &self->files[index];
  self->events.file = index;
  self->events.tracks = self->file->tracks;
  if (self->n_files > 1)
    self->events.file_name = sts_strings_add(self->events.capture->strings, self->file->given->name);
  return (StsPacketWalk){
      self->source, {bytes, bytes + size}, from + index * share, from + (index + 1) * share, .data = self};
}

static gboolean check_events(const Reader *self, GError **error) {
  if (sts_importer_has_events(self->importer))
    return TRUE;
  if (self->is_damaged)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("This Perfetto trace is cut off or damaged, and holds no whole event"));
  else if (self->samples.n_scheduler_stacks > 0)
    g_set_error(
        error, STS_LOAD_ERROR, STS_LOAD_ERROR_EMPTY,
        _("This Perfetto trace holds stacks taken at switches or wake-ups, but not those events; also record sched/sched_switch and sched/sched_waking with linux.ftrace"));
  else
    g_set_error(
        error, STS_LOAD_ERROR, STS_LOAD_ERROR_EMPTY,
        _("This Perfetto trace holds no events to show; record linux.ftrace, linux.perf or track_event"));
  return FALSE;
}

static gboolean read_trace(Reader *self, GError **error) {
  static const double surveyed = 0.2;

  for (guint i = 0; i < self->n_files; i++) {
    StsPacketWalk walk = enter_file(self, i, 0, surveyed);
    walk.visit = survey_packet;
    if (!sts_packets_walk(&walk, error))
      return FALSE;
  }
  sts_clocks_resolve(self->events.clocks);

  double walked = self->has_ftrace ? 0.4 : 1;
  for (guint i = 0; i < self->n_files; i++) {
    StsPacketWalk walk = enter_file(self, i, surveyed, walked);
    walk.visit = read_packet;
    sts_track_descriptors_resolve(self->file->tracks);
    /* Each core's first surviving bundle begins at another time. */
    if (self->file->buffer_wrapped || self->file->given->follows_gap)
      sts_bundles_add_gap(self->bundles);
    if (!sts_packets_walk(&walk, error))
      return FALSE;
    report_damage(self, &walk);
  }
  sts_bundles_add_events(self->bundles, sts_task_states_finish(self->task_states));
  if (!sts_bundles_merge(self->bundles, self->source, walked, error))
    return FALSE;
  for (guint i = 0; i < self->n_files; i++)
    read_chrome_texts(self, &self->files[i]);
  report(self);
  return check_events(self, error);
}

static void clear_reader(Reader *self) {
  for (File *file = self->files; file < self->files + self->n_files; file++) {
    g_string_free(file->chrome_json, TRUE);
    g_string_free(file->chrome_ftrace, TRUE);
    sts_track_descriptors_free(file->tracks);
  }
  g_free(self->files);
  g_ptr_array_unref(self->sequences);
  sts_id_map_clear(&self->sequence_numbers);
  sts_id_map_clear(&self->events.first_files);
  sts_bundles_free(self->bundles);
  sts_bundle_events_free(self->decoder);
  sts_callstacks_free(self->callstacks);
  sts_task_states_free(self->task_states);
  sts_task_ids_free(self->ids);
  sts_clocks_free(self->events.clocks);
}

gboolean sts_perfetto_read_files(const StsTraceFile *files, guint n_files, StsSource *source,
                                 StsImporter *importer, GError **error) {
  StsTaskIds *ids = sts_task_ids_new(importer);
  StsClocks *clocks = sts_clocks_new(files[0].default_clock);
  Reader self = {
      .importer = importer,
      .source = source,
      .events = {importer, sts_importer_get_capture(importer), sts_importer_get_slices(importer),
                 sts_importer_get_damage(importer), clocks, ids},
      .ids = ids,
      .task_states = sts_task_states_new(importer, ids),
      .callstacks = sts_callstacks_new(importer),
      .decoder = sts_bundle_events_new(importer),
      .files = g_new(File, n_files),
      .n_files = n_files,
      .sequences = g_ptr_array_new_with_free_func((GDestroyNotify)sts_sequence_free),
  };

  for (guint i = 0; i < n_files; i++)
    self.files[i] =
        (File){&files[i], sts_track_descriptors_new(importer, ids), g_string_new(NULL), g_string_new(NULL)};
  self.bundles = sts_bundles_new(importer, clocks, self.decoder);
  self.samples = (StsPerfettoSamples){importer, clocks, ids, self.bundles};
  sts_importer_set_interrupt_advice(importer, _("Record with a newer Perfetto, or with the irq events."));
  gboolean succeeded = read_trace(&self, error);
  self.events.capture->format = "perfetto";
  clear_reader(&self);
  return succeeded;
}

static gboolean read_perfetto(StsSource *source, StsImporter *importer, GError **error) {
  g_autoptr(GBytes) whole = sts_source_read_whole(source);

  return sts_perfetto_read_files(&(StsTraceFile){.bytes = whole}, 1, source, importer, error);
}

const StsFormat sts_perfetto_format = {sts_packets_detect, read_perfetto};
