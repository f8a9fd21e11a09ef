/* A frame loop with one planted fault, or with the same work done well.
 *
 *   planted FAULT faulty|mended FOLDER
 *
 * FAULT is the name of the finding that it should give. FOLDER is on a disk, and holds planted.bin, a
 * scratch file of 1 MiB. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stallscope-markers.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define KEEP __attribute__((noinline))

enum { N_FRAMES = 40, CHUNK = 1 << 20, PAGE = 4096, MAX_THREADS = 8 };

static const StallscopeSeries series = {"Planted", "Frames"};
static bool mended;
static int file, n_threads;
static char buffer[CHUNK];
static pthread_t threads[MAX_THREADS];
static pthread_mutex_t lock;
static sem_t wanted, started, crowd_wanted;
static atomic_bool finished;

static void require(bool condition, const char *what) {
  if (condition)
    return;
  perror(what);
  exit(EXIT_FAILURE);
}

static long long read_thread_clock(void) {
  struct timespec now;

  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

KEEP static void compute(int milliseconds) {
  for (long long end = read_thread_clock() + milliseconds * 1000000LL; read_thread_clock() < end;)
    for (volatile int i = 0; i < 10000; i++) {
    }
}

static void keep_to_core(int core) {
  cpu_set_t cores = {0};

  CPU_SET(core, &cores);
  require(sched_setaffinity(0, sizeof cores, &cores) == 0, "sched_setaffinity");
}

static void set_priority(int priority) {
  require(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){priority}) == 0, "sched_setscheduler");
}

static void start_thread(void *(*run)(void *)) {
  require(pthread_create(&threads[n_threads++], NULL, run, NULL) == 0, "pthread_create");
}

static bool wait_for(sem_t *work) {
  return sem_wait(work) == 0 && !finished;
}

static void drop_cache(void) {
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
}

KEEP static void take_lock(void) {
  sem_post(&wanted);
  sem_wait(&started);
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
}

static void *hold_lock(void *unused) {
  keep_to_core(1);
  while (wait_for(&wanted)) {
    pthread_mutex_lock(&lock);
    if (mended)
      pthread_mutex_unlock(&lock);
    sem_post(&started);
    compute(5);
    if (!mended)
      pthread_mutex_unlock(&lock);
  }
  return NULL;
}

static void contend(int frame) {
  if (frame == 0) {
    start_thread(hold_lock);
    keep_to_core(0);
  }
  take_lock();
}

static void *hold_lock_humbly(void *unused) {
  set_priority(1);
  while (wait_for(&wanted)) {
    pthread_mutex_lock(&lock);
    sem_post(&started);
    pthread_mutex_unlock(&lock);
  }
  return NULL;
}

static void *crowd(void *unused) {
  set_priority(2);
  while (wait_for(&crowd_wanted))
    compute(5);
  return NULL;
}

static void invert(int frame) {
  if (frame == 0) {
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setprotocol(&kind, mended ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
    pthread_mutex_init(&lock, &kind);
    keep_to_core(0);
    set_priority(3);
    start_thread(hold_lock_humbly);
    start_thread(crowd);
  }
  sem_post(&wanted);
  sem_wait(&started);
  sem_post(&crowd_wanted);
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
}

KEEP static void load(void) {
  drop_cache();
  require(pread(file, buffer, CHUNK, 0) == CHUNK, "pread");
}

static void *load_on_demand(void *unused) {
  while (wait_for(&wanted))
    load();
  return NULL;
}

static void block_on_file(int frame) {
  if (!mended)
    load();
  else if (frame == 0)
    start_thread(load_on_demand);
  else if (frame % 4 == 0)
    sem_post(&wanted);
}

KEEP static void touch_pages(int frame) {
  if (!mended)
    drop_cache();
  volatile char *pages = mmap(NULL, CHUNK, PROT_READ, MAP_SHARED, file, 0);
  require(pages != MAP_FAILED, "mmap");
  for (int at = 0; at < CHUNK; at += PAGE)
    (void)pages[at];
  munmap((void *)pages, CHUNK);
}

static void read_records(int frame) {
  enum { RECORD = 16, N_RECORDS = 1000 };
  int size = mended ? RECORD * N_RECORDS : RECORD;

  for (int at = 0; at < RECORD * N_RECORDS; at += size)
    require(pread(file, buffer + at, size, at) == size, "pread");
}

static void append_to_log(int frame) {
  require(write(file, buffer, PAGE) == PAGE, "write");
  if (!mended || frame == N_FRAMES - 1)
    fdatasync(file);
}

static void share_core(int frame) {
  static pid_t hog;

  if (frame == 0) {
    keep_to_core(mended ? 1 : 0);
    hog = fork();
    require(hog >= 0, "fork");
    if (hog == 0) {
      pthread_setname_np(pthread_self(), "neighbour");
      compute(10000);
      _exit(0);
    }
    keep_to_core(0);
  }
  compute(10);
  if (frame == N_FRAMES - 1) {
    kill(hog, SIGKILL);
    waitpid(hog, NULL, 0);
  }
}

static void *do_jobs(void *unused) {
  while (wait_for(&wanted)) {
    compute(4);
    sem_post(&started);
  }
  return NULL;
}

static void run_jobs(int frame) {
  keep_to_core(0);
  while (n_threads < (mended ? 1 : MAX_THREADS))
    start_thread(do_jobs);
  for (int i = 0; i < MAX_THREADS; i++)
    sem_post(&wanted);
  for (int i = 0; i < MAX_THREADS; i++)
    sem_wait(&started);
}

static void collect_garbage(int frame) {
  compute(mended ? 4 : frame % 10 == 9 ? 40 : 0);
}

static const struct {
  const char *name;
  void (*run)(int frame);
} faults[] = {
    {"contended-lock", contend},  {"priority-inversion", invert}, {"main-thread-io", block_on_file},
    {"page-faults", touch_pages}, {"small-reads", read_records},  {"frequent-syncs", append_to_log},
    {"cores-taken", share_core},  {"too-many-threads", run_jobs}, {"slow-execution", collect_garbage},
};

static void run_frames(void (*run)(int frame)) {
  for (int frame = 0; frame < N_FRAMES; frame++) {
    stallscope_span_begin(&series, "Frame");
    compute(3);
    run(frame);
    stallscope_span_end(&series);
    usleep(8000);
  }
  finished = true;
  for (int i = 0; i < n_threads; i++) {
    sem_post(&wanted);
    sem_post(&crowd_wanted);
  }
  for (int i = 0; i < n_threads; i++)
    pthread_join(threads[i], NULL);
}

int main(int argc, char **argv) {
  for (size_t i = 0; argc == 4 && i < sizeof faults / sizeof *faults; i++) {
    if (strcmp(argv[1], faults[i].name) != 0)
      continue;
    mended = strcmp(argv[2], "mended") == 0;
    require(chdir(argv[3]) == 0, argv[3]);
    file = open("planted.bin", O_RDWR | O_CLOEXEC);
    require(file >= 0, "planted.bin");
    pthread_mutex_init(&lock, NULL);
    sem_init(&wanted, 0, 0);
    sem_init(&started, 0, 0);
    sem_init(&crowd_wanted, 0, 0);
    run_frames(faults[i].run);
    return EXIT_SUCCESS;
  }
  (void)fputs("usage: planted FAULT faulty|mended FOLDER\n", stderr);
  return 2;
}
