#include "sts-item-fields.h"

#include <glib/gi18n.h>

#include "sts-labels.h"

static const StsTerm marker_kinds[] = {
    {"span", N_("Span")}, {"flag", N_("Flag")}, {"message", N_("Message")}};

static StsItemFlags flags_of(const StsSelection *selection, StsElement element) {
  return sts_element_items(selection->capture, element)->flags[element.row];
}

StsValue sts_get_item_name(const StsSelection *selection, StsElement element) {
  StsStringId name = sts_element_items(selection->capture, element)->name[element.row];

  return sts_value_text(sts_capture_string(selection->capture, name));
}

StsValue sts_get_item_detail(const StsSelection *selection, StsElement element) {
  const StsItems *items = sts_element_items(selection->capture, element);

  return sts_value_text(sts_capture_string(selection->capture, STS_SPARSE_GET(items, detail, element.row)));
}

StsValue sts_get_item_channel(const StsSelection *selection, StsElement element) {
  return sts_value_text(sts_capture_track(selection->capture, element.owner)->channel.name);
}

StsValue sts_get_item_open(const StsSelection *selection, StsElement element) {
  return sts_value(STS_VALUE_BOOLEAN, (flags_of(selection, element) & STS_ITEM_OPEN) != 0);
}

StsValue sts_get_marker_kind(const StsSelection *selection, StsElement element) {
  StsItemFlags flags = flags_of(selection, element);

  return sts_value_term(&marker_kinds[flags & STS_ITEM_FLAG ? 1 : flags & STS_ITEM_MESSAGE ? 2 : 0]);
}

StsValue sts_get_item_direction(const StsSelection *selection, StsElement element) {
  return sts_value_term(
      &sts_directions[sts_items_direction(sts_element_items(selection->capture, element), element.row)]);
}

StsValue sts_get_item_bytes(const StsSelection *selection, StsElement element) {
  const StsItems *items = sts_element_items(selection->capture, element);

  return sts_value_if(items->flags[element.row] & STS_ITEM_HAS_BYTES, STS_VALUE_BYTES,
                      STS_SPARSE_GET(items, bytes, element.row));
}

StsValue sts_get_item_queued(const StsSelection *selection, StsElement element) {
  const StsItems *items = sts_element_items(selection->capture, element);

  return sts_value_if(items->flags[element.row] & STS_ITEM_HAS_QUEUED, STS_VALUE_DURATION,
                      STS_SPARSE_GET(items, queued, element.row));
}
