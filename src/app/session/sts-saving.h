/* Writes files off the UI thread. Each is finished even if the window closes, replaces an existing file only
 * once it is whole, and tells the user how it went. */
#pragma once

#include "sts-palette.h"
#include "sts-session-state.h"

/* @range is STS_ALL_TIME for the whole capture. */
void sts_save_capture(StsSession *session, StsRange range, GFile *file);

/* On a worker thread: a new reference to what is to be written of @table. */
typedef StsResultTable *(*StsResultExportFunc)(StsResultTable *table);

/* @prepare can be NULL. */
void sts_save_table(StsSession *session, StsResultTable *table, StsResultExportFunc prepare, GFile *file);

/* @scene is of the session as it is now. */
void sts_save_picture(StsSession *session, const StsScene *scene, const StsPalette *palette, const char *font,
                      GFile *file);

/* Under the filters in force; a selected span does not count as a range. @name is the capture's. */
void sts_save_report(StsSession *session, const char *name, GFile *file);

void sts_save_layout(StsSession *session);

/* In a window of its own, if the session's has closed or @session is NULL. */
void sts_saving_report_failure(StsSession *session, const char *sentence);
