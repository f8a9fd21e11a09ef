/* A channel of items: a drive's reads or writes, a GPU engine, or one series of a thread's markers. */
#pragma once

#include "sts-items.h"
#include "sts-peaks.h"

/* A value holds from its time until the next one's. */
typedef struct {
  StsTable table;
  StsTime *time;
  double *value;

  StsPeaks highest, lowest;
} StsCounter;

#define STS_TYPE_TRACK (sts_track_get_type())
G_DECLARE_FINAL_TYPE(StsTrack, sts_track, STS, TRACK, StsChannel)

struct _StsTrack {
  StsChannel channel; /* named for the device or engine, or "provider · series" */
  StsItems items;

  /* Marker tracks only. One has items or counter values, never both. */
  StsThreadId thread;
  StsStringId provider, series;
  StsCounter counter;
};

void sts_track_add_value(StsTrack *self, StsTime time, double value);
void sts_track_seal(StsTrack *self);
