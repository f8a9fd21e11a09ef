/* The last pages that a journal has had of its deep stacks. */
#pragma once

#include "sts-id-map.h"
#include "sts-journal.h"

/* Starts zeroed. */
typedef struct {
  StsIdMap places; /* by thread and address */
  GPtrArray *pages;
} StsStackPages;

void sts_stack_pages_clear(StsStackPages *self);
void sts_stack_pages_add(StsStackPages *self, const StsPageRecord *page);

/* The 8 bytes at @address, or NULL. */
const guint8 *sts_stack_pages_find(const StsStackPages *self, gint32 tid, guint64 address);
