#include "sts-image.h"

#include <elfutils/libdwelf.h>

#include "sts-arm-tables.h"
#include "sts-mapping.h"

/* dwz moves what a package's debug files have in common to one more. Returns FALSE if that is missing. */
static gboolean open_shared_dwarf(StsImage *self, const StsFileSearch *search, const StsElfFile *file) {
  const char *link;
  const void *id;
  ssize_t length = dwelf_dwarf_gnu_debugaltlink(self->dwarf, &link, &id);

  if (length <= 0)
    return length == 0;
  g_autofree char *build_id = sts_build_id_to_text(id, length);
  g_autofree char *real_path = realpath(file->path, NULL);
  g_autofree char *dir = g_path_get_dirname(real_path ? real_path : file->path);
  g_autoptr(GPtrArray) places = g_ptr_array_new_null_terminated(0, g_free, TRUE);

  for (const char *const *root = search->dirs; *root; root++)
    g_ptr_array_add(places, g_build_filename(*root, link, NULL));
  g_ptr_array_add(places, g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(dir, link, NULL));
  self->shared_debug = sts_file_search_find_by_id(search, build_id, (const char *const *)places->pdata);
  if (self->shared_debug)
    self->shared_dwarf = dwarf_begin_elf(self->shared_debug->elf, DWARF_C_READ, NULL);
  if (self->shared_dwarf)
    dwarf_setalt(self->dwarf, self->shared_dwarf);
  return self->shared_dwarf != NULL;
}

StsImage *sts_image_new(const StsFileSearch *search, StsElfFile *binary, const char *path) {
  StsImage *self = g_new0(StsImage, 1);
  StsGoModule go;

  self->binary = binary;
  self->debug = sts_elf_file_has_dwarf(binary) ? NULL : sts_file_search_find_debug(search, binary, path);
  self->names = sts_name_table_new();
  self->names_everything = (self->debug && sts_elf_file_read_names(self->debug, self->names)) ||
                           sts_elf_file_read_names(binary, self->names);
  if (sts_elf_file_find_go_module(binary, &go))
    self->go = sts_go_table_new(&go);
  /* In a debug file the section is there, but empty. */
  if (sts_elf_file_find_section(binary, ".eh_frame") || !sts_elf_file_has_dwarf(binary))
    self->exception_frames = dwarf_getcfi_elf(binary->elf);

  const StsElfFile *described = self->debug ? self->debug : binary;
  self->dwarf = dwarf_begin_elf(described->elf, DWARF_C_READ, NULL);
  if (self->dwarf && sts_elf_file_has_dwarf(described) && open_shared_dwarf(self, search, described))
    self->lines = sts_source_lines_new(self->dwarf);
  return self;
}

void sts_image_free(StsImage *self) {
  g_clear_pointer(&self->go, sts_go_table_free);
  g_clear_pointer(&self->lines, sts_source_lines_free);
  g_clear_pointer(&self->exception_frames, dwarf_cfi_end);
  g_clear_pointer(&self->dwarf, dwarf_end);
  g_clear_pointer(&self->shared_dwarf, dwarf_end);
  g_clear_pointer(&self->shared_debug, sts_elf_file_free);
  g_clear_pointer(&self->debug, sts_elf_file_free);
  sts_elf_file_free(self->binary);
  sts_name_table_free(self->names);
  g_clear_pointer(&self->variables, sts_name_table_free);
  g_free(self);
}

gboolean sts_image_has_changed(const StsImage *self) {
  return sts_mapping_has_changed(self->binary->bytes) ||
         (self->debug && sts_mapping_has_changed(self->debug->bytes)) ||
         (self->shared_debug && sts_mapping_has_changed(self->shared_debug->bytes));
}

gboolean sts_image_find_address(const StsImage *self, guint64 offset, guint64 mapped_from, guint64 *address) {
  enum { SMALLEST_PAGE = 4096 };
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr(self->binary->elf, i, &segment); i++) {
    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
      continue;
    /* A debug file holds no code, and has forgotten where in the binary it lay. */
    gboolean is_hollow = segment.p_filesz < segment.p_memsz && !(segment.p_flags & PF_W);
    guint64 start = is_hollow ? mapped_from + segment.p_vaddr % SMALLEST_PAGE : segment.p_offset;
    if (offset >= start && offset - start < segment.p_memsz) {
      *address = segment.p_vaddr + (offset - start);
      return TRUE;
    }
  }
  return FALSE;
}

StsNameTable *sts_image_get_variables(StsImage *self) {
  if (!self->variables) {
    self->variables = sts_name_table_new();
    if (!self->debug || !sts_elf_file_read_variables(self->debug, self->variables))
      sts_elf_file_read_variables(self->binary, self->variables);
  }
  return self->variables;
}

StsUnwindRule *sts_image_read_unwind_rule(const StsImage *self, guint64 address) {
  /* Only Go's own table tells where a stack ends. */
  StsUnwindRule *rule = self->go ? sts_go_table_read_rule(self->go, address) : NULL;

  if (!rule)
    rule = sts_unwind_rule_new(self->exception_frames, address);
  if (!rule && self->dwarf)
    rule = sts_unwind_rule_new(dwarf_getcfi(self->dwarf), address);
  return rule ? rule : sts_arm_tables_read_rule(self->binary->elf, address);
}
