/* A frame's function object may have moved by the time that it is read, and another may lie in its place. So
 * a frame is named by its bytecodes or its machine code, which seldom move, and the object is believed only
 * if it has those bytecodes. */
#include "sts-v8-code.h"

#include "sts-code-book.h"
#include "sts-id-map.h"
#include "sts-range-map.h"
#include "sts-v8-functions.h"

enum {
  SHARED_DATA = 8,
  WRAPPED_SHARED = 8,
  STREAM_CODE = 8,
  CODE_STREAM = 32,
  CODE_START = 40,
  CODE_HEAD = 64
};
enum { COMPILED, BYTECODES }; /* kinds of occupant */
enum { INLINING_SIZE = 16, INLINING_FUNCTION = 8 };
enum { CODE_PAGE_SIZE = 256 << 10, SEARCH_STEP = 4096, MAX_CODE_SIZE = 16 << 20, MAX_INLINED = 64 };
enum { MAX_ARGUMENTS = 1 << 16, MAX_FRAME_SIZE = 1 << 20 };

/* Machine code. The pointers are to the heap. */
typedef struct {
  guint64 start;
  guint64 data; /* the bytecodes of baseline code, or what is needed to leave optimized code */
  guint64 positions;
  gboolean is_baseline;
} Compiled;

typedef struct {
  guint64 shared, scope;
} Bytecodes;

struct _StsV8Code {
  const StsV8Layout *layout;
  StsCodeSink sink;
  StsCodeBook *book;
  StsV8Scripts *scripts;
  StsRangeMap generated;
  guint64 low, high; /* round all of that */
  GString *frames;
  guint64 round;
  StsIdMap vacant; /* what this round has tried in vain */
};

StsV8Code *sts_v8_code_new(const StsV8Layout *layout, StsCodeSink sink) {
  StsV8Code *self = g_new(StsV8Code, 1);

  *self = (StsV8Code){layout, sink, sts_code_book_new(layout->memory, sink), sts_v8_scripts_new(layout),
                      .frames = g_string_new(NULL)};
  return self;
}

void sts_v8_code_free(StsV8Code *self) {
  sts_code_book_free(self->book);
  sts_v8_scripts_free(self->scripts);
  sts_range_map_clear(&self->generated);
  g_string_free(self->frames, TRUE);
  sts_id_map_clear(&self->vacant);
  g_free(self);
}

void sts_v8_code_map(StsV8Code *self, guint64 start, guint64 size, gboolean is_anonymous) {
  if (start + size <= start)
    return;
  if (!is_anonymous) {
    sts_range_map_remove(&self->generated, start, start + size);
    return;
  }
  sts_range_map_set(&self->generated, &(StsRangeEntry){start, start + size});
  self->low = self->high > 0 ? MIN(self->low, start) : start;
  self->high = MAX(self->high, start + size);
}

void sts_v8_code_begin_round(StsV8Code *self) {
  self->round++;
  sts_id_map_clear(&self->vacant);
  sts_code_book_start_over_if_full(self->book);
}

/* Returns FALSE if @key has been tried in this round. */
static gboolean try_once(StsV8Code *self, guint64 key) {
  gsize n_before = self->vacant.n_used;

  sts_id_map_number(&self->vacant, key);
  return self->vacant.n_used > n_before;
}

static gboolean has_bytecodes(const StsV8Layout *layout, guint64 shared, guint64 bytecodes) {
  guint64 data = sts_v8_get(layout, shared, SHARED_DATA);

  return data == bytecodes || (sts_v8_get_type(layout, data) == layout->code_type &&
                               sts_v8_get(layout, data, layout->version.code_data) == bytecodes);
}

static const StsOccupant *read_bytecodes(StsV8Code *self, guint64 bytecodes, guint64 shared) {
  const StsV8Layout *layout = self->layout;
  g_autoptr(GString) entry = g_string_new(NULL);

  if (!has_bytecodes(layout, shared, bytecodes) ||
      sts_v8_get_type(layout, bytecodes) != layout->bytecodes_type)
    return NULL;
  guint64 positions = sts_v8_get(layout, bytecodes, layout->version.bytecodes_positions);
  StsV8Position start = sts_v8_position_find(layout, positions, 0);
  if (!sts_v8_scripts_add_frame(self->scripts, shared, start.position, entry))
    return NULL;
  Bytecodes details = {shared, sts_v8_get(layout, shared, layout->version.shared_scope)};
  return sts_code_book_enter(
      self->book, &(StsOccupant){bytecodes, bytecodes + 1, sts_id_pair(g_string_hash(entry), start.position),
                                 self->round, g_memdup2(&details, sizeof details), g_free, BYTECODES});
}

static const StsOccupant *find_bytecodes(StsV8Code *self, guint64 bytecodes, guint64 function) {
  const StsV8Layout *layout = self->layout;
  StsOccupant *known = sts_code_book_find(self->book, bytecodes);
  const Bytecodes *details = known && known->kind == BYTECODES ? known->details : NULL;

  if (details && known->checked_at == self->round)
    return known;
  if (!try_once(self, sts_hash_mix(bytecodes) ^ function))
    return NULL;
  if (details && has_bytecodes(layout, details->shared, bytecodes) &&
      sts_v8_get(layout, details->shared, layout->version.shared_scope) == details->scope) {
    known->checked_at = self->round;
    return known;
  }
  return read_bytecodes(self, bytecodes, sts_v8_get(layout, function, layout->version.function_shared));
}

/* At the bytecode @offset, or without a line if that is negative. */
static gboolean add_bytecode_frame(StsV8Code *self, const StsOccupant *bytecodes, gint32 offset) {
  const StsV8Layout *layout = self->layout;
  guint64 positions = sts_v8_get(layout, bytecodes->start, layout->version.bytecodes_positions);

  return sts_v8_scripts_add_frame(self->scripts, ((const Bytecodes *)bytecodes->details)->shared,
                                  offset < 0 ? -1 : sts_v8_position_find(layout, positions, offset).position,
                                  self->frames);
}

/* NULL unless the InstructionStream at @stream and the Code @code point to each other. */
static StsOccupant *read_compiled(StsV8Code *self, guint64 stream, guint64 code) {
  const StsV8Layout *layout = self->layout;
  g_autoptr(GBytes) head =
      sts_v8_is_object(code) ? sts_peek_bytes(layout->memory, sts_v8_locate(code, 0), CODE_HEAD) : NULL;
  guint64 size = sts_bytes_get_number(head, layout->version.code_size, 4);
  Compiled compiled = {sts_bytes_get_number(head, CODE_START, 8),
                       sts_bytes_get_number(head, layout->version.code_data, 8),
                       sts_bytes_get_number(head, layout->version.code_positions, 8)};

  if (sts_bytes_get_number(head, CODE_STREAM, 8) != stream + 1 || compiled.start - stream > CODE_HEAD ||
      size > MAX_CODE_SIZE || sts_v8_get_type(layout, code) != layout->code_type)
    return NULL;
  compiled.is_baseline = sts_v8_get_type(layout, compiled.data) == layout->bytecodes_type;
  return sts_code_book_enter(
      self->book, &(StsOccupant){stream, compiled.start + size, sts_hash_mix(code) ^ compiled.positions,
                                 self->round, g_memdup2(&compiled, sizeof compiled), g_free, COMPILED});
}

/* Nothing leads from an address to its code but the header before it. */
static StsOccupant *search_compiled(StsV8Code *self, guint64 address) {
  guint64 words[SEARCH_STEP / 8 + 1] = {0}, first = address / SEARCH_STEP * SEARCH_STEP;

  for (guint64 block = first; first - block < CODE_PAGE_SIZE; block -= SEARCH_STEP) {
    words[SEARCH_STEP / 8] = words[0];
    if (!sts_memory_read(self->layout->memory, block, words, SEARCH_STEP))
      break;
    for (gsize i = MIN(address - block, SEARCH_STEP) / 8; i-- > 0;) {
      StsOccupant *found = sts_v8_is_object(words[i]) && sts_v8_is_object(words[i + 1])
                               ? read_compiled(self, block + 8 * i, words[i + 1])
                               : NULL;
      if (found)
        return address < found->end ? found : NULL;
    }
  }
  return NULL;
}

static StsOccupant *find_compiled(StsV8Code *self, guint64 address) {
  StsOccupant *known = sts_code_book_find(self->book, address);

  if (known && known->kind != COMPILED)
    return NULL;
  if (known && known->checked_at == self->round)
    return known;
  if (!try_once(self, address))
    return NULL;
  if (known)
    known = read_compiled(self, known->start, sts_peek(self->layout->memory, known->start + STREAM_CODE, 8));
  return known && address < known->end ? known : search_compiled(self, address);
}

static guint64 get_optimized_shared(const StsV8Layout *layout, const Compiled *compiled) {
  guint64 shared = sts_v8_get(layout, compiled->data, layout->version.data_shared);

  return sts_v8_get_type(layout, shared) == layout->shared_type ? shared
                                                                : sts_v8_get(layout, shared, WRAPPED_SHARED);
}

/* Code that is seen for the first time may have come after the stack was taken, unless it is the frame's. */
static gboolean confirm(StsV8Code *self, StsOccupant *occupant, guint64 function) {
  const StsV8Layout *layout = self->layout;
  const Compiled *compiled = occupant->details;

  if (!occupant->is_confirmed && function != 0) {
    guint64 shared = sts_v8_get(layout, function, layout->version.function_shared);
    occupant->is_confirmed =
        shared != 0 && (compiled->is_baseline ? has_bytecodes(layout, shared, compiled->data)
                                              : shared == get_optimized_shared(layout, compiled));
  }
  return occupant->is_confirmed;
}

static gboolean add_optimized_frames(StsV8Code *self, const Compiled *compiled, gint32 offset) {
  const StsV8Layout *layout = self->layout;
  StsV8Position place = sts_v8_position_find(layout, compiled->positions, offset);
  guint64 outermost = get_optimized_shared(layout, compiled);
  guint64 literals = sts_v8_get(layout, compiled->data, layout->version.data_literals);
  g_autoptr(GBytes) inlinings =
      place.inlining < 0 ? NULL
                         : sts_v8_read_byte_array(
                               layout, sts_v8_get(layout, compiled->data, layout->version.data_inlinings));

  for (guint depth = 0; place.inlining >= 0; depth++) {
    gsize at = (gsize)place.inlining * INLINING_SIZE;
    if (depth == MAX_INLINED || !inlinings || at + INLINING_SIZE > g_bytes_get_size(inlinings))
      return FALSE;
    gint32 literal = (gint32)sts_bytes_get_number(inlinings, at + INLINING_FUNCTION, 4);
    guint64 shared =
        literal < 0 ? outermost : sts_v8_get(layout, literals, STS_V8_ARRAY_ITEMS + 8 * (gsize)literal);
    if (!sts_v8_scripts_add_frame(self->scripts, shared, place.position, self->frames))
      return FALSE;
    place = sts_v8_position_unpack(sts_bytes_get_number(inlinings, at, 8));
  }
  return sts_v8_scripts_add_frame(self->scripts, outermost, place.position, self->frames);
}

/* Returns whether @address lies in compiled code. */
static gboolean explain_compiled(StsV8Code *self, guint64 address, guint64 function, guint64 time) {
  if (!sts_range_map_find(&self->generated, address))
    return FALSE;
  StsOccupant *occupant = find_compiled(self, address);
  const Compiled *compiled = occupant ? occupant->details : NULL;
  const StsOccupant *bytecodes =
      compiled && compiled->is_baseline ? find_bytecodes(self, compiled->data, function) : NULL;
  gboolean is_known = compiled && address >= compiled->start && confirm(self, occupant, function) &&
                      (bytecodes || !compiled->is_baseline);

  if (!sts_code_book_must_tell(self->book, is_known ? occupant : NULL, address, time) || !compiled)
    return compiled != NULL;
  gint32 offset = (gint32)(address - compiled->start);
  g_string_truncate(self->frames, 0);
  if (bytecodes ? add_bytecode_frame(self, bytecodes,
                                     sts_v8_find_baseline_bytecode(self->layout, compiled->positions,
                                                                   compiled->data, offset))
                : add_optimized_frames(self, compiled, offset))
    sts_code_sink_give(&self->sink, (StsCodeFact){address, 1, .form = STS_CODE_FRAME_POINTER}, self->frames);
  return TRUE;
}

static void explain_interpreted(StsV8Code *self, const StsSnapshot *snapshot, guint64 frame, guint64 time) {
  guint64 bytecodes = sts_snapshot_get_word(snapshot, frame + STS_V8_BYTECODES_SLOT);
  guint64 offset = sts_snapshot_get_word(snapshot, frame + STS_V8_OFFSET_SLOT);

  if (!sts_v8_is_object(bytecodes) || !sts_v8_is_integer(offset) || sts_v8_get_integer(offset) <= 0)
    return;
  const StsOccupant *occupant =
      find_bytecodes(self, bytecodes, sts_snapshot_get_word(snapshot, frame + STS_V8_FUNCTION_SLOT));
  guint64 place = bytecodes + sts_v8_get_integer(offset);
  if (!sts_code_book_must_tell(self->book, occupant, place, time))
    return;
  gint32 index = (gint32)(place - sts_v8_locate(bytecodes, self->layout->version.bytecodes_data));
  g_string_truncate(self->frames, 0);
  if (add_bytecode_frame(self, occupant, MAX(index, 0)))
    sts_code_sink_give(&self->sink, (StsCodeFact){place, 1, .form = STS_CODE_V8_BYTECODE}, self->frames);
}

/* The function of the JavaScript frame at @frame; 0 if there is none. */
static guint64 get_function(const StsSnapshot *snapshot, guint64 frame) {
  guint64 function = sts_snapshot_get_word(snapshot, frame + STS_V8_FUNCTION_SLOT);

  return sts_v8_is_object(function) &&
                 sts_v8_is_object(sts_snapshot_get_word(snapshot, frame + STS_V8_CONTEXT_SLOT)) &&
                 sts_snapshot_get_word(snapshot, frame + STS_V8_ARGUMENT_COUNT_SLOT) <= MAX_ARGUMENTS
             ? function
             : 0;
}

static void explain_frame(StsV8Code *self, const StsSnapshot *snapshot, guint64 frame, guint64 address,
                          guint64 time) {
  guint64 function = get_function(snapshot, frame);

  if (function != 0 && !explain_compiled(self, address, function, time))
    explain_interpreted(self, snapshot, frame, time);
}

/* The native frames are not unwound here: any word that points up the stack may be a saved frame pointer, and
 * any that points into generated code a return address. */
void sts_v8_code_explain(StsV8Code *self, const StsSnapshot *snapshot, guint64 time) {
  guint64 top = snapshot->registers.values[STS_X86_64_RSP],
          frame = snapshot->registers.values[STS_X86_64_RBP];

  if (!explain_compiled(self, snapshot->registers.pc, get_function(snapshot, frame), time))
    explain_frame(self, snapshot, frame, sts_snapshot_get_word(snapshot, top) - 1, time);
  for (guint64 slot = top, word; sts_snapshot_read_word(snapshot, slot, &word); slot += 8) {
    if (word - slot - 1 < MAX_FRAME_SIZE && word % 8 == 0)
      explain_frame(self, snapshot, word, sts_snapshot_get_word(snapshot, slot + 8) - 1, time);
    else if (word - self->low < self->high - self->low)
      explain_compiled(self, word - 1, slot < frame ? get_function(snapshot, frame) : 0, time);
  }
}
