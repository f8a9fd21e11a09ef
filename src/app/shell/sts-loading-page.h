/* What the window shows while a capture loads: the progress, and the timeline of a file that is being
 * checked. */
#pragma once

#include <adwaita.h>

#include "sts-capture.h"

#define STS_TYPE_LOADING_PAGE (sts_loading_page_get_type())
G_DECLARE_FINAL_TYPE(StsLoadingPage, sts_loading_page, STS, LOADING_PAGE, AdwBin)

/* Starts anew, with no progress and no preview. */
void sts_loading_page_begin(StsLoadingPage *self, const char *name);

/* An StsProgressFunc and an StsPreviewer's show, whose data is the page. */
void sts_loading_page_show_progress(double fraction, gpointer data);
void sts_loading_page_show_preview(StsCapture *unchecked, gpointer data);

/* Lets go of the preview, and so of its file. */
void sts_loading_page_end(StsLoadingPage *self);
