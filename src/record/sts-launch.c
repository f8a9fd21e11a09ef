#include "sts-launch.h"

#include <glib/gi18n.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stallscope-markers.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "sts-plan-orders.h"
#include "sts-runtime-switches.h"

#define HELPER_NAME "stallscope-record-helper"

/* A program in the build folder uses those that were built with it. @built is a path in that folder. */
static char *find_program(const char *built, const char *installed) {
  g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = own ? g_canonicalize_filename("../../..", own) : NULL;
  g_autofree char *path = folder ? g_build_filename(folder, built, NULL) : NULL;
  g_autofree char *sources = folder ? g_build_filename(folder, "src/", NULL) : NULL;

  return g_strdup(path && g_str_has_prefix(own, sources) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)
                      ? path
                      : installed);
}

static char *find_helper(const StsRecordOptions *options) {
  return options->helper ? g_strdup(options->helper)
                         : find_program("src/record/" HELPER_NAME, STS_LIBEXEC_DIR "/" HELPER_NAME);
}

static gboolean passes_on(int capability) {
  return prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, capability, 0, 0) == 1;
}

/* The program that gets the helper its rights, or NULL if it needs none. */
static const char *find_asker(const StsRecordOptions *options) {
  if (geteuid() == 0 || (passes_on(CAP_BPF) && passes_on(CAP_PERFMON)))
    return NULL;
  return options->rights == STS_RIGHTS_SUDO ? "sudo" : "pkexec";
}

static gboolean check_programs(const char *helper, const char *asker, GError **error) {
  g_autofree char *asker_path = asker ? g_find_program_in_path(asker) : NULL;

  if (!g_file_test(helper, G_FILE_TEST_IS_EXECUTABLE)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("The recorder’s helper, %s, is missing; install Stallscope again"), helper);
    return FALSE;
  }
  if (asker && !asker_path) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("Recording needs CAP_BPF and CAP_PERFMON, and there is no %s to ask for them; as root, run "
                  "“apt install %s”, or record as root"),
                asker, asker);
    return FALSE;
  }
  return TRUE;
}

/* Unlike a pipe, a socket can be written to without SIGPIPE once the helper has gone. */
static GSubprocess *spawn_helper(const char *const *words, int *orders, GError **error) {
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  int ends[2];

  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(errno), g_strerror(errno));
    return NULL;
  }
  *orders = ends[0];
  g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
  return g_subprocess_launcher_spawnv(launcher, words, error);
}

GSubprocess *sts_launch_helper(const StsRecordOptions *options, const StsCgroup *cgroup, guint64 token,
                               int *orders, GError **error) {
  g_autofree char *helper = find_helper(options);
  g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  const char *asker = find_asker(options);

  if (!check_programs(helper, asker, error))
    return NULL;
  if (asker)
    g_ptr_array_add(words, g_strdup(asker));
  /* Or it would ask on a terminal that the user of a window is not looking at. */
  if (asker && options->rights == STS_RIGHTS_POLKIT)
    g_ptr_array_add(words, g_strdup("--disable-internal-agent"));
  g_ptr_array_add(words, g_steal_pointer(&helper));
  if (cgroup) {
    g_ptr_array_add(words, g_strdup_printf("--cgroup-inode=%llu", cgroup->id.inode));
    g_ptr_array_add(words, g_strdup_printf("--cgroup-device=%llu", cgroup->id.device));
  } else {
    g_ptr_array_add(words,
                    options->command ? g_strdup("--command") : g_strdup_printf("--pid=%d", options->pid));
  }
  g_ptr_array_add(words, g_strdup_printf("--sample-rate=%d", options->sample_rate));
  g_ptr_array_add(words, g_strdup_printf("--buffer=%d", options->buffer_mebibytes));
  if (options->when || options->keep_last > 0)
    g_ptr_array_add(words, g_strdup("--heartbeat"));
  if (options->switch_stacks)
    g_ptr_array_add(words, g_strdup("--switch-stacks"));
  if (!options->syscalls)
    g_ptr_array_add(words, g_strdup("--no-syscalls"));
  if (options->all_stacks)
    g_ptr_array_add(words, g_strdup("--all-stacks"));
  if (options->other_stacks)
    g_ptr_array_add(words, g_strdup("--other-stacks"));
  if (options->kernel_symbols)
    g_ptr_array_add(words, g_strdup("--kernel-symbols"));
  GSubprocess *process = spawn_helper((const char *const *)words->pdata, orders, error);
  if (process && options->command)
    send(*orders, &token, sizeof token, MSG_NOSIGNAL);
  return process;
}

void sts_launch_explain_silence(const StsRecordOptions *options, GSubprocess *helper, GError **error) {
  const char *asker = find_asker(options);

  g_subprocess_wait(helper, NULL, NULL);
  if (!asker || !g_subprocess_get_if_exited(helper))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("The recorder’s helper ended before it was ready"));
  else if (options->rights == STS_RIGHTS_SUDO)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                _("Recording needs CAP_BPF and CAP_PERFMON, and sudo did not give them; run “sudo -v” in a "
                  "terminal first, or have root run “adduser %s sudo”"),
                g_get_user_name());
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                _("Recording needs an administrator’s password, which was not given; “stallscope-cli record” "
                  "asks for it in a terminal"));
}

gboolean sts_launch_leave_sudo(GError **error) {
  const char *number = g_getenv("SUDO_UID");
  guint64 uid;

  if (geteuid() != 0 || !number || !g_ascii_string_to_unsigned(number, 10, 1, G_MAXUINT32 - 1, &uid, NULL))
    return TRUE;
  const struct passwd *user = getpwuid(uid);
  if (!user || initgroups(user->pw_name, user->pw_gid) != 0 || setgid(user->pw_gid) != 0 ||
      setuid(uid) != 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                _("The command cannot be run as user %s, who ran sudo; record without sudo"), number);
    return FALSE;
  }
  return TRUE;
}

/* sudo has replaced these with root's. */
static void restore_user_variables(GSubprocessLauncher *launcher) {
  const struct passwd *user = getpwuid(getuid());

  if (!user || g_strcmp0(g_getenv("SUDO_USER"), user->pw_name) != 0)
    return;
  g_subprocess_launcher_setenv(launcher, "HOME", user->pw_dir, TRUE);
  g_subprocess_launcher_setenv(launcher, "USER", user->pw_name, TRUE);
  g_subprocess_launcher_setenv(launcher, "LOGNAME", user->pw_name, TRUE);
}

typedef struct {
  guint64 token;
  int orders;
} Handshake;

/* Between fork and exec. The nap gives the command's first run a switch-in. */
static void give_token(gpointer data) {
  const Handshake *handshake = data;
  char name[16];

  prctl(PR_GET_NAME, name);
  prctl(PR_SET_NAME, (guint64[]){handshake->token, 0});
  prctl(PR_SET_NAME, name);
  if (handshake->orders >= 0)
    sts_plan_orders_place(handshake->orders, TRUE);
  nanosleep(&(struct timespec){0, 200 * STS_MICROSECOND}, NULL);
}

GSubprocess *sts_launch_command(const StsRecordOptions *options, const char *code_folder, guint64 token,
                                int orders, GError **error) {
  Handshake handshake = {token, orders};
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS |
                                G_SUBPROCESS_FLAGS_SEARCH_PATH_FROM_ENVP);

  if (options->leave_sudo)
    restore_user_variables(launcher);
  if (code_folder)
    sts_runtime_switches_set(code_folder, options->assignments, launcher);
  for (const char *const *word = options->assignments; word && *word; word++) {
    g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
    g_subprocess_launcher_setenv(launcher, sides[0], sides[1], TRUE);
  }
  if (options->folder)
    g_subprocess_launcher_set_cwd(launcher, options->folder);
  g_subprocess_launcher_set_child_setup(launcher, give_token, &handshake, NULL);
  return g_subprocess_launcher_spawnv(launcher, options->command, error);
}

/* Out of reach of what is sent to the recorder's terminal or process group. */
static void leave_session(gpointer unused) {
  setsid();
}

/* Until its input closes it is only a shell, which costs the recording nothing. The pause lets the kernel
 * close the recorder's other files. */
GSubprocess *sts_launch_finisher(const char *journal, const char *output, const char *binaries_folder,
                                 const char *code_folder) {
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autofree char *program = find_program("src/cli/stallscope-cli", STS_BIN_DIR "/stallscope-cli");

  g_subprocess_launcher_set_child_setup(launcher, leave_session, NULL, NULL);
  return g_subprocess_launcher_spawn(launcher, NULL, "/bin/sh", "-c",
                                     "read -r _; sleep 0.1; rm -rf -- \"$3\" \"$4\"; "
                                     "test -e \"$1\" && exec \"$0\" record --finish=\"$1\" --output=\"$2\"",
                                     program, journal, output, binaries_folder ? binaries_folder : "",
                                     code_folder ? code_folder : "", NULL);
}

void sts_launch_dismiss_finisher(GSubprocess *finisher) {
  g_subprocess_force_exit(finisher);
  g_subprocess_wait(finisher, NULL, NULL);
  g_object_unref(finisher);
}

int sts_launch_invite_markers(void) {
  int fd = open(STALLSCOPE_LOCK_PATH, O_RDONLY | O_CLOEXEC);

  if (fd >= 0)
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = STALLSCOPE_LOCK_OFFSET, .l_len = 1});
  return fd;
}
