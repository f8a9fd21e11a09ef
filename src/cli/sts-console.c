#include "sts-console.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "sts-labels.h"
#include "sts-query-bar.h"

static int write_failure; /* the errno of the first */
static gboolean is_terminal;

static void do_nothing(int number) {
}

/* Unlike an ignored signal, a caught one is not passed on to a recorded command. */
static void catch_unless_ignored(int number, void (*handler)(int)) {
  if (signal(number, handler) == SIG_IGN)
    (void)signal(number, SIG_IGN);
}

void sts_console_init(void) {
  is_terminal = isatty(STDOUT_FILENO);
  catch_unless_ignored(SIGXFSZ, do_nothing);
}

void sts_console_outlive_readers(void) {
  catch_unless_ignored(SIGPIPE, do_nothing);
}

void sts_console_print(const char *format, ...) {
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  sts_console_write(text, strlen(text));
}

static void write_exactly(const char *bytes, gsize length) {
  if (write_failure == 0 && fwrite_unlocked(bytes, 1, length, stdout) < length)
    write_failure = errno;
}

static gboolean is_spelled_out(const char *character) {
  g_autofree char *alone = g_strndup(character, g_utf8_next_char(character) - character),
                  *label = sts_label_text(alone);

  return !g_str_equal(label, alone);
}

void sts_console_write(const char *bytes, gsize length) {
  sts_query_bar_stop();
  if (!is_terminal) {
    write_exactly(bytes, length);
    return;
  }
  g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);
  for (const char *at = text; *at; at = g_utf8_next_char(at)) {
    gunichar c = g_utf8_get_char(at);
    char escape[sizeof "\\uffff"];
    /* In JSON this spelling means the character itself. */
    if (c != '\n' && c <= 0xffff && !g_ascii_isprint(*at) && is_spelled_out(at))
      write_exactly(escape, g_snprintf(escape, sizeof escape, "\\u%04x", c));
    else
      write_exactly(at, g_utf8_next_char(at) - at);
  }
}

static gsize measure(const char *text) {
  gsize width = 0;

  for (; *text; text = g_utf8_next_char(text)) {
    gunichar c = g_utf8_get_char(text);
    width += c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
  }
  return width;
}

/* Row -1 is the header. */
static char *label_cell(const StsResultTable *table, gint64 row, guint column) {
  if (row < 0)
    return g_strdup(_(sts_result_table_column(table, column)->label));
  return sts_result_table_label(table, sts_result_table_source_row(table, row), column);
}

static void pad(GString *line, gsize n_spaces) {
  for (; n_spaces > 0; n_spaces--)
    g_string_append_c(line, ' ');
}

/* Takes the row's @labels, unless that is NULL. */
static void print_row(const StsResultTable *table, gint64 row, char **labels, const gsize *widths,
                      GString *line) {
  g_string_truncate(line, 0);
  for (guint i = 0; i < table->columns->len; i++) {
    g_autofree char *text = labels ? labels[i] : widths[i] > 0 ? label_cell(table, row, i) : NULL;

    if (widths[i] == 0)
      continue;
    gsize padding = widths[i] - MIN(measure(text), widths[i]);
    StsValueType type = sts_result_table_column(table, i)->type;
    gboolean is_left = sts_value_type_is_text(type) || type == STS_VALUE_BOOLEAN;

    pad(line, is_left ? 0 : padding);
    g_string_append(line, text);
    pad(line, (is_left ? padding : 0) + 2);
  }
  sts_console_print("%s\n", g_strchomp(line->str));
}

void sts_console_print_table(const StsResultTable *table) {
  enum { MAX_WIDTH = 100 };      /* a longer cell pushes its own row, and no other */
  enum { MAX_KEPT_ROWS = 4096 }; /* later ones are labelled twice, to be measured and to be printed */
  gsize n_columns = table->columns->len, n_kept = MIN(table->n_rows, MAX_KEPT_ROWS);
  g_autofree gsize *widths = g_new0(gsize, n_columns);
  g_autofree char **kept = g_new0(char *, n_kept *n_columns);
  g_autoptr(GString) line = g_string_new(NULL);

  if (table->n_rows == 0)
    return;
  /* Upward, so that a column with nothing in it gets no header and no width. */
  for (gint64 row = (gint64)table->n_rows - 1; row >= -1; row--) {
    for (guint i = 0; i < n_columns; i++) {
      if (!sts_result_table_column(table, i)->label || (row < 0 && widths[i] == 0))
        continue;
      g_autofree char *text = label_cell(table, row, i);
      gsize width = MIN(measure(text), MAX_WIDTH);
      widths[i] = MAX(widths[i], width);
      if ((guint64)row < n_kept)
        kept[row * n_columns + i] = g_steal_pointer(&text);
    }
  }
  for (gint64 row = -1; row < table->n_rows; row++)
    print_row(table, row, (guint64)row < n_kept ? kept + row * n_columns : NULL, widths, line);
}

void sts_console_tell(const char *format, ...) {
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *bytes = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *text = g_utf8_make_valid(bytes, -1);
  g_autofree char *line = sts_label_text(text);
  g_autofree char *whole = g_strdup_printf("%s: %s\n", g_get_prgname(), line);
  sts_query_bar_interrupt(whole);
}

void sts_console_show_progress(double fraction, gpointer data) {
  enum { FIRST_DELAY_US = 300000, INTERVAL_US = 100000 };
  StsProgressBar *bar = data;
  gint64 now = g_get_monotonic_time();

  if (bar->next_time == 0)
    bar->next_time = isatty(STDERR_FILENO) ? now + FIRST_DELAY_US : G_MAXINT64;
  if (now < bar->next_time || fraction < 0)
    return;
  sts_draw_progress(_("Loading"), fraction);
  bar->next_time = now + INTERVAL_US;
  bar->shown = TRUE;
}

void sts_console_hide_progress(StsProgressBar *bar) {
  if (bar->shown)
    sts_erase_progress();
}

gboolean sts_console_is_reader_gone(const GError *error) {
  struct pollfd output = {STDOUT_FILENO};

  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE) && poll(&output, 1, 0) > 0;
}

gboolean sts_console_finish(GError **error) {
  if (write_failure == 0 && fflush(stdout) != 0)
    write_failure = errno;
  if (write_failure != 0)
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(write_failure), _("Could not write the output: %s"),
                g_strerror(write_failure));
  return write_failure == 0;
}

static void write_json(void *data, const char *bytes, size_t length) {
  sts_console_write(bytes, length);
}

void sts_console_start_json(StsJson *json, const StsCapture *capture) {
  sts_json_init(json, capture, write_json);
}
