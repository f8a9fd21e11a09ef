#include "sts-task-stats.h"

#include "sts-chain.h"

static void group_by_names(StsSpanGroups *groups, const StsSelection *selection, StsElement task) {
  const StsItems *tasks = sts_element_items(selection->capture, task);
  const StsStringId names[] = {tasks->name[task.row], STS_SPARSE_GET(tasks, detail, task.row)};

  for (guint i = 0; i < (names[0] == names[1] ? 1 : 2); i++)
    if (sts_filter_admits(selection->filter, STS_FACET_TASK, names[i]))
      sts_span_groups_add(groups, names[i], names[i], task);
}

static void group_by_loop(StsSpanGroups *groups, const StsSelection *selection, StsElement task) {
  const StsThread *thread = sts_capture_thread(selection->capture, task.owner);
  StsStringId loop = STS_SPARSE_GET(&thread->tasks, detail, task.row);

  sts_span_groups_add(groups, sts_id_pair(sts_hash_thread_name(thread), loop), loop, task);
}

StsResultTable *sts_task_stats_new(StsSelection *selection, StsQueryContext *context, GError **error) {
  return sts_span_stats_new_grouped(selection, STS_ITEMS_TASKS, group_by_names, context, error);
}

StsResultTable *sts_loop_stats_new(StsSelection *selection, StsQueryContext *context, GError **error) {
  return sts_span_stats_new_grouped(selection, STS_ITEMS_TASKS, group_by_loop, context, error);
}
