/* What the user has chosen to look at: a range, and values of some facets. Values of one facet unite;
 * different facets intersect. A filter holds ids, so it belongs to one capture. */
#pragma once

#include "sts-facets.h"
#include "sts-stems.h"

typedef struct {
  StsRange range; /* STS_ALL_TIME if none was chosen */
  /* The process whose program is selected, without its wrappers, unless threads, processes or markers are
   * chosen. STS_NO_PROCESS for the whole capture. */
  guint32 program;
  GArray *values[STS_N_FACETS];       /* sorted guint32; NULL for a facet that is off */
  guint64 small_values[STS_N_FACETS]; /* those below 64 again, as bits, since this is asked once an event */
} StsFilter;

StsFilter *sts_filter_new(void);
StsFilter *sts_filter_copy(const StsFilter *self);
void sts_filter_free(StsFilter *self);
gboolean sts_filter_equal(const StsFilter *a, const StsFilter *b);

void sts_filter_add(StsFilter *self, StsFacet facet, guint32 value);

/* With no @values, the facet is on and selects nothing. */
void sts_filter_add_all(StsFilter *self, StsFacet facet, const GArray *values);
void sts_filter_toggle(StsFilter *self, StsFacet facet, guint32 value);
void sts_filter_clear(StsFilter *self, StsFacetMask facets);

gboolean sts_filter_search(const StsFilter *self, StsFacet facet, guint32 value);

static inline gboolean sts_filter_has(const StsFilter *self, StsFacet facet, guint32 value) {
  return value < 64 ? (self->small_values[facet] >> value & 1) != 0 : sts_filter_search(self, facet, value);
}

/* Whether the facet is off or has @value. */
static inline gboolean sts_filter_admits(const StsFilter *self, StsFacet facet, guint32 value) {
  return !self->values[facet] || sts_filter_has(self, facet, value);
}

/* Whether spans of that name are chosen, by the name or by its stem. */
static inline gboolean sts_filter_has_span(const StsFilter *self, const StsCapture *capture,
                                           StsStringId name) {
  return sts_filter_has(self, STS_FACET_MARKER, name) ||
         sts_filter_has(self, STS_FACET_MARKER, sts_capture_get_stem(capture, name));
}

StsFacetMask sts_filter_get_active(const StsFilter *self);

static inline gboolean sts_filter_chooses_threads(const StsFilter *self) {
  return (sts_filter_get_active(self) &
          sts_facets_about(STS_ABOUT_THREADS | STS_ABOUT_SPANS | STS_ABOUT_TASKS)) != 0;
}

/* Whether the task at @row passes, by its function or by its loop's. */
static inline gboolean sts_filter_admits_task(const StsFilter *self, const StsItems *tasks, guint32 row) {
  return sts_filter_admits(self, STS_FACET_TASK, tasks->name[row]) ||
         sts_filter_has(self, STS_FACET_TASK, STS_SPARSE_GET(tasks, detail, row));
}

/* Our recorder takes the other threads only for what they do to the program, so totals leave them out. */
static inline gboolean sts_capture_is_of_one_program(const StsCapture *capture) {
  return sts_capture_get_tracer(capture) == STS_TRACER_STALLSCOPE;
}

static inline gboolean sts_filter_has_range(const StsFilter *self) {
  return !sts_range_equal(self->range, STS_ALL_TIME);
}

/* "Thread AppMain (144), Logger (148)": a facet that is on, with its values. */
char *sts_filter_describe(const StsFilter *self, const StsCapture *capture, StsFacet facet);

/* Reads a time that a user typed, in @unit unless it names another, and counted from @origin. Refuses
 * one that lies outside the capture. */
gboolean sts_filter_parse_time(const StsCapture *capture, const char *text, StsTime unit, StsTime origin,
                               StsTime *time, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsFilter, sts_filter_free)
