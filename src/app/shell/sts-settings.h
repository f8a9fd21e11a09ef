/* What the program keeps between runs, and the files that ship with it. */
#pragma once

#include <gio/gio.h>

#include "sts-layout.h"

/* Owned by the program. */
GSettings *sts_settings_get(void);
StsToggles sts_settings_get_toggles(void);

/* The least that sidebar-width stands for. */
enum { STS_MIN_SIDEBAR_WIDTH = 350 };

/* The path of a file that ships with the program, which works before it is installed too. */
char *sts_settings_find_data(const char *name);

/* @first, which can be NULL, and then the folders that are saved. */
GStrv sts_settings_list_symbol_dirs(const char *const *first);

/* The saved layout, or an empty one. A damaged file is renamed, and @warning says so; if that is NULL, the
 * file stays. */
StsLayout *sts_settings_load_layout(char **warning);

/* For another thread to read. */
StsLayout *sts_settings_copy_layout(const StsLayout *layout);

/* Sets a damaged file aside first, and fails if it cannot. @warning says what went wrong. */
void sts_settings_save_layout(const StsLayout *layout, char **warning);
