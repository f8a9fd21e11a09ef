#include "sts-chain-view.h"

#include "sts-labels.h"
#include "sts-wait-labels.h"
#include "sts-widgets.h"

enum { INDENT = 12, MAX_INDENTED_DEPTH = 5, BAR_HEIGHT = 4, MAX_LINES = 6 };

/* Takes @attribute. Returns where the marked part ends, or @from if @sentence lacks it from there on. */
static const char *mark(PangoAttrList *attributes, PangoAttribute *attribute, const char *sentence,
                        const char *from, const char *part) {
  const char *start = *part ? strstr(from, part) : NULL;

  if (!start) {
    pango_attribute_destroy(attribute);
    return from;
  }
  attribute->start_index = start - sentence;
  attribute->end_index = attribute->start_index + strlen(part);
  pango_attr_list_insert(attributes, attribute);
  return sentence + attribute->end_index;
}

static void emphasize(PangoAttrList *attributes, const StsCapture *capture, const StsLink *link,
                      const char *sentence) {
  enum { FAINT = G_MAXUINT16 / 100 * 65, MAX_UNBROKEN = 24 };
  const StsThread *thread = sts_capture_thread(capture, link->element.owner);
  g_autofree char *name = sts_label_text(thread->channel.name);
  g_autofree char *id = g_strdup_printf("(%d)", thread->tid);
  g_autofree char *awaited = sts_name_awaited(capture, link);
  g_autofree char *object =
      sts_label_text(link->is_running ? sts_capture_string(capture, link->function) : awaited);
  g_autofree char *whole_name = sts_label_thread(capture, link->element.owner);
  const char *at = strstr(sentence, whole_name);

  at = mark(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD), sentence, at ? at : sentence, name);
  at = mark(attributes, pango_attr_foreground_alpha_new(FAINT), sentence, at, id);
  /* The waiting function's name can hold the lock's. */
  const char *last = g_strrstr(at, object);
  mark(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD), sentence, last ? last : at, object);
  if (g_utf8_strlen(object, -1) <= MAX_UNBROKEN)
    mark(attributes, pango_attr_allow_breaks_new(FALSE), sentence, last ? last : at, object);
}

GtkWidget *sts_chain_label_new(const StsCapture *capture, const StsLink *link, const char *sentence) {
  GtkWidget *label = sts_paragraph_new(sentence, link->element.kind == STS_ELEMENT_NONE ? "dim-label" : NULL);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_copy(gtk_label_get_attributes(GTK_LABEL(label)));

  if (link->element.kind != STS_ELEMENT_NONE)
    emphasize(attributes, capture, link, sentence);
  g_object_set(label, "attributes", attributes, "lines", MAX_LINES, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  return label;
}

GtkBox *sts_chain_step_new(guint depth) {
  GtkBox *step = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));

  if (depth > 0)
    gtk_box_append(step, g_object_new(ADW_TYPE_BIN, "css-classes", (const char *[]){"elbow", NULL}, "valign",
                                      GTK_ALIGN_START, "margin-start",
                                      (int)(MIN(depth, MAX_INDENTED_DEPTH) - 1) * INDENT, "accessible-role",
                                      GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  return step;
}

typedef struct {
  StsCategory category;
  double percent;
} Bar;

static void draw_bar(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data) {
  const Bar *bar = data;

  sts_color_use(sts_widgets_get_palette()->categories[bar->category], cr);
  cairo_rectangle(cr, 0, (int)((height - BAR_HEIGHT) / 2.0), MAX(width * bar->percent / 100, 1), BAR_HEIGHT);
  cairo_fill(cr);
}

void sts_share_bar_show(GtkWidget *bar, StsCategory category, double percent) {
  gtk_drawing_area_set_content_height(GTK_DRAWING_AREA(bar), BAR_HEIGHT);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(bar), draw_bar,
                                 g_memdup2(&(Bar){category, percent}, sizeof(Bar)), g_free);
}
