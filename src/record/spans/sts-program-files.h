/* The binaries that a program is made of, found without running it. The lists hold StsProbedBinary. */
#pragma once

#include "sts-probed-binary.h"

/* The program that @command starts in @folder, which can be NULL, or a script's interpreter; any other
 * programs among its words, as after “timeout 5”; and the libraries that these are linked with. Unless it is
 * NULL, @library_path is the command's LD_LIBRARY_PATH. */
GPtrArray *sts_program_files_of_command(const char *const *command, const char *folder,
                                        const char *library_path);

GPtrArray *sts_program_files_of_process(int pid);

/* Of the processes that are in it now. */
GPtrArray *sts_program_files_of_cgroup(const char *name);

/* Those of the process whose file name starts with @prefix. */
GPtrArray *sts_program_files_find_mapped(int pid, const char *prefix);

/* The binary that has @address of that process, and its @offset there; or NULL. */
StsProbedBinary *sts_program_files_find_address(int pid, guint64 address, guint64 *offset);

/* Those of @files that @library names: "libz.so.1", "libz" or "z". If there are none, the file with that
 * path, or that the loader or the shell would find by that name. */
GPtrArray *sts_program_files_select(const GPtrArray *files, const char *library, const char *folder);

/* Adds @binary unless it is there, and if it is a program, its libraries. */
void sts_program_files_add(GPtrArray *files, StsProbedBinary *binary, const char *folder);
