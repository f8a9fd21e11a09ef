#include "sts-go-module.h"

#include "sts-go-names.h"

/* Places in runtime.moduledata, in words. It starts with the table's address, and then that of its names. */
enum { NAMES = 1, TEXT = 22, FUNCTION_DATA_1_18 = 38, FUNCTION_DATA_1_20 = 40, N_WORDS };
enum { NAMES_IN_HEADER = 4, HEADER_WORDS = 9 };

static guint64 get_word(const guint8 *bytes, gsize place) {
  guint64 word;

  memcpy(&word, bytes + place * sizeof word, sizeof word);
  return GUINT64_FROM_LE(word);
}

/* NULL unless the section has all of @flags, and bytes. */
static const Elf_Data *get_data(Elf_Scn *section, guint64 flags, GElf_Shdr *header) {
  const Elf_Data *data = gelf_getshdr(section, header) && (header->sh_flags & flags) == flags
                             ? elf_rawdata(section, NULL)
                             : NULL;

  return data && data->d_buf ? data : NULL;
}

static const guint8 *find_module_data(Elf *elf, guint64 table, guint64 names) {
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    const Elf_Data *data = get_data(section, SHF_ALLOC | SHF_WRITE, &header);
    for (gsize place = 0; data && place + N_WORDS <= data->d_size / sizeof(guint64); place++)
      if (get_word(data->d_buf, place) == table && get_word(data->d_buf, place + NAMES) == names)
        return (const guint8 *)data->d_buf + place * sizeof(guint64);
  }
  return NULL;
}

static void find_function_data(Elf *elf, guint64 address, StsGoModule *module) {
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    const Elf_Data *data = get_data(section, SHF_ALLOC, &header);
    if (data && address - header.sh_addr < data->d_size) {
      module->function_data = (const guint8 *)data->d_buf + (address - header.sh_addr);
      module->function_data_size = data->d_size - (address - header.sh_addr);
    }
  }
}

gboolean sts_go_module_find(Elf *elf, Elf_Scn *section, guint64 text, StsGoModule *module) {
  GElf_Shdr header;
  GElf_Ehdr file;
  const Elf_Data *data = get_data(section, 0, &header);

  if (!data || !gelf_getehdr(elf, &file))
    return FALSE;
  gsize at = sts_go_names_find_table(data->d_buf, data->d_size);
  *module =
      (StsGoModule){(const guint8 *)data->d_buf + at, data->d_size - at, text, .machine = file.e_machine};
  if (module->size < HEADER_WORDS * sizeof(guint64))
    return FALSE;
  guint32 magic = get_word(module->table, 0);
  guint64 address = header.sh_addr + at;
  const guint8 *words =
      magic == STS_GO_1_18 || magic == STS_GO_1_20
          ? find_module_data(elf, address, address + get_word(module->table, NAMES_IN_HEADER))
          : NULL;
  if (words) {
    module->text = get_word(words, TEXT);
    find_function_data(elf, get_word(words, magic == STS_GO_1_18 ? FUNCTION_DATA_1_18 : FUNCTION_DATA_1_20),
                       module);
  }
  return TRUE;
}
