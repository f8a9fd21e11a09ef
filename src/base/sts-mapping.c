#include "sts-mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sts-memory.h"

enum { MAX_MAPPINGS = 256, PIECE_SIZE = 1 << 24, MAX_DETACHED_SIZE = 1 << 30 };

/* Fixed slots, since the signal handler can take no lock. */
typedef struct {
  _Atomic(char *) start; /* NULL until the rest is set */
  struct stat status;
  int fd;
  atomic_bool is_taken, has_lost_part, is_detached;
} Mapping;

static Mapping mappings[MAX_MAPPINGS];
/* Releasing anything but a file's pages would wipe them, so nothing takes their place meanwhile. */
G_LOCK_DEFINE_STATIC(placing);
static const int fatal_signals[] = {SIGBUS, SIGSEGV, SIGFPE, SIGABRT};
static struct sigaction earlier_actions[NSIG];
static char last_words[512];
static gsize page_size;
static atomic_bool exits_on_loss;

static Mapping *find_by_address(const char *address) {
  for (Mapping *self = mappings; self < mappings + MAX_MAPPINGS; self++) {
    const char *start = self->start;
    if (start && address >= start && address < start + self->status.st_size)
      return self;
  }
  return NULL;
}

static Mapping *find(GBytes *bytes) {
  return bytes ? find_by_address(g_bytes_get_data(bytes, NULL)) : NULL;
}

static gboolean has_changed(const Mapping *self) {
  struct stat now;

  return !self->is_detached &&
         (self->has_lost_part || fstat(self->fd, &now) != 0 || now.st_size != self->status.st_size ||
          memcmp(&now.st_mtim, &self->status.st_mtim, sizeof now.st_mtim) != 0);
}

static gboolean fill_with_zeros(const Mapping *self, char *address) {
  char *page = address - GPOINTER_TO_SIZE(address) % page_size;

  return mmap(page, self->start + self->status.st_size - page, PROT_READ,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

/* What was checked once is trusted, so a file that changes afterwards can lead to any fault. */
static void on_fault(int number, siginfo_t *details, void *context) {
  int saved_errno = errno;
  Mapping *lost = number == SIGBUS ? find_by_address(details->si_addr) : NULL;

  if (lost)
    lost->has_lost_part = TRUE;
  if (lost && !exits_on_loss && fill_with_zeros(lost, details->si_addr)) {
    errno = saved_errno;
    return;
  }
  for (const Mapping *self = mappings; self < mappings + MAX_MAPPINGS; self++) {
    if (self->start && has_changed(self)) {
      G_GNUC_UNUSED gssize n_written = write(STDERR_FILENO, last_words, strlen(last_words));
      _exit(EXIT_FAILURE);
    }
  }
  /* A fault comes again by itself, and one that was sent must be sent again. */
  sigaction(number, &earlier_actions[number], NULL);
  if (details->si_code <= 0)
    (void)raise(number);
}

static void install_handlers(void) {
  static gsize is_done;
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};

  if (!g_once_init_enter(&is_done))
    return;
  page_size = getpagesize();
  g_snprintf(last_words, sizeof last_words, "%s: %s\n", g_get_prgname() ? g_get_prgname() : GETTEXT_PACKAGE,
             _("A file was cut or overwritten while it was open; open it again"));
  for (gsize i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
    sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
  g_once_init_leave(&is_done, TRUE);
}

static void unmap(gpointer data) {
  Mapping *self = data;

  G_LOCK(placing);
  char *start = atomic_exchange(&self->start, NULL);
  G_UNLOCK(placing);
  /* In pieces, since any other thread that maps memory, as for a new thread's stack, waits for each. */
  for (gsize done = 0, size = start ? self->status.st_size : 0; done < size; done += PIECE_SIZE)
    munmap(start + done, MIN(size - done, PIECE_SIZE));
  if (self->fd >= 0)
    close(self->fd);
  self->is_taken = FALSE;
}

GBytes *sts_mapping_new(int fd) {
  Mapping *self = mappings;
  char *start = MAP_FAILED;

  install_handlers();
  while (atomic_exchange(&self->is_taken, TRUE))
    if (++self == mappings + MAX_MAPPINGS)
      return NULL;
  self->has_lost_part = self->is_detached = FALSE;
  self->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
  if (fstat(self->fd, &self->status) == 0 && S_ISREG(self->status.st_mode))
    start = mmap(NULL, self->status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (start == MAP_FAILED) {
    unmap(self);
    return NULL;
  }
  self->start = start;
  return g_bytes_new_with_free_func(start, self->status.st_size, unmap, self);
}

gboolean sts_mapping_has_changed(GBytes *bytes) {
  const Mapping *self = find(bytes);

  return self && has_changed(self);
}

const struct stat *sts_mapping_get_status(GBytes *bytes) {
  const Mapping *self = find(bytes);

  return self ? &self->status : NULL;
}

static gboolean read_all(int fd, char *copy, gsize size, GCancellable *cancellable) {
  for (gsize done = 0; done < size;) {
    gssize length = pread(fd, copy + done, MIN(size - done, PIECE_SIZE), (off_t)done);
    if (length <= 0 || g_cancellable_is_cancelled(cancellable))
      return FALSE;
    done += length;
  }
  return TRUE;
}

void sts_mapping_detach(GBytes *bytes, GCancellable *cancellable) {
  Mapping *self = find(bytes);
  gsize size = self ? self->status.st_size : 0;

  if (!self || self->is_detached || size > MAX_DETACHED_SIZE || size > sts_memory_get_available() / 4)
    return;
  char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED)
    return;
  gboolean is_whole = read_all(self->fd, copy, size, cancellable) && !has_changed(self);
  G_LOCK(placing);
  if (is_whole && mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, self->start) != MAP_FAILED)
    self->is_detached = TRUE;
  else
    munmap(copy, size);
  G_UNLOCK(placing);
}

void sts_mapping_release(GBytes *bytes, const void *start, gsize length) {
  const Mapping *self = find(bytes);

  if (!self || self->is_detached)
    return;
  gsize into_page = GPOINTER_TO_SIZE(start) % page_size;
  madvise((char *)start - into_page, length + into_page, MADV_DONTNEED);
}

void sts_mapping_release_all(void) {
  G_LOCK(placing);
  for (const Mapping *self = mappings; self < mappings + MAX_MAPPINGS; self++)
    if (self->start && !self->is_detached)
      madvise(self->start, self->status.st_size, MADV_DONTNEED);
  G_UNLOCK(placing);
}

void sts_mapping_exit_on_loss(void) {
  exits_on_loss = TRUE;
}
