/* A window that opens captures, as the panes of another one see it. */
#pragma once

#include <gtk/gtk.h>

#include "sts-session.h"

#define STS_TYPE_CAPTURE_WINDOW (sts_capture_window_get_type())
G_DECLARE_INTERFACE(StsCaptureWindow, sts_capture_window, STS, CAPTURE_WINDOW, GtkWindow)

struct _StsCaptureWindowInterface {
  GTypeInterface parent_interface;

  StsSession *(*get_session)(StsCaptureWindow *self);
  gboolean (*is_loading)(StsCaptureWindow *self);
  StsCaptureWindow *(*open_another)(StsCaptureWindow *self, const char *path);
};

/* NULL while no capture is open. */
StsSession *sts_capture_window_get_session(StsCaptureWindow *self);
gboolean sts_capture_window_is_loading(StsCaptureWindow *self);

/* A new window, not yet shown, that is loading @path with the same symbol folders. */
StsCaptureWindow *sts_capture_window_open_another(StsCaptureWindow *self, const char *path);
