/* Numbers the plans, and orders them from the helper. */
#pragma once

#include "sts-plan.h"

typedef struct {
  GPtrArray *plans; /* by number */
  int fd;           /* the helper's input, which stays the caller's; or -1 */
} StsPlanOrders;

/* Takes @plan, and sends it for the process @pid, or with 0 for all. An equal plan keeps its number. */
void sts_plan_orders_send(StsPlanOrders *self, StsPlan *plan, int pid);

/* Has the plans for all processes placed. It is safe between fork and exec. */
void sts_plan_orders_place(int fd, gboolean waits);
