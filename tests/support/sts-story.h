/* Captures from stories, for tests of what the recorder's facts lead to. Each line is a time in milliseconds,
 * a thread, and what happens:
 *
 *   0 app starts                       A thread "app/worker" belongs to the process "app".
 *   1 app forks app/worker             Each thread has a core of its own, and runs from its birth.
 *   2 app waits main>take>c:sem_wait   The stack, outermost first; "c:" is the C library. Then any of
 *                                      futex=N, kind=KIND, name=TEXT, other=THREAD, key=N, asks, serves
 *                                      and polls.
 *   3 app/worker wakes app             Or "timer wakes app", or "interrupt wakes app".
 *   4 app samples main>work
 *   5 app is-interrupted 2             For the last 2 ms. "stands-still" likewise.
 *   6 app exits
 *   7 all ends
 *
 * The first thread's process is the target. */
#pragma once

#include "sts-links.h"

StsCapture *sts_story_load(const char *story);

/* "app:take:lock(table)? > worker:work:runs", where "?" marks a guess. Valid until the next call. */
const char *sts_story_tell_chain(const StsCapture *capture, const StsLinks *chain);
