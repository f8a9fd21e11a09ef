/* Programs that get nowhere. Each prints a line once it is that far, and ends when its input closes.
 *   deadlock  Two threads take two locks in opposite orders, and a grandchild waits for the input too.
 *   busy      Three threads compute, and one takes short naps. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER, second_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

__attribute__((noinline)) static void take_both(pthread_mutex_t *own, pthread_mutex_t *other) {
  pthread_mutex_lock(own);
  pthread_barrier_wait(&both_hold_one);
  pthread_mutex_lock(other);
  _exit(1);
}

static void *debit(void *unused) {
  take_both(&first_lock, &second_lock);
  return NULL;
}

static void *credit(void *unused) {
  take_both(&second_lock, &first_lock);
  return NULL;
}

static void *compute(void *unused) {
  for (volatile unsigned count = 0;; count++)
    continue;
  return NULL;
}

static void *nap(void *unused) {
  for (;;)
    usleep(5000);
  return NULL;
}

static void start(void *(*function)(void *), const char *name) {
  pthread_t thread;

  pthread_create(&thread, NULL, function, NULL);
  pthread_setname_np(thread, name);
}

__attribute__((noinline, noreturn)) static void await_input(void) {
  char byte;

  _exit(read(STDIN_FILENO, &byte, 1) != 0);
}

static void start_descendants(void) {
  if (fork() != 0)
    return;
  pthread_setname_np(pthread_self(), "child");
  if (fork() != 0)
    _exit(wait(NULL) < 0);
  pthread_setname_np(pthread_self(), "grandchild");
  await_input();
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "deadlock") == 0) {
    start_descendants();
    pthread_barrier_init(&both_hold_one, NULL, 2);
    start(debit, "debit");
    start(credit, "credit");
    usleep(50000);
  } else {
    start(compute, "first");
    start(compute, "second");
    start(compute, "third");
    start(nap, "napper");
  }
  if (write(STDOUT_FILENO, "stuck\n", 6) < 0)
    return 1;
  await_input();
}
