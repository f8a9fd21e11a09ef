#include "sts-wait-details.h"

#include <glib/gi18n.h>

#include "sts-holds.h"
#include "sts-labels.h"
#include "sts-wait-labels.h"

enum { MAX_HOLDERS = 16 };

/* Takes @first. */
static char *join(char *first, const char *second) {
  g_autofree char *taken = first;

  return g_strconcat(taken, *second ? " · " : "", second, NULL);
}

static char *add_resource(const StsCapture *capture, char *text, StsResourceId resource) {
  g_autofree char *name = sts_name_resource(capture, resource);
  g_autofree char *label = sts_label_text(name);

  return join(text, label);
}

static char *add_time(char *text, StsTime time) {
  g_autofree char *duration = sts_format_duration(time);

  return join(text, duration);
}

static const char *explain_idling(const StsRuns *runs, guint32 row, StsWaitKind kind) {
  if (!sts_wait_kind_can_be_idle(kind))
    return _("No, held up, as in any wait of this kind");
  if (sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS))
    return _("No, held up by the other end");
  if (sts_runs_are_held_up(runs, row, kind))
    return _("No, held up in the middle of a task");
  if (sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES))
    return _("Yes, it waits for a request or an event");
  /* A build tool's loop waits for its children, and is held up by them. */
  if (sts_runs_have_wait_flag(runs, row, STS_WAIT_BETWEEN_TASKS) && kind != STS_WAIT_CHILD)
    return _("Yes, its outermost loop waits here");
  return _("Perhaps; nothing shows a task under way");
}

/* The wait that timed out; the thread can have been preempted since. */
static void link_last_try(const StsCapture *capture, StsElement stall, StsCard *card) {
  const StsThread *thread = sts_capture_thread(capture, stall.owner);

  for (guint32 row = stall.row; row-- > 0 && sts_thread_has_stall(thread, row);) {
    if (thread->runs.state[row] != STS_STATE_RUNNABLE) {
      sts_card_add(card, _("Retry of"), sts_label_time(capture, thread->runs.end[row]),
                   (StsElement){STS_ELEMENT_STALL, stall.owner, row});
      return;
    }
  }
  sts_card_add(card, _("Retry of"), g_strdup(_("Not recorded")), STS_NO_ELEMENT);
}

static StsTime get_middle(const StsHold *hold) {
  return hold->longest.start + sts_range_length(hold->longest) / 2;
}

/* What the holder was doing meanwhile. */
static StsElement find_doing(const StsCapture *capture, const StsHold *hold) {
  const StsThread *holder = sts_is_thread(hold->holder) ? sts_capture_thread(capture, hold->holder) : NULL;
  guint32 row = holder ? sts_thread_find_run(holder, get_middle(hold)) : STS_NO_ROW;

  if (row != STS_NO_ROW && get_middle(hold) < holder->runs.end[row])
    return (StsElement){STS_ELEMENT_RUN, hold->holder, row};
  if (row != STS_NO_ROW && get_middle(hold) < sts_thread_stall(holder, row).end)
    return (StsElement){STS_ELEMENT_STALL, hold->holder, row};
  return sts_element_for_thread(hold->holder);
}

static StsStackId find_stack(const StsCapture *capture, StsElement doing, StsTime time) {
  if (doing.kind == STS_ELEMENT_STALL)
    return STS_SPARSE_GET(&sts_capture_thread(capture, doing.owner)->runs, stack, doing.row);
  StsElement sample =
      doing.kind == STS_ELEMENT_RUN ? sts_element_nearest_sample(capture, doing, time) : STS_NO_ELEMENT;
  return sample.kind == STS_ELEMENT_SAMPLE ? capture->samples.stack[sample.row] : STS_NO_STACK;
}

static char *label_holder(const StsCapture *capture, const StsHold *hold) {
  return sts_label_guess(sts_label_thread(capture, hold->holder), hold->is_inferred);
}

static char *label_hold(const StsCapture *capture, const StsHold *hold) {
  return add_time(label_holder(capture, hold), hold->time);
}

/* All but the first, and the time that has none. */
static void describe_other_holders(const StsCapture *capture, const GArray *holds, StsTime rest,
                                   GArray *cards) {
  StsCard *card =
      sts_cards_add(cards, _("Rest of the Wait"), sts_format_duration(rest), STS_NO_ELEMENT, TRUE);

  for (guint i = 1; i < MIN(holds->len, MAX_HOLDERS); i++) {
    const StsHold *hold = &g_array_index(holds, StsHold, i);
    g_autofree char *time = sts_format_duration(hold->time);

    sts_card_add(card, time, label_holder(capture, hold), find_doing(capture, hold));
    rest -= hold->time;
  }
  if (rest > 0) {
    g_autofree char *time = sts_format_duration(rest);
    sts_card_add(card, time, g_strdup(holds->len > MAX_HOLDERS ? _("Not shown") : _("Unknown")),
                 STS_NO_ELEMENT);
  }
}

static void describe_holders(const StsCapture *capture, StsElement stall, gboolean is_lock, GArray *cards) {
  StsRange waiting = sts_thread_waiting(sts_capture_thread(capture, stall.owner), stall.row);
  g_autoptr(GArray) holds = sts_thread_list_holds(sts_capture_thread(capture, stall.owner), waiting);
  const char *title = is_lock ? _("Held by") : _("Waits for");

  if (holds->len == 0) {
    if (is_lock)
      sts_card_add(&g_array_index(cards, StsCard, cards->len - 1), title, g_strdup(_("Not recorded")),
                   STS_NO_ELEMENT);
    return;
  }
  const StsHold *longest = &g_array_index(holds, StsHold, 0);
  StsElement doing = find_doing(capture, longest);
  sts_cards_add(cards, title, label_hold(capture, longest), doing, TRUE)->stack =
      find_stack(capture, doing, get_middle(longest));
  if (longest->time < sts_range_length(waiting))
    describe_other_holders(capture, holds, sts_range_length(waiting) - longest->time, cards);
}

void sts_describe_wait(const StsCapture *capture, StsElement stall, GArray *cards) {
  const StsRuns *runs = &sts_capture_thread(capture, stall.owner)->runs;
  StsWait wait = sts_runs_get_wait(capture, runs, stall.row);
  StsCard *card = &g_array_index(cards, StsCard, cards->len - 1);

  sts_card_add(card, _("Waits on"),
               add_resource(capture, g_strdup(sts_term_label(&sts_wait_kinds[wait.kind])), wait.resource),
               STS_NO_ELEMENT);
  sts_card_add(card, _("Idling"), g_strdup(explain_idling(runs, stall.row, wait.kind)), STS_NO_ELEMENT);
  if (sts_runs_have_wait_flag(runs, stall.row, STS_WAIT_RETRY))
    link_last_try(capture, stall, card);
  describe_holders(capture, stall, sts_wait_kind_is_lock(wait.kind), cards);
}

void sts_describe_busy_waits(const StsCapture *capture, StsElement run, StsCard *card) {
  const StsThread *thread = sts_capture_thread(capture, run.owner);
  g_autoptr(GArray) holds = sts_thread_list_holds(thread, sts_thread_run(thread, run.row));

  for (guint i = 0; i < MIN(holds->len, MAX_HOLDERS); i++) {
    const StsHold *hold = &g_array_index(holds, StsHold, i);
    StsWaitKind kind = sts_capture_resource(capture, hold->resource)->kind;

    if (hold->holder == STS_INTERRUPT) {
      sts_card_add(card, _("Lost to interrupts"),
                   add_resource(capture, sts_format_duration(hold->time), hold->resource), STS_NO_ELEMENT);
      continue;
    }
    sts_card_add(card, _("Spins on"),
                 add_resource(capture, g_strdup(sts_term_label(&sts_wait_kinds[kind])), hold->resource),
                 STS_NO_ELEMENT);
    sts_card_add(card, _("Waits for"), label_hold(capture, hold), find_doing(capture, hold));
  }
}
