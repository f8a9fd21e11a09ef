/* File systems' own accounts of reads, writes and syncs. */
#include "sts-tracepoint.h"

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
  event->call = (StsCallEvent){.call = self->detail, .source = STS_CALL_WHOLE};
  if (self->type == STS_EVENT_CALL_EXIT) {
    event->call.result = (gint32)sts_slots_number(slots, 0);
    return TRUE;
  }
  event->call.path = sts_slots_intern(slots, 0, system->strings);
  return event->call.path != STS_NO_STRING;
}

static const StsEventClass step = {
    build_step, {"dev", "ino", "copied|ret", "rw"}, 2, .starts_with_device = TRUE};
static const StsEventClass whole_start = {build_whole, {"pathbuf|entry_name"}, 1};
static const StsEventClass whole_end = {build_whole, {"bytes"}, 1};

const StsTracepoint sts_file_system_tracepoints[] = {
    {"ext4_write_begin", STS_EVENT_CALL_ENTER, &step, "dev ino", page_write},
    {"ext4_write_end", STS_EVENT_CALL_EXIT, &step, "dev ino - - copied", page_write},
    {"ext4_journalled_write_end", STS_EVENT_CALL_EXIT, &step, "dev ino - - copied", page_write},
    {"ext4_da_write_begin", STS_EVENT_CALL_ENTER, &step, "dev ino", page_write},
    {"ext4_da_write_end", STS_EVENT_CALL_EXIT, &step, "dev ino - - copied", page_write},
    {"ext4_sync_file_enter", STS_EVENT_CALL_ENTER, &step, "dev ino", file_sync},
    {"ext4_sync_file_exit", STS_EVENT_CALL_EXIT, &step, "dev ino ret", file_sync},
    {"ext4_direct_IO_enter", STS_EVENT_CALL_ENTER, &step, "dev ino - - rw", direct_io},
    {"ext4_direct_IO_exit", STS_EVENT_CALL_EXIT, &step, "dev ino - - rw ret", direct_io},
    {"f2fs_write_begin", STS_EVENT_CALL_ENTER, &step, "dev ino", page_write},
    {"f2fs_write_end", STS_EVENT_CALL_EXIT, &step, "dev ino - - copied", page_write},
    {"f2fs_sync_file_enter", STS_EVENT_CALL_ENTER, &step, "dev ino", file_sync},
    {"f2fs_sync_file_exit", STS_EVENT_CALL_EXIT, &step, "dev ino - - ret", file_sync},
    {"f2fs_direct_IO_enter", STS_EVENT_CALL_ENTER, &step, NULL, direct_io},
    {"f2fs_direct_IO_exit", STS_EVENT_CALL_EXIT, &step, NULL, direct_io},
    {"f2fs_dataread_start", STS_EVENT_CALL_ENTER, &whole_start, NULL, whole_read},
    {"f2fs_dataread_end", STS_EVENT_CALL_EXIT, &whole_end, NULL, whole_read},
    {"f2fs_datawrite_start", STS_EVENT_CALL_ENTER, &whole_start, NULL, whole_write},
    {"f2fs_datawrite_end", STS_EVENT_CALL_EXIT, &whole_end, NULL, whole_write},
    /* Not android_fs_dataread, which ends in an interrupt and not on the thread that asked. */
    {"android_fs_datawrite_start", STS_EVENT_CALL_ENTER, &whole_start, "- - - - - pathbuf", whole_write},
    {"android_fs_datawrite_end", STS_EVENT_CALL_EXIT, &whole_end, "bytes", whole_write},
    {0},
};
