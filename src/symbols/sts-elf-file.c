#include "sts-elf-file.h"

#include <archive.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sts-code-mapping.h"
#include "sts-go-names.h"
#include "sts-mapping.h"

char *sts_read_regular_file(const char *path, gsize *length) {
  char *text = NULL;

  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents(path, &text, length, NULL);
  return text;
}

/* Takes @bytes. Without them, it reads @fd. */
static StsElfFile *wrap(GBytes *bytes, int fd, const char *path) {
  g_autoptr(StsElfFile) self = g_new(StsElfFile, 1);
  const void *id;

  elf_version(EV_CURRENT);
  Elf *elf = bytes ? elf_memory((char *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                   : elf_begin(fd, ELF_C_READ_MMAP, NULL);
  *self = (StsElfFile){.elf = elf, .path = g_strdup(path), .bytes = bytes};
  if (elf_kind(elf) != ELF_K_ELF)
    return NULL;
  ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
  if (length > 0)
    self->build_id = sts_build_id_to_text(id, length);
  return g_steal_pointer(&self);
}

/* libelf's own mapping would raise SIGBUS if the file shrank. NULL if too many files are guarded already. */
static GBytes *map_guarded(int fd) {
  g_autoptr(GBytes) bytes = sts_mapping_new(fd);

  /* libelf rewrites the header of a section that it unpacks. The mapping is private. */
  if (bytes &&
      mprotect((void *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), PROT_READ | PROT_WRITE) == 0)
    return g_steal_pointer(&bytes);
  return NULL;
}

StsElfFile *sts_elf_file_open(const char *path) {
  struct stat status;
  long generation = 0;

  /* The size rules out the files of /proc, some of which block or change when they are read. */
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < (off_t)sizeof(Elf32_Ehdr))
    return NULL;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0)
    return NULL;
  StsElfFile *self = wrap(map_guarded(fd), fd, path);
  if (self) {
    self->status = status;
    self->inode_generation = ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 ? generation : 0;
    elf_cntl(self->elf, ELF_C_FDDONE);
  }
  close(fd);
  return self;
}

StsElfFile *sts_elf_file_open_vdso(void) {
  const Elf64_Ehdr *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));

  if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
    return NULL;
  gsize size = header->e_shoff + (gsize)header->e_shnum * header->e_shentsize;
  return wrap(g_bytes_new(header, size), -1, "[vdso]");
}

void sts_elf_file_free(StsElfFile *self) {
  elf_end(self->elf);
  g_clear_pointer(&self->bytes, g_bytes_unref);
  g_free(self->path);
  g_free(self->build_id);
  g_free(self);
}

Elf_Scn *sts_elf_file_find_section(const StsElfFile *self, const char *name) {
  size_t names;
  GElf_Shdr header;

  if (elf_getshdrstrndx(self->elf, &names) != 0)
    return NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(self->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
        g_strcmp0(elf_strptr(self->elf, names, header.sh_name), name) == 0)
      return section;
  return NULL;
}

gboolean sts_elf_file_has_dwarf(const StsElfFile *self) {
  return sts_elf_file_find_section(self, ".debug_info") || sts_elf_file_find_section(self, ".zdebug_info");
}

typedef void (*SymbolFunc)(Elf *elf, const GElf_Sym *symbol, const char *name, gpointer data);

/* Returns whether there is a table of that type. */
static gboolean visit_symbols(Elf *elf, GElf_Word type, SymbolFunc visit, gpointer data) {
  GElf_Shdr header;
  GElf_Sym symbol;

  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    if (!gelf_getshdr(section, &header) || header.sh_type != type)
      continue;
    Elf_Data *table = elf_getdata(section, NULL);
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (name && symbol.st_shndx != SHN_UNDEF)
        visit(elf, &symbol, name, data);
    }
    return TRUE;
  }
  return FALSE;
}

/* Among aliases, perf's choice: strong before weak, global before local, fewer underscores, longer. */
static guint32 rank_symbol(const GElf_Sym *symbol, const char *name) {
  guint binding = GELF_ST_BIND(symbol->st_info);
  guint32 strength = binding == STB_GLOBAL ? 2 : binding != STB_WEAK;

  return strength << 24 | (0xff - MIN(strspn(name, "_"), 0xff)) << 16 | MIN(strlen(name), 0xffff);
}

static void add_function(Elf *elf, const GElf_Sym *symbol, const char *name, gpointer names) {
  guint type = GELF_ST_TYPE(symbol->st_info);
  GElf_Ehdr file;
  GElf_Shdr section;

  /* Assembly leaves functions untyped. Arm's "$x" and "$d" only mark code and data. */
  if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || name[0] == '$' ||
      !gelf_getehdr(elf, &file))
    return;
  guint64 start = file.e_machine == EM_ARM ? symbol->st_value & ~G_GUINT64_CONSTANT(1) : symbol->st_value;
  if (symbol->st_size > 0)
    sts_name_table_add(names, start, symbol->st_size, name, -1, rank_symbol(symbol, name));
  else if (gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) && section.sh_flags & SHF_EXECINSTR)
    sts_name_table_add_label(names, start, section.sh_addr + section.sh_size, name, -1,
                             rank_symbol(symbol, name));
}

/* Fedora and Android keep the names of local functions in a small xz-packed ELF file inside a binary. */
static StsElfFile *open_mini_debug_info(const StsElfFile *self) {
  enum { MAX_SIZE = 1 << 28 };
  const Elf_Data *packed = elf_rawdata(sts_elf_file_find_section(self, ".gnu_debugdata"), NULL);

  if (!packed || !packed->d_buf)
    return NULL;
  struct archive *archive = archive_read_new();
  struct archive_entry *entry;
  GByteArray *bytes = g_byte_array_new();
  const void *block;
  size_t length;
  la_int64_t offset;

  archive_read_support_filter_xz(archive);
  archive_read_support_format_raw(archive);
  if (archive_read_open_memory(archive, packed->d_buf, packed->d_size) == ARCHIVE_OK &&
      archive_read_next_header(archive, &entry) == ARCHIVE_OK)
    while (bytes->len < MAX_SIZE && archive_read_data_block(archive, &block, &length, &offset) == ARCHIVE_OK)
      g_byte_array_append(bytes, block, length);
  archive_read_free(archive);
  return wrap(g_byte_array_free_to_bytes(bytes), -1, self->path);
}

/* The system's linker merges the table of a position-independent binary into another section. */
static Elf_Scn *find_go_table(const StsElfFile *self) {
  Elf_Scn *section = sts_elf_file_find_section(self, ".gopclntab");

  if (!section)
    section = sts_elf_file_find_section(self, ".data.rel.ro.gopclntab");
  if (!section && sts_elf_file_find_section(self, ".go.buildinfo"))
    section = sts_elf_file_find_section(self, ".data.rel.ro");
  return section;
}

gboolean sts_elf_file_find_go_module(const StsElfFile *self, StsGoModule *module) {
  Elf_Scn *table = find_go_table(self);
  GElf_Shdr text;

  return table && gelf_getshdr(sts_elf_file_find_section(self, ".text"), &text) &&
         sts_go_module_find(self->elf, table, text.sh_addr, module);
}

static gboolean read_go_names(const StsElfFile *self, StsNameTable *names) {
  StsGoModule module;

  return sts_elf_file_find_go_module(self, &module) &&
         sts_go_names_read(module.table, module.size, module.text, names);
}

gboolean sts_elf_file_read_names(const StsElfFile *self, StsNameTable *names) {
  if (visit_symbols(self->elf, SHT_SYMTAB, add_function, names))
    return TRUE;
  visit_symbols(self->elf, SHT_DYNSYM, add_function, names);
  if (read_go_names(self, names))
    return TRUE;
  g_autoptr(StsElfFile) inner = open_mini_debug_info(self);
  return inner && visit_symbols(inner->elf, SHT_SYMTAB, add_function, names);
}

static void add_variable(Elf *elf, const GElf_Sym *symbol, const char *name, gpointer names) {
  if (GELF_ST_TYPE(symbol->st_info) == STT_OBJECT)
    sts_name_table_add(names, symbol->st_value, symbol->st_size, name, -1, rank_symbol(symbol, name));
}

gboolean sts_elf_file_read_variables(const StsElfFile *self, StsNameTable *names) {
  if (visit_symbols(self->elf, SHT_SYMTAB, add_variable, names))
    return TRUE;
  visit_symbols(self->elf, SHT_DYNSYM, add_variable, names);
  return FALSE;
}

typedef struct {
  const char *name;
  guint64 address;
} Wanted;

static void match_symbol(Elf *elf, const GElf_Sym *symbol, const char *name, gpointer data) {
  Wanted *wanted = data;

  if (g_str_equal(name, wanted->name))
    wanted->address = symbol->st_value;
}

guint64 sts_elf_file_find_symbol(const StsElfFile *self, const char *name) {
  Wanted wanted = {name};

  visit_symbols(self->elf, SHT_SYMTAB, match_symbol, &wanted);
  return wanted.address;
}

guint64 sts_elf_file_find_export(const StsElfFile *self, const char *name) {
  Wanted wanted = {name};

  visit_symbols(self->elf, SHT_DYNSYM, match_symbol, &wanted);
  return wanted.address;
}

const guint8 *sts_elf_file_get_bytes(const StsElfFile *self, guint64 address, gsize *size) {
  size_t file_size = 0;
  const char *file = elf_rawfile(self->elf, &file_size);
  GElf_Phdr segment;

  for (int i = 0; file && gelf_getphdr(self->elf, i, &segment); i++) {
    guint64 inside = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || inside >= segment.p_filesz || segment.p_offset > file_size ||
        inside >= file_size - segment.p_offset)
      continue;
    *size = MIN(segment.p_filesz, file_size - segment.p_offset) - inside;
    return (const guint8 *)file + segment.p_offset + inside;
  }
  *size = 0;
  return NULL;
}
