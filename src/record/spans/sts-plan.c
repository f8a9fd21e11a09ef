#include "sts-plan.h"

StsPlan *sts_plan_new(StsPlanKind kind, const char *name, StsProbedBinary *binary) {
  StsPlan *self = g_new(StsPlan, 1);

  *self = (StsPlan){kind, g_strdup(name), g_array_new(FALSE, FALSE, sizeof(StsSite)),
                    sts_probed_binary_ref(binary), .inode = binary->file->status.st_ino};
  return self;
}

StsPlan *sts_plan_copy(const StsPlan *self) {
  StsPlan *copy = sts_plan_new(self->kind, self->name, self->binary);

  g_array_append_vals(copy->sites, self->sites->data, self->sites->len);
  return copy;
}

void sts_plan_free(StsPlan *self) { /* NOLINT(misc-no-recursion) */
  if (self->gated)
    sts_plan_free(self->gated);
  g_clear_pointer(&self->binary, sts_probed_binary_unref);
  g_array_unref(self->sites);
  g_free(self->name);
  g_free(self);
}

guint32 sts_plan_get_roles(const StsPlan *self) {
  guint32 roles = 0;

  for (guint i = 0; i < self->sites->len; i++)
    roles |= g_array_index(self->sites, StsSite, i).roles;
  return roles;
}
