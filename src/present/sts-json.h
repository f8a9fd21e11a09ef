/* JSON, streamed, so that a list of any length takes no memory. */
#pragma once

#include <yajl/yajl_gen.h>

#include "sts-result-table.h"

typedef struct {
  yajl_gen generator;
  yajl_print_t write;
  const StsCapture *capture;
  GString *scratch;
} StsJson;

void sts_json_init(StsJson *self, const StsCapture *capture, yajl_print_t write);

/* Ends the output with a line break. */
void sts_json_clear(StsJson *self);

/* @key is NULL for the outermost value and within an array. */
void sts_json_open_object(StsJson *self, const char *key);
void sts_json_close_object(StsJson *self);
void sts_json_open_array(StsJson *self, const char *key);
void sts_json_close_array(StsJson *self);
void sts_json_put(StsJson *self, const char *key, StsValue value);

/* An array with an object for each row. */
void sts_json_put_table(StsJson *self, const char *key, const StsResultTable *table);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsJson, sts_json_clear)
