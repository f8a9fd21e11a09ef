/* What stalls wait on, in journals that are built here. In each, the game blocks from 200 to 500. */
#include <arpa/inet.h>
#include <link.h>
#include <sys/stat.h>

#include "records.h"
#include "sts-test.h"
#include "sts-waits.h"

enum { SERVER = 200, NOBODY = 0 };

/* Their symbols are looked up in this program. */
struct {
  guint64 words[20];
} journal_table;
guint64 journal_condition[6];

static void add_wait(GByteArray *journal, StsRecordType type, StsTime time, StsWaitRecord wait,
                     const void *rest, gsize length) {
  wait.head = head(type, time, GAME);
  wait.tid = GAME;
  add_with(journal, &wait, sizeof wait, rest, length);
}

static GByteArray *begin(void) {
  StsJournalHeader header = {STS_JOURNAL_MAGIC, STS_JOURNAL_VERSION};
  GByteArray *journal = g_byte_array_append(g_byte_array_new(), (const guint8 *)&header, sizeof header);

  ADD(journal, StsRecord, .type = STS_RECORD_TARGET, .tid = GAME, .pid = GAME);
  ADD(journal, StsThreadRecord, head(STS_RECORD_THREAD, 0, STS_RECORD_STRANGER), GAME, GAME, "Game");
  ADD(journal, StsThreadRecord, head(STS_RECORD_THREAD, 0, STS_RECORD_STRANGER), WORKER, GAME, "Worker");
  ADD(journal, StsThreadRecord, head(STS_RECORD_THREAD, 0, STS_RECORD_STRANGER), SERVER, SERVER, "Server");
  add_switch(journal, 100, 0, 'R', GAME);
  return journal;
}

static void block(GByteArray *journal, StsWaitRecord wait, const void *rest, gsize length) {
  ADD(journal, StsSchedRecord, head(STS_RECORD_SWITCH, 200, GAME), 0, 120, 120, .futex = wait.address,
      .state = 'S');
  add_wait(journal, STS_RECORD_WAIT, 200, wait, rest, length);
}

/* By a timer, if it is by NOBODY. */
static void wake(GByteArray *journal, gint32 waker) {
  StsSchedRecord waking = {head(STS_RECORD_WAKING, 400, waker), GAME};

  waking.head.core = 1;
  add_with(journal, &waking, sizeof waking, "", 0);
  if (waker == NOBODY)
    add_wait(journal, STS_RECORD_WAIT, 400, (StsWaitRecord){.flags = STS_RECORD_WAIT_TIMED_OUT}, "", 0);
  add_switch(journal, 500, 0, 'R', GAME);
}

/* Takes @journal. The wait is that of the game's first stall: its kind, name, flag, and holder. */
static void check(GByteArray *journal, const char *expected) {
  ADD(journal, StsRecord, .type = STS_RECORD_END, .tid = STS_RECORD_STRANGER, .time = 20 * STS_MILLISECOND);
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(journal);
  g_autoptr(StsCapture) capture =
      sts_test_try_load(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
  const StsThread *game = sts_test_thread(capture, "Game");
  StsWait wait = sts_runs_get_wait(capture, &game->runs, 0);
  g_autoptr(GString) text = g_string_new(sts_wait_kinds[wait.kind].name);

  sts_test_check_capture(capture);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
  if (wait.resource != STS_NO_RESOURCE && sts_capture_resource(capture, wait.resource)->name != STS_NO_STRING)
    g_string_append_printf(text, " %s",
                           sts_capture_string(capture, sts_capture_resource(capture, wait.resource)->name));
  if (sts_runs_have_wait_flag(&game->runs, 0, STS_WAIT_ASKS))
    g_string_append(text, ", asks");
  if (game->edges.table.n_rows > 0 && sts_is_thread(game->edges.holder[0]))
    g_string_append_printf(text, ", held by %s",
                           sts_capture_thread(capture, game->edges.holder[0])->channel.name);
  g_assert_cmpstr(text->str, ==, expected);
  sts_test_mangle(bytes, 1, g_test_thorough() ? 1000 : 10);
}

static int add_own_code(struct dl_phdr_info *program, size_t size, void *journal) {
  g_autofree char *path = g_file_read_link("/proc/self/exe", NULL);
  struct stat status;

  g_assert_no_errno(stat(path, &status));
  for (const ElfW(Phdr) *segment = program->dlpi_phdr; segment < program->dlpi_phdr + program->dlpi_phnum;
       segment++) {
    StsFileMappingRecord record = {{head(STS_RECORD_FILE_MAPPING, 100, GAME),
                                    program->dlpi_addr + segment->p_vaddr, segment->p_memsz,
                                    segment->p_offset, status.st_size, status.st_ino},
                                   status.st_mtim.tv_sec * STS_SECOND + status.st_mtim.tv_nsec};
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
      add_with(journal, &record, sizeof record, path, strlen(path));
  }
  return 1;
}

static void check_futex(StsWaitObject object, gconstpointer variable, gsize offset, gint32 owner,
                        const char *expected) {
  GByteArray *journal = begin();

  dl_iterate_phdr(add_own_code, journal);
  block(journal,
        (StsWaitRecord){.address = (guintptr)variable + offset, .other_tid = owner, .object = object}, "", 0);
  wake(journal, WORKER);
  check(journal, expected);
}

static void test_futexes(void) {
  check_futex(STS_OBJECT_MUTEX, &journal_table, 0, WORKER, "lock journal_table, held by Worker");
  check_futex(STS_OBJECT_MUTEX, &journal_table, 0x28, WORKER, "lock journal_table+0x28, held by Worker");
  check_futex(STS_OBJECT_FUTEX, &journal_table, 0x2c, NOBODY, "condition journal_table+0x28");
  check_futex(STS_OBJECT_FUTEX, journal_condition, 40, NOBODY, "condition journal_condition");
  check_futex(STS_OBJECT_FUTEX, journal_condition, 44, NOBODY, "condition journal_condition");
  check_futex(STS_OBJECT_RWLOCK, NULL, 0x1000, WORKER, "lock 0x1000, held by Worker");
  check_futex(STS_OBJECT_THREAD, NULL, 0x1000, WORKER, "thread Worker");
}

static void check_socket(const char *own, const char *peer, guint8 flags, const char *expected) {
  GByteArray *journal = begin();
  StsInetAddresses addresses = {.own_port = 80, .peer_port = 6379};

  g_assert_true(inet_pton(AF_INET6, own, addresses.own) && inet_pton(AF_INET6, peer, addresses.peer));
  block(journal, (StsWaitRecord){.object = STS_OBJECT_INET_SOCKET, .flags = flags}, &addresses,
        sizeof addresses);
  wake(journal, SERVER);
  check(journal, expected);
}

static void test_socket_names(void) {
  enum { CLIENT = STS_RECORD_WAIT_CONNECTED | STS_RECORD_WAIT_ASKS };
  GByteArray *journal = begin();

  check_socket("::ffff:192.0.2.1", "::ffff:192.0.2.7", CLIENT, "socket 192.0.2.7:6379, asks");
  check_socket("::1", "::1", CLIENT, "socket [::1]:6379, asks");
  check_socket("::ffff:127.0.0.2", "::ffff:127.0.0.1", STS_RECORD_WAIT_SERVES, "socket 127.0.0.2:80");
  check_socket("2001:db8::1", "2001:db8::7", STS_RECORD_WAIT_SERVES, "socket 2001:db8::7");
  block(journal, (StsWaitRecord){.object = STS_OBJECT_UNIX_SOCKET}, "\0abstract", 9);
  wake(journal, SERVER);
  check(journal, "socket @abstract");
}

static void test_other_end_turns_up(void) {
  GByteArray *journal = begin();

  block(journal, (StsWaitRecord){.object = STS_OBJECT_PIPE, .flags = STS_RECORD_WAIT_WRITES}, "", 0);
  check(g_byte_array_append(g_byte_array_new(), journal->data, journal->len), "pipe Game → …");
  add_wait(journal, STS_RECORD_WAIT, 300, (StsWaitRecord){.other_tid = SERVER}, "", 0);
  check(journal, "pipe Game → Server, held by Server");
}

static void test_poll_outcome(void) {
  GByteArray *journal = begin();

  block(journal, (StsWaitRecord){.flags = STS_RECORD_WAIT_SERVES}, "", 0);
  wake(journal, SERVER);
  add_wait(journal, STS_RECORD_WAIT_OUTCOME, 510,
           (StsWaitRecord){.other_tid = SERVER, .object = STS_OBJECT_PIPE}, "", 0);
  check(journal, "pipe Server → Game");
}

static void test_request_goes_unanswered(void) {
  StsWaitRecord request = {
      .other_tid = SERVER, .object = STS_OBJECT_UNIX_SOCKET, .flags = STS_RECORD_WAIT_ASKS};
  GByteArray *timed_out = begin(), *interrupted = begin();

  block(timed_out, request, "/run/db", 7);
  wake(timed_out, NOBODY);
  check(timed_out, "socket /run/db, asks, held by Server");
  block(interrupted, request, "/run/db", 7);
  wake(interrupted, WORKER);
  add_wait(interrupted, STS_RECORD_WAIT_OUTCOME, 510, (StsWaitRecord){.flags = STS_RECORD_WAIT_UNANSWERED},
           "", 0);
  check(interrupted, "socket /run/db, asks, held by Server");
}

static void check_sleep_after_refusal(StsTime work, const char *expected) {
  GByteArray *journal = begin();

  add_wait(journal, STS_RECORD_REFUSAL, 150,
           (StsWaitRecord){.key = 1, .other_tid = SERVER, .object = STS_OBJECT_FILE_LOCK}, "/orders.db", 10);
  add_switch(journal, 150 + work, GAME, 'S', 0);
  add_wait(journal, STS_RECORD_WAIT, 150 + work, (StsWaitRecord){.object = STS_OBJECT_TIMER}, "", 0);
  check(journal, expected);
}

static void test_refusal(void) {
  check_sleep_after_refusal(50, "file-lock /orders.db, held by Server");
  check_sleep_after_refusal(15 * STS_MILLISECOND, "timer");
}

static void check_completion(gboolean is_under_way, const char *expected) {
  GByteArray *journal = begin();
  StsAsyncRecord request = {head(STS_RECORD_ASYNC_BEGIN, 150, GAME), .key = 7};

  add_with(journal, &request, sizeof request, "/table.dat", 10);
  if (!is_under_way)
    ADD(journal, StsAsyncRecord, head(STS_RECORD_ASYNC_END, 160, GAME), .key = 7);
  block(journal, (StsWaitRecord){.object = STS_OBJECT_COMPLETION}, "", 0);
  wake(journal, SERVER);
  check(journal, expected);
}

static void test_completion(void) {
  check_completion(TRUE, "disk /table.dat");
  check_completion(FALSE, "unknown");
}

/* The game is sampled at 200, 300 and 400, each time @step bytes further on. Returns the time that it spins.
 */
static StsTime measure_spin(const guint64 states[3], guint64 step) {
  GByteArray *journal = begin();

  for (guint i = 0; i < 3; i++)
    ADD(journal, StsSchedRecord, head(STS_RECORD_SAMPLE, 200 + 100 * i, GAME), .state_hash = states[i],
        .ip = 0x1000 + i * step);
  ADD(journal, StsRecord, .type = STS_RECORD_END, .tid = STS_RECORD_STRANGER, .time = 20 * STS_MILLISECOND);
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(journal);
  g_autoptr(StsCapture) capture =
      sts_test_try_load(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
  const StsEdges *edges = &sts_test_thread(capture, "Game")->edges;

  return edges->table.n_rows > 0 ? edges->end[0] - edges->start[0] : 0;
}

static void test_spinning(void) {
  StsTime between = (StsTime)(head(0, 400, GAME).time - head(0, 200, GAME).time);

  g_assert_cmpint(measure_spin((guint64[]){7, 7, 7}, 4), ==, between);
  g_assert_cmpint(measure_spin((guint64[]){7, 9, 11}, 4), ==, 0);
  g_assert_cmpint(measure_spin((guint64[]){7, 7, 7}, 400), ==, 0);
  /* In the kernel, or in a journal that has no states. */
  g_assert_cmpint(measure_spin((guint64[]){0, 0, 0}, 0), ==, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/journal-waits/futexes", test_futexes);
  g_test_add_func("/journal-waits/socket-names", test_socket_names);
  g_test_add_func("/journal-waits/other-end-turns-up", test_other_end_turns_up);
  g_test_add_func("/journal-waits/poll-outcome", test_poll_outcome);
  g_test_add_func("/journal-waits/request-goes-unanswered", test_request_goes_unanswered);
  g_test_add_func("/journal-waits/refusal", test_refusal);
  g_test_add_func("/journal-waits/completion", test_completion);
  g_test_add_func("/journal-waits/spinning", test_spinning);
  return g_test_run();
}
