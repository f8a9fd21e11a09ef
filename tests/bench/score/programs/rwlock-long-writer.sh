#!/usr/bin/env bash
# Planted: the thread WRITER_THREAD holds the pthread read-write lock LOCK for HOLD_MS (a sleep in WRITER_FUNCTION).
# Victim: three threads "reader" of the process PROGRAM, which each do LOOKUPS lookups in READER_FUNCTION.
# A right answer names LOCK and its writer, which is read and not guessed. Healthy: the sleep is outside the lock.
# Right: link(inside="$READER_FUNCTION", wait="lock", on="$LOCK") and not any(l["wait"]["inferred"] for l in chain if l["wait"]) and last(who="$WRITER_THREAD", inside="$WRITER_FUNCTION", wait="timer")
# Work: fixed
HOLD_MS=80
LOOKUPS=200
PROGRAM=router
LOCK=routes_lock
WRITER_THREAD=reloader
WRITER_FUNCTION=reload_routes
READER_FUNCTION=find_route

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.c <<EOF
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>
pthread_rwlock_t $LOCK = PTHREAD_RWLOCK_INITIALIZER;
__attribute__((noipa)) void $WRITER_FUNCTION(void) {
    $(pick "" "usleep($HOLD_MS * 1000);")
    pthread_rwlock_wrlock(&$LOCK);
    $(pick "usleep($HOLD_MS * 1000);" "")
    pthread_rwlock_unlock(&$LOCK);
}
__attribute__((noipa)) void $READER_FUNCTION(void) { pthread_rwlock_rdlock(&$LOCK); pthread_rwlock_unlock(&$LOCK); }
static void *reload(void *name) {
    pthread_setname_np(pthread_self(), name);
    for (;;) { usleep(20000); $WRITER_FUNCTION(); }
}
static void *look_up(void *name) {
    pthread_setname_np(pthread_self(), name);
    for (int i = 0; i < $LOOKUPS; i++) { $READER_FUNCTION(); usleep(2000); }
    return 0;
}
int main(void) {
    pthread_t writer, readers[3];
    pthread_create(&writer, 0, reload, "$WRITER_THREAD");
    for (int i = 0; i < 3; i++) pthread_create(&readers[i], 0, look_up, "reader");
    for (int i = 0; i < 3; i++) pthread_join(readers[i], 0);
}
EOF
gcc -O1 -g -pthread -o $PROGRAM main.c
record -- ./$PROGRAM
