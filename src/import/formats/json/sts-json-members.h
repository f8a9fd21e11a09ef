/* The members of a trace's outer object other than "traceEvents": "samples", "stackFrames" and
 * "systemTraceEvents". Events in any other are counted as passed over. */
#pragma once

#include "sts-json-samples.h"

typedef struct _StsJsonMembers StsJsonMembers;

StsJsonMembers *sts_json_members_new(StsImporter *importer, StsJsonSamples *samples);
void sts_json_members_free(StsJsonMembers *self);

/* Whether the member with that name is read. */
gboolean sts_json_members_can_read(StsText name);

/* Forgets a member that was not finished. */
void sts_json_members_start(StsJsonMembers *self, StsText name);

/* The tokens of the member's value, as in sts-json-event.h. */
void sts_json_members_add_key(StsJsonMembers *self, StsText key);
void sts_json_members_add_value(StsJsonMembers *self, StsText text, gboolean is_string);
void sts_json_members_open(StsJsonMembers *self, char bracket);
void sts_json_members_close(StsJsonMembers *self, char bracket);

/* The ftrace text that Chrome records beside its own events, which are moved onto that text's clock. */
void sts_trace_json_read_system_events(StsText text, StsImporter *importer);
