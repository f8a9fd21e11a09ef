/* Jobs of the DRM scheduler and of amdgpu. */
#include "sts-tracepoint-text.h"

static StsStringId find_name(StsText fields, const char *key, StsStrings *strings) {
  if (!sts_scan_past(&fields, key))
    return STS_NO_STRING;
  StsText word = sts_scan_word(&fields);
  return sts_text_intern(sts_scan_until(&word, ','), strings);
}

/* "fence=77:1" since Linux 6.17, and the fence's address before it. */
static gboolean find_fence(StsText fields, StsGpuEvent *gpu) {
  if (!sts_scan_past(&fields, "fence="))
    return FALSE;
  StsText numbered = fields;
  if (sts_scan_unsigned(&numbered, &gpu->context) && sts_scan_char(&numbered, ':'))
    return sts_scan_unsigned(&numbered, &gpu->sequence);
  gpu->context = STS_FENCE_ADDRESS;
  return sts_scan_hex(&fields, &gpu->sequence);
}

gboolean sts_parse_drm_job(StsText fields, StsStrings *strings, StsEvent *event) {
  event->gpu = (StsGpuEvent){.engine = find_name(fields, "ring=", strings),
                             .device = find_name(fields, "dev=", strings)};
  return find_fence(fields, &event->gpu);
}

/* A job names the fence that signals when it has finished. */
gboolean sts_parse_driver_job(StsText fields, StsStrings *strings, StsEvent *event) {
  StsGpuEvent *gpu = &event->gpu;

  *gpu = (StsGpuEvent){.engine = find_name(fields, "timeline=", strings), .from_driver = TRUE};
  if (sts_scan_past(&fields, "context="))
    return sts_scan_unsigned(&fields, &gpu->context) && sts_scan_past(&fields, "seqno=") &&
           sts_scan_unsigned(&fields, &gpu->sequence);
  return find_fence(fields, gpu);
}
