#include "sts-advice.h"

#include <glib/gi18n.h>

static const char *const lacks[STS_N_LACKS] = {
    [STS_LACK_SWITCHES] = N_("This capture has no context switches."),
    [STS_LACK_WAKEUPS] = N_("No wake-up was recorded."),
    [STS_LACK_STACK] = N_("No stack was recorded."),
    [STS_LACK_SAMPLES] = N_("This capture has no samples."),
    [STS_LACK_MARKERS] = N_("This capture has no markers."),
    [STS_LACK_FILE_OPERATIONS] = N_("This capture has no file operations."),
    [STS_LACK_DISK_REQUESTS] = N_("This capture has no disk requests."),
    [STS_LACK_GPU_PACKETS] = N_("This capture has no GPU packets."),
    [STS_LACK_TASKS] =
        N_("This capture has no tasks: no stacks show a thread that waits for work in a loop."),
};

#define TRACEPOINT_REMEDIES \
  [STS_LACK_SWITCHES] = N_("Record sched:sched_switch and sched:sched_waking."), \
  [STS_LACK_WAKEUPS] = N_("Record sched:sched_waking on all cores."), \
  [STS_LACK_DISK_REQUESTS] = N_("Record block:block_rq_issue and block:block_rq_complete."), \
  [STS_LACK_GPU_PACKETS] = N_("Record the gpu_scheduler events.")

/* NULL where the tracer cannot record it. */
static const char *const remedies[STS_N_TRACERS][STS_N_LACKS] = {
    [STS_TRACER_FTRACE] =
        {
            TRACEPOINT_REMEDIES,
            [STS_LACK_STACK] = N_("Record with ftrace’s stacktrace option, or with “trace-cmd record -T”."),
            [STS_LACK_MARKERS] = N_("Write them to trace_marker, and record ftrace:print."),
            [STS_LACK_FILE_OPERATIONS] = N_("Record the syscalls events for open, read and write."),
        },
    [STS_TRACER_PERF] =
        {
            TRACEPOINT_REMEDIES,
            [STS_LACK_STACK] = N_("Record with “perf record --call-graph dwarf”."),
            [STS_LACK_SAMPLES] = N_("Record with “perf record -e cpu-clock -g”."),
            [STS_LACK_MARKERS] = N_("Write them to trace_marker, and record ftrace:print."),
            [STS_LACK_FILE_OPERATIONS] = N_("Record the syscalls events for open, read and write."),
        },
    [STS_TRACER_PERFETTO] =
        {
            TRACEPOINT_REMEDIES,
            [STS_LACK_STACK] = N_("Record linux.perf with sched_switch as its timebase."),
            [STS_LACK_SAMPLES] = N_("Record the data source linux.perf."),
            [STS_LACK_MARKERS] = N_("Record the data source track_event, or atrace categories."),
            [STS_LACK_FILE_OPERATIONS] = N_("Record the raw_syscalls events, or those of the file system."),
        },
    [STS_TRACER_ATRACE] =
        {
            [STS_LACK_SWITCHES] = N_("Record the category “sched”."),
            [STS_LACK_WAKEUPS] = N_("Record the category “sched”."),
            [STS_LACK_MARKERS] = N_("Record categories such as “gfx” and “view”, and name the app with -a."),
            [STS_LACK_FILE_OPERATIONS] = N_("Record the category “disk”."),
            [STS_LACK_DISK_REQUESTS] = N_("Record the category “disk”."),
        },
    [STS_TRACER_STRACE] =
        {
            [STS_LACK_FILE_OPERATIONS] = N_("Trace the calls that open, read and write."),
        },
    [STS_TRACER_ETW] =
        {
            [STS_LACK_SWITCHES] = N_("Record with “wpr -start CPU” or “PerfView /ThreadTime collect”."),
            [STS_LACK_WAKEUPS] = N_("Record with “wpr -start CPU”, or with xperf’s DISPATCHER flag."),
            [STS_LACK_STACK] =
                N_("Record with “wpr -start CPU”, or with xperf’s “-stackwalk CSwitch+ReadyThread”."),
            [STS_LACK_SAMPLES] = N_("Record with “wpr -start CPU”."),
            [STS_LACK_MARKERS] = N_(
                "Write them with TraceLogging, EventSource or the Concurrency Visualizer SDK, and record their provider."),
            [STS_LACK_FILE_OPERATIONS] = N_("Record with “wpr -start FileIO”."),
            [STS_LACK_DISK_REQUESTS] = N_("Record with “wpr -start DiskIO”."),
            [STS_LACK_GPU_PACKETS] = N_("Record with “wpr -start GPU”."),
        },
    [STS_TRACER_STALLSCOPE] =
        {
            [STS_LACK_SWITCHES] = N_("Record for longer."),
            [STS_LACK_WAKEUPS] = N_("It came before the recording began, or the kernel did not report it."),
            [STS_LACK_STACK] = N_(
                "Other programs have stacks only with --other-stacks, and no switch has one with --no-switch-stacks."),
            [STS_LACK_SAMPLES] = N_("The program hardly ran, or --sample-rate was 0."),
            [STS_LACK_MARKERS] = N_("The program can write them with stallscope-markers.h."),
            [STS_LACK_FILE_OPERATIONS] =
                N_("The program read and wrote no file, or was recorded with --no-syscalls."),
            [STS_LACK_DISK_REQUESTS] = N_("None reached a drive during the recording."),
            [STS_LACK_GPU_PACKETS] =
                N_("No job passed through the kernel’s GPU scheduler during the recording."),
        },
};

const char *sts_advise(const StsCapture *capture, StsLack lack) {
  if (lack == STS_LACK_TASKS && sts_capture_has_scheduling(capture) && capture->stacks.table.n_rows > 1)
    return _(lacks[lack]);
  const char *remedy = remedies[sts_capture_get_tracer(capture)][lack];
  g_autofree char *advice = g_strconcat(
      _(lacks[lack]), " ", remedy ? _(remedy) : _("On Linux, “stallscope-cli record” records that."), NULL);

  return g_intern_string(advice);
}
