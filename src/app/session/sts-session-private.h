/* What the session's files share. */
#pragma once

#include "sts-session.h"

void sts_session_announce(StsSession *self, StsChange changes);

/* A view that reaches the capture's end holds its last instant too. */
StsRange sts_session_get_visible_range(const StsSession *self);

void sts_session_query_selection(StsSession *self, guint delay_ms);
void sts_session_query_dimming(StsSession *self);
void sts_session_query_overview(StsSession *self);

/* Copies a mapped capture into memory if there is room, after which its file may change. */
void sts_session_query_detaching(StsSession *self);

void sts_session_cancel_queries(StsSession *self);

/* @changes are announced with the new lanes. */
void sts_session_query_lanes(StsSession *self, StsChange changes);
