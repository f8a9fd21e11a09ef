/* The file that a capture came from. What is made from the capture must not take that file's place, nor be
 * open to more readers. */
#pragma once

#include <sys/types.h>

#include "sts-capture.h"

/* Who may read a file, beside its owner. */
typedef struct {
  enum { STS_AUDIENCE_NOBODY, STS_AUDIENCE_GROUP, STS_AUDIENCE_EVERYBODY } width;
  gid_t group;
} StsAudience;

/* Any thread may note another, for a file that has taken the first one's place. "-" is standard input. */
void sts_origin_note(StsCapture *capture, const char *path);

/* Whether @path leads to that file, and it has not been written to since. */
gboolean sts_origin_is_unchanged(const StsCapture *capture, const char *path);

/* Nobody, for a capture that came from a pipe. */
StsAudience sts_origin_get_audience(const StsCapture *capture);

/* Those who are in both. */
StsAudience sts_audience_intersect(StsAudience a, StsAudience b);

/* Fails if @path leads to the file that @capture came from. */
gboolean sts_origin_check_target(const StsCapture *capture, const char *path, GError **error);
