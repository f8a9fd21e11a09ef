#include "sts-filtered-lanes.h"

typedef struct {
  StsSelection *selection;
  GArray *in_sight; /* StsThreadId */
  StsThreadId wanted;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  StsTime most = 0;

  for (guint i = 0; i < job->in_sight->len; i++)
    if (sts_selection_measure_thread(job->selection, g_array_index(job->in_sight, StsThreadId, i)) > 0)
      return;
  for (StsThreadId thread = 0; thread < job->selection->capture->threads->len; thread++) {
    StsTime time = sts_selection_measure_thread(job->selection, thread);
    job->wanted = time > most ? thread : job->wanted;
    most = MAX(most, time);
  }
}

static void finish_job(gpointer timeline, gpointer data) {
  StsSession *session = STS_PANE(timeline)->session;
  const Job *job = data;

  if (job->wanted != STS_NO_THREAD && job->selection == session->selection)
    sts_session_reveal_lane(session, (StsLaneId){STS_LANE_THREAD, job->wanted});
}

static void clear_job(gpointer data) {
  Job *job = data;

  sts_selection_unref(job->selection);
  g_array_unref(job->in_sight);
}

void sts_reveal_filtered_lanes(StsQuery *slot, StsTimeline *timeline) {
  static const StsQueryType busiest_query = {run_job, finish_job, clear_job, sizeof(Job)};
  StsScene scene = sts_timeline_get_scene(timeline);
  Job job = {sts_selection_ref(STS_PANE(timeline)->session->selection),
             g_array_new(FALSE, FALSE, sizeof(StsThreadId)), STS_NO_THREAD};

  for (guint i = 0; i < scene.lanes->lanes->len; i++) {
    const StsLane *lane = sts_lanes_get(scene.lanes, i);
    if (lane->id.kind == STS_LANE_THREAD && sts_scene_scroll_to(&scene, lane) == scene.scroll)
      g_array_append_val(job.in_sight, lane->id.index);
  }
  sts_query_start(slot, &busiest_query, timeline, &job);
}
