/* Zip and tar archives, with other files beside a capture, and with several captures. */
#include <archive.h>
#include <archive_entry.h>

#include "wire-text.h"

typedef enum { ZIP, TAR, TAR_GZ, GZIP } Form;

typedef struct {
  const char *name, *content;
} Member;

static la_ssize_t append(struct archive *archive, void *bytes, const void *block, size_t length) {
  g_string_append_len(bytes, block, (gssize)length);
  return (la_ssize_t)length;
}

static struct archive *start_packing(Form form, GString *bytes) {
  struct archive *archive = archive_write_new();

  archive_write_set_format(archive, form == ZIP    ? ARCHIVE_FORMAT_ZIP
                                    : form == GZIP ? ARCHIVE_FORMAT_RAW
                                                   : ARCHIVE_FORMAT_TAR_USTAR);
  if (form == TAR_GZ || form == GZIP)
    archive_write_add_filter_gzip(archive);
  archive_write_set_bytes_per_block(archive, 0);
  g_assert_cmpint(archive_write_open(archive, bytes, NULL, append, NULL), ==, ARCHIVE_OK);
  return archive;
}

static void add_file(struct archive *archive, const char *name, const GString *content) {
  struct archive_entry *entry = archive_entry_new();

  archive_entry_set_pathname(entry, name);
  archive_entry_set_filetype(entry, g_str_has_suffix(name, "/") ? AE_IFDIR : AE_IFREG);
  archive_entry_set_size(entry, (la_int64_t)content->len);
  g_assert_cmpint(archive_write_header(archive, entry), ==, ARCHIVE_OK);
  archive_write_data(archive, content->str, content->len);
  archive_entry_free(entry);
}

/* Content that begins as a packet does is encoded. A name with .gz compresses it, and .cut.gz spoils that. */
static GString *pack(Form form, const Member *members) {
  GString *bytes = g_string_new(NULL);
  struct archive *archive = start_packing(form, bytes);

  for (const Member *member = members; member->name; member++) {
    g_autoptr(GString) content =
        g_str_has_prefix(member->content, "1{") ? encode(member->content) : g_string_new(member->content);
    g_autoptr(GString) packed = g_string_new(NULL);
    if (g_str_has_suffix(member->name, ".gz")) {
      struct archive *inner = start_packing(GZIP, packed);
      add_file(inner, "content", content);
      archive_write_free(inner);
    }
    if (g_str_has_suffix(member->name, ".cut.gz"))
      g_string_truncate(packed, packed->len - 12);
    add_file(archive, member->name, packed->len > 0 ? packed : content);
  }
  g_assert_cmpint(archive_write_free(archive), ==, ARCHIVE_OK);
  return bytes;
}

static StsCapture *load_members(Form form, const Member *members) {
  g_autoptr(GString) bytes = pack(form, members);

  return load_bytes(bytes);
}

#define MEMBERS(...) ((const Member[]){__VA_ARGS__, {NULL}})

/* Each uses the same sequence, track and interned name. */
#define SPAN(tid, name, start, end) \
  "1{10:1 13:1 60{1:1 4{1:50 2:" #tid "}} 12{2{1:1 2:'" name "'}}} 1{10:1 8:" #start \
  " 11{9:1 11:1 10:1}} 1{10:1 8:" #end " 11{9:2 11:1}} "
#define FIRST SPAN(51, "first", 100, 400)
#define SECOND SPAN(52, "second", 200, 700)
#define SPAN_FIELDS "name tid start_ns duration_ns"
#define JSON "[{\"ph\":\"X\",\"name\":\"json\",\"pid\":1,\"tid\":1,\"ts\":1,\"dur\":1}]"
#define CLOCKS(boot, day) "1{6{1{1:6 2:" #boot "} 1{1:1 2:" #day "}}} "
#define RUN(start) \
  "1{1{1:0 4{5:'logic' 5:'swapper' 1[" #start \
  " 100 100 100] 2[0 1 0 1] 3[51 0 51 0] 4[1 1 1 1] 6[0 1 0 1]}}} "

static void test_other_files(void) {
  g_autofree char *padding = g_strnfill(1 << 17, ' ');
  g_autofree char *large_json = g_strconcat("{\"a\":", padding, "1}", NULL);

  for (Form form = ZIP; form <= TAR_GZ; form++) {
    g_autoptr(StsCapture) capture =
        load_members(form, MEMBERS({"run/", ""}, {"run/empty", ""}, {"__MACOSX/run/._trace", JSON},
                                   {"run/log", "It went well.\n"}, {"run/large.json", large_json},
                                   {"run/ph.json", "{\"traceEvents\":0}"}, {"run/trace.gz", FIRST},
                                   {"run/notes", "Slow.\n"}));
    assert_list(capture, MARKERS, SPAN_FIELDS, "first 51 100 300");
    g_assert_cmpuint(capture->warnings->len, ==, 0);
  }
}

static void test_symbols(void) {
  static const char symbols[] = "1{61{1:'/game' 3{1:16 2{1:'update'}}}}";
  g_autoptr(StsCapture) named = load_members(
      TAR, MEMBERS({"symbols.pb", symbols},
                   {"trace",
                    "1{12{17{1:1 2:'game'} 19{1:1 7:1} 6{1:1 3:1 4:16} 7{1:1 2:1}} 8:5 66{2:50 3:51 4:1}}"}));
  g_autoptr(StsCapture) json = load_members(ZIP, MEMBERS({"symbols.pb", symbols}, {"trace.json", JSON}));

  assert_list(named, SAMPLES, "function", "update");
  assert_list(json, MARKERS, "name", "json");
}

static void test_merged(void) {
  g_autoptr(StsCapture) capture =
      load_members(ZIP, MEMBERS({"a", FIRST}, {"b", SECOND}, {"kernel", RUN(100)}));

  assert_list(capture, MARKERS, SPAN_FIELDS " execution_ns", "first 51 100 300 200|second 52 200 500 0");
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

#define FLOW(tid, name) \
  "1{60{1:1 4{1:50 2:" #tid "}}} 1{8:" #tid "0 11{9:3 11:1 23:'" name "' 47#7}} 1{8:" #tid \
  "5 11{9:3 11:1 23:'end' 47#7}}"

static void test_flows(void) {
  g_autoptr(StsCapture) capture = load_members(ZIP, MEMBERS({"a", FLOW(51, "a")}, {"b", FLOW(52, "b")}));

  g_assert_cmpstr(describe_flows(capture), ==, "a@510>end@515|b@520>end@525");
}

static void test_one_thread_twice(void) {
  g_autoptr(StsCapture) capture =
      load_members(ZIP, MEMBERS({"a", FIRST}, {"b", SPAN(51, "second", 200, 700)}));

  assert_list(capture, MARKERS, SPAN_FIELDS, "first 51 100 300|second 51 200 500");
}

static void test_clocks(void) {
  g_autoptr(StsCapture) capture = load_members(TAR, MEMBERS({"boot", "1{6{1{1:6 2:1000} 1{1:3 2:0}}}" FIRST},
                                                            {"monotonic", "1{6{1{1:3 2:5} 2:3}}" SECOND}));

  assert_list(capture, MARKERS, SPAN_FIELDS, "first 51 100 300|second 52 1200 500");
}

/* Nothing is known of the time between two recordings. */
static void test_one_after_another(void) {
  g_autoptr(StsCapture) capture = load_members(ZIP, MEMBERS({"later", RUN(1000)}, {"earlier", RUN(100)}));

  assert_list(capture, STALLS, "start_ns duration_ns", "200 100|1100 100|1300 0");
}

static void test_left_out(void) {
  const struct {
    const Member *members;
    const char *warning;
  } cases[] = {
      {MEMBERS({"a", FIRST}, {"b", FIRST}), "“b” is left out. Another trace"},
      {MEMBERS({"a", FIRST RUN(100)}, {"b", SECOND RUN(100)}), "“b” is left out. Another trace"},
      {MEMBERS({"a", CLOCKS(5, 9000000000) FIRST}, {"b", CLOCKS(5, 99000000000) SECOND}),
       "“b” is left out. It comes from"},
      {MEMBERS({"a", FIRST}, {"b", "1{6{1{1:1 2:5}}}" SECOND}), "“b” is left out. It shares no clock"},
      {MEMBERS({"a", FIRST}, {"b", SPAN(52, "far", 4000000000000, 4000000000001)}),
       "“b” is left out. It lies over"},
      {MEMBERS({"b", JSON}, {"a", FIRST}), "“b” is left out. It cannot be merged"},
      {MEMBERS({"a", FIRST}, {"b", JSON}), "“b” is left out. It cannot be merged"},
      {MEMBERS({"b", "[{\"ph\":"}, {"a", FIRST}), "“b” is left out. The JSON is cut off"},
      {MEMBERS({"b", "PK\3\4"}, {"a", FIRST}), "“b” is left out. This is an archive"},
      {MEMBERS({"b.cut.gz", "A log that was cut off.\n"}, {"a", FIRST}), "“b.cut.gz” ends early"},
      {MEMBERS({"b", SECOND}, {"a", FIRST},
               {"m", "{\"perfetto_manifest\":{\"files\":[{\"path\":\"b\",\"clocks\":{}}]}}"}),
       "“b” is left out. The manifest"},
      {MEMBERS(
           {"a", FIRST}, {"b", SECOND},
           {"m", "{\"perfetto_manifest\":{\"files\":[{\"path\":\"b\",\"machine\":{\"name\":\"watch\"}}]}}"}),
       "“b” is left out. It comes from"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = load_members(TAR, cases[i].members);
    assert_list(capture, MARKERS, SPAN_FIELDS, "first 51 100 300");
    g_assert_cmpuint(capture->warnings->len, ==, 1);
    g_assert_true(sts_test_has_warning(capture, cases[i].warning));
  }
}

static void assert_refused(const Member *members, const char *message) {
  g_autoptr(GString) bytes = pack(ZIP, members);
  g_autoptr(GError) error = NULL;

  g_assert_null(sts_test_try_load(bytes->str, (gssize)bytes->len, &error));
  g_assert_true(g_str_has_prefix(error->message, message));
}

static void test_refusals(void) {
  assert_refused(MEMBERS({"a", "One.\n"}, {"b", "Two.\n"}), "No file in this archive is a capture");
  assert_refused(MEMBERS({"a", "One.\n"}, {"b", "[{\"ph\":"}), "b: The JSON is cut off");
}

static void test_mangled(void) {
  for (Form form = ZIP; form <= TAR; form++) {
    g_autoptr(GBytes) bytes =
        g_string_free_to_bytes(pack(form, MEMBERS({"j", JSON}, {"a.gz", FIRST RUN(100)}, {"b", SECOND})));
    sts_test_mangle(bytes, 1, g_test_thorough() ? 3000 : 150);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/archives/other-files", test_other_files);
  g_test_add_func("/archives/symbols", test_symbols);
  g_test_add_func("/archives/merged", test_merged);
  g_test_add_func("/archives/flows", test_flows);
  g_test_add_func("/archives/one-thread-twice", test_one_thread_twice);
  g_test_add_func("/archives/clocks", test_clocks);
  g_test_add_func("/archives/one-after-another", test_one_after_another);
  g_test_add_func("/archives/left-out", test_left_out);
  g_test_add_func("/archives/refusals", test_refusals);
  g_test_add_func("/archives/mangled", test_mangled);
  return g_test_run();
}
