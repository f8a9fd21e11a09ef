/* Calls between Android's processes. */
#include "sts-tracepoint.h"

enum { ID, TO_THREAD, REPLY, FLAGS };
enum { TF_ONE_WAY = 1 };

static gboolean build_message(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event) {
  event->binder = (StsBinderEvent){.id = (guint32)sts_slots_number(slots, ID),
                                   .to_tid = (gint32)sts_slots_number(slots, TO_THREAD),
                                   .is_reply = sts_slots_number(slots, REPLY) != 0,
                                   .is_one_way = (sts_slots_number(slots, FLAGS) & TF_ONE_WAY) != 0};
  return TRUE;
}

static const StsEventClass message = {
    build_message, {"debug_id|transaction", "to_thread|dest_thread", "reply", "flags"}, 1};

const StsTracepoint sts_binder_tracepoints[] = {
    {"binder_transaction", STS_EVENT_BINDER_SEND, &message, "debug_id - - to_thread reply - flags"},
    {"binder_transaction_received", STS_EVENT_BINDER_RECEIVE, &message, "debug_id"},
    {"binder_transaction_alloc_buf", STS_EVENT_OTHER},
    {0},
};
