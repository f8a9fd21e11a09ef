/* The panes that explain: the Why card and tab, and Compare. */
#pragma once

#include "sts-table-pane.h"
#include "sts-why.h"

/* The card in Element Details. */
#define STS_TYPE_WHY_CARD (sts_why_card_get_type())
G_DECLARE_FINAL_TYPE(StsWhyCard, sts_why_card, STS, WHY_CARD, StsPane)

/* Whether @element is some of a thread's time that can have a chain behind it. */
gboolean sts_why_card_applies(const StsCapture *capture, StsElement element);

/* For the session's selected element. */
GtkWidget *sts_why_card_new(StsSession *session);

G_DECLARE_FINAL_TYPE(StsWhyPane, sts_why_pane, STS, WHY_PANE, StsTablePane)

void sts_why_pane_show_outliers(StsWhyPane *self);
