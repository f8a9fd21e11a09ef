#!/usr/bin/env bash
# Planted: HOLDER_THREAD holds a pthread mutex across a sleep of HOLD_MS in HOLDER_FUNCTION, in a program that runs in its own
# PID and mount namespaces from a tmpfs that only it can see, as in a container. It is attached to by its outer pid.
# Victim: the main thread of the process PROGRAM, in VICTIM_FUNCTION.
# A right answer names the mutex, VICTIM_FUNCTION, and HOLDER_THREAD in HOLDER_FUNCTION. Healthy: the sleep is outside the lock.
# Right: link(wait="lock") and last(who="$HOLDER_THREAD", wait="timer")
# Named: link(inside="$VICTIM_FUNCTION", wait="lock") and last(inside="$HOLDER_FUNCTION")
HOLD_MS=100
PROGRAM=boxed
HOLDER_THREAD=refresher
HOLDER_FUNCTION=refresh_cache
VICTIM_FUNCTION=handle_request
SECONDS_RECORDED=2
OWN_LIBC=yes # The C library too comes from the private mount, as an image's would.

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.c <<EOF
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
__attribute__((noipa)) void $HOLDER_FUNCTION(void) { pthread_mutex_lock(&m); $(pick "usleep($HOLD_MS * 1000);" "") pthread_mutex_unlock(&m); }
__attribute__((noipa)) void $VICTIM_FUNCTION(void) { pthread_mutex_lock(&m); pthread_mutex_unlock(&m); }
void *holder(void *p) { pthread_setname_np(pthread_self(), "$HOLDER_THREAD"); for (;; usleep(10000)) $HOLDER_FUNCTION(); }
int main(void) { pthread_t t; signal(SIGTERM, _exit); pthread_create(&t, 0, holder, 0); for (;; usleep(2000)) $VICTIM_FUNCTION(); }
EOF
gcc -O1 -g -pthread -o $PROGRAM main.c
files=$PROGRAM
[[ $OWN_LIBC != yes ]] || files+=" $(ldd ./$PROGRAM | awk '/libc\.so/ { print $3 }')"
mkdir root
unshare --pid --mount --fork --kill-child --mount-proc \
    sh -c "mount -t tmpfs none root && cp $files root/ && LD_LIBRARY_PATH=$DIR/root exec root/$PROGRAM" &
outer=$!
started() { pid=$(ps -o pid= --ppid $outer | tr -d ' ') && [[ $(<"/proc/$pid/comm") == "$PROGRAM" ]]; }
teardown() { if [[ -n ${pid:-} ]]; then kill "$pid"; wait $outer; else kill -KILL $outer; fi; }
await started
sleep 0.1
record --pid "$pid" --duration $SECONDS_RECORDED
