/* The program of the demo: a game at 60 frames a second, which hitches for two reasons. `record` tells how it
 * was recorded. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND, REFRESH = SECOND / 60, N_FRAMES = 240 };
enum { TEXTURE_BYTES = 1 << 24, BLOCK_BYTES = 1 << 20 };

static pthread_mutex_t inventory = PTHREAD_MUTEX_INITIALIZER;
static sem_t loot_found, loot_taken, physics_wanted, texture_wanted, texture_ready, log_wanted, never;
static volatile double result;

static long now(clockid_t clock) {
  struct timespec time;

  clock_gettime(clock, &time);
  return time.tv_sec * SECOND + time.tv_nsec;
}

/* By the thread's own clock, so that it takes as long under emulation. A macro has no frame in the stacks. */
#define COMPUTE(milliseconds) \
  for (long end = now(CLOCK_THREAD_CPUTIME_ID) + (long)((milliseconds)*MILLISECOND); \
       now(CLOCK_THREAD_CPUTIME_ID) < end;) \
    for (int i = 0; i < 10000; i++) \
  result = result / 2 + i

static KEEP void sort_items(void) {
  COMPUTE(70);
}

static KEEP void rebuild_inventory(void) {
  pthread_mutex_lock(&inventory);
  sem_post(&loot_taken);
  sort_items();
  pthread_mutex_unlock(&inventory);
}

static KEEP void step_physics(void) {
  COMPUTE(1);
}

static KEEP void read_texture(void) {
  static _Alignas(4096) char block[BLOCK_BYTES];
  int file = open("/assets/terrain.pak", O_RDONLY | O_DIRECT);

  for (int done = 0; done < TEXTURE_BYTES; done += BLOCK_BYTES)
    if (read(file, block, sizeof block) < 0)
      abort();
  close(file);
  sem_post(&texture_ready);
}

static KEEP void flush_log(void) {
  int file = open("/saves/game.log", O_WRONLY | O_CREAT | O_APPEND, 0644);

  if (write(file, "saved\n", 6) < 0 || fdatasync(file) < 0)
    abort();
  close(file);
}

typedef struct {
  const char *name;
  sem_t *wanted;
  void (*job)(void);
} Service;

static void *serve(void *data) {
  const Service *service = data;

  pthread_setname_np(pthread_self(), service->name);
  while (sem_wait(service->wanted) == 0)
    service->job();
  return NULL;
}

static KEEP void simulate(int frame) {
  sem_post(&physics_wanted);
  if (frame % 45 == 30) {
    sem_post(&loot_found);
    sem_wait(&loot_taken);
  }
  COMPUTE(1);
}

static KEEP void update_armor(void) {
  pthread_mutex_lock(&inventory);
  COMPUTE(0.3);
  pthread_mutex_unlock(&inventory);
}

static KEEP void wait_for_texture(void) {
  sem_post(&texture_wanted);
  sem_wait(&texture_ready);
}

static KEEP void draw_scene(int frame) {
  if (frame == 55 || frame == 185)
    wait_for_texture();
  COMPUTE(2);
}

static KEEP void present_frame(void) {
  long next = (now(CLOCK_MONOTONIC) / REFRESH + 1) * REFRESH;

  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){next / SECOND, next % SECOND}, NULL);
}

int main(void) {
  static Service services[] = {
      {"Worker 1", &loot_found, rebuild_inventory},
      {"Worker 2", &physics_wanted, step_physics},
      {"Streamer", &texture_wanted, read_texture},
      {"Logger", &log_wanted, flush_log},
      {"Worker 3", &never},
      {"Network", &never},
      {"Gamepad", &never},
  };
  sem_t *semaphores[] = {&loot_found,    &loot_taken, &physics_wanted, &texture_wanted,
                         &texture_ready, &log_wanted, &never};
  pthread_t thread;

  pthread_setname_np(pthread_self(), "AppMain");
  for (size_t i = 0; i < sizeof semaphores / sizeof *semaphores; i++)
    sem_init(semaphores[i], 0, 0);
  for (size_t i = 0; i < sizeof services / sizeof *services; i++)
    pthread_create(&thread, NULL, serve, &services[i]);
  for (int frame = 0; frame < N_FRAMES; frame++) {
    simulate(frame);
    update_armor();
    draw_scene(frame);
    if (frame % 60 == 20)
      sem_post(&log_wanted);
    present_frame();
  }
  return 0;
}
