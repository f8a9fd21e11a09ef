/* Markers, from programs and from drivers. */
#include "sts-marker-text.h"
#include "sts-tracepoint.h"

static gboolean build_print(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                            StsEvent *event) {
  StsText text = sts_slots_text(slots, 0);

  while (text.end > text.at && g_ascii_isspace(text.end[-1]))
    text.end--;
  return sts_parse_marker(text, system->strings, event);
}

/* trace-cmd puts the writing function or its address in front: "tracing_mark_write: B|1|Frame". */
static gboolean read_print(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                           StsEvent *event) {
  StsText rest = text;
  StsText writer = sts_scan_word(&rest);

  sts_scan_char(&rest, ' ');
  if (sts_text_starts_with(writer, "ip=") && sts_scan_literal(&rest, "buf=")) {
    StsSlots slots = {0};
    sts_slots_set_text(&slots, 0, sts_text_from_printed(rest, system->strings));
    return build_print(self, &slots, system, event);
  }
  return sts_parse_marker(sts_text_ends_with(writer, ":") ? rest : text, system->strings, event);
}

enum { PID, NAME, LETTER, BEGINS, VALUE };

/* Android's display and GPU drivers have events that print as if they were written to trace_marker. */
static gboolean build_driver_marker(const StsTracepoint *self, const StsSlots *slots,
                                    const StsTracedSystem *system, StsEvent *event) {
  StsText name = sts_slots_text(slots, NAME), spelt = sts_slots_text(slots, LETTER);
  char letter = (char)(sts_text_length(spelt) == 1 ? (guint8)*spelt.at : sts_slots_number(slots, LETTER));

  if (!g_ascii_isupper(letter) && !sts_slots_has(slots, BEGINS)) {
    sts_tracepoint_pass_over(sts_strings_add(system->strings, self->name), event);
    return TRUE;
  }
  if (!g_ascii_isupper(letter))
    letter = sts_slots_number(slots, BEGINS) ? 'B' : 'E';
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%c|%d|", letter, (gint32)sts_slots_number(slots, PID));
  g_string_append_len(text, name.at, (gssize)sts_text_length(name));
  if (letter == 'C')
    g_string_append_printf(text, "|%" G_GINT64_FORMAT, (gint64)sts_slots_number(slots, VALUE));
  return sts_parse_marker((StsText){text->str, text->str + text->len}, system->strings, event);
}

/* The kernel prints programs' markers under the same name. A driver's has fields only when printed raw. */
static gboolean read_any_marker(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                                StsEvent *event) {
  if (sts_text_starts_with(text, "pid=") || sts_text_starts_with(text, "type=") ||
      sts_text_starts_with(text, "name=")) {
    StsSlots slots = {0};
    sts_slots_read_printed(&slots, self, text, system->strings);
    if (sts_slots_has(&slots, PID) &&
        (sts_slots_has(&slots, BEGINS) || sts_text_length(sts_slots_text(&slots, LETTER)) == 1 ||
         g_ascii_isupper((char)sts_slots_number(&slots, LETTER))))
      return build_driver_marker(self, &slots, system, event);
  }
  return sts_parse_marker(text, system->strings, event);
}

static const StsEventClass print = {build_print, {"buf"}, 1, read_print};
static const StsEventClass driver_marker = {
    build_driver_marker,
    {"pid", "name|trace_name", "type|trace_type", "trace_begin|start", "value"},
    0,
    read_any_marker};

const StsTracepoint sts_marker_tracepoints[] = {
    {"print", STS_EVENT_MARKER, &print, "- buf"},
    {"tracing_mark_write", STS_EVENT_MARKER, &driver_marker, "pid trace_name trace_begin"},
    /* Perfetto tells the drivers apart. */
    {"sde_tracing_mark_write", STS_EVENT_MARKER, &driver_marker,
     "pid trace_name trace_type value trace_begin"},
    {"dpu_tracing_mark_write", STS_EVENT_MARKER, &driver_marker,
     "pid trace_name trace_begin name type value"},
    {"g2d_tracing_mark_write", STS_EVENT_MARKER, &driver_marker, "pid - - name type value"},
    {"mali_tracing_mark_write", STS_EVENT_MARKER, &driver_marker, "name pid type value"},
    {"lwis_tracing_mark_write", STS_EVENT_MARKER, &driver_marker, "- type pid name value"},
    {"samsung_tracing_mark_write", STS_EVENT_MARKER, &driver_marker,
     "pid trace_name trace_begin trace_type value"},
    {"panel_write_generic", STS_EVENT_MARKER, &driver_marker, "pid trace_name trace_begin name type value"},
    {0},
};
