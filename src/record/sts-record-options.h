/* What to record, and how. */
#pragma once

#include "sts-time.h"

typedef enum {
  STS_RIGHTS_SUDO,   /* asks on the terminal */
  STS_RIGHTS_POLKIT, /* asks in a dialog */
} StsRights;

typedef struct {
  const char *output;
  const char *const *command; /* ends with NULL; or is NULL, to record pid */
  const char *folder;         /* in which the command runs; NULL for this process's */
  int pid;
  const char *cgroup; /* or else this, by its folder or its path; NULL for none */
  /* The NAME=VALUE words that a command began with, for its environment. Only a copy has them apart. */
  const char *const *assignments;

  gboolean syscalls;       /* "System calls": file operations, markers and requests */
  gboolean switch_stacks;  /* "Context switch callstacks" */
  gboolean all_stacks;     /* even in a storm of short waits */
  gboolean other_stacks;   /* "Callstacks for other processes", which follows every thread of the machine */
  gboolean kernel_symbols; /* "Kernel symbols": stacks go on into the kernel */
  StsTime duration;        /* after which it stops; 0 for no limit */
  StsTime keep_last;       /* makes it a flight recorder, which holds only this much; 0 for all */
  const char *const *when; /* triggers, such as "Frame>30ms", which end with NULL; or is NULL */
  int count;               /* of catches, after which it stops */
  gboolean stop_with_command; /* and not with the last of its descendants; likewise for a pid */
  int sample_rate;            /* Hz; 0 for no samples */
  int buffer_mebibytes;

  gboolean runtime_switches; /* the command gets the variables that make runtimes list their code */

  gboolean frames;          /* from the present calls of GLX, EGL and Vulkan */
  const char *frame;        /* the [LIBRARY:]FUNCTION that starts a frame instead, or NULL */
  const char *const *spans; /* each a [LIBRARY:]FUNCTION or a PROVIDER:NAME; ends with NULL, or is NULL */

  StsRights rights;    /* how to get them, where this process has none */
  gboolean leave_sudo; /* once the helper runs, this whole process becomes the user who ran sudo */
  const char *helper;  /* NULL for the one that belongs to this program */
} StsRecordOptions;

#define STS_RECORD_OPTIONS_INIT \
  ((StsRecordOptions){.syscalls = TRUE, \
                      .switch_stacks = TRUE, \
                      .count = 1, \
                      .sample_rate = 997, \
                      .buffer_mebibytes = 32, \
                      .frames = TRUE, \
                      .runtime_switches = TRUE})

/* How many of the first @words set a variable, as in a shell's "A=1 ./game". */
guint sts_command_count_assignments(const char *const *words);

/* Only a copy owns its texts, and is cleared. */
void sts_record_options_copy(StsRecordOptions *self, const StsRecordOptions *original);
void sts_record_options_clear(StsRecordOptions *self);
