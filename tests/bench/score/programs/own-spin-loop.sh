#!/usr/bin/env bash
# Planted: the main thread loops on a flag in VICTIM_FUNCTION, until CULPRIT_THREAD has slept DELAY_MS in CULPRIT_FUNCTION.
# Victim: the main thread.
# A right answer takes the loop for a wait, and names CULPRIT_THREAD sleeping in CULPRIT_FUNCTION.
# Healthy: the main thread counts for as long, in a loop that is just as tight.
# Right: link(inside="$VICTIM_FUNCTION", wait="condition") and last(who="$CULPRIT_THREAD", inside="$CULPRIT_FUNCTION", wait="timer")
DELAY_MS=500
CULPRIT_THREAD=loader
CULPRIT_FUNCTION=fetch_settings
VICTIM_FUNCTION=await_flag

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.c <<EOF
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>
static volatile int flag;
void $VICTIM_FUNCTION(void) { $(pick "while (!flag);" "for (long i = 0; i < 500000000; i++);") }
void $CULPRIT_FUNCTION(void) { usleep($DELAY_MS * 1000); }
static void *load(void *unused) {
    pthread_setname_np(pthread_self(), "$CULPRIT_THREAD");
    $CULPRIT_FUNCTION();
    flag = 1;
    return 0;
}
int main(void) {
    pthread_t t;
    pthread_create(&t, 0, load, 0);
    $VICTIM_FUNCTION();
}
EOF
gcc -O0 -g -pthread -o spinner main.c
record -- ./spinner
