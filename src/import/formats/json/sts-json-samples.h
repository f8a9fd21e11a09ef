/* Holds a JSON trace's samples until the file has been read, since their frames and threads can come later.
 */
#pragma once

#include "sts-importer.h"
#include "sts-json-arguments.h"

typedef struct _StsJsonSamples StsJsonSamples;

StsJsonSamples *sts_json_samples_new(StsImporter *importer);

/* Hands the samples to the slice tracker, and frees @self. */
void sts_json_samples_finish(StsJsonSamples *self);

/* A member of "stackFrames". */
void sts_json_samples_add_frame(StsJsonSamples *self, StsStringId id, const StsJsonArguments *record);

/* @frame_id names its innermost frame in "stackFrames"; without one, it has @stack. */
void sts_json_samples_add(StsJsonSamples *self, StsActor actor, StsTime time, StsStringId frame_id,
                          StsStackId stack);

/* V8's "Profile" event, whose thread is the one that is sampled, and its "ProfileChunk" events. */
void sts_json_samples_begin_profile(StsJsonSamples *self, const StsTraceEvent *event);
void sts_json_samples_add_chunk(StsJsonSamples *self, const StsTraceEvent *event,
                                const StsJsonArguments *arguments);
