/* Its tables can be read only through its own debugging library, so it is asked for a jitdump. */
#include <glib/gi18n.h>

#include "sts-jit-runtimes.h"

static gboolean recognise(const StsElfFile *binary, StsRuntimeMatch *match) {
  /* The second is a program that has the runtime inside. */
  return sts_elf_file_find_export(binary, "coreclr_initialize") != 0 ||
         sts_elf_file_find_export(binary, "DotNetRuntimeInfo") != 0;
}

static const char *const own_settings[] = {"DOTNET_PerfMapEnabled", "COMPlus_PerfMapEnabled",
                                           "DOTNET_PerfMapJitDumpPath", "COMPlus_PerfMapJitDumpPath", NULL};

static const StsListSwitch list_switch = {
    "DOTNET_PerfMapEnabled",
    "2",
    "DOTNET_PerfMapJitDumpPath",
    own_settings,
    N_("To name its methods, .NET was started with DOTNET_PerfMapEnabled=2, and wrote them to a temporary file. "
       "--no-runtime-switches leaves its environment alone."),
    N_("A .NET program wrote no list of its methods, so they have no names. Start it with "
       "DOTNET_PerfMapEnabled=2 in its environment."),
};

const StsRuntime sts_dotnet_runtime = {STS_RUNTIME_DOTNET, recognise, .list_switch = &list_switch};
