#!/usr/bin/env bash
# Planted: of four std::async calls in each round, one sleeps SLOW_MS in SLOW_FUNCTION, and the others QUICK_MS.
# Victim: the main thread of the process PROGRAM, which gets the futures in VICTIM_FUNCTION.
# A right answer names that wait and the straggler in SLOW_FUNCTION. Healthy: all four are quick.
# Right: any(link(inside="$VICTIM_FUNCTION", wait=w) for w in ("thread", "condition")) and last(inside="$SLOW_FUNCTION", wait="timer")
# Work: fixed
SLOW_MS=130
QUICK_MS=20
ROUNDS=15
PROGRAM=fanout
SLOW_FUNCTION=query_cold_shard
VICTIM_FUNCTION=gather_results

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.cc <<EOF
#include <future>
#include <thread>
#include <vector>
using namespace std::chrono;
[[gnu::noipa]] int query_shard() { std::this_thread::sleep_for(${QUICK_MS}ms); return 1; }
[[gnu::noipa]] int $SLOW_FUNCTION() { std::this_thread::sleep_for(${SLOW_MS}ms); return 1; }
[[gnu::noipa]] int $VICTIM_FUNCTION(std::vector<std::future<int>> &parts) {
    int sum = 0;
    for (auto &part : parts) sum += part.get();
    return sum;
}
int main() {
    for (int r = 0; r < $ROUNDS; r++) {
        std::vector<std::future<int>> parts;
        for (int i = 0; i < 4; i++) parts.push_back(std::async(std::launch::async, i == r % 4 ? $(pick $SLOW_FUNCTION query_shard) : query_shard));
        $VICTIM_FUNCTION(parts);
    }
}
EOF
g++ -std=c++17 -O1 -g -pthread -o $PROGRAM main.cc
record -- ./$PROGRAM
