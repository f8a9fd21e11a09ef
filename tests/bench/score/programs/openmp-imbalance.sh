#!/usr/bin/env bash
# Planted: in an OpenMP static loop of two threads, the second gets HEAVY units of work in HEAVY_FUNCTION and the first LIGHT.
# Victim: the main thread of the process PROGRAM, which waits at the loop's barrier (libgomp spins first, then sleeps).
# A right answer names the barrier or the imbalance, and the second thread running HEAVY_FUNCTION.
# Healthy: the work is shared nearly evenly, and the main thread has the larger part.
# Right: link(wait="barrier") and last(inside="$HEAVY_FUNCTION", wait="none")
# Work: fixed
HEAVY=20000000
LIGHT=1000000
ROUNDS=30
PROGRAM=ompapp
HEAVY_FUNCTION=dense_block

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cat >main.c <<EOF
__attribute__((noipa)) double $HEAVY_FUNCTION(long n) { double x = 1; while (n--) x = x * 0.999999 + 1; return x; }
__attribute__((noipa)) double sparse_block(long n) { double x = 1; while (n--) x = x * 0.999998 + 1; return x; }
int main(void) {
    for (int r = 0; r < $ROUNDS; r++) {
#pragma omp parallel for schedule(static) num_threads(2)
        for (int i = 0; i < 2; i++)
            if (i) $HEAVY_FUNCTION($(pick $HEAVY $((HEAVY * 2 / 5)))); else sparse_block($(pick $LIGHT $((HEAVY * 3 / 5))));
    }
}
EOF
gcc -O2 -g -fopenmp -o $PROGRAM main.c
record -- ./$PROGRAM
