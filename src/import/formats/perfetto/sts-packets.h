/* Splits a Perfetto trace into its packets, and unpacks the compressed ones. */
#pragma once

#include "sts-source.h"
#include "sts-wire.h"

/* The fields of TracePacket. */
typedef enum {
  STS_PACKET_FTRACE_EVENTS = 1,
  STS_PACKET_PROCESS_TREE = 2,
  STS_PACKET_CHROME_EVENTS = 5,
  STS_PACKET_CLOCK_SNAPSHOT = 6,
  STS_PACKET_TIMESTAMP = 8,
  STS_PACKET_SEQUENCE_ID = 10,
  STS_PACKET_TRACK_EVENT = 11,
  STS_PACKET_INTERNED_DATA = 12,
  STS_PACKET_SEQUENCE_FLAGS = 13,
  STS_PACKET_TRACE_STATS = 35,
  STS_PACKET_STATE_CLEARED = 41,
  STS_PACKET_PREVIOUS_DROPPED = 42,
  STS_PACKET_PROCESS_DESCRIPTOR = 43,
  STS_PACKET_THREAD_DESCRIPTOR = 44,
  STS_PACKET_SYSTEM_INFO = 45,
  STS_PACKET_DEFLATED = 50,
  STS_PACKET_STREAMING_PROFILE = 54,
  STS_PACKET_CLOCK_ID = 58,
  STS_PACKET_DEFAULTS = 59,
  STS_PACKET_TRACK_DESCRIPTOR = 60,
  STS_PACKET_MODULE_SYMBOLS = 61,
  STS_PACKET_PERF_SAMPLE = 66,
  STS_PACKET_WRITER_PID = 79,
  STS_PACKET_MACHINE_ID = 98,
  STS_PACKET_TASK_STATE = 117,
  STS_PACKET_TASK_RENAME = 120,
  STS_PACKET_GENERIC_PROCESS_TREE = 122,
  STS_PACKET_ZSTD = 133,
} StsPacketField;

static inline gboolean sts_packet_has_events(const StsMessage *packet) {
  return sts_message_has(packet, STS_PACKET_FTRACE_EVENTS) ||
         sts_message_has(packet, STS_PACKET_TRACK_EVENT) || sts_message_has(packet, STS_PACKET_PERF_SAMPLE) ||
         sts_message_has(packet, STS_PACKET_TASK_STATE) ||
         sts_message_has(packet, STS_PACKET_STREAMING_PROFILE) ||
         sts_message_has(packet, STS_PACKET_CHROME_EVENTS);
}

typedef struct {
  StsSource *source;
  StsText trace;
  double progress_from, progress_to;

  /* @is_lasting says that the packet's bytes lie in the trace; else they are valid during the call only. */
  void (*visit)(const StsMessage *packet, gboolean is_lasting, gpointer data);
  gpointer data;

  /* What the walk found. */
  guint64 n_damaged;
  gsize n_skipped_bytes, first_skipped; /* where no packet could be told from the next */
} StsPacketWalk;

/* FALSE if the load was cancelled. */
gboolean sts_packets_walk(StsPacketWalk *self, GError **error);

gboolean sts_packets_detect(const char *head, gsize length);
