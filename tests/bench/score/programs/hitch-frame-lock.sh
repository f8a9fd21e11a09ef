#!/usr/bin/env bash
# Planted: twice in a run, a game's autosave holds the lock "world" while it computes for HITCH_MS in FUNCTION.
# Victim: the two frames of "game" that need the lock meanwhile. The loop has no markers, and paces itself with a sleep.
# Healthy: the autosave computes outside the lock.
# Right: link(wait="lock", on="world") and last(inside="$FUNCTION") and ask("outliers")["causes"][0]["function"] == "$FUNCTION"
HITCH_MS=60
FUNCTION=serialize_world
FRAMES=300

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >game.c <<EOF
#include <pthread.h>
#include <time.h>
#include <unistd.h>
pthread_mutex_t world = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned sink;
static double now_ms(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}
#define COMPUTE(ms) for (double end = now_ms() + (ms); now_ms() < end;) for (int i = 0; i < 5000; i++) sink = sink * 3 + 1
__attribute__((noinline)) void $FUNCTION(void) { COMPUTE($HITCH_MS); }
static void *autosave(void *unused) {
  for (int i = 0; i < 2; i++) {
    sleep(1);
    pthread_mutex_lock(&world);
    $(pick "$FUNCTION(); pthread_mutex_unlock(&world);" "pthread_mutex_unlock(&world); $FUNCTION();")
  }
  return unused;
}
__attribute__((noinline)) void update_world(void) {
  pthread_mutex_lock(&world);
  sink++;
  pthread_mutex_unlock(&world);
  COMPUTE(2);
}
int main(void) {
  pthread_t saver;
  pthread_create(&saver, 0, autosave, 0);
  for (int frame = 0; frame < $FRAMES; frame++) {
    update_world();
    usleep(8000);
  }
  return pthread_join(saver, 0);
}
EOF
cc -O1 -g -pthread game.c -o game
record -- ./game
