#include "sts-strace-survey.h"

#include "sts-calls.h"
#include "sts-id-map.h"
#include "sts-lines.h"

static gboolean parse_call(StsText text, StsStraceLine *line) {
  StsStraceResult result;

  return sts_strace_line_parse(text, line) && line->kind == STS_STRACE_CALL &&
         (sts_strace_find_result(line->rest, &result) || sts_strace_is_suspended(line->rest));
}

/* Without a time, one call tells a log from a program's source only if it is a known one. */
static gboolean is_telling_line(StsText text) {
  StsStraceLine line;

  if (parse_call(text, &line))
    return line.clock != STS_STRACE_NO_CLOCK || sts_text_is(line.call, "execve") ||
           sts_call_find(line.call.at, sts_text_length(line.call));
  if (sts_text_starts_with(text, "% time "))
    return sts_text_find(text, " usecs/call ") != NULL;
  return sts_strace_line_parse(text, &line) && line.kind == STS_STRACE_EXIT &&
         (sts_text_starts_with(line.rest, "exited with ") ||
          sts_text_starts_with(line.rest, "killed by SIG"));
}

/* Not "f(1) = 1", nor a statement. */
static gboolean is_likely_call(StsText text) {
  StsStraceLine line;

  return parse_call(text, &line) && sts_text_length(line.call) >= strlen("poll") &&
         !sts_text_ends_with(text, ";");
}

gboolean sts_strace_detect(const char *head, gsize length) {
  enum { ENOUGH_LIKELY_CALLS = 3 };

  return sts_lines_count(head, length, is_telling_line) > 0 ||
         sts_lines_count(head, length, is_likely_call) >= ENOUGH_LIKELY_CALLS;
}

gint32 sts_strace_find_first_tid(StsText text) {
  enum { MAX_CANDIDATES = 64 };
  g_auto(StsIdMap) made = {0};
  g_auto(StsIdMap) seen = {0};
  gint32 candidates[MAX_CANDIDATES], attached;
  gboolean has_calls = FALSE;

  while (!sts_text_is_empty(text) && seen.n_used < MAX_CANDIDATES) {
    StsText raw = sts_text_trim(sts_scan_until(&text, '\n'));
    StsStraceLine line;
    StsStraceResult result;
    sts_scan_literal(&raw, STS_BYTE_ORDER_MARK);
    if (sts_strace_is_notice(raw, &attached) && attached > 0) {
      if (!has_calls && !sts_text_find(raw, "("))
        return attached;
      sts_id_map_set(&made, attached, 0);
    }
    if (!sts_strace_line_parse(raw, &line) || line.clock == STS_STRACE_NO_CLOCK)
      continue;
    if (line.tid != 0 && !has_calls)
      return line.tid;
    has_calls = TRUE;
    if (line.tid != 0)
      candidates[sts_id_map_number(&seen, line.tid)] = line.tid;
    gboolean tells_tid =
        seen.n_used == 0 && (sts_text_is(line.call, "set_tid_address") || sts_text_is(line.call, "gettid") ||
                             sts_text_is(line.call, "getpid"));
    if (!(tells_tid || sts_strace_makes_task(line.call)) || !sts_strace_find_result(line.rest, &result) ||
        result.value <= 0 || result.value > G_MAXINT32)
      continue;
    if (tells_tid)
      return (gint32)result.value;
    sts_id_map_set(&made, result.value, 0);
  }
  for (gsize i = 0; i < seen.n_used; i++)
    if (sts_id_map_get(&made, candidates[i]) == STS_NO_ID)
      return candidates[i];
  return 0;
}
