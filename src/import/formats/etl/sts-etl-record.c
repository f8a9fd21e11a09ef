#include "sts-etl-record.h"

StsGuid sts_guid_take(StsBinary *bytes) {
  guint64 high = sts_binary_number(bytes, 8);

  return (StsGuid){high, sts_binary_number(bytes, 8)};
}

gboolean sts_guid_parse(const char *text, StsGuid *guid) {
  g_autofree char *bare = g_strndup(text + (*text == '{'), 36);

  if (!g_uuid_string_is_valid(bare))
    return FALSE;
  guint64 tail = g_ascii_strtoull(bare + 19, NULL, 16) << 48 | g_ascii_strtoull(bare + 24, NULL, 16);
  *guid = (StsGuid)STS_GUID(g_ascii_strtoull(bare, NULL, 16), g_ascii_strtoull(bare + 9, NULL, 16),
                            g_ascii_strtoull(bare + 14, NULL, 16), tail);
  return TRUE;
}

char *sts_guid_to_text(StsGuid guid) {
  guint64 tail = GUINT64_SWAP_LE_BE(guid.low);

  return g_strdup_printf("%08x-%04x-%04x-%04x-%012" G_GINT64_MODIFIER "x", (guint32)guid.high,
                         (guint16)(guid.high >> 32), (guint16)(guid.high >> 48), (guint16)(tail >> 48),
                         tail << 16 >> 16);
}

StsBinary sts_etl_take_wide(StsBinary *bytes) {
  gsize size = 0, left = sts_binary_left(bytes);

  while (size + 2 <= left && (bytes->at[size] | bytes->at[size + 1]))
    size += 2;
  StsBinary text = sts_binary_take(bytes, size);
  sts_binary_take(bytes, MIN(2, left - size));
  return text;
}

char *sts_etl_take_text(StsBinary *bytes) {
  StsBinary wide = sts_etl_take_wide(bytes);
  glong length = (glong)sts_binary_left(&wide) / 2;

  if (length == 0)
    return g_strdup("");
  g_autofree gunichar2 *units = g_memdup2(wide.at, sts_binary_left(&wide));
  char *text = g_utf16_to_utf8(units, length, NULL, NULL, NULL);
  if (text)
    return text;
  /* Windows allows half of a surrogate pair in a name. */
  for (glong i = 0; i < length; i++)
    if ((units[i] & 0xf800) == 0xd800)
      units[i] = 0xfffd;
  return g_utf16_to_utf8(units, length, NULL, NULL, NULL);
}

StsStringId sts_etl_take_string(StsBinary *bytes, StsStrings *strings) {
  g_autofree char *text = sts_etl_take_text(bytes);

  return sts_strings_add(strings, text);
}

/* A hook is the number of the kernel's group of events, and then the opcode. */
static StsEtlKind find_hook(guint hook) {
  switch (hook) {
  case 0x0000:
    return STS_ETL_LOG_HEADER;
  case 0x010a:
    return STS_ETL_DISK_READ;
  case 0x010b:
    return STS_ETL_DISK_WRITE;
  case 0x010e:
    return STS_ETL_DISK_FLUSH;
  case 0x0301:
    return STS_ETL_PROCESS_START;
  case 0x0302:
    return STS_ETL_PROCESS_END;
  case 0x0303:
  case 0x0304:
  case 0x0327:
    return STS_ETL_PROCESS_ALIVE;
  case 0x030a:
  case 0x140a:
    return STS_ETL_IMAGE_LOAD;
  case 0x0400:
  case 0x0424:
    return STS_ETL_NAME_ALIVE;
  case 0x0420:
    return STS_ETL_NAME_CREATE;
  case 0x0423:
    return STS_ETL_NAME_DELETE;
  case 0x0440:
    return STS_ETL_FILE_CREATE;
  case 0x0443:
    return STS_ETL_FILE_READ;
  case 0x0444:
    return STS_ETL_FILE_WRITE;
  case 0x0449:
    return STS_ETL_FILE_FLUSH;
  case 0x044c:
    return STS_ETL_FILE_DONE;
  case 0x0501:
    return STS_ETL_THREAD_START;
  case 0x0502:
    return STS_ETL_THREAD_END;
  case 0x0503:
    return STS_ETL_THREAD_AT_START;
  case 0x0504:
    return STS_ETL_THREAD_AT_END;
  case 0x0524:
    return STS_ETL_SWITCH;
  case 0x0525:
    return STS_ETL_SWITCH_BATCH;
  case 0x0532:
    return STS_ETL_READY;
  case 0x0548:
    return STS_ETL_THREAD_NAME;
  case 0x0f22:
    return STS_ETL_MARK;
  case 0x0f2e:
    return STS_ETL_SAMPLE;
  case 0x1402:
    return STS_ETL_IMAGE_UNLOAD;
  case 0x1403:
  case 0x1404:
    return STS_ETL_IMAGE_ALIVE;
  case 0x1820:
    return STS_ETL_STACK;
  case 0x1823:
  case 0x1824:
    return STS_ETL_STACK_DEFINITION;
  case 0x1825:
  case 0x1826:
    return STS_ETL_STACK_REFERENCE;
  default:
    return STS_ETL_UNUSED;
  }
}

static gboolean describes_trace(guint hook) {
  enum {
    LOGGER_GROUP = 0x00,
    CONFIGURATION_GROUP = 0x0b,
    SAMPLING_BEGINS = 0x0f49,
    SAMPLING_ENDS = 0x0f4a,
    KERNEL_BASE = 0x1421,
    HYPERCALL_PAGE = 0x1422
  };

  return hook >> 8 == LOGGER_GROUP || hook >> 8 == CONFIGURATION_GROUP || hook == SAMPLING_BEGINS ||
         hook == SAMPLING_ENDS || hook == KERNEL_BASE || hook == HYPERCALL_PAGE;
}

/* Windows 11 has come to version 5, and a new one adds its fields at the end. Before Vista's version 2, they
 * lay elsewhere. */
static StsEtlKind classify_kernel_event(guint hook, StsEtlEvent *event) {
  enum { NEWEST = 7 };
  guint version = event->version;
  StsEtlKind kind = find_hook(hook);
  gboolean is_image = kind >= STS_ETL_IMAGE_LOAD && kind <= STS_ETL_IMAGE_ALIVE;
  guint oldest = is_image || (kind >= STS_ETL_PROCESS_START && kind <= STS_ETL_THREAD_AT_END) ? 1 : 2;

  event->unused_type = kind == STS_ETL_UNUSED && !describes_trace(hook) ? hook : 0;
  return kind <= STS_ETL_LOG_HEADER || (version >= oldest && version <= NEWEST) ? kind : STS_ETL_UNKNOWN;
}

typedef struct {
  guint16 id;
  guint8 kind; /* STS_ETL_UNUSED ends a list */
  guint8 oldest, newest;
} Meaning;

static const Meaning gpu_events[] = {
    {27, STS_ETL_GPU_DEVICE, 0, 4},     {29, STS_ETL_GPU_DEVICE, 0, 4},
    {30, STS_ETL_GPU_CONTEXT, 0, 4},    {32, STS_ETL_GPU_CONTEXT, 0, 4},
    {175, STS_ETL_DMA_SUBMIT, 1, 4},    {176, STS_ETL_DMA_RETIRE, 0, 4},
    {177, STS_ETL_DMA_INTERRUPT, 0, 4}, {178, STS_ETL_GPU_QUEUED, 0, 4},
    {250, STS_ETL_GPU_NODE, 0, 4},      {422, STS_ETL_GPU_QUEUE, 0, 4},
    {424, STS_ETL_GPU_QUEUE, 0, 4},     {450, STS_ETL_QUEUE_SUBMIT, 0, 4},
    {451, STS_ETL_QUEUE_DONE, 0, 4},    {0},
};

static const Meaning file_events[] = {
    {10, STS_ETL_NAME_CREATE, 0, 2}, {11, STS_ETL_NAME_DELETE, 0, 2},
    {12, STS_ETL_FILE_CREATE, 0, 2}, {15, STS_ETL_FILE_READ, 0, 2},
    {16, STS_ETL_FILE_WRITE, 0, 2},  {21, STS_ETL_FILE_FLUSH, 0, 2},
    {24, STS_ETL_FILE_DONE, 0, 2},   {0},
};

/* Those that become markers are described in data/rules/providers.xml. */
static const Meaning clr_events[] = {
    {1, STS_ETL_EVENT, 0, 6},           {2, STS_ETL_EVENT, 0, 6},
    {3, STS_ETL_EVENT, 0, 6},           {9, STS_ETL_EVENT, 0, 6},
    {50, STS_ETL_CLR_WORKER, 0, 6},     {80, STS_ETL_EVENT, 0, 6},
    {81, STS_ETL_EVENT, 0, 6},          {85, STS_ETL_CLR_THREAD, 0, 6},
    {91, STS_ETL_EVENT, 0, 6},          {143, STS_ETL_METHOD_LOAD, 0, 6},
    {144, STS_ETL_METHOD_UNLOAD, 0, 6}, {152, STS_ETL_CLR_MODULE, 0, 6},
    {153, STS_ETL_CLR_MODULE, 0, 6},    {0},
};

static const Meaning clr_rundown_events[] = {
    {143, STS_ETL_METHOD_ALIVE, 0, 6}, {144, STS_ETL_METHOD_ALIVE, 0, 6}, {153, STS_ETL_CLR_MODULE, 0, 6},
    {154, STS_ETL_CLR_MODULE, 0, 6},   {159, STS_ETL_CLR_THREAD, 0, 6},   {0},
};

/* Only a context that the scheduler made goes idle. */
static const Meaning concrt_context_events[] = {{6, STS_ETL_CONCRT_WORKER, 0, 255}, {0}};

/* What merging adds. */
static const Meaning image_id_events[] = {{0, STS_ETL_IMAGE_ID, 0, 4}, {36, STS_ETL_IMAGE_PDB, 0, 4}, {0}};
static const Meaning volume_events[] = {{35, STS_ETL_DRIVE, 0, 4}, {0}};
static const Meaning schema_events[] = {{32, STS_ETL_EVENT_INFO, 0, 4}, {0}};

static const Meaning no_events[] = {{0}};

typedef struct {
  StsGuid guid;
  const Meaning *meanings; /* NULL for a group of the kernel's, as a relogger names it */
  guint8 group;
  const char *name; /* NULL if its other events only describe the trace or the machine */
} Provider;

static const Provider providers[] = {
    {STS_GUID(0x802ec45a, 0x1e99, 0x4b83, 0x992087c98277ba9d), gpu_events, .name = "DxgKrnl"},
    {STS_GUID(0xe13c0d23, 0xccbc, 0x4e12, 0x931bd9cc2eee27e4), clr_events, .name = "DotNETRuntime"},
    {STS_GUID(0xa669021c, 0xc450, 0x4609, 0xa0355af59af4df18), clr_rundown_events},
    {STS_GUID(0xedd08927, 0x9cc4, 0x4e65, 0xb970c2560fb5c289), file_events, .name = "Kernel-File"},
    {STS_GUID(0x5727a00f, 0x50be, 0x4519, 0x8256f7699871fecb), concrt_context_events,
     .name = "ConcRT context"},
    {STS_GUID(0xb3e675d7, 0x2554, 0x4f18, 0x830b2762732560de), image_id_events},
    {STS_GUID(0x9b79ee91, 0xb5fd, 0x41c0, 0xa2434248e266e9d0), volume_events},
    {STS_GUID(0xbbccf6c1, 0x6cd1, 0x48c4, 0x80ff839482e37671), schema_events},
    {STS_GUID(0x763fd754, 0x7086, 0x4dfe, 0x95ebc01a46faf4ca), no_events, .name = "DotNETRuntimePrivate"},
    {STS_GUID(0xed54dff8, 0xc409, 0x4cf6, 0xbf8305e1e61a09c4), no_events}, /* the machine's WinSAT scores */
    {STS_GUID(0x01853a65, 0x418f, 0x4f36, 0xaefcdc0f1d2fd235), no_events}, /* its configuration */
    {STS_GUID(0x68fdd900, 0x4a3e, 0x11d1, 0x84f40000f80464e3), NULL, 0x00},
    {STS_GUID(0x3d6fa8d4, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c), NULL, 0x01},
    {STS_GUID(0x3d6fa8d3, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c), NULL, 0x02},
    {STS_GUID(0x3d6fa8d0, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c), NULL, 0x03},
    {STS_GUID(0x90cbdc39, 0x4a3e, 0x11d1, 0x84f40000f80464e3), NULL, 0x04},
    {STS_GUID(0x3d6fa8d1, 0xfe05, 0x11d0, 0x9dda00c04fd7ba7c), NULL, 0x05},
    {STS_GUID(0xce1dbfb4, 0x137e, 0x4da6, 0x87b03f59aa102cbc), NULL, 0x0f},
    {STS_GUID(0x2cb15d1d, 0x5fc1, 0x11d2, 0xabe100a0c911f518), NULL, 0x14},
    {STS_GUID(0xdef2fe46, 0x7bd6, 0x4b80, 0xbd94f57fe20d0ce3), NULL, 0x18},
};

static StsEtlKind find_meaning(const Meaning *meanings, StsEtlEvent *event) {
  const Meaning *meaning = meanings;

  while (meaning->kind != STS_ETL_UNUSED && meaning->id != event->id)
    meaning++;
  if (meaning->kind == STS_ETL_UNUSED)
    return STS_ETL_UNUSED;
  if (event->version < meaning->oldest || event->version > meaning->newest)
    return STS_ETL_UNKNOWN;
  /* The file provider's versions 0 and 1 are laid out as the kernel logger's 2 and 3. */
  if (meanings == file_events)
    event->version += 2;
  return meaning->kind;
}

static StsEtlKind classify_provider_event(StsEtlEvent *event) {
  enum { MANIFEST_ID = 0xfffe };

  for (gsize i = 0; i < G_N_ELEMENTS(providers); i++) {
    if (!sts_guid_equal(providers[i].guid, event->provider))
      continue;
    event->unused_type = providers[i].name ? (i + 1) << 16 | event->id : 0;
    return providers[i].meanings ? find_meaning(providers[i].meanings, event)
                                 : classify_kernel_event(providers[i].group << 8 | event->opcode, event);
  }
  return event->id == MANIFEST_ID ? STS_ETL_MANIFEST : STS_ETL_EVENT;
}

/* A type is a hook, or a provider's place plus one and then an id. */
char *sts_etl_name_unused_type(guint32 type) {
  static const char *const groups[256] = {
      [0x01] = "DiskIo",   [0x02] = "PageFault", [0x03] = "Process", [0x04] = "FileIo",
      [0x05] = "Thread",   [0x06] = "TcpIp",     [0x08] = "UdpIp",   [0x09] = "Registry",
      [0x0f] = "PerfInfo", [0x10] = "Heap",      [0x11] = "Object",  [0x12] = "Power",
      [0x14] = "Image",    [0x18] = "StackWalk", [0x1a] = "ALPC",    [0x1b] = "SplitIo"};

  if (type == 0x0f32 || type == 0x0f43)
    return g_strdup("PerfInfo ISR");
  if (type == 0x0f42 || type == 0x0f44 || type == 0x0f45)
    return g_strdup("PerfInfo DPC");
  if (type > G_MAXUINT16)
    return g_strdup_printf("%s event %u", providers[(type >> 16) - 1].name, type & G_MAXUINT16);
  return groups[type >> 8] ? g_strdup_printf("%s opcode %u", groups[type >> 8], type & G_MAXUINT8)
                           : g_strdup_printf("kernel hook 0x%04x", type);
}

static inline guint64 number_at(const StsEtlEvent *event, gsize offset, guint size) {
  return sts_binary_load(event->whole.at + offset, size, FALSE);
}

static void read_kernel_header(StsEtlEvent *event, gboolean has_thread) {
  guint extras = number_at(event, 1, 1), n_counters = (extras & 7) + (extras >> 7);

  event->version = number_at(event, 0, 1);
  event->ticks = number_at(event, has_thread ? 16 : 8, 8);
  event->tid = has_thread ? (gint32)number_at(event, 8, 4) : STS_NO_TID;
  event->pid = has_thread ? (gint32)number_at(event, 12, 4) : STS_NO_PID;
  event->kind = classify_kernel_event(number_at(event, 6, 2), event);
  sts_binary_take(&event->payload, n_counters * sizeof(guint64));
}

static void read_extended_items(StsEtlEvent *event) {
  enum { ITEM_HEADER_SIZE = 8, ITEM_METADATA = 11, ITEM_TRAITS = 12 };
  gboolean has_more = TRUE;

  while (has_more && !event->payload.failed) {
    guint size = sts_binary_number(&event->payload, 2), type = sts_binary_number(&event->payload, 2);
    has_more = (sts_binary_number(&event->payload, 2) & 1) != 0;
    guint data_size = sts_binary_number(&event->payload, 2);
    StsBinary item = sts_binary_take(&event->payload, size - ITEM_HEADER_SIZE);

    if (type == ITEM_METADATA)
      event->metadata = sts_binary_take(&item, data_size);
    else if (type == ITEM_TRAITS)
      event->traits = sts_binary_take(&item, data_size);
  }
}

static void read_provider_header(StsEtlEvent *event, gboolean is_classic) {
  enum { HAS_ITEMS = 0x1, IS_TEXT = 0x4, WAS_CLASSIC = 0x100 };
  guint flags = is_classic ? WAS_CLASSIC : number_at(event, 4, 2);

  event->tid = (gint32)number_at(event, 8, 4);
  event->pid = (gint32)number_at(event, 12, 4);
  event->ticks = number_at(event, 16, 8);
  event->provider = (StsGuid){number_at(event, 24, 8), number_at(event, 32, 8)};
  event->opcode = number_at(event, is_classic ? 4 : 45, 1);
  event->level = number_at(event, is_classic ? 5 : 44, 1);
  event->version = number_at(event, is_classic ? 6 : 42, 1);
  event->is_classic = (flags & WAS_CLASSIC) != 0;
  event->is_text = (flags & IS_TEXT) != 0;
  event->id = event->is_classic ? event->opcode : number_at(event, 40, 2);
  event->task = is_classic ? 0 : number_at(event, 46, 2);
  event->activity = is_classic ? (StsGuid){0} : (StsGuid){number_at(event, 64, 8), number_at(event, 72, 8)};
  event->traits = event->metadata = (StsBinary){0};
  if (flags & HAS_ITEMS)
    read_extended_items(event);
  event->kind = classify_provider_event(event);
}

typedef enum { FORM_NONE, FORM_SYSTEM, FORM_PERFINFO, FORM_CLASSIC, FORM_EVENT, FORM_OTHER } Form;

typedef struct {
  guint8 form, size, pointer_size;
} Header;

gboolean sts_etl_event_take(StsBinary *records, StsEtlEvent *event) {
  enum { HAS_TYPE = 0xc0, IS_WPP_MESSAGE = 0x90, ALIGNMENT = 8 };
  static const Header headers[256] = {
      [0x01] = {FORM_SYSTEM, 32, 4},  [0x02] = {FORM_SYSTEM, 32, 8},   [0x03] = {FORM_SYSTEM, 24, 4},
      [0x04] = {FORM_SYSTEM, 24, 8},  [0x10] = {FORM_PERFINFO, 16, 4}, [0x11] = {FORM_PERFINFO, 16, 8},
      [0x0a] = {FORM_CLASSIC, 48, 4}, [0x14] = {FORM_CLASSIC, 48, 8},  [0x12] = {FORM_EVENT, 80, 4},
      [0x13] = {FORM_EVENT, 80, 8},   [0x0b] = {FORM_OTHER, 48},       [0x15] = {FORM_OTHER, 48},
  };
  const guint8 *start = records->at;

  if (sts_binary_left(records) < ALIGNMENT || (start[3] != HAS_TYPE && start[3] != IS_WPP_MESSAGE))
    return FALSE;
  Header header = start[3] == HAS_TYPE ? headers[start[2]] : (Header){FORM_OTHER, ALIGNMENT};
  gboolean is_kernel = header.form == FORM_SYSTEM || header.form == FORM_PERFINFO;
  gsize size = sts_binary_load(start + (is_kernel ? 4 : 0), 2, FALSE);
  if (header.form == FORM_NONE || size < header.size || size > sts_binary_left(records))
    return FALSE;

  event->whole = (StsBinary){start, start + size};
  event->payload = (StsBinary){start + header.size, start + size};
  event->pointer_size = header.pointer_size;
  if (is_kernel)
    read_kernel_header(event, header.form == FORM_SYSTEM);
  else if (header.form == FORM_OTHER)
    event->kind = STS_ETL_UNKNOWN;
  else
    read_provider_header(event, header.form == FORM_CLASSIC);
  records->at += MIN((size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, sts_binary_left(records));
  return TRUE;
}
