/* What the user asked for on the command line. */
#pragma once

#include "sts-selection.h"

/* The options that a command takes, besides the filters. */
typedef enum {
  STS_TAKES_JSON = 1 << 0,
  STS_TAKES_LIST = 1 << 1, /* --csv, --sort, --reverse and --top */
  STS_TAKES_TYPE = 1 << 2,
  STS_TAKES_GROUPS = 1 << 3,
  STS_TAKES_TREE = 1 << 4,
  STS_TAKES_PICTURE = 1 << 5,
  STS_TAKES_SAVING = 1 << 6, /* needs -o, and takes no filter but the range */
  STS_TAKES_SECOND_CAPTURE = 1 << 7,
  STS_TAKES_BUDGETS = 1 << 8,
  /* Without --all-threads, it covers the program: in any capture, or in our own recordings. */
  STS_TAKES_PROGRAM = 1 << 9,
  STS_TAKES_RECORDED_PROGRAM = 1 << 10,
  STS_TAKES_REPORT = 1 << 11, /* needs -o */
} StsTakes;

/* Texts are the bytes that the user gave, whatever the locale. */
typedef struct {
  char *path;
  char *other_path; /* the second capture, or the baseline */
  GStrv symbol_dirs;
  gboolean json, csv;

  StsTakes takes;
  gboolean all_threads;
  char *from, *to;
  GStrv names[STS_N_FACETS];
  gboolean flags[STS_N_FACETS]; /* for those that take no name */

  char *sort;
  gboolean reverse;
  int top; /* G_MAXINT for all */

  char *type, *group_by;
  gboolean bottom_up, hide_system;

  GStrv budgets;

  char *output;
  int width, height;
  gboolean dark, unfold, flame_charts;
} StsRequest;

/* @arguments starts with the command's name. Errors of usage are in the G_OPTION_ERROR domain. For --help
 * it prints the help, and leaves the path NULL. */
gboolean sts_request_parse(StsRequest *self, GStrv arguments, const char *summary, StsTakes takes,
                           GError **error);
void sts_request_clear(StsRequest *self);

/* The index of the term called @name; -1, with an error that lists the right names, if there is none. */
int sts_request_find_term(const char *option, const StsTerm *terms, const char *name, GError **error);

/* Looks up the request's names and times in @capture. A name that it lacks selects nothing, with a note
 * on standard error. */
StsFilter *sts_request_make_filter(const StsRequest *self, const StsCapture *capture, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsRequest, sts_request_clear)
