#include "sts-plan-orders.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "sts-helper-order.h"

enum { PATIENCE_MILLISECONDS = 10000 };

typedef struct {
  guint32 number;
  int pid;
  StsProbedBinary *binary;
} Order;

static void order_free(gpointer order) {
  sts_probed_binary_unref(((Order *)order)->binary);
  g_free(order);
}

void sts_plan_orders_clear(StsPlanOrders *self) {
  g_queue_clear_full(&self->waiting, order_free);
  g_ptr_array_unref(self->plans);
}

static gboolean is_same_plan(gconstpointer left, gconstpointer right) {
  const StsPlan *a = left, *b = right;

  return a->kind == b->kind && a->inode == b->inode && a->served == b->served &&
         g_str_equal(a->name, b->name) && a->sites->len == b->sites->len &&
         (a->sites->len == 0 || memcmp(a->sites->data, b->sites->data, a->sites->len * sizeof(StsSite)) == 0);
}

static void send_order(const StsPlanOrders *self, const Order *wanted) {
  const StsPlan *plan = g_ptr_array_index(self->plans, wanted->number);
  StsProbeOrder order = {wanted->number, plan->sites->len, wanted->pid,
                         .stamp = sts_file_stamp_from_status(&wanted->binary->file->status)};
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
  memcpy(CMSG_DATA(&control.header), &wanted->binary->fd, sizeof(int));
  while (sendmsg(self->fd, &message, MSG_NOSIGNAL) < 0 && errno == EINTR)
    continue;
}

static gboolean has_room(int fd) {
  return poll(&(struct pollfd){fd, POLLOUT}, 1, 0) > 0;
}

void sts_plan_orders_flush(StsPlanOrders *self) {
  for (Order *order; self->fd >= 0 && (order = g_queue_peek_head(&self->waiting)) &&
                     (order->pid == 0 || has_room(self->fd));) {
    send_order(self, order);
    order_free(g_queue_pop_head(&self->waiting));
  }
}

/* Orders for one file share its descriptor. */
static void add_order(StsPlanOrders *self, Order order) {
  for (const GList *link = self->waiting.head; link; link = link->next) {
    const Order *other = link->data;
    if (other->number != order.number || !sts_probed_binary_equal(other->binary, order.binary))
      continue;
    if (other->pid == order.pid)
      return;
    order.binary = other->binary;
  }
  sts_probed_binary_ref(order.binary);
  g_queue_push_tail(&self->waiting, g_memdup2(&order, sizeof order));
}

void sts_plan_orders_send(StsPlanOrders *self, StsPlan *plan, int pid) {
  guint number = self->plans->len;
  gboolean is_new = !g_ptr_array_find_with_equal_func(self->plans, plan, is_same_plan, &number);

  if (number < STS_MAX_PLANS)
    add_order(self, (Order){number, pid, plan->binary});
  g_clear_pointer(&plan->binary, sts_probed_binary_unref);
  if (is_new && number < STS_MAX_PLANS)
    g_ptr_array_add(self->plans, plan);
  else
    sts_plan_free(plan);
  sts_plan_orders_flush(self);
}

void sts_plan_orders_place(int fd, gboolean waits) {
  guint8 byte = STS_ORDER_PROBE_TARGETS;

  if (send(fd, &byte, 1, MSG_NOSIGNAL) == 1 && waits &&
      poll(&(struct pollfd){fd, POLLIN}, 1, PATIENCE_MILLISECONDS) > 0)
    recv(fd, &byte, 1, MSG_DONTWAIT);
}
