#include "sts-track.h"

G_DEFINE_FINAL_TYPE(StsTrack, sts_track, STS_TYPE_CHANNEL)

static const StsColumn counter_schema[] = {STS_COLUMN(StsCounter, time), STS_COLUMN(StsCounter, value), {0}};

static void sts_track_finalize(GObject *object) {
  StsTrack *self = STS_TRACK(object);

  sts_items_clear(&self->items);
  sts_table_clear(&self->counter.table);
  sts_peaks_clear(&self->counter.highest);
  sts_peaks_clear(&self->counter.lowest);
  G_OBJECT_CLASS(sts_track_parent_class)->finalize(object);
}

static void sts_track_class_init(StsTrackClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_track_finalize;
}

static void sts_track_init(StsTrack *self) {
  self->thread = STS_NO_THREAD;
  self->counter.table.schema = counter_schema;
  sts_items_init(&self->items);
}

void sts_track_add_value(StsTrack *self, StsTime time, double value) {
  guint32 row = sts_table_append(&self->counter.table);

  self->counter.time[row] = time;
  self->counter.value[row] = value;
}

static double counter_value(gconstpointer counter, guint32 row) {
  return ((const StsCounter *)counter)->value[row];
}

static double negated_counter_value(gconstpointer counter, guint32 row) {
  return -counter_value(counter, row);
}

void sts_track_seal(StsTrack *self) {
  StsCounter *counter = &self->counter;

  sts_items_seal(&self->items);
  sts_table_trim(&counter->table);
  if (counter->table.summaries_borrowed) {
    sts_peaks_borrow(&counter->highest, counter_value, counter, counter->table.n_rows);
    sts_peaks_borrow(&counter->lowest, negated_counter_value, counter, counter->table.n_rows);
  } else {
    sts_peaks_init(&counter->highest, counter_value, counter, counter->table.n_rows);
    sts_peaks_init(&counter->lowest, negated_counter_value, counter, counter->table.n_rows);
  }
}
