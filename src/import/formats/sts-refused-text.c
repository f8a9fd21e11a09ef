#include "sts-refused-text.h"

#include <glib/gi18n.h>

#include "sts-lines.h"

enum { MAX_LINES = 200, MAX_LINE_LENGTH = 2000 };

typedef struct {
  const char *pattern; /* of a line */
  guint min_lines;     /* more than one where a line could match by chance */
  const char *refusal;
} Kind;

/* Parts of perf script's lines. */
#define PERIOD "(\\d+ +)?"
#define COUNTER "(cycles|cpu-clock|task-clock|instructions|cpu(_core|_atom)?/)[\\w./=,:-]*:( |$)"
#define TRACEPOINT "\\w+:\\w+: +\\w+[=:]"
#define EVENT PERIOD "(" COUNTER "|" TRACEPOINT ")"
#define FRAME "^\\t *[0-9a-f]{4,16} \\S+($| \\(.*\\)$)"

/* The first that fits counts. */
static const Kind kinds[] = {
    {"^(# Samples: .* of events? |# +Overhead +|# +Children +Self |Overhead +Command +Pid )", 1,
     N_("This is a summary from “perf report” or “simpleperf report”, which has no times; open the perf.data that it was made from")},
    {"^ Performance counter stats for |^Performance counter statistics:", 1,
     N_("These are totals from “perf stat”, which has no events; record with “perf record” and open its perf.data")},
    {"^ +time +cpu .* task name +wait time +sch delay |^ +Task +\\| +Runtime ms +\\||"
     "^ +comm +parent +sched-in +run-time |\\* ?(\\w\\d|\\.) .* \\d+\\.\\d{6} secs \\S+ +=> ",
     1, N_("This is a table from “perf sched”; open the perf.data that it was made from")},
    {"^ *[0-9.?]+ \\( *([0-9.]+ ms)? *\\): .*\\w\\(", 2,
     N_("This is the output of “perf trace”, which is not read; record with “perf trace record” or “strace -f -ttt -T -y”")},
    {"^(\\d+ )*0(x[0-9a-f]+)?(@\\S+)? \\[0x[0-9a-f]+\\]: (event: \\d+|PERF_RECORD_)", 1,
     N_("This is a dump of perf's raw records; open the perf.data that it was made from")},
    {"^ *([0-9.]+ \\| +)?\\d+\\) .*\\| +(\\}|[\\w.]+( \\[\\w+\\])?\\(.*\\)( \\{|;)|/\\* )", 2,
     N_("This is the output of ftrace's function_graph tracer, whose lines are not read; write “nop” to current_tracer and record again, or record with trace-cmd")},
    {"^ *\\d+,\\d+ +\\d+ +\\d+ +\\d+\\.\\d{9} +\\d+ +[A-Z]{1,2} ", 2,
     N_("This is the output of blkparse, which is not read; record with “trace-cmd record -e block -e sched”")},
    {"(^| )\\d+\\.\\d{6,9}: +" EVENT, 1,
     N_("This perf script text has neither thread ids nor cores; print it with “perf script -F +pid,+tid”")},
    {" \\d+(/\\d+)? +(\\[\\d+\\] +)?" EVENT "|" FRAME, 2,
     N_("This perf script text has no times; print it with “perf script -F +time”, from a recording made with “perf record -T”")},
    {"^[^\\s;][^;]*(;[^\\s;][^;]*)+ \\d+$", 2,
     N_("These are folded stacks, which have no times; open the recording that they were made from")},
    {"^(# callgrind format|creator: callgrind)", 1,
     N_("This is a callgrind profile, which has no times; record with “stallscope-cli record” or perf")},
    {"^SIMPLEPERF", 1,
     N_("This is the protobuf form of “simpleperf report-sample”; open the perf.data that it was made from")},
};

static GPtrArray *split_lines(const char *head, gsize length) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

  for (StsText rest = {head, head + length}; !sts_text_is_empty(rest) && lines->len < MAX_LINES;) {
    StsText line = sts_line_clean(sts_scan_until(&rest, '\n'));
    if (!sts_text_is_empty(line))
      g_ptr_array_add(lines, g_strndup(line.at, MIN(sts_text_length(line), MAX_LINE_LENGTH)));
  }
  return lines;
}

const char *sts_refused_text_explain(const char *head, gsize length) {
  g_autoptr(GPtrArray) lines = split_lines(head, length);

  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
    g_autoptr(GRegex) regex = g_regex_new(kinds[i].pattern, G_REGEX_RAW, 0, NULL);
    guint count = 0;

    for (guint line = 0; line < lines->len; line++)
      count += g_regex_match(regex, lines->pdata[line], 0, NULL);
    if (count >= kinds[i].min_lines)
      return _(kinds[i].refusal);
  }
  return NULL;
}
