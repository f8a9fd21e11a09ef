#include "sts-strace-line.h"

#include "sts-calls.h"

static gboolean is_name_character(char character) {
  return g_ascii_isalnum(character) || character == '_';
}

static StsText scan_name(StsText *text) {
  StsText name = {text->at, text->at};

  while (name.end < text->end && is_name_character(*name.end))
    name.end++;
  text->at = name.end;
  return name;
}

/* "123 " in a file, "[pid   123] " on a terminal. A number of ten digits is a time. */
static void scan_thread(StsText *text, StsStraceLine *line) {
  enum { MAX_TID = 1 << 22 };
  StsText rest = *text, name = {text->at, text->at};
  gboolean bracketed = sts_scan_literal(&rest, "[pid") && sts_scan_blanks(&rest);
  gint32 tid;

  if (!sts_scan_int(&rest, &tid) || tid <= 0 || tid > MAX_TID)
    return;
  if (sts_text_starts_with(rest, "<")) {
    name = sts_scan_until(&rest, '>');
    name.end = rest.at;
  }
  if ((bracketed && !sts_scan_char(&rest, ']')) || !sts_scan_blanks(&rest))
    return;
  line->tid = tid;
  line->thread_name = name;
  *text = rest;
}

static gboolean scan_clock(StsText *text, StsStraceLine *line) {
  StsText rest = *text;
  guint64 hours, minutes;
  StsTime whole_minutes = 0;

  if (!sts_scan_unsigned(&rest, &hours))
    return TRUE;
  line->clock = sts_scan_char(&rest, ':') ? STS_STRACE_TIME_OF_DAY : STS_STRACE_SECONDS;
  if (line->clock == STS_STRACE_TIME_OF_DAY) {
    if (!sts_scan_unsigned(&rest, &minutes) || !sts_scan_char(&rest, ':') || hours > 23 || minutes > 59)
      return FALSE;
    whole_minutes = (StsTime)(hours * 60 + minutes) * 60 * STS_SECOND;
    *text = rest;
  }
  StsText digits = *text;
  if (!sts_scan_time(text, STS_SECOND, &line->time))
    return FALSE;
  digits.end = text->at;
  line->n_decimals = sts_scan_past(&digits, ".") ? sts_text_length(digits) : 0;
  line->time += whole_minutes;
  return sts_scan_blanks(text);
}

gboolean sts_strace_line_parse(StsText text, StsStraceLine *line) {
  *line = (StsStraceLine){.thread_name = {text.at, text.at}, .call = {text.at, text.at}};
  sts_scan_blanks(&text);
  scan_thread(&text, line);
  if (!scan_clock(&text, line))
    return FALSE;
  /* What -r, -n and -i add. */
  if (sts_text_starts_with(text, "(+") && sts_scan_past(&text, ")"))
    sts_scan_blanks(&text);
  while (sts_text_starts_with(text, "[") && sts_scan_past(&text, "]"))
    sts_scan_blanks(&text);

  gboolean readable = TRUE;
  if (sts_scan_literal(&text, "+++ ")) {
    line->kind = sts_text_starts_with(text, "superseded") ? STS_STRACE_SIGNAL : STS_STRACE_EXIT;
  } else if (sts_scan_literal(&text, "--- ")) {
    line->kind = STS_STRACE_SIGNAL;
  } else {
    line->kind = sts_scan_literal(&text, "<... ") ? STS_STRACE_RESUMED : STS_STRACE_CALL;
    line->call = sts_scan_literal(&text, "???") ? (StsText){text.at - 3, text.at} : scan_name(&text);
    readable = !sts_text_is_empty(line->call) &&
               sts_scan_literal(&text, line->kind == STS_STRACE_RESUMED ? " resumed>" : "(");
  }
  line->rest = text;
  return readable;
}

/* Moves past one character, or a whole string or path: "a\"b", </tmp/a>. */
static inline void skip_token(StsText *text) {
  gboolean is_path = sts_text_starts_with(*text, "</");
  char first = *text->at++, last = is_path ? '>' : '"';

  if (first != '"' && !is_path)
    return;
  while (text->at < text->end && *text->at != last)
    text->at += *text->at == '\\' && text->at + 1 < text->end ? 2 : 1;
  sts_scan_char(text, last);
}

static StsTime find_duration(StsText text) {
  const char *start = sts_text_find_last(text, '<');
  StsTime duration;

  if (!start)
    return STS_NO_TIME;
  text.at = start + 1;
  return sts_scan_time(&text, STS_SECOND, &duration) && sts_text_is(text, ">") ? duration : STS_NO_TIME;
}

gboolean sts_strace_find_result(StsText rest, StsStraceResult *result) {
  while (!sts_text_is_empty(rest)) {
    gboolean is_bracket = *rest.at == ')';
    skip_token(&rest);
    if (!is_bracket || !sts_scan_blanks(&rest) || !sts_scan_literal(&rest, "= "))
      continue;

    guint64 number;
    result->duration = find_duration(rest);
    if ((sts_text_starts_with(rest, "0x") ? sts_scan_hex : sts_scan_unsigned)(&rest, &number))
      result->value = (gint64)number;
    else if (sts_text_starts_with(rest, "-1 EBADF "))
      result->value = -STS_LINUX_EBADF;
    else
      result->value = sts_text_starts_with(rest, "-1 EAGAIN ") ? -STS_LINUX_EAGAIN : -1;
    return TRUE;
  }
  return FALSE;
}

StsText sts_strace_scan_argument(StsText *rest) {
  sts_scan_blanks(rest);
  StsText argument = *rest;

  for (int depth = 0; !sts_text_is_empty(*rest); skip_token(rest)) {
    char character = *rest->at;
    depth += (character == '(' || character == '[' || character == '{') -
             (character == ')' || character == ']' || character == '}');
    if (depth < 0 || (depth == 0 && character == ','))
      break;
  }
  argument.end = rest->at;
  sts_scan_char(rest, ',');
  return argument;
}

guint64 sts_strace_argument_size(StsText argument) {
  guint64 number;

  return (sts_text_starts_with(argument, "0x") ? sts_scan_hex : sts_scan_unsigned)(&argument, &number)
             ? number
             : 0;
}

gint32 sts_strace_argument_number(StsText argument) {
  /* A name stands before those that are part of it. */
  static const struct {
    const char *name;
    gint32 number;
  } symbols[] = {
      {"AT_FDCWD", STS_LINUX_AT_FDCWD},
      {"F_DUPFD_CLOEXEC", STS_LINUX_F_DUPFD_CLOEXEC},
      {"F_DUPFD", STS_LINUX_F_DUPFD},
      {"F_SETFD", STS_LINUX_F_SETFD},
      {"CLOSE_RANGE_CLOEXEC", STS_LINUX_CLOSE_RANGE_CLOEXEC},
      {"EFD_CLOEXEC", STS_LINUX_O_CLOEXEC},
      {"TFD_CLOEXEC", STS_LINUX_O_CLOEXEC},
      {"FD_CLOEXEC", STS_LINUX_FD_CLOEXEC},
      {"_CLOEXEC", STS_LINUX_O_CLOEXEC},
      {"MS_SYNC", STS_LINUX_MS_SYNC},
      {"~0", -1},
  };
  StsText digits = argument;
  gboolean negative = sts_scan_char(&digits, '-');
  guint64 number;

  if ((sts_text_starts_with(digits, "0x") ? sts_scan_hex : sts_scan_unsigned)(&digits, &number))
    return (gint32)(negative ? -number : number);
  if (sts_text_starts_with(argument, "\""))
    return 0;
  argument = sts_scan_until(&argument, '<');
  for (gsize i = 0; i < G_N_ELEMENTS(symbols); i++)
    if (sts_text_find(argument, symbols[i].name))
      return symbols[i].number;
  /* No other command of fcntl may pass for F_DUPFD, which is 0. */
  return sts_text_starts_with(argument, "F_") ? -1 : 0;
}

/* What follows a backslash: up to three octal digits, "x" and two hexadecimal ones, or a letter. */
static char scan_escape(StsText *text) {
  static const char letters[] = "ntrvf", controls[] = "\n\t\r\v\f";
  guint base = sts_scan_char(text, 'x') ? 16 : 8, value = 0, n_digits = 0;

  for (; n_digits < (base == 16 ? 2 : 3) && text->at < text->end &&
         (guint)g_ascii_xdigit_value(*text->at) < base;
       n_digits++)
    value = value * base + g_ascii_xdigit_value(*text->at++);
  if (n_digits > 0 || sts_text_is_empty(*text))
    return (char)value;
  const char *letter = strchr(letters, *text->at++);
  return *(letter ? &controls[letter - letters] : text->at - 1);
}

/* Returns whether one of @ends was reached. */
static gboolean unescape(StsText from, const char *ends, GString *text) {
  g_string_truncate(text, 0);
  while (from.at < from.end && !strchr(ends, *from.at)) {
    if (sts_scan_char(&from, '\\'))
      g_string_append_c(text, scan_escape(&from));
    else
      g_string_append_c(text, *from.at++);
  }
  return from.at < from.end;
}

gboolean sts_strace_argument_string(StsText argument, GString *text) {
  return sts_scan_char(&argument, '"') && unescape(argument, "\"", text);
}

/* -yy nests more: "3</dev/null<char 1:3>>". */
gboolean sts_strace_argument_path(StsText argument, GString *text) {
  scan_name(&argument);
  return !sts_text_starts_with(argument, "<unfinished") && sts_scan_char(&argument, '<') &&
         unescape(argument, "<>", text);
}

gboolean sts_strace_makes_task(StsText call) {
  return sts_text_starts_with(call, "clone") || sts_text_is(call, "fork") || sts_text_is(call, "vfork");
}

gboolean sts_strace_is_notice(StsText text, gint32 *attached) {
  gboolean is_signed = sts_scan_past(&text, "strace: ");

  *attached = 0;
  if (sts_scan_literal(&text, "Process ") && sts_scan_int(&text, attached))
    return TRUE;
  return is_signed || sts_text_starts_with(text, "[ Process PID=");
}

gboolean sts_strace_is_suspended(StsText rest) {
  return sts_text_ends_with(rest, " ...>");
}

gboolean sts_strace_call_blocks(StsText call, StsText rest) {
  /* Each stands for its variants too, such as "ppoll_time64". With words, the arguments must have one. */
  static const struct {
    const char *call, *words[2];
  } calls[] = {
      {"futex_wait"},
      {"futex", {"FUTEX_WAIT", "FUTEX_LOCK_PI"}},
      {"poll"},
      {"ppoll"},
      {"select"},
      {"_newselect"},
      {"pselect6"},
      {"epoll_wait"},
      {"epoll_pwait"},
      {"nanosleep"},
      {"clock_nanosleep"},
      {"pause"},
      {"rt_sigsuspend"},
      {"rt_sigtimedwait"},
      {"restart_syscall"},
      {"wait4"},
      {"waitid"},
      {"waitpid"},
      {"accept"},
      {"io_getevents"},
      {"io_pgetevents"},
      {"io_uring_enter", {"IORING_ENTER_GETEVENTS"}},
      {"flock", {"LOCK_EX", "LOCK_SH"}},
      {"fcntl", {"SETLKW"}},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
    const char *const *words = calls[i].words;
    if (sts_text_starts_with(call, calls[i].call))
      return (!words[0] || sts_text_find(rest, words[0]) || (words[1] && sts_text_find(rest, words[1]))) &&
             !sts_text_find(rest, "WNOHANG") && !sts_text_find(rest, "LOCK_NB");
  }
  return FALSE;
}
