#include "sts-launch.h"

#include <glib/gi18n.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stallscope-markers.h>
#include <sys/prctl.h>

#define HELPER_NAME "stallscope-record-helper"

/* A program in the build folder uses the helper that was built with it. */
static char *find_helper(const StsRecordOptions *options) {
  if (options->helper)
    return g_strdup(options->helper);
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *built = program ? g_canonicalize_filename("../../record/" HELPER_NAME, program) : NULL;
  gboolean is_built = built && g_str_has_suffix(built, "/src/record/" HELPER_NAME) &&
                      g_file_test(built, G_FILE_TEST_IS_EXECUTABLE);
  return g_strdup(is_built ? built : STS_LIBEXEC_DIR "/" HELPER_NAME);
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

GSubprocess *sts_launch_helper(const StsRecordOptions *options, guint64 password, GError **error) {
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
  g_ptr_array_add(words, options->command ? g_strdup_printf("--password=%" G_GUINT64_FORMAT, password)
                                          : g_strdup_printf("--pid=%d", options->pid));
  g_ptr_array_add(words, g_strdup_printf("--sample-rate=%d", options->sample_rate));
  g_ptr_array_add(words, g_strdup_printf("--buffer=%d", options->buffer_mebibytes));
  if (options->switch_stacks)
    g_ptr_array_add(words, g_strdup("--switch-stacks"));
  if (options->other_stacks)
    g_ptr_array_add(words, g_strdup("--other-stacks"));
  if (options->kernel_symbols)
    g_ptr_array_add(words, g_strdup("--kernel-symbols"));
  return g_subprocess_newv((const char *const *)words->pdata,
                           G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, error);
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

/* Between fork and exec. The nap gives the command's first run a switch-in. */
static void give_password(gpointer password) {
  syscall(SYS_write, STALLSCOPE_MARKER_FD, NULL, *(const guint64 *)password);
  nanosleep(&(struct timespec){0, 200 * STS_MICROSECOND}, NULL);
}

GSubprocess *sts_launch_command(const StsRecordOptions *options, guint64 password, GError **error) {
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS);

  if (options->leave_sudo)
    restore_user_variables(launcher);
  if (options->folder)
    g_subprocess_launcher_set_cwd(launcher, options->folder);
  g_subprocess_launcher_set_child_setup(launcher, give_password, &password, NULL);
  return g_subprocess_launcher_spawnv(launcher, options->command, error);
}

int sts_launch_invite_markers(void) {
  int fd = open(STALLSCOPE_LOCK_PATH, O_RDONLY | O_CLOEXEC);

  if (fd >= 0)
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = STALLSCOPE_LOCK_OFFSET, .l_len = 1});
  return fd;
}
