/* Turns ftrace's kernel_stack and user_stack records into stacks, with names from the file's own kallsyms. */
#pragma once

#include "sts-event-format.h"

typedef struct _StsRecordStacks StsRecordStacks;

StsRecordStacks *sts_record_stacks_new(StsCapture *capture);
void sts_record_stacks_free(StsRecordStacks *self);

/* Copies @text, which is parsed only if a stack needs it. */
void sts_record_stacks_set_kallsyms(StsRecordStacks *self, StsText text);

/* @record is at least as long as @format requires. */
StsStackId sts_record_stacks_add(StsRecordStacks *self, const StsEventFormat *format, StsBinary record,
                                 guint word_size);
