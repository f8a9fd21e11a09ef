/* The table of formats. A capture's format is told from its first bytes, never from its name. */
#pragma once

#include "sts-format.h"

const StsFormat *sts_format_detect(const char *head, gsize length, GError **error);
