/* Puts a plan's probes into one process. They hang on descriptors, and go when those are closed. */
#pragma once

#include <bpf/libbpf.h>
#include <glib.h>

#include "sts-site.h"

/* Before @program is loaded. */
void sts_uprobe_links_prepare(struct bpf_program *program);

/* Appends descriptors to @links, also when it fails. Returns 0 or an errno. */
int sts_uprobe_links_open(int program, int pid, int file, guint32 plan, const GArray *sites, GArray *links);
