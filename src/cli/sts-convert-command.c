#include <glib/gi18n.h>

#include "sts-bookmark-store.h"
#include "sts-commands.h"
#include "sts-console.h"
#include "sts-save.h"

GArray *sts_invocation_load_bookmarks(const StsInvocation *invocation) {
  g_autoptr(StsBookmarkStore) store =
      sts_bookmark_store_new(invocation->selection->capture, invocation->request->path);
  g_autofree char *warning = NULL;
  GArray *bookmarks = sts_bookmark_store_load(store, &warning);

  if (warning)
    sts_console_tell(_("warning: %s"), warning);
  return bookmarks;
}

gboolean sts_command_convert(const StsInvocation *invocation, GError **error) {
  const StsCapture *capture = invocation->selection->capture;
  StsRange range = invocation->selection->filter->range;
  const char *path = invocation->request->output;
  g_autoptr(GArray) bookmarks = sts_invocation_load_bookmarks(invocation);

  return sts_save_check_target(capture, range, path, error) &&
         sts_save_with_bookmarks(capture, bookmarks, range, path, NULL, error);
}
