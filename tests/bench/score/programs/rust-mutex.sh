#!/usr/bin/env bash
# Planted: WORKERS Rust threads each look up LOOKUPS prices, and hold a std::sync::Mutex across the lookup's sleep of DELAY_MS.
# Victim: the threads "pricer", in FUNCTION; the main thread joins them.
# A right answer names the lock, and another "pricer" sleeping in SLOW_FUNCTION.
# Healthy: the lock is taken after the lookup. The time spent in lock() is printed.
# Right: link(who="pricer", inside="$FUNCTION", wait="lock") and last(who="pricer", inside="$SLOW_FUNCTION", wait="timer")
# Work: fixed
WORKERS=4
LOOKUPS=25
DELAY_MS=20
FUNCTION=update_price
SLOW_FUNCTION=ask_supplier

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >prices.rs <<EOF
use std::{sync::Mutex, thread, time::{Duration, Instant}};
static PRICES: Mutex<Vec<u32>> = Mutex::new(Vec::new());
#[inline(never)]
fn $SLOW_FUNCTION(item: u32) -> u32 { thread::sleep(Duration::from_millis($DELAY_MS)); item * 3 }
#[inline(never)]
fn $FUNCTION(item: u32) -> Duration {
    $(pick "" "let price = $SLOW_FUNCTION(item);")
    let asked = Instant::now();
    let mut prices = PRICES.lock().unwrap();
    let waited = asked.elapsed();
    prices.push($(pick "$SLOW_FUNCTION(item)" price));
    waited
}
fn main() {
    let start = Instant::now();
    let spawn = |_| thread::Builder::new().name("pricer".into()).spawn(|| (0..$LOOKUPS).map($FUNCTION).sum::<Duration>()).unwrap();
    let workers: Vec<_> = (0..$WORKERS).map(spawn).collect();
    let waited: Duration = workers.into_iter().map(|worker| worker.join().unwrap()).sum();
    println!("{:?} in lock(), {:?} in all", waited, start.elapsed());
}
EOF
rustc --edition 2021 -O -g prices.rs
record -- ./prices
