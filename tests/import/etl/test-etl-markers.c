/* Providers' events as markers. */
#include "sts-etl-events.h"

#define TPL "2e5dba47-a3d2-4d16-8ee0-6671ffdcd7b5"

enum { START = 1, STOP };

static StsEtlWriter *begin(void) {
  StsEtlWriter *writer = sts_etl_writer_new((StsEtlOptions){0});

  sts_etl_begin_game(writer);
  return writer;
}

static void check_markers(StsEtlWriter *writer, const char *fields, const char *expected) {
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, fields), ==, expected);
}

/* Those of the capture's first marker. */
static void check_arguments(const StsCapture *capture, const char *expected) {
  const StsTrack *track = g_ptr_array_index(capture->tracks, 0);
  g_autoptr(GArray) list =
      sts_arguments_unpack(&capture->arguments, capture->strings, track->items.arguments[0]);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < list->len; i++)
    g_string_append_printf(text, "%s%s=%s", i > 0 ? " " : "", g_array_index(list, StsArgument, i).name,
                           g_array_index(list, StsArgument, i).value);
  g_assert_cmpstr(text->str, ==, expected);
}

/* The spans overlap without nesting, and one ends on another thread. */
static void test_sdk(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  sts_etl_sdk(sts_etl_at(writer, 100, 0, MAIN), STS_ETL_SDK, SDK_ENTER, 1, "Render", "Frame", "");
  sts_etl_sdk(sts_etl_at(writer, 110, 0, MAIN), STS_ETL_SDK, SDK_ENTER, 2, "Render", "Upload", "");
  sts_etl_sdk(sts_etl_at(writer, 120, 0, MAIN), STS_ETL_SDK, SDK_FLAG, 0, "Audio", "Underrun", "");
  sts_etl_sdk(sts_etl_at(writer, 130, 1, LOADER), STS_ETL_SDK, SDK_MESSAGE, 0, "", "Loaded", "");
  sts_etl_sdk(sts_etl_at(writer, 200, 0, MAIN), STS_ETL_SDK, SDK_LEAVE, 1, "Render", "", "");
  sts_etl_sdk(sts_etl_at(writer, 300, 1, LOADER), STS_ETL_SDK, SDK_LEAVE, 2, "Render", "", "");
  check_markers(writer, "tid name kind duration channel",
                "11 Frame span 100 ConcurrencyVisualizer.Markers · Render|"
                "11 Upload span 190 ConcurrencyVisualizer.Markers · Render|"
                "11 Underrun flag 0 ConcurrencyVisualizer.Markers · Audio|"
                "12 Loaded message 0 ConcurrencyVisualizer.Markers");
}

static void test_sdk_narrow_text(void) {
  static const char *const texts[] = {"00000000Plain", "000004e4Caf\xe9", "0000fde9Café", "0000ffffCaf\xe9",
                                      "Bare"};
  g_autoptr(StsEtlWriter) writer = begin();

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    sts_etl_sdk(sts_etl_at(writer, 100 + i, 0, MAIN), STS_ETL_SDK, SDK_FLAG, 0, "", "", texts[i]);
  check_markers(writer, "name", "Plain|Café|Café|Caf�|Bare");
}

static void test_sdk_with_own_guid(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  for (guint id = SDK_ENTER; id <= SDK_MESSAGE; id++)
    sts_etl_sdk(sts_etl_at(writer, 100 + id, 0, MAIN), STS_ETL_OWN_PROVIDER, id, 5, "S", "Text", "");
  check_markers(writer, "kind duration channel",
                "span 1 " STS_ETL_OWN_PROVIDER " · S|flag 0 " STS_ETL_OWN_PROVIDER " · S|"
                "message 0 " STS_ETL_OWN_PROVIDER " · S");
}

static void test_trace_logging_fields(void) {
  g_autoptr(StsEtlWriter) writer = begin();
  StsEtlHeader header = {STS_ETL_OWN_PROVIDER, .name = "Game",
                         .schema = "1:0 a:Saved a:path 1:1 a:slot 1:5 a:ok 1:13 a:ratio 1:12 a:sizes 1:0x46 "
                                   "a:at 1:0x98 1:2 a:x 1:4 a:y 1:20 a:id 1:15 a:cut 1:10"};

  sts_etl_write_event(sts_etl_at(writer, 100, 0, MAIN), header,
                      "w:a.sav 2:-2 4:1 8:0x3fe0000000000000 2:2 2:7 2:9 1:3 4:255 g:" TPL " 2:1");
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "name kind channel"), ==, "Saved flag Game");
  check_arguments(capture,
                  "path=a.sav slot=-2 ok=true ratio=0.5 sizes[0]=7 sizes[1]=9 at.x=3 at.y=0xff id=" TPL);
}

static void log_request(StsEtlWriter *writer, guint time, gint32 tid, guint opcode, guint64 activity) {
  StsEtlHeader header = {STS_ETL_OWN_PROVIDER, .opcode = opcode, .activity = activity, .name = "Game",
                         .schema = opcode == START ? "1:0 a:RequestStart" : "1:0 a:RequestStop"};

  sts_etl_write_event(sts_etl_at(writer, time, 0, tid), header, "z:0");
}

static void test_starts_and_stops(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  log_request(writer, 50, MAIN, STOP, 0);
  log_request(writer, 100, MAIN, START, 0);
  log_request(writer, 110, MAIN, START, 0);
  log_request(writer, 120, MAIN, STOP, 0);
  log_request(writer, 190, MAIN, STOP, 0);
  log_request(writer, 200, MAIN, START, 1);
  log_request(writer, 210, MAIN, START, 2);
  log_request(writer, 300, LOADER, STOP, 1);
  check_markers(writer, "name start duration open",
                "RequestStop 50 0 false|Request 100 90 false|Request 110 10 false|Request 200 100 false|"
                "Request 210 90 true");
}

static void test_event_source(void) {
  static const char *const parts[] = {
      "<instrumentationManifest><provider name=\"My-Shop\" guid=\"{" STS_ETL_OWN_PROVIDER "}\"><events>"
      "<event value=\"1\" version=\"0\" symbol=\"OrderStart\" task=\"Order\" opcode=\"win:Start\" templ",
      "ate=\"A\"/><event value=\"2\" version=\"0\" symbol=\"OrderStop\" task=\"Order\" opcode=\"win:Stop\"/>"
      "</events><templates><template tid=\"A\"><data name=\"n\" inType=\"win:UInt32\"/>"
      "<data name=\"key\" inType=\"win:Binary\" length=\"n\"/><data name=\"item\" inType=\"win:UnicodeString\"/>"
      "</template></templates></provider></instrumentationManifest>"};
  g_autoptr(StsEtlWriter) writer = begin();

  sts_etl_write_event(sts_etl_at(writer, 100, 0, MAIN), (StsEtlHeader){STS_ETL_OWN_PROVIDER, 1, 0, START},
                      "4:2 1:0xab 1:1 w:Tea");
  sts_etl_write_event(sts_etl_at(writer, 160, 0, MAIN), (StsEtlHeader){STS_ETL_OWN_PROVIDER, 2, 0, STOP},
                      "z:0");
  for (guint i = 0; i < G_N_ELEMENTS(parts); i++)
    sts_etl_write_event(sts_etl_at(writer, 900, 0, MAIN), (StsEtlHeader){STS_ETL_OWN_PROVIDER, 0xfffe},
                        "1:1 1:1 1:0 1:0x5b 2:2 2:%u r:'%s'", i, parts[i]);
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_MARKERS, "name duration channel"), ==, "Order 60 My-Shop");
  check_arguments(capture, "n=2 key=ab01 item=Tea");
}

/* As merging describes an event with one 32-bit field. The texts lie from byte 136 on. */
static void describe(StsEtlWriter *writer, guint id, const char *provider, const char *task,
                     const char *field) {
  gsize task_at = 136 + 2 * (strlen(provider) + 1), field_at = task_at + 2 * (strlen(task) + 1);

  sts_etl_write_classic(writer, "bbccf6c1-6cd1-48c4-80ff-839482e37671", 32,
                        "g:" STS_ETL_OWN_PROVIDER " z:16 2:%u z:18 4:136 z:12 4:%zu z:28 4:1 4:1 4:0 "
                        "4:0 4:%zu 2:8 z:6 2:1 2:4 4:0 w:'%s' w:'%s' w:'%s'",
                        id, task_at, field_at, provider, task, field);
}

static void write_described(StsEtlWriter *writer, guint time, guint id, guint opcode, guint value) {
  sts_etl_write_event(sts_etl_at(writer, time, 0, MAIN), (StsEtlHeader){STS_ETL_OWN_PROVIDER, id, 0, opcode},
                      "4:%u", value);
}

/* C++ AMP has one event that ends any span, by its id. */
static void test_amp(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  describe(writer, 1, "C++ AMP", "parallel_for_each", "span_id");
  describe(writer, 2, "C++ AMP", "copy", "span_id");
  describe(writer, 3, "C++ AMP", "End", "span_id");
  write_described(writer, 100, 1, START, 7);
  write_described(writer, 110, 2, START, 8);
  write_described(writer, 150, 3, STOP, 7);
  write_described(writer, 190, 3, STOP, 8);
  check_markers(writer, "name duration channel", "parallel_for_each 50 C++ AMP|copy 80 C++ AMP");
}

static void test_tasks_that_are_no_pair(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  describe(writer, 1, "Kernel-Process", "ProcessStart", "ProcessID");
  describe(writer, 2, "Kernel-Process", "ProcessStop", "ProcessID");
  write_described(writer, 100, 1, START, 200);
  write_described(writer, 300, 2, STOP, 100);
  check_markers(writer, "name kind", "ProcessStart flag|ProcessStop flag");
}

static void write_task(StsEtlWriter *writer, guint time, gint32 tid, guint id, guint subject) {
  sts_etl_write_event(sts_etl_at(writer, time, 0, tid), (StsEtlHeader){TPL, id}, "4:1 4:0 4:%u z:20",
                      subject);
}

static void test_tpl(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  write_task(writer, 100, MAIN, 1, 1);
  write_task(writer, 110, MAIN, 7, 40);
  write_task(writer, 120, LOADER, 8, 40);
  write_task(writer, 130, LOADER, 5, 1);
  write_task(writer, 140, MAIN, 10, 40);
  write_task(writer, 170, LOADER, 6, 1);
  write_task(writer, 180, LOADER, 9, 40);
  write_task(writer, 190, MAIN, 11, 40);
  write_task(writer, 200, MAIN, 2, 1);
  write_task(writer, 300, MAIN, 3, 2);
  write_task(writer, 330, MAIN, 4, 2);
  check_markers(writer, "tid name duration",
                "11 ParallelLoop 100|11 TaskScheduled 0|12 TaskExecute 60|12 ForkJoin 40|11 TaskWait 50|"
                "11 ParallelInvoke 30");
}

static void test_ppl(void) {
  static const char *const classes[] = {"31c8da6b-6165-4042-8b92-949e315f4d84",
                                        "5cb7d785-9d66-465d-bae1-4611061b5434",
                                        "d1b5b133-ec3d-49f4-98a3-464d1a9e4682"};
  g_autoptr(StsEtlWriter) writer = begin();

  for (guint i = 0; i < G_N_ELEMENTS(classes); i++) {
    sts_etl_write_classic(sts_etl_at(writer, 100 + i, 0, MAIN), classes[i], START, "z:16");
    sts_etl_write_classic(sts_etl_at(writer, 200 - i, 0, MAIN), classes[i], STOP, "z:16");
  }
  check_markers(writer, "name duration channel",
                "parallel_for 100 Parallel Patterns Library|parallel_for_each 98 Parallel Patterns Library|"
                "parallel_invoke 96 Parallel Patterns Library");
}

static void test_collection_that_starts_twice(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  sts_etl_write_event(sts_etl_at(writer, 100, 0, MAIN), (StsEtlHeader){STS_ETL_CLR, 1, 1, START}, "4:5 z:14");
  sts_etl_write_event(sts_etl_at(writer, 104, 0, MAIN), (StsEtlHeader){STS_ETL_CLR, 1, 2, START}, "4:5 z:22");
  sts_etl_write_event(sts_etl_at(writer, 200, 0, LOADER), (StsEtlHeader){STS_ETL_CLR, 2, 1, STOP}, "4:5 z:6");
  check_markers(writer, "name duration open", "GC 100 false");
}

static void test_plain_text(void) {
  enum { IS_TEXT = 4 };
  g_autoptr(StsEtlWriter) writer = begin();

  sts_etl_write_event(sts_etl_at(writer, 100, 0, MAIN),
                      (StsEtlHeader){STS_ETL_OWN_PROVIDER, .flags = IS_TEXT}, "2:0xd800 w:' <b>'");
  sts_etl_write_system(sts_etl_at(writer, 200, 0, MAIN), 0x0f22, 2, "a:'Now it hangs'");
  check_markers(writer, "name kind", "� <b> message|Now it hangs flag");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/etl/markers/sdk", test_sdk);
  g_test_add_func("/etl/markers/sdk-narrow-text", test_sdk_narrow_text);
  g_test_add_func("/etl/markers/sdk-with-own-guid", test_sdk_with_own_guid);
  g_test_add_func("/etl/markers/trace-logging-fields", test_trace_logging_fields);
  g_test_add_func("/etl/markers/starts-and-stops", test_starts_and_stops);
  g_test_add_func("/etl/markers/event-source", test_event_source);
  g_test_add_func("/etl/markers/amp", test_amp);
  g_test_add_func("/etl/markers/tasks-that-are-no-pair", test_tasks_that_are_no_pair);
  g_test_add_func("/etl/markers/tpl", test_tpl);
  g_test_add_func("/etl/markers/ppl", test_ppl);
  g_test_add_func("/etl/markers/collection-that-starts-twice", test_collection_that_starts_twice);
  g_test_add_func("/etl/markers/plain-text", test_plain_text);
  return g_test_run();
}
