#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-order.h"
#include "sts-overview-panes.h"
#include "sts-program.h"
#include "sts-widgets.h"

/* A lane's menu reaches the others. */
enum { MAX_PROCESSES = 500, MAX_UNSEARCHED = 12, MAX_NAME_LENGTH = 24 };

struct _StsProgramPicker {
  StsPane pane;
  GtkDropDown *drop_down;

  GArray *processes; /* guint32, one for each choice; NULL until they have been found */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(StsProgramPicker, sts_program_picker, STS_TYPE_PANE)

typedef struct {
  StsCapture *capture;
  guint32 target;
  GArray *processes;
  GStrv labels;
} Job;

static int compare_work(gconstpointer left, gconstpointer right, gpointer work) {
  StsTime a = ((const StsTime *)work)[*(const guint32 *)left],
          b = ((const StsTime *)work)[*(const guint32 *)right];

  return (a < b) - (a > b);
}

/* The busiest first, but the capture's own target and the present one before them. */
static GArray *list_processes(const StsCapture *capture, guint32 target) {
  g_autofree StsTime *work = g_new0(StsTime, capture->processes->len + 1);
  GArray *processes = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    if (thread->process != STS_NO_PROCESS && thread->kind != STS_KIND_KERNEL)
      work[thread->process] =
          sts_add_saturating(work[thread->process], sts_thread_sum(thread, STS_ALL_TIME).execution + 1);
  }
  for (guint32 process = 0; process < capture->processes->len; process++) {
    if (process == target || process == capture->target)
      work[process] = G_MAXINT64;
    if (work[process] > 0)
      g_array_append_val(processes, process);
  }
  g_array_sort_with_data(processes, compare_work, work);
  g_array_set_size(processes, MIN(processes->len, MAX_PROCESSES));
  return g_array_append_vals(processes, &(guint32){STS_NO_PROCESS}, 1);
}

/* A drop-down is as wide as its label. */
static char *label_briefly(const StsCapture *capture, guint32 index) {
  const StsProcess *process = sts_capture_process(capture, index);
  g_autofree char *name = sts_label_text(process->name);

  if (g_utf8_strlen(name, -1) <= MAX_NAME_LENGTH)
    return sts_label_process(capture, index);
  g_autofree char *start = g_utf8_substring(name, 0, MAX_NAME_LENGTH - 1);
  return g_strdup_printf("%s… (%d)", start, process->pid);
}

static char *label_program(const Job *job, guint32 process) {
  if (process == STS_NO_PROCESS)
    return g_strdup(_("All Processes"));
  guint32 wrapped = process == job->capture->target ? sts_program_find_main(job->capture, process) : process;
  g_autofree char *label = label_briefly(job->capture, wrapped);
  /* Translators: a program that a script has started, together with all else that the script starts. */
  return wrapped == process ? g_steal_pointer(&label) : g_strdup_printf(_("%s and others"), label);
}

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  job->processes = list_processes(job->capture, job->target);
  job->labels = g_new0(char *, job->processes->len + 1);
  for (guint i = 0; i < job->processes->len; i++)
    job->labels[i] = label_program(job, g_array_index(job->processes, guint32, i));
}

static guint find_target(StsProgramPicker *self) {
  for (guint i = 0; self->processes && i < self->processes->len; i++)
    if (g_array_index(self->processes, guint32, i) == self->pane.session->lane_options.target)
      return i;
  return GTK_INVALID_LIST_POSITION;
}

static void finish_job(gpointer owner, gpointer data) {
  StsProgramPicker *self = owner;
  Job *job = data;
  g_autoptr(GtkStringList) labels = gtk_string_list_new((const char *const *)job->labels);

  g_clear_pointer(&self->processes, g_array_unref);
  self->processes = g_steal_pointer(&job->processes);
  self->is_updating = TRUE;
  gtk_drop_down_set_model(self->drop_down, G_LIST_MODEL(labels));
  gtk_drop_down_set_enable_search(self->drop_down, self->processes->len > MAX_UNSEARCHED);
  gtk_drop_down_set_selected(self->drop_down, find_target(self));
  self->is_updating = FALSE;
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  g_clear_pointer(&job->processes, g_array_unref);
  g_strfreev(job->labels);
}

static void refresh(StsPane *pane, StsChange changes) {
  static const StsQueryType processes_query = {run_job, finish_job, clear_job, sizeof(Job)};
  StsProgramPicker *self = STS_PROGRAM_PICKER(pane);
  guint position = find_target(self);

  if (position == GTK_INVALID_LIST_POSITION)
    sts_query_start(&pane->query, &processes_query, self,
                    &(Job){g_object_ref(pane->session->capture), pane->session->lane_options.target});
  else
    gtk_drop_down_set_selected(self->drop_down, position);
}

static void on_selected(StsProgramPicker *self) {
  StsSession *session = self->pane.session;
  guint position = gtk_drop_down_get_selected(self->drop_down);

  if (self->is_updating || !self->processes || position >= self->processes->len ||
      position == find_target(self))
    return;
  /* These are of the last program, and would take the Overview's place. */
  sts_session_pick(session, STS_NO_ELEMENT, session->place.time, STS_NO_LANE_ID);
  sts_session_show_path(session, NULL);
  sts_session_set_target(session, g_array_index(self->processes, guint32, position));
}

static void sts_program_picker_dispose(GObject *object) {
  g_clear_pointer(&STS_PROGRAM_PICKER(object)->processes, g_array_unref);
  G_OBJECT_CLASS(sts_program_picker_parent_class)->dispose(object);
}

static void sts_program_picker_class_init(StsProgramPickerClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_program_picker_dispose;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
}

static void sts_program_picker_init(StsProgramPicker *self) {
  self->drop_down = GTK_DROP_DOWN(
      gtk_drop_down_new(NULL, gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string")));
  sts_set_name(GTK_WIDGET(self->drop_down), _("Program"));
  g_signal_connect_swapped(self->drop_down, "notify::selected", G_CALLBACK(on_selected), self);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->drop_down));
}
