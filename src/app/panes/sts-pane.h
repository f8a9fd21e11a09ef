/* The base of every widget that shows a session. A pane out of sight does no work: it catches up when
 * it is mapped. */
#pragma once

#include <adwaita.h>

#include "sts-session.h"

#define STS_TYPE_PANE (sts_pane_get_type())
GType sts_pane_get_type(void);
#define STS_PANE(object) G_TYPE_CHECK_INSTANCE_CAST(object, STS_TYPE_PANE, StsPane)
#define STS_PANE_CLASS(klass) G_TYPE_CHECK_CLASS_CAST(klass, STS_TYPE_PANE, StsPaneClass)

typedef struct {
  AdwBin parent_instance;
  StsSession *session; /* NULL until it is bound, and once it is disposed */
  StsQuery query;      /* for the subclass; cancelled on disposal */
  StsFacetMask facets; /* whose totals it shows; set before it is mapped */
  StsChange pending;
} StsPane;

typedef struct {
  AdwBinClass parent_class;
  StsChange watches;

  /* @changes are those of the watched ones that have happened; at first, all of them but a selection
   * that is not there yet. */
  void (*refresh)(StsPane *self, StsChange changes);
} StsPaneClass;

/* Binds every pane at or below @widget. */
void sts_pane_bind_all(GtkWidget *widget, StsSession *session);

/* Refreshes as if the selection had changed: for when the pane's own controls have. */
void sts_pane_reload(StsPane *self);

/* For a query's "stopped", where a pane has nothing to undo. */
void sts_pane_explain_stop(gpointer self, const char *refusal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsPane, g_object_unref)
