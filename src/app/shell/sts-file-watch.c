#include "sts-file-watch.h"

#include <glib/gi18n.h>

#include "sts-session-bookmarks.h"

static void warn_once(StsSession *session) {
  if (g_object_get_data(G_OBJECT(session), "has-warned-of-file"))
    return;
  g_object_set_data(G_OBJECT(session), "has-warned-of-file", session);
  sts_session_warn(session,
                   _("The capture’s file has been changed, replaced or deleted. This window still shows what "
                     "it held: Save As keeps that, and Reload reads the file again."));
}

/* A file that was replaced may still be written to under another name, so the watch goes on. */
static void on_changed(StsSession *session, GFile *file, GFile *other, GFileMonitorEvent event) {
  if (!sts_session_check_file(session))
    return;
  if (event == G_FILE_MONITOR_EVENT_CHANGED)
    warn_once(session);
  /* Some window may only have stored its bookmarks. */
  else if (event == G_FILE_MONITOR_EVENT_CREATED || event == G_FILE_MONITOR_EVENT_DELETED)
    sts_session_reread_bookmarks(session, warn_once);
}

void sts_file_watch_start(StsSession *session, const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);

  if (g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return;
  GFileMonitor *monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (!monitor)
    return;
  g_signal_connect_object(monitor, "changed", G_CALLBACK(on_changed), session, G_CONNECT_SWAPPED);
  g_object_set_data_full(G_OBJECT(session), "file-watch", monitor, g_object_unref);
}
