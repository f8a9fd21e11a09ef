#include "sts-row-model.h"

G_DEFINE_FINAL_TYPE(StsRow, sts_row, G_TYPE_OBJECT)

static void sts_row_finalize(GObject *object) {
  g_clear_pointer(&STS_ROW(object)->sheet, sts_sheet_unref);
  G_OBJECT_CLASS(sts_row_parent_class)->finalize(object);
}

static void sts_row_class_init(StsRowClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_row_finalize;
}

static void sts_row_init(StsRow *self) {
}

struct _StsRowModel {
  GObject parent_instance;
  StsSheet *sheet;
};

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
  row->sheet = sts_sheet_ref(STS_ROW_MODEL(list)->sheet);
  row->source_row = sts_sheet_source_row(row->sheet, position);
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
