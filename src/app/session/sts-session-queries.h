/* What a session works out off the UI thread: its selection, facet totals, dimming, overview and lanes. */
#pragma once

#include "sts-session-state.h"

/* Totals are worked out only for the facets that something wants. @change is 1, and later -1. */
void sts_session_want_facet_totals(StsSession *self, StsFacetMask facets, int change);

/* The latest that have @facet, or NULL. */
StsFacetTotals *sts_session_get_facet_totals(const StsSession *self, StsFacet facet);

/* Takes them up again after the user has stopped them. */
void sts_session_query_facet_totals(StsSession *self);

/* Whether the selection, or the totals of @facets, have been out of date for long enough to show it. */
gboolean sts_session_is_behind(const StsSession *self, StsFacetMask facets);

/* The rest are for the session itself. */

void sts_session_query_selection(StsSession *self, guint delay_ms);
void sts_session_query_dimming(StsSession *self);
void sts_session_query_overview(StsSession *self);
void sts_session_query_series(StsSession *self);

/* Copies a mapped capture into memory if there is room, after which its file may change. */
void sts_session_query_detaching(StsSession *self);

/* @changes are announced with the new lanes. */
void sts_session_query_lanes(StsSession *self, StsChange changes);
