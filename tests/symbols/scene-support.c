#include "scene-support.h"

#include <gmodule.h>
#include <link.h>
#include <ucontext.h>

#include "sts-elf-file.h"

enum { SNAPSHOT_SIZE = 4096, ROOM = 1024 };

static int find_mapping(struct dl_phdr_info *object, size_t size, void *data) {
  StsMapping *mapping = data;
  guint64 page = getpagesize();

  for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
       segment++) {
    guint64 start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
    if (segment->p_type == PT_LOAD && mapping->start >= start && mapping->start < end) {
      *mapping = (StsMapping){start & -page, ((end + page - 1) & -page) - (start & -page),
                              segment->p_offset & -page};
      return 1;
    }
  }
  return 0;
}

static StsMapping mapping_of(guint64 address, const char *path) {
  StsMapping mapping = {address};

  g_assert_true(dl_iterate_phdr(find_mapping, &mapping));
  mapping.path = path;
  return mapping;
}

__attribute__((no_sanitize("address"))) static void take_snapshot(void *return_address, void *data) {
  Scene *scene = data;

  scene->return_address = GPOINTER_TO_SIZE(return_address);
#ifdef __x86_64__
  static const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                              REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  static guint8 stack[SNAPSHOT_SIZE];
  static ucontext_t context;

  getcontext(&context);
  const volatile guint8 *top = GSIZE_TO_POINTER(context.uc_mcontext.gregs[REG_RSP]);
  for (gsize i = 0; i < sizeof stack; i++)
    stack[i] = top[i];
  scene->snapshot =
      (StsSnapshot){STS_MACHINE_X86_64, {context.uc_mcontext.gregs[REG_RIP]}, stack, sizeof stack};
  for (guint i = 0; i < G_N_ELEMENTS(order); i++)
    sts_registers_set(&scene->snapshot.registers, i, context.uc_mcontext.gregs[order[i]]);
  scene->has_snapshot = TRUE;
#endif
}

const Scene *scene_get(void) {
  static Scene scene;
  void (*play)(void (*)(void *, void *), void *, int);

  if (scene.return_address)
    return &scene;
  g_assert_true(g_module_symbol(g_module_open(SCENE_DIR "/scene.so", 0), "scene_play", (gpointer *)&play));
  play(take_snapshot, &scene, ROOM);

  g_autoptr(StsElfFile) library = sts_elf_file_open(SCENE_DIR "/scene.so"),
                        own = sts_elf_file_open("/proc/self/exe");
  scene.mapping = mapping_of(scene.return_address, "/no/such/place/scene.so");
  scene.mapping.build_id = g_strdup(library->build_id);
  scene.own_mapping = mapping_of((guintptr)take_snapshot, "/proc/self/exe");
  scene.own_mapping.inode = own->status.st_ino;
  return &scene;
}

const char *home_path(const char *name) {
  char *path = g_build_filename(g_get_home_dir(), name, NULL);
  g_autofree char *dir = g_path_get_dirname(path);

  g_assert_cmpint(g_mkdir_with_parents(dir, 0700), ==, 0);
  g_test_queue_free(path);
  return path;
}

const char *scene_install(const char *file, const char *name) {
  g_autofree char *source = g_build_filename(SCENE_DIR, file, NULL), *bytes = NULL;
  gsize length;

  g_assert_true(g_file_get_contents(source, &bytes, &length, NULL));
  home_path(name);
  return sts_test_write(name, bytes, (gssize)length);
}

Lookup *lookup_new(const char *dir, gint64 recorded_at) {
  Lookup *self = g_new0(Lookup, 1);

  self->dirs[0] = dir ? home_path(dir) : NULL;
  self->capture = sts_capture_new();
  self->symbols = sts_symbols_new(self->capture, &(StsSymbolOptions){self->dirs, recorded_at});
  self->frames = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
  return self;
}

void lookup_free(Lookup *self) {
  sts_symbols_free(self->symbols);
  g_object_unref(self->capture);
  g_array_unref(self->frames);
  g_free(self);
}

const char *lookup_describe_frames(Lookup *self) {
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < self->frames->len; i++) {
    StsFrame frame =
        g_array_index(self->capture->stacks.frames, StsFrame, g_array_index(self->frames, StsFrameId, i));
    g_string_append_printf(text, "%s%s", i > 0 ? " " : "", sts_capture_string(self->capture, frame.function));
  }
  g_test_queue_free(text->str);
  return g_string_free(text, FALSE);
}

const char *lookup_name(Lookup *self, gint32 pid, guint64 address, gboolean is_return_address) {
  sts_symbols_name(self->symbols, pid, address, is_return_address, g_array_set_size(self->frames, 0));
  return lookup_describe_frames(self);
}

const StsModule *lookup_get_module(Lookup *self) {
  GArray *modules = self->capture->stacks.modules;

  sts_symbols_finish(self->symbols);
  g_assert_cmpuint(modules->len, ==, 1);
  return &g_array_index(modules, StsModule, 0);
}
