/* Goes through the items of one type that meet a selection, on all cores and without listing them. */
#pragma once

#include "sts-fields.h"

/* The part of @selection that items of @type are held against by time. The other facets are about the
 * items themselves: under a marker's name the list has the markers of that name, not those within them. */
StsSelection *sts_list_get_backdrop(StsSelection *selection, StsItemType type, StsQueryContext *context);

/* As in an StsMapMerge. A part has whole owners, and gets their items in the order of owners and rows. */
typedef struct {
  gsize part_size;
  void (*begin)(gpointer part, gconstpointer data);
  void (*visit)(gpointer part, StsElement element);
  void (*end)(gpointer part); /* can be NULL */
  void (*merge)(gpointer part, gpointer data);
} StsListVisitor;

void sts_list_visit(const StsSelection *selection, const StsSelection *backdrop, StsItemType type,
                    StsQueryContext *context, double share, const StsListVisitor *visitor, gpointer data);
