#include "sts-record-dialog.h"

#include <glib/gi18n.h>

#include "sts-process-picker.h"
#include "sts-recent-commands.h"
#include "sts-recording.h"
#include "sts-widgets.h"

enum { TICK_MILLISECONDS = 250 };

struct _StsRecordDialog {
  AdwWindow parent_instance;
  GtkStack *pages;
  GtkLabel *problem;
  GtkEditable *command, *folder, *pid, *cgroup, *output;
  GtkSwitch *syscalls, *switch_stacks, *other_stacks, *kernel_symbols, *runtime_switches, *frames;
  GtkEditable *frame, *spans;
  GtkSpinButton *duration, *keep_last;
  GtkEditable *when;
  GtkSpinButton *count;
  AdwStatusPage *status;
  GtkButton *stop_button;
  GtkMenuButton *recent_button;
  GtkWidget *start_button, *save_button;
  GtkLabel *progress;
  GtkListBox *copies;

  StsRecording *recording;
  GCancellable *discard;
  char *path;
  int n_caught, n_wanted;
  char *catch_news; /* what is waited for, or was caught last; NULL without a trigger */
  gint64 began;     /* on the monotonic clock; 0 until it records */
  guint ticker;
};

G_DEFINE_FINAL_TYPE(StsRecordDialog, sts_record_dialog, ADW_TYPE_WINDOW)

static void show_setup(StsRecordDialog *self, const GError *error) {
  g_autofree char *sentence = error ? g_utf8_make_valid(error->message, -1) : NULL;

  gtk_label_set_text(self->problem, sentence);
  gtk_widget_set_visible(GTK_WIDGET(self->problem), error != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "record.start", sts_recording_check_support(NULL));
  gtk_widget_set_visible(self->start_button, TRUE);
  gtk_stack_set_visible_child_name(self->pages, "setup");
}

/* Either can be NULL, and then the result if both are. */
static char *join_sentences(const char *first, const char *second) {
  return first && second ? g_strconcat(first, " ", second, NULL) : g_strdup(first ? first : second);
}

static gboolean show_progress(gpointer data) {
  StsRecordDialog *self = data;
  int seconds = (int)((g_get_monotonic_time() - self->began) / G_USEC_PER_SEC);
  g_autofree char *size = g_format_size(sts_recording_get_size(self->recording));
  g_autofree char *text = g_strdup_printf("%d:%02d · %s", seconds / 60, seconds % 60, size);

  gtk_label_set_text(self->progress, text);
  return G_SOURCE_CONTINUE;
}

static void show_stage(StsRecordDialog *self) {
  static const char *const titles[] = {[STS_RECORDING_STARTING] = N_("Starting…"),
                                       [STS_RECORDING_RUNNING] = N_("Recording"),
                                       [STS_RECORDING_WAITING] = N_("Recording"),
                                       [STS_RECORDING_SAVING] = N_("Saving…")};
  StsRecordingStage stage = sts_recording_get_stage(self->recording);
  gboolean is_running = stage == STS_RECORDING_RUNNING || stage == STS_RECORDING_WAITING;
  g_autofree char *wait =
      stage == STS_RECORDING_WAITING ? sts_recording_describe_wait(self->recording) : NULL;
  g_autofree char *news = join_sentences(self->catch_news, wait);
  g_autofree char *markup = news ? g_markup_escape_text(news, -1) : NULL;

  adw_status_page_set_title(self->status, _(titles[stage]));
  adw_status_page_set_description(self->status, markup);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "record.stop", is_running);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "record.save-now",
                                is_running && gtk_widget_get_visible(self->save_button));
  gtk_widget_set_css_classes(GTK_WIDGET(self->status),
                             (const char *[]){is_running ? "recording" : NULL, NULL});
  if (!is_running) {
    g_clear_handle_id(&self->ticker, g_source_remove);
  } else if (!self->ticker) {
    self->began = g_get_monotonic_time();
    self->ticker = g_timeout_add(TICK_MILLISECONDS, show_progress, self);
    show_progress(self);
    gtk_widget_grab_focus(gtk_widget_get_visible(self->save_button) ? self->save_button
                                                                    : GTK_WIDGET(self->stop_button));
  }
}

static void on_copied(StsRecordDialog *self, StsCapture *capture, const char *path, const GError *failure) {
  g_autofree char *name = capture ? g_filename_display_basename(path) : g_strdup(_("Not Saved"));
  g_autofree char *detail = capture ? sts_format_duration(sts_range_length(capture->range))
                                    : g_utf8_make_valid(failure->message, -1);
  GtkWidget *row = sts_action_row_new(name, detail);

  if (capture) {
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), sts_label_new(_("Open"), "accent"));
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(row), TRUE);
    g_object_set_data_full(G_OBJECT(row), "path", g_strdup(path), g_free);
  }
  gtk_list_box_prepend(self->copies, row);
  gtk_widget_set_visible(GTK_WIDGET(self->copies), TRUE);
}

static void on_copy_activated(StsRecordDialog *self, GObject *row) {
  GtkWindow *parent = gtk_window_get_transient_for(GTK_WINDOW(self));

  gtk_widget_activate_action(GTK_WIDGET(parent), "win.open-beside", "^ay", g_object_get_data(row, "path"));
}

static void on_caught(StsRecordDialog *self, StsCapture *capture, const char *path, const char *sentence) {
  self->n_caught++;
  g_free(self->path);
  self->path = g_strdup(path);
  g_free(self->catch_news);
  self->catch_news = self->n_wanted > 1
                         ? g_strdup_printf(_("%d of %d: %s"), self->n_caught, self->n_wanted, sentence)
                         : g_strdup(sentence);
  show_stage(self);
}

static void on_finished(GObject *recording, GAsyncResult *result, gpointer data) {
  g_autoptr(StsRecordDialog) self = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(StsCapture) capture = sts_recording_run_finish(STS_RECORDING(recording), result, &error);
  g_autofree char *ending = sts_recording_describe_command(STS_RECORDING(recording));
  g_autofree char *outcome = join_sentences(self->n_caught > 0 ? self->catch_news : NULL, ending);

  g_application_release(g_application_get_default());
  g_clear_handle_id(&self->ticker, g_source_remove);
  g_clear_object(&self->recording);
  g_clear_object(&self->discard);
  /* Its parent may have closed, and taken it along. */
  if (!gtk_widget_get_realized(GTK_WIDGET(self)))
    return;
  if (capture) {
    g_signal_emit_by_name(self, "recorded", capture, self->path, outcome);
    gtk_window_destroy(GTK_WINDOW(self));
  } else {
    show_setup(self, g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? NULL : error);
  }
}

static gboolean read_target(StsRecordDialog *self, StsRecordOptions *options, GStrv *words, GError **error) {
  const char *process = gtk_editable_get_text(self->pid), *command = gtk_editable_get_text(self->command);
  /* The picker puts the name after it. */
  g_autofree char *pid = g_strstrip(g_strndup(process, strcspn(process, "(")));
  const char *cgroup = gtk_editable_get_text(self->cgroup);
  guint64 number = 0;

  if (*cgroup) {
    options->cgroup = cgroup;
    return TRUE;
  }
  if (!*pid && !*command) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("Give a command to run, or the id of a running process"));
    return FALSE;
  }
  if (*pid ? !g_ascii_string_to_unsigned(pid, 10, 1, G_MAXINT, &number, error)
           : !g_shell_parse_argv(command, NULL, words, error))
    return FALSE;
  options->pid = (int)number;
  options->command = (const char *const *)*words;
  options->folder = *gtk_editable_get_text(self->folder) ? gtk_editable_get_text(self->folder) : NULL;
  return TRUE;
}

static gboolean read_spans(StsRecordDialog *self, StsRecordOptions *options, GStrv *names, GError **error) {
  const char *frame = gtk_editable_get_text(self->frame), *spans = gtk_editable_get_text(self->spans);

  if (spans[strspn(spans, " ")] && !g_shell_parse_argv(spans, NULL, names, error))
    return FALSE;
  options->spans = (const char *const *)*names;
  options->frame = *frame ? frame : NULL;
  options->frames = gtk_switch_get_active(self->frames);
  return TRUE;
}

/* @when has room for a trigger and the NULL after it. */
static void read_trigger(StsRecordDialog *self, StsRecordOptions *options, const char **when) {
  when[0] = gtk_editable_get_text(self->when);
  options->when = *when[0] ? when : NULL;
  gtk_spin_button_update(self->count);
  options->count = self->n_wanted = gtk_spin_button_get_value_as_int(self->count);
  self->n_caught = 0;
  g_free(self->catch_news);
  self->catch_news = options->when ? g_strdup_printf(_("Waiting to catch %s."), when[0]) : NULL;
}

static void on_start(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsRecordDialog *self = STS_RECORD_DIALOG(widget);
  StsRecordOptions options = STS_RECORD_OPTIONS_INIT;
  g_autoptr(GFile) output = g_file_parse_name(gtk_editable_get_text(self->output));
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) words = NULL;
  g_auto(GStrv) spans = NULL;
  const char *when[2] = {NULL};

  if (!read_target(self, &options, &words, &error) || !read_spans(self, &options, &spans, &error)) {
    show_setup(self, error);
    return;
  }
  g_free(self->path);
  options.output = self->path = g_strdup(g_file_peek_path(output) ? g_file_peek_path(output) : "");
  options.switch_stacks = gtk_switch_get_active(self->switch_stacks);
  options.other_stacks = gtk_switch_get_active(self->other_stacks);
  options.kernel_symbols = gtk_switch_get_active(self->kernel_symbols);
  options.syscalls = gtk_switch_get_active(self->syscalls);
  options.runtime_switches = gtk_switch_get_active(self->runtime_switches);
  gtk_spin_button_update(self->duration);
  gtk_spin_button_update(self->keep_last);
  options.duration = gtk_spin_button_get_value_as_int(self->duration) * STS_SECOND;
  options.keep_last = gtk_spin_button_get_value_as_int(self->keep_last) * STS_SECOND;
  read_trigger(self, &options, when);
  options.rights = STS_RIGHTS_POLKIT;

  if (options.command)
    sts_recent_commands_add(gtk_editable_get_text(self->command), gtk_editable_get_text(self->folder));

  self->recording = sts_recording_new(&options);
  self->discard = g_cancellable_new();
  g_signal_connect_object(self->recording, "stage-changed", G_CALLBACK(show_stage), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->recording, "caught", G_CALLBACK(on_caught), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->recording, "copied", G_CALLBACK(on_copied), self, G_CONNECT_SWAPPED);
  gtk_widget_action_set_enabled(widget, "record.start", FALSE);
  gtk_widget_set_visible(self->start_button, FALSE);
  gtk_widget_set_visible(self->save_button, options.keep_last > 0 || options.when);
  gtk_label_set_text(self->progress, "");
  gtk_stack_set_visible_child_name(self->pages, "recording");
  show_stage(self);
  /* So that the recording is saved even if every window closes. */
  g_application_hold(g_application_get_default());
  sts_recording_run_async(self->recording, self->discard, on_finished, g_object_ref(self));
}

static void on_stop(GtkWidget *widget, const char *action, GVariant *parameter) {
  if (STS_RECORD_DIALOG(widget)->recording)
    sts_recording_stop(STS_RECORD_DIALOG(widget)->recording);
}

static void on_save_now(GtkWidget *widget, const char *action, GVariant *parameter) {
  if (STS_RECORD_DIALOG(widget)->recording)
    sts_recording_save_now(STS_RECORD_DIALOG(widget)->recording);
}

static void set_pid(gpointer data, int pid, const char *name) {
  StsRecordDialog *self = data;
  g_autofree char *text = g_strdup_printf("%d (%s)", pid, name);

  gtk_editable_set_text(self->pid, text);
}

static void on_choose_process(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_process_picker_show(GTK_WINDOW(widget), set_pid);
}

static void set_command(gpointer data, const char *command, const char *folder) {
  StsRecordDialog *self = data;

  gtk_editable_set_text(self->command, command);
  gtk_editable_set_text(self->folder, folder);
}

/* Only one of a command, a process and a cgroup is recorded, so giving one takes the others away. */
static void on_target_changed(StsRecordDialog *self, GtkEditable *changed) {
  GtkEditable *const targets[] = {self->command, self->pid, self->cgroup};

  for (gsize i = 0; i < G_N_ELEMENTS(targets) && *gtk_editable_get_text(changed); i++)
    if (targets[i] != changed)
      gtk_editable_set_text(targets[i], "");
}

static void on_discard(GtkWidget *widget, const char *action, GVariant *parameter) {
  g_cancellable_cancel(STS_RECORD_DIALOG(widget)->discard);
}

static void set_output(gpointer self, GFile *file) {
  g_autofree char *name = g_file_get_parse_name(file);

  gtk_editable_set_text(STS_RECORD_DIALOG(self)->output, name);
}

static void on_choose_output(GtkWidget *widget, const char *action, GVariant *parameter) {
  sts_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SAVE, _("Record To"), _("recording.stallscope"),
                  set_output);
}

/* Closing a recording that runs stops and saves it. */
static gboolean sts_record_dialog_close_request(GtkWindow *window) {
  on_stop(GTK_WIDGET(window), NULL, NULL);
  return STS_RECORD_DIALOG(window)->recording != NULL;
}

static void sts_record_dialog_unrealize(GtkWidget *widget) {
  StsRecordDialog *self = STS_RECORD_DIALOG(widget);

  if (self->recording)
    g_signal_handlers_disconnect_by_data(self->recording, self);
  g_clear_handle_id(&self->ticker, g_source_remove);
  on_stop(widget, NULL, NULL);
  GTK_WIDGET_CLASS(sts_record_dialog_parent_class)->unrealize(widget);
}

static void sts_record_dialog_finalize(GObject *object) {
  g_free(STS_RECORD_DIALOG(object)->path);
  g_free(STS_RECORD_DIALOG(object)->catch_news);
  G_OBJECT_CLASS(sts_record_dialog_parent_class)->finalize(object);
}

static void sts_record_dialog_class_init(StsRecordDialogClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = sts_record_dialog_finalize;
  widget_class->unrealize = sts_record_dialog_unrealize;
  GTK_WINDOW_CLASS(klass)->close_request = sts_record_dialog_close_request;
  g_signal_new("recorded", STS_TYPE_RECORD_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 3,
               STS_TYPE_CAPTURE, G_TYPE_STRING, G_TYPE_STRING);
  gtk_widget_class_install_action(widget_class, "record.start", NULL, on_start);
  gtk_widget_class_install_action(widget_class, "record.stop", NULL, on_stop);
  gtk_widget_class_install_action(widget_class, "record.save-now", NULL, on_save_now);
  gtk_widget_class_install_action(widget_class, "record.choose-process", NULL, on_choose_process);
  gtk_widget_class_install_action(widget_class, "record.discard", NULL, on_discard);
  gtk_widget_class_install_action(widget_class, "record.choose-output", NULL, on_choose_output);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-record-dialog.ui"));
  STS_BIND(klass, StsRecordDialog, pages);
  STS_BIND(klass, StsRecordDialog, problem);
  STS_BIND(klass, StsRecordDialog, command);
  STS_BIND(klass, StsRecordDialog, folder);
  STS_BIND(klass, StsRecordDialog, pid);
  STS_BIND(klass, StsRecordDialog, cgroup);
  STS_BIND(klass, StsRecordDialog, output);
  STS_BIND(klass, StsRecordDialog, switch_stacks);
  STS_BIND(klass, StsRecordDialog, other_stacks);
  STS_BIND(klass, StsRecordDialog, kernel_symbols);
  STS_BIND(klass, StsRecordDialog, syscalls);
  STS_BIND(klass, StsRecordDialog, runtime_switches);
  STS_BIND(klass, StsRecordDialog, frames);
  STS_BIND(klass, StsRecordDialog, frame);
  STS_BIND(klass, StsRecordDialog, spans);
  STS_BIND(klass, StsRecordDialog, duration);
  STS_BIND(klass, StsRecordDialog, keep_last);
  STS_BIND(klass, StsRecordDialog, when);
  STS_BIND(klass, StsRecordDialog, count);
  STS_BIND(klass, StsRecordDialog, status);
  STS_BIND(klass, StsRecordDialog, stop_button);
  STS_BIND(klass, StsRecordDialog, recent_button);
  STS_BIND(klass, StsRecordDialog, start_button);
  STS_BIND(klass, StsRecordDialog, save_button);
  STS_BIND(klass, StsRecordDialog, progress);
  STS_BIND(klass, StsRecordDialog, copies);
  STS_CALLBACK(klass, on_copy_activated);
  STS_CALLBACK(klass, on_target_changed);
}

static void sts_record_dialog_init(StsRecordDialog *self) {
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *name = g_date_time_format(now, "recording-%Y%m%d-%H%M%S.stallscope");
  g_autoptr(GFile) output = g_file_new_build_filename(g_get_home_dir(), name, NULL);
  g_autoptr(GError) error = NULL;

  gtk_widget_init_template(GTK_WIDGET(self));
  sts_recent_commands_offer(self->recent_button, set_command, self);
  set_output(self, output);
  gtk_widget_grab_focus(GTK_WIDGET(self->command));
  sts_recording_check_support(&error);
  show_setup(self, error);
}

GtkWindow *sts_record_dialog_new(GtkWindow *parent) {
  g_autoptr(GtkWindowGroup) group = gtk_window_group_new();

  /* So that it is modal for its parent alone, and a copy can be studied while the recording goes on. */
  if (!gtk_window_has_group(parent))
    gtk_window_group_add_window(group, parent);
  return g_object_new(STS_TYPE_RECORD_DIALOG, "transient-for", parent, NULL);
}
