/* Which end belongs to which begin. */
#include "json-text.h"

typedef struct {
  const char *story; /* for each microsecond a phase, a name or "-" for none, and perhaps a process */
  const char *spans;
  gboolean has_stray_end;
} Case;

static void check_cases(const Case *cases, gsize n_cases, const char *id) {
  for (const Case *c = cases; c < cases + n_cases; c++) {
    g_auto(GStrv) steps = g_strsplit(c->story, " ", -1);
    g_autoptr(GString) text = g_string_new("[");

    for (guint i = 0; steps[i]; i++)
      g_string_append_printf(text, "{'ph':'%c','name':'%.*s','pid':%c,'tid':1,'ts':%u,%s},", steps[i][0],
                             steps[i][1] != '-', steps[i] + 1, steps[i][2] ? steps[i][2] : '1', i, id);
    g_autoptr(StsCapture) capture =
        load_json(g_string_append(text, "{'ph':'C','ts':9,'args':{'n':1}}]")->str);
    g_test_message("%s", c->story);
    assert_list(capture, MARKERS, "name duration_ns open", c->spans);
    g_assert_cmpint(sts_test_has_warning(capture, "without"), ==, c->has_stray_end);
  }
}

static void test_named_ends(void) {
  static const Case cases[] = {
      {"Ba Bb Bc Eb Ea", "a 4000 false|b 2000 false|c 1000 true"},
      {"Ba Bb Bc Eb E-", "a 4000 false|b 2000 false|c 1000 true"},
      {"Ba Ba Ea Ea", "a 3000 false|a 1000 false"},
      {"Bo Ba Bb Ea Eb Eo", "o 5000 false|a 2000 false|b 2000 false"},
      {"Ba Bb Ex Ey", "a 3000 false|b 1000 false"},
      {"Bo Ba Ex Ea Eo", "o 4000 false|a 2000 false", TRUE},
      {"Ba Bb Ea E-", "a 2000 false|b 1000 true", TRUE},
  };

  check_cases(cases, G_N_ELEMENTS(cases), "'cat':'c'");
}

static void test_plain_ids(void) {
  static const Case cases[] = {
      {"ba1 ea2", "a 1000 false"},
      {"ba1 ea2 ba2 ea1", "a 1000 false|a 1000 false"},
      {"ea1 ba1 ea2 ba2 ea1", "a 1000 false|a 1000 false", TRUE},
      {"ba1 ba2 ea1 ba3 ea3 ea2", "a 2000 false|a 4000 false|a 1000 false"},
      {"ba1 ea2 ea1", "a 2000 false", TRUE},
      {"ba1 ba2 ea3 ea2", "a 2000 false|a 2000 false"},
      {"ba1 bb1 ea1", "a 2000 false|b 8000 true"},
  };

  check_cases(cases, G_N_ELEMENTS(cases), "'id':'0x1f4'");
}

static void test_stated_ids(void) {
  check_cases(&(Case){"ba1 ea2", "a 9000 true", TRUE}, 1, "'id2':{'local':1}");
  check_cases(&(Case){"ba1 ba2 ea1 ea2", "a 3000 false|a 1000 false"}, 1, "'id2':{'global':1}");
}

/* Many ids are open at once, and come and go in any order. */
static void test_many_ids(void) {
  enum { N_IDS = 200, N_EDGES = 5000 };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GString) text = g_string_new("[");
  int begins[N_IDS] = {0}, ends[N_EDGES] = {0};

  for (int time = 1; time < N_EDGES; time++) {
    int id = g_rand_int_range(random, 0, N_IDS);
    g_string_append_printf(text, "{'ph':'%c','name':'a','id':%d,'pid':%d,'tid':1,'ts':%d},",
                           begins[id] ? 'e' : 'b', id / 2, 1 + id % 2, time);
    ends[begins[id]] = time;
    begins[id] = begins[id] ? 0 : time;
  }
  g_autoptr(StsCapture) capture = load_json(g_string_append_c(text, ']')->str);

  g_assert_cmpuint(capture->tracks->len, ==, 2);
  for (guint i = 0; i < capture->tracks->len; i++) {
    const StsItems *items = &sts_capture_track(capture, i)->items;
    for (guint32 row = 0; row < items->table.n_rows; row++)
      g_assert_cmpint(items->flags[row] & STS_ITEM_OPEN ? 0 : items->end[row] / STS_MICROSECOND, ==,
                      ends[items->start[row] / STS_MICROSECOND]);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/span-pairing/named-ends", test_named_ends);
  g_test_add_func("/span-pairing/plain-ids", test_plain_ids);
  g_test_add_func("/span-pairing/stated-ids", test_stated_ids);
  g_test_add_func("/span-pairing/many-ids", test_many_ids);
  return g_test_run();
}
