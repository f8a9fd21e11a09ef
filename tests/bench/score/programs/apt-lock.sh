#!/usr/bin/env bash
# Planted: the process CULPRIT, which is no part of the recorded program, has an fcntl lock on dpkg's LOCK_FILE in a private root.
# Victim: "apt-get check", which is refused the lock, sleeps a second and tries again.
# A right answer names the lock on LOCK_FILE, and CULPRIT. Healthy: CULPRIT locks another file. apt-get tells whom it waits for.
# Right: link(who="apt-get", wait="file-lock", on="$LOCK_FILE") and link(who="$CULPRIT")
HOLD=1.7
LOCK_FILE=lock-frontend
CULPRIT=auto-upgrade

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

mkdir -p root/etc/apt/{apt.conf,preferences,sources.list}.d root/var/lib/{dpkg/updates,apt/lists/partial} root/var/cache/apt/archives/partial
touch root/var/lib/dpkg/status root/etc/apt/sources.list
printf 'Dir "%s";\nDir::State::status "%s";\n' "$DIR/root" "$DIR/root/var/lib/dpkg/status" >apt.conf
cat >hold.py <<EOF
import fcntl, os, time
lock = open("root/var/lib/dpkg/$(pick $LOCK_FILE other)", "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
open("locked", "w").close()
while not os.path.exists("started"):
    time.sleep(0.05)
time.sleep($HOLD)
EOF
ln -s /usr/bin/python3 $CULPRIT
./$CULPRIT hold.py &
await test -e locked
record -- env APT_CONFIG="$DIR/apt.conf" sh -c ': >started; exec apt-get -o DPkg::Lock::Timeout=20 check'
