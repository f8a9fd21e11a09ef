/* Which fields a record has depends on the event that wrote it. This keeps each event's
 * perf_event_attr, and takes records apart by it. */
#pragma once

#include "sts-perf-record.h"

typedef enum {
  STS_PERF_ROLE_CLOCK, /* its samples stand for time on a core */
  STS_PERF_ROLE_TRACEPOINT,
  STS_PERF_ROLE_SWITCH_OUT, /* it has no fields, but its stack is that of the switch that follows */
  STS_PERF_ROLE_OCCURRENCE, /* a page fault, say */
} StsPerfRole;

typedef struct {
  StsPerfRole role;
  guint32 type;
  guint64 config, sample_type, read_format, branch_sample_type, register_mask;
  gboolean is_monotonic; /* its times are CLOCK_MONOTONIC's, as a jitdump's are */
  gboolean has_trailer;  /* records other than samples end with their thread, time and core */
} StsPerfLayout;

/* What perf calls an event that is no clock, as far as the attribute tells. */
const char *sts_perf_layout_get_kind(const StsPerfLayout *self);

#define STS_PERF_NO_CPU G_MAXUINT32

typedef struct {
  const StsPerfLayout *layout; /* valid until a layout is added */
  guint64 time;                /* 0 if not recorded, as for what existed before the recording */
  gint32 pid, tid;             /* -1 if not recorded */
  guint32 cpu;

  /* Only samples have the rest. */
  guint64 address;
  StsBinary rest;
  StsBinary call_chain, raw, registers, stack;
  guint64 register_abi;
  gboolean stack_is_full; /* the kernel stopped copying for lack of room */
} StsPerfFields;

typedef struct _StsPerfLayouts StsPerfLayouts;

StsPerfLayouts *sts_perf_layouts_new(void);
void sts_perf_layouts_free(StsPerfLayouts *self);

/* Reads a perf_event_attr, and the ids that its records carry. FALSE if it is too short to be one. */
gboolean sts_perf_layouts_add(StsPerfLayouts *self, StsBinary attr, StsBinary ids);
void sts_perf_layouts_add_id(StsPerfLayouts *self, guint64 index, guint64 id);

/* Says that the tracepoint with this number is sched_switch. */
void sts_perf_layouts_set_switch_tracepoint(StsPerfLayouts *self, guint64 config);

/* Fills in the fields up to the rest. FALSE if the record is too short, or of no known event. */
gboolean sts_perf_layouts_read_head(const StsPerfLayouts *self, const StsPerfRecord *record,
                                    StsPerfFields *fields);

/* Takes a sample's rest apart. */
gboolean sts_perf_fields_read_rest(StsPerfFields *self);
