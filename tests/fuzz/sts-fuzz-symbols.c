/* The targets for what names and unwinds stacks. */
#include "sts-arm-tables.h"
#include "sts-breakpad.h"
#include "sts-fuzz.h"
#include "sts-go-names.h"
#include "sts-image.h"
#include "sts-runtime-table.h"
#include "sts-symbols.h"

enum { N_PROBES = 24, N_STACK_WORDS = 64, STACK_TOP = 0x10000 };

/* The hexadecimal numbers that @text's first lines begin with: the addresses that it says something of. */
static GArray *list_addresses(const char *text) {
  GArray *addresses = g_array_new(FALSE, FALSE, sizeof(guint64));

  for (const char *line = text; line && addresses->len < N_PROBES; line = strchr(line + 1, '\n')) {
    guint64 address = g_ascii_strtoull(line, NULL, 16);
    g_array_append_val(addresses, address);
    if (!*line)
      break;
  }
  return addresses;
}

void sts_fuzz_kallsyms(const StsFuzzTarget *self, GBytes *input) {
  g_autofree char *text = sts_fuzz_copy_text(input);
  g_autoptr(GArray) addresses = list_addresses(text);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
  g_autoptr(StsCapture) capture = sts_capture_new();
  g_autoptr(StsSymbols) symbols = sts_symbols_new(capture, &(StsSymbolOptions){0});
  guint64 last = g_array_index(addresses, guint64, addresses->len - 1);

  /* An id that no kernel has keeps this machine's own names out. */
  sts_symbols_set_build_id(symbols, STS_KERNEL_PATH, "00");
  sts_symbols_set_kallsyms(symbols, text, strlen(text));
  if (strstr(text, "_text"))
    sts_symbols_set_kernel_anchor(symbols, "_text", g_array_index(addresses, guint64, 0), 0);
  sts_symbols_map(symbols, STS_KERNEL_PID, &(StsMapping){last, 1 << 12, .path = "[ext4]"});
  for (guint i = 0; i < addresses->len; i++)
    sts_symbols_name(symbols, STS_KERNEL_PID, g_array_index(addresses, guint64, i), i % 2, frames);
  sts_symbols_finish(symbols);
  for (StsStringId id = 0; id < sts_strings_count(capture->strings); id++)
    g_assert_true(g_utf8_validate(sts_capture_string(capture, id), -1, NULL));
}

void sts_fuzz_perf_map(const StsFuzzTarget *self, GBytes *input) {
  g_autofree char *text = sts_fuzz_copy_text(input);
  g_autoptr(GArray) addresses = list_addresses(text);
  g_autoptr(StsNameTable) names = sts_name_table_new();

  sts_name_table_add_jit_map(names, text);
  for (guint i = 0; i < addresses->len; i++) {
    const char *name = sts_name_table_find(names, g_array_index(addresses, guint64, i));
    if (!name)
      continue;
    g_assert_true(*name && !strchr(name, '\n'));
    g_free(sts_demangle(name));
  }
}

void sts_fuzz_breakpad(const StsFuzzTarget *self, GBytes *input) {
  g_autofree char *text = sts_fuzz_copy_text(input);
  g_autoptr(GArray) addresses = list_addresses(text);
  g_autoptr(StsBreakpad) symbols = sts_breakpad_parse(text);

  for (guint i = 0; i < addresses->len; i++) {
    StsBreakpadPlace place = sts_breakpad_look_up(symbols, g_array_index(addresses, guint64, i));
    g_assert_true(!place.function || (*place.function && !strchr(place.function, '\n')));
    g_assert_true(!place.file == (place.line == 0));
  }
}

/* Takes @rule, which can be NULL. A step never goes down the stack. */
static void step(StsUnwindRule *rule, StsMachine machine) {
  g_autofree guint64 *stack = g_new(guint64, N_STACK_WORDS);
  StsSnapshot snapshot = {machine, .stack = (guint8 *)stack, .stack_size = N_STACK_WORDS * sizeof *stack};

  for (guint i = 0; i < N_STACK_WORDS; i++)
    stack[i] = STACK_TOP + 8 * (i + 2);
  for (guint number = 0; number < STS_N_REGISTERS; number++)
    sts_registers_set(&snapshot.registers, number, STACK_TOP);
  StsUnwinder unwinder = {&snapshot, snapshot.registers};
  if (sts_unwinder_step(&unwinder, rule))
    g_assert_cmpuint(unwinder.registers.values[machine == STS_MACHINE_ARM ? 13 : 7], >=, STACK_TOP);
  g_clear_pointer(&rule, sts_unwind_rule_free);
}

/* The input is the index, in its first half, and the table, of an Arm binary. */
void sts_fuzz_arm_tables(const StsFuzzTarget *self, GBytes *input) {
  typedef struct {
    Elf32_Ehdr file;
    Elf32_Phdr segments[2];
  } Headers;
  guint32 size = g_bytes_get_size(input), end = sizeof(Headers) + size;
  Headers headers = {
      {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
       .e_machine = EM_ARM,
       .e_phoff = sizeof(Elf32_Ehdr),
       .e_phnum = 2},
      {{PT_LOAD, .p_filesz = end}, {PT_ARM_EXIDX, .p_vaddr = sizeof(Headers), .p_filesz = size / 2}},
  };
  g_autofree char *file = g_malloc(end);

  if (size == 0)
    return;
  memcpy(mempcpy(file, &headers, sizeof headers), g_bytes_get_data(input, NULL), size);
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory(file, end);
  g_assert_nonnull(elf);
  for (guint32 address = 1; address != 0; address <<= 1)
    step(sts_arm_tables_read_rule(elf, address), STS_MACHINE_ARM);
  elf_end(elf);
}

void sts_fuzz_elf(const StsFuzzTarget *self, GBytes *input) {
  StsElfFile *file = sts_elf_file_open(sts_fuzz_store(input));
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(StsSourcePlace));

  if (!file)
    return;
  StsRuntimeMatch match;
  sts_runtime_table_recognise(file, &match);
  g_free(match.problem);
  StsImage *image = sts_image_new(&(StsFileSearch){(const char *const[]){NULL}}, file, "/no/such/binary");
  guint64 start = sts_name_table_is_empty(image->names) ? 0 : sts_name_table_get_start(image->names), found;

  sts_elf_file_find_symbol(file, "_text");
  for (guint64 i = 0; i < N_PROBES; i++) {
    guint64 address = start + i * i * 2;
    const char *name = sts_name_table_find(image->names, address);
    if (name)
      g_free(sts_demangle(name));
    sts_name_table_find(sts_image_get_variables(image), address);
    if (image->lines)
      sts_source_lines_find(image->lines, address, places);
    sts_image_find_address(image, address, 0, &found);
    step(sts_image_read_unwind_rule(image, address), STS_MACHINE_X86_64);
  }
  sts_image_free(image);
}

void sts_fuzz_go_names(const StsFuzzTarget *self, GBytes *input) {
  g_autoptr(StsNameTable) names = sts_name_table_new();

  sts_go_names_read(g_bytes_get_data(input, NULL), g_bytes_get_size(input), 0, names);
  if (!sts_name_table_is_empty(names))
    g_assert_nonnull(sts_name_table_find(names, sts_name_table_get_start(names)));
}
