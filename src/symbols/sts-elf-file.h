/* An ELF file, mapped, and the careful opening of files whose paths a capture gives. */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "sts-go-module.h"
#include "sts-name-table.h"

typedef struct {
  Elf *elf;
  char *path;
  char *build_id;     /* hex, or NULL */
  struct stat status; /* zeroed unless it is a file */
  guint32 inode_generation;
  GBytes *bytes; /* what libelf reads, unless it has mapped the file itself */
} StsElfFile;

/* NULL for anything but a regular ELF file. Devices and pipes are never opened. */
StsElfFile *sts_elf_file_open(const char *path);

/* The vDSO of the running kernel, or NULL. */
StsElfFile *sts_elf_file_open_vdso(void);

void sts_elf_file_free(StsElfFile *self);

/* NULL if the section is absent or holds no bytes. */
Elf_Scn *sts_elf_file_find_section(const StsElfFile *self, const char *name);

gboolean sts_elf_file_has_dwarf(const StsElfFile *self);

/* Adds its functions, from all of its symbol tables. Returns whether it has more than the exported ones. */
gboolean sts_elf_file_read_names(const StsElfFile *self, StsNameTable *names);

gboolean sts_elf_file_find_go_module(const StsElfFile *self, StsGoModule *module);

/* Adds its variables. Returns whether it has more than the exported ones. */
gboolean sts_elf_file_read_variables(const StsElfFile *self, StsNameTable *names);

/* 0 if it has no such symbol. */
guint64 sts_elf_file_find_symbol(const StsElfFile *self, const char *name);
guint64 sts_elf_file_find_export(const StsElfFile *self, const char *name);

/* What the file holds from @address to the end of that segment, or NULL. */
const guint8 *sts_elf_file_get_bytes(const StsElfFile *self, guint64 address, gsize *size);

/* The text of a regular file, or NULL. */
char *sts_read_regular_file(const char *path, gsize *length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsElfFile, sts_elf_file_free)
