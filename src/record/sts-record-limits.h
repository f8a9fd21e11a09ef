/* The numbers that the recorder accepts. The helper checks them again, since it has rights. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

enum { STS_MAX_SAMPLE_RATE = 10000, STS_MAX_BUFFER_MEBIBYTES = 1024, STS_MAX_CATCHES = 1000 };

static inline gboolean sts_is_sample_rate(int hertz) {
  return hertz >= 0 && hertz <= STS_MAX_SAMPLE_RATE;
}

static inline gboolean sts_is_buffer_size(int mebibytes) {
  return mebibytes > 0 && mebibytes <= STS_MAX_BUFFER_MEBIBYTES && (mebibytes & (mebibytes - 1)) == 0;
}

/* Unix time, in nanoseconds. A binary that was written since then may be a build's, and soon gone. */
static inline gint64 sts_get_fresh_since(void) {
  return (g_get_real_time() - G_TIME_SPAN_DAY) * 1000;
}

/* The kernel's side knows processes only by the ids that they have outside of containers. */
static inline gboolean sts_has_outer_process_ids(void) {
  const ino_t initial_namespace = 0xeffffffcU;
  struct stat status;

  return stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == initial_namespace;
}
