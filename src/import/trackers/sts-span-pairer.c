#include "sts-span-pairer.h"

#include "sts-key-map.h"

/* How far below the innermost span a named end looks for its begin. */
enum { MAX_SEARCH_DEPTH = 256 };

/* Spans are linked by their places in one array, whose first is not used. */
enum { NO_SPAN = 0 };

typedef struct {
  StsItems *items;
  StsTime thread_time; /* at its begin; negative if unknown */
  guint32 row, outer;
} Span;

struct _StsSpanPairer {
  StsCapture *capture;
  GArray *spans;
  guint32 unused; /* a list of places to fill again */
  StsKeyMap async_stacks;
};

StsSpanPairer *sts_span_pairer_new(StsCapture *capture) {
  StsSpanPairer *self = g_new0(StsSpanPairer, 1);

  self->capture = capture;
  self->spans = g_array_set_size(sts_states_new(sizeof(Span)), 1);
  return self;
}

void sts_span_pairer_free(StsSpanPairer *self) {
  g_array_unref(self->spans);
  sts_key_map_clear(&self->async_stacks);
  g_free(self);
}

static inline Span *span_at(StsSpanPairer *self, guint32 place) {
  return &g_array_index(self->spans, Span, place);
}

/* Moves the first span of one list to the front of another. */
static inline Span *move_span(StsSpanPairer *self, guint32 *from, guint32 *to) {
  guint32 place = *from;
  Span *span = span_at(self, place);

  *from = span->outer;
  span->outer = *to;
  *to = place;
  return span;
}

void sts_span_pairer_begin(StsSpanPairer *self, StsSpanStack *stack, StsItems *items, guint32 row) {
  if (G_UNLIKELY(self->unused == NO_SPAN))
    self->unused = g_array_set_size(self->spans, self->spans->len + 1)->len - 1;
  Span *span = move_span(self, &self->unused, &stack->open);

  *span = (Span){items, -1, row, span->outer};
  if (items->flags[row] & STS_ITEM_HAS_THREAD_TIME) {
    span->thread_time = (StsTime)sts_items_thread_time(items, row);
    items->flags[row] &= ~STS_ITEM_HAS_THREAD_TIME;
    sts_items_set_thread_time(items, row, 0);
  }
}

static void add_arguments(StsArguments *packed, StsItems *items, guint32 row, StsArgumentsId arguments) {
  sts_arguments_add_list(packed, STS_SPARSE_GET(items, arguments, row));
  sts_arguments_add_list(packed, arguments);
  StsArgumentsId both = sts_arguments_end_list(packed);
  STS_SPARSE_SET(items, arguments, row, both);
}

static inline void close_span(StsSpanPairer *self, const Span *span, const StsSpanEnd *end) {
  StsItems *items = span->items;

  items->end[span->row] = end->time;
  items->flags[span->row] &= ~(STS_ITEM_OPEN | STS_ITEM_HAS_THREAD_TIME);
  if (span->thread_time >= 0 && end->thread_time >= span->thread_time) {
    items->flags[span->row] |= STS_ITEM_HAS_THREAD_TIME;
    sts_items_set_thread_time(items, span->row, end->thread_time - span->thread_time);
  }
  if (end->arguments != STS_NO_ARGUMENTS && end->arguments != STS_SPARSE_GET(items, arguments, span->row))
    add_arguments(&self->capture->arguments, items, span->row, end->arguments);
}

static void cut_span(const Span *span, StsTime time) {
  span->items->end[span->row] = MAX(time, span->items->start[span->row]);
}

/* The link to the first span in a list that @name can end, or NULL. */
static inline guint32 *find_span(StsSpanPairer *self, guint32 *link, StsStringId name) {
  for (guint depth = 0; *link != NO_SPAN && depth < MAX_SEARCH_DEPTH; depth++) {
    Span *span = span_at(self, *link);
    if (name == STS_NO_STRING || name == span->items->name[span->row])
      return link;
    link = &span->outer;
  }
  return NULL;
}

static void forget_guesses(StsSpanPairer *self, StsSpanStack *stack) {
  while (stack->guessed != NO_SPAN)
    move_span(self, &stack->guessed, &self->unused);
}

/* No open span has the end's name. Either spans overlapped, or a begin was lost, or the writer gives its ends
 * names of their own. */
static gboolean end_stranger(StsSpanPairer *self, StsSpanStack *stack, const StsSpanEnd *end) {
  guint32 *link = end->name != STS_NO_STRING ? find_span(self, &stack->guessed, end->name) : NULL;

  if (link) {
    const Span *span = move_span(self, link, &self->unused);
    gboolean was_open = (span->items->flags[span->row] & STS_ITEM_OPEN) != 0;
    close_span(self, span, end);
    return was_open;
  }
  if (stack->open == NO_SPAN)
    return FALSE;
  forget_guesses(self, stack);
  close_span(self, move_span(self, &stack->open, &stack->guessed), end);
  return TRUE;
}

gboolean sts_span_pairer_end(StsSpanPairer *self, StsSpanStack *stack, const StsSpanEnd *end) {
  const guint32 *link = find_span(self, &stack->open, end->name);

  if (G_UNLIKELY(!link))
    return end_stranger(self, stack, end);
  if (G_UNLIKELY(link != &stack->open)) {
    forget_guesses(self, stack);
    for (guint32 named = *link; stack->open != named;)
      cut_span(move_span(self, &stack->open, &stack->guessed), end->time);
  }
  close_span(self, move_span(self, &stack->open, &self->unused), end);
  return TRUE;
}

void sts_span_pairer_abandon(StsSpanPairer *self, StsSpanStack *stack, StsTime time) {
  forget_guesses(self, stack);
  while (stack->open != NO_SPAN)
    cut_span(move_span(self, &stack->open, &self->unused), time);
}

static StsSpanStack *stack_in(StsKeySlot *slot) {
  G_STATIC_ASSERT(sizeof(StsSpanStack) <= sizeof slot->values);
  return (StsSpanStack *)slot->values;
}

void sts_span_pairer_begin_async(StsSpanPairer *self, StsKey id, StsItems *items, guint32 row) {
  sts_span_pairer_begin(self, stack_in(sts_key_map_ensure(&self->async_stacks, id)), items, row);
}

static gboolean end_overlapping(StsSpanPairer *self, StsSpanStack *stack, const StsSpanEnd *end) {
  guint32 *link = find_span(self, &stack->open, end->name);

  if (link)
    close_span(self, move_span(self, link, &self->unused), end);
  return link != NULL;
}

gboolean sts_span_pairer_end_async(StsSpanPairer *self, StsKey id, gboolean nests, const StsSpanEnd *end) {
  StsKeySlot *slot = sts_key_map_find(&self->async_stacks, id);

  if (!slot)
    return FALSE;
  StsSpanStack *stack = stack_in(slot);
  gboolean is_paired = nests ? sts_span_pairer_end(self, stack, end) : end_overlapping(self, stack, end);
  if (stack->open == NO_SPAN && stack->guessed == NO_SPAN)
    sts_key_map_remove(&self->async_stacks, slot);
  return is_paired;
}

void sts_span_pairer_begin_sole(StsSpanPairer *self, StsKey id, StsItems *items, guint32 row) {
  StsSpanStack *stack = stack_in(sts_key_map_ensure(&self->async_stacks, id));

  sts_span_pairer_abandon(self, stack, STS_TIME_LIMIT);
  sts_span_pairer_begin(self, stack, items, row);
}
