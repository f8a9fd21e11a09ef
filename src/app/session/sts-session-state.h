/* What a session holds, and how it tells of changes. */
#pragma once

#include "sts-facet-totals.h"
#include "sts-fields.h"
#include "sts-query.h"
#include "sts-scene.h"
#include "sts-series.h"

typedef enum {
  STS_CHANGE_VIEW = 1 << 0,
  STS_CHANGE_LANES = 1 << 1,
  STS_CHANGE_ELEMENT = 1 << 2,
  STS_CHANGE_FILTER = 1 << 3,
  STS_CHANGE_SELECTION = 1 << 4, /* the selection has caught up with the filter and the range */
  STS_CHANGE_PICTURE = 1 << 5,   /* the overview or the dimming has arrived */
  STS_CHANGE_REVEAL = 1 << 6,    /* the focused lane should come into sight */
  STS_CHANGE_FACET_TOTALS = 1 << 7,
  STS_CHANGE_SERIES = 1 << 12,
} StsChange;

/* What back and forward return to. */
typedef struct {
  StsFilter *filter;
  gboolean range_is_span; /* so it lasts only until something outside it is clicked */
  StsElement element;
  StsTime time; /* where the element was clicked */
  StsLaneId lane;
  StsRange view;
} StsPlace;

/* The STS_SUMMED_FACETS have a query of their own, so that the legend never waits for the others. */
typedef enum { STS_TOTALS_SUMMED, STS_TOTALS_COUNTED, STS_N_TOTALS_SPEEDS } StsTotalsSpeed;

typedef struct _StsSession StsSession;

/* Panes read the fields directly, and change them only through the functions of sts-session.h. */
struct _StsSession {
  GObject parent_instance;
  StsCapture *capture;
  StsPlace place;

  gboolean covers_all_threads;

  /* Only of a capture that another is compared with: its name, and the lanes whose hues it takes over. */
  char *name;
  StsLanes *hue_model;

  StsLayout *layout;
  StsLaneOptions lane_options; /* owns its text, path and flame charts */

  /* Each is NULL until its query has first finished. Panes are shown once there are lanes. */
  StsLanes *lanes;
  StsSelection *selection; /* the filter's over the range, or else over what is visible */
  StsSelection *dimming;
  StsOverview *overview;
  StsSeries *series; /* the target's; NULL again while another target's is looked for */
  GArray *bookmarks; /* see sts-session-bookmarks.h */
  StsBlamed blamed;  /* by the Overview's findings */
  StsTime selected_time;
  gboolean totals_stopped;
  gboolean is_lost; /* the capture's file has changed under it, so nothing of it may be read any more */

  /* Private. */
  GArray *back, *forward; /* StsPlace */
  StsRange first_view;    /* of first_target */
  guint32 first_target;
  StsFilter *queried;
  StsFacetTotals *totals[STS_N_TOTALS_SPEEDS];
  int n_wanting[STS_N_FACETS];
  StsChange after_lanes;
  StsQuery totals_queries[STS_N_TOTALS_SPEEDS];
  StsQuery selection_query, dimming_query, overview_query, lanes_query, series_query, detach_query;
};

/* Signals, besides "changed" (StsChange):
 *   "notice" (const char *sentence, gboolean is_warning)
 *   "instances" (StsResultTable *list, StsItemType, const char *title): some items to show in Range Details
 *   "list-facet" (StsFacet): the user wants a facet's whole list
 *   "lost": is_lost has been set
 *   "filtering-stopped": the user has stopped the query that applies the filters, which are then turned off
 */

/* Whether the capture can still be read. Costs one system call. */
gboolean sts_session_check_file(StsSession *self);

void sts_session_announce(StsSession *self, StsChange changes);
void sts_session_cancel_queries(StsSession *self);
void sts_session_cancel_totals(StsSession *self);

/* What stands in a filter's program: the target, unless all threads were asked for. */
static inline guint32 sts_session_get_program(const StsSession *self) {
  return self->covers_all_threads ? STS_NO_PROCESS : self->lane_options.target;
}

/* A view that reaches the capture's end holds its last instant too. */
StsRange sts_session_get_visible_range(const StsSession *self);

/* What the window opened on; for another program, the whole capture. */
StsRange sts_session_get_first_view(const StsSession *self);

void sts_session_set_blamed(StsSession *self, const StsBlamed *blamed);

/* For a query's "stopped": passes a refusal on to the user. */
void sts_session_explain_stop(StsSession *self, const char *refusal);

/* A notice passes; a warning stays until it is dismissed. */
void sts_session_notify(StsSession *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sts_session_warn(StsSession *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
