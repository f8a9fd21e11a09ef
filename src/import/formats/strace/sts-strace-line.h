/* The syntax of one line of strace's output. */
#pragma once

#include "sts-scan.h"

typedef enum {
  STS_STRACE_CALL,    /* "name(arguments", with or without its end */
  STS_STRACE_RESUMED, /* "<... name resumed>" and the rest */
  STS_STRACE_EXIT,    /* "+++ exited with 0 +++" */
  STS_STRACE_SIGNAL,  /* "--- SIGCHLD {…} ---" */
} StsStraceKind;

typedef enum {
  STS_STRACE_NO_CLOCK,
  STS_STRACE_TIME_OF_DAY, /* -t, -tt */
  STS_STRACE_SECONDS,     /* -ttt; with -r, since the line before */
} StsStraceClock;

typedef struct {
  StsStraceKind kind;
  gint32 tid;          /* 0 if the line names none */
  StsText thread_name; /* "<name>" with -Y, escaped like a path */
  StsStraceClock clock;
  StsTime time;
  guint n_decimals;
  StsText call, rest;
} StsStraceLine;

typedef struct {
  gint64 value;     /* an error is negative */
  StsTime duration; /* STS_NO_TIME without -T, or if the call did not return */
} StsStraceResult;

gboolean sts_strace_line_parse(StsText text, StsStraceLine *line);

/* Finds ") = 5 <0.000012>" in the rest of a call. */
gboolean sts_strace_find_result(StsText rest, StsStraceResult *result);

/* Up to the next comma or closing bracket that is not inside the argument. */
StsText sts_strace_scan_argument(StsText *rest);

/* The number that an argument stands for, as far as descriptors depend on it. */
gint32 sts_strace_argument_number(StsText argument);

/* An address or a length; 0 for anything else. */
guint64 sts_strace_argument_size(StsText argument);

/* Puts a quoted argument, or the path that -y adds to a descriptor, into @text without its escapes. */
gboolean sts_strace_argument_string(StsText argument, GString *text);
gboolean sts_strace_argument_path(StsText argument, GString *text);

gboolean sts_strace_makes_task(StsText call);

/* Whether it is there to wait: for a futex, an event, a time, a child or a lock. @rest starts with its
 * arguments. */
gboolean sts_strace_call_blocks(StsText call, StsText rest);

/* "strace: Process 123 attached", which older versions print without their name. */
gboolean sts_strace_is_notice(StsText text, gint32 *attached);

/* Whether the rest of a call ends in "<unfinished ...>", or the like. */
gboolean sts_strace_is_suspended(StsText rest);
