/* The items of one type that meet a selection. */
#pragma once

#include "sts-list-visit.h"

/* Their StsElements, in no useful order. */
GArray *sts_list_collect(StsSelection *selection, StsItemType type, StsQueryContext *context, GError **error);

/* Is asked on any thread. Where one is taken, NULL passes everything. */
typedef gboolean (*StsListTest)(StsElement element, gconstpointer data);

GArray *sts_list_collect_if(StsSelection *selection, StsItemType type, StsListTest test, gconstpointer data,
                            StsQueryContext *context, GError **error);

/* How many rows that would give. */
guint64 sts_list_count(StsSelection *selection, StsItemType type, StsListTest test, gconstpointer data,
                       StsQueryContext *context);

/* Sorts StsElements by their starts, keeping the order of those that start together. */
void sts_list_sort_by_time(const StsCapture *capture, GArray *elements, StsQueryContext *context);

/* Takes @elements, and puts them in time order. The columns are the type's fields. */
StsResultTable *sts_list_new_for_elements(StsSelection *selection, StsItemType type, GArray *elements,
                                          StsQueryContext *context, GError **error);
StsResultTable *sts_list_new(StsSelection *selection, StsItemType type, StsQueryContext *context,
                             GError **error);

StsElement sts_list_get_element(const StsResultTable *list, guint32 source_row);

/* The first type of which the capture has any items. */
StsItemType sts_list_find_recorded(const StsCapture *capture);

/* A sentence that says why @selection has no such items: which filter removed the last ones, or how to
 * record some. */
char *sts_list_explain_empty(StsSelection *selection, StsItemType type, StsQueryContext *context,
                             GError **error);
