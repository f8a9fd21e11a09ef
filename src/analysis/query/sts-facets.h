/* The things that can be filtered by. Each has one descriptor, from which come its option, its list in the
 * window, the time that it selects and its totals. */
#pragma once

#include "sts-value.h"

typedef enum {
  STS_FACET_PROCESS,
  STS_FACET_THREAD,
  STS_FACET_CORE,
  STS_FACET_CATEGORY,
  STS_FACET_REASON,
  STS_FACET_WAIT,
  STS_FACET_RESOURCE,
  STS_FACET_READIER,
  STS_FACET_MARKER,
  STS_FACET_TASK,
  STS_FACET_FUNCTION,
  STS_FACET_FILE_IO,
  STS_FACET_FILE,
  STS_FACET_DIRECTION,
  STS_N_FACETS,
} StsFacet;

/* What has a facet's values. Choosing a value selects the time of each that has it. */
typedef enum {
  STS_ABOUT_THREADS = 1 << 0,
  STS_ABOUT_RUNS = 1 << 1,
  STS_ABOUT_STALLS = 1 << 2,
  STS_ABOUT_SPANS = 1 << 3,     /* their names */
  STS_ABOUT_TRANSFERS = 1 << 4, /* file operations, and the disk requests that name a file */
  STS_ABOUT_TASKS = 1 << 5,     /* their functions, and their loops' */
} StsSubject;

/* What a facet's values are. */
typedef enum {
  STS_DOMAIN_PROCESSES,
  STS_DOMAIN_THREADS,
  STS_DOMAIN_READIERS, /* threads, and STS_INTERRUPT */
  STS_DOMAIN_CORES,
  STS_DOMAIN_TERMS,
  STS_DOMAIN_RESOURCES, /* those that have a name */
  STS_DOMAIN_STRINGS,
  STS_DOMAIN_FUNCTIONS, /* strings too; a stall gives its stack, and has each function on that */
  STS_DOMAIN_ANY,       /* only 0, which every subject has */
} StsDomain;

/* What a subject gives that has no value. */
#define STS_LACKS_VALUE G_MAXUINT32
/* A value that nothing has, for a name that the capture does not know. */
#define STS_NO_VALUE (STS_INTERRUPT - 1)

typedef struct {
  StsTerm term;                   /* its name is the option's */
  const char *help, *placeholder; /* of that option; untranslated */
  StsSubject subject;
  StsDomain domain;
  const StsTerm *terms;

  /* The one for its subject. */
  guint32 (*of_thread)(const StsThread *thread);
  guint32 (*of_run)(const StsCapture *capture, const StsRuns *runs,
                    guint32 row); /* or of the stall after it */
  guint32 (*of_transfer)(const StsItems *items, guint32 row);
  /* of_run() for many rows, with no call for each. */
  void (*of_runs)(const StsCapture *capture, const StsRuns *runs, const guint32 *rows, guint n_rows,
                  guint32 *values);
} StsFacetInfo;

extern const StsFacetInfo sts_facets[STS_N_FACETS];

/* A set of facets, one bit each. */
typedef guint StsFacetMask;

#define STS_FACET_BIT(facet) (1U << (facet))
#define STS_ALL_FACETS (STS_FACET_BIT(STS_N_FACETS) - 1)
#define STS_STALL_FACETS sts_facets_about(STS_ABOUT_STALLS)
#define STS_FILE_FACETS sts_facets_about(STS_ABOUT_TRANSFERS)

#define STS_FOR_EACH_FACET(facet, mask) \
  for (StsFacetMask rest = (mask), facet = 0; rest && (facet = __builtin_ctz(rest), TRUE); rest &= rest - 1)

StsFacetMask sts_facets_about(StsSubject subjects) G_GNUC_CONST;

StsValue sts_facet_get_value(const StsCapture *capture, StsFacet facet, guint32 value);

/* "Worker 1 (145)", "/saves/game.log". */
char *sts_facet_label_value(const StsCapture *capture, StsFacet facet, guint32 value);

/* Appends to @values, an array of guint32, each that a user means by @name: an id or an exact name. */
void sts_facet_look_up(const StsCapture *capture, StsFacet facet, const char *name, GArray *values);

/* The same for those of the capture @to that have the name that @value has in @from. */
void sts_facet_translate(StsFacet facet, guint32 value, const StsCapture *from, const StsCapture *to,
                         GArray *values);
