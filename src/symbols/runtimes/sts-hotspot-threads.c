#include "sts-hotspot-threads.h"

#include "sts-id-map.h"

enum {
  MAX_THREADS = 1 << 15,
  MAX_FIELDS_SIZE = 1 << 13,
  MAX_NAME = 512,
  MAX_ANCESTORS = 8,
  OBJECT_CLASS = 8
};

#define OWNABLE_CLASS "java/util/concurrent/locks/AbstractOwnableSynchronizer"

typedef struct {
  guint64 address;
  guint64 system, stack_base, stack_size;
} Thread;

struct _StsHotspotThreads {
  const StsHotspotTables *tables;
  const StsMemory *memory;
  GArray *threads, *tids; /* side by side */
  StsIdMap places;        /* by tid */
  guint64 list;
  GBytes *addresses; /* what it held; NULL unless each had its id */

  gboolean has_layout, has_narrow_oops, has_narrow_classes, has_colored_oops;
  guint32 thread_name, thread_native, thread_blocker, string_value, string_coder; /* offsets */
  StsIdMap owner_fields; /* a class → the offset of its owner, or 0 */
};

StsHotspotThreads *sts_hotspot_threads_new(const StsHotspotTables *tables) {
  StsHotspotThreads *self = g_new(StsHotspotThreads, 1);

  *self = (StsHotspotThreads){tables, tables->memory, g_array_new(FALSE, FALSE, sizeof(Thread)),
                              g_array_new(FALSE, FALSE, sizeof(gint32))};
  return self;
}

void sts_hotspot_threads_free(StsHotspotThreads *self) {
  g_array_unref(self->threads);
  g_array_unref(self->tids);
  g_clear_pointer(&self->addresses, g_bytes_unref);
  sts_id_map_clear(&self->places);
  sts_id_map_clear(&self->owner_fields);
  g_free(self);
}

static gboolean is_named(const StsHotspotThreads *self, guint64 pool, guint32 index, const char *name) {
  g_autofree char *own = sts_hotspot_read_pool_symbol(self->tables, pool, index);

  return g_strcmp0(own, name) == 0;
}

static guint32 find_in_rows(const StsHotspotThreads *self, GBytes *fields, guint64 pool, const char *name) {
  enum { ROW_SIZE = 12, NAME = 2, OFFSET = 8, TAG_BITS = 2 };

  for (gsize row = 0; row + ROW_SIZE <= g_bytes_get_size(fields); row += ROW_SIZE)
    if (is_named(self, pool, sts_bytes_get_number(fields, row + NAME, 2), name))
      return sts_bytes_get_number(fields, row + OFFSET, 4) >> TAG_BITS;
  return 0;
}

static guint32 find_in_packed(const StsHotspotThreads *self, GBytes *fields, guint64 pool, const char *name) {
  enum { NAME, SIGNATURE, OFFSET, ACCESS, FLAGS, N_NUMBERS, FLAGS_WITH_A_NUMBER = 1 << 0 | 1 << 2 | 1 << 4 };
  StsByteCursor bytes = sts_byte_cursor_of(fields);
  guint32 n_declared = sts_hotspot_unpack(self->tables, &bytes), field[N_NUMBERS];

  sts_hotspot_unpack(self->tables, &bytes); /* how many the JVM has added */
  while (n_declared-- > 0 && !bytes.ran_out) {
    for (gsize i = 0; i < N_NUMBERS; i++)
      field[i] = sts_hotspot_unpack(self->tables, &bytes);
    for (int i = 0; i < __builtin_popcount(field[FLAGS] & FLAGS_WITH_A_NUMBER); i++)
      sts_hotspot_unpack(self->tables, &bytes);
    if (!bytes.ran_out && is_named(self, pool, field[NAME], name))
      return field[OFFSET];
  }
  return 0;
}

/* Its offset in an object, or 0. */
static guint32 find_field(const StsHotspotThreads *self, guint64 class, const char *name) {
  gboolean is_packed = self->tables->version.packs_fields;
  guint64 array = sts_peek(self->memory, class + self->tables->class_fields, 8);
  guint64 size = sts_peek(self->memory, array, 4) * (is_packed ? 1 : 2);
  guint64 pool = sts_peek(self->memory, class + self->tables->class_pool, 8);
  g_autoptr(GBytes) fields = sts_peek_bytes(self->memory, array + 4, MIN(size, MAX_FIELDS_SIZE));

  return !fields ? 0 : (is_packed ? find_in_packed : find_in_rows)(self, fields, pool, name);
}

/* The classes are loaded before there is a second thread. */
static void read_layout(StsHotspotThreads *self) {
  guint64 thread = sts_peek(self->memory, self->tables->thread_class_at, 8);
  guint64 string = sts_peek(self->memory, self->tables->string_class_at, 8);

  self->has_layout = TRUE;
  self->has_narrow_oops = sts_hotspot_get_flag(self->tables, "UseCompressedOops");
  self->has_narrow_classes = sts_hotspot_get_flag(self->tables, "UseCompressedClassPointers");
  self->has_colored_oops =
      sts_hotspot_get_flag(self->tables, "UseZGC") && sts_hotspot_get_flag(self->tables, "ZGenerational");
  self->thread_name = find_field(self, thread, "name");
  self->thread_native = find_field(self, thread, "eetop");
  self->thread_blocker = find_field(self, thread, "parkBlocker");
  self->string_value = find_field(self, string, "value");
  self->string_coder = find_field(self, string, "coder");
}

/* A thread that has ended leaves its memory to the next. */
static gboolean is_alive(const StsHotspotThreads *self, guint place) {
  const Thread *thread = &g_array_index(self->threads, Thread, place);
  guint64 system = sts_peek(self->memory, thread->address + self->tables->thread_system, 8);

  return (gint32)sts_peek(self->memory, system + self->tables->system_thread_id, 4) ==
         g_array_index(self->tids, gint32, place);
}

void sts_hotspot_threads_update(StsHotspotThreads *self) {
  const StsHotspotTables *tables = self->tables;
  guint64 list = sts_peek(self->memory, tables->threads_at, 8);
  guint64 count = sts_peek(self->memory, list + tables->threads_length, 4);
  g_autoptr(GBytes) addresses = sts_peek_bytes(
      self->memory, sts_peek(self->memory, list + tables->threads_items, 8), 8 * MIN(count, MAX_THREADS));

  /* The JVM makes a new list for each change. */
  if (list == self->list && addresses && self->addresses && g_bytes_equal(addresses, self->addresses) &&
      is_alive(self, self->threads->len - 1))
    return;
  self->list = list;
  g_clear_pointer(&self->addresses, g_bytes_unref);
  g_array_set_size(self->threads, 0);
  g_array_set_size(self->tids, 0);
  sts_id_map_clear(&self->places);
  for (gsize at = 0; addresses && at < g_bytes_get_size(addresses); at += 8) {
    Thread thread = {sts_bytes_get_number(addresses, at, 8)};
    thread.system = sts_peek(self->memory, thread.address + tables->thread_system, 8);
    gint32 tid = (gint32)sts_peek(self->memory, thread.system + tables->system_thread_id, 4);
    if (tid <= 0)
      continue;
    sts_id_map_set(&self->places, tid, self->threads->len);
    g_array_append_val(self->threads, thread);
    g_array_append_val(self->tids, tid);
  }
  if (self->threads->len > 0 && self->threads->len == count)
    self->addresses = g_steal_pointer(&addresses);
  if (!self->has_layout && self->threads->len > 1)
    read_layout(self);
}

static guint64 find_thread(const StsHotspotThreads *self, gint32 tid) {
  guint32 place = sts_id_map_get(&self->places, tid);

  return place != STS_NO_ID && is_alive(self, place) ? g_array_index(self->threads, Thread, place).address
                                                     : 0;
}

static guint64 widen(const StsHotspotThreads *self, guint64 narrow, guint64 base_at, guint64 shift_at) {
  return narrow == 0
             ? 0
             : sts_peek(self->memory, base_at, 8) + (narrow << sts_peek(self->memory, shift_at, 4) % 32);
}

/* Generational ZGC keeps marks below the address. The highest that is set is one of four, and ends them. */
static guint64 read_wide(const StsHotspotThreads *self, guint64 address) {
  enum { FIRST_OF_FOUR = 12 };
  guint64 oop = sts_peek(self->memory, address, 8);
  guint four = oop >> FIRST_OF_FOUR & 0xf;

  if (!self->has_colored_oops)
    return oop;
  return four == 0 ? 0 : oop >> (FIRST_OF_FOUR + 1 + __builtin_ctz(four));
}

static guint64 follow(const StsHotspotThreads *self, guint64 object, guint32 field) {
  if (object == 0 || field == 0)
    return 0;
  if (!self->has_narrow_oops)
    return read_wide(self, object + field);
  return widen(self, sts_peek(self->memory, object + field, 4), self->tables->oop_base_at,
               self->tables->oop_shift_at);
}

static guint64 get_object(const StsHotspotThreads *self, guint64 thread) {
  return read_wide(self, sts_peek(self->memory, thread + self->tables->thread_object, 8));
}

char *sts_hotspot_threads_read_name(StsHotspotThreads *self, gint32 tid) {
  guint64 thread = find_thread(self, tid);
  guint64 string = thread ? follow(self, get_object(self, thread), self->thread_name) : 0;
  guint64 array = follow(self, string, self->string_value);
  guint64 length_at = array + OBJECT_CLASS + (self->has_narrow_classes ? 4 : 8);
  gsize size = array ? sts_peek(self->memory, length_at, 4) : 0;
  gunichar2 units[MAX_NAME / 2];

  if (size == 0 || size > sizeof units ||
      !sts_memory_read(self->memory, (length_at + 11) / 8 * 8, units, size))
    return NULL;
  if (sts_peek(self->memory, string + self->string_coder, 1) != 0)
    return g_utf16_to_utf8(units, (glong)size / 2, NULL, NULL, NULL);
  GString *name = g_string_new(NULL);
  for (gsize i = 0; i < size; i++)
    g_string_append_unichar(name, ((const guint8 *)units)[i]);
  return g_string_free(name, FALSE);
}

static guint32 find_owner_field(StsHotspotThreads *self, guint64 object) {
  const StsHotspotTables *tables = self->tables;
  guint64 class = self->has_narrow_classes ? widen(self, sts_peek(self->memory, object + OBJECT_CLASS, 4),
                                                   tables->class_base_at, tables->class_shift_at)
                                           : sts_peek(self->memory, object + OBJECT_CLASS, 8);
  guint32 field = sts_id_map_get(&self->owner_fields, class);
  guint64 ancestor = class;

  if (field != STS_NO_ID)
    return field;
  field = 0;
  for (guint i = 0; i < MAX_ANCESTORS && ancestor != 0 && field == 0; i++) {
    g_autofree char *name =
        sts_hotspot_read_symbol(tables, sts_peek(self->memory, ancestor + tables->class_name, 8));
    if (g_strcmp0(name, OWNABLE_CLASS) == 0)
      field = find_field(self, ancestor, "exclusiveOwnerThread");
    ancestor = sts_peek(self->memory, ancestor + tables->class_super, 8);
  }
  if (self->owner_fields.n_used < MAX_THREADS)
    sts_id_map_set(&self->owner_fields, class, field);
  return field;
}

/* @owner is a JavaThread, or a lock on the stack of one. */
static gint32 identify(StsHotspotThreads *self, guint64 owner) {
  for (guint place = 0; owner != 0 && place < self->threads->len; place++)
    if (g_array_index(self->threads, Thread, place).address == owner)
      return is_alive(self, place) ? g_array_index(self->tids, gint32, place) : 0;
  for (guint place = 0; owner != 0 && place < self->threads->len; place++) {
    Thread *thread = &g_array_index(self->threads, Thread, place);
    if (thread->stack_base == 0) {
      thread->stack_base = sts_peek(self->memory, thread->address + self->tables->thread_stack_base, 8);
      thread->stack_size = sts_peek(self->memory, thread->address + self->tables->thread_stack_size, 8);
    }
    if (owner < thread->stack_base && thread->stack_base - owner <= thread->stack_size)
      return is_alive(self, place) ? g_array_index(self->tids, gint32, place) : 0;
  }
  return 0;
}

gint32 sts_hotspot_threads_find_owner(StsHotspotThreads *self, gint32 tid, guint64 *monitor) {
  guint64 thread = find_thread(self, tid);

  *monitor = thread ? sts_peek(self->memory, thread + self->tables->thread_monitor, 8) : 0;
  if (*monitor != 0)
    return identify(self, sts_peek(self->memory, *monitor + self->tables->monitor_owner, 8));
  guint64 lock = thread ? follow(self, get_object(self, thread), self->thread_blocker) : 0;
  guint64 owner = lock ? follow(self, lock, find_owner_field(self, lock)) : 0;
  return owner && self->thread_native ? identify(self, sts_peek(self->memory, owner + self->thread_native, 8))
                                      : 0;
}
