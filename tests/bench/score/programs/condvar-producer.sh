#!/usr/bin/env bash
# Planted: the thread PRODUCER_THREAD sleeps DELAY_MS for each item, in PRODUCER_FUNCTION, and starves its consumer.
# Victim: the main thread of the process PROGRAM, which waits on a std::condition_variable in CONSUMER_FUNCTION.
# A right answer names the condition wait, and PRODUCER_THREAD sleeping in PRODUCER_FUNCTION.
# Healthy: the producer does not sleep.
# Right: link(inside="$CONSUMER_FUNCTION", wait="condition") and last(who="$PRODUCER_THREAD", inside="$PRODUCER_FUNCTION", wait="timer")
# Work: fixed
DELAY_MS=20
ITEMS=100
PROGRAM=queueapp
PRODUCER_THREAD=producer
PRODUCER_FUNCTION=fetch_item
CONSUMER_FUNCTION=next_item

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.cc <<EOF
#include <condition_variable>
#include <pthread.h>
#include <thread>
using namespace std::chrono;
std::mutex m;
std::condition_variable ready;
int queued;
[[gnu::noinline]] void $PRODUCER_FUNCTION() { std::this_thread::sleep_for($(pick $DELAY_MS 0)ms); }
[[gnu::noinline]] void $CONSUMER_FUNCTION() { std::unique_lock l(m); ready.wait(l, [] { return queued > 0; }); queued--; }
int main() {
    std::jthread producer([] {
        pthread_setname_np(pthread_self(), "$PRODUCER_THREAD");
        for (int i = 0; i < $ITEMS; i++) { $PRODUCER_FUNCTION(); { std::lock_guard l(m); queued++; } ready.notify_one(); }
    });
    for (int i = 0; i < $ITEMS; i++) { $CONSUMER_FUNCTION(); std::this_thread::sleep_for(2ms); }
}
EOF
g++ -std=c++20 -O2 -g -pthread -o $PROGRAM main.cc
record -- ./$PROGRAM
