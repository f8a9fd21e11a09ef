/* The file operations of a recording that are no plain read or write. */
#include "machine.h"

#define IO_SUBJECT STS_BUILD_DIR "/tests/record/io-subject"

/* NULL if the test is skipped. */
static StsCapture *record_job(const char *job, const char **said) {
  g_autofree char *arguments = g_strdup_printf("'%s' %s", IO_SUBJECT, job);

  if (!machine_can_record())
    return NULL;
  g_autoptr(StsCapture) capture = record(arguments, said);
  if (strstr(*said, "status 77")) {
    g_test_skip("The kernel or the temporary folder cannot do this");
    return NULL;
  }
  assert_contains(*said, "exited with status 0");
  sts_test_check_capture(capture);
  g_assert_false(sts_test_has_warning(capture, "no recorded exit"));
  return g_steal_pointer(&capture);
}

/* Those in the home folder, without its name. */
static GStrv list_own_operations(StsCapture *capture) {
  g_auto(GStrv) rows = g_strsplit(
      sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "path call direction bytes open"), "|", -1);
  g_autofree char *home = realpath(g_getenv("HOME"), NULL);
  g_autoptr(GStrvBuilder) own = g_strv_builder_new();

  for (char **row = rows; *row; row++)
    if (g_str_has_prefix(*row, home))
      g_strv_builder_add(own, *row + strlen(home) + 1);
  return g_strv_builder_end(own);
}

typedef struct {
  const char *job, *operations;
} Job;

static const Job jobs[] = {
    {"copy", "source copy_file_range read 100 false|target copy_file_range write 100 false|"
             "source sendfile read 200 false|target sendfile write 200 false|"
             "source splice read 300 false|target splice write 250 false|target msync write null false"},
    {"io_uring", "source io_uring read read 100 false|target io_uring write write 200 false|"
                 "target io_uring sync write null false"},
    {"aio", "source aio read read 100 false|target aio write write 200 false"},
};

static void test_job(gconstpointer data) {
  const Job *job = data;
  const char *said;
  g_autoptr(StsCapture) capture = record_job(job->job, &said);

  if (!capture)
    return;
  g_auto(GStrv) operations = list_own_operations(capture);
  g_autofree char *after_setup = g_strjoinv("|", operations + 1);
  g_assert_cmpstr(after_setup, ==, job->operations);
}

static void test_faults_while_mapping(void) {
  const char *said;
  g_autoptr(StsCapture) capture = record_job("fault", &said);
  guint n_faults = 0;

  if (!capture)
    return;
  g_auto(GStrv) operations = list_own_operations(capture);
  for (char **operation = operations; *operation; operation++)
    n_faults += g_str_has_prefix(*operation, "source page fault");
  g_autofree char *line = g_strdup_printf("\n%u faults\n", n_faults), *lines = g_strconcat("\n", said, NULL);
  assert_contains(lines, line);
}

/* The mount belongs to the recorded shell alone. */
static void test_overlay(void) {
  if (!machine_can_record())
    return;
  const char *said;
  g_autoptr(StsCapture) capture =
      record("-- unshare --mount sh -c 'mkdir lower upper work merged && cp \"$0\" lower/subject && "
             "mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work merged && "
             "cd merged && \"$1\" copy && exec ./subject crash' '" SUBJECT "' '" IO_SUBJECT "'",
             &said);

  if (!strstr(said, "signal 9")) {
    g_test_skip("overlayfs cannot be mounted here");
    return;
  }
  g_auto(GStrv) operations = list_own_operations(capture);
  gboolean has_module = FALSE;
  g_assert_true(g_strv_contains((const char *const *)operations, "merged/target msync write null false"));
  for (guint i = 0; i < capture->stacks.modules->len; i++) {
    const StsModule *module = &g_array_index(capture->stacks.modules, StsModule, i);
    has_module |= g_str_has_suffix(sts_capture_string(capture, module->path), "/merged/subject");
  }
  g_assert_true(has_module);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(jobs); i++) {
    g_autofree char *name = g_strconcat("/recorded-io/", jobs[i].job, NULL);
    g_test_add_data_func(name, &jobs[i], test_job);
  }
  g_test_add_func("/recorded-io/faults-while-mapping", test_faults_while_mapping);
  g_test_add_func("/recorded-io/overlay", test_overlay);
  return g_test_run();
}
