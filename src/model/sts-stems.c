#include "sts-stems.h"

#define SEPARATORS " #:=_-"

typedef struct {
  guint32 family; /* its place plus one; 0 if the name has no number */
  guint32 track;  /* the last that has a span of this name, plus one; 0 if none has */
} Name;

/* The names that share a stem. */
typedef struct {
  char *stem;
  guint64 n_names, n_spans, n_repeats; /* a repeat has the name of an earlier span of its track */
} Family;

typedef struct {
  const StsCapture *capture;
  Name *names; /* for each string */
  GArray *families;
  GHashTable *places; /* stem → family */
} Census;

gsize sts_span_measure_stem(const char *name) {
  gsize length = strlen(name), digits = length;

  while (digits > 0 && g_ascii_isdigit(name[digits - 1]))
    digits--;
  gsize stem = digits;
  while (stem > 0 && strchr(SEPARATORS, name[stem - 1]))
    stem--;
  return digits < length && stem < digits ? stem : 0;
}

static guint32 join_family(Census *self, const char *name) {
  gsize length = sts_span_measure_stem(name);

  if (length == 0)
    return 0;
  g_autofree char *stem = g_strndup(name, length);
  guint32 family = GPOINTER_TO_UINT(g_hash_table_lookup(self->places, stem));
  if (family == 0) {
    family = self->families->len + 1;
    g_hash_table_insert(self->places, stem, GUINT_TO_POINTER(family));
    g_array_append_vals(self->families, &(Family){g_steal_pointer(&stem)}, 1);
  }
  g_array_index(self->families, Family, family - 1).n_names++;
  return family;
}

static void count_spans(Census *self, const StsTrack *track, guint32 number) {
  const StsItems *items = &track->items;

  for (guint32 row = 0; row < items->table.n_rows; row++) {
    Name *name = &self->names[items->name[row]];
    if (items->flags[row] & STS_ITEM_INSTANT)
      continue;
    if (name->track == 0)
      name->family = join_family(self, sts_capture_string(self->capture, items->name[row]));
    if (name->family != 0) {
      Family *family = &g_array_index(self->families, Family, name->family - 1);
      family->n_spans++;
      family->n_repeats += name->track == number;
    }
    name->track = number;
  }
}

void sts_capture_find_stems(StsCapture *self) {
  if (self->counts.markers == 0)
    return;
  guint32 n_strings = sts_strings_count(self->strings);
  g_autofree Name *names = g_new0(Name, n_strings);
  g_autoptr(GArray) families = g_array_new(FALSE, FALSE, sizeof(Family));
  g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Census census = {self, names, families, places};

  for (guint32 i = 0; i < self->tracks->len; i++)
    if (sts_capture_track(self, i)->channel.kind == STS_CHANNEL_MARKER)
      count_spans(&census, sts_capture_track(self, i), i + 1);
  for (StsStringId id = 0; id < n_strings; id++) {
    const Family *family = names[id].family ? &g_array_index(families, Family, names[id].family - 1) : NULL;
    if (!family || family->n_names < 2 || family->n_repeats * 2 >= family->n_spans)
      continue;
    StsStringId stem = sts_strings_add(self->strings, family->stem);
    if (stem >= n_strings || names[stem].track == 0)
      sts_id_map_set(&self->stems, id, stem);
  }
}

gboolean sts_span_is_frame(const char *name) {
  static const char *const stems[] = {"Choreographer#doFrame", "DrawFrames", "DrawFrame", "Frame", "frame"};
  gsize length = sts_span_measure_stem(name);

  for (gsize i = 0; i < G_N_ELEMENTS(stems); i++)
    if (g_str_has_prefix(name, stems[i]) && (strlen(stems[i]) == length || name[strlen(stems[i])] == '\0'))
      return TRUE;
  return FALSE;
}
