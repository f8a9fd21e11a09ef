#!/usr/bin/env bash
# Planted: xargs -P runs a Perl filter over FILES logs. One has a long line, on which the filter's pattern backtracks.
# Victim: "xargs", the recorded command, which is left waiting for that one child.
# A right answer names the wait for the child, and "perl" running in its regular expression engine.
# Healthy: that log is like the others. Each slow filter prints its CPU time.
# Right: link(who="xargs", wait="child") and last(who="perl", under="Perl_regexec_flags", wait="none")
FILES=8
FIELDS=700

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"

for i in $(seq $FILES); do echo 'a,b,c;1' >"$i.log"; done
perl -e "print 'x,' x $(pick $FIELDS 3), qq(\n)" >>3.log
cat >filter.pl <<'EOF'
while (<>) { $n++ if /^(.*),(.*),(.*)[;:]\d/ }
printf "%s: %.2f s\n", $ARGV, (times)[0] if (times)[0] > 0.1;
EOF
printf '%s\n' ./*.log >logs
record -- xargs -a logs -P 2 -n 1 perl filter.pl
