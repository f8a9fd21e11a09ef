#!/usr/bin/env bash
# Planted: three SCHED_FIFO threads share a core. LOW takes a mutex, MIDDLE then computes for BURST_MS, and HIGH wants the mutex.
# Victim: the thread HIGH of the process PROGRAM, in VICTIM_FUNCTION.
# A right answer names the mutex, its holder LOW, and that LOW waits for the core that MIDDLE has.
# Healthy: the mutex inherits priority.
# Right: link(who="$HIGH", inside="$VICTIM_FUNCTION", wait="lock") and link(who="$LOW", wait="core", on="$MIDDLE")
BURST_MS=60
PERIOD_MS=100
ROUNDS=15
PROGRAM=rover
HIGH=control
MIDDLE=encoder
LOW=telemetry
VICTIM_FUNCTION=steer

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.c <<EOF
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
pthread_mutex_t bus;
static long start, waited;
static long now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }
static void compute(long ms) { for (long end = now() + ms * 1000000; now() < end;) for (volatile int i = 0; i < 5000; i++) {} }
__attribute__((noipa)) void send_readings(void) { pthread_mutex_lock(&bus); compute(3); pthread_mutex_unlock(&bus); }
__attribute__((noipa)) void encode_frame(void) { compute($BURST_MS); }
__attribute__((noipa)) void $VICTIM_FUNCTION(void) { long t = now(); pthread_mutex_lock(&bus); waited += now() - t; pthread_mutex_unlock(&bus); }
struct role { const char *name; int priority; void (*step)(void); };
static void *play(void *data) {
    struct role *role = data;
    pthread_setname_np(pthread_self(), role->name);
    if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){role->priority})) errx(1, "no real-time priority");
    for (long i = 0; i < $ROUNDS; i++) {
        long at = start + (i * $PERIOD_MS + role->priority) * 1000000; /* They wake 1 ms apart, the lowest first. */
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){at / 1000000000, at % 1000000000}, 0);
        role->step();
    }
    return 0;
}
int main(void) {
    struct role roles[] = {{"$LOW", 1, send_readings}, {"$MIDDLE", 2, encode_frame}, {"$HIGH", 3, $VICTIM_FUNCTION}};
    pthread_t threads[3];
    pthread_mutexattr_t attributes;
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, $(pick PTHREAD_PRIO_NONE PTHREAD_PRIO_INHERIT));
    pthread_mutex_init(&bus, &attributes);
    start = now() + 50000000;
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, play, &roles[i]);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    printf("$HIGH waited %ld ms\n", waited / 1000000);
}
EOF
gcc -O1 -g -pthread -o $PROGRAM main.c
record -- ./$PROGRAM
