/* A call stack, with its kernel and library frames folded. A frame with a source line opens in the editor. */
#pragma once

#include <gtk/gtk.h>

#include "sts-session.h"

GtkWidget *sts_stack_view_new(StsSession *session, StsStackId stack);
