/* Details and stacks as plain text, for tooltips and the clipboard. */
#include <glib/gi18n.h>

#include "sts-details.h"
#include "sts-labels.h"

static void append_line(GString *text, const StsDetail *detail) {
  enum { MAX_CHARACTERS = 160 };
  g_autofree char *start =
      g_utf8_substring(detail->value, 0, MIN(g_utf8_strlen(detail->value, -1), MAX_CHARACTERS));

  g_string_append_printf(text, "\n%s: %s%s", detail->label, start,
                         g_str_equal(start, detail->value) ? "" : "…");
}

char *sts_details_summarize(const StsDetails *self, const StsCapture *capture) {
  const GArray *details = g_array_index(self->cards, StsCard, 0).details;
  GString *text = g_string_new(self->title);

  for (guint i = 0; i < details->len; i++)
    append_line(text, &g_array_index(details, StsDetail, i));
  for (guint i = 1; i < self->cards->len; i++) {
    const StsCard *card = &g_array_index(self->cards, StsCard, i);
    g_autofree char *function = sts_label_text(sts_stack_get_function(capture, card->stack));

    if (!card->expanded)
      continue;
    append_line(text, &card->heading);
    if (*function && !card->stack_is_borrowed)
      g_string_append_printf(text, *card->heading.value ? _(", in %s") : "%s", function);
  }
  return g_string_free(text, FALSE);
}

char *sts_frame_label_place(const StsCapture *capture, const StsFrame *frame) {
  const char *path = sts_capture_string(capture, frame->line > 0 ? frame->file : frame->module);
  g_autofree char *name = sts_label_text(sts_path_get_name(capture, path));

  return frame->line > 0 ? g_strdup_printf("%s:%u", name, frame->line) : g_steal_pointer(&name);
}

char *sts_stack_to_text(const StsCapture *capture, StsStackId stack) {
  GString *text = g_string_new(NULL);

  for (; stack != STS_NO_STACK; stack = capture->stacks.parent[stack]) {
    const StsFrame *frame = sts_stacks_top(&capture->stacks, stack);
    g_autofree char *function = sts_label_text(sts_capture_string(capture, frame->function));
    g_autofree char *place = sts_frame_label_place(capture, frame);
    g_string_append_printf(text, *place ? "%s (%s)\n" : "%s%s\n", function, place);
  }
  return g_string_free(text, FALSE);
}

static void append_card(GString *text, const StsCard *card, const StsCapture *capture) {
  g_autofree char *stack = sts_stack_to_text(capture, card->stack);
  g_auto(GStrv) frames = g_strsplit(g_strchomp(stack), "\n", -1);

  if (card->heading.label)
    g_string_append_printf(text, "%s%s%s\n", card->heading.label, *card->heading.value ? ": " : "",
                           card->heading.value);
  for (guint i = 0; i < card->details->len; i++) {
    const StsDetail *detail = &g_array_index(card->details, StsDetail, i);
    g_autofree char *label = sts_label_text(detail->label);
    g_string_append_printf(text, "  %s: %s\n", label, detail->value);
  }
  for (char **frame = frames; *frame; frame++)
    g_string_append_printf(text, "    %s\n", *frame);
}

char *sts_details_to_text(const StsDetails *self, const StsCapture *capture) {
  GString *text = g_string_append_c(g_string_new(self->title), '\n');

  for (guint i = 0; i < self->cards->len; i++)
    append_card(text, &g_array_index(self->cards, StsCard, i), capture);
  return g_string_free(text, FALSE);
}
