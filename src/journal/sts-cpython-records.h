/* What the BPF program needs to know of CPython, and what it tells of it. */
#pragma once

#include "sts-runtime-records.h"

/* The places in a plan's layout, with their names in runtimes.json. */
#define STS_PYTHON_FIELDS(X) \
  X(INTERPRETERS, "runtime.interpreters") \
  X(RUNTIME_GIL, "runtime.gil") \
  X(NEXT_INTERPRETER, "interpreter.next") \
  X(THREADS, "interpreter.threads") \
  X(INTERPRETER_GIL, "interpreter.gil") \
  X(THREAD_IDENT, "thread.ident") \
  X(THREAD_ID, "thread.native_id") \
  X(THREAD_FRAME, "thread.frame") \
  X(THREAD_CFRAME, "thread.cframe") \
  X(CFRAME_FRAME, "cframe.frame") \
  X(CFRAME_PREVIOUS, "cframe.previous") \
  X(FRAME_CODE, "frame.code") \
  X(FRAME_PREVIOUS, "frame.previous") \
  X(FRAME_IS_ENTRY, "frame.is_entry") \
  X(FRAME_OWNER, "frame.owner") \
  X(CODE_STACK_SIZE, "code.stack_size") \
  X(CODE_FIRST_LINE, "code.first_line") \
  X(CODE_N_LOCALS, "code.n_locals") \
  X(CODE_VERSION, "code.version") \
  X(CODE_FIRST_TRACEABLE, "code.first_traceable") \
  X(CODE_INSTRUCTIONS, "code.instructions") \
  X(ASCII_TEXT, "string.ascii_text") \
  X(COMPACT_TEXT, "string.compact_text") \
  X(TYPE_KEYS, "type.cached_keys") \
  X(OBJECT_VALUES, "object.values") \
  X(OBJECT_INLINE_VALUES, "object.inline_values") \
  X(VALUES_FIRST, "values.first")

#define STS_PYTHON_NUMBER(field, name) STS_PYTHON_##field,
enum {
  STS_PYTHON_FIELDS(STS_PYTHON_NUMBER)
  /* From here on, the hashes of functions' names. */
  STS_PYTHON_THREAD_START,
  STS_PYTHON_FIRST_SIGNALLER,
  STS_PYTHON_MAX_SIGNALLERS = 12,
};

enum {
  STS_PYTHON_HASHED_WORDS = 6,
  STS_PYTHON_LINES_PART_SIZE = 2048,
  STS_PYTHON_MAX_LINES_PARTS = 64,
  STS_PYTHON_ENTRY = -1,
};

/* Of a name in ASCII, which zeros fill up. */
static inline __attribute__((always_inline)) __s32 sts_python_hash_name(const __u64 *words) {
  __u64 hash = 1;

  for (int i = 0; i < STS_PYTHON_HASHED_WORDS; i++)
    hash = (hash ^ hash >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;
  return (__s32)(hash >> 32);
}

/* STS_TOPIC_FRAMES has these, innermost first. The record's part is 1 if outer ones are missing. */
typedef struct {
  __u64 code;
  __u32 check;
  /* The instruction's, in bytes. With STS_PYTHON_ENTRY this is no frame: those before it run in the native
   * one that has the address @code on the stack. */
  __s32 offset;
} StsPythonFrame;

/* Facts whose key is the address of a code object. Each starts with 32 bits, which are named here. */
enum {
  STS_PYTHON_TOPIC_NAME = STS_TOPIC_FIRST_FACT, /* the bytes of a character */
  STS_PYTHON_TOPIC_FILE,                        /* the same */
  STS_PYTHON_TOPIC_LINES,                       /* the first line; then that part of co_linetable */
};
