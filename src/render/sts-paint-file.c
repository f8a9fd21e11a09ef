/* Saves a scene as a picture. */
#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <glib/gi18n.h>

#include "sts-paint.h"
#include "sts-replace.h"

typedef enum { PNG, SVG, PDF, N_FORMATS } Format;

static Format find_format(const char *path) {
  static const char *const endings[] = {[PNG] = ".png", [SVG] = ".svg", [PDF] = ".pdf"};
  g_autofree char *lower = g_ascii_strdown(path, -1);
  Format format = 0;

  while (format < N_FORMATS && !g_str_has_suffix(lower, endings[format]))
    format++;
  return format;
}

gboolean sts_paint_check_path(const char *path, GError **error) {
  if (find_format(path) < N_FORMATS)
    return TRUE;
  g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
              _("A picture’s name must end in .png, .svg or .pdf"));
  return FALSE;
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned int length) {
  g_byte_array_append(bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static int write_bytes(FILE *file, gpointer data) {
  const GByteArray *bytes = data;

  return fwrite(bytes->data, 1, bytes->len, file) == bytes->len ? 0 : errno;
}

gboolean sts_paint_to_file(const StsScene *scene, const StsPalette *palette, const char *font_family,
                           const char *path, GError **error) {
  if (!sts_paint_check_path(path, error) || !sts_origin_check_target(scene->lanes->capture, path, error))
    return FALSE;

  Format format = find_format(path);
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  g_autoptr(StsCanvas) canvas = sts_canvas_new(font_family);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  cairo_surface_t *surface =
      format == PNG   ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene->width, scene->height)
      : format == SVG ? cairo_svg_surface_create_for_stream(append_bytes, bytes, scene->width, scene->height)
                      : cairo_pdf_surface_create_for_stream(append_bytes, bytes, scene->width, scene->height);
  cairo_status_t status = cairo_surface_status(surface);

  if (status == CAIRO_STATUS_SUCCESS) {
    sts_canvas_begin(canvas, surface, palette, 1);
    sts_paint_picture(scene, canvas);
    /* After a failure cairo draws nothing more, and its surface does not tell. */
    status = cairo_status(sts_canvas_get_cairo(canvas));
    sts_canvas_end(canvas);
    if (format == PNG && status == CAIRO_STATUS_SUCCESS)
      status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    status = status != CAIRO_STATUS_SUCCESS ? status : cairo_surface_status(surface);
  }
  cairo_surface_destroy(surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("The picture could not be painted: %s"),
                cairo_status_to_string(status));
    return FALSE;
  }
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS))
    return sts_replace_for(path, sts_origin_get_audience(scene->lanes->capture), write_bytes, bytes, error);
  /* A pipe or a device. */
  return g_file_replace_contents(file, (const char *)bytes->data, bytes->len, NULL, FALSE, G_FILE_CREATE_NONE,
                                 NULL, NULL, error);
}
