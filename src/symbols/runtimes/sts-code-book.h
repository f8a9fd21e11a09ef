/* What has been said of a live process's generated code, so that each address is read and told once, and
 * anew when its memory is used again. */
#pragma once

#include "sts-code-fact.h"
#include "sts-peek.h"

/* A compiled function, or anything else that occupies memory and names addresses. */
typedef struct {
  guint64 start, end;
  guint64 identity;   /* differs from that of whatever else has lain there */
  guint64 checked_at; /* the round in which it was last found unchanged */
  gpointer details;
  GDestroyNotify free_details;
  guint kind;    /* the reader's own number for the type of those */
  guint64 since; /* it names nothing that happened earlier */

  gboolean is_confirmed; /* for the reader's own use */
  guint32 serial;
} StsOccupant;

typedef struct _StsCodeBook StsCodeBook;

/* Borrows @memory. */
StsCodeBook *sts_code_book_new(const StsMemory *memory, StsCodeSink sink);
void sts_code_book_free(StsCodeBook *self);

/* NULL if none is known there. Valid until the book starts over. */
StsOccupant *sts_code_book_find(StsCodeBook *self, guint64 address);

/* Notes what has just been found, and takes its details. Returns the known occupant if it is the same. One
 * that takes another's place counts only from now on. */
StsOccupant *sts_code_book_enter(StsCodeBook *self, const StsOccupant *found);

/* Whether the caller should now tell what @address is, for an event at @time. @occupant is NULL if that is
 * unknown; what no longer holds is then taken back. */
gboolean sts_code_book_must_tell(StsCodeBook *self, const StsOccupant *occupant, guint64 address,
                                 guint64 time);

/* Bounds its memory. Returns whether it has forgotten everything, and has said so to the sink. */
gboolean sts_code_book_start_over_if_full(StsCodeBook *self);
