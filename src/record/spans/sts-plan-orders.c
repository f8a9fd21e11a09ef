#include "sts-plan-orders.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "sts-helper-order.h"

enum { PATIENCE_MILLISECONDS = 10000 };

static gboolean is_same_plan(gconstpointer left, gconstpointer right) {
  const StsPlan *a = left, *b = right;

  return a->kind == b->kind && a->inode == b->inode && a->served == b->served &&
         g_str_equal(a->name, b->name) && a->sites->len == b->sites->len &&
         memcmp(a->sites->data, b->sites->data, a->sites->len * sizeof(StsSite)) == 0;
}

static void send_order(int socket, StsProbeOrder order, const StsPlan *plan) {
  struct iovec parts[] = {{&(guint8){STS_ORDER_PROBE}, 1},
                          {&order, sizeof order},
                          {plan->sites->data, plan->sites->len * sizeof(StsSite)}};
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
  } control = {.bytes = ""};
  struct msghdr message = {.msg_iov = parts,
                           .msg_iovlen = G_N_ELEMENTS(parts),
                           .msg_control = &control,
                           .msg_controllen = sizeof control};

  control.header = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(&control.header), &plan->binary->fd, sizeof(int));
  while (sendmsg(socket, &message, MSG_NOSIGNAL) < 0 && errno == EINTR)
    continue;
}

void sts_plan_orders_send(StsPlanOrders *self, StsPlan *plan, int pid) {
  guint number = self->plans->len;
  gboolean is_new = !g_ptr_array_find_with_equal_func(self->plans, plan, is_same_plan, &number);

  if (number < STS_MAX_PLANS && self->fd >= 0)
    send_order(self->fd, (StsProbeOrder){number, plan->sites->len, pid}, plan);
  g_clear_pointer(&plan->binary, sts_probed_binary_unref);
  if (is_new && number < STS_MAX_PLANS)
    g_ptr_array_add(self->plans, plan);
  else
    sts_plan_free(plan);
}

void sts_plan_orders_place(int fd, gboolean waits) {
  guint8 byte = STS_ORDER_PROBE_TARGETS;

  if (send(fd, &byte, 1, MSG_NOSIGNAL) == 1 && waits &&
      poll(&(struct pollfd){fd, POLLIN}, 1, PATIENCE_MILLISECONDS) > 0)
    recv(fd, &byte, 1, MSG_DONTWAIT);
}
