/* The fields of a marker, file operation, disk request or GPU packet. Each is an StsFieldFunc. */
#pragma once

#include "sts-element.h"
#include "sts-selection.h"

StsValue sts_get_item_name(const StsSelection *selection, StsElement element);
StsValue sts_get_item_detail(const StsSelection *selection, StsElement element);
StsValue sts_get_item_channel(const StsSelection *selection, StsElement element);
StsValue sts_get_item_open(const StsSelection *selection, StsElement element);
StsValue sts_get_marker_kind(const StsSelection *selection, StsElement element);
StsValue sts_get_item_direction(const StsSelection *selection, StsElement element);
StsValue sts_get_item_bytes(const StsSelection *selection, StsElement element);
StsValue sts_get_item_queued(const StsSelection *selection, StsElement element);
