/* A program that moves a file's bytes in the less usual ways. Its argument says which. It works in the
 * current folder, and exits with 77 where the kernel cannot do what is asked. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, N_PAGES = 400, N_THREADS = 4, UNSUPPORTED = 77 };

static char bytes[N_PAGES * PAGE];
static int source, target, pipe_ends[2];

static void expect(long result, long wanted) {
  if (result != wanted)
    err(1, "%ld, not %ld", result, wanted);
}

static int copy(void) {
  expect(copy_file_range(source, NULL, target, NULL, 100, 0), 100);
  expect(sendfile(target, source, NULL, 200), 200);
  expect(splice(source, NULL, pipe_ends[1], NULL, 300, 0), 300);
  expect(splice(pipe_ends[0], NULL, target, NULL, 250, 0), 250);
  char *mapped = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, target, 0);
  expect(msync(mapped, PAGE, MS_ASYNC), 0);
  return msync(mapped, PAGE, MS_SYNC);
}

static int use_io_uring(void) {
  const struct io_uring_sqe requests[] = {
      {IORING_OP_READ, .fd = source, .addr = (uintptr_t)bytes, .len = 100},
      {IORING_OP_WRITE, IOSQE_FIXED_FILE, .fd = 0, .addr = (uintptr_t)bytes, .len = 200},
      {IORING_OP_WRITE, IOSQE_FIXED_FILE, .fd = 1, .addr = (uintptr_t)bytes, .len = 300},
      {IORING_OP_WRITE, .fd = pipe_ends[1], .addr = (uintptr_t)bytes, .len = 400},
      {IORING_OP_FSYNC, .fd = target},
  };
  struct io_uring_params layout = {0};
  long ring = syscall(SYS_io_uring_setup, 8, &layout);

  if (ring < 0)
    return UNSUPPORTED;
  char *queue = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, (int)ring, IORING_OFF_SQ_RING);
  struct io_uring_sqe *first = mmap(NULL, sizeof *first, PROT_WRITE, MAP_SHARED, (int)ring, IORING_OFF_SQES);
  expect(syscall(SYS_io_uring_register, ring, IORING_REGISTER_FILES, (int[]){target, pipe_ends[1]}, 2), 0);
  for (unsigned i = 0; i < sizeof requests / sizeof *requests; i++) {
    *first = requests[i];
    __atomic_store_n((unsigned *)(queue + layout.sq_off.tail), i + 1, __ATOMIC_RELEASE);
    expect(syscall(SYS_io_uring_enter, ring, 1, i + 1, IORING_ENTER_GETEVENTS, NULL, 0), 1);
  }
  return 0;
}

/* The kernel refuses the third request, and so never comes to the fourth. */
static int use_aio(void) {
  struct iocb requests[] = {
      {.aio_lio_opcode = IOCB_CMD_PREAD,
       .aio_fildes = source,
       .aio_buf = (uintptr_t)bytes,
       .aio_nbytes = 100},
      {.aio_lio_opcode = IOCB_CMD_PWRITE,
       .aio_fildes = target,
       .aio_buf = (uintptr_t)bytes,
       .aio_nbytes = 200},
      {.aio_lio_opcode = IOCB_CMD_PREAD, .aio_fildes = -1},
      {.aio_lio_opcode = IOCB_CMD_FSYNC, .aio_fildes = target},
  };
  struct iocb *batch[] = {&requests[0], &requests[1], &requests[2], &requests[3]};
  struct io_event results[2];
  aio_context_t context = 0;

  if (syscall(SYS_io_setup, 8, &context) != 0)
    return UNSUPPORTED;
  expect(syscall(SYS_io_submit, context, 4, batch), 2);
  expect(syscall(SYS_io_getevents, context, 2, 2, results, NULL), 2);
  return 0;
}

static long n_faults;

static void *touch_while_mapping(void *first_page) {
  struct rusage before, after;

  getrusage(RUSAGE_THREAD, &before);
  for (size_t page = 0; page < N_PAGES; page += N_THREADS) {
    (void)((volatile char *)first_page)[page * PAGE];
    munmap(mmap(NULL, sizeof bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), sizeof bytes);
  }
  getrusage(RUSAGE_THREAD, &after);
  __atomic_add_fetch(&n_faults, after.ru_majflt - before.ru_majflt, __ATOMIC_RELAXED);
  return NULL;
}

/* Prints the number of major faults. */
static int fault(void) {
  pthread_t threads[N_THREADS];

  expect(fsync(source) | posix_fadvise(source, 0, 0, POSIX_FADV_DONTNEED), 0);
  char *mapped = mmap(NULL, sizeof bytes, PROT_READ, MAP_SHARED, source, 0);
  expect(madvise(mapped, sizeof bytes, MADV_RANDOM), 0);
  for (size_t i = 0; i < N_THREADS; i++)
    expect(pthread_create(&threads[i], NULL, touch_while_mapping, mapped + i * PAGE), 0);
  for (size_t i = 0; i < N_THREADS; i++)
    pthread_join(threads[i], NULL);
  (void)fprintf(stderr, "%ld faults\n", n_faults);
  return n_faults == 0 ? UNSUPPORTED : 0;
}

int main(int argc, char **argv) {
  const char *job = argc > 1 ? argv[1] : "";

  source = open("source", O_RDWR | O_CREAT | O_TRUNC, 0600);
  target = open("target", O_RDWR | O_CREAT | O_TRUNC, 0600);
  expect(pipe(pipe_ends), 0);
  expect(pwrite(source, bytes, sizeof bytes, 0), sizeof bytes);
  if (strcmp(job, "copy") == 0)
    return copy();
  if (strcmp(job, "io_uring") == 0)
    return use_io_uring();
  if (strcmp(job, "aio") == 0)
    return use_aio();
  return strcmp(job, "fault") == 0 ? fault() : 2;
}
