#include "sts-memory.h"

#include <sys/resource.h>

#define NO_LIMIT G_MAXUINT64

/* The number after @key in a file of the kernel's, times @unit; else @missing. */
static guint64 read_number(const char *folder, const char *name, const char *key, guint64 unit,
                           guint64 missing) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *text = NULL;
  const char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
  char *end = NULL;
  guint64 number = at ? g_ascii_strtoull(at + strlen(key), &end, 10) : 0;

  return at && end > at + strlen(key) ? number * unit : missing;
}

static guint64 read_status(const char *key) {
  return read_number("/proc/self", "status", key, 1024, 0);
}

static guint64 find_rest(guint64 limit, guint64 used) {
  return limit - MIN(used, limit);
}

/* A group's cache of files counts against its limit too, but gives way. */
typedef struct {
  const char *line, *root, *limit, *used;
} Hierarchy;

static guint64 find_rest_of_groups(const char *groups, const Hierarchy *hierarchy, guint64 least) {
  const char *line = strstr(groups, hierarchy->line);

  if (!line)
    return least;
  line += strlen(hierarchy->line);
  g_autofree char *folder = g_strdup_printf("%s/%.*s", hierarchy->root, (int)strcspn(line, "\n"), line);
  for (; strlen(folder) >= strlen(hierarchy->root); *strrchr(folder, '/') = '\0') {
    guint64 limit = read_number(folder, hierarchy->limit, "", 1, NO_LIMIT);
    guint64 used = limit < G_MAXINT64 / 2 ? read_number(folder, "memory.stat", hierarchy->used, 1, 0) : 0;
    least = MIN(least, find_rest(limit, used));
  }
  return least;
}

static guint64 find_rest_of_limit(int resource, const char *key, guint64 least) {
  struct rlimit limit;

  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return least;
  guint64 rest = find_rest(limit.rlim_cur, read_status(key));
  return MIN(least, rest);
}

guint64 sts_memory_get_available(void) {
  static const Hierarchy hierarchies[] = {
      {"0::/", "/sys/fs/cgroup", "memory.max", "anon "},
      {":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
  };
  guint64 least = read_number("/proc", "meminfo", "MemAvailable:", 1024, NO_LIMIT);
  g_autofree char *groups = NULL;

  if (g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL))
    for (gsize i = 0; i < G_N_ELEMENTS(hierarchies); i++)
      least = find_rest_of_groups(groups, &hierarchies[i], least);
  return find_rest_of_limit(RLIMIT_DATA, "VmData:", find_rest_of_limit(RLIMIT_AS, "VmSize:", least));
}

guint64 sts_memory_get_used(void) {
  return read_status("RssAnon:");
}

guint64 sts_memory_get_mapped(void) {
  return read_status("RssFile:");
}
