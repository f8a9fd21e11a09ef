#include "sts-perf-features.h"

#include "sts-simpleperf.h"

enum {
  FEATURE_TRACING_DATA = 1,
  FEATURE_BUILD_IDS = 2,
  FEATURE_KERNEL_RELEASE = 4,
  FEATURE_MACHINE = 6,
  FEATURE_DIRECTORY = 24,
};

enum { MAX_BUILD_ID_SIZE = 20, BUILD_ID_HAS_SIZE = 1 << 15 };

static void share_machine(StsPerfSession *self) {
  if (self->tracing && self->machine)
    sts_tracing_data_set_machine(self->tracing, self->machine);
}

void sts_perf_session_read_tracing_data(StsPerfSession *self, StsBinary bytes) {
  if (self->tracing)
    return;
  self->tracing = sts_tracing_data_new(self->capture);
  sts_tracing_data_parse(self->tracing, bytes.at, sts_binary_left(&bytes), &self->tracing_error);
  share_machine(self);
}

void sts_perf_session_read_build_id(StsPerfSession *self, guint16 misc, StsBinary body) {
  sts_perf_u32(&body); /* the process, which only tells guests apart */
  const guint8 *id = sts_binary_take(&body, MAX_BUILD_ID_SIZE + 4).at;
  guint mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

  self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] += body.failed;
  if (body.failed || mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
    return;
  gsize size = misc & BUILD_ID_HAS_SIZE ? MIN(id[MAX_BUILD_ID_SIZE], MAX_BUILD_ID_SIZE) : MAX_BUILD_ID_SIZE;
  /* Older recorders pad a short id with zeros. */
  while (!(misc & BUILD_ID_HAS_SIZE) && size > 0 && sts_binary_load(id + size - 4, 4, FALSE) == 0)
    size -= 4;

  g_autofree char *path = sts_perf_dup_text(body), *text = sts_build_id_to_text(id, size);
  gboolean is_kernel = mode == PERF_RECORD_MISC_KERNEL && strstr(path, "vmlinux");
  if (size > 0)
    sts_symbols_set_build_id(self->symbols, is_kernel ? STS_KERNEL_PATH : path, text);
}

static void read_build_ids(StsPerfSession *self, StsBinary bytes) {
  while (sts_binary_left(&bytes) > 0) {
    sts_perf_u32(&bytes); /* the type, which is not set here */
    guint16 misc = sts_binary_number(&bytes, 2);
    guint64 size = sts_binary_number(&bytes, 2);
    sts_perf_session_read_build_id(self, misc, sts_binary_take(&bytes, size - STS_PERF_HEADER_SIZE));
  }
}

static char *read_string(StsBinary bytes) {
  return sts_perf_dup_text(sts_binary_counted(&bytes, 4));
}

void sts_perf_session_read_feature(StsPerfSession *self, guint64 feature, StsBinary bytes) {
  g_autofree char *release = NULL;

  switch (feature) {
  case FEATURE_TRACING_DATA:
    sts_perf_session_read_tracing_data(self, bytes);
    break;
  case FEATURE_BUILD_IDS:
    read_build_ids(self, bytes);
    break;
  case FEATURE_KERNEL_RELEASE:
    release = read_string(bytes);
    sts_symbols_set_kernel_release(self->symbols, release);
    break;
  case FEATURE_MACHINE:
    g_free(self->machine);
    self->machine = read_string(bytes);
    self->stacks.family = sts_perf_family_parse(self->machine);
    share_machine(self);
    break;
  case FEATURE_DIRECTORY:
    self->is_part_of_directory = TRUE;
    break;
  default:
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] +=
        sts_simpleperf_read_feature(feature, bytes, self->layouts, &self->stacks);
  }
}
