/* Bookmarks: what they are on, where they are kept, and what must not lose them. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

#include "shell.h"
#include "sts-bookmark-store.h"
#include "sts-bookmark-text.h"
#include "sts-save.h"

#define CHAIN "tests/data/cases/chain.txt"
#define DEMO "tests/data/framelab.stallscope.xz"
#define START (100 * STS_SECOND)

static StsBookmarkStore *open_store(const char *path) {
  g_autoptr(GError) error = NULL;
  g_autoptr(StsCapture) capture = sts_load(&(StsLoadOptions){.path = path}, NULL, &error);

  g_assert_no_error(error);
  return sts_bookmark_store_new(capture, path);
}

/* A copy of a file of the source tree, on a machine that has no bookmarks yet. */
static const char *start_with(const char *source, const char *name) {
  g_autofree char *line =
      g_strdup_printf("rm -rf ~/.local/share/stallscope/bookmarks; cp %s ~/%s", source, name);
  const char *path = sts_test_write(name, "", 0);

  assert_prints(line, "");
  return path;
}

static const char *start_with_native(void) {
  const char *path = start_with(CHAIN, "run.stallscope");
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);

  g_assert_true(sts_save(capture, STS_ALL_TIME, path, NULL, NULL));
  return path;
}

static GArray *make_bookmark(const StsCapture *capture, StsElement element, StsRange range,
                             const char *note) {
  GArray *list = sts_bookmarks_new();
  StsBookmark bookmark;

  sts_bookmark_init(&bookmark, capture, element, range);
  sts_bookmark_revise(&bookmark, note);
  return g_array_append_val(list, bookmark);
}

/* As the window does. */
static gboolean put(const StsBookmarkStore *store, const GArray *bookmarks) {
  return sts_bookmark_store_keep(store, bookmarks, NULL) &&
         (!store->is_in_file || sts_bookmark_store_embed(store, bookmarks, NULL));
}

/* On the millisecond that starts at @milliseconds. */
static gboolean add(const StsBookmarkStore *store, int milliseconds, const char *note) {
  StsTime start = store->capture->range.start + milliseconds * STS_MILLISECOND;
  g_autoptr(GArray) list =
      make_bookmark(store->capture, STS_NO_ELEMENT, (StsRange){start, start + STS_MILLISECOND}, note);

  return put(store, list);
}

/* Their notes, and then any warning. */
static const char *read_notes(const char *path) {
  g_autoptr(StsBookmarkStore) store = open_store(path);
  g_autofree char *warning = NULL;
  g_autoptr(GArray) all = sts_bookmark_store_load(store, &warning);
  g_autoptr(GArray) live = sts_bookmarks_select(all, STS_ALL_TIME);
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < live->len; i++)
    g_string_append_printf(text, "%s|", sts_bookmarks_get(live, i)->note);
  g_string_append(text, warning ? warning : "");
  g_test_queue_free(text->str);
  return g_string_free(text, FALSE);
}

static const char *read_as_colleague(const char *path) {
  assert_prints("rm -rf ~/.local/share/stallscope/bookmarks", "");
  return read_notes(path);
}

static void check_anchor(StsCapture *capture, StsElement element) {
  g_autoptr(GArray) made = make_bookmark(capture, element, STS_ALL_TIME, "a\n[b]=\\ ü ");
  g_autoptr(GBytes) text = sts_bookmarks_write(made);
  g_autoptr(GError) problem = NULL;
  g_autoptr(GArray) read = sts_bookmarks_read(text, capture, &problem);

  g_assert_no_error(problem);
  g_assert_cmpstr(sts_bookmarks_get(read, 0)->note, ==, "a\n[b]=\\ ü ");
  g_assert_true(sts_element_equal(sts_bookmarks_get(read, 0)->element, element));
}

static void test_every_kind(void) {
  const char *const paths[] = {DEMO, "tests/data/cases/gpu-since-6.17.txt"};
  guint seen = 0;

  for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autoptr(StsCapture) capture = sts_test_load(paths[i]);
    g_autoptr(GArray) elements = g_array_new(FALSE, FALSE, sizeof(StsElement));
    for (guint32 id = 0; id < capture->threads->len; id++) {
      const StsThread *thread = sts_capture_thread(capture, id);
      guint32 run = thread->runs.table.n_rows / 2;
      const StsElement own[] = {
          {STS_ELEMENT_THREAD, id},
          {run > 0 ? STS_ELEMENT_RUN : STS_ELEMENT_NONE, id, run},
          {run > 0 && sts_thread_has_stall(thread, run) ? STS_ELEMENT_STALL : STS_ELEMENT_NONE, id, run},
          sts_element_switch_in(capture, id, run),
          {thread->tasks.table.n_rows > 1 ? STS_ELEMENT_TASK : STS_ELEMENT_NONE, id, 1},
          {thread->file_operations.table.n_rows > 1 ? STS_ELEMENT_FILE_OPERATION : STS_ELEMENT_NONE, id, 1},
          {id < capture->samples.table.n_rows ? STS_ELEMENT_SAMPLE : STS_ELEMENT_NONE, 0, id}};
      g_array_append_vals(elements, own, G_N_ELEMENTS(own));
    }
    for (guint32 index = 0; index < capture->tracks->len; index++) {
      const StsTrack *track = sts_capture_track(capture, index);
      guint32 n_rows = track->items.table.n_rows + track->counter.table.n_rows;
      g_array_append_vals(elements, &(StsElement){sts_element_kind_of_track(track), index, n_rows / 2},
                          n_rows > 0);
    }
    for (guint e = 0; e < elements->len; e++) {
      StsElement element = g_array_index(elements, StsElement, e);
      seen |= 1U << element.kind;
      if (element.kind != STS_ELEMENT_NONE)
        check_anchor(capture, element);
    }
  }
  g_assert_cmphex(seen, ==, (1U << STS_N_ELEMENT_KINDS) - 1);
}

static void test_travel_in_the_file(void) {
  const char *path = start_with_native();
  g_autoptr(StsBookmarkStore) store = open_store(path);
  GStatBuf status;

  g_assert_cmpint(g_chmod(path, 0640), ==, 0);
  g_assert_true(add(store, 3, "secret") && add(store, 1, "first"));
  g_assert_false(sts_bookmark_store_has_pending(store));
  g_assert_cmpstr(read_as_colleague(path), ==, "first|secret|");
  g_assert_true(g_stat(path, &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
  /* The new file is still the capture's own. */
  g_assert_false(sts_save_check_target(store->capture, (StsRange){START, START + 100}, path, NULL));
  g_assert_true(sts_save_check_target(store->capture, STS_ALL_TIME, path, NULL));

  g_autoptr(GArray) stale = sts_bookmark_store_load(store, NULL);
  g_autoptr(GArray) changed = sts_bookmarks_merge(stale, NULL);
  sts_bookmark_revise(&g_array_index(changed, StsBookmark, 1), NULL);
  g_assert_true(put(store, changed) && put(store, stale));
  g_assert_cmpstr(read_as_colleague(path), ==, "first|");
  assert_prints("! grep secret ~/run.stallscope", "");
}

static gpointer add_many(gpointer store) {
  for (int i = 0; i < 5; i++)
    g_assert_true(add(store, i, "x"));
  return NULL;
}

static void test_two_writers(void) {
  const char *paths[] = {start_with(CHAIN, "run.txt"), start_with_native()};

  for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autoptr(StsBookmarkStore) one = open_store(paths[i]), other = open_store(paths[i]);
    GThread *thread = g_thread_new(NULL, add_many, one);
    add_many(other);
    g_thread_join(thread);
    g_assert_cmpstr(i == 0 ? read_notes(paths[i]) : read_as_colleague(paths[i]), ==, "x|x|x|x|x|x|x|x|x|x|");
  }
}

static void test_untouched_files(void) {
  const char *const sources[] = {CHAIN, "tests/store/version-1.stallscope.xz", "~/run.stallscope"};

  start_with_native();
  for (gsize i = 0; i < G_N_ELEMENTS(sources); i++) {
    const char *path = start_with(sources[i], "capture"), *moved = sts_test_write("moved", "", 0);
    g_autofree char *compare = g_strconcat("cmp ~/capture ", sources[i], NULL);
    g_assert_cmpint(g_chmod(path, i == 2 ? 0444 : 0644), ==, 0);
    g_autoptr(StsBookmarkStore) store = open_store(path);

    g_assert_true(add(store, 0, "mine"));
    assert_prints(compare, "");
    assert_prints("mv ~/capture ~/moved && cp tests/data/cases/states.txt ~/capture", "");
    g_assert_cmpstr(read_notes(moved), ==, "mine|");
    g_assert_cmpstr(read_notes(path), ==, "");
    assert_prints("find ~/.local/share/stallscope -perm /077", "");
  }
}

static void test_another_capture_takes_the_path(void) {
  const char *path = start_with_native();
  g_autoptr(StsBookmarkStore) store = open_store(path);

  assert_prints("mv ~/run.stallscope ~/old.stallscope; cli convert " CHAIN " --to +5ms -o ~/run.stallscope",
                "");
  g_assert_false(sts_bookmark_store_follow_file(store));
  g_assert_false(add(store, 1, "mine"));
  g_assert_cmpstr(read_notes(path), ==, "");
  assert_prints("mv ~/old.stallscope ~/run.stallscope", "");
  g_assert_cmpstr(read_notes(path), ==, "mine|");
}

static const char *line_at_sync;

/* Stands in for the C library's, so that something can happen while a copy is under way. */
int fsync(int fd) {
  if (line_at_sync)
    assert_prints(g_steal_pointer(&line_at_sync), "");
  return fdatasync(fd);
}

static void test_path_taken_during_copy(void) {
  g_autoptr(StsBookmarkStore) store = open_store(start_with_native());
  g_autoptr(GArray) list = make_bookmark(store->capture, STS_NO_ELEMENT, store->capture->range, "mine");
  g_autoptr(GError) error = NULL;

  line_at_sync = "echo newer > ~/new; mv ~/new ~/run.stallscope";
  g_assert_false(sts_bookmark_store_embed(store, list, &error));
  g_assert_nonnull(strstr(error->message, "moved, changed"));
  assert_prints("cat ~/run.stallscope; find ~ -name '.stallscope-*'", "newer\n");
}

/* A limit on files' sizes makes a write fail part of the way, as a full disk does. */
static void test_full_disk(void) {
  const char *path = start_with_native();
  g_autoptr(StsBookmarkStore) store = open_store(path);
  struct rlimit limit;

  g_assert_true(add(store, 1, "before"));
  g_assert_cmpint(getrlimit(RLIMIT_FSIZE, &limit), ==, 0);
  g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, limit.rlim_max}), ==, 0);
  gboolean is_added = add(store, 2, "after");
  g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &limit), ==, 0);
  g_assert_false(is_added);
  g_assert_true(sts_bookmark_store_has_pending(store));
  g_assert_cmpstr(read_notes(path), ==, "before|after|");
  g_assert_cmpstr(read_as_colleague(path), ==, "before|");
  assert_prints("find ~ -name '.stallscope-*'", "");
}

static void test_convert(void) {
  g_autoptr(StsBookmarkStore) store = open_store(start_with(CHAIN, "run.txt"));
  StsElement stall = {STS_ELEMENT_STALL, sts_test_thread(store->capture, "Thread#1")->channel.index, 0};
  g_autoptr(GArray) on_stall = make_bookmark(store->capture, stall, STS_ALL_TIME, "stall");
  const char *all = sts_test_write("all", "", 0), *part = sts_test_write("part", "", 0);

  g_assert_true(put(store, on_stall) && add(store, 1, "early") && add(store, 4, "late"));
  assert_prints("cli convert - -o ~/all <~/run.txt && cli convert ~/all --from +3ms --to +6ms -o ~/part", "");
  g_assert_cmpstr(read_as_colleague(all), ==, "stall|early|late|");
  g_assert_cmpstr(read_notes(part), ==, "stall|late|");

  g_autoptr(StsBookmarkStore) cut = open_store(part);
  g_autoptr(GArray) carried = sts_bookmark_store_load(cut, NULL);
  g_assert_cmpint(sts_bookmarks_get(carried, 0)->element.kind, ==, STS_ELEMENT_STALL);
  g_assert_cmpint(sts_bookmarks_get(carried, 0)->range.start, ==, START + 3 * STS_MILLISECOND);
  g_assert_cmpint(sts_bookmarks_get(carried, 1)->range.start, ==, START + 4 * STS_MILLISECOND);
  g_assert_cmpint(sts_bookmarks_get(carried, 1)->range.end, ==, START + 5 * STS_MILLISECOND);
}

/* The names in the data folder are part of the format too. */
static void test_version_1(void) {
  g_autoptr(StsBookmarkStore) foreign = open_store(sts_test_path(CHAIN));
  g_autoptr(StsBookmarkStore) native =
      open_store(sts_test_path("tests/store/version-1-bookmarks.stallscope.xz"));
  g_autoptr(GArray) bookmarks = sts_bookmark_store_load(native, NULL);

  g_assert_cmpstr(foreign->fingerprint, ==, "3b832ac95133bd948c886dbc0839bfa7");
  g_assert_cmpstr(native->fingerprint, ==, "9ff86b105c2006535ffd66b6fcf96cb1");
  g_assert_cmpstr(read_as_colleague(native->path), ==, "stall|early|late|");
  g_assert_cmpint(sts_bookmarks_get(bookmarks, 0)->element.kind, ==, STS_ELEMENT_STALL);
}

static void test_unreadable_ones_stay(void) {
  const char *path = start_with(CHAIN, "run.txt");
  g_autoptr(StsBookmarkStore) store = open_store(path);

  g_assert_true(add(store, 1, "one") && add(store, 2, "two"));
  assert_prints("cd ~/.local/share/stallscope/bookmarks; sed -i 's/^version=1/version=2/' *", "");
  g_assert_cmpstr(read_notes(path), ==,
                  "Some bookmarks could not be read. They were written by a newer Stallscope.");
  g_assert_false(add(store, 3, "three"));
  assert_prints(
      "cd ~/.local/share/stallscope/bookmarks; sed -i 's/^version=2/version=1/;s/^end=100002/end=x/' *", "");
  g_assert_cmpstr(read_notes(path), ==, "two|Some bookmarks could not be read. They are damaged.");
  g_assert_true(add(store, 3, "three"));
  g_assert_cmpstr(read_notes(path), ==, "two|three|");
  assert_prints("cat ~/.local/share/stallscope/bookmarks/*.damaged-* | grep note=one", "note=one\n");
}

static void test_mangled(void) {
  static const char telling[] = "0123456789-[]=\n\\\xff";
  g_autoptr(StsBookmarkStore) store =
      open_store(sts_test_path("tests/store/version-1-bookmarks.stallscope.xz"));
  g_autoptr(GArray) bookmarks = sts_bookmark_store_load(store, NULL);
  g_autoptr(GBytes) sound = sts_bookmarks_write(bookmarks);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  gsize size = g_bytes_get_size(sound);

  for (int round = 0; round < 2000; round++) {
    char *bytes = g_memdup2(g_bytes_get_data(sound, NULL), size);
    for (int i = 0; i < 3; i++)
      bytes[g_rand_int(random) % size] = telling[g_rand_int(random) % sizeof telling];
    g_autoptr(GBytes) text = g_bytes_new_take(bytes, round % 4 ? size : g_rand_int(random) % size);
    g_autoptr(GError) problem = NULL;
    g_autoptr(GArray) read = sts_bookmarks_read(text, store->capture, &problem);
    g_assert_true(!problem || g_utf8_validate(problem->message, -1, NULL));
    for (guint i = 0; i < read->len; i++) {
      const StsBookmark *bookmark = sts_bookmarks_get(read, i);
      g_assert_true(g_utf8_validate(bookmark->note, -1, NULL));
      g_assert_true(START <= bookmark->range.start && bookmark->range.start <= bookmark->range.end &&
                    bookmark->range.end <= store->capture->range.end);
    }
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  (void)signal(SIGXFSZ, SIG_IGN);
  g_test_add_func("/bookmarks/every-kind", test_every_kind);
  g_test_add_func("/bookmarks/travel-in-the-file", test_travel_in_the_file);
  g_test_add_func("/bookmarks/two-writers", test_two_writers);
  g_test_add_func("/bookmarks/untouched-files", test_untouched_files);
  g_test_add_func("/bookmarks/another-capture-takes-the-path", test_another_capture_takes_the_path);
  g_test_add_func("/bookmarks/path-taken-during-copy", test_path_taken_during_copy);
  g_test_add_func("/bookmarks/full-disk", test_full_disk);
  g_test_add_func("/bookmarks/convert", test_convert);
  g_test_add_func("/bookmarks/version-1", test_version_1);
  g_test_add_func("/bookmarks/unreadable-ones-stay", test_unreadable_ones_stay);
  g_test_add_func("/bookmarks/mangled", test_mangled);
  return g_test_run();
}
