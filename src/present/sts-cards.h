/* The cards of Element Details: each a heading over labelled values. */
#pragma once

#include "sts-element.h"

typedef struct {
  char *label, *value;
  StsElement link; /* what the value leads to, if anything */
} StsDetail;

typedef struct {
  StsDetail heading; /* the first card has none */
  GArray *details;   /* StsDetail */
  gboolean expanded; /* at first */

  StsStackId stack;
  gboolean stack_is_borrowed; /* an interrupt's: its outer frames are those of what it interrupted */
  const char *missing_stack;  /* where a stack belongs but none was recorded: how to record one */

  /* A span's stalls are among these rows of this thread. */
  StsThreadId thread;
  guint32 first_stall, end_stall;
} StsCard;

/* An empty array of StsCard. */
GArray *sts_cards_new(void);

/* Both take @value. The card is valid until the next one is added. */
StsCard *sts_cards_add(GArray *cards, const char *title, char *value, StsElement link, gboolean expanded);
void sts_card_add(StsCard *self, const char *label, char *value, StsElement link);
