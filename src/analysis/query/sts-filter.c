#include "sts-filter.h"

#include <glib/gi18n.h>

StsFilter *sts_filter_new(void) {
  StsFilter *self = g_new0(StsFilter, 1);

  self->range = STS_ALL_TIME;
  self->program = STS_NO_PROCESS;
  return self;
}

StsFilter *sts_filter_copy(const StsFilter *self) {
  StsFilter *copy = sts_filter_new();

  *copy = *self;
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    copy->values[facet] = self->values[facet] ? g_array_copy(self->values[facet]) : NULL;
  return copy;
}

void sts_filter_free(StsFilter *self) {
  sts_filter_clear(self, STS_ALL_FACETS);
  g_free(self);
}

gboolean sts_filter_equal(const StsFilter *a, const StsFilter *b) {
  if (!sts_range_equal(a->range, b->range) || a->program != b->program ||
      sts_filter_get_active(a) != sts_filter_get_active(b))
    return FALSE;
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    const GArray *left = a->values[facet], *right = b->values[facet];
    if (left &&
        (left->len != right->len || memcmp(left->data, right->data, left->len * sizeof(guint32)) != 0))
      return FALSE;
  }
  return TRUE;
}

/* Where @value is, or belongs. */
static guint find_place(const GArray *values, guint32 value) {
  guint low = 0, high = values->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(values, guint32, middle) < value)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

gboolean sts_filter_search(const StsFilter *self, StsFacet facet, guint32 value) {
  const GArray *values = self->values[facet];

  if (!values)
    return FALSE;
  guint place = find_place(values, value);
  return place < values->len && g_array_index(values, guint32, place) == value;
}

static guint64 get_bit(guint32 value) {
  return value < 64 ? (guint64)1 << value : 0;
}

void sts_filter_add(StsFilter *self, StsFacet facet, guint32 value) {
  if (sts_filter_has(self, facet, value))
    return;
  if (!self->values[facet])
    self->values[facet] = g_array_new(FALSE, FALSE, sizeof(guint32));
  self->small_values[facet] |= get_bit(value);
  g_array_insert_val(self->values[facet], find_place(self->values[facet], value), value);
}

void sts_filter_add_all(StsFilter *self, StsFacet facet, const GArray *values) {
  for (guint i = 0; i < values->len; i++)
    sts_filter_add(self, facet, g_array_index(values, guint32, i));
  if (values->len == 0)
    sts_filter_add(self, facet, STS_NO_VALUE);
}

void sts_filter_toggle(StsFilter *self, StsFacet facet, guint32 value) {
  if (!sts_filter_has(self, facet, value)) {
    sts_filter_add(self, facet, value);
  } else if (self->values[facet]->len == 1) {
    sts_filter_clear(self, STS_FACET_BIT(facet));
  } else {
    self->small_values[facet] &= ~get_bit(value);
    g_array_remove_index(self->values[facet], find_place(self->values[facet], value));
  }
}

void sts_filter_clear(StsFilter *self, StsFacetMask facets) {
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    if (facets & STS_FACET_BIT(facet)) {
      g_clear_pointer(&self->values[facet], g_array_unref);
      self->small_values[facet] = 0;
    }
  }
}

StsFacetMask sts_filter_get_active(const StsFilter *self) {
  StsFacetMask active = 0;

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    if (self->values[facet])
      active |= STS_FACET_BIT(facet);
  return active;
}

char *sts_filter_describe(const StsFilter *self, const StsCapture *capture, StsFacet facet) {
  enum { MAX_NAMED = 2 };
  const GArray *values = self->values[facet];
  gboolean values_name_facet =
      sts_facets[facet].domain == STS_DOMAIN_CORES || sts_facets[facet].domain == STS_DOMAIN_ANY;
  GString *text = g_string_new(NULL);

  if (!values_name_facet)
    g_string_printf(text, "%s ", sts_term_label(&sts_facets[facet].term));
  for (guint i = 0; i < MIN(values->len, MAX_NAMED); i++) {
    g_autofree char *label = sts_facet_label_value(capture, facet, g_array_index(values, guint32, i));
    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", label);
  }
  if (values->len > MAX_NAMED)
    g_string_append_printf(text, _(" and %u more"), values->len - MAX_NAMED);
  return g_string_free(text, FALSE);
}

gboolean sts_filter_parse_time(const StsCapture *capture, const char *text, StsTime unit, StsTime origin,
                               StsTime *time, GError **error) {
  if (!sts_time_parse(text, unit, time)) {
    g_set_error(error, G_NUMBER_PARSER_ERROR, G_NUMBER_PARSER_ERROR_INVALID,
                _("“%s” is not a time; write a number such as 12.5, or add s, ms, us or ns"), text);
    return FALSE;
  }
  *time += origin;
  if (*time < capture->range.start || *time > capture->range.end) {
    g_autofree char *start = sts_format_time_in(capture->range.start - origin, unit, 1);
    g_autofree char *end = sts_format_time_in(capture->range.end - origin, unit, 1);
    g_set_error(error, G_NUMBER_PARSER_ERROR, G_NUMBER_PARSER_ERROR_OUT_OF_BOUNDS,
                _("“%s” is outside the capture, which runs from %s to %s"), text, start, end);
    return FALSE;
  }
  return TRUE;
}
