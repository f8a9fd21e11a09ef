/* From addresses and snapshots to frames. */
#include "scene-support.h"
#include "sts-arm-tables.h"
#include "sts-name-table.h"

#define KERNEL_START G_GUINT64_CONSTANT(0xffffffffb4000000)

static Lookup *open_scene(void) {
  Lookup *lookup = lookup_new("scene", 0);

  scene_install("scene.so", "scene/scene.so");
  sts_symbols_map(lookup->symbols, SCENE_PID, &scene_get()->mapping);
  sts_symbols_map(lookup->symbols, SCENE_PID, &scene_get()->own_mapping);
  return lookup;
}

static void test_lines(void) {
  static const guint32 lines[] = {23, 27};
  g_autoptr(Lookup) lookup = open_scene();

  g_assert_cmpstr(lookup_name(lookup, SCENE_PID, scene_get()->return_address, TRUE), ==,
                  "draw_sprite draw_level");
  for (guint i = 0; i < G_N_ELEMENTS(lines); i++) {
    StsFrame frame =
        g_array_index(lookup->capture->stacks.frames, StsFrame, g_array_index(lookup->frames, StsFrameId, i));
    g_assert_cmpstr(sts_capture_string(lookup->capture, frame.file), ==,
                    sts_test_path("tests/symbols/scene.c"));
    g_assert_cmpuint(frame.line, ==, lines[i]);
  }
}

static void test_unwind(void) {
  g_autoptr(Lookup) lookup = open_scene();
  StsSnapshot snapshot = scene_get()->snapshot;

  if (!scene_get()->has_snapshot) {
    g_test_skip("The test cannot take a snapshot on this processor");
    return;
  }
  sts_symbols_unwind(lookup->symbols, SCENE_PID, &snapshot, lookup->frames);
  const char *whole = lookup_describe_frames(lookup);
  g_assert_true(
      g_pattern_match_simple("take_snapshot report* draw_sprite draw_level scene_play scene_get *", whole));

  /* However little of the stack there is, no frame is made up, and the lack is told. */
  for (snapshot.stack_size = 0; snapshot.stack_size < 1024; snapshot.stack_size += 4) {
    g_assert_false(
        sts_symbols_unwind(lookup->symbols, SCENE_PID, &snapshot, g_array_set_size(lookup->frames, 0)));
    g_assert_true(g_str_has_prefix(whole, lookup_describe_frames(lookup)));
  }
}

static void test_scrambled_stacks(void) {
  g_autoptr(Lookup) lookup = open_scene();
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  const StsMapping *code = &scene_get()->mapping;
  enum { N_WORDS = 64, TOP = 0x7000 };

  for (int round = 0; round < 3000; round++) {
    g_autofree guint64 *stack = g_new(guint64, N_WORDS);
    StsSnapshot snapshot = {
        round % 4, {code->start + g_rand_int_range(random, 0, 0x200)}, (guint8 *)stack, 8 * N_WORDS};

    for (int i = 0; i < N_WORDS; i++)
      stack[i] = (g_rand_boolean(random) ? code->start : TOP) + g_rand_int_range(random, 0, 0x200);
    for (int i = 0; i < STS_N_REGISTERS; i++)
      sts_registers_set(&snapshot.registers, i, TOP + 8 * g_rand_int_range(random, 0, 4));
    sts_symbols_unwind(lookup->symbols, SCENE_PID, &snapshot, g_array_set_size(lookup->frames, 0));
    g_assert_cmpuint(lookup->frames->len, <=, 4 * N_WORDS);
  }
}

static void test_generated_code(void) {
  static const guint64 stack[] = {0, GUINT64_TO_LE(0x7020), GUINT64_TO_LE(0x5120), 0,
                                  0, GUINT64_TO_LE(0x5210)};
  g_autoptr(Lookup) lookup = lookup_new("jit", 0);
  StsSnapshot snapshot = {STS_MACHINE_ARM64, {0x5004}, (const guint8 *)stack, sizeof stack};

  home_path("jit/tmp/");
  sts_test_write(
      "jit/tmp/perf-100.map",
      "5000 40 stale\n0x5000 0x40 JS:*tick app.js:3\r\n\nnonsense\n5100 20 py::<module>\n5200 20 entry", -1);
  sts_symbols_map(lookup->symbols, SCENE_PID, &(StsMapping){0x5000, 0x1000, 0, "//anon"});
  g_assert_cmpstr(lookup_name(lookup, SCENE_PID, 0x5040, FALSE), ==, "perf-100.map+0x5040");

  /* It has no unwind tables, so frame pointers are followed. */
  sts_registers_set(&snapshot.registers, 31, 0x7000);
  sts_registers_set(&snapshot.registers, 29, 0x7008);
  g_assert_true(
      sts_symbols_unwind(lookup->symbols, SCENE_PID, &snapshot, g_array_set_size(lookup->frames, 0)));
  g_assert_cmpstr(lookup_describe_frames(lookup), ==, "JS:*tick app.js:3 py::<module> entry");
}

/* Two functions and their index: one pushed r4 and lr; the other also made room, and keeps its frame in r7.
 */
static void test_arm_tables(void) {
  struct {
    Elf32_Ehdr file;
    Elf32_Phdr segments[2];
    guint32 index[6], long_entry[2];
  } image = {
      {{ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
       ET_DYN,
       EM_ARM,
       EV_CURRENT,
       .e_phoff = sizeof(Elf32_Ehdr),
       .e_phentsize = sizeof(Elf32_Phdr),
       .e_phnum = 2},
      {{PT_LOAD, .p_filesz = sizeof image}, {PT_ARM_EXIDX, 116, 116, .p_filesz = sizeof image.index}},
      {0x1000 - 116, 0x80a8b0b0, 0x2000 - 124, 140 - 128, 0x3000 - 132, 1},
      {0x81019701, 0xd08408b0},
  };
  static const guint32 stack[] = {44, 0x2005, 0, 0, 0, 0, 0, 77, 0x3009};
  StsSnapshot snapshot = {STS_MACHINE_ARM, {0x1010}, (const guint8 *)stack, sizeof stack};

  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)&image, sizeof image);
  sts_registers_set(&snapshot.registers, 13, 0x7000);
  sts_registers_set(&snapshot.registers, 7, 0x700c);
  StsUnwinder unwinder = {&snapshot, snapshot.registers};
  for (int i = 0; i < 2; i++) {
    StsUnwindRule *rule = sts_arm_tables_read_rule(elf, unwinder.registers.pc);
    g_assert_true(sts_unwinder_step(&unwinder, rule));
    sts_unwind_rule_free(rule);
  }
  g_assert_cmphex(unwinder.registers.pc, ==, 0x3008);
  g_assert_cmphex(unwinder.registers.values[13], ==, 0x7000 + sizeof stack);
  g_assert_cmpuint(unwinder.registers.values[4], ==, 44);
  g_assert_cmpuint(unwinder.registers.values[7], ==, 77);
  g_assert_null(sts_arm_tables_read_rule(elf, 0x3008));
  g_assert_null(sts_arm_tables_read_rule(elf, 0xfff));
  elf_end(elf);
}

static void test_address_spaces(void) {
  g_autoptr(Lookup) lookup = lookup_new(NULL, 0);

  sts_symbols_map(lookup->symbols, 1, &(StsMapping){0x1000, 0x3000, 0x10000, "/none/wide"});
  sts_symbols_fork(lookup->symbols, 1, 2);
  sts_symbols_fork(lookup->symbols, 1, 3);
  sts_symbols_map(lookup->symbols, 2, &(StsMapping){0x2000, 0x1000, 0, "/none/inner"});
  sts_symbols_exec(lookup->symbols, 1);

  g_assert_cmpstr(lookup_name(lookup, 1, 0x2000, FALSE), ==, STS_UNKNOWN_FUNCTION);
  g_assert_cmpstr(lookup_name(lookup, 2, 0x1fff, FALSE), ==, "wide+0x10fff");
  g_assert_cmpstr(lookup_name(lookup, 2, 0x2000, FALSE), ==, "inner+0x0");
  g_assert_cmpstr(lookup_name(lookup, 2, 0x3000, FALSE), ==, "wide+0x12000");
  g_assert_cmpstr(lookup_name(lookup, 2, 0x4000, FALSE), ==, STS_UNKNOWN_FUNCTION);
  g_assert_cmpstr(lookup_name(lookup, 3, 0x2000, FALSE), ==, "wide+0x11000");
}

static Lookup *open_kernel(guint64 size) {
  Lookup *lookup = lookup_new("boot", 0);

  home_path("boot/");
  sts_test_write("boot/kallsyms",
                 "ffffffffba000000 T _text\n"
                 "ffffffffba000100 T schedule\n"
                 "ffffffffba000200 t do_nanosleep\n"
                 "ffffffffba000300 T _etext\n"
                 "ffffffffc0538010 t hda_stop\t[snd_hda]\n"
                 "ffffffffc0537040 t hda_start\t[snd_hda]\r\n",
                 -1);
  sts_symbols_set_kernel_anchor(lookup->symbols, "_text", KERNEL_START, size);
  return lookup;
}

static void test_kernel_of_another_boot(void) {
  g_autoptr(Lookup) lookup = open_kernel(0x300);

  sts_symbols_map(lookup->symbols, STS_KERNEL_PID,
                  &(StsMapping){0xffffffffc0100000, 0x2000, 0, "/lib/modules/6.1/snd-hda.ko.xz"});
  sts_symbols_map(lookup->symbols, STS_KERNEL_PID, &(StsMapping){0xffffffffc0200000, 0x1000, 0, "[absent]"});
  sts_symbols_add_kernel_function(lookup->symbols, "[bpf]", 0xffffffffc0300000, 0x80, "bpf_prog_filter");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, KERNEL_START + 0x200, FALSE), ==, "do_nanosleep");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, KERNEL_START + 0x200, TRUE), ==, "schedule");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, KERNEL_START + 0x400, FALSE), ==,
                  "[kernel.kallsyms]+0x400");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0xffffffffc0100050, FALSE), ==, "hda_start");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0xffffffffc0101010, FALSE), ==, "hda_stop");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0xffffffffc0200010, FALSE), ==, "[absent]+0x10");
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, 0xffffffffc0300010, FALSE), ==, "bpf_prog_filter");
}

static void test_another_kernel(void) {
  g_autoptr(Lookup) lookup = open_kernel(0x340);

  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, KERNEL_START + 0x200, FALSE), ==,
                  "[kernel.kallsyms]+0x200");
  const StsModule *module = lookup_get_module(lookup);
  g_assert_false(module->resolved);
  g_assert_nonnull(strstr(sts_capture_string(lookup->capture, module->problem), "another kernel's"));
}

/* Any ELF file with a symbol to anchor it can stand in for vmlinux. */
static void test_vmlinux(void) {
  const Scene *scene = scene_get();
  g_autoptr(Lookup) lookup = lookup_new("kernel", 0);

  scene_install("scene.so", "kernel/vmlinux");
  sts_symbols_set_build_id(lookup->symbols, STS_KERNEL_PATH, scene->mapping.build_id);
  sts_symbols_set_kernel_anchor(lookup->symbols, "scene_play", KERNEL_START, 0);
  g_assert_cmpstr(lookup_name(lookup, STS_KERNEL_PID, KERNEL_START + 1, FALSE), ==, "scene_play");
}

static void test_demangle(void) {
  static const char *const pairs[][2] = {
      {"_ZN4game5World4stepERSt6vectorIiSaIiEE", "game::World::step"},
      {"_ZN4game5World3runEv.cold", "game::World::run"},
      {"_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE@@GLIBCXX_3.4.30",
       "std::condition_variable::wait"},
      {"_ZN3std6thread5sleep17h0123456789abcdefE", "std::thread::sleep"},
      {"_RNvNtCs1234_4game5world4step", "game::world::step"},
      {"sem_wait@GLIBC_2.2.5", "sem_wait"},
      {"_Zbroken", "_Zbroken"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
    g_autofree char *name = sts_demangle(pairs[i][0]);
    g_assert_cmpstr(name, ==, pairs[i][1]);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/names/lines", test_lines);
  g_test_add_func("/names/unwind", test_unwind);
  g_test_add_func("/names/scrambled-stacks", test_scrambled_stacks);
  g_test_add_func("/names/generated-code", test_generated_code);
  g_test_add_func("/names/arm-tables", test_arm_tables);
  g_test_add_func("/names/address-spaces", test_address_spaces);
  g_test_add_func("/names/kernel/another-boot", test_kernel_of_another_boot);
  g_test_add_func("/names/kernel/another-kernel", test_another_kernel);
  g_test_add_func("/names/kernel/vmlinux", test_vmlinux);
  g_test_add_func("/names/demangle", test_demangle);
  return g_test_run();
}
