/* Standard output and error. Text goes out as UTF-8 whatever the locale, as the captures have it. */
#pragma once

#include "sts-json.h"
#include "sts-result-table.h"

/* Makes a limit on file sizes give a message. A closed pipe ends the program quietly, by its signal. */
void sts_console_init(void);

/* For a command whose work is not its output: a closed pipe no longer ends it. */
void sts_console_outlive_readers(void);

/* To standard output; on a terminal, with control characters spelled out. A failure shows in
 * sts_console_finish(). */
void sts_console_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void sts_console_write(const char *bytes, gsize length);

/* An aligned table of the columns that have labels. */
void sts_console_print_table(const StsResultTable *table);

/* One line to standard error, after the program's name, with control characters spelled out. */
void sts_console_tell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* An StsProgressFunc that draws a bar if standard error is a terminal. @data points to a zeroed
 * StsProgressBar. */
typedef struct {
  gint64 next_time; /* on the monotonic clock */
  gboolean shown;
} StsProgressBar;

void sts_console_show_progress(double fraction, gpointer data);
void sts_console_hide_progress(StsProgressBar *bar);

/* Whether @error only says that nobody reads the output any more, as after "| head". */
gboolean sts_console_is_reader_gone(const GError *error);

gboolean sts_console_finish(GError **error);

/* Starts JSON on standard output. */
void sts_console_start_json(StsJson *json, const StsCapture *capture);
