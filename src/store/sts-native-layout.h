/* The layout of a .stallscope file, which its writer and its reader both follow. docs/native-format.md
 * describes it. A new field or sparse column of the model needs a row in sts-native-layout.c, and no new
 * version; nothing that is there may change. */
#pragma once

#include "sts-capture.h"

#define STS_NATIVE_MAGIC "\x89STSCAP\n"

/* Version 2 adds lone switches. A capture without any is saved as version 1, which more programs open. */
enum { STS_NATIVE_VERSION = 2, STS_NATIVE_ALIGNMENT = 8 };

typedef struct {
  char magic[8];
  guint32 version;
  guint32 checksum;  /* CRC-32 of all that follows the header */
  guint64 directory; /* the offset of the StsSections, which end the file */
  guint64 n_sections;
} StsNativeHeader;

typedef struct {
  char name[48]; /* padded with zeros */
  guint64 offset, size;
} StsSection;

/* What a value is, which decides how it is checked. */
typedef enum {
  STS_CELL_NUMBER,
  STS_CELL_TIME,         /* within the capture */
  STS_CELL_TIME_OR_NONE, /* anywhere on the clock, or STS_NO_TIME */
  STS_CELL_AMOUNT,       /* a duration or a size */
  STS_CELL_BOOLEAN,
  STS_CELL_TERM, /* an index into the field's terms, whose names the file holds too */
  STS_CELL_STRING,
  STS_CELL_NAME, /* a pointer into the string pool, which the file holds as a string's id */
  STS_CELL_THREAD,
  STS_CELL_PROCESS,
  STS_CELL_CORE,
  STS_CELL_STACK,
  STS_CELL_ARGUMENTS,
  STS_CELL_RESOURCE,
} StsCell;

typedef struct {
  const char *name; /* NULL ends a list */
  guint16 offset;   /* of the value in its object, or of the column in its table */
  guint8 width;     /* in the file */
  StsCell cell;
  const StsTerm *terms;
  guint8 unknown_term; /* stands in for a term from a newer Stallscope */
  gboolean sparse;
} StsNativeField;

typedef enum {
  STS_OWNER_CAPTURE,
  STS_OWNER_THREAD,
  STS_OWNER_CORE,
  STS_OWNER_TRACK,
  STS_OWNER_PROCESS,
  STS_OWNER_FRAME,
  STS_OWNER_MODULE,
  STS_OWNER_RESOURCE,
} StsOwner;

/* How many cells a summary has. */
typedef enum {
  STS_EXTENT_ROWS,
  STS_EXTENT_BLOCKS, /* one for each whole block of rows */
  STS_EXTENT_PEAKS,
  STS_EXTENT_LONGEST,
  STS_EXTENT_LEVELS, /* of an StsItems: each level's start, and then the number of rows */
} StsExtent;

/* A zoom summary or an index, which follows from a table's columns. */
typedef struct {
  const char *name; /* NULL ends a list */
  guint16 offset;   /* of its pointer, from the table */
  guint8 width;
  StsExtent extent;
} StsNativeSummary;

/* The fields of every object of one kind, or the columns of a table that each of them has. */
typedef struct {
  const char *name; /* NULL ends a list */
  StsOwner owner;
  gboolean is_optional; /* it follows from the others, and the reader builds it if the file has none */
  const StsNativeField *fields;
  gsize table_offset;
  const StsNativeSummary *summaries; /* NULL if it has none */
} StsNativeGroup;

extern const StsNativeGroup sts_native_objects[], sts_native_tables[];

guint32 sts_native_count(const StsCapture *capture, StsOwner owner);
gpointer sts_native_get(const StsCapture *capture, StsOwner owner, guint32 index);

static inline StsTable *sts_native_get_table(const StsCapture *capture, const StsNativeGroup *group,
                                             guint32 index) {
  return G_STRUCT_MEMBER_P(sts_native_get(capture, group->owner, index), group->table_offset);
}

static inline guint8 **sts_native_get_column(const StsTable *table, gsize offset) {
  return &G_STRUCT_MEMBER(guint8 *, table, offset);
}

gsize sts_native_count_cells(const StsTable *table, const StsNativeSummary *summary);

/* Seals a capture whose tables are filled and in order, and builds the summaries that it has not borrowed. */
void sts_native_seal(StsCapture *capture);

/* "group.field" and then @suffix. */
char *sts_native_name_section(const StsNativeGroup *group, const StsNativeField *field, const char *suffix);
