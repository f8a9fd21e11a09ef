# shellcheck shell=bash
# start_postgres [OPTION…] starts a server on a Unix socket in the case's folder, and sets POSTMASTER.
# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
PGBIN=${PGBIN:-$(printf "%s\n" /usr/lib/postgresql/*/bin | sort -V | tail -1)}
export PGHOST=$DIR PGUSER=postgres PGDATABASE=postgres PATH=$PGBIN:$PATH
as_postgres() { setpriv --reuid=postgres --regid=postgres --init-groups "$@"; }
teardown() { [[ -z ${POSTMASTER:-} ]] || kill -QUIT "$POSTMASTER"; }
start_postgres() {
    chown postgres "$DIR"
    as_postgres initdb -D data -A trust --no-sync --no-locale >/dev/null
    # As a job of this shell it is waited for, which it would not be after pg_ctl.
    setpriv --reuid=postgres --regid=postgres --init-groups \
        postgres -D data -k "$DIR" -c listen_addresses= -c shared_buffers=16MB "$@" 2>log &
    POSTMASTER=$!
    await pg_isready
}
