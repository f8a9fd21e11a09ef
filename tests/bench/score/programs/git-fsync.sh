#!/usr/bin/env bash
# Planted: git adds FILES small files, and syncs each new object to the disk.
# Victim: "git". A right answer names the disk, and files under .git/objects.
# Healthy: core.fsync is none. TMPDIR must be on a real disk. The shell's own times are printed.
# Right: last(who="git", wait="disk", on=".git/objects")
# Work: fixed
FILES=1000

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q notes
cd notes || exit
for i in $(seq $FILES); do echo "note $i" >"$i.txt"; done
sync -f .
record -- bash -c "time git -c core.fsync=$(pick loose-object none) add ."
