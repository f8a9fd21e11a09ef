/* Says what the JavaScript frames on V8's stacks stand for. */
#pragma once

#include "sts-code-fact.h"
#include "sts-snapshot.h"
#include "sts-v8-layout.h"

typedef struct _StsV8Code StsV8Code;

/* Borrows @layout. */
StsV8Code *sts_v8_code_new(const StsV8Layout *layout, StsCodeSink sink);
void sts_v8_code_free(StsV8Code *self);

/* Executable memory: with @is_anonymous, such as V8 compiles into. */
void sts_v8_code_map(StsV8Code *self, guint64 start, guint64 size, gboolean is_anonymous);

/* From here on the heap may have changed since it was last read. */
void sts_v8_code_begin_round(StsV8Code *self);

/* Gives the sink what it lacks to unwind @snapshot, which was taken at @time. */
void sts_v8_code_explain(StsV8Code *self, const StsSnapshot *snapshot, guint64 time);
