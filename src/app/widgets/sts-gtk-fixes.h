/* Ways round faults of GTK that can strike any widget. */
#pragma once

/* Once, after GTK has started. */
void sts_gtk_fixes_init(void);
