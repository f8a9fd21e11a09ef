#include <glib/gi18n.h>
#include <locale.h>

#include "sts-application.h"

int main(int argc, char **argv) {
  (void)setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, STS_LOCALE_DIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
  g_set_application_name(_("Stallscope"));

  g_autoptr(StsApplication) application = sts_application_new();
  return g_application_run(G_APPLICATION(application), argc, argv);
}
