#!/usr/bin/env bash
# Planted: the thread HOLDER_THREAD holds a std::mutex for HOLD_MS (a sleep in HOLDER_FUNCTION). WORKERS short holders queue
# first, so the thread that wakes the victim is one of them, never the long holder.
# Victim: the main thread of the process PROGRAM, in VICTIM_FUNCTION.
# A right answer names the mutex and HOLDER_THREAD in HOLDER_FUNCTION, not a "worker". Healthy: the sleep is outside the lock.
# Right: any(link(inside=f, wait="lock") for f in ("$VICTIM_FUNCTION", "quick_update")) and not chain[0]["wait"]["inferred"] and last(who="$HOLDER_THREAD", inside="$HOLDER_FUNCTION", wait="timer")
HOLD_MS=80
PERIOD_MS=100
ROUNDS=20
WORKERS=2
PROGRAM=convoy
HOLDER_THREAD=compactor
HOLDER_FUNCTION=compact_table
VICTIM_FUNCTION=handle_request

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.cc <<EOF
#include <mutex>
#include <pthread.h>
#include <thread>
#include <vector>
using namespace std::chrono;
std::mutex table;
const auto start = steady_clock::now() + 20ms;
void every_round(int offset_ms, void (*f)()) {
    for (int i = 0; i < $ROUNDS; i++) { std::this_thread::sleep_until(start + milliseconds(i * $PERIOD_MS + offset_ms)); f(); }
}
[[gnu::noinline]] void $HOLDER_FUNCTION() {
    std::unique_lock guard(table);
    $(pick "" "guard.unlock();")
    std::this_thread::sleep_for(${HOLD_MS}ms);
}
[[gnu::noinline]] void quick_update() { std::lock_guard guard(table); std::this_thread::sleep_for(200us); }
[[gnu::noinline]] void $VICTIM_FUNCTION() { std::lock_guard guard(table); }
int main() {
    std::vector<std::jthread> threads;
    threads.emplace_back([] { pthread_setname_np(pthread_self(), "$HOLDER_THREAD"); every_round(0, $HOLDER_FUNCTION); });
    for (int i = 0; i < $WORKERS; i++)
        threads.emplace_back([i] { pthread_setname_np(pthread_self(), "worker"); every_round(5 + 3 * i, quick_update); });
    every_round(10 + 3 * $WORKERS, $VICTIM_FUNCTION);
}
EOF
g++ -std=c++20 -O2 -g -pthread -o $PROGRAM main.cc
record -- ./$PROGRAM
