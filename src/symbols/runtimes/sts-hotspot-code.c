/* The native frames are not unwound here. Every word of a snapshot that points into the code cache is looked
 * up instead, since an address that is told in vain does no harm. */
#include "sts-hotspot-code.h"

#include "sts-code-book.h"
#include "sts-hotspot-changes.h"
#include "sts-hotspot-methods.h"
#include "sts-id-map.h"
#include "sts-time.h"

enum {
  MAX_HEAPS = 8,
  MAX_HOPS = 4096,
  FREE_SEGMENT = 0xff,
  MAX_BLOB_SIZE = 64 << 20,
  MAX_INLINED = 64,
  MAX_NAME = 96,
  MAX_ARGUMENTS_SIZE = 1 << 20,
};

enum { BLOB, METHOD }; /* kinds of occupant */

/* A class that is redefined loses its old methods, and nothing counts that. */
#define MAX_TRUST_IN_METHODS (250 * STS_MILLISECOND)

/* Stubs that are not in the chain of frame pointers, though they have no frame size. */
static const struct {
  const char *name;
  StsCodeForm form;
} odd_stubs[] = {{"vtable chunks", STS_CODE_FIXED_FRAME},
                 {"I2C/C2I adapters", STS_CODE_FIXED_FRAME},
                 {"InlineCacheBuffer", STS_CODE_FIXED_FRAME},
                 {"MethodHandles adapters", STS_CODE_FIXED_FRAME},
                 /* The rest of the stack is the carrier's, or lies in the heap. */
                 {"StubRoutines (continuation stubs)", STS_CODE_OUTERMOST}};

typedef struct {
  GBytes *head;
  char *name;
  gboolean is_method;
} Blob;

struct _StsHotspotCode {
  const StsHotspotTables *tables;
  const StsMemory *memory;
  StsCodeSink sink;
  StsCodeBook *book;
  GString *frames;
  guint64 low, high, interpreter, interpreter_size;
  guint64 round;
  guint64 method_round;             /* also begins anew within a round */
  guint64 trusted_from, trusted_at; /* the oldest of those that counts, and when it began */
  StsHotspotChanges changes;
  StsIdMap vacant; /* addresses at which this round has found nothing */
};

StsHotspotCode *sts_hotspot_code_new(const StsHotspotTables *tables, StsCodeSink sink) {
  StsHotspotCode *self = g_new(StsHotspotCode, 1);

  *self = (StsHotspotCode){tables, tables->memory, sink, sts_code_book_new(tables->memory, sink),
                           g_string_new(NULL)};
  return self;
}

void sts_hotspot_code_free(StsHotspotCode *self) {
  sts_code_book_free(self->book);
  g_string_free(self->frames, TRUE);
  sts_id_map_clear(&self->vacant);
  g_free(self);
}

static void find_interpreter(StsHotspotCode *self) {
  const StsHotspotTables *tables = self->tables;
  guint64 queue = sts_peek(self->memory, tables->interpreter_at, 8);
  guint64 size = sts_peek(self->memory, queue + tables->queue_limit, 4);

  /* It gives back its spare room once it is complete. */
  if (size == 0 || size == self->interpreter_size)
    return;
  if (self->interpreter_size > 0)
    sts_code_sink_give(&self->sink, (StsCodeFact){self->interpreter, self->interpreter_size}, NULL);
  self->low = sts_peek(self->memory, tables->code_low_at, 8);
  self->high = sts_peek(self->memory, tables->code_high_at, 8);
  self->interpreter = sts_peek(self->memory, queue + tables->queue_buffer, 8);
  self->interpreter_size = size;
  sts_code_sink_give(&self->sink,
                     (StsCodeFact){self->interpreter, size, .form = STS_CODE_HOTSPOT_INTERPRETER}, NULL);
}

/* Returns FALSE if classes have been unloaded since the last time, or if the JVM has ended. */
static gboolean poll_changes(StsHotspotCode *self) {
  guint64 n_unloads = self->changes.n_unloads;

  if (!sts_hotspot_changes_poll(&self->changes, self->tables))
    return FALSE;
  if (n_unloads == self->changes.n_unloads)
    return TRUE;
  self->round++;
  self->trusted_from = ++self->method_round;
  return FALSE;
}

void sts_hotspot_code_begin_round(StsHotspotCode *self) {
  guint64 now = self->memory->get_time(self->memory->source);

  /* What was last known of a process that has ended stays true. */
  if (sts_peek(self->memory, self->tables->heap_at, 8) == 0)
    return;
  poll_changes(self);
  self->round++;
  sts_id_map_clear(&self->vacant);
  self->method_round++;
  if (now - self->trusted_at > MAX_TRUST_IN_METHODS) {
    self->trusted_from = self->method_round;
    self->trusted_at = now;
  }
  if (sts_code_book_start_over_if_full(self->book))
    self->interpreter_size = 0;
  find_interpreter(self);
}

static gboolean is_vacant(const StsHotspotCode *self, guint64 address) {
  return sts_id_map_get(&self->vacant, address) != STS_NO_ID;
}

/* What an unloaded class leaves behind looks as it did, until it is overwritten without a sign. So once any
 * has been unloaded, only the JDK's own are trusted beyond a round. */
static gboolean is_current(const StsHotspotCode *self, const StsOccupant *known) {
  const StsHotspotMethod *method = known->details;

  return known->checked_at >=
         (method->is_lasting || self->changes.n_unloads == 0 ? self->trusted_from : self->method_round);
}

static const StsOccupant *find_method(StsHotspotCode *self, guint64 address) {
  StsOccupant *known = sts_code_book_find(self->book, address);

  if (address >= self->low && address < self->high)
    return NULL;
  if (known && known->kind == METHOD && is_current(self, known))
    return known;
  StsHotspotMethod *method = is_vacant(self, address) ? NULL : sts_hotspot_method_read(self->tables, address);
  if (!method) {
    sts_id_map_number(&self->vacant, address);
    return NULL;
  }
  if (!poll_changes(self)) {
    sts_hotspot_method_free(method);
    return NULL;
  }
  if (known && !method->is_lasting)
    known->since = MAX(known->since, self->changes.classes_freed_at);
  return sts_code_book_enter(self->book, &(StsOccupant){address, address + 1, sts_hotspot_method_hash(method),
                                                        self->method_round, method,
                                                        (GDestroyNotify)sts_hotspot_method_free, METHOD,
                                                        self->changes.classes_freed_at});
}

/* Each segment of a code heap has a byte that tells how far to go back towards its block's start. */
static guint64 find_blob_in_heap(const StsHotspotCode *self, guint64 heap, guint64 address) {
  const StsHotspotTables *tables = self->tables;
  guint64 low = sts_peek(self->memory, heap + tables->code_heap_memory + tables->space_low, 8);
  guint64 high = sts_peek(self->memory, heap + tables->code_heap_memory + tables->space_high, 8);

  if (address < low || address >= high)
    return 0;
  guint64 map = sts_peek(self->memory, heap + tables->code_heap_map + tables->space_low, 8);
  guint shift = sts_peek(self->memory, heap + tables->code_heap_shift, 4) % 32;
  guint64 segment = (address - low) >> shift;
  for (guint i = 0; i < MAX_HOPS; i++) {
    guint64 hop = sts_peek(self->memory, map + segment, 1), block = low + (segment << shift);
    if (hop == 0)
      return sts_peek(self->memory, block + tables->block_used, 1) ? block + tables->block_size : 0;
    if (hop == FREE_SEGMENT || hop > segment)
      break;
    segment -= hop;
  }
  return 0;
}

static guint64 find_blob_start(const StsHotspotCode *self, guint64 address) {
  guint64 list = sts_peek(self->memory, self->tables->code_heaps_at, 8), start = 0;
  guint64 count = sts_peek(self->memory, list + self->tables->list_length, 4);
  guint64 heaps = sts_peek(self->memory, list + self->tables->list_items, 8);

  for (guint64 i = 0; i < MIN(count, MAX_HEAPS) && start == 0; i++)
    start = find_blob_in_heap(self, sts_peek(self->memory, heaps + 8 * i, 8), address);
  return start;
}

static void blob_free(gpointer data) {
  Blob *blob = data;

  g_bytes_unref(blob->head);
  g_free(blob->name);
  g_free(blob);
}

static guint64 get_field(const Blob *blob, guint64 offset, gsize size) {
  return sts_bytes_get_number(blob->head, offset, size);
}

static const StsOccupant *read_blob(StsHotspotCode *self, guint64 start, guint64 address) {
  const StsHotspotTables *tables = self->tables;
  g_autoptr(GBytes) head = sts_peek_bytes(self->memory, start, tables->nmethod_size);
  guint64 size = sts_bytes_get_number(head, tables->blob_size, 4);
  guint64 code = sts_bytes_get_number(head, tables->blob_code, 8);

  if (size > MAX_BLOB_SIZE || start < self->low || start + size > self->high || code <= start ||
      code >= start + size || address - start >= size)
    return NULL;
  g_autofree char *name =
      sts_peek_text(self->memory, sts_bytes_get_number(head, tables->blob_name, 8), MAX_NAME);
  if (!name || !poll_changes(self))
    return NULL;
  /* Its methods may be newer than the last look at their addresses. */
  self->method_round += g_str_has_suffix(name, "nmethod");
  Blob *blob = g_new(Blob, 1);
  *blob = (Blob){g_steal_pointer(&head), g_strdup(name), g_str_has_suffix(name, "nmethod")};
  guint64 identity =
      sts_id_pair(g_str_hash(name), blob->is_method ? get_field(blob, tables->nmethod_id, 4) : 0);
  return sts_code_book_enter(self->book, &(StsOccupant){start, start + size, identity, self->round, blob,
                                                        blob_free, BLOB, self->changes.code_freed_at});
}

/* A freed method keeps its header until the memory is used again. Its id is never used again. */
static gboolean is_unchanged(const StsHotspotCode *self, const StsOccupant *known) {
  const Blob *blob = known->details;
  const StsHotspotTables *tables = self->tables;

  return blob->is_method &&
         sts_peek(self->memory, known->start - tables->block_size + tables->block_used, 1) &&
         sts_peek(self->memory, known->start + tables->nmethod_id, 4) ==
             get_field(blob, tables->nmethod_id, 4) &&
         sts_peek(self->memory, known->start + tables->nmethod_method, 8) ==
             get_field(blob, tables->nmethod_method, 8) &&
         find_blob_start(self, known->start) == known->start;
}

static const StsOccupant *find_blob(StsHotspotCode *self, guint64 address) {
  StsOccupant *known = sts_code_book_find(self->book, address);

  if (known && known->kind == BLOB && (known->checked_at == self->round || is_unchanged(self, known))) {
    known->checked_at = self->round;
    return known;
  }
  guint64 start = is_vacant(self, address) ? 0 : find_blob_start(self, address);
  const StsOccupant *found = start ? read_blob(self, start, address) : NULL;
  if (!found)
    sts_id_map_number(&self->vacant, address);
  return found;
}

static gboolean add_method(StsHotspotCode *self, guint64 address, gint32 index) {
  const StsOccupant *method = find_method(self, address);

  if (method)
    sts_hotspot_method_add_frame(method->details, self->tables, index, self->frames);
  return method != NULL;
}

/* A row describes the code up to its offset. Returns its scope, or 0. */
static guint32 find_scope(const StsHotspotCode *self, const StsOccupant *occupant, guint64 address) {
  const StsHotspotTables *tables = self->tables;
  const Blob *blob = occupant->details;
  guint64 first = get_field(blob, tables->nmethod_pcs, 4), end = get_field(blob, tables->nmethod_pcs_end, 4);
  gint64 offset = (gint64)(address - get_field(blob, tables->blob_code, 8));

  if (first >= end || end > occupant->end - occupant->start)
    return 0;
  g_autoptr(GBytes) pcs = sts_peek_bytes(self->memory, occupant->start + first, end - first);
  guint64 count = (end - first) / tables->pc_size, low = 0, high = count;
  while (low < high) {
    guint64 middle = low + (high - low) / 2;
    if ((gint32)sts_bytes_get_number(pcs, middle * tables->pc_size + tables->pc_offset, 4) <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return sts_bytes_get_number(pcs, low * tables->pc_size + tables->pc_scope, 4);
}

/* Returns FALSE unless they lead out to the method that was compiled. */
static gboolean add_scopes(StsHotspotCode *self, const StsOccupant *occupant, guint32 scope) {
  const StsHotspotTables *tables = self->tables;
  const Blob *blob = occupant->details;
  guint64 metadata = occupant->start + get_field(blob, tables->nmethod_metadata, 4), method = 0;

  for (guint depth = 0; scope != 0 && depth < MAX_INLINED; depth++) {
    g_autoptr(GBytes) packed =
        sts_peek_bytes(self->memory, get_field(blob, tables->nmethod_scopes, 8) + scope, 15);
    StsByteCursor bytes = sts_byte_cursor_of(packed);
    scope = sts_hotspot_unpack(tables, &bytes);
    method = sts_peek(self->memory, metadata + 8 * (guint64)sts_hotspot_unpack(tables, &bytes) - 8, 8);
    if (!add_method(self, method, (gint32)(sts_hotspot_unpack(tables, &bytes) - 1)) || bytes.ran_out)
      return FALSE;
  }
  return scope == 0 && method != 0 && method == get_field(blob, tables->nmethod_method, 8);
}

static gboolean starts_with(const guint8 *code, const char *bytes) {
  return memcmp(code, bytes, strlen(bytes)) == 0;
}

/* How much of its frame a method has, where it is interrupted while it builds or leaves that. */
static guint32 measure_partial_frame(const StsHotspotCode *self, const Blob *blob, guint64 address,
                                     guint32 whole) {
  enum { RETURN_ADDRESS = 8, WITH_FRAME_POINTER = 16, STACK_PROBE_SIZE = 7, MAX_PROLOGUE = 64 };
  guint64 entry = get_field(blob, self->tables->nmethod_entry, 8), at = 0;
  guint8 code[MAX_PROLOGUE + STACK_PROBE_SIZE] = {0};

  if (address <= entry)
    return RETURN_ADDRESS;
  if (address - entry < MAX_PROLOGUE && sts_memory_read(self->memory, entry, code, sizeof code)) {
    /* A method that is no longer entered has a jump over the start of its first probe. */
    while (at < address - entry && (starts_with(code + at, "\x89\x84\x24") || (at == 0 && code[0] == 0xe9)))
      at += STACK_PROBE_SIZE;
    if (at >= address - entry)
      return RETURN_ADDRESS;
    if (code[at] == 0x55 && (address - entry == at + 1 ||
                             (address - entry == at + 4 && starts_with(code + at + 1, "\x48\x8b\xec"))))
      return WITH_FRAME_POINTER;
  }
  if (!sts_memory_read(self->memory, address, code, STACK_PROBE_SIZE))
    return whole;
  /* ret; the poll before it, which is cmp rsp, [r15 + n] and ja; pop rbp. */
  if (code[0] == 0xc3 || starts_with(code, "\x49\x3b\xa7") || starts_with(code, "\x49\x3b\x67") ||
      (starts_with(code, "\x0f\x87") && code[6] == 0xc3))
    return RETURN_ADDRESS;
  return code[0] == 0x5d ? WITH_FRAME_POINTER : whole;
}

static void describe_method(StsHotspotCode *self, const StsOccupant *occupant, gboolean is_innermost,
                            StsCodeFact *fact) {
  const StsHotspotTables *tables = self->tables;
  const Blob *blob = occupant->details;
  guint32 whole = fact->frame_size;

  if (!is_innermost && (fact->start + 1 == get_field(blob, tables->nmethod_deopt, 8) ||
                        fact->start + 1 == get_field(blob, tables->nmethod_handle_deopt, 8))) {
    fact->form = STS_CODE_DEOPTIMIZED;
    fact->frame_size = get_field(blob, tables->nmethod_original_pc, 4);
    return;
  }
  if (is_innermost)
    fact->frame_size = measure_partial_frame(self, blob, fact->start, whole);
  if (fact->frame_size == whole && add_scopes(self, occupant, find_scope(self, occupant, fact->start)))
    return;
  g_string_truncate(self->frames, 0);
  const StsOccupant *known = find_method(self, get_field(blob, tables->nmethod_method, 8));
  if (!known) {
    fact->form = STS_CODE_FORGOTTEN;
    return;
  }
  StsHotspotMethod lineless = *(const StsHotspotMethod *)known->details;
  lineless.lines = NULL;
  sts_hotspot_method_add_frame(&lineless, tables, 0, self->frames);
}

static void describe_stub(StsHotspotCode *self, const Blob *blob, StsCodeFact *fact) {
  sts_code_frames_add(self->frames, &(StsCodeFrame){blob->name, "[JVM]"});
  fact->is_glue = TRUE;
  if (fact->frame_size > 0)
    return;
  fact->form = STS_CODE_FRAME_POINTER;
  fact->frame_size = 8;
  for (gsize i = 0; i < G_N_ELEMENTS(odd_stubs); i++)
    if (g_str_equal(odd_stubs[i].name, blob->name))
      fact->form = odd_stubs[i].form;
}

/* A caller's @address is the last byte of its call. */
static void explain_code(StsHotspotCode *self, guint64 address, gboolean is_innermost, guint64 time) {
  if (address < self->low || address >= self->high || address - self->interpreter < self->interpreter_size)
    return;
  const StsOccupant *occupant = find_blob(self, address);
  if (!sts_code_book_must_tell(self->book, occupant, address, time))
    return;
  const Blob *blob = occupant->details;
  gint32 n_words = (gint32)get_field(blob, self->tables->blob_frame_size, 4);
  StsCodeFact fact = {address, 1, .form = STS_CODE_FIXED_FRAME, .frame_size = 8 * (guint32)MAX(n_words, 0)};

  g_string_truncate(self->frames, 0);
  if (blob->is_method)
    describe_method(self, occupant, is_innermost, &fact);
  else
    describe_stub(self, blob, &fact);
  if (poll_changes(self) && occupant->checked_at == self->round)
    sts_code_sink_give(&self->sink, fact, self->frames);
  else
    sts_code_book_must_tell(self->book, NULL, address, time);
}

/* If the interpreter has a frame at @frame. */
static void explain_frame(StsHotspotCode *self, const StsSnapshot *snapshot, guint64 frame, guint64 time) {
  guint64 caller_sp = sts_snapshot_get_word(snapshot, frame + STS_HOTSPOT_CALLER_SP_SLOT);
  guint64 address = sts_snapshot_get_word(snapshot, frame + STS_HOTSPOT_METHOD_SLOT);
  guint64 bytecode = sts_snapshot_get_word(snapshot, frame + STS_HOTSPOT_BYTECODE_SLOT);

  if (caller_sp - frame - 1 > MAX_ARGUMENTS_SIZE || address == 0 || address % 8 != 0 ||
      bytecode - self->low < self->high - self->low)
    return;
  const StsOccupant *occupant = find_method(self, address);
  const StsHotspotMethod *method = occupant ? occupant->details : NULL;
  /* A native method has no bytecodes. */
  guint64 place = bytecode != 0 ? bytecode : address;
  gboolean fits = method && (bytecode == 0 || bytecode - method->code <= method->code_size);
  if (!sts_code_book_must_tell(self->book, fits ? occupant : NULL, place, time) || !method)
    return;
  g_string_truncate(self->frames, 0);
  sts_hotspot_method_add_frame(method, self->tables, bytecode != 0 ? (gint32)(bytecode - method->code) : 0,
                               self->frames);
  sts_code_sink_give(&self->sink, (StsCodeFact){place, 1, .form = STS_CODE_HOTSPOT_BYTECODE}, self->frames);
}

void sts_hotspot_code_explain(StsHotspotCode *self, const StsSnapshot *snapshot, guint64 time) {
  guint64 word;

  explain_code(self, snapshot->registers.pc, TRUE, time);
  for (guint64 slot = snapshot->registers.values[STS_X86_64_RSP];
       sts_snapshot_read_word(snapshot, slot, &word); slot += 8) {
    if (word - self->low >= self->high - self->low)
      continue;
    explain_code(self, word - 1, FALSE, time);
    explain_frame(self, snapshot, slot - 8, time);
  }
}
