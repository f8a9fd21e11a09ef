#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-findings.h"
#include "sts-labels.h"
#include "sts-report.h"

gboolean sts_command_report(const StsInvocation *invocation, GError **error) {
  const StsRequest *request = invocation->request;
  g_autoptr(GArray) bookmarks = sts_invocation_load_bookmarks(invocation, NULL);
  g_autofree char *file = g_str_equal(request->path, "-") ? g_strdup(_("Standard input"))
                                                          : g_filename_display_basename(request->path);
  g_autofree char *name = sts_label_text(file);
  StsReport report = {invocation->selection, sts_selection_choose_target(invocation->selection), name,
                      bookmarks};

  return sts_report_save(&report, request->output, invocation->context, error);
}
