#include "sts-span-offers.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

#include "sts-function-names.h"
#include "sts-planning.h"
#include "sts-program-files.h"
#include "sts-usdt.h"

/* A binary's names may hold what separates fields and lines. */
static void add_line(GStrvBuilder *lines, const char *kind, const char *name, const StsProbedBinary *binary) {
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_autofree char *line = g_strjoin("\t", kind, g_strdelimit(valid, "\t\n", ' '), binary->path, NULL);

  g_strv_builder_add(lines, line);
}

static void add_names(GStrvBuilder *lines, const char *kind, GHashTable *names,
                      const StsProbedBinary *binary) {
  g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);

  for (const GList *name = sorted; name; name = name->next)
    add_line(lines, kind, name->data, binary);
}

static GPtrArray *find_files(const char *command, int pid) {
  GPtrArray *files = command ? sts_program_files_of_command((const char *const[]){command, NULL}, NULL, NULL)
                             : sts_program_files_of_process(pid);

  if (files->len > 0 || !command)
    return files;
  GPtrArray *libraries = sts_program_files_select(files, command, NULL);
  g_ptr_array_unref(files);
  return libraries;
}

GStrv sts_span_offers_list(const char *command, int pid, GError **error) {
  g_autoptr(GPtrArray) files = find_files(command, pid);
  g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)sts_plan_free);
  g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GStrvBuilder) lines = g_strv_builder_new();

  if (files->len == 0) {
    g_autofree char *name =
        command ? g_filename_display_name(command) : g_strdup_printf(_("Process %d"), pid);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("%s is no program or library for this machine that you can read"), name);
    return NULL;
  }
  for (guint i = 0; i < files->len; i++)
    sts_plan_known(plans, g_ptr_array_index(files, i), STS_PLAN_FRAME);
  for (guint i = 0; i < plans->len; i++) {
    const StsPlan *plan = g_ptr_array_index(plans, i);
    add_line(lines, "frame", plan->name, plan->binary);
  }
  for (guint i = 0; i < files->len; i++) {
    g_autoptr(GHashTable) pairs = sts_usdt_find_pairs(g_ptr_array_index(files, i));
    add_names(lines, "usdt", pairs, g_ptr_array_index(files, i));
  }
  sts_function_names_list(g_ptr_array_index(files, 0), functions);
  add_names(lines, "function", functions, g_ptr_array_index(files, 0));
  return g_strv_builder_end(lines);
}
