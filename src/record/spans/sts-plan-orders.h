/* Numbers the plans, and orders them from the helper. */
#pragma once

#include "sts-plan.h"

typedef struct {
  GPtrArray *plans; /* by number */
  int fd;           /* the helper's input, which stays the caller's; or -1 */
  GQueue waiting;   /* orders that are not sent yet */
} StsPlanOrders;

void sts_plan_orders_clear(StsPlanOrders *self);

/* Takes @plan, and orders it for the process @pid, or with 0 for all. An equal plan keeps its number. */
void sts_plan_orders_send(StsPlanOrders *self, StsPlan *plan, int pid);

/* Sends the orders for all processes, and of the others as many as there is room for. Waiting for more would
 * never end if the helper waits for its records to be read. */
void sts_plan_orders_flush(StsPlanOrders *self);

/* Has the plans for all processes placed. It is safe between fork and exec. */
void sts_plan_orders_place(int fd, gboolean waits);
