/* Journals that are built here, so that these run where nothing can be recorded. */
#include <stallscope-markers.h>
#include <sys/stat.h>

#include "records.h"
#include "sts-call-tree.h"
#include "sts-devices.h"
#include "sts-journal-file.h"
#include "sts-summary.h"
#include "sts-test.h"

enum { RIVAL = 200, STRANGER = STS_RECORD_STRANGER };

static void add_text(GByteArray *journal, StsRecord record, const char *text) {
  add_with(journal, &record, sizeof record, text, strlen(text));
}

static void add_path(GByteArray *journal, StsNumberRecord record, const char *names) {
  g_autofree char *upward = g_strdelimit(g_strdup(names), "<", '\0');

  record.head.flags |= STS_RECORD_PATH_UPWARD;
  add_with(journal, &record, sizeof record, upward, strlen(names));
}

static void add_marker(GByteArray *journal, StsTime time, char kind, const char *name, double value) {
  StallscopeMarker marker = {value, kind, "Game\0Loop"};
  StsRecord record = head(STS_RECORD_MARKER, time, GAME);

  g_strlcpy(marker.texts + sizeof "Game\0Loop", name, 100);
  add_with(journal, &record, sizeof record, (const char *)&marker, 40);
}

static void add_names(GByteArray *journal) {
  add_text(journal, head(STS_RECORD_TARGET, 0, GAME), "");
  ADD(journal, StsThreadRecord, head(STS_RECORD_THREAD, 0, STRANGER), GAME, GAME, "Game");
  ADD(journal, StsThreadRecord, head(STS_RECORD_THREAD, 0, STRANGER), WORKER, GAME, "Worker");
  ADD(journal, StsThreadRecord, head(STS_RECORD_THREAD, 0, STRANGER), RIVAL, RIVAL, "Rival");
}

static GByteArray *begin_journal(void) {
  StsJournalHeader header = {STS_JOURNAL_MAGIC, STS_JOURNAL_VERSION};
  GByteArray *journal = g_byte_array_append(g_byte_array_new(), (const guint8 *)&header, sizeof header);

  add_names(journal);
  return journal;
}

static StsCapture *load(const GByteArray *journal) {
  const char *path = sts_test_write("journal", journal->data, journal->len);
  g_autoptr(GError) error = NULL;
  StsCapture *capture = sts_load(&(StsLoadOptions){.path = path}, NULL, &error);

  unlink(path);
  g_assert_no_error(error);
  sts_test_check_capture(capture);
  return capture;
}

static GByteArray *tell_story(void) {
  GByteArray *journal = begin_journal();
  StsSchedRecord by_timer = {head(STS_RECORD_WAKING, 700, RIVAL), WORKER};

  add_switch(journal, 100, STRANGER, 'S', GAME);
  add_marker(journal, 110, STALLSCOPE_BEGIN, "Frame", 0);
  add_marker(journal, 115, STALLSCOPE_COUNTER, "Enemies", 7);
  add_path(journal, (StsNumberRecord){head(STS_RECORD_CALL_ENTER, 120, GAME), 17}, "a b.pak<assets<");
  ADD(journal, StsDiskRecord, head(STS_RECORD_DISK_ISSUE, 125, GAME), 64, 8, 259, 0, 0, "nvme0n1");
  ADD(journal, StsDiskRecord, head(STS_RECORD_DISK_DONE, 135, GAME), 64, 8, 259, 0, 0, "nvme0n1");
  ADD(journal, StsNumberRecord, head(STS_RECORD_CALL_EXIT, 140, GAME), 4096);
  ADD(journal, StsGpuRecord, head(STS_RECORD_GPU_QUEUE, 150, GAME), 5, 1);
  add_path(journal, (StsNumberRecord){head(STS_RECORD_FAULT, 180, GAME), 145}, "level.map<");
  ADD(journal, StsSchedRecord, head(STS_RECORD_SWITCH, 200, GAME), WORKER, 120, 120, .futex = 0x7f00,
      .state = 'S');
  ADD(journal, StsGpuRecord, head(STS_RECORD_GPU_RUN, 210, WORKER), 5, 1, "gfx", "0000:03:00.0");
  add_text(journal, head(STS_RECORD_TRACE_MARKER, 220, WORKER), "I|100|Hit\n");
  ADD(journal, StsSchedRecord, head(STS_RECORD_WAKING, 300, WORKER), GAME, 0, 120);
  ADD(journal, StsGpuRecord, head(STS_RECORD_GPU_DONE, 310, WORKER), 5, 1);
  add_switch(journal, 400, WORKER, 'S', GAME);
  add_marker(journal, 450, STALLSCOPE_END, "", 0);
  add_switch(journal, 500, GAME, 'R', RIVAL);
  by_timer.head.flags = STS_RECORD_IN_INTERRUPT;
  add_with(journal, &by_timer, sizeof by_timer, "", 0);
  add_switch(journal, 800, RIVAL, 'S', STRANGER);
  add_switch(journal, 900, STRANGER, 'S', 0);
  add_switch(journal, 950, 0, 'R', WORKER);
  add_text(journal, head(STS_RECORD_END, 1000, STRANGER), "");
  return journal;
}

static void check_story(StsCapture *capture) {
  const StsRuns *game = &sts_test_thread(capture, "Game")->runs;
  StsCoreSums core = sts_core_cursor_sum_before(&(StsCoreCursor){sts_capture_core(capture, 0)}, 1000);

  g_assert_cmpuint(capture->warnings->len, ==, 0);
  g_assert_cmpint(sts_capture_process(capture, capture->target)->pid, ==, GAME);
  g_assert_cmpstr(
      sts_test_list(capture, STS_ITEMS_STALLS, "thread start_ns duration_ns category"), ==,
      "Game 200 200 synchronization|Worker 400 550 sleep|Game 500 500 preemption|Rival 800 200 unknown");
  g_assert_cmpuint(game->readier[0], ==, sts_test_thread(capture, "Worker")->channel.index);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "lock"), ==, "100:0x7f00|null|null|null");
  g_assert_cmpint(core.busy, ==, 750);
  g_assert_cmpint(core.idle, ==, 50);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "call start_ns duration_ns bytes path"),
                  ==, "pread64 120 20 4096 /assets/a b.pak|page fault 145 35 null /level.map");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_DISK_REQUESTS, "device bytes path"), ==,
                  "nvme0n1 4096 /assets/a b.pak");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_GPU_PACKETS, "engine pid start_ns duration_ns"), ==,
                  "gfx 100 210 100");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "tid name duration_ns"), ==,
                  "100 Frame 340|101 Hit 0");
  g_assert_cmpstr(sts_capture_track(capture, 1)->channel.name, ==, "Game · Loop · Enemies");
}

static void test_story(void) {
  g_autoptr(GByteArray) journal = tell_story();
  g_autoptr(StsCapture) capture = load(journal);

  check_story(capture);
}

static void add_async(GByteArray *journal, StsAsyncRecord record, const char *path) {
  add_with(journal, &record, sizeof record, path, strlen(path));
}

static void add_begin(GByteArray *journal, StsTime time, gint32 tid, guint64 key, StsAsyncKind kind,
                      const char *path) {
  add_async(journal, (StsAsyncRecord){head(STS_RECORD_ASYNC_BEGIN, time, tid), key, .kind = kind}, path);
}

static void add_end(GByteArray *journal, StsTime time, guint64 key, StsAsyncOutcome outcome, gint64 result,
                    const char *path) {
  add_async(journal,
            (StsAsyncRecord){head(STS_RECORD_ASYNC_END, time, STRANGER), key, result, .outcome = outcome},
            path);
}

/* Three operations have no end: one says so, one's key comes again, and one's process dies. */
static GByteArray *tell_of_async(void) {
  GByteArray *journal = begin_journal();
  StsSchedRecord death = {head(STS_RECORD_SWITCH, 620, RIVAL), 0, .state = 'X'};

  add_switch(journal, 100, 0, 'R', GAME);
  add_end(journal, 105, 9, STS_ASYNC_DONE, 1, "/older");
  add_begin(journal, 110, GAME, 1, STS_ASYNC_URING_READ, "/slow");
  add_begin(journal, 120, GAME, 2, STS_ASYNC_URING_WRITE, "");
  add_end(journal, 130, 2, STS_ASYNC_DONE, 20, "/registered");
  add_end(journal, 200, 1, STS_ASYNC_DONE, -5, "");
  add_begin(journal, 210, GAME, 3, STS_ASYNC_AIO_SYNC, "/refused");
  add_end(journal, 220, 3, STS_ASYNC_WITHDRAWN, 0, "");
  add_begin(journal, 230, GAME, 4, STS_ASYNC_URING_WRITE, "/unseen");
  add_end(journal, 230, 4, STS_ASYNC_UNSEEN, 0, "");
  add_begin(journal, 300, GAME, 5, STS_ASYNC_AIO_READ, "/again");
  add_begin(journal, 400, GAME, 5, STS_ASYNC_AIO_READ, "/open");
  add_switch(journal, 600, GAME, 'S', RIVAL);
  add_begin(journal, 610, RIVAL, 6, STS_ASYNC_AIO_WRITE, "/orphan");
  death.head.flags = STS_RECORD_PROCESS_ENDS;
  add_with(journal, &death, sizeof death, "", 0);
  add_text(journal, head(STS_RECORD_END, 1000, STRANGER), "");
  return journal;
}

static void test_async(void) {
  g_autoptr(GByteArray) journal = tell_of_async();
  g_autoptr(StsCapture) capture = load(journal);

  g_assert_cmpstr(
      sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "call start_ns duration_ns bytes path open"), ==,
      "io_uring read 110 90 null /slow false|io_uring write 120 10 20 /registered false|"
      "aio read 400 600 null /open true");
  g_assert_true(sts_test_has_warning(capture, "3 file operations have no recorded exit"));
}

/* A futex wait, a sleep, a write of another file, and only then the wait for the read. */
static void test_waits_beside_async(void) {
  g_autoptr(GByteArray) journal = begin_journal();
  static const char states[] = "SSDS";

  add_switch(journal, 10, 0, 'R', GAME);
  add_begin(journal, 20, GAME, 1, STS_ASYNC_AIO_READ, "/read");
  for (int i = 0; states[i]; i++) {
    StsTime time = 100 + 100 * i;
    StsSchedRecord waking = {head(STS_RECORD_WAKING, time + 40, WORKER), GAME};

    if (states[i] == 'D')
      add_path(journal, (StsNumberRecord){head(STS_RECORD_CALL_ENTER, time - 5, GAME), 1}, "written<");
    ADD(journal, StsSchedRecord, head(STS_RECORD_SWITCH, time, GAME), WORKER, 120, 120,
        .futex = i == 0 ? 0x7f00 : 0, .state = states[i]);
    waking.head.flags = i == 0 ? 0 : STS_RECORD_IN_INTERRUPT;
    add_with(journal, &waking, sizeof waking, "", 0);
    add_switch(journal, time + 50, WORKER, 'R', GAME);
    if (states[i] == 'D')
      ADD(journal, StsNumberRecord, head(STS_RECORD_CALL_EXIT, time + 55, GAME), 1);
  }
  add_end(journal, 460, 1, STS_ASYNC_DONE, 1, "");
  add_text(journal, head(STS_RECORD_END, 1000, STRANGER), "");
  g_autoptr(StsCapture) capture = load(journal);
  const StsThread *game = sts_test_thread(capture, "Game");
  const StsCategory categories[] = {STS_CATEGORY_SYNCHRONIZATION, STS_CATEGORY_SLEEP, STS_CATEGORY_IO,
                                    STS_CATEGORY_IO};
  const char *const paths[] = {NULL, NULL, "/written", "/read"};

  for (guint32 row = 0; row < G_N_ELEMENTS(paths); row++) {
    StsElement operation =
        sts_element_file_operation(capture, (StsElement){STS_ELEMENT_STALL, game->channel.index, row});
    g_assert_cmpint(game->runs.category[row], ==, categories[row]);
    g_assert_cmpstr(operation.kind == STS_ELEMENT_FILE_OPERATION
                        ? sts_capture_string(capture, game->file_operations.name[operation.row])
                        : NULL,
                    ==, paths[row]);
  }
}

static void test_loss_is_unknown_time(void) {
  g_autoptr(GByteArray) journal = begin_journal();

  add_switch(journal, 100, 0, 'R', GAME);
  add_switch(journal, 200, GAME, 'S', 0);
  ADD(journal, StsNumberRecord, head(STS_RECORD_LOST, 900, 0), 12);
  add_switch(journal, 900, 0, 'R', GAME);
  add_text(journal, head(STS_RECORD_END, 1000, STRANGER), "");
  g_autoptr(StsCapture) capture = load(journal);
  g_assert_true(sts_test_has_warning(capture, "12 events were lost"));
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "name execution_ns stalled_ns"), ==,
                  "Game 200 0");
}

static void test_cut_anywhere(void) {
  g_autoptr(GByteArray) journal = tell_story();

  for (guint length = journal->len - 1; length > 300; length -= 13) {
    g_byte_array_set_size(journal, length);
    g_autoptr(StsCapture) capture = load(journal);
    g_assert_true(sts_test_has_warning(capture, "cut short"));
  }
}

static void test_newer_version(void) {
  g_autoptr(GByteArray) journal = tell_story();
  g_autoptr(GError) error = NULL;

  journal->data[offsetof(StsJournalHeader, version)] = 9;
  g_assert_null(sts_test_try_load(journal->data, journal->len, &error));
  g_assert_nonnull(strstr(error->message, "version 9"));
}

/* Code with no file behind it is unwound by its frame pointers, and its frames are named for their module. */
enum { CODE = 0x400000, STACK = 0x7000000 };

static void add_code(GByteArray *journal, StsTime time, gint32 pid) {
  StsMappingRecord mapping = {head(STS_RECORD_MAPPING, time, pid), CODE, 0x1000};

  add_with(journal, &mapping, sizeof mapping, "/gone/game", strlen("/gone/game"));
}

static void add_sample(GByteArray *journal, StsTime time, gint32 tid) {
  ADD(journal, StsSchedRecord, head(STS_RECORD_SAMPLE, time, tid), .ip = CODE + 0x10, .sp = STACK + 8,
      .bp = STACK + 16, .n_lines = 2);
}

static void add_inner_line(GByteArray *journal, StsTime time, gint32 tid, guint64 caller) {
  ADD(journal, StsLineRecord, head(STS_RECORD_LINE, time, tid), STACK,
      {[2] = STACK + 128, CODE + caller + 1});
}

static void add_outer_line(GByteArray *journal, StsTime time, gint32 tid) {
  ADD(journal, StsLineRecord, head(STS_RECORD_LINE, time, tid), STACK + 128, {0, CODE + 0x91});
}

static char *describe_samples(const StsCapture *capture) {
  GString *text = g_string_new(NULL);

  for (guint32 row = 0; row < capture->samples.table.n_rows; row++) {
    g_string_append(text, row > 0 ? "|" : "");
    for (StsStackId id = capture->samples.stack[row]; id != STS_NO_STACK; id = capture->stacks.parent[id])
      g_string_append_printf(text, " %s",
                             sts_capture_string(capture, sts_stacks_top(&capture->stacks, id)->function));
  }
  return g_string_free(text, FALSE);
}

static GByteArray *tell_of_stacks(void) {
  GByteArray *journal = begin_journal();

  add_code(journal, 0, GAME);
  add_inner_line(journal, 100, GAME, 0x20);
  add_outer_line(journal, 100, GAME);
  add_sample(journal, 100, GAME);
  add_inner_line(journal, 200, GAME, 0x30);
  add_sample(journal, 200, GAME);
  add_sample(journal, 300, WORKER);
  return journal;
}

static void check_stacks(const StsCapture *capture) {
  g_autofree char *samples = describe_samples(capture);

  g_assert_cmpstr(samples, ==, " game+0x10 game+0x20 game+0x90| game+0x10 game+0x30 game+0x90| game+0x10");
  g_assert_true(sts_test_has_warning(capture, "raw stack memory"));
  g_assert_true(sts_test_has_warning(capture, "/gone/game, was changed, deleted"));
}

/* A stall of 50 ns at one place, with the stack of @caller unless that is 0. It can come late. */
static void add_storm_stall(GByteArray *journal, StsTime time, guint64 caller, guint8 flags,
                            gboolean is_late) {
  StsSchedRecord stack = {head(STS_RECORD_SWITCH, time, GAME),
                          .ip = CODE + 0x10,
                          .sp = STACK + 8,
                          .bp = STACK + 16,
                          .n_lines = 2,
                          .state = 'S',
                          .stack_flags = flags};
  StsSchedRecord thinned = stack;

  thinned.stack_flags = STS_STACK_THINNED;
  if (caller == 0 || is_late)
    add_with(journal, &thinned, sizeof thinned, "", 0);
  if (is_late) {
    add_switch(journal, time + 50, 0, 'R', GAME);
    stack.head = head(STS_RECORD_LATE_STACK, time + 49, GAME);
  }
  if (caller != 0) {
    add_inner_line(journal, time, GAME, caller);
    add_with(journal, &stack, sizeof stack, "", 0);
  }
  if (!is_late)
    add_switch(journal, time + 50, 0, 'R', GAME);
}

/* Two of the three stalls at one stack have borrowed it, and one of the two at another. */
static void check_estimates(StsCapture *capture) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  const StsField *by_stack = sts_fields_find_dimension(STS_ITEMS_STALLS, "stack");
  g_autoptr(StsSummary) summary = sts_summary_new(selection, STS_ITEMS_STALLS, &by_stack, 1, NULL, NULL);
  g_autoptr(StsCallTree) tree = sts_call_tree_new(selection, (StsTreeOptions){STS_TREE_STALLS}, NULL, NULL);

  g_assert_cmpint(sts_summary_get_estimated(summary, 1), ==, 100);
  g_assert_cmpint(sts_summary_get_estimated(summary, 2), ==, 50);
  g_assert_cmpint(sts_summary_get_estimated(summary, 3), ==, 0);
  g_assert_cmpint(sts_call_tree_node(tree, 0)->estimated, ==, 150);
}

/* One that is taken for its length says nothing of the short ones, and is not lent. */
static void test_thinned_stacks_are_borrowed(void) {
  g_autoptr(GByteArray) journal = begin_journal();
  const char *callers[] = {"game+0x20", "game+0x20", "game+0x30", "game+0x30",
                           "game+0x40", "game+0x50", "game+0x30"};

  add_code(journal, 0, GAME);
  add_outer_line(journal, 0, GAME);
  add_switch(journal, 10, 0, 'R', GAME);
  add_storm_stall(journal, 100, 0x20, STS_STACK_FIRST, FALSE);
  add_storm_stall(journal, 200, 0, 0, FALSE);
  add_storm_stall(journal, 300, 0x30, STS_STACK_DRAWN, TRUE);
  add_storm_stall(journal, 400, 0, 0, FALSE);
  add_storm_stall(journal, 500, 0x40, 0, TRUE);
  add_storm_stall(journal, 600, 0x50, STS_STACK_FIRST, FALSE);
  add_storm_stall(journal, 700, 0, 0, FALSE);
  g_autoptr(StsCapture) capture = load(journal);
  const StsRuns *runs = &sts_test_thread(capture, "Game")->runs;

  for (guint row = 0; row < G_N_ELEMENTS(callers); row++) {
    const StsFrame *caller = sts_stacks_top(&capture->stacks, capture->stacks.parent[runs->stack[row]]);
    g_assert_cmpstr(sts_capture_string(capture, caller->function), ==, callers[row]);
  }
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "stack_borrowed"), ==,
                  "false|true|false|true|false|false|true");
  g_assert_true(sts_test_has_warning(capture, "3 stalls (43% of the stalled time)"));
  check_estimates(capture);
}

static void test_deep_stacks_go_on_in_pages(void) {
  enum { FAR = STACK + (1 << 20) };
  g_autoptr(GByteArray) journal = begin_journal();

  add_code(journal, 0, GAME);
  ADD(journal, StsLineRecord, head(STS_RECORD_LINE, 100, GAME), STACK, {[2] = FAR, CODE + 0x21});
  ADD(journal, StsPageRecord, head(STS_RECORD_PAGE, 100, GAME), FAR, {0, CODE + 0x91});
  const guint8 flags[] = {STS_STACK_DEEP, STS_STACK_DEEP | STS_STACK_OLD_PAGES, 0};
  for (guint i = 0; i < G_N_ELEMENTS(flags); i++)
    ADD(journal, StsSchedRecord, head(STS_RECORD_SAMPLE, 100 + i, GAME), .ip = CODE + 0x10, .sp = STACK + 8,
        .bp = STACK + 16, .n_lines = 1, .stack_flags = flags[i]);
  g_autoptr(StsCapture) capture = load(journal);
  g_autofree char *samples = describe_samples(capture);

  g_assert_cmpstr(samples, ==,
                  " game+0x10 game+0x20 game+0x90| game+0x10 game+0x20 game+0x90| game+0x10 game+0x20");
  g_assert_true(sts_test_has_warning(capture, "1 deep stack has"));
}

static void test_unchanged_lines_are_remembered(void) {
  g_autoptr(GByteArray) journal = tell_of_stacks();
  g_autoptr(StsCapture) capture = load(journal);

  check_stacks(capture);
}

static void test_version_1(void) {
  g_autoptr(StsCapture) story = sts_test_load("tests/journal/version-1-story.journal");
  g_autoptr(StsCapture) stacks = sts_test_load("tests/journal/version-1-stacks.journal");

  check_story(story);
  check_stacks(stacks);
}

static void test_arm64(void) {
  const char *const folders[] = {sts_test_path("tests/journal"), NULL};
  const char *const files[] = {"tests/journal/arm64.journal", "tests/journal/arm64.stallscope.xz"};

  for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autoptr(StsCapture) capture =
        sts_load(&(StsLoadOptions){.path = sts_test_path(files[i]), .symbol_dirs = folders}, NULL, NULL);
    const StsThread *thread = sts_test_thread(capture, "arm64-subject");
    g_autoptr(GString) names = g_string_new(NULL);
    guint32 nap = 0;

    while (sts_range_length(sts_thread_stall(thread, nap)) < STS_SECOND * 9 / 10)
      g_assert_cmpuint(++nap, <, thread->runs.table.n_rows);
    for (StsStackId id = thread->runs.stack[nap]; id != STS_NO_STACK; id = capture->stacks.parent[id])
      g_string_append_printf(names, "%s ",
                             sts_capture_string(capture, sts_stacks_top(&capture->stacks, id)->function));
    g_assert_cmpstr(names->str, ==, "call nap save _start ");
    g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "direction path bytes"), ==,
                    "write /tmp/saved 7");
    g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "name open"), ==, "save false");
  }
}

static void test_unknown_machine(void) {
  g_autoptr(GByteArray) journal = tell_story();
  g_autoptr(GError) error = NULL;

  journal->data[offsetof(StsJournalHeader, machine)] = STS_N_JOURNAL_MACHINES;
  g_assert_null(sts_test_try_load(journal->data, journal->len, &error));
  g_assert_nonnull(strstr(error->message, "kind of machine"));
}

/* Complete stacks also show a thread's last steps, which are not where it started. */
static void test_start_is_not_the_way_out(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text("game 7/7 [000] 1.000001: 1 cpu-clock:\n"
                                                     "\t10 main (/bin/game)\n"
                                                     "\t20 __libc_start_main (/lib/libc.so.6)\n\n"
                                                     "game 7/7 [000] 1.000002: 1 cpu-clock:\n"
                                                     "\t30 exit (/lib/libc.so.6)\n"
                                                     "\t24 __libc_start_main (/lib/libc.so.6)\n\n");

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "start_function"), ==, "main");
}

static void test_mangled(void) {
  g_autoptr(GBytes) story = g_byte_array_free_to_bytes(tell_story());
  g_autoptr(GBytes) stacks = g_byte_array_free_to_bytes(tell_of_stacks());
  g_autoptr(GBytes) async = g_byte_array_free_to_bytes(tell_of_async());

  sts_test_mangle(async, 3, g_test_thorough() ? 10000 : 200);
  sts_test_mangle(story, 1, g_test_thorough() ? 20000 : 400);
  sts_test_mangle(stacks, 2, g_test_thorough() ? 10000 : 200);
}

static void add_batch(StsJournalFile *file, GByteArray *records, StsTime time) {
  g_assert_true(sts_journal_file_add(file, records, time, NULL));
  g_byte_array_set_size(records, 0);
}

/* The thread's name, mapping and stack all come from before the part that is kept, and the mapping from a
 * parent that has ended since. */
static void test_flight_recorder_remembers(void) {
  const char *output = sts_test_write("flight.stallscope", "old", -1);
  g_autoptr(StsJournalFile) file = sts_journal_file_new(output, 1000, NULL);
  g_autoptr(GByteArray) records = g_byte_array_new();
  StsSchedRecord death = {head(STS_RECORD_SWITCH, 150, RIVAL), GAME, .state = 'X'};

  add_names(records);
  add_code(records, 0, RIVAL);
  ADD(records, StsThreadRecord, head(STS_RECORD_FORK, 100, RIVAL), GAME, GAME, "Rival");
  death.head.flags = STS_RECORD_PROCESS_ENDS;
  add_with(records, &death, sizeof death, "", 0);
  add_inner_line(records, 200, GAME, 0x20);
  add_outer_line(records, 200, GAME);
  add_batch(file, records, 200);
  for (StsTime time = 1000; time <= 5000; time += 1000) {
    add_sample(records, time, GAME);
    add_batch(file, records, time);
  }
  g_assert_true(sts_journal_file_finish(file, NULL));

  g_autoptr(StsCapture) capture = sts_load(&(StsLoadOptions){sts_journal_file_get_path(file)}, NULL, NULL);
  g_autofree char *samples = describe_samples(capture);
  g_assert_cmpint(capture->range.start, ==, 4000);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "tid name"), ==, "100 Game");
  g_assert_cmpstr(samples, ==, " game+0x10 game+0x20 game+0x90| game+0x10 game+0x20 game+0x90");
}

/* Random bytes do not compress, so 8 MB of them go through the file. */
static void test_flight_recorder_is_on_disk(void) {
  const char *output = sts_test_write("long-flight.stallscope", "old", -1);
  g_autoptr(StsJournalFile) file = sts_journal_file_new(output, 10, NULL);
  g_autoptr(GByteArray) records = g_byte_array_new();
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  guint32 noise[2000];
  struct stat status;

  add_names(records);
  for (StsTime time = 1; time <= 1000; time++) {
    StsRecord ready = head(STS_RECORD_READY, time, STRANGER);
    for (gsize i = 0; i < G_N_ELEMENTS(noise); i++)
      noise[i] = g_rand_int(random);
    add_with(records, &ready, sizeof ready, (const char *)noise, sizeof noise);
    add_sample(records, time, GAME);
    add_batch(file, records, time);
  }
  g_autoptr(StsCapture) capture = sts_load(&(StsLoadOptions){sts_journal_file_get_path(file)}, NULL, NULL);
  g_assert_cmpint(capture->range.start, <=, 990);
  g_assert_cmpint(capture->range.end, ==, 1000);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "name"), ==, "Game");
  g_assert_cmpint(stat(sts_journal_file_get_path(file), &status), ==, 0);
  g_assert_cmpint(status.st_size, <, 2 << 20);
}

static void test_sample_after_missing_switch(void) {
  g_autoptr(GByteArray) journal = begin_journal();

  add_switch(journal, 100, STRANGER, 'S', GAME);
  add_switch(journal, 100100, GAME, 'R', RIVAL);
  ADD(journal, StsSchedRecord, head(STS_RECORD_SAMPLE, 1000000, GAME));
  add_switch(journal, 9000000, GAME, 'S', RIVAL);
  add_text(journal, head(STS_RECORD_END, 9000000, GAME), "");
  g_autoptr(StsCapture) capture = load(journal);
  StsTimeSums sums = sts_thread_sum(sts_test_thread(capture, "Game"), STS_ALL_TIME);

  g_assert_cmpint(sums.execution, ==, (100 + 8000) * STS_MICROSECOND);
  g_assert_cmpint(sts_time_sums_stalled(&sums), ==, 0);
  g_assert_true(sts_test_has_warning(capture, "missing in 1 place"));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/journal/story", test_story);
  g_test_add_func("/journal/arm64", test_arm64);
  g_test_add_func("/journal/unknown-machine", test_unknown_machine);
  g_test_add_func("/journal/version-1", test_version_1);
  g_test_add_func("/journal/async", test_async);
  g_test_add_func("/journal/waits-beside-async", test_waits_beside_async);
  g_test_add_func("/journal/loss-is-unknown-time", test_loss_is_unknown_time);
  g_test_add_func("/journal/cut-anywhere", test_cut_anywhere);
  g_test_add_func("/journal/newer-version", test_newer_version);
  g_test_add_func("/journal/unchanged-lines-are-remembered", test_unchanged_lines_are_remembered);
  g_test_add_func("/journal/thinned-stacks-are-borrowed", test_thinned_stacks_are_borrowed);
  g_test_add_func("/journal/deep-stacks-go-on-in-pages", test_deep_stacks_go_on_in_pages);
  g_test_add_func("/journal/start-is-not-the-way-out", test_start_is_not_the_way_out);
  g_test_add_func("/journal/mangled", test_mangled);
  g_test_add_func("/journal/flight-recorder-remembers", test_flight_recorder_remembers);
  g_test_add_func("/journal/flight-recorder-is-on-disk", test_flight_recorder_is_on_disk);
  g_test_add_func("/journal/sample-after-missing-switch", test_sample_after_missing_switch);
  return g_test_run();
}
