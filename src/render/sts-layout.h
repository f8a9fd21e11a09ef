/* How the user has arranged the lanes. It goes by names, not ids, so it carries to the next capture. */
#pragma once

#include "sts-terms.h"

typedef enum {
  STS_TOGGLE_SWITCHES = 1 << 0,
  STS_TOGGLE_BOLD_SWITCHES = 1 << 1,
  STS_TOGGLE_SHADE = 1 << 2,
} StsToggles;

enum { STS_N_TOGGLES = 3 };

#define STS_DEFAULT_TOGGLES (STS_TOGGLE_SWITCHES | STS_TOGGLE_SHADE)

/* Indexed by a toggle's bit number. */
extern const StsTerm sts_toggles[];

/* All zero for a lane that the user has left alone. */
typedef struct {
  gboolean hidden, pinned;
  guint rank;         /* its place among its siblings, from 1 */
  StsToggles on, off; /* where it differs from the timeline's toggles */
} StsLaneSettings;

typedef struct {
  GHashTable *lanes; /* key → StsLaneSettings */
  int sort_by;       /* the StsCategory by whose share threads are ordered, or -1 */
} StsLayout;

StsLayout *sts_layout_new(void);
void sts_layout_free(StsLayout *self);

StsLaneSettings sts_layout_get(const StsLayout *self, const char *key);
void sts_layout_set(StsLayout *self, const char *key, StsLaneSettings settings);

/* Refuses what it cannot read whole, a newer version included. */
StsLayout *sts_layout_from_json(const char *text, gssize length, GError **error);
char *sts_layout_to_json(const StsLayout *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsLayout, sts_layout_free)
