/* Gives the capture of an older .stallscope file what today's files have. */
#pragma once

#include "sts-native-file.h"

/* @capture is sound. The first is for before it is sealed, and the second for afterwards. */
void sts_native_index_samples(StsCapture *capture);
void sts_native_upgrade(const StsNativeFile *file, StsCapture *capture);
