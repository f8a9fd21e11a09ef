#include "sts-task-ids.h"

#include <glib/gi18n.h>

enum { TREE_PROCESSES = 1, TREE_THREADS = 2, ENTRY_ID = 1, PROCESS_PARENT = 2, PROCESS_COMMAND = 3 };
enum { FIRST_STAND_IN = 2000000001, SEVERAL = 0 };

struct _StsTaskIds {
  StsImporter *importer;
  StsStrings *strings;

  StsIdMap inner_pids; /* of the processes that are in a namespace */
  StsIdMap root_pids;  /* an inner pid → its process, or SEVERAL */
  StsIdMap root_tids;  /* a root pid, and an inner or root id of one of its threads → that thread */

  StsIdMap wide_ids, idle_threads;
};

StsTaskIds *sts_task_ids_new(StsImporter *importer) {
  StsTaskIds *self = g_new0(StsTaskIds, 1);

  self->importer = importer;
  self->strings = sts_importer_get_capture(importer)->strings;
  return self;
}

void sts_task_ids_free(StsTaskIds *self) {
  sts_id_map_clear(&self->inner_pids);
  sts_id_map_clear(&self->root_pids);
  sts_id_map_clear(&self->root_tids);
  sts_id_map_clear(&self->wide_ids);
  sts_id_map_clear(&self->idle_threads);
  g_free(self);
}

StsStringId sts_name_program(StsText command, StsStrings *strings) {
  /* A kernel thread's name can hold a slash too, but not at its start. */
  if (sts_text_starts_with(command, "/") || sts_text_starts_with(command, "./")) {
    command = sts_scan_word(&command);
    command.at = sts_text_find_last(command, '/') + 1;
  }
  return sts_text_intern(command, strings);
}

/* Namespaces nest, and a program sees the innermost. Not positive if it is in none. */
static gint32 read_inner_id(const StsMessage *entry, guint field) {
  StsWireNumbers ids = sts_message_numbers(entry, field, FALSE);
  gint32 innermost = 0;

  for (guint64 id; sts_wire_numbers_next(&ids, &id);)
    innermost = (gint32)id;
  return innermost;
}

/* Where an inner id equals another thread's root id, the inner one is meant. */
static void relate_thread(StsTaskIds *self, gint32 pid, gint32 tid, gint32 inner_tid) {
  if (sts_id_map_get(&self->root_tids, sts_id_pair(pid, tid)) == STS_NO_ID)
    sts_id_map_set(&self->root_tids, sts_id_pair(pid, tid), tid);
  sts_id_map_set(&self->root_tids, sts_id_pair(pid, inner_tid), tid);
}

static void add_thread(StsTaskIds *self, gint32 tid, const StsMessage *entry) {
  enum { NAME = 2, PID = 3, INNER_IDS = 4 };
  gint32 pid = (gint32)sts_message_number(entry, PID), inner_tid = read_inner_id(entry, INNER_IDS);

  sts_importer_describe_thread(self->importer, tid, pid, sts_message_string(entry, NAME, self->strings));
  if (inner_tid > 0)
    relate_thread(self, pid, tid, inner_tid);
}

static void add_process(StsTaskIds *self, gint32 pid, const StsMessage *entry) {
  enum { INNER_IDS = 6 };
  gint32 inner_pid = read_inner_id(entry, INNER_IDS);
  StsText rest = entry->whole, command;
  StsStringId name = sts_wire_scan_repeated(&rest, PROCESS_COMMAND, &command)
                         ? sts_name_program(command, self->strings)
                         : STS_NO_STRING;

  sts_importer_describe_thread(self->importer, pid, pid, name);
  sts_importer_describe_parent(self->importer, pid, (gint32)sts_message_number(entry, PROCESS_PARENT));
  sts_slice_tracker_name_process(sts_importer_get_slices(self->importer), pid, name);
  if (inner_pid <= 0)
    return;
  guint32 earlier = sts_id_map_get(&self->root_pids, inner_pid);
  sts_id_map_set(&self->root_pids, inner_pid,
                 earlier == STS_NO_ID || earlier == (guint32)pid ? pid : SEVERAL);
  sts_id_map_set(&self->inner_pids, pid, inner_pid);
  relate_thread(self, pid, pid, inner_pid);
}

void sts_task_ids_add_tree(StsTaskIds *self, StsText tree) {
  StsWireField field;
  StsMessage entry;

  while (sts_wire_scan_field(&tree, &field)) {
    sts_message_decode(&entry, sts_wire_value_bytes(field.value));
    gint32 id = (gint32)sts_message_number(&entry, ENTRY_ID);
    if (id > 0 && field.id == TREE_THREADS)
      add_thread(self, id, &entry);
    else if (id > 0 && field.id == TREE_PROCESSES)
      add_process(self, id, &entry);
  }
}

gint32 sts_task_ids_narrow(StsTaskIds *self, guint64 id) {
  if (sts_id_map_get(&self->idle_threads, id) != STS_NO_ID)
    return 0;
  if (id < FIRST_STAND_IN)
    return (gint32)id;
  return FIRST_STAND_IN + (gint32)MIN(sts_id_map_number(&self->wide_ids, id), G_MAXINT32 - FIRST_STAND_IN);
}

void sts_task_ids_add_generic_tree(StsTaskIds *self, StsText tree) {
  enum { THREAD_PID = 2, THREAD_NAME = 3, THREAD_IS_IDLE = 5 };
  StsWireField field;
  StsMessage entry;

  while (sts_wire_scan_field(&tree, &field)) {
    sts_message_decode(&entry, sts_wire_value_bytes(field.value));
    guint64 id = sts_message_number(&entry, ENTRY_ID);
    if (field.id == TREE_THREADS && sts_message_number(&entry, THREAD_IS_IDLE)) {
      sts_id_map_number(&self->idle_threads, id);
    } else if (field.id == TREE_THREADS) {
      gint32 tid = sts_task_ids_narrow(self, id);
      sts_importer_describe_thread(self->importer, tid,
                                   sts_task_ids_narrow(self, sts_message_number(&entry, THREAD_PID)),
                                   sts_message_string(&entry, THREAD_NAME, self->strings));
    } else if (field.id == TREE_PROCESSES) {
      StsText command = sts_message_bytes(&entry, PROCESS_COMMAND);
      gint32 pid = sts_task_ids_narrow(self, id);
      sts_importer_describe_parent(self->importer, pid,
                                   sts_task_ids_narrow(self, sts_message_number(&entry, PROCESS_PARENT)));
      sts_slice_tracker_name_process(sts_importer_get_slices(self->importer), pid,
                                     sts_name_program(sts_scan_word(&command), self->strings));
    }
  }
}

static StsGivenId as_text(const StsTaskIds *self, gint64 id) {
  char digits[24];

  g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, id);
  return STS_GIVEN_TEXT | sts_strings_add(self->strings, digits);
}

static StsGivenId as_given(const StsTaskIds *self, gint64 id) {
  guint32 number = id >= 0 && id < FIRST_STAND_IN ? STS_NO_ID : sts_id_map_get(&self->wide_ids, id);

  if (number <= G_MAXINT32 - FIRST_STAND_IN)
    return FIRST_STAND_IN + number;
  return id >= 0 && id <= G_MAXINT32 ? (StsGivenId)id : as_text(self, id);
}

StsGivenId sts_task_ids_resolve_process(const StsTaskIds *self, gint32 writer, gint64 pid) {
  guint32 own = sts_id_map_get(&self->inner_pids, writer);

  if (own == STS_NO_ID || pid == writer)
    return as_given(self, pid);
  if (pid == own)
    return writer;
  /* A profiler names other processes of its namespace. The tree does not say which those are. */
  guint32 other = sts_id_map_get(&self->root_pids, pid);
  return other != STS_NO_ID && other != SEVERAL ? other : as_given(self, pid);
}

StsGivenId sts_task_ids_resolve_thread(const StsTaskIds *self, gint32 writer, StsGivenId pid, gint64 tid) {
  if (sts_id_map_get(&self->inner_pids, writer) == STS_NO_ID ||
      sts_id_map_get(&self->inner_pids, pid) == STS_NO_ID)
    return as_given(self, tid);
  guint32 root = tid == (gint32)tid ? sts_id_map_get(&self->root_tids, sts_id_pair(pid, tid)) : STS_NO_ID;

  /* As a number, an inner id would be taken for the thread that has it outside. */
  return root != STS_NO_ID ? root : as_text(self, tid);
}

void sts_task_ids_report(const StsTaskIds *self) {
  gulong n_wide = self->wide_ids.n_used;

  if (n_wide > 0)
    sts_importer_warn(self->importer,
                      ngettext("%lu thread or process id is too large, and is shown as %d.",
                               "%lu thread or process ids are too large, and are numbered from %d instead.",
                               n_wide),
                      n_wide, FIRST_STAND_IN);
}
