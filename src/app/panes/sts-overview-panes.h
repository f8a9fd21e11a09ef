/* The Overview, which the side pane shows while nothing is selected, and its parts. */
#pragma once

#include "sts-pane.h"

#define STS_TYPE_OVERVIEW_PANE (sts_overview_pane_get_type())
G_DECLARE_FINAL_TYPE(StsOverviewPane, sts_overview_pane, STS, OVERVIEW_PANE, StsPane)

/* The headline and every finding. */
void sts_overview_pane_copy(StsOverviewPane *self);

/* As text: the finding that was last followed, if @element is its worst instance; else NULL. */
char *sts_overview_pane_describe_origin(StsOverviewPane *self, StsElement element);

/* Chooses the target. */
#define STS_TYPE_PROGRAM_PICKER (sts_program_picker_get_type())
G_DECLARE_FINAL_TYPE(StsProgramPicker, sts_program_picker, STS, PROGRAM_PICKER, StsPane)

/* The longest instances of the session's series, each with its largest cause. */
#define STS_TYPE_SLOWEST_LIST (sts_slowest_list_get_type())
G_DECLARE_FINAL_TYPE(StsSlowestList, sts_slowest_list, STS, SLOWEST_LIST, StsPane)

/* The target's findings in the chosen range, or else in the whole capture, whatever the other filters. It
 * emits "found" whenever they have changed. */
#define STS_TYPE_FINDINGS_LIST (sts_findings_list_get_type())
G_DECLARE_FINAL_TYPE(StsFindingsList, sts_findings_list, STS, FINDINGS_LIST, StsPane)

/* NULL while there is no answer. */
const StsResultTable *sts_findings_list_get_table(StsFindingsList *self);
StsRange sts_findings_list_get_range(StsFindingsList *self);

/* The row that was last followed, or STS_NO_ROW. */
guint32 sts_findings_list_get_followed(StsFindingsList *self);
