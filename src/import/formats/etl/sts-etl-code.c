#include "sts-etl-code.h"

#include "sts-tracker.h"

/* How many regions that held an address at other times are passed over before it counts as unknown. */
enum { MAX_CANDIDATES = 1024 };

enum { METHOD_NAME_OFFSET = 36, MODULE_PATH_OFFSET = 24 };

/* Texts are read from the records only for the few regions that a frame lies in. */
typedef struct {
  guint64 start, end;
  guint64 reach; /* the highest end of this region and those before it */
  StsTime since, until;
  guint64 identity;
  const StsEtlRecord *record, *id, *pdb;
  guint32 known; /* an image's module or a method's frame, once it is needed; else STS_NO_ID */
} Region;

typedef enum { IMAGES, METHODS, N_LAYERS } Layer;

typedef struct {
  GArray *regions[N_LAYERS];
  gboolean is_sorted[N_LAYERS];
} Space;

/* What an address was found to be. Most are in many stacks. */
typedef struct {
  guint64 address;
  StsTime expiry;
  guint32 asker; /* the process, and whether it is a return address */
  StsFrameId frame;
} Recent;

enum { N_RECENTS = 1 << 13 };

struct _StsEtlCode {
  StsEtlLog *log;
  StsEtlTasks *tasks;
  const StsEtlPaths *paths;
  StsEtlModules *modules;
  GArray *spaces; /* by process */
  guint32 kernel;
  StsIdMap latest[N_LAYERS]; /* a process and a start → its last region */
  StsIdMap ids, pdbs;        /* likewise → the position of its last such record */
  StsIdMap clr_modules;      /* a process and a module's id → the position of its record */
  StsFrameId unknown[2];     /* outside the kernel and in it; 0 until needed */

  GArray *changes; /* StsTime, in order: when code came or went */
  guint n_past_changes;
  Recent *recents;
};

static void clear_space(gpointer data) {
  for (Layer layer = 0; layer < N_LAYERS; layer++)
    g_clear_pointer(&((Space *)data)->regions[layer], g_array_unref);
}

StsEtlCode *sts_etl_code_new(StsEtlLog *log, StsEtlTasks *tasks, const StsEtlPaths *paths,
                             StsEtlModules *modules) {
  StsEtlCode *self = g_new(StsEtlCode, 1);

  *self = (StsEtlCode){log,
                       tasks,
                       paths,
                       modules,
                       sts_states_new(sizeof(Space)),
                       sts_etl_tasks_get_process(tasks, STS_ETL_IDLE_PID),
                       .changes = g_array_new(FALSE, FALSE, sizeof(StsTime)),
                       .recents = g_new0(Recent, N_RECENTS)};
  g_array_set_clear_func(self->spaces, clear_space);
  return self;
}

void sts_etl_code_free(StsEtlCode *self) {
  g_array_unref(self->spaces);
  g_array_unref(self->changes);
  g_free(self->recents);
  for (Layer layer = 0; layer < N_LAYERS; layer++)
    sts_id_map_clear(&self->latest[layer]);
  sts_id_map_clear(&self->ids);
  sts_id_map_clear(&self->pdbs);
  sts_id_map_clear(&self->clr_modules);
  g_free(self);
}

static GArray *regions_of(StsEtlCode *self, guint32 process, Layer layer) {
  Space *space = sts_states_get(self->spaces, sizeof(Space), process);

  if (!space->regions[layer])
    space->regions[layer] = g_array_new(FALSE, FALSE, sizeof(Region));
  return space->regions[layer];
}

static Region *find_latest(StsEtlCode *self, guint32 process, Layer layer, guint64 start) {
  guint32 index = sts_id_map_get(&self->latest[layer], sts_etl_key(start, process));
  GArray *regions = regions_of(self, process, layer);

  return index < regions->len ? &g_array_index(regions, Region, index) : NULL;
}

/* What has no record of its loading has been there since the start, or since the last thing there went. */
static Region *add_region(StsEtlCode *self, guint32 process, Layer layer, Region fresh) {
  const StsEtlRecord *record = fresh.record;
  gboolean is_load = record->kind == STS_ETL_IMAGE_LOAD || record->kind == STS_ETL_METHOD_LOAD;
  gboolean is_unload = record->kind == STS_ETL_IMAGE_UNLOAD || record->kind == STS_ETL_METHOD_UNLOAD;
  Region *region = find_latest(self, process, layer, fresh.start);
  gboolean is_other = region && (region->end != fresh.end || region->identity != fresh.identity);

  if (is_load || is_unload || is_other)
    g_array_append_val(self->changes, record->time);
  if (!region || is_other) {
    GArray *regions = regions_of(self, process, layer);
    fresh.since = is_load ? record->time : region ? MIN(region->until, record->time) : 0;
    fresh.known = STS_NO_ID;
    sts_id_map_set(&self->latest[layer], sts_etl_key(fresh.start, process), regions->len);
    g_array_append_val(regions, fresh);
    region = &g_array_index(regions, Region, regions->len - 1);
  }
  region->until = is_unload ? record->time : STS_TIME_LIMIT;
  return region;
}

/* Merging gives these records the time of their image's. */
static const StsEtlRecord *find_companion(const StsEtlCode *self, const StsIdMap *map, guint64 key,
                                          StsTime time) {
  guint32 position = sts_id_map_get(map, key);
  const StsEtlRecord *record = position != STS_NO_ID ? sts_etl_log_get(self->log, position) : NULL;

  return record && record->time == time ? record : NULL;
}

static void survey_image(StsEtlCode *self, const StsEtlRecord *record) {
  StsBinary payload = sts_etl_payload(record);
  guint64 base = sts_etl_take_pointer(&payload, record), size = sts_etl_take_pointer(&payload, record);
  gint32 pid = (gint32)sts_binary_number(&payload, 4);
  guint32 checksum = record->version >= 2 ? sts_binary_number(&payload, 4) : 0;

  payload.failed |= size > G_MAXUINT32 || base + size < base;
  if (!sts_etl_log_check(self->log, &payload))
    return;
  guint32 process = sts_etl_tasks_get_process(self->tasks, pid);
  Region *region =
      add_region(self, process, IMAGES, (Region){base, base + size, .identity = checksum, .record = record});
  if (!region->id)
    region->id = find_companion(self, &self->ids, sts_etl_key(base, process), record->time);
  if (!region->pdb)
    region->pdb = find_companion(self, &self->pdbs, sts_etl_key(base, process), record->time);
}

static void survey_companion(StsEtlCode *self, const StsEtlRecord *record) {
  gboolean is_id = record->kind == STS_ETL_IMAGE_ID;
  StsBinary payload = sts_etl_payload(record);
  guint64 base = sts_etl_take_pointer(&payload, record);

  sts_etl_skip_pointers(&payload, record, is_id); /* the size */
  gint32 pid = (gint32)sts_binary_number(&payload, 4);
  if (!sts_etl_log_check(self->log, &payload))
    return;
  guint32 process = sts_etl_tasks_get_process(self->tasks, pid);
  Region *region = find_latest(self, process, IMAGES, base);

  if (region && region->record->time == record->time)
    *(is_id ? &region->id : &region->pdb) = record;
  sts_id_map_set(is_id ? &self->ids : &self->pdbs, sts_etl_key(base, process), self->log->position);
}

static void survey_managed(StsEtlCode *self, const StsEtlRecord *record) {
  guint32 process = sts_etl_tasks_get_process(self->tasks, record->pid);
  StsBinary payload = sts_etl_payload(record);
  guint64 id = sts_binary_number(&payload, 8);

  sts_binary_take(&payload, 8);
  guint64 start = sts_binary_number(&payload, 8), size = sts_binary_number(&payload, 4);
  if (record->kind == STS_ETL_CLR_MODULE)
    sts_id_map_set(&self->clr_modules, sts_etl_key(id, process), self->log->position);
  else if (sts_etl_log_check(self->log, &payload))
    add_region(self, process, METHODS, (Region){start, start + size, .identity = id, .record = record});
}

void sts_etl_code_survey(StsEtlCode *self, const StsEtlRecord *record) {
  if (record->kind <= STS_ETL_IMAGE_ALIVE)
    survey_image(self, record);
  else if (record->kind <= STS_ETL_IMAGE_PDB)
    survey_companion(self, record);
  else
    survey_managed(self, record);
}

static int compare_starts(gconstpointer left, gconstpointer right) {
  const Region *a = left, *b = right;

  return (a->start > b->start) - (a->start < b->start);
}

static void sort_regions(GArray *regions) {
  guint64 reach = 0;

  g_array_sort(regions, compare_starts);
  for (guint i = 0; i < regions->len; i++) {
    Region *region = &g_array_index(regions, Region, i);
    region->reach = reach = MAX(reach, region->end);
  }
}

/* Of the regions that hold the address at @time, the one that came last. With @looks_ahead and none of
 * those, the one that comes next. */
static Region *find_region(StsEtlCode *self, guint32 process, Layer layer, guint64 address, StsTime time,
                           gboolean looks_ahead) {
  Space *space = process < self->spaces->len ? &g_array_index(self->spaces, Space, process) : NULL;

  if (!space || !space->regions[layer])
    return NULL;
  if (G_UNLIKELY(!space->is_sorted[layer]))
    sort_regions(space->regions[layer]);
  space->is_sorted[layer] = TRUE;

  Region *regions = (Region *)space->regions[layer]->data, *present = NULL, *next = NULL;
  guint low = 0, high = space->regions[layer]->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (regions[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  for (guint i = low; i-- > 0 && regions[i].reach > address && low - i <= MAX_CANDIDATES;) {
    Region *region = &regions[i];
    if (address >= region->end || time > region->until)
      continue;
    if (region->since <= time && (!present || region->since > present->since))
      present = region;
    else if (region->since > time && (!next || region->since < next->since))
      next = region;
  }
  return present || !looks_ahead ? present : next;
}

static guint32 open_module(StsEtlCode *self, const Region *region) {
  const StsEtlRecord *record = region->record;
  StsBinary payload = sts_binary_from(sts_etl_payload(record), (gsize)2 * record->pointer_size + 4);
  StsEtlImage image = {.size = region->end - region->start};
  g_autofree char *pdb_name = NULL;

  if (record->version >= 2) {
    sts_binary_take(&payload, 4); /* the checksum */
    image.link_time = sts_binary_number(&payload, 4);
    sts_binary_take(&payload, 4 + record->pointer_size + 16); /* the preferred base, among reserved fields */
  }
  image.path = sts_etl_paths_read(self->paths, payload, self->log->capture->strings);
  if (region->id) {
    payload = sts_binary_from(sts_etl_payload(region->id), (gsize)2 * region->id->pointer_size + 4);
    image.link_time = sts_binary_number(&payload, 4);
  }
  if (region->pdb) {
    payload = sts_binary_from(sts_etl_payload(region->pdb), region->pdb->pointer_size + 4);
    image.pdb_guid = sts_guid_take(&payload);
    image.pdb_age = sts_binary_number(&payload, 4);
    StsText name = sts_binary_text(payload);
    image.pdb_path = pdb_name = g_strndup(name.at, sts_text_length(name));
  }
  return sts_etl_modules_open(self->modules, &image);
}

static StsFrameId name_in_image(StsEtlCode *self, Region *region, guint64 address, gboolean in_kernel,
                                gboolean is_return_address) {
  if (G_UNLIKELY(region->known == STS_NO_ID))
    region->known = open_module(self, region);
  return sts_etl_modules_get_frame(self->modules, region->known, address - region->start, in_kernel,
                                   is_return_address);
}

static StsFrameId name_method(StsEtlCode *self, const Region *region, guint32 process) {
  StsCapture *capture = self->log->capture;
  StsBinary payload = sts_binary_from(sts_etl_payload(region->record), 8);
  guint32 module = sts_id_map_get(&self->clr_modules, sts_etl_key(sts_binary_number(&payload, 8), process));

  payload = sts_binary_from(sts_etl_payload(region->record), METHOD_NAME_OFFSET);
  g_autofree char *type = sts_etl_take_text(&payload);
  g_autofree char *method = sts_etl_take_text(&payload);
  g_autofree char *name = g_strconcat(type, *type ? "." : "", method, NULL);
  StsFrame frame = {.function = sts_strings_add(capture->strings, name)};

  if (module != STS_NO_ID) {
    payload = sts_binary_from(sts_etl_payload(sts_etl_log_get(self->log, module)), MODULE_PATH_OFFSET);
    frame.module = sts_etl_paths_read(self->paths, payload, capture->strings);
  }
  return sts_stacks_add_frame(&capture->stacks, &frame);
}

/* Returns 0, which is no frame, if nothing is known to be there. */
static StsFrameId look_up(StsEtlCode *self, guint32 process, guint64 address, StsTime time,
                          gboolean is_return_address, gboolean looks_ahead) {
  /* A call can be the last instruction of its code. */
  guint64 inside = address - is_return_address;
  Region *region;

  if (address >> 63 == 0) {
    if ((region = find_region(self, process, METHODS, inside, time, FALSE))) {
      if (region->known == STS_NO_ID)
        region->known = name_method(self, region, process);
      return region->known;
    }
    if ((region = find_region(self, process, IMAGES, inside, time, looks_ahead)))
      return name_in_image(self, region, address, FALSE, is_return_address);
  }
  region = find_region(self, self->kernel, IMAGES, inside, time, looks_ahead);
  return region ? name_in_image(self, region, address, address > G_MAXINT32, is_return_address) : 0;
}

static StsFrameId name_address(StsEtlCode *self, guint32 process, guint64 address, StsTime time,
                               gboolean is_return_address) {
  StsFrameId frame = look_up(self, process, address, time, is_return_address, FALSE);
  gboolean in_kernel = address >> 63 != 0;

  if (frame != 0)
    return frame;
  if (self->unknown[in_kernel] == 0) {
    StsStringId name = sts_strings_add(self->log->capture->strings, STS_UNKNOWN_FUNCTION);
    StsFrame unknown = {name, name, .origin = in_kernel ? STS_FRAME_KERNEL : STS_FRAME_LIBRARY,
                        .unnamed = TRUE};
    self->unknown[in_kernel] = sts_stacks_add_frame(&self->log->capture->stacks, &unknown);
  }
  return self->unknown[in_kernel];
}

static StsTime find_next_change(StsEtlCode *self, StsTime time) {
  const StsTime *changes = (const StsTime *)self->changes->data;

  while (self->n_past_changes < self->changes->len && changes[self->n_past_changes] < time)
    self->n_past_changes++;
  return self->n_past_changes < self->changes->len ? changes[self->n_past_changes] : STS_TIME_LIMIT;
}

StsFrameId sts_etl_code_find_frame(StsEtlCode *self, guint32 process, guint64 address, StsTime time,
                                   gboolean is_return_address) {
  guint32 asker = (address >> 63 ? self->kernel : process) << 1 | is_return_address;
  Recent *recent = &self->recents[sts_hash_mix(address + asker) % N_RECENTS];

  if (recent->address != address || recent->asker != asker || time >= recent->expiry)
    *recent = (Recent){address, find_next_change(self, time), asker,
                       name_address(self, process, address, time, is_return_address)};
  return recent->frame;
}

/* A process's first thread starts before its program is loaded. */
StsStackId sts_etl_code_find_start(StsEtlCode *self, const StsEtlThread *thread, StsTime time) {
  StsFrameId frame = look_up(self, thread->process, thread->start_address, time, FALSE, TRUE);

  return sts_stacks_add(&self->log->capture->stacks, STS_NO_STACK, &frame, frame != 0);
}
