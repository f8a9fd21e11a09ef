#include "sts-load-error.h"

G_DEFINE_QUARK(sts_load_error, sts_load_error)
