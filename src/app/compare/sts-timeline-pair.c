#include "sts-timeline-pair.h"

#include <glib/gi18n.h>

#include "sts-anchor-bar.h"
#include "sts-labels.h"
#include "sts-loader.h"
#include "sts-paint-comparison.h"
#include "sts-paired-question.h"
#include "sts-settings.h"
#include "sts-widgets.h"

struct _StsTimelinePair {
  StsPane pane;
  GStrv symbol_dirs;
  StsSession *next; /* of a capture that has loaded, until its lanes are laid out */
  guint loss_source;

  /* While comparing. */
  StsPairing *pairing;
  StsTimeline *timelines[STS_N_COMPARED];
  GtkWidget *halves[STS_N_COMPARED];
  StsQuery loading, aligning, measuring;
  StsPairedQuestion aligned, measured;
  StsThreadChange *changes; /* for the threads of After, as measured; NULL until then */
};

G_DEFINE_FINAL_TYPE(StsTimelinePair, sts_timeline_pair, STS_TYPE_PANE)

StsPairing *sts_timeline_pair_get_pairing(StsTimelinePair *self) {
  return self->pairing;
}

StsTimeline *sts_timeline_pair_get_other(StsTimelinePair *self) {
  return self->timelines[STS_OTHER];
}

void sts_timeline_pair_set_symbol_dirs(StsTimelinePair *self, const char *const *symbol_dirs) {
  g_strfreev(self->symbol_dirs);
  self->symbol_dirs = g_strdupv((GStrv)symbol_dirs);
}

/* What is worked out of the two captures. */

typedef struct {
  StsPairedQuestion question;
  StsAlignment *alignment;
  StsThreadChange *changes;
} Job;

static void clear_job(gpointer data) {
  Job *job = data;

  sts_paired_question_clear(&job->question);
  g_clear_pointer(&job->alignment, sts_alignment_free);
  g_free(job->changes);
}

static void run_aligning(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  if (sts_paired_question_select(&job->question, context, error))
    job->alignment = sts_alignment_new(job->question.selections, context, error);
}

static void finish_aligning(gpointer owner, gpointer data) {
  sts_pairing_set_alignment(STS_TIMELINE_PAIR(owner)->pairing, g_steal_pointer(&((Job *)data)->alignment));
}

static void run_measuring(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  StsPairedQuestion *question = &job->question;

  if (sts_paired_question_select(question, context, error))
    job->changes = sts_compare_threads(question->selections[question->before],
                                       question->selections[!question->before], context, error);
}

static void repaint(StsTimelinePair *self) {
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++)
    gtk_widget_queue_draw(sts_timeline_get_area(self->timelines[side]));
}

static void finish_measuring(gpointer owner, gpointer data) {
  STS_TIMELINE_PAIR(owner)->changes = g_steal_pointer(&((Job *)data)->changes);
  repaint(owner);
}

static void on_pairing_changed(StsTimelinePair *self) {
  static const StsQueryType aligning = {
      run_aligning,         finish_aligning, clear_job, sizeof(Job), N_("Aligning the captures"),
      sts_pane_explain_stop};
  static const StsQueryType measuring = {
      run_measuring,        finish_measuring, clear_job, sizeof(Job), N_("Comparing the threads"),
      sts_pane_explain_stop};
  Job job = {0};

  gtk_box_reorder_child_after(GTK_BOX(adw_bin_get_child(ADW_BIN(self))), self->halves[self->pairing->before],
                              NULL);
  if (sts_paired_question_renew(&self->aligned, self->pairing, STS_ASK_PROGRAMS, &job.question))
    sts_query_start(&self->aligning, &aligning, self, &job);
  if (sts_paired_question_renew(&self->measured, self->pairing, STS_ASK_CHOSEN, &job.question)) {
    g_clear_pointer(&self->changes, g_free);
    sts_query_start(&self->measuring, &measuring, self, &job);
  }
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++)
    gtk_accessible_update_property(GTK_ACCESSIBLE(sts_timeline_get_area(self->timelines[side])),
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   sts_pairing_name_side(self->pairing, side), -1);
  repaint(self);
  g_signal_emit_by_name(self, "changed");
}

static StsPaired get_side(StsTimelinePair *self, GtkWidget *area) {
  return area == sts_timeline_get_area(self->timelines[STS_OWN]) ? STS_OWN : STS_OTHER;
}

static void on_paint(StsTimelinePair *self, StsCanvas *canvas, GtkWidget *area) {
  StsPaired side = get_side(self, area);
  StsScene scene = sts_timeline_get_scene(self->timelines[side]);

  if (!self->pairing->sessions[side]->is_lost && scene.width <= gtk_widget_get_width(area) &&
      scene.height <= gtk_widget_get_height(area))
    sts_paint_comparison(&scene, sts_pairing_get_anchor_time(self->pairing, side),
                         side != self->pairing->before ? self->changes : NULL, canvas);
}

/* A half has few lanes in sight. They should be the selected one, and the thread that it belongs to. */
static void on_resize(StsTimelinePair *self, int width, int height, GtkWidget *area) {
  StsTimeline *timeline = self->timelines[get_side(self, area)];
  const StsSession *session = STS_PANE(timeline)->session;
  StsThreadId thread =
      session->is_lost ? STS_NO_THREAD : sts_lane_get_thread(session->capture, session->place.lane);

  if (!sts_is_thread(thread))
    return;
  sts_timeline_scroll_to_lane(timeline, (StsLaneId){STS_LANE_THREAD, thread});
  sts_timeline_scroll_to_lane(timeline, session->place.lane);
}

/* Beginning and ending. */

static void forget_pairing(StsTimelinePair *self) {
  sts_query_cancel(&self->aligning);
  sts_query_cancel(&self->measuring);
  sts_paired_question_clear(&self->aligned);
  sts_paired_question_clear(&self->measured);
  g_clear_pointer(&self->changes, g_free);
  for (StsPaired side = STS_OWN; self->pairing && side <= STS_OTHER; side++) {
    g_signal_handlers_disconnect_by_data(sts_timeline_get_area(self->timelines[side]), self);
    g_signal_handlers_disconnect_by_data(self->pairing->sessions[side], self->pairing);
    self->timelines[side] = NULL;
  }
  if (self->pairing) {
    g_signal_handlers_disconnect_by_data(self->pairing, self);
    g_signal_handlers_disconnect_by_data(self->pairing->sessions[STS_OTHER], self);
  }
  g_clear_object(&self->pairing);
}

static void end_pairing(StsTimelinePair *self) {
  StsSession *session = self->pane.session;

  if (!self->pairing)
    return;
  g_autoptr(StsTimeline) own = g_object_ref(self->timelines[STS_OWN]);
  gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL);
  forget_pairing(self);
  gtk_box_remove(GTK_BOX(self->halves[STS_OWN]), GTK_WIDGET(own));
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(own));
  sts_timeline_set_compact(own, FALSE);
  gtk_accessible_reset_property(GTK_ACCESSIBLE(sts_timeline_get_area(own)),
                                GTK_ACCESSIBLE_PROPERTY_DESCRIPTION);
  sts_session_set_view(session, session->place.view);
  g_signal_emit_by_name(self, "paired");
  gtk_widget_grab_focus(GTK_WIDGET(own));
}

static void add_half(StsTimelinePair *self, StsPaired side, StsTimeline *timeline, const char *name) {
  self->timelines[side] = timeline;
  self->halves[side] = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  gtk_box_append(GTK_BOX(self->halves[side]), sts_anchor_bar_new(self->pairing, side, name));
  gtk_box_append(GTK_BOX(self->halves[side]), GTK_WIDGET(timeline));
  gtk_box_append(GTK_BOX(adw_bin_get_child(ADW_BIN(self))), self->halves[side]);
  sts_timeline_set_compact(timeline, TRUE);
  g_signal_connect_object(sts_timeline_get_area(timeline), "resize", G_CALLBACK(on_resize), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(sts_timeline_get_area(timeline), "paint", G_CALLBACK(on_paint), self,
                          G_CONNECT_SWAPPED);
}

static void begin_pairing(StsTimelinePair *self) {
  g_autoptr(StsSession) other = g_steal_pointer(&self->next);
  GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));

  end_pairing(self);
  g_autoptr(StsTimeline) own = g_object_ref(STS_TIMELINE(adw_bin_get_child(ADW_BIN(self))));
  gtk_window_set_focus(window, NULL);
  self->pairing = sts_pairing_new(self->pane.session, other);
  adw_bin_set_child(ADW_BIN(self), g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                                "homogeneous", TRUE, NULL));
  add_half(self, STS_OWN, own, gtk_window_get_title(window));
  add_half(self, STS_OTHER, g_object_new(STS_TYPE_TIMELINE, NULL), other->name);
  sts_pane_bind_all(GTK_WIDGET(self->timelines[STS_OTHER]), other);
  g_signal_connect_object(self->pairing, "changed", G_CALLBACK(on_pairing_changed), self, G_CONNECT_SWAPPED);
  g_signal_emit_by_name(self, "paired");
  on_pairing_changed(self);
  gtk_widget_grab_focus(GTK_WIDGET(own));
}

static void on_close(GtkWidget *widget, const char *action, GVariant *parameter) {
  end_pairing(STS_TIMELINE_PAIR(widget));
}

static void drop_lost_sessions(gpointer data) {
  StsTimelinePair *self = data;

  self->loss_source = 0;
  if (self->next && self->next->is_lost)
    g_clear_object(&self->next);
  if (self->pairing && self->pairing->sessions[STS_OTHER]->is_lost)
    end_pairing(self);
  sts_session_warn(
      self->pane.session,
      _("The capture to compare with is closed: another program has cut or overwritten its file."));
}

/* It is noticed in the middle of the session's own work. */
static void on_lost(StsTimelinePair *self) {
  if (!self->loss_source)
    self->loss_source = g_idle_add_once(drop_lost_sessions, self);
}

/* Not every file system tells of changes, so no input is acted on without a look. */
static gboolean on_event(StsTimelinePair *self) {
  return self->pairing && !sts_session_check_file(self->pairing->sessions[STS_OTHER]);
}

static void on_other_changed(StsTimelinePair *self, StsChange changes, StsSession *session) {
  if (session == self->next && session->lanes)
    begin_pairing(self);
}

static void on_other_notice(StsTimelinePair *self, const char *sentence, gboolean is_warning) {
  g_signal_emit_by_name(self->pane.session, "notice", sentence, is_warning);
}

/* Loading. */

typedef struct {
  char *path;
  GStrv symbol_dirs;
  StsCapture *capture;
} LoadJob;

static char *name_capture(const char *path) {
  g_autofree char *name = g_filename_display_basename(path);

  return sts_label_text(name);
}

static void on_progress(double fraction, gpointer pass) {
  sts_pass_reach(pass, (guint64)(MAX(fraction, 0) * G_MAXUINT16));
}

static void run_load(gpointer data, StsQueryContext *context, GError **error) {
  LoadJob *job = data;
  StsPass pass = sts_pass_begin(context, G_MAXUINT16, 1);
  g_autofree char *name = name_capture(job->path);

  job->capture =
      sts_load(&(StsLoadOptions){job->path, (const char *const *)job->symbol_dirs, on_progress, &pass},
               sts_query_context_get_cancellable(context), error);
  g_prefix_error(error, _("Could not open “%s” to compare with: "), name);
}

static void finish_load(gpointer owner, gpointer data) {
  StsTimelinePair *self = owner;
  const LoadJob *job = data;

  g_clear_object(&self->next);
  self->next = sts_session_new(job->capture, sts_settings_copy_layout(self->pane.session->layout));
  self->next->name = name_capture(job->path);
  g_signal_connect_object(self->next, "changed", G_CALLBACK(on_other_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->next, "notice", G_CALLBACK(on_other_notice), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->next, "lost", G_CALLBACK(on_lost), self, G_CONNECT_SWAPPED);
}

static void clear_load(gpointer data) {
  LoadJob *job = data;

  g_free(job->path);
  g_strfreev(job->symbol_dirs);
  g_clear_object(&job->capture);
}

void sts_timeline_pair_open(StsTimelinePair *self, const char *path) {
  static const StsQueryType load_query = {run_load,
                                          finish_load,
                                          clear_load,
                                          sizeof(LoadJob),
                                          N_("Opening the capture to compare with"),
                                          sts_pane_explain_stop};

  sts_query_start(
      &self->loading, &load_query, self,
      &(LoadJob){g_strdup(path), sts_settings_list_symbol_dirs((const char *const *)self->symbol_dirs)});
}

static void open_file(gpointer self, GFile *file) {
  if (g_file_peek_path(file))
    sts_timeline_pair_open(self, g_file_peek_path(file));
  else
    sts_session_notify(STS_PANE(self)->session, _("It is not a local file; save it to this machine first"));
}

void sts_timeline_pair_choose(StsTimelinePair *self) {
  sts_choose_file(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_OPEN, _("Compare with a Capture"), NULL,
                  open_file);
}

/* The widget. */

static void sts_timeline_pair_dispose(GObject *object) {
  StsTimelinePair *self = STS_TIMELINE_PAIR(object);

  sts_query_cancel(&self->loading);
  g_clear_handle_id(&self->loss_source, g_source_remove);
  g_clear_object(&self->next);
  forget_pairing(self);
  G_OBJECT_CLASS(sts_timeline_pair_parent_class)->dispose(object);
}

static void sts_timeline_pair_finalize(GObject *object) {
  g_strfreev(STS_TIMELINE_PAIR(object)->symbol_dirs);
  G_OBJECT_CLASS(sts_timeline_pair_parent_class)->finalize(object);
}

static void sts_timeline_pair_class_init(StsTimelinePairClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_timeline_pair_dispose;
  G_OBJECT_CLASS(klass)->finalize = sts_timeline_pair_finalize;
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "pair.close", NULL, on_close);
  g_signal_new("paired", STS_TYPE_TIMELINE_PAIR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new("changed", STS_TYPE_TIMELINE_PAIR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void sts_timeline_pair_init(StsTimelinePair *self) {
  GtkEventController *events = gtk_event_controller_legacy_new();

  gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), self);
  gtk_widget_add_controller(GTK_WIDGET(self), events);
}
