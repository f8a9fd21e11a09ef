#include "sts-format-table.h"

#include <glib/gi18n.h>

#include "sts-ftrace-reader.h"
#include "sts-load-error.h"
#include "sts-perf-script-reader.h"
#include "sts-refused-text.h"

/* Such text would be read as one line. */
static gboolean has_bare_cr_lines(const char *head, gsize length) {
  const char *first = memchr(head, '\r', length);

  return first && first + 1 < head + length && !memchr(head, '\n', length - 1) && !memchr(head, '\0', length);
}

static gboolean is_utf16(const char *head, gsize length) {
  return sts_head_starts_with(head, length, "\xff\xfe") || sts_head_starts_with(head, length, "\xfe\xff");
}

static const StsFormat bare_cr_format = {
    has_bare_cr_lines, NULL,
    N_("The lines end in bare carriage returns; mend them with “tr '\\r' '\\n' < FILE”")};
static const StsFormat utf16_format = {
    is_utf16, NULL, N_("This is UTF-16 text; turn it into UTF-8 with “iconv -f UTF-16 -t UTF-8 FILE”")};
static const StsFormat perf_script_format = {sts_perf_script_detect, sts_perf_script_read};
static const StsFormat ftrace_format = {sts_ftrace_detect, sts_ftrace_read};

/* In the order in which they are tried: text can appear inside the formats before it. */
static const StsFormat *const formats[] = {
    &sts_native_format,
    &sts_journal_format,
    &sts_perf_data_format,
    &sts_trace_dat_format,
    &sts_packed_atrace_format,
    &sts_etl_format,
    &sts_cv_trace_format,
    &sts_perfetto_format,
    &utf16_format,
    &sts_trace_json_format,
    &bare_cr_format,
    &sts_systrace_format,
    &perf_script_format,
    &ftrace_format,
    &sts_strace_format,
};

/* GIO leaks a little of its MIME database, and hides that only if it was itself built with ASan. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#endif

static char *describe_content(const char *head, gsize length) {
  __lsan_disable();
  g_autofree char *type = g_content_type_guess(NULL, (const guchar *)head, length, NULL);
  char *description = g_content_type_get_description(type);
  __lsan_enable();
  return description;
}

const StsFormat *sts_format_detect(const char *head, gsize length, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
    if (!formats[i]->detect(head, length))
      continue;
    if (formats[i]->read)
      return formats[i];
    g_set_error_literal(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED, _(formats[i]->refusal));
    return NULL;
  }

  const char *refusal = sts_refused_text_explain(head, length);
  if (refusal) {
    g_set_error_literal(error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED, refusal);
    return NULL;
  }

  g_autofree char *description = describe_content(head, length);
  g_set_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_FOREIGN,
              _("This is not a capture (%s); open a recording made with perf, trace-cmd, ftrace or WPR"),
              description);
  return NULL;
}
