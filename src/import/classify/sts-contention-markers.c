#include "sts-contention-markers.h"

#include "sts-scan.h"

#define MONITOR "monitor contention with owner "
#define LOCK "Lock contention on "

gboolean sts_marker_is_contention(const char *name) {
  return g_str_has_prefix(name, MONITOR) || g_str_has_prefix(name, LOCK);
}

/* "void android.os.Looper.loop(int)(Looper.java:7)" gives "monitor in Looper.loop". */
static char *name_monitor(StsText text) {
  if (!sts_scan_past(&text, " blocking from ") || !sts_scan_past(&text, " "))
    return g_strdup("monitor");
  StsText method = sts_scan_until(&text, '(');
  const char *dot = sts_text_find_last(method, '.');
  const char *package = dot ? sts_text_find_last((StsText){method.at, dot}, '.') : NULL;

  method.at = package ? package + 1 : method.at;
  return g_strdup_printf("monitor in %.*s", (int)sts_text_length(method), method.at);
}

/* "NAME (TID) at METHOD waiters=0 blocking from METHOD" */
static void read_monitor(StsContention *self, StsText text) {
  const char *start = text.at;
  gint32 number;

  g_free(self->lock);
  self->lock = name_monitor(text);
  while (!self->owner_name && sts_scan_past(&text, " (")) {
    const char *end = text.at - strlen(" (");
    if (!sts_scan_int(&text, &number) || !sts_scan_char(&text, ')'))
      continue;
    if (self->owner == 0) {
      self->owner = MAX(number, 0);
      self->owner_name = g_strndup(start, end - start);
    }
    return;
  }
}

/* "LOCK (owner tid: TID)", where a lock with no one owner has 0 or -1. */
static void read_lock(StsContention *self, StsText text) {
  StsText rest = text;
  gint32 owner;

  if (sts_scan_past(&rest, " (owner tid: ")) {
    text.end = rest.at - strlen(" (owner tid: ");
    if (self->owner == 0 && sts_scan_int(&rest, &owner))
      self->owner = MAX(owner, 0);
  }
  if (!self->lock)
    self->lock =
        sts_text_is(text, "a monitor lock") ? g_strdup("monitor") : g_strndup(text.at, sts_text_length(text));
}

void sts_contention_read(StsContention *self, const char *name) {
  StsText text = sts_text_of(name);

  if (sts_scan_literal(&text, MONITOR))
    read_monitor(self, text);
  else if (sts_scan_literal(&text, LOCK))
    read_lock(self, text);
}

void sts_contention_clear(StsContention *self) {
  g_free(self->lock);
  g_free(self->owner_name);
}
