/* The processes that could be recorded now. */
#pragma once

#include <glib.h>

/* Its texts are ready to show. */
typedef struct {
  int pid;
  char *name, *command, *user;
  gboolean is_own;  /* this user's */
  guint64 started;  /* in clock ticks since the boot */
  char *search_key; /* all of its texts, case-folded */
} StsRunningProcess;

/* Blocks. A new array of them, without the kernel's threads and this program: the user's own first, and the
 * youngest first. */
GArray *sts_processes_list(void);

/* Whether it has each of the case-folded @words. */
gboolean sts_running_process_matches(const StsRunningProcess *self, const char *const *words);
