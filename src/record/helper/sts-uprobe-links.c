#include "sts-uprobe-links.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The headers of Linux 6.1 have neither this number nor these attributes. */
enum { ATTACH_UPROBE_MULTI = 48, SEMAPHORE_SHIFT = 32 };

typedef struct {
  guint32 program, target, type, flags;
  guint64 path, offsets, semaphores, cookies;
  guint32 count, uprobe_flags, pid, reserved;
} MultiLinkAttributes;

/* One link for all sites is far quicker to take away. Before Linux 6.10, it could miss all threads but one.
 */
static gboolean has_multi_links(void) {
  struct utsname system;

  return uname(&system) == 0 && strverscmp(system.release, "6.10") >= 0;
}

void sts_uprobe_links_prepare(struct bpf_program *program) {
  if (has_multi_links())
    bpf_program__set_expected_attach_type(program, (enum bpf_attach_type)ATTACH_UPROBE_MULTI);
}

static int keep(GArray *links, long result) {
  if (result < 0)
    return errno;
  g_array_append_vals(links, &(int){(int)result}, 1);
  return 0;
}

static int open_multi_link(int program, int pid, const char *path, guint32 plan, const GArray *sites,
                           GArray *links) {
  guint64 offsets[STS_MAX_SITES], semaphores[STS_MAX_SITES], cookies[STS_MAX_SITES];
  MultiLinkAttributes attributes = {.program = program,
                                    .type = ATTACH_UPROBE_MULTI,
                                    .path = (guintptr)path,
                                    .offsets = (guintptr)offsets,
                                    .semaphores = (guintptr)semaphores,
                                    .cookies = (guintptr)cookies,
                                    .count = sites->len,
                                    .pid = pid};

  for (guint i = 0; i < sites->len; i++) {
    const StsSite *site = &g_array_index(sites, StsSite, i);
    offsets[i] = site->offset;
    semaphores[i] = site->semaphore;
    cookies[i] = STS_COOKIE(plan, i, site->roles);
  }
  return keep(links, syscall(SYS_bpf, BPF_LINK_CREATE, &attributes, sizeof attributes));
}

static int open_events(int program, int pid, const char *path, guint32 plan, const GArray *sites,
                       GArray *links) {
  g_autofree char *type = NULL;
  int code = g_file_get_contents("/sys/bus/event_source/devices/uprobe/type", &type, NULL, NULL) ? 0 : ENOSYS;

  for (guint i = 0; code == 0 && i < sites->len; i++) {
    const StsSite *site = &g_array_index(sites, StsSite, i);
    struct perf_event_attr event = {.type = (guint32)g_ascii_strtoull(type, NULL, 10),
                                    .size = sizeof event,
                                    .config = (guint64)site->semaphore << SEMAPHORE_SHIFT,
                                    .uprobe_path = (guintptr)path,
                                    .probe_offset = site->offset};
    union bpf_attr link;
    long fd = syscall(SYS_perf_event_open, &event, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);

    memset(&link, 0, sizeof link);
    link.link_create.prog_fd = program;
    link.link_create.target_fd = (guint32)fd;
    link.link_create.attach_type = BPF_PERF_EVENT;
    link.link_create.perf_event.bpf_cookie = STS_COOKIE(plan, i, site->roles);
    code = keep(links, fd);
    if (code == 0)
      code = keep(links, syscall(SYS_bpf, BPF_LINK_CREATE, &link, sizeof link));
  }
  return code;
}

int sts_uprobe_links_open(int program, int pid, int file, guint32 plan, const GArray *sites, GArray *links) {
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);

  return (has_multi_links() ? open_multi_link : open_events)(program, pid, path, plan, sites, links);
}
