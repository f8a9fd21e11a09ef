#!/usr/bin/env bash
# Planted: the process CULPRIT (flock) holds LOCK_FILE while its child sleeps for HOLD seconds.
# Victim: the process VICTIM (flock), which wants the same lock. Both are children of the recorded shell.
# A right answer names a file lock on LOCK_FILE, and CULPRIT or its child "sleep".
# Healthy: the victim locks another file.
# Right: link(who="$VICTIM", wait="file-lock", on="$LOCK_FILE") and link(who="$CULPRIT")
HOLD=2
LOCK_FILE=deploy.lock
CULPRIT=lock-holder
VICTIM=lock-victim

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

ln -s "$(command -v flock)" $CULPRIT
ln -s "$(command -v flock)" $VICTIM
record -- bash -c "./$CULPRIT $LOCK_FILE sleep $HOLD & sleep 0.2; ./$VICTIM $(pick $LOCK_FILE other.lock) true; wait"
