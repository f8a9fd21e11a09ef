/* A program for the recorder's tests and benchmark. Its first argument says what it does. */
#include <pthread.h>
#include <signal.h>
#include <stallscope-markers.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define KEEP __attribute__((noinline))

static const StallscopeSeries loop = {"Subject", "Loop"};

KEEP static void take_nap(void) {
  usleep(2000);
}

static int emit_markers(void) {
  STALLSCOPE_SCOPE(&loop, "Outer");
  errno = EDOM;
  stallscope_span_begin(&loop, "größe|1");
  stallscope_flag(&loop, "Flag");
  stallscope_message(&(StallscopeSeries){"Log", NULL}, "%d of %s", 3, "four");
  stallscope_counter(&loop, "Load", 0.5);
  stallscope_span_end(&loop);
  return errno != EDOM;
}

/* Each level has room of its own, and the C library, without frame pointers, lies in between. */
static int depth;
KEEP static void descend(void);

static int compare(const void *a, const void *b) {
  descend();
  return 0;
}

static void descend(void) {
  volatile char room[512] = {1};

  if (depth-- > 0)
    qsort((int[]){1, 2}, 2, sizeof(int), compare);
  else
    take_nap();
  room[1] = room[0];
}

static void *descend_on_thread(void *unused) {
  pthread_setname_np(pthread_self(), "Diver");
  descend();
  return NULL;
}

static int dive(void) {
  pthread_t thread;

  depth = 20;
  return pthread_create(&thread, NULL, descend_on_thread, NULL) != 0 || pthread_join(thread, NULL) != 0;
}

KEEP static void nap_below_untouched_pages(void) {
  volatile char room[1 << 20];

  room[0] = 1;
  take_nap();
  room[1] = room[0];
}

KEEP static void recurse(int levels) {
  volatile char room[64] = {1};

  if (levels > 0)
    recurse(levels - 1);
  else
    take_nap();
  room[1] = room[0];
}

KEEP static void *recurse_on_thread(void *unused) {
  pthread_setname_np(pthread_self(), "Diver");
  recurse(5000);
  return NULL;
}

KEEP static int wait_below_huge_frame(void) {
  volatile char room[1 << 17] = {1};

  return puts("ready") < 0 || fflush(stdout) != 0 || getchar() == room[0];
}

/* Then it waits for its input to close. */
static int plunge(void) {
  pthread_t thread;

  nap_below_untouched_pages();
  return pthread_create(&thread, NULL, recurse_on_thread, NULL) != 0 || pthread_join(thread, NULL) != 0 ||
         wait_below_huge_frame() != 0;
}

enum { QUICK, SLOW, NEVER };
static int questions[2], answers[2];

/* All three wait at the same instruction, with the same stack pointer. */
KEEP static void ask(char kind) {
  if (write(questions[1], &kind, 1) != 1 || read(answers[0], &kind, 1) != 1)
    _exit(1);
}

#define DEFINE_QUESTION(name, kind) \
  KEEP static void name(void) { \
    ask(kind); \
    __asm__ volatile(""); \
  }

DEFINE_QUESTION(ask_quickly, QUICK)
DEFINE_QUESTION(ask_slowly, SLOW)
DEFINE_QUESTION(ask_in_vain, NEVER)

KEEP static void answer_late(void) {
  take_nap();
  if (write(answers[1], "", 1) != 1)
    _exit(1);
}

/* Its last act ends the recording, but not the process, which waits for its input to close. */
static void *answer(void *unused) {
  for (char kind; read(questions[0], &kind, 1) == 1 && kind != NEVER;)
    if (kind == SLOW)
      answer_late();
    else if (write(answers[1], &kind, 1) != 1)
      _exit(1);
  usleep(20000);
  kill(getppid(), SIGUSR1);
  _exit(getchar() != EOF);
}

static int storm(void) {
  pthread_t thread;

  if (pipe(questions) != 0 || pipe(answers) != 0 || pthread_create(&thread, NULL, answer, NULL) != 0)
    return 1;
  pthread_setname_np(pthread_self(), "Asker");
  for (int i = 1; i < 10000; i++)
    (i % 500 == 0 ? ask_slowly : ask_quickly)();
  ask_in_vain();
  return 1;
}

/* Exits with 77 where the file system cannot drop a file from memory. */
static int fault(const char *path) {
  static char page[4096];
  int fd = open(path, O_RDWR | O_CREAT, 0600);
  unsigned char is_resident;

  if (write(fd, page, sizeof page) < 0 || fsync(fd) != 0 || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) != 0)
    return 1;
  char *mapped = mmap(NULL, sizeof page, PROT_READ, MAP_SHARED, fd, 0);
  if (mincore(mapped, sizeof page, &is_resident) != 0 || is_resident & 1)
    return 77;
  return *(volatile char *)mapped;
}

/* Prints the addresses of the two words. Exits with 77 before Linux 6.7. */
static int wait_on_futex2(void) {
  enum { CALL_WAITV = 449, CALL_WAIT = 455, PRIVATE_32_BITS = 128 | 2 };
  static uint32_t words[2];
  const uint64_t waiter[] = {0, (uintptr_t)&words[1], PRIVATE_32_BITS};

  for (int i = 0; i < 2; i++) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    long nanoseconds = deadline.tv_nsec + 100000000;
    deadline = (struct timespec){deadline.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    if (i == 0)
      syscall(CALL_WAIT, &words[0], 0UL, 0xffffffffUL, PRIVATE_32_BITS, &deadline, CLOCK_MONOTONIC);
    else
      syscall(CALL_WAITV, waiter, 1, 0, &deadline, CLOCK_MONOTONIC);
    if (errno != ETIMEDOUT)
      return 77;
  }
  return printf("%p %p", (void *)&words[0], (void *)&words[1]) < 0;
}

/* Until its standard input closes. It says when it has begun. */
static int tick(const char *path) {
  int fd = open(path, O_WRONLY | O_CREAT, 0600);
  char byte;

  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  if (write(STDOUT_FILENO, "ticking\n", 8) < 0)
    return 1;
  while (read(STDIN_FILENO, &byte, 1) != 0) {
    STALLSCOPE_SCOPE(&loop, "Tick");
    if (pwrite(fd, "tick", 4, 0) != 4)
      return 1;
    take_nap();
  }
  return 0;
}

/* The recorder, its parent, stands still meanwhile. */
static int flood(void) {
  kill(getppid(), SIGSTOP);
  for (int i = 0; i < 200000; i++)
    stallscope_flag(&loop, "Drop");
  return kill(getppid(), SIGCONT);
}

static int time_markers(void) {
  enum { N_MARKERS = 2000000 };
  struct timespec start, end;

  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  for (int i = 0; i < N_MARKERS; i++)
    stallscope_flag(&loop, "Flag");
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
  return printf("%.1f ns a marker\n",
                ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
                    N_MARKERS) < 0;
}

int main(int argc, char **argv) {
  const char *job = argc > 1 ? argv[1] : "";

  if (strcmp(job, "markers") == 0)
    return emit_markers();
  if (strcmp(job, "dive") == 0)
    return dive();
  if (strcmp(job, "plunge") == 0)
    return plunge();
  if (strcmp(job, "storm") == 0)
    return storm();
  if (strcmp(job, "fault") == 0 && argc > 2)
    return fault(argv[2]);
  if (strcmp(job, "tick") == 0 && argc > 2)
    return tick(argv[2]);
  if (strcmp(job, "futex2") == 0)
    return wait_on_futex2();
  if (strcmp(job, "flood") == 0)
    return flood();
  if (strcmp(job, "time-markers") == 0)
    return time_markers();
  if (strcmp(job, "crash") == 0) {
    take_nap();
    return raise(SIGKILL);
  }
  return 2;
}
