#include "sts-passed-over.h"

#include <glib/gi18n.h>

enum { MAX_KINDS_NAMED = 6, MAX_NAME_LENGTH = 60 };

typedef struct {
  StsStringId name;
  guint64 count;
} Kind;

void sts_passed_over_add(StsPassedOver *self, StsStringId kind, guint64 count) {
  if (count == 0)
    return;
  guint32 row = sts_id_map_get(&self->rows, kind);

  if (row == STS_NO_ID) {
    if (!self->kinds)
      self->kinds = g_array_new(FALSE, FALSE, sizeof(Kind));
    row = self->kinds->len;
    sts_id_map_set(&self->rows, kind, row);
    g_array_append_vals(self->kinds, &(Kind){kind, 0}, 1);
  }
  g_array_index(self->kinds, Kind, row).count += count;
}

static int compare_kinds(gconstpointer a, gconstpointer b, gpointer strings) {
  const Kind *first = a, *second = b;

  if (first->count != second->count)
    return first->count > second->count ? -1 : 1;
  return strcmp(sts_strings_get(strings, first->name), sts_strings_get(strings, second->name));
}

void sts_passed_over_describe(StsPassedOver *self, const StsStrings *strings, GPtrArray *warnings) {
  if (!self->kinds)
    return;
  g_autoptr(GString) list = g_string_new(NULL);
  gulong total = 0;

  g_array_sort_with_data(self->kinds, compare_kinds, (gpointer)strings);
  for (guint i = 0; i < self->kinds->len; i++) {
    const Kind *kind = &g_array_index(self->kinds, Kind, i);
    total += kind->count;
    if (i < MAX_KINDS_NAMED) {
      g_autofree char *name =
          g_utf8_substring(sts_strings_get(strings, kind->name), 0,
                           MIN(g_utf8_strlen(sts_strings_get(strings, kind->name), -1), MAX_NAME_LENGTH));
      g_string_append_printf(list, "%s%s (%lu)", i > 0 ? ", " : "", name, (gulong)kind->count);
    } else if (i == MAX_KINDS_NAMED) {
      g_string_append(list, ", …");
    }
  }
  g_ptr_array_add(
      warnings, g_strdup_printf(
                    ngettext("%lu event is of a kind that is not shown, and was passed over: %s.",
                             "%lu events are of kinds that are not shown, and were passed over: %s.", total),
                    total, list->str));
}

void sts_passed_over_clear(StsPassedOver *self) {
  sts_id_map_clear(&self->rows);
  g_clear_pointer(&self->kinds, g_array_unref);
}
