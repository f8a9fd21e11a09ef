/* The parts of a chain of waits as the side pane shows it. */
#pragma once

#include <gtk/gtk.h>

#include "sts-links.h"

/* @sentence, which tells of @link, with the thread and what it waits on or runs in bold. It wraps. */
GtkWidget *sts_chain_label_new(const StsCapture *capture, const StsLink *link, const char *sentence);

/* A horizontal box that starts with the elbow of a step @depth deep, if that is not 0. */
GtkBox *sts_chain_step_new(guint depth);

/* Makes a drawing area show a share, in a category's colour. */
void sts_share_bar_show(GtkWidget *bar, StsCategory category, double percent);
