/* Markers for Stallscope's recorder, for C and C++ on Linux. SPDX-License-Identifier: MIT
 *
 *   static const StallscopeSeries frames = {"MyGame", "Frames"};
 *
 *   stallscope_span_begin(&frames, "Frame");
 *   stallscope_counter(&frames, "Triangles", n_triangles);
 *   stallscope_span_end(&frames);
 *
 * There is nothing to link or to set up. Any thread may call these functions, and none changes errno. */
#ifndef STALLSCOPE_MARKERS_H
#define STALLSCOPE_MARKERS_H

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Each provider, series and thread gets a lane. The series may be NULL. */
typedef struct {
  const char *provider, *series;
} StallscopeSeries;

/* The protocol. Programs carry it compiled in, so it never changes.
 *
 * A recorder holds a read lock on one byte of /dev/null, which the kernel takes back however the
 * recorder ends. While it does, a marker is written to a descriptor that cannot exist: the call
 * fails at once, and the recorder sees it go by. */
#define STALLSCOPE_LOCK_PATH "/dev/null"
enum { STALLSCOPE_LOCK_OFFSET = 0x53545331, STALLSCOPE_MARKER_FD = -0x535453 };

enum {
  STALLSCOPE_BEGIN = 'B',
  STALLSCOPE_END = 'E',
  STALLSCOPE_FLAG = 'I',
  STALLSCOPE_MESSAGE = 'M',
  STALLSCOPE_COUNTER = 'C'
};

enum { STALLSCOPE_MAX_SERIES = 127, STALLSCOPE_MAX_TEXT = 750 };

/* Only the used part of the texts is written. */
typedef struct {
  double value;
  char kind;
  char texts[2 * (STALLSCOPE_MAX_SERIES + 1) + STALLSCOPE_MAX_TEXT + 1]; /* provider, series, name */
} StallscopeMarker;

#ifdef __cplusplus
extern "C" {
#endif

/* The eighth of a second in which the lock was last tried, times 2, plus 1 if it was held. Weak, so
 * that all files of a program share it. */
extern unsigned long stallscope_last_answer;
__attribute__((weak)) unsigned long stallscope_last_answer;

__attribute__((cold, noinline, unused)) static int stallscope_ask_(unsigned long period) {
  int saved_errno = errno;
  /* Unlike open() and close(), syscall() is no cancellation point. */
  int fd = (int)syscall(SYS_openat, AT_FDCWD, STALLSCOPE_LOCK_PATH, O_RDONLY | O_CLOEXEC);
  struct flock lock;
  int held;

  memset(&lock, 0, sizeof lock);
  lock.l_type = F_WRLCK;
  lock.l_start = STALLSCOPE_LOCK_OFFSET;
  lock.l_len = 1;
  held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  if (fd >= 0)
    syscall(SYS_close, fd);
  __atomic_store_n(&stallscope_last_answer, period * 2 + (held ? 1 : 0), __ATOMIC_RELAXED);
  errno = saved_errno;
  return held;
}

/* Whether markers are wanted, for skipping work that only makes their texts or values. */
static inline int stallscope_is_recording(void) {
  unsigned long answer = __atomic_load_n(&stallscope_last_answer, __ATOMIC_RELAXED), period;
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  period = (unsigned long)now.tv_sec * 8 + ((unsigned long)now.tv_nsec >> 27);
  return __builtin_expect(answer / 2 == period, 1) ? (int)(answer & 1) : stallscope_ask_(period);
}

static inline char *stallscope_append_(char *at, const char *text, size_t limit) {
  for (; text && *text && limit > 0; limit--)
    *at++ = *text++;
  *at = '\0';
  return at + 1;
}

__attribute__((noinline, unused)) static void stallscope_emit_(const StallscopeSeries *series, char kind,
                                                               const char *name, double value) {
  int saved_errno = errno;
  StallscopeMarker marker;
  char *end = stallscope_append_(marker.texts, series->provider, STALLSCOPE_MAX_SERIES);

  end = stallscope_append_(end, series->series, STALLSCOPE_MAX_SERIES);
  end = stallscope_append_(end, name, STALLSCOPE_MAX_TEXT);
  marker.value = value;
  marker.kind = kind;
  syscall(SYS_write, STALLSCOPE_MARKER_FD, &marker, (size_t)(end - (char *)&marker));
  errno = saved_errno;
}

/* Spans of one series nest, and end on the thread that began them. */
static inline void stallscope_span_begin(const StallscopeSeries *series, const char *name) {
  if (stallscope_is_recording())
    stallscope_emit_(series, STALLSCOPE_BEGIN, name, 0);
}

static inline void stallscope_span_end(const StallscopeSeries *series) {
  if (stallscope_is_recording())
    stallscope_emit_(series, STALLSCOPE_END, "", 0);
}

/* A named instant. */
static inline void stallscope_flag(const StallscopeSeries *series, const char *name) {
  if (stallscope_is_recording())
    stallscope_emit_(series, STALLSCOPE_FLAG, name, 0);
}

/* The value holds, for the whole process, until the next one of that name. */
static inline void stallscope_counter(const StallscopeSeries *series, const char *name, double value) {
  if (stallscope_is_recording())
    stallscope_emit_(series, STALLSCOPE_COUNTER, name, value);
}

/* Free text at an instant. It is formatted only while something records. */
__attribute__((format(printf, 2, 3))) static inline void stallscope_message(const StallscopeSeries *series,
                                                                            const char *format, ...) {
  if (stallscope_is_recording()) {
    int saved_errno = errno;
    char text[STALLSCOPE_MAX_TEXT + 1];
    va_list arguments;

    va_start(arguments, format);
    if (vsnprintf(text, sizeof text, format, arguments) >= 0)
      stallscope_emit_(series, STALLSCOPE_MESSAGE, text, 0);
    va_end(arguments);
    errno = saved_errno;
  }
}

/* A scope's span ends only if it began, so a recording that starts inside it gets no stray end. */
static inline const StallscopeSeries *stallscope_enter_scope_(const StallscopeSeries *series,
                                                              const char *name) {
  if (!stallscope_is_recording())
    return NULL;
  stallscope_emit_(series, STALLSCOPE_BEGIN, name, 0);
  return series;
}

static inline void stallscope_leave_scope_(const StallscopeSeries *const *series) {
  if (*series)
    stallscope_emit_(*series, STALLSCOPE_END, "", 0);
}

#ifdef __cplusplus
}
#endif

#define STALLSCOPE_JOIN_(a, b) a##b
#define STALLSCOPE_SCOPE_NAME_(number) STALLSCOPE_JOIN_(stallscope_scope_, number)

/* A span from here to the end of the block, however that is left; in C++, by an exception too. */
#define STALLSCOPE_SCOPE(series, name) \
  __attribute__((cleanup(stallscope_leave_scope_), unused)) const StallscopeSeries *const \
  STALLSCOPE_SCOPE_NAME_(__COUNTER__) = stallscope_enter_scope_(series, name)

#endif
