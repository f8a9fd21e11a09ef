/* The language of a program's texts and numbers. */
#pragma once

#include <glib/gi18n.h>
#include <locale.h>

/* Takes the user's. A program that is not installed finds its translations through the variable. */
static inline void sts_locale_init(void) {
  const char *folder = g_getenv("STALLSCOPE_LOCALE_DIR");

  (void)setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, folder ? folder : STS_LOCALE_DIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}

/* For output that programs read: from here on, words, numbers and the order of names are the same for
 * every user. No other thread may be running. */
static inline void sts_locale_leave(void) {
  (void)setlocale(LC_ALL, "C");
}
