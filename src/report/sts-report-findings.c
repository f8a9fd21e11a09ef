#include "sts-report-findings.h"

#include <glib/gi18n.h>

#include "sts-findings-table.h"
#include "sts-labels.h"
#include "sts-report-figure.h"
#include "sts-sum-label.h"
#include "sts-wait-labels.h"

enum { MAX_PICTURED = 6 };

static const char *get_title(const StsFinding *finding) {
  return sts_term_label(&sts_finding_kinds[finding->kind].term);
}

static char *label_cost(const StsFinding *finding) {
  return sts_label_sum(finding->cost, finding->is_sum ? 2 : 1);
}

void sts_page_sum_up_findings(StsPage *self, const GArray *findings) {
  StsTime greatest = 0;
  gboolean has_sum = FALSE;

  if (findings->len == 0) {
    sts_page_add(self, "<p class=\"lead\">%s</p>\n", sts_findings_explain_empty(self->capture));
    return;
  }
  g_autofree char *evidence = sts_finding_describe(self->capture, &g_array_index(findings, StsFinding, 0));
  sts_page_add(self, "<p class=\"lead\">%s.</p>\n", evidence);
  sts_page_add(self,
               "<table><tr><th>%s</th><th class=\"share\"></th><th class=\"number\">%s</th>"
               "<th class=\"number\">%s</th></tr>\n",
               _("Finding"), _("Cost"), _("Times"));
  for (guint i = 0; i < findings->len; i++)
    greatest = MAX(greatest, g_array_index(findings, StsFinding, i).cost);
  for (guint i = 0; i < findings->len; i++) {
    const StsFinding *finding = &g_array_index(findings, StsFinding, i);
    const StsLink *victim = &finding->chain->links[0];
    /* Where a thread loses its core says little. */
    gboolean is_chance = victim->wait.kind == STS_WAIT_CORE || victim->wait.kind == STS_WAIT_QUOTA;
    g_autofree char *place =
        sts_label_place(self->capture, victim->element.owner, is_chance ? STS_NO_STRING : victim->function);
    g_autofree char *cost = label_cost(finding);

    sts_page_add(self, "<tr><td><a href=\"#finding-%u\">%u. %s</a> <span class=\"dim\">· %s</span></td>",
                 i + 1, i + 1, get_title(finding), place);
    has_sum |= finding->is_sum;
    sts_page_add_share(self, finding->cost, greatest);
    sts_page_add(self, "<td class=\"number\">%s</td><td class=\"number\">%'" G_GINT64_FORMAT "</td></tr>\n",
                 cost, finding->count);
  }
  sts_page_add(self, "</table>\n");
  if (has_sum)
    sts_page_add(self, "<p class=\"dim\"><small>%s</small></p>\n", sts_explain_sum());
}

/* The stacks of the victim and of the culprit say most. */
static void add_chain(StsPage *self, const StsLinks *chain, gboolean opens_stacks) {
  sts_page_add(self, "<ol class=\"chain\">\n");
  for (guint i = 0; i < chain->n_links; i++) {
    g_autofree char *step = sts_label_guess(sts_label_link(self->capture, &chain->links[i]),
                                            i > 0 && chain->links[i - 1].is_inferred);

    sts_page_add(self, "<li>%s\n", step);
    sts_page_add_stack(self, chain->links[i].stack, opens_stacks && (i == 0 || i + 1 == chain->n_links));
    sts_page_add(self, "</li>\n");
  }
  sts_page_add(self, "</ol>\n");
}

static void add_finding(StsPage *self, const StsFinding *finding, guint index) {
  const StsCapture *capture = self->capture;
  StsRange worst = sts_element_range(capture, finding->worst);
  g_autofree char *cost = label_cost(finding), *gain = sts_finding_describe_gain(finding);
  g_autofree char *evidence = sts_finding_describe(capture, finding);
  g_autofree char *length = sts_format_duration(sts_range_length(worst));
  g_autofree char *start = sts_format_duration(worst.start - capture->range.start);
  g_autofree char *caption = g_strdup_printf(_("The worst instance: %s at %s."), length, start);
  guint count = (guint)MIN(finding->count, G_MAXUINT);
  g_autofree char *times = g_strdup_printf(ngettext("%'u time", "%'u times", count), count);

  sts_page_add(self,
               "<article class=\"card\" id=\"finding-%u\">\n"
               "<h3><span class=\"rank\">%u</span> %s <small><b>%s</b> · %s</small></h3>\n<p>%s.</p>\n",
               index + 1, index + 1, get_title(finding), cost, times, evidence);
  add_chain(self, finding->chain, index == 0);
  sts_page_add(self, "<p class=\"step\">%s <b>%s</b></p>\n", sts_finding_get_next_step(capture, finding),
               gain ? gain : "");
  if (index < MAX_PICTURED)
    sts_page_add_figure(self, finding->worst, worst, caption);
  else
    sts_page_add(self, "<p class=\"dim\">%s</p>\n", caption);
  sts_page_add(self, "</article>\n");
}

void sts_page_add_findings(StsPage *self, const GArray *findings) {
  for (guint i = 0; i < findings->len; i++)
    add_finding(self, &g_array_index(findings, StsFinding, i), i);
}
