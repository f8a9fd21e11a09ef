/* A thread's Python frames and name. A code object is described once, and again if another has taken its
 * place.
 */
#pragma once

#include "sts-cpython-objects.bpf.h"

enum { PY_OWNED_BY_GENERATOR = 1, PY_OWNED_BY_C_STACK = 3 };
enum { MAX_WALKED_FRAMES = 2048 };

typedef struct {
  __u64 address;
  int pid;
  __u32 goes_ahead;
} CodeKey;

typedef struct {
  __u64 check, time;
} SentCode;

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 32768);
  __type(key, CodeKey);
  __type(value, SentCode);
} sent_codes SEC(".maps");

/* Starts the room's hash from its copy of a code object. */
__noinline int hash_code_fields(PythonRoom *room, __u64 life, __u32 version, __u32 first_line) {
  if (!room)
    return 0;
  room->hash = stir(life, (__u64)version << 32 | first_line);
  room->hash = stir(stir(room->hash, room->code[PY_TYPE / 8]), room->code[PY_SIZE / 8]);
  room->hash = stir(stir(room->hash, room->code[PY_CODE_NAME / 8]), room->code[PY_CODE_FILE / 8]);
  room->hash = stir(room->hash, room->code[PY_CODE_LINES / 8]);
  return 0;
}

static __always_inline void find_line_table(const Reading *self) {
  PythonRoom *room = self->room;

  room->text.start = room->code[PY_CODE_LINES / 8] + PY_BYTES;
  room->text.size = peek(self, room->code[PY_CODE_LINES / 8], PY_SIZE);
}

/* Where a code object has no number of its own, all of its parts can lie where another's did. */
static __always_inline __u32 check_code(const Reading *self) {
  PythonRoom *room = self->room;
  __u32 version = PYTHON(self, CODE_VERSION) < 0 ? 0 : COPIED(__u32, room->code, PYTHON(self, CODE_VERSION));

  hash_code_fields(room, READ_THREAD(self)->process.life, version,
                   COPIED(__u32, room->code, PYTHON(self, CODE_FIRST_LINE)));
  if (version == 0) {
    find_python_text(self, room->code[PY_CODE_NAME / 8]);
    hash_text(self);
    find_python_text(self, room->code[PY_CODE_FILE / 8]);
    room->text.start += room->text.size > MAX_HASHED ? room->text.size - MAX_HASHED : 0;
    hash_text(self);
    find_line_table(self);
    hash_text(self);
  }
  return room->hash >> 32;
}

/* Sends the room's fact with as much of its text as fits. */
static __always_inline bool send_code_fact(const Reading *self, __u8 topic) {
  PythonRoom *room = self->room;
  __u64 size = room->text.size;

  if (size > sizeof room->fact.bytes)
    size = sizeof room->fact.bytes;
  barrier_var(size);
  return size <= sizeof room->fact.bytes && copy_memory(self, room->fact.bytes, size, room->text.start) &&
         send_runtime_record(self, &room->fact.record, topic,
                             sizeof room->fact.record + sizeof room->fact.detail + size);
}

static __always_inline bool send_code_text(const Reading *self, __u8 topic, __u64 string) {
  PythonRoom *room = self->room;

  if (!find_python_text(self, string))
    return false;
  room->fact.detail = room->text.width;
  return send_code_fact(self, topic);
}

/* The scan has found something if a part could not be sent. */
DEFINE_STEP(send_next_lines) {
  PythonRoom *room = self->room;

  room->fact.record.part = index;
  room->scan.found = !send_code_fact(self, STS_PYTHON_TOPIC_LINES);
  if (room->scan.found || room->text.size <= STS_PYTHON_LINES_PART_SIZE)
    return 1;
  room->text.start += STS_PYTHON_LINES_PART_SIZE;
  room->text.size -= STS_PYTHON_LINES_PART_SIZE;
  return 0;
}

/* Returns false if the room's copy is of no code object, as when a sample meets a frame that is half made. */
static __always_inline bool describe_code(const Reading *self, __u64 address, __u32 check) {
  PythonRoom *room = self->room;
  CodeKey key = {address, room->read.head.pid, room->read.goes_ahead};
  const SentCode *sent = bpf_map_lookup_elem(&sent_codes, &key);

  /* What another core has sent since this record began would come after it. */
  if (sent && sent->check == check && (room->read.goes_ahead || sent->time < room->read.head.time))
    return true;
  if (!read_type_name(self, room->code[PY_TYPE / 8]))
    return false;
  room->hashed[0] &= (1ULL << 8 * sizeof "code") - 1;
  if (!starts_with_word(room->hashed, "code\0\0\0"))
    return false;
  room->fact.record.key = address;
  room->fact.record.check = check;
  room->fact.record.part = 0;
  if (!send_code_text(self, STS_PYTHON_TOPIC_NAME, room->code[PY_CODE_NAME / 8]) ||
      !send_code_text(self, STS_PYTHON_TOPIC_FILE, room->code[PY_CODE_FILE / 8]))
    return true;
  room->fact.detail = COPIED(__u32, room->code, PYTHON(self, CODE_FIRST_LINE));
  find_line_table(self);
  REPEAT(self, send_next_lines, STS_PYTHON_MAX_LINES_PARTS);
  if (!room->scan.found)
    bpf_map_update_elem(&sent_codes, &key, &(SentCode){check, bpf_ktime_get_ns()}, BPF_ANY);
  return true;
}

static __always_inline void add_python_frame(PythonRoom *room, __u64 code, __u32 check, __s32 offset) {
  __u64 place = room->walk.n_frames;

  barrier_var(place);
  if (place >= MAX_PYTHON_FRAMES)
    return;
  room->stack.frames[place] = (StsPythonFrame){code, check, offset};
  room->walk.n_frames = place + 1;
}

/* As in a traceback, a frame counts only once its function has begun. */
static __always_inline bool take_python_function(const Reading *self) {
  PythonRoom *room = self->room;
  __u64 code = COPIED(__u64, room->frame, PYTHON(self, FRAME_CODE));

  if (!copy_memory(self, room->code, PY_CODE_SIZE, code))
    return false;
  __s64 offset = room->frame[PY_FRAME_INSTRUCTION / 8] - code - PYTHON(self, CODE_INSTRUCTIONS);
  if (offset < 2 * COPIED(__s32, room->code, PYTHON(self, CODE_FIRST_TRACEABLE)) &&
      COPIED(__u8, room->frame, PYTHON(self, FRAME_OWNER)) != PY_OWNED_BY_GENERATOR)
    return true;
  __u32 check = check_code(self);
  if ((__u64)offset >= 2 * room->code[PY_SIZE / 8] || !describe_code(self, code, check))
    return false;
  add_python_frame(room, code, check, offset);
  room->walk.outermost = room->walk.frame;
  room->walk.outermost_name = room->code[PY_CODE_NAME / 8];
  return true;
}

/* Where there are too many, it goes on only to the native frame that the last of them run in. */
DEFINE_STEP(take_python_frame) {
  PythonRoom *room = self->room;

  if (room->walk.frame == 0 || room->walk.n_frames >= MAX_PYTHON_FRAMES ||
      !copy_memory(self, room->frame, PY_FRAME_LOCALS, room->walk.frame))
    return 1;
  if (COPIED(__u8, room->frame, PYTHON(self, FRAME_OWNER)) == PY_OWNED_BY_C_STACK)
    add_python_frame(room, room->walk.frame, 0, STS_PYTHON_ENTRY);
  else if (room->walk.n_frames == MAX_PYTHON_FRAMES - 1)
    room->walk.has_skipped = true;
  else if (!take_python_function(self))
    return 1;
  if (PYTHON(self, FRAME_IS_ENTRY) >= 0 && COPIED(__u8, room->frame, PYTHON(self, FRAME_IS_ENTRY))) {
    add_python_frame(room, room->walk.cframe, 0, STS_PYTHON_ENTRY);
    room->walk.cframe = peek(self, room->walk.cframe, PYTHON(self, CFRAME_PREVIOUS));
  }
  room->walk.frame = COPIED(__u64, room->frame, PYTHON(self, FRAME_PREVIOUS));
  return 0;
}

/* A thread of the threading module starts in a method of its Thread. The main one goes by its program's name.
 */
static __always_inline void send_python_thread_name(const Reading *self) {
  PythonRoom *room = self->room;

  if (room->read.head.tid == room->read.head.pid ||
      hash_python_name(self, room->walk.outermost_name) != PYTHON(self, THREAD_START))
    return;
  __u64 name = find_name_attribute(self, peek(self, room->walk.outermost, PY_FRAME_LOCALS));
  if (name == 0 || !find_python_text(self, name))
    return;
  room->hash = 0;
  hash_text(self);
  if (room->hash == READ_THREAD(self)->thread.name_hash)
    return;
  __u64 size = room->text.size > MAX_HASHED ? MAX_HASHED : room->text.size;
  barrier_var(size);
  room->fact.record = (StsRuntimeRecord){.part = room->text.width};
  __builtin_memcpy(&room->fact.record + 1, room->hashed, HASHED_SIZE);
  if (send_runtime_record(self, &room->fact.record, STS_TOPIC_THREAD_NAME,
                          sizeof room->fact.record + (size & MAX_HASHED)))
    READ_THREAD(self)->thread.name_hash = room->hash;
}

static __always_inline void take_python_frames(const Reading *self, Scratch *scratch) {
  PythonRoom *room = self->room;

  room->walk.n_frames = room->walk.outermost = room->walk.has_skipped = 0;
  if (find_thread_state(self) == 0)
    room->walk.frame = 0;
  REPEAT(self, take_python_frame, MAX_WALKED_FRAMES);
  room->stack.record.part = room->walk.frame != 0 || room->walk.has_skipped;
  if (room->walk.outermost != 0 && !room->stack.record.part)
    send_python_thread_name(self);
  __u64 n_frames = room->walk.n_frames;
  barrier_var(n_frames);
  if (n_frames <= MAX_PYTHON_FRAMES)
    send_frames(self, scratch, &room->stack.record, n_frames * sizeof(StsPythonFrame));
}
