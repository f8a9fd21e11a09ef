/* Gathers one event from the tokens of its JSON object, whose keys may come in any order, and hands it to
 * the slice tracker. */
#pragma once

#include "sts-json-samples.h"

typedef struct _StsJsonEvent StsJsonEvent;

StsJsonEvent *sts_json_event_new(StsImporter *importer, StsJsonSamples *samples);
void sts_json_event_free(StsJsonEvent *self);

/* At the object's opening brace. Forgets an event that was not finished. */
void sts_json_event_start(StsJsonEvent *self);

void sts_json_event_add_key(StsJsonEvent *self, StsText key);

/* A string's content, or else a number, true, false or null as it was written. */
void sts_json_event_add_value(StsJsonEvent *self, StsText text, gboolean is_string);

/* @bracket is one of "{[" or "}]". Closing returns TRUE at the event's own closing brace. */
void sts_json_event_open(StsJsonEvent *self, char bracket);
gboolean sts_json_event_close(StsJsonEvent *self, char bracket);

/* Warns of the events that were skipped. */
void sts_json_event_report(StsJsonEvent *self);
