/* Finds what outlives its window. GTK keeps too much until exit for LeakSanitizer to be of use. */
#pragma once

#include <glib.h>

/* From now on, keeps track of each widget that is shown. */
void census_start(void);

/* Fails unless each of those has been freed, or is still part of a window. */
void census_assert_no_strays(void);

gint64 census_count_heap_bytes(void);
