/* Small things that several panes are made of. */
#pragma once

#include <adwaita.h>

#include "sts-accessibility.h"
#include "sts-palette.h"

#define STS_UI(name) "/org/stallscope/Stallscope/" name

/* In class_init: binds the template child that is named like the struct's field. */
#define STS_BIND(klass, Type, field) \
  gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(klass), Type, field)
#define STS_CALLBACK(klass, function) \
  gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(klass), function)

const StsPalette *sts_widgets_get_palette(void);

/* Repaints @widget when the palette changes. */
void sts_widgets_follow_style(GtkWidget *widget);

/* How many times larger than usual the desktop's text is; at least 1. */
double sts_get_text_scale(GtkWidget *widget);

/* For rows of widgets: gtk_widget_set_tooltip_text() waits for the X server each time. */
void sts_set_tooltip(GtkWidget *widget, const char *text);

/* Fades figures that are out of date. */
void sts_set_behind(GtkWidget *widget, gboolean is_behind);

/* Plain text, from the left, shortened to fit. @css_class can be NULL. */
GtkWidget *sts_label_new(const char *text, const char *css_class);

/* The same, but it wraps, and takes the spare room. */
GtkWidget *sts_paragraph_new(const char *text, const char *css_class);

/* A small button without a frame, for @action. */
GtkWidget *sts_icon_button_new(const char *icon, const char *tooltip, const char *action);

/* A square in the look that the timeline gives a category, or unknown time. */
GtkWidget *sts_swatch_new(guint pattern);

/* A button that looks like a link, around @label. */
GtkWidget *sts_link_new(GtkWidget *label);

/* Folds @child away under @label. */
GtkWidget *sts_expander_new(GtkWidget *label, GtkWidget *child, gboolean expanded);

/* A button that shows something in force, and a cross for removing it. */
GtkWidget *sts_chip_new(const char *text, const char *tooltip);

/* An AdwActionRow of plain text. */
GtkWidget *sts_action_row_new(const char *title, const char *subtitle);

/* The same, to be activated, with one line for each text. */
GtkWidget *sts_choice_row_new(const char *title, const char *subtitle);

/* Finds the styles, loads the fonts and shapes the text of what is new in @widget. GTK keeps all that, so it
 * takes a turn of the main loop of its own, and the next frame is shorter. */
void sts_measure_ahead(GtkWidget *widget);

void sts_box_clear(GtkBox *box);
void sts_list_box_clear(GtkListBox *list);

/* Fills a drop-down with the labels of @n_terms terms. */
void sts_drop_down_fill(GtkDropDown *drop_down, const StsTerm *terms, guint n_terms);

/* Asks for a file, and calls @chosen unless the user cancels or @owner goes first. @name is what to suggest
 * when saving. */
typedef void (*StsFileChosenFunc)(gpointer owner, GFile *file);

void sts_choose_file(GtkWidget *owner, GtkFileChooserAction action, const char *title, const char *name,
                     StsFileChosenFunc chosen);
