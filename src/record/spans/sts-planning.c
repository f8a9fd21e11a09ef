#include "sts-planning.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "sts-function-names.h"
#include "sts-function-sites.h"
#include "sts-program-files.h"
#include "sts-usdt.h"

static const struct {
  const char *name;
  StsPlanKind kind;
  guint32 roles; /* of its entry */
} known[] = {
    {"glXSwapBuffers", STS_PLAN_FRAME, STS_SITE_ENTERS},
    {"eglSwapBuffers", STS_PLAN_FRAME, STS_SITE_ENTERS},
    {"eglSwapBuffersWithDamageKHR", STS_PLAN_FRAME, STS_SITE_ENTERS},
    {"eglSwapBuffersWithDamageEXT", STS_PLAN_FRAME, STS_SITE_ENTERS},
    {"vkQueuePresentKHR", STS_PLAN_FRAME, STS_SITE_ENTERS},
    {"eglGetProcAddress", STS_PLAN_LOOKUP, STS_SITE_ENTERS | STS_SITE_NAME_IS_FIRST},
    {"vkGetDeviceProcAddr", STS_PLAN_LOOKUP, STS_SITE_ENTERS | STS_SITE_NAME_IS_SECOND},
    {"xcb_wait_for_reply", STS_PLAN_DISPLAY_WAIT, STS_SITE_ENTERS},
    {"xcb_wait_for_reply64", STS_PLAN_DISPLAY_WAIT, STS_SITE_ENTERS},
    {"xcb_wait_for_special_event", STS_PLAN_DISPLAY_WAIT, STS_SITE_ENTERS},
    {"xcb_request_check", STS_PLAN_DISPLAY_WAIT, STS_SITE_ENTERS},
    {"__cxa_begin_catch", STS_PLAN_UNWINDING, STS_SITE_CATCHES},
    {"siglongjmp", STS_PLAN_UNWINDING, STS_SITE_LONG_JUMPS}, /* longjmp and _longjmp are its aliases */
    {"__longjmp_chk", STS_PLAN_UNWINDING, STS_SITE_LONG_JUMPS},
};

/* What catches in a program that has its runtime inside, and exports none of it. */
static const char *const inner_catchers[] = {"__cxa_begin_catch", "std::panicking::try::cleanup",
                                             "std::panicking::catch_unwind::cleanup"};

static void keep_unless_empty(GPtrArray *plans, StsPlan *plan) {
  if (plan->sites->len > 0 && plan->sites->len <= STS_MAX_SITES)
    g_ptr_array_add(plans, plan);
  else
    sts_plan_free(plan);
}

static void add_inner_catchers(StsPlan *plan) {
  g_autoptr(GPtrArray) files = g_ptr_array_new();

  g_ptr_array_add(files, plan->binary);
  for (gsize i = 0; i < G_N_ELEMENTS(inner_catchers); i++) {
    g_autoptr(GArray) found = sts_function_names_find(files, inner_catchers[i], NULL);
    for (guint k = 0; found && k < found->len; k++)
      sts_sites_add_entry(plan->sites, plan->binary, g_array_index(found, StsFunction, k).extent.start,
                          STS_SITE_CATCHES);
  }
}

void sts_plan_known(GPtrArray *plans, StsProbedBinary *binary, StsPlanKind kind) {
  StsPlan *plan = sts_plan_new(kind, binary->path, binary);
  gboolean needs_exits = kind == STS_PLAN_LOOKUP || kind == STS_PLAN_DISPLAY_WAIT;

  for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
    StsExtent function =
        known[i].kind == kind ? sts_probed_binary_find_export(binary, known[i].name) : (StsExtent){0};
    guint n_sites = plan->sites->len;
    if (function.size == 0)
      continue;
    if ((needs_exits && sts_sites_add_exits(plan->sites, binary, function)) ||
        !sts_sites_add_entry(plan->sites, binary, function.start, known[i].roles)) {
      g_array_set_size(plan->sites, n_sites);
    } else if (n_sites == 0) {
      g_free(plan->name);
      plan->name = g_strdup(known[i].name);
    }
  }
  for (guint i = 0; kind == STS_PLAN_LOOKUP && i < plan->sites->len; i++)
    g_array_index(plan->sites, StsSite, i).roles |= STS_SITE_IN_LOOKUP;
  if (kind == STS_PLAN_UNWINDING && sts_elf_file_find_section(binary->file, ".symtab"))
    add_inner_catchers(plan);
  keep_unless_empty(plans, plan);
}

void sts_plan_present_call(GPtrArray *plans, StsProbedBinary *binary, guint64 offset) {
  StsPlan *plan = sts_plan_new(STS_PLAN_FRAME, binary->path, binary);

  sts_sites_add_entry(plan->sites, binary, sts_probed_binary_to_address(binary, offset), STS_SITE_ENTERS);
  keep_unless_empty(plans, plan);
}

void sts_plan_return(GPtrArray *plans, StsProbedBinary *binary, guint64 offset, StsPlan *served) {
  StsPlan *plan = sts_plan_new(STS_PLAN_RETURN, served->name, binary);

  plan->served = served;
  sts_sites_add_return(plan->sites, binary, sts_probed_binary_to_address(binary, offset));
  keep_unless_empty(plans, plan);
}

/* Go's functions have their package in their names, and its assembly has conventions of its own. */
static void note_if_go(const char *name, guint64 start, guint64 size, gpointer data) {
  guint64 *address = data;

  if (start == *address && strchr(name, '.') && !g_str_has_suffix(name, ".abi0"))
    *address = 0;
}

static gboolean is_go(const StsFunction *function) {
  guint64 address = function->extent.start;

  if (sts_elf_file_find_section(function->binary->file, ".go.buildinfo"))
    sts_name_table_foreach(sts_probed_binary_get_names(function->binary), note_if_go, &address);
  return address == 0;
}

static gboolean repeats(const GArray *sites) {
  return (sts_plan_get_roles(&(StsPlan){.sites = (GArray *)sites}) & STS_SITE_REPEATS) != 0;
}

/* A frame needs the exits only to tell a jump to the entry from a call. */
static const char *add_function(StsPlan *plan, const StsFunction *function) {
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(StsSite));

  if (sts_probed_binary_is_chooser(function->binary, function->extent.start))
    return _("its code is chosen for the processor as the program starts");
  const char *problem = sts_sites_add_exits(sites, function->binary, function->extent);
  if (plan->kind == STS_PLAN_FRAME && (problem || !repeats(sites)))
    g_array_set_size(sites, 0);
  else if (problem)
    return problem;
  if (!sts_sites_add_entry(sites, function->binary, function->extent.start, STS_SITE_ENTERS))
    return _("it starts with an instruction that the kernel cannot probe");
  guint32 language = is_go(function) ? STS_SITE_IN_GO : 0;
  for (guint i = 0; i < sites->len; i++)
    sts_sites_add(plan->sites, g_array_index(sites, StsSite, i).offset,
                  g_array_index(sites, StsSite, i).roles | language);
  return plan->sites->len > STS_MAX_SITES ? _("it has too many exits") : NULL;
}

static gboolean plan_functions(GPtrArray *plans, const GArray *functions, const char *name, StsPlanKind kind,
                               GError **error) {
  g_autoptr(StsPlan) plan = sts_plan_new(kind, name, g_array_index(functions, StsFunction, 0).binary);

  for (guint i = 0; i < functions->len; i++) {
    const char *problem = add_function(plan, &g_array_index(functions, StsFunction, i));
    if (problem) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                  _("“%s” in %s cannot be probed safely: %s. Name a function that calls it"), name,
                  plan->binary->path, problem);
      return FALSE;
    }
  }
  g_ptr_array_add(plans, g_steal_pointer(&plan));
  return TRUE;
}

/* Returns whether there is such a pair. The names of the others go into @names. */
static gboolean plan_usdt(GPtrArray *plans, const GPtrArray *files, const char *wish, GHashTable *names) {
  g_autofree char *name = sts_usdt_spell(wish);
  guint n_before = plans->len;

  for (guint i = 0; i < files->len; i++) {
    g_autoptr(GHashTable) pairs = sts_usdt_find_pairs(g_ptr_array_index(files, i));
    g_autoptr(GList) others = g_hash_table_get_keys(pairs);
    const GArray *sites = g_hash_table_lookup(pairs, name);
    for (const GList *other = others; other; other = other->next)
      g_hash_table_add(names, g_strdup(other->data));
    if (!sites)
      continue;
    StsPlan *plan = sts_plan_new(STS_PLAN_USDT, name, g_ptr_array_index(files, i));
    g_array_append_vals(plan->sites, sites->data, sites->len);
    g_ptr_array_add(plans, plan);
  }
  return plans->len > n_before;
}

/* The first colon that is not one of two, and is not inside a C++ name's brackets. */
static const char *find_separator(const char *wish) {
  for (const char *at = wish; *at && !strchr("<[", *at); at++) {
    if (at[0] == ':' && at[1] != ':')
      return at;
    at += *at == ':';
  }
  return NULL;
}

static gboolean is_of_provider(gpointer name, gpointer unused, gpointer provider) {
  return g_str_has_prefix(name, provider) && ((const char *)name)[strlen(provider)] == ':';
}

static gboolean has_provider(GHashTable *pairs, const char *provider) {
  return g_hash_table_find(pairs, is_of_provider, (gpointer)provider) != NULL;
}

static void refuse(const GPtrArray *files, const char *name, GHashTable *names, GError **error) {
  for (guint i = 0; i < files->len; i++)
    sts_function_names_list(g_ptr_array_index(files, i), names);
  g_autofree char *near = sts_function_names_suggest(names, name);

  if (near)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("There is no function or pair of probes “%s”. The nearest names are: %s"), name, near);
  else
    g_set_error(
        error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        _("There is no function or pair of probes “%s”. It may be inlined or stripped; for one in a file "
          "that is loaded or run later, write FILE:FUNCTION"),
        name);
}

gboolean sts_plan_wish(GPtrArray *plans, GPtrArray *files, const char *wish, gboolean for_frames,
                       const char *folder, GError **error) {
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const char *separator = find_separator(wish), *name = separator ? separator + 1 : wish;
  g_autofree char *library = separator ? g_strndup(wish, separator - wish) : NULL;

  if (!for_frames && plan_usdt(plans, files, wish, names))
    return TRUE;
  g_autoptr(GPtrArray) chosen =
      library ? sts_program_files_select(files, library, folder) : g_ptr_array_ref(files);
  if (library && !for_frames && plan_usdt(plans, chosen, name, names))
    return TRUE;
  g_autoptr(GArray) functions = sts_function_names_find(chosen, name, error);
  if (!functions)
    return FALSE;
  if (functions->len == 0) {
    /* A provider often has the name of a file too. */
    refuse(chosen, chosen->len > 0 && !(library && has_provider(names, library)) ? name : wish, names, error);
    return FALSE;
  }
  StsProbedBinary *binary = g_array_index(functions, StsFunction, 0).binary;
  if (!g_ptr_array_find(files, binary, NULL))
    sts_program_files_add(files, binary, folder);
  return plan_functions(plans, functions, name, for_frames ? STS_PLAN_FRAME : STS_PLAN_FUNCTION, error);
}

/* The kernel raises a semaphore in the first writable mapping of its page. lld and mold put that page into
 * two, of which the wrong one is writable until the file is relocated. */
static gboolean has_semaphore_twice(const StsPlan *plan) {
  guint64 page = sysconf(_SC_PAGESIZE);
  GElf_Phdr segment;

  for (guint k = 0; k < plan->sites->len; k++) {
    guint64 offset = g_array_index(plan->sites, StsSite, k).semaphore;
    for (int i = 0; gelf_getphdr(plan->binary->file->elf, i, &segment); i++) {
      guint64 end = segment.p_offset + segment.p_filesz;
      if (segment.p_type == PT_LOAD && segment.p_flags & PF_W && end <= offset &&
          (end - 1) / page == offset / page)
        return TRUE;
    }
  }
  return FALSE;
}

StsPlan *sts_plan_gate_if_needed(StsPlan *plan) {
  GElf_Shdr init;

  if (!has_semaphore_twice(plan) ||
      !gelf_getshdr(sts_elf_file_find_section(plan->binary->file, ".init"), &init))
    return plan;
  StsPlan *gate = sts_plan_new(STS_PLAN_GATE, plan->name, plan->binary);
  sts_sites_add_entry(gate->sites, plan->binary, init.sh_addr, STS_SITE_ENTERS);
  gate->gated = plan;
  return gate;
}
