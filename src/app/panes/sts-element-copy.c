#include "sts-element-copy.h"

#include <glib/gi18n.h>

#include "sts-copying.h"
#include "sts-details.h"
#include "sts-why-panes.h"
#include "sts-why-tree.h"

typedef struct {
  StsCapture *capture;
  guint32 target;
  StsElement element;
  StsTime time;
  GString *text;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsDetails) details = sts_details_new(job->capture, job->target, job->element, job->time);
  g_autofree char *cards = sts_details_to_text(details, job->capture);

  g_string_append(job->text, cards);
  if (!sts_why_card_applies(job->capture, job->element))
    return;
  g_autoptr(StsResultTable) causes = sts_why_explain_element(job->capture, job->element, context, error);
  if (!causes)
    return;
  g_autoptr(GArray) rows = sts_why_tree_new_unfolded(causes);
  g_autofree char *tree = sts_why_tree_to_text(rows, sts_why_get_total(causes));
  g_string_append_printf(job->text, "%s\n%s", _("Why"), tree);
}

static void finish_job(gpointer pane, gpointer data) {
  Job *job = data;

  sts_copy_text(pane, sts_element_range(job->capture, job->element), job->text->str);
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  g_string_free(job->text, TRUE);
}

void sts_copy_element(StsQuery *slot, StsPane *pane, const char *preface) {
  static const StsQueryType copy_query = {
      run_job, finish_job, clear_job, sizeof(Job), N_("Following the causes"), sts_pane_explain_stop};
  const StsSession *session = pane->session;

  sts_query_start(slot, &copy_query, pane,
                  &(Job){g_object_ref(session->capture), session->lanes->main_process, session->place.element,
                         session->place.time, g_string_append(g_string_new(preface), preface ? "\n" : "")});
}
