#include "sts-probed-binary.h"

#include <fcntl.h>
#include <unistd.h>

#include "sts-file-search.h"
#include "sts-instruction.h"

StsProbedBinary *sts_probed_binary_open(const char *path) {
  int handle = open(path, O_PATH | O_CLOEXEC);
  g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", handle);
  g_autoptr(StsElfFile) file = sts_elf_file_open(name);
  GElf_Ehdr header;
  gboolean fits = file && gelf_getehdr(file->elf, &header) && header.e_machine == STS_PROBED_MACHINE &&
                  header.e_ident[EI_CLASS] == ELFCLASS64;
  int fd = fits ? open(name, O_RDONLY | O_CLOEXEC) : -1;
  StsProbedBinary *self = fd >= 0 ? g_rc_box_new(StsProbedBinary) : NULL;

  if (self) {
    g_free(file->path);
    file->path = g_file_read_link(name, NULL);
    *self = (StsProbedBinary){file, g_filename_display_name(file->path ? file->path : path), fd};
    g_steal_pointer(&file);
  }
  if (handle >= 0)
    close(handle);
  return self;
}

StsProbedBinary *sts_probed_binary_ref(StsProbedBinary *self) {
  return g_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsProbedBinary *self = data;

  g_clear_pointer(&self->names, sts_name_table_free);
  sts_elf_file_free(self->file);
  g_free(self->path);
  close(self->fd);
}

void sts_probed_binary_unref(StsProbedBinary *self) {
  g_rc_box_release_full(self, clear);
}

gboolean sts_probed_binary_equal(gconstpointer left, gconstpointer right) {
  const struct stat *a = &((const StsProbedBinary *)left)->file->status,
                    *b = &((const StsProbedBinary *)right)->file->status;

  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

const StsNameTable *sts_probed_binary_get_names(StsProbedBinary *self) {
  const StsFileSearch search = {(const char *const[]){NULL}};

  if (self->names)
    return self->names;
  self->names = sts_name_table_new();
  if (!sts_elf_file_read_names(self->file, self->names) && self->file->path) {
    g_autoptr(StsElfFile) debug = sts_file_search_find_debug(&search, self->file, self->file->path);
    if (debug)
      sts_elf_file_read_names(debug, self->names);
  }
  return self->names;
}

static Elf_Data *get_symbols(const StsProbedBinary *self, const char *section_name, GElf_Shdr *header) {
  Elf_Scn *section = sts_elf_file_find_section(self->file, section_name);

  return gelf_getshdr(section, header) ? elf_getdata(section, NULL) : NULL;
}

StsExtent sts_probed_binary_find_export(const StsProbedBinary *self, const char *name) {
  GElf_Shdr header;
  GElf_Sym symbol;
  Elf_Data *table = get_symbols(self, ".dynsym", &header);

  for (int i = 0; gelf_getsym(table, i, &symbol); i++)
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
        g_strcmp0(elf_strptr(self->file->elf, header.sh_link, symbol.st_name), name) == 0)
      return (StsExtent){symbol.st_value, symbol.st_size};
  return (StsExtent){0};
}

gboolean sts_probed_binary_is_chooser(const StsProbedBinary *self, guint64 address) {
  static const char *const sections[] = {".dynsym", ".symtab"};
  GElf_Shdr header;
  GElf_Sym symbol;

  for (gsize k = 0; k < G_N_ELEMENTS(sections); k++) {
    Elf_Data *table = get_symbols(self, sections[k], &header);
    for (int i = 0; gelf_getsym(table, i, &symbol); i++)
      if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC && symbol.st_value == address)
        return TRUE;
  }
  return FALSE;
}

static gboolean find_segment(const StsProbedBinary *self, guint64 address, GElf_Phdr *segment) {
  for (int i = 0; gelf_getphdr(self->file->elf, i, segment); i++)
    if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
      return TRUE;
  return FALSE;
}

static const guint8 *get_bytes(const StsProbedBinary *self, guint64 address, GElf_Word flags, gsize *size) {
  size_t file_size = 0;
  const char *bytes = elf_rawfile(self->file->elf, &file_size);
  GElf_Phdr segment;

  if (!bytes || !find_segment(self, address, &segment) || (segment.p_flags & flags) != flags ||
      segment.p_offset > file_size || segment.p_filesz > file_size - segment.p_offset)
    return NULL;
  *size = segment.p_filesz - (address - segment.p_vaddr);
  return (const guint8 *)bytes + segment.p_offset + (address - segment.p_vaddr);
}

const guint8 *sts_probed_binary_get_code(const StsProbedBinary *self, guint64 address, gsize *size) {
  return get_bytes(self, address, PF_X, size);
}

guint64 sts_probed_binary_to_offset(const StsProbedBinary *self, guint64 address) {
  GElf_Phdr segment;

  return find_segment(self, address, &segment) ? address - segment.p_vaddr + segment.p_offset : 0;
}

guint64 sts_probed_binary_to_address(const StsProbedBinary *self, guint64 offset) {
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr(self->file->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
      return offset - segment.p_offset + segment.p_vaddr;
  return 0;
}

static gint64 read_number(const StsProbedBinary *self, guint64 address) {
  gsize size;
  const guint8 *bytes = get_bytes(self, address, 0, &size);
  gint32 number = 0;

  if (bytes && size >= sizeof number)
    memcpy(&number, bytes, sizeof number);
  return number;
}

/* The index of .eh_frame knows the functions of a stripped file. This reads the encoding that linkers write,
 * and checks that the entry agrees with the index. */
static StsExtent find_unwinding_extent(const StsProbedBinary *self, guint64 address) {
  enum {
    USUAL_ENCODINGS = 0x3b031b01,
    COUNT_AT = 8,
    TABLE_AT = 12,
    ROW_SIZE = 8,
    START_AT = 8,
    SIZE_AT = 12
  };
  GElf_Shdr header;

  if (!gelf_getshdr(sts_elf_file_find_section(self->file, ".eh_frame_hdr"), &header) ||
      read_number(self, header.sh_addr) != USUAL_ENCODINGS)
    return (StsExtent){0};
  guint64 base = header.sh_addr, low = 0, high = (guint32)read_number(self, base + COUNT_AT);
  while (low < high) {
    guint64 middle = (low + high) / 2;
    if (base + read_number(self, base + TABLE_AT + middle * ROW_SIZE) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  guint64 row = base + TABLE_AT + (low - 1) * ROW_SIZE, entry = base + read_number(self, row + ROW_SIZE / 2);
  StsExtent extent = {base + read_number(self, row), (guint32)read_number(self, entry + SIZE_AT)};
  gboolean agrees = entry + START_AT + read_number(self, entry + START_AT) == extent.start;
  return low > 0 && agrees && address - extent.start < extent.size ? extent : (StsExtent){0};
}

typedef struct {
  guint64 address;
  StsExtent extent;
} Search;

static void note_if_around(const char *name, guint64 start, guint64 size, gpointer data) {
  Search *search = data;

  if (search->address - start < size)
    search->extent = (StsExtent){start, size};
}

StsExtent sts_probed_binary_find_extent(StsProbedBinary *self, guint64 address) {
  Search search = {address, find_unwinding_extent(self, address)};

  if (search.extent.size == 0)
    sts_name_table_foreach(sts_probed_binary_get_names(self), note_if_around, &search);
  return search.extent;
}

gboolean sts_probed_binary_is_stub(const StsProbedBinary *self, guint64 address) {
  static const char *const sections[] = {".plt", ".plt.got", ".plt.sec", ".iplt"};
  GElf_Shdr header;

  for (gsize i = 0; i < G_N_ELEMENTS(sections); i++)
    if (gelf_getshdr(sts_elf_file_find_section(self->file, sections[i]), &header) &&
        address - header.sh_addr < header.sh_size)
      return TRUE;
  return FALSE;
}
