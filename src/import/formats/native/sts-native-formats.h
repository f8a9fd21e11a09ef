/* Stallscope's own two formats: a finished capture, and the journal of a recording. */
#pragma once

#include "sts-format.h"

extern const StsFormat sts_native_format, sts_journal_format;
