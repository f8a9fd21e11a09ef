/* Where things are in V8's heap. It exports a few offsets for debuggers, but not all that are needed. */
#pragma once

#include "sts-peek.h"

/* From runtimes.json: offsets in bytes from an object's start, without pointer compression. */
typedef struct {
  guint function_shared, shared_scope, shared_script;
  guint scope_variables, scope_start; /* the second is 0 where it follows the names */
  guint bytecodes_positions, bytecodes_data;
  guint code_data, code_positions, code_size;
  guint data_literals, data_shared, data_inlinings;
  guint position_flags; /* how many bits of a source position's offset are such */
} StsV8Version;

typedef struct {
  const StsMemory *memory;
  StsV8Version version;
  guint bytecodes_type, code_type, shared_type, scope_type, script_type;
  GBytes *bytecode_sizes; /* for each width of operands, each bytecode's; NULL if the binary does not tell */
} StsV8Layout;

/* Returns FALSE unless it knows this V8, whose version is put in @version all the same. */
gboolean sts_v8_layout_read(StsV8Layout *self, const StsMemory *memory, const StsExports *exports,
                            guint version[2]);
void sts_v8_layout_clear(StsV8Layout *self);

enum { STS_V8_ARRAY_LENGTH = 8, STS_V8_ARRAY_ITEMS = 16 };

static inline gboolean sts_v8_is_object(guint64 value) {
  return value % 2 == 1 && value >> 16 != 0 && value >> 47 == 0;
}

static inline gboolean sts_v8_is_integer(guint64 value) {
  return (guint32)value == 0;
}

static inline gint32 sts_v8_get_integer(guint64 value) {
  return (gint32)(value >> 32);
}

/* The address of a field. The two lowest bits of a pointer are its tag. */
static inline guint64 sts_v8_locate(guint64 object, guint64 offset) {
  return (object & ~(guint64)3) + offset;
}

/* 0 if it cannot be read. */
guint64 sts_v8_get(const StsV8Layout *self, guint64 object, guint64 offset);

/* G_MAXUINT for what is no object. */
guint sts_v8_get_type(const StsV8Layout *self, guint64 object);

/* The content of a ByteArray, or NULL. */
GBytes *sts_v8_read_byte_array(const StsV8Layout *self, guint64 array);

/* As gunichar2; NULL for anything but a string of at most @max_length. */
GArray *sts_v8_read_units(const StsV8Layout *self, guint64 string, guint32 max_length);

/* As UTF-8; NULL for anything but a short string that is not empty. */
char *sts_v8_read_name(const StsV8Layout *self, guint64 string);
