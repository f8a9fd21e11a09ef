#include "sts-request.h"

#include <glib/gi18n.h>

#include "sts-budget.h"
#include "sts-console.h"
#include "sts-locale.h"
#include "sts-memory.h"

enum { MIN_PICTURE_SIZE = 200, MAX_PICTURE_SIZE = 16384 };

static void add_range_options(StsRequest *self, GOptionContext *context) {
  const GOptionEntry entries[] = {
      {"from", 0, 0, G_OPTION_ARG_FILENAME, &self->from,
       N_("Start at these seconds on the capture’s clock; +0.25 counts from its start"), N_("SECONDS")},
      {"to", 0, 0, G_OPTION_ARG_FILENAME, &self->to, N_("End before this time"), N_("SECONDS")},
      {0},
  };

  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
}

static void add_filter_options(StsRequest *self, GOptionContext *context, StsTakes takes) {
  /* The other commands cover everything anyway. They accept it, so that one set of filters serves all. */
  int flags = takes & (STS_TAKES_PROGRAM | STS_TAKES_RECORDED_PROGRAM) ? 0 : G_OPTION_FLAG_HIDDEN;
  const GOptionEntry entries[] = {{"all-threads", 0, flags, G_OPTION_ARG_NONE, &self->all_threads,
                                   N_("Cover the whole capture, and not only the program")},
                                  {0}};

  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    const StsFacetInfo *info = &sts_facets[facet];
    GOptionEntry entry = {
        info->term.name,  0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->names[facet], info->help,
        info->placeholder};

    if (info->domain == STS_DOMAIN_ANY) {
      entry.arg = G_OPTION_ARG_NONE;
      entry.arg_data = &self->flags[facet];
    }
    g_option_context_add_main_entries(context, (GOptionEntry[]){entry, {0}}, GETTEXT_PACKAGE);
  }
}

static void add_command_options(StsRequest *self, GOptionContext *context, StsTakes takes) {
  const struct {
    StsTakes group;
    GOptionEntry entry;
  } options[] = {
      {STS_TAKES_JSON, {"json", 0, 0, G_OPTION_ARG_NONE, &self->json, N_("Print JSON")}},
      {STS_TAKES_LIST, {"csv", 0, 0, G_OPTION_ARG_NONE, &self->csv, N_("Print CSV")}},
      {STS_TAKES_LIST,
       {"sort", 0, 0, G_OPTION_ARG_FILENAME, &self->sort,
        N_("Sort by this field: amounts from the largest, anything else upward"), N_("FIELD")}},
      {STS_TAKES_LIST, {"reverse", 0, 0, G_OPTION_ARG_NONE, &self->reverse, N_("Sort the other way")}},
      {STS_TAKES_LIST,
       {"top", 0, 0, G_OPTION_ARG_INT, &self->top, N_("Keep the first rows; without --sort, the longest"),
        N_("NUMBER")}},
      {STS_TAKES_TYPE, {"type", 0, 0, G_OPTION_ARG_FILENAME, &self->type, N_("What to add up"), N_("TYPE")}},
      {STS_TAKES_GROUPS,
       {"group-by", 0, 0, G_OPTION_ARG_FILENAME, &self->group_by, N_("Group by these dimensions, in order"),
        N_("DIMENSION,…")}},
      {STS_TAKES_TREE,
       {"bottom-up", 0, 0, G_OPTION_ARG_NONE, &self->bottom_up,
        N_("Start each stack at its innermost frame")}},
      {STS_TAKES_TREE,
       {"hide-system", 0, 0, G_OPTION_ARG_NONE, &self->hide_system,
        N_("Leave out kernel and library frames")}},
      {STS_TAKES_PICTURE,
       {"output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output, N_("Write this .png, .svg or .pdf file"),
        N_("FILE")}},
      {STS_TAKES_PICTURE, {"width", 0, 0, G_OPTION_ARG_INT, &self->width, N_("Width (1600)"), N_("PIXELS")}},
      {STS_TAKES_PICTURE,
       {"height", 0, 0, G_OPTION_ARG_INT, &self->height, N_("Height (what the lanes need)"), N_("PIXELS")}},
      {STS_TAKES_PICTURE, {"dark", 0, 0, G_OPTION_ARG_NONE, &self->dark, N_("Use the dark colors")}},
      {STS_TAKES_PICTURE,
       {"unfold", 0, 0, G_OPTION_ARG_NONE, &self->unfold, N_("Show every lane, and all of the time")}},
      {STS_TAKES_PICTURE,
       {"flame-charts", 0, 0, G_OPTION_ARG_NONE, &self->flame_charts,
        N_("Show each thread’s stacks over time")}},
      {STS_TAKES_REPORT,
       {"output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output, N_("Write this .html file"), N_("FILE")}},
      {STS_TAKES_SAVING,
       {"output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output, N_("Write this .stallscope file"),
        N_("FILE")}},
      {STS_TAKES_BUDGETS,
       {"max", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->budgets,
        N_("A limit for each --marker or --task, such as stalled.p95=4ms or duration.median=+10%"),
        N_("BUDGET")}},
      {STS_TAKES_BUDGETS,
       {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &self->other_path,
        N_("What a limit in percent is relative to"), N_("CAPTURE")}},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
    if (takes & options[i].group)
      g_option_context_add_main_entries(context, (GOptionEntry[]){options[i].entry, {0}}, GETTEXT_PACKAGE);
}

int sts_request_find_term(const char *option, const StsTerm *terms, const char *name, GError **error) {
  int index = sts_terms_find(terms, name);

  if (index < 0) {
    g_autofree char *names = sts_terms_list(terms);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("--%s takes one of %s, not “%s”"), option,
                names, name);
  }
  return index;
}

static gboolean refuse(GError **error, const char *message) {
  g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
  return FALSE;
}

static gboolean is_time(const char *text) {
  StsTime time;

  return !text || sts_time_parse(text + (*text == '+'), STS_SECOND, &time);
}

static gboolean is_picture_size(int size) {
  return size >= MIN_PICTURE_SIZE && size <= MAX_PICTURE_SIZE;
}

/* What can be refused before the capture is read. */
static gboolean check(const StsRequest *self, GError **error) {
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    for (char **name = self->names[facet]; sts_facets[facet].terms && name && *name; name++)
      if (sts_request_find_term(sts_facets[facet].term.name, sts_facets[facet].terms, *name, error) < 0)
        return FALSE;
  for (char **name = self->names[STS_FACET_CORE]; name && *name; name++)
    if (!g_ascii_string_to_unsigned(*name, 10, 0, G_MAXINT32, NULL, NULL))
      return refuse(error, _("--core takes a core’s number"));
  if (!is_time(self->from) || !is_time(self->to))
    return refuse(error, _("--from and --to take seconds, such as 8.25, or +0.25 from the capture’s start"));
  if (self->json && self->csv)
    return refuse(error, _("Choose one of --json and --csv"));
  if (!is_picture_size(self->width) || (self->height != 0 && !is_picture_size(self->height)))
    return refuse(error, _("--width and --height take 200 to 16384 pixels"));
  return TRUE;
}

static gboolean check_budgets(const StsRequest *self, GError **error) {
  if (!self->budgets || !(self->names[STS_FACET_MARKER] || self->names[STS_FACET_TASK]))
    return refuse(error, _("Name the spans and their limit, as in --marker Frame --max stalled.p95=4ms"));
  for (char **text = self->budgets; *text; text++) {
    StsBudget budget;
    if (!sts_budget_parse(&budget, *text))
      return refuse(error, _("--max takes duration, execution or stalled, then .median, .p95 or .max, then a "
                             "time with its unit or a rise: stalled.p95=4ms, duration.median=+10%"));
    if (budget.is_relative && !self->other_path)
      return refuse(error, _("A limit in percent needs --baseline CAPTURE"));
  }
  return TRUE;
}

/* A range should take little memory on any machine; a whole capture is slowed only where it might not fit. */
static void bound_memory(const StsRequest *self) {
  enum { LIMIT_FOR_RANGES = 128 << 20, SHARE_OF_AVAILABLE = 5 };
  g_autofree char *folder = g_path_get_dirname(self->output);
  guint64 limit = sts_memory_get_available() / SHARE_OF_AVAILABLE;

  sts_cells_spill_beyond(self->from || self->to ? MIN(limit, LIMIT_FOR_RANGES) : limit, folder);
}

gboolean sts_request_parse(StsRequest *self, GStrv arguments, const char *summary, StsTakes takes,
                           GError **error) {
  g_autofree char *parameters = g_strdup_printf(
      takes & STS_TAKES_SECOND_CAPTURE ? _("%s BEFORE AFTER") : _("%s CAPTURE"), arguments[0]);
  g_autoptr(GOptionContext) context = g_option_context_new(parameters);
  g_auto(GStrv) rest = g_strdupv(arguments);
  g_auto(GStrv) paths = NULL;
  gboolean help = FALSE;
  const GOptionEntry entries[] = {{"symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->symbol_dirs,
                                   N_("Look for the recorded binaries and kallsyms under this folder first"),
                                   N_("FOLDER")},
                                  {"help", 'h', 0, G_OPTION_ARG_NONE, &help, N_("Show this help")},
                                  {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths},
                                  {0}};

  *self = (StsRequest){.takes = takes, .top = G_MAXINT, .width = 1600};
  g_option_context_set_summary(context, summary);
  /* GLib's own help would print the text in the C locale's question marks. */
  g_option_context_set_help_enabled(context, FALSE);
  add_command_options(self, context, takes);
  add_range_options(self, context);
  if (!(takes & STS_TAKES_SAVING))
    add_filter_options(self, context, takes);
  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv(context, &rest, error))
    return FALSE;
  if (help) {
    g_autofree char *text = g_option_context_get_help(context, TRUE, NULL);
    sts_console_print("%s", text);
    return TRUE;
  }
  /* Warnings, lane names and evidence are worded as they are found, and end up in the data. */
  if (self->json || self->csv || takes & (STS_TAKES_TREE | STS_TAKES_SAVING))
    sts_locale_leave();
  if (takes & STS_TAKES_SECOND_CAPTURE) {
    if (!paths || g_strv_length(paths) != 2)
      return refuse(error, _("Name two captures: before and after"));
    self->other_path = g_strdup(paths[1]);
  } else if (!paths || g_strv_length(paths) != 1) {
    return refuse(error, _("Name one capture, or - for standard input"));
  }
  if (g_str_equal(paths[0], "-") && g_strcmp0(self->other_path, "-") == 0)
    return refuse(error, _("Only one of the captures can come from standard input"));
  if (takes & STS_TAKES_BUDGETS && !check_budgets(self, error))
    return FALSE;
  if (takes & (STS_TAKES_SAVING | STS_TAKES_REPORT) &&
      (!self->output || !*self->output || g_str_equal(self->output, "-")))
    return refuse(error, _("Name the file to write with -o FILE"));
  if (self->top < 0)
    return refuse(error, _("--top takes a number of rows"));
  self->path = g_strdup(paths[0]);
  if (takes & STS_TAKES_SAVING)
    bound_memory(self);
  return check(self, error);
}

void sts_request_clear(StsRequest *self) {
  char *texts[] = {self->path, self->other_path, self->from,     self->to,
                   self->sort, self->type,       self->group_by, self->output};

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(texts[i]);
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    g_strfreev(self->names[facet]);
  g_strfreev(self->symbol_dirs);
  g_strfreev(self->budgets);
}

static void add_name(StsFilter *filter, const StsCapture *capture, StsFacet facet, const char *bytes) {
  g_autofree char *name = g_utf8_make_valid(bytes, -1);
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(guint32));

  sts_facet_look_up(capture, facet, name, values);
  sts_filter_add_all(filter, facet, values);
  if (values->len == 0)
    sts_console_tell(_("--%s “%s” matches nothing in this capture."), sts_facets[facet].term.name, name);
}

static void note_threads_without_process(const StsCapture *capture) {
  guint n_threads = 0;

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    n_threads += sts_capture_thread(capture, id)->process == STS_NO_PROCESS;
  if (n_threads > 0)
    sts_console_tell(
        ngettext("The capture does not tell the process of %u thread, so --process leaves it out.",
                 "The capture does not tell the process of %u threads, so --process leaves them out.",
                 n_threads),
        n_threads);
}

static StsTime read_time(const StsCapture *capture, const char *text) {
  StsTime time = 0;

  sts_time_parse(text + (*text == '+'), STS_SECOND, &time);
  return *text == '+' ? MIN(capture->range.start + time, STS_TIME_LIMIT) : time;
}

/* A range may reach past the capture, but must have some of it. */
static gboolean read_range(const StsRequest *self, const StsCapture *capture, StsRange *range,
                           GError **error) {
  if (self->from)
    range->start = read_time(capture, self->from);
  if (self->to)
    range->end = read_time(capture, self->to);
  if (self->from && self->to && range->end <= range->start)
    return refuse(error, _("--to must be later than --from"));
  if (range->start > capture->range.end || range->end <= capture->range.start) {
    g_autofree char *start = sts_format_seconds(capture->range.start);
    g_autofree char *end = sts_format_seconds(capture->range.end);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                _("The range is outside the capture, which runs from %s to %s; +0.25 counts from its start"),
                start, end);
    return FALSE;
  }
  return TRUE;
}

StsFilter *sts_request_make_filter(const StsRequest *self, const StsCapture *capture, GError **error) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  if (!read_range(self, capture, &filter->range, error))
    return NULL;
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    for (char **name = self->names[facet]; name && *name; name++)
      add_name(filter, capture, facet, *name);
    if (self->flags[facet])
      sts_filter_add(filter, facet, 0);
  }
  if (!self->all_threads && (self->takes & STS_TAKES_PROGRAM || (self->takes & STS_TAKES_RECORDED_PROGRAM &&
                                                                 sts_capture_is_of_one_program(capture))))
    filter->program = capture->target;
  if (self->names[STS_FACET_PROCESS])
    note_threads_without_process(capture);
  return g_steal_pointer(&filter);
}
