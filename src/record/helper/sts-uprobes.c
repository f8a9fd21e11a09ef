#include "sts-uprobes.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sts-stream.h"
#include "sts-target.h"
#include "sts-uprobe-links.h"

enum { MAX_REMOVERS = 32 };

/* Counted, since an open file keeps its file system mounted. */
typedef struct {
  guint32 number;
  int file;
  StsFileStamp stamp;
  GArray *sites;
} Plan;

typedef struct {
  Plan *plan;
  GArray *links;
} Placement;

struct _StsUprobes {
  int program, targets;
  gboolean has_plans;
  gint is_closing;
  GThreadPool *placer, *removers;
  GAsyncQueue *notices; /* StsHitRecord */

  /* These belong to the placer's thread. */
  GPtrArray *common;     /* Plan */
  GHashTable *processes; /* pid → GPtrArray of Placement */
  gboolean is_dropped[STS_MAX_PLANS], was_refused[STS_MAX_PLANS];
};

typedef struct Job {
  void (*run)(StsUprobes *self, const struct Job *job);
  int pid, other; /* the parent, a plan's number, or where to reply */
  Plan *plan;
  GArray *pids;
} Job;

static void plan_clear(gpointer data) {
  Plan *plan = data;

  close(plan->file);
  g_array_unref(plan->sites);
}

static void plan_unref(gpointer plan) {
  g_atomic_rc_box_release_full(plan, plan_clear);
}

static void remove_placement(gpointer data, gpointer unused) {
  Placement *placement = data;

  for (guint i = placement->links->len; i-- > 0;)
    close(g_array_index(placement->links, int, i));
  g_array_unref(placement->links);
  plan_unref(placement->plan);
  g_free(placement);
}

static GPtrArray *get_placements(StsUprobes *self, int pid) {
  return g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
}

static gboolean has_number(gconstpointer placement, gconstpointer number) {
  return ((const Placement *)placement)->plan->number == GPOINTER_TO_UINT(number);
}

static gboolean find_placement(GPtrArray *placements, guint32 number, guint *index) {
  return placements &&
         g_ptr_array_find_with_equal_func(placements, GUINT_TO_POINTER(number), has_number, index);
}

static gboolean is_living_target(StsUprobes *self, int pid) {
  StsTarget target;

  return pid > 0 && bpf_map_lookup_elem(self->targets, &pid, &target) == 0 && !target.has_exited;
}

/* In a file that has been overwritten, an offset could lie inside an instruction. */
static gboolean is_unchanged(const Plan *plan) {
  struct stat now;

  return fstat(plan->file, &now) == 0 && sts_file_stamp_matches(&plan->stamp, &now);
}

static void note_refusal(StsUprobes *self, guint32 number, int code) {
  StsHitRecord notice = {sts_stream_make_head(STS_RECORD_HIT), STS_COOKIE(number, 0, STS_SITE_REFUSED),
                         .value = code};

  if (!self->was_refused[number])
    g_async_queue_push(self->notices, g_memdup2(&notice, sizeof notice));
  self->was_refused[number] = TRUE;
}

static void place(StsUprobes *self, Plan *plan, int pid) {
  if (g_atomic_int_get(&self->is_closing) || self->is_dropped[plan->number] ||
      find_placement(get_placements(self, pid), plan->number, NULL))
    return;
  Placement *placement = g_new(Placement, 1);
  *placement = (Placement){g_atomic_rc_box_acquire(plan), g_array_new(FALSE, FALSE, sizeof(int))};
  int code = is_unchanged(plan) ? sts_uprobe_links_open(self->program, pid, plan->file, plan->number,
                                                        plan->sites, placement->links)
                                : ESTALE;
  if (code != 0) {
    if (code != ESRCH)
      note_refusal(self, plan->number, code);
    g_thread_pool_push(self->removers, placement, NULL);
    return;
  }
  if (!get_placements(self, pid))
    g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), g_ptr_array_new());
  g_ptr_array_add(get_placements(self, pid), placement);
}

static void add_plan(StsUprobes *self, const Job *job) {
  if (job->pid == 0)
    g_ptr_array_add(self->common, g_atomic_rc_box_acquire(job->plan));
  else if (is_living_target(self, job->pid))
    place(self, job->plan, job->pid);
  plan_unref(job->plan);
}

static void place_in_all(StsUprobes *self, const Job *job) {
  for (guint i = 0; i < job->pids->len; i++)
    for (guint k = 0; k < self->common->len; k++)
      place(self, g_ptr_array_index(self->common, k), g_array_index(job->pids, int, i));
  g_array_unref(job->pids);
  send(job->other, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* A parent that has ended before it got its probes still passes on the common ones. */
static void inherit(StsUprobes *self, const Job *job) {
  const GPtrArray *placements = get_placements(self, job->other);

  if (!is_living_target(self, job->pid))
    return;
  for (guint i = 0; i < self->common->len; i++)
    place(self, g_ptr_array_index(self->common, i), job->pid);
  for (guint i = 0; placements && i < placements->len; i++)
    place(self, ((Placement *)g_ptr_array_index(placements, i))->plan, job->pid);
}

static gboolean remove_all(gpointer pid, gpointer data, gpointer self) {
  GPtrArray *placements = data;

  for (guint i = 0; i < placements->len; i++)
    g_thread_pool_push(((StsUprobes *)self)->removers, g_ptr_array_index(placements, i), NULL);
  return TRUE;
}

static void end_process(StsUprobes *self, const Job *job) {
  if (get_placements(self, job->pid))
    remove_all(NULL, get_placements(self, job->pid), self);
  g_hash_table_remove(self->processes, GINT_TO_POINTER(job->pid));
}

static void drop_plan(StsUprobes *self, const Job *job) {
  GHashTableIter iterator;
  gpointer placements;
  guint index;

  self->is_dropped[job->other] = TRUE;
  g_hash_table_iter_init(&iterator, self->processes);
  while (g_hash_table_iter_next(&iterator, NULL, &placements))
    if (find_placement(placements, job->other, &index))
      g_thread_pool_push(self->removers, g_ptr_array_steal_index(placements, index), NULL);
}

static void run_job(gpointer data, gpointer self) {
  g_autofree Job *job = data;

  job->run(self, job);
}

static void queue(StsUprobes *self, Job job) {
  g_thread_pool_push(self->placer, g_memdup2(&job, sizeof job), NULL);
}

StsUprobes *sts_uprobes_new(int program, int targets) {
  StsUprobes *self = g_new(StsUprobes, 1);

  *self =
      (StsUprobes){program,
                   targets,
                   .placer = g_thread_pool_new(run_job, self, 1, FALSE, NULL),
                   .removers = g_thread_pool_new(remove_placement, NULL, MAX_REMOVERS, FALSE, NULL),
                   .notices = g_async_queue_new_full(g_free),
                   .common = g_ptr_array_new_with_free_func(plan_unref),
                   .processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
  return self;
}

void sts_uprobes_free(StsUprobes *self) {
  g_atomic_int_set(&self->is_closing, TRUE);
  g_thread_pool_free(self->placer, FALSE, TRUE);
  g_hash_table_foreach_remove(self->processes, remove_all, self);
  g_thread_pool_free(self->removers, FALSE, TRUE);
  g_hash_table_unref(self->processes);
  g_ptr_array_unref(self->common);
  g_async_queue_unref(self->notices);
  g_free(self);
}

void sts_uprobes_add_plan(StsUprobes *self, const StsProbeOrder *order, int file, GArray *sites) {
  Plan *plan = g_atomic_rc_box_new0(Plan);
  struct stat status;

  *plan = (Plan){order->plan, file, order->stamp, sites};
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
    StsHitRecord notice = {sts_stream_make_head(STS_RECORD_HIT), STS_COOKIE(order->plan, 0, STS_SITE_REFUSED),
                           .value = EBADF};
    sts_stream_add(&notice, sizeof notice, NULL);
    plan_unref(plan);
    return;
  }
  self->has_plans = TRUE;
  queue(self, (Job){add_plan, order->pid, .plan = plan});
}

void sts_uprobes_place_in_all(StsUprobes *self, GArray *pids, int reply) {
  queue(self, (Job){place_in_all, .other = reply, .pids = pids});
}

void sts_uprobes_watch(StsUprobes *self, const StsRecord *record) {
  if (!self->has_plans)
    return;
  if (record->type == STS_RECORD_FORK && ((const StsThreadRecord *)record)->pid != record->pid) {
    queue(self, (Job){inherit, ((const StsThreadRecord *)record)->pid, record->pid});
  } else if (record->type == STS_RECORD_PARENT) {
    queue(self, (Job){inherit, record->pid});
  } else if (record->type == STS_RECORD_SWITCH && record->flags & STS_RECORD_PROCESS_ENDS) {
    queue(self, (Job){end_process, record->pid});
  } else if (record->type == STS_RECORD_HIT) {
    guint64 cookie = ((const StsHitRecord *)record)->cookie;
    if (STS_COOKIE_ROLES(cookie) & STS_SITE_TOO_OFTEN)
      queue(self, (Job){drop_plan, .other = (int)STS_COOKIE_PLAN(cookie)});
  }
}

void sts_uprobes_report(StsUprobes *self) {
  for (StsHitRecord *notice; (notice = g_async_queue_try_pop(self->notices)); g_free(notice))
    sts_stream_add(notice, sizeof *notice, NULL);
}
