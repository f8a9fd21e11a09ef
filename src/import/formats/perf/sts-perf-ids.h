/* Gives perf's events the kernel's thread ids, and hands them to the importer. The id that perf puts on an
 * event can be that of a pid namespace, and in its text it can be the process's, or missing; but tracepoints'
 * fields always have the kernel's. As the proof can come later than an event, events are held back for a
 * while. */
#pragma once

#include "sts-importer.h"

typedef struct _StsPerfIds StsPerfIds;

StsPerfIds *sts_perf_ids_new(StsImporter *importer);
void sts_perf_ids_free(StsPerfIds *self);

/* @event's tid and pid are perf's. @kernel_tid is its thread by a tracepoint's fields, or STS_NO_TID. */
void sts_perf_ids_push(StsPerfIds *self, StsEvent *event, gint32 kernel_tid);

/* For one of perf's own records, in which the ids of a switch or a task are perf's too. */
void sts_perf_ids_push_record(StsPerfIds *self, const StsEvent *event);

/* Hands over what is still held, and warns of events whose thread stayed unknown. */
void sts_perf_ids_finish(StsPerfIds *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsPerfIds, sts_perf_ids_free)
