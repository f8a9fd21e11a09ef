#include <glib/gi18n.h>

#include "sts-bookmark-store.h"
#include "sts-commands.h"
#include "sts-console.h"
#include "sts-origin.h"
#include "sts-save.h"

GArray *sts_invocation_load_bookmarks(const StsInvocation *invocation, gboolean *are_whole) {
  g_autoptr(StsBookmarkStore) store =
      sts_bookmark_store_new(invocation->selection->capture, invocation->request->path);
  g_autofree char *warning = NULL;
  GArray *bookmarks = sts_bookmark_store_load(store, &warning);

  if (warning)
    sts_console_tell(_("warning: %s"), warning);
  if (are_whole)
    *are_whole = !warning;
  return bookmarks;
}

gboolean sts_command_convert(const StsInvocation *invocation, GError **error) {
  const StsCapture *capture = invocation->selection->capture;
  StsRange range = invocation->selection->filter->range;
  const char *path = invocation->request->output;
  gboolean are_whole;
  g_autoptr(GArray) bookmarks = sts_invocation_load_bookmarks(invocation, &are_whole);

  /* Converting in place would lose the others. */
  if (!are_whole && !sts_origin_check_target(capture, path, error))
    return FALSE;
  return sts_save_check_target(capture, range, path, error) &&
         sts_save_with_bookmarks(capture, bookmarks, range, path, NULL, error);
}
