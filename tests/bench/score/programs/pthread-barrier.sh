#!/usr/bin/env bash
# Planted: three threads meet at a pthread barrier after each step. One, CULPRIT_THREAD, also sleeps SAVE_MS in CULPRIT_FUNCTION.
# Victim: the main thread of the process PROGRAM and the thread "solver", in VICTIM_FUNCTION.
# A right answer names the barrier, and CULPRIT_THREAD sleeping in CULPRIT_FUNCTION.
# Healthy: nothing is saved. The main thread's time at the barrier is printed.
# Right: link(inside="$VICTIM_FUNCTION", wait="barrier") and last(who="$CULPRIT_THREAD", inside="$CULPRIT_FUNCTION", wait="timer")
STEPS=50
SAVE_MS=35
PROGRAM=heat
CULPRIT_THREAD=edge-solver
CULPRIT_FUNCTION=save_checkpoint
VICTIM_FUNCTION=exchange_borders

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.c <<EOF
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
static pthread_barrier_t step_done;
static __thread double waited;
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
__attribute__((noipa)) double relax(long n) { double x = 1; while (n--) x = x * 0.999999 + 1; return x; }
__attribute__((noipa)) void $CULPRIT_FUNCTION(void) { $(pick "usleep($SAVE_MS * 1000);" "") }
__attribute__((noipa)) void $VICTIM_FUNCTION(void) { double t = now(); pthread_barrier_wait(&step_done); waited += now() - t; }
static void *solve(void *name) {
    pthread_setname_np(pthread_self(), name);
    for (int i = 0; i < $STEPS; i++) { relax(500000); if (!strcmp(name, "$CULPRIT_THREAD")) $CULPRIT_FUNCTION(); $VICTIM_FUNCTION(); }
    return 0;
}
int main(void) {
    pthread_t t, u;
    double start = now();
    pthread_barrier_init(&step_done, 0, 3);
    pthread_create(&t, 0, solve, "solver");
    pthread_create(&u, 0, solve, "$CULPRIT_THREAD");
    solve("$PROGRAM");
    pthread_join(t, 0);
    pthread_join(u, 0);
    printf("%.2f s at the barrier, of %.2f\n", waited, now() - start);
}
EOF
gcc -O1 -g -pthread -o $PROGRAM main.c
record -- ./$PROGRAM
