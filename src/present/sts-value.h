/* One cell of a table, before it becomes text, JSON or CSV. */
#pragma once

#include "sts-links.h"

typedef enum {
  STS_VALUE_NULL, /* the capture does not tell */
  STS_VALUE_BOOLEAN,
  STS_VALUE_ID, /* a number that is no amount: a thread id, a core, a priority */
  STS_VALUE_TIME,
  /* Amounts. */
  STS_VALUE_DURATION,
  STS_VALUE_BYTES,
  STS_VALUE_COUNT,
  STS_VALUE_PERCENT,
  /* Shown and sorted as text. */
  STS_VALUE_TEXT,
  STS_VALUE_TERM,
  STS_VALUE_THREAD,
  STS_VALUE_PROCESS,
  STS_VALUE_RESOURCE,
  STS_VALUE_STACK,
  STS_VALUE_CHAIN,
} StsValueType;

/* Owns nothing. Two values of one type are equal if their numbers are, whichever member was set. */
typedef struct {
  StsValueType type;
  union {
    gint64 number;
    double percent;
    const char *text;
    const StsTerm *term;
    const StsLinks *chain;
  };
} StsValue;

#define STS_NULL_VALUE ((StsValue){STS_VALUE_NULL})

static inline StsValue sts_value(StsValueType type, gint64 number) {
  return (StsValue){type, .number = number};
}

static inline StsValue sts_value_if(gboolean known, StsValueType type, gint64 number) {
  return known ? sts_value(type, number) : STS_NULL_VALUE;
}

static inline StsValue sts_value_percent(double percent) {
  return (StsValue){STS_VALUE_PERCENT, .percent = percent};
}

/* An empty text is a null. */
static inline StsValue sts_value_text(const char *text) {
  StsValue value = sts_value(*text ? STS_VALUE_TEXT : STS_VALUE_NULL, 0);

  value.text = *text ? text : NULL;
  return value;
}

static inline StsValue sts_value_term(const StsTerm *term) {
  StsValue value = sts_value(STS_VALUE_TERM, 0);

  value.term = term;
  return value;
}

static inline StsValue sts_value_chain(const StsLinks *chain) {
  StsValue value = sts_value(STS_VALUE_CHAIN, 0);

  value.chain = chain;
  return value;
}

/* A thread's id; 0 for an idle core, and null where there is none, as in formats that only name threads. */
static inline StsValue sts_value_tid(const StsCapture *capture, StsThreadId thread) {
  gint32 tid = sts_is_thread(thread) ? sts_capture_thread(capture, thread)->tid : thread == STS_IDLE ? 0 : -1;

  return sts_value_if(tid >= 0, STS_VALUE_ID, tid);
}

/* The bit of a thread's number that says that it is a guess. */
#define STS_VALUE_INFERRED (G_GINT64_CONSTANT(1) << 32)

static inline StsValue sts_value_readier(StsThreadId thread, gboolean is_inferred) {
  return sts_value_if(thread != STS_NO_THREAD, STS_VALUE_THREAD,
                      thread | (is_inferred ? STS_VALUE_INFERRED : 0));
}

static inline gboolean sts_value_type_is_amount(StsValueType type) {
  return type >= STS_VALUE_DURATION && type <= STS_VALUE_PERCENT;
}

static inline gboolean sts_value_type_is_text(StsValueType type) {
  return type >= STS_VALUE_TEXT;
}

/* For people; "" for a null. */
char *sts_value_label(const StsCapture *capture, StsValue value);

/* For programs: untranslated, exact, and with a stack's functions innermost first, between semicolons. */
void sts_value_append_plain(const StsCapture *capture, StsValue value, GString *text);
