#include "sts-kernel-names.h"

#include <glib/gi18n.h>

#include "sts-id-map.h"

/* kallsyms gives no sizes. No function is larger than this, and the gaps between modules are. */
enum { MAX_FUNCTION_SIZE = 1 << 17, SMALLEST_PAGE = 4096 };

typedef struct {
  guint64 anchor, text_end, data_end;
} Landmarks;

static StsNameTable *module_table(StsKernelNames *self, const char *name) {
  StsNameTable *table = g_hash_table_lookup(self->modules, name);

  if (!table) {
    table = sts_name_table_new();
    g_hash_table_insert(self->modules, g_strdup(name), table);
  }
  return table;
}

/* Such as __sched_text_start, which shares its address with a function. */
static gboolean marks_section(const char *name) {
  return g_str_has_suffix(name, "_text_start") || g_str_has_suffix(name, "_text_end");
}

/* "ffffffffc0538010 t name\t[module]", which it cuts up. Of aliases the last is kept, as in perf. */
static void read_line(StsKernelNames *self, char *line, guint32 number, const char *anchor,
                      Landmarks *marks) {
  char *at;
  guint64 address = g_ascii_strtoull(line, &at, 16);

  /* Those who may not see the addresses are shown 0. */
  if (address == 0 || at[0] != ' ' || !at[1] || at[2] != ' ')
    return;
  char *name = at + 3, *module = strchr(name, '[');
  name[strcspn(name, " \t\r[")] = '\0';
  if (module)
    module[1 + strcspn(module + 1, "]")] = '\0';
  else if (g_strcmp0(name, anchor) == 0)
    marks->anchor = address;
  else if (g_str_equal(name, "_etext"))
    marks->text_end = address;
  else if (g_str_equal(name, "_edata"))
    marks->data_end = address;

  if (address == marks->text_end)
    sts_name_table_add_gap(self->names, address);
  else if (strchr("tTwW", at[1]) && name[0] != '$')
    sts_name_table_add_label(module ? module_table(self, module + 1) : self->names, address,
                             address + MIN(MAX_FUNCTION_SIZE, G_MAXUINT64 - address), name, -1,
                             marks_section(name) ? 0 : number + 1);
}

/* perf's mapping of the kernel ends with its code or its data, or in old versions at the first module. */
static gboolean has_recorded_size(const StsRecordedKernel *recorded, const Landmarks *marks) {
  enum { MAX_KERNEL_SIZE = 1 << 27 };
  guint64 end = marks->anchor + recorded->size;

  return recorded->size == 0 || recorded->size > MAX_KERNEL_SIZE || marks->text_end == 0 ||
         end == marks->text_end || end == marks->data_end;
}

/* Cuts up @text. Unless it @is_certain to be the recorded kernel's, its size must agree. */
static gboolean read_kallsyms(StsKernelNames *self, char *text, const StsRecordedKernel *recorded,
                              gboolean is_certain) {
  Landmarks marks = {0};
  guint32 number = 0;

  self->names = sts_name_table_new();
  for (char *line; (line = strsep(&text, "\n"));)
    read_line(self, line, number++, recorded->anchor, &marks);
  if (!sts_name_table_is_empty(self->names) &&
      (!recorded->anchor || (marks.anchor != 0 && (is_certain || has_recorded_size(recorded, &marks))))) {
    self->shift = marks.anchor - recorded->anchor_address;
    return TRUE;
  }
  g_clear_pointer(&self->names, sts_name_table_free);
  g_hash_table_remove_all(self->modules);
  return FALSE;
}

/* Takes @path. */
static gboolean try_kallsyms(StsKernelNames *self, char *path, const StsRecordedKernel *recorded,
                             gboolean is_certain) {
  g_autofree char *owned_path = path, *text = sts_read_regular_file(path, NULL);

  if (text && read_kallsyms(self, text, recorded, is_certain)) {
    self->file = g_steal_pointer(&owned_path);
    return TRUE;
  }
  if (text && !self->problem)
    self->problem =
        g_strdup_printf(_("%s is another kernel's, or hides its addresses. Copy /proc/kallsyms as "
                          "root on the recorded machine, and add the copy's folder."),
                        path);
  return FALSE;
}

static char *read_running_build_id(void) {
  gsize length = 0;
  g_autofree char *notes = sts_read_regular_file("/sys/kernel/notes", &length);
  Elf32_Nhdr note;

  for (guint64 at = 0; notes && at + sizeof note <= length;) {
    memcpy(&note, notes + at, sizeof note);
    guint64 name = at + sizeof note, value = name + (note.n_namesz + G_GUINT64_CONSTANT(3)) / 4 * 4;
    at = value + (note.n_descsz + G_GUINT64_CONSTANT(3)) / 4 * 4;
    if (at <= length && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
        !memcmp(notes + name, "GNU", 4))
      return sts_build_id_to_text((const guint8 *)notes + value, note.n_descsz);
  }
  return NULL;
}

static gboolean find_kallsyms(StsKernelNames *self, const StsFileSearch *search,
                              const StsRecordedKernel *recorded) {
  g_autofree char *own_copy = g_strdup(recorded->kallsyms);
  const char *id = recorded->build_id;

  if (own_copy && read_kallsyms(self, own_copy, recorded, TRUE))
    return TRUE;
  for (const char *const *dir = search->dirs; *dir; dir++)
    if (try_kallsyms(self, g_build_filename(*dir, "kallsyms", NULL), recorded, FALSE))
      return TRUE;
  /* The rest may be from another boot. */
  if (!recorded->anchor)
    return FALSE;
  if (id && try_kallsyms(self, sts_perf_cache_path(id, "kallsyms"), recorded, TRUE))
    return TRUE;
  g_autofree char *running_id = read_running_build_id();
  gboolean is_running = id ? sts_build_ids_match(id, running_id) : sts_file_search_is_running_release(search);
  return is_running && try_kallsyms(self, g_strdup("/proc/kallsyms"), recorded, id != NULL);
}

static gboolean find_vmlinux(StsKernelNames *self, const StsFileSearch *search,
                             const StsRecordedKernel *recorded) {
  const char *release = search->kernel_release ? search->kernel_release : "";
  g_autoptr(GPtrArray) places = g_ptr_array_new_null_terminated(0, g_free, TRUE);

  if (!recorded->build_id || !recorded->anchor)
    return FALSE;
  for (const char *const *dir = search->dirs; *dir; dir++)
    g_ptr_array_add(places, g_build_filename(*dir, "vmlinux", NULL));
  g_ptr_array_add(places, g_strconcat("/usr/lib/debug/boot/vmlinux-", release, NULL));
  g_ptr_array_add(places, g_strconcat("/lib/modules/", release, "/build/vmlinux", NULL));
  g_ptr_array_add(places, sts_perf_cache_path(recorded->build_id, "elf"));

  g_autoptr(StsElfFile) file =
      sts_file_search_find_by_id(search, recorded->build_id, (const char *const *)places->pdata);
  guint64 anchor = file ? sts_elf_file_find_symbol(file, recorded->anchor) : 0;
  if (anchor == 0)
    return FALSE;
  self->shift = anchor - recorded->anchor_address;
  self->file = g_strdup(file->path);
  self->image = sts_image_new(search, g_steal_pointer(&file), self->file);
  return TRUE;
}

StsKernelNames *sts_kernel_names_find(const StsFileSearch *search, const StsRecordedKernel *recorded) {
  StsKernelNames *self = g_new0(StsKernelNames, 1);

  self->modules =
      g_hash_table_new_full(sts_hash_string, g_str_equal, g_free, (GDestroyNotify)sts_name_table_free);
  if (find_kallsyms(self, search, recorded) || find_vmlinux(self, search, recorded))
    g_clear_pointer(&self->problem, g_free);
  else if (!self->problem)
    self->problem = g_strdup(_("The recorded kernel's symbols were not found. Copy /proc/kallsyms as root on "
                               "the recorded machine, and add the copy's folder."));
  return self;
}

void sts_kernel_names_free(StsKernelNames *self) {
  g_clear_pointer(&self->image, sts_image_free);
  g_clear_pointer(&self->names, sts_name_table_free);
  g_hash_table_unref(self->modules);
  g_free(self->file);
  g_free(self->problem);
  g_free(self);
}

StsNameTable *sts_kernel_names_get_module(const StsKernelNames *self, const StsMapping *mapping,
                                          guint64 *shift) {
  /* "[snd_hda]" and "/lib/modules/…/snd-hda.ko.xz" are both snd_hda. */
  g_autofree char *file = g_path_get_basename(mapping->path);
  char *name = g_strdelimit(file + (file[0] == '['), "-", '_');

  name[strcspn(name, ".]")] = '\0';
  StsNameTable *names = g_hash_table_lookup(self->modules, name);
  if (!names || sts_name_table_is_empty(names))
    return NULL;
  guint64 first = sts_name_table_get_start(names);
  gboolean same_boot = self->shift == 0 && first - mapping->start < mapping->size;
  *shift = same_boot ? mapping->start : first - first % SMALLEST_PAGE;
  return names;
}
