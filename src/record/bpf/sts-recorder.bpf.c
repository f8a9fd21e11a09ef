/* The part of the recorder that runs in the kernel. It attaches only to tracepoints, perf events, uprobes and
 * iterators. Disks and GPUs are here, and the rest is in the headers. */
#include "sts-files.bpf.h"
#include "sts-found-ends.bpf.h"
#include "sts-found.bpf.h"
#include "sts-hits.bpf.h"
#include "sts-members.bpf.h"

/* The kernel lends its tracing helpers only to programs that may be used under the GPL. */
char program_license[] SEC("license") = "Dual MIT/GPL";

/* The addresses of the requests whose completion is wanted. */
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 32768);
  __type(key, __u64);
  __type(value, bool);
} requests SEC(".maps");

/* Returns whether the event may be the target's work, which kernel threads and interrupts also do. */
static __always_inline bool begin_device_record(StsRecord *head, StsRecordType type, __u16 size) {
  struct task_struct *task = bpf_get_current_task_btf();
  bool in_interrupt = is_in_interrupt();
  Thread *thread = follow(task, !in_interrupt && task->flags & PF_KTHREAD);

  begin_record(head, type, size);
  head->flags = in_interrupt ? STS_RECORD_IN_INTERRUPT : 0;
  if (!thread && task->pid != 0)
    hide_thread(head);
  return in_interrupt || task->flags & PF_KTHREAD || wants_stacks_of(thread);
}

static __always_inline int output_request(StsRecordType type, struct request *request, __u32 n_bytes) {
  __u64 address = (__u64)request;
  StsDiskRecord record = {0};

  if (!enabled)
    return 0;
  struct gendisk *disk = request->q->disk;
  bool is_known = bpf_map_lookup_elem(&requests, &address) != NULL;
  if (!disk || (type == STS_RECORD_DISK_DONE && !is_known))
    return 0;
  if (!begin_device_record(&record.head, type, sizeof record) && !is_known)
    return 0;
  if (type != STS_RECORD_DISK_DONE)
    bpf_map_update_elem(&requests, &address, &(bool){true}, BPF_NOEXIST);
  else if (n_bytes >= request->__data_len)
    bpf_map_delete_elem(&requests, &address);
  record.sector = request->__sector;
  record.n_sectors = n_bytes / SECTOR_SIZE;
  record.major = disk->major;
  record.minor = disk->first_minor;
  record.operation = request->cmd_flags & REQ_OP_MASK;
  bpf_probe_read_kernel_str(record.device, sizeof record.device, disk->disk_name);
  output(&record, sizeof record);
  return 0;
}

SEC("tp_btf/block_rq_insert") int on_disk_queue(__u64 *arguments) {
  struct request *request = (void *)arguments[0];

  return output_request(STS_RECORD_DISK_QUEUE, request, request->__data_len);
}

SEC("tp_btf/block_rq_issue") int on_disk_issue(__u64 *arguments) {
  struct request *request = (void *)arguments[0];

  return output_request(STS_RECORD_DISK_ISSUE, request, request->__data_len);
}

SEC("tp_btf/block_rq_complete") int on_disk_done(__u64 *arguments) {
  return output_request(STS_RECORD_DISK_DONE, (void *)arguments[0], arguments[2]);
}

/* Every process's jobs are recorded, since a job starts only when the engine's last one has ended. */
static __always_inline int output_job(StsRecordType type, struct drm_sched_fence *fence,
                                      struct drm_gpu_scheduler *scheduler) {
  StsGpuRecord record = {0};

  if (!enabled)
    return 0;
  begin_device_record(&record.head, type, sizeof record);
  record.context = BPF_CORE_READ(fence, finished.context);
  record.sequence = BPF_CORE_READ(fence, finished.seqno);
  if (scheduler) {
    bpf_probe_read_kernel_str(record.engine, sizeof record.engine, BPF_CORE_READ(scheduler, name));
    bpf_probe_read_kernel_str(record.device, sizeof record.device, BPF_CORE_READ(scheduler, dev, kobj.name));
  }
  output(&record, sizeof record);
  return 0;
}

/* The helper attaches these three, since Linux 6.17 renamed their tracepoints. */
SEC("raw_tp") int on_gpu_queue(__u64 *arguments) {
  struct drm_sched_job *job = (void *)arguments[0];

  return output_job(STS_RECORD_GPU_QUEUE, BPF_CORE_READ(job, s_fence), NULL);
}

SEC("raw_tp") int on_gpu_run(__u64 *arguments) {
  struct drm_sched_job *job = (void *)arguments[0];

  return output_job(STS_RECORD_GPU_RUN, BPF_CORE_READ(job, s_fence), BPF_CORE_READ(job, sched));
}

SEC("raw_tp") int on_gpu_done(__u64 *arguments) {
  return output_job(STS_RECORD_GPU_DONE, (void *)arguments[0], NULL);
}
