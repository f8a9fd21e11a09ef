/* CPython's strings, attributes and thread states. What is the same in all known versions stands here, and
 * the rest in the plan. */
#pragma once

#include "sts-cpython-records.h"
#include "sts-runtime-reading.bpf.h"

enum {
  PY_TYPE = 8,
  PY_SIZE = 16,
  PY_DICT_POINTER = -24,
  PY_TYPE_NAME = 24,
  PY_TYPE_FLAGS = 168,
  PY_HAS_INLINE_VALUES = 1 << 2,
  PY_STRING_STATE = 32,
  PY_IS_COMPACT = 1 << 5,
  PY_IS_ASCII = 1 << 6,
  PY_BYTES = 32,
  PY_DICT_KEYS = 32,
  PY_DICT_VALUES = 40,
  PY_KEYS_SHAPE = 8,
  PY_KEYS_COUNT = 24,
  PY_KEYS_INDEX = 32,
  PY_MAIN_INTERPRETER = 8, /* after the first */
  PY_NEXT_THREAD = 8,
  PY_THREAD_INTERPRETER = 16,
  PY_FRAME_INSTRUCTION = 56,
  PY_FRAME_LOCALS = 72,
  PY_CODE_FILE = 112,
  PY_CODE_NAME = 128,
  PY_CODE_LINES = 136,
  PY_CODE_SIZE = 192,
};

enum { MAX_PYTHON_FRAMES = 400, MAX_PYTHON_THREADS = 4096, MAX_ATTRIBUTES = 64 };
enum { HASHED_SIZE = 128, MAX_HASHED = HASHED_SIZE - 1 };

typedef struct {
  __u64 start, size; /* in bytes */
  __u32 width;
} PythonText;

/* Tagged for the same reason as Scratch. */
typedef struct PythonRoom {
  ReadThread read;
  /* Copies, with room for any index of one byte. */
  __u64 frame[32], code[32], string[5], hashed[HASHED_SIZE / 8];
  __u64 hash;
  PythonText text;
  struct {
    __u64 interpreter, state, ident, id, n_steps, found;
  } search;
  struct {
    __u64 frame, cframe, outermost, outermost_name, n_frames, has_skipped;
  } walk;
  struct {
    __u64 cursor, end, step, found, futex;
  } scan;
  struct {
    StsRuntimeRecord record;
    __u32 detail;
    char bytes[STS_PYTHON_LINES_PART_SIZE];
  } fact;
  struct {
    StsRuntimeRecord record;
    StsPythonFrame frames[MAX_PYTHON_FRAMES];
  } stack;
} PythonRoom;

_Static_assert(sizeof(PythonRoom) <= RUNTIME_ROOM, "It stands in one of the runtime_rooms");

#define PYTHON(reading, field) LAYOUT(reading, STS_PYTHON_##field)
#define COPIED(Type, copy, offset) (*(Type *)((char *)(copy) + ((offset) & (256 - sizeof(Type)))))

static __always_inline __u64 stir(__u64 hash, __u64 word) {
  return (hash ^ hash >> 29 ^ word) * multiplier(0);
}

/* These four are global, so that the verifier checks each once. */
__noinline int place_python_text(PythonRoom *room, __u64 string, __s32 ascii_text, __s32 compact_text) {
  if (!room)
    return 0;
  __u64 state = room->string[PY_STRING_STATE / 8];

  room->text.width = state >> 2 & 7;
  room->text.size = state & PY_IS_COMPACT ? room->string[PY_SIZE / 8] * room->text.width : 0;
  room->text.start = string + (state & PY_IS_ASCII ? ascii_text : compact_text);
  return 0;
}

/* Returns how much of @size it has room for. */
__noinline int clear_hashed(PythonRoom *room, __u64 size) {
  if (room)
    __builtin_memset(room->hashed, 0, sizeof room->hashed);
  return size > MAX_HASHED ? MAX_HASHED : size;
}

__noinline int add_to_hash(PythonRoom *room) {
  for (int i = 0; room && i < HASHED_SIZE / 8; i++)
    room->hash = stir(room->hash, room->hashed[i]);
  return 0;
}

__noinline int hash_copied_name(PythonRoom *room) {
  return room ? sts_python_hash_name(room->hashed) : 0;
}

/* Sets the room's text. That of a subclass lies elsewhere, and is taken to be empty. */
static __always_inline bool find_python_text(const Reading *self, __u64 string) {
  PythonRoom *room = self->room;
  bool is_read = copy_memory(self, room->string, sizeof room->string, string);

  place_python_text(room, string, PYTHON(self, ASCII_TEXT), PYTHON(self, COMPACT_TEXT));
  return is_read;
}

/* The first bytes of the room's text. */
static __always_inline void copy_for_hashing(const Reading *self) {
  PythonRoom *room = self->room;

  copy_memory(self, room->hashed, clear_hashed(room, room->text.size) & MAX_HASHED, room->text.start);
}

static __always_inline void hash_text(const Reading *self) {
  PythonRoom *room = self->room;

  copy_for_hashing(self);
  room->hash += room->text.size;
  add_to_hash(room);
}

/* As the plan has them. The first bytes stay in the room. */
static __always_inline __s32 hash_python_name(const Reading *self, __u64 string) {
  find_python_text(self, string);
  copy_for_hashing(self);
  return hash_copied_name(self->room);
}

static __always_inline bool starts_with_word(const __u64 *text, const char *word) {
  __u64 wanted;

  __builtin_memcpy(&wanted, word, sizeof wanted);
  return *text == wanted;
}

/* The first 16 bytes stay in the room. */
static __always_inline bool read_type_name(const Reading *self, __u64 type) {
  PythonRoom *room = self->room;
  __u64 name = peek(self, type, PY_TYPE_NAME);

  return name != 0 && copy_memory(self, room->hashed, 2 * sizeof(__u64), name);
}

DEFINE_STEP(try_attribute) {
  PythonRoom *room = self->room;

  if (index >= room->scan.end)
    return 1;
  find_python_text(self, peek(self, room->scan.cursor, 0));
  copy_for_hashing(self);
  if (starts_with_word(room->hashed, "_name\0\0")) {
    room->scan.found = index + 1;
    return 1;
  }
  room->scan.cursor += room->scan.step;
  return 0;
}

/* An object has a dictionary only once it needs one. Until then it has values, whose keys are its type's. */
static __always_inline __u64 find_name_attribute(const Reading *self, __u64 object) {
  PythonRoom *room = self->room;
  __u64 type = peek(self, object, PY_TYPE), dictionary = peek(self, object, PY_DICT_POINTER), values = 0,
        keys;

  if (dictionary != 0 && dictionary % 2 == 0) {
    keys = peek(self, dictionary, PY_DICT_KEYS);
    values = peek(self, dictionary, PY_DICT_VALUES);
  } else {
    keys = peek(self, type, PYTHON(self, TYPE_KEYS));
    if (dictionary != 0)
      values = dictionary + 1;
    else if (PYTHON(self, OBJECT_VALUES) != -1)
      values = peek(self, object, PYTHON(self, OBJECT_VALUES));
    else if (PYTHON(self, OBJECT_INLINE_VALUES) != -1 &&
             peek(self, type, PY_TYPE_FLAGS) & PY_HAS_INLINE_VALUES)
      values = object + PYTHON(self, OBJECT_INLINE_VALUES);
  }
  /* Its second byte tells the size of the index, and its third whether an entry goes without a hash. */
  __u64 shape = peek(self, keys, PY_KEYS_SHAPE), hash_size = shape >> 16 & 0xff ? 0 : sizeof(__u64);
  room->scan.cursor = keys + PY_KEYS_INDEX + (1ULL << (shape >> 8 & 31)) + hash_size;
  room->scan.step = 2 * sizeof(__u64) + hash_size;
  room->scan.end = peek(self, keys, PY_KEYS_COUNT);
  room->scan.found = 0;
  REPEAT(self, try_attribute, MAX_ATTRIBUTES);
  if (room->scan.found == 0)
    return 0;
  return values ? peek(self, values, PYTHON(self, VALUES_FIRST) + (room->scan.found - 1) * sizeof(__u64))
                : peek(self, room->scan.cursor, sizeof(__u64));
}

/* Whether the state is that of the thread that is searched for, and has frames. One for a thread that has yet
 * to start has its maker's ids, and none. */
static __always_inline bool try_thread_state(const Reading *self, __u64 state) {
  PythonRoom *room = self->room;

  if (state == 0 || (peek(self, state, PYTHON(self, THREAD_IDENT)) != room->search.ident &&
                     peek(self, state, PYTHON(self, THREAD_ID)) != room->search.id))
    return false;
  room->walk.cframe = PYTHON(self, THREAD_CFRAME) < 0 ? 0 : peek(self, state, PYTHON(self, THREAD_CFRAME));
  room->walk.frame = PYTHON(self, THREAD_CFRAME) < 0
                         ? peek(self, state, PYTHON(self, THREAD_FRAME))
                         : peek(self, room->walk.cframe, PYTHON(self, CFRAME_FRAME));
  room->search.found = room->walk.frame != 0 ? state : 0;
  return room->search.found != 0;
}

DEFINE_STEP(try_next_thread_state) {
  PythonRoom *room = self->room;

  room->search.n_steps = index;
  if (room->search.state != 0) {
    room->search.state = peek(self, room->search.state, PY_NEXT_THREAD);
  } else if (room->search.interpreter != 0) {
    room->search.state = peek(self, room->search.interpreter, PYTHON(self, THREADS));
    room->search.interpreter = peek(self, room->search.interpreter, PYTHON(self, NEXT_INTERPRETER));
  } else {
    return 1;
  }
  return try_thread_state(self, room->search.state);
}

/* For either id that the room's search has. */
static __always_inline __u64 search_thread_states(const Reading *self) {
  PythonRoom *room = self->room;

  room->search.interpreter =
      peek(self, READ_THREAD(self)->process.plan.addresses[0], PYTHON(self, INTERPRETERS));
  room->search.state = room->search.found = 0;
  REPEAT(self, try_next_thread_state, MAX_PYTHON_THREADS);
  return room->search.found;
}

/* The state of the thread that is read, or 0 if it has no frames. The room's walk is set to its innermost.
 * Before 3.11.2, a child has its parent's native id, so it is also known by pthread_self(). */
static __always_inline __u64 find_thread_state(const Reading *self) {
  enum { FREE_STEPS = 32, NANOSECONDS_A_STEP = 20000 };
  PythonRoom *room = self->room;

  room->search.id = get_own_thread_id(READ_THREAD(self)->task);
  room->search.ident = get_thread_self(READ_THREAD(self)->task);
  if (try_thread_state(self, READ_THREAD(self)->thread.state))
    return READ_THREAD(self)->thread.state;
  __u64 now = bpf_ktime_get_ns();
  if (now < READ_THREAD(self)->thread.search_after && !self->is_other)
    return 0;
  __u64 state = search_thread_states(self);
  if (state != 0)
    READ_THREAD(self)->thread.state = state;
  else if (room->search.n_steps > FREE_STEPS)
    READ_THREAD(self)->thread.search_after = now + room->search.n_steps * NANOSECONDS_A_STEP;
  return state;
}
