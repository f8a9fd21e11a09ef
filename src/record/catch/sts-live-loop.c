#include "sts-live-loop.h"

/* Fewer make no loop. */
enum { MIN_VISITS = 3 };

static gboolean is_further_out(const StsLoopSite *a, const StsLoopSite *b) {
  if (a->serves != b->serves)
    return a->serves;
  return a->depth != b->depth && a->root == b->root ? a->depth < b->depth : a->time > b->time;
}

static const StsLoopSite *find_idle_site(const StsLiveLoop *self) {
  const StsLoopSite *best = NULL;

  for (const StsLoopSite *site = self->sites; site < self->sites + self->n_sites; site++)
    if (site->n_visits >= MIN_VISITS && (!best || is_further_out(site, best)))
      best = site;
  return best;
}

/* With no room left, the site that is furthest in gives way. */
static guint ensure_site(StsLiveLoop *self, const StsLivePlace *place) {
  guint innermost = 0;

  for (guint i = 0; i < self->n_sites; i++) {
    if (self->sites[i].id == place->id)
      return i;
    if (is_further_out(&self->sites[innermost], &self->sites[i]))
      innermost = i;
  }
  guint number = self->n_sites < STS_LOOP_MAX_SITES ? self->n_sites++ : innermost;
  self->sites[number] = (StsLoopSite){place->id, place->root, place->depth};
  return number;
}

/* Depth misleads where a worker sleeps in its loop and takes jobs in a function, and in an interpreter, whose
 * locks also serve as conditions. */
static gboolean may_wait_for_work(const StsLoopSite *site, const StsLivePlace *place,
                                  const StsLoopSite *idle) {
  return !idle->serves &&
         ((place->resource && place->resource->may_be_lock) ||
          (idle->is_timer && !site->is_timer && site->n_visits >= MIN_VISITS && site->time > idle->time));
}

StsLoopPart sts_live_loop_visit(StsLiveLoop *self, const StsLivePlace *place, gboolean serves,
                                gboolean is_found) {
  StsLoopSite *site = &self->sites[self->last = ensure_site(self, place)];

  /* A thread that is found serving is in its loop, however seldom that turns. */
  if (place->depth > 0)
    site->n_visits = is_found && serves ? MIN_VISITS : MIN(site->n_visits + 1, MIN_VISITS);
  site->serves |= serves;

  const StsLoopSite *idle = find_idle_site(self);
  if (!idle)
    return STS_LOOP_OUTSIDE;
  if (site == idle || serves)
    return STS_LOOP_IDLE;
  if (site->root == idle->root && site->depth > idle->depth)
    return may_wait_for_work(site, place, idle) ? STS_LOOP_BESIDE : STS_LOOP_INSIDE;
  if (idle->serves)
    return STS_LOOP_UNSURE;
  return site->root == idle->root && site->depth == idle->depth ? STS_LOOP_BESIDE : STS_LOOP_OUTSIDE;
}

void sts_live_loop_leave(StsLiveLoop *self, StsTime length, gboolean is_timer) {
  self->sites[self->last].is_timer = is_timer;
  self->sites[self->last].time += MAX(length, 0);
}

gboolean sts_live_loop_polls_at(const StsLiveLoop *self, const StsLivePlace *place) {
  const StsLoopSite *idle = find_idle_site(self);

  if (!idle || !place->wait || place->wait->reason != STS_REASON_POLL)
    return FALSE;
  /* An interpreter comes to the same poll by several stacks. */
  for (const StsLoopSite *site = self->sites; site < self->sites + self->n_sites; site++)
    if (site->id == place->id)
      return site == idle || site->serves;
  return FALSE;
}
