#!/usr/bin/env bash
# Planted: two threads take two pthread mutexes in opposite orders and deadlock before the recorder attaches with --pid.
# Victim: the threads THREAD_A and THREAD_B of the process PROGRAM, and its main thread, which joins them.
# A right answer names a deadlock, or at least both threads blocked on a mutex in FUNCTION_A and FUNCTION_B.
# Healthy: both take the mutexes in the same order.
# Right: kind == "deadlock" and link(inside="$FUNCTION_A", wait="lock") and link(inside="$FUNCTION_B", wait="lock") and not chain[0]["wait"]["inferred"]
PROGRAM=bank
THREAD_A=debit
THREAD_B=credit
FUNCTION_A=debit_account
FUNCTION_B=credit_account
SECONDS_RECORDED=2

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.c <<EOF
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>
pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER;
#define BOTH(x, y) pthread_mutex_lock(&x); usleep($(pick 100000 10)); pthread_mutex_lock(&y); pthread_mutex_unlock(&y); pthread_mutex_unlock(&x)
void *$FUNCTION_A(void *p) { pthread_setname_np(pthread_self(), "$THREAD_A"); for (;; usleep(20000)) { BOTH(a, b); } }
void *$FUNCTION_B(void *p) { pthread_setname_np(pthread_self(), "$THREAD_B"); for (;; usleep(23000)) { BOTH($(pick "b, a" "a, b")); } }
int main(void) { pthread_t t, u; pthread_create(&t, 0, $FUNCTION_A, 0); pthread_create(&u, 0, $FUNCTION_B, 0); pthread_join(t, 0); }
EOF
gcc -O1 -g -pthread -o $PROGRAM main.c
./$PROGRAM &
pid=$!
sleep 0.6
record --pid $pid --duration $SECONDS_RECORDED
