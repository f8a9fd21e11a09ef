#include "sts-record-options.h"

guint sts_command_count_assignments(const char *const *words) {
  guint count = 0;

  while (words && words[count] &&
         g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*=", words[count], G_REGEX_RAW, 0))
    count++;
  return count;
}

static const char *const *copy_words(const char *const *words) {
  return (const char *const *)g_strdupv((GStrv)words);
}

void sts_record_options_copy(StsRecordOptions *self, const StsRecordOptions *original) {
  guint n_assignments = sts_command_count_assignments(original->command);
  GStrv assignments = g_new0(char *, n_assignments + 1);

  for (guint i = 0; i < n_assignments; i++)
    assignments[i] = g_strdup(original->command[i]);
  *self = *original;
  self->output = g_strdup(original->output);
  self->when = copy_words(original->when);
  self->folder = g_strdup(original->folder);
  self->cgroup = g_strdup(original->cgroup);
  self->helper = g_strdup(original->helper);
  self->frame = g_strdup(original->frame);
  self->spans = copy_words(original->spans);
  self->command = original->command ? copy_words(original->command + n_assignments) : NULL;
  self->assignments = (const char *const *)assignments;
}

void sts_record_options_clear(StsRecordOptions *self) {
  g_free((char *)self->output);
  g_free((char *)self->folder);
  g_free((char *)self->cgroup);
  g_free((char *)self->helper);
  g_free((char *)self->frame);
  g_strfreev((GStrv)self->command);
  g_strfreev((GStrv)self->assignments);
  g_strfreev((GStrv)self->when);
  g_strfreev((GStrv)self->spans);
}
