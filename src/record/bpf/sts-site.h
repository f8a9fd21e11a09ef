/* A site is an instruction that gets a probe. A plan is the sites of one file that serve one purpose. */
#pragma once

#include <linux/types.h>

enum {
  STS_MAX_PLANS = 1024,
  STS_MAX_SITES = 512, /* in a plan */

  /* A plan with more hits than this in a second is dropped. */
  STS_MAX_HITS = 10000,
};

/* One instruction can have several. */
typedef enum {
  STS_SITE_ENTERS = 1 << 0,
  STS_SITE_RETURNS = 1 << 1,
  STS_SITE_JUMPS_AWAY =
      1 << 2, /* to a function that is not known beforehand, and that returns for this one */
  STS_SITE_AFTER_CALL = 1 << 3, /* where a function that jumps away comes back to */
  STS_SITE_REPEATS = 1 << 4,    /* jumps to the entry, which is then no new call */
  STS_SITE_CATCHES = 1 << 5,
  STS_SITE_LONG_JUMPS = 1 << 6, /* the hit's sp is the one that glibc's longjmp restores */
  STS_SITE_IN_GO = 1 << 7,
  /* The entry of a look-up. Only its return is told, and only if that argument names a present call. */
  STS_SITE_NAME_IS_FIRST = 1 << 8,
  STS_SITE_NAME_IS_SECOND = 1 << 9,
  STS_SITE_IN_LOOKUP = 1 << 10,

  /* No site has these. They make a hit a notice about its plan. */
  STS_SITE_TOO_OFTEN = 1 << 14,
  STS_SITE_REFUSED = 1 << 15, /* the hit's value is an errno */
} StsSiteRole;

typedef struct {
  __u64 offset;    /* in the file */
  __u32 semaphore; /* the offset of a USDT probe's counter, or 0 */
  __u32 roles;
} StsSite;

#define STS_COOKIE(plan, site, roles) ((__u64)(plan) << 32 | (__u64)(site) << 16 | ((roles)&0xffff))
#define STS_COOKIE_PLAN(cookie) ((__u32)((cookie) >> 32))
#define STS_COOKIE_SITE(cookie) ((__u16)((cookie) >> 16))
#define STS_COOKIE_ROLES(cookie) ((__u16)(cookie))
