/* Recordings of Python and Go, held against what they say of their own stacks. STS_TEST_PYTHONS lists other
 * interpreters to try, and STS_TEST_GOS the go commands, separated by colons. */
#include "machine.h"
#include "sts-program.h"
#include "sts-scripts.h"
#include "sts-waits.h"

#define PYTHON_SUBJECT "tests/record/python-subject.py"

static const StsThread *program_thread(const StsCapture *capture, const char *name) {
  g_autofree guint8 *program = sts_program_mark_threads(capture, capture->target);

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (program[id] && g_str_equal(sts_capture_thread(capture, id)->channel.name, name))
      return sts_capture_thread(capture, id);
  g_error("The program has no thread “%s”", name);
}

/* The row of its longest stall. */
static guint32 find_block(const StsThread *thread) {
  guint32 longest = 0;

  for (guint32 row = 0; row < thread->runs.table.n_rows; row++)
    if (sts_thread_has_stall(thread, row) && thread->runs.state[row] != STS_STATE_RUNNABLE &&
        sts_range_length(sts_thread_stall(thread, row)) > sts_range_length(sts_thread_stall(thread, longest)))
      longest = row;
  return longest;
}

static char *dump_thread(const StsCapture *capture, const char *name) {
  const StsThread *thread = program_thread(capture, name);
  GString *dump = g_string_new(name);

  for (StsStackId node = thread->runs.stack[find_block(thread)]; node != STS_NO_STACK;
       node = capture->stacks.parent[node]) {
    const StsFrame *frame = sts_stacks_top(&capture->stacks, node);
    if (sts_frame_is_of_script(frame))
      g_string_append_printf(dump, "\t%s@%s:%u", sts_capture_string(capture, frame->function),
                             sts_capture_string(capture, frame->file), frame->line);
  }
  return g_string_free(dump, FALSE);
}

static void check_block(const StsCapture *capture, const char *name, StsWaitKind kind, const char *function) {
  const StsThread *thread = program_thread(capture, name);
  guint32 row = find_block(thread);

  g_assert_cmpint(sts_runs_get_wait(capture, &thread->runs, row).kind, ==, kind);
  g_assert_cmpstr(
      sts_capture_string(capture, sts_stacks_find_own_function(&capture->stacks, thread->runs.stack[row])),
      ==, function);
}

/* The interpreter calls a generator anew, and a plain function within the same native frame. */
static void check_weaving(const StsCapture *capture) {
  const StsStacks *stacks = &capture->stacks;
  const StsThread *thread = program_thread(capture, "generator");
  g_autoptr(GString) order = g_string_new(NULL);

  for (StsStackId node = thread->runs.stack[find_block(thread)]; node != STS_NO_STACK;
       node = stacks->parent[node])
    if (sts_frame_is_of_script(sts_stacks_top(stacks, node)))
      g_string_append_printf(order, "%s ",
                             sts_capture_string(capture, sts_stacks_top(stacks, node)->function));
    else if (!g_str_has_suffix(order->str, "| "))
      g_string_append(order, "| ");
  g_assert_true(
      g_str_has_prefix(order->str, "| Condition.wait Queue.get größen.<locals>.<lambda> | größen "));
  g_assert_true(
      g_str_has_suffix(order->str, " iterate | Thread.run Thread._bootstrap_inner Thread._bootstrap | ") ||
      g_str_has_suffix(order->str, " iterate Thread.run Thread._bootstrap_inner Thread._bootstrap | "));
}

static void check_blocked(StsCapture *capture) {
  g_autofree char *text = NULL;

  sts_test_check_capture(capture);
  g_assert_true(g_file_get_contents(home_path("dump"), &text, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
  g_assert_cmpuint(g_strv_length(lines), ==, 8);
  for (char **line = lines; *line; line++) {
    g_autofree char *name = g_strndup(*line, strcspn(*line, "\t")), *ours = dump_thread(capture, name);
    g_assert_cmpstr(ours, ==, *line);
  }
  check_weaving(capture);
  check_block(capture, "a name of more than 15 bytes", STS_WAIT_LOCK, "take_bare");
  check_block(capture, "日本語", STS_WAIT_LOCK, "take_with");
  check_block(capture, "generator", STS_WAIT_CONDITION, "größen.<locals>.<lambda>");
  check_block(capture, "constructor", STS_WAIT_CONDITION, "Waiter.__init__");
  check_block(capture, "loop", STS_WAIT_TIMER, "block_loop");
  check_block(capture, "ThreadPoolExecutor-0_0", STS_WAIT_CONDITION, "_worker");
  const StsThread *pool = program_thread(capture, "ThreadPoolExecutor-0_0");
  g_assert_cmpint(pool->kind, ==, STS_KIND_THREAD_POOL);
  g_assert_true(sts_runs_have_wait_flag(&pool->runs, find_block(pool), STS_WAIT_SERVES));

  const StsEdges *edges = &program_thread(capture, "日本語")->edges;
  g_assert_cmpuint(edges->table.n_rows, >, 0);
  g_assert_cmpint(sts_capture_thread(capture, edges->holder[edges->table.n_rows - 1])->kind, ==,
                  STS_KIND_MAIN);
}

static gboolean can_try(const char *python) {
  if (!g_file_test(python, G_FILE_TEST_IS_EXECUTABLE))
    g_test_skip_printf("There is no %s", python);
  return g_file_test(python, G_FILE_TEST_IS_EXECUTABLE) && machine_can_record();
}

static StsCapture *record_subject(const char *python, const char *job) {
  g_autofree char *arguments =
      g_strdup_printf("-- '%s' '%s' %s dump", python, sts_test_path(PYTHON_SUBJECT), job);

  return record(arguments, NULL);
}

static void test_launched(gconstpointer python) {
  g_autoptr(StsCapture) capture = can_try(python) ? record_subject(python, "block") : NULL;

  if (capture)
    check_blocked(capture);
}

static void test_attached(gconstpointer python) {
  if (!can_try(python))
    return;
  g_autoptr(GSubprocess) subject =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, python,
                       sts_test_path(PYTHON_SUBJECT), "block", home_path("dump"), NULL);
  wait_for_line(subject);
  g_autoptr(StsCapture) capture = record_running(subject);

  if (capture)
    check_blocked(capture);
}

/* Returns how many different functions the thread has slept in. */
static guint check_reused_code(const StsCapture *capture, const StsThread *thread) {
  guint32 last_line = 0, n_functions = 0;

  for (guint32 row = 0; thread->runs.stack && row < thread->runs.table.n_rows; row++) {
    const StsFrame *frame =
        sts_stacks_top(&capture->stacks, sts_stacks_skip_system(&capture->stacks, thread->runs.stack[row]));
    const char *function = sts_capture_string(capture, frame->function);

    if (thread->runs.state[row] == STS_STATE_RUNNABLE || !g_str_has_prefix(function, "at_"))
      continue;
    g_assert_cmpuint(g_ascii_strtoull(function + strlen("at_"), NULL, 10), ==, frame->line);
    g_assert_cmpuint(frame->line, >=, last_line);
    n_functions += frame->line > last_line;
    last_line = frame->line;
  }
  return n_functions;
}

static void test_reused_code(gconstpointer python) {
  g_autoptr(StsCapture) capture = can_try(python) ? record_subject(python, "fork") : NULL;
  g_autofree guint8 *program = capture ? sts_program_mark_threads(capture, capture->target) : NULL;
  guint n_functions = 0;

  if (!capture)
    return;
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    n_functions += program[id] ? check_reused_code(capture, sts_capture_thread(capture, id)) : 0;
  g_assert_cmpuint(n_functions, ==, 2 * 40);
}

/* The innermost frames are kept, and nothing from beyond the gap. */
static void test_deep(gconstpointer python) {
  g_autoptr(StsCapture) capture = can_try(python) ? record_subject(python, "deep") : NULL;
  guint n_deep = 0;

  for (StsThreadId id = 0; capture && id < capture->threads->len; id++) {
    const StsRuns *runs = &sts_capture_thread(capture, id)->runs;
    for (guint32 row = 0; runs->stack && row < runs->table.n_rows; row++)
      n_deep += sts_runs_get_wait(capture, runs, row).kind == STS_WAIT_TIMER &&
                stack_has(capture, runs->stack[row], "descend") &&
                !stack_has(capture, runs->stack[row], "Py_RunMain");
  }
  g_assert_true(!capture || (n_deep == 1 && sts_test_has_warning(capture, "too deep")));
}

static void test_gil(gconstpointer python) {
  g_autoptr(StsCapture) capture = can_try(python) ? record_subject(python, "hog") : NULL;
  guint n_read = 0;

  if (!capture)
    return;
  const StsThread *hog = program_thread(capture, "hog");
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    for (guint32 i = 0; thread->tid == hog->pid && i < thread->edges.table.n_rows; i++)
      n_read +=
          thread->edges.holder[i] == hog->channel.index && !STS_SPARSE_GET(&thread->edges, is_inferred, i);
  }
  g_assert_cmpuint(n_read, >=, 10);
  StsStackId sampled = capture->samples.stack[hog->samples.row[hog->samples.table.n_rows / 2]];
  g_assert_cmpstr(sts_capture_string(capture, sts_stacks_find_own_function(&capture->stacks, sampled)), ==,
                  "hog.<locals>.crunch");
}

static void dump_go_stack(const StsCapture *capture, StsStackId stack, GString *dump) {
  for (; stack != STS_NO_STACK; stack = capture->stacks.parent[stack]) {
    const StsFrame *frame = sts_stacks_top(&capture->stacks, stack);
    const char *function = sts_capture_string(capture, frame->function);
    if (g_str_has_prefix(function, "main.") && !g_str_has_prefix(function, "main._"))
      g_string_append_printf(dump, "%s@%s:%u\t", function, sts_capture_string(capture, frame->file),
                             frame->line);
  }
  g_string_append_c(dump, '\n');
}

static void test_go(gconstpointer go) {
  const char *build[] = {go, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", home_path("subject"), NULL};
  g_autoptr(GString) ours = g_string_new("\n");
  const char *output;
  int status;

  if (!can_try(go))
    return;
  g_assert_true(g_spawn_sync(sts_test_path("tests/record/go-subject"), (char **)build, NULL, 0, NULL, NULL,
                             NULL, NULL, &status, NULL));
  g_assert_cmpint(status, ==, 0);
  g_autoptr(GSubprocess) recorder = recorder_start("-o out.stallscope -- ./subject", 0);
  recorder_finish(recorder, 0, &output);
  g_autoptr(StsCapture) capture = open_at_home("out.stallscope");
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsRuns *runs = &sts_capture_thread(capture, id)->runs;
    for (guint32 row = 0; runs->stack && row < runs->table.n_rows; row++)
      if (sts_runs_get_wait(capture, runs, row).kind == STS_WAIT_TIMER)
        dump_go_stack(capture, runs->stack[row], ours);
  }
  g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
  g_assert_cmpuint(g_strv_length(lines), ==, 3 + 1);
  for (guint i = 0; i < 3; i++) {
    g_autofree char *line = g_strconcat("\n", lines[i], "\n", NULL);
    assert_contains(ours->str, line);
  }
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    GTestDataFunc run;
  } tests[] = {{"launched", test_launched},
               {"attached", test_attached},
               {"reused-code", test_reused_code},
               {"deep", test_deep},
               {"gil", test_gil}};
  const char *others = g_getenv("STS_TEST_PYTHONS");
  g_auto(GStrv) pythons = g_strsplit(others ? others : "/usr/bin/python3", ":", -1);
  g_auto(GStrv) gos = g_strsplit(g_getenv("STS_TEST_GOS") ? g_getenv("STS_TEST_GOS") : "", ":", -1);

  sts_test_init(&argc, &argv);
  for (guint i = 0; pythons[i]; i++) {
    for (gsize k = 0; k < G_N_ELEMENTS(tests); k++) {
      g_autofree char *path = g_strdup_printf("/recorded-runtimes/python-%u/%s", i, tests[k].name);
      g_test_add_data_func(path, pythons[i], tests[k].run);
    }
  }
  for (guint i = 0; gos[i]; i++) {
    g_autofree char *path = g_strdup_printf("/recorded-runtimes/go-%u", i);
    g_test_add_data_func(path, gos[i], test_go);
  }
  return g_test_run();
}
