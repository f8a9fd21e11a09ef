#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-console.h"
#include "sts-json.h"
#include "sts-labels.h"
#include "sts-list.h"

typedef struct {
  const StsTerm *term;
  gint64 count;
} Count;

static gboolean is_filtered(const StsSelection *selection) {
  return sts_filter_has_range(selection->filter) || sts_filter_get_active(selection->filter);
}

/* The capture keeps a wake-up only with the stall that it ended, so under a filter those are counted. */
static gboolean has_wakeup(StsElement stall, gconstpointer data) {
  const StsSelection *selection = data;
  const StsRuns *runs = &sts_capture_thread(selection->capture, stall.owner)->runs;
  StsTime time = runs->readied[stall.row];

  return runs->readier[stall.row] != STS_NO_THREAD &&
         sts_range_meets(selection->range, (StsRange){time, time});
}

static gboolean add_count(const StsInvocation *invocation, StsItemType type, GArray *counts, GError **error) {
  static const StsTerm wakeups = {"wakeups", N_("Wake-ups")};
  StsSelection *selection = invocation->selection;
  Count count = type == STS_ITEMS_STALLS
                    ? (Count){&wakeups, (gint64)selection->capture->counts.wakeups}
                    : (Count){&sts_item_types[type].count,
                              (gint64)sts_element_count(selection->capture, sts_item_types[type].element)};

  if (is_filtered(selection))
    count.count = (gint64)sts_list_count(selection, type, type == STS_ITEMS_STALLS ? has_wakeup : NULL,
                                         selection, invocation->context);
  g_array_append_val(counts, count);
  return sts_query_context_check(invocation->context, error);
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

/* For each process, the thread that tells where it ran, or NULL. */
static const StsThread **find_placed_threads(const StsCapture *capture) {
  const StsThread **threads = g_new0(const StsThread *, capture->processes->len + 1);

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    if (thread->process != STS_NO_PROCESS && thread->cgroup != STS_NO_STRING &&
        (!threads[thread->process] || thread->tid == thread->pid))
      threads[thread->process] = thread;
  }
  return threads;
}

static void put_processes(StsJson *json, const StsCapture *capture) {
  g_autofree const StsThread **threads = find_placed_threads(capture);

  sts_json_open_array(json, "processes");
  for (guint32 i = 0; i < capture->processes->len; i++) {
    const StsProcess *process = sts_capture_process(capture, i);
    gint32 inner_pid = threads[i] ? threads[i]->inner_pid : 0;
    if (process->is_cgroup)
      continue;
    sts_json_open_object(json, NULL);
    sts_json_put(json, "pid", sts_value_if(process->pid != STS_NO_PID, STS_VALUE_ID, process->pid));
    sts_json_put(json, "name", sts_value_text(process->name));
    sts_json_put(json, "inner_pid", sts_value_if(inner_pid > 0, STS_VALUE_ID, inner_pid));
    sts_json_put(json, "cgroup", string_value(capture, threads[i] ? threads[i]->cgroup : STS_NO_STRING));
    sts_json_close_object(json);
  }
  sts_json_close_array(json);
}

static const char *get_target_cgroup(const StsCapture *capture) {
  const StsProcess *target =
      capture->target == STS_NO_PROCESS ? NULL : sts_capture_process(capture, capture->target);

  return target && target->is_cgroup ? target->name : "";
}

static void print_json(const StsCapture *capture, const GArray *counts) {
  gint32 target =
      capture->target == STS_NO_PROCESS ? STS_NO_PID : sts_capture_process(capture, capture->target)->pid;
  g_auto(StsJson) json = {0};

  sts_console_start_json(&json, capture);
  sts_json_open_object(&json, NULL);
  sts_json_put(&json, "format", sts_value_text(capture->format));
  sts_json_put(&json, "start_ns", sts_value(STS_VALUE_TIME, capture->range.start));
  sts_json_put(&json, "end_ns", sts_value(STS_VALUE_TIME, capture->range.end));
  sts_json_put(&json, "cores", sts_value_if(capture->cores->len > 0, STS_VALUE_COUNT, capture->cores->len));
  sts_json_put(&json, "target", sts_value_if(target != STS_NO_PID, STS_VALUE_ID, target));
  sts_json_put(&json, "target_cgroup", sts_value_text(get_target_cgroup(capture)));
  sts_json_open_object(&json, "counts");
  for (guint i = 0; i < counts->len; i++)
    sts_json_put(&json, g_array_index(counts, Count, i).term->name,
                 sts_value(STS_VALUE_COUNT, g_array_index(counts, Count, i).count));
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
  put_processes(&json, capture);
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

static void print_target(const StsCapture *capture) {
  g_autofree const StsThread **threads = find_placed_threads(capture);
  const StsThread *thread = threads[capture->target];

  print_line(_("Target"), sts_label_process(capture, capture->target));
  if (thread && thread->inner_pid > 0)
    print_line(_("In its container"), g_strdup_printf(_("Process %d"), thread->inner_pid));
  if (thread)
    print_line(_("Cgroup"), sts_label_text(sts_capture_string(capture, thread->cgroup)));
}

static void print_text(const StsCapture *capture, const GArray *counts) {
  print_line(_("Format"), g_strdup(capture->format));
  print_line(_("Start (s)"), sts_format_seconds(capture->range.start));
  print_line(_("End (s)"), sts_format_seconds(capture->range.end));
  print_line(_("Length"), sts_format_duration(sts_range_length(capture->range)));
  if (capture->cores->len > 0)
    print_line(_("Cores"), g_strdup_printf("%u", capture->cores->len));
  if (capture->target != STS_NO_PROCESS)
    print_target(capture);
  for (guint i = 0; i < counts->len; i++)
    print_line(sts_term_label(g_array_index(counts, Count, i).term),
               sts_value_label(capture, sts_value(STS_VALUE_COUNT, g_array_index(counts, Count, i).count)));
  for (guint i = 0; i < capture->channels->len; i++) {
    const StsChannel *channel = g_ptr_array_index(capture->channels, i);
    if (channel->kind != STS_CHANNEL_THREAD && channel->kind != STS_CHANNEL_CORE &&
        channel->kind != STS_CHANNEL_MARKER)
      print_line(sts_term_label(&sts_channel_kinds[channel->kind]), sts_label_text(channel->name));
  }
  print_modules(capture);
}

gboolean sts_command_info(const StsInvocation *invocation, GError **error) {
  const StsCapture *capture = invocation->selection->capture;
  static const StsItemType first[] = {STS_ITEMS_THREADS, STS_ITEMS_SWITCHES, STS_ITEMS_STALLS,
                                      STS_ITEMS_SAMPLES};
  g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(Count));

  for (gsize i = 0; i < G_N_ELEMENTS(first); i++)
    if (!add_count(invocation, first[i], counts, error))
      return FALSE;
  for (StsItemType type = 0; type < STS_N_ITEM_TYPES; type++)
    if (sts_element_kinds[sts_item_types[type].element].get_items &&
        !add_count(invocation, type, counts, error))
      return FALSE;
  if (invocation->request->json)
    print_json(capture, counts);
  else
    print_text(capture, counts);
  return TRUE;
}
