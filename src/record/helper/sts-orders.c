#include "sts-orders.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sts-record-limits.h"

enum { MAX_TARGETS = 4096 };

static gboolean read_all(void *bytes, gsize size) {
  for (gssize length; size > 0; size -= length, bytes = (char *)bytes + length) {
    length = read(STDIN_FILENO, bytes, size);
    if (length <= 0)
      return FALSE;
  }
  return TRUE;
}

gboolean sts_orders_read_token(gint64 *token) {
  return read_all(token, sizeof *token) && *token != 0;
}

/* Where sudo logs input, it puts a pipe in between, which carries no descriptor. */
static gboolean read_kind(guint8 *kind, int *file) {
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
  } control = {0};
  struct msghdr message = {.msg_iov = &(struct iovec){kind, 1},
                           .msg_iovlen = 1,
                           .msg_control = &control,
                           .msg_controllen = CMSG_LEN(sizeof(int))};
  gssize length = recvmsg(STDIN_FILENO, &message, MSG_CMSG_CLOEXEC);

  if (length < 0 && errno == ENOTSOCK)
    return read_all(kind, 1);
  if (length == 1 && control.header.cmsg_type == SCM_RIGHTS &&
      control.header.cmsg_len == CMSG_LEN(sizeof(int)))
    memcpy(file, CMSG_DATA(&control.header), sizeof *file);
  return length == 1;
}

static gboolean take_plan(StsProbes *probes, int file) {
  StsProbeOrder order;

  if (!read_all(&order, sizeof order) || order.plan >= STS_MAX_PLANS || order.n_sites > STS_MAX_SITES)
    return FALSE;
  g_autoptr(GArray) sites = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(StsSite)), order.n_sites);
  if (!read_all(sites->data, order.n_sites * sizeof(StsSite)))
    return FALSE;
  sts_probes_add_plan(probes, &order, file, g_steal_pointer(&sites));
  return TRUE;
}

static gboolean take_runtime(StsProbes *probes) {
  StsRuntimeOrder order;

  if (!read_all(&order, sizeof order))
    return FALSE;
  sts_probes_add_runtime(probes, &order);
  return TRUE;
}

gboolean sts_orders_read_runtimes(StsProbes *probes) {
  guint8 kind;

  while (read_all(&kind, 1))
    if (kind != STS_ORDER_RUNTIME || !take_runtime(probes))
      return kind == STS_ORDER_GO_ON;
  return FALSE;
}

static void probe_targets(StsProbes *probes) {
  g_autofree StsLivingTarget *living = g_new(StsLivingTarget, MAX_TARGETS);
  GArray *pids = g_array_new(FALSE, FALSE, sizeof(int));
  int awaited = sts_probes_get_awaited(probes);

  if (awaited > 0)
    g_array_append_val(pids, awaited);
  for (guint i = sts_probes_list_targets(probes, living, MAX_TARGETS); i-- > 0;)
    g_array_append_val(pids, living[i].pid);
  sts_uprobes_place_in_all(sts_probes_get_uprobes(probes), pids, STDIN_FILENO);
}

static gboolean obey_one(StsProbes *probes, gboolean *awaits_survivors) {
  guint8 kind;
  int file = -1;

  if (!read_kind(&kind, &file) || (file >= 0 && kind != STS_ORDER_PROBE))
    return FALSE;
  switch ((StsOrderKind)kind) {
  case STS_ORDER_AWAIT_SURVIVORS:
    *awaits_survivors = TRUE;
    return TRUE;
  case STS_ORDER_PROBE:
    return sts_has_outer_process_ids() && take_plan(probes, file);
  case STS_ORDER_RUNTIME:
    return take_runtime(probes);
  case STS_ORDER_GO_ON:
    return FALSE;
  case STS_ORDER_PROBE_TARGETS:
    probe_targets(probes);
    return TRUE;
  }
  return FALSE;
}

gboolean sts_orders_obey(StsProbes *probes, gboolean *awaits_survivors) {
  while (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) > 0)
    if (!obey_one(probes, awaits_survivors))
      return FALSE;
  return TRUE;
}
