#include "sts-budget.h"

#include <math.h>

gboolean sts_budget_parse(StsBudget *self, const char *text) {
  g_autoptr(GRegex) form = g_regex_new("^(\\w+)\\.(median|p95|max)=(?:\\+(\\d{1,6}(?:\\.\\d+)?)%|(\\d.*s))$",
                                       G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;

  if (!g_regex_match(form, text, 0, &match))
    return FALSE;
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  int measure = sts_terms_find(sts_measures, parts[1]);
  if (measure < 0)
    return FALSE;
  *self = (StsBudget){measure,
                      g_str_equal(parts[2], "median") ? 50
                      : g_str_equal(parts[2], "p95")  ? 95
                                                      : 100,
                      .is_relative = *parts[3] != '\0', .percent = g_ascii_strtod(parts[3], NULL)};
  return self->is_relative || sts_time_parse(parts[4], STS_SECOND, &self->limit);
}

gboolean sts_budget_measure(const StsBudget *self, const StsSpanStats *stats, StsBounds *value) {
  value->least = (self->percentile == 50   ? stats->median
                  : self->percentile == 95 ? stats->p95
                                           : stats->max)[self->measure];
  value->most = sts_span_stats_bound(stats, self->measure, self->percentile);
  return self->measure == STS_MEASURE_DURATION || !stats->lacks_split;
}

static StsTime add_percent(StsTime baseline, double percent) {
  return baseline + (StsTime)fmin((double)baseline * percent / 100, (double)(STS_TIME_LIMIT - baseline));
}

StsBounds sts_budget_get_limit(const StsBudget *self, StsBounds baseline) {
  if (!self->is_relative)
    return (StsBounds){self->limit, self->limit};
  return (StsBounds){add_percent(baseline.least, self->percent), add_percent(baseline.most, self->percent)};
}
