/* Where things are in a HotSpot JVM. It describes its own structures, for debuggers, in gHotSpotVMStructs. */
#pragma once

#include "sts-peek.h"

/* What the JVM does not say of itself, from runtimes.json. */
typedef struct {
  guint32 excluded_bytes; /* how many of the lowest values no byte of a packed number has */
  gboolean packs_fields;  /* a class's fields are packed numbers, and no rows of 16-bit ones */
} StsHotspotVersion;

/* Offsets of fields, sizes of types, and for those that end in _at, addresses of variables. */
typedef struct {
  const StsMemory *memory;
  StsHotspotVersion version;

  guint64 major_at, flags_at, n_flags_at, flag_size, flag_name, flag_address;
  guint64 heap_at, heap_collections, counters_at;

  guint64 code_low_at, code_high_at, code_heaps_at, list_length, list_items;
  guint64 code_heap_memory, code_heap_map, code_heap_shift, space_low, space_high, block_size, block_used;
  guint64 interpreter_at, queue_buffer, queue_limit;
  guint64 blob_name, blob_size, blob_code, blob_frame_size;
  guint64 nmethod_size, nmethod_method, nmethod_id, nmethod_entry, nmethod_scopes, nmethod_pcs,
      nmethod_pcs_end, nmethod_metadata, nmethod_deopt, nmethod_handle_deopt, nmethod_original_pc;
  guint64 pc_size, pc_offset, pc_scope;

  guint64 method_constant, constant_size, constant_words, constant_pool, constant_flags, constant_code_size,
      constant_name, has_lines;
  guint64 pool_size, pool_class, pool_source, symbol_length, symbol_text;
  guint64 class_name, class_super, class_pool, class_fields, thread_class_at, string_class_at;

  guint64 threads_at, threads_length, threads_items, thread_object, thread_monitor, thread_system,
      thread_stack_base, thread_stack_size, system_thread_id, monitor_owner;
  guint64 oop_base_at, oop_shift_at, class_base_at, class_shift_at;
} StsHotspotTables;

typedef enum { STS_HOTSPOT_READY, STS_HOTSPOT_STARTING, STS_HOTSPOT_UNKNOWN } StsHotspotState;

/* @major is then the version, or 0. */
StsHotspotState sts_hotspot_tables_read(StsHotspotTables *self, const StsMemory *memory,
                                        const StsExports *exports, guint *major);

/* Of a boolean option, such as "UseCompressedOops". */
gboolean sts_hotspot_get_flag(const StsHotspotTables *self, const char *name);

/* The text of the Symbol at @address, or NULL. */
char *sts_hotspot_read_symbol(const StsHotspotTables *self, guint64 address);

/* The same for the entry @index of a constant pool. */
char *sts_hotspot_read_pool_symbol(const StsHotspotTables *self, guint64 pool, guint64 index);

/* Takes one packed number from @bytes. */
guint32 sts_hotspot_unpack(const StsHotspotTables *self, StsByteCursor *bytes);
