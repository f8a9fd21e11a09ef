/* What each part of Chrome's trace-event JSON becomes. */
#include "json-text.h"

static void test_times(void) {
  g_autoptr(StsCapture) epoch = load_json("[{'ph':'X','name':'a','ts':1712195495519789.047,'dur':1000}]");
  g_autoptr(StsCapture) spelt =
      load_json("[{'ph':'X','ts':1e-05,'dur':157.53599999999997},"
                " {'ph':'X','ts':'200','dur':1.5E+2},{'ph':'X','ts':400.0004,'dur':0}]");

  assert_list(epoch, MARKERS, "start_ns duration_ns", "1712195495519789047 1000000");
  assert_list(spelt, MARKERS, "start_ns duration_ns", "0 157536|200000 150000|400000 0");
  g_assert_cmpint(epoch->range.end, ==, 1712195495520789047);
  g_assert_cmpuint(spelt->warnings->len, ==, 0);
}

/* Any time, spelt plainly and with an exponent, reads back as it was. */
static void test_random_times(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (guint round = 0; round < 100; round++) {
    StsTime time =
        (StsTime)(sts_id_pair(g_rand_int(random), g_rand_int(random)) >> g_rand_int_range(random, 4, 64));
    g_autofree char *text =
        g_strdup_printf("[{'ph':'i','ts':%" G_GINT64_FORMAT ".%03d},{'ph':'i','ts':%" G_GINT64_FORMAT "e-3}]",
                        time / 1000, (int)(time % 1000), time);
    g_autoptr(StsCapture) capture = load_json(text);

    g_assert_cmpuint(capture->counts.markers, ==, 2);
    g_assert_cmpint(capture->range.start, ==, time);
    g_assert_cmpint(capture->range.end, ==, time);
  }
}

/* Against GLib's sort, which keeps the order of equals too. */
static int compare_rows(gconstpointer a, gconstpointer b, gpointer keys) {
  return (int)(((gint64 *)keys)[*(const guint32 *)a] - ((gint64 *)keys)[*(const guint32 *)b]);
}

static void test_sort_rows(void) {
  enum { MAX_ROWS = 200 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  gint64 rising[MAX_ROWS], falling[MAX_ROWS], both[MAX_ROWS];
  guint32 rows[MAX_ROWS], expected[MAX_ROWS];

  for (int n_rows = 0; n_rows < MAX_ROWS; n_rows++) {
    for (int row = 0; row < n_rows; row++) {
      rising[row] = g_rand_int_range(random, 0, 20);
      falling[row] = g_rand_int_range(random, 0, 3);
      both[row] = rising[row] * 3 - falling[row];
      rows[row] = expected[row] = row;
    }
    sts_sort_rows(rows, n_rows, rising, falling);
    g_qsort_with_data(expected, n_rows, sizeof *expected, compare_rows, both);
    g_assert_cmpmem(rows, n_rows * sizeof *rows, expected, n_rows * sizeof *rows);
  }
}

static void test_negative_times(void) {
  g_autoptr(StsCapture) capture = load_json(
      "[{'ph':'X','name':'launch','ts':-75,'dur':75},{'ph':'B','name':'b','ts':5},"
      "{'ph':'s','id':1,'ts':-70},{'ph':'f','id':1,'ts':5},{'ph':'C','name':'n','ts':9,'args':{'value':1}}]");

  assert_list(capture, MARKERS, "name start_ns duration_ns", "launch 0 75000|b 80000 4000");
  g_assert_cmpstr(describe_flows(capture), ==, "launch@5000>b@80000");
  g_assert_cmpstr(describe_counters(capture), ==, "n 84000:1");
  g_assert_true(sts_test_has_warning(capture, "0.075 ms were added"));
}

static void test_spans(void) {
  g_autoptr(StsCapture) capture = load_json(
      "{'traceEvents':[{'ph':'E','ts':0},{'ph':'B','name':'outer','ts':1},{'ph':'B','name':'inner','ts':2},"
      "{'ph':'X','name':'across','ts':2.5,'dur':5},{'ph':'E','ts':3},{'ph':'i','name':'flag','ts':3,'s':'g'},"
      "{'ph':'E','ts':4},{'ph':'B','name':'unclosed','ts':5},{'ph':'X','name':'unfinished','ts':6},{}]}");

  assert_list(
      capture, MARKERS, "name duration_ns open",
      "outer 3000 false|inner 1000 false|across 5000 false|flag 0 false|unclosed 2500 true|unfinished 1500 true");
  g_assert_cmpuint(capture->warnings->len, ==, 1);
  g_assert_true(sts_test_has_warning(capture, "1 marker span ends without"));
}

/* Events with different times mean the same in any order. */
static void test_any_order(void) {
  const char *events[] = {"{'ph':'B','name':'a','ts':1}",
                          "{'ph':'B','name':'b','ts':2}",
                          "{'ph':'s','id':1,'ts':3}",
                          "{'ph':'E','ts':4}",
                          "{'ph':'b','name':'c','id':1,'ts':5}",
                          "{'ph':'E','ts':6}",
                          "{'ph':'f','id':1,'ts':7}",
                          "{'ph':'X','name':'d','ts':8,'dur':1}",
                          "{'ph':'e','id':1,'ts':9}",
                          "{'ph':'C','ts':10,'args':{'n':1}}",
                          "{'ph':'C','ts':11,'args':{'n':2}}",
                          NULL};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (guint round = 0; round < 30; round++) {
    g_autofree char *list = g_strjoinv(",", (char **)events);
    g_autofree char *text = g_strconcat("[", list, "]", NULL);
    g_autoptr(StsCapture) capture = load_json(text);

    assert_list(capture, MARKERS, "name duration_ns", "a 5000|b 2000|c 4000|d 1000");
    g_assert_cmpstr(describe_flows(capture), ==, "b@3000>d@8000");
    g_assert_cmpstr(describe_counters(capture), ==, "n 10000:1 11000:2");
    for (int i = G_N_ELEMENTS(events) - 2; i > 0; i--) {
      int other = g_rand_int_range(random, 0, i + 1);
      const char *event = events[i];
      events[i] = events[other];
      events[other] = event;
    }
  }
}

static void test_threads(void) {
  g_autoptr(StsCapture) capture = load_json(
      "[{'ph':'i','pid':1,'tid':0,'ts':1},{'ph':'i','pid':2.0,'tid':'0','ts':2},{'ph':'i','pid':'gpu','tid':'queue','ts':3},"
      "{'ph':'i','pid':'gpu','tid':2,'ts':4},{'ph':'i','pid':2,'tid':140230112331584,'ts':5},"
      "{'args':{'name':'one'},'ph':'M','name':'thread_name','pid':1,'tid':0},"
      "{'ph':'M','name':'thread_name','pid':2,'tid':0,'args':{'name':'two'}},"
      "{'ph':'M','name':'thread_name','pid':'gpu','tid':2,'args':{'name':'copy'}},"
      "{'ph':'M','name':'thread_name','pid':9,'tid':9,'args':{'name':'silent'}},"
      "{'ph':'M','name':'process_name','pid':2,'args':{'name':'Renderer'}}]");

  assert_list(capture, THREADS, "name pid", "one 1|two 2|queue null|copy null|140230112331584 2");
  g_assert_cmpuint(capture->processes->len, ==, 3);
  g_assert_cmpstr(process_of(capture, "two"), ==, "Renderer");
  g_assert_cmpstr(process_of(capture, "copy"), ==, "gpu");
  g_assert_cmpint(sts_test_thread(capture, "two")->tid, ==, 0);
  g_assert_cmpint(capture->range.start, ==, 1000);
}

static void test_arguments(void) {
  g_autoptr(StsCapture) capture = load_json(
      "[{'args':{'n':-9223372036854775807,'big':18446744073709551615,'x':1.50,'ok':true,'none':null,'zip':'007',"
      "'data':{'url':'a\\'\\u00e9','in':{'k':0},'next':1},'dims':[[1,2],[],{'a':'b','c':1}]},"
      "'ph':'X','cat':'net','name':'all','ts':1,'dur':1,'other':{'name':'no','ts':[9]}},"
      "{'ph':'B','name':'both','ts':2,'args':{'a':1,'b':2}},{'ph':'E','ts':3,'args':{'a':3,'c':4}},"
      "{'ph':'i','name':'stripped','ts':4,'args':'__stripped__'},{'ph':'i','name':'plain','ts':5,'args':null}]");

  g_assert_cmpstr(
      describe_arguments(capture, "all"), ==,
      json("category=net|n=-9223372036854775807|big=18446744073709551615|x=1.50|ok=true|none=null|zip=007|"
           "data.url=a'é|data.in.k=0|data.next=1|dims=[[1, 2], [], {'a': 'b', 'c': 1}]"));
  g_assert_cmpstr(describe_arguments(capture, "both"), ==, "a=3|b=2|c=4");
  g_assert_cmpstr(describe_arguments(capture, "stripped"), ==, "args=__stripped__");
  g_assert_cmpstr(describe_arguments(capture, "plain"), ==, "");
}

static void test_counters(void) {
  g_autoptr(StsCapture) capture =
      load_json("[{'ph':'C','name':'heap','pid':1,'tid':1,'ts':1,'args':{'used':1.5,'free':'2'}},"
                "{'ph':'C','name':'heap','pid':1,'tid':2,'ts':2,'args':{'used':3}},"
                "{'ph':'C','name':'heap','pid':2,'ts':3,'id':'young','args':{'value':4}},"
                "{'ph':'C','name':'heap','pid':1,'ts':4,'args':{'used':1e999}}]");

  g_assert_cmpstr(describe_counters(capture), ==,
                  "heap used 1000:1.5 2000:3|heap free 1000:2|heap young 3000:4");
  g_assert_true(sts_test_has_warning(capture, "1 event has no usable"));
}

static void test_async(void) {
  g_autoptr(StsCapture) capture = load_json(
      "[{'ph':'b','cat':'net','name':'request','id':'0x10','pid':1,'tid':1,'ts':1},"
      "{'ph':'b','cat':'net','name':'connect','id':'0x10','pid':1,'tid':1,'ts':2},"
      "{'ph':'b','cat':'net','name':'other process','id':'0x10','pid':2,'tid':5,'ts':3},"
      "{'ph':'b','cat':'ipc','name':'global','id2':{'global':'call'},'pid':1,'tid':1,'ts':4},"
      "{'ph':'n','cat':'net','name':'step','id':'0x10','pid':1,'tid':1,'ts':5},"
      "{'ph':'e','cat':'net','name':'request','id':16,'pid':1,'tid':2,'ts':6,'args':{'status':200}},"
      "{'ph':'e','cat':'net','id':'0x10','pid':1,'tid':1,'ts':8},"
      "{'ph':'e','cat':'ipc','name':'global','id2':{'global':'call'},'pid':2,'tid':5,'ts':11},"
      "{'ph':'S','name':'old','id':1,'pid':1,'tid':1,'ts':12},{'ph':'F','name':'old','id':1,'pid':1,'tid':1,'ts':13},"
      "{'ph':'e','cat':'net','id':'0x10','pid':1,'tid':1,'ts':14}]");

  assert_list(
      capture, MARKERS, "name tid duration_ns open",
      "request 1 5000 false|connect 1 6000 false|other process 5 11000 true|global 1 7000 false|step 1 0 false|old 1 1000 false");
  g_assert_cmpstr(describe_arguments(capture, "request"), ==, "category=net|status=200");
  g_assert_true(sts_test_has_warning(capture, "1 marker span ends without"));
}

static void test_flows(void) {
  g_autoptr(StsCapture) capture = load_json(
      "[{'ph':'X','name':'task','tid':1,'ts':0,'dur':9},{'ph':'X','name':'post','tid':1,'ts':1,'dur':2},"
      "{'ph':'X','name':'relay','tid':2,'ts':4,'dur':3},{'ph':'X','name':'run','tid':2,'ts':10,'dur':2},"
      "{'ph':'s','id':1,'tid':1,'ts':2},{'ph':'t','id':1,'tid':2,'ts':5},{'ph':'f','id':1,'tid':2,'ts':6},"
      "{'ph':'f','bp':'e','id':2,'tid':2,'ts':6},{'ph':'s','id':2,'tid':1,'ts':6},"
      "{'ph':'s','id':3,'cat':'a','tid':1,'ts':7},{'ph':'f','id':3,'cat':'b','tid':2,'ts':8},"
      "{'ph':'X','name':'out','tid':1,'ts':20,'dur':5,'bind_id':'0x9','flow_out':true},"
      "{'ph':'X','name':'child','tid':1,'ts':20,'dur':1},"
      "{'ph':'X','name':'in','tid':2,'ts':30,'dur':1,'bind_id':'0x9','flow_in':true}]");

  g_assert_cmpstr(describe_flows(capture), ==,
                  "post@2000>relay@5000|relay@5000>run@10000|task@6000>relay@6000|out@20000>in@30000");
  g_assert_true(sts_test_has_warning(capture, "2 flow events have no other end"));

  StsFlowRows in = sts_element_flows_to(capture, find_item(capture, "relay"));
  StsFlowRows out = sts_element_flows_from(capture, find_item(capture, "relay"));
  g_assert_cmpmem(in.rows, in.n_rows * sizeof(guint32), ((guint32[]){0, 2}), 2 * sizeof(guint32));
  g_assert_cmpmem(out.rows, out.n_rows * sizeof(guint32), ((guint32[]){1}), sizeof(guint32));
  g_assert_cmpuint(sts_element_flows_from(capture, find_item(capture, "child")).n_rows, ==, 0);
}

/* One long flow among many short ones must be found from anywhere beneath it. */
static void test_thread_time(void) {
  g_autoptr(StsCapture) capture = load_json(
      "[{'ph':'X','ts':0,'dur':10,'tdur':4},{'ph':'B','ts':20,'tts':100},{'ph':'E','ts':30,'tts':103},"
      "{'ph':'X','ts':40,'dur':10,'tdur':11},{'ph':'X','ts':60,'dur':10,'tdur':0},{'ph':'X','ts':80,'dur':10},"
      "{'ph':'B','ts':100,'tts':200},{'ph':'E','ts':110},{'ph':'B','ts':120,'tts':300}]");

  assert_list(capture, MARKERS, "execution_ns stalled_ns",
              "4000 6000|3000 7000|10000 0|0 10000|null null|null null|null null");
}

/* Thread time beyond 2^32 ns needs a second column; a clock that merely reads that much does not. */
static void test_long_thread_time(void) {
  g_autoptr(StsCapture) brief = load_json(
      "[{'ph':'B','ts':0,'tts':8589933},{'ph':'E','ts':10,'tts':8589937},{'ph':'B','ts':20,'tts':9e6}]");
  g_autoptr(StsCapture) lasting =
      load_json("[{'ph':'X','ts':0,'dur':10,'tdur':4},{'ph':'X','ts':20,'dur':9e6,'tdur':4294967.296},"
                "{'ph':'B','ts':1e7,'tts':3e6},{'ph':'E','ts':3e7,'tts':13e6}]");

  assert_list(brief, MARKERS, "execution_ns", "4000|null");
  g_assert_null(sts_capture_track(brief, 0)->items.thread_time_high);
  assert_list(lasting, MARKERS, "execution_ns", "4000|4294967296|10000000000");
}

/* The search for repeats slackens while there are none, and must take up again. */
static void test_repeats_after_serial_numbers(void) {
  enum { N_LISTS = 10000, N_REPEATED = 50 };
  g_autoptr(StsCapture) capture = sts_capture_new();
  StsStringId name = sts_strings_add(capture->strings, "n");
  gsize settled_size = 0;

  for (int i = 0; i < 3 * N_LISTS; i++) {
    int value = i < N_LISTS ? i : -(i % N_REPEATED);
    sts_arguments_add_integer(&capture->arguments, name, value);
    g_autoptr(GArray) list = sts_arguments_unpack(&capture->arguments, capture->strings,
                                                  sts_arguments_end_list(&capture->arguments));
    g_assert_cmpuint(list->len, ==, 1);
    g_assert_cmpint(g_ascii_strtoll(g_array_index(list, StsArgument, 0).value, NULL, 10), ==, value);
    if (i == 2 * N_LISTS)
      settled_size = capture->arguments.size;
  }
  g_assert_cmpuint(capture->arguments.size - settled_size, <, N_LISTS);
}

/* Each text is compared with the one before it, and here differs from that in one byte. */
static void test_nearly_repeated_texts(void) {
  g_autoptr(StsStrings) strings = sts_strings_new();
  StsLastString last = {0};
  char text[] = "aaaaaaaaaaaaaaaaaaaa";

  for (gsize length = 1; length < sizeof text; length++) {
    for (gsize i = 0; i < 3 * length; i++) {
      text[i / 3] = i % 3 == 2 ? 'a' : 'b';
      const char *added = sts_strings_get(strings, sts_strings_add_again(strings, &last, text, length));
      g_assert_cmpmem(added, strlen(added), text, length);
    }
  }
}

static void test_gpu(void) {
  g_autoptr(StsCapture) capture = load_json(
      "[{'ph':'X','cat':'cuda_runtime','name':'cudaLaunchKernel','pid':50,'tid':51,'ts':10,'dur':5},"
      "{'ph':'X','cat':'cuda_sync','name':'Stream Sync','pid':0,'tid':7,'ts':35,'dur':30,'args':{'stream':7}},"
      "{'ph':'X','cat':'kernel','name':'gemm','pid':0,'tid':7,'ts':40,'dur':20,'args':{'stream':7}},"
      "{'ph':'X','cat':'gpu_memcpy','name':'copy','pid':1,'tid':7,'ts':70,'dur':1,'args':{'stream':7}},"
      "{'ph':'X','cat':'kernel','name':'not a GPU','pid':50,'tid':51,'ts':80,'dur':1},"
      "{'ph':'f','id':4,'pid':0,'tid':7,'ts':40,'bp':'e'},{'ph':'s','id':4,'pid':50,'tid':51,'ts':10}]");

  assert_list(capture, GPU_PACKETS, "engine name tid queued_ns duration_ns",
              "GPU 0 stream 7 gemm 51 30000 20000|GPU 1 stream 7 copy null null 1000");
  assert_list(capture, MARKERS, "name", "cudaLaunchKernel|Stream Sync|not a GPU");
  g_assert_cmpstr(describe_flows(capture), ==, "cudaLaunchKernel@10000>gemm@40000");
  g_assert_cmpstr(describe_arguments(capture, "gemm"), ==, "category=kernel|stream=7");
}

static void test_system_events(void) {
  g_autoptr(StsCapture) capture =
      load_json("{" SYSTEM_EVENTS
                ",'traceEvents':[{'ph':'X','name':'job','pid':7,'tid':8,'ts':1000020,'dur':80,'tdur':1}]}");

  assert_list(capture, MARKERS, "thread start_ns execution_ns stalled_ns",
              "app 101000000000 0 0|work 101000020000 20000 60000");
  g_assert_cmpstr(capture->format, ==, "trace-event-json");
  g_assert_cmpuint(capture->threads->len, ==, 2);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/json/times", test_times);
  g_test_add_func("/json/random-times", test_random_times);
  g_test_add_func("/json/sort-rows", test_sort_rows);
  g_test_add_func("/json/negative-times", test_negative_times);
  g_test_add_func("/json/spans", test_spans);
  g_test_add_func("/json/any-order", test_any_order);
  g_test_add_func("/json/threads", test_threads);
  g_test_add_func("/json/arguments", test_arguments);
  g_test_add_func("/json/counters", test_counters);
  g_test_add_func("/json/async", test_async);
  g_test_add_func("/json/flows", test_flows);
  g_test_add_func("/json/thread-time", test_thread_time);
  g_test_add_func("/json/long-thread-time", test_long_thread_time);
  g_test_add_func("/json/repeats-after-serial-numbers", test_repeats_after_serial_numbers);
  g_test_add_func("/json/nearly-repeated-texts", test_nearly_repeated_texts);
  g_test_add_func("/json/gpu", test_gpu);
  g_test_add_func("/json/system-events", test_system_events);
  return g_test_run();
}
