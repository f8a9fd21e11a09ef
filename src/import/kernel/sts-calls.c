#include "sts-calls.h"

static const StsCall calls[] = {
    {"read", STS_CALL_READ, -1, 0, 63},
    {"write", STS_CALL_WRITE, -1, 1, 64},
    {"close", STS_CALL_CLOSE, -1, 3, 57},
    {"openat", STS_CALL_OPEN_AT, 2, 257, 56},
    {"pread64", STS_CALL_READ, -1, 17, 67, STS_CALL_NEEDS_FILE},
    {"readv", STS_CALL_READ, -1, 19, 65},
    {"preadv", STS_CALL_READ, -1, 295, 69, STS_CALL_NEEDS_FILE},
    {"preadv2", STS_CALL_READ, -1, 327, 286, STS_CALL_MAY_NOT_WAIT},
    {"pwrite64", STS_CALL_WRITE, -1, 18, 68, STS_CALL_NEEDS_FILE},
    {"writev", STS_CALL_WRITE, -1, 20, 66},
    {"pwritev", STS_CALL_WRITE, -1, 296, 70, STS_CALL_NEEDS_FILE},
    {"pwritev2", STS_CALL_WRITE, -1, 328, 287, STS_CALL_MAY_NOT_WAIT},
    {"fsync", STS_CALL_SYNC, -1, 74, 82, STS_CALL_NEEDS_FILE},
    {"fdatasync", STS_CALL_SYNC, -1, 75, 83, STS_CALL_NEEDS_FILE},
    {"syncfs", STS_CALL_SYNC, -1, 306, 267},
    {"sync_file_range", STS_CALL_SYNC, -1, 277, 84},
    {"sync_file_range2", STS_CALL_SYNC, -1, -1, -1},
    {"msync", STS_CALL_SYNC_MAPPING, -1, 26, 227},
    {"copy_file_range", STS_CALL_COPY, -1, 326, 285, STS_CALL_NEEDS_FILE, 0, 2},
    {"splice", STS_CALL_COPY, -1, 275, 76, STS_CALL_NEEDS_PIPE, 0, 2},
    {"sendfile", STS_CALL_COPY, -1, 40, 71, STS_CALL_NEEDS_FILE, 1, 0},
    {"sendfile64", STS_CALL_COPY, -1, -1, -1, STS_CALL_NEEDS_FILE, 1, 0},
    {"open", STS_CALL_OPEN, 1, 2, -1},
    {"creat", STS_CALL_OPEN, -1, 85, -1},
    {"openat2", STS_CALL_OPEN_AT, -1, 437, 437},
    {"close_range", STS_CALL_CLOSE_RANGE, -1, 436, 436},
    {"dup", STS_CALL_DUP, -1, 32, 23},
    {"dup2", STS_CALL_DUP, -1, 33, -1},
    {"dup3", STS_CALL_DUP, 2, 292, 24},
    {"fcntl", STS_CALL_FCNTL, -1, 72, 25},
    {"fcntl64", STS_CALL_FCNTL, -1, -1, -1},
    {"socket", STS_CALL_MAKE_SPECIAL, 1, 41, 198},
    {"accept", STS_CALL_MAKE_SPECIAL, -1, 43, 202},
    {"accept4", STS_CALL_MAKE_SPECIAL, -1, 288, 242},
    {"eventfd", STS_CALL_MAKE_SPECIAL, -1, 284, -1},
    {"eventfd2", STS_CALL_MAKE_SPECIAL, 1, 290, 19},
    {"signalfd", STS_CALL_MAKE_SPECIAL, -1, 282, -1},
    {"signalfd4", STS_CALL_MAKE_SPECIAL, -1, 289, 74},
    {"timerfd_create", STS_CALL_MAKE_SPECIAL, 1, 283, 85},
    {"inotify_init", STS_CALL_MAKE_SPECIAL, -1, 253, -1},
    {"inotify_init1", STS_CALL_MAKE_SPECIAL, 0, 294, 26},
    {"memfd_create", STS_CALL_MAKE_SPECIAL, -1, 319, 279},
    {"userfaultfd", STS_CALL_MAKE_SPECIAL, 0, 323, 282},
    {"perf_event_open", STS_CALL_MAKE_SPECIAL, -1, 298, 241},
    {"connect", STS_CALL_USE_SPECIAL, -1, 42, 203},
    {"recvfrom", STS_CALL_USE_SPECIAL, -1, 45, 207},
    {"recvmsg", STS_CALL_USE_SPECIAL, -1, 47, 212},
    {"sendto", STS_CALL_USE_SPECIAL, -1, 44, 206},
    {"sendmsg", STS_CALL_USE_SPECIAL, -1, 46, 211},
};

const StsCall *sts_call_find(const char *name, gsize length) {
  for (gsize i = 0; length > 0 && i < G_N_ELEMENTS(calls); i++)
    if (calls[i].name[0] == name[0] && strlen(calls[i].name) == length &&
        memcmp(calls[i].name, name, length) == 0)
      return &calls[i];
  return NULL;
}

const StsCall *sts_call_find_number(StsAbi abi, guint number) {
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++)
    if ((abi == STS_ABI_X86_64 && calls[i].x86_64 == (gint64)number) ||
        (abi == STS_ABI_ARM64 && calls[i].arm64 == (gint64)number))
      return &calls[i];
  return NULL;
}

StsAbi sts_abi_from_machine(const char *machine) {
  static const char *const generic[] = {"aarch64", "aarch64_be", "arm64", "riscv64", "loongarch64", NULL};

  if (g_str_equal(machine, "x86_64"))
    return STS_ABI_X86_64;
  if (g_strv_contains(generic, machine))
    return STS_ABI_ARM64;
  /* A 32-bit recorder on an arm64 kernel says armv8l. */
  return *machine && !g_str_equal(machine, "armv8l") ? STS_ABI_OTHER : STS_ABI_UNKNOWN;
}

StsAbi sts_abi_guess(guint64 number, guint64 first_argument) {
  enum { DESCRIPTOR, ADDRESS, CURRENT_FOLDER, FIRST_ADDRESS = 1 << 16 };
  /* Frequent calls, whose numbers elsewhere are rare calls or take another kind of first argument. */
  static const struct {
    guint16 number, argument;
    StsAbi abi;
  } signs[] = {
      {0, DESCRIPTOR, STS_ABI_X86_64},       /* read */
      {1, DESCRIPTOR, STS_ABI_X86_64},       /* write */
      {17, DESCRIPTOR, STS_ABI_X86_64},      /* pread64 */
      {18, DESCRIPTOR, STS_ABI_X86_64},      /* pwrite64 */
      {202, ADDRESS, STS_ABI_X86_64},        /* futex */
      {257, CURRENT_FOLDER, STS_ABI_X86_64}, /* openat */
      {63, DESCRIPTOR, STS_ABI_ARM64},       /* read */
      {64, DESCRIPTOR, STS_ABI_ARM64},       /* write */
      {67, DESCRIPTOR, STS_ABI_ARM64},       /* pread64 */
      {68, DESCRIPTOR, STS_ABI_ARM64},       /* pwrite64 */
      {98, ADDRESS, STS_ABI_ARM64},          /* futex */
      {56, CURRENT_FOLDER, STS_ABI_ARM64},   /* openat */
      {240, ADDRESS, STS_ABI_OTHER},         /* futex on 32-bit x86 and Arm */
      {295, CURRENT_FOLDER, STS_ABI_OTHER},  /* openat on 32-bit x86 */
      {322, CURRENT_FOLDER, STS_ABI_OTHER},  /* openat on 32-bit Arm */
  };
  guint argument = (gint32)first_argument == STS_LINUX_AT_FDCWD ? CURRENT_FOLDER
                   : first_argument < FIRST_ADDRESS             ? DESCRIPTOR
                                                                : ADDRESS;

  /* 240 with an address is also x86-64's mq_open, but a 64-bit program's addresses are seldom low. */
  if (number == 240 && first_argument > G_MAXUINT32)
    return STS_ABI_UNKNOWN;
  for (gsize i = 0; i < G_N_ELEMENTS(signs); i++)
    if (signs[i].number == number && signs[i].argument == argument)
      return signs[i].abi;
  return STS_ABI_UNKNOWN;
}
