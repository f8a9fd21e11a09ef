#include "sts-triggers.h"

#include <glib/gi18n.h>

#include "sts-stems.h"

#define DEFAULT_WINDOW (5 * STS_SECOND)
#define MAX_LIMIT (24 * 3600 * STS_SECOND)
#define SPAN_PREFIX "span:"

enum { MAX_TEXT_LENGTH = 1024 };

static void trigger_clear(gpointer data) {
  StsTrigger *trigger = data;

  g_free(trigger->text);
  g_free(trigger->name);
}

/* A name may hold a ">" itself. A bare number is refused, since few would mean seconds by "Frame>30". */
static gboolean parse(const char *text, StsTrigger *trigger) {
  const char *sign = strrchr(text, '>');

  if (!sign || strlen(text) > MAX_TEXT_LENGTH || !g_utf8_validate(text, -1, NULL))
    return FALSE;
  g_autofree char *name = g_strstrip(g_strndup(text, sign - text)), *limit = g_strstrip(g_strdup(sign + 1));
  const char *bare = g_str_has_prefix(name, SPAN_PREFIX) && name[strlen(SPAN_PREFIX)] != ':'
                         ? name + strlen(SPAN_PREFIX)
                         : name;
  if (!*bare || !g_str_has_suffix(limit, "s") || !sts_time_parse(limit, STS_SECOND, &trigger->limit) ||
      trigger->limit <= 0 || trigger->limit > MAX_LIMIT)
    return FALSE;
  trigger->kind = g_str_equal(name, "stall")  ? STS_TRIGGER_STALL
                  : g_str_equal(name, "task") ? STS_TRIGGER_TASK
                                              : STS_TRIGGER_SPAN;
  trigger->name = g_strdup(bare);
  trigger->text = g_strconcat(name, ">", limit, NULL);
  return TRUE;
}

StsTriggers *sts_triggers_new(const StsRecordOptions *options, GError **error) {
  g_autoptr(StsTriggers) self = g_new(StsTriggers, 1);

  *self =
      (StsTriggers){g_array_new(FALSE, FALSE, sizeof(StsTrigger)), g_array_new(FALSE, FALSE, sizeof(StsHit)),
                    options->keep_last > 0 ? options->keep_last : DEFAULT_WINDOW};
  g_array_set_clear_func(self->triggers, trigger_clear);
  for (const char *const *text = options->when; *text; text++) {
    StsTrigger trigger = {.longest = -1};
    if (!parse(*text, &trigger)) {
      g_autofree char *shown = g_utf8_make_valid(*text, -1);
      g_set_error(
          error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          _("“%s” is nothing to catch. Give a span’s name, “stall” or “task”, then “>” and a time with "
            "its unit, such as Frame>30ms; in a shell, put that in quotes"),
          shown);
      return NULL;
    }
    g_array_append_val(self->triggers, trigger);
    self->window = MAX(self->window, 2 * trigger.limit);
  }
  if (!options->switch_stacks && sts_triggers_have(self, STS_TRIGGER_TASK)) {
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        _("Tasks cannot be caught without context switch callstacks"));
    return NULL;
  }
  return g_steal_pointer(&self);
}

void sts_triggers_free(StsTriggers *self) {
  g_array_unref(self->triggers);
  g_array_unref(self->hits);
  g_free(self);
}

gboolean sts_triggers_have(const StsTriggers *self, StsTriggerKind kind) {
  return sts_triggers_find(self, kind, NULL) != NULL;
}

static gboolean has_name(const StsTrigger *trigger, const char *name) {
  return g_str_has_prefix(name, trigger->name) &&
         (name[strlen(trigger->name)] == '\0' || sts_span_measure_stem(name) == strlen(trigger->name));
}

StsTrigger *sts_triggers_find(const StsTriggers *self, StsTriggerKind kind, const char *name) {
  StsTrigger *strictest = NULL;

  for (guint i = 0; i < self->triggers->len; i++) {
    StsTrigger *trigger = &g_array_index(self->triggers, StsTrigger, i);
    if (trigger->kind == kind && (!name || has_name(trigger, name)) &&
        (!strictest || trigger->limit < strictest->limit))
      strictest = trigger;
  }
  return strictest;
}

void sts_triggers_check(StsTriggers *self, StsSuspect *suspect, StsTime now, StsTime patience) {
  if (!suspect->trigger || suspect->is_hit || now - suspect->start <= suspect->trigger->limit + patience)
    return;
  g_array_append_vals(self->hits, &(StsHit){*suspect, now, TRUE}, 1);
  suspect->is_hit = TRUE;
}

void sts_triggers_end(StsTriggers *self, StsSuspect *suspect, StsTime end) {
  StsTrigger *trigger = suspect->trigger;

  if (!trigger)
    return;
  trigger->longest = MAX(trigger->longest, end - suspect->start);
  if (end - suspect->start > trigger->limit)
    g_array_append_vals(self->hits, &(StsHit){*suspect, end}, 1);
  suspect->trigger = NULL;
  suspect->is_hit = FALSE;
}

static char *describe_miss(const StsTrigger *trigger) {
  if (trigger->longest < 0)
    return g_strdup_printf(_("No “%s” was seen."), trigger->name);
  g_autofree char *length = sts_format_duration(trigger->longest);
  return g_strdup_printf(_("The longest “%s” took %s."), trigger->name, length);
}

char *sts_triggers_describe_misses(const StsTriggers *self) {
  GString *text = g_string_new(_("Nothing was caught, so these are the last seconds."));

  for (guint i = 0; i < self->triggers->len; i++) {
    const StsTrigger *trigger = &g_array_index(self->triggers, StsTrigger, i);
    g_autofree char *miss = describe_miss(trigger);
    if (sts_triggers_find(self, trigger->kind, trigger->name) == trigger)
      g_string_append_printf(text, " %s", miss);
  }
  return g_string_free(text, FALSE);
}
