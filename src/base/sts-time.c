#include "sts-time.h"

#include <glib/gi18n.h>
#include <langinfo.h>

static const struct {
  const char *name;
  StsTime length;
} units[] = {
    {N_("s"), STS_SECOND}, {N_("ms"), STS_MILLISECOND}, {N_("µs"), STS_MICROSECOND},
    {N_("ns"), 1},         {"us", STS_MICROSECOND},
};

const char *sts_time_scan(const char *text, const char *end, StsTime unit, StsTime *time) {
  const char *at = text;
  StsTime whole = 0, fraction = 0, value;

  for (; at < end && *at >= '0' && *at <= '9'; at++) {
    if (whole >= STS_TIME_LIMIT / 10)
      return NULL;
    whole = whole * 10 + (*at - '0');
  }
  if (at + 1 < end && *at == '.' && at[1] >= '0' && at[1] <= '9') {
    StsTime scale = 1;
    for (at++; at < end && *at >= '0' && *at <= '9'; at++) {
      if (scale < unit) {
        fraction = fraction * 10 + (*at - '0');
        scale *= 10;
      }
    }
    for (; scale < unit; scale *= 10)
      fraction *= 10;
  }
  if (at == text || __builtin_mul_overflow(whole, unit, &value) || value >= STS_TIME_LIMIT - unit)
    return NULL;
  *time = value + fraction;
  return at;
}

gboolean sts_time_parse(const char *text, StsTime unit, StsTime *time) {
  g_autoptr(GString) plain = g_string_new(text);

  g_string_replace(plain, nl_langinfo(RADIXCHAR), ".", 1);
  char *number = g_strstrip(plain->str);
  char *end = number + strspn(number, "0123456789.");
  const char *suffix = end + strspn(end, " ");

  if (*suffix != '\0') {
    unit = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
      if (g_str_equal(suffix, units[i].name))
        unit = units[i].length;
  }
  return unit != 0 && sts_time_scan(number, end, unit, time) == end;
}

StsTime sts_time_pick_unit(StsTime time) {
  StsTime unit = 1;

  while (unit < STS_SECOND && ABS(time) >= unit * 1000)
    unit *= 1000;
  return unit;
}

/* Rounds to @step, a power of ten no larger than @unit. */
static char *format_number(StsTime time, StsTime unit, StsTime step, const char *point) {
  StsTime rounded = (ABS(time) + step / 2) / step * step;
  const char *sign = time < 0 ? "-" : "";
  int decimals = 0;

  for (StsTime place = step; place < unit; place *= 10)
    decimals++;
  if (decimals == 0)
    return g_strdup_printf("%s%" G_GINT64_FORMAT, sign, rounded / unit);
  return g_strdup_printf("%s%" G_GINT64_FORMAT "%s%0*" G_GINT64_FORMAT, sign, rounded / unit, point, decimals,
                         rounded % unit / step);
}

char *sts_format_time_in(StsTime time, StsTime unit, StsTime resolution) {
  StsTime step = 1;
  gsize i = 0;

  while (step < unit && step * 10 <= resolution)
    step *= 10;
  while (units[i].length > unit)
    i++;
  g_autofree char *number = format_number(time, unit, step, nl_langinfo(RADIXCHAR));
  return g_strconcat(number, " ", _(units[i].name), NULL);
}

char *sts_format_duration(StsTime duration) {
  return sts_format_time_in(duration, sts_time_pick_unit(duration), ABS(duration) / 1000);
}

char *sts_format_offset(StsTime offset) {
  return sts_format_time_in(offset, STS_MILLISECOND, offset % STS_MICROSECOND ? 1 : STS_MICROSECOND);
}

char *sts_format_seconds(StsTime time) {
  return format_number(time, STS_SECOND, 1, ".");
}
