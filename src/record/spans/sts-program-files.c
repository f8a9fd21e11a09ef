#include "sts-program-files.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "sts-cgroup.h"
#include "sts-root-id.h"
#include "sts-root.h"

#ifdef __aarch64__
#define LOADER "/lib/ld-linux-aarch64.so.1"
#define TRIPLET "aarch64-linux-gnu"
#else
#define LOADER "/lib64/ld-linux-x86-64.so.2"
#define TRIPLET "x86_64-linux-gnu"
#endif
#define SYSTEM_LIBRARIES "/usr/local/lib:/usr/lib/" TRIPLET ":/usr/lib64:/usr/lib"

enum { MAX_PROGRAMS = 8, MAX_FIRST_LINE = 256 };

static GPtrArray *new_list(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)sts_probed_binary_unref);
}

/* Takes @binary, which can be NULL. Returns whether it is new. */
static gboolean add_binary(GPtrArray *files, StsProbedBinary *binary) {
  gboolean is_new = binary && !g_ptr_array_find_with_equal_func(files, binary, sts_probed_binary_equal, NULL);

  if (is_new)
    g_ptr_array_add(files, binary);
  else if (binary)
    sts_probed_binary_unref(binary);
  return is_new;
}

/* Java's launcher loads the virtual machine from beside its own library. */
static void add_library(GPtrArray *files, const char *path) {
  add_binary(files, sts_probed_binary_open(path));
  if (g_str_has_suffix(path, "/libjli.so")) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *machine = g_build_filename(folder, "server/libjvm.so", NULL);
    add_binary(files, sts_probed_binary_open(machine));
  }
}

/* The loader would run a module that the program asks to be audited by. */
static gboolean can_list_libraries(const StsProbedBinary *program) {
  Elf_Data *entries = elf_getdata(sts_elf_file_find_section(program->file, ".dynamic"), NULL);
  GElf_Dyn entry;

  for (int i = 0; gelf_getdyn(entries, i, &entry); i++)
    if (entry.d_tag == DT_AUDIT || entry.d_tag == DT_DEPAUDIT)
      return FALSE;
  return entries && sts_elf_file_find_section(program->file, ".interp");
}

/* The system's loader lists them as "name => path (address)", and runs none of their code. */
static void add_libraries(GPtrArray *files, const StsProbedBinary *program, const char *folder,
                          const char *library_path) {
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  const char *words[] = {LOADER, program->file->path, NULL};
  g_autofree char *text = NULL;

  if (library_path)
    environment = g_environ_setenv(environment, "LD_LIBRARY_PATH", library_path, TRUE);
  if (!can_list_libraries(program) ||
      !g_spawn_sync(folder, (char **)words, environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text, NULL,
                    NULL, NULL))
    return;
  for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
    char *arrow = strstr(line, " => "), *end = g_strrstr(line, " (0x");
    if (!arrow || !end || end < arrow + strlen(" => "))
      continue;
    *end = '\0';
    g_autofree char *path =
        g_build_filename(arrow[4] == '/' || !folder ? "" : folder, arrow + strlen(" => "), NULL);
    add_library(files, path);
  }
}

static char *find_file(const char *word, const char *folder) {
  return folder && !g_path_is_absolute(word) ? g_build_filename(folder, word, NULL) : g_strdup(word);
}

static char *find_program(const char *word, const char *folder) {
  g_autofree char *path = strchr(word, '/') ? find_file(word, folder) : g_strdup(word);

  return g_find_program_in_path(path);
}

/* The words after "#!". */
static GStrv read_interpreter(const char *path) {
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
  char line[MAX_FIRST_LINE];
  gboolean is_script = file && fgets(line, sizeof line, file) && g_str_has_prefix(line, "#!");

  if (file)
    (void)fclose(file);
  return g_strsplit_set(is_script ? line + 2 : "", " \t\r\n", -1);
}

static void add_program(GPtrArray *programs, const char *word, const char *folder) {
  g_autofree char *path = find_program(word, folder);

  if (!path || add_binary(programs, sts_probed_binary_open(path)))
    return;
  g_auto(GStrv) words = read_interpreter(path);
  for (char **part = words; *part; part++) {
    g_autofree char *interpreter = find_program(*part, folder);
    if (interpreter)
      add_binary(programs, sts_probed_binary_open(interpreter));
  }
}

GPtrArray *sts_program_files_of_command(const char *const *command, const char *folder,
                                        const char *library_path) {
  GPtrArray *files = new_list();

  for (const char *const *word = command; *word && files->len < MAX_PROGRAMS; word++)
    add_program(files, *word, folder);
  for (guint i = 0, n_programs = files->len; i < n_programs; i++)
    add_libraries(files, g_ptr_array_index(files, i), folder, library_path);
  return files;
}

typedef struct {
  guint64 start, end, offset;
  char *path;
} Area;

/* Takes lines off @rest until one is of code from a file: "start-end permissions offset device inode   path".
 */
static gboolean read_area(char **rest, Area *area) {
  for (char *line; (line = strsep(rest, "\n"));) {
    char *fields[5], *dash;
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
      fields[i] = strsep(&line, " ");
    if (!line || !strchr(fields[1], 'x') || *g_strchug(line) != '/')
      continue;
    area->start = g_ascii_strtoull(fields[0], &dash, 16);
    area->end = g_ascii_strtoull(dash + 1, NULL, 16);
    area->offset = g_ascii_strtoull(fields[2], NULL, 16);
    area->path = line;
    return TRUE;
  }
  return FALSE;
}

static char *read_maps(int pid) {
  g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
  char *text = NULL;

  g_file_get_contents(path, &text, NULL, NULL);
  return text;
}

static StsProbedBinary *open_in_root(int pid, const char *path) {
  g_autofree char *root_path = g_strdup_printf("/proc/%d/root", pid);
  int root = open(root_path, O_PATH | O_CLOEXEC), fd = sts_root_find(root, sts_skip_root_of(pid, path));
  g_autofree char *name = sts_name_fd(fd);
  StsProbedBinary *binary = fd >= 0 ? sts_probed_binary_open(name) : NULL;

  if (fd >= 0)
    close(fd);
  if (root >= 0)
    close(root);
  return binary;
}

/* A file that has been replaced has " (deleted)" after its path, so its successor is never taken for it. */
static StsProbedBinary *open_area(int pid, const Area *area) {
  g_autofree char *mapped = g_strdup_printf(
      "/proc/%d/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x", pid, area->start, area->end);
  StsProbedBinary *binary = sts_probed_binary_open(mapped);

  return binary ? binary : open_in_root(pid, area->path);
}

GPtrArray *sts_program_files_find_mapped(int pid, const char *prefix) {
  g_autofree char *text = read_maps(pid);
  GPtrArray *files = new_list();
  Area area;

  for (char *rest = text; read_area(&rest, &area);)
    if (g_str_has_prefix(strrchr(area.path, '/') + 1, prefix))
      add_binary(files, open_area(pid, &area));
  return files;
}

GPtrArray *sts_program_files_of_process(int pid) {
  g_autofree char *program = g_strdup_printf("/proc/%d/exe", pid);
  g_autoptr(GPtrArray) mapped = sts_program_files_find_mapped(pid, "");
  GPtrArray *files = new_list();

  add_binary(files, sts_probed_binary_open(program));
  for (guint i = 0; i < mapped->len; i++)
    add_binary(files, sts_probed_binary_ref(g_ptr_array_index(mapped, i)));
  return files;
}

GPtrArray *sts_program_files_of_cgroup(const char *name) {
  g_autoptr(StsCgroup) cgroup = sts_cgroup_find(name, NULL);
  g_autoptr(GArray) pids = cgroup ? sts_cgroup_list_processes(cgroup) : NULL;
  GPtrArray *files = new_list();

  for (guint i = 0; pids && i < pids->len; i++) {
    g_autoptr(GPtrArray) own = sts_program_files_of_process(g_array_index(pids, int, i));
    for (guint k = 0; k < own->len; k++)
      add_binary(files, sts_probed_binary_ref(g_ptr_array_index(own, k)));
  }
  return files;
}

StsProbedBinary *sts_program_files_find_address(int pid, guint64 address, guint64 *offset) {
  g_autofree char *text = read_maps(pid);
  Area area;

  for (char *rest = text; read_area(&rest, &area);) {
    if (address >= area.start && address < area.end) {
      *offset = address - area.start + area.offset;
      return open_area(pid, &area);
    }
  }
  return NULL;
}

static gboolean starts_with_name(const char *file_name, const char *name) {
  return g_str_has_prefix(file_name, name) && strchr(".-", file_name[strlen(name)]);
}

static gboolean is_named(const StsProbedBinary *binary, const char *name) {
  g_autofree char *file_name = g_path_get_basename(binary->path);

  return starts_with_name(file_name, name) ||
         (g_str_has_prefix(file_name, "lib") && starts_with_name(file_name + strlen("lib"), name));
}

static void add_installed(GPtrArray *files, const char *name) {
  const char *own = g_getenv("LD_LIBRARY_PATH");
  g_autofree char *joined = g_strconcat(own ? own : "", ":" SYSTEM_LIBRARIES, NULL);
  g_auto(GStrv) folders = g_strsplit(joined, ":", -1);

  for (char **folder = folders; *folder && files->len == 0; folder++) {
    g_autofree char *pattern = g_strdup_printf("%s/{,lib}%s{,.so,.so.*}", *folder, name);
    glob_t found = {0};
    if (**folder && glob(pattern, GLOB_BRACE, NULL, &found) == 0)
      for (gsize i = 0; i < found.gl_pathc; i++)
        add_binary(files, sts_probed_binary_open(found.gl_pathv[i]));
    globfree(&found);
  }
}

GPtrArray *sts_program_files_select(const GPtrArray *files, const char *library, const char *folder) {
  g_autofree char *path = find_file(library, folder);
  GPtrArray *chosen = new_list();

  for (guint i = 0; i < files->len; i++)
    if (is_named(g_ptr_array_index(files, i), library))
      add_binary(chosen, sts_probed_binary_ref(g_ptr_array_index(files, i)));
  if (chosen->len == 0)
    add_binary(chosen, sts_probed_binary_open(path));
  if (chosen->len == 0 && !strchr(library, '/'))
    add_installed(chosen, library);
  if (chosen->len == 0)
    add_program(chosen, library, folder);
  return chosen;
}

void sts_program_files_add(GPtrArray *files, StsProbedBinary *binary, const char *folder) {
  if (add_binary(files, sts_probed_binary_ref(binary)))
    add_libraries(files, binary, folder, NULL);
}
