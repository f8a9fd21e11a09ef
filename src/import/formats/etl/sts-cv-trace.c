#include "sts-cv-trace.h"

#include <errno.h>
#include <glib/gi18n.h>

#include "sts-etl-manifest.h"
#include "sts-format.h"
#include "sts-load-error.h"

enum { MAX_SIZE = 16 << 20 };

gboolean sts_cv_trace_detect(const char *head, gsize length) {
  StsText text = sts_head_skip_space(head, MIN(length, 1024));

  return sts_text_starts_with(text, "<") && sts_text_find(text, "<ConcurrencyTrace");
}

static void clear_provider(gpointer data) {
  g_free(((StsCvProvider *)data)->name);
}

void sts_cv_trace_free(StsCvTrace *self) {
  g_ptr_array_unref(self->files);
  g_ptr_array_unref(self->drives);
  g_array_unref(self->providers);
  g_free(self);
}

static void start_element(GMarkupParseContext *context, const char *element, const char **names,
                          const char **values, gpointer data, GError **error) {
  StsCvTrace *self = data;
  StsCvProvider provider;

  if (g_str_equal(element, "NtToDosNameMap")) {
    g_ptr_array_add(self->drives, g_strdup(sts_xml_attribute(names, values, "NtName")));
    g_ptr_array_add(self->drives, g_strdup(sts_xml_attribute(names, values, "DosName")));
  } else if (g_str_equal(element, "MarkerProvider") &&
             sts_guid_parse(sts_xml_attribute(names, values, "Guid"), &provider.guid)) {
    provider.name = g_strdup(sts_xml_attribute(names, values, "Name"));
    g_array_append_val(self->providers, provider);
  }
}

static void read_text(GMarkupParseContext *context, const char *text, gsize length, gpointer data,
                      GError **error) {
  StsCvTrace *self = data;
  const GSList *elements = g_markup_parse_context_get_element_stack(context);
  g_autofree char *value = g_strstrip(g_strndup(text, length));
  guint64 pid;

  if (!elements || !elements->next || !*value)
    return;
  if (g_str_equal(elements->data, "EtwSourceFile"))
    g_ptr_array_add(self->files, g_steal_pointer(&value));
  else if (g_str_equal(elements->data, "Pid") && g_str_equal(elements->next->data, "ConcurrencyTrace") &&
           g_ascii_string_to_unsigned(value, 10, 1, G_MAXINT32, &pid, NULL))
    self->pid = (gint32)pid;
}

StsCvTrace *sts_cv_trace_read(StsSource *source, GError **error) {
  static const GMarkupParser parser = {.start_element = start_element, .text = read_text};
  g_autoptr(StsCvTrace) self = g_new(StsCvTrace, 1);
  g_autoptr(GString) xml = g_string_new(NULL);
  g_autoptr(GError) cause = NULL;
  const char *block;
  gsize length;

  *self =
      (StsCvTrace){STS_NO_PID, g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                   g_array_new(FALSE, FALSE, sizeof(StsCvProvider))};
  g_array_set_clear_func(self->providers, clear_provider);
  while (xml->len < MAX_SIZE && (block = sts_source_read(source, &length)))
    g_string_append_len(xml, block, (gssize)length);
  if (sts_xml_parse(xml, &parser, self, &cause))
    return g_steal_pointer(&self);
  g_autofree char *valid = g_utf8_make_valid(cause->message, -1);
  g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED,
              _("The .CvTrace file is cut off or damaged (%s)"), valid);
  return NULL;
}

static gboolean leads_outside(const char *path) {
  g_auto(GStrv) parts = g_strsplit(path, "/", -1);

  return *path == '/' || strchr(path, ':') || g_strv_contains((const char *const *)parts, "..");
}

char *sts_cv_trace_find_file(const char *cv_path, const char *name, GError **error) {
  g_autofree char *relative = g_strdelimit(g_strdup(name), "\\", '/');
  g_autofree char *given_folder = g_path_get_dirname(cv_path);
  g_autofree char *folder = realpath(given_folder, NULL);
  g_autofree char *prefix = g_build_filename(folder ? folder : given_folder, "/", NULL);
  g_autofree char *joined = g_strconcat(prefix, relative, NULL);
  gboolean is_outside = leads_outside(relative);
  g_autofree char *path = is_outside ? NULL : realpath(joined, NULL);
  const char *problem = path || is_outside ? NULL : g_strerror(errno);

  if (is_outside || (path && !g_str_has_prefix(path, prefix)))
    problem = _("It does not lie in the folder of the .CvTrace file, or below");
  else if (path && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    problem = _("It is not a regular file");
  if (!problem)
    return g_steal_pointer(&path);
  g_set_error_literal(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED, problem);
  return NULL;
}
