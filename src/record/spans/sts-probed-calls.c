#include "sts-probed-calls.h"

enum { MAX_DEPTH = 4096, RETURN_ADDRESS_SIZE = 8 };

/* A thread's, or a goroutine's. */
typedef struct {
  guint64 owner;
  gint32 pid;
  GArray *calls; /* oldest first */
} Stack;

struct _StsProbedCalls {
  GHashTable *stacks; /* those with calls */
  StsProbedCallFunc ended;
  StsReturnFunc watch_return;
  gpointer data;
};

static guint hash_stack(gconstpointer stack) {
  return g_int64_hash(&((const Stack *)stack)->owner);
}

static gboolean is_same_stack(gconstpointer left, gconstpointer right) {
  const Stack *a = left, *b = right;

  return a->owner == b->owner && a->pid == b->pid;
}

static void stack_free(gpointer stack) {
  g_array_unref(((Stack *)stack)->calls);
  g_free(stack);
}

StsProbedCalls *sts_probed_calls_new(StsProbedCallFunc ended, StsReturnFunc watch_return, gpointer data) {
  StsProbedCalls *self = g_new(StsProbedCalls, 1);

  *self = (StsProbedCalls){g_hash_table_new_full(hash_stack, is_same_stack, stack_free, NULL), ended,
                           watch_return, data};
  return self;
}

void sts_probed_calls_free(StsProbedCalls *self) {
  g_hash_table_unref(self->stacks);
  g_free(self);
}

static StsProbedCall *call_at(const Stack *stack, guint index) {
  return &g_array_index(stack->calls, StsProbedCall, index);
}

/* For a call whose end was not seen. */
static void drop(StsProbedCalls *self, Stack *stack, guint index) {
  const StsProbedCall *call = call_at(stack, index);

  if (call->left_at != 0) {
    call->plan->n_cut++;
    self->ended(call, &(StsRecord){.time = call->left_at}, STS_CALL_LEFT, self->data);
  } else {
    call->plan->n_unended++;
  }
  g_array_remove_index(stack->calls, index);
}

static void finish(StsProbedCalls *self, Stack *stack, guint index, const StsRecord *end,
                   StsCallEnding ending) {
  const StsProbedCall *call = call_at(stack, index);

  if ((call->is_doubted || call->left_at != 0) && ending != STS_CALL_RETURNED) {
    drop(self, stack, index);
    return;
  }
  self->ended(call, end, ending, self->data);
  g_array_remove_index(stack->calls, index);
}

static gboolean find_call(const Stack *stack, const StsPlan *plan, guint64 sp, guint *index) {
  for (*index = stack->calls->len; (*index)-- > 0;)
    if (call_at(stack, *index)->plan == plan &&
        (plan->kind == STS_PLAN_USDT || call_at(stack, *index)->sp == sp))
      return TRUE;
  return FALSE;
}

/* The function that fires a USDT probe may return before the other end is fired. */
static void doubt_below(Stack *stack, guint64 sp) {
  for (guint i = stack->calls->len; i-- > 0 && call_at(stack, i)->sp < sp;)
    call_at(stack, i)->is_doubted |= call_at(stack, i)->plan->kind != STS_PLAN_USDT;
}

static void unwind(StsProbedCalls *self, Stack *stack, const StsHitRecord *hit, guint64 last_sp) {
  while (stack->calls->len > 0 && call_at(stack, stack->calls->len - 1)->sp <= last_sp)
    finish(self, stack, stack->calls->len - 1, &hit->head, STS_CALL_LEFT);
}

static gboolean enter(StsProbedCalls *self, Stack *stack, StsPlan *plan, const StsHitRecord *hit) {
  StsProbedCall call = {plan, hit->head.tid, hit->head.pid, hit->head.time, hit->sp, hit->caller};
  guint index;

  if (plan->kind == STS_PLAN_USDT) {
    call.sp -= RETURN_ADDRESS_SIZE; /* as if it were called from there */
  } else if (find_call(stack, plan, hit->sp, &index)) {
    if (call_at(stack, index)->repeats) {
      call_at(stack, index)->repeats = FALSE;
      return FALSE;
    }
    drop(self, stack, index);
  }
  doubt_below(stack, call.sp);
  if (stack->calls->len == MAX_DEPTH)
    drop(self, stack, 0);
  g_array_append_val(stack->calls, call);
  return TRUE;
}

static gboolean is_caller_probed(const StsPlan *plan, const StsHitRecord *hit) {
  const StsSite *sites = (const StsSite *)plan->sites->data;
  guint64 offset = sites[STS_COOKIE_SITE(hit->cookie)].offset + (hit->caller - hit->ip);

  for (guint i = 0; i < plan->sites->len; i++)
    if (sites[i].offset == offset && sites[i].roles & STS_SITE_AFTER_CALL)
      return TRUE;
  return FALSE;
}

/* Code that the function shares with others is also hit outside its calls. */
static void leave(StsProbedCalls *self, Stack *stack, StsPlan *plan, const StsHitRecord *hit, guint32 roles) {
  guint index;

  if (!find_call(stack, plan, hit->sp, &index) ||
      (plan->kind != STS_PLAN_USDT && call_at(stack, index)->caller != hit->caller))
    return;
  if (roles & STS_SITE_REPEATS) {
    call_at(stack, index)->repeats = TRUE;
  } else if (roles & STS_SITE_RETURNS) {
    finish(self, stack, index, &hit->head, STS_CALL_RETURNED);
    doubt_below(stack, hit->sp);
  } else if (!is_caller_probed(plan, hit) && !self->watch_return(call_at(stack, index), self->data)) {
    call_at(stack, index)->left_at = hit->head.time;
  }
}

gboolean sts_probed_calls_add_hit(StsProbedCalls *self, StsPlan *plan, const StsHitRecord *hit) {
  guint32 roles = STS_COOKIE_ROLES(hit->cookie);
  Stack key = {roles & STS_SITE_IN_GO ? hit->value : (guint64)hit->head.tid, hit->head.pid};
  Stack *stack = g_hash_table_lookup(self->stacks, &key);
  guint index;

  if (!stack) {
    key.calls = g_array_new(FALSE, FALSE, sizeof(StsProbedCall));
    stack = g_memdup2(&key, sizeof key);
    g_hash_table_add(self->stacks, stack);
  }
  if (roles & STS_SITE_AFTER_CALL && find_call(stack, plan, hit->sp - RETURN_ADDRESS_SIZE, &index) &&
      call_at(stack, index)->caller == hit->ip)
    finish(self, stack, index, &hit->head, STS_CALL_RETURNED);
  /* The catching function calls the probed one just as it called the one that threw. */
  if (roles & (STS_SITE_CATCHES | STS_SITE_LONG_JUMPS))
    unwind(self, stack, hit, hit->sp - (roles & STS_SITE_LONG_JUMPS ? RETURN_ADDRESS_SIZE : 0));
  gboolean begins = roles & STS_SITE_ENTERS && enter(self, stack, plan, hit);
  if (roles & (STS_SITE_RETURNS | STS_SITE_JUMPS_AWAY | STS_SITE_REPEATS))
    leave(self, stack, plan, hit, roles);
  if (stack->calls->len == 0)
    g_hash_table_remove(self->stacks, stack);
  return begins;
}

void sts_probed_calls_end(StsProbedCalls *self, gint32 tid, gint32 pid, const StsRecord *end,
                          StsCallEnding ending) {
  GHashTableIter iterator;
  gpointer value;

  g_hash_table_iter_init(&iterator, self->stacks);
  while (g_hash_table_iter_next(&iterator, &value, NULL)) {
    Stack *stack = value;
    if ((pid != 0 && stack->pid != pid) || (tid != 0 && stack->owner != (guint64)tid))
      continue;
    while (stack->calls->len > 0)
      finish(self, stack, stack->calls->len - 1, end, ending);
    g_hash_table_iter_remove(&iterator);
  }
}

static gboolean drop_all(gpointer data, gpointer value, gpointer self) {
  Stack *stack = data;

  while (stack->calls->len > 0)
    drop(self, stack, stack->calls->len - 1);
  return TRUE;
}

void sts_probed_calls_forget(StsProbedCalls *self) {
  g_hash_table_foreach_remove(self->stacks, drop_all, self);
}

gboolean sts_probed_calls_is_in(StsProbedCalls *self, gint32 tid, gint32 pid, StsPlanKind kind) {
  const Stack *stack = g_hash_table_lookup(self->stacks, &(Stack){tid, pid});
  const StsProbedCall *call = stack ? call_at(stack, stack->calls->len - 1) : NULL;

  return call && call->plan->kind == kind && !call->plan->is_dropped;
}

const StsProbedCall *sts_probed_calls_find_oldest(StsProbedCalls *self, const char *name) {
  const StsProbedCall *oldest = NULL;
  GHashTableIter iterator;
  gpointer stack;

  g_hash_table_iter_init(&iterator, self->stacks);
  while (g_hash_table_iter_next(&iterator, &stack, NULL)) {
    for (guint i = 0; i < ((Stack *)stack)->calls->len; i++) {
      const StsProbedCall *call = call_at(stack, i);
      gboolean is_span = call->plan->kind == STS_PLAN_FUNCTION || call->plan->kind == STS_PLAN_USDT;
      if (is_span && !call->is_doubted && call->left_at == 0 && !call->plan->is_dropped &&
          (!oldest || call->start < oldest->start) && g_str_equal(call->plan->name, name))
        oldest = call;
    }
  }
  return oldest;
}
