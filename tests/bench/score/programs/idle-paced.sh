#!/usr/bin/env bash
# Nothing is planted: a launched program ticks 50 times a second, and hands a tiny job to a pool at each tick.
# Right: nothing
TICKS=100

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.c <<EOF
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
static sem_t jobs;
static void *work(void *unused) { for (;;) { sem_wait(&jobs); for (volatile int i = 0; i < 20000; i++) {} } return unused; }
int main(void) {
    pthread_t thread;
    sem_init(&jobs, 0, 0);
    for (int i = 0; i < 3; i++) pthread_create(&thread, 0, work, 0);
    for (int i = 0; i < $TICKS; i++) { usleep(20000); sem_post(&jobs); }
}
EOF
gcc -O1 -g -pthread -o paced main.c
record -- ./paced
