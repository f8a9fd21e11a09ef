#include "sts-session-state.h"

#include "sts-mapping.h"

void sts_session_cancel_totals(StsSession *self) {
  for (StsTotalsSpeed speed = 0; speed < STS_N_TOTALS_SPEEDS; speed++)
    sts_query_cancel(&self->totals_queries[speed]);
}

void sts_session_cancel_queries(StsSession *self) {
  sts_session_cancel_totals(self);
  sts_query_cancel(&self->selection_query);
  sts_query_cancel(&self->dimming_query);
  sts_query_cancel(&self->overview_query);
  sts_query_cancel(&self->lanes_query);
  sts_query_cancel(&self->series_query);
  sts_query_cancel(&self->detach_query);
}

gboolean sts_session_check_file(StsSession *self) {
  if (!self->is_lost && sts_mapping_has_changed(self->capture->file)) {
    self->is_lost = TRUE;
    sts_session_cancel_queries(self);
    g_signal_emit_by_name(self, "lost");
  }
  return !self->is_lost;
}

void sts_session_announce(StsSession *self, StsChange changes) {
  if (sts_session_check_file(self))
    g_signal_emit_by_name(self, "changed", changes);
}

StsRange sts_session_get_first_view(const StsSession *self) {
  return self->lane_options.target == self->first_target ? self->first_view : sts_view_all(self->capture);
}

void sts_session_set_blamed(StsSession *self, const StsBlamed *blamed) {
  if (self->blamed.n_stalls + blamed->n_stalls == 0)
    return;
  self->blamed = *blamed;
  sts_session_announce(self, STS_CHANGE_PICTURE);
}

void sts_session_notify(StsSession *self, const char *format, ...) {
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *sentence = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_signal_emit_by_name(self, "notice", sentence, FALSE);
}

void sts_session_warn(StsSession *self, const char *format, ...) {
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *sentence = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_signal_emit_by_name(self, "notice", sentence, TRUE);
}

void sts_session_explain_stop(StsSession *self, const char *refusal) {
  if (refusal)
    sts_session_warn(self, "%s", refusal);
}

StsRange sts_session_get_visible_range(const StsSession *self) {
  StsRange view = self->place.view;

  return (StsRange){view.start, view.end + (view.end >= self->capture->range.end)};
}
