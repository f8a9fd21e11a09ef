/* The timeline in words, for tooltips and screen readers. The first line of each text is its title. */
#pragma once

#include <gtk/gtk.h>

#include "sts-pick.h"

/* NULL where there is nothing to say. */
char *sts_describe_pick(const StsScene *scene, const StsPick *pick);

/* The focused lane, and what is selected. */
char *sts_describe_focus(const StsScene *scene);

/* For the pointer at @x and @y. */
void sts_tooltip_show_titled(GtkTooltip *tooltip, const char *text, int x, int y);
