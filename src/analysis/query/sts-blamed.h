/* The waits that findings are about. The timeline never paints them as idle. */
#pragma once

#include "sts-element.h"

typedef struct {
  guint n_stalls;
  StsElement stalls[16];
} StsBlamed;

/* Does nothing unless @element is a stall and there is room. */
void sts_blamed_add(StsBlamed *self, StsElement element);

/* Whether the stall after run @row is one of them, or its thread's same known wait at the same place. */
gboolean sts_blamed_has(const StsBlamed *self, const StsCapture *capture, const StsThread *thread,
                        guint32 row);
