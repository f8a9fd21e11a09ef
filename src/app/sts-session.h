/* One open capture, and what the user has done to it: the filter, the selected element, the view, the
 * lanes, and the way back. Every pane reads it, changes it, and hears of changes through "changed". */
#pragma once

#include "sts-fields.h"
#include "sts-query.h"
#include "sts-scene.h"
#include "sts-shares.h"

typedef enum {
  STS_CHANGE_VIEW = 1 << 0,
  STS_CHANGE_LANES = 1 << 1,
  STS_CHANGE_ELEMENT = 1 << 2,
  STS_CHANGE_FILTER = 1 << 3,
  STS_CHANGE_SELECTION = 1 << 4, /* selection and shares have caught up with the filter and the range */
  STS_CHANGE_PICTURE = 1 << 5,   /* the overview or the dimming has arrived */
  STS_CHANGE_REVEAL = 1 << 6,    /* the focused lane should come into sight */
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

#define STS_TYPE_SESSION (sts_session_get_type())
G_DECLARE_FINAL_TYPE(StsSession, sts_session, STS, SESSION, GObject)

/* Panes read the fields directly, and change them only through the functions below. */
struct _StsSession {
  GObject parent_instance;
  StsCapture *capture;
  StsPlace place;

  StsLayout *layout;
  StsLaneOptions lane_options; /* owns its text and path */
  StsLanes *lanes;

  /* Each is NULL until its query has first finished. */
  StsShares *shares; /* its selection is the filter's over the range, or else over what is visible */
  StsSelection *dimming;
  StsOverview *overview;

  /* Private. */
  GArray *back, *forward; /* StsPlace */
  StsFilter *queried;
  StsQuery shares_query, dimming_query, overview_query;
};

/* Signals, besides "changed" (StsChange):
 *   "notice" (const char *sentence, gboolean is_warning)
 *   "instances" (StsSheet *list, StsItemType, const char *title): some items to show in Range Details
 *   "list-facet" (StsFacet): the user wants a facet's whole list */

/* Takes @layout. */
StsSession *sts_session_new(StsCapture *capture, StsLayout *layout);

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
void sts_session_show_path(StsSession *self, StsPath *path);

/* To be called after changing the layout: rebuilds the lanes, and saves it. */
void sts_session_apply_layout(StsSession *self);

void sts_session_notify(StsSession *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
