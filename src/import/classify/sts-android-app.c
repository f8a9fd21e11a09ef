#include "sts-android-app.h"

#include "sts-rules.h"

#define LAUNCH "launching: "
#define FRAME "Choreographer#doFrame"

enum { KEPT_NAME_LENGTH = 15 }; /* the kernel has only the end of a package's name */

typedef enum { NO_APP, SYSTEM_APP, APP, LAUNCHED_APP } Standing;

/* Adds up each process's frames, and gathers the names of the packages that are launched. */
static void read_track(const StsCapture *capture, const StsTrack *track, guint8 *is_plain, StsTime *frames,
                       GHashTable *launched) {
  const StsItems *items = &track->items;

  for (guint32 row = 0; row < items->table.n_rows; row++) {
    if (is_plain[items->name[row]])
      continue;
    const char *name = sts_capture_string(capture, items->name[row]);
    if (g_str_has_prefix(name, LAUNCH)) {
      const char *package = name + strlen(LAUNCH);
      g_hash_table_add(launched, (char *)package);
      g_hash_table_add(launched, (char *)package + strlen(package) - MIN(strlen(package), KEPT_NAME_LENGTH));
    } else if (!g_str_has_prefix(name, FRAME)) {
      is_plain[items->name[row]] = TRUE;
    } else if (sts_is_thread(track->thread)) {
      guint32 process = sts_capture_thread(capture, track->thread)->process;
      if (process != STS_NO_PROCESS)
        frames[process] =
            MIN(frames[process] + sts_range_length(sts_items_range(items, row)), STS_TIME_LIMIT / 2);
    }
  }
}

static Standing judge(const char *name, StsTime frames, GHashTable *launched) {
  if (g_hash_table_contains(launched, name))
    return LAUNCHED_APP;
  if (frames == 0)
    return NO_APP;
  return sts_patterns_match(sts_rules_get()->system_apps, name) != STS_NO_RULE ? SYSTEM_APP : APP;
}

guint32 sts_find_android_app(const StsCapture *capture) {
  g_autofree guint8 *is_plain = g_new0(guint8, sts_strings_count(capture->strings));
  g_autofree StsTime *frames = g_new0(StsTime, capture->processes->len + 1);
  g_autoptr(GHashTable) launched = g_hash_table_new(g_str_hash, g_str_equal);
  guint32 app = STS_NO_PROCESS;
  Standing best = NO_APP;

  for (guint i = 0; i < capture->tracks->len; i++)
    if (sts_capture_track(capture, i)->channel.kind == STS_CHANNEL_MARKER)
      read_track(capture, sts_capture_track(capture, i), is_plain, frames, launched);
  for (guint32 i = 0; i < capture->processes->len; i++) {
    Standing standing = judge(sts_capture_process(capture, i)->name, frames[i], launched);
    if (standing > best || (standing == best && best != NO_APP && frames[i] > frames[app])) {
      best = standing;
      app = i;
    }
  }
  return app;
}
