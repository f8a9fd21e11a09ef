/* The library of scene.c, loaded into the test and seen as a recorder would see it. */
#pragma once

#include "sts-symbols.h"
#include "sts-test.h"

#define SCENE_PID 100

typedef struct {
  StsMapping mapping;     /* with a path that does not exist, and the build id */
  guint64 return_address; /* into draw_sprite */
  gboolean has_snapshot;  /* only on processors that the test knows */
  StsSnapshot snapshot;   /* taken in a function that the library called */
  StsMapping own_mapping; /* that function's */
} Scene;

const Scene *scene_get(void);

/* Copies a file of the build, such as "scene.so", to @name in the test's home, and returns its path. */
const char *scene_install(const char *file, const char *name);

/* A path in the test's home, whose folders are made. Freed when the test ends. */
const char *home_path(const char *name);

/* An unfinished capture, and symbols that look in the home's folder @dir. */
typedef struct {
  StsCapture *capture;
  StsSymbols *symbols;
  GArray *frames;
  const char *dirs[2];
} Lookup;

Lookup *lookup_new(const char *dir, gint64 recorded_at);
void lookup_free(Lookup *self);

/* The functions at @address, as "inner outer". Freed when the test ends. */
const char *lookup_name(Lookup *self, gint32 pid, guint64 address, gboolean is_return_address);
const char *lookup_describe_frames(Lookup *self);

/* The only module. It finishes the symbols. */
const StsModule *lookup_get_module(Lookup *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lookup, lookup_free)
