/* GPU jobs: the DRM scheduler's, and those of amdgpu, i915, msm and Adreno's kgsl. */
#include "sts-tracepoint.h"

/* Added to the contexts of drivers that number jobs on their own, to keep them apart from fences. */
#define KGSL_CONTEXTS (G_GUINT64_CONSTANT(1) << 62)
#define MSM_CONTEXTS (G_GUINT64_CONSTANT(2) << 62)

static StsStringId intern_numbered(const StsTracedSystem *system, const char *prefix, guint64 number) {
  char name[64];

  g_snprintf(name, sizeof name, "%s%" G_GUINT64_FORMAT, prefix, number);
  return sts_strings_add(system->strings, name);
}

/* Some kernels record only the address of a name. */
static StsStringId intern_name(const StsSlots *slots, int slot, const StsTracedSystem *system) {
  char name[32];

  if (sts_slots_number(slots, slot) == 0)
    return sts_slots_intern(slots, slot, system->strings);
  g_snprintf(name, sizeof name, "%" G_GINT64_MODIFIER "x", sts_slots_number(slots, slot));
  return sts_strings_add(system->strings, name);
}

enum { FENCE_CONTEXT, FENCE_SEQUENCE, FENCE_ADDRESS, FENCE_ENGINE, FENCE_DEVICE };

static gboolean build_fence(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                            StsEvent *event) {
  gboolean is_numbered = sts_slots_has(slots, FENCE_CONTEXT);

  event->gpu =
      (StsGpuEvent){.context = is_numbered ? sts_slots_number(slots, FENCE_CONTEXT) : STS_FENCE_ADDRESS,
                    .sequence = sts_slots_number(slots, is_numbered ? FENCE_SEQUENCE : FENCE_ADDRESS),
                    .engine = intern_name(slots, FENCE_ENGINE, system),
                    .device = intern_name(slots, FENCE_DEVICE, system),
                    .from_driver = !sts_text_starts_with(sts_text_of(self->name), "drm_")};
  return sts_slots_has(slots, is_numbered ? FENCE_SEQUENCE : FENCE_ADDRESS);
}

static gboolean find_name(StsText text, const char *key, StsSlots *slots, int slot) {
  if (!sts_scan_past(&text, key))
    return FALSE;
  StsText word = sts_scan_word(&text);
  sts_slots_set_text(slots, slot, sts_scan_until(&word, ','));
  return TRUE;
}

/* "fence=77:1" since Linux 6.17, and before it "context=77, seqno=1" or the fence's address. */
static void find_fence(StsText text, StsSlots *slots) {
  StsText rest = text;
  const char *separator = "seqno=";
  guint64 first, second;

  if (!sts_scan_past(&rest, "context=")) {
    if (!sts_scan_past(&text, "fence="))
      return;
    rest = text;
    separator = ":";
    if (sts_scan_hex(&text, &first) && !sts_text_starts_with(text, separator)) {
      sts_slots_set_number(slots, FENCE_ADDRESS, first);
      return;
    }
  }
  if (sts_scan_unsigned(&rest, &first) && sts_scan_past(&rest, separator) &&
      sts_scan_unsigned(&rest, &second)) {
    sts_slots_set_number(slots, FENCE_CONTEXT, first);
    sts_slots_set_number(slots, FENCE_SEQUENCE, second);
  }
}

static gboolean read_scheduled_job(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                                   StsEvent *event) {
  StsSlots slots = {0};

  if (!find_name(text, "ring=", &slots, FENCE_ENGINE))
    find_name(text, "name=", &slots, FENCE_ENGINE);
  find_name(text, "dev=", &slots, FENCE_DEVICE);
  find_fence(text, &slots);
  return build_fence(self, &slots, system, event);
}

STS_FLATTEN static gboolean read_fence(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                                       StsEvent *event) {
  StsSlots slots = {0};

  find_name(text, "timeline=", &slots, FENCE_ENGINE);
  find_fence(text, &slots);
  return build_fence(self, &slots, system, event);
}

/* Its rings take turns on one engine. */
static gboolean build_kgsl(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  event->gpu = (StsGpuEvent){.context = KGSL_CONTEXTS | (guint32)sts_slots_number(slots, 0),
                             .sequence = (guint32)sts_slots_number(slots, 1),
                             .engine = sts_strings_add(system->strings, "kgsl-3d0"),
                             .from_driver = TRUE};
  return TRUE;
}

/* A ring has the name that msm gives its DRM scheduler. */
static gboolean build_msm(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                          StsEvent *event) {
  event->gpu = (StsGpuEvent){.context = MSM_CONTEXTS,
                             .sequence = (guint32)sts_slots_number(slots, 0),
                             .engine = intern_numbered(system, "ring", sts_slots_number(slots, 1)),
                             .from_driver = TRUE};
  return TRUE;
}

/* A request's context and number are its fence's, so dma_fence_signaled ends it too. */
static gboolean build_i915(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  enum { SEQUENCE, CLASS, INSTANCE, CONTEXT, DEVICE, COMPLETED };
  static const char *const classes[] = {"rcs", "bcs", "vcs", "vecs", "ccs"};
  guint64 class = sts_slots_number(slots, CLASS);
  StsGpuEvent *gpu = &event->gpu;

  *gpu = (StsGpuEvent){.context = sts_slots_number(slots, CONTEXT),
                       .sequence = sts_slots_number(slots, SEQUENCE),
                       .device = intern_numbered(system, "card", sts_slots_number(slots, DEVICE)),
                       .from_driver = TRUE,
                       .stands_in = self->detail != NULL};
  if (!sts_slots_has(slots, INSTANCE))
    gpu->engine = intern_numbered(system, "ring", class);
  else
    gpu->engine = intern_numbered(system, class < G_N_ELEMENTS(classes) ? classes[class] : "virtual",
                                  sts_slots_number(slots, INSTANCE));
  /* The oldest kernels number each ring's requests. */
  if (!sts_slots_has(slots, CONTEXT))
    gpu->context = STS_FENCE_ADDRESS - 1 - gpu->engine;
  /* A request also leaves the hardware when it is preempted. */
  if (g_str_has_suffix(self->name, "_out") && sts_slots_number(slots, COMPLETED) == 0)
    event->type = STS_EVENT_OTHER;
  return TRUE;
}

static const StsEventClass scheduled_job = {
    build_fence, {"fence_context", "fence_seqno", "fence", "name", "dev"}, 0, read_scheduled_job};
/* A driver's job names the fence that signals when it has finished. */
static const StsEventClass fence = {build_fence, {"context", "seqno", "fence", "timeline"}, 0, read_fence};
static const StsEventClass kgsl = {build_kgsl, {"id|ctx", "timestamp|ts"}, 2};
static const StsEventClass msm = {build_msm, {"id", "ringid|ring"}, 2};
static const StsEventClass i915 = {
    build_i915, {"seqno", "class|engine|ring", "instance", "ctx", "dev", "completed|completed?"}, 2};

/* Most kernels are built without i915's events about the hardware. */
#define STANDS_IN "stands in"

const StsTracepoint sts_gpu_tracepoints[] = {
    {"drm_sched_job", STS_EVENT_GPU_QUEUE, &scheduled_job, "- fence - - - name"},
    {"drm_run_job", STS_EVENT_GPU_RUN, &scheduled_job, "- fence - - - name"},
    {"drm_sched_process_job", STS_EVENT_GPU_DONE, &scheduled_job, "fence"},
    {"drm_sched_job_queue", STS_EVENT_GPU_QUEUE, &scheduled_job, "name - - dev fence_context fence_seqno"},
    {"drm_sched_job_run", STS_EVENT_GPU_RUN, &scheduled_job, "name - - dev fence_context fence_seqno"},
    {"drm_sched_job_done", STS_EVENT_GPU_DONE, &scheduled_job, "fence_context fence_seqno"},
    {"amdgpu_cs_ioctl", STS_EVENT_GPU_QUEUE, &fence},
    {"amdgpu_sched_run_job", STS_EVENT_GPU_RUN, &fence},
    {"dma_fence_signaled", STS_EVENT_GPU_DONE, &fence, "context - seqno timeline"},
    {"fence_signaled", STS_EVENT_GPU_DONE, &fence, "context - seqno timeline"},
    {"adreno_cmdbatch_queued", STS_EVENT_GPU_QUEUE, &kgsl, "id timestamp"},
    {"adreno_cmdbatch_submitted", STS_EVENT_GPU_RUN, &kgsl, "id timestamp"},
    {"adreno_cmdbatch_retired", STS_EVENT_GPU_DONE, &kgsl, "id timestamp"},
    {"adreno_cmdbatch_sync", STS_EVENT_OTHER},
    {"msm_gpu_submit", STS_EVENT_GPU_QUEUE, &msm},
    {"msm_gpu_submit_flush", STS_EVENT_GPU_RUN, &msm},
    {"msm_gpu_submit_retired", STS_EVENT_GPU_DONE, &msm},
    {"i915_request_add", STS_EVENT_GPU_QUEUE, &i915, NULL, STANDS_IN},
    {"i915_request_in", STS_EVENT_GPU_RUN, &i915},
    {"i915_request_out", STS_EVENT_GPU_DONE, &i915},
    {"i915_request_retire", STS_EVENT_GPU_DONE, &i915, NULL, STANDS_IN},
    {"i915_gem_request_add", STS_EVENT_GPU_QUEUE, &i915, NULL, STANDS_IN},
    {"i915_gem_request_in", STS_EVENT_GPU_RUN, &i915},
    {"i915_gem_request_retire", STS_EVENT_GPU_DONE, &i915, NULL, STANDS_IN},
    /* Of a fence's life, only its signal matters. */
    {"dma_fence_init", STS_EVENT_OTHER},
    {"dma_fence_emit", STS_EVENT_OTHER},
    {"dma_fence_enable_signal", STS_EVENT_OTHER},
    {"dma_fence_destroy", STS_EVENT_OTHER},
    {"fence_init", STS_EVENT_OTHER},
    {"fence_enable_signal", STS_EVENT_OTHER},
    {"fence_destroy", STS_EVENT_OTHER},
    {0},
};
