/* A cgroup that is to be recorded. */
#pragma once

#include <glib.h>

#include "sts-place.h"

typedef struct {
  char *folder;
  const char *path; /* within its hierarchy, as /proc/PID/cgroup gives it */
  StsCgroupId id;
} StsCgroup;

/* @name is its folder, or its path in the hierarchy of version 2. */
StsCgroup *sts_cgroup_find(const char *name, GError **error);
void sts_cgroup_free(StsCgroup *self);

/* The ids of the processes that are in it or below it. */
GArray *sts_cgroup_list_processes(const StsCgroup *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsCgroup, sts_cgroup_free)
