/* Makes a small capture behave like a huge one. */
#pragma once

#include <glib.h>

/* While the gate is closed, each query waits at the start of its first loop, until it is cancelled. */
void gate_set_closed(gboolean closed);
guint gate_count_held(void);

/* Those that are under way. A cancelled one takes a while to notice, and holds its memory until then. */
guint gate_count_loads(void);

/* A huge native file is not copied into memory, and has a preview while it is being checked. */
void gate_set_files_huge(gboolean huge);

/* While they are held, the check of a native file waits at its start. */
void gate_hold_checks(gboolean held);
