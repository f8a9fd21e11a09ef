#include "sts-caller.h"

#include <pwd.h>
#include <unistd.h>

static guint32 read_id(const char *variable, guint32 otherwise) {
  const char *text = g_getenv(variable);
  guint64 id;

  return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, &id, NULL) ? id : otherwise;
}

StsCaller sts_caller_find(void) {
  if (getuid() != 0)
    return (StsCaller){getuid(), getgid()};
  uid_t uid = read_id("PKEXEC_UID", read_id("SUDO_UID", 0));
  const struct passwd *user = uid != 0 ? getpwuid(uid) : NULL;

  return (StsCaller){uid, read_id("SUDO_GID", user ? user->pw_gid : uid)};
}

/* Only a tracer may read the link, which even a process whose main thread has ended still has. */
static gboolean may_trace(int pid) {
  g_autofree char *path = g_strdup_printf("/proc/%d/ns/pid", pid), *link = g_file_read_link(path, NULL);

  return link != NULL;
}

gboolean sts_caller_may_trace(StsCaller self, int pid) {
  gid_t own_group = getegid();

  if (self.uid == 0)
    return TRUE;
  if (geteuid() != 0)
    return may_trace(pid);
  gboolean may = setegid(self.gid) == 0 && seteuid(self.uid) == 0 && may_trace(pid);
  if (seteuid(0) != 0 || setegid(own_group) != 0)
    g_error("The helper cannot take its rights back");
  return may;
}
