/* Events whose writer pasted names and numbers into a template, as PyTorch does. */
#include "json-text.h"

#define BEFORE "{'ph':'X','name':'before','ts':1,'dur':1}"
#define AFTER "{'ph':'X','name':'after','ts':3,'dur':1}"

/* Each is to be read as it stands. */
static const char *const names[] = {
    "plain",
    "pkg\\core\\__init__.py(21): blend",
    "torch\\nn\\functional.py(9): relu",
    "C:\\temp\\run.py",
    "C:\\temp\\",
    "\\\\server\\share\\util.py(1): go",
    "say \"b\"",
    "5\" disk",
    "{\"device\": \"cpu\", \"name\": \"half\"}(12): run",
    "x = {\"a\": \"b\"}",
    "{\"cut",
    "Library(\"test\", \"IMPL\")(1): <module>",
    "bell\a, escape\x1b",
};

/* As written, and as shown. */
static const char *const values[][2] = {
    {"7", "7"},
    {"inf", "inf"},
    {"-nan(ind)", "-nan(ind)"},
    {"N/A", "N/A"},
    {"not given ", "not given"},
    {"3,250000", "3.250000"},
    {"0,015", "0.015"},
    {"1,234", "1,234"},
    {"", "null"},
    {"\"C:\\Users\\me\\\"", "C:\\Users\\me\\"},
    {"[inf, 2,]", "[\"inf\", 2]"},
    {"{'size': [1, 2]}", "{'size': [1, 2]}"},
};

static void append_event(GString *text, const char *name, int time, const char *value, gboolean is_last) {
  g_string_append_printf(text,
                         "\n  {\n    \"ph\": \"X\", \"name\": \"%s\", \"pid\": 5, \"tid\": 6,\n"
                         "    \"ts\": %d, \"dur\": 1,\n    \"args\": {\n      \"v\": %s%s\n    }\n  }",
                         name, time, value, is_last ? "" : ", \"w\": 1");
}

static void test_each_alone(void) {
  for (gsize i = 0; i < G_N_ELEMENTS(names) + 2 * G_N_ELEMENTS(values); i++) {
    gboolean tries_name = i < G_N_ELEMENTS(names), is_last = i % 2;
    const char *name = names[tries_name ? i : 0];
    const char *const *value = values[tries_name ? 0 : (i - G_N_ELEMENTS(names)) / 2];
    g_autoptr(GString) text = g_string_new(json("{'traceEvents':[" BEFORE ","));

    append_event(text, name, 2, value[0], is_last);
    g_autoptr(StsCapture) capture = sts_test_load_text(g_string_append(text, json("," AFTER "]}"))->str);
    g_autofree char *arguments = g_strdup_printf("v=%s%s", value[1], is_last ? "" : "|w=1");
    g_assert_cmpstr(describe_arguments(capture, name), ==, arguments);
    assert_list(capture, MARKERS, "start_ns duration_ns tid", "1000 1000 null|2000 1000 6|3000 1000 null");
    g_assert_false(sts_test_has_warning(capture, "skipped"));
  }
}

static void test_any_block_edges(void) {
  enum { N_EVENTS = 300, N_ROUNDS = 12 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GString) text = g_string_new("{\"traceEvents\": [");
  const char *chosen[N_EVENTS], *warning = NULL;

  for (int i = 0; i < N_EVENTS; i++) {
    gboolean is_sound = g_rand_boolean(random);
    chosen[i] = names[is_sound ? 0 : g_rand_int_range(random, 0, G_N_ELEMENTS(names))];
    append_event(text, chosen[i], i, values[is_sound ? 0 : i % G_N_ELEMENTS(values)][0],
                 g_rand_boolean(random));
    g_string_append(text, i + 1 < N_EVENTS ? "," : "]}");
  }
  for (int round = 0; round < N_ROUNDS; round++) {
    g_autofree char *size = g_strdup_printf("%d", 64 + round * round * 17);
    g_setenv("STALLSCOPE_BLOCK_SIZE", size, TRUE);
    g_setenv("STALLSCOPE_THREADS", round % 2 ? "3" : "1", TRUE);
    g_autoptr(StsCapture) capture = sts_test_load_text(text->str);

    g_assert_cmpuint(capture->counts.markers, ==, N_EVENTS);
    for (guint32 row = 0; row < N_EVENTS; row++)
      g_assert_cmpstr(sts_capture_string(capture, sts_capture_track(capture, 0)->items.name[row]), ==,
                      chosen[row]);
    g_assert_cmpuint(capture->warnings->len, ==, 1);
    warning = warning ? warning : keep_text(g_string_new(capture->warnings->pdata[0]));
    g_assert_cmpstr(capture->warnings->pdata[0], ==, warning);
  }
  g_unsetenv("STALLSCOPE_BLOCK_SIZE");
  g_unsetenv("STALLSCOPE_THREADS");
}

static void test_forms(void) {
  static const char *const cases[][2] = {
      {"[{'ph':'X','ts':1000,5,'dur':2,25,'name':'a'}]", "a 2250"},
      {"[{'ph':'X','ts':1 'dur':2, tid': 0,'name':'a','args':{,}}]", "a 2000"},
      {"[{'ph':'X','ts':1,'dur':2,'name':'C:\\temp\\'}]", "C:\\temp\\ 2000"},
      {"[{'ph':'X','ts':1,'dur':2,'name':'a\xff\x01'}]", "a\uFFFD\x01 2000"},
      {"{'ph':'X','ts':1,'dur':2,'name':'a','args':{'x':nan}}\n" AFTER "\n", "a 2000|after 1000"},
      {"[{'ph':'i','ts':1,'name':'data\\train'},{'ph':'i','ts':2,'name':'data\\eval'}]",
       "data\\train 0|data\\eval 0"},
      {"[{'ph':'i','ts':1,'name':'a\\tb'},{'ph':'i','ts':2,'name':'a\\\\b\\'','args':{'x':inf}}]",
       "a\tb 0|a\\b\" 0"},
      {"[{'ph':'X','ts':1,'dur':inf,'name':'a'}," AFTER "]", "after 1000"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = load_json(cases[i][0]);
    assert_list(capture, MARKERS, "name duration_ns", cases[i][1]);
    g_assert_true(sts_test_has_warning(capture, "not valid JSON"));
  }
}

static void test_hole(void) {
  g_autoptr(GString) text = g_string_new(json("[" BEFORE ",{'ph':'X','ts':2,'name':'one"));
  static const char hole[512];

  g_string_append_len(text, hole, sizeof hole);
  g_string_append(text, json("other','dur':9}," AFTER "]"));
  g_autoptr(StsCapture) capture = sts_test_try_load(text->str, (gssize)text->len, NULL);
  assert_list(capture, MARKERS, "name", "before|after");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/json-mending/each-alone", test_each_alone);
  g_test_add_func("/json-mending/any-block-edges", test_any_block_edges);
  g_test_add_func("/json-mending/forms", test_forms);
  g_test_add_func("/json-mending/hole", test_hole);
  return g_test_run();
}
