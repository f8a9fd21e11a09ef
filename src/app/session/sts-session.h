/* One open capture, and what the user has done to it: the filter, the selected element, the view, the
 * lanes, and the way back. Every pane reads it, changes it, and hears of changes through "changed". */
#pragma once

#include "sts-facet-totals.h"
#include "sts-fields.h"
#include "sts-query.h"
#include "sts-scene.h"

typedef enum {
  STS_CHANGE_VIEW = 1 << 0,
  STS_CHANGE_LANES = 1 << 1,
  STS_CHANGE_ELEMENT = 1 << 2,
  STS_CHANGE_FILTER = 1 << 3,
  STS_CHANGE_SELECTION = 1 << 4, /* the selection has caught up with the filter and the range */
  STS_CHANGE_PICTURE = 1 << 5,   /* the overview or the dimming has arrived */
  STS_CHANGE_REVEAL = 1 << 6,    /* the focused lane should come into sight */
  STS_CHANGE_FACET_TOTALS = 1 << 7,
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

#define STS_TYPE_SESSION (sts_session_get_type())
G_DECLARE_FINAL_TYPE(StsSession, sts_session, STS, SESSION, GObject)

/* Panes read the fields directly, and change them only through the functions below. */
struct _StsSession {
  GObject parent_instance;
  StsCapture *capture;
  StsPlace place;

  StsLayout *layout;
  StsLaneOptions lane_options; /* owns its text and path */

  /* Each is NULL until its query has first finished. Panes are shown once there are lanes. */
  StsLanes *lanes;
  StsSelection *selection; /* the filter's over the range, or else over what is visible */
  StsSelection *dimming;
  StsOverview *overview;
  StsTime selected_time;
  gboolean totals_stopped;
  gboolean is_lost; /* the capture's file has changed under it, so nothing of it may be read any more */

  /* Private. */
  GArray *back, *forward; /* StsPlace */
  StsFilter *queried;
  StsFacetTotals *totals[STS_N_TOTALS_SPEEDS];
  int n_wanting[STS_N_FACETS];
  StsChange after_lanes;
  StsQuery totals_queries[STS_N_TOTALS_SPEEDS];
  StsQuery selection_query, dimming_query, overview_query, lanes_query, detach_query;
};

/* Signals, besides "changed" (StsChange):
 *   "notice" (const char *sentence, gboolean is_warning)
 *   "instances" (StsResultTable *list, StsItemType, const char *title): some items to show in Range Details
 *   "list-facet" (StsFacet): the user wants a facet's whole list
 *   "lost": is_lost has been set */

/* Takes @layout. */
StsSession *sts_session_new(StsCapture *capture, StsLayout *layout);

/* Shares are worked out only for the facets that something wants. @change is 1, and later -1. */
void sts_session_want_facet_totals(StsSession *self, StsFacetMask facets, int change);

/* The latest that have @facet, or NULL. */
StsFacetTotals *sts_session_get_facet_totals(const StsSession *self, StsFacet facet);

/* Takes them up again after the user has stopped them. */
void sts_session_query_facet_totals(StsSession *self);

/* Whether the selection, or the shares of @facets, have been out of date for long enough to show it. */
gboolean sts_session_is_behind(const StsSession *self, StsFacetMask facets);

/* Whether the capture can still be read. Costs one system call. */
gboolean sts_session_check_file(StsSession *self);

void sts_session_set_view(StsSession *self, StsRange view);

/* For a click or a key in @lane of the timeline. A marker span becomes the range. */
void sts_session_pick(StsSession *self, StsElement element, StsTime time, StsLaneId lane);

/* For a link: selects the element, and brings it into sight. */
void sts_session_go_to(StsSession *self, StsElement element);

/* The same for a table's row. The table's range stays, though the view may move. */
void sts_session_show_row(StsSession *self, StsElement element);

/* The same, and fills the view with it. */
void sts_session_zoom_to_row(StsSession *self, StsElement element);

/* A new range replaces the selected element; STS_ALL_TIME only removes the old one. */
void sts_session_choose_range(StsSession *self, StsRange range);

/* Adds the value or takes it out. */
void sts_session_toggle_value(StsSession *self, StsFacet facet, guint32 value);
void sts_session_choose_value(StsSession *self, StsFacet facet, guint32 value);
void sts_session_clear_facets(StsSession *self, StsFacetMask facets);

/* Clears the element and the range; where there are none, the filters. */
void sts_session_clear(StsSession *self);

/* Back (-1) or forward (1). */
gboolean sts_session_can_travel(StsSession *self, int direction);
void sts_session_travel(StsSession *self, int direction);

void sts_session_set_target(StsSession *self, guint32 process);
void sts_session_toggle_fold(StsSession *self, StsLaneGroup group);
void sts_session_find_lanes(StsSession *self, const char *text);

/* Draws @path and brings its lanes together; NULL ends that. */
void sts_session_show_path(StsSession *self, StsCriticalPath *path);

/* To be called after changing the layout: rebuilds the lanes, and saves it. */
void sts_session_apply_layout(StsSession *self);

/* For a query's "stopped": passes a refusal on to the user. */
void sts_session_explain_stop(StsSession *self, const char *refusal);

/* A notice passes; a warning stays until it is dismissed. */
void sts_session_notify(StsSession *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sts_session_warn(StsSession *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
