/* The row above each of two compared timelines: which capture it is, and what it is aligned on. */
#pragma once

#include <adwaita.h>

#include "sts-pairing.h"

#define STS_TYPE_ANCHOR_BAR (sts_anchor_bar_get_type())
G_DECLARE_FINAL_TYPE(StsAnchorBar, sts_anchor_bar, STS, ANCHOR_BAR, AdwBin)

GtkWidget *sts_anchor_bar_new(StsPairing *pairing, StsPaired side, const char *capture_name);

/* "Before" or "After". */
const char *sts_pairing_name_side(const StsPairing *pairing, StsPaired side);
