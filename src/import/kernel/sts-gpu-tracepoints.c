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
    return sts_text_intern(sts_slots_text(slots, slot), system->strings);
  g_snprintf(name, sizeof name, "%" G_GINT64_MODIFIER "x", sts_slots_number(slots, slot));
  return sts_strings_add(system->strings, name);
}

static gboolean build_fence(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                            StsEvent *event) {
  enum { CONTEXT, SEQUENCE, ADDRESS, ENGINE, DEVICE };
  gboolean is_numbered = sts_slots_has(slots, CONTEXT);

  event->gpu = (StsGpuEvent){.context = is_numbered ? sts_slots_number(slots, CONTEXT) : STS_FENCE_ADDRESS,
                             .sequence = sts_slots_number(slots, is_numbered ? SEQUENCE : ADDRESS),
                             .engine = intern_name(slots, ENGINE, system),
                             .device = intern_name(slots, DEVICE, system),
                             .from_driver = !g_str_has_prefix(self->name, "drm_")};
  return sts_slots_has(slots, is_numbered ? SEQUENCE : ADDRESS);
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

#define SCHEDULER build_fence, {"fence_context", "fence_seqno", "fence", "name", "dev"}, 0
#define FENCE build_fence, {"context", "seqno", "fence", "timeline"}, 0
#define KGSL build_kgsl, {"id|ctx", "timestamp|ts"}, 2
#define MSM build_msm, {"id", "ringid|ring"}, 2
#define I915 build_i915, {"seqno", "class|engine|ring", "instance", "ctx", "dev", "completed|completed?"}, 2
/* Most kernels are built without i915's events about the hardware. */
#define I915_STAND_IN I915, "stands in"

const StsTracepoint sts_gpu_tracepoints[] = {
    {"drm_sched_job", STS_EVENT_GPU_QUEUE, SCHEDULER},
    {"drm_run_job", STS_EVENT_GPU_RUN, SCHEDULER},
    {"drm_sched_process_job", STS_EVENT_GPU_DONE, SCHEDULER},
    {"drm_sched_job_queue", STS_EVENT_GPU_QUEUE, SCHEDULER},
    {"drm_sched_job_run", STS_EVENT_GPU_RUN, SCHEDULER},
    {"drm_sched_job_done", STS_EVENT_GPU_DONE, SCHEDULER},
    {"amdgpu_cs_ioctl", STS_EVENT_GPU_QUEUE, FENCE},
    {"amdgpu_sched_run_job", STS_EVENT_GPU_RUN, FENCE},
    {"dma_fence_signaled", STS_EVENT_GPU_DONE, FENCE},
    {"fence_signaled", STS_EVENT_GPU_DONE, FENCE},
    {"adreno_cmdbatch_queued", STS_EVENT_GPU_QUEUE, KGSL},
    {"adreno_cmdbatch_submitted", STS_EVENT_GPU_RUN, KGSL},
    {"adreno_cmdbatch_retired", STS_EVENT_GPU_DONE, KGSL},
    {"msm_gpu_submit", STS_EVENT_GPU_QUEUE, MSM},
    {"msm_gpu_submit_flush", STS_EVENT_GPU_RUN, MSM},
    {"msm_gpu_submit_retired", STS_EVENT_GPU_DONE, MSM},
    {"i915_request_add", STS_EVENT_GPU_QUEUE, I915_STAND_IN},
    {"i915_request_in", STS_EVENT_GPU_RUN, I915},
    {"i915_request_out", STS_EVENT_GPU_DONE, I915},
    {"i915_request_retire", STS_EVENT_GPU_DONE, I915_STAND_IN},
    {"i915_gem_request_add", STS_EVENT_GPU_QUEUE, I915_STAND_IN},
    {"i915_gem_request_in", STS_EVENT_GPU_RUN, I915},
    {"i915_gem_request_retire", STS_EVENT_GPU_DONE, I915_STAND_IN},
    {0},
};
