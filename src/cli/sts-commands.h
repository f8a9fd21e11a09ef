/* The commands. Each prints its answer about a selection. */
#pragma once

#include "sts-fields.h"
#include "sts-request.h"

typedef struct {
  const StsRequest *request;
  StsSelection *selection;
  StsItemType items;   /* for sts_command_list() */
  StsSelection *other; /* the same filters in the request's other capture, if it has one */
  StsQueryContext *context;
} StsInvocation;

/* The domain of the error that ends the program with the status for an exceeded budget. */
#define STS_OVER_BUDGET (g_quark_from_static_string("sts-over-budget"))

typedef gboolean (*StsCommandFunc)(const StsInvocation *invocation, GError **error);

gboolean sts_command_info(const StsInvocation *invocation, GError **error);
gboolean sts_command_list(const StsInvocation *invocation, GError **error);
gboolean sts_command_files(const StsInvocation *invocation, GError **error);
gboolean sts_command_spans(const StsInvocation *invocation, GError **error);
gboolean sts_command_states(const StsInvocation *invocation, GError **error);
gboolean sts_command_summary(const StsInvocation *invocation, GError **error);
gboolean sts_command_folded(const StsInvocation *invocation, GError **error);
gboolean sts_command_why(const StsInvocation *invocation, GError **error);
gboolean sts_command_waits(const StsInvocation *invocation, GError **error);
gboolean sts_command_outliers(const StsInvocation *invocation, GError **error);
gboolean sts_command_diff(const StsInvocation *invocation, GError **error);
gboolean sts_command_findings(const StsInvocation *invocation, GError **error);
gboolean sts_command_budget(const StsInvocation *invocation, GError **error);
gboolean sts_command_convert(const StsInvocation *invocation, GError **error);
gboolean sts_command_report(const StsInvocation *invocation, GError **error);
gboolean sts_command_render(const StsInvocation *invocation, GError **error);

/* The one command that takes no capture. @arguments starts with its name. */
gboolean sts_command_record(GStrv arguments, const char *summary, GError **error);

/* Those of the capture, wherever they are kept. If some cannot be read, it warns and sets @are_whole to
 * FALSE. */
GArray *sts_invocation_load_bookmarks(const StsInvocation *invocation, gboolean *are_whole);

/* Applies --sort, --reverse and --top. @by_default is the field that --top alone sorts by, or NULL. */
StsResultTable *sts_invocation_arrange(const StsInvocation *invocation, StsResultTable *table,
                                       const char *by_default, GError **error);

/* Prints a result table as text, JSON or CSV, as the request says. */
gboolean sts_invocation_print(const StsInvocation *invocation, const StsResultTable *table, GError **error);

/* Says on standard error why there are no items of @type. */
gboolean sts_invocation_explain_empty(const StsInvocation *invocation, StsItemType type, GError **error);
