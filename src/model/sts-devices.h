/* Ties what threads did to what disks and GPUs did, where the capture names the thread that asked. */
#pragma once

#include "sts-element.h"

/* Whether the thread goes on while its file operation @row is under way, as with io_uring and libaio. */
gboolean sts_operation_is_async(const StsCapture *capture, const StsThread *thread, guint32 row);

/* The row of the file operation that @thread is in at @time; else of the asynchronous one under way that ends
 * first; else STS_NO_ROW. */
guint32 sts_thread_find_operation(const StsCapture *capture, const StsThread *thread, StsTime time);

/* The file operation that a stall waits in or for, or that issued a disk request; else STS_NO_ELEMENT. */
StsElement sts_element_file_operation(const StsCapture *capture, StsElement element);

/* A new array of the StsElements of the disk requests that a file operation issued, in time order. */
GArray *sts_element_disk_requests(const StsCapture *capture, StsElement operation);

/* The last disk request of the stalled thread, or GPU packet of its process, to end during @stall's waiting
 * part; else STS_NO_ELEMENT. @kind says which. */
StsElement sts_element_awaited(const StsCapture *capture, StsElement stall, StsElementKind kind);

/* How many steps each such search takes at least, for a step budget. */
guint sts_element_count_search_steps(const StsCapture *capture);
