#include "sts-stack-pages.h"

static guint64 make_key(gint32 tid, guint64 address) {
  return sts_hash_mix((guint32)tid) ^ address / STS_STACK_PAGE_SIZE;
}

void sts_stack_pages_clear(StsStackPages *self) {
  sts_id_map_clear(&self->places);
  g_clear_pointer(&self->pages, g_ptr_array_unref);
}

void sts_stack_pages_add(StsStackPages *self, const StsPageRecord *page) {
  guint32 place = sts_id_map_number(&self->places, make_key(page->head.tid, page->address));

  if (!self->pages)
    self->pages = g_ptr_array_new_with_free_func(g_free);
  if (place == self->pages->len)
    g_ptr_array_add(self->pages, g_malloc(sizeof page->words));
  memcpy(self->pages->pdata[place], page->words, sizeof page->words);
}

const guint8 *sts_stack_pages_find(const StsStackPages *self, gint32 tid, guint64 address) {
  guint32 place = sts_id_map_get(&self->places, make_key(tid, address));
  gsize offset = address % STS_STACK_PAGE_SIZE;

  if (place == STS_NO_ID || offset > STS_STACK_PAGE_SIZE - sizeof(guint64))
    return NULL;
  return (const guint8 *)self->pages->pdata[place] + offset;
}
