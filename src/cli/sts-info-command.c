#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-console.h"
#include "sts-json.h"
#include "sts-labels.h"
#include "sts-list.h"

typedef struct {
  const char *name, *label;
  gint64 count;
} Count;

enum { N_COUNTS = 8 };

static gint64 count_items(const StsJob *job, StsItemType type, guint64 in_capture) {
  const StsFilter *filter = job->selection->filter;

  if (!sts_filter_has_range(filter) && !sts_filter_get_active(filter))
    return (gint64)in_capture;
  g_autoptr(GArray) elements = sts_list_collect(job->selection, type, NULL);
  return elements->len;
}

/* The capture keeps a wake-up only with the stall that it ended, so under a filter those are counted. */
static gint64 count_wakeups(const StsJob *job) {
  const StsSelection *selection = job->selection;
  gint64 count = 0;

  if (!sts_filter_has_range(selection->filter) && !sts_filter_get_active(selection->filter))
    return (gint64)selection->capture->counts.wakeups;
  g_autoptr(GArray) stalls = sts_list_collect(job->selection, STS_ITEMS_STALLS, NULL);
  for (guint i = 0; i < stalls->len; i++) {
    StsElement stall = g_array_index(stalls, StsElement, i);
    const StsRuns *runs = &sts_capture_thread(selection->capture, stall.owner)->runs;
    StsTime time = runs->readied[stall.row];
    count += runs->readier[stall.row] != STS_NO_THREAD &&
             sts_range_meets(selection->range, (StsRange){time, time});
  }
  return count;
}

static StsValue string_value(const StsCapture *capture, StsStringId id) {
  return sts_value_text(sts_capture_string(capture, id));
}

static void put_modules(StsJson *json, const StsCapture *capture) {
  sts_json_open_array(json, "modules");
  for (guint i = 0; i < capture->stacks.modules->len; i++) {
    const StsModule *module = &g_array_index(capture->stacks.modules, StsModule, i);
    sts_json_open_object(json, NULL);
    sts_json_put(json, "path", string_value(capture, module->path));
    sts_json_put(json, "build_id", string_value(capture, module->build_id));
    sts_json_put(json, "resolved", sts_value(STS_VALUE_BOOLEAN, module->resolved));
    sts_json_put(json, "symbol_file", string_value(capture, module->file));
    sts_json_put(json, "problem", string_value(capture, module->problem));
    sts_json_close_object(json);
  }
  sts_json_close_array(json);
}

static void print_json(const StsCapture *capture, const Count *counts) {
  gint32 target =
      capture->target == STS_NO_PROCESS ? STS_NO_PID : sts_capture_process(capture, capture->target)->pid;
  g_auto(StsJson) json = {0};

  sts_json_init(&json, capture);
  sts_json_open_object(&json, NULL);
  sts_json_put(&json, "format", sts_value_text(capture->format));
  sts_json_put(&json, "start_ns", sts_value(STS_VALUE_TIME, capture->range.start));
  sts_json_put(&json, "end_ns", sts_value(STS_VALUE_TIME, capture->range.end));
  sts_json_put(&json, "cores", sts_value_if(capture->cores->len > 0, STS_VALUE_COUNT, capture->cores->len));
  sts_json_put(&json, "target", sts_value_if(target != STS_NO_PID, STS_VALUE_ID, target));
  sts_json_open_object(&json, "counts");
  for (guint i = 0; i < N_COUNTS; i++)
    sts_json_put(&json, counts[i].name, sts_value(STS_VALUE_COUNT, counts[i].count));
  sts_json_close_object(&json);

  sts_json_open_array(&json, "channels");
  for (guint i = 0; i < capture->channels->len; i++) {
    const StsChannel *channel = g_ptr_array_index(capture->channels, i);
    sts_json_open_object(&json, NULL);
    sts_json_put(&json, "kind", sts_value_term(&sts_channel_kinds[channel->kind]));
    sts_json_put(&json, "name", sts_value_text(channel->name));
    sts_json_close_object(&json);
  }
  sts_json_close_array(&json);
  put_modules(&json, capture);

  sts_json_open_array(&json, "warnings");
  for (guint i = 0; i < capture->warnings->len; i++)
    sts_json_put(&json, NULL, sts_value_text(g_ptr_array_index(capture->warnings, i)));
  sts_json_close_array(&json);
  sts_json_close_object(&json);
}

/* Takes @value. */
static void print_line(const char *label, char *value) {
  enum { LABEL_WIDTH = 18 };

  sts_console_print("%s%*s %s\n", label, (int)MAX(LABEL_WIDTH - g_utf8_strlen(label, -1), 0), "", value);
  g_free(value);
}

static void print_modules(const StsCapture *capture) {
  for (guint i = 0; i < capture->stacks.modules->len; i++) {
    const StsModule *module = &g_array_index(capture->stacks.modules, StsModule, i);
    print_line(module->resolved ? _("Module") : _("Unresolved module"),
               sts_label_text(sts_capture_string(capture, module->path)));
    if (module->problem != STS_NO_STRING)
      print_line("", sts_label_text(sts_capture_string(capture, module->problem)));
  }
}

static void print_text(const StsCapture *capture, const Count *counts) {
  print_line(_("Format"), g_strdup(capture->format));
  print_line(_("Start (s)"), sts_format_seconds(capture->range.start));
  print_line(_("End (s)"), sts_format_seconds(capture->range.end));
  print_line(_("Length"), sts_format_duration(sts_range_length(capture->range)));
  if (capture->cores->len > 0)
    print_line(_("Cores"), g_strdup_printf("%u", capture->cores->len));
  if (capture->target != STS_NO_PROCESS)
    print_line(_("Target"), sts_label_process(capture, capture->target));
  for (guint i = 0; i < N_COUNTS; i++)
    print_line(counts[i].label, sts_value_label(capture, sts_value(STS_VALUE_COUNT, counts[i].count)));
  for (guint i = 0; i < capture->channels->len; i++) {
    const StsChannel *channel = g_ptr_array_index(capture->channels, i);
    if (channel->kind != STS_CHANNEL_THREAD && channel->kind != STS_CHANNEL_CORE &&
        channel->kind != STS_CHANNEL_MARKER)
      print_line(sts_term_label(&sts_channel_kinds[channel->kind]), sts_label_text(channel->name));
  }
  print_modules(capture);
}

gboolean sts_command_info(const StsJob *job, GError **error) {
  const StsCapture *capture = job->selection->capture;
  const StsCounts *all = &capture->counts;
  const Count counts[N_COUNTS] = {
      {"threads", _("Threads"), count_items(job, STS_ITEMS_THREADS, capture->threads->len)},
      {"context_switches", _("Context switches"),
       count_items(job, STS_ITEMS_SWITCHES, all->context_switches)},
      {"wakeups", _("Wake-ups"), count_wakeups(job)},
      {"samples", _("Samples"), count_items(job, STS_ITEMS_SAMPLES, all->samples)},
      {"markers", _("Markers"), count_items(job, STS_ITEMS_MARKERS, all->markers)},
      {"file_operations", _("File operations"),
       count_items(job, STS_ITEMS_FILE_OPERATIONS, all->file_operations)},
      {"disk_requests", _("Disk requests"), count_items(job, STS_ITEMS_DISK_REQUESTS, all->disk_requests)},
      {"gpu_packets", _("GPU packets"), count_items(job, STS_ITEMS_GPU_PACKETS, all->gpu_packets)},
  };

  if (job->request->json)
    print_json(capture, counts);
  else
    print_text(capture, counts);
  return TRUE;
}
