#include "sts-session-queries.h"

#include <glib/gi18n.h>

#include "sts-first-view.h"
#include "sts-mapping.h"
#include "sts-paint-comparison.h"
#include "sts-settings.h"

typedef struct {
  StsCapture *capture;
  StsFilter *filter;
  StsFacetMask facets;
  StsTotalsSpeed speed;
  StsLayout *layout;
  StsLaneOptions options; /* owns what it points to, but for the context */
  StsFirstView first_view;

  StsSelection *selection;
  StsTime selected_time;
  StsFacetTotals *totals;
  StsOverview *overview;
  StsLanes *lanes, *hue_model;
  StsSeries *series;
} Job;

static void clear_job(gpointer data) {
  Job *job = data;

  g_clear_object(&job->capture);
  g_clear_pointer(&job->filter, sts_filter_free);
  g_clear_pointer(&job->layout, sts_layout_free);
  g_free((char *)job->options.find);
  g_clear_pointer(&job->options.path, sts_critical_path_unref);
  g_clear_pointer(&job->options.flame_charts, g_array_unref);
  g_clear_pointer(&job->options.earlier, sts_lanes_unref);
  g_clear_pointer(&job->selection, sts_selection_unref);
  g_clear_pointer(&job->totals, sts_facet_totals_unref);
  g_free(job->overview);
  g_clear_pointer(&job->series, sts_series_unref);
  g_clear_pointer(&job->lanes, sts_lanes_unref);
  g_clear_pointer(&job->hue_model, sts_lanes_unref);
}

/* The job takes the old result along, to be freed off the UI thread. */
#define EXCHANGE(a, b) \
  G_STMT_START { \
    gpointer old = (a); \
    (a) = (b); \
    (b) = old; \
  } \
  G_STMT_END

/* Facet totals. */

static const StsFacetMask facets_of_speed[] = {
    [STS_TOTALS_SUMMED] = STS_SUMMED_FACETS, [STS_TOTALS_COUNTED] = STS_ALL_FACETS & ~STS_SUMMED_FACETS};

static StsFacetMask get_wanted_facets(const StsSession *self) {
  StsFacetMask facets = 0;

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    facets |= self->n_wanting[facet] > 0 ? STS_FACET_BIT(facet) : 0;
  return facets;
}

static void run_totals(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  job->totals = sts_facet_totals_new(job->selection, job->facets, context, error);
}

static void finish_totals(gpointer owner, gpointer data) {
  StsSession *self = owner;
  Job *job = data;

  EXCHANGE(self->totals[job->speed], job->totals);
  sts_session_announce(owner, STS_CHANGE_FACET_TOTALS);
}

static void on_totals_stopped(gpointer owner, const char *refusal) {
  StsSession *self = owner;

  self->totals_stopped = TRUE;
  sts_session_cancel_totals(self);
  for (StsTotalsSpeed speed = 0; speed < STS_N_TOTALS_SPEEDS; speed++)
    if (self->totals[speed] && self->totals[speed]->selection != self->selection)
      sts_clear_later(&self->totals[speed], sts_facet_totals_unref);
  sts_session_explain_stop(self, refusal);
  sts_session_announce(self, STS_CHANGE_FACET_TOTALS);
}

static gboolean has_totals(const StsSession *self, StsFacetMask facets) {
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    const StsFacetTotals *totals = sts_session_get_facet_totals(self, facet);
    if (facets & STS_FACET_BIT(facet) && (!totals || totals->selection != self->selection))
      return FALSE;
  }
  return TRUE;
}

static void query_totals(StsSession *self, StsTotalsSpeed speed) {
  static const StsQueryType totals_query = {
      run_totals,       finish_totals, clear_job, sizeof(Job), N_("Adding up the filters’ times"),
      on_totals_stopped};
  /* Panes are mapped one after another, each wanting a facet. */
  enum { GATHER_MS = 1 };
  StsFacetMask wanted = get_wanted_facets(self) & facets_of_speed[speed];

  sts_query_cancel(&self->totals_queries[speed]);
  if (self->selection && !sts_query_is_pending(&self->selection_query) && !has_totals(self, wanted))
    sts_query_start_later(
        &self->totals_queries[speed], &totals_query, self,
        &(Job){.facets = wanted, .speed = speed, .selection = sts_selection_ref(self->selection)}, GATHER_MS);
}

void sts_session_query_facet_totals(StsSession *self) {
  for (StsTotalsSpeed speed = 0; speed < STS_N_TOTALS_SPEEDS; speed++)
    query_totals(self, speed);
  if (self->totals_stopped) {
    self->totals_stopped = FALSE;
    sts_session_announce(self, STS_CHANGE_FACET_TOTALS);
  }
}

void sts_session_want_facet_totals(StsSession *self, StsFacetMask facets, int change) {
  StsFacetMask before = get_wanted_facets(self);

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    self->n_wanting[facet] += facets & STS_FACET_BIT(facet) ? change : 0;
  for (StsTotalsSpeed speed = 0; speed < STS_N_TOTALS_SPEEDS && !self->is_lost; speed++)
    if ((get_wanted_facets(self) ^ before) & facets_of_speed[speed] &&
        (change > 0 || sts_query_is_pending(&self->totals_queries[speed])))
      query_totals(self, speed);
}

StsFacetTotals *sts_session_get_facet_totals(const StsSession *self, StsFacet facet) {
  StsFacetTotals *totals =
      self->totals[STS_FACET_BIT(facet) & STS_SUMMED_FACETS ? STS_TOTALS_SUMMED : STS_TOTALS_COUNTED];

  return totals && totals->lists[facet] ? totals : NULL;
}

/* The selection and the dimming. */

static void run_dimming(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  job->selection = sts_selection_new(job->capture, job->filter, context, error);
}

static void run_selection(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  run_dimming(job, context, error);
  if (job->selection)
    job->selected_time = sts_selection_measure(job->selection);
}

static void finish_selection(gpointer owner, gpointer data) {
  StsSession *self = owner;
  Job *job = data;

  EXCHANGE(self->selection, job->selection);
  self->selected_time = job->selected_time;
  sts_session_query_facet_totals(self);
  sts_session_announce(self, STS_CHANGE_SELECTION);
}

static void finish_dimming(gpointer owner, gpointer data) {
  EXCHANGE(((StsSession *)owner)->dimming, ((Job *)data)->selection);
  sts_session_announce(owner, STS_CHANGE_PICTURE);
}

/* Filters that were left in force would not be what the tables and the timeline show. */
static void on_filtering_stopped(gpointer owner, const char *refusal) {
  StsSession *self = owner;

  g_clear_pointer(&self->queried, sts_filter_free);
  g_signal_emit_by_name(self, "filtering-stopped");
  sts_session_explain_stop(self, refusal);
  sts_session_notify(self, _("The filters are off. Back brings them again."));
}

void sts_session_query_selection(StsSession *self, guint delay_ms) {
  static const StsQueryType selection_query = {
      run_selection, finish_selection,           clear_job,
      sizeof(Job),   N_("Applying the filters"), on_filtering_stopped};
  g_autoptr(StsFilter) filter = sts_filter_copy(self->place.filter);

  if (!sts_filter_has_range(filter))
    filter->range = sts_session_get_visible_range(self);
  if (sts_capture_is_of_one_program(self->capture))
    filter->program = sts_session_get_program(self);
  if (self->queried && sts_filter_equal(filter, self->queried))
    return;
  g_clear_pointer(&self->queried, sts_filter_free);
  self->queried = sts_filter_copy(filter);
  sts_session_cancel_totals(self);
  sts_query_start_later(&self->selection_query, &selection_query, self,
                        &(Job){g_object_ref(self->capture), g_steal_pointer(&filter)}, delay_ms);
}

/* The dimming covers the whole capture, so that panning needs no query. */
void sts_session_query_dimming(StsSession *self) {
  static const StsQueryType dimming_query = {
      run_dimming,         finish_dimming, clear_job, sizeof(Job), N_("Filtering the timeline"),
      on_filtering_stopped};
  g_autoptr(StsFilter) filter = sts_filter_copy(self->place.filter);

  filter->range = STS_ALL_TIME;
  sts_query_cancel(&self->dimming_query);
  if (!sts_filter_get_active(filter))
    sts_clear_later(&self->dimming, sts_selection_unref);
  else if (!self->dimming || !sts_filter_equal(filter, self->dimming->filter))
    sts_query_start(&self->dimming_query, &dimming_query, self,
                    &(Job){g_object_ref(self->capture), g_steal_pointer(&filter)});
}

gboolean sts_session_is_behind(const StsSession *self, StsFacetMask facets) {
  for (StsTotalsSpeed speed = 0; speed < STS_N_TOTALS_SPEEDS; speed++)
    if (facets & facets_of_speed[speed] && sts_query_is_slow(&self->totals_queries[speed]))
      return TRUE;
  return sts_query_is_slow(&self->selection_query);
}

/* The overview. */

static void run_overview(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  job->overview = sts_overview_new(job->capture, job->options.target);
}

static void finish_overview(gpointer owner, gpointer data) {
  EXCHANGE(((StsSession *)owner)->overview, ((Job *)data)->overview);
  sts_session_announce(owner, STS_CHANGE_PICTURE);
}

void sts_session_query_overview(StsSession *self) {
  static const StsQueryType overview_query = {run_overview, finish_overview, clear_job, sizeof(Job)};

  sts_query_start(&self->overview_query, &overview_query, self,
                  &(Job){g_object_ref(self->capture), .options.target = self->lane_options.target});
}

/* The series of frames or tasks. */

static void run_series(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  job->series = sts_series_new(job->capture, job->options.target, context, error);
}

static void finish_series(gpointer owner, gpointer data) {
  EXCHANGE(((StsSession *)owner)->series, ((Job *)data)->series);
  sts_session_announce(owner, STS_CHANGE_SERIES);
}

static void explain_stop(gpointer owner, const char *refusal) {
  sts_session_explain_stop(owner, refusal);
}

void sts_session_query_series(StsSession *self) {
  static const StsQueryType series_query = {
      run_series, finish_series, clear_job, sizeof(Job), N_("Timing the frames and tasks"), explain_stop};

  sts_clear_later(&self->series, sts_series_unref);
  sts_query_start(&self->series_query, &series_query, self,
                  &(Job){g_object_ref(self->capture), .options.target = self->lane_options.target});
}

/* Lanes. */

static void run_lanes(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  if (!job->options.earlier) {
    job->first_view = sts_find_first_view(job->capture, job->options.target);
    job->options.folded &= job->first_view.folded;
    if (sts_is_thread(job->first_view.charted) && !job->options.flame_charts)
      job->options.flame_charts =
          g_array_append_val(g_array_new(FALSE, FALSE, sizeof(StsThreadId)), job->first_view.charted);
  }
  job->options.context = context;
  job->lanes = sts_lanes_new(job->capture, job->layout, &job->options);
  sts_query_context_check(context, error);
  if (job->hue_model)
    sts_lanes_copy_hues(job->lanes, job->hue_model);
}

static void take_first_view(StsSession *self, Job *job) {
  self->first_view = job->first_view.range;
  self->first_target = job->options.target;
  self->lane_options.folded = job->options.folded;
  EXCHANGE(self->lane_options.flame_charts, job->options.flame_charts);
  if (sts_range_equal(self->place.view, sts_view_all(self->capture))) {
    self->place.view = job->first_view.range;
    self->after_lanes |= STS_CHANGE_VIEW;
    sts_session_query_selection(self, 0);
  }
}

static void start_lanes(StsSession *self, gboolean is_hasty);

static void finish_lanes(gpointer owner, gpointer data) {
  StsSession *self = owner;
  gboolean was_cut = self->lanes && self->lanes->n_cut > 0;

  if (!self->lanes)
    take_first_view(self, data);
  StsChange changes = self->after_lanes | STS_CHANGE_LANES;
  EXCHANGE(self->lanes, ((Job *)data)->lanes);
  self->after_lanes = 0;
  if (self->lanes->lacks_digests)
    start_lanes(self, FALSE);
  sts_session_announce(self, changes);
  if (self->lanes->n_cut > 0 && !was_cut)
    sts_session_warn(self,
                     ngettext("%u lane does not fit, and is not shown. Fold a group, or use Find Lanes.",
                              "%u lanes do not fit, and are not shown. Fold a group, or use Find Lanes.",
                              self->lanes->n_cut),
                     self->lanes->n_cut);
}

static void start_lanes(StsSession *self, gboolean is_hasty) {
  static const StsQueryType lanes_query = {run_lanes, finish_lanes, clear_job, sizeof(Job)};
  static const StsQueryType thorough_query = {
      run_lanes, finish_lanes, clear_job, sizeof(Job), N_("Preparing the lanes"), explain_stop};
  Job job = {g_object_ref(self->capture), .layout = sts_settings_copy_layout(self->layout),
             .options = self->lane_options};

  job.options.sort_range = self->place.filter->range;
  job.options.find = g_strdup(job.options.find);
  job.options.path = job.options.path ? sts_critical_path_ref(job.options.path) : NULL;
  job.options.flame_charts = job.options.flame_charts ? g_array_ref(job.options.flame_charts) : NULL;
  job.options.earlier = self->lanes ? g_atomic_rc_box_acquire(self->lanes) : NULL;
  job.options.is_hasty = is_hasty;
  job.hue_model = self->hue_model ? g_atomic_rc_box_acquire(self->hue_model) : NULL;
  sts_query_start(&self->lanes_query,
                  self->lanes && self->lanes->lacks_digests && !is_hasty ? &thorough_query : &lanes_query,
                  self, &job);
}

/* A large capture's lanes come at once, and again when what takes a pass over its events is ready. */
void sts_session_query_lanes(StsSession *self, StsChange changes) {
  enum { EVENTS_WORTH_HASTE = 1000000 };

  self->after_lanes |= changes;
  start_lanes(self, self->capture->counts.events > EVENTS_WORTH_HASTE);
}

/* The capture's file. */

static void run_detaching(gpointer data, StsQueryContext *context, GError **error) {
  sts_mapping_detach(((Job *)data)->capture->file, sts_query_context_get_cancellable(context));
}

static void finish_detaching(gpointer owner, gpointer data) {
  sts_session_check_file(owner);
}

void sts_session_query_detaching(StsSession *self) {
  static const StsQueryType detach_query = {run_detaching, finish_detaching, clear_job, sizeof(Job)};

  if (self->capture->file)
    sts_query_start(&self->detach_query, &detach_query, self, &(Job){g_object_ref(self->capture)});
}
