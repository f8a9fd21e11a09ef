#include "sts-debuginfod.h"

#include <gmodule.h>
#include <unistd.h>

typedef int (*ProgressFunc)(void *client, long done, long total);

/* The library brings curl and TLS with it, so it is loaded only for those who use it. */
typedef struct {
  void *(*begin)(void);
  void (*end)(void *client);
  void (*set_progress)(void *client, ProgressFunc progress);
  void (*set_data)(void *client, void *data);
  void *(*get_data)(void *client);
  int (*find[2])(void *client, const unsigned char *id, int length, char **path);
} Library;

struct _StsDebuginfod {
  void *client;
};

static gpointer load_library(gpointer unused) {
  static Library library;
  const struct {
    const char *name;
    gpointer slot;
  } functions[] = {
      {"debuginfod_begin", &library.begin},
      {"debuginfod_end", &library.end},
      {"debuginfod_set_progressfn", &library.set_progress},
      {"debuginfod_set_user_data", &library.set_data},
      {"debuginfod_get_user_data", &library.get_data},
      {"debuginfod_find_executable", &library.find[STS_DEBUGINFOD_EXECUTABLE]},
      {"debuginfod_find_debuginfo", &library.find[STS_DEBUGINFOD_DEBUG_INFO]},
  };
  GModule *module = g_module_open("libdebuginfod.so.1", G_MODULE_BIND_LOCAL);

  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
    if (!module || !g_module_symbol(module, functions[i].name, functions[i].slot))
      return NULL;
  return &library;
}

static const Library *get_library(void) {
  static GOnce once = G_ONCE_INIT;

  return g_once(&once, load_library, NULL);
}

static int should_stop(void *client, long done, long total) {
  return g_cancellable_is_cancelled(get_library()->get_data(client));
}

StsDebuginfod *sts_debuginfod_new(GCancellable *cancellable) {
  const char *servers = g_getenv("DEBUGINFOD_URLS");
  const Library *library = servers && *servers ? get_library() : NULL;
  void *client = library ? library->begin() : NULL;

  if (!client)
    return NULL;
  library->set_data(client, cancellable);
  library->set_progress(client, should_stop);
  return g_memdup2(&(StsDebuginfod){client}, sizeof(StsDebuginfod));
}

void sts_debuginfod_free(StsDebuginfod *self) {
  get_library()->end(self->client);
  g_free(self);
}

char *sts_debuginfod_fetch(StsDebuginfod *self, StsDebuginfodKind kind, const char *build_id) {
  char *path = NULL;

  if (should_stop(self->client, 0, 0))
    return NULL;
  /* A length of 0 says that the id is in hex. */
  int fd = get_library()->find[kind](self->client, (const unsigned char *)build_id, 0, &path);
  if (fd < 0)
    return NULL;
  close(fd);
  return path;
}
