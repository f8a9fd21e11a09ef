#include "sts-etl-modules.h"

#include "sts-breakpad.h"

typedef struct {
  StsModule description;
  const char *name;
  StsBreakpad *symbols; /* or NULL */
} Module;

struct _StsEtlModules {
  StsCapture *capture;
  const char *const *symbol_dirs;
  GArray *modules;
  StsIdMap numbers; /* a path and a build id → its module */
  StsIdMap frames;
};

static void clear_module(gpointer data) {
  g_clear_pointer(&((Module *)data)->symbols, sts_breakpad_free);
}

StsEtlModules *sts_etl_modules_new(StsCapture *capture, const char *const *symbol_dirs) {
  StsEtlModules *self = g_new(StsEtlModules, 1);

  *self = (StsEtlModules){capture, symbol_dirs, g_array_new(FALSE, FALSE, sizeof(Module))};
  g_array_set_clear_func(self->modules, clear_module);
  return self;
}

void sts_etl_modules_free(StsEtlModules *self) {
  g_array_unref(self->modules);
  sts_id_map_clear(&self->numbers);
  sts_id_map_clear(&self->frames);
  g_free(self);
}

static const char *last_part(const char *path) {
  const char *name = path + strlen(path);

  while (name > path && name[-1] != '\\' && name[-1] != '/')
    name--;
  return name;
}

/* As symbol stores spell it. */
static char *spell_debug_id(const StsEtlImage *image) {
  guint64 head = image->pdb_guid.high;

  return g_strdup_printf("%08X%04X%04X%016" G_GINT64_MODIFIER "X%X", (guint32)head, (guint16)(head >> 32),
                         (guint16)(head >> 48), GUINT64_SWAP_LE_BE(image->pdb_guid.low), image->pdb_age);
}

static void find_symbols(StsEtlModules *self, Module *module, const StsBreakpadQuery *query) {
  StsStrings *strings = self->capture->strings;
  g_autofree char *problem = NULL;

  module->symbols = sts_breakpad_find(self->symbol_dirs, query, &problem);
  module->description.resolved = module->symbols != NULL;
  if (module->symbols)
    module->description.file = sts_strings_add(strings, sts_breakpad_get_path(module->symbols));
  else
    module->description.problem = sts_strings_add(strings, problem);
}

guint32 sts_etl_modules_open(StsEtlModules *self, const StsEtlImage *image) {
  StsStrings *strings = self->capture->strings;
  g_autofree char *debug_id = image->pdb_path ? spell_debug_id(image) : NULL;
  g_autofree char *code_id =
      image->link_time ? g_strdup_printf("%08X%x", image->link_time, image->size) : NULL;
  StsStringId build_id = sts_strings_add(strings, debug_id ? debug_id : code_id ? code_id : "");
  guint32 number = sts_id_map_number(&self->numbers, sts_id_pair(image->path, build_id));

  if (number == self->modules->len) {
    Module module = {{image->path, build_id}, last_part(sts_strings_get(strings, image->path))};
    find_symbols(
        self, &module,
        &(StsBreakpadQuery){module.name, code_id, debug_id ? last_part(image->pdb_path) : NULL, debug_id});
    g_array_append_val(self->modules, module);
  }
  return number;
}

static StsFrameId add_frame(StsEtlModules *self, const Module *module, guint64 offset, gboolean in_kernel,
                            gboolean is_return_address) {
  StsStrings *strings = self->capture->strings;
  StsBreakpadPlace place = {0};

  if (module->symbols)
    place = sts_breakpad_look_up(module->symbols, offset - is_return_address);
  g_autofree char *by_offset =
      place.function ? NULL : g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", module->name, offset);
  StsFrame frame = {
      .function = sts_strings_add(strings, place.function ? place.function : by_offset),
      .module = module->description.path,
      .file = place.file ? sts_strings_add(strings, place.file) : STS_NO_STRING,
      .line = place.line,
      .origin = in_kernel ? STS_FRAME_KERNEL : STS_FRAME_PROGRAM,
      .unnamed = !place.function,
  };
  return sts_stacks_add_frame(&self->capture->stacks, &frame);
}

StsFrameId sts_etl_modules_get_frame(StsEtlModules *self, guint32 number, guint64 offset, gboolean in_kernel,
                                     gboolean is_return_address) {
  guint64 key = sts_id_pair(number << 2 | in_kernel << 1 | is_return_address, offset);
  StsFrameId frame = sts_id_map_get(&self->frames, key);

  if (G_UNLIKELY(frame == STS_NO_ID)) {
    frame =
        add_frame(self, &g_array_index(self->modules, Module, number), offset, in_kernel, is_return_address);
    sts_id_map_set(&self->frames, key, frame);
  }
  return frame;
}

void sts_etl_modules_finish(StsEtlModules *self) {
  for (guint i = 0; i < self->modules->len; i++)
    g_array_append_val(self->capture->stacks.modules, g_array_index(self->modules, Module, i).description);
}
