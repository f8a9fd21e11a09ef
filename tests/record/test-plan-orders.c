/* What the helper is sent, with the test in its place. */
#include <fcntl.h>
#include <sys/socket.h>

#include "sts-helper-order.h"
#include "sts-plan-orders.h"
#include "sts-test.h"

typedef struct {
  StsPlanOrders orders;
  int helper;
  StsProbedBinary *binary;
} Fixture;

static void set_up(Fixture *self, gconstpointer unused) {
  g_autoptr(GBytes) file = sts_test_read("tests/fuzz/cases/probed-elf/every-exit");
  int ends[2];

  g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  *self = (Fixture){{g_ptr_array_new_with_free_func((GDestroyNotify)sts_plan_free), ends[0]},
                    ends[1],
                    sts_probed_binary_open(sts_test_write("library", g_bytes_get_data(file, NULL),
                                                          (gssize)g_bytes_get_size(file)))};
}

static void tear_down(Fixture *self, gconstpointer unused) {
  close(self->orders.fd);
  close(self->helper);
  sts_plan_orders_clear(&self->orders);
  sts_probed_binary_unref(self->binary);
}

static void order_for(Fixture *self, int pid) {
  sts_plan_orders_send(&self->orders, sts_plan_new(STS_PLAN_FRAME, "present", self->binary), pid);
}

static gboolean receive(Fixture *self, StsProbeOrder *order) {
  guint8 bytes[1 + sizeof *order];

  sts_plan_orders_flush(&self->orders);
  if (recv(self->helper, bytes, sizeof bytes, MSG_DONTWAIT) != sizeof bytes)
    return FALSE;
  memcpy(order, bytes + 1, sizeof *order);
  return TRUE;
}

/* It reads no orders while its records are not read. */
static void test_busy_helper(Fixture *self, gconstpointer unused) {
  enum { N_PROCESSES = 2000 };
  StsProbeOrder order;

  for (int pid = 1; pid <= N_PROCESSES; pid++)
    order_for(self, pid);
  order_for(self, N_PROCESSES);
  for (int pid = 1; pid <= N_PROCESSES; pid++) {
    g_assert_true(receive(self, &order));
    g_assert_cmpint(order.pid, ==, pid);
  }
  g_assert_false(receive(self, &order));
}

/* As while a password is asked for. */
static void test_overwritten_file(Fixture *self, gconstpointer unused) {
  struct stat before, after;
  StsProbeOrder order = {0};

  g_assert_no_errno(fstat(self->binary->fd, &before));
  g_assert_no_errno(futimens(self->binary->fd, (struct timespec[]){{1}, {1}}));
  g_assert_no_errno(fstat(self->binary->fd, &after));
  order_for(self, 0);
  g_assert_true(receive(self, &order));
  g_assert_true(sts_file_stamp_matches(&order.stamp, &before));
  g_assert_false(sts_file_stamp_matches(&order.stamp, &after));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add("/plan-orders/busy-helper", Fixture, NULL, set_up, test_busy_helper, tear_down);
  g_test_add("/plan-orders/overwritten-file", Fixture, NULL, set_up, test_overwritten_file, tear_down);
  return g_test_run();
}
