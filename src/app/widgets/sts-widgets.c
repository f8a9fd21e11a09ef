#include "sts-widgets.h"

const StsPalette *sts_widgets_get_palette(void) {
  AdwStyleManager *style = adw_style_manager_get_default();
  gboolean is_dark = adw_style_manager_get_dark(style);

  return adw_style_manager_get_high_contrast(style) ? sts_palette_get_high_contrast(is_dark)
                                                    : sts_palette_get(is_dark);
}

void sts_widgets_follow_style(GtkWidget *widget) {
  g_signal_connect_object(adw_style_manager_get_default(), "notify", G_CALLBACK(gtk_widget_queue_draw),
                          widget, G_CONNECT_SWAPPED);
}

double sts_get_text_scale(GtkWidget *widget) {
  /* GNOME's text has 11 points at 96 dots an inch. */
  const double usual_pixels = 11 * 96 / 72.0, largest = 3;
  g_autofree char *name = NULL;
  int dpi;

  g_object_get(gtk_widget_get_settings(widget), "gtk-font-name", &name, "gtk-xft-dpi", &dpi, NULL);
  g_autoptr(PangoFontDescription) font = pango_font_description_from_string(name ? name : "");
  double pixels = pango_units_to_double(pango_font_description_get_size(font));
  if (!pango_font_description_get_size_is_absolute(font))
    pixels *= (dpi > 0 ? dpi / 1024.0 : 96) / 72;
  return pixels < usual_pixels * 1.05 ? 1 : MIN(pixels / usual_pixels, largest);
}

static gboolean on_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip) {
  gtk_tooltip_set_text(tooltip, g_object_get_data(G_OBJECT(widget), "sts-tooltip"));
  return TRUE;
}

void sts_set_tooltip(GtkWidget *widget, const char *text) {
  if (!gtk_widget_get_has_tooltip(widget))
    g_signal_connect(widget, "query-tooltip", G_CALLBACK(on_query_tooltip), NULL);
  gtk_widget_set_has_tooltip(widget, TRUE);
  g_object_set_data_full(G_OBJECT(widget), "sts-tooltip", g_strdup(text), g_free);
  gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

void sts_set_behind(GtkWidget *widget, gboolean is_behind) {
  gtk_widget_set_opacity(widget, is_behind ? 0.45 : 1);
}

GtkWidget *sts_label_new(const char *text, const char *css_class) {
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0F, "ellipsize", PANGO_ELLIPSIZE_END, NULL);

  if (css_class)
    gtk_widget_add_css_class(label, css_class);
  return label;
}

/* No line ends between a time and its unit, or with a hyphen that would seem to be part of a name. */
static PangoAttrList *keep_words_whole(const char *text) {
  static GRegex *times;
  PangoAttrList *attributes = pango_attr_list_new();
  g_autoptr(GMatchInfo) match = NULL;
  int start, end;

  if (!times)
    times = g_regex_new("[0-9] [nµm]?s\\b", 0, 0, NULL);
  for (g_regex_match(times, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
    PangoAttribute *whole = pango_attr_allow_breaks_new(FALSE);

    g_match_info_fetch_pos(match, 0, &start, &end);
    whole->start_index = start;
    whole->end_index = end;
    pango_attr_list_insert(attributes, whole);
  }
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  return attributes;
}

GtkWidget *sts_paragraph_new(const char *text, const char *css_class) {
  GtkWidget *label = sts_label_new(text, css_class);
  g_autoptr(PangoAttrList) attributes = keep_words_whole(text);

  g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_NONE, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
               "hexpand", TRUE, "attributes", attributes, NULL);
  return label;
}

GtkWidget *sts_icon_button_new(const char *icon, const char *tooltip, const char *action) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "has-frame", FALSE, "action-name",
                                   action, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_widget_add_css_class(button, "small-icon");
  sts_set_tooltip(button, tooltip);
  sts_set_name(button, tooltip);
  return button;
}

static void draw_swatch(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer pattern) {
  const StsPalette *palette = sts_widgets_get_palette();

  sts_palette_paint_pattern(palette, GPOINTER_TO_UINT(pattern), cr, 0, 0, width, height);
  sts_color_use(GPOINTER_TO_UINT(pattern) <= STS_N_CATEGORIES ? palette->categories[GPOINTER_TO_UINT(pattern)]
                                                              : palette->dim_text,
                cr);
  cairo_rectangle(cr, 0, 0, width, height);
  cairo_stroke(cr);
}

GtkWidget *sts_swatch_new(guint pattern) {
  GtkWidget *swatch =
      g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", 14, "content-height", 14, "valign",
                   GTK_ALIGN_CENTER, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch, GUINT_TO_POINTER(pattern), NULL);
  sts_widgets_follow_style(swatch);
  return swatch;
}

GtkWidget *sts_link_new(GtkWidget *label) {
  GtkWidget *link = g_object_new(GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, NULL);

  gtk_widget_add_css_class(link, "link-like");
  gtk_widget_set_cursor_from_name(link, "pointer");
  return link;
}

GtkWidget *sts_expander_new(GtkWidget *label, GtkWidget *child, gboolean expanded) {
  GtkWidget *expander =
      g_object_new(GTK_TYPE_EXPANDER, "label-widget", label, "child", child, "expanded", expanded, NULL);

  /* Otherwise GTK 4.8 moves the focus into a folded child, which is in no window. */
  g_object_bind_property(expander, "expanded", child, "visible", G_BINDING_SYNC_CREATE);
  return expander;
}

GtkWidget *sts_chip_new(const char *text, const char *tooltip) {
  enum { MAX_WHOLE = 44 };
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4), *label = sts_label_new(text, NULL);
  GtkWidget *chip =
      g_object_new(GTK_TYPE_BUTTON, "child", box, "tooltip-text", tooltip, "valign", GTK_ALIGN_CENTER, NULL);

  /* What lies beside it gives way first. */
  if (g_utf8_strlen(text, -1) <= MAX_WHOLE)
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_NONE);
  else
    g_object_set(label, "width-chars", MAX_WHOLE / 2, "max-width-chars", MAX_WHOLE, "ellipsize",
                 PANGO_ELLIPSIZE_MIDDLE, NULL);
  gtk_box_append(GTK_BOX(box), label);
  gtk_box_append(GTK_BOX(box), gtk_image_new_from_icon_name("window-close-symbolic"));
  gtk_widget_add_css_class(chip, "chip");
  return chip;
}

GtkWidget *sts_action_row_new(const char *title, const char *subtitle) {
  g_autofree char *title_markup = g_markup_escape_text(title, -1);
  g_autofree char *subtitle_markup = g_markup_escape_text(subtitle, -1);

  return g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup, NULL);
}

/* GTK 4.8 mismeasures a label that wraps and ellipsizes, if its text is narrower than the ellipsis. */
static void stop_wrapping(GtkWidget *widget) {
  if (GTK_IS_LABEL(widget))
    gtk_label_set_wrap(GTK_LABEL(widget), FALSE);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    stop_wrapping(child);
}

GtkWidget *sts_choice_row_new(const char *title, const char *subtitle) {
  GtkWidget *row = sts_action_row_new(title, subtitle);

  g_object_set(row, "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);
  stop_wrapping(row);
  return row;
}

void sts_list_box_clear(GtkListBox *list) {
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index(list, 0)))
    gtk_list_box_remove(list, GTK_WIDGET(row));
}

void sts_measure_ahead(GtkWidget *widget) {
  int least_width;

  gtk_widget_measure(widget, GTK_ORIENTATION_HORIZONTAL, -1, &least_width, NULL, NULL, NULL);
  gtk_widget_measure(widget, GTK_ORIENTATION_VERTICAL, -1, NULL, NULL, NULL, NULL);
  gtk_widget_measure(widget, GTK_ORIENTATION_VERTICAL,
                     MAX(gtk_widget_get_allocated_width(widget), least_width), NULL, NULL, NULL, NULL);
}

void sts_box_clear(GtkBox *box) {
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child(GTK_WIDGET(box))))
    gtk_box_remove(box, child);
}

void sts_drop_down_fill(GtkDropDown *drop_down, const StsTerm *terms, guint n_terms) {
  g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);

  for (guint i = 0; i < n_terms; i++)
    gtk_string_list_append(labels, sts_term_label(&terms[i]));
  gtk_drop_down_set_model(drop_down, G_LIST_MODEL(labels));
}

static void on_file_response(GtkNativeDialog *dialog, int response, GObject *owner) {
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog)) : NULL;
  StsFileChosenFunc chosen = g_object_get_data(G_OBJECT(dialog), "chosen");

  if (file)
    chosen(owner, file);
  g_object_set_data(owner, "file-chooser", NULL);
}

static void drop_chooser(gpointer dialog) {
  gtk_native_dialog_destroy(dialog);
  g_object_unref(dialog);
}

void sts_choose_file(GtkWidget *owner, GtkFileChooserAction action, const char *title, const char *name,
                     StsFileChosenFunc chosen) {
  GtkFileChooserNative *dialog =
      gtk_file_chooser_native_new(title, GTK_WINDOW(gtk_widget_get_root(owner)), action, NULL, NULL);

  if (name)
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
  g_object_set_data(G_OBJECT(dialog), "chosen", chosen);
  g_object_set_data_full(G_OBJECT(owner), "file-chooser", dialog, drop_chooser);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_file_response), owner, 0);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
