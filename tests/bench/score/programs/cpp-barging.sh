#!/usr/bin/env bash
# Planted: HOLDER_THREAD holds a pthread rwlock for reading for HOLD_MS (a sleep in HOLDER_FUNCTION). Just before it lets go,
# BYSTANDER_THREAD, which slept in BYSTANDER_FUNCTION and never queued, joins it briefly, leaves last and so wakes the writer.
# Victim: the main thread of the process PROGRAM, the writer, in VICTIM_FUNCTION.
# A right answer names the lock and HOLDER_THREAD in HOLDER_FUNCTION, not the bystander. Healthy: the sleep is outside the lock.
# Right: link(inside="$VICTIM_FUNCTION", wait="lock") and (not link(who="$BYSTANDER_THREAD") or chain[0]["wait"]["inferred"])
HOLD_MS=80
PERIOD_MS=100
ROUNDS=20
PROGRAM=barging
HOLDER_THREAD=exporter
HOLDER_FUNCTION=export_table
BYSTANDER_THREAD=metrics
BYSTANDER_FUNCTION=wait_for_next_scrape
VICTIM_FUNCTION=handle_write

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.cc <<EOF
#include <mutex>
#include <pthread.h>
#include <shared_mutex>
#include <thread>
using namespace std::chrono;
std::shared_mutex table;
const auto start = steady_clock::now() + 20ms;
#define UNTIL(round, ms) std::this_thread::sleep_until(start + milliseconds((round) * $PERIOD_MS + (ms)))
[[gnu::noinline]] void $HOLDER_FUNCTION(int i) { std::shared_lock guard(table); $(pick "" "guard.unlock();") UNTIL(i, $HOLD_MS); }
[[gnu::noinline]] void $BYSTANDER_FUNCTION(int i) { UNTIL(i, $HOLD_MS - 5); }
[[gnu::noinline]] void quick_read(int i) { std::shared_lock guard(table); UNTIL(i, $HOLD_MS + 5); }
[[gnu::noinline]] void $VICTIM_FUNCTION() { std::lock_guard guard(table); }
int main() {
    std::jthread holder([] {
        pthread_setname_np(pthread_self(), "$HOLDER_THREAD");
        for (int i = 0; i < $ROUNDS; i++) { UNTIL(i, 0); $HOLDER_FUNCTION(i); }
    });
    std::jthread bystander([] {
        pthread_setname_np(pthread_self(), "$BYSTANDER_THREAD");
        for (int i = 0; i < $ROUNDS; i++) { $BYSTANDER_FUNCTION(i); quick_read(i); }
    });
    for (int i = 0; i < $ROUNDS; i++) { UNTIL(i, 8); $VICTIM_FUNCTION(); }
}
EOF
g++ -std=c++20 -O2 -g -pthread -o $PROGRAM main.cc
record -- ./$PROGRAM
