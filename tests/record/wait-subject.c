/* Waits in many ways. In each scene a thread of the scene's name blocks, and the main thread lets it go.
 * With an argument, it sets up waits that go on until its input is closed. It works in the current folder. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_OUT_MS = 30, N_TRIES = 3 };

typedef void (*Step)(void);

pthread_mutex_t mutex;
pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
struct {
  long before[5];
  pthread_mutex_t mutex;
  int decoy[10]; /* a futex word with a thread's id where a mutex has its owner */
} table;

static pthread_mutex_t *the_mutex;
static pthread_t waiter;
static atomic_int waiter_tid;
static Step wait_step;
static int near, far, other[2], listener, child, to_child;
static char bytes[1 << 20];

static long check(long result) {
  if (result < 0)
    err(1, "a call failed");
  return result;
}

static void *run_waiter(void *name) {
  Step step = wait_step;

  prctl(PR_SET_NAME, name);
  waiter_tid = gettid();
  step();
  return NULL;
}

static char read_state(int tid) {
  char path[64], text[256] = "";

  (void)snprintf(path, sizeof path, "/proc/self/task/%d/stat", tid);
  int fd = open(path, O_RDONLY);
  if (fd < 0)
    return 'X';
  long length = read(fd, text, sizeof text - 1);
  close(fd);
  return length > 0 ? strrchr(text, ')')[2] : 'X';
}

static void start(const char *name, Step step) {
  waiter_tid = 0;
  wait_step = step;
  pthread_create(&waiter, NULL, run_waiter, (void *)name);
  for (int n_times = 0; n_times < 3; usleep(1000))
    n_times = waiter_tid != 0 && strchr("SX", read_state(waiter_tid)) ? n_times + 1 : 0;
}

static void play(const char *name, Step wait, Step release) {
  start(name, wait);
  if (release)
    release();
  pthread_join(waiter, NULL);
}

/* Starts a process named "partner", which has done @step on return, and lives until end_child(). */
static void start_child(Step step) {
  int ends[2];

  check(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  child = (int)check(fork());
  if (child == 0) {
    close(ends[0]);
    prctl(PR_SET_NAME, "partner");
    if (step)
      step();
    _exit(write(ends[1], "", 1) < 0 || read(ends[1], bytes, 1) < 0);
  }
  close(ends[1]);
  to_child = ends[0];
  check(read(to_child, bytes, 1));
}

#define STEP(name, ...) \
  static void name(void) { \
    __VA_ARGS__; \
  }

STEP(end_child, close(to_child))
STEP(reap_child, waitpid(child, NULL, 0))
STEP(nap, usleep(TIME_OUT_MS * 1000))
STEP(unlock_mutex, pthread_mutex_unlock(the_mutex))
STEP(pass_mutex, pthread_mutex_lock(the_mutex), unlock_mutex())
STEP(unlock_stdout, funlockfile(stdout))
STEP(pass_stdout, flockfile(stdout), unlock_stdout())
STEP(unlock_rwlock, pthread_rwlock_unlock(&rwlock))
STEP(pass_as_reader, pthread_rwlock_rdlock(&rwlock), unlock_rwlock())
STEP(pass_as_writer, pthread_rwlock_wrlock(&rwlock), unlock_rwlock())
STEP(await_condition, pthread_mutex_lock(&mutex), pthread_cond_wait(&condition, &mutex), unlock_mutex())
STEP(signal_condition, pthread_cond_signal(&condition))
STEP(signal_and_hold, pthread_mutex_lock(&mutex), signal_condition(), nap(), nap(), unlock_mutex())
STEP(await_decoy, syscall(SYS_futex, table.decoy, FUTEX_WAIT_PRIVATE, 2, NULL))
STEP(wake_decoy, syscall(SYS_futex, table.decoy, FUTEX_WAKE_PRIVATE, 1))
STEP(read_near, check(read(near, bytes, 1)))
STEP(write_near, check(write(near, "", 1)))
STEP(fill_near, check(write(near, bytes, sizeof bytes)))
STEP(write_far, check(write(far, "\n", 1)))
STEP(drain_far, for (size_t done = 0; done < sizeof bytes;) done += check(read(far, bytes, sizeof bytes)))
STEP(write_other, check(write(other[1], "", 1)))
STEP(ask, write_near(), read_near())
STEP(count_event, eventfd_write(near, 1))
STEP(await_event, eventfd_read(near, &(eventfd_t){0}))
STEP(take_semaphore, semop(near, &(struct sembuf){0, -1, 0}, 1))
STEP(give_semaphore, semop(near, &(struct sembuf){0, 1, 0}, 1))
STEP(await_pidfd, poll(&(struct pollfd){near, POLLIN, 0}, 1, -1))
STEP(poll_child, for (int i = 0; i < N_TRIES; i++) waitpid(child, NULL, WNOHANG), nap())
STEP(take_flock, flock(open("file.lock", O_RDWR | O_CREAT, 0600), LOCK_EX))
STEP(accept_far, far = (int)check(accept(listener, NULL, NULL)))

static void lock_byte(int command, int place) {
  fcntl(open("table.lock", O_RDWR | O_CREAT, 0600), command, &(struct flock){F_WRLCK, SEEK_SET, place, 1, 0});
}

STEP(take_posix_lock, lock_byte(F_SETLKW, 5))
STEP(take_ofd_lock, lock_byte(F_OFD_SETLKW, 6))
STEP(take_busy_lock, lock_byte(F_SETLKW, 7))
STEP(try_busy_lock, for (int i = 0; i < N_TRIES; i++) lock_byte(F_SETLK, 7), nap())

static void poll_both(void) {
  poll((struct pollfd[]){{other[0], POLLIN, 0}, {near, POLLIN, 0}}, 2, -1);
}

static void select_both(void) {
  fd_set set;

  FD_ZERO(&set);
  FD_SET(other[0], &set);
  FD_SET(near, &set);
  select(FD_SETSIZE, &set, NULL, NULL, NULL);
}

static int watch_both(void) {
  int epoll = epoll_create1(0);

  epoll_ctl(epoll, EPOLL_CTL_ADD, other[0], &(struct epoll_event){EPOLLIN, {0}});
  epoll_ctl(epoll, EPOLL_CTL_ADD, near, &(struct epoll_event){EPOLLIN, {0}});
  return epoll;
}

STEP(epoll_both, epoll_wait(watch_both(), &(struct epoll_event){0}, 1, -1))
STEP(ask_by_epoll, write_near(), epoll_both())
STEP(ask_by_poll, write_near(), poll_both())
STEP(ask_in_vain, write_near(), epoll_wait(watch_both(), &(struct epoll_event){0}, 1, TIME_OUT_MS))
STEP(epoll_for_ever,
     for (int epoll = watch_both();;) epoll_wait(epoll, &(struct epoll_event){0}, 1, TIME_OUT_MS))

static void play_mutex(const char *name, pthread_mutex_t *which, int (*set)(pthread_mutexattr_t *, int),
                       int value) {
  pthread_mutexattr_t attributes;

  pthread_mutexattr_init(&attributes);
  set(&attributes, value);
  pthread_mutex_init(the_mutex = which, &attributes);
  pthread_mutex_lock(the_mutex);
  play(name, pass_mutex, unlock_mutex);
}

static void play_futexes(void) {
  void *shared = mmap(NULL, sizeof mutex, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

  play_mutex("recursive", &table.mutex, pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
  play_mutex("robust", &mutex, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
  play_mutex("inheriting", &mutex, pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
  play_mutex("shared", shared, pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
  play_mutex("mutex", &mutex, pthread_mutexattr_settype, PTHREAD_MUTEX_NORMAL);
  flockfile(stdout);
  play("stdio", pass_stdout, unlock_stdout);
  play("condition", await_condition, signal_condition);
  play("relock", await_condition, signal_and_hold);
  pthread_rwlock_wrlock(&rwlock);
  play("reader", pass_as_reader, unlock_rwlock);
  pthread_rwlock_wrlock(&rwlock);
  play("writer", pass_as_writer, unlock_rwlock);
  pthread_rwlock_rdlock(&rwlock);
  play("behind-reader", pass_as_writer, unlock_rwlock);
  memcpy(table.decoy, (int[]){2, 0, gettid(), 0, 77}, 5 * sizeof(int));
  play("decoy", await_decoy, wake_decoy);
}

static void play_with_child(const char *name, Step prepare, Step wait) {
  start_child(prepare);
  play(name, wait, end_child);
  reap_child();
}

static void play_processes(void) {
  play_with_child("wait", NULL, reap_child);
  play_with_child("flock", take_flock, take_flock);
  play_with_child("posix-lock", take_posix_lock, take_posix_lock);
  play_with_child("ofd-lock", take_ofd_lock, take_ofd_lock);
  start_child(take_busy_lock);
  play("refused", try_busy_lock, NULL);
  play("no-hang", poll_child, NULL);
  near = (int)check(syscall(SYS_pidfd_open, child, 0));
  play("pidfd", await_pidfd, end_child);
  reap_child();
}

static void make_pipes(int near_end) {
  int ends[2];

  check(pipe(ends) | pipe(other));
  near = ends[near_end];
  far = ends[1 - near_end];
}

static void play_descriptors(void) {
  play("sleep", nap, NULL);
  make_pipes(0);
  play("pipe", read_near, write_far);
  play("poll-pipe", poll_both, write_far);
  make_pipes(1);
  play("full-pipe", fill_near, drain_far);
  near = eventfd(0, 0);
  play("eventfd", await_event, count_event);
  near = (int)check(semget(IPC_PRIVATE, 1, 0600));
  play("semaphore", take_semaphore, give_semaphore);
  semctl(near, 0, IPC_RMID);
  far = (int)check(posix_openpt(O_RDWR | O_NOCTTY));
  unlockpt(far);
  near = (int)check(open(ptsname(far), O_RDWR | O_NOCTTY));
  play("terminal", read_near, write_far);
}

static struct sockaddr_storage server;
static socklen_t server_size;

static void listen_at(const void *address, socklen_t size) {
  listener = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0);
  server_size = sizeof server;
  check(bind(listener, address, size) | listen(listener, 8) |
        getsockname(listener, (struct sockaddr *)&server, &server_size));
}

static void connect_near(void) {
  near = socket(server.ss_family, SOCK_STREAM, 0);
  check(connect(near, (struct sockaddr *)&server, server_size) | pipe(other));
}

static void make_connection(int near_serves) {
  connect_near();
  accept_far();
  int client = near;
  near = near_serves ? far : client;
  far = near_serves ? client : far;
}

static void play_socket(const char *prefix, const char *scene, int near_serves, Step wait, Step release) {
  char name[16];

  (void)snprintf(name, sizeof name, "%s-%s", prefix, scene);
  make_connection(near_serves);
  play(name, wait, release);
}

static void play_sockets(const char *prefix) {
  play_socket(prefix, "accept", 0, accept_far, connect_near);
  play_socket(prefix, "ask", 0, ask, write_far);
  play_socket(prefix, "serve", 1, read_near, write_far);
  play_socket(prefix, "poll", 0, ask_by_poll, write_far);
  play_socket(prefix, "select", 1, select_both, write_far);
  play_socket(prefix, "epoll", 0, ask_by_epoll, write_far);
  play_socket(prefix, "idle", 1, epoll_both, write_far);
  play_socket(prefix, "in-vain", 0, ask_in_vain, NULL);
  play_socket(prefix, "aside", 0, ask_by_epoll, write_other);
}

static void prepare_for_attaching(const char *prefix) {
  char name[16];

  make_connection(0);
  write_near();
  (void)snprintf(name, sizeof name, "%s-asks", prefix);
  start(name, epoll_for_ever);
  make_connection(1);
  write_near();
  (void)snprintf(name, sizeof name, "%s-serves", prefix);
  start(name, epoll_for_ever);
}

/* The child has the pipe's other end and the lock, and never uses them. */
static void prepare_stuck_threads(void) {
  make_pipes(1);
  start_child(take_posix_lock);
  close(far);
  start("stuck-pipe", fill_near);
  start("stuck-lock", take_posix_lock);
}

int main(int argc, char **argv) {
  void (*use_server)(const char *prefix) = argc > 1 ? prepare_for_attaching : play_sockets;

  if (argc == 1) {
    play_futexes();
    play_processes();
    play_descriptors();
  } else {
    prepare_stuck_threads();
  }
  unlink("server.socket");
  listen_at(&(struct sockaddr_un){AF_UNIX, "server.socket"}, sizeof(struct sockaddr_un));
  use_server("unix");
  listen_at(&(struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}}, sizeof(struct sockaddr_in));
  use_server("tcp");
  return argc > 1 && (write(STDOUT_FILENO, "\n", 1) < 0 || read(STDIN_FILENO, bytes, 1) < 0);
}
