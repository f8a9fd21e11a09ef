/* What a reader talks to. It sorts the reader's events, feeds them to the trackers, and finishes
 * the capture. */
#pragma once

#include "sts-damage.h"
#include "sts-event.h"
#include "sts-slice-tracker.h"

typedef struct _StsImporter StsImporter;

/* @window is the sorter's. */
StsImporter *sts_importer_new(gsize window);
void sts_importer_free(StsImporter *self);

/* The unfinished capture: readers add strings and stacks to it, and set its format. */
StsCapture *sts_importer_get_capture(StsImporter *self);
StsDamage *sts_importer_get_damage(StsImporter *self);

/* Where trace events go instead of sts_importer_push(), in any order. */
StsSliceTracker *sts_importer_get_slices(StsImporter *self);

/* What a table in the capture says of a thread; either of @pid and @name may be unknown. It makes no thread,
 * and fills in only what the events leave unknown. */
void sts_importer_describe_thread(StsImporter *self, gint32 tid, gint32 pid, StsStringId name);

/* The same for a process's parent. A @parent_pid of 0 tells that it has none of interest. */
void sts_importer_describe_parent(StsImporter *self, gint32 pid, gint32 parent_pid);

/* The event's time must lie in [0, STS_TIME_LIMIT), and its core below STS_MAX_CORES or be STS_NO_CORE.
 * Returns its copy, whose texts can be changed until the next push; NULL if it came too late. */
StsEvent *sts_importer_push(StsImporter *self, const StsEvent *event);

/* Innermost first. */
StsStackId sts_importer_add_stack(StsImporter *self, const StsFrameId *frames, guint n_frames);

/* The same for an array of StsFrameIds, which is emptied. */
StsStackId sts_importer_take_stack(StsImporter *self, GArray *frames);

/* For formats that print a stack after its event: gives it to the last event of @core, if that is
 * @tid's. A user stack goes around a kernel stack that is already there. */
void sts_importer_attach_stack(StsImporter *self, guint16 core, gint32 tid, StsStackId stack);

/* Counts sound events of a @kind that nothing shows, for the one warning that lists them. */
void sts_importer_pass_over(StsImporter *self, const char *kind, guint64 count);

/* A warning that is particular to one format. Counted ones belong in sts-damage.h. */
void sts_importer_warn(StsImporter *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The sentence that says how to record wake-ups so that interrupts can be told from threads. */
void sts_importer_set_interrupt_advice(StsImporter *self, const char *advice);

/* The format has the exits of calls, so one that has none was still under way, even if no other has ended. */
void sts_importer_expect_exits(StsImporter *self);

/* The process that was recorded, which is then the capture's target. */
void sts_importer_set_target(StsImporter *self, gint32 pid);

/* Or the cgroup, and each process that was found in it or has entered it. */
void sts_importer_set_target_cgroup(StsImporter *self, StsStringId path);
void sts_importer_describe_member(StsImporter *self, gint32 pid);

/* For a reader that fills and seals the capture itself: sts_importer_finish() then only hands it over. */
void sts_importer_set_finished(StsImporter *self);

gboolean sts_importer_has_events(const StsImporter *self);

/* Whether events were dropped for being further out of order than the window. */
gboolean sts_importer_has_late_events(const StsImporter *self);

StsCapture *sts_importer_finish(StsImporter *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsImporter, sts_importer_free)
