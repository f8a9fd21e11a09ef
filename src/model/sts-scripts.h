/* Frames of a language that has a runtime. */
#pragma once

#include "sts-capture.h"

/* A script is its own module. */
static inline gboolean sts_frame_is_of_script(const StsFrame *frame) {
  return frame->file != STS_NO_STRING && frame->file == frame->module;
}

/* The modules of a program's own code that a runtime compiles as it goes. */
#define STS_JAVA_MODULE "Java"
#define STS_JAVASCRIPT_MODULE "JavaScript"
#define STS_DOTNET_MODULE ".NET"

static inline gboolean sts_frame_is_of_managed_program(const StsCapture *capture, const StsFrame *frame) {
  const char *module = sts_capture_string(capture, frame->module);

  return g_str_equal(module, STS_JAVA_MODULE) || g_str_equal(module, STS_JAVASCRIPT_MODULE) ||
         g_str_equal(module, STS_DOTNET_MODULE);
}
