#include "sts-wait-likeness.h"

#include "sts-chain.h"
#include "sts-order.h"

/* A larger deadlock is drawn with its like parts merged. Shares are of all lost time. */
enum { MAX_DEADLOCKED_APART = 6, NOTABLE_PERCENT = 10, SMALL_PERCENT = 2 };

typedef enum { BY_ITSELF, BY_NAME, BY_MAIN_THREADS_NAME, BY_KIND } Rule;

typedef struct {
  StsTime waited, held;
  gboolean is_deadlocked;
} Role;

static guint64 get_name_key(const StsThread *thread) {
  return sts_id_pair(thread->kind == STS_KIND_MAIN ? BY_MAIN_THREADS_NAME : BY_NAME,
                     sts_hash_thread_name(thread));
}

/* The one backend that all the others wait for must not vanish among them. */
static gboolean stands_out(const StsWaitTally *tally, const Role *role, StsTime held_by_like) {
  return role->held >= tally->lost / 100 * NOTABLE_PERCENT && role->held > held_by_like / 4 &&
         role->held / 2 > role->waited;
}

guint32 *sts_group_like_threads(const StsWaitTally *tally) {
  guint32 n_threads = tally->capture->threads->len, n_deadlocked = 0;
  guint32 *groups = g_new(guint32, n_threads + 1);
  g_autofree Role *roles = g_new0(Role, n_threads + 1);
  g_autofree StsTime *held_by_like = g_new0(StsTime, n_threads + 1);
  g_auto(StsIdMap) names = {0};
  g_auto(StsIdMap) numbers = {0};

  for (guint32 i = 0; i < tally->edges->len; i++) {
    const StsWaitEdge *edge = sts_wait_tally_get_edge(tally, i);
    Role *waiter = &roles[edge->waiter], *holder = &roles[MIN(edge->holder, n_threads)];

    waiter->waited = sts_add_saturating(waiter->waited, edge->lost.time);
    holder->held = sts_add_saturating(holder->held, edge->lost.time);
    n_deadlocked += edge->lost.is_deadlocked && !waiter->is_deadlocked;
    waiter->is_deadlocked |= edge->lost.is_deadlocked;
  }
  for (StsThreadId id = 0; id < n_threads; id++) {
    groups[id] = sts_id_map_number(&names, get_name_key(sts_capture_thread(tally->capture, id)));
    held_by_like[groups[id]] = sts_add_saturating(held_by_like[groups[id]], roles[id].held);
  }
  for (StsThreadId id = 0; id < n_threads; id++) {
    const Role *role = &roles[id];
    gboolean is_apart = role->is_deadlocked ? n_deadlocked <= MAX_DEADLOCKED_APART
                                            : stands_out(tally, role, held_by_like[groups[id]]);

    groups[id] =
        sts_id_map_number(&numbers, is_apart ? sts_id_pair(BY_ITSELF, id)
                                             : sts_id_pair(BY_NAME + role->is_deadlocked, groups[id]));
  }
  return groups;
}

static gboolean is_address(const char *name) {
  return g_str_has_prefix(name, "0x");
}

static guint32 hash_but_numbers(const StsAwaited *awaited, const char *name) {
  guint64 hash = sts_hash_mix(sts_id_pair(awaited->wait.kind + 1, awaited->function));

  for (const char *at = name; *at && !is_address(at); at++)
    hash = g_ascii_isdigit(*at) ? hash : sts_hash_mix(hash ^ (guint8)*at);
  return (guint32)hash;
}

guint32 *sts_group_like_awaited(const StsWaitTally *tally) {
  const StsCapture *capture = tally->capture;
  guint32 n_awaited = tally->awaited->len, n_deadlocked = 0;
  guint32 *groups = g_new(guint32, n_awaited + 1);
  g_autofree StsTime *times = g_new0(StsTime, n_awaited + 1);
  g_auto(StsIdMap) names = {0};
  g_auto(StsIdMap) numbers = {0};

  for (guint32 i = 0; i < n_awaited; i++)
    n_deadlocked += sts_wait_tally_get_awaited(tally, i)->lost.is_deadlocked;
  for (guint32 i = 0; i < n_awaited; i++) {
    const StsAwaited *awaited = sts_wait_tally_get_awaited(tally, i);
    const char *name =
        sts_capture_string(capture, sts_capture_resource(capture, awaited->wait.resource)->name);
    gboolean is_apart = awaited->lost.is_deadlocked
                            ? n_deadlocked <= MAX_DEADLOCKED_APART
                            : is_address(name) && awaited->lost.time >= tally->lost / 100 * NOTABLE_PERCENT;

    groups[i] = sts_id_map_number(&names, is_apart ? sts_id_pair(BY_ITSELF, i)
                                                   : sts_id_pair(BY_NAME, hash_but_numbers(awaited, name)));
    times[groups[i]] = sts_add_saturating(times[groups[i]], awaited->lost.time);
  }
  for (guint32 i = 0; i < n_awaited; i++) {
    const StsAwaited *awaited = sts_wait_tally_get_awaited(tally, i);
    gboolean is_small = !awaited->lost.is_deadlocked && times[groups[i]] < tally->lost / 100 * SMALL_PERCENT;

    groups[i] = sts_id_map_number(&numbers, is_small ? sts_id_pair(BY_KIND, awaited->wait.kind)
                                                     : sts_id_pair(BY_NAME, groups[i]));
  }
  return groups;
}
