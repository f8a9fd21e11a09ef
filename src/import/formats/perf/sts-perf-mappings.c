#include "sts-perf-mappings.h"

enum { MAX_BUILD_ID_SIZE = 20, SIMPLEPERF_PROT_JIT = 0x4000 };

/* Either a build id, or a device and an inode. Returns the former, if it is there. */
static char *read_file_identity(StsBinary bytes, guint16 misc, StsMapping *mapping) {
  if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
    guint size = sts_binary_number(&bytes, 1);
    sts_binary_take(&bytes, 3);
    StsBinary id = sts_binary_take(&bytes, MIN(size, MAX_BUILD_ID_SIZE));
    return size > 0 ? sts_build_id_to_text(id.at, sts_binary_left(&id)) : NULL;
  }
  sts_binary_take(&bytes, 8);
  mapping->inode = sts_perf_u64(&bytes);
  mapping->inode_generation = sts_perf_u64(&bytes);
  return NULL;
}

/* The path ends with the name of a symbol, and the offset is that symbol's address. */
static void read_kernel_mapping(StsSymbols *symbols, const StsMapping *mapping) {
  const char *anchor = mapping->path + strlen(STS_KERNEL_PATH);

  if (mapping->build_id)
    sts_symbols_set_build_id(symbols, STS_KERNEL_PATH, mapping->build_id);
  if (*anchor && mapping->offset != 0)
    sts_symbols_set_kernel_anchor(symbols, anchor, mapping->offset,
                                  mapping->start == mapping->offset ? mapping->size : 0);
}

gboolean sts_perf_read_mapping(StsSymbols *symbols, const StsPerfRecord *record) {
  StsBinary body = record->body;
  guint mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
  gboolean is_code = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
  g_autofree char *build_id = NULL;
  StsMapping mapping = {0};

  gint32 pid = (gint32)sts_perf_u32(&body);
  sts_perf_u32(&body); /* the thread */
  mapping.start = sts_perf_u64(&body);
  mapping.size = sts_perf_u64(&body);
  mapping.offset = sts_perf_u64(&body);
  if (record->type == PERF_RECORD_MMAP2) {
    mapping.build_id = build_id = read_file_identity(sts_binary_take(&body, 24), record->misc, &mapping);
    /* simpleperf lists a compiled Java method by its address. */
    if (sts_perf_u32(&body) & SIMPLEPERF_PROT_JIT)
      mapping.offset = mapping.start;
    sts_perf_u32(&body); /* the flags */
  }
  if (body.failed)
    return FALSE;

  g_autofree char *path = sts_perf_dup_text(body);
  mapping.path = path;
  if (mode == PERF_RECORD_MISC_KERNEL && g_str_has_prefix(path, STS_KERNEL_PATH))
    read_kernel_mapping(symbols, &mapping);
  else if (mode == PERF_RECORD_MISC_KERNEL && (path[0] == '/' || path[0] == '['))
    sts_symbols_map(symbols, STS_KERNEL_PID, &mapping);
  else if (mode == PERF_RECORD_MISC_USER && is_code && pid > 0)
    sts_symbols_map(symbols, pid, &mapping);
  return TRUE;
}

gboolean sts_perf_read_kernel_symbol(StsSymbols *symbols, const StsPerfRecord *record) {
  StsBinary body = record->body;
  guint64 start = sts_perf_u64(&body), size = sts_perf_u32(&body);
  guint type = sts_binary_number(&body, 2), flags = sts_binary_number(&body, 2);
  g_autofree char *name = sts_perf_dup_text(body);
  const char *module = type == PERF_RECORD_KSYMBOL_TYPE_BPF ? "[bpf]" : "[trampolines]";

  if (!body.failed && !(flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
    sts_symbols_add_kernel_function(symbols, module, start, size, name);
  return !body.failed;
}
