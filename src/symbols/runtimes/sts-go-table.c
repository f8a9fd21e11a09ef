#include "sts-go-table.h"

#include "sts-go-names.h"

enum { MAX_TEXT = 4096, MAX_INLINED = 64, MAX_STEPS = 1 << 16 };

/* In a function's record. After it come the offsets of its further tables by address, and then of its data.
 */
enum { NAME = 4, FRAME_SIZES = 16, FILES = 20, LINES = 24, N_TABLES = 28, UNIT = 32 };
enum { INLINED_TABLE = 2, INLINED_DATA = 3 };
enum { IS_OUTERMOST = 1, SWITCHES_STACKS = 2 };

typedef struct {
  guint flags, n_data, size;              /* of a function's record */
  guint call_name, call_place, call_size; /* of an inlined call's */
} Layout;

static const Layout layout_1_18 = {37, 39, 40, 12, 16, 20}, layout_1_20 = {41, 43, 44, 4, 8, 16};

struct _StsGoTable {
  StsGoModule module;
  const Layout *layout;
  guint quantum; /* the size of the shortest instruction */
  guint64 n_functions;
  guint64 names, units, files, steps, index; /* where each part begins */
};

typedef struct {
  guint64 record, start, size;
} Function;

/* Little-endian; 0 outside the bytes. */
static guint64 read_from(const guint8 *bytes, gsize size, guint64 at, guint width) {
  guint64 number = 0;

  if (at < size && width <= size - at)
    memcpy(&number, bytes + at, width);
  return GUINT64_FROM_LE(number);
}

static guint64 read_number(const StsGoTable *self, guint64 at, guint width) {
  return read_from(self->module.table, self->module.size, at, width);
}

/* NULL unless it is one, and ends in time. */
static const char *get_text(const StsGoTable *self, guint64 at) {
  const guint8 *table = self->module.table;

  return at < self->module.size && table[at] &&
                 memchr(table + at, '\0', MIN(self->module.size - at, MAX_TEXT))
             ? (const char *)table + at
             : NULL;
}

StsGoTable *sts_go_table_new(const StsGoModule *module) {
  enum { QUANTUM_AT = 6, POINTER_SIZE_AT = 7 };
  StsGoTable self = {*module};
  guint32 magic = read_number(&self, 0, 4);
  guint64 words[9];

  for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
    words[i] = read_number(&self, i * sizeof *words, sizeof *words);
  if ((magic != STS_GO_1_18 && magic != STS_GO_1_20) ||
      read_number(&self, POINTER_SIZE_AT, 1) != sizeof *words || words[1] > module->size)
    return NULL;
  self = (StsGoTable){*module,
                      magic == STS_GO_1_18 ? &layout_1_18 : &layout_1_20,
                      read_number(&self, QUANTUM_AT, 1),
                      words[1],
                      words[4],
                      words[5],
                      words[6],
                      words[7],
                      words[8]};
  if (words[3] != 0)
    self.module.text = words[3];
  return g_memdup2(&self, sizeof self);
}

void sts_go_table_free(StsGoTable *self) {
  g_free(self);
}

/* The index has each function's start and the offset of its record, and then the last one's end. */
static gboolean find_function(const StsGoTable *self, guint64 address, Function *function) {
  enum { ENTRY_SIZE = 8 };
  guint64 offset = address - self->module.text, low = 0, high = self->n_functions;

  while (high - low > 1) {
    guint64 middle = low + (high - low) / 2;
    if (read_number(self, self->index + middle * ENTRY_SIZE, 4) <= offset)
      low = middle;
    else
      high = middle;
  }
  guint64 entry = self->index + low * ENTRY_SIZE;
  guint64 start = read_number(self, entry, 4), end = read_number(self, entry + ENTRY_SIZE, 4);
  *function =
      (Function){self->index + read_number(self, entry + 4, 4), self->module.text + start, end - start};
  return self->n_functions > 0 && start <= offset && offset < end;
}

static guint32 read_varint(const StsGoTable *self, guint64 *at) {
  enum { BITS = 7, GOES_ON = 1 << BITS };
  guint32 number = 0;

  for (guint shift = 0; shift < 32; shift += BITS) {
    guint32 byte = read_number(self, (*at)++, 1);
    number |= byte % GOES_ON << shift;
    if (!(byte & GOES_ON))
      break;
  }
  return number;
}

/* What the table that the record names at @field has for the function's byte @offset, or -1. Each step is a
 * change of the value, with its sign in the lowest bit, and the number of instructions that it then holds
 * for. */
static gint32 find_value(const StsGoTable *self, const Function *function, guint64 field, guint64 offset) {
  guint64 table = read_number(self, function->record + field, 4), at = self->steps + table, end = 0;
  guint32 value = G_MAXUINT32;

  for (guint i = 0; table != 0 && i < MAX_STEPS; i++) {
    guint32 change = read_varint(self, &at);
    if (change == 0 && i > 0)
      break;
    value += change & 1 ? ~(change >> 1) : change >> 1;
    end += (guint64)read_varint(self, &at) * self->quantum;
    if (offset < end)
      return (gint32)value;
  }
  return -1;
}

static StsSourcePlace find_place(const StsGoTable *self, const Function *function, guint64 offset,
                                 guint32 name) {
  gint32 file = find_value(self, function, FILES, offset), line = find_value(self, function, LINES, offset);
  guint64 number = read_number(self, function->record + UNIT, 4) + (guint32)file;

  return (StsSourcePlace){
      .function = get_text(self, self->names + name),
      .file = file < 0 ? NULL : get_text(self, self->files + read_number(self, self->units + number * 4, 4)),
      .line = MAX(line, 0)};
}

/* Of inlined call @number: its function's name, and a place in its caller that has the line of the call. */
static gboolean read_call(const StsGoTable *self, const Function *function, guint32 number, guint32 *name,
                          guint64 *offset) {
  const StsGoModule *module = &self->module;
  const Layout *layout = self->layout;
  guint64 data = function->record + layout->size + read_number(self, function->record + N_TABLES, 4) * 4;
  guint64 at = read_number(self, data + (guint64)INLINED_DATA * 4, 4) + (guint64)number * layout->call_size;

  *name = read_from(module->function_data, module->function_data_size, at + layout->call_name, 4);
  *offset = read_from(module->function_data, module->function_data_size, at + layout->call_place, 4);
  return read_number(self, function->record + layout->n_data, 1) > INLINED_DATA &&
         at + layout->call_size <= module->function_data_size && *offset < function->size &&
         (*name == 0 || read_number(self, self->names + *name - 1, 1) == '\0') &&
         get_text(self, self->names + *name);
}

void sts_go_table_find_places(const StsGoTable *self, guint64 address, GArray *places) {
  guint n_earlier = places->len;
  Function function;

  if (!find_function(self, address, &function))
    return;
  gboolean has_inlined = read_number(self, function.record + N_TABLES, 4) > INLINED_TABLE;
  guint32 own_name = read_number(self, function.record + NAME, 4), name;
  guint64 offset = address - function.start, outer = 0;
  for (guint depth = 0; depth < MAX_INLINED; depth++, offset = outer) {
    gint32 call =
        has_inlined ? find_value(self, &function, self->layout->size + INLINED_TABLE * 4, offset) : -1;
    if (call >= 0 && !read_call(self, &function, call, &name, &outer))
      break;
    StsSourcePlace place = find_place(self, &function, offset, call >= 0 ? name : own_name);
    g_array_append_val(places, place);
    if (call < 0)
      return;
  }
  /* The line would be another function's. */
  g_array_set_size(places, n_earlier);
  g_array_append_vals(places, &(StsSourcePlace){get_text(self, self->names + own_name)}, 1);
}

/* A call pushes the return address, and a function with a frame then its caller's frame pointer. */
static void plan_x86_64(StsFramePlan *plan, gint64 size) {
  enum { RBP = 6, RSP = 7, RETURN_ADDRESS = 16, WORD = 8 };

  plan->top = (StsFrameSlot){RSP, size + WORD};
  plan->return_register = RETURN_ADDRESS;
  plan->saved = 1U << RETURN_ADDRESS | (size > 0 ? 1U << RBP : 0);
  plan->slots[RETURN_ADDRESS] = (StsFrameSlot){RSP, size};
  plan->slots[RBP] = (StsFrameSlot){RSP, size - WORD};
}

/* A function with a frame keeps the link register at its bottom. */
static void plan_arm64(StsFramePlan *plan, gint64 size) {
  enum { LINK = 30, SP = 31 };

  plan->top = (StsFrameSlot){SP, size};
  plan->return_register = LINK;
  plan->saved = size > 0 ? 1U << LINK : 0;
  plan->slots[LINK] = (StsFrameSlot){SP, 0};
}

StsUnwindRule *sts_go_table_read_rule(const StsGoTable *self, guint64 address) {
  StsFramePlan plan = {0};
  Function function;

  if (!find_function(self, address, &function))
    return NULL;
  gint32 size = find_value(self, &function, FRAME_SIZES, address - function.start);
  if (size < 0 || (self->module.machine != EM_X86_64 && self->module.machine != EM_AARCH64))
    return NULL;
  (self->module.machine == EM_X86_64 ? plan_x86_64 : plan_arm64)(&plan, size);
  plan.is_outermost =
      (read_number(self, function.record + self->layout->flags, 1) & (IS_OUTERMOST | SWITCHES_STACKS)) != 0;
  /* The runtime forges the frames of these two on a goroutine's stack. */
  const char *name = get_text(self, self->names + read_number(self, function.record + NAME, 4));
  plan.was_not_called =
      g_strcmp0(name, "runtime.cgocallback") == 0 || g_strcmp0(name, "runtime.asyncPreempt") == 0;
  plan.is_outermost &= !plan.was_not_called;
  return sts_unwind_rule_new_from_plan(&plan);
}
