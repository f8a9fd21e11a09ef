/* Each palette must be readable, also with each kind of colour blindness. */
#include <math.h>

#include "sts-palette.h"
#include "sts-test.h"

typedef struct {
  double of[3];
} Triple;

/* On linear RGB. After the first, those of Machado, Oliveira and Fernandes (2009), at full severity. */
static const struct {
  const char *name;
  double matrix[3][3];
} visions[] = {
    {"normal vision", {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
    {"protanopia",
     {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}}},
    {"deuteranopia",
     {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}}},
    {"tritanopia",
     {{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}}},
};

/* To CIE XYZ, as shares of white. */
static const double to_xyz[3][3] = {
    {0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}};

static Triple to_linear(StsColor color) {
  Triple linear;

  for (int i = 0; i < 3; i++) {
    double value = (color >> (16 - 8 * i) & 0xff) / 255.0;
    linear.of[i] = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
  }
  return linear;
}

static Triple transform(const double matrix[3][3], Triple from) {
  Triple to;

  for (int i = 0; i < 3; i++)
    to.of[i] = CLAMP(matrix[i][0] * from.of[0] + matrix[i][1] * from.of[1] + matrix[i][2] * from.of[2], 0, 1);
  return to;
}

static Triple see_as_lab(StsColor color, guint vision) {
  Triple xyz = transform(to_xyz, transform(visions[vision].matrix, to_linear(color)));

  for (int i = 0; i < 3; i++)
    xyz.of[i] = xyz.of[i] > 0.008856 ? cbrt(xyz.of[i]) : 7.787 * xyz.of[i] + 16 / 116.0;
  return (Triple){{116 * xyz.of[1] - 16, 500 * (xyz.of[0] - xyz.of[1]), 200 * (xyz.of[1] - xyz.of[2])}};
}

/* The distance is in CIELAB, where about 2.3 can just be noticed. */
static void check_apart(StsColor a, StsColor b) {
  const double least = 15;

  for (guint vision = 0; vision < G_N_ELEMENTS(visions); vision++) {
    Triple p = see_as_lab(a, vision), q = see_as_lab(b, vision);
    double distance = hypot(p.of[0] - q.of[0], hypot(p.of[1] - q.of[1], p.of[2] - q.of[2]));
    if (distance < least)
      g_test_fail_printf("With %s, %06x and %06x are only %.1f apart", visions[vision].name, a, b, distance);
  }
}

/* WCAG's ratio. */
static void check_contrast(StsColor a, StsColor b, double least) {
  double p = transform(to_xyz, to_linear(a)).of[1] + 0.05, q = transform(to_xyz, to_linear(b)).of[1] + 0.05;

  if (MAX(p / q, q / p) < least)
    g_test_fail_printf("%06x on %06x has a contrast of only %.2f", a, b, MAX(p / q, q / p));
}

static StsColor get_hatch(const StsPalette *palette, StsCategory category) {
  return sts_color_mix(palette->background, palette->categories[category], palette->hatch);
}

/* Execution is told from the stalls by being solid. */
static void test_color_blindness(gconstpointer data) {
  const StsPalette *palette = data;

  for (StsCategory a = 0; a < STS_N_CATEGORIES; a++)
    for (StsCategory b = 0; b < a; b++)
      check_apart(get_hatch(palette, a), get_hatch(palette, b));
  for (guint pattern = 0; pattern < STS_N_PATTERNS; pattern++)
    check_apart(palette->context_switch, sts_palette_get_pattern_ground(palette, pattern));
  check_apart(sts_palette_get_bar(palette, TRUE), sts_palette_get_bar(palette, FALSE));
  /* A comparison's flame graph shows more time in one of these, and less in the other. */
  check_apart(palette->context_switch, palette->accent);
}

static void check_text(const StsPalette *palette, double least) {
  const StsColor solids[] = {palette->foreign, palette->directions[0], palette->directions[1]};

  check_contrast(palette->dim_text, palette->background, least);
  check_contrast(palette->dim_text, palette->group_background, least);
  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++)
    check_contrast(palette->text, sts_palette_get_pattern_ground(palette, category), least);
  check_contrast(palette->text, sts_palette_pale(palette, palette->foreign), least);
  check_contrast(sts_palette_get_bar(palette, TRUE), palette->background, 3);
  for (gsize i = 0; i < G_N_ELEMENTS(solids); i++)
    check_contrast(palette->text_on_solid, solids[i], least);
  for (guint i = 0; i < STS_N_HUES; i++) {
    check_contrast(palette->text_on_solid, palette->hues[i], least);
    check_contrast(palette->text, sts_palette_pale(palette, palette->hues[i]), least);
  }
}

static void test_contrast(void) {
  for (int is_dark = FALSE; is_dark <= TRUE; is_dark++) {
    const StsPalette *high = sts_palette_get_high_contrast(is_dark);

    check_text(sts_palette_get(is_dark), 4.5);
    check_text(high, 7);
    check_contrast(sts_palette_get_bar(high, FALSE), high->background, 3);
    check_contrast(high->border, high->background, 3);
    for (StsCategory category = 0; category <= STS_N_CATEGORIES; category++)
      check_contrast(get_hatch(high, category), high->background, 3);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_data_func("/palette/color-blindness/light", sts_palette_get(FALSE), test_color_blindness);
  g_test_add_data_func("/palette/color-blindness/dark", sts_palette_get(TRUE), test_color_blindness);
  g_test_add_data_func("/palette/color-blindness/light-high-contrast", sts_palette_get_high_contrast(FALSE),
                       test_color_blindness);
  g_test_add_data_func("/palette/color-blindness/dark-high-contrast", sts_palette_get_high_contrast(TRUE),
                       test_color_blindness);
  g_test_add_func("/palette/contrast", test_contrast);
  return g_test_run();
}
