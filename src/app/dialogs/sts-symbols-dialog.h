/* Symbols: each module, whether it resolved and why not; the folders to search; and the editor. */
#pragma once

#include <adwaita.h>

#include "sts-capture.h"

#define STS_TYPE_SYMBOLS_DIALOG (sts_symbols_dialog_get_type())
G_DECLARE_FINAL_TYPE(StsSymbolsDialog, sts_symbols_dialog, STS, SYMBOLS_DIALOG, AdwWindow)

/* @capture can be NULL. If the folders change, closing the dialog activates the parent's win.reload. */
void sts_symbols_dialog_show(GtkWindow *parent, const StsCapture *capture);
