#include "sts-cards.h"

#include "sts-labels.h"

static void clear_detail(gpointer data) {
  StsDetail *detail = data;

  g_free(detail->label);
  g_free(detail->value);
}

static void clear_card(gpointer data) {
  StsCard *card = data;

  clear_detail(&card->heading);
  g_array_unref(card->details);
}

GArray *sts_cards_new(void) {
  GArray *cards = g_array_new(FALSE, FALSE, sizeof(StsCard));

  g_array_set_clear_func(cards, clear_card);
  return cards;
}

StsCard *sts_cards_add(GArray *cards, const char *title, char *value, StsElement link, gboolean expanded) {
  StsCard card = {{g_strdup(title), NULL, link}, g_array_new(FALSE, FALSE, sizeof(StsDetail)), expanded};

  card.heading.value = value;
  g_array_set_clear_func(card.details, clear_detail);
  g_array_append_val(cards, card);
  return &g_array_index(cards, StsCard, cards->len - 1);
}

void sts_card_add(StsCard *self, const char *label, char *value, StsElement link) {
  StsDetail detail = {sts_label_text(label), NULL, link};

  detail.value = value;
  g_array_append_val(self->details, detail);
}
