/* A sheet as a table or a tree. It sorts in the model, off the UI thread.
 *
 * Signals, each with a row of the sheet's source:
 *   "row-selected", by the pointer or the keys
 *   "row-clicked", with the GdkModifierType
 *   "row-activated", by a double click or Enter */
#pragma once

#include <adwaita.h>

#include "sts-result-table.h"

#define STS_TYPE_SHEET_VIEW (sts_sheet_view_get_type())
G_DECLARE_FINAL_TYPE(StsSheetView, sts_sheet_view, STS, SHEET_VIEW, AdwBin)

/* A column of the owner's own widgets. */
typedef struct {
  const char *title; /* untranslated */
  guint position;
  int width; /* 0 to take the spare room */
  GtkWidget *(*make)(void);
  void (*update)(gpointer owner, GtkWidget *widget, const StsSheet *sheet, guint32 source_row);
} StsExtraColumn;

/* Both are set before the first sheet. @id names a menu of menus.ui. */
void sts_sheet_view_set_extra_column(StsSheetView *self, const StsExtraColumn *column, gpointer owner);
void sts_sheet_view_set_menu(StsSheetView *self, const char *id);

/* Shows the cells again, for when the extra column depends on more than the sheet. */
void sts_sheet_view_update(StsSheetView *self);

/* Keeps the sort order, if the columns stay the same. With no rows, it shows @when_empty. */
void sts_sheet_view_show(StsSheetView *self, StsSheet *sheet, const char *when_empty);

/* Instead of any rows. With a label for @button, a button runs @action. */
void sts_sheet_view_show_message(StsSheetView *self, const char *message, const char *button,
                                 const char *action);

/* Whether it has been sorting for long enough to show it. */
gboolean sts_sheet_view_is_behind(StsSheetView *self);

/* For screen readers. */
void sts_sheet_view_set_name(StsSheetView *self, const char *name);

/* The sheet that the rows in sight are from, as it was given and as it is sorted; NULL with none. */
StsSheet *sts_sheet_view_get_sheet(StsSheetView *self);
StsSheet *sts_sheet_view_get_sorted(StsSheetView *self);

/* A row of the source, or STS_NO_ROW. */
guint32 sts_sheet_view_get_selected(StsSheetView *self);

/* In a tree: opens each row of @path, which starts among the outermost rows, and selects the last one. */
void sts_sheet_view_select_path(StsSheetView *self, const guint32 *path, guint length);

/* In a tree: opens the first rows, as far as @n_levels deep. */
void sts_sheet_view_expand_first(StsSheetView *self, guint n_levels);

/* The first source rows from the top, as guint32, with those of open rows. */
GArray *sts_sheet_view_list_rows(StsSheetView *self, guint32 most);

/* Takes the focus, and selects the first row in sight unless one is selected. */
void sts_sheet_view_select_any(StsSheetView *self);
