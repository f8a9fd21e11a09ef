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
  guint32 group, first_link, n_links;
  guint32 activities; /* a list through Activity.next; 0 ends it */
  gboolean is_of_several;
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

static void keep_links(StsChainTally *self, Entry *entry, StsChain *chain, const StsChainEnd *end) {
  guint n_left_out = sts_chain_count_waits(chain) + 1 - entry->n_links;

  entry->longest = end->range;
  for (guint i = 0; i < entry->n_links; i++) {
    const StsLink *link = i + 1 == entry->n_links
                              ? &end->link
                              : sts_chain_get_wait(chain, i < STS_MAX_LINKS / 2 ? i : i + n_left_out);
    g_array_index(self->links, StsLink, entry->first_link + i) = *link;
    g_array_index(self->hashes, guint64, entry->first_link + i) = sts_chain_hash_link(chain, link);
  }
}

static Entry *get_entry(const StsChainTally *self, guint32 number) {
  return &g_array_index(self->entries, Entry, number);
}

static inline void add_activity(StsChainTally *self, Activity more) {
  guint64 key = !more.is_running             ? sts_id_pair(2 * more.entry, more.resource)
                : more.stack != STS_NO_STACK ? sts_id_pair(2 * more.entry, more.stack)
                                             : sts_id_pair(2 * more.entry + 1, more.function);
  guint32 row = sts_id_map_number(&self->activity_numbers, key) + 1;

  if (row == self->activities->len) {
    more.next = get_entry(self, more.entry)->activities;
    get_entry(self, more.entry)->activities = row;
    g_array_append_val(self->activities, more);
    return;
  }
  Activity *activity = &g_array_index(self->activities, Activity, row);
  activity->time = sts_add_saturating(activity->time, more.time);
}

static inline guint32 find_entry(StsChainTally *self, guint32 group, guint64 hash, guint n_links) {
  /* With its length in the key, a collision cannot put a chain where it does not fit. */
  guint32 number =
      sts_id_map_number(&self->entry_numbers, sts_hash_mix(hash + sts_hash_mix(group)) / 16 * 16 + n_links);

  if (G_UNLIKELY(number == self->entries->len)) {
    g_array_append_vals(
        self->entries,
        &(Entry){.hash = hash, .group = group, .first_link = self->links->len, .n_links = n_links}, 1);
    g_array_set_size(self->links, self->links->len + n_links);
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
  entry->is_of_several |=
      entry->time > 0 &&
      first->element.owner != g_array_index(self->links, StsLink, entry->first_link).element.owner;
}

void sts_chain_tally_add_several(StsChainTally *self, guint32 group, StsChain *chain, const StsChainEnd *end,
                                 StsTime total) {
  const StsLink *link = &end->link;
  guint32 number = find_entry(
      self, group, sts_hash_mix(sts_hash_mix(sts_chain_hash_waits(chain)) + sts_chain_hash_link(chain, link)),
      MIN(sts_chain_count_waits(chain) + 1, STS_MAX_LINKS));
  Entry *entry = get_entry(self, number);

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

void sts_chain_tally_merge(StsChainTally *self, const StsChainTally *other, const guint32 *groups) {
  g_autofree guint32 *numbers = g_new(guint32, other->entries->len);

  for (guint32 i = 0; i < other->entries->len; i++) {
    const Entry *theirs = get_entry(other, i);
    numbers[i] = find_entry(self, groups[theirs->group], theirs->hash, theirs->n_links);
    Entry *entry = get_entry(self, numbers[i]);

    note_victim(self, entry, &g_array_index(other->links, StsLink, theirs->first_link));
    entry->is_of_several |= theirs->is_of_several;
    if (entry->time == 0 || sts_range_length(theirs->longest) > sts_range_length(entry->longest)) {
      StsTalliedChain chain = sts_chain_tally_get(other, i);
      entry->longest = theirs->longest;
      memcpy(&g_array_index(self->links, StsLink, entry->first_link), chain.links,
             chain.n_links * sizeof(StsLink));
      memcpy(&g_array_index(self->hashes, guint64, entry->first_link), chain.hashes,
             chain.n_links * sizeof(guint64));
    }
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

StsLinks *sts_chain_tally_get_costliest(const StsChainTally *self, guint32 group) {
  guint32 number = group < self->costliest->len ? g_array_index(self->costliest, guint32, group) : 0;

  if (number == 0)
    return NULL;
  const Entry *entry = &g_array_index(self->entries, Entry, number - 1);
  StsLinks *chain = g_malloc(sizeof *chain + entry->n_links * sizeof(StsLink));
  StsLink *last = &chain->links[entry->n_links - 1];

  chain->time = entry->time;
  chain->n_links = entry->n_links;
  memcpy(chain->links, &g_array_index(self->links, StsLink, entry->first_link),
         entry->n_links * sizeof(StsLink));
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

  return (StsTalliedChain){entry->time, &g_array_index(self->links, StsLink, entry->first_link),
                           &g_array_index(self->hashes, guint64, entry->first_link), entry->n_links,
                           entry->is_of_several};
}
