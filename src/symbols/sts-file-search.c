#include "sts-file-search.h"

#include <glib/gi18n.h>
#include <sys/utsname.h>

#include "sts-debug-link.h"

gboolean sts_build_ids_match(const char *recorded, const char *actual) {
  return actual && strncmp(recorded, actual, 40) == 0;
}

gboolean sts_file_search_is_running_release(const StsFileSearch *self) {
  struct utsname system;

  return uname(&system) == 0 && g_strcmp0(self->kernel_release, system.release) == 0;
}

static char *id_path(const char *root, const char *build_id, const char *suffix) {
  return g_strdup_printf("%s/.build-id/%.2s/%s%s", root, build_id, build_id + strnlen(build_id, 2), suffix);
}

char *sts_perf_cache_path(const char *build_id, const char *leaf) {
  g_autofree char *home = g_build_filename(g_get_home_dir(), ".debug", NULL);
  const char *chosen = g_getenv("PERF_BUILDID_DIR");
  g_autofree char *entry = id_path(chosen ? chosen : home, build_id, "");

  return g_build_filename(entry, leaf, NULL);
}

/* Takes @file, and returns it if it has the id. Otherwise it is noted as the first that @differs. */
static StsElfFile *keep_if_id(StsElfFile *file, const char *build_id, char **differs) {
  if (!file || sts_build_ids_match(build_id, file->build_id))
    return file;
  if (differs && !*differs)
    *differs = g_strdup(file->path);
  sts_elf_file_free(file);
  return NULL;
}

static StsElfFile *open_first_with_id(const GPtrArray *paths, const char *build_id, char **differs) {
  StsElfFile *file = NULL;

  for (guint i = 0; !file && i < paths->len; i++)
    file = keep_if_id(sts_elf_file_open(paths->pdata[i]), build_id, differs);
  return file;
}

static StsElfFile *download(const StsFileSearch *self, StsDebuginfodKind kind, const char *build_id) {
  g_autofree char *path = self->debuginfod ? sts_debuginfod_fetch(self->debuginfod, kind, build_id) : NULL;

  return path ? keep_if_id(sts_elf_file_open(path), build_id, NULL) : NULL;
}

StsElfFile *sts_file_search_find_by_id(const StsFileSearch *self, const char *build_id,
                                       const char *const *paths) {
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *held = sts_debug_link_to_held_name(&(StsDebugLink){(char *)build_id});

  for (const char *const *dir = self->dirs; *dir; dir++) {
    g_ptr_array_add(places, g_build_filename(*dir, held, NULL));
    g_autofree char *debug_dir = g_build_filename(*dir, STS_SYSTEM_DEBUG_DIR, NULL);
    g_ptr_array_add(places, id_path(*dir, build_id, ".debug"));
    g_ptr_array_add(places, id_path(debug_dir, build_id, ".debug"));
  }
  for (; paths && *paths; paths++)
    g_ptr_array_add(places, g_strdup(*paths));
  g_ptr_array_add(places, id_path(STS_SYSTEM_DEBUG_DIR, build_id, ".debug"));
  g_ptr_array_add(places, sts_perf_cache_path(build_id, "debug"));

  StsElfFile *file = open_first_with_id(places, build_id, NULL);
  return file ? file : download(self, STS_DEBUGINFOD_DEBUG_INFO, build_id);
}

/* Each of the user's folders is tried as a root, and as the folder that holds the file. */
static GPtrArray *list_user_places(const StsFileSearch *self, const char *path) {
  GPtrArray *places = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  g_autofree char *name = g_path_get_basename(path);

  for (const char *const *dir = self->dirs; *dir; dir++) {
    g_ptr_array_add(places, g_build_filename(*dir, path, NULL));
    g_ptr_array_add(places, g_build_filename(*dir, name, NULL));
  }
  return places;
}

static gboolean is_vdso(const StsMapping *mapping) {
  return g_str_equal(mapping->path, "[vdso]");
}

static StsElfFile *find_with_id(const StsFileSearch *self, const StsMapping *mapping, char **differs) {
  g_autoptr(GPtrArray) places = list_user_places(self, mapping->path);
  const char *id = mapping->build_id;

  for (const char *const *dir = self->dirs; *dir; dir++) {
    g_ptr_array_add(places, id_path(*dir, id, is_vdso(mapping) ? "/vdso" : "/elf"));
    g_ptr_array_add(places, id_path(*dir, id, ""));
  }
  if (g_path_is_absolute(mapping->path))
    g_ptr_array_add(places, g_strdup(mapping->path));
  g_ptr_array_add(places, sts_perf_cache_path(id, is_vdso(mapping) ? "vdso" : "elf"));
  g_ptr_array_add(places, sts_perf_cache_path(id, NULL));

  StsElfFile *file = open_first_with_id(places, id, differs);
  if (!file && is_vdso(mapping))
    file = keep_if_id(sts_elf_file_open_vdso(), id, NULL);
  if (!file)
    file = download(self, STS_DEBUGINFOD_EXECUTABLE, id);
  /* A debug file alone cannot unwind, but it names. */
  return file ? file : sts_file_search_find_by_id(self, id, NULL);
}

static StsFileStamp get_stamp(const StsMapping *mapping) {
  return (StsFileStamp){mapping->inode, mapping->file_size, mapping->modified_at};
}

/* One that the recorder held on to. It stands for the file that was at the recorded path. */
static StsElfFile *find_held(const StsFileSearch *self, const StsMapping *mapping) {
  StsFileStamp stamp = get_stamp(mapping);
  g_autofree char *name = sts_file_stamp_to_name(&stamp);

  for (const char *const *dir = self->dirs; *dir && stamp.size != 0; dir++) {
    g_autofree char *path = g_build_filename(*dir, name, NULL);
    StsElfFile *file = sts_elf_file_open(path);
    if (file) {
      g_free(file->path);
      file->path = g_strdup(mapping->path);
      return file;
    }
  }
  return NULL;
}

/* File systems give a deleted file's inode to the next, and a file can be overwritten in place. */
static gboolean is_recorded_inode(const StsFileSearch *self, const StsElfFile *file,
                                  const StsMapping *mapping) {
  StsFileStamp stamp = get_stamp(mapping);

  if (stamp.size != 0)
    return sts_file_stamp_matches(&stamp, &file->status);
  if (self->recorded_at > 0 && file->status.st_mtime > self->recorded_at)
    return FALSE;
  if (mapping->inode_generation != 0 && file->inode_generation != 0 &&
      mapping->inode_generation != file->inode_generation)
    return FALSE;
  return mapping->inode == file->status.st_ino;
}

/* Whether loading @file would give that mapping, with pages of any usual size. */
static gboolean has_recorded_layout(const StsElfFile *file, const StsMapping *mapping) {
  guint64 mapped_end = mapping->offset + mapping->size;
  GElf_Phdr segment;

  if (mapping->file_size != 0 && mapping->file_size != (guint64)file->status.st_size)
    return FALSE;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
    for (guint64 page = 1 << 12; segment.p_type == PT_LOAD && segment.p_flags & PF_X && page <= 1 << 16;
         page <<= 2) {
      guint64 start = segment.p_offset & -page,
              end = (segment.p_offset + segment.p_filesz + page - 1) & -page;
      /* A loader maps the first segment over the room of them all. */
      if (start == mapping->offset && (end == mapped_end || (start == 0 && end < mapped_end)))
        return TRUE;
    }
  }
  return FALSE;
}

static StsElfFile *find_without_id(const StsFileSearch *self, const StsMapping *mapping, char **differs) {
  g_autoptr(GPtrArray) places = list_user_places(self, mapping->path);
  guint n_user_places = places->len;

  if (is_vdso(mapping)) {
    gboolean is_64_bit = mapping->start > G_MAXUINT32;
    return is_64_bit && sts_file_search_is_running_release(self) ? sts_elf_file_open_vdso() : NULL;
  }
  if (g_path_is_absolute(mapping->path))
    g_ptr_array_add(places, g_strdup(mapping->path));
  for (guint i = 0; i < places->len; i++) {
    g_autoptr(StsElfFile) file = sts_elf_file_open(places->pdata[i]);
    if (file &&
        (is_recorded_inode(self, file, mapping) || (i < n_user_places && has_recorded_layout(file, mapping))))
      return g_steal_pointer(&file);
    if (file && !*differs)
      *differs = g_strdup(file->path);
  }
  return NULL;
}

StsElfFile *sts_file_search_find_binary(const StsFileSearch *self, const StsMapping *mapping,
                                        char **problem) {
  g_autofree char *differs = NULL;
  StsElfFile *file = find_held(self, mapping);

  if (file)
    return file;
  file = (mapping->build_id ? find_with_id : find_without_id)(self, mapping, &differs);
  if (file && !mapping->build_id && !is_vdso(mapping) && !is_recorded_inode(self, file, mapping))
    *problem = g_strdup(
        self->is_own_recording
            ? _("The capture has no build id for it, so only its size was checked.")
            : _("The capture has no build id for it, so only the size of its code was checked. Record "
                "with “perf record --buildid-mmap” to be sure."));
  else if (!file && differs && mapping->build_id)
    *problem = g_strdup_printf(
        _("%s is another build than the recorded one. Add a folder that holds the recorded build."), differs);
  else if (!file && differs)
    *problem =
        g_strdup_printf(_("%s does not look like the recorded file, and the capture has no build id to "
                          "tell by. Add a folder that holds the recorded build: / if this is a copy of it."),
                        differs);
  else if (!file)
    *problem = g_strdup(_("It was not found. Add a folder that holds a copy from the recorded machine."));
  return file;
}

/* One that the recorder held on to. Its folder does not last, so it goes by its binary's path. */
static StsElfFile *find_held_debug(const StsFileSearch *self, const StsDebugLink *link, const char *path) {
  g_autofree char *name = sts_debug_link_to_held_name(link);

  for (const char *const *dir = self->dirs; *dir; dir++) {
    g_autofree char *held = g_build_filename(*dir, name, NULL);
    g_autoptr(StsElfFile) file = sts_elf_file_open(held);
    if (file && sts_debug_link_matches(link, file)) {
      g_free(file->path);
      file->path = g_strdup(path);
      return g_steal_pointer(&file);
    }
  }
  return NULL;
}

StsElfFile *sts_file_search_find_debug(const StsFileSearch *self, const StsElfFile *binary,
                                       const char *path) {
  g_autoptr(StsDebugLink) debug_link = sts_debug_link_new(binary);
  StsElfFile *held = debug_link ? find_held_debug(self, debug_link, path) : NULL;

  if (!debug_link || held)
    return held;
  const char *link = debug_link->name;
  if (!link)
    return sts_file_search_find_by_id(self, binary->build_id, NULL);
  g_autofree char *recorded_dir = g_path_get_dirname(path), *found_dir = g_path_get_dirname(binary->path);
  g_autofree char *system_path = g_build_filename(STS_SYSTEM_DEBUG_DIR, recorded_dir, link, NULL);
  g_autoptr(GPtrArray) places = list_user_places(self, system_path);

  g_ptr_array_add(places, g_build_filename(found_dir, link, NULL));
  g_ptr_array_add(places, g_build_filename(found_dir, ".debug", link, NULL));
  g_ptr_array_add(places, g_build_filename(recorded_dir, link, NULL));
  g_ptr_array_add(places, g_steal_pointer(&system_path));
  if (binary->build_id)
    return sts_file_search_find_by_id(self, binary->build_id, (const char *const *)places->pdata);
  for (guint i = 0; i < places->len; i++) {
    g_autoptr(StsElfFile) file = sts_elf_file_open(places->pdata[i]);
    if (file && sts_debug_link_matches(debug_link, file))
      return g_steal_pointer(&file);
  }
  return NULL;
}
