/* Reads descriptions of events: a provider's manifest, and the TRACE_EVENT_INFO that merging makes of one. */
#pragma once

#include "sts-etl-fields.h"

/* A text that is not given is "". */
typedef struct {
  StsGuid provider;
  const char *provider_name;
  guint16 id;
  guint8 version;
  const char *name, *task, *opcode;
  GArray *fields; /* StsEtlField, up to the first struct */
} StsEtlDescription;

typedef void (*StsEtlDescriptionFunc)(const StsEtlDescription *event, gpointer data);

/* Each returns FALSE if the description is damaged. The fields' names go into @strings. */
gboolean sts_etl_manifest_read(const GString *xml, StsStrings *strings, StsEtlDescriptionFunc func,
                               gpointer data);
gboolean sts_etl_event_info_read(StsBinary info, StsStrings *strings, StsEtlDescriptionFunc func,
                                 gpointer data);

/* GMarkup, for a document that may have a byte order mark or end with zeros. */
gboolean sts_xml_parse(const GString *xml, const GMarkupParser *parser, gpointer data, GError **error);

/* "" if the element lacks it. */
const char *sts_xml_attribute(const char **names, const char **values, const char *name);
