#include "sts-perf-session.h"

#include <glib/gi18n.h>

#include "sts-load-error.h"
#include "sts-perf-features.h"
#include "sts-perf-timeline.h"
#include "sts-simpleperf.h"

enum { UNPACKED_BLOCK_SIZE = 1 << 17 };

static void queue_record(StsPerfSession *self, const StsPerfRecord *record) {
  StsPerfFields fields;

  if (!sts_perf_layouts_read_head(self->layouts, record, &fields) || fields.time >= STS_TIME_LIMIT)
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
  else if (fields.time == 0)
    sts_perf_timeline_add(record, self->timeline);
  else
    sts_perf_queue_push(self->queue, fields.time, record);
}

static void read_attr(StsPerfSession *self, StsBinary body) {
  StsBinary size = sts_binary_from(body, offsetof(struct perf_event_attr, size));
  StsBinary attr = sts_binary_take(&body, sts_perf_u32(&size));

  if (body.failed || !sts_perf_layouts_add(self->layouts, attr, body))
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
}

/* The data lies at the end, as perf has padded the record's own part differently over time. */
static void read_tracing_record(StsPerfSession *self, StsBinary body) {
  guint32 size = sts_perf_u32(&body);

  sts_perf_session_read_tracing_data(self, sts_binary_from(body, sts_binary_left(&body) - size));
}

static void read_record(const StsPerfRecord *record, gpointer data) {
  StsPerfSession *self = data;
  StsBinary body = record->body;

  if (G_LIKELY(record->type < STS_PERF_FIRST_TOOL_RECORD)) {
    queue_record(self, record);
    return;
  }
  switch (record->type) {
  case STS_PERF_RECORD_FINISHED_ROUND:
    sts_perf_queue_end_round(self->queue);
    break;
  case STS_PERF_RECORD_ATTR:
    read_attr(self, body);
    break;
  case STS_PERF_RECORD_TRACING_DATA:
    read_tracing_record(self, body);
    break;
  case STS_SIMPLEPERF_RECORD_TRACING_DATA:
    sts_perf_session_read_tracing_data(self, sts_binary_counted(&body, 4));
    break;
  case STS_PERF_RECORD_BUILD_ID:
    sts_perf_session_read_build_id(self, record->misc, body);
    break;
  case STS_PERF_RECORD_FEATURE:
    sts_perf_session_read_feature(self, sts_perf_u64(&body), sts_binary_from(record->body, 8));
    break;
  case STS_PERF_RECORD_AUXTRACE:
  case STS_PERF_RECORD_COMPRESSED: /* inside compressed data */
  case STS_PERF_RECORD_COMPRESSED2:
    self->damage->counts[STS_DAMAGE_UNKNOWN_RECORDS]++;
    break;
  default:
    if (record->type > STS_SIMPLEPERF_FIRST_RECORD && record->type <= STS_SIMPLEPERF_LAST_RECORD)
      sts_simpleperf_read_record(record, self->layouts, self->symbols);
    else
      self->damage->counts[STS_DAMAGE_UNKNOWN_RECORDS] += record->type > STS_PERF_LAST_TOOL_RECORD;
  }
}

static void read_whole_record(const StsPerfRecord *record, gpointer data) {
  StsPerfSession *self = data;

  if (record->type == STS_SIMPLEPERF_RECORD_SPLIT)
    sts_perf_splitter_push(&self->rejoined, record->body.at, sts_binary_left(&record->body));
  else
    read_record(record, self);
}

static gboolean can_go_on(const StsPerfSession *self) {
  return !self->splitter.derailed && !self->unpacked.derailed && !self->unpacking_failed &&
         !g_cancellable_is_cancelled(self->cancellable);
}

/* All compressed records together are one zstd stream, and the records inside it can straddle them. */
static void unpack(StsPerfSession *self, StsBinary packed) {
  g_autofree guint8 *block = g_malloc(UNPACKED_BLOCK_SIZE);
  ZSTD_inBuffer input = {packed.at, sts_binary_left(&packed)};
  ZSTD_outBuffer output = {block, UNPACKED_BLOCK_SIZE};

  if (!self->unpacker)
    self->unpacker = ZSTD_createDStream();
  while (can_go_on(self) && (input.pos < input.size || output.pos == output.size)) {
    output.pos = 0;
    self->unpacking_failed = ZSTD_isError(ZSTD_decompressStream(self->unpacker, &output, &input)) != 0;
    sts_perf_splitter_push(&self->unpacked, block, output.pos);
  }
}

static void read_outer_record(const StsPerfRecord *record, gpointer data) {
  StsBinary body = record->body;

  if (record->type == STS_PERF_RECORD_COMPRESSED)
    unpack(data, body);
  else if (record->type == STS_PERF_RECORD_COMPRESSED2)
    unpack(data, sts_binary_counted(&body, 8));
  else
    read_whole_record(record, data);
}

StsPerfSession *sts_perf_session_new(StsSource *source, StsImporter *importer, gboolean big_endian) {
  StsPerfSession *self = g_new0(StsPerfSession, 1);

  self->importer = importer;
  self->capture = sts_importer_get_capture(importer);
  self->damage = sts_importer_get_damage(importer);
  self->cancellable = sts_source_get_cancellable(source);
  self->layouts = sts_perf_layouts_new();
  self->symbols = sts_symbols_new(self->capture, &(StsSymbolOptions){sts_source_get_symbol_dirs(source),
                                                                     sts_source_get_modified_time(source),
                                                                     self->cancellable});
  self->stacks = (StsPerfStacks){self->symbols, .frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId))};
  sts_perf_splitter_init(&self->splitter, big_endian, read_outer_record, self);
  sts_perf_splitter_init(&self->unpacked, big_endian, read_whole_record, self);
  sts_perf_splitter_init(&self->rejoined, big_endian, read_record, self);
  self->timeline = sts_perf_timeline_new(self);
  self->queue = sts_perf_queue_new(STS_PERF_MAX_ROUND_SIZE, sts_perf_timeline_add, self->timeline);
  return self;
}

void sts_perf_session_free(StsPerfSession *self) {
  sts_perf_queue_free(self->queue);
  sts_perf_timeline_free(self->timeline);
  sts_perf_splitter_clear(&self->splitter);
  sts_perf_splitter_clear(&self->unpacked);
  sts_perf_splitter_clear(&self->rejoined);
  ZSTD_freeDStream(self->unpacker);
  g_array_unref(self->stacks.frames);
  sts_symbols_free(self->symbols);
  g_clear_pointer(&self->tracing, sts_tracing_data_free);
  g_clear_error(&self->tracing_error);
  sts_perf_layouts_free(self->layouts);
  g_free(self->machine);
  g_free(self);
}

gboolean sts_perf_session_push(StsPerfSession *self, const guint8 *bytes, gsize length) {
  sts_perf_splitter_push(&self->splitter, bytes, length);
  return can_go_on(self);
}

/* NULL if the records were read to their end. */
static const char *describe_early_end(const StsPerfSession *self) {
  if (self->splitter.derailed || self->unpacked.derailed)
    return _("A record has an impossible size, so those after it cannot be found");
  if (self->unpacking_failed)
    return _("The compressed records are damaged");
  if (self->has_lost_its_end)
    return _("The file is cut off, or its recorder was killed");
  if (sts_perf_splitter_is_inside_record(&self->splitter) ||
      sts_perf_splitter_is_inside_record(&self->unpacked))
    return _("The file is cut off in the middle of a record");
  return NULL;
}

static gboolean refuse_empty(const StsPerfSession *self, const StsPerfTotals *totals, GError **error) {
  const char *early_end = describe_early_end(self);

  if (self->is_part_of_directory)
    g_set_error(
        error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
        _("This is one part of a “perf record --threads” folder; turn that into text with “perf script --ns -F +pid,+ip,+sym,+dso -i FOLDER”"));
  else if (totals->n_untimed > 0)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
                _("The samples have no times; record again with “perf record -T”"));
  else if (totals->n_undescribed > 0 && self->has_lost_its_end)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("%s, and perf writes the description of the tracepoints last; “perf record -o - >FILE” "
                  "writes it first"),
                early_end);
  else if (self->tracing_error)
    g_propagate_error(error, g_error_copy(self->tracing_error));
  else if (early_end)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED, _("%s, and no event comes before that"),
                early_end);
  else if (totals->n_undescribed > 0)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
                _("The file does not describe its tracepoints"));
  else if (self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] > 0)
    g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED, _("None of the file's events can be read"));
  else
    return TRUE; /* the importer says that it is empty */
  return FALSE;
}

static void warn_of_gaps(const StsPerfSession *self, const StsPerfTotals *totals) {
  const char *early_end = describe_early_end(self);
  gulong n;

  if (early_end)
    sts_importer_warn(self->importer, _("%s. Only what comes before that is shown."), early_end);
  if (self->tracing_error)
    sts_importer_warn(self->importer, "%s.", self->tracing_error->message);
  if ((n = totals->n_undescribed) > 0)
    sts_importer_warn(self->importer,
                      ngettext("%lu tracepoint event was skipped, as the file does not describe it.",
                               "%lu tracepoint events were skipped, as the file does not describe them.", n),
                      n);
  if ((n = totals->n_untimed) > 0)
    sts_importer_warn(self->importer,
                      ngettext("%lu sample has no time, and was skipped. Record with “perf record -T”.",
                               "%lu samples have no time, and were skipped. Record with “perf record -T”.",
                               n),
                      n);
  if ((n = self->stacks.n_too_deep) > 0)
    sts_importer_warn(
        self->importer,
        ngettext("%lu stack is deeper than its snapshot, and lacks its outermost frames. Record "
                 "larger ones, such as “--call-graph dwarf,32768”.",
                 "%lu stacks are deeper than their snapshots, and lack their outermost frames. "
                 "Record larger ones, such as “--call-graph dwarf,32768”.",
                 n),
        n);
  if ((n = self->stacks.n_not_unwound) > 0)
    sts_importer_warn(self->importer,
                      ngettext("%lu stack snapshot was not unwound, as it is neither x86's nor Arm's. Record "
                               "with “--call-graph fp”.",
                               "%lu stack snapshots were not unwound, as they are neither x86's nor Arm's. "
                               "Record with “--call-graph fp”.",
                               n),
                      n);
}

gboolean sts_perf_session_finish(StsPerfSession *self, GError **error) {
  sts_perf_queue_flush(self->queue);
  if (g_cancellable_set_error_if_cancelled(self->cancellable, error))
    return FALSE;
  const StsPerfTotals *totals = sts_perf_timeline_finish(self->timeline);
  self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] +=
      self->rejoined.derailed || sts_perf_splitter_is_inside_record(&self->rejoined);
  if (totals->n_events == 0)
    return refuse_empty(self, totals, error);
  warn_of_gaps(self, totals);
  sts_symbols_finish(self->symbols);
  return TRUE;
}
