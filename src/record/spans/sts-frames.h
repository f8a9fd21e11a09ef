/* Makes frames of present calls. A frame runs from one to the next, but starts anew where its thread has
 * rested; docs/spans.md tells what a rest is. */
#pragma once

#include "sts-journal-records.h"

#define STS_FRAME_NAME "Frame"

typedef struct _StsFrames StsFrames;

StsFrames *sts_frames_new(void);
void sts_frames_free(StsFrames *self);

/* Takes every record. @awaits_display tells that its thread waits for an answer of the display server. */
void sts_frames_watch(StsFrames *self, const StsAnyRecord *record, gboolean awaits_display);

/* From now on, nothing tells a wait for the display's answer from one for its events. */
void sts_frames_doubt_display(StsFrames *self);

/* Returns the start of the frame that @hit ends, or 0. @is_first tells that the thread had not presented. */
guint64 sts_frames_present(StsFrames *self, const StsHitRecord *hit, gboolean *is_first);

/* Whether the process has begun a marker that it calls a frame. */
gboolean sts_frames_are_marked(StsFrames *self, gint32 pid);

/* The start of the oldest frame that is under way and cannot turn out to be a rest, or 0. @head gets its
 * thread. */
guint64 sts_frames_find_open(StsFrames *self, StsRecord *head);
