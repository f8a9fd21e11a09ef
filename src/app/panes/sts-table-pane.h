/* The base of the panes under the timeline: each shows one table that is made from the selection, off the UI
 * thread, and can copy and export it through the actions table.copy, table.copy-all and table.export.
 * The action table.retry takes up a query that was stopped. */
#pragma once

#include "sts-pane.h"
#include "sts-saving.h"
#include "sts-table-view.h"

#define STS_TYPE_TABLE_PANE (sts_table_pane_get_type())
GType sts_table_pane_get_type(void);
#define STS_TABLE_PANE(object) G_TYPE_CHECK_INSTANCE_CAST(object, STS_TYPE_TABLE_PANE, StsTablePane)
#define STS_TABLE_PANE_CLASS(klass) G_TYPE_CHECK_CLASS_CAST(klass, STS_TYPE_TABLE_PANE, StsTablePaneClass)

/* More than this are read only when the user asks. */
enum { STS_MAX_UNASKED_EVENTS = 10000000 };

typedef struct {
  StsPane pane;
  StsTableView *view; /* the subclass's template has it */
  StsQuery loading, copying;
} StsTablePane;

typedef struct {
  StsPaneClass parent_class;

  const char *name;     /* untranslated, for its tab and for screen readers */
  StsQueryType loading; /* a subclass sets its activity */

  /* Optional: called once the view has been given a new table, or NULL for a message instead. */
  void (*shown)(StsTablePane *self, StsResultTable *table);
  /* Optional: what to export, if that is not the sorted table. */
  StsResultExportFunc prepare_export;
  /* Reloads, unless the subclass has more to do. */
  void (*retry)(StsTablePane *self);
} StsTablePaneClass;

/* On a worker thread. */
typedef StsResultTable *(*StsResultMakerFunc)(StsSelection *selection, gconstpointer options,
                                              StsQueryContext *context, GError **error);

/* Copies @options. An empty table is explained as a lack of items of type @items. */
void sts_table_pane_load(StsTablePane *self, StsResultMakerFunc make, gconstpointer options,
                         gsize options_size, StsItemType items);

/* Shows no rows but @message, and a button for table.retry. */
void sts_table_pane_offer(StsTablePane *self, const char *message, const char *button);

/* A query's "stopped", for subclasses that run their own. */
void sts_table_pane_show_stopped(gpointer self, const char *refusal);

/* In class_init: sets the template, and binds its child "view". */
void sts_table_pane_class_set_template(gpointer klass, const char *resource);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsTablePane, g_object_unref)
