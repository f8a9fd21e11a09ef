/* A reference to one thing in a capture: what a click selects and a table row shows. */
#pragma once

#include "sts-capture.h"

typedef enum {
  STS_ELEMENT_NONE,
  STS_ELEMENT_THREAD,
  STS_ELEMENT_RUN,
  STS_ELEMENT_STALL, /* the row is that of the run before it */
  STS_ELEMENT_FILE_OPERATION,
  STS_ELEMENT_SWITCH,
  STS_ELEMENT_MARKER,
  STS_ELEMENT_COUNTER_VALUE,
  STS_ELEMENT_DISK_REQUEST,
  STS_ELEMENT_GPU_PACKET,
  STS_ELEMENT_SAMPLE,
  STS_ELEMENT_TASK,
  STS_N_ELEMENT_KINDS,
} StsElementKind;

/* Whose row an element is, and so what its owner indexes. */
typedef enum {
  STS_OWNED_BY_THREAD,
  STS_OWNED_BY_CORE,
  STS_OWNED_BY_TRACK,
  STS_OWNED_BY_CAPTURE
} StsElementOwner;

typedef struct {
  StsElementKind kind;
  guint32 owner, row;
} StsElement;

#define STS_NO_ELEMENT ((StsElement){STS_ELEMENT_NONE, 0, 0})

/* What a kind of element is. */
typedef struct {
  const char *title; /* untranslated */
  StsElementOwner owner;
  StsRange (*get_range)(const StsCapture *capture, StsElement element);
  StsThreadId (*get_thread)(const StsCapture *capture, StsElement element);

  /* Only for those that are rows of an StsItems. */
  const StsItems *(*get_items)(const StsCapture *capture, guint32 owner);
  guint channels;    /* a bit for each StsChannelKind whose tracks hold them */
  guint8 is_request; /* a thread has asked a device for it */
  guint8 has_flows;  /* and arguments */
} StsElementInfo;

extern const StsElementInfo sts_element_kinds[STS_N_ELEMENT_KINDS];

static inline gboolean sts_element_equal(StsElement a, StsElement b) {
  return a.kind == b.kind && a.owner == b.owner && a.row == b.row;
}

/* The kind of @track's items. */
StsElementKind sts_element_kind_of_track(const StsTrack *track);

/* How many threads, samples or items the capture has; for a run, stall or switch, how many switches. */
guint64 sts_element_count(const StsCapture *capture, StsElementKind kind);

/* A marker or a task: a named stretch of one thread's time. */
static inline gboolean sts_element_is_span(StsElement element) {
  return element.kind == STS_ELEMENT_MARKER || element.kind == STS_ELEMENT_TASK;
}

/* The table of a marker, task, file operation, disk request or GPU packet; else NULL. */
static inline const StsItems *sts_element_items(const StsCapture *capture, StsElement element) {
  const StsElementInfo *kind = &sts_element_kinds[element.kind];

  return kind->get_items ? kind->get_items(capture, element.owner) : NULL;
}

static inline StsRange sts_element_range(const StsCapture *capture, StsElement element) {
  return sts_element_kinds[element.kind].get_range(capture, element);
}

/* The thread that it belongs to or that issued it. For a switch, the one switched in. */
static inline StsThreadId sts_element_thread(const StsCapture *capture, StsElement element) {
  return sts_element_kinds[element.kind].get_thread(capture, element);
}
