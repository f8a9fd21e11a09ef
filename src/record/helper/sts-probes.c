#include "sts-probes.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <glib/gi18n.h>
#include <linux/perf_event.h>
#include <stallscope-markers.h>
#include <sys/resource.h>

#include "sts-core-state.h"
#include "sts-found-threads.h"
#include "sts-id-set.h"
#include "sts-record-limits.h"
#include "sts-recorder.skel.h"
#include "sts-rings.h"
#include "sts-root-id.h"
#include "sts-runtime-process.h"
#include "sts-stream.h"
#include "sts-target.h"
#include "sts-uprobe-links.h"

struct _StsProbes {
  struct sts_recorder *bpf;
  StsRings *rings;
  struct bpf_link *owed_stacks; /* an iterator's, among the links */
  gint64 next_search;           /* for those, on GLib's clock */
  GPtrArray *links;
  StsUprobes *uprobes;
};

/* The DRM scheduler's tracepoints, since Linux 6.17 and before. */
static const char *const gpu_tracepoints[][3] = {
    {"drm_sched_job_queue", "drm_sched_job_run", "drm_sched_job_done"},
    {"drm_sched_job", "drm_run_job", "drm_sched_process_job"},
};

/* Shown only with G_MESSAGES_DEBUG=all. */
G_GNUC_PRINTF(2, 0)
static int log_libbpf(enum libbpf_print_level level, const char *format, va_list arguments) {
  if (level == LIBBPF_WARN)
    g_logv(G_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, format, arguments);
  return 0;
}

static void fail(GError **error, int code) {
  if (code == EPERM)
    g_set_error(
        error, G_FILE_ERROR, G_FILE_ERROR_PERM,
        _("The kernel refuses BPF programs. They need CAP_BPF and CAP_PERFMON, which a container gets "
          "with “--privileged”, and a lockdown mode other than “confidentiality”"));
  else
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code),
                _("The kernel does not take the recorder’s BPF program (%s). It needs Linux 6.1 or later"),
                g_strerror(code));
}

static void warn_of_missing(const char *what, int code) {
  sts_stream_add_text(STS_RECORD_WARNING, _("The kernel’s %s events could not be recorded (%s)."), what,
                      g_strerror(code));
}

static gboolean keep_link(StsProbes *self, struct bpf_link *link) {
  if (link)
    g_ptr_array_add(self->links, link);
  return link != NULL;
}

static gboolean has_gpu_scheduler(void) {
  return g_file_test("/sys/module/gpu_sched", G_FILE_TEST_EXISTS);
}

/* Such a kernel needs no look at each wake-up's end, which would cost all programs. */
static gboolean throttles_each_thread(void) {
  struct btf *types = btf__load_vmlinux_btf();
  int id = types ? btf__find_by_name_kind(types, "task_struct", BTF_KIND_STRUCT) : -1;
  const struct btf_type *task = id > 0 ? btf__type_by_id(types, id) : NULL;
  gboolean has_field = FALSE;

  for (guint i = 0; task && i < btf_vlen(task); i++)
    has_field |= g_str_equal(btf__name_by_offset(types, btf_members(task)[i].name_off), "throttled");
  btf__free(types);
  return has_field;
}

static gboolean load(StsProbes *self, const StsProbeSettings *settings, gboolean with_gpu) {
  g_clear_pointer(&self->bpf, sts_recorder__destroy);
  struct sts_recorder *bpf = self->bpf = sts_recorder__open();

  if (!bpf)
    return FALSE;
  bpf->rodata->want_switch_stacks = settings->switch_stacks;
  bpf->rodata->want_all_stacks = settings->all_stacks || settings->kernel_symbols;
  bpf->rodata->want_everything = settings->other_stacks;
  bpf->rodata->want_kernel_stacks = settings->kernel_symbols;
  bpf->rodata->want_syscalls = settings->syscalls;
  bpf->rodata->marker_fd = STALLSCOPE_MARKER_FD;
  bpf->rodata->page_size = sysconf(_SC_PAGESIZE);
  bpf->rodata->own_root = sts_find_root_id(AT_FDCWD, "/");
  bpf->rodata->target_cgroup = settings->cgroup;
  bpf->rodata->token = settings->token;
  bpf->rodata->fresh_since = sts_get_fresh_since();
  bpf_map__set_max_entries(bpf->maps.rings, libbpf_num_possible_cpus());
  if (settings->token != 0)
    bpf_map__set_max_entries(bpf->maps.found_runtimes, getpagesize());
  bpf_program__set_autoload(bpf->progs.on_call, settings->syscalls);
  bpf_program__set_autoload(bpf->progs.on_return, settings->syscalls);
  bpf_program__set_autoload(bpf->progs.find_end, settings->token == 0);
  bpf_program__set_autoload(bpf->progs.find_thread, settings->token == 0);
  bpf_program__set_autoload(bpf->progs.list_members, settings->cgroup.inode != 0);
  bpf_program__set_autoload(bpf->progs.on_fork_in_cgroup, settings->cgroup.inode != 0);
  bpf_program__set_autoload(bpf->progs.on_cgroup_removal, settings->cgroup.inode != 0);
  bpf_program__set_autoload(bpf->progs.on_woken, !throttles_each_thread());
  bpf_program__set_autoload(bpf->progs.on_gpu_queue, with_gpu);
  bpf_program__set_autoload(bpf->progs.on_gpu_run, with_gpu);
  bpf_program__set_autoload(bpf->progs.on_gpu_done, with_gpu);
  sts_uprobe_links_prepare(bpf->progs.on_hit);
  return sts_recorder__load(bpf) == 0;
}

/* The GPU programs load only where the scheduler's module has BTF of its own. */
static gboolean load_what_fits(StsProbes *self, const StsProbeSettings *settings) {
  if (!has_gpu_scheduler())
    return load(self, settings, FALSE);
  if (load(self, settings, TRUE))
    return TRUE;
  warn_of_missing("gpu_scheduler", errno);
  return load(self, settings, FALSE);
}

static gboolean attach_tracepoints(StsProbes *self) {
  struct bpf_program *program;

  bpf_object__for_each_program(program, self->bpf->obj) {
    const char *section = bpf_program__section_name(program), *slash = strchr(section, '/');
    if (!slash || !bpf_program__autoload(program) || g_str_has_prefix(section, "iter") ||
        keep_link(self, bpf_program__attach(program)))
      continue;
    if (g_str_has_prefix(section, "tp_btf/"))
      return FALSE;
    warn_of_missing(slash + 1, errno);
  }
  return TRUE;
}

static gboolean attach_by_name(StsProbes *self, struct bpf_program *program, const char *name) {
  return keep_link(self, bpf_program__attach_raw_tracepoint(program, name));
}

static void attach_renamed(StsProbes *self, struct bpf_program *program, const char *name,
                           const char *old_name) {
  if (!attach_by_name(self, program, name) && !attach_by_name(self, program, old_name))
    warn_of_missing(name, errno);
}

static void attach_gpu(StsProbes *self) {
  struct bpf_program *programs[] = {self->bpf->progs.on_gpu_queue, self->bpf->progs.on_gpu_run,
                                    self->bpf->progs.on_gpu_done};

  for (gsize i = 0; i < G_N_ELEMENTS(programs) && bpf_program__autoload(programs[i]); i++)
    attach_renamed(self, programs[i], gpu_tracepoints[0][i], gpu_tracepoints[1][i]);
}

/* In a kernel without io_uring there is nothing to miss. */
static void attach_io_uring(StsProbes *self) {
  if (attach_by_name(self, self->bpf->progs.on_uring_complete, "io_uring_complete"))
    attach_renamed(self, self->bpf->progs.on_uring_submit, "io_uring_submit_req", "io_uring_submit_sqe");
  else if (errno != ENOENT)
    warn_of_missing("io_uring_complete", errno);
}

static void attach_counter(StsProbes *self, struct bpf_program *program, const char *name,
                           struct perf_event_attr attributes) {
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.size = sizeof attributes;
  for (int core = 0; core < libbpf_num_possible_cpus(); core++) {
    int fd = (int)syscall(SYS_perf_event_open, &attributes, -1, core, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0 && errno == ENODEV)
      continue; /* the core is offline */
    if (fd < 0 || !keep_link(self, bpf_program__attach_perf_event(program, fd))) {
      warn_of_missing(name, errno);
      return;
    }
  }
}

static gboolean take_record(const StsRecord *record, gpointer self) {
  sts_uprobes_watch(((StsProbes *)self)->uprobes, record);
  return sts_stream_add_whole(record);
}

/* Each core takes four descriptors. */
static void allow_many_descriptors(void) {
  struct rlimit limit;

  if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

StsProbes *sts_probes_new(const StsProbeSettings *settings, GError **error) {
  g_autoptr(StsProbes) self = g_new0(StsProbes, 1);

  self->links = g_ptr_array_new();
  libbpf_set_print(log_libbpf);
  allow_many_descriptors();
  if (load_what_fits(self, settings) && attach_tracepoints(self) &&
      keep_link(self, self->owed_stacks = bpf_program__attach_iter(self->bpf->progs.find_owed_stack, NULL)))
    self->rings = sts_rings_new(bpf_map__fd(self->bpf->maps.rings), bpf_map__fd(self->bpf->maps.bell),
                                settings->buffer_mebibytes);
  if (!self->rings) {
    fail(error, errno);
    return NULL;
  }
  self->uprobes =
      sts_uprobes_new(bpf_program__fd(self->bpf->progs.on_hit), bpf_map__fd(self->bpf->maps.targets));
  attach_gpu(self);
  attach_io_uring(self);
  if (bpf_program__type(self->bpf->progs.on_fault) == BPF_PROG_TYPE_PERF_EVENT)
    attach_counter(self, self->bpf->progs.on_fault, "page-faults",
                   (struct perf_event_attr){
                       .config = PERF_COUNT_SW_PAGE_FAULTS, .sample_period = 1, .exclude_kernel = 1});
  attach_counter(self, self->bpf->progs.on_major_fault, "major-faults",
                 (struct perf_event_attr){
                     .config = PERF_COUNT_SW_PAGE_FAULTS_MAJ, .sample_period = 1, .exclude_kernel = 1});
  if (settings->sample_rate > 0)
    attach_counter(self, self->bpf->progs.on_sample, "cpu-clock",
                   (struct perf_event_attr){.config = PERF_COUNT_SW_CPU_CLOCK,
                                            .sample_period = 1000000000 / settings->sample_rate});
  return g_steal_pointer(&self);
}

void sts_probes_free(StsProbes *self) {
  g_clear_pointer(&self->uprobes, sts_uprobes_free);
  for (guint i = 0; i < self->links->len; i++)
    bpf_link__destroy(g_ptr_array_index(self->links, i));
  g_ptr_array_unref(self->links);
  g_clear_pointer(&self->rings, sts_rings_free);
  sts_recorder__destroy(self->bpf);
  g_free(self);
}

void sts_probes_add_target(StsProbes *self, int pid, const char *name) {
  StsTarget target = {0};

  g_strlcpy(target.name, name, sizeof target.name);
  if (bpf_map_update_elem(bpf_map__fd(self->bpf->maps.targets), &pid, &target, BPF_NOEXIST) == 0)
    STS_ID_SET_ADD(&self->bpf->bss->target_ids, pid);
}

void sts_probes_remove_target(StsProbes *self, int pid) {
  STS_ID_SET_REMOVE(&self->bpf->bss->target_ids, pid);
  bpf_map_delete_elem(bpf_map__fd(self->bpf->maps.targets), &pid);
}

static gboolean read_living_target(StsProbes *self, int pid, StsTarget *target) {
  return bpf_map_lookup_elem(bpf_map__fd(self->bpf->maps.targets), &pid, target) == 0 && !target->has_exited;
}

gboolean sts_probes_has_target(StsProbes *self, int pid) {
  return read_living_target(self, pid, &(StsTarget){0});
}

int sts_probes_get_awaited(StsProbes *self) {
  return self->bpf->bss->awaited_pid;
}

/* The walk starts again where a key has gone, and the list then ends. */
static guint walk_targets(StsProbes *self, StsLivingTarget *living, guint room) {
  int fd = bpf_map__fd(self->bpf->maps.targets), pid;
  guint count = 0;
  StsTarget target;

  for (const int *last = NULL; count < room && bpf_map_get_next_key(fd, last, &pid) == 0; last = &pid) {
    for (guint i = 0; i < count; i++)
      if (living[i].pid == pid)
        return count;
    if (!read_living_target(self, pid, &target))
      continue;
    living[count].pid = pid;
    g_strlcpy(living[count++].name, target.name, sizeof target.name);
  }
  return count;
}

/* A parent that forks and exits during a walk could hide its child. */
guint sts_probes_list_targets(StsProbes *self, StsLivingTarget *living, guint room) {
  guint64 n_births;
  guint count;

  do {
    n_births = self->bpf->bss->n_target_births;
    count = walk_targets(self, living, room);
  } while (count == 0 && n_births != self->bpf->bss->n_target_births);
  return count;
}

static int open_iterator(StsProbes *self, struct bpf_program *program) {
  struct bpf_link *link = bpf_program__attach_iter(program, NULL);

  return keep_link(self, link) ? bpf_iter_create(bpf_link__fd(link)) : -1;
}

GArray *sts_probes_list_members(StsProbes *self) {
  GArray *pids = g_array_new(FALSE, FALSE, sizeof(int));
  int iterator = open_iterator(self, self->bpf->progs.list_members), pid;

  if (iterator < 0)
    return pids;
  while (sts_iterator_read(iterator, &pid, sizeof pid))
    g_array_append_val(pids, pid);
  close(iterator);
  return pids;
}

gboolean sts_probes_is_cgroup_removed(StsProbes *self) {
  return self->bpf->bss->is_cgroup_removed;
}

/* Returns FALSE with errno set. */
static gboolean iterate(StsProbes *self, struct bpf_program *program) {
  int iterator = open_iterator(self, program);

  if (iterator < 0)
    return FALSE;
  gboolean is_whole = sts_found_threads_add(iterator);
  close(iterator);
  return is_whole;
}

static int add_record(void *unused, void *record, size_t size) {
  sts_stream_add(record, size, NULL);
  return 0;
}

/* What the runtimes have told of the threads that are found goes ahead of them. */
static void put_runtimes_first(StsProbes *self) {
  g_autoptr(GByteArray) found = sts_stream_take();
  struct ring_buffer *ring =
      ring_buffer__new(bpf_map__fd(self->bpf->maps.found_runtimes), add_record, NULL, NULL);

  if (ring)
    ring_buffer__consume(ring);
  ring_buffer__free(ring);
  sts_stream_put_back(found);
}

/* The ends come first, so that a thread that waits at one knows who has the other. */
void sts_probes_find_threads(StsProbes *self) {
  self->bpf->bss->is_attaching = TRUE;
  if (!iterate(self, self->bpf->progs.find_end) || !iterate(self, self->bpf->progs.find_thread))
    sts_stream_add_text(STS_RECORD_WARNING,
                        _("What the threads were waiting for at the start could not be read (%s)."),
                        g_strerror(errno));
  self->bpf->bss->is_attaching = FALSE;
  put_runtimes_first(self);
}

void sts_probes_add_plan(StsProbes *self, const StsProbeOrder *order, int file, GArray *sites) {
  self->bpf->bss->has_uprobes = TRUE;
  sts_uprobes_add_plan(self->uprobes, order, file, sites);
}

/* An order can be late: for a process that has ended, or for the program that it ran before. */
void sts_probes_add_runtime(StsProbes *self, const StsRuntimeOrder *order) {
  int fd = bpf_map__fd(self->bpf->maps.runtime_processes);
  StsRuntimeProcess process;

  self->bpf->bss->has_runtimes = TRUE;
  if (bpf_map_lookup_elem(fd, &order->pid, &process) != 0 ||
      memcmp(&process.plan, &order->plan, sizeof process.plan) != 0)
    bpf_map_update_elem(fd, &order->pid, &(StsRuntimeProcess){order->plan, g_get_monotonic_time()}, BPF_ANY);
  if (self->bpf->bss->enabled && !self->bpf->rodata->want_everything &&
      !sts_probes_has_target(self, order->pid))
    bpf_map_delete_elem(fd, &order->pid);
  bpf_map_update_elem(bpf_map__fd(self->bpf->maps.seen_binaries), &order->inode, &(bool){true}, BPF_ANY);
}

StsUprobes *sts_probes_get_uprobes(StsProbes *self) {
  return self->uprobes;
}

int sts_probes_get_fd(StsProbes *self) {
  return sts_rings_get_fd(self->rings);
}

/* The search visits every thread of the machine, so the more there are, the longer it rests. */
static void take_owed_stacks(StsProbes *self) {
  enum { REST_PER_WORK = 500, MAX_REST = G_TIME_SPAN_SECOND };
  struct timespec start, end;

  if (!self->bpf->bss->may_owe_stacks)
    return;
  self->bpf->bss->may_owe_stacks = FALSE;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  int iterator = bpf_iter_create(bpf_link__fd(self->owed_stacks));
  if (iterator >= 0) {
    sts_found_threads_add(iterator);
    close(iterator);
  }
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  gint64 work = (end.tv_sec - start.tv_sec) * G_TIME_SPAN_SECOND + (end.tv_nsec - start.tv_nsec) / 1000;
  self->next_search = g_get_monotonic_time() + MIN(work * REST_PER_WORK, MAX_REST);
}

void sts_probes_set_enabled(StsProbes *self, gboolean enabled) {
  if (!enabled)
    take_owed_stacks(self);
  self->bpf->bss->enabled = enabled;
}

gboolean sts_probes_drain(StsProbes *self) {
  if (self->bpf->bss->enabled && g_get_monotonic_time() >= self->next_search)
    take_owed_stacks(self);
  sts_uprobes_report(self->uprobes);
  return sts_rings_drain(self->rings, take_record, self);
}

/* The kernel skips a program that is already running on the same core. */
static guint64 count_skipped_runs(StsProbes *self) {
  struct bpf_program *program;
  guint64 n_skipped = 0;

  bpf_object__for_each_program(program, self->bpf->obj) {
    struct bpf_prog_info info = {0};
    if (bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &(guint32){sizeof info}) == 0)
      n_skipped += info.recursion_misses;
  }
  return n_skipped;
}

void sts_probes_report_losses(StsProbes *self) {
  int n_cores = libbpf_num_possible_cpus();
  g_autofree StsCoreState *cores = g_new0(StsCoreState, n_cores);
  gulong n_skipped = count_skipped_runs(self);

  bpf_map_lookup_elem(bpf_map__fd(self->bpf->maps.cores), &(guint32){0}, cores);
  for (int core = 0; core < n_cores; core++) {
    StsNumberRecord record = {sts_stream_make_head(STS_RECORD_LOST), (gint64)cores[core].n_lost};
    record.head.core = core;
    if (record.number > 0)
      sts_stream_add(&record, sizeof record, NULL);
  }
  gulong n_unplaced = self->bpf->bss->n_unplaced_faults;
  if (n_unplaced > 0)
    sts_stream_add_text(
        STS_RECORD_WARNING,
        ngettext("%lu major page fault is not shown, since its memory was unmapped meanwhile.",
                 "%lu major page faults are not shown, since their memory was unmapped meanwhile.",
                 n_unplaced),
        n_unplaced);
  if (n_skipped > 0)
    sts_stream_add_text(STS_RECORD_WARNING,
                        ngettext("The kernel withheld %lu event, of any process, that came while another of "
                                 "its kind was being recorded.",
                                 "The kernel withheld %lu events, of any process, that came while another of "
                                 "their kind was being recorded.",
                                 n_skipped),
                        n_skipped);
}
