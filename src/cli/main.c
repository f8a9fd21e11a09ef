#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-console.h"
#include "sts-huge-pages.h"
#include "sts-loader.h"
#include "sts-locale.h"
#include "sts-mapping.h"
#include "sts-query-bar.h"

enum { EXIT_USAGE = 2, EXIT_OVER_BUDGET = 3 };

#define TAKES_TABLE (STS_TAKES_JSON | STS_TAKES_LIST)
#define TAKES_TOTALS (TAKES_TABLE | STS_TAKES_RECORDED_PROGRAM)

typedef struct {
  const char *name, *summary;
  StsCommandFunc run;
  StsTakes takes;
  StsItemType items;
} Command;

static const Command commands[] = {
    {"info", N_("What the capture holds"), sts_command_info, STS_TAKES_JSON},
    {"findings", N_("What costs the target most, with the evidence and a next step"), sts_command_findings,
     TAKES_TABLE | STS_TAKES_PROGRAM},
    {"why", N_("The causes of the selected time, followed through each readier"), sts_command_why,
     TAKES_TABLE | STS_TAKES_PROGRAM},
    {"waits", N_("Locks, files, pipes and sockets by the time lost, with waiters and holders"),
     sts_command_waits, TAKES_TABLE | STS_TAKES_PROGRAM | STS_TAKES_TYPE},
    {"outliers", N_("What is different about the slow instances of a span, or of tasks"),
     sts_command_outliers, TAKES_TABLE | STS_TAKES_PROGRAM},
    {"diff", N_("What changed between two captures: causes, spans, files or stacks"), sts_command_diff,
     TAKES_TABLE | STS_TAKES_PROGRAM | STS_TAKES_TYPE | STS_TAKES_SECOND_CAPTURE},
    {"budget", N_("Holds spans or tasks to limits, and exits with 3 if one is exceeded"), sts_command_budget,
     STS_TAKES_JSON | STS_TAKES_BUDGETS},
    {"states", N_("Each thread’s time by category, and its moves between cores"), sts_command_states,
     TAKES_TOTALS},
    {NULL}, /* one for each type of item */
    {"spans", N_("Median, 95th percentile and maximum for each name of a span or task"), sts_command_spans,
     TAKES_TOTALS | STS_TAKES_TYPE},
    {"files", N_("Time in file operations, by file and direction"), sts_command_files, TAKES_TOTALS},
    {"summary", N_("Switches, stalls or other items, grouped and added up"), sts_command_summary,
     TAKES_TOTALS | STS_TAKES_TYPE | STS_TAKES_GROUPS},
    {"folded", N_("Folded stacks of stalls, readiers or samples, for flame graph tools"), sts_command_folded,
     STS_TAKES_TYPE | STS_TAKES_TREE | STS_TAKES_RECORDED_PROGRAM},
    {"render", N_("The timeline, as a PNG, SVG or PDF picture"), sts_command_render, STS_TAKES_PICTURE},
    {"report", N_("Findings, bookmarks and pictures, as one HTML file to pass on"), sts_command_report,
     STS_TAKES_REPORT | STS_TAKES_PROGRAM},
    {"convert", N_("The capture, or a range of it, as a .stallscope file with its symbols inside"),
     sts_command_convert, STS_TAKES_SAVING},
};

static const char *const record_summary = N_("Records a command or a process, into a .stallscope file");

static GArray *list_commands(void) {
  GArray *all = g_array_new(FALSE, FALSE, sizeof(Command));

  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    g_array_append_vals(all, &commands[i], commands[i].name != NULL);
    for (StsItemType type = 0; !commands[i].name && type < G_N_ELEMENTS(sts_item_types); type++)
      g_array_append_vals(all,
                          &(Command){sts_item_types[type].term.name, sts_item_types[type].summary,
                                     sts_command_list, TAKES_TABLE, type},
                          1);
  }
  return all;
}

static void print_help(const GArray *all) {
  sts_console_print(_("Usage: %s COMMAND CAPTURE [OPTION…]\n\n"
                      "Tells why a thread was not running. CAPTURE is a file, or - for standard input.\n\n"),
                    g_get_prgname());
  for (guint i = 0; i < all->len; i++)
    sts_console_print("  %-11s %s\n", g_array_index(all, Command, i).name,
                      _(g_array_index(all, Command, i).summary));
  sts_console_print("  %-11s %s\n", "record", _(record_summary));
  sts_console_print(_("\n“%s COMMAND --help” lists a command’s options and the filters.\n"), g_get_prgname());
}

static StsCapture *load(const StsRequest *request, const char *path, GError **error) {
  StsProgressBar bar = {0};
  StsLoadOptions options = {.path = path,
                            .symbol_dirs = (const char *const *)request->symbol_dirs,
                            .progress = sts_console_show_progress,
                            .progress_data = &bar};
  StsCapture *capture = sts_load(&options, NULL, error);

  sts_console_hide_progress(&bar);
  g_prefix_error(error, "%s: ", g_str_equal(path, "-") ? _("standard input") : path);
  for (guint i = 0; capture && i < capture->warnings->len; i++)
    sts_console_tell(_("warning: %s"), (const char *)g_ptr_array_index(capture->warnings, i));
  return capture;
}

static StsSelection *select_in(const StsRequest *request, const char *path, StsQueryContext *context,
                               GError **error) {
  g_autoptr(StsCapture) capture = load(request, path, error);
  g_autoptr(StsFilter) filter = capture ? sts_request_make_filter(request, capture, error) : NULL;

  if (!filter)
    return NULL;
  sts_query_bar_start(context);
  StsSelection *selection = sts_selection_new(capture, filter, context, error);
  sts_query_bar_stop();
  return selection;
}

/* Whatever else the command has come to is void if its file has changed. */
static gboolean check_file(const StsSelection *selection, const char *path, GError **error) {
  if (!selection || !sts_mapping_has_changed(selection->capture->file))
    return TRUE;
  g_clear_error(error);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
              _("%s was cut or overwritten while it was open, so the output may be wrong; try again"), path);
  return FALSE;
}

/* The program's end frees a capture far sooner than its own code does. */
static void leave_to_exit(const StsSelection *selection) {
  static GSList *captures;

  if (selection)
    captures = g_slist_prepend(captures, g_object_ref((StsCapture *)selection->capture));
}

static gboolean run_command(const Command *command, GStrv arguments, GError **error) {
  g_auto(StsRequest) request = {0};

  if (!sts_request_parse(&request, arguments, _(command->summary), command->takes, error))
    return FALSE;
  if (!request.path)
    return TRUE;
  /* Saving bounds the memory that it takes. */
  if (!(command->takes & STS_TAKES_SAVING))
    sts_huge_pages_enable();
  g_autoptr(StsQueryContext) context = sts_query_context_new(NULL);
  g_autoptr(StsSelection) selection = select_in(&request, request.path, context, error);
  g_autoptr(StsSelection) other =
      selection && request.other_path ? select_in(&request, request.other_path, context, error) : NULL;
  if (!selection || (request.other_path && !other))
    return FALSE;
  leave_to_exit(selection);
  leave_to_exit(other);

  sts_query_bar_start(context);
  gboolean is_done =
      command->run(&(StsInvocation){&request, selection, command->items, other, context}, error);
  sts_query_bar_stop();
  return check_file(selection, request.path, error) && check_file(other, request.other_path, error) &&
         is_done;
}

static gboolean run(GStrv arguments, GError **error) {
  const char *name = arguments[0];
  g_autoptr(GArray) all = list_commands();

  if (!name) {
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, _("Name a command; --help lists them"));
    return FALSE;
  }
  if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
    print_help(all);
    return TRUE;
  }
  if (g_str_equal(name, "--version")) {
    sts_console_print("%s %s\n", g_get_prgname(), STS_VERSION);
    return TRUE;
  }
  if (g_str_equal(name, "record"))
    return sts_command_record(arguments, _(record_summary), error);
  for (guint i = 0; i < all->len; i++)
    if (g_str_equal(name, g_array_index(all, Command, i).name))
      return run_command(&g_array_index(all, Command, i), arguments, error);
  g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, _("There is no command “%s”; --help lists them"),
              name);
  return FALSE;
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;

  sts_locale_init();
  g_set_prgname("stallscope-cli");
  sts_console_init();
  sts_mapping_exit_on_loss();

  if (run(argv + MIN(argc, 1), &error) && sts_console_finish(&error))
    return EXIT_SUCCESS;
  if (!sts_console_is_reader_gone(error))
    sts_console_tell("%s", error->message);
  if (error->domain == STS_OVER_BUDGET)
    return EXIT_OVER_BUDGET;
  return error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_FAILURE;
}
