#!/usr/bin/env bash
# Planted: one job in EVERY of a C++ thread pool finds its cache stale, and computes for HITCH_MS in FUNCTION.
# Victim: those jobs. They are under 5% of the recording, and nothing waits for them.
# Healthy: the cache is never stale.
# Right: last(inside="$FUNCTION") and ask("outliers")["causes"][0]["function"] == "$FUNCTION"
EVERY=250
HITCH_MS=40
FUNCTION=rebuild_cache
JOBS=600

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >pool.cc <<EOF
#include <chrono>
#include <condition_variable>
#include <deque>
#include <thread>
#include <vector>
using namespace std::chrono;
static std::mutex mutex;
static std::condition_variable filled;
static std::deque<int> jobs;
static volatile unsigned sink;
#define COMPUTE(time) for (auto end = steady_clock::now() + (time); steady_clock::now() < end;) for (int i = 0; i < 5000; i++) sink = sink * 3 + 1
extern "C" [[gnu::noinline]] void $FUNCTION() { COMPUTE(milliseconds($HITCH_MS)); }
[[gnu::noinline]] void look_up(int job) {
  if ($(pick true false) && job % $EVERY == $EVERY - 1) $FUNCTION();
  COMPUTE(microseconds(500));
}
[[gnu::noinline]] int take_job() {
  std::unique_lock lock(mutex);
  filled.wait(lock, [] { return !jobs.empty(); });
  int job = jobs.front();
  jobs.pop_front();
  return job;
}
int main() {
  std::vector<std::thread> pool;
  for (int i = 0; i < 3; i++)
    pool.emplace_back([] { for (int job; (job = take_job()) >= 0;) look_up(job); });
  for (int job = 0; job < $JOBS + 3; job++) {
    { std::lock_guard lock(mutex); jobs.push_back(job < $JOBS ? job : -1); }
    filled.notify_one();
    std::this_thread::sleep_for(milliseconds(4));
  }
  for (auto &thread : pool) thread.join();
}
EOF
g++ -std=c++17 -O1 -g -pthread pool.cc -o pool
record -- ./pool
