#!/usr/bin/env bash
# Planted: under make -j, every object depends on one generated header, whose generator CULPRIT takes STEP_SECONDS (it sleeps).
# Victim: "make", the recorded command.
# A right answer names the process CULPRIT as the critical path, ideally with its command line.
# Healthy: the generator is quick.
# Right: link(who="make", wait="child") and last(who="$CULPRIT", wait="timer")
# Work: fixed
STEP_SECONDS=1.5
CULPRIT=gen-schema
OBJECTS=6
JOBS=4

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

cp "$(command -v sleep)" $CULPRIT
objects=
for i in $(seq $OBJECTS); do echo "int f$i(void) { return $i; }" >"f$i.c"; objects+=" f$i.o"; done
printf 'lib.a:%s\n\tar rc $@ $^\n%%.o: %%.c schema.h\n\tgcc -c $<\nschema.h:\n\t./%s %s && touch $@\n' \
    "$objects" $CULPRIT "$(pick $STEP_SECONDS 0)" >Makefile
record -- make -s -j$JOBS
