/* Perfetto's track events, clocks and packets. */
#include "wire-text.h"

/* Track 1 is process 50, "game"; 2 and 3 are its threads 51 and 52. */
#define TRACKS \
  "1{60{1:1 3{1:50 6:'game'}}} 1{60{1:2 5:1 4{1:50 2:51 5:'logic'}}} 1{60{1:3 4{1:50 2:52} 7{1:8}}} "
#define SPAN(from, to, name) "1{8:" #from " 11{9:1 11:2 23:'" name "'}} 1{8:" #to " 11{9:2 11:2}} "

static const char tracks[] =
    "1{8:100 11{9:1 11:2 23:'frame'}} 1{8:110 11{9:1 11:4 23:'load a'}} 1{8:120 11{9:1 11:5 23:'load b'}}"
    "1{8:130 11{9:2 11:4}} 1{8:150 11{9:2 11:5}} 1{8:160 11{9:3 11:3 23:'vsync'}} 1{8:200 11{9:2 11:2}}"
    "1{8:170 11{9:3 11:1 23:'of the process'}} 1{8:180 11{9:3 11:99 23:'of nobody'}}"
    "1{60{1:4 5:6 2:'loads'}} 1{60{1:5 5:6 10:'loads'}} 1{60{1:6 5:2 2:'group'}}" TRACKS;

static void test_tracks(void) {
  g_autoptr(StsCapture) capture = load_trace(tracks);

  assert_list(
      capture, MARKERS, "name thread duration_ns",
      "frame logic 100|load a logic 20|load b logic 30|vsync Compositor 0|of the process Process tracks 0|of nobody Global tracks 0");
  g_assert_cmpstr(sts_capture_track(capture, find_item(capture, "load b").owner)->channel.name, ==,
                  "trace_event · loads");
  g_assert_cmpstr(process_of(capture, "Process tracks"), ==, "game");
  g_assert_cmpstr(capture->format, ==, "perfetto");
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

static const char interned[] = TRACKS
    "1{10:1 13:1 42:1 59{11{11:2}} 12{1{1:1 2:'gfx'} 1{1:2 2:'gl'} 2{1:1 2:'draw'} 3{1:1 2:'size'} 29{1:1 2:'large'}"
    "  4{1:1 2:'a.cc' 3:'Post' 4:7}}}"
    "1{10:2 13:1 59{11{11:3}} 12{2{1:1 2:'other sequence'}}}"
    "1{10:1 13:2 8:10 11{9:1 10:1 3:1 3:2 5{1:1} 4{1:1 17:1} 4{10:'n' 4:-3} 4{10:'x' 5#0.1} 4{10:'p' 7:255} 4{10:'ok' 2:1}"
    "  4{10:'d' 11{10:'k' 12{3:1} 12{6:'two'}}} 4{10:'old' 8{1:1 2:'a' 3{1:2 4{5:4}}}}}}"
    "1{10:2 13:2 8:15 11{9:3 10:1}}"
    "1{10:1 13:2 8:20 11{9:2 4{10:'end' 3:1}}}"
    "1{10:1 13:3 8:30 12{2{1:1 2:'renamed'}} 11{9:3 11:2 10:1}}";

static void test_interned(void) {
  g_autoptr(StsCapture) capture = load_trace(interned);

  assert_list(capture, MARKERS, "name tid", "draw 51|other sequence 52|renamed 51");
  g_assert_cmpstr(
      describe_arguments(capture, "draw"), ==,
      "category=gfx,gl|size=large|n=-3|x=0.1|p=0xff|ok=true|d.k[0]=1|d.k[1]=two|old.a[0]=4|posted_from=Post a.cc:7|end=1");
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

/* The end at 60 may be that of a span whose begin was lost. */
static void test_lost_packets(void) {
  g_autoptr(StsCapture) capture = load_trace(
      TRACKS
      "1{10:1 13:1 59{11{11:2}}} 1{10:1 13:2 8:10 11{9:1 23:'cut'}} 1{10:1 13:2 8:20 11{9:1 23:'whole'}}"
      "1{10:1 13:2 8:30 11{9:2}} 1{10:1 13:2 42:1 8:40 11{9:3 10:1}} 1{10:1 13:2 8:50 11{9:3 10:1}}"
      "1{10:1 13:3 59{11{11:2}} 8:60 11{9:2}}");

  assert_list(capture, MARKERS, "name duration_ns open", "cut 20 true|whole 10 false");
  g_assert_true(sts_test_has_warning(capture, "2 packets refer to lost ones"));
  g_assert_true(sts_test_has_warning(capture, "lost in 1 place"));
}

/* Clock 64 counts steps of a microsecond and is tied to the monotonic clock (3), which is tied to the boot
 * clock (6) only later, and twice: the machine slept in between. */
static const char clocks[] =
    TRACKS "1{10:1 13:1 59{58:64 11{11:2}} 6{1{1:64 2:5 3:1 4:1000} 1{1:3 2:7000}}}"
           "1{10:1 8:2 11{9:1 23:'steps'}} 1{10:1 8:1 60{1:9}} 1{10:1 8:3 11{9:2}}"
           "1{10:1 58:3 8:60000 11{9:3 23:'after sleep'}} 1{10:1 58:6 8:200000 11{9:3 23:'boot'}}"
           "1{10:1 58:1 8:1 11{9:3 23:'untied'}} 1{10:2 58:64 8:1 11{9:3 23:'clock of another sequence'}}"
           "1{6{1{1:3 2:1000} 1{1:6 2:101000}}} 1{6{1{1:3 2:50000} 1{1:6 2:950000}}}";

static void test_clocks(void) {
  g_autoptr(StsCapture) capture = load_trace(clocks);
  g_autoptr(StsCapture) monotonic =
      load_trace(TRACKS "1{6{2:3 1{1:3 2:1000} 1{1:6 2:5000}}} 1{58:6 8:6000 11{9:3 11:2}}");

  assert_list(capture, MARKERS, "name start_ns duration_ns",
              "steps 109000 4000|boot 200000 0|after sleep 960000 0");
  g_assert_true(sts_test_has_warning(capture, "2 events have no time on the trace's clock"));
  assert_list(monotonic, MARKERS, "start_ns", "2000");
}

static const char counters[] = TRACKS
    "1{60{1:7 5:2 8{1:1 4:1000 5:1}}} 1{60{1:8 5:1 2:'heap' 8{}}} 1{60{1:9 5:2 2:'calls' 8{5:1}}}"
    "1{10:1 13:1 59{11{11:2 31:7}}} 1{10:1 8:1000 11{9:1 23:'job' 12:500}}"
    "1{10:1 8:2000 11{9:4 11:8 44#1.5}} 1{10:1 8:3000 11{9:4 11:8 30:-2}} 1{10:1 8:4000 11{9:3 23:'tick' 31:9 12:2}}"
    "1{10:1 8:5000 11{9:4 11:9 30:3}} 1{10:1 8:11000 11{9:2 12:4}}"
    "1{10:1 13:1 8:12000 11{9:4 11:9 30:1}}";

static void test_counters(void) {
  g_autoptr(StsCapture) capture = load_trace(counters);

  assert_list(capture, MARKERS, "name execution_ns stalled_ns", "job 4000 6000|tick null null");
  g_assert_cmpstr(describe_counters(capture), ==, "heap 2000:1.5 3000:-2|calls (51) 4000:2 5000:5 12000:1");
}

static const char flows[] = TRACKS "1{8:10 11{9:1 11:2 23:'post' 47#7 36:8}}" SPAN(
    10, 12,
    "child") "1{8:20 11{9:2 11:2}}"
             "1{8:30 11{9:3 11:3 23:'relay' 47#7}} 1{8:40 11{9:3 11:2 23:'run' 48#7 42:8}} 1{8:50 11{9:3 11:3 23:'again' 47#7}}";

static void test_flows(void) {
  g_autoptr(StsCapture) capture = load_trace(flows);

  g_assert_cmpstr(describe_flows(capture), ==, "post@10>relay@30|post@10>run@40|relay@30>run@40");
}

/* Phases as their codes: 88 X, 98 b, 101 e, 67 C, 115 s, 102 f, 79 O. */
static const char legacy[] =
    "1{10:1 41:1 44{1:50 2:51 5:'old' 6:100 7:10} 12{2{1:1 2:'whole'}}} 1{43{1:50 2:'/bin/game --fast'}}"
    "1{10:1 11{1:5 6{1:1 2:88 3:10 4:3}}} 1{10:1 11{1:1 6{2:115 6:4}}} 1{10:1 11{1:14 2:5 23:'nested' 6{2:66}}}"
    "1{10:1 11{1:1 6{2:102 6:4 12:1}}} 1{10:1 11{1:9 2:2 6{2:69}}}"
    "1{10:1 11{16:140 22:'net' 23:'fetch' 6{2:98 10:1}}} 1{10:1 11{16:150 22:'net' 23:'fetch' 6{2:101 10:1 19:52}}}"
    "1{10:1 11{16:160 23:'heap' 4{10:'used' 4:9} 6{2:67}}} 1{10:1 11{16:170 6{2:79}}}"
    "1{5{5{2:'{\"ph\":\"i\",\"name\":\"json\",\"pid\":50,'}}} 1{5{5{2:'\"tid\":51,\"ts\":180}'}}}";

static void test_legacy(void) {
  g_autoptr(StsCapture) capture = load_trace(legacy);

  assert_list(
      capture, MARKERS, "name tid start_ns duration_ns execution_ns",
      "whole 51 105000 10000 3000|nested 51 120000 10000 2000|fetch 51 140000 10000 null|json 51 180000 0 null");
  g_assert_cmpstr(describe_flows(capture), ==, "whole@106000>nested@121000");
  g_assert_cmpstr(describe_counters(capture), ==, "heap used 160000:9");
  g_assert_cmpstr(process_of(capture, "old"), ==, "game");
  g_assert_true(sts_test_has_warning(capture, "was passed over: track_event phase"));
}

static void put_packet(GString *trace, guint field, const void *content, gsize length) {
  g_autoptr(GString) packet = g_string_new(NULL);

  put_bytes(packet, field, content, length);
  put_bytes(trace, 1, packet->str, packet->len);
}

/* A packet with a deflated span, then one with a span in a zstd frame of one raw block. */
static GString *make_compressed(void) {
  g_autoptr(GConverter) zlib = G_CONVERTER(g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB, -1));
  g_autoptr(GString) first = encode(SPAN(10, 20, "deflate") "1{1{1:0 2{1:15 2:51 3{2:'B|50|kernel'}}}}");
  g_autoptr(GString) second = encode(SPAN(30, 40, "zstd"));
  const guint8 frame[] = {0x28, 0xb5, 0x2f, 0xfd, 0x20, second->len, second->len << 3 | 1, second->len >> 5,
                          0};
  GString *trace = encode(TRACKS);
  char packed[256];
  gsize n_read, n_packed;

  g_converter_convert(zlib, first->str, first->len, packed, sizeof packed, G_CONVERTER_INPUT_AT_END, &n_read,
                      &n_packed, NULL);
  put_packet(trace, 50, packed, n_packed);
  g_string_prepend_len(second, (const char *)frame, sizeof frame);
  put_packet(trace, 133, second->str, second->len);
  return trace;
}

static void test_compressed(void) {
  g_autoptr(GString) trace = make_compressed();
  g_autoptr(GString) descriptors = encode(TRACKS);
  g_autoptr(StsCapture) whole = load_bytes(trace);

  trace->str[descriptors->len + 20] ^= 1;
  g_autoptr(StsCapture) damaged = load_bytes(trace);
  assert_list(whole, MARKERS, "name", "deflate|kernel|zstd");
  g_assert_cmpuint(whole->threads->len, ==, 1);
  assert_list(damaged, MARKERS, "name", "zstd");
  g_assert_true(sts_test_has_warning(damaged, "1 damaged record"));
}

static void test_damage(void) {
  static const char marker[] = "\x82\x47\x7a\x76\xb2\x8d\x42\xba\x81\xdc\x33\x32\x6d\x57\xa0\x79";
  g_autoptr(GString) trace =
      encode(TRACKS SPAN(10, 20, "before") "1{39{}} 1{33{}} 1{98:2 8:25 11{9:3}} 1{35{1{18:1}}}");
  g_autoptr(GString) after = encode(SPAN(30, 40, "after") "1{8:50 11{9:3 11:2 23:'cut'}}");

  put_packet(g_string_append(trace, "\xff\xff\xff"), 36, marker, strlen(marker));
  g_autoptr(StsCapture) capture = load_bytes(g_string_append_len(trace, after->str, (gssize)after->len - 1));
  assert_list(capture, MARKERS, "name", "before|after");
  g_assert_true(sts_test_has_warning(capture, "cut off or damaged"));
  g_assert_true(sts_test_has_warning(capture, "was passed over: android_log (1)."));
  g_assert_true(sts_test_has_warning(capture, "1 packet comes from another machine"));
  g_assert_true(sts_test_has_warning(capture, "A buffer filled up"));
}

static void test_no_events(void) {
  g_autoptr(GString) trace = encode(TRACKS);
  g_autoptr(GError) error = NULL;

  g_assert_null(sts_test_try_load(trace->str, (gssize)trace->len, &error));
  g_assert_nonnull(strstr(error->message, "holds no events to show"));
}

static void test_mangled(void) {
  const char *const samples[] = {tracks, interned, clocks, counters, flows, legacy};
  g_autoptr(GBytes) compressed = g_string_free_to_bytes(make_compressed());

  for (gsize i = 0; i < G_N_ELEMENTS(samples); i++)
    mangle_trace(samples[i]);
  sts_test_mangle(compressed, 1, 150);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/perfetto/tracks", test_tracks);
  g_test_add_func("/perfetto/interned", test_interned);
  g_test_add_func("/perfetto/lost-packets", test_lost_packets);
  g_test_add_func("/perfetto/clocks", test_clocks);
  g_test_add_func("/perfetto/counters", test_counters);
  g_test_add_func("/perfetto/flows", test_flows);
  g_test_add_func("/perfetto/legacy", test_legacy);
  g_test_add_func("/perfetto/compressed", test_compressed);
  g_test_add_func("/perfetto/damage", test_damage);
  g_test_add_func("/perfetto/no-events", test_no_events);
  g_test_add_func("/perfetto/mangled", test_mangled);
  return g_test_run();
}
