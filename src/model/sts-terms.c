#include "sts-terms.h"

#include <glib/gi18n.h>

const StsTerm sts_categories[] = {
    [STS_CATEGORY_SYNCHRONIZATION] = {"synchronization", N_("Synchronization")},
    [STS_CATEGORY_IO] = {"io", N_("I/O")},
    [STS_CATEGORY_SLEEP] = {"sleep", N_("Sleep")},
    [STS_CATEGORY_MEMORY] = {"memory", N_("Memory")},
    [STS_CATEGORY_UI] = {"ui", N_("UI")},
    [STS_CATEGORY_GPU] = {"gpu", N_("GPU")},
    [STS_CATEGORY_PREEMPTION] = {"preemption", N_("Preemption")},
    [STS_CATEGORY_UNKNOWN] = {"unknown", N_("Unknown wait")},
    [STS_CATEGORY_EXECUTION] = {"execution", N_("Execution")},
    {0},
};

const StsTerm sts_wait_reasons[] = {
    [STS_REASON_NONE] = {"not recorded", N_("Not recorded")},
    [STS_REASON_PREEMPTED] = {"preempted", N_("Preempted")},
    [STS_REASON_TIME_SLICE] = {"time slice over", N_("Time slice over")},
    [STS_REASON_YIELD] = {"yield", N_("Yield")},
    [STS_REASON_MUTEX] = {"mutex", N_("Mutex")},
    [STS_REASON_RW_LOCK] = {"read-write lock", N_("Read-write lock")},
    [STS_REASON_CONDITION] = {"condition", N_("Condition")},
    [STS_REASON_SEMAPHORE] = {"semaphore", N_("Semaphore")},
    [STS_REASON_BARRIER] = {"barrier", N_("Barrier")},
    [STS_REASON_JOIN] = {"join", N_("Thread join")},
    [STS_REASON_FUTEX] = {"futex", N_("Futex")},
    [STS_REASON_CHILD] = {"child process", N_("Child process")},
    [STS_REASON_SIGNAL] = {"signal", N_("Signal")},
    [STS_REASON_FILE_LOCK] = {"file lock", N_("File lock")},
    [STS_REASON_KERNEL_LOCK] = {"kernel lock", N_("Kernel lock")},
    [STS_REASON_KERNEL_WAIT] = {"kernel wait", N_("Kernel wait")},
    [STS_REASON_IPC] = {"ipc", N_("Call to another process")},
    [STS_REASON_EVENT] = {"event", N_("Event descriptor")},
    [STS_REASON_PIPE] = {"pipe", N_("Pipe")},
    [STS_REASON_SOCKET] = {"socket", N_("Socket")},
    [STS_REASON_TERMINAL] = {"terminal", N_("Terminal")},
    [STS_REASON_POLL] = {"poll", N_("Poll")},
    [STS_REASON_DISK_READ] = {"disk read", N_("Disk read")},
    [STS_REASON_DISK_WRITE] = {"disk write", N_("Disk write")},
    [STS_REASON_DISK] = {"disk", N_("Disk")},
    [STS_REASON_JOURNAL] = {"journal", N_("File system journal")},
    [STS_REASON_REMOTE_FILE] = {"remote file", N_("Remote file system")},
    [STS_REASON_FILE_READ] = {"file read", N_("File read")},
    [STS_REASON_FILE_WRITE] = {"file write", N_("File write")},
    [STS_REASON_PAGE_FAULT] = {"page fault", N_("Page fault")},
    [STS_REASON_RECLAIM] = {"memory reclaim", N_("Memory reclaim")},
    [STS_REASON_SLEEP] = {"sleep", N_("Sleep")},
    [STS_REASON_IDLE] = {"idle", N_("Waiting for work")},
    [STS_REASON_DISPLAY] = {"display server", N_("Display server")},
    [STS_REASON_GPU] = {"gpu", N_("GPU fence")},
    [STS_REASON_UNINTERRUPTIBLE] = {"uninterruptible", N_("Uninterruptible wait")},
    [STS_REASON_STOPPED] = {"stopped", N_("Stopped")},
    [STS_REASON_EXIT] = {"exit", N_("Thread exit")},
    [STS_REASON_WINDOWS] = {"Executive", N_("Kernel wait (Executive)")},
    {"FreePage", N_("Free page (FreePage)")},
    {"PageIn", N_("Page-in (PageIn)")},
    {"PoolAllocation", N_("Pool memory (PoolAllocation)")},
    {"DelayExecution", N_("Sleep (DelayExecution)")},
    {"Suspended", N_("Suspended (Suspended)")},
    {"UserRequest", N_("Object wait (UserRequest)")},
    {"WrExecutive", N_("Kernel wait (WrExecutive)")},
    {"WrFreePage", N_("Free page (WrFreePage)")},
    {"WrPageIn", N_("Page-in (WrPageIn)")},
    {"WrPoolAllocation", N_("Pool memory (WrPoolAllocation)")},
    {"WrDelayExecution", N_("Sleep (WrDelayExecution)")},
    {"WrSuspended", N_("Suspended (WrSuspended)")},
    {"WrUserRequest", N_("Window message (WrUserRequest)")},
    {"WrEventPair", N_("Event pair (WrEventPair)")},
    {"WrQueue", N_("Queue (WrQueue)")},
    {"WrLpcReceive", N_("Awaiting a call (WrLpcReceive)")},
    {"WrLpcReply", N_("Awaiting a reply (WrLpcReply)")},
    {"WrVirtualMemory", N_("Virtual memory (WrVirtualMemory)")},
    {"WrPageOut", N_("Page-out (WrPageOut)")},
    {"WrRendezvous", N_("Rendezvous (WrRendezvous)")},
    {"WrKeyedEvent", N_("Keyed event (WrKeyedEvent)")},
    {"WrTerminated", N_("Thread exit (WrTerminated)")},
    {"WrProcessInSwap", N_("Swap-in (WrProcessInSwap)")},
    {"WrCpuRateControl", N_("CPU limit (WrCpuRateControl)")},
    {"WrCalloutStack", N_("Callout stack (WrCalloutStack)")},
    {"WrKernel", N_("Kernel wait (WrKernel)")},
    {"WrResource", N_("Kernel lock (WrResource)")},
    {"WrPushLock", N_("Kernel lock (WrPushLock)")},
    {"WrMutex", N_("Mutex (WrMutex)")},
    {"WrQuantumEnd", N_("Time slice over (WrQuantumEnd)")},
    {"WrDispatchInt", N_("Preempted (WrDispatchInt)")},
    {"WrPreempted", N_("Preempted (WrPreempted)")},
    {"WrYieldExecution", N_("Yield (WrYieldExecution)")},
    {"WrFastMutex", N_("Kernel lock (WrFastMutex)")},
    {"WrGuardedMutex", N_("Kernel lock (WrGuardedMutex)")},
    {"WrRundown", N_("Rundown (WrRundown)")},
    {"WrAlertByThreadId", N_("Lock or condition (WrAlertByThreadId)")},
    {"WrDeferredPreempt", N_("Preempted (WrDeferredPreempt)")},
    {"WrPhysicalFault", N_("Physical fault (WrPhysicalFault)")},
    {"WrIoRing", N_("I/O ring (WrIoRing)")},
    {"WrMdlCache", N_("MDL cache (WrMdlCache)")},
    {"WrRcu", N_("RCU (WrRcu)")},
    {0},
};

G_STATIC_ASSERT(G_N_ELEMENTS(sts_wait_reasons) == STS_N_REASONS + 1);

StsWaitReason sts_wait_reason_generalize(StsWaitReason reason) {
  if (reason < STS_REASON_WINDOWS)
    return reason;
  switch (reason - STS_REASON_WINDOWS) {
  case 2: /* PageIn */
  case 9: /* WrPageIn */
    return STS_REASON_PAGE_FAULT;
  case 4:  /* DelayExecution */
  case 11: /* WrDelayExecution */
    return STS_REASON_SLEEP;
  case 6: /* UserRequest, which is for any kind of object */
    return STS_REASON_NONE;
  case 13: /* WrUserRequest */
  case 15: /* WrQueue */
  case 16: /* WrLpcReceive */
    return STS_REASON_IDLE;
  case 21: /* WrKeyedEvent */
  case 37: /* WrAlertByThreadId */
    return STS_REASON_FUTEX;
  case 27: /* WrResource */
  case 28: /* WrPushLock */
  case 29: /* WrMutex */
  case 34: /* WrFastMutex */
  case 35: /* WrGuardedMutex */
    return STS_REASON_KERNEL_LOCK;
  default:
    return STS_REASON_KERNEL_WAIT;
  }
}

const StsTerm sts_adjustments[] = {
    [STS_ADJUSTMENT_UNKNOWN] = {"unknown", N_("Not recorded")},
    [STS_ADJUSTMENT_NONE] = {"none", N_("None")},
    [STS_ADJUSTMENT_UNWAIT] = {"unwait", N_("Unwait")},
    [STS_ADJUSTMENT_BOOST] = {"boost", N_("Boost")},
    {0},
};

const StsTerm sts_states[] = {
    [STS_STATE_UNKNOWN] = {"unknown", N_("Not recorded")},
    [STS_STATE_RUNNABLE] = {"runnable", N_("Runnable (R)")},
    [STS_STATE_SLEEPING] = {"sleeping", N_("Sleeping (S)")},
    [STS_STATE_UNINTERRUPTIBLE] = {"uninterruptible", N_("Uninterruptible (D)")},
    [STS_STATE_IDLE] = {"idle", N_("Idle (I)")},
    [STS_STATE_STOPPED] = {"stopped", N_("Stopped (T)")},
    [STS_STATE_PARKED] = {"parked", N_("Parked (P)")},
    [STS_STATE_DEAD] = {"dead", N_("Exited (X)")},
    {0},
};

const StsTerm sts_thread_kinds[] = {
    [STS_KIND_WORKER] = {"worker", N_("Worker thread")},
    [STS_KIND_MAIN] = {"main", N_("Main thread")},
    [STS_KIND_THREAD_POOL] = {"thread-pool", N_("Thread pool")},
    [STS_KIND_CONCURRENCY_RUNTIME] = {"concurrency-runtime", N_("Concurrency runtime")},
    [STS_KIND_CLR_WORKER] = {"clr-worker", N_("CLR worker")},
    [STS_KIND_DEBUGGER_HELPER] = {"debugger-helper", N_("Debugger helper")},
    [STS_KIND_RPC] = {"rpc", N_("RPC thread")},
    [STS_KIND_OLE] = {"ole", N_("OLE thread")},
    [STS_KIND_WINSOCK] = {"winsock", N_("Winsock thread")},
    [STS_KIND_GRAPHICS] = {"graphics", N_("Graphics thread")},
    [STS_KIND_KERNEL] = {"kernel", N_("Kernel thread")},
    [STS_KIND_COLLECTOR] = {"collector", N_("Garbage collector")},
    [STS_KIND_COMPILER] = {"compiler", N_("JIT compiler")},
    {0},
};

const StsTerm sts_directions[] = {
    [STS_DIRECTION_READ] = {"read", N_("Read")},
    [STS_DIRECTION_WRITE] = {"write", N_("Write")},
    {0},
};

const char *sts_term_label(const StsTerm *term) {
  return _(term->label);
}

int sts_terms_find(const StsTerm *terms, const char *name) {
  for (int i = 0; terms[i].name; i++)
    if (g_str_equal(terms[i].name, name))
      return i;
  return -1;
}

char *sts_terms_list(const StsTerm *terms) {
  GString *list = g_string_new(terms->name);

  while ((++terms)->name)
    g_string_append_printf(list, ", %s", terms->name);
  return g_string_free(list, FALSE);
}
