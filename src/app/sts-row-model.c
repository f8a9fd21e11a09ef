#include "sts-row-model.h"

struct _StsRowModel {
  GObject parent_instance;
  StsSheet *sheet;
};

struct _StsRow {
  GObject parent_instance;
  StsRowModel *model;
  guint position;
};

G_DEFINE_FINAL_TYPE(StsRow, sts_row, G_TYPE_OBJECT)

StsRowRef sts_row_get(StsRow *self) {
  StsSheet *sheet = self->model->sheet;

  return (StsRowRef){sheet, self->position < sheet->n_rows ? sts_sheet_source_row(sheet, self->position)
                                                           : STS_NO_ROW};
}

static void sts_row_finalize(GObject *object) {
  g_object_unref(STS_ROW(object)->model);
  G_OBJECT_CLASS(sts_row_parent_class)->finalize(object);
}

static void sts_row_class_init(StsRowClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_row_finalize;
}

static void sts_row_init(StsRow *self) {
}

static GType get_item_type(GListModel *list) {
  return STS_TYPE_ROW;
}

static guint get_n_items(GListModel *list) {
  return MIN(STS_ROW_MODEL(list)->sheet->n_rows, STS_MAX_SHOWN_ROWS);
}

static gpointer get_item(GListModel *list, guint position) {
  if (position >= get_n_items(list))
    return NULL;
  StsRow *row = g_object_new(STS_TYPE_ROW, NULL);
  row->model = g_object_ref(STS_ROW_MODEL(list));
  row->position = position;
  return row;
}

static void list_model_init(GListModelInterface *iface) {
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(StsRowModel, sts_row_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static void sts_row_model_finalize(GObject *object) {
  sts_sheet_unref(STS_ROW_MODEL(object)->sheet);
  G_OBJECT_CLASS(sts_row_model_parent_class)->finalize(object);
}

static void sts_row_model_class_init(StsRowModelClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_row_model_finalize;
}

static void sts_row_model_init(StsRowModel *self) {
}

GListModel *sts_row_model_new(StsSheet *sheet) {
  StsRowModel *self = g_object_new(STS_TYPE_ROW_MODEL, NULL);

  self->sheet = sts_sheet_ref(sheet);
  return G_LIST_MODEL(self);
}

void sts_row_model_set_sheet(StsRowModel *self, StsSheet *sheet) {
  g_autoptr(StsSheet) previous = self->sheet;
  guint before = get_n_items(G_LIST_MODEL(self));

  self->sheet = sts_sheet_ref(sheet);
  guint after = get_n_items(G_LIST_MODEL(self)), kept = MIN(before, after);
  g_list_model_items_changed(G_LIST_MODEL(self), kept, before - kept, after - kept);
}
