#include "sts-compare-pane.h"

#include <glib/gi18n.h>

#include "sts-change-bar.h"
#include "sts-counterparts.h"
#include "sts-flame-view.h"
#include "sts-paired-question.h"
#include "sts-sum-label.h"
#include "sts-widgets.h"

/* What is asked, and once it has run, the answer. */
typedef struct {
  StsPairedQuestion question;
  StsTopic topic;

  StsResultTable *changes;
  StsCallTree *tree; /* of the stalls after, for STS_TOPIC_STACKS */
  gint64 *before;    /* for each of its nodes */
} Job;

struct _StsComparePane {
  StsTablePane table_pane;
  GtkStack *pages;
  GtkDropDown *topic;
  GtkToggleButton *only_anchors;
  GtkLabel *scope;
  StsFlameView *graph;

  StsTimelinePair *pair;
  StsPairedQuestion asked;
  Job shown;
};

G_DEFINE_FINAL_TYPE(StsComparePane, sts_compare_pane, STS_TYPE_TABLE_PANE)

static StsPairing *get_pairing(StsComparePane *self) {
  return self->pair ? sts_timeline_pair_get_pairing(self->pair) : NULL;
}

static void clear_job(gpointer data) {
  Job *job = data;

  sts_paired_question_clear(&job->question);
  g_clear_pointer(&job->changes, sts_result_table_unref);
  g_clear_pointer(&job->tree, sts_call_tree_unref);
  g_clear_pointer(&job->before, g_free);
}

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  StsTreeOptions options = {STS_TREE_STALLS, .hide_system = TRUE};

  if (!sts_paired_question_select(&job->question, context, error))
    return;
  StsSelection *before = job->question.selections[job->question.before];
  StsSelection *after = job->question.selections[!job->question.before];
  job->changes = sts_compare(before, after, job->topic, context, error);
  if (job->topic != STS_TOPIC_STACKS || !job->changes)
    return;
  g_autoptr(StsCallTree) earlier = sts_call_tree_new(before, options, context, error);
  job->tree = earlier ? sts_call_tree_new(after, options, context, error) : NULL;
  if (job->tree)
    job->before = sts_compare_trees(job->tree, earlier);
}

/* Totals of unlike lengths mislead, so the lengths are told. */
static char *describe_scope(const Job *job) {
  const StsPairedQuestion *question = &job->question;
  g_autofree char *before =
      sts_format_duration(sts_range_length(question->selections[question->before]->range));
  g_autofree char *after =
      sts_format_duration(sts_range_length(question->selections[!question->before]->range));
  g_autofree char *lengths = sts_filter_has_range(question->filters[STS_OWN])
                                 ? g_strdup_printf(_("Ranges of %s and %s"), before, after)
                                 : g_strdup_printf(_("Whole captures of %s and %s"), before, after);

  return g_strjoin(" · ", lengths, sts_comparison_has_sums(job->changes) ? sts_explain_sum() : NULL, NULL);
}

static void on_shown(StsTablePane *table, StsResultTable *changes) {
  StsComparePane *self = STS_COMPARE_PANE(table);
  StsCallTree *tree = changes ? self->shown.tree : NULL;
  g_autofree char *scope = changes ? describe_scope(&self->shown) : g_strdup("");

  gtk_label_set_text(self->scope, scope);
  sts_set_tooltip(GTK_WIDGET(self->scope), scope);
  sts_flame_view_show(self->graph, tree, g_steal_pointer(&self->shown.before));
  gtk_widget_set_visible(GTK_WIDGET(self->graph), tree && tree->nodes->len > 1);
}

/* The job takes the old answer along, to be freed off the UI thread. */
static void finish_job(gpointer owner, gpointer data) {
  StsComparePane *self = owner;
  Job old = self->shown;

  self->shown = *(Job *)data;
  *(Job *)data = old;
  sts_table_view_show(self->table_pane.view, self->shown.changes,
                      _("Neither capture has any of these under the filters."));
  on_shown(&self->table_pane, self->shown.changes);
}

static void refresh(StsPane *pane, StsChange changes) {
  static const StsQueryType compare_query = {run_job,     finish_job,      clear_job,
                                             sizeof(Job), N_("Comparing"), sts_table_pane_show_stopped};
  StsComparePane *self = STS_COMPARE_PANE(pane);
  const StsPairing *pairing = get_pairing(self);
  Job job = {.topic = gtk_drop_down_get_selected(self->topic)};

  gtk_stack_set_visible_child_name(self->pages, pairing ? "changes" : "empty");
  if (!pairing)
    return;
  gtk_toggle_button_set_active(self->only_anchors, sts_pairing_covers_anchors(pairing));
  gtk_widget_set_sensitive(GTK_WIDGET(self->only_anchors),
                           pairing->anchors[STS_OWN].kind != STS_ELEMENT_NONE);
  if (sts_paired_question_renew(&self->asked, pairing, STS_ASK_CHOSEN, &job.question))
    sts_query_start(&pane->query, &compare_query, self, &job);
}

static void retry(StsTablePane *table) {
  sts_paired_question_clear(&STS_COMPARE_PANE(table)->asked);
  sts_pane_reload(&table->pane);
}

static void free_job(gpointer job) {
  clear_job(job);
  g_free(job);
}

static void forget(StsComparePane *self) {
  sts_query_cancel(&self->table_pane.pane.query);
  sts_paired_question_clear(&self->asked);
  sts_free_later(g_memdup2(&self->shown, sizeof self->shown), free_job);
  self->shown = (Job){0};
}

static void on_paired(StsComparePane *self) {
  forget(self);
  sts_table_view_show_message(self->table_pane.view, "", NULL, NULL);
  on_shown(&self->table_pane, NULL);
  sts_pane_reload(STS_PANE(self));
}

void sts_compare_pane_set_pair(StsComparePane *self, StsTimelinePair *pair) {
  g_set_weak_pointer(&self->pair, pair);
  g_signal_connect_object(pair, "paired", G_CALLBACK(on_paired), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(pair, "changed", G_CALLBACK(sts_pane_reload), self, G_CONNECT_SWAPPED);
}

/* While a new table is made or sorted, the view's rows are still the old one's. */
static gboolean rows_are_current(StsComparePane *self) {
  return get_pairing(self) && sts_table_view_get_table(self->table_pane.view) == self->shown.changes;
}

static StsElement get_longest(StsComparePane *self, guint32 row, StsPaired side) {
  return sts_comparison_get_longest(self->shown.changes, row,
                                    side == self->shown.question.before ? STS_BEFORE : STS_AFTER);
}

static void on_row_selected(StsComparePane *self, guint32 row) {
  if (rows_are_current(self))
    sts_pairing_show(get_pairing(self),
                     (StsElement[]){get_longest(self, row, STS_OWN), get_longest(self, row, STS_OTHER)});
}

/* From a span's name to the causes of its change. */
static void on_row_activated(StsComparePane *self, guint32 row) {
  if (!rows_are_current(self) || self->shown.topic != STS_TOPIC_SPANS)
    return;
  StsPaired side = get_longest(self, row, STS_OWN).kind != STS_ELEMENT_NONE ? STS_OWN : STS_OTHER;
  StsElement span = get_longest(self, row, side);
  StsSession *session = get_pairing(self)->sessions[side];

  if (span.kind == STS_ELEMENT_NONE)
    return;
  sts_session_choose_value(
      session, STS_FACET_MARKER,
      sts_capture_get_stem(session->capture, sts_element_items(session->capture, span)->name[span.row]));
  gtk_drop_down_set_selected(self->topic, STS_TOPIC_CAUSES);
}

static void on_only_anchors_toggled(StsComparePane *self) {
  gboolean is_active = gtk_toggle_button_get_active(self->only_anchors);

  if (get_pairing(self) && is_active != sts_pairing_covers_anchors(get_pairing(self)))
    sts_pairing_cover_anchors(get_pairing(self), is_active);
}

static void on_swap(StsComparePane *self) {
  sts_pairing_swap(get_pairing(self));
}

static void on_choose(StsComparePane *self) {
  sts_timeline_pair_choose(self->pair);
}

static void sts_compare_pane_dispose(GObject *object) {
  forget(STS_COMPARE_PANE(object));
  g_clear_weak_pointer(&STS_COMPARE_PANE(object)->pair);
  G_OBJECT_CLASS(sts_compare_pane_parent_class)->dispose(object);
}

static void sts_compare_pane_class_init(StsComparePaneClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_compare_pane_dispose;
  STS_TABLE_PANE_CLASS(klass)->name = N_("Compare");
  STS_PANE_CLASS(klass)->refresh = refresh;
  STS_TABLE_PANE_CLASS(klass)->retry = retry;
  STS_TABLE_PANE_CLASS(klass)->shown = on_shown;
  g_type_ensure(STS_TYPE_FLAME_VIEW);
  sts_table_pane_class_set_template(klass, STS_UI("sts-compare-pane.ui"));
  STS_BIND(klass, StsComparePane, pages);
  STS_BIND(klass, StsComparePane, topic);
  STS_BIND(klass, StsComparePane, only_anchors);
  STS_BIND(klass, StsComparePane, scope);
  STS_BIND(klass, StsComparePane, graph);
  STS_CALLBACK(klass, retry);
  STS_CALLBACK(klass, on_choose);
  STS_CALLBACK(klass, on_swap);
  STS_CALLBACK(klass, on_only_anchors_toggled);
  STS_CALLBACK(klass, on_row_selected);
  STS_CALLBACK(klass, on_row_activated);
}

static void sts_compare_pane_init(StsComparePane *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sts_table_view_set_extra_column(self->table_pane.view, &sts_change_bars, self);
  sts_drop_down_fill(self->topic, sts_topics, STS_N_TOPICS);
}
