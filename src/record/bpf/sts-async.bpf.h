/* File operations that outlast the call which starts them: those of io_uring and of libaio. */
#pragma once

#include <linux/aio_abi.h>

#include "sts-paths.bpf.h"

enum { NO_OPERATION = -1, MAX_AIO_BATCH = 1 << 16, URING_CORE_SHIFT = 48 };

/* The key of each io_uring request whose completion is wanted, by its address. */
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 65536);
  __type(key, __u64);
  __type(value, __u64);
} uring_requests SEC(".maps");

static __always_inline bool output_submission(Scratch *scratch, __u64 key, StsAsyncKind kind,
                                              struct file *file) {
  scratch->async = (StsAsyncRecord){.key = key, .kind = kind};
  begin_record(&scratch->head, STS_RECORD_ASYNC_BEGIN, sizeof scratch->async);
  if (file)
    append_path(scratch, &file->f_path);
  return output_scratch(scratch);
}

/* Any thread can be running. */
static __noinline int output_outcome(Scratch *scratch, __u64 key, StsAsyncOutcome outcome, __s64 result,
                                     struct file *file) {
  scratch->async = (StsAsyncRecord){.key = key, .result = result, .outcome = outcome};
  begin_record(&scratch->head, STS_RECORD_ASYNC_END, sizeof scratch->async);
  hide_thread(&scratch->head);
  if (file)
    append_path(scratch, &file->f_path);
  return output_scratch(scratch);
}

static __always_inline int find_uring_kind(__u8 opcode) {
  switch (opcode) {
  case IORING_OP_READ:
  case IORING_OP_READV:
  case IORING_OP_READ_FIXED:
  case IORING_OP_READV_FIXED:
    return STS_ASYNC_URING_READ;
  case IORING_OP_WRITE:
  case IORING_OP_WRITEV:
  case IORING_OP_WRITE_FIXED:
  case IORING_OP_WRITEV_FIXED:
    return STS_ASYNC_URING_WRITE;
  case IORING_OP_FSYNC:
  case IORING_OP_SYNC_FILE_RANGE:
    return STS_ASYNC_URING_SYNC;
  default:
    return NO_OPERATION;
  }
}

/* The helper attaches these two, since Linux 6.3 renamed the first one's tracepoint. A registered file is
 * known only once the request runs, so its path comes with the completion. */
SEC("raw_tp") int on_uring_submit(__u64 *arguments) {
  struct io_kiocb *request = (void *)arguments[0];
  __u64 address = arguments[0];

  if (!bpf_core_type_exists(struct io_kiocb) || !enabled)
    return 0;
  Scratch *scratch = get_scratch(SCRATCH_URING_SUBMIT);
  if (!scratch)
    return 0;
  /* A completion that finds its queue full passes no tracepoint. */
  __u64 *earlier = bpf_map_lookup_elem(&uring_requests, &address);
  if (earlier) {
    output_outcome(scratch, *earlier, STS_ASYNC_UNSEEN, 0, NULL);
    bpf_map_delete_elem(&uring_requests, &address);
  }
  int kind = find_uring_kind(BPF_CORE_READ(request, opcode));
  if (kind == NO_OPERATION || !follow_target())
    return 0;
  __u32 flags = BPF_CORE_READ(request, flags);
  struct file *file = NULL;
  if (!(flags & REQ_F_FIXED_FILE)) {
    file = find_file(BPF_CORE_READ(request, cqe.fd));
    if (!is_stored_file(file))
      return 0;
  }
  StsCoreState *core = get_core();
  if (!core)
    return 0;
  __u64 key = (__u64)bpf_get_smp_processor_id() << URING_CORE_SHIFT | core->n_uring_requests++;
  if (!output_submission(scratch, key, kind, file))
    return 0;
  if (flags & REQ_F_CQE_SKIP)
    output_outcome(scratch, key, STS_ASYNC_UNSEEN, 0, NULL);
  else
    bpf_map_update_elem(&uring_requests, &address, &key, BPF_ANY);
  return 0;
}

SEC("raw_tp") int on_uring_complete(__u64 *arguments) {
  struct io_kiocb *request = (void *)arguments[1];
  __u64 address = arguments[1];

  if (!bpf_core_type_exists(struct io_kiocb) || !enabled)
    return 0;
  __u64 *key = bpf_map_lookup_elem(&uring_requests, &address);
  if (!key)
    return 0;
  Scratch *scratch = get_scratch(SCRATCH_URING_COMPLETE);
  if (!scratch)
    return 0;
  struct file *file = BPF_CORE_READ(request, file);
  if (!is_stored_file(file))
    output_outcome(scratch, *key, STS_ASYNC_WITHDRAWN, 0, NULL);
  else
    output_outcome(scratch, *key, STS_ASYNC_DONE, BPF_CORE_READ(request, cqe.res),
                   BPF_CORE_READ(request, flags) & REQ_F_FIXED_FILE ? file : NULL);
  bpf_map_delete_elem(&uring_requests, &address);
  return 0;
}

/* libaio has no tracepoints, so its requests are read from the program's memory: at io_submit(), and when
 * io_getevents() hands over their results. */
typedef struct {
  Scratch *scratch;
  __u64 items; /* the program's array */
} AioBatch;

/* All that a result tells of its request. The top bit keeps it apart from the keys of io_uring. */
static __always_inline __u64 make_aio_key(__u64 address, __u64 data) {
  return (address * multiplier(0) + data * multiplier(1) +
          (bpf_get_current_pid_tgid() >> 32) * multiplier(2)) |
         1ULL << 63;
}

static __always_inline int find_aio_kind(__u16 opcode) {
  switch (opcode) {
  case IOCB_CMD_PREAD:
  case IOCB_CMD_PREADV:
    return STS_ASYNC_AIO_READ;
  case IOCB_CMD_PWRITE:
  case IOCB_CMD_PWRITEV:
    return STS_ASYNC_AIO_WRITE;
  case IOCB_CMD_FSYNC:
  case IOCB_CMD_FDSYNC:
    return STS_ASYNC_AIO_SYNC;
  default:
    return NO_OPERATION;
  }
}

/* Returns its address, or 0. */
static __always_inline __u64 read_aio_request(const AioBatch *batch, __u32 index, struct iocb *request) {
  __u64 address = 0;

  bpf_probe_read_user(&address, sizeof address, (__u64 *)batch->items + index);
  return bpf_probe_read_user(request, sizeof *request, (void *)address) == 0 ? address : 0;
}

static long submit_aio(__u32 index, AioBatch *batch) {
  struct iocb request;
  __u64 address = read_aio_request(batch, index, &request);
  int kind = find_aio_kind(request.aio_lio_opcode);
  struct file *file = find_file(request.aio_fildes);

  if (address != 0 && kind != NO_OPERATION && is_stored_file(file))
    output_submission(batch->scratch, make_aio_key(address, request.aio_data), kind, file);
  return address == 0;
}

static long withdraw_aio(__u32 index, AioBatch *batch) {
  struct iocb request;
  __u64 address = read_aio_request(batch, index, &request);

  if (address != 0)
    output_outcome(batch->scratch, make_aio_key(address, request.aio_data), STS_ASYNC_WITHDRAWN, 0, NULL);
  return address == 0;
}

static long collect_aio(__u32 index, AioBatch *batch) {
  struct io_event event;

  if (bpf_probe_read_user(&event, sizeof event, (struct io_event *)batch->items + index) != 0)
    return 1;
  output_outcome(batch->scratch, make_aio_key(event.obj, event.data), STS_ASYNC_DONE, event.res, NULL);
  return 0;
}

static __always_inline __u32 limit_batch(long count) {
  return count < 0 ? 0 : count > MAX_AIO_BATCH ? MAX_AIO_BATCH : count;
}

static __always_inline void enter_aio_submit(Scratch *scratch, const struct pt_regs *registers) {
  bpf_loop(limit_batch(CALL_ARGUMENT(registers, 1)), submit_aio,
           &(AioBatch){scratch, CALL_ARGUMENT(registers, 2)}, 0);
}

/* The kernel takes the first @result requests, and not the rest. */
static __always_inline void leave_aio_submit(Scratch *scratch, const struct pt_regs *registers, long result) {
  __u64 n_taken = limit_batch(result);

  bpf_loop(limit_batch(CALL_ARGUMENT(registers, 1) - n_taken), withdraw_aio,
           &(AioBatch){scratch, CALL_ARGUMENT(registers, 2) + n_taken * sizeof(__u64)}, 0);
}

static __always_inline void leave_aio_collect(Scratch *scratch, const struct pt_regs *registers,
                                              long result) {
  bpf_loop(limit_batch(result), collect_aio, &(AioBatch){scratch, CALL_ARGUMENT(registers, 3)}, 0);
}
