#include "sts-wait-fields.h"

#include "sts-holds.h"

static const StsThread *thread_of(const StsSelection *selection, StsElement stall) {
  return sts_capture_thread(selection->capture, stall.owner);
}

static StsWait wait_of(const StsSelection *selection, StsElement stall) {
  return sts_runs_get_wait(selection->capture, &thread_of(selection, stall)->runs, stall.row);
}

static StsHold hold_of(const StsSelection *selection, StsElement stall) {
  return sts_thread_find_main_hold(thread_of(selection, stall), stall.row);
}

StsValue sts_get_wait_kind(const StsSelection *selection, StsElement stall) {
  return sts_value_term(&sts_wait_kinds[wait_of(selection, stall).kind]);
}

StsValue sts_get_wait_name(const StsSelection *selection, StsElement stall) {
  StsResourceId id = wait_of(selection, stall).resource;
  const StsResource *resource = sts_capture_resource(selection->capture, id);

  return sts_value_if(resource->name != STS_NO_STRING, STS_VALUE_RESOURCE, id);
}

StsValue sts_get_wait_inferred(const StsSelection *selection, StsElement stall) {
  return sts_value(STS_VALUE_BOOLEAN,
                   sts_thread_wait_is_inferred(selection->capture, thread_of(selection, stall), stall.row));
}

StsValue sts_get_holder(const StsSelection *selection, StsElement stall) {
  StsHold hold = hold_of(selection, stall);

  return sts_value_readier(hold.holder, hold.is_inferred);
}

StsValue sts_get_holder_tid(const StsSelection *selection, StsElement stall) {
  return sts_value_tid(selection->capture, hold_of(selection, stall).holder);
}

StsValue sts_get_holder_name(const StsSelection *selection, StsElement stall) {
  StsHold hold = hold_of(selection, stall);

  return sts_value_text(
      sts_is_thread(hold.holder) ? sts_capture_thread(selection->capture, hold.holder)->channel.name : "");
}

StsValue sts_get_holder_inferred(const StsSelection *selection, StsElement stall) {
  StsHold hold = hold_of(selection, stall);

  return sts_value_if(hold.holder != STS_NO_THREAD, STS_VALUE_BOOLEAN, hold.is_inferred);
}

StsValue sts_get_holder_time(const StsSelection *selection, StsElement stall) {
  StsHold hold = hold_of(selection, stall);

  return sts_value_if(hold.holder != STS_NO_THREAD, STS_VALUE_DURATION, hold.time);
}

StsValue sts_get_idle(const StsSelection *selection, StsElement stall) {
  return sts_value(STS_VALUE_BOOLEAN, !sts_runs_are_held_up(&thread_of(selection, stall)->runs, stall.row,
                                                            wait_of(selection, stall).kind));
}

StsValue sts_get_retry(const StsSelection *selection, StsElement stall) {
  return sts_value(STS_VALUE_BOOLEAN,
                   sts_runs_have_wait_flag(&thread_of(selection, stall)->runs, stall.row, STS_WAIT_RETRY));
}
