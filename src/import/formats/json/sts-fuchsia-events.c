#include "sts-fuchsia-events.h"

#include "sts-task-state.h"

/* Traces from before priorities were recorded tell the idle threads only by ids above this. */
#define FIRST_IDLE_ID G_GINT64_CONSTANT(6444000000)

typedef struct {
  const char *tid, *pid, *priority;
} Keys;

static gint32 shorten_id(gint64 id, StsIdMap *long_ids) {
  return id <= G_MAXINT32 ? (gint32)id : G_MAXINT32 - (gint32)sts_id_map_number(long_ids, id);
}

static gint32 find_pid(const StsJsonArguments *record, const char *key) {
  gint64 pid = sts_json_arguments_find_count(record, key);

  return pid > 0 && pid <= G_MAXINT32 ? (gint32)pid : STS_NO_PID;
}

static gint32 read_side(const StsJsonArguments *record, Keys keys, StsIdMap *long_ids,
                        StsImporter *importer) {
  gint64 id = sts_json_arguments_find_count(record, keys.tid);
  gint64 priority = sts_json_arguments_find_count(record, keys.priority);

  if (id < 0)
    return STS_NO_TID;
  if (priority == 0 || (priority < 0 && id > FIRST_IDLE_ID))
    return 0;
  gint32 tid = shorten_id(id, long_ids);
  sts_importer_describe_thread(importer, tid, find_pid(record, keys.pid), STS_NO_STRING);
  return tid;
}

/* Zircon's are new, running, suspended, blocked, dying and dead. The second byte tells what blocks a thread.
 */
static guint32 convert_state(gint64 zircon_state) {
  static const char letters[] = "RRTS?X";
  guint8 basic = (guint8)zircon_state;
  guint32 state;

  return basic < strlen(letters) && letters[basic] != '?' && sts_task_state_parse(&letters[basic], 1, &state)
             ? state
             : STS_TASK_STATE_UNKNOWN;
}

static gboolean add_switch(const StsJsonArguments *record, StsIdMap *long_ids, StsImporter *importer) {
  gint64 core = sts_json_arguments_find_count(record, "cpu");
  gint32 from = read_side(record, (Keys){"out.tid", "out.pid", "out.prio"}, long_ids, importer);
  gint32 to = read_side(record, (Keys){"in.tid", "in.pid", "in.prio"}, long_ids, importer);
  StsEvent event = STS_EVENT_INIT;

  if (!sts_json_arguments_find_time(record, "ts", &event.time) || event.time < 0 || core < 0 ||
      core >= STS_MAX_CORES || from == STS_NO_TID || to == STS_NO_TID)
    return FALSE;
  event.type = STS_EVENT_SWITCH;
  event.core = (guint16)core;
  event.tid = from;
  event.context_switch = (StsSwitchEvent){
      .from_tid = from,
      .to_tid = to,
      .from_priority = STS_NO_PRIORITY,
      .to_priority = STS_NO_PRIORITY,
      .state = convert_state(from == 0 ? 0 : sts_json_arguments_find_count(record, "out.state"))};
  sts_importer_push(importer, &event);
  return TRUE;
}

gboolean sts_fuchsia_add_event(const StsJsonArguments *record, StsIdMap *long_ids, StsImporter *importer) {
  const char *phase = sts_strings_get(record->strings, sts_json_arguments_find_text(record, "ph"));

  if (g_str_equal(phase, "k"))
    return add_switch(record, long_ids, importer);
  StsStringId name = sts_json_arguments_find_text(record, "name");
  gint64 tid = sts_json_arguments_find_count(record, "tid");
  gint32 pid = find_pid(record, "pid");

  if (g_str_equal(phase, "t") && tid >= 0)
    sts_importer_describe_thread(importer, shorten_id(tid, long_ids), pid, name);
  else if (g_str_equal(phase, "p") && pid != STS_NO_PID)
    sts_slice_tracker_name_process(sts_importer_get_slices(importer), pid, name);
  return g_str_equal(phase, "t") || g_str_equal(phase, "p");
}
