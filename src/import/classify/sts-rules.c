#include "sts-rules.h"

#include <json-glib/json-glib.h>

#include "sts-function-name.h"
#include "sts-rules-resources.h"

typedef struct {
  GPatternSpec *spec;
  guint8 rule;
} Glob;

struct _StsPatterns {
  GHashTable *exact; /* text → rule */
  GArray *globs;     /* Glob, by rule */
};

static StsPatterns *patterns_new(void) {
  StsPatterns *self = g_new(StsPatterns, 1);

  self->exact = g_hash_table_new(g_str_hash, g_str_equal);
  self->globs = g_array_new(FALSE, FALSE, sizeof(Glob));
  return self;
}

static StsPatterns *add_patterns(StsPatterns *self, JsonObject *object, const char *member, guint rule) {
  JsonArray *list =
      json_object_has_member(object, member) ? json_object_get_array_member(object, member) : NULL;

  g_assert(rule < STS_NO_RULE);
  for (guint i = 0; list && i < json_array_get_length(list); i++) {
    const char *pattern = json_array_get_string_element(list, i);
    if (strpbrk(pattern, "*?"))
      g_array_append_vals(self->globs, &(Glob){g_pattern_spec_new(pattern), rule}, 1);
    else if (!g_hash_table_contains(self->exact, pattern))
      g_hash_table_insert(self->exact, g_strdup(pattern), GUINT_TO_POINTER(rule));
  }
  return self;
}

guint8 sts_patterns_match(const StsPatterns *self, const char *text) {
  gpointer exact;
  guint8 rule =
      g_hash_table_lookup_extended(self->exact, text, NULL, &exact) ? GPOINTER_TO_UINT(exact) : STS_NO_RULE;

  for (guint i = 0; i < self->globs->len; i++) {
    const Glob *glob = &g_array_index(self->globs, Glob, i);
    if (glob->rule < rule && g_pattern_spec_match_string(glob->spec, text))
      rule = glob->rule;
  }
  return rule;
}

guint8 sts_patterns_match_function(const StsPatterns *self, const char *function) {
  function += strspn(function, "_");
  if (g_str_has_prefix(function, "GI_"))
    function += 2 + strspn(function + 2, "_");
  g_autofree char *stem = g_strndup(function, sts_function_name_trim_signature(function));
  return sts_patterns_match(self, stem);
}

guint8 sts_patterns_match_module(const StsPatterns *self, const char *path) {
  g_autofree char *lower = strchr(path, '\\') ? g_ascii_strdown(path, -1) : NULL;

  return sts_patterns_match(self, lower ? lower : path);
}

/* The tables ship inside the program, so a fault in one is a fault of the build. */
GBytes *sts_rules_get_file(const char *name) {
  g_autofree char *path = g_strconcat("/org/stallscope/rules/", name, NULL);
  g_autoptr(GError) error = NULL;
  GBytes *bytes = g_resource_lookup_data(sts_rules_get_resource(), path, 0, &error);

  if (!bytes)
    g_error("%s", error->message);
  return bytes;
}

static JsonObject *read_table(const char *name) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) bytes = sts_rules_get_file(name);
  g_autoptr(JsonNode) root = json_from_string(g_bytes_get_data(bytes, NULL), &error);

  if (!root)
    g_error("%s: %s", name, error->message);
  return json_node_dup_object(root);
}

static int find_term(const StsTerm *terms, const char *name) {
  int term = sts_terms_find(terms, name);

  if (term < 0)
    g_error("A rule has the unknown term “%s”", name);
  return term;
}

static int read_term(JsonObject *rule, const char *member, const StsTerm *terms) {
  return find_term(terms, json_object_get_string_member_with_default(rule, member, "unknown"));
}

static void read_windows_rules(StsRules *self, JsonArray *list) {
  for (StsWaitReason reason = 0; reason < STS_N_REASONS; reason++)
    self->windows_waits[reason].category = STS_CATEGORY_SYNCHRONIZATION;
  for (guint i = 0; i < json_array_get_length(list); i++) {
    JsonObject *object = json_array_get_object_element(list, i);
    JsonArray *reasons = json_object_get_array_member(object, "reasons");
    StsWindowsRule rule = {read_term(object, "category", sts_categories),
                           json_object_get_boolean_member_with_default(object, "may_be_io", FALSE)};

    for (guint k = 0; k < json_array_get_length(reasons); k++)
      self->windows_waits[find_term(sts_wait_reasons, json_array_get_string_element(reasons, k))] = rule;
  }
}

static void read_stall_rules(StsRules *self) {
  g_autoptr(JsonObject) table = read_table("stalls.json");
  JsonArray *waits = json_object_get_array_member(table, "waits");

  self->waits = g_array_new(FALSE, FALSE, sizeof(StsWaitRule));
  self->wait_functions = patterns_new();
  self->wait_kernel_functions = patterns_new();
  self->wait_modules = patterns_new();
  for (guint i = 0; i < json_array_get_length(waits); i++) {
    JsonObject *object = json_array_get_object_element(waits, i);
    StsWaitRule rule = {
        .reason = read_term(object, "reason", sts_wait_reasons),
        .category = read_term(object, "category", sts_categories),
        .not_a_file = json_object_get_boolean_member_with_default(object, "not_a_file", FALSE),
        .may_be_io = json_object_get_boolean_member_with_default(object, "may_be_io", FALSE),
    };
    g_array_append_val(self->waits, rule);
    add_patterns(self->wait_functions, object, "functions", i);
    add_patterns(self->wait_kernel_functions, object, "kernel", i);
    add_patterns(self->wait_modules, object, "modules", i);
  }
  read_windows_rules(self, json_object_get_array_member(table, "windows"));
  self->interrupt_functions = add_patterns(patterns_new(), table, "interrupts", 0);
  self->disk_completions = add_patterns(patterns_new(), table, "disk_completions", 0);
}

static void read_resource_rules(StsRules *self) {
  g_autoptr(JsonObject) table = read_table("resources.json");
  JsonArray *list = json_object_get_array_member(table, "resources");

  self->resources = g_array_new(FALSE, FALSE, sizeof(StsResourceRule));
  self->resource_functions = patterns_new();
  self->resource_markers = patterns_new();
  self->innermost_modules = patterns_new();
  self->innermost_scripts = patterns_new();
  self->spin_functions = patterns_new();
  self->spin_modules = patterns_new();
  for (guint i = 0; i < json_array_get_length(list); i++) {
    JsonObject *object = json_array_get_object_element(list, i);
    StsResourceRule rule = {
        .kind = read_term(object, "kind", sts_wait_kinds),
        .name = g_intern_string(json_object_get_string_member_with_default(object, "name", NULL)),
        .flags = (json_object_get_boolean_member_with_default(object, "asks", FALSE) ? STS_WAIT_ASKS : 0) |
                 (json_object_get_boolean_member_with_default(object, "serves", FALSE) ? STS_WAIT_SERVES : 0),
        .is_one = json_object_get_boolean_member_with_default(object, "is_one", FALSE),
        .only_conditions = json_object_get_boolean_member_with_default(object, "only_conditions", FALSE),
        .may_be_lock = json_object_get_boolean_member_with_default(object, "may_be_lock", FALSE),
    };
    g_array_append_val(self->resources, rule);
    add_patterns(self->resource_functions, object, "functions", i);
    add_patterns(self->resource_markers, object, "markers", i);
    add_patterns(self->innermost_modules, object, "innermost_modules", i);
    add_patterns(self->innermost_scripts, object, "innermost_scripts", i);
    add_patterns(self->spin_functions, object, "spin_functions", i);
    add_patterns(self->spin_modules, object, "spin_modules", i);
  }
  self->task_markers = add_patterns(patterns_new(), table, "task_markers", 0);
  self->lock_callers = add_patterns(patterns_new(), table, "lock_callers", 0);
  self->event_streams = add_patterns(patterns_new(), table, "event_streams", 0);
  self->wrapper_functions = add_patterns(patterns_new(), table, "wrapper_functions", 0);
  self->wrapper_files = add_patterns(patterns_new(), table, "wrapper_files", 0);
}

static void read_thread_rules(StsRules *self) {
  g_autoptr(JsonObject) table = read_table("threads.json");
  JsonArray *kinds = json_object_get_array_member(table, "kinds");

  self->kinds = g_array_new(FALSE, FALSE, sizeof(StsThreadKind));
  self->kind_names = patterns_new();
  self->kind_functions = patterns_new();
  self->kind_modules = patterns_new();
  for (guint i = 0; i < json_array_get_length(kinds); i++) {
    JsonObject *object = json_array_get_object_element(kinds, i);
    StsThreadKind kind = read_term(object, "kind", sts_thread_kinds);
    g_array_append_val(self->kinds, kind);
    add_patterns(self->kind_names, object, "names", i);
    add_patterns(self->kind_functions, object, "functions", i);
    add_patterns(self->kind_modules, object, "modules", i);
  }
  self->startup_functions = add_patterns(patterns_new(), table, "startup_functions", 0);
  self->c_libraries = add_patterns(patterns_new(), table, "c_libraries", 0);
  self->thread_wrappers = add_patterns(patterns_new(), table, "thread_wrappers", 0);
  self->system_providers = add_patterns(patterns_new(), table, "system_providers", 0);
  self->system_modules = add_patterns(patterns_new(), table, "system_modules", 0);
  self->wrapper_programs = add_patterns(patterns_new(), table, "wrapper_programs", 0);
  self->goroutine_functions = add_patterns(patterns_new(), table, "goroutine_functions", 0);
  self->script_libraries = add_patterns(patterns_new(), table, "script_libraries", 0);
  self->script_wrappers = add_patterns(patterns_new(), table, "script_wrappers", 0);
  self->interpreter_modules = add_patterns(patterns_new(), table, "interpreter_modules", 0);
  self->task_threads = add_patterns(patterns_new(), table, "task_threads", 0);
  self->system_apps = add_patterns(patterns_new(), table, "system_apps", 0);
  self->interactive_modules = add_patterns(patterns_new(), table, "interactive_modules", 0);
  self->interpreter_functions = add_patterns(patterns_new(), table, "interpreter_functions", 0);
  self->interactive_functions = add_patterns(patterns_new(), table, "interactive_functions", 0);
  self->housekeeping_functions = add_patterns(patterns_new(), table, "housekeeping_functions", 0);
  self->tracers = add_patterns(patterns_new(), table, "tracers", 0);
}

const StsRules *sts_rules_get(void) {
  static StsRules rules;
  static gsize once;

  if (g_once_init_enter(&once)) {
    read_stall_rules(&rules);
    read_resource_rules(&rules);
    read_thread_rules(&rules);
    g_once_init_leave(&once, TRUE);
  }
  return &rules;
}
