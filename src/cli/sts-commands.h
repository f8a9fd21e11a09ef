/* The commands. Each prints its answer about a selection. */
#pragma once

#include "sts-fields.h"
#include "sts-request.h"

typedef struct {
  const StsRequest *request;
  StsSelection *selection;
  StsItemType items;   /* for sts_command_list() */
  StsSelection *other; /* the same filters in the request's other capture, if it has one */
} StsJob;

/* The domain of the error that ends the program with the status for an exceeded budget. */
#define STS_OVER_BUDGET (g_quark_from_static_string("sts-over-budget"))

typedef gboolean (*StsCommandFunc)(const StsJob *job, GError **error);

gboolean sts_command_info(const StsJob *job, GError **error);
gboolean sts_command_list(const StsJob *job, GError **error);
gboolean sts_command_files(const StsJob *job, GError **error);
gboolean sts_command_spans(const StsJob *job, GError **error);
gboolean sts_command_states(const StsJob *job, GError **error);
gboolean sts_command_summary(const StsJob *job, GError **error);
gboolean sts_command_folded(const StsJob *job, GError **error);
gboolean sts_command_why(const StsJob *job, GError **error);
gboolean sts_command_diff(const StsJob *job, GError **error);
gboolean sts_command_findings(const StsJob *job, GError **error);
gboolean sts_command_budget(const StsJob *job, GError **error);
gboolean sts_command_convert(const StsJob *job, GError **error);
gboolean sts_command_render(const StsJob *job, GError **error);

/* The one command that takes no capture. @arguments starts with its name. */
gboolean sts_command_record(GStrv arguments, const char *summary, GError **error);

/* Applies --sort, --reverse and --top. @by_default is the field that --top alone sorts by, or NULL. */
StsSheet *sts_job_arrange(const StsJob *job, StsSheet *sheet, const char *by_default, GError **error);

/* Prints a sheet as a table, JSON or CSV, as the request says. */
gboolean sts_job_print(const StsJob *job, const StsSheet *sheet, GError **error);

/* Says on standard error why there are no items of @type. */
void sts_job_explain_empty(const StsJob *job, StsItemType type);
