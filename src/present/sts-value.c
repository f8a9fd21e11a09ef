#include "sts-value.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-wait-labels.h"

char *sts_value_label(const StsCapture *capture, StsValue value) {
  switch (value.type) {
  case STS_VALUE_NULL:
    return g_strdup("");
  case STS_VALUE_BOOLEAN:
    return g_strdup(value.number ? _("Yes") : "");
  case STS_VALUE_ID:
    return g_strdup_printf("%" G_GINT64_FORMAT, value.number);
  case STS_VALUE_COUNT:
    return g_strdup_printf("%'" G_GINT64_FORMAT, value.number);
  case STS_VALUE_TIME:
    return sts_label_time(capture, value.number);
  case STS_VALUE_DURATION:
    return sts_format_duration(value.number);
  case STS_VALUE_BYTES:
    return sts_label_bytes(value.number);
  case STS_VALUE_PERCENT:
    return sts_label_percent(value.percent);
  case STS_VALUE_TEXT:
    return sts_label_text(value.text);
  case STS_VALUE_TERM:
    return g_strdup(sts_term_label(value.term));
  case STS_VALUE_THREAD:
    return sts_label_guess(sts_label_thread(capture, value.number), (value.number & STS_VALUE_INFERRED) != 0);
  case STS_VALUE_PROCESS:
    return sts_label_process(capture, value.number);
  case STS_VALUE_RESOURCE: {
    g_autofree char *name = sts_name_resource(capture, value.number);
    return sts_label_text(name);
  }
  case STS_VALUE_STACK:
    return sts_label_stack(capture, value.number);
  case STS_VALUE_CHAIN:
    return sts_label_links(capture, value.chain);
  }
  g_assert_not_reached();
}

static void append_name(const char *name, gint32 id, GString *text) {
  g_string_append(text, name);
  if (id >= 0)
    g_string_append_printf(text, " (%d)", id);
}

static void append_thread(const StsCapture *capture, StsThreadId id, GString *text) {
  if (sts_is_thread(id))
    append_name(sts_capture_thread(capture, id)->channel.name, sts_capture_thread(capture, id)->tid, text);
  else
    g_string_append(text, id == STS_IDLE ? "idle" : id == STS_INTERRUPT ? "interrupt" : "unknown");
}

static void append_stack(const StsCapture *capture, StsStackId stack, GString *text) {
  for (StsStackId node = stack; node != STS_NO_STACK; node = capture->stacks.parent[node]) {
    if (node != stack)
      g_string_append_c(text, ';');
    g_string_append(text, sts_capture_string(capture, sts_stacks_top(&capture->stacks, node)->function));
  }
}

static void append_chain(const StsCapture *capture, const StsLinks *chain, GString *text) {
  for (const StsLink *link = chain->links; link < chain->links + chain->n_links; link++) {
    g_autofree char *awaited = sts_name_awaited(capture, link);

    g_string_append(text, link > chain->links ? " > " : "");
    append_thread(capture, link->element.owner, text);
    g_string_append_printf(text, "%s%s: %s%s%s%s", link->function != STS_NO_STRING ? " in " : "",
                           sts_capture_string(capture, link->function),
                           link->is_running ? "runs" : sts_wait_kinds[link->wait.kind].name,
                           *awaited ? " " : "", awaited, link->is_inferred ? " (inferred)" : "");
  }
}

void sts_value_append_plain(const StsCapture *capture, StsValue value, GString *text) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  switch (value.type) {
  case STS_VALUE_NULL:
    break;
  case STS_VALUE_BOOLEAN:
    g_string_append(text, value.number ? "true" : "false");
    break;
  case STS_VALUE_PERCENT:
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.6f", value.percent));
    break;
  case STS_VALUE_TEXT:
    g_string_append(text, value.text);
    break;
  case STS_VALUE_TERM:
    g_string_append(text, value.term->name);
    break;
  case STS_VALUE_THREAD:
    g_string_append(text, value.number & STS_VALUE_INFERRED ? "probably " : "");
    append_thread(capture, value.number, text);
    break;
  case STS_VALUE_PROCESS:
    append_name(sts_capture_process(capture, value.number)->name,
                sts_capture_process(capture, value.number)->pid, text);
    break;
  case STS_VALUE_RESOURCE: {
    g_autofree char *name = sts_name_resource(capture, value.number);
    g_string_append(text, name);
    break;
  }
  case STS_VALUE_STACK:
    append_stack(capture, value.number, text);
    break;
  case STS_VALUE_CHAIN:
    append_chain(capture, value.chain, text);
    break;
  case STS_VALUE_ID:
  case STS_VALUE_TIME:
  case STS_VALUE_DURATION:
  case STS_VALUE_BYTES:
  case STS_VALUE_COUNT:
    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value.number);
    g_string_append(text, digits);
  }
}
