/* The selected switches in time order. They are only counted, a stretch of time at a time, and such a page is
 * listed when one of its rows is asked for. */
#pragma once

#include "sts-element.h"
#include "sts-selection.h"

/* Any thread may use one. */
typedef struct _StsSwitchPages StsSwitchPages;

/* @backdrop is as for an StsSwitchSieve. */
StsSwitchPages *sts_switch_pages_new(StsSelection *selection, StsSelection *backdrop,
                                     StsQueryContext *context);
void sts_switch_pages_free(StsSwitchPages *self);

guint32 sts_switch_pages_count(const StsSwitchPages *self);

/* Those of one instant come in the order of their cores and rows. */
StsElement sts_switch_pages_get(StsSwitchPages *self, guint32 index);
