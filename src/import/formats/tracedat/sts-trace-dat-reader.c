/* trace-cmd's binary format. One thread merges and decodes a batch of records while the loading thread tracks
 * the one before. */
#include <glib/gi18n.h>

#include "sts-format.h"
#include "sts-ftrace-reader.h"
#include "sts-job-strings.h"
#include "sts-load-error.h"
#include "sts-merge.h"
#include "sts-workers.h"

typedef struct {
  StsJob job;
  StsMerge *merge;
  StsJobStrings strings;
  StsMergeBatch *batch;
} Decoding;

typedef struct {
  StsTraceDatFile *file;
  StsTracingData *tracing_data;
  StsSymbols *symbols;
  StsImporter *importer;
} Reader;

static gboolean is_trace_dat(const char *head, gsize length) {
  return sts_head_starts_with(head, length, STS_TRACING_MAGIC);
}

static void decode_batch(StsJob *job) {
  Decoding *self = (Decoding *)job;

  sts_merge_read(self->merge, self->strings.pool, self->batch);
}

static void take_batch(const Reader *self, StsMergeBatch batch, const StsJobStrings *strings) {
  enum { FETCHED_AHEAD = 32 };
  const guint8 *stack_record = batch.stack_records->data;

  for (gsize i = 0; i < batch.n_events; i++) {
    const StsEvent *event = &batch.events[i];
    guint32 size = batch.stack_sizes[i];

    __builtin_prefetch(event + FETCHED_AHEAD);
    if (G_UNLIKELY(size > 0 || event->type == STS_EVENT_BLOCKED_REASON))
      sts_trace_dat_file_read_symbols(self->file, self->tracing_data);
    if (size > 0) {
      sts_importer_attach_stack(self->importer, event->core, event->tid,
                                sts_tracing_data_add_stack(self->tracing_data, stack_record, size));
      stack_record += size;
      continue;
    }
    /* The copy is named, since writing to the batch would pass it back and forth between the cores. */
    StsEvent *pushed = sts_importer_push(self->importer, event);
    if (!pushed)
      continue;
    sts_job_strings_translate(strings, pushed);
    sts_tracing_data_name_thread(self->tracing_data, pushed);
    if (G_UNLIKELY(event->type == STS_EVENT_BLOCKED_REASON))
      sts_tracing_data_name_caller(self->tracing_data, self->symbols, pushed);
  }
}

static gboolean read_batches(const Reader *self, StsMerge *merge, StsSource *source, GError **error) {
  StsMergeBatch batches[2] = {0};
  Decoding decoding = {{decode_batch}, merge, .batch = batches};
  StsWorkers *workers = sts_workers_new();
  const StsMergeBatch *ready;
  gboolean goes_on;

  sts_job_strings_prepare(&decoding.strings);
  decode_batch(&decoding.job);
  do {
    sts_workers_wait(workers, &decoding.job);
    sts_job_strings_adopt(&decoding.strings, sts_importer_get_capture(self->importer)->strings);
    ready = decoding.batch;
    if (!ready->is_last) {
      decoding.batch = &batches[ready == batches];
      sts_job_strings_prepare(&decoding.strings);
      sts_workers_submit(workers, &decoding.job);
    }
    take_batch(self, *ready, &decoding.strings);
    goes_on = sts_source_report_progress(source, ready->fraction, error);
  } while (goes_on && !ready->is_last);

  sts_workers_free(workers);
  sts_job_strings_clear(&decoding.strings);
  for (gsize i = 0; i < G_N_ELEMENTS(batches); i++)
    sts_merge_batch_clear(&batches[i]);
  return goes_on;
}

static gboolean counts_ticks(const char *clock) {
  static const char *const clocks[] = {"counter", "uptime", "x86-tsc", "ppc-tb", NULL};

  return clock && g_strv_contains(clocks, clock);
}

static gboolean read_trace_dat(StsSource *source, StsImporter *importer, GError **error) {
  StsCapture *capture = sts_importer_get_capture(importer);
  StsDamage *damage = sts_importer_get_damage(importer);
  g_autoptr(GBytes) bytes = sts_source_read_whole(source);
  g_autoptr(StsTracingData) tracing_data = sts_tracing_data_new(capture);
  g_autoptr(StsSymbols) symbols = sts_symbols_new(
      capture, &(StsSymbolOptions){sts_source_get_symbol_dirs(source), sts_source_get_modified_time(source),
                                   sts_source_get_cancellable(source)});
  g_auto(StsTraceDatFile) file = {0};

  sts_tracing_data_set_symbols(tracing_data, symbols);
  if (!sts_trace_dat_file_parse(&file, bytes, tracing_data, error))
    return FALSE;
  if (file.tick_factor == 0 && (counts_ticks(file.clock) || counts_ticks(file.other_clock)))
    return sts_ftrace_refuse_ticks(error);
  g_autoptr(StsMerge) merge = sts_merge_new(&file, tracing_data);
  if (!read_batches(&(Reader){&file, tracing_data, symbols, importer}, merge, source, error))
    return FALSE;
  gboolean is_empty = !sts_merge_finish(merge, damage);
  if (is_empty && file.latency_text && file.latency_text->len > 0) {
    const char *text = (const char *)file.latency_text->data;
    if (!sts_ftrace_read_text((StsText){text, text + file.latency_text->len}, importer, error))
      return FALSE;
  } else if (is_empty && file.fault) {
    g_propagate_error(error, g_steal_pointer(&file.fault));
    return FALSE;
  } else if (is_empty &&
             damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] + damage->counts[STS_DAMAGE_UNKNOWN_RECORDS] > 0) {
    return sts_tracing_data_fail_in(_("events"), error);
  }

  if (file.fault)
    sts_importer_warn(importer, _("%s. Only what is whole is shown."), file.fault->message);
  if (file.other_clock)
    sts_importer_warn(importer,
                      _("The instances use different clocks, %s and %s, so their events may be out of step. "
                        "Give each the same -C."),
                      file.clock, file.other_clock);
  sts_symbols_finish(symbols);
  sts_capture_ensure_cores(capture, file.n_cores);
  capture->format = "trace-dat";
  return TRUE;
}

const StsFormat sts_trace_dat_format = {is_trace_dat, read_trace_dat};
