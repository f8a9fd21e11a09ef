#include "sts-span-probes.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "sts-frames.h"
#include "sts-plan-orders.h"
#include "sts-planning.h"
#include "sts-probed-calls.h"
#include "sts-program-files.h"
#include "sts-record-limits.h"

enum { MAX_WISHES = 64, MAX_RETURNS = 512 };

struct _StsSpanProbes {
  gboolean finds_frames; /* by the present calls */
  gboolean has_frames;
  gint32 surveyed_pid; /* of the target's, the last whose earlier mappings are told */
  GPtrArray *unsent;   /* StsPlan */
  StsPlanOrders orders;
  GHashTable *plain_files; /* the stamps, as names, of those that have no present call */
  GHashTable *returns;     /* by name_return(): whether the probe that was ordered has been hit */

  StsProbedCalls *calls;
  StsFrames *frames;
  GByteArray *records; /* the caller's, while a record is watched */
};

static void append(StsSpanProbes *self, StsRecord *record, gsize size, const char *text) {
  gsize length = strnlen(text, STS_RECORD_MAX_TEXT);

  record->size = size + length;
  g_byte_array_append(self->records, (const guint8 *)record, size);
  g_byte_array_append(self->records, (const guint8 *)text, length);
}

/* Takes @text. */
static void warn(StsSpanProbes *self, const StsRecord *when, char *text) {
  StsRecord head = {
      .type = STS_RECORD_WARNING, .tid = STS_RECORD_STRANGER, .pid = STS_RECORD_STRANGER, .time = when->time};

  append(self, &head, sizeof head, text);
  g_free(text);
}

static void add_span(StsSpanProbes *self, StsRecord head, guint64 start, StsSpanKind kind, const char *name) {
  StsSpanRecord span = {head, start, kind};

  span.head.type = STS_RECORD_SPAN;
  append(self, &span.head, sizeof span, name);
}

static void send_unsent(StsSpanProbes *self, int pid) {
  while (self->unsent->len > 0)
    sts_plan_orders_send(&self->orders, g_ptr_array_steal_index(self->unsent, 0), pid);
}

static void probe_looked_up(StsSpanProbes *self, const StsHitRecord *hit) {
  guint64 offset;
  g_autoptr(StsProbedBinary) binary = sts_program_files_find_address(hit->head.pid, hit->value, &offset);

  if (binary)
    sts_plan_present_call(self->unsent, binary, offset);
  send_unsent(self, hit->head.pid);
}

static void end_call(const StsProbedCall *call, const StsRecord *end, StsCallEnding ending, gpointer data) {
  StsSpanProbes *self = data;
  StsPlanKind kind = call->plan->kind;
  StsRecord head = {.flags = ending == STS_CALL_OPEN ? STS_RECORD_SPAN_OPEN : 0,
                    .tid = call->tid,
                    .pid = call->pid,
                    .time = MAX(end->time, call->start)};

  if ((kind == STS_PLAN_FUNCTION || kind == STS_PLAN_USDT) && !call->plan->is_dropped)
    add_span(self, head, call->start, kind == STS_PLAN_USDT ? STS_SPAN_USDT : STS_SPAN_FUNCTION,
             call->plan->name);
}

static char *name_return(const StsPlan *plan, gint32 pid, guint64 address) {
  return g_strdup_printf("%d %p %" G_GUINT64_FORMAT, pid, plan, address);
}

static gboolean is_return_in(gpointer name, gpointer is_hit, gpointer pid) {
  return g_ascii_strtoll(name, NULL, 10) == GPOINTER_TO_INT(pid);
}

static gboolean watch_return(const StsProbedCall *call, gpointer data) {
  StsSpanProbes *self = data;
  g_autofree char *key = name_return(call->plan, call->pid, call->caller);
  gpointer is_hit = NULL;
  guint64 offset;

  if (g_hash_table_lookup_extended(self->returns, key, NULL, &is_hit) ||
      call->plan->kind != STS_PLAN_FUNCTION || g_hash_table_size(self->returns) >= MAX_RETURNS)
    return is_hit != NULL;
  g_hash_table_insert(self->returns, g_steal_pointer(&key), NULL);
  g_autoptr(StsProbedBinary) binary = sts_program_files_find_address(call->pid, call->caller, &offset);
  if (binary)
    sts_plan_return(self->unsent, binary, offset, call->plan);
  send_unsent(self, call->pid);
  return FALSE;
}

static void take_return(StsSpanProbes *self, const StsPlan *plan, const StsHitRecord *hit) {
  g_autofree char *key = name_return(plan->served, hit->head.pid, hit->ip);

  if (g_hash_table_contains(self->returns, key))
    g_hash_table_insert(self->returns, g_steal_pointer(&key), self);
  sts_probed_calls_add_hit(self->calls, plan->served, hit);
}

static void plan_frames(StsSpanProbes *self, StsProbedBinary *binary) {
  sts_plan_known(self->unsent, binary, STS_PLAN_FRAME);
  sts_plan_known(self->unsent, binary, STS_PLAN_LOOKUP);
}

static gboolean plan(StsSpanProbes *self, const StsRecordOptions *options, GError **error) {
  const char *first_word[] = {options->command ? options->command[0] : NULL, NULL};
  /* The other words are looked into only for a name, since frames are also found later. */
  const char *const *words = options->spans || options->frame ? options->command : first_word;
  const char *library_path = g_environ_getenv((GStrv)options->assignments, "LD_LIBRARY_PATH");
  g_autoptr(GPtrArray) files = options->command
                                   ? sts_program_files_of_command(words, options->folder, library_path)
                               : options->cgroup ? sts_program_files_of_cgroup(options->cgroup)
                                                 : sts_program_files_of_process(options->pid);

  for (const char *const *wish = options->spans; wish && *wish; wish++)
    if (!sts_plan_wish(self->unsent, files, *wish, FALSE, options->folder, error))
      return FALSE;
  for (guint i = 0; options->command && i < self->unsent->len; i++)
    self->unsent->pdata[i] = sts_plan_gate_if_needed(self->unsent->pdata[i]);
  gboolean has_calls = self->unsent->len > 0;
  if (options->frame && !sts_plan_wish(self->unsent, files, options->frame, TRUE, options->folder, error))
    return FALSE;
  for (guint i = 0; i < files->len; i++) {
    if (has_calls)
      sts_plan_known(self->unsent, g_ptr_array_index(files, i), STS_PLAN_UNWINDING);
    if (self->finds_frames)
      plan_frames(self, g_ptr_array_index(files, i));
  }
  send_unsent(self, 0);
  return TRUE;
}

StsSpanProbes *sts_span_probes_new(const StsRecordOptions *options, GError **error) {
  g_autoptr(StsSpanProbes) self = g_new(StsSpanProbes, 1);
  guint n_wishes = (options->spans ? g_strv_length((char **)options->spans) : 0) + (options->frame != NULL);
  gboolean finds_frames = options->frames && !options->frame && sts_has_outer_process_ids();

  *self = (StsSpanProbes){.finds_frames = finds_frames,
                          .has_frames = finds_frames || options->frame,
                          .unsent = g_ptr_array_new_with_free_func((GDestroyNotify)sts_plan_free),
                          .orders = {g_ptr_array_new_with_free_func((GDestroyNotify)sts_plan_free), -1},
                          .plain_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .returns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .calls = sts_probed_calls_new(end_call, watch_return, self),
                          .frames = sts_frames_new()};
  if (n_wishes > 0 && !sts_has_outer_process_ids())
    g_set_error_literal(
        error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
        _("This container has process ids of its own, so no function can be probed. Record from "
          "outside, or start it with “--pid=host”"));
  else if (n_wishes > MAX_WISHES)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("At most %d spans can be recorded"),
                MAX_WISHES);
  else if ((n_wishes == 0 && !finds_frames) || plan(self, options, error))
    return g_steal_pointer(&self);
  return NULL;
}

void sts_span_probes_free(StsSpanProbes *self) {
  sts_frames_free(self->frames);
  sts_probed_calls_free(self->calls);
  g_hash_table_unref(self->returns);
  g_hash_table_unref(self->plain_files);
  sts_plan_orders_clear(&self->orders);
  g_ptr_array_unref(self->unsent);
  g_free(self);
}

gboolean sts_span_probes_start(StsSpanProbes *self, int orders_fd) {
  self->orders.fd = orders_fd;
  sts_plan_orders_flush(&self->orders);
  return self->orders.plans->len > 0;
}

void sts_span_probes_catch_up(StsSpanProbes *self) {
  sts_plan_orders_flush(&self->orders);
}

void sts_span_probes_stop(StsSpanProbes *self) {
  self->orders.fd = -1;
}

static void look_for_present_calls(StsSpanProbes *self, StsHeldBinaries *held, const StsAnyRecord *record) {
  StsFileStamp stamp = sts_get_mapped_stamp(record);
  g_autofree char *key = sts_file_stamp_to_name(&stamp);
  int handle =
      g_hash_table_contains(self->plain_files, key) ? -1 : sts_held_binaries_open_mapped(held, record);

  if (handle < 0)
    return;
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", handle);
  g_autoptr(StsProbedBinary) binary = sts_probed_binary_open(path);
  close(handle);
  if (binary)
    plan_frames(self, binary);
  if (self->unsent->len == 0)
    g_hash_table_add(self->plain_files, g_steal_pointer(&key));
  send_unsent(self, record->head.pid);
}

static void probe_display_waits(StsSpanProbes *self, int pid) {
  g_autoptr(GPtrArray) files = sts_program_files_find_mapped(pid, "libxcb.so");

  for (guint i = 0; i < files->len; i++)
    sts_plan_known(self->unsent, g_ptr_array_index(files, i), STS_PLAN_DISPLAY_WAIT);
  send_unsent(self, pid);
}

static gboolean shows_frames_of(StsSpanProbes *self, int pid) {
  return !self->finds_frames || !sts_frames_are_marked(self->frames, pid);
}

static void present(StsSpanProbes *self, const StsHitRecord *hit) {
  gboolean is_first;
  guint64 start = sts_frames_present(self->frames, hit, &is_first);

  if (!shows_frames_of(self, hit->head.pid))
    return;
  if (is_first)
    probe_display_waits(self, hit->head.pid);
  if (start != 0)
    add_span(self, hit->head, start, STS_SPAN_FRAME, STS_FRAME_NAME);
}

static void take_notice(StsSpanProbes *self, StsPlan *plan, const StsHitRecord *notice) {
  if (STS_COOKIE_ROLES(notice->cookie) & STS_SITE_REFUSED) {
    warn(self, &notice->head,
         g_strdup_printf(_("The kernel took no probe on “%s” (%s)."), plan->name,
                         g_strerror((int)notice->value)));
  } else if (plan->kind == STS_PLAN_DISPLAY_WAIT) {
    plan->is_dropped = TRUE;
    sts_frames_doubt_display(self->frames);
  } else if (!plan->is_dropped && !(plan->served && plan->served->is_dropped)) {
    plan->is_dropped = TRUE;
    warn(self, &notice->head,
         g_strdup_printf(
             _("“%s” is called too often: its probes were hit more than %d times in a second. They "
               "were dropped there, so as not to slow the program."),
             plan->name, STS_MAX_HITS));
  }
}

static void take_hit(StsSpanProbes *self, const StsHitRecord *hit) {
  guint32 number = STS_COOKIE_PLAN(hit->cookie);
  StsPlan *plan = number < self->orders.plans->len ? g_ptr_array_index(self->orders.plans, number) : NULL;

  if (!plan || STS_COOKIE_SITE(hit->cookie) >= plan->sites->len)
    return;
  if (STS_COOKIE_ROLES(hit->cookie) & (STS_SITE_TOO_OFTEN | STS_SITE_REFUSED)) {
    take_notice(self, plan, hit);
    return;
  }
  if (plan->kind == STS_PLAN_GATE) {
    sts_plan_orders_send(&self->orders, sts_plan_copy(plan->gated), hit->head.pid);
    return;
  }
  if (plan->kind == STS_PLAN_LOOKUP) {
    probe_looked_up(self, hit);
    return;
  }
  if (plan->kind == STS_PLAN_RETURN) {
    take_return(self, plan, hit);
    return;
  }
  gboolean is_entry_alone = plan->kind == STS_PLAN_FRAME && !(sts_plan_get_roles(plan) & STS_SITE_REPEATS);
  if ((is_entry_alone || sts_probed_calls_add_hit(self->calls, plan, hit)) && plan->kind == STS_PLAN_FRAME)
    present(self, hit);
}

static void warn_of_ends(StsSpanProbes *self, const StsPlan *plan, const StsRecord *end) {
  gulong n_unended = plan->n_unended, n_cut = plan->n_cut;

  if (n_unended > 0 && !plan->is_dropped)
    warn(self, end,
         g_strdup_printf(ngettext("%lu span of “%s” is left out, since its end was not seen.",
                                  "%lu spans of “%s” are left out, since their ends were not seen.",
                                  n_unended),
                         n_unended, plan->name));
  if (n_cut > 0)
    warn(self, end,
         g_strdup_printf(
             ngettext("%lu span of “%s” is too short: it ends where the function hands over to the last "
                      "one that it calls.",
                      "%lu spans of “%s” are too short: they end where the function hands over to the "
                      "last one that it calls.",
                      n_cut),
             n_cut, plan->name));
}

static guint64 find_open_frame(StsSpanProbes *self, StsRecord *head) {
  guint64 start = sts_frames_find_open(self->frames, head);

  for (guint i = 0; i < self->orders.plans->len; i++) {
    const StsPlan *plan = g_ptr_array_index(self->orders.plans, i);
    if (plan->kind == STS_PLAN_FRAME && plan->is_dropped)
      return 0;
  }
  return shows_frames_of(self, head->pid) ? start : 0;
}

static void finish(StsSpanProbes *self, const StsRecord *end) {
  StsRecord head = {.flags = STS_RECORD_SPAN_OPEN, .time = end->time};
  guint64 start = find_open_frame(self, &head);

  if (start != 0 && start <= end->time)
    add_span(self, head, start, STS_SPAN_FRAME, STS_FRAME_NAME);
  sts_probed_calls_end(self->calls, 0, 0, end, STS_CALL_OPEN);
  for (guint i = 0; i < self->orders.plans->len; i++) {
    const StsPlan *plan = g_ptr_array_index(self->orders.plans, i);
    if (plan->kind == STS_PLAN_FUNCTION || plan->kind == STS_PLAN_USDT)
      warn_of_ends(self, plan, end);
  }
}

void sts_span_probes_watch(StsSpanProbes *self, StsHeldBinaries *held, const StsAnyRecord *record,
                           GByteArray *records) {
  const StsRecord *head = &record->head;
  gboolean is_switch = head->type == STS_RECORD_SWITCH && head->tid > 0;

  self->records = records;
  if (head->type == STS_RECORD_PARENT)
    self->surveyed_pid = head->pid;
  if (head->type == STS_RECORD_EXEC || (is_switch && head->flags & STS_RECORD_PROCESS_ENDS))
    g_hash_table_foreach_remove(self->returns, is_return_in, GINT_TO_POINTER(head->pid));
  if (self->has_frames)
    sts_frames_watch(self->frames, record,
                     is_switch &&
                         sts_probed_calls_is_in(self->calls, head->tid, head->pid, STS_PLAN_DISPLAY_WAIT));
  if (head->type == STS_RECORD_HIT)
    take_hit(self, &record->hit);
  else if (head->type == STS_RECORD_FILE_MAPPING && self->finds_frames &&
           (self->orders.fd >= 0 || head->pid == self->surveyed_pid))
    look_for_present_calls(self, held, record);
  else if (is_switch && record->sched.state == 'X')
    sts_probed_calls_end(self->calls, head->flags & STS_RECORD_PROCESS_ENDS ? 0 : head->tid, head->pid, head,
                         STS_CALL_OPEN);
  else if (head->type == STS_RECORD_EXEC && head->pid > 0)
    sts_probed_calls_end(self->calls, 0, head->pid, head, STS_CALL_LEFT);
  else if (head->type == STS_RECORD_LOST)
    sts_probed_calls_forget(self->calls);
  else if (head->type == STS_RECORD_END)
    finish(self, head);
}

gboolean sts_span_probes_find_open(StsSpanProbes *self, const char *name, gint32 *tid, StsTime *start) {
  const StsProbedCall *call = sts_probed_calls_find_oldest(self->calls, name);
  StsRecord head = {0};

  *start = (StsTime)(call                                ? call->start
                     : g_str_equal(name, STS_FRAME_NAME) ? find_open_frame(self, &head)
                                                         : 0);
  *tid = call ? call->tid : head.tid;
  return *start != 0;
}
