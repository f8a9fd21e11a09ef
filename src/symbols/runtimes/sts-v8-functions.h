/* A JavaScript function's name, file and lines. */
#pragma once

#include "sts-code-fact.h"
#include "sts-v8-layout.h"

typedef struct _StsV8Scripts StsV8Scripts;

/* Borrows @layout. */
StsV8Scripts *sts_v8_scripts_new(const StsV8Layout *layout);
void sts_v8_scripts_free(StsV8Scripts *self);

/* Adds the frame of the SharedFunctionInfo @shared, at the character @position of its script; or without a
 * line, if that is negative. Returns FALSE if it cannot be read. */
gboolean sts_v8_scripts_add_frame(StsV8Scripts *self, guint64 shared, gint32 position, GString *frames);

typedef struct {
  gint32 position; /* a character of the script, or -1 */
  gint32 inlining; /* -1 in the function that was compiled */
} StsV8Position;

StsV8Position sts_v8_position_unpack(guint64 packed);

/* In the source position @table of bytecodes or machine code. */
StsV8Position sts_v8_position_find(const StsV8Layout *layout, guint64 table, gint32 offset);

/* The bytecode that baseline code stems from at @offset, or -1. */
gint32 sts_v8_find_baseline_bytecode(const StsV8Layout *layout, guint64 table, guint64 bytecodes,
                                     guint32 offset);
