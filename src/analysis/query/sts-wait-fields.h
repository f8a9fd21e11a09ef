/* The fields of a stall that tell what it waits on, and who has that. Each is an StsFieldFunc. */
#pragma once

#include "sts-element.h"
#include "sts-selection.h"

StsValue sts_get_wait_kind(const StsSelection *selection, StsElement stall);
StsValue sts_get_wait_name(const StsSelection *selection, StsElement stall);
StsValue sts_get_wait_inferred(const StsSelection *selection, StsElement stall);
StsValue sts_get_holder(const StsSelection *selection, StsElement stall);
StsValue sts_get_holder_tid(const StsSelection *selection, StsElement stall);
StsValue sts_get_holder_name(const StsSelection *selection, StsElement stall);
StsValue sts_get_holder_inferred(const StsSelection *selection, StsElement stall);
StsValue sts_get_holder_time(const StsSelection *selection, StsElement stall);
StsValue sts_get_idle(const StsSelection *selection, StsElement stall);
StsValue sts_get_retry(const StsSelection *selection, StsElement stall);
