/* The system calls that read or write files, or change what a descriptor means. */
#pragma once

#include <glib.h>

/* The traced kernel's values, which need not be this machine's. */
enum {
  STS_LINUX_AT_FDCWD = -100,
  STS_LINUX_O_CLOEXEC = 02000000,
  STS_LINUX_F_DUPFD = 0,
  STS_LINUX_F_SETFD = 2,
  STS_LINUX_F_DUPFD_CLOEXEC = 1030,
  STS_LINUX_FD_CLOEXEC = 1,
  STS_LINUX_CLOSE_RANGE_CLOEXEC = 4,
  STS_LINUX_MS_SYNC = 4,
  STS_LINUX_EBADF = 9,
  STS_LINUX_EAGAIN = 11,
};

/* File operations come first. */
typedef enum {
  STS_CALL_READ,
  STS_CALL_WRITE,
  STS_CALL_SYNC,
  STS_CALL_SYNC_MAPPING, /* takes an address, and no descriptor */
  /* A read of one file and a write of another. The entry's path is that of the first, and a path event that
   * follows has that of the second. A negative descriptor stands for an end that is no file. */
  STS_CALL_COPY,
  STS_CALL_OPEN,
  STS_CALL_OPEN_AT,
  STS_CALL_CLOSE,
  STS_CALL_CLOSE_RANGE,
  STS_CALL_DUP,
  STS_CALL_FCNTL,
  STS_CALL_MAKE_SPECIAL, /* returns a descriptor that is no file */
  STS_CALL_USE_SPECIAL,  /* takes one */
} StsCallAction;

typedef enum {
  STS_CALL_NEEDS_FILE = 1 << 0,   /* on a pipe or a socket it fails */
  STS_CALL_MAY_NOT_WAIT = 1 << 1, /* RWF_NOWAIT makes it give EAGAIN for a regular file too */
  STS_CALL_NEEDS_PIPE = 1 << 2,   /* at one of its ends */
} StsCallTraits;

typedef struct {
  const char *name;
  StsCallAction action;
  int flags_argument;   /* the argument that can hold O_CLOEXEC, or -1 */
  gint16 x86_64, arm64; /* its numbers, or -1 */
  guint8 traits;        /* StsCallTraits */
  guint8 file_argument,
      target_argument; /* the descriptor that an operation is on, and that a copy writes to */
} StsCall;

static inline gboolean sts_call_is_operation(const StsCall *call) {
  return call && call->action <= STS_CALL_COPY;
}

/* NULL for any other call. */
const StsCall *sts_call_find(const char *name, gsize length);

/* How system calls are numbered. */
typedef enum {
  STS_ABI_UNKNOWN,
  STS_ABI_X86_64,
  STS_ABI_ARM64, /* the kernel's generic table, which RISC-V and LoongArch use too */
  STS_ABI_OTHER,
  STS_N_ABIS,
} StsAbi;

/* @machine is what "uname -m" prints. */
StsAbi sts_abi_from_machine(const char *machine);

/* The numbering that a call's number and first argument give away, if they do. */
StsAbi sts_abi_guess(guint64 number, guint64 first_argument);

const StsCall *sts_call_find_number(StsAbi abi, guint number);
