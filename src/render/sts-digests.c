#include "sts-digests.h"

#include "sts-flame-chart.h"
#include "sts-idling.h"
#include "sts-resource-history.h"

typedef struct {
  StsLaneId id;
  gpointer data;
  GDestroyNotify free_func;
} Digest;

struct _StsDigests {
  StsIdMap places;
  GPtrArray *digests; /* reference counted */
};

static void clear_digest(gpointer digest) {
  ((Digest *)digest)->free_func(((Digest *)digest)->data);
}

static void release_digest(gpointer digest) {
  g_atomic_rc_box_release_full(digest, clear_digest);
}

static gconstpointer keep(StsDigests *self, Digest *digest) {
  sts_id_map_set(&self->places, sts_id_pair(digest->id.kind, digest->id.index), self->digests->len);
  g_ptr_array_add(self->digests, digest);
  return digest->data;
}

static Digest *find(const StsDigests *self, StsLaneId id) {
  guint32 place = self ? sts_id_map_get(&self->places, sts_id_pair(id.kind, id.index)) : STS_NO_ID;

  return place == STS_NO_ID ? NULL : g_ptr_array_index(self->digests, place);
}

StsDigests *sts_digests_new(const StsDigests *earlier) {
  StsDigests *self = g_new0(StsDigests, 1);

  self->digests = g_ptr_array_new_with_free_func(release_digest);
  /* They are small, and their lanes come and go with each fold and each letter of a search. */
  for (guint i = 0; earlier && i < earlier->digests->len; i++) {
    Digest *digest = g_ptr_array_index(earlier->digests, i);
    if (digest->id.kind == STS_LANE_THREAD)
      keep(self, g_atomic_rc_box_acquire(digest));
  }
  return self;
}

void sts_digests_free(StsDigests *self) {
  sts_id_map_clear(&self->places);
  g_ptr_array_unref(self->digests);
  g_free(self);
}

gboolean sts_lane_needs_digest(const StsCapture *capture, StsLaneId id) {
  return sts_lane_has_cells(id) ||
         (id.kind == STS_LANE_THREAD &&
          sts_capture_thread(capture, id.index)->runs.table.n_rows >= STS_BLOCK_ROWS);
}

gconstpointer sts_digests_inherit(StsDigests *self, const StsDigests *earlier, StsLaneId id) {
  Digest *own = find(self, id), *digest = find(earlier, id);

  return own ? own->data : digest ? keep(self, g_atomic_rc_box_acquire(digest)) : NULL;
}

gconstpointer sts_digests_make(StsDigests *self, const StsCapture *capture, StsLaneId id,
                               StsQueryContext *context) {
  Digest *digest = g_atomic_rc_box_new(Digest);

  if (id.kind == STS_LANE_FLAMES)
    *digest =
        (Digest){id, sts_flame_chart_new(capture, id.index, context), (GDestroyNotify)sts_flame_chart_free};
  else if (id.kind == STS_LANE_RESOURCE)
    *digest = (Digest){id, sts_resource_history_new(capture, id.index, context),
                       (GDestroyNotify)sts_resource_history_free};
  else
    *digest = (Digest){id, sts_idle_blocks_new(capture, sts_capture_thread(capture, id.index)), g_free};
  return keep(self, digest);
}
