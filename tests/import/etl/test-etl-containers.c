/* One story gives the same answers in every form that a recording can have. */
#include <archive.h>
#include <archive_entry.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "sts-etl-events.h"
#include "sts-save.h"
#include "sts-xpress-packer.h"
#include "sts-xpress.h"

static void check_story(StsCapture *capture) {
  g_assert_cmpstr(capture->format, ==, "etl");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "tid pid name kind start_function execution"), ==,
                  "11 100 Main main game.exe+0x1000 550|12 100 Loader worker game.exe+0x2000 670");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS,
                                "tid start duration category readied_by.tid adjust_reason adjust_increment"),
                  ==, "11 300 350 synchronization 12 boost 2|12 340 180 io null unwait 1");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "tid start duration bytes path"), ==,
                  "12 320 220 4096 C:\\game\\level.dat");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_DISK_REQUESTS, "tid start duration device path"), ==,
                  "12 330 170 Disk 0 C:\\game\\level.dat");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "tid time function"), ==,
                  "12 560 game.exe+0x2040");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "name tid duration channel"), ==,
                  "Frame 11 600 ConcurrencyVisualizer.Markers · Render|Load 12 0 Game");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_GPU_PACKETS, "pid start duration engine"), ==,
                  "100 720 180 GPU 0 engine 0 (3D)");
  g_assert_true(g_str_has_prefix(sts_test_list(capture, STS_ITEMS_STALLS, "stack readied_by.stack"),
                                 "ntoskrnl.exe+0x100;game.exe+0x1110;game.exe+0x1020 "
                                 "ntoskrnl.exe+0x200;game.exe+0x2080|"));
}

static void check_story_at(const char *path, const char *warning) {
  g_autoptr(StsCapture) capture = sts_etl_open(path);

  check_story(capture);
  g_assert_cmpuint(capture->warnings->len, ==, warning != NULL);
  g_assert_true(!warning || sts_test_has_warning(capture, warning));
}

typedef enum { KERNEL = 1, USER = 2 } Sessions;

static const char *write_story(const char *name, Sessions sessions, StsEtlOptions options) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new(options);

  if (sessions & KERNEL)
    sts_etl_tell_kernel_story(writer);
  if (sessions & USER)
    sts_etl_tell_user_story(writer);
  return sts_etl_save(writer, name);
}

static void test_forms(void) {
  for (guint form = 0; form < 8; form++) {
    StsEtlOptions options = {form & 1, (form & 2) != 0, form & 4 ? 7601 : 0};
    check_story_at(write_story("capture", KERNEL | USER, options), NULL);
  }
}

static void test_converted(void) {
  g_autoptr(StsCapture) capture = sts_etl_open(write_story("capture", KERNEL | USER, (StsEtlOptions){0}));
  const char *path = sts_test_write("saved", "", 0);

  g_assert_true(sts_save(capture, STS_ALL_TIME, path, NULL, NULL));
  check_story_at(path, NULL);
}

static void test_clocks(void) {
  static const struct {
    StsEtlOptions options;
    const char *start;
  } cases[] = {{{.frequency = 3000000}, "2333333333333"},
               {{.clock = 2}, "700000000000"},
               {{.clock = 3}, "3500000000"}};

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsEtlWriter) writer = sts_etl_writer_new(cases[i].options);
    sts_etl_sdk(sts_etl_at(writer, 7000000000, 0, MAIN), STS_ETL_SDK, SDK_FLAG, 0, "", "Now", "");
    g_autoptr(StsCapture) capture = sts_etl_load(writer);
    g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "start"), ==, cases[i].start);
  }
}

static void check_unpacking(const guint8 *packed, gsize packed_size, const void *expected, gsize size) {
  g_autofree guint8 *unpacked = g_malloc(size);

  g_assert_cmpuint(sts_xpress_unpack((StsBinary){packed, packed + packed_size}, unpacked, size), ==, size);
  g_assert_cmpmem(unpacked, size, expected, size);
}

static void test_xpress(void) {
  /* Three letters, and a match of 297 bytes at a distance of 3. */
  static const guint8 repeated[] = {0xff, 0xff, 0xff, 0x1f, 'a', 'b', 'c', 0x17, 0, 0x0f, 0xff, 0x26, 0x01};
  static const guint lengths[] = {3, 9, 10, 24, 25, 279, 280, 40000, 65538, 65539, 5};
  g_autoptr(GString) text = g_string_new(NULL);
  guint8 room[8];

  for (guint i = 0; i < 300; i++)
    g_string_append_c(text, "abc"[i % 3]);
  check_unpacking(repeated, sizeof repeated, text->str, text->len);
  g_assert_cmpuint(sts_xpress_unpack((StsBinary){repeated, repeated + sizeof repeated}, room, sizeof room),
                   ==, 3);

  for (gsize i = 0; i < G_N_ELEMENTS(lengths); i++)
    for (guint n = 0; n <= lengths[i]; n++)
      g_string_append_c(text, (char)('A' + i));
  g_autoptr(GByteArray) packed = sts_xpress_pack((const guint8 *)text->str, text->len);
  check_unpacking(packed->data, packed->len, text->str, text->len);
}

/* @paths end with NULL. */
static const char *write_zip(const char *const *paths) {
  const char *path = sts_test_write("capture.zip", "", 0);
  struct archive *zip = archive_write_new();

  archive_write_set_format_zip(zip);
  g_assert_cmpint(archive_write_open_filename(zip, path), ==, ARCHIVE_OK);
  for (; *paths; paths++) {
    struct archive_entry *entry = archive_entry_new();
    g_autofree char *bytes = NULL;
    gsize size;

    g_assert_true(g_file_get_contents(*paths, &bytes, &size, NULL));
    archive_entry_set_pathname(entry, *paths + 1);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(zip, entry);
    archive_write_data(zip, bytes, size);
    archive_entry_free(entry);
  }
  g_assert_cmpint(archive_write_free(zip), ==, ARCHIVE_OK);
  return path;
}

static void test_zip(void) {
  const char *log = sts_test_write("log.txt", "The recording went well.\n", -1);
  const char *kernel = write_story("kernel", KERNEL, (StsEtlOptions){.is_compressed = TRUE});
  const char *user = write_story("user", USER, (StsEtlOptions){.is_32_bit = TRUE, .first_ticks = 100});
  const char *merged = write_story("merged", KERNEL | USER, (StsEtlOptions){0});
  const char *other_day = write_story("other", USER, (StsEtlOptions){.delay = 86400});

  check_story_at(write_zip((const char *[]){log, merged, log, NULL}), NULL);
  check_story_at(write_zip((const char *[]){user, log, kernel, NULL}), NULL);
  check_story_at(write_zip((const char *[]){merged, kernel, NULL}), "1 file belongs to another recording");
  check_story_at(write_zip((const char *[]){merged, other_day, NULL}), "1 file belongs to another recording");
}

static void test_side_by_side(void) {
  const char *kernel = write_story("run.kernel.etl", KERNEL, (StsEtlOptions){0});
  const char *user = write_story("run.etl", USER, (StsEtlOptions){.first_ticks = 100});

  check_story_at(kernel, NULL);
  check_story_at(user, NULL);
  /* Once it is merged, the parts that are left over do not count. */
  check_story_at(write_story("run.etl", KERNEL | USER, (StsEtlOptions){0}), NULL);
}

static const char *in_home(const char *name) {
  char *path = g_build_filename(g_get_home_dir(), name, NULL);

  g_test_queue_free(path);
  return path;
}

static const char *write_cv_trace(const char *first, const char *second) {
  g_autofree char *xml = g_markup_printf_escaped(
      "\xef\xbb\xbf<?xml version=\"1.0\"?>\r\n<ConcurrencyTrace MajorVersion=\"1\">\r\n<Pid>100</Pid>\r\n"
      "<EtwSourceFileNames><EtwSourceFile>%s</EtwSourceFile>\r\n<EtwSourceFile>\r\n  %s\r\n</EtwSourceFile>"
      "</EtwSourceFileNames></ConcurrencyTrace>",
      first, second);

  g_assert_cmpint(g_mkdir_with_parents(in_home("report/logs"), 0700), ==, 0);
  return sts_test_write("report/game.CvTrace", xml, -1);
}

static void test_cv_trace(void) {
  const char *report = write_cv_trace("logs\\k & co.etl", ".\\u.etl");
  const char *kernel = write_story("report/logs/k & co.etl", KERNEL, (StsEtlOptions){0});
  const char *user = write_story("report/u.etl", USER, (StsEtlOptions){0});

  check_story_at(report, NULL);
  check_story_at(write_zip((const char *[]){report, kernel, user, NULL}), NULL);

  write_story("report/all.etl", KERNEL | USER, (StsEtlOptions){0});
  g_assert_cmpint(symlink("../all.etl", in_home("report/logs/link.etl")), ==, 0);
  check_story_at(write_cv_trace("all.etl", "logs/link.etl"), NULL);
  check_story_at(write_cv_trace("all.etl", "gone.etl"), "“gone.etl” cannot be read: No such file");
  check_story_at(write_cv_trace("all.etl", "game.CvTrace"), "not an ETL file");
  check_story_at(write_cv_trace("all.etl", "logs"), "not a regular file");
}

static void test_cv_trace_settings(void) {
  static const char xml[] =
      "<ConcurrencyTrace><Config><MarkerProvider Name='Physics' Guid='" STS_ETL_OWN_PROVIDER "'/></Config>"
      "<Pid>200</Pid><EtwSourceFileNames><EtwSourceFile>a.etl</EtwSourceFile></EtwSourceFileNames>"
      "<NtToDosMaps><NtToDosNameMap NtName='\\Device\\Vol1\\' DosName='D:\\'/></NtToDosMaps></ConcurrencyTrace>";
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){0});

  sts_etl_begin_game(writer);
  sts_etl_sdk(sts_etl_at(writer, 10, 0, MAIN), STS_ETL_OWN_PROVIDER, SDK_FLAG, 0, "", "Step", "");
  writer->pid = 200;
  sts_etl_thread(writer, THREAD_AT_START, 21, 0, "Quiet");
  sts_etl_file_name(writer, NAME_CREATE, 1, "\\Device\\Vol1\\save");
  sts_etl_disk(sts_etl_at(writer, 50, 0, MAIN), DISK_WRITE, 0, 512, 1, 10);
  sts_etl_save(writer, "a.etl");
  g_autoptr(StsCapture) capture = sts_etl_open(sts_test_write("a.CvTrace", xml, -1));

  g_assert_cmpint(sts_capture_process(capture, capture->target)->pid, ==, 200);
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "channel"), ==, "Physics");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_DISK_REQUESTS, "path"), ==, "D:\\save");
}

/* Each name leads to a sound trace, which must stay unread. */
static void test_cv_trace_confinement(void) {
  write_cv_trace("", "");
  g_assert_cmpint(g_mkdir(in_home("report-2"), 0700), ==, 0);
  const char *outside = write_story("report-2/outside.etl", KERNEL | USER, (StsEtlOptions){0});
  g_autofree char *with_backslashes = g_strdelimit(g_strdup(outside), "/", '\\');
  const char *const names[] = {"../report-2/outside.etl",
                               "..\\report-2\\outside.etl",
                               "logs/../../report-2/outside.etl",
                               outside,
                               with_backslashes,
                               "C:\\report-2\\outside.etl",
                               "file-link",
                               "folder-link\\outside.etl"};

  g_assert_cmpint(symlink(outside, in_home("report/file-link")), ==, 0);
  g_assert_cmpint(symlink("../report-2", in_home("report/folder-link")), ==, 0);
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(sts_load(&(StsLoadOptions){write_cv_trace(names[i], "")}, NULL, &error));
    g_assert_nonnull(strstr(error->message, "does not lie in the folder of the .CvTrace file"));
  }

  /* In an archive, the names mean nothing. */
  g_autoptr(GError) error = NULL;
  const char *zip = write_zip((const char *[]){write_cv_trace("report-2/outside.etl", ""), NULL});
  g_assert_null(sts_load(&(StsLoadOptions){zip}, NULL, &error));
  g_assert_nonnull(strstr(error->message, "No ETL file came with"));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/etl/containers/forms", test_forms);
  g_test_add_func("/etl/containers/converted", test_converted);
  g_test_add_func("/etl/containers/clocks", test_clocks);
  g_test_add_func("/etl/containers/xpress", test_xpress);
  g_test_add_func("/etl/containers/zip", test_zip);
  g_test_add_func("/etl/containers/side-by-side", test_side_by_side);
  g_test_add_func("/etl/containers/cv-trace", test_cv_trace);
  g_test_add_func("/etl/containers/cv-trace-settings", test_cv_trace_settings);
  g_test_add_func("/etl/containers/cv-trace-confinement", test_cv_trace_confinement);
  return g_test_run();
}
