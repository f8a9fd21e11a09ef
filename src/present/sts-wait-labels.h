/* Waits and chains in words. Each text is the caller's to free. */
#pragma once

#include "sts-links.h"

/* "inventory", "/data/log on vda", or "": as the capture has it, for programs too. */
char *sts_name_resource(const StsCapture *capture, StsResourceId resource);

/* The same for what @link waits on, which for a core is who had it. */
char *sts_name_awaited(const StsCapture *capture, const StsLink *link);

/* "AppMain (144) in update_armor". */
char *sts_label_place(const StsCapture *capture, StsThreadId thread, StsStringId function);

/* "AppMain (144) in update_armor waits for the lock inventory", or "Worker 1 (145) runs rebuild". */
char *sts_label_link(const StsCapture *capture, const StsLink *link);

/* All links on one line. */
char *sts_label_links(const StsCapture *capture, const StsLinks *chain);

/* A line for each link, each further in than the one before, and each starting with @margin. */
char *sts_label_link_tree(const StsCapture *capture, const StsLinks *chain, const char *margin);
