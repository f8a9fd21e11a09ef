/* The rule tables of data/rules, which are compiled into the program and read once. */
#pragma once

#include "sts-resources.h"

typedef struct _StsPatterns StsPatterns;

typedef struct {
  StsWaitReason reason;
  StsCategory category; /* STS_CATEGORY_UNKNOWN leaves it to the state and the readier */
  gboolean not_a_file;  /* a read or write that waits like this is no file operation */
  gboolean may_be_io;   /* it is for the disk within a file operation, or if a disk's completion ends it */
} StsWaitRule;

/* What a runtime or a library waits on, where the system call does not tell. */
typedef struct {
  StsWaitKind kind;         /* STS_WAIT_UNKNOWN leaves it as it is */
  const char *name;         /* or NULL */
  StsWaitFlags flags;       /* STS_WAIT_ASKS or STS_WAIT_SERVES */
  gboolean is_one;          /* every wait on that futex is for this, whatever its stack */
  gboolean may_be_lock;     /* it is a lock where hardly anyone but its waiters wakes them */
  gboolean only_conditions; /* it leaves alone what is no wait on a condition variable */
} StsResourceRule;

/* For a wait reason of the Windows kernel. */
typedef struct {
  StsCategory category;
  gboolean may_be_io; /* it is I/O while the thread has a file operation or disk request under way */
} StsWindowsRule;

typedef struct {
  GArray *waits; /* StsWaitRule; the first that matches any frame of a stack wins */
  StsPatterns *wait_functions, *wait_kernel_functions, *wait_modules; /* give an index into waits */
  StsPatterns *interrupt_functions, *disk_completions;                /* the kernel's */
  StsWindowsRule windows_waits[STS_N_REASONS];

  GArray *resources; /* StsResourceRule; the first that matches any frame of a stack wins */
  StsPatterns *resource_functions, *resource_markers;
  StsPatterns *task_markers, *task_threads, *system_apps;
  StsPatterns *innermost_scripts,
      *innermost_modules; /* give an index into resources, for the innermost frame outside the kernel */
  StsPatterns *spin_functions, *spin_modules; /* likewise */
  StsPatterns *event_streams, *lock_callers, *wrapper_functions, *wrapper_files, *wrapper_programs;

  GArray *kinds; /* StsThreadKind; the first that matches wins */
  StsPatterns *kind_names, *kind_functions, *kind_modules;
  StsPatterns *startup_functions, *c_libraries, *thread_wrappers, *system_modules, *tracers,
      *system_providers, *goroutine_functions, *script_libraries, *script_wrappers, *interpreter_modules,
      *interactive_modules, *interactive_functions, *housekeeping_functions, *interpreter_functions;
} StsRules;

#define STS_NO_RULE G_MAXUINT8

const StsRules *sts_rules_get(void);

/* A file of data/rules, which ends with a zero byte beyond its size. */
GBytes *sts_rules_get_file(const char *name);

/* The lowest rule with a pattern that matches all of @text, or STS_NO_RULE. */
guint8 sts_patterns_match(const StsPatterns *self, const char *text);

/* The same, ignoring what compilers and the C library add to a function's name: "__GI___poll" and
 * "poll.isra.0" are both "poll". */
guint8 sts_patterns_match_function(const StsPatterns *self, const char *function);

/* The same, with a Windows path in lower case. */
guint8 sts_patterns_match_module(const StsPatterns *self, const char *path);
