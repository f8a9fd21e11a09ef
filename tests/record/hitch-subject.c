/* Programs with a rare hitch. Each ends when its input closes, or after a minute.
 *   frames  Marks short frames, of which every fortieth takes 300 ms.
 *   pool    A worker does five jobs, idles for 600 ms, and then hangs in a job, on a condition.
 *   churn   For the soak: threads and processes come and go, switch fast, and mark spans with ever new names.
 * Every 20 s, a frame takes 1.2 s. It has no limit of time. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stallscope-markers.h>
#include <sys/wait.h>

static const StallscopeSeries frames = {"Subject", "Frames"};
static sem_t jobs, never;

static int has_input_closed(int milliseconds) {
  return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, milliseconds) != 0;
}

__attribute__((noinline)) static void hitch(int milliseconds) {
  usleep(milliseconds * 1000);
}

static void run_frames(void) {
  alarm(60);
  for (int number = 1; !has_input_closed(5); number++) {
    STALLSCOPE_SCOPE(&frames, "Frame");
    if (number % 40 == 0)
      hitch(300);
  }
}

__attribute__((noinline)) static void hang(void) {
  sem_wait(&never);
}

static void *work(void *unused) {
  for (int number = 0; sem_wait(&jobs) == 0; number++)
    if (number == 5)
      hang();
  return NULL;
}

static void run_pool(void) {
  pthread_t worker;

  alarm(60);
  pthread_create(&worker, NULL, work, NULL);
  pthread_setname_np(worker, "worker");
  for (int number = 0; number <= 5; number++) {
    usleep(number < 5 ? 40000 : 600000);
    sem_post(&jobs);
  }
  has_input_closed(-1);
}

enum { ROUND_TRIPS = 100 };

static void *answer(void *unused) {
  for (int i = 0; i < ROUND_TRIPS; i++) {
    sem_wait(&jobs);
    sem_post(&never);
  }
  return NULL;
}

static void churn_once(long number) {
  char name[32];
  pthread_t thread;

  snprintf(name, sizeof name, "Request %lx!", number);
  STALLSCOPE_SCOPE(&frames, name);
  pthread_create(&thread, NULL, answer, NULL);
  for (int i = 0; i < ROUND_TRIPS; i++) {
    sem_post(&jobs);
    sem_wait(&never);
  }
  pthread_join(thread, NULL);
  if (number % 10 == 0 && fork() == 0)
    _exit(execlp("true", "true", NULL));
  wait(NULL);
}

static void run_churn(void) {
  time_t hitched_at = time(NULL);

  for (long number = 0; !has_input_closed(3); number++) {
    STALLSCOPE_SCOPE(&frames, "Frame");
    churn_once(number);
    if (time(NULL) - hitched_at >= 20) {
      hitched_at = time(NULL);
      hitch(1200);
    }
  }
}

int main(int argc, char **argv) {
  const char *job = argc == 2 ? argv[1] : "";

  sem_init(&jobs, 0, 0);
  sem_init(&never, 0, 0);
  if (strcmp(job, "frames") == 0)
    run_frames();
  else if (strcmp(job, "pool") == 0)
    run_pool();
  else if (strcmp(job, "churn") == 0)
    run_churn();
  else
    return 2;
  return 0;
}
