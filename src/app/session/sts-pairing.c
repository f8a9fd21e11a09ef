#include "sts-pairing.h"

#include "sts-counterparts.h"

G_DEFINE_FINAL_TYPE(StsPairing, sts_pairing, G_TYPE_OBJECT)

static StsPaired get_opposite(StsPaired side) {
  return side == STS_OWN ? STS_OTHER : STS_OWN;
}

static StsRange get_anchor_range(const StsPairing *self, StsPaired side) {
  const StsCapture *capture = self->sessions[side]->capture;

  return self->anchors[side].kind == STS_ELEMENT_NONE ? (StsRange){capture->range.start, capture->range.start}
                                                      : sts_element_range(capture, self->anchors[side]);
}

StsTime sts_pairing_get_anchor_time(const StsPairing *self, StsPaired side) {
  return get_anchor_range(self, side).start;
}

/* A range of @side, as the opposite one has it. */
static StsRange shift(const StsPairing *self, StsPaired side, StsRange range) {
  StsTime from = sts_pairing_get_anchor_time(self, side),
          to = sts_pairing_get_anchor_time(self, get_opposite(side));

  return (StsRange){range.start - from + to, range.end - from + to};
}

const StsSharedSeries *sts_pairing_get_series(const StsPairing *self) {
  return self->alignment && self->alignment->series->len > 0
             ? sts_alignment_get(self->alignment, self->series)
             : NULL;
}

guint32 sts_pairing_get_instance(const StsPairing *self, StsPaired side) {
  const StsSharedSeries *series = sts_pairing_get_series(self);

  return series ? sts_shared_series_find(series, side, self->anchors[side],
                                         sts_pairing_get_anchor_time(self, side))
                : STS_NO_ROW;
}

static gboolean covers_anchor(const StsPairing *self, StsPaired side) {
  return sts_range_equal(self->sessions[side]->place.filter->range, get_anchor_range(self, side));
}

gboolean sts_pairing_covers_anchors(const StsPairing *self) {
  return covers_anchor(self, STS_OWN) && covers_anchor(self, STS_OTHER);
}

StsFilter *sts_pairing_make_filter(const StsPairing *self, StsPaired side) {
  StsFilter *filter = sts_filter_copy(self->sessions[side]->place.filter);

  if (sts_session_get_program(self->sessions[STS_OWN]) != STS_NO_PROCESS &&
      self->sessions[STS_OTHER]->lane_options.target != STS_NO_PROCESS)
    filter->program = self->sessions[side]->lane_options.target;
  return filter;
}

/* Following. What the pairing itself does to a session is not followed in its turn. */

static void begin(StsPairing *self) {
  self->is_following = TRUE;
}

static void end(StsPairing *self) {
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++) {
    g_clear_pointer(&self->seen[side], sts_filter_free);
    self->seen[side] = sts_filter_copy(self->sessions[side]->place.filter);
  }
  self->is_following = FALSE;
}

static void announce(StsPairing *self) {
  g_signal_emit_by_name(self, "changed");
}

static void follow_view(StsPairing *self, StsPaired leader) {
  sts_session_follow_view(self->sessions[get_opposite(leader)],
                          shift(self, leader, self->sessions[leader]->place.view));
}

static void follow_facets(StsPairing *self, StsPaired leader) {
  StsSession *from = self->sessions[leader], *to = self->sessions[get_opposite(leader)];
  g_autoptr(StsFilter) filter = sts_filter_translate(from->place.filter, from->capture, to->capture);

  sts_session_choose_facets(to, filter);
}

static void cover_anchor(StsPairing *self, StsPaired side) {
  StsSession *session = self->sessions[side];
  StsElement anchor = self->anchors[side];

  if (covers_anchor(self, side))
    return;
  if (!session->place.range_is_span || !sts_element_is_span(anchor))
    sts_session_choose_range(session,
                             sts_element_is_span(anchor) ? STS_ALL_TIME : get_anchor_range(self, side));
  if (sts_element_is_span(anchor))
    sts_session_pick(session, anchor, sts_pairing_get_anchor_time(self, side),
                     sts_lane_for_element(session->capture, anchor));
}

static void follow_range(StsPairing *self, StsPaired leader) {
  const StsFilter *filter = self->sessions[leader]->place.filter;
  StsSession *follower = self->sessions[get_opposite(leader)];

  if (covers_anchor(self, leader))
    cover_anchor(self, get_opposite(leader));
  else
    sts_session_choose_range(follower, sts_filter_has_range(filter) ? shift(self, leader, filter->range)
                                                                    : STS_ALL_TIME);
}

/* The other capture's target is the process of the same name, if it has one. */
static void follow_target(StsPairing *self) {
  StsSession *own = self->sessions[STS_OWN], *other = self->sessions[STS_OTHER];
  g_autoptr(GArray) processes = g_array_new(FALSE, FALSE, sizeof(guint32));
  gboolean is_target = FALSE;

  self->seen_target = own->lanes->target;
  if (own->lanes->target != STS_NO_PROCESS)
    sts_facet_translate(STS_FACET_PROCESS, own->lanes->main_process, own->capture, other->capture, processes);
  for (guint i = 0; i < processes->len; i++)
    is_target |= g_array_index(processes, guint32, i) == other->lanes->main_process;
  sts_session_copy_hues(other, own->lanes);
  if (processes->len > 0 && !is_target)
    sts_session_set_target(other, g_array_index(processes, guint32, 0));
}

/* The opposite side keeps its instance if that is of the same series, and else takes the nearest. */
static gboolean align_on_selected(StsPairing *self, StsPaired side) {
  StsElement element = self->sessions[side]->place.element;
  StsPaired opposite = get_opposite(side);

  if (!sts_element_is_span(element) || sts_element_equal(element, self->anchors[side]) || !self->alignment)
    return FALSE;
  StsRange range = sts_element_range(self->sessions[side]->capture, element);
  for (guint i = 0, n_series = self->alignment->series->len; i < n_series; i++) {
    guint index = (self->series + i) % n_series;
    const StsSharedSeries *series = sts_alignment_get(self->alignment, index);

    if (sts_shared_series_find(series, side, element, range.start) == STS_NO_ROW)
      continue;
    self->series = index;
    if (sts_pairing_get_instance(self, opposite) == STS_NO_ROW)
      self->anchors[opposite] = sts_shared_series_get(series, opposite,
                                                      sts_shared_series_find_nearest(
                                                          series, opposite, shift(self, side, range).start))
                                    ->element;
    self->anchors[side] = element;
    return TRUE;
  }
  return FALSE;
}

static void on_changed(StsPairing *self, StsChange changes, StsSession *session) {
  StsPaired side = session == self->sessions[STS_OWN] ? STS_OWN : STS_OTHER;

  if (self->is_following || self->sessions[get_opposite(side)]->is_lost)
    return;
  begin(self);
  gboolean has_new_range = !sts_range_equal(self->seen[side]->range, session->place.filter->range);
  gboolean has_new_anchor = changes & STS_CHANGE_ELEMENT && align_on_selected(self, side);

  self->seen[side]->range = session->place.filter->range;
  if (!sts_filter_equal(self->seen[side], session->place.filter))
    follow_facets(self, side);
  if (has_new_range || has_new_anchor)
    follow_range(self, side);
  if (changes & STS_CHANGE_VIEW || has_new_anchor)
    follow_view(self, side);
  if (self->sessions[STS_OWN]->lanes->target != self->seen_target)
    follow_target(self);
  end(self);
  if (has_new_anchor || changes & (STS_CHANGE_FILTER | STS_CHANGE_LANES))
    announce(self);
}

/* Choosing. */

static void fit_view(StsPairing *self) {
  StsTime start = sts_pairing_get_anchor_time(self, STS_OWN);
  StsTime length = MAX(sts_range_length(get_anchor_range(self, STS_OWN)),
                       sts_range_length(get_anchor_range(self, STS_OTHER)));

  if (length > 0)
    sts_session_follow_view(
        self->sessions[STS_OWN],
        (StsRange){start - length / 8, start + MAX(length + length / 3, STS_SHORTEST_VIEW)});
  follow_view(self, STS_OWN);
}

static void align(StsPairing *self, StsElement own, StsElement other) {
  gboolean covered = sts_pairing_covers_anchors(self);

  begin(self);
  self->anchors[STS_OWN] = own;
  self->anchors[STS_OTHER] = other;
  if (covered)
    cover_anchor(self, STS_OWN);
  follow_range(self, STS_OWN);
  fit_view(self);
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++)
    sts_session_point_out(self->sessions[side], self->anchors[side]);
  end(self);
  announce(self);
}

void sts_pairing_choose_series(StsPairing *self, guint index) {
  const StsSharedSeries *series = sts_alignment_get(self->alignment, index);

  self->series = index;
  align(self, sts_shared_series_get(series, STS_OWN, series->most_changed[STS_OWN])->element,
        sts_shared_series_get(series, STS_OTHER, series->most_changed[STS_OTHER])->element);
}

void sts_pairing_choose_instance(StsPairing *self, StsPaired side, guint32 instance) {
  const StsSharedSeries *series = sts_pairing_get_series(self);
  StsPaired opposite = get_opposite(side);
  guint32 kept = sts_pairing_get_instance(self, opposite);
  StsElement anchors[STS_N_COMPARED];

  if (kept == STS_NO_ROW)
    kept = sts_shared_series_find_nearest(series, opposite, sts_pairing_get_anchor_time(self, opposite));
  anchors[side] = sts_shared_series_get(series, side, instance)->element;
  anchors[opposite] = sts_shared_series_get(series, opposite, kept)->element;
  align(self, anchors[STS_OWN], anchors[STS_OTHER]);
}

void sts_pairing_set_alignment(StsPairing *self, StsAlignment *alignment) {
  gboolean has_anchor = self->anchors[STS_OWN].kind != STS_ELEMENT_NONE;

  sts_clear_later(&self->alignment, sts_alignment_free);
  self->alignment = alignment;
  self->series = 0;
  begin(self);
  gboolean is_on_selected = align_on_selected(self, STS_OWN);
  end(self);
  if (is_on_selected)
    align(self, self->anchors[STS_OWN], self->anchors[STS_OTHER]);
  else if (alignment->series->len > 0 && (has_anchor || !sts_filter_has_range(self->seen[STS_OWN])))
    sts_pairing_choose_series(self, 0);
  else
    announce(self);
}

void sts_pairing_show(StsPairing *self, const StsElement elements[STS_N_COMPARED]) {
  StsPaired leader = elements[STS_OWN].kind != STS_ELEMENT_NONE ? STS_OWN : STS_OTHER;
  StsSession *session = self->sessions[leader];
  gboolean has_both = elements[get_opposite(leader)].kind != STS_ELEMENT_NONE;

  begin(self);
  /* Within chosen ranges, those stay aligned. */
  if (has_both && !sts_filter_has_range(session->place.filter)) {
    memcpy(self->anchors, elements, sizeof self->anchors);
    fit_view(self);
  } else if (elements[leader].kind != STS_ELEMENT_NONE) {
    StsRange range = sts_element_range(session->capture, elements[leader]);

    if (!sts_filter_has_range(session->place.filter) || !sts_range_meets(session->place.view, range))
      sts_session_set_view(session, sts_view_reveal(session->capture, session->place.view, range));
    follow_view(self, leader);
  }
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++)
    if (elements[side].kind != STS_ELEMENT_NONE)
      sts_session_point_out(self->sessions[side], elements[side]);
  end(self);
  announce(self);
}

void sts_pairing_cover_anchors(StsPairing *self, gboolean covers) {
  begin(self);
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++) {
    if (covers)
      cover_anchor(self, side);
    else
      sts_session_choose_range(self->sessions[side], STS_ALL_TIME);
  }
  end(self);
  announce(self);
}

void sts_pairing_swap(StsPairing *self) {
  self->before = get_opposite(self->before);
  announce(self);
}

/* The object. */

static void sts_pairing_finalize(GObject *object) {
  StsPairing *self = STS_PAIRING(object);

  sts_clear_later(&self->alignment, sts_alignment_free);
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++) {
    sts_filter_free(self->seen[side]);
    g_object_unref(self->sessions[side]);
  }
  G_OBJECT_CLASS(sts_pairing_parent_class)->finalize(object);
}

static void sts_pairing_class_init(StsPairingClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_pairing_finalize;
  g_signal_new("changed", STS_TYPE_PAIRING, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void sts_pairing_init(StsPairing *self) {
  self->anchors[STS_OWN] = self->anchors[STS_OTHER] = STS_NO_ELEMENT;
}

StsPairing *sts_pairing_new(StsSession *own, StsSession *other) {
  StsPairing *self = g_object_new(STS_TYPE_PAIRING, NULL);

  self->sessions[STS_OWN] = g_object_ref(own);
  self->sessions[STS_OTHER] = g_object_ref(other);
  begin(self);
  follow_target(self);
  follow_facets(self, STS_OWN);
  follow_range(self, STS_OWN);
  follow_view(self, STS_OWN);
  end(self);
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++)
    g_signal_connect_object(self->sessions[side], "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
  return self;
}
