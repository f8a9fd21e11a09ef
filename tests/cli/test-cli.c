/* The command line, run as a user would run it. Programs rely on what these tests spell out. */
#include <json-glib/json-glib.h>

#include "shell.h"

#define CHAIN "tests/data/cases/chain.txt"
#define ODD_NAMES \
  "=1+1-7 (7) [000] d..2. 1.000000: tracing_mark_write: B|7|a,\"b\"\033[2J<b>&größe\n" \
  "=1+1-7 (7) [000] d..2. 1.000005: tracing_mark_write: E\n"

/* Compares what a JSONPath picks from the output, which must be valid JSON. */
static void assert_json(const char *line, const char *path, const char *want) {
  g_autoptr(GError) error = NULL;
  g_autoptr(JsonNode) root = json_from_string(run(line).out, &error);
  g_assert_no_error(error);
  g_autoptr(JsonNode) picked = json_path_query(path, root, NULL);
  g_autofree char *text = json_to_string(picked, FALSE);

  g_assert_cmpstr(g_strdelimit(text, "\"", '\''), ==, want);
}

static void test_json_fields(void) {
  assert_json(
      "cli info " CHAIN " --json", "$.counts",
      "[{'threads':3,'context_switches':6,'wakeups':2,'samples':0,'markers':1,'file_operations':1,'disk_requests':1,'gpu_packets':0,'tasks':0}]");
  assert_json("cli info " CHAIN " --json", "$.channels[*].kind",
              "['thread','thread','thread','core','core','marker','disk-read']");
  assert_json(
      "cli threads " CHAIN " --json --thread 1201", "$[*]",
      "[{'tid':1201,'pid':1201,'name':'Thread#1','kind':'main','start_function':null,'execution_ns':700000,'stalled_ns':6800000,'inner_tid':null,'inner_pid':null,'cgroup':null}]");
  assert_json(
      "cli stalls " CHAIN " --json", "$[*].readied_by",
      "[{'tid':1202,'name':'Thread#2','interrupt':false,'inferred':false,'time_ns':100006000000,'stack':[]},"
      "{'tid':null,'name':null,'interrupt':true,'inferred':false,'time_ns':100005300000,'stack':[]},null]");
  assert_json("cli switches " CHAIN " --json --core 1", "$[*].from.tid", "[0,1202,0]");
  assert_json("cli summary " CHAIN " --json --type switches --group-by to-thread,type",
              "$[0].children[*].time_ns", "[6800000]");
  assert_json("cli summary " CHAIN " --json", "$[*].key",
              "['Thread#1 (1201)','Thread#2 (1202)','Thread#3 (1203)','idle']");
  assert_json("cli spans " CHAIN " --json", "$[0].stalled",
              "[{'median_ns':6800000,'p95_ns':6800000,'max_ns':6800000}]");
}

static void test_files(void) {
  const char *both =
      "cli files tests/data/cases/two-directions.txt --json --from 100 --to +0.05 --direction write";

  assert_json(both, "$.selected_ns", "[100000000]");
  assert_json(both, "$.files[*].time_ns", "[15000000]");
  assert_json(both, "$.directions.*.percent", "[30.0,15.0]");
}

static void test_filters_and_order(void) {
  assert_json("cli stalls " CHAIN " --json --readied-by interrupt", "$[*].tid", "[1202]");
  assert_json("cli stalls " CHAIN " --json --category io --category preemption", "$[*].tid", "[1202,1203]");
  assert_json("cli threads " CHAIN " --json --marker Load --from 100.0065 --to 100.0072", "$[*].stalled_ns",
              "[500000]");
  assert_json("cli stalls " CHAIN " --json --sort ready", "$[*].tid", "[1201,1203,1202]");
  assert_json("cli stalls " CHAIN " --json --sort duration_ns --reverse --top 2", "$[*].tid", "[1203,1202]");
  assert_json("cli stalls data/demo/frames-dwarf.script.txt.xz --json --function wait_for_texture --top 1",
              "$[*].readied_by.name", "['Streamer']");
}

static void test_table_from_a_pipe(void) {
  assert_prints("gzip < " CHAIN " | cli markers -",
                "    Time  Name  Thread           Duration  Execution   Stalled  Kind\n"
                "0.100 ms  Load  Thread#1 (1201)  7.400 ms   600.0 µs  6.800 ms  Span\n");
}

static void test_text_stays_text(void) {
  sts_test_write("odd", ODD_NAMES, -1);
  assert_prints("cli markers ~/odd --csv | cut -d, -f2-5 | tail -1",
                "\"a,\"\"b\"\"\033[2J<b>&größe\",7,'=1+1\n");
  g_assert_nonnull(strstr(run("cli markers ~/odd").out, "\\x1b[2J<b>&größe"));
  assert_json("cli markers ~/odd --json --marker \"$(printf 'a,\"b\"\\033[2J<b>&größe')\"", "$[*].thread",
              "['=1+1']");
}

static void test_summary_csv(void) {
  assert_prints("cli summary " CHAIN " --type stalls --group-by category,thread --csv --top 2",
                "category,thread,count,time_ns,mean_ns,p95_ns,max_ns\r\n"
                "synchronization,Thread#1 (1201),1,6800000,6800000,6800000,6800000\r\n"
                "io,Thread#2 (1202),1,5000000,5000000,5000000,5000000\r\n");
}

static void test_folded(void) {
  assert_prints("cli folded " CHAIN " --type readiers", "[no stack] 7300000\n[interrupt] 5000000\n");
  assert_prints(
      "cli folded data/demo/frames-dwarf.script.txt.xz --type readiers --hide-system --thread AppMain --wait-reason mutex "
      "| grep -c '^worker_main;.*release_inventory [0-9][0-9]*$'",
      "1\n");
}

static void test_pictures(void) {
  assert_prints("for f in png svg pdf; do cli render " CHAIN
                " -o ~/view.$f && head -c 4 ~/view.$f | tail -c 3; done",
                "PNG?xmPDF");
}

static void test_failures(void) {
  static const struct {
    const char *line;
    int status;
    const char *message;
  } cases[] = {
      {"cli info missing.txt", 1, "missing.txt: The file cannot be opened"},
      {"cli info - < /dev/null", 1, "standard input: The file is empty"},
      {"cli info LICENSE", 1, "not a capture"},
      {"cli stalls " CHAIN " > /dev/full", 1, "Could not write"},
      {"cli", 2, "Name a command"},
      {"cli stall " CHAIN, 2, "no command “stall”"},
      {"cli stalls", 2, "Name one capture"},
      {"cli stalls " CHAIN " --category slow", 2, "synchronization, io"},
      {"cli stalls " CHAIN " --sort speed", 2, "duration_ns"},
      {"cli stalls " CHAIN " --from soon", 2, "take seconds"},
      {"cli stalls " CHAIN " --from 0.5 --to 0.6", 2, "outside the capture"},
      {"cli summary " CHAIN " --group-by colour", 2, "to-thread"},
      {"cli render " CHAIN " -o ~/view.gif", 2, ".png, .svg or .pdf"},
      {"cli stalls " CHAIN " --thread 1202 --category synchronization --marker Load", 0,
       "“Thread Thread#2 (1202)” leaves nothing"},
      {"cli gpu " CHAIN, 0, "no GPU packets"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    Result result = run(cases[i].line);
    g_test_message("%s: %s", cases[i].line, result.err);
    g_assert_cmpint(result.status, ==, cases[i].status);
    g_assert_nonnull(strstr(result.err, cases[i].message));
    g_assert_cmpstr(strchr(result.err, '\n'), ==, "\n");
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/cli/json-fields", test_json_fields);
  g_test_add_func("/cli/files", test_files);
  g_test_add_func("/cli/filters-and-order", test_filters_and_order);
  g_test_add_func("/cli/table-from-a-pipe", test_table_from_a_pipe);
  g_test_add_func("/cli/text-stays-text", test_text_stays_text);
  g_test_add_func("/cli/summary-csv", test_summary_csv);
  g_test_add_func("/cli/folded", test_folded);
  g_test_add_func("/cli/pictures", test_pictures);
  g_test_add_func("/cli/failures", test_failures);
  return g_test_run();
}
