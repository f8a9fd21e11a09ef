#include "sts-report.h"

#include <errno.h>
#include <glib/gi18n.h>

#include "sts-blind-spots.h"
#include "sts-findings.h"
#include "sts-labels.h"
#include "sts-mapping.h"
#include "sts-overview.h"
#include "sts-program.h"
#include "sts-replace.h"
#include "sts-report-figure.h"
#include "sts-report-findings.h"
#include "sts-report-instances.h"
#include "sts-report-resources.h"
#include "sts-report-threads.h"

typedef struct {
  const char *id, *title;
  gboolean is_there;
} Section;

enum { FINDINGS, BOOKMARKS, SLOWEST, THREADS, LIMITS, N_SECTIONS };

/* The policy holds a browser to what the page is meant to be, whatever a capture's texts are. */
static void add_head(StsPage *page, const char *title) {
  g_autoptr(GBytes) style =
      g_resource_lookup_data(sts_report_get_resource(), "/org/stallscope/report/report.css", 0, NULL);

  sts_page_add(page,
               "<!DOCTYPE html>\n<html lang=\"%s\">\n<head>\n<meta charset=\"utf-8\"/>\n"
               "<meta http-equiv=\"Content-Security-Policy\" "
               "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\"/>\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
               "<title>%s · %s</title>\n<style>\n",
               /* Translators: your language's code, such as "de". */
               C_("language code", "en"), title, _("Stallscope Report"));
  g_string_append(page->html, g_bytes_get_data(style, NULL));
  sts_page_add(page, "</style>\n</head>\n<body>\n");
}

static void add_filters(StsPage *page) {
  const StsSelection *selection = page->report->selection;

  if (!sts_filter_has_range(selection->filter) && !sts_filter_get_active(selection->filter))
    return;
  sts_page_add(page, "<p>%s ", _("Covers only:"));
  if (sts_filter_has_range(selection->filter)) {
    g_autofree char *range =
        sts_label_range(page->capture, sts_range_intersect(selection->range, page->capture->range));
    sts_page_add(page, "<span class=\"filter\">%s</span>", range);
  }
  STS_FOR_EACH_FACET (facet, sts_filter_get_active(selection->filter)) {
    g_autofree char *values = sts_filter_describe(selection->filter, page->capture, facet);
    sts_page_add(page, "<span class=\"filter\">%s</span>", values);
  }
  sts_page_add(page, "</p>\n");
}

static void add_header(StsPage *page, const Section *sections) {
  const StsCapture *capture = page->capture;
  guint32 target = page->report->target;
  g_autofree char *title = target == STS_NO_PROCESS
                               ? g_strdup(page->report->name)
                               : sts_label_process(capture, sts_program_find_main(capture, target));
  g_autofree char *length = sts_format_duration(sts_range_length(capture->range));
  g_autofree char *format = sts_label_text(capture->format);
  g_autoptr(GString) size = g_string_new(NULL);

  g_string_append_printf(size, ngettext("%'u thread", "%'u threads", capture->threads->len),
                         capture->threads->len);
  if (capture->cores->len > 0)
    g_string_append_printf(size, ngettext(" · %u core", " · %u cores", capture->cores->len),
                           capture->cores->len);
  add_head(page, title);
  sts_page_add(page,
               "<header>\n<p class=\"kicker\">%s</p>\n<h1>%s</h1>\n<p class=\"dim\">%s · %s · %s · %s</p>\n",
               _("Stallscope Report"), title, page->report->name, format, length, size->str);
  add_filters(page);
  sts_page_add(page, "<nav>");
  for (const Section *section = sections; section < sections + N_SECTIONS; section++)
    if (section->is_there)
      sts_page_add(page, "<a href=\"#%s\">%s</a>", section->id, section->title);
  sts_page_add(page, "</nav>\n</header>\n<main>\n");
}

/* Returns whether it has anything. */
static gboolean begin_section(StsPage *page, const Section *section) {
  if (section->is_there)
    sts_page_add(page, "<h2 id=\"%s\">%s</h2>\n", section->id, section->title);
  return section->is_there;
}

static void add_limits(StsPage *page, const GArray *blind_spots) {
  const GPtrArray *warnings = page->capture->warnings;

  sts_page_add(page, "<dl class=\"card\">\n");
  for (guint i = 0; i < blind_spots->len; i++)
    sts_page_add(page, "<dt>%s</dt><dd>%s</dd>\n", g_array_index(blind_spots, StsBlindSpot, i).question,
                 g_array_index(blind_spots, StsBlindSpot, i).advice);
  if (warnings->len > 0)
    sts_page_add(page, "<dt>%s</dt>\n", _("Warnings"));
  for (guint i = 0; i < warnings->len; i++) {
    g_autofree char *warning = sts_label_text(g_ptr_array_index(warnings, i));
    sts_page_add(page, "<dd>%s</dd>\n", warning);
  }
  sts_page_add(page, "</dl>\n");
}

static void fill(StsPage *page, const GArray *findings) {
  StsSlowest slowest = sts_page_find_slowest(page);
  g_autoptr(GPtrArray) bookmarks = sts_page_list_bookmarks(page);
  g_autoptr(GArray) threads = sts_page_list_threads(page);
  g_autoptr(GArray) blind_spots = sts_blind_spots_list(page->capture);
  g_autofree char *credit =
      g_strdup_printf(_("Made by Stallscope %s. Times count from the capture’s start."), STS_VERSION);
  const char *const slowest_titles[] = {[STS_SERIES_FRAMES] = _("Slowest Frames"),
                                        [STS_SERIES_TASKS] = _("Slowest Tasks"),
                                        [STS_SERIES_SPANS] = _("Slowest Spans")};
  const Section sections[N_SECTIONS] = {
      [FINDINGS] = {"findings", _("Findings"), findings->len > 0},
      [BOOKMARKS] = {"bookmarks", _("Bookmarks"), bookmarks->len > 0},
      [SLOWEST] = {"slowest", slowest_titles[page->series->kind], slowest.n_longest > 0},
      [THREADS] = {"threads", _("Busiest Threads"), threads->len > 0},
      [LIMITS] = {"limits", _("What This Capture Cannot Tell"),
                  blind_spots->len + page->capture->warnings->len > 0},
  };

  add_header(page, sections);
  sts_page_add(page, "<section class=\"card\">\n");
  sts_page_sum_up_slowest(page, &slowest);
  sts_page_sum_up_findings(page, findings);
  sts_page_add_overview(page);
  sts_page_add(page, "</section>\n");
  if (begin_section(page, &sections[FINDINGS]))
    sts_page_add_findings(page, findings);
  if (begin_section(page, &sections[BOOKMARKS]))
    sts_page_add_bookmarks(page, bookmarks);
  if (begin_section(page, &sections[SLOWEST]))
    sts_page_add_slowest(page, &slowest);
  if (begin_section(page, &sections[THREADS]))
    sts_page_add_threads(page, threads);
  if (begin_section(page, &sections[LIMITS]))
    add_limits(page, blind_spots);
  sts_page_add(page, "</main>\n<footer>%s</footer>\n</body>\n</html>\n", credit);
}

static int write_page(FILE *file, gpointer data) {
  const StsPage *page = data;

  if (sts_mapping_has_changed(page->capture->file))
    return ESTALE;
  return fwrite(page->html->str, 1, page->html->len, file) == page->html->len ? 0 : errno;
}

gboolean sts_report_save(const StsReport *self, const char *path, StsQueryContext *context, GError **error) {
  StsCapture *capture = self->selection->capture;

  if (!sts_origin_check_target(capture, path, error) || !sts_replace_check_path(path, error))
    return FALSE;
  g_autoptr(GArray) findings = sts_findings_collect(self->selection, self->target, context, error);
  g_autoptr(StsSeries) series = findings ? sts_series_new(capture, self->target, context, error) : NULL;
  if (!series)
    return FALSE;
  g_autofree StsOverview *overview = sts_overview_new(capture, self->target);
  g_autoptr(GString) html = g_string_new(NULL);
  g_autoptr(StsCanvas) canvas = sts_canvas_new("Cantarell, Sans");
  StsPage page = {self,   capture, context, overview,
                  series, html,    canvas,  sts_find_first_view(capture, self->target)};

  for (guint i = 0; i < findings->len; i++)
    sts_blamed_add(&page.blamed, g_array_index(findings, StsFinding, i).worst);
  fill(&page, findings);
  g_clear_pointer(&page.lanes, sts_lanes_unref);
  if (page.failure) {
    g_propagate_error(error, page.failure);
    return FALSE;
  }
  return sts_query_context_check(context, error) &&
         sts_replace_for(path, sts_origin_get_audience(capture), write_page, &page, error);
}
