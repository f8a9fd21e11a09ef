/* Decodes one of Perfetto's bundles: a run of one core's ftrace events. */
#pragma once

#include "sts-importer.h"
#include "sts-wire.h"

/* The fields of FtraceEventBundle. */
enum {
  STS_BUNDLE_CORE = 1,
  STS_BUNDLE_EVENTS = 2,
  STS_BUNDLE_FOLLOWS_LOSS = 3,
  STS_BUNDLE_COMPACT = 4,
  STS_BUNDLE_CLOCK = 5,
  STS_BUNDLE_CLOCK_READING = 6,
  STS_BUNDLE_BOOT_READING = 7,
  STS_BUNDLE_ERRORS = 8,
  STS_BUNDLE_DESCRIPTORS = 11,
};

typedef struct _StsBundleEvents StsBundleEvents;

StsBundleEvents *sts_bundle_events_new(StsImporter *importer);
void sts_bundle_events_free(StsBundleEvents *self);

void sts_bundle_events_set_machine(StsBundleEvents *self, const char *machine);

/* Learns the events that @bundle describes, which earlier bundles may use too. */
void sts_bundle_events_learn(StsBundleEvents *self, const StsMessage *bundle);

/* The clock's reading at the first event; G_MAXUINT64 if there is none. */
guint64 sts_bundle_first_reading(const StsMessage *bundle);

/* Appends its StsEvents, with the clock's readings as their times and in no order. Those in compact form
 * leave out the running thread, whose tid is then STS_NO_TID. */
void sts_bundle_events_decode(StsBundleEvents *self, const StsMessage *bundle, GArray *events);
