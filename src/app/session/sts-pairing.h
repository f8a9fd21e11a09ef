/* Two sessions that keep step: one view, one set of filters and one range, shifted so that an instance in
 * each starts at the same place. Selecting a span or a task in either aligns on it. It emits "changed". */
#pragma once

#include "sts-alignment.h"
#include "sts-session.h"

/* The window's capture, and the one that it is compared with. */
typedef enum { STS_OWN, STS_OTHER } StsPaired;

#define STS_TYPE_PAIRING (sts_pairing_get_type())
G_DECLARE_FINAL_TYPE(StsPairing, sts_pairing, STS, PAIRING, GObject)

/* The fields are for reading. Each array is indexed by StsPaired. */
struct _StsPairing {
  GObject parent_instance;
  StsSession *sessions[STS_N_COMPARED];
  StsPaired before;

  StsAlignment *alignment; /* NULL until it is given */
  guint series;
  StsElement anchors[STS_N_COMPARED]; /* STS_NO_ELEMENT stands for the capture's start */

  /* Private. */
  StsFilter *seen[STS_N_COMPARED];
  guint32 seen_target;
  gboolean is_following;
};

/* Both must have their lanes. */
StsPairing *sts_pairing_new(StsSession *own, StsSession *other);

void sts_pairing_swap(StsPairing *self);

/* Takes @alignment, and aligns on its first series. */
void sts_pairing_set_alignment(StsPairing *self, StsAlignment *alignment);

/* NULL if the captures share none. */
const StsSharedSeries *sts_pairing_get_series(const StsPairing *self);

/* The instance of that series which a side is aligned on, or STS_NO_ROW. */
guint32 sts_pairing_get_instance(const StsPairing *self, StsPaired side);
StsTime sts_pairing_get_anchor_time(const StsPairing *self, StsPaired side);

/* Each of these aligns, and fills the view with the two instances. */
void sts_pairing_choose_series(StsPairing *self, guint series);
void sts_pairing_choose_instance(StsPairing *self, StsPaired side, guint32 instance);

/* The same for any two elements, of which one can be missing. They are selected, and the ranges stay. */
void sts_pairing_show(StsPairing *self, const StsElement elements[STS_N_COMPARED]);

/* Whether the ranges are what the sides are aligned on. */
gboolean sts_pairing_covers_anchors(const StsPairing *self);
void sts_pairing_cover_anchors(StsPairing *self, gboolean covers);

/* What is compared of a side: the chosen range, whatever is in view, and the program unless filters say more.
 */
StsFilter *sts_pairing_make_filter(const StsPairing *self, StsPaired side);
