/* The picture of a native file that is not checked yet. */
#include "native-bytes.h"
#include "sts-paint.h"
#include "sts-preview.h"

typedef struct {
  StsCapture *unchecked, *checked; /* either can be NULL */
  GError *error;
} Opening;

static void opening_clear(Opening *self) {
  g_clear_object(&self->unchecked);
  g_clear_object(&self->checked);
  g_clear_error(&self->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opening, opening_clear)

static void keep_unchecked(StsCapture *unchecked, gpointer opening) {
  ((Opening *)opening)->unchecked = unchecked;
}

static Opening open_with_preview(const GByteArray *bytes) {
  const char *path = sts_test_write("previewed.stallscope", bytes->data, bytes->len);
  Opening self = {0};
  StsCapture *checked =
      sts_load(&(StsLoadOptions){.path = path, .previewer = {keep_unchecked, &self}}, NULL, &self.error);

  self.checked = checked;
  g_unlink(path);
  return self;
}

typedef struct {
  int n_columns; /* in few, a small capture too is painted from its summaries */
  double zoom, anchor;
  gboolean is_unfolded;
  int sort_by;
} Look;

/* The pixels of all lanes. */
static GBytes *paint(StsCapture *capture, Look look) {
  static StsCanvas *canvas; /* kept, since loading fonts takes far longer than painting */
  g_autoptr(StsLayout) layout = sts_layout_new();

  layout->sort_by = look.sort_by;
  g_autoptr(StsPreview) preview = sts_preview_new(capture, layout);
  g_autoptr(StsLanes) unfolded =
      sts_lanes_new(capture, layout,
                    &(StsLaneOptions){capture->target, .sort_range = STS_ALL_TIME, .revealed = STS_NO_LANE_ID,
                                      .is_hasty = TRUE});
  const StsLanes *lanes = look.is_unfolded ? unfolded : preview->lanes;
  int width = STS_HEADER_WIDTH + look.n_columns, height = STS_LANES_TOP + CLAMP(lanes->height, 1, 3000);
  StsScene scene = sts_preview_get_scene(preview, width, height, STS_DEFAULT_TOGGLES);
  guint32 *pixels = g_new(guint32, (gsize)width * height);
  cairo_surface_t *image =
      cairo_image_surface_create_for_data((guint8 *)pixels, CAIRO_FORMAT_ARGB32, width, height, width * 4);

  scene.lanes = lanes;
  scene.view = sts_view_zoom(capture, scene.view, look.zoom, look.anchor);
  canvas = canvas ? canvas : sts_canvas_new("Sans");
  sts_canvas_begin(canvas, image, sts_palette_get(FALSE), 1);
  sts_paint(&scene, canvas);
  g_assert_cmpint(cairo_status(sts_canvas_get_cairo(canvas)), ==, CAIRO_STATUS_SUCCESS);
  sts_canvas_end(canvas);
  cairo_surface_destroy(image);
  return g_bytes_new_take(pixels, (gsize)width * height * sizeof *pixels);
}

static Look draw_look(GRand *random) {
  return (Look){1 + g_rand_int(random) % (2U << g_rand_int_range(random, 0, 9)),
                g_rand_boolean(random) ? 1 : 1 << g_rand_int_range(random, 1, 12), g_rand_double(random),
                g_rand_int(random) % 4 > 0, g_rand_boolean(random) ? -1 : STS_CATEGORY_SYNCHRONIZATION};
}

static gboolean look_the_same(StsCapture *capture, StsCapture *other, Look look) {
  g_autoptr(GBytes) expected = paint(capture, look);
  g_autoptr(GBytes) found = paint(other, look);

  return g_bytes_equal(expected, found);
}

static GByteArray *save_sample(const char *path) {
  g_autoptr(StsCapture) capture = path ? sts_test_load(path) : load_many_trace_events();

  return save(capture, STS_ALL_TIME);
}

static void test_same_as_checked(gconstpointer path) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GByteArray) bytes = save_sample(path);
  g_auto(Opening) opening = open_with_preview(bytes);

  g_assert_true(opening.unchecked->is_unchecked && !opening.checked->is_unchecked);
  g_assert_true(look_the_same(opening.checked, opening.unchecked, (Look){1000, 1, .sort_by = -1}));
  for (guint round = 0; round < (g_test_thorough() ? 300 : 20); round++)
    g_assert_true(look_the_same(opening.checked, opening.unchecked, draw_look(random)));
}

/* With values of the section's own, at other places; with those at the types' limits; or with noise. */
static void forge(GByteArray *bytes, const StsSection *section, GRand *random) {
  static const gint64 limits[] = {0, -1, -2, G_MAXINT32, G_MAXINT64, G_MININT64, STS_TIME_LIMIT - 1};
  gsize width = 1 << g_rand_int_range(random, 0, 4), n_cells = section->size / width;
  guint8 *cells = bytes->data + section->offset;
  int kind = g_rand_int_range(random, 0, 3);

  for (gsize n_left = n_cells > 0 ? 1 + (n_cells >> g_rand_int_range(random, 0, 10)) : 0; n_left > 0;
       n_left--) {
    gint64 value = kind == 0 ? limits[g_rand_int(random) % G_N_ELEMENTS(limits)]
                             : (gint64)((guint64)g_rand_int(random) << 32 | g_rand_int(random));
    if (kind == 1)
      memcpy(&value, cells + g_rand_int(random) % n_cells * width, width);
    memcpy(cells + g_rand_int(random) % n_cells * width, &value, width);
  }
}

/* The sanitizers judge the painting. The checksum is left wrong, so each file that has changed is refused. */
static void test_forged(gconstpointer path) {
  static const char *const painted[] = {"runs.",     "edges.", "operations.", "tasks.",          "turns.",
                                        "counters.", "items.", "samples.",    "thread_samples.", "overview"};
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  g_autoptr(GByteArray) sound = save_sample(path);
  const StsNativeHeader *header = (gconstpointer)sound->data;
  const StsSection *sections = (gconstpointer)(sound->data + header->directory);
  guint n_painted = 0;

  for (guint64 i = 0; i < header->n_sections * (g_test_thorough() ? 200 : 3); i++) {
    const StsSection *section = &sections[i % header->n_sections];
    gboolean is_painted = FALSE;

    for (gsize table = 0; table < G_N_ELEMENTS(painted); table++)
      is_painted |= g_str_has_prefix(section->name, painted[table]);
    if (!is_painted || section->size == 0 || g_str_has_suffix(section->name, ".present"))
      continue;
    g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), sound->data, sound->len);
    forge(bytes, section, random);
    g_auto(Opening) opening = open_with_preview(bytes);
    if (memcmp(bytes->data, sound->data, sound->len) != 0)
      g_assert_error(opening.error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED);
    if (opening.unchecked)
      g_bytes_unref(paint(opening.unchecked, draw_look(random)));
    n_painted += opening.unchecked != NULL;
  }
  g_assert_cmpuint(n_painted, >=, 10);
}

/* Totals that are within bounds pass a spot check, and are found out only by their rows. */
static void test_untrue_summary(void) {
  g_autoptr(GByteArray) bytes = save_sample("data/demo/game.stallscope.xz");
  g_autoptr(StsCapture) sound = open_bytes(bytes);
  const StsSection *sums = find_section(bytes, "runs.block_sums");

  memset(bytes->data + sums->offset, 0, sums->size);
  mend_checksum(bytes);
  g_auto(Opening) opening = open_with_preview(bytes);
  g_assert_false(look_the_same(sound, opening.unchecked, (Look){10, 1, .sort_by = -1}));
  g_assert_nonnull(strstr(opening.error->message, "“runs.block_sums”"));
}

/* To build them would take all of its rows on trust. */
static void test_without_summaries(void) {
  g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(sts_test_read("tests/store/version-1.stallscope.xz"));
  g_auto(Opening) opening = open_with_preview(bytes);

  g_assert_null(opening.unchecked);
  g_assert_nonnull(opening.checked);
}

int main(int argc, char **argv) {
  const char *recording = "data/demo/game.stallscope.xz";

  sts_test_init(&argc, &argv);
  g_test_add_data_func("/preview/same/recording", recording, test_same_as_checked);
  g_test_add_data_func("/preview/same/perf", "tests/data/frames-fp.script.txt.xz", test_same_as_checked);
  g_test_add_data_func("/preview/same/one-program", "tests/data/one-program.ftrace.txt",
                       test_same_as_checked);
  g_test_add_data_func("/preview/same/events", NULL, test_same_as_checked);
  g_test_add_data_func("/preview/forged/recording", recording, test_forged);
  g_test_add_data_func("/preview/forged/events", NULL, test_forged);
  g_test_add_func("/preview/untrue-summary", test_untrue_summary);
  g_test_add_func("/preview/without-summaries", test_without_summaries);
  return g_test_run();
}
