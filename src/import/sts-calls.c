#include "sts-calls.h"

static const StsCall calls[] = {
    {"read", STS_CALL_READ, -1},
    {"write", STS_CALL_WRITE, -1},
    {"close", STS_CALL_CLOSE, -1},
    {"openat", STS_CALL_OPEN_AT, 2},
    {"pread64", STS_CALL_READ, -1},
    {"readv", STS_CALL_READ, -1},
    {"preadv", STS_CALL_READ, -1},
    {"preadv2", STS_CALL_READ, -1},
    {"pwrite64", STS_CALL_WRITE, -1},
    {"writev", STS_CALL_WRITE, -1},
    {"pwritev", STS_CALL_WRITE, -1},
    {"pwritev2", STS_CALL_WRITE, -1},
    {"fsync", STS_CALL_SYNC, -1},
    {"fdatasync", STS_CALL_SYNC, -1},
    {"syncfs", STS_CALL_SYNC, -1},
    {"sync_file_range", STS_CALL_SYNC, -1},
    {"sync_file_range2", STS_CALL_SYNC, -1},
    {"open", STS_CALL_OPEN, 1},
    {"creat", STS_CALL_OPEN, -1},
    {"openat2", STS_CALL_OPEN_AT, -1},
    {"close_range", STS_CALL_CLOSE_RANGE, -1},
    {"dup", STS_CALL_DUP, -1},
    {"dup2", STS_CALL_DUP, -1},
    {"dup3", STS_CALL_DUP, 2},
    {"fcntl", STS_CALL_FCNTL, -1},
    {"fcntl64", STS_CALL_FCNTL, -1},
    {"socket", STS_CALL_MAKE_SPECIAL, 1},
    {"accept", STS_CALL_MAKE_SPECIAL, -1},
    {"accept4", STS_CALL_MAKE_SPECIAL, -1},
    {"eventfd", STS_CALL_MAKE_SPECIAL, -1},
    {"eventfd2", STS_CALL_MAKE_SPECIAL, 1},
    {"signalfd", STS_CALL_MAKE_SPECIAL, -1},
    {"signalfd4", STS_CALL_MAKE_SPECIAL, -1},
    {"timerfd_create", STS_CALL_MAKE_SPECIAL, 1},
    {"inotify_init", STS_CALL_MAKE_SPECIAL, -1},
    {"inotify_init1", STS_CALL_MAKE_SPECIAL, 0},
    {"memfd_create", STS_CALL_MAKE_SPECIAL, -1},
    {"userfaultfd", STS_CALL_MAKE_SPECIAL, 0},
    {"perf_event_open", STS_CALL_MAKE_SPECIAL, -1},
    {"connect", STS_CALL_USE_SPECIAL, -1},
    {"recvfrom", STS_CALL_USE_SPECIAL, -1},
    {"recvmsg", STS_CALL_USE_SPECIAL, -1},
    {"sendto", STS_CALL_USE_SPECIAL, -1},
    {"sendmsg", STS_CALL_USE_SPECIAL, -1},
};

const StsCall *sts_call_find(const char *name, gsize length) {
  for (gsize i = 0; length > 0 && i < G_N_ELEMENTS(calls); i++)
    if (calls[i].name[0] == name[0] && strlen(calls[i].name) == length &&
        memcmp(calls[i].name, name, length) == 0)
      return &calls[i];
  return NULL;
}
