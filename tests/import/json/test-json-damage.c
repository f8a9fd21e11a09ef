/* Trace-event JSON as programs really write it, and as crashes leave it. */
#include "json-text.h"

#define A "{'ph':'X','name':'a','ts':1,'dur':1}"
#define B "{'ph':'X','name':'b','ts':2,'dur':1,'args':{'list':[{'x':1},{'y':2}]}}"
#define C "{'ph':'X','name':'c','ts':3,'dur':1}"

static void test_harmless_forms(void) {
  static const char *const forms[] = {
      "[" A "," B "," C ",]",
      "{'traceEvents':[" A "," B "," C ",\n],'otherData':{'traceEvents':[{'ph':'X'}]}}",
      "[" A "\n" B ",,\n" C "]",
      "{'traceEvents':[" A "," B "," C "],}",
      A "\n" B "\n" C "\n",
      A ",\n" B ",\n" C ",\n",
      "[" A "]\n{'traceEvents':[" B "]}[" C "]",
      "\xef\xbb\xbf\r\n[\r\n" A ",\r\n\r\n" B ", // two\r\n" C "\r\n]\r\n",
      "[me@box ~]$ cat trace.json\n[" A "," B "," C "]",
      "\n\n[" A "," B "," C "]",
  };

  for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
    g_autoptr(StsCapture) capture = load_json(forms[i]);
    assert_list(capture, MARKERS, "name", "a|b|c");
    g_assert_cmpuint(capture->warnings->len, ==, 0);
  }
}

static void test_warnings(void) {
  static const char *const cases[][3] = {
      {"[" A "," B ",", "a|b", "not closed"},
      {"{'traceEvents':[" A ",{'ph':'X','name':'b','ts':2,'dur':1", "a", "cut off within an event"},
      {"[" A ",{'ph':'X','ts',2]}," C "]", "a|c", "broken in 1 place, at byte 52"},
      {"[" A ",{'ph':'X','ts':2,'name':'cut" A "," C "]", "a|c", "broken in 1 place"},
      {"[" A ",{'ph':'X','ts':2,'args':{'n':1" A "," C "]", "a|c", "broken in 1 place"},
      {"{'traceEvents':[" A "],'otherData':{'traceEvents':[" B "," C "]}}", "a",
       "passed over: otherData (2)"},
      {"{'traceEvents':[" A "],'systemTraceEvents':{'name':'ETW','content':[{'ts':1}]}}", "a",
       "systemTraceEvents (1)"},
      {"{'traceEvents':[" A "],'powerTraceAsString':'# mA\\n0.1 5\\n0.2 6\\n'}", "a",
       "powerTraceAsString (2)"},
      {"{'loss':NaN,'traceEvents':[" A "," C "]}", "a|c", "broken in 1 place, at byte 8"},
      {"[" A "," C "]\n$ ", "a|c", "broken in 1 place"},
      {"[" A ",{'ph':'X','ts':1e30,'dur':1},{'ph':'X','ts':1,'dur':'long'},{'ph':'B'},{'ts':1}]", "a",
       "4 events have no usable"},
      {"[" A ",{'ph':'N','ts':1},{'ph':'O','ts':1},{'ph':'N','ts':1}]", "a",
       "passed over: phase N (2), phase O (1)"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = load_json(cases[i][0]);
    assert_list(capture, MARKERS, "name", cases[i][1]);
    if (!sts_test_has_warning(capture, cases[i][2]))
      g_error("No warning says “%s”", cases[i][2]);
  }
}

static void test_refusals(void) {
  static const char *const cases[][2] = {
      {"{'traceEvents':[]}", "holds no span"},
      {"{'traceEvents':[{'ph':'X','na", "cut off"},
      {"[{'ph'}]", "broken at byte 6"},
      {"{'name':'package'}", "not a capture"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(sts_test_try_load(json(cases[i][0]), -1, &error));
    g_assert_nonnull(strstr(error->message, cases[i][1]));
  }
}

/* Tokens and damage fall on the edges of blocks, and the events begin beyond the first. */
static void test_long_file(void) {
  enum { N_EVENTS = 20000, BROKEN_EVERY = 3 };
  g_autofree char *padding = g_strnfill(2000000, 'x');
  g_autoptr(GString) text = g_string_new(NULL);

  g_string_printf(text, "{'metadata':'%s','traceEvents':[", padding);
  for (int i = 0; i < N_EVENTS; i++)
    g_string_append_printf(text, "{'ph':'X','name':'n\\u00e9','ts':%d,'dur'%s},\n", i,
                           i % BROKEN_EVERY == 2 ? "" : ":1");
  g_autoptr(StsCapture) capture = sts_test_load_text(json(g_string_append(text, "{}]}")->str));

  g_assert_cmpuint(capture->counts.markers, ==, N_EVENTS - N_EVENTS / BROKEN_EVERY);
  g_assert_true(sts_test_has_warning(capture, "broken in 6666 places"));
}

static void test_deep_arguments(void) {
  enum { DEPTH = 100000 };
  g_autoptr(GString) text = g_string_new("[{'ph':'i','name':'deep','ts':1,'args':");

  for (int i = 0; i < DEPTH; i++)
    g_string_append(text, "{'k':");
  g_string_append_c(text, '1');
  for (int i = 0; i <= DEPTH; i++)
    g_string_append_c(text, '}');
  g_autoptr(StsCapture) capture = load_json(g_string_append_c(text, ']')->str);

  g_assert_true(g_str_has_prefix(describe_arguments(capture, "deep"), json("k.k.k.k.k.k.k.k={'k': {'k':")));
}

static const char sample[] =
    "{'traceEvents':[" A "," B ",{'ph':'M','name':'thread_name','pid':7,'tid':8,'args':{'name':'work'}},"
    "{'ph':'B','name':'d','pid':7,'tid':8,'ts':1000011.5,'tts':5,'args':{'o':{'p':'q'}}},"
    "{'ph':'s','id':1,'pid':7,'tid':8,'ts':1000012},{'ph':'E','pid':7,'tid':8,'ts':1000019,'tts':9,'args':{'r':1}},"
    "{'ph':'X','cat':'kernel','name':'k','pid':0,'tid':7,'ts':1000040,'dur':20,'args':{'stream':7}},"
    "{'ph':'f','id':1,'pid':0,'tid':7,'ts':1000040,'bp':'e'},{'ph':'C','name':'n','pid':'p','ts':-5,'args':{'v':1.5}},"
    "{'ph':'b','id2':{'local':'0x1'},'ts':7},{'ph':'e','id2':{'local':'0x1'},'ts':8},"
    "{'ph':'i','ts':9,'bind_id':2,'flow_in':true,'flow_out':true},"
    "{'ph':'X','name':'a\\q 'b'','ts':3,'dur':1,'args':{'n':1,5,'w':[inf]}},{'ph':'P','name':'Profile','ts':1},"
    "{'ph':'P','name':'ProfileChunk','ts':2,'args':{'data':{'cpuProfile':{'nodes':[{'id':1,'parent':2,'callFrame':{}}],"
    "'samples':[1]},'timeDeltas':[1]}}}],'samples':[{'ts':1,'sf':1}],'stackFrames':{'1':{'name':'f','parent':1}}," SYSTEM_EVENTS
    "}";

static void test_cut_anywhere(void) {
  const char *text = json(sample);

  for (gssize length = 1; text[length] != '\0'; length++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(StsCapture) capture = sts_test_try_load(text, length, &error);
    if (length >= (gssize)strlen("{'traceEvents':[" A))
      g_assert_true(sts_test_has_warning(capture, "cut off") || sts_test_has_warning(capture, "not closed"));
    else
      g_assert_nonnull(error);
  }
}

static void test_mangled(void) {
  g_autoptr(GBytes) bytes = g_bytes_new(json(sample), strlen(sample));

  sts_test_mangle(bytes, 1, g_test_thorough() ? 30000 : 600);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/json-damage/harmless-forms", test_harmless_forms);
  g_test_add_func("/json-damage/warnings", test_warnings);
  g_test_add_func("/json-damage/refusals", test_refusals);
  g_test_add_func("/json-damage/long-file", test_long_file);
  g_test_add_func("/json-damage/deep-arguments", test_deep_arguments);
  g_test_add_func("/json-damage/cut-anywhere", test_cut_anywhere);
  g_test_add_func("/json-damage/mangled", test_mangled);
  return g_test_run();
}
