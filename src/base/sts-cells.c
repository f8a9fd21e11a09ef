#include "sts-cells.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "sts-huge-pages.h"
#include "sts-mapping.h"
#include "sts-memory.h"

#define MAX_SCRATCH_SIZE ((gsize)1 << (sizeof(gsize) > 4 ? 41 : 30))

enum { SMALLEST_SPILLED = 512, GROWTH = 1 << 24, N_CLASSES = 256, CHECK_INTERVAL_US = 10000 };

/* What precedes each block of the scratch file. */
typedef struct Header {
  gsize size_class;
  struct Header *next_free;
} Header;

static struct {
  char *start;
  int fd;
  guint64 limit;
  atomic_bool is_in_use;

  pthread_mutex_t lock; /* over the rest */
  gsize used, size;
  Header *free[N_CLASSES];
} scratch = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Four classes for each doubling, so that a column often finds a block that another has outgrown. */
static gsize get_class_size(gsize size_class) {
  return (4 + size_class % 4) * (SMALLEST_SPILLED / 4) << size_class / 4;
}

static Header *take_new_block(gsize size) {
  gsize end = scratch.used + sizeof(Header) + size;

  /* Room is claimed beforehand, since a full disk would otherwise show as SIGBUS. */
  if (end > scratch.size) {
    if (end + GROWTH > MAX_SCRATCH_SIZE ||
        posix_fallocate(scratch.fd, (off_t)scratch.size, (off_t)(end + GROWTH - scratch.size)) != 0)
      return NULL;
    scratch.size = end + GROWTH;
  }
  Header *header = (gpointer)(scratch.start + scratch.used);
  scratch.used = end;
  return header;
}

/* NULL if it belongs on the heap. */
static gpointer spill(gsize n_cells, gsize width) {
  gsize size, size_class = 0;

  if (G_LIKELY(!scratch.is_in_use) || !g_size_checked_mul(&size, n_cells, width) || size < SMALLEST_SPILLED ||
      size > MAX_SCRATCH_SIZE)
    return NULL;
  while (get_class_size(size_class) < size)
    size_class++;
  pthread_mutex_lock(&scratch.lock);
  Header *header = scratch.free[size_class];
  if (header)
    scratch.free[size_class] = header->next_free;
  else
    header = take_new_block(get_class_size(size_class));
  pthread_mutex_unlock(&scratch.lock);
  if (!header)
    return NULL;
  header->size_class = size_class;
  return header + 1;
}

/* NULL for cells on the heap. */
static Header *find_header(gpointer cells) {
  gboolean is_spilled =
      scratch.is_in_use && GPOINTER_TO_SIZE(cells) - GPOINTER_TO_SIZE(scratch.start) < MAX_SCRATCH_SIZE;

  return is_spilled ? (Header *)cells - 1 : NULL;
}

static gpointer on_heap(gpointer cells, gsize size) {
  sts_huge_pages_follow(cells, size);
  return cells;
}

gpointer sts_cells_new(gsize n_cells, gsize width) {
  gpointer cells = spill(n_cells, width);

  return cells ? cells : on_heap(g_malloc_n(n_cells, width), n_cells * width);
}

gpointer sts_cells_new0(gsize n_cells, gsize width) {
  gpointer cells = spill(n_cells, width);

  return cells ? memset(cells, 0, n_cells * width) : on_heap(g_malloc0_n(n_cells, width), n_cells * width);
}

gpointer sts_cells_resize(gpointer cells, gsize n_cells, gsize width) {
  if (G_LIKELY(!scratch.is_in_use))
    return on_heap(g_realloc_n(cells, n_cells, width), n_cells * width);

  const Header *header = find_header(cells);
  gsize old_size = header ? get_class_size(header->size_class) : malloc_usable_size(cells);
  if (header && n_cells > 0 && n_cells <= old_size / width)
    return cells;
  gpointer moved = sts_cells_new(n_cells, width);
  if (cells && moved)
    memcpy(moved, cells, MIN(old_size, n_cells * width));
  sts_cells_free(cells);
  return moved;
}

void sts_cells_free(gpointer cells) {
  Header *header = find_header(cells);

  if (!header) {
    g_free(cells);
    return;
  }
  pthread_mutex_lock(&scratch.lock);
  header->next_free = scratch.free[header->size_class];
  scratch.free[header->size_class] = header;
  pthread_mutex_unlock(&scratch.lock);
}

/* The mapping is shared, so dropping its pages loses nothing. */
static gpointer keep_within_limit(gpointer data) {
  for (;;) {
    g_usleep(CHECK_INTERVAL_US);
    if (scratch.start && !scratch.is_in_use && sts_memory_get_used() > scratch.limit)
      scratch.is_in_use = TRUE;
    if (sts_memory_get_mapped() <= scratch.limit)
      continue;
    if (scratch.start)
      madvise(scratch.start, MAX_SCRATCH_SIZE, MADV_DONTNEED);
    sts_mapping_release_all();
  }
  return NULL;
}

void sts_cells_spill_beyond(guint64 limit, const char *folder) {
  g_autofree char *path = g_build_filename(folder, ".stallscope-XXXXXX", NULL);

  scratch.limit = limit;
  scratch.fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  if (scratch.fd >= 0) {
    g_unlink(path);
    char *start = mmap(NULL, MAX_SCRATCH_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, scratch.fd, 0);
    scratch.start = start == MAP_FAILED ? NULL : start;
  }
  scratch.is_in_use = scratch.start && sts_memory_get_used() > limit;
  g_thread_unref(g_thread_new("sts-scratch", keep_within_limit, NULL));
}
