/* What can be asked of each type of item: its fields in JSON and CSV, its columns in tables, and the
 * dimensions by which a summary groups it. */
#pragma once

#include "sts-advice.h"
#include "sts-element.h"
#include "sts-result-table.h"
#include "sts-selection.h"

typedef enum {
  STS_ITEMS_SWITCHES,
  STS_ITEMS_STALLS,
  STS_ITEMS_MARKERS,
  STS_ITEMS_FILE_OPERATIONS,
  STS_ITEMS_DISK_REQUESTS,
  STS_ITEMS_GPU_PACKETS,
  STS_ITEMS_SAMPLES,
  STS_ITEMS_TASKS,
  STS_N_ITEM_TYPES,
  /* Listed like items, but no part of a range. */
  STS_ITEMS_THREADS = STS_N_ITEM_TYPES,
} StsItemType;

typedef StsValue (*StsFieldFunc)(const StsSelection *selection, StsElement element);

typedef struct {
  StsResultColumn column;
  StsFieldFunc get;
  StsSide side;
  StsTerm dimension; /* has no name if the field is none */
} StsField;

extern const StsField sts_switch_fields[], sts_stall_fields[], sts_marker_fields[],
    sts_file_operation_fields[], sts_disk_request_fields[], sts_gpu_packet_fields[], sts_sample_fields[],
    sts_task_fields[], sts_thread_fields[];

/* What a type of item is. From it come its command, its count in "info", and its list and summary in the
 * window. */
typedef struct {
  StsTerm term;           /* its name is the command's */
  const char *summary;    /* of that command; untranslated */
  StsTerm count;          /* in "info"; has no name if it is not counted there */
  const StsField *fields; /* ended by one with no function */
  const char *grouping;   /* the dimensions that Range Summary starts with */
  StsElementKind element;
  StsLack lack;
  /* The filters that are about the items themselves, rather than about their time. Others issue a device's
   * work for the program, so its items have STS_PROGRAM_BIT. */
  StsSubject subjects;
  StsFacetMask facets;
} StsItemTypeInfo;

extern const StsItemTypeInfo sts_item_types[STS_N_ITEM_TYPES + 1];

/* The terms of the first STS_N_ITEM_TYPES, ended by one with no name. */
const StsTerm *sts_item_types_get_terms(void);

const StsField *sts_fields_find_dimension(StsItemType type, const char *name);

static inline StsValue sts_field_get(const StsField *field, const StsSelection *selection,
                                     StsElement element) {
  if (field->side != STS_SIDE_NONE)
    element = sts_switch_get_side(selection->capture, element, field->side);
  return field->get(selection, element);
}
