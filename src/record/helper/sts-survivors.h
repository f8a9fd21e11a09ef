/* The descendants that run on once the command or process has ended. */
#pragma once

#include "sts-probes.h"

/* Starts zeroed. */
typedef struct {
  gint64 next_telling; /* on GLib's clock */
  int told_pid;
} StsSurvivors;

/* Returns whether there are any. Now and then it adds a record that names them. */
gboolean sts_survivors_check(StsSurvivors *self, StsProbes *probes);
