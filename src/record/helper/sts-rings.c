#include "sts-rings.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIN_RING_MEBIBYTES = 4, BUSY_MICROSECONDS = 100 };

/* The kernel maps the bytes twice in a row, so no record wraps. */
typedef struct {
  guint64 *consumer;
  const guint64 *producer;
  const guint8 *bytes;
  gsize size;

  guint64 next;     /* the position of its oldest record */
  guint64 due, end; /* the producer's position at two looks */
  guint64 time;     /* of the oldest record */
} Ring;

struct _StsRings {
  GArray *rings;
  Ring bell;
  int bell_map;
  Ring **heap; /* those that hold records, the oldest first */
  guint n_waiting;
};

static gboolean map_ring(Ring *ring, int fd) {
  struct bpf_map_info info = {0};
  gsize page = sysconf(_SC_PAGESIZE);

  if (bpf_obj_get_info_by_fd(fd, &info, &(guint32){sizeof info}) != 0)
    return FALSE;
  ring->size = info.max_entries;
  ring->consumer = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  ring->producer = mmap(NULL, page + 2 * ring->size, PROT_READ, MAP_SHARED, fd, (off_t)page);
  ring->bytes = (const guint8 *)ring->producer + page;
  return ring->consumer != MAP_FAILED && ring->producer != MAP_FAILED;
}

static void unmap_ring(gpointer data) {
  Ring *ring = data;
  gsize page = sysconf(_SC_PAGESIZE);

  if (ring->size == 0)
    return;
  munmap(ring->consumer, page);
  munmap((void *)ring->producer, page + 2 * ring->size);
}

/* A core that cannot be turned off has no such file. */
static gboolean is_online(guint core) {
  g_autofree char *path = g_strdup_printf("/sys/devices/system/cpu/cpu%u", core);
  g_autofree char *online = g_build_filename(path, "online", NULL), *text = NULL;

  return g_file_get_contents(online, &text, NULL, NULL) ? *text != '0'
                                                        : g_file_test(path, G_FILE_TEST_EXISTS);
}

static guint32 choose_ring_size(int mebibytes) {
  gulong share = MAX(mebibytes / sysconf(_SC_NPROCESSORS_ONLN), MIN(mebibytes, MIN_RING_MEBIBYTES));

  return 1U << (g_bit_storage(share) - 1) << 20;
}

/* A virtual machine can have room for hundreds of cores that are not there. They share the first ring. */
static gboolean add_rings(StsRings *self, int rings_map, guint32 size) {
  guint32 n_cores = libbpf_num_possible_cpus(), count = n_cores;
  g_autofree guint32 *cores = g_new(guint32, n_cores);
  g_autofree int *fds = g_new(int, n_cores);
  gboolean is_whole = TRUE;
  guint n_made = 0;

  for (; n_made < n_cores && is_whole; n_made++) {
    cores[n_made] = n_made;
    if (n_made > 0 && !is_online(n_made)) {
      fds[n_made] = dup(fds[0]);
      continue;
    }
    fds[n_made] = bpf_map_create(BPF_MAP_TYPE_RINGBUF, "ring", 0, 0, size, NULL);
    g_array_set_size(self->rings, self->rings->len + 1);
    is_whole =
        fds[n_made] >= 0 && map_ring(&g_array_index(self->rings, Ring, self->rings->len - 1), fds[n_made]);
  }
  is_whole = is_whole && bpf_map_update_batch(rings_map, cores, fds, &count, NULL) == 0;
  int code = errno;
  while (n_made > 0)
    close(fds[--n_made]);
  errno = code;
  return is_whole;
}

StsRings *sts_rings_new(int rings_map, int bell_map, int mebibytes) {
  StsRings *self = g_new0(StsRings, 1);

  self->rings = g_array_new(FALSE, TRUE, sizeof(Ring));
  g_array_set_clear_func(self->rings, unmap_ring);
  self->bell_map = bell_map;
  if (!map_ring(&self->bell, bell_map) || !add_rings(self, rings_map, choose_ring_size(mebibytes))) {
    int code = errno;
    sts_rings_free(self);
    errno = code;
    return NULL;
  }
  self->heap = g_new(Ring *, self->rings->len);
  return self;
}

void sts_rings_free(StsRings *self) {
  unmap_ring(&self->bell);
  g_array_unref(self->rings);
  g_free(self->heap);
  g_free(self);
}

int sts_rings_get_fd(const StsRings *self) {
  return self->bell_map;
}

static guint64 read_producer(const Ring *ring) {
  return __atomic_load_n(ring->producer, __ATOMIC_ACQUIRE);
}

static const StsRecord *get_oldest(const Ring *ring) {
  return (const StsRecord *)(ring->bytes + (ring->next & (ring->size - 1)) + BPF_RINGBUF_HDR_SZ);
}

static guint32 read_length(const Ring *ring) {
  return __atomic_load_n((const guint32 *)((const guint8 *)get_oldest(ring) - BPF_RINGBUF_HDR_SZ),
                         __ATOMIC_ACQUIRE);
}

/* FALSE while the oldest record is being written. Nothing can pass it, since it may hide an older one. */
static gboolean read_time(Ring *ring) {
  if (read_length(ring) & BPF_RINGBUF_BUSY_BIT)
    return FALSE;
  ring->time = get_oldest(ring)->time;
  return TRUE;
}

static void sink(StsRings *self, guint place) {
  Ring **heap = self->heap, *ring = heap[place];

  for (guint child; (child = 2 * place + 1) < self->n_waiting; place = child) {
    child += child + 1 < self->n_waiting && heap[child + 1]->time < heap[child]->time;
    if (ring->time <= heap[child]->time)
      break;
    heap[place] = heap[child];
  }
  heap[place] = ring;
}

static gboolean fill_heap(StsRings *self) {
  self->n_waiting = 0;
  for (guint i = 0; i < self->rings->len; i++) {
    Ring *ring = &g_array_index(self->rings, Ring, i);
    ring->end = read_producer(ring);
    if (ring->next == ring->end)
      continue;
    if (!read_time(ring))
      return FALSE;
    self->heap[self->n_waiting++] = ring;
  }
  for (guint place = self->n_waiting / 2; place-- > 0;)
    sink(self, place);
  return TRUE;
}

/* Whatever is handed over is no later than a record of the first look, so all that it depends on is there at
 * the second. */
gboolean sts_rings_drain(StsRings *self, StsTakeRecord take, gpointer data) {
  Ring *rings = (Ring *)self->rings->data;
  gboolean has_room = TRUE;
  guint n_due = 0;

  __atomic_store_n(self->bell.consumer, read_producer(&self->bell), __ATOMIC_SEQ_CST);
  for (guint i = 0; i < self->rings->len; i++) {
    rings[i].due = read_producer(&rings[i]);
    n_due += rings[i].next != rings[i].due;
  }
  gboolean is_ready = fill_heap(self);
  while (n_due > 0 && is_ready && has_room) {
    Ring *ring = self->heap[0];
    has_room = take(get_oldest(ring), data);
    ring->next += (BPF_RINGBUF_HDR_SZ + read_length(ring) + 7) & ~7U;
    n_due -= ring->next == ring->due;
    if (ring->next == ring->end)
      self->heap[0] = self->heap[--self->n_waiting];
    else
      is_ready = read_time(ring);
    sink(self, 0);
  }
  for (guint i = 0; i < self->rings->len; i++)
    __atomic_store_n(rings[i].consumer, rings[i].next, __ATOMIC_RELEASE);
  if (n_due > 0 && !is_ready)
    g_usleep(BUSY_MICROSECONDS);
  return n_due > 0;
}
