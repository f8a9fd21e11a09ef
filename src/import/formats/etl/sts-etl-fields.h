/* The fields of a provider's event, and the reading of their values. */
#pragma once

#include "sts-etl-record.h"

/* The numbers are ETW's. */
typedef enum {
  STS_ETL_WIDE_TEXT = 1,
  STS_ETL_TEXT,
  STS_ETL_INT8,
  STS_ETL_UINT8,
  STS_ETL_INT16,
  STS_ETL_UINT16,
  STS_ETL_INT32,
  STS_ETL_UINT32,
  STS_ETL_INT64,
  STS_ETL_UINT64,
  STS_ETL_FLOAT,
  STS_ETL_DOUBLE,
  STS_ETL_BOOLEAN,
  STS_ETL_BINARY,
  STS_ETL_GUID,
  STS_ETL_POINTER,
  STS_ETL_FILETIME,
  STS_ETL_SYSTEMTIME,
  STS_ETL_SID,
  STS_ETL_HEX32,
  STS_ETL_HEX64,
  STS_ETL_COUNTED_WIDE_TEXT,
  STS_ETL_COUNTED_TEXT,
  STS_ETL_STRUCT,
  STS_ETL_COUNTED_BINARY,
  STS_ETL_N_TYPES,
} StsEtlType;

/* What a field tells of its event's marker. */
typedef enum {
  STS_ETL_ROLE_NONE,
  STS_ETL_ROLE_TEXT,
  STS_ETL_ROLE_CODED_TEXT, /* text after its code page, in eight hex digits */
  STS_ETL_ROLE_SERIES,
  STS_ETL_ROLE_TYPE,
  STS_ETL_ROLE_SPAN,    /* pairs a start and a stop, whatever their names */
  STS_ETL_ROLE_SUBJECT, /* pairs those of one name */
} StsEtlRole;

/* A field's number of elements, or a value's length. */
typedef struct {
  enum { STS_ETL_UNSIZED, STS_ETL_FIXED, STS_ETL_IN_FIELD, STS_ETL_IN_FRONT } source;
  guint16 value; /* the number itself, or the index of its field */
} StsEtlExtent;

/* Further ones are not shown. */
#define STS_ETL_MAX_FIELDS 128

typedef struct {
  StsStringId name;
  StsEtlType type; /* one that is not known ends the reading */
  StsEtlRole role;
  gboolean is_boolean;
  StsEtlExtent count, length;
  guint n_members; /* of a struct; they follow it */
} StsEtlField;

/* The role that the Concurrency Visualizer's conventions give to a field's name. */
StsEtlRole sts_etl_role_of_name(const char *name);

typedef struct {
  StsStringId text, series;
  gboolean has_type, has_span, has_subject;
  guint64 type, span; /* @span is also for a subject */
  StsArgumentsId arguments;
} StsEtlValues;

/* Reads as far as the payload goes. */
StsEtlValues sts_etl_fields_read(const GArray *fields, const StsEtlEvent *event, StsCapture *capture);
