/* why, diff, findings and budget, as a user runs them. */
#include <sys/wait.h>

#include "sts-test.h"

#define CHAIN "tests/data/cases/chain.txt "
#define DEADLOCK "tests/analysis/data/deadlock-attach.6.1.stallscope.xz "
#define HUNG "tests/data/cases/hung-frame.json "
#define UNKNOWN "tests/data/cases/budget-unknown.txt "
#define FRAMES "data/demo/frames.ftrace.txt.xz "
#define HITCHES "tests/analysis/data/slow-execution.faulty.stallscope "
#define SLOW_LOCK "tests/analysis/data/frames-slow-lock.ftrace.txt.xz "

typedef struct {
  const char *arguments;
  int status;
  const char *pattern; /* for standard output followed by standard error */
} Case;

static const Case cases[] = {
    {"why " CHAIN "--marker Load --json", 0,
     "{*\"total_ns\":*7400000,*\"causes\":*\"disk\"*\"/data/file1.txt\"*"},
    {"why " FRAMES "--marker Frame --json", 0, "{*\"total_ns\":*1519794000,*"},
    {"why " FRAMES "--marker WaitForTexture", 0,
     " 254.9 ms  75.8%  AppMain (144) waits\n*└ Streamer (147) runs StreamTexture\n*smaller cause*"},
    {"why " FRAMES "--marker WaitForTexture --top 9", 0,
     "Cause*Streamer (147) waits for the disk: /assets/*"},
    {"why " CHAIN "--marker Load --csv --top 1", 0, "kind,tid,thread,function,path,time_ns,*\ndisk,1202,*"},
    {"why " FRAMES "--thread Streamer --category io", 0, "*waits for the disk (/assets/*, and other files)*"},
    {"why " FRAMES, 0, "*  Worker * runs*, as do its like\n*"},
    {"why " CHAIN "--marker Absent", 0, "*select no time*"},
    {"diff " FRAMES SLOW_LOCK "--marker UpdatePlayerArmor --top 1", 0, "Cause*\nWorker 1 runs * +274.5 ms *"},
    {"diff " SLOW_LOCK FRAMES "--marker Frame --type spans --json", 0,
     "{*\"spans\":*\"delta_ns\":*-213684000,*"},
    {"why " FRAMES "--json", 0, "{*\"total_ns\":*8120280000,*"},
    {"why " FRAMES "--json --process 144", 0, "{*\"total_ns\":*8120280000,*"},
    {"why " FRAMES "--json --all-threads", 0, "{*\"total_ns\":*44147683000,*"},
    {"why --help", 0, "*--to=SECONDS*time\n  --all-threads *"},
    {"stalls --help", 0, "*--to=SECONDS*time\n  --process=*"},
    {"stalls " CHAIN "--all-threads --json", 0, "*\"duration_ns\"*"},
    {"summary " CHAIN "--type stalls --group-by wait,resource --wait disk --csv", 0,
     "*\ndisk,/data/file1.txt*,1,5000000,*"},
    {"stalls " CHAIN "--resource /data/file1.txt --json", 0,
     "*\"wait\":{\"kind\":\"disk\",\"name\":\"/data/file1.txt*\"holder\":null,\"idle\":false*"},
    {"stalls " CHAIN "--wait mutex", 2, "*--wait takes one of *file-lock*"},
    {"waits " CHAIN "--json --resource /data/file1.txt --top 1", 0,
     "[{\"kind\":\"disk\",\"lost_ns\":*,\"count\":1,*\"name\":\"/data/file1.txt*\"waiter\":{\"tid\":1202,*\"holder\":null}]*"},
    {"waits " DEADLOCK, 0,
     "Σ 6.994 s lost, summed over 2 threads\n*\nb *Deadlock: Lock*debit (145) *credit (146)\n*"},
    {"waits " DEADLOCK "--type edges --csv --thread debit", 0,
     "kind,lost_ns,*\nlock,*,b,,true,0,145,debit,146,credit*"},
    {"waits " HUNG, 0, "*without context switches*"},
    {"waits " CHAIN "--type locks", 2, "*resources, edges*"},
    {"diff " FRAMES SLOW_LOCK, 0, "*Σ +*\nΣ adds up the time of several threads.\n*"},
    {"diff " FRAMES, 2, "*Name two captures*"},
    {"diff - -", 2, "*Only one*"},
    {"diff " CHAIN "absent.txt", 1, "*absent.txt: *"},
    {"diff " CHAIN CHAIN "--type cores", 2, "*causes, spans, files, stacks*"},
    {"findings " FRAMES, 0,
     "The main thread waits for another: *WaitForTexture, AppMain (144) waits*Streamer*More runnable*"},
    {"findings " FRAMES "--thread Logger --json", 0,
     "[*\"disk-wait\"*Sync less often*\"chain\":*\"kind\":\"disk\",\"name\":\"/saves/game.log on 254:16\"*"},
    {"findings " FRAMES "--thread Audio --category sleep --json", 0, "[*]*No findings*"},
    {"budget " CHAIN "--marker Load --max duration.max=7.4ms", 0, "Met: Load *"},
    {"budget " CHAIN "--marker Load --max duration.max=7399999ns", 3, "Exceeded: Load *waits for the disk*"},
    {"budget " CHAIN "--marker Load --max execution.p95=1s --max stalled.p95=4ms --json", 3,
     "*\"value_ns\":*600000,*false*\"value_ns\":*6800000,*true*1 budget is exceeded*"},
    {"budget " SLOW_LOCK "--baseline " FRAMES "--marker UpdatePlayerArmor --max duration.median=+10%", 3,
     "Exceeded: *\nWorker 1 runs RebuildInventory*"},
    {"budget " CHAIN "--baseline " CHAIN "--marker Load --max duration.median=+0%", 0, "Met: *"},
    {"budget " CHAIN "--marker Load --marker Absent --max duration.max=1s", 1, "*matches nothing\n"},
    {"budget " CHAIN "--baseline " FRAMES "--marker Load --max duration.max=+5%", 1,
     "*frames*matches nothing\n"},
    {"budget " CHAIN "--marker Load --max duration.max=+5%", 2, "*needs --baseline*"},
    {"budget " CHAIN "--marker Load --max duration.max=4", 2, "*--max takes*"},
    {"budget " CHAIN "--marker Load --max length.max=4ms", 2, "*--max takes*"},
    {"budget " HUNG "--marker Frame --max duration.max=16ms", 3, "Exceeded: Frame * is 10.00 s, *"},
    {"budget " HUNG "--marker Frame --max duration.median=16ms", 0, "Met: Frame * is 5.000 ms, *"},
    {"spans " HUNG "--json", 0, "*\"count\":*3,*\"max_ns\":*10000000000*\"open\":*1,*"},
    {"budget " UNKNOWN "--marker Frame --max stalled.max=4ms", 1,
     "Undecided: * is 0 ns to 100.0 ms, *cannot be decided*"},
    {"budget " UNKNOWN "--marker Frame --max stalled.max=4ms --json", 1,
     "*\"at_most_ns\":*100000000,*\"exceeded\":*null*"},
    {"budget " UNKNOWN "--marker Frame --max stalled.max=100ms --max duration.max=101ms", 0, "Met: *Met: *"},
    {"budget " UNKNOWN "--marker Frame --max stalled.max=4ms --max execution.max=1us", 3,
     "Undecided: *Exceeded: *"},
    {"budget " UNKNOWN "--baseline " UNKNOWN "--marker Frame --max execution.max=+10%", 1, "Undecided: *"},
    {"budget " CHAIN "--max duration.max=4ms", 2, "*--marker Frame*"},
    {"budget " HITCHES "--task run_frames --max duration.median=4ms", 0, "Met: run_frames *"},
    {"budget " HITCHES "--task run_frames --max duration.max=16ms --json", 3,
     "*\"task\":*\"run_frames\"*\"compute\"*"},
    {"budget " HITCHES "--task absent --max duration.max=16ms", 1, "*no task “absent”*"},
    {"spans " HITCHES "--type tasks --csv", 0, "name,count,*\nrun_frames,39,*"},
    {"tasks " HITCHES "--top 1 --json", 0,
     "[*\"function\":*\"compute\",*\"tid\":*329,*\"loop\":*\"run_frames\"*"},
    {"tasks " CHAIN, 0, "*has no tasks*"},
    {"outliers " HITCHES "--json", 0,
     "{*\"slow_count\":*4,*\"usual_count\":*35,*\"compute\"*\"delta_ns\"*\"chain\"*"},
    {"outliers " FRAMES "--marker Frame --top 1", 0,
     "Spans “Frame”: 7 slow*33 usual*Streamer (147) runs StreamTexture*+14.13 ms*"},
    {"outliers " CHAIN "--marker Load --json", 0, "{*\"slow_count\":*0,*\"causes\":*[]*none of 1 *"},
};

static void test_case(gconstpointer data) {
  const Case *wanted = data;
  g_autofree char *program = g_shell_quote(STS_CLI);
  g_autofree char *line = g_strconcat(program, " ", wanted->arguments, NULL);
  g_auto(GStrv) arguments = NULL;
  g_autofree char *output = NULL;
  g_autofree char *errors = NULL;
  int status;

  g_assert_true(g_shell_parse_argv(line, NULL, &arguments, NULL));
  g_assert_true(g_spawn_sync(sts_test_path("."), arguments, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output,
                             &errors, &status, NULL));
  g_autofree char *both = g_strconcat(output, errors, NULL);
  if (!WIFEXITED(status) || WEXITSTATUS(status) != wanted->status ||
      !g_pattern_match_simple(wanted->pattern, both))
    g_test_fail_printf("%s gave status %#x and:\n%s", wanted->arguments, (guint)status, both);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *name = g_strdup_printf("/why/commands/%zu", i);
    g_test_add_data_func(name, &cases[i], test_case);
  }
  return g_test_run();
}
