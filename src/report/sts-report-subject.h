/* What a report is about. */
#pragma once

#include "sts-selection.h"

typedef struct {
  StsSelection *selection;
  guint32 target;          /* the program, as for sts_findings_collect() */
  const char *name;        /* of the capture, ready to show */
  const GArray *bookmarks; /* StsBookmark; can be NULL */
} StsReport;
