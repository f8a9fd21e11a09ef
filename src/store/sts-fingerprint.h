/* Tells captures apart by their content, whatever their files are called and whichever bookmarks they have.
 */
#pragma once

#include "sts-native-bookmarks.h"

/* Both block, read at most 4 MiB, and give hexadecimal digits. @path is where @capture was loaded from. */
char *sts_fingerprint_capture(const StsCapture *capture, const char *path);
char *sts_fingerprint_native(const StsNativeParts *parts);
