/* What providers' events are called and hold. A trace tells it in three ways: in each TraceLogging event, in
 * the manifest that an EventSource writes, and in the records that merging adds. data/rules/providers.xml
 * describes the providers that do none of this. */
#pragma once

#include "sts-etl-fields.h"

typedef enum {
  STS_ETL_BY_HEADER, /* the event's opcode and level decide */
  STS_ETL_AS_START,
  STS_ETL_AS_STOP,
  STS_ETL_AS_MESSAGE,
} StsEtlShowing;

typedef struct {
  StsStringId name;      /* of an instant */
  StsStringId span_name; /* the same for its start and its stop */
  StsEtlShowing showing;
  gboolean may_lack_stops; /* a recording can be set to leave them out */
  GArray *fields;          /* StsEtlField */
} StsEtlSchema;

typedef struct _StsEtlSchemas StsEtlSchemas;

StsEtlSchemas *sts_etl_schemas_new(StsStrings *strings);
void sts_etl_schemas_free(StsEtlSchemas *self);

/* A part of a manifest, or the description of one event. Returns FALSE if it is damaged. */
gboolean sts_etl_schemas_add_note(StsEtlSchemas *self, const StsEtlRecord *note);

/* It counts if the provider has no name yet. */
void sts_etl_schemas_name_provider(StsEtlSchemas *self, StsGuid guid, const char *name);

/* NULL if nothing describes the event. @provider_name is the provider's GUID if it has no other. */
const StsEtlSchema *sts_etl_schemas_find(StsEtlSchemas *self, const StsEtlEvent *event,
                                         StsStringId *provider_name);
