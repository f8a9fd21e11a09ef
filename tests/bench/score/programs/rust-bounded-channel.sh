#!/usr/bin/env bash
# Planted: the thread CONSUMER_THREAD sleeps DELAY_MS for each item of a sync_channel, in CONSUMER_FUNCTION, so that the channel is full.
# Victim: the main thread of the process PROGRAM, which sends in PRODUCER_FUNCTION.
# A right answer names the wait to send, and the consumer sleeping. Healthy: the consumer does not sleep.
# Right: link(under="$PRODUCER_FUNCTION", wait="condition") and last(who="$CONSUMER_THREAD", inside="$CONSUMER_FUNCTION", wait="timer")
# Work: fixed
DELAY_MS=20
ITEMS=100
PROGRAM=shipper
CONSUMER_THREAD=uploader
CONSUMER_FUNCTION=upload_batch
PRODUCER_FUNCTION=submit_batch

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.rs <<EOF
use std::{sync::mpsc, thread, time::{Duration, Instant}};
#[inline(never)]
fn $CONSUMER_FUNCTION(batch: u32) { thread::sleep(Duration::from_millis($(pick $DELAY_MS 0))); assert!(batch < $ITEMS); }
#[inline(never)]
fn $PRODUCER_FUNCTION(sender: &mpsc::SyncSender<u32>, batch: u32) { sender.send(batch).unwrap(); }
fn main() {
    let start = Instant::now();
    let (sender, receiver) = mpsc::sync_channel(4);
    let consumer = thread::Builder::new().name("$CONSUMER_THREAD".into())
        .spawn(move || for batch in receiver { $CONSUMER_FUNCTION(batch) }).unwrap();
    for batch in 0..$ITEMS { thread::sleep(Duration::from_millis(3)); $PRODUCER_FUNCTION(&sender, batch); }
    drop(sender);
    consumer.join().unwrap();
    println!("{:?}", start.elapsed());
}
EOF
rustc -C opt-level=1 -g -o $PROGRAM main.rs
record -- ./$PROGRAM
