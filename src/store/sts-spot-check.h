/* Reading a native file before all of it is checked. Such a capture is good for its first picture, and for
 * nothing else. Its objects, its stacks and the extents of its tables are sound; a row or a summary is
 * checked by whoever is about to use it. Searches need no check, since they only compare, and end within
 * their table.
 *
 * What passes here can do no harm, but it may yet prove untrue: a summary is not compared with its rows.
 * Everything passes at once in a capture that is checked. */
#pragma once

#include "sts-overview.h"

/* Seals @capture, which has a file's outline, in a time that does not depend on its events. @overview can be
 * NULL. Fails if the outline is not sound, or if the file lacks a summary. */
gboolean sts_seal_unchecked(StsCapture *capture, const StsOverview *overview);

/* The running totals at the end of @block, and its end. */
gboolean sts_spot_check_thread_sums(const StsCapture *capture, const StsThread *thread, guint32 block);
gboolean sts_spot_check_core_sums(const StsCapture *capture, const StsCore *core, guint32 block);

/* All that a cursor reads for a time within @block: its rows, and the totals before it. */
gboolean sts_spot_check_thread_block(const StsCapture *capture, const StsThread *thread, guint32 block);
gboolean sts_spot_check_core_block(const StsCapture *capture, const StsCore *core, guint32 block);

/* All that sts_thread_sum() reads for @range. */
gboolean sts_spot_check_thread_sum(const StsCapture *capture, const StsThread *thread, StsRange range);

/* The thread's first rows. */
gboolean sts_spot_check_first_runs(const StsCapture *capture, const StsThread *thread, guint32 n_rows);
gboolean sts_spot_check_first_edges(const StsCapture *capture, const StsThread *thread, guint32 n_rows);

/* All of a counter, with its peaks. One that is too long to check at a glance does not pass. */
gboolean sts_spot_check_counter(const StsCapture *capture, const StsCounter *counter);

static inline gboolean sts_spot_check_time(const StsCapture *capture, StsTime time) {
  return !capture->is_unchecked || (time >= capture->range.start && time <= capture->range.end);
}

static inline gboolean sts_spot_check_thread(const StsCapture *capture, StsThreadId thread) {
  return !capture->is_unchecked || !sts_is_thread(thread) || thread < capture->threads->len;
}

/* The range, name and issuer of an item, which must not start before @since. */
static inline gboolean sts_spot_check_item(const StsCapture *capture, const StsItems *items, guint32 row,
                                           StsTime since) {
  return !capture->is_unchecked ||
         (items->start[row] >= MAX(since, capture->range.start) && items->end[row] >= items->start[row] &&
          items->end[row] <= capture->range.end && items->name[row] < sts_strings_count(capture->strings) &&
          (!items->issuer || sts_spot_check_thread(capture, items->issuer[row])));
}
