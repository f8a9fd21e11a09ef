/* Files as a process sees them that has a root of its own, as in a container. */
#pragma once

#include <glib.h>

/* Neither links nor ".." lead out of the folder @root. The result is a handle that reads nothing, or -1. */
int sts_root_find(int root, const char *path);

/* The same, open for reading. Only a regular file is opened, and none of those that the kernel makes up. */
int sts_root_open(int root, const char *path);

/* The path by which this process opens its own descriptor again. */
char *sts_name_fd(int fd);
