#include "sts-paired-question.h"

void sts_paired_question_clear(StsPairedQuestion *self) {
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++) {
    g_clear_pointer(&self->selections[side], sts_selection_unref);
    g_clear_pointer(&self->filters[side], sts_filter_free);
    g_clear_object(&self->captures[side]);
  }
}

static StsPairedQuestion ask(const StsPairing *pairing, StsPairedScope scope) {
  StsPairedQuestion question = {.before = scope == STS_ASK_CHOSEN ? pairing->before : STS_OWN};

  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++) {
    question.captures[side] = g_object_ref(pairing->sessions[side]->capture);
    question.filters[side] = sts_pairing_make_filter(pairing, side);
    if (scope == STS_ASK_PROGRAMS) {
      question.filters[side]->range = STS_ALL_TIME;
      sts_filter_clear(question.filters[side], STS_ALL_FACETS);
    }
  }
  return question;
}

gboolean sts_paired_question_renew(StsPairedQuestion *last, const StsPairing *pairing, StsPairedScope scope,
                                   StsPairedQuestion *copy) {
  StsPairedQuestion old = *last;

  *last = ask(pairing, scope);
  gboolean is_new = old.before != last->before;
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++)
    is_new |= old.captures[side] != last->captures[side] ||
              !sts_filter_equal(old.filters[side], last->filters[side]);
  sts_paired_question_clear(&old);
  if (is_new)
    *copy = ask(pairing, scope);
  return is_new;
}

gboolean sts_paired_question_select(StsPairedQuestion *self, StsQueryContext *context, GError **error) {
  for (StsPaired side = STS_OWN; side <= STS_OTHER; side++) {
    self->selections[side] = sts_selection_new(self->captures[side], self->filters[side], context, error);
    if (!self->selections[side])
      return FALSE;
  }
  return TRUE;
}
