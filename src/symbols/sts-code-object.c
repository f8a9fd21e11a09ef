#include "sts-code-object.h"

#include <glib/gi18n.h>

#include "sts-go.h"

struct _StsCodeObject {
  StsCodeContext *context;
  StsCodeKind kind;
  gint32 pid;
  StsMapping mapping; /* owns its strings */

  /* Set by the first frame. */
  gboolean is_open;
  StsImage *image;
  StsNameTable *names;
  gboolean owns_names, by_address;
  guint64 shift; /* from an offset to an address of the names, where no ELF segments tell */
  char *file, *problem;
  guint64 added_size;

  StsIdMap site_numbers; /* by offset */
  GPtrArray *sites;
};

static void free_site(gpointer data) {
  StsSite *site = data;

  g_clear_pointer(&site->rule, sts_unwind_rule_free);
  g_free(site);
}

StsCodeObject *sts_code_object_new(StsCodeContext *context, StsCodeKind kind, gint32 pid,
                                   const StsMapping *mapping) {
  StsCodeObject *self = g_new(StsCodeObject, 1);

  *self = (StsCodeObject){context, kind, pid, *mapping, .sites = g_ptr_array_new_with_free_func(free_site)};
  self->mapping.path = g_strdup(mapping->path);
  self->mapping.build_id = g_strdup(mapping->build_id);
  return self;
}

void sts_code_object_free(StsCodeObject *self) {
  g_ptr_array_unref(self->sites);
  sts_id_map_clear(&self->site_numbers);
  if (self->owns_names)
    sts_name_table_free(self->names);
  g_free((char *)self->mapping.path);
  g_free((char *)self->mapping.build_id);
  g_free(self->file);
  g_free(self->problem);
  g_free(self);
}

static void add_problem(StsCodeObject *self, const char *sentences) {
  g_autofree char *earlier = self->problem;

  self->problem = earlier ? g_strjoin(" ", earlier, sentences, NULL) : g_strdup(sentences);
}

/* Takes @file. */
static StsImage *share_image(StsCodeContext *context, StsElfFile *file, const char *path) {
  g_autofree char *key =
      g_strdup_printf("%ju %ju", (uintmax_t)file->status.st_dev, (uintmax_t)file->status.st_ino);
  StsImage *image = g_hash_table_lookup(context->images, key);

  if (image) {
    sts_elf_file_free(file);
  } else {
    image = sts_image_new(&context->search, file, path);
    g_hash_table_insert(context->images, g_steal_pointer(&key), image);
  }
  return image;
}

static void open_file(StsCodeObject *self) {
  StsElfFile *file = sts_file_search_find_binary(&self->context->search, &self->mapping, &self->problem);

  if (!file)
    return;
  self->image = share_image(self->context, file, self->mapping.path);
  self->names = self->image->names;
  self->file = g_strdup(self->image->debug ? self->image->debug->path : self->image->binary->path);
  if (!self->mapping.build_id)
    self->mapping.build_id = g_strdup(self->image->binary->build_id);
  if (!self->image->names_everything)
    add_problem(self,
                _("It is stripped, so only exported functions have names. Install its debug package, or "
                  "set DEBUGINFOD_URLS."));
  else if (!self->image->lines && !self->image->go)
    add_problem(self, _("It has no debug information, so lines and inlined calls are unknown. Build it with "
                        "-g, or install its debug package."));
}

static gboolean try_jit_map(StsCodeObject *self, const char *dir, const char *subdir) {
  g_autofree char *name = g_strdup_printf("perf-%d.map", self->pid);
  g_autofree char *path = g_build_filename(dir, subdir, name, NULL);
  g_autofree char *text = sts_read_regular_file(path, NULL);

  if (!text)
    return FALSE;
  self->names = sts_name_table_new();
  self->owns_names = TRUE;
  self->file = g_steal_pointer(&path);
  sts_name_table_add_jit_map(self->names, text);
  return TRUE;
}

/* The recorder has followed the map of another user's process already, if that user wrote it. */
static gboolean may_use_own_tmp(const StsCodeObject *self) {
  struct stat status;

  return sts_id_map_get(&self->context->contained, (guint32)self->pid) == STS_NO_ID &&
         (!self->context->search.is_own_recording ||
          (lstat(self->mapping.path, &status) == 0 && (status.st_uid == 0 || status.st_uid == geteuid())));
}

static void open_generated(StsCodeObject *self) {
  for (const char *const *dir = self->context->search.dirs; *dir; dir++)
    if (try_jit_map(self, *dir, "tmp") || try_jit_map(self, *dir, ""))
      return;
  if (!may_use_own_tmp(self) || !try_jit_map(self, "/", "tmp"))
    add_problem(self, _("The program generated this code, and left no list of it. Have it write one, as with "
                        "“node --perf-basic-prof” or “python -X perf”."));
}

static void open_kernel(StsCodeObject *self) {
  StsCodeContext *context = self->context;

  if (!context->kernel) {
    context->recorded_kernel.build_id = g_hash_table_lookup(context->build_ids, STS_KERNEL_PATH);
    context->kernel = sts_kernel_names_find(&context->search, &context->recorded_kernel);
  }
  const StsKernelNames *kernel = context->kernel;
  if (self->kind == STS_CODE_KERNEL) {
    self->image = kernel->image;
    self->names = kernel->image ? kernel->image->names : kernel->names;
    self->shift = kernel->shift;
  } else {
    self->names = sts_kernel_names_get_module(kernel, &self->mapping, &self->shift);
  }
  if (self->names)
    self->file = g_strdup(kernel->file);
  else
    add_problem(self, kernel->problem
                          ? kernel->problem
                          : _("The kernel's symbols lack this module. Copy /proc/kallsyms as root "
                              "while it is loaded, and add the copy's folder."));
}

static void open_binary(StsCodeObject *self) {
  const StsCarriedNames *carried = g_hash_table_lookup(self->context->carried, self->mapping.path);

  self->is_open = TRUE;
  if (!self->mapping.build_id)
    self->mapping.build_id = g_strdup(g_hash_table_lookup(self->context->build_ids, self->mapping.path));
  if (self->kind == STS_CODE_FILE)
    open_file(self);
  else if (self->kind == STS_CODE_GENERATED)
    open_generated(self);
  else
    open_kernel(self);

  if (!carried || (self->names && (!self->image || self->image->names_everything)))
    return;
  /* A stripped binary stays, to unwind with. */
  self->names = carried->names;
  self->by_address = carried->by_address;
  self->shift = 0;
  g_clear_pointer(&self->file, g_free);
  g_clear_pointer(&self->problem, g_free);
}

/* Memory is used again for new code, so each function gets offsets of its own. */
guint64 sts_code_object_add_function(StsCodeObject *self, guint64 size, const char *name) {
  guint64 offset = self->added_size;

  if (!self->is_open) {
    self->names = sts_name_table_new();
    self->is_open = self->owns_names = TRUE;
  }
  if (self->owns_names)
    sts_name_table_add(self->names, offset, size, name, -1, 0);
  self->added_size += MIN(size, G_MAXUINT32);
  return offset;
}

/* The address that @offset has in the image. */
static gboolean find_image_address(const StsCodeObject *self, guint64 offset, guint64 *address) {
  *address = offset + self->shift;
  return self->image && (self->kind == STS_CODE_KERNEL ||
                         sts_image_find_address(self->image, offset, self->mapping.offset, address));
}

static const char *find_symbol(const StsCodeObject *self, guint64 offset, guint64 address) {
  guint64 own_address;

  if (self->image && self->names == self->image->names)
    return find_image_address(self, offset, &own_address) ? sts_name_table_find(self->names, own_address)
                                                          : NULL;
  return self->names ? sts_name_table_find(self->names, self->by_address ? address : offset + self->shift)
                     : NULL;
}

static char *name_by_offset(const StsCodeObject *self, guint64 offset) {
  g_autofree char *name = g_path_get_basename(self->mapping.path);
  guint64 anchor = self->context->recorded_kernel.anchor_address;

  if (self->kind == STS_CODE_KERNEL && offset >= anchor)
    offset -= anchor;
  return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", name, offset);
}

/* Reproducible builds leave directories relative, and such a path stays so. */
static char *join_source_path(const StsSourcePlace *place) {
  if (g_path_is_absolute(place->file) || (place->directory && g_path_is_absolute(place->directory)))
    return g_canonicalize_filename(place->file, g_path_is_absolute(place->file) ? "/" : place->directory);
  return g_strdup(place->file);
}

static gboolean is_in_kernel(const StsCodeObject *self) {
  return self->kind == STS_CODE_KERNEL || self->kind == STS_CODE_KERNEL_MODULE;
}

static StsFrameId add_frame(const StsCodeObject *self, const StsSourcePlace *place, guint64 offset,
                            gboolean is_go) {
  StsCapture *capture = self->context->capture;
  g_autofree char *function = place->function ? sts_demangle(place->function) : name_by_offset(self, offset);
  g_autofree char *file = place->file && place->line > 0 ? join_source_path(place) : NULL;
  StsFrame frame = {
      .function = sts_strings_add(capture->strings, function),
      .module = sts_strings_add(capture->strings, self->mapping.path),
      .file = file ? sts_strings_add(capture->strings, file) : STS_NO_STRING,
      .line = file ? place->line : 0,
      .origin = is_in_kernel(self) ? STS_FRAME_KERNEL : STS_FRAME_PROGRAM,
      .unnamed = !place->function,
  };

  if (is_go && sts_go_is_standard(function))
    frame.origin = STS_FRAME_LIBRARY;
  return sts_stacks_add_frame(&capture->stacks, &frame);
}

/* The kernel names the padding before each function, where the byte before an interrupted start lies. */
static const char *skip_padding_prefix(const StsCodeObject *self, const char *symbol) {
  return is_in_kernel(self) && g_str_has_prefix(symbol, "__pfx_") ? symbol + strlen("__pfx_") : symbol;
}

static StsSite *make_site(const StsCodeObject *self, guint64 offset, guint64 address) {
  g_autoptr(GArray) places = g_array_new(FALSE, TRUE, sizeof(StsSourcePlace));
  const char *symbol = find_symbol(self, offset, address);
  guint64 own_address;

  gboolean is_in_image = find_image_address(self, offset, &own_address);
  if (is_in_image && self->image->go)
    sts_go_table_find_places(self->image->go, own_address, places);
  gboolean is_go = places->len > 0;
  if (is_in_image && !is_go && self->image->lines)
    sts_source_lines_find(self->image->lines, own_address, places);
  g_array_set_size(places, MAX(places->len, 1));
  if (symbol)
    g_array_index(places, StsSourcePlace, places->len - 1).function = skip_padding_prefix(self, symbol);

  StsSite *site = g_malloc0(sizeof *site + places->len * sizeof(StsFrameId));
  for (; site->n_frames < places->len; site->n_frames++)
    site->frames[site->n_frames] =
        add_frame(self, &g_array_index(places, StsSourcePlace, site->n_frames), offset, is_go);
  return site;
}

const StsSite *sts_code_object_get_site(StsCodeObject *self, guint64 offset, guint64 address,
                                        gboolean wants_rule) {
  if (G_UNLIKELY(!self->is_open))
    open_binary(self);
  guint32 number = sts_id_map_number(&self->site_numbers, self->by_address ? address : offset);
  guint64 own_address;

  if (G_UNLIKELY(number == self->sites->len))
    g_ptr_array_add(self->sites, make_site(self, offset, address));
  StsSite *site = self->sites->pdata[number];
  if (G_UNLIKELY(wants_rule && !site->has_read_rule)) {
    site->has_read_rule = TRUE;
    if (find_image_address(self, offset, &own_address))
      site->rule = sts_image_read_unwind_rule(self->image, own_address);
  }
  return site;
}

const char *sts_code_object_find_variable(StsCodeObject *self, guint64 offset, guint64 distance,
                                          guint64 *inside, guint64 *size) {
  guint64 code, start = 0;

  if (self->kind == STS_CODE_FILE && !self->is_open)
    open_binary(self);
  if (self->kind != STS_CODE_FILE || !find_image_address(self, offset, &code))
    return NULL;
  const char *symbol =
      sts_name_table_find_extent(sts_image_get_variables(self->image), code + distance, &start, size);
  *inside = code + distance - start;
  return symbol;
}

const char *sts_code_object_get_missing_path(const StsCodeObject *self) {
  gboolean is_missing = self->kind == STS_CODE_FILE && self->sites->len > 0 && !self->names;

  /* Only its runtime can name the code in an assembly of .NET. */
  return is_missing && !g_str_has_suffix(self->mapping.path, ".dll") && g_path_is_absolute(self->mapping.path)
             ? self->mapping.path
             : NULL;
}

gboolean sts_code_object_describe(const StsCodeObject *self, StsModule *module) {
  StsStrings *strings = self->context->capture->strings;

  if (self->sites->len == 0)
    return FALSE;
  const char *problem =
      self->image && sts_image_has_changed(self->image)
          ? _("It was cut or overwritten while it was read, so its names may be wrong. Open the capture again.")
          : self->problem;
  *module = (StsModule){
      .path = sts_strings_add(strings, self->mapping.path),
      .build_id = sts_strings_add(strings, self->mapping.build_id ? self->mapping.build_id : ""),
      .file = sts_strings_add(strings, self->file ? self->file : ""),
      .problem = sts_strings_add(strings, problem ? problem : ""),
      .resolved = self->names && !sts_name_table_is_empty(self->names),
  };
  return TRUE;
}
