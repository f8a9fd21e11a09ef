/* One open capture, and what the user has done to it: the filter, the selected element, the view, the
 * lanes, and the way back. Every pane reads it, changes it, and hears of changes through "changed". */
#pragma once

#include "sts-session-queries.h"

#define STS_TYPE_SESSION (sts_session_get_type())
G_DECLARE_FINAL_TYPE(StsSession, sts_session, STS, SESSION, GObject)

/* Takes @layout. */
StsSession *sts_session_new(StsCapture *capture, StsLayout *layout);

void sts_session_set_view(StsSession *self, StsRange view);

/* The same for a view that keeps step with another capture's, and so may reach outside this one. */
void sts_session_follow_view(StsSession *self, StsRange view);

/* For a click or a key in @lane of the timeline. A marker span becomes the range. */
void sts_session_pick(StsSession *self, StsElement element, StsTime time, StsLaneId lane);

/* For a link: selects the element, and brings it into sight. */
void sts_session_go_to(StsSession *self, StsElement element);

/* The same, and fills the view with it. */
void sts_session_zoom_to(StsSession *self, StsElement element);

/* As going to it, for a table's row. The table's range stays, though the view may move. */
void sts_session_show_row(StsSession *self, StsElement element);

/* The same, and fills the view with it. */
void sts_session_zoom_to_row(StsSession *self, StsElement element);

/* Selects the element and scrolls to its lane; the view and the range stay. */
void sts_session_point_out(StsSession *self, StsElement element);

/* Brings a lane into sight, and the keys to it. */
void sts_session_reveal_lane(StsSession *self, StsLaneId lane);

/* A new range replaces the selected element; STS_ALL_TIME only removes the old one. */
void sts_session_choose_range(StsSession *self, StsRange range);

/* Adds the value or takes it out. */
void sts_session_toggle_value(StsSession *self, StsFacet facet, guint32 value);
void sts_session_choose_value(StsSession *self, StsFacet facet, guint32 value);
void sts_session_clear_facets(StsSession *self, StsFacetMask facets);

/* Takes over all of @filter's values, and keeps the range. */
void sts_session_choose_facets(StsSession *self, const StsFilter *filter);

/* Clears the element and the range; where there are none, the filters. */
void sts_session_clear(StsSession *self);

/* Back (-1) or forward (1). */
gboolean sts_session_can_travel(StsSession *self, int direction);
void sts_session_travel(StsSession *self, int direction);

void sts_session_set_target(StsSession *self, guint32 process);
void sts_session_cover_all_threads(StsSession *self, gboolean covers_all);
void sts_session_toggle_fold(StsSession *self, StsLaneGroup group);
void sts_session_find_lanes(StsSession *self, const char *text);

void sts_session_show_flame_chart(StsSession *self, StsThreadId thread, gboolean is_shown);

/* Draws @path and brings its lanes together; NULL ends that. */
void sts_session_show_path(StsSession *self, StsCriticalPath *path);

/* Gives a lock, file, pipe or socket a lane of its holders and waiters. STS_CHANGE_LANES follows. */
void sts_session_pin_resource(StsSession *self, StsResourceId resource, gboolean is_pinned);
gboolean sts_session_is_resource_pinned(StsSession *self, StsResourceId resource);

/* From now on, each thread has the hue of its counterpart in another capture's lanes. */
void sts_session_copy_hues(StsSession *self, StsLanes *model);

/* To be called after changing the layout: rebuilds the lanes, and saves it. */
void sts_session_apply_layout(StsSession *self);
