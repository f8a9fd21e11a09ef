#include "sts-go.h"

#include <glib/gi18n.h>

#include "sts-go-records.h"

/* Such as "1.22", or NULL. Since 1.18 the section's header is followed by a length and "go1.22.3". */
static char *read_version(const StsElfFile *binary) {
  enum { TEXT_AT = 32 + 1, SHOWN = 16 };
  const Elf_Data *data = elf_rawdata(sts_elf_file_find_section(binary, ".go.buildinfo"), NULL);

  if (!data || !data->d_buf || data->d_size < TEXT_AT + SHOWN)
    return NULL;
  const char *bytes = data->d_buf;
  g_autofree char *text = g_strndup(bytes + TEXT_AT, MIN((guint8)bytes[TEXT_AT - 1], SHOWN));
  if (!g_str_has_prefix(text, "go1."))
    return NULL;
  return g_strndup(text + strlen("go"), strlen("1.") + strspn(text + strlen("go1."), "0123456789"));
}

/* Where C code shares the threads, only the linker knew the place. It stands in each instruction that loads
 * the goroutine into r14: "mov %fs:N, %r14", or "mov $N, %r14" and "mov %fs:(%r14), %r14". 0 if there is
 * none. */
static gint32 find_tls_offset(const StsElfFile *binary, guint64 text) {
  static const guint8 direct[] = {0x64, 0x4c, 0x8b, 0x34, 0x25}, constant[] = {0x49, 0xc7, 0xc6},
                      indirect[] = {0x64, 0x4d, 0x8b, 0x36};
  gsize size;
  const guint8 *code = sts_elf_file_get_bytes(binary, text, &size);
  gint32 offset = 0;

  for (gsize at = sizeof direct; offset == 0 && at + sizeof offset + sizeof indirect <= size; at++)
    if (code[at - 1] == direct[sizeof direct - 1]
            ? memcmp(code + at - sizeof direct, direct, sizeof direct) == 0
            : code[at - 1] == constant[sizeof constant - 1] &&
                  memcmp(code + at - sizeof constant, constant, sizeof constant) == 0 &&
                  memcmp(code + at + sizeof offset, indirect, sizeof indirect) == 0)
      memcpy(&offset, code + at, sizeof offset);
  return GINT32_FROM_LE(offset);
}

static gboolean recognise(const StsElfFile *binary, StsRuntimeMatch *match) {
  static const char *const fields[] = {[STS_GO_THREAD_ID] = "thread.id",
                                       [STS_GO_THREAD_GOROUTINE] = "thread.goroutine",
                                       [STS_GO_SAVED_LINK] = "goroutine.link",
                                       NULL};
  StsGoModule module;

  if (!sts_elf_file_find_go_module(binary, &module))
    return FALSE;
  g_autofree char *version = read_version(binary);
  gint32 tls = module.machine == EM_X86_64 ? find_tls_offset(binary, module.text) : 0;
  if (version && (tls != 0 || module.machine == EM_AARCH64) &&
      sts_runtime_read_layout("Go", version, fields, match->plan.layout)) {
    match->plan.runtime = STS_RUNTIME_GO;
    match->plan.layout[STS_GO_TLS] = tls;
  } else {
    match->problem =
        g_strdup(_("A build of Go ran that is not known, so its stacks end where they go over to C or "
                   "to its runtime. They are followed in programs of Go 1.18 to 1.26, with 64 bits."));
  }
  return TRUE;
}

static void weave(StsWeaving *self) {
  enum { X86_64_SP = 7, ARM64_LINK = 30, ARM64_SP = 31 };
  gsize size;
  const guint8 *bytes = sts_runtime_record_get_bytes(self->record, &size);
  StsGoroutine goroutine;

  if (size < sizeof goroutine)
    return;
  memcpy(&goroutine, bytes, sizeof goroutine);
  StsSnapshot snapshot = {self->machine, {goroutine.pc}, bytes + sizeof goroutine, size - sizeof goroutine};
  sts_registers_set(&snapshot.registers, self->machine == STS_MACHINE_ARM64 ? ARM64_SP : X86_64_SP,
                    goroutine.sp);
  if (self->machine == STS_MACHINE_ARM64)
    sts_registers_set(&snapshot.registers, ARM64_LINK, goroutine.link);
  self->is_whole = self->unwind(self->data, &snapshot);
}

gboolean sts_go_is_standard(const char *function) {
  static GStrv packages;

  if (g_once_init_enter(&packages))
    g_once_init_leave(&packages, sts_runtime_read_list("Go", "standard_packages"));
  /* A path from elsewhere can start with a host such as "go.example/". Its last part has its dots escaped. */
  gsize path_length = strcspn(function, "/(["),
        length = function[path_length] == '/' ? path_length : strcspn(function, ".");
  g_autofree char *first = g_strndup(function, length);
  return g_strv_contains((const char *const *)packages, first);
}

const StsRuntime sts_go_runtime = {.kind = STS_RUNTIME_GO, .recognise = recognise, .weave = weave};
