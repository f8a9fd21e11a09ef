#include "sts-capture-window.h"

G_DEFINE_INTERFACE(StsCaptureWindow, sts_capture_window, GTK_TYPE_WINDOW)

static void sts_capture_window_default_init(StsCaptureWindowInterface *iface) {
}

StsSession *sts_capture_window_get_session(StsCaptureWindow *self) {
  return STS_CAPTURE_WINDOW_GET_IFACE(self)->get_session(self);
}

gboolean sts_capture_window_is_loading(StsCaptureWindow *self) {
  return STS_CAPTURE_WINDOW_GET_IFACE(self)->is_loading(self);
}

StsCaptureWindow *sts_capture_window_open_another(StsCaptureWindow *self, const char *path) {
  return STS_CAPTURE_WINDOW_GET_IFACE(self)->open_another(self, path);
}
