/* Puts the selected element on the clipboard, with its Why. */
#pragma once

#include "sts-pane.h"

/* @preface comes first, and can be NULL. @slot is @pane's. */
void sts_copy_element(StsQuery *slot, StsPane *pane, const char *preface);
