#include "sts-hotspot-tables.h"

#include "sts-runtime.h"

enum { MAX_ENTRIES = 4096, MAX_STRIDE = 128, MAX_NAME = 96, MAX_SYMBOL = 1024, MAX_OFFSET = 1 << 16 };

static const char *const version_fields[] = {"excluded_bytes", "packs_fields", NULL};

/* A member can have several rows, for the names that versions give it. */
#define ROW(member, name) \
  { offsetof(StsHotspotTables, member), name }
static const struct {
  gsize member;
  const char *name; /* a field, a type or a constant */
} rows[] = {
    ROW(major_at, "Abstract_VM_Version::_vm_major_version"),
    ROW(flags_at, "JVMFlag::flags"),
    ROW(n_flags_at, "JVMFlag::numFlags"),
    ROW(flag_size, "JVMFlag"),
    ROW(flag_name, "JVMFlag::_name"),
    ROW(flag_address, "JVMFlag::_addr"),
    ROW(heap_at, "Universe::_collectedHeap"),
    ROW(heap_collections, "CollectedHeap::_total_collections"),
    ROW(counters_at, "PerfMemory::_start"),
    ROW(code_low_at, "CodeCache::_low_bound"),
    ROW(code_high_at, "CodeCache::_high_bound"),
    ROW(code_heaps_at, "CodeCache::_heaps"),
    ROW(list_length, "GrowableArrayBase::_len"),
    ROW(list_items, "GrowableArray<int>::_data"),
    ROW(code_heap_memory, "CodeHeap::_memory"),
    ROW(code_heap_map, "CodeHeap::_segmap"),
    ROW(code_heap_shift, "CodeHeap::_log2_segment_size"),
    ROW(space_low, "VirtualSpace::_low"),
    ROW(space_high, "VirtualSpace::_high"),
    ROW(block_size, "HeapBlock"),
    ROW(block_used, "HeapBlock::Header::_used"),
    ROW(interpreter_at, "AbstractInterpreter::_code"),
    ROW(queue_buffer, "StubQueue::_stub_buffer"),
    ROW(queue_limit, "StubQueue::_buffer_limit"),
    ROW(blob_name, "CodeBlob::_name"),
    ROW(blob_size, "CodeBlob::_size"),
    ROW(blob_code, "CodeBlob::_code_begin"),
    ROW(blob_frame_size, "CodeBlob::_frame_size"),
    ROW(nmethod_size, "nmethod"),
    ROW(nmethod_method, "CompiledMethod::_method"),
    ROW(nmethod_id, "nmethod::_compile_id"),
    ROW(nmethod_entry, "nmethod::_verified_entry_point"),
    ROW(nmethod_scopes, "CompiledMethod::_scopes_data_begin"),
    ROW(nmethod_pcs, "nmethod::_scopes_pcs_offset"),
    ROW(nmethod_pcs_end, "nmethod::_dependencies_offset"),
    ROW(nmethod_metadata, "nmethod::_metadata_offset"),
    ROW(nmethod_deopt, "CompiledMethod::_deopt_handler_begin"),
    ROW(nmethod_handle_deopt, "CompiledMethod::_deopt_mh_handler_begin"),
    ROW(nmethod_original_pc, "nmethod::_orig_pc_offset"),
    ROW(pc_size, "PcDesc"),
    ROW(pc_offset, "PcDesc::_pc_offset"),
    ROW(pc_scope, "PcDesc::_scope_decode_offset"),
    ROW(method_constant, "Method::_constMethod"),
    ROW(constant_size, "ConstMethod"),
    ROW(constant_words, "ConstMethod::_constMethod_size"),
    ROW(constant_pool, "ConstMethod::_constants"),
    ROW(constant_flags, "ConstMethod::_flags"),
    ROW(constant_flags, "ConstMethod::_flags._flags"),
    ROW(constant_code_size, "ConstMethod::_code_size"),
    ROW(constant_name, "ConstMethod::_name_index"),
    ROW(has_lines, "ConstMethod::_has_linenumber_table"),
    ROW(has_lines, "ConstMethodFlags::_misc_has_linenumber_table"),
    ROW(pool_size, "ConstantPool"),
    ROW(pool_class, "ConstantPool::_pool_holder"),
    ROW(pool_source, "ConstantPool::_source_file_name_index"),
    ROW(symbol_length, "Symbol::_length"),
    ROW(symbol_text, "Symbol::_body"),
    ROW(class_name, "Klass::_name"),
    ROW(class_super, "Klass::_super"),
    ROW(class_pool, "InstanceKlass::_constants"),
    ROW(class_fields, "InstanceKlass::_fields"),
    ROW(class_fields, "InstanceKlass::_fieldinfo_stream"),
    ROW(thread_class_at, "vmClasses::_klasses[static_cast<int>(vmClassID::Thread_klass_knum)]"),
    ROW(string_class_at, "vmClasses::_klasses[static_cast<int>(vmClassID::String_klass_knum)]"),
    ROW(threads_at, "ThreadsSMRSupport::_java_thread_list"),
    ROW(threads_length, "ThreadsList::_length"),
    ROW(threads_items, "ThreadsList::_threads"),
    ROW(thread_object, "JavaThread::_threadObj"),
    ROW(thread_monitor, "JavaThread::_current_pending_monitor"),
    ROW(thread_system, "JavaThread::_osthread"),
    ROW(thread_stack_base, "JavaThread::_stack_base"),
    ROW(thread_stack_size, "JavaThread::_stack_size"),
    ROW(system_thread_id, "OSThread::_thread_id"),
    ROW(monitor_owner, "ObjectMonitor::_owner"),
    ROW(oop_base_at, "CompressedOops::_narrow_oop._base"),
    ROW(oop_shift_at, "CompressedOops::_narrow_oop._shift"),
    ROW(class_base_at, "CompressedKlassPointers::_narrow_klass._base"),
    ROW(class_shift_at, "CompressedKlassPointers::_narrow_klass._shift"),
};

#define MISSING G_MAXUINT64

typedef struct {
  StsHotspotTables *tables;
  const StsExports *exports;
} Reading;

static guint64 *get_member(StsHotspotTables *self, gsize row) {
  return G_STRUCT_MEMBER_P(self, rows[row].member);
}

static void note(StsHotspotTables *self, const char *name, guint64 value) {
  for (gsize row = 0; row < G_N_ELEMENTS(rows); row++)
    if (g_str_equal(rows[row].name, name))
      *get_member(self, row) = value;
}

static guint64 read_export(const Reading *self, const char *table, const char *suffix) {
  g_autofree char *name = g_strconcat("gHotSpotVM", table, suffix, NULL);

  return sts_peek(self->tables->memory, sts_exports_find(self->exports, name, NULL), 8);
}

static char *read_name(const StsMemory *memory, guint64 pointer_at) {
  return sts_peek_text(memory, sts_peek(memory, pointer_at, 8), MAX_NAME);
}

static void read_fields(const Reading *self) {
  const StsMemory *memory = self->tables->memory;
  guint64 entry = read_export(self, "Struct", "s"), stride = read_export(self, "Struct", "EntryArrayStride");
  guint64 type_at = read_export(self, "Struct", "EntryTypeNameOffset");
  guint64 field_at = read_export(self, "Struct", "EntryFieldNameOffset");
  guint64 is_static_at = read_export(self, "Struct", "EntryIsStaticOffset");
  guint64 offset_at = read_export(self, "Struct", "EntryOffsetOffset");
  guint64 address_at = read_export(self, "Struct", "EntryAddressOffset");

  for (guint i = 0; i < MAX_ENTRIES && stride <= MAX_STRIDE; i++, entry += stride) {
    g_autofree char *type = read_name(memory, entry + type_at), *field = read_name(memory, entry + field_at);
    if (!type || !field)
      return;
    g_autofree char *name = g_strconcat(type, "::", field, NULL);
    gboolean is_static = sts_peek(memory, entry + is_static_at, 4) != 0;
    guint64 value = sts_peek(memory, entry + (is_static ? address_at : offset_at), 8);
    if (is_static || value < MAX_OFFSET)
      note(self->tables, name, value);
  }
}

static void read_numbers(const Reading *self, const char *table, const char *name_offset,
                         const char *value_offset) {
  const StsMemory *memory = self->tables->memory;
  guint64 entry = read_export(self, table, "s"), stride = read_export(self, table, "EntryArrayStride");
  guint64 name_at = read_export(self, table, name_offset), value_at = read_export(self, table, value_offset);

  for (guint i = 0; i < MAX_ENTRIES && stride <= MAX_STRIDE; i++, entry += stride) {
    g_autofree char *name = read_name(memory, entry + name_at);
    if (!name)
      return;
    guint64 value = sts_peek(memory, entry + value_at, 4);
    if (value > 0 && value < MAX_OFFSET)
      note(self->tables, name, value);
  }
}

static gboolean is_whole(StsHotspotTables *self) {
  for (gsize row = 0; row < G_N_ELEMENTS(rows); row++)
    if (*get_member(self, row) == MISSING)
      return FALSE;
  return TRUE;
}

StsHotspotState sts_hotspot_tables_read(StsHotspotTables *self, const StsMemory *memory,
                                        const StsExports *exports, guint *major) {
  Reading reading = {self, exports};

  *self = (StsHotspotTables){memory};
  for (gsize row = 0; row < G_N_ELEMENTS(rows); row++)
    *get_member(self, row) = MISSING;
  read_fields(&reading);
  *major = sts_peek(memory, self->major_at, 4);
  /* Constructors fill in a part of the tables. They have all run once there is an interpreter. */
  if (sts_peek(memory, self->interpreter_at, 8) == 0)
    return STS_HOTSPOT_STARTING;
  read_fields(&reading);
  read_numbers(&reading, "Type", "EntryTypeNameOffset", "EntrySizeOffset");
  read_numbers(&reading, "IntConstant", "EntryNameOffset", "EntryValueOffset");
  g_autofree char *version = g_strdup_printf("%u", *major);
  return sts_runtime_read_layout("HotSpot", version, version_fields, (gint32 *)&self->version) &&
                 is_whole(self)
             ? STS_HOTSPOT_READY
             : STS_HOTSPOT_UNKNOWN;
}

gboolean sts_hotspot_get_flag(const StsHotspotTables *self, const char *name) {
  guint64 flag = sts_peek(self->memory, self->flags_at, 8),
          count = sts_peek(self->memory, self->n_flags_at, 8);

  for (guint i = 0; i < MIN(count, MAX_ENTRIES); i++, flag += self->flag_size) {
    g_autofree char *own = read_name(self->memory, flag + self->flag_name);
    if (g_strcmp0(own, name) == 0)
      return sts_peek(self->memory, sts_peek(self->memory, flag + self->flag_address, 8), 1) != 0;
  }
  return FALSE;
}

char *sts_hotspot_read_symbol(const StsHotspotTables *self, guint64 address) {
  gsize length = sts_peek(self->memory, address + self->symbol_length, 2);
  char text[MAX_SYMBOL];

  length = MIN(length, sizeof text);
  if (length == 0 || !sts_memory_read(self->memory, address + self->symbol_text, text, length) ||
      memchr(text, '\0', length))
    return NULL;
  return g_utf8_make_valid(text, (gssize)length);
}

char *sts_hotspot_read_pool_symbol(const StsHotspotTables *self, guint64 pool, guint64 index) {
  /* The lowest bit of an entry is a flag. */
  return index == 0 ? NULL
                    : sts_hotspot_read_symbol(
                          self, sts_peek(self->memory, pool + self->pool_size + 8 * index, 8) & ~(guint64)1);
}

/* Up to five bytes, of which each high one is followed by another that weighs 64 times as much. */
guint32 sts_hotspot_unpack(const StsHotspotTables *self, StsByteCursor *bytes) {
  enum { FIRST_HIGH_BYTE = 192, MAX_BYTES = 5, BITS = 6 };
  guint32 sum = 0;

  for (guint i = 0; i < MAX_BYTES; i++) {
    guint32 byte = sts_byte_cursor_take(bytes);
    sum += (byte - self->version.excluded_bytes) << (BITS * i);
    if (byte < FIRST_HIGH_BYTE)
      break;
  }
  return sum;
}
