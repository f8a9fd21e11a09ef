#include "sts-disk-tracker.h"

enum { SECTOR_BYTES = 512 };

typedef struct {
  StsKey key; /* the device, and the first sector that has not completed */
  StsTime queued, issued;
  guint32 n_sectors, n_pending_sectors;
  StsDiskOperation operation;
  StsThreadId thread;
  StsStringId path;
  gboolean is_requeued;
} Request;

/* Issues of a sector that was already under way. Each is a request of its own, or the same one again in a
 * capture without requeue events: only a completion of its own tells. */
typedef struct {
  StsKey key;
  GQueue requests;
} Repeats;

typedef struct {
  StsTrack *tracks[STS_N_DIRECTIONS];
  GQueue flushes; /* Request; a flush completes under another sector number, so they pair in order */
  guint n_requeued_flushes;
} Drive;

struct _StsDiskTracker {
  StsCapture *capture;
  StsDamage *damage;
  GTree *queued;        /* of Request, by their keys */
  GHashTable *requests; /* a set of those that were issued */
  GHashTable *repeats;  /* a set of Repeats */
  GPtrArray *drives;
  StsIdMap drive_numbers;
  StsIdMap named_tracks; /* a disk's name and a direction → its track, for requests that come whole */
};

static void drive_free(gpointer data) {
  g_queue_clear_full(&((Drive *)data)->flushes, g_free);
  g_free(data);
}

static void repeats_free(gpointer data) {
  g_queue_clear_full(&((Repeats *)data)->requests, g_free);
  g_free(data);
}

static int compare_keys(gconstpointer left, gconstpointer right, gpointer unused) {
  const StsKey *a = left, *b = right;

  return a->high != b->high ? (a->high > b->high) - (a->high < b->high)
                            : (a->low > b->low) - (a->low < b->low);
}

StsDiskTracker *sts_disk_tracker_new(StsCapture *capture, StsDamage *damage) {
  StsDiskTracker *self = g_new0(StsDiskTracker, 1);

  self->capture = capture;
  self->damage = damage;
  self->queued = g_tree_new_full(compare_keys, NULL, g_free, NULL);
  self->requests = g_hash_table_new_full(sts_key_hash, sts_key_equal, g_free, NULL);
  self->repeats = g_hash_table_new_full(sts_key_hash, sts_key_equal, repeats_free, NULL);
  self->drives = g_ptr_array_new_with_free_func(drive_free);
  return self;
}

void sts_disk_tracker_free(StsDiskTracker *self) {
  g_tree_unref(self->queued);
  g_hash_table_unref(self->requests);
  g_hash_table_unref(self->repeats);
  g_ptr_array_unref(self->drives);
  sts_id_map_clear(&self->drive_numbers);
  sts_id_map_clear(&self->named_tracks);
  g_free(self);
}

static StsKey key_of(const StsDiskEvent *disk) {
  return (StsKey){sts_id_pair(disk->major, disk->minor), disk->sector};
}

static Drive *get_drive(StsDiskTracker *self, const StsDiskEvent *disk) {
  guint32 number = sts_id_map_number(&self->drive_numbers, key_of(disk).high);

  if (number == self->drives->len)
    g_ptr_array_add(self->drives, g_new0(Drive, 1));
  return g_ptr_array_index(self->drives, number);
}

static void add_request(StsDiskTracker *self, const StsEvent *completion, const Request *request) {
  const StsDiskEvent *disk = &completion->disk;
  gboolean is_read = request->operation == STS_DISK_READ;
  StsTrack **track = &get_drive(self, disk)->tracks[is_read ? STS_DIRECTION_READ : STS_DIRECTION_WRITE];

  if (!*track) {
    g_autofree char *number = g_strdup_printf("%u:%u", disk->major, disk->minor);
    const char *name =
        disk->device != STS_NO_STRING ? sts_capture_string(self->capture, disk->device) : number;
    *track =
        sts_capture_add_track(self->capture, is_read ? STS_CHANNEL_DISK_READ : STS_CHANNEL_DISK_WRITE, name);
  }
  StsItems *items = &(*track)->items;
  guint32 row = sts_items_add(items, (StsRange){request->issued, completion->time}, request->path,
                              STS_ITEM_HAS_BYTES | (is_read ? 0 : STS_ITEM_WRITE));
  STS_SPARSE_SET(items, bytes, row, (gint64)request->n_sectors * SECTOR_BYTES);
  STS_SPARSE_SET(items, issuer, row, request->thread);
  if (request->queued != STS_NO_TIME) {
    items->flags[row] |= STS_ITEM_HAS_QUEUED;
    STS_SPARSE_SET(items, queued, row, request->issued - request->queued);
  }
}

/* A request grows at either end while it is queued, and takes in its neighbours. So those that lie within
 * what is issued are its parts, and the oldest tells who asked first. */
static void take_queued_parts(StsDiskTracker *self, Request *request) {
  enum { MAX_STRANGERS = 64 }; /* keeps requests that are never issued from slowing all others */
  GTreeNode *node = g_tree_lower_bound(self->queued, &request->key);

  for (guint n_strangers = 0; node && n_strangers < MAX_STRANGERS;) {
    Request part = *(Request *)g_tree_node_key(node);
    guint64 offset = part.key.low - request->key.low;
    if (part.key.high != request->key.high || offset >= request->n_sectors)
      return;
    if (offset > 0 &&
        (part.operation != request->operation || offset + part.n_sectors > request->n_sectors)) {
      node = g_tree_node_next(node);
      n_strangers++;
      continue;
    }
    if (request->queued == STS_NO_TIME || part.queued < request->queued) {
      request->queued = part.queued;
      request->thread = part.thread;
      request->path = part.path;
    }
    g_tree_remove(self->queued, &part.key);
    if (part.n_sectors >= request->n_sectors)
      return;
    node = g_tree_upper_bound(self->queued, &part.key);
  }
}

static void start_flush(StsDiskTracker *self, const StsEvent *event, const Request *flush) {
  Drive *drive = get_drive(self, &event->disk);

  if (event->type == STS_EVENT_DISK_QUEUE)
    drive->n_requeued_flushes += event->disk.is_requeue && drive->n_requeued_flushes < drive->flushes.length;
  else if (drive->n_requeued_flushes > 0)
    drive->n_requeued_flushes--;
  else
    g_queue_push_tail(&drive->flushes, g_memdup2(flush, sizeof *flush));
}

static void add_repeat(StsDiskTracker *self, const Request *request) {
  Repeats *repeats = g_hash_table_lookup(self->repeats, &request->key);

  if (!repeats) {
    repeats = g_memdup2(&(Repeats){request->key}, sizeof *repeats);
    g_hash_table_add(self->repeats, repeats);
  }
  g_queue_push_tail(&repeats->requests, g_memdup2(request, sizeof *request));
}

/* The oldest request under way for @key, or NULL. */
static Request *take_issued(StsDiskTracker *self, const StsKey *key) {
  Request *request;

  if (g_hash_table_steal_extended(self->requests, key, (gpointer *)&request, NULL))
    return request;
  Repeats *repeats = g_hash_table_lookup(self->repeats, key);
  return repeats ? g_queue_pop_head(&repeats->requests) : NULL;
}

static void start(StsDiskTracker *self, const StsEvent *event, StsThreadId thread, StsStringId path) {
  const StsDiskEvent *disk = &event->disk;
  gboolean is_issue = event->type == STS_EVENT_DISK_ISSUE;
  Request fresh = {key_of(disk),    is_issue ? STS_NO_TIME : event->time,
                   event->time,     disk->n_sectors,
                   disk->n_sectors, disk->operation,
                   thread,          path};

  if (disk->operation == STS_DISK_OTHER) {
    self->damage->counts[STS_DAMAGE_OTHER_REQUESTS] += is_issue;
    return;
  }
  if (disk->n_sectors == 0) {
    start_flush(self, event, &fresh);
    return;
  }

  Request *issued = g_hash_table_lookup(self->requests, &fresh.key);
  gboolean is_repeat = issued && issued->operation == disk->operation;

  /* One that the driver turned down is still the same request when it is queued and issued again. */
  if (disk->is_requeue || (is_repeat && issued->is_requeued)) {
    if (is_repeat)
      issued->is_requeued = !is_issue;
  } else if (is_issue && is_repeat) {
    take_queued_parts(self, &fresh);
    add_repeat(self, &fresh);
  } else if (is_issue) {
    self->damage->counts[STS_DAMAGE_UNFINISHED_REQUESTS] += issued != NULL;
    g_hash_table_remove(self->repeats, &fresh.key);
    take_queued_parts(self, &fresh);
    g_hash_table_add(self->requests, g_memdup2(&fresh, sizeof fresh));
  } else if (!g_tree_lookup_node(self->queued, &fresh.key)) {
    g_tree_insert(self->queued, g_memdup2(&fresh, sizeof fresh), NULL);
  }
}

static void complete(StsDiskTracker *self, const StsEvent *event) {
  const StsDiskEvent *disk = &event->disk;
  StsKey key = key_of(disk);

  /* A write that needed a flush completes a second time after it, with no sectors. That is no flush. */
  if (disk->n_sectors == 0) {
    g_autofree Request *flush =
        disk->operation == STS_DISK_FLUSH ? g_queue_pop_head(&get_drive(self, disk)->flushes) : NULL;
    if (flush)
      add_request(self, event, flush);
    return;
  }

  g_autofree Request *request = take_issued(self, &key);
  if (!request) {
    g_tree_remove(self->queued, &key);
    return;
  }
  if (disk->n_sectors >= request->n_pending_sectors) {
    add_request(self, event, request);
  } else {
    request->key.low += disk->n_sectors;
    request->n_pending_sectors -= disk->n_sectors;
    g_hash_table_add(self->requests, g_steal_pointer(&request));
  }
}

void sts_disk_tracker_add(StsDiskTracker *self, const StsEvent *event, StsThreadId thread, StsStringId path) {
  gboolean in_thread = sts_is_thread(thread) && event->context != STS_CONTEXT_INTERRUPT;

  if (event->type == STS_EVENT_DISK_COMPLETE)
    complete(self, event);
  else
    start(self, event, in_thread ? thread : STS_INTERRUPT, in_thread ? path : STS_NO_STRING);
}

void sts_disk_tracker_add_whole(StsDiskTracker *self, const StsEvent *event, StsThreadId issuer) {
  const StsTransferEvent *request = &event->transfer;
  StsChannelKind kind = request->flags & STS_ITEM_WRITE ? STS_CHANNEL_DISK_WRITE : STS_CHANNEL_DISK_READ;
  guint64 key = sts_id_pair(request->means, kind);

  if (sts_id_map_get(&self->named_tracks, key) == STS_NO_ID) {
    sts_id_map_set(&self->named_tracks, key, self->capture->tracks->len);
    sts_capture_add_track(self->capture, kind, sts_capture_string(self->capture, request->means));
  }
  StsItems *items = &sts_capture_track(self->capture, sts_id_map_get(&self->named_tracks, key))->items;
  StsRange range = {MAX(request->start, self->capture->range.start), event->time};
  guint32 row = sts_items_add_transfer(items, range, request->name, request);
  STS_SPARSE_SET(items, issuer, row, issuer);
}

void sts_disk_tracker_lose(StsDiskTracker *self) {
  guint64 *n_unfinished = &self->damage->counts[STS_DAMAGE_UNFINISHED_REQUESTS];

  *n_unfinished += g_hash_table_size(self->requests);
  g_hash_table_remove_all(self->requests);
  g_hash_table_remove_all(self->repeats);
  g_tree_remove_all(self->queued);
  for (guint i = 0; i < self->drives->len; i++) {
    Drive *drive = g_ptr_array_index(self->drives, i);
    *n_unfinished += drive->flushes.length;
    drive->n_requeued_flushes = 0;
    g_queue_clear_full(&drive->flushes, g_free);
  }
}

void sts_disk_tracker_finish(StsDiskTracker *self) {
  sts_disk_tracker_lose(self);
}
