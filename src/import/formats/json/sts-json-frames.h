/* Frames that name their callers by id, and may come in any order: "stackFrames", and V8's profile nodes. */
#pragma once

#include "sts-importer.h"

#define STS_JSON_NO_FRAME G_MAXUINT64

typedef struct _StsJsonFrames StsJsonFrames;

StsJsonFrames *sts_json_frames_new(StsImporter *importer);
void sts_json_frames_free(StsJsonFrames *self);

/* With a @frame of NULL, the id stands for the same stack as @caller. */
void sts_json_frames_add(StsJsonFrames *self, guint64 id, guint64 caller, const StsFrame *frame);

/* Once all frames were added. STS_NO_STACK if there is none with that id. */
StsStackId sts_json_frames_get_stack(StsJsonFrames *self, guint64 id);
