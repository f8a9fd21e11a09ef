#include "sts-packets.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

/* Recorders compress half a megabyte at a time. */
enum { TRACE_PACKET = 1, UNPACK_STEP = 1 << 18, MAX_UNPACKED = 1 << 28, PROGRESS_STEP = 1 << 20 };

/* Ends a packet every so often, so that a reader can find its way after damage. */
static const char sync_marker[] = "\x82\x47\x7a\x76\xb2\x8d\x42\xba\x81\xdc\x33\x32\x6d\x57\xa0\x79";

static void *extend(GByteArray *bytes) {
  return g_byte_array_set_size(bytes, bytes->len + UNPACK_STEP)->data + bytes->len - UNPACK_STEP;
}

static gboolean unpack_deflate(StsText packed, GByteArray *bytes) {
  z_stream stream = {.next_in = (const Bytef *)packed.at,
                     .avail_in = MIN(sts_text_length(packed), G_MAXUINT)};
  int status = inflateInit2(&stream, MAX_WBITS + 32); /* with zlib's header or gzip's */

  while (status == Z_OK && bytes->len < MAX_UNPACKED) {
    stream.next_out = extend(bytes);
    stream.avail_out = UNPACK_STEP;
    status = inflate(&stream, Z_NO_FLUSH);
    g_byte_array_set_size(bytes, bytes->len - stream.avail_out);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END;
}

static gboolean unpack_zstd(StsText packed, GByteArray *bytes) {
  ZSTD_DStream *stream = ZSTD_createDStream();
  ZSTD_inBuffer input = {packed.at, sts_text_length(packed), 0};
  ZSTD_outBuffer output;
  size_t status;

  do {
    output = (ZSTD_outBuffer){extend(bytes), UNPACK_STEP, 0};
    status = ZSTD_decompressStream(stream, &output, &input);
    g_byte_array_set_size(bytes, bytes->len - (UNPACK_STEP - output.pos));
  } while (!ZSTD_isError(status) && bytes->len < MAX_UNPACKED &&
           (input.pos < input.size || (status != 0 && output.pos == UNPACK_STEP)));
  ZSTD_freeDStream(stream);
  return status == 0 && input.pos == input.size;
}

static gboolean scan_packet(StsText *trace, StsText *packet) {
  StsText rest = *trace;
  StsWireField field;

  if (!sts_wire_scan_field(&rest, &field) || field.id != TRACE_PACKET || !field.value.bytes)
    return FALSE;
  *packet = sts_wire_value_bytes(field.value);
  *trace = rest;
  return TRUE;
}

static gboolean is_compressed(const StsMessage *packet) {
  return sts_message_has(packet, STS_PACKET_DEFLATED) || sts_message_has(packet, STS_PACKET_ZSTD);
}

static void visit_compressed(StsPacketWalk *self, const StsMessage *outer, GByteArray *bytes) {
  StsMessage packet;
  StsText body;

  g_byte_array_set_size(bytes, 0);
  /* Damage shows only at the checksum, so nothing before it can be trusted. */
  if (sts_message_has(outer, STS_PACKET_ZSTD)
          ? !unpack_zstd(sts_message_bytes(outer, STS_PACKET_ZSTD), bytes)
          : !unpack_deflate(sts_message_bytes(outer, STS_PACKET_DEFLATED), bytes)) {
    self->n_damaged++;
    return;
  }
  StsText trace = {(const char *)bytes->data, (const char *)bytes->data + bytes->len};
  while (scan_packet(&trace, &body)) {
    if (sts_message_decode(&packet, body) && !is_compressed(&packet))
      self->visit(&packet, FALSE, self->data);
    else
      self->n_damaged++;
  }
  self->n_damaged += !sts_text_is_empty(trace);
}

static void skip_to_marker(StsPacketWalk *self, StsText *rest) {
  const char *marker = memmem(rest->at, sts_text_length(*rest), sync_marker, strlen(sync_marker));
  const char *next = marker ? marker + strlen(sync_marker) : rest->end;

  if (self->n_skipped_bytes == 0)
    self->first_skipped = rest->at - self->trace.at;
  self->n_skipped_bytes += next - rest->at;
  rest->at = next;
}

gboolean sts_packets_walk(StsPacketWalk *self, GError **error) {
  g_autoptr(GByteArray) unpacked = g_byte_array_new();
  StsText rest = self->trace, body;
  StsMessage packet;
  gsize unreported = 0;

  self->n_damaged = self->n_skipped_bytes = 0;
  while (!sts_text_is_empty(rest)) {
    if (!scan_packet(&rest, &body)) {
      skip_to_marker(self, &rest);
      continue;
    }
    if (!sts_message_decode(&packet, body)) {
      self->n_damaged++;
    } else if (is_compressed(&packet)) {
      visit_compressed(self, &packet, unpacked);
      unreported += unpacked->len;
    } else {
      self->visit(&packet, TRUE, self->data);
    }
    unreported += sts_text_length(body) + 1;
    if (unreported < PROGRESS_STEP)
      continue;
    unreported = 0;
    double done = (double)(rest.at - self->trace.at) / (double)sts_text_length(self->trace);
    if (!sts_source_report_progress(
            self->source, self->progress_from + done * (self->progress_to - self->progress_from), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean is_binary(StsText head) {
  for (; head.at < head.end; head.at++)
    if ((guint8)*head.at < 0x1a && !g_ascii_isspace(*head.at))
      return TRUE;
  return FALSE;
}

/* A trace has no magic number, and a packet's tag is a line feed, with which text can begin too. */
gboolean sts_packets_detect(const char *head, gsize length) {
  enum { N_PACKETS = 3, MAX_START = 256 };
  StsText rest = {head, head + length}, body;
  StsMessage packet;
  guint n_packets = 0;

  for (; n_packets < N_PACKETS && scan_packet(&rest, &body); n_packets++)
    if (!sts_message_decode(&packet, body))
      return FALSE;
  return (n_packets > 0 || sts_text_starts_with(rest, "\n")) &&
         is_binary((StsText){head, head + MIN(length, MAX_START)});
}
