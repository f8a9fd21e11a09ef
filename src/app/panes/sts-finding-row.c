#include "sts-finding-row.h"

#include <glib/gi18n.h>

#include "sts-chain-view.h"
#include "sts-findings-table.h"
#include "sts-labels.h"
#include "sts-sum-label.h"
#include "sts-wait-labels.h"
#include "sts-why-tree.h"
#include "sts-widgets.h"

static GtkWidget *make_heading(const StsFinding *finding) {
  GtkBox *line = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12));
  g_autofree char *cost = sts_label_sum(finding->cost, 1 + finding->is_sum);

  gtk_box_append(line, sts_paragraph_new(sts_term_label(&sts_finding_kinds[finding->kind].term), "heading"));
  gtk_box_append(line, g_object_new(GTK_TYPE_LABEL, "label", cost, "valign", GTK_ALIGN_START, "css-classes",
                                    (const char *[]){"heading", NULL}, NULL));
  return GTK_WIDGET(line);
}

static GtkWidget *make_count(const StsFinding *finding) {
  g_autofree char *worst = sts_format_duration(finding->worst_cost);
  g_autofree char *text =
      g_strdup_printf(ngettext("%'lu time, at worst %s", "%'lu times, at worst %s", finding->count),
                      (gulong)finding->count, worst);
  g_autofree char *of_several = g_strdup_printf(_("%s; summed over several threads"), text);

  return sts_paragraph_new(finding->is_sum       ? of_several
                           : finding->count == 1 ? _("Once")
                                                 : text,
                           "dim-label");
}

static GtkWidget *make_step(const StsCapture *capture, const StsLink *link, guint depth,
                            const char *sentence) {
  GtkBox *step = sts_chain_step_new(depth);
  GtkWidget *swatch = sts_swatch_new(sts_link_get_category(capture, link));

  g_object_set(swatch, "content-width", 10, "content-height", 10, "valign", GTK_ALIGN_START, NULL);
  gtk_widget_add_css_class(swatch, "bullet");
  gtk_box_append(step, swatch);
  gtk_box_append(step, sts_chain_label_new(capture, link, sentence));
  return GTK_WIDGET(step);
}

static char *tell_link(const StsResultTable *findings, guint32 row, guint index) {
  const StsFinding *finding = sts_findings_get(findings, row);
  const StsLink *link = &finding->chain->links[index];
  gboolean names_span =
      finding->kind == STS_FINDING_BLOCKED_SPAN || finding->kind == STS_FINDING_DELAYED_SPANS;

  /* The evidence tells all of a single link, and more. */
  if (finding->chain->n_links == 1)
    return g_strdup(sts_findings_get_evidence(findings, row));
  g_autofree char *text =
      sts_label_guess(sts_label_link(findings->capture, link), index > 0 && link[-1].is_inferred);
  g_autofree char *span = sts_label_text(sts_capture_string(findings->capture, finding->name));
  return index == 0 && names_span && *span && finding->name != link->function
             ? g_strdup_printf(_("In the span %s, %s"), span, text)
             : g_steal_pointer(&text);
}

static GtkWidget *make_chain(const StsResultTable *findings, guint32 row) {
  const StsLinks *chain = sts_findings_get(findings, row)->chain;
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));

  for (guint i = 0; i < chain->n_links; i++) {
    g_autofree char *sentence = tell_link(findings, row, i);
    gtk_box_append(box, make_step(findings->capture, &chain->links[i], i, sentence));
  }
  gtk_widget_add_css_class(GTK_WIDGET(box), "chain");
  return GTK_WIDGET(box);
}

static GtkWidget *make_samples_link(guint32 row) {
  GtkWidget *link = sts_link_new(gtk_label_new(_("Show Samples")));

  gtk_widget_set_halign(link, GTK_ALIGN_START);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(link), "u", row);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(link), "findings.show-samples");
  return link;
}

GtkWidget *sts_finding_row_new(const StsResultTable *findings, guint32 row) {
  const StsFinding *finding = sts_findings_get(findings, row);
  GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
  GtkWidget *widget = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
  g_autofree char *gain = sts_finding_describe_gain(finding);
  g_autofree char *text = sts_findings_row_to_text(findings, row);

  gtk_box_append(box, make_heading(finding));
  gtk_box_append(box, make_count(finding));
  gtk_box_append(box, make_chain(findings, row));
  gtk_box_append(box, sts_paragraph_new(sts_finding_get_next_step(findings->capture, finding), "advice"));
  if (gain)
    gtk_box_append(box, sts_paragraph_new(gain, finding->gain > 0 ? "gain" : "advice"));
  if (finding->kind == STS_FINDING_SLOW_SPANS && findings->capture->counts.samples > 0)
    gtk_box_append(box, make_samples_link(row));
  gtk_widget_set_cursor_from_name(widget, "pointer");
  sts_set_name(widget, text);
  return widget;
}
