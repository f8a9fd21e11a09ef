/* Turns Perfetto's interned mappings, frames and callstacks into the capture's stacks. */
#pragma once

#include "sts-importer.h"
#include "sts-sequence.h"

typedef struct _StsCallstacks StsCallstacks;

StsCallstacks *sts_callstacks_new(StsImporter *importer);
void sts_callstacks_free(StsCallstacks *self);

/* A ModuleSymbols, which "traceconv symbolize" appends to a trace. All come before the first stack. */
void sts_callstacks_add_symbols(StsCallstacks *self, StsText symbols);

/* Takes the stacks of an InternedData, whose texts the sequence already has. */
void sts_callstacks_intern(StsCallstacks *self, StsSequence *sequence, StsText data);
