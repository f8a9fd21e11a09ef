/* Raw system calls, file systems' reads and writes, and block requests. */
#include "sts-tracepoint.h"

static gboolean build_raw_call(const StsTracepoint *self, const StsSlots *slots,
                               const StsTracedSystem *system, StsEvent *event) {
  enum { NUMBER, RESULT, ARGUMENTS = RESULT };
  guint64 number = sts_slots_number(slots, NUMBER);
  StsCallEvent *call = &event->call;

  *call = (StsCallEvent){.source = STS_CALL_NUMBERED, .abi = system->abi, .number = MIN(number, G_MAXUINT16)};
  if (self->type == STS_EVENT_CALL_EXIT) {
    call->result = sts_call_result((gint64)sts_slots_number(slots, RESULT));
    return TRUE;
  }
  call->likely_abi = sts_abi_guess(number, sts_slots_number(slots, ARGUMENTS));
  for (int i = 0; i < (int)G_N_ELEMENTS(call->arguments); i++)
    call->arguments[i] = (gint32)sts_slots_number(slots, ARGUMENTS + i);
  return TRUE;
}

static gboolean build_path(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  event->call = (StsCallEvent){.path = sts_text_intern(sts_slots_text(slots, 0), system->strings)};
  return TRUE;
}

/* A file system's operation, by direction: only direct I/O has a field for that. */
static const StsCall page_write[] = {{"page write", STS_CALL_WRITE, -1}};
static const StsCall file_sync[] = {{"sync", STS_CALL_SYNC, -1}};
static const StsCall direct_io[] = {{"direct read", STS_CALL_READ, -1}, {"direct write", STS_CALL_WRITE, -1}};
static const StsCall whole_read[] = {{"read", STS_CALL_READ, -1}};
static const StsCall whole_write[] = {{"write", STS_CALL_WRITE, -1}};

static gboolean build_step(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                           StsEvent *event) {
  enum { DEVICE, INODE, RESULT, DIRECTION };
  const StsCall *call = self->detail;
  guint32 device = sts_slots_number(slots, DEVICE);
  char name[64];

  event->call = (StsCallEvent){
      .call = call == direct_io ? &call[sts_slots_number(slots, DIRECTION) & 1] : call,
      .source = STS_CALL_STEP,
      .result = sts_slots_has(slots, RESULT) ? (gint32)sts_slots_number(slots, RESULT) : STS_CALL_NO_RESULT,
  };
  if (self->type == STS_EVENT_CALL_EXIT)
    return TRUE;
  /* Not translated: programs match it as a path. */
  g_snprintf(name, sizeof name, "inode %" G_GUINT64_FORMAT " on %u:%u", sts_slots_number(slots, INODE),
             device >> STS_LINUX_MINOR_BITS, device & ((1U << STS_LINUX_MINOR_BITS) - 1));
  event->call.path = sts_strings_add(system->strings, name);
  return TRUE;
}

static gboolean build_whole(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                            StsEvent *event) {
  event->call = (StsCallEvent){.call = self->detail,
                               .source = STS_CALL_WHOLE,
                               .result = (gint32)sts_slots_number(slots, 0),
                               .path = sts_text_intern(sts_slots_text(slots, 0), system->strings)};
  return self->type == STS_EVENT_CALL_EXIT || event->call.path != STS_NO_STRING;
}

/* An F in front asks for a flush first, then comes the operation's letter. */
StsDiskOperation sts_disk_operation_parse(StsText rwbs, guint32 n_sectors) {
  if (sts_scan_char(&rwbs, 'F') && n_sectors == 0)
    return STS_DISK_FLUSH;
  if (sts_text_starts_with(rwbs, "R") && n_sectors > 0)
    return STS_DISK_READ;
  return sts_text_starts_with(rwbs, "W") ? STS_DISK_WRITE : STS_DISK_OTHER;
}

static gboolean build_request(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event) {
  enum { DEVICE, SECTOR, N_SECTORS, RWBS };
  guint32 device = sts_slots_number(slots, DEVICE), n_sectors = sts_slots_number(slots, N_SECTORS);

  event->disk = (StsDiskEvent){.sector = sts_slots_number(slots, SECTOR),
                               .n_sectors = n_sectors,
                               .major = device >> STS_LINUX_MINOR_BITS,
                               .minor = device & ((1U << STS_LINUX_MINOR_BITS) - 1),
                               .operation = sts_disk_operation_parse(sts_slots_text(slots, RWBS), n_sectors)};
  return TRUE;
}

#define REQUEST build_request, {"dev", "sector", "nr_sector", "rwbs"}, 4
#define STEP(call) build_step, {"dev", "ino", "copied|ret", "rw"}, 2, call

const StsTracepoint sts_io_tracepoints[] = {
    {"sys_enter", STS_EVENT_CALL_ENTER, build_raw_call, {"id", "args", "args1", "args2"}, 2},
    {"sys_exit", STS_EVENT_CALL_EXIT, build_raw_call, {"id", "ret"}, 2},
    {"vfs_getname", STS_EVENT_CALL_PATH, build_path, {"pathname|filename|name"}},
    {"block_rq_insert", STS_EVENT_DISK_QUEUE, REQUEST},
    {"block_rq_issue", STS_EVENT_DISK_ISSUE, REQUEST},
    {"block_rq_complete", STS_EVENT_DISK_COMPLETE, REQUEST},
    {"ext4_write_begin", STS_EVENT_CALL_ENTER, STEP(page_write)},
    {"ext4_write_end", STS_EVENT_CALL_EXIT, STEP(page_write)},
    {"ext4_journalled_write_end", STS_EVENT_CALL_EXIT, STEP(page_write)},
    {"ext4_da_write_begin", STS_EVENT_CALL_ENTER, STEP(page_write)},
    {"ext4_da_write_end", STS_EVENT_CALL_EXIT, STEP(page_write)},
    {"ext4_sync_file_enter", STS_EVENT_CALL_ENTER, STEP(file_sync)},
    {"ext4_sync_file_exit", STS_EVENT_CALL_EXIT, STEP(file_sync)},
    {"ext4_direct_IO_enter", STS_EVENT_CALL_ENTER, STEP(direct_io)},
    {"ext4_direct_IO_exit", STS_EVENT_CALL_EXIT, STEP(direct_io)},
    {"f2fs_write_begin", STS_EVENT_CALL_ENTER, STEP(page_write)},
    {"f2fs_write_end", STS_EVENT_CALL_EXIT, STEP(page_write)},
    {"f2fs_sync_file_enter", STS_EVENT_CALL_ENTER, STEP(file_sync)},
    {"f2fs_sync_file_exit", STS_EVENT_CALL_EXIT, STEP(file_sync)},
    {"f2fs_direct_IO_enter", STS_EVENT_CALL_ENTER, STEP(direct_io)},
    {"f2fs_direct_IO_exit", STS_EVENT_CALL_EXIT, STEP(direct_io)},
    {"f2fs_dataread_start", STS_EVENT_CALL_ENTER, build_whole, {"pathbuf|entry_name"}, 1, whole_read},
    {"f2fs_dataread_end", STS_EVENT_CALL_EXIT, build_whole, {"bytes"}, 1, whole_read},
    {"f2fs_datawrite_start", STS_EVENT_CALL_ENTER, build_whole, {"pathbuf|entry_name"}, 1, whole_write},
    {"f2fs_datawrite_end", STS_EVENT_CALL_EXIT, build_whole, {"bytes"}, 1, whole_write},
    /* Not android_fs_dataread, which ends in an interrupt and not on the thread that asked. */
    {"android_fs_datawrite_start", STS_EVENT_CALL_ENTER, build_whole, {"pathbuf|entry_name"}, 1, whole_write},
    {"android_fs_datawrite_end", STS_EVENT_CALL_EXIT, build_whole, {"bytes"}, 1, whole_write},
    {0},
};
