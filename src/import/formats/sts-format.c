#include "sts-format.h"

gboolean sts_head_starts_with(const char *head, gsize length, const char *magic) {
  return sts_text_starts_with((StsText){head, head + length}, magic);
}

StsText sts_head_skip_space(const char *head, gsize length) {
  StsText text = {head, head + length};

  sts_scan_literal(&text, STS_BYTE_ORDER_MARK);
  while (text.at < text.end && g_ascii_isspace(*text.at))
    text.at++;
  return text;
}
