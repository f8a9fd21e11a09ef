/* Requests to disks. */
#include "sts-tracepoint.h"

enum { DEVICE, SECTOR, N_SECTORS, RWBS };

/* An F in front asks for a flush first, then comes the operation's letter. */
static StsDiskOperation parse_operation(StsText rwbs, guint32 n_sectors) {
  if (sts_scan_char(&rwbs, 'F') && n_sectors == 0)
    return STS_DISK_FLUSH;
  if (sts_text_starts_with(rwbs, "R") && n_sectors > 0)
    return STS_DISK_READ;
  return sts_text_starts_with(rwbs, "W") ? STS_DISK_WRITE : STS_DISK_OTHER;
}

static gboolean build_request(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event) {
  guint32 device = sts_slots_number(slots, DEVICE), n_sectors = sts_slots_number(slots, N_SECTORS);

  event->disk = (StsDiskEvent){.sector = sts_slots_number(slots, SECTOR),
                               .n_sectors = n_sectors,
                               .major = device >> STS_LINUX_MINOR_BITS,
                               .minor = device & ((1U << STS_LINUX_MINOR_BITS) - 1),
                               .operation = parse_operation(sts_slots_text(slots, RWBS), n_sectors),
                               .is_requeue = self->detail != NULL};
  return sts_slots_number(slots, N_SECTORS) <= G_MAXUINT32;
}

/* "8,0 WS 4096 () 2048 + 8 [name]"; a completion has no byte count. */
STS_FLATTEN static gboolean read_request(const StsTracepoint *self, StsText text,
                                         const StsTracedSystem *system, StsEvent *event) {
  guint64 major, minor, sector, n_sectors;
  StsSlots slots;

  if (sts_text_starts_with(text, "dev="))
    return sts_tracepoint_read_by_name(self, text, system, event);
  if (!sts_scan_unsigned(&text, &major) || !sts_scan_char(&text, ',') || !sts_scan_unsigned(&text, &minor) ||
      !sts_scan_blanks(&text))
    return FALSE;
  StsText rwbs = sts_scan_word(&text);
  if (!sts_scan_past(&text, ") ") || !sts_scan_unsigned(&text, &sector) || !sts_scan_literal(&text, " + ") ||
      !sts_scan_unsigned(&text, &n_sectors) || !sts_scan_blanks(&text))
    return FALSE;
  slots.has_number = slots.has_text = 0;
  sts_slots_set_number(&slots, DEVICE, major << STS_LINUX_MINOR_BITS | minor);
  sts_slots_set_number(&slots, SECTOR, sector);
  sts_slots_set_number(&slots, N_SECTORS, n_sectors);
  sts_slots_set_text(&slots, RWBS, rwbs);
  return build_request(self, &slots, system, event);
}

static const StsEventClass request = {
    build_request, {"dev", "sector", "nr_sector", "rwbs"}, 4, read_request, .starts_with_device = TRUE};

const StsTracepoint sts_block_tracepoints[] = {
    {"block_rq_insert", STS_EVENT_DISK_QUEUE, &request, "dev sector nr_sector - rwbs"},
    {"block_rq_requeue", STS_EVENT_DISK_QUEUE, &request, "dev sector nr_sector - rwbs", "again"},
    {"block_rq_issue", STS_EVENT_DISK_ISSUE, &request, "dev sector nr_sector - rwbs"},
    {"block_rq_complete", STS_EVENT_DISK_COMPLETE, &request, "dev sector nr_sector - rwbs"},
    /* Other steps in the life of a request. Its issue and completion tell what came of them. */
    {"block_bio_queue", STS_EVENT_OTHER},
    {"block_bio_remap", STS_EVENT_OTHER},
    {"block_bio_bounce", STS_EVENT_OTHER},
    {"block_split", STS_EVENT_OTHER},
    {"block_getrq", STS_EVENT_OTHER},
    {"block_bio_backmerge", STS_EVENT_OTHER},
    {"block_bio_frontmerge", STS_EVENT_OTHER},
    {"block_rq_merge", STS_EVENT_OTHER},
    {"block_rq_remap", STS_EVENT_OTHER},
    {"block_plug", STS_EVENT_OTHER},
    {"block_unplug", STS_EVENT_OTHER},
    {"block_io_start", STS_EVENT_OTHER},
    {"block_io_done", STS_EVENT_OTHER},
    {0},
};
