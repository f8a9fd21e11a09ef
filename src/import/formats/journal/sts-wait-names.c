#include "sts-wait-names.h"

#include <arpa/inet.h>

/* glibc's condition variable ends in its two futexes, or since 2.41 has eight bytes after them. */
enum { CONDITION_SIZE = 48, FIRST_CONDITION_WORD = 32 };

void sts_name_futex(GString *name, StsSymbols *symbols, gint32 pid, const StsWaitRecord *record) {
  guint64 offset, size;
  g_autofree char *variable = sts_symbols_name_variable(symbols, pid, record->address, &offset, &size);

  g_string_assign(name, variable ? variable : "");
  /* The threads at these locks wait on several words, so they cannot go by the futex's address. */
  if (!variable && (record->object == STS_OBJECT_RWLOCK || record->object == STS_OBJECT_RUNTIME_LOCK))
    g_string_printf(name, "0x%" G_GINT64_MODIFIER "x", (guint64)record->address);
  if (!variable)
    return;
  if (record->object == STS_OBJECT_FUTEX)
    offset = size == CONDITION_SIZE && offset >= FIRST_CONDITION_WORD ? 0 : offset & ~(guint64)7;
  if (offset > 0)
    g_string_append_printf(name, "+0x%" G_GINT64_MODIFIER "x", offset);
}

static void name_host(GString *name, const guint32 *words, guint16 port) {
  struct in6_addr address;
  char text[INET6_ADDRSTRLEN];

  memcpy(&address, words, sizeof address);
  if (IN6_IS_ADDR_V4MAPPED(&address))
    g_string_assign(name, inet_ntop(AF_INET, &words[3], text, sizeof text));
  else
    g_string_printf(name, port != 0 ? "[%s]" : "%s", inet_ntop(AF_INET6, &address, text, sizeof text));
  if (port != 0)
    g_string_append_printf(name, ":%u", port);
}

static gboolean is_peer_local(const StsInetAddresses *addresses) {
  struct in6_addr peer;

  memcpy(&peer, addresses->peer, sizeof peer);
  return memcmp(addresses->own, addresses->peer, sizeof peer) == 0 ||
         (IN6_IS_ADDR_V4MAPPED(&peer) && g_ntohl(addresses->peer[3]) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

/* A client's port is another for each connection, and tells nothing. */
static void name_inet_socket(GString *name, const StsWaitRecord *record, const char *bytes, gsize length) {
  StsInetAddresses addresses;

  if (length < sizeof addresses)
    return;
  memcpy(&addresses, bytes, sizeof addresses);
  if (record->flags & STS_RECORD_WAIT_CONNECTED)
    name_host(name, addresses.peer, addresses.peer_port);
  else if (addresses.peer_port == 0 || is_peer_local(&addresses))
    name_host(name, addresses.own, addresses.own_port);
  else
    name_host(name, addresses.peer, 0);
}

void sts_name_wait_object(GString *name, const StsAnyRecord *record) {
  gsize length;
  const char *rest = sts_record_get_rest(record, &length);
  StsWaitObject object = record->wait.object;

  g_string_truncate(name, 0);
  if (object == STS_OBJECT_INET_SOCKET)
    name_inet_socket(name, &record->wait, rest, length);
  else if (object == STS_OBJECT_UNIX_SOCKET && length > 0 && rest[0] == '\0')
    g_string_printf(name, "@%s", rest + 1);
  else if (object == STS_OBJECT_EVENT)
    g_string_append_len(name, rest + (rest[0] == '['), (gssize)strcspn(rest + (rest[0] == '['), "]"));
  else if (object == STS_OBJECT_SIGNAL)
    g_string_assign(name, "signal");
  else if (object == STS_OBJECT_SEMAPHORE)
    g_string_printf(name, "semaphore %u", (guint)record->wait.address);
  else if (length > 0)
    sts_record_get_path(record, name);
}
