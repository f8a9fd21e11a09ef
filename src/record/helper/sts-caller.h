/* The user for whom the helper records. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  uid_t uid;
  gid_t gid;
} StsCaller;

/* Whoever ran sudo or pkexec to start the helper; without those, whoever runs it. */
StsCaller sts_caller_find(void);

/* As the kernel judges it. */
gboolean sts_caller_may_trace(StsCaller self, int pid);
