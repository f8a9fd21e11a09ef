#include "sts-cpython.h"

#include <glib/gi18n.h>

#include "sts-cpython-lines.h"
#include "sts-cpython-records.h"

#define FIELD_NAME(field, name) name,

G_STATIC_ASSERT(STS_PYTHON_FIRST_SIGNALLER + STS_PYTHON_MAX_SIGNALLERS <= STS_RUNTIME_MAX_FIELDS);

/* 0 if the file has none there. */
static guint64 read_word(const StsElfFile *binary, guint64 address) {
  gsize size;
  const guint8 *bytes = sts_elf_file_get_bytes(binary, address, &size);
  guint64 word = 0;

  if (size >= sizeof word)
    memcpy(&word, bytes, sizeof word);
  return GUINT64_FROM_LE(word);
}

/* Since 3.13, the runtime's state starts with a cookie, the version, and whether it does without the GIL. A
 * build that lists all objects makes each of them larger. */
static gboolean is_usual_build(const StsElfFile *binary, guint64 runtime, guint minor) {
  enum { FREE_THREADED_AT = 16, FIRST_TO_TELL = 13 };

  return gelf_getclass(binary->elf) == ELFCLASS64 &&
         !sts_elf_file_find_export(binary, "_Py_ForgetReference") &&
         (minor < FIRST_TO_TELL || read_word(binary, runtime + FREE_THREADED_AT) == 0);
}

static void hash_names(const char *list, gint32 *hashes, guint room) {
  g_auto(GStrv) names = sts_runtime_read_list("CPython", list);

  g_assert(g_strv_length(names) <= room);
  for (guint i = 0; names[i]; i++) {
    __u64 words[STS_PYTHON_HASHED_WORDS] = {0};
    memcpy(words, names[i], MIN(strlen(names[i]), sizeof words));
    hashes[i] = sts_python_hash_name(words);
  }
}

static gboolean recognise(const StsElfFile *binary, StsRuntimeMatch *match) {
  enum { FIRST_CANDIDATE = 0xc0 }; /* until then, a version's structs change */
  static const char *const fields[] = {STS_PYTHON_FIELDS(FIELD_NAME) NULL};
  StsRuntimePlan *plan = &match->plan;

  if (!sts_elf_file_find_export(binary, "PyEval_EvalCode"))
    return FALSE;
  guint64 runtime = sts_elf_file_find_export(binary, "_PyRuntime"),
          number = sts_elf_file_find_export(binary, "Py_Version");
  guint32 version = number ? read_word(binary, number) : 0;
  guint minor = version >> 16 & 0xff;
  g_autofree char *name = g_strdup_printf("%u.%u", version >> 24, minor);

  if (version == 0) {
    match->problem =
        g_strdup(_("A Python before 3.11 ran, so its stacks show the interpreter’s functions and not "
                   "the program’s. Those are read from CPython 3.11 to 3.13."));
  } else if (!runtime || (version & 0xff) < FIRST_CANDIDATE || !is_usual_build(binary, runtime, minor) ||
             !sts_runtime_read_layout("CPython", name, fields, plan->layout)) {
    match->problem = g_strdup_printf(
        _("A build of Python %s ran that is not known, so its stacks show the interpreter’s functions and not the "
          "program’s. Those are read from releases of CPython 3.11 to 3.13, with the GIL and 64 bits."),
        name);
  } else {
    plan->runtime = STS_RUNTIME_CPYTHON;
    plan->version = version;
    plan->addresses[0] = runtime;
    hash_names("thread_start", &plan->layout[STS_PYTHON_THREAD_START], 1);
    hash_names("signallers", &plan->layout[STS_PYTHON_FIRST_SIGNALLER], STS_PYTHON_MAX_SIGNALLERS);
  }
  return TRUE;
}

typedef struct {
  gint32 detail;
  const guint8 *bytes;
  gsize size;
} Fact;

/* FALSE if the journal lacks it, or has that of another code object at the same address. */
static gboolean find_fact(const StsWeaving *self, const StsPythonFrame *frame, guint8 topic, guint16 part,
                          Fact *fact) {
  const StsRuntimeRecord *record =
      sts_runtime_facts_find(self->facts, self->record->head.pid, topic, frame->code, part);

  if (!record || record->check != frame->check)
    return FALSE;
  fact->bytes = sts_runtime_record_get_bytes(record, &fact->size);
  if (fact->size < sizeof fact->detail)
    return FALSE;
  memcpy(&fact->detail, fact->bytes, sizeof fact->detail);
  fact->bytes += sizeof fact->detail;
  fact->size -= sizeof fact->detail;
  return TRUE;
}

static char *find_text(const StsWeaving *self, const StsPythonFrame *frame, guint8 topic) {
  Fact fact;

  return find_fact(self, frame, topic, 0, &fact) && fact.size > 0
             ? sts_runtime_decode_text(fact.bytes, fact.size, fact.detail)
             : NULL;
}

static guint32 find_line(const StsWeaving *self, const StsPythonFrame *frame) {
  g_autoptr(GByteArray) table = g_byte_array_new();
  Fact fact = {0};

  for (guint part = 0;
       part < STS_PYTHON_MAX_LINES_PARTS && find_fact(self, frame, STS_PYTHON_TOPIC_LINES, part, &fact);
       part++)
    g_byte_array_append(table, fact.bytes, fact.size);
  return sts_cpython_find_line(table->data, table->len, fact.detail, frame->offset);
}

/* An installed program's command only calls its package. */
static gboolean is_launcher(const char *function, const char *file) {
  g_autofree char *folder = g_path_get_dirname(file);

  return g_str_equal(function, "<module>") &&
         (g_str_has_suffix(folder, "/bin") || g_str_has_suffix(folder, "/sbin")) &&
         !g_str_has_suffix(file, ".py");
}

/* A script is its own module, and the rules for modules tell the libraries among them. */
static StsFrameId find_frame(StsWeaving *self, const StsPythonFrame *frame) {
  guint64 key = sts_hash_mix(sts_hash_mix(frame->code) ^ sts_id_pair(frame->check, frame->offset));
  StsFrameId id = sts_id_map_get(self->known, key);

  if (id != STS_NO_ID)
    return id;
  g_autofree char *function = find_text(self, frame, STS_PYTHON_TOPIC_NAME);
  g_autofree char *file = find_text(self, frame, STS_PYTHON_TOPIC_FILE);
  if (!function) {
    StsStringId unknown = sts_strings_add(self->capture->strings, STS_UNKNOWN_FUNCTION);
    return sts_stacks_add_frame(&self->capture->stacks,
                                &(StsFrame){.function = unknown, .module = unknown, .unnamed = TRUE});
  }
  const char *script = file ? file : "<unknown>";
  id = sts_runtime_add_frame(self->capture, script, function, script, find_line(self, frame),
                             is_launcher(function, script));
  sts_id_map_set(self->known, key, id);
  return id;
}

/* The place among the frames of the native one that has @address on the stack, from number @native on; else
 * @end. */
static guint find_host(const StsWeaving *self, guint64 address, guint *native, guint end) {
  const StsNativeFrame *natives = (const StsNativeFrame *)self->natives->data;

  for (; *native + 1 < self->natives->len; ++*native)
    if (address < natives[*native + 1].sp)
      return natives[*native].first;
  return end;
}

/* One call of the interpreter runs several functions, which are shown as called by it. */
static void weave(StsWeaving *self) {
  gsize size;
  const StsPythonFrame *frames = (const StsPythonFrame *)sts_runtime_record_get_bytes(self->record, &size);
  g_autoptr(GArray) called = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
  guint native = 0, end = self->frames->len;

  for (gsize i = 0; i < size / sizeof *frames; i++) {
    if (frames[i].offset != STS_PYTHON_ENTRY) {
      g_array_append_vals(called, &(StsFrameId){find_frame(self, &frames[i])}, 1);
      continue;
    }
    guint n_woven = self->frames->len - end;
    g_array_insert_vals(self->frames, find_host(self, frames[i].code, &native, end) + n_woven, called->data,
                        called->len);
    g_array_set_size(called, 0);
  }
  /* Where the walk was cut, the native frames further out would hide the gap. */
  if (self->record->part != 0 && size >= sizeof *frames) {
    if (native + 1 < self->natives->len)
      g_array_set_size(self->frames, g_array_index(self->natives, StsNativeFrame, native + 1).first +
                                         self->frames->len - end);
    self->is_whole = FALSE;
  }
  g_array_append_vals(self->frames, called->data, called->len);
}

const StsRuntime sts_cpython_runtime = {.kind = STS_RUNTIME_CPYTHON, .recognise = recognise, .weave = weave};
