#include "sts-page.h"

#include <glib/gi18n.h>

#include "sts-details.h"
#include "sts-labels.h"

void sts_page_add(StsPage *self, const char *format, ...) {
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *html = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_string_append(self->html, html);
}

void sts_page_add_share(StsPage *self, StsTime part, StsTime whole) {
  sts_page_add(self, "<td class=\"share\"><div style=\"width:%d%%\"></div></td>",
               (int)sts_percent(part, whole));
}

void sts_page_add_stack(StsPage *self, StsStackId stack, gboolean is_open) {
  enum { MAX_FRAMES = 64, MAX_OPEN_FRAMES = 24 };
  const StsStacks *stacks = &self->capture->stacks;
  guint depth = 0;

  if (stack == STS_NO_STACK)
    return;
  for (StsStackId node = stack; node != STS_NO_STACK; node = stacks->parent[node])
    depth++;
  g_autofree char *label = sts_label_stack(self->capture, stack);
  sts_page_add(self, is_open && depth <= MAX_OPEN_FRAMES ? "<details open=\"\">" : "<details>");
  sts_page_add(self, "<summary>%s</summary><ol class=\"stack\">\n", label);
  for (guint i = 0; i < MIN(depth, MAX_FRAMES); i++, stack = stacks->parent[stack]) {
    const StsFrame *frame = sts_stacks_top(stacks, stack);
    g_autofree char *function = sts_label_text(sts_capture_string(self->capture, frame->function));
    g_autofree char *place = sts_frame_label_place(self->capture, frame);
    sts_page_add(self, "<li class=\"%s\"><span>%s</span><span>%s</span></li>\n",
                 frame->origin == STS_FRAME_PROGRAM ? "own" : "dim", function, place);
  }
  if (depth > MAX_FRAMES) {
    g_autofree char *rest = g_strdup_printf(ngettext("%u outer frame", "%u outer frames", depth - MAX_FRAMES),
                                            depth - MAX_FRAMES);
    sts_page_add(self, "<li class=\"dim\">… %s</li>\n", rest);
  }
  sts_page_add(self, "</ol></details>\n");
}
