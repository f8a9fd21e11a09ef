#include "sts-labels.h"

#include <glib/gi18n.h>

/* Control characters, line breaks, the marks that reorder the text around them, and Unicode's
 * noncharacters, at which cairo stops drawing a PDF. */
static gboolean needs_spelling(gunichar c) {
  return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
         (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffe) == 0xfffe;
}

char *sts_label_text(const char *text) {
  GString *label = g_string_sized_new(strlen(text));

  for (const char *at = text; *at; at = g_utf8_next_char(at)) {
    gunichar c = g_utf8_get_char(at);
    if (needs_spelling(c))
      g_string_append_printf(label, c > 0xff ? "\\u%04x" : "\\x%02x", c);
    else
      g_string_append_unichar(label, c);
  }
  return g_string_free(label, FALSE);
}

static char *label_with_id(const char *name, gint32 id) {
  g_autofree char *label = sts_label_text(*name ? name : _("Unnamed"));

  return id < 0 ? g_steal_pointer(&label) : g_strdup_printf("%s (%d)", label, id);
}

char *sts_label_thread(const StsCapture *capture, StsThreadId id) {
  if (id == STS_IDLE)
    return g_strdup(_("Idle"));
  if (id == STS_INTERRUPT)
    return g_strdup(_("Interrupt"));
  if (id == STS_NO_THREAD)
    return g_strdup(_("Unknown"));
  const StsThread *thread = sts_capture_thread(capture, id);
  return label_with_id(thread->channel.name, thread->tid);
}

char *sts_label_guess(char *label, gboolean is_inferred) {
  if (!is_inferred)
    return label;
  g_autofree char *plain = label;
  return g_strdup_printf(_("Probably: %s"), plain);
}

char *sts_label_readier(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return sts_label_guess(sts_label_thread(capture, runs->readier[row]),
                         sts_runs_readier_is_inferred(runs, row));
}

char *sts_label_process(const StsCapture *capture, guint32 index) {
  if (index == STS_NO_PROCESS)
    return g_strdup(_("Unknown"));
  const StsProcess *process = sts_capture_process(capture, index);
  return label_with_id(process->name, process->pid);
}

static gboolean is_scheduler_or_tracer(const char *function) {
  static const char *const prefixes[] = {
      "trace_event_",   "traceiter_", "perf_trace_",           "bpf_",   "schedule", "preempt_schedule",
      "try_to_wake_up", "ttwu_",      "default_wake_function", "wake_up"};

  function += strspn(function, "_");
  for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(function, prefixes[i]))
      return TRUE;
  return FALSE;
}

/* The frame that says most. A stack of only kernel frames starts with those that every such stack has. */
static StsStackId find_telling_frame(const StsCapture *capture, StsStackId stack) {
  const StsStacks *stacks = &capture->stacks;

  stack = sts_stacks_skip_system(stacks, stack);
  while (sts_stacks_top(stacks, stack)->origin == STS_FRAME_KERNEL && stacks->parent[stack] != STS_NO_STACK &&
         is_scheduler_or_tracer(sts_capture_string(capture, sts_stacks_top(stacks, stack)->function)))
    stack = stacks->parent[stack];
  return stack;
}

const char *sts_stack_get_function(const StsCapture *capture, StsStackId stack) {
  const StsStacks *stacks = &capture->stacks;

  if (stack == STS_NO_STACK)
    return "";
  return sts_capture_string(capture, sts_stacks_top(stacks, find_telling_frame(capture, stack))->function);
}

char *sts_label_stack(const StsCapture *capture, StsStackId stack) {
  enum { MAX_FRAMES = 3 };
  const StsStacks *stacks = &capture->stacks;
  g_autoptr(GString) label = g_string_new(NULL);
  guint n_frames = 0;

  if (stack == STS_NO_STACK)
    return g_strdup(_("No stack"));
  StsStackId own = find_telling_frame(capture, stack), callee = STS_NO_STACK;
  for (StsStackId node = stack; node != own; node = stacks->parent[node])
    callee = node;
  for (StsStackId node = own; node != STS_NO_STACK && n_frames < MAX_FRAMES; node = stacks->parent[node]) {
    const StsFrame *frame = sts_stacks_top(stacks, node);
    if (frame->origin == sts_stacks_top(stacks, own)->origin)
      g_string_append_printf(label, "%s%s", n_frames++ > 0 ? " ← " : "",
                             sts_capture_string(capture, frame->function));
  }
  if (callee != STS_NO_STACK && sts_stacks_top(stacks, own)->origin != STS_FRAME_KERNEL)
    g_string_append_printf(label, _(" (in %s)"),
                           sts_capture_string(capture, sts_stacks_top(stacks, callee)->function));
  return sts_label_text(label->str);
}

const char *sts_label_wait(const StsRuns *runs, guint32 row) {
  StsWaitReason reason = runs->reason[row];

  return sts_term_label(reason != STS_REASON_NONE ? &sts_wait_reasons[reason]
                                                  : &sts_categories[runs->category[row]]);
}

char *sts_label_adjustment(const StsRuns *runs, guint32 row) {
  StsAdjustment adjustment = sts_adjustment_from_flags(runs->flags[row]);
  int boost = STS_SPARSE_GET(runs, boost, row);

  if (!(runs->flags[row] & STS_RUN_WOKEN))
    return g_strdup(_("Not recorded"));
  if (adjustment != STS_ADJUSTMENT_UNKNOWN)
    return g_strdup_printf(_("%s, increment %+d"), sts_term_label(&sts_adjustments[adjustment]), boost);
  return boost == 0 ? g_strdup(_("No change of priority"))
                    : g_strdup_printf(_("Priority changed by %+d"), boost);
}

const char *sts_label_state(const StsCapture *capture, StsState state) {
  if (!sts_capture_is_from_windows(capture) || state == STS_STATE_UNKNOWN)
    return sts_term_label(&sts_states[state]);
  return state == STS_STATE_RUNNABLE ? C_("Windows thread state", "Ready")
         : state == STS_STATE_DEAD   ? C_("Windows thread state", "Terminated")
                                     : C_("Windows thread state", "Waiting");
}

const char *sts_path_get_name(const StsCapture *capture, const char *path) {
  const char *separators = sts_capture_is_from_windows(capture) ? "\\/" : "/";
  const char *name = path + strlen(path);

  while (name > path && !strchr(separators, name[-1]))
    name--;
  return name;
}

char *sts_label_stall(const StsCapture *capture, StsElement stall) {
  g_autofree char *duration = sts_format_duration(sts_range_length(sts_element_range(capture, stall)));

  return g_strdup_printf(
      "%s · %s", sts_label_wait(&sts_capture_thread(capture, stall.owner)->runs, stall.row), duration);
}

char *sts_label_time(const StsCapture *capture, StsTime time) {
  return sts_format_offset(time - capture->range.start);
}

char *sts_label_range(const StsCapture *capture, StsRange range) {
  range = sts_range_intersect(range, capture->range);

  StsTime resolution = sts_range_length(range) / 100;
  g_autofree char *start =
      sts_format_time_in(range.start - capture->range.start, STS_MILLISECOND, resolution);
  g_autofree char *end = sts_format_time_in(range.end - capture->range.start, STS_MILLISECOND, resolution);
  return g_strdup_printf("%s – %s", start, end);
}

char *sts_label_bytes(gint64 bytes) {
  return g_format_size_full(MAX(bytes, 0), G_FORMAT_SIZE_IEC_UNITS);
}

char *sts_label_percent(double percent) {
  return percent > 0 && percent < 0.05 ? g_strdup_printf("<%.1f%%", 0.1) : g_strdup_printf("%.1f%%", percent);
}

gboolean sts_thread_is_foreign(const StsCapture *capture, guint32 target, StsThreadId thread) {
  return target != STS_NO_PROCESS && sts_is_thread(thread) &&
         sts_capture_thread(capture, thread)->process != target;
}
