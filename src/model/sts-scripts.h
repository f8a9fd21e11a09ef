/* Frames of an interpreted language. */
#pragma once

#include "sts-stacks.h"

/* A script is its own module. */
static inline gboolean sts_frame_is_of_script(const StsFrame *frame) {
  return frame->file != STS_NO_STRING && frame->file == frame->module;
}
