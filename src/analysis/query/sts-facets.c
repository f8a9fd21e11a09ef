#include "sts-facets.h"

#include <glib/gi18n.h>

#include "sts-wait-labels.h"
#include "sts-waits.h"

static guint32 get_process(const StsThread *thread) {
  return thread->process;
}

static guint32 get_thread(const StsThread *thread) {
  return thread->channel.index;
}

static guint32 get_core(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return runs->core[row] == STS_NO_CORE ? STS_LACKS_VALUE : runs->core[row];
}

static guint32 get_category(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return runs->category[row];
}

static guint32 get_reason(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return runs->reason[row];
}

static guint32 get_wait(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return sts_runs_get_wait(capture, runs, row).kind;
}

static guint32 get_resource(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  StsResourceId id = STS_SPARSE_GET(runs, resource, row);

  return sts_capture_resource(capture, id)->name == STS_NO_STRING ? STS_LACKS_VALUE : id;
}

static guint32 get_readier(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return runs->readier[row];
}

static guint32 get_stack(const StsCapture *capture, const StsRuns *runs, guint32 row) {
  return STS_SPARSE_GET(runs, stack, row);
}

#define DEFINE_OF_EACH(get) \
  static void get##_of_each(const StsCapture *capture, const StsRuns *runs, const guint32 *rows, \
                            guint n_rows, guint32 *restrict values) { \
    for (guint i = 0; i < n_rows; i++) \
      values[i] = get(capture, runs, rows[i]); \
  }

DEFINE_OF_EACH(get_core)
DEFINE_OF_EACH(get_category)
DEFINE_OF_EACH(get_reason)
DEFINE_OF_EACH(get_wait)
DEFINE_OF_EACH(get_resource)
DEFINE_OF_EACH(get_readier)
DEFINE_OF_EACH(get_stack)

static guint32 get_any(const StsItems *items, guint32 row) {
  return 0;
}

static guint32 get_path(const StsItems *items, guint32 row) {
  return items->name[row];
}

static guint32 get_direction(const StsItems *items, guint32 row) {
  return sts_items_direction(items, row);
}

G_STATIC_ASSERT(STS_NO_PROCESS == STS_LACKS_VALUE && STS_NO_THREAD == STS_LACKS_VALUE);

const StsFacetInfo sts_facets[STS_N_FACETS] = {
    [STS_FACET_PROCESS] = {{"process", N_("Process")},
                           N_("The threads of this process"),
                           N_("ID|NAME"),
                           STS_ABOUT_THREADS,
                           STS_DOMAIN_PROCESSES,
                           .of_thread = get_process},
    [STS_FACET_THREAD] = {{"thread", N_("Thread")},
                          N_("This thread"),
                          N_("ID|NAME"),
                          STS_ABOUT_THREADS,
                          STS_DOMAIN_THREADS,
                          .of_thread = get_thread},
    [STS_FACET_CORE] = {{"core", N_("Core")},
                        N_("Time running on this core"),
                        N_("NUMBER"),
                        STS_ABOUT_RUNS,
                        STS_DOMAIN_CORES,
                        .of_run = get_core,
                        .of_runs = get_core_of_each},
    [STS_FACET_CATEGORY] = {{"category", N_("Category")},
                            N_("Stalls of this category, or “execution”"),
                            N_("CATEGORY"),
                            STS_ABOUT_STALLS,
                            STS_DOMAIN_TERMS,
                            sts_categories,
                            .of_run = get_category,
                            .of_runs = get_category_of_each},
    [STS_FACET_REASON] = {{"wait-reason", N_("Wait Reason")},
                          N_("Stalls with this wait reason"),
                          N_("REASON"),
                          STS_ABOUT_STALLS,
                          STS_DOMAIN_TERMS,
                          sts_wait_reasons,
                          .of_run = get_reason,
                          .of_runs = get_reason_of_each},
    [STS_FACET_WAIT] = {{"wait", N_("Waits On")},
                        N_("Stalls that wait on this kind of thing, such as lock, socket or disk"),
                        N_("KIND"),
                        STS_ABOUT_STALLS,
                        STS_DOMAIN_TERMS,
                        sts_wait_kinds,
                        .of_run = get_wait,
                        .of_runs = get_wait_of_each},
    [STS_FACET_RESOURCE] = {{"resource", N_("Resource")},
                            N_("Stalls that wait on this lock, file, pipe, socket or cgroup"),
                            N_("NAME"),
                            STS_ABOUT_STALLS,
                            STS_DOMAIN_RESOURCES,
                            .of_run = get_resource,
                            .of_runs = get_resource_of_each},
    [STS_FACET_READIER] = {{"readied-by", N_("Readied By")},
                           N_("Stalls that this thread, or “interrupt”, ended"),
                           N_("ID|NAME"),
                           STS_ABOUT_STALLS,
                           STS_DOMAIN_READIERS,
                           .of_run = get_readier,
                           .of_runs = get_readier_of_each},
    [STS_FACET_MARKER] = {{"marker", N_("Marker")},
                          N_("Each span of this name, on its own thread"),
                          N_("NAME"),
                          STS_ABOUT_SPANS,
                          STS_DOMAIN_STRINGS},
    [STS_FACET_TASK] = {{"task", N_("Task")},
                        N_("Each task that this function, or its loop’s, names"),
                        N_("NAME"),
                        STS_ABOUT_TASKS,
                        STS_DOMAIN_STRINGS},
    [STS_FACET_FUNCTION] = {{"function", N_("Function")},
                            N_("Stalls and samples with this function on the stack"),
                            N_("NAME"),
                            STS_ABOUT_STALLS,
                            STS_DOMAIN_FUNCTIONS,
                            .of_run = get_stack,
                            .of_runs = get_stack_of_each},
    [STS_FACET_FILE_IO] = {{"file-operations", N_("File Operations")},
                           N_("Each file operation, on its own thread"),
                           NULL,
                           STS_ABOUT_TRANSFERS,
                           STS_DOMAIN_ANY,
                           .of_transfer = get_any},
    [STS_FACET_FILE] = {{"file", N_("File Name")},
                        N_("Each operation on this file"),
                        N_("PATH"),
                        STS_ABOUT_TRANSFERS,
                        STS_DOMAIN_STRINGS,
                        .of_transfer = get_path},
    [STS_FACET_DIRECTION] = {{"direction", N_("Direction")},
                             N_("Each file operation in this direction"),
                             "read|write",
                             STS_ABOUT_TRANSFERS,
                             STS_DOMAIN_TERMS,
                             sts_directions,
                             .of_transfer = get_direction},
};

StsFacetMask sts_facets_about(StsSubject subjects) {
  StsFacetMask facets = 0;

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    facets |= sts_facets[facet].subject & subjects ? STS_FACET_BIT(facet) : 0;
  return facets;
}

StsValue sts_facet_get_value(const StsCapture *capture, StsFacet facet, guint32 value) {
  switch (sts_facets[facet].domain) {
  case STS_DOMAIN_PROCESSES:
    return sts_value(STS_VALUE_PROCESS, value);
  case STS_DOMAIN_THREADS:
  case STS_DOMAIN_READIERS:
    return sts_value(STS_VALUE_THREAD, value);
  case STS_DOMAIN_CORES:
    return sts_value_text(sts_capture_core(capture, value)->channel.name);
  case STS_DOMAIN_TERMS:
    return sts_value_term(&sts_facets[facet].terms[value]);
  case STS_DOMAIN_RESOURCES:
    return sts_value(STS_VALUE_RESOURCE, value);
  case STS_DOMAIN_STRINGS:
  case STS_DOMAIN_FUNCTIONS:
    return sts_value_text(sts_capture_string(capture, value));
  case STS_DOMAIN_ANY:
    return sts_value_term(&sts_facets[facet].term);
  }
  g_assert_not_reached();
}

char *sts_facet_label_value(const StsCapture *capture, StsFacet facet, guint32 value) {
  if (value == STS_NO_VALUE)
    return g_strdup(_("(not in this capture)"));
  return sts_value_label(capture, sts_facet_get_value(capture, facet, value));
}

static void append(GArray *values, guint32 value) {
  g_array_append_val(values, value);
}

/* An @id of -1 is none. */
static void find_threads(const StsCapture *capture, const char *name, gint64 id, GArray *values) {
  for (StsThreadId each = 0; each < capture->threads->len; each++) {
    const StsThread *thread = sts_capture_thread(capture, each);
    if (g_str_equal(thread->channel.name, name) || (id >= 0 && thread->tid == id))
      append(values, each);
  }
}

static void find_processes(const StsCapture *capture, const char *name, gint64 id, GArray *values) {
  for (guint32 each = 0; each < capture->processes->len; each++) {
    const StsProcess *process = sts_capture_process(capture, each);
    if (g_str_equal(process->name, name) || (id >= 0 && process->pid == id) ||
        (sts_is_thread(process->main_thread) &&
         g_str_equal(sts_capture_thread(capture, process->main_thread)->channel.name, name)))
      append(values, each);
  }
}

/* A file is also found without its drive. */
static void find_resources(const StsCapture *capture, const char *name, GArray *values) {
  for (StsResourceId id = STS_NO_RESOURCE + 1; *name && id < capture->resources->len; id++) {
    const char *own_name = sts_capture_string(capture, sts_capture_resource(capture, id)->name);
    g_autofree char *full_name = g_str_has_prefix(name, own_name) ? sts_name_resource(capture, id) : NULL;

    if (g_str_equal(own_name, name) || g_strcmp0(full_name, name) == 0)
      append(values, id);
  }
}

void sts_facet_look_up(const StsCapture *capture, StsFacet facet, const char *name, GArray *values) {
  const StsFacetInfo *info = &sts_facets[facet];
  gint64 id = -1;

  g_ascii_string_to_signed(name, 10, 0, G_MAXINT32, &id, NULL);
  switch (info->domain) {
  case STS_DOMAIN_PROCESSES:
    find_processes(capture, name, id, values);
    break;
  case STS_DOMAIN_THREADS:
  case STS_DOMAIN_READIERS:
    find_threads(capture, name, id, values);
    if (info->domain == STS_DOMAIN_READIERS && g_str_equal(name, "interrupt"))
      append(values, STS_INTERRUPT);
    break;
  case STS_DOMAIN_CORES:
    if (id >= 0 && id < capture->cores->len)
      append(values, id);
    break;
  case STS_DOMAIN_TERMS:
    if (sts_terms_find(info->terms, name) >= 0)
      append(values, sts_terms_find(info->terms, name));
    break;
  case STS_DOMAIN_RESOURCES:
    find_resources(capture, name, values);
    break;
  case STS_DOMAIN_STRINGS:
  case STS_DOMAIN_FUNCTIONS:
    if (sts_strings_find(capture->strings, name) != STS_NO_STRING)
      append(values, sts_strings_find(capture->strings, name));
    break;
  case STS_DOMAIN_ANY:
    append(values, 0);
  }
}

void sts_facet_translate(StsFacet facet, guint32 value, const StsCapture *from, const StsCapture *to,
                         GArray *values) {
  switch (value >= STS_NO_VALUE ? STS_DOMAIN_ANY : sts_facets[facet].domain) {
  case STS_DOMAIN_PROCESSES:
    find_processes(to, sts_capture_process(from, value)->name, -1, values);
    break;
  case STS_DOMAIN_THREADS:
  case STS_DOMAIN_READIERS:
    find_threads(to, sts_capture_thread(from, value)->channel.name, -1, values);
    break;
  case STS_DOMAIN_RESOURCES:
    find_resources(to, sts_capture_string(from, sts_capture_resource(from, value)->name), values);
    break;
  case STS_DOMAIN_STRINGS:
  case STS_DOMAIN_FUNCTIONS:
    if (value == STS_NO_STRING)
      append(values, value);
    else
      sts_facet_look_up(to, facet, sts_capture_string(from, value), values);
    break;
  case STS_DOMAIN_CORES:
  case STS_DOMAIN_TERMS:
  case STS_DOMAIN_ANY:
    append(values, value);
  }
}
