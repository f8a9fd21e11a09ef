/* The progress of a query that takes over a second, on standard error if that is a terminal. */
#pragma once

#include "sts-query-context.h"

/* @context must live until sts_query_bar_stop(). */
void sts_query_bar_start(StsQueryContext *context);

/* Erases it for good. It costs next to nothing if there is none. */
void sts_query_bar_stop(void);

/* Writes @line to standard error, in the bar's place if that shows. */
void sts_query_bar_interrupt(const char *line);

/* Over the line that the cursor is in. */
void sts_draw_progress(const char *label, double fraction);
void sts_erase_progress(void);
