#include "sts-chain-tally.h"

#include "sts-core-slices.h"
#include "sts-order.h"
#include "sts-scripts.h"

typedef struct {
  StsTime time;
  StsRange longest;
  guint64 hash; /* of its links */
  guint64
      updated; /* by which addition, last. Of chains that cost as much, the one that got there first wins. */
  guint32 group, first_link;
  guint32 activities; /* a list through Activity.next; 0 ends it */
  StsThreadId walked; /* in its longest stretch, if it has waits */
  guint8 n_links, is_of_several;
} Entry;

/* What the last thread of an entry ran, or waited on. */
typedef struct {
  StsTime time;
  StsStackId stack;
  StsStringId function;
  StsResourceId resource;
  gboolean is_running;
  guint32 entry, next;
} Activity;

struct _StsChainTally {
  const StsCapture *capture;
  GArray *entries, *links, *hashes, *activities;
  GArray *costliest; /* for each group, its entry plus one */
  StsIdMap entry_numbers, activity_numbers;
  guint64 n_added;
  gboolean is_brief; /* of an entry's links it has only the last, and no hashes */
};

StsChainTally *sts_chain_tally_new(const StsCapture *capture) {
  StsChainTally *self = g_new(StsChainTally, 1);

  *self = (StsChainTally){capture,
                          g_array_new(FALSE, FALSE, sizeof(Entry)),
                          g_array_new(FALSE, FALSE, sizeof(StsLink)),
                          g_array_new(FALSE, FALSE, sizeof(guint64)),
                          g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Activity)), 1),
                          g_array_new(FALSE, TRUE, sizeof(guint32))};
  return self;
}

StsChainTally *sts_chain_tally_new_brief(const StsCapture *capture) {
  StsChainTally *self = sts_chain_tally_new(capture);

  self->is_brief = TRUE;
  return self;
}

void sts_chain_tally_free(StsChainTally *self) {
  g_array_unref(self->entries);
  g_array_unref(self->links);
  g_array_unref(self->hashes);
  g_array_unref(self->activities);
  g_array_unref(self->costliest);
  sts_id_map_clear(&self->entry_numbers);
  sts_id_map_clear(&self->activity_numbers);
  g_free(self);
}

/* Within an StsChainFunc. Returns how many there are, with @last. */
static guint copy_links(const StsChain *chain, const StsLink *last, StsLink *links) {
  guint n_waits = sts_chain_count_waits(chain), n_kept = MIN(n_waits, STS_MAX_LINKS - 1);

  for (guint i = 0; i < n_kept; i++)
    links[i] = *sts_chain_get_wait(chain, i < STS_MAX_LINKS / 2 ? i : i + n_waits - n_kept);
  links[n_kept] = *last;
  return n_kept + 1;
}

static StsLink *get_links(const StsChainTally *self, const Entry *entry) {
  return &g_array_index(self->links, StsLink, entry->first_link);
}

static inline void keep_links(StsChainTally *self, Entry *entry, StsChain *chain, const StsChainEnd *end) {
  StsLink *links = get_links(self, entry);

  entry->longest = end->range;
  if (self->is_brief) {
    entry->walked = entry->n_links > 1 ? sts_chain_get_walked(chain) : STS_NO_THREAD;
    *links = end->link;
    return;
  }
  copy_links(chain, &end->link, links);
  for (guint i = 0; i < entry->n_links; i++)
    g_array_index(self->hashes, guint64, entry->first_link + i) = sts_chain_hash_link(chain, &links[i]);
}

static Entry *get_entry(const StsChainTally *self, guint32 number) {
  return &g_array_index(self->entries, Entry, number);
}

static inline guint64 get_activity_key(const Activity *activity) {
  return !activity->is_running             ? sts_id_pair(2 * activity->entry, activity->resource)
         : activity->stack != STS_NO_STACK ? sts_id_pair(2 * activity->entry, activity->stack)
                                           : sts_id_pair(2 * activity->entry + 1, activity->function);
}

/* Most entries have only one, so the newest is not in the map. */
static inline void add_activity(StsChainTally *self, Activity more) {
  Activity *all = (Activity *)self->activities->data;
  guint32 *newest = &get_entry(self, more.entry)->activities, row = *newest;
  guint64 key = get_activity_key(&more);

  if (row == 0 || get_activity_key(&all[row]) != key)
    row = all[row].next != 0 ? sts_id_map_get(&self->activity_numbers, key) : STS_NO_ID;
  if (row != STS_NO_ID) {
    all[row].time = sts_add_saturating(all[row].time, more.time);
    return;
  }
  if (*newest != 0)
    sts_id_map_set(&self->activity_numbers, get_activity_key(&all[*newest]), *newest);
  more.next = *newest;
  *newest = self->activities->len;
  g_array_append_val(self->activities, more);
}

/* With its length in the key, a collision cannot put a chain where it does not fit. */
static inline guint64 get_entry_key(guint32 group, guint64 hash, guint n_links) {
  return sts_hash_mix(hash + sts_hash_mix(group)) / 16 * 16 + n_links;
}

static inline guint32 find_entry(StsChainTally *self, guint32 group, guint64 hash, guint n_links) {
  guint32 number = sts_id_map_number(&self->entry_numbers, get_entry_key(group, hash, n_links));

  if (G_UNLIKELY(number == self->entries->len)) {
    g_array_append_vals(
        self->entries,
        &(Entry){.hash = hash, .group = group, .first_link = self->links->len, .n_links = n_links}, 1);
    g_array_set_size(self->links, self->links->len + (self->is_brief ? 1 : n_links));
    if (!self->is_brief)
      g_array_set_size(self->hashes, self->links->len);
  }
  return number;
}

static inline void add_time(StsChainTally *self, guint32 number, guint32 group, StsTime time,
                            guint64 updated) {
  Entry *entry = get_entry(self, number);

  entry->time = sts_add_saturating(entry->time, time);
  entry->updated = updated;
  if (group >= self->costliest->len)
    g_array_set_size(self->costliest, group + 1);
  guint32 *costliest = &g_array_index(self->costliest, guint32, group);
  const Entry *rival = *costliest > 0 ? get_entry(self, *costliest - 1) : NULL;
  if (!rival || entry->time > rival->time || (entry->time == rival->time && entry->updated < rival->updated))
    *costliest = number + 1;
}

static inline void note_victim(const StsChainTally *self, Entry *entry, const StsLink *first) {
  entry->is_of_several |= entry->time > 0 && first->element.owner != get_links(self, entry)->element.owner;
}

void sts_chain_tally_add_several(StsChainTally *self, guint32 group, StsChain *chain, const StsChainEnd *end,
                                 StsTime total) {
  const StsLink *link = &end->link;
  guint32 number = find_entry(
      self, group, sts_hash_mix(sts_hash_mix(sts_chain_hash_waits(chain)) + sts_chain_hash_link(chain, link)),
      MIN(sts_chain_count_waits(chain) + 1, STS_MAX_LINKS));
  Entry *entry = get_entry(self, number);

  if (!self->is_brief)
    note_victim(self, entry, entry->n_links > 1 ? sts_chain_get_wait(chain, 0) : link);
  if (entry->time == 0 || sts_range_length(end->range) > sts_range_length(entry->longest))
    keep_links(self, entry, chain, end);
  add_time(self, number, group, total, self->n_added++);
  if (link->is_running || link->wait.kind == STS_WAIT_DISK)
    add_activity(
        self, (Activity){total, link->stack, link->function, link->wait.resource, link->is_running, number});
}

void sts_chain_tally_add(StsChainTally *self, guint32 group, StsChain *chain, const StsChainEnd *end) {
  sts_chain_tally_add_several(self, group, chain, end, sts_range_length(end->range));
}

static void take_links(StsChainTally *self, Entry *entry, const StsChainTally *other, const Entry *theirs) {
  entry->longest = theirs->longest;
  entry->walked = theirs->walked;
  memcpy(get_links(self, entry), get_links(other, theirs),
         (self->is_brief ? 1 : entry->n_links) * sizeof(StsLink));
  if (!self->is_brief)
    memcpy(&g_array_index(self->hashes, guint64, entry->first_link),
           &g_array_index(other->hashes, guint64, theirs->first_link), entry->n_links * sizeof(guint64));
}

static inline void fetch_slot(const StsChainTally *self, const Entry *theirs, const guint32 *groups) {
  const StsIdMap *map = &self->entry_numbers;
  guint64 key = get_entry_key(groups[theirs->group], theirs->hash, theirs->n_links);

  if (map->slots)
    __builtin_prefetch(&map->slots[sts_hash_id(key) & (map->n_slots - 1)]);
}

void sts_chain_tally_merge(StsChainTally *self, const StsChainTally *other, const guint32 *groups) {
  enum { AHEAD = 16 }; /* the whole tally is too large for the cache */
  g_autofree guint32 *numbers = g_new(guint32, other->entries->len);

  for (guint32 i = 0; i < other->entries->len; i++) {
    const Entry *theirs = get_entry(other, i);

    if (other->entries->len - i > AHEAD)
      fetch_slot(self, theirs + AHEAD, groups);
    numbers[i] = find_entry(self, groups[theirs->group], theirs->hash, theirs->n_links);
  }
  for (guint32 i = 0; i < other->entries->len; i++) {
    const Entry *theirs = get_entry(other, i);
    Entry *entry = get_entry(self, numbers[i]);

    if (other->entries->len - i > AHEAD)
      __builtin_prefetch(get_entry(self, numbers[i + AHEAD]));
    if (!self->is_brief)
      note_victim(self, entry, get_links(other, theirs));
    entry->is_of_several |= theirs->is_of_several;
    if (entry->time == 0 || sts_range_length(theirs->longest) > sts_range_length(entry->longest))
      take_links(self, entry, other, theirs);
    add_time(self, numbers[i], groups[theirs->group], theirs->time, self->n_added + theirs->updated);
  }
  self->n_added += other->n_added;
  for (guint32 row = 1; row < other->activities->len; row++) {
    Activity activity = g_array_index(other->activities, Activity, row);
    activity.entry = numbers[activity.entry];
    add_activity(self, activity);
  }
}

static const Activity *get_activity(const StsChainTally *self, guint32 row) {
  return row == 0 ? NULL : &g_array_index(self->activities, Activity, row);
}

static StsStringId get_name(const StsStacks *stacks, StsStackId node) {
  const StsFrame *frame = sts_stacks_top(stacks, node);

  if (frame->unnamed || frame->origin == STS_FRAME_KERNEL)
    return STS_NO_STRING;
  /* The C library can be where the time is, but a wrapper in the program never names it. */
  return frame->own_name != STS_NO_STRING || frame->origin == STS_FRAME_PROGRAM ? frame->own_name
                                                                                : frame->function;
}

/* A native library can be where the time is. A runtime is not: neither an interpreter with its scripts'
 * libraries, nor one that is linked into the program. */
static StsStackId skip_runtime(const StsCapture *capture, StsStackId stack) {
  const StsStacks *stacks = &capture->stacks;
  StsStackId script = STS_NO_STACK;
  StsStringId inner_module = STS_NO_STRING;

  for (StsStackId node = stack; node != STS_NO_STACK; node = stacks->parent[node]) {
    const StsFrame *frame = sts_stacks_top(stacks, node);
    if (frame->origin == STS_FRAME_PROGRAM && frame->own_name != STS_NO_STRING)
      return sts_frame_is_of_script(frame) || sts_frame_is_of_managed_program(capture, frame) ||
                     frame->module == inner_module
                 ? node
                 : stack;
    if (script == STS_NO_STACK && sts_frame_is_of_script(frame) && frame->own_name != STS_NO_STRING)
      script = node;
    if (frame->origin == STS_FRAME_LIBRARY)
      inner_module = frame->module;
  }
  return script != STS_NO_STACK ? script : stack;
}

static StsStackId step_outward(const StsCapture *capture, StsStackId node) {
  const StsStacks *stacks = &capture->stacks;
  const StsFrame *frame = sts_stacks_top(stacks, node);

  return frame->origin == STS_FRAME_PROGRAM && frame->own_name != STS_NO_STRING
             ? skip_runtime(capture, stacks->parent[node])
             : stacks->parent[node];
}

typedef struct {
  StsTime time;
  const Activity *last; /* so that a function that calls itself counts once */
} Share;

/* The deepest named frame that holds most of the samples. Returns whether there is one. */
static gboolean find_hot_frame(const StsChainTally *self, const Entry *entry, StsLink *link) {
  const StsStacks *stacks = &self->capture->stacks;
  g_autoptr(GArray) shares = g_array_new(FALSE, TRUE, sizeof(Share));
  g_auto(StsIdMap) numbers = {0};
  StsTime sampled = 0, least = G_MAXINT64, heaviest = 0;

  for (const Activity *each = get_activity(self, entry->activities); each;
       each = get_activity(self, each->next)) {
    sampled = sts_add_saturating(sampled, each->stack != STS_NO_STACK ? each->time : 0);
    for (StsStackId node = each->stack; node != STS_NO_STACK; node = stacks->parent[node]) {
      guint32 number = sts_id_map_number(&numbers, get_name(stacks, node));
      Share *share = &g_array_index(g_array_set_size(shares, numbers.n_used), Share, number);
      *share = (Share){sts_add_saturating(share->time, share->last != each ? each->time : 0), each};
    }
  }
  for (const Activity *each = get_activity(self, entry->activities); each;
       each = get_activity(self, each->next)) {
    gboolean has_passed_own = FALSE;

    for (StsStackId node = skip_runtime(self->capture, each->stack); node != STS_NO_STACK;
         node = step_outward(self->capture, node)) {
      StsStringId name = get_name(stacks, node);
      StsTime time = g_array_index(shares, Share, sts_id_map_get(&numbers, name)).time;

      /* What the C library does around the program's code is only start-up. */
      gboolean is_own = sts_stacks_top(stacks, node)->own_name != STS_NO_STRING;
      has_passed_own |= is_own;
      if (name == STS_NO_STRING || time <= sampled / 2 || (has_passed_own && !is_own))
        continue;
      /* A stack that could not be unwound tells least. */
      StsTime weight = stacks->parent[node] != STS_NO_STACK ? each->time : 1;
      if (time < least || (time == least && weight > heaviest)) {
        least = time;
        heaviest = weight;
        link->function = name;
        link->stack = node;
      }
      break;
    }
  }
  return heaviest > 0;
}

static void name_activity(const StsChainTally *self, const Entry *entry, StsLink *link) {
  StsTime longest = 0;

  if (find_hot_frame(self, entry, link))
    return;
  for (const Activity *each = get_activity(self, entry->activities); each;
       each = get_activity(self, each->next)) {
    if (each->function != STS_NO_STRING && each->time > longest) {
      longest = each->time;
      link->function = each->function;
      link->stack = each->stack;
    }
  }
}

static void name_file(const StsChainTally *self, const Entry *entry, StsLink *link) {
  StsTime longest = 0;

  for (const Activity *each = get_activity(self, entry->activities); each;
       each = get_activity(self, each->next)) {
    if (each->time > longest &&
        (each->resource != STS_NO_RESOURCE || link->wait.resource == STS_NO_RESOURCE)) {
      longest = each->time;
      link->wait.resource = each->resource;
    }
  }
  link->has_others = longest < entry->time / 10 * 9;
}

typedef struct {
  StsChain *chain;
  const StsLink *last;
  StsLinks *found;
} Retrace;

static void on_retraced_end(const StsChainEnd *end, gpointer data) {
  Retrace *self = data;

  self->found->n_links = copy_links(self->chain, self->last, self->found->links);
}

/* The waits at an instant do not depend on where the walk began. */
static void retrace(const StsChainTally *self, const Entry *entry, StsLinks *found) {
  StsStepBudget budget = sts_step_budget_begin(NULL, 0);
  g_autoptr(StsChain) chain = sts_chain_new(self->capture, &budget);

  sts_chain_walk(chain, entry->walked, (StsRange){entry->longest.start, entry->longest.start + 1},
                 on_retraced_end, &(Retrace){chain, get_links(self, entry), found});
}

StsLinks *sts_chain_tally_get_costliest(const StsChainTally *self, guint32 group) {
  guint32 number = group < self->costliest->len ? g_array_index(self->costliest, guint32, group) : 0;

  if (number == 0)
    return NULL;
  const Entry *entry = &g_array_index(self->entries, Entry, number - 1);
  StsLinks *chain =
      g_malloc0(sizeof *chain + (self->is_brief ? STS_MAX_LINKS : entry->n_links) * sizeof(StsLink));

  chain->time = entry->time;
  chain->n_links = entry->n_links;
  if (self->is_brief && entry->n_links > 1)
    retrace(self, entry, chain);
  else
    memcpy(chain->links, get_links(self, entry), entry->n_links * sizeof(StsLink));
  StsLink *last = &chain->links[chain->n_links - 1];
  /* It is not worth looking up for each wait for a core. */
  if (!last->is_running && last->function == STS_NO_STRING)
    last->function = sts_stacks_find_own_function(&self->capture->stacks, last->stack);
  if (last->is_running)
    name_activity(self, entry, last);
  else if (last->wait.kind == STS_WAIT_DISK)
    name_file(self, entry, last);
  else if (last->wait.kind == STS_WAIT_CORE && last->core_holder == STS_NO_THREAD &&
           last->element.kind == STS_ELEMENT_STALL)
    last->core_holder =
        sts_holders_find_longest(sts_holders_begin(self->capture, last->element, entry->longest));
  return chain;
}

guint32 sts_chain_tally_count(const StsChainTally *self) {
  return self->entries->len;
}

StsTalliedChain sts_chain_tally_get(const StsChainTally *self, guint32 index) {
  const Entry *entry = &g_array_index(self->entries, Entry, index);

  return (StsTalliedChain){entry->time, get_links(self, entry),
                           &g_array_index(self->hashes, guint64, entry->first_link), entry->n_links,
                           entry->is_of_several};
}
