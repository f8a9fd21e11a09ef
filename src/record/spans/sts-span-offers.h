/* What a program offers as spans. */
#pragma once

#include <glib.h>

/* Lines of a kind, a name and a file, between tabs: the present calls and USDT pairs of the program @command,
 * or else of the process @pid, and of its libraries; and the functions of the program itself. @command may
 * also be a library. */
GStrv sts_span_offers_list(const char *command, int pid, GError **error);
