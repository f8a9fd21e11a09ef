#include "sts-listed-names.h"

#include "sts-scripts.h"

/* V8 leaves room for the ELF header that "perf inject" puts before the code. */
enum { V8_LINE_SHIFT = 64 };

static const char *const v8_functions[] = {
    "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:", NULL};
static const char *const v8_stubs[] = {"Builtin:", "BytecodeHandler:", "Stub:", "Handler:", NULL};
static const char *const dotnet_stubs[] = {"stub<", "Generate", "ReportStubBlock", NULL};
static const char *const dotnet_assemblies[] = {"System.", "Microsoft.AspNetCore", "Microsoft.Extensions.",
                                                "Microsoft.Win32.", NULL};

/* The length of the one that fits, or 0. */
static gsize match_prefix(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
      return strlen(*prefixes);
  return 0;
}

/* Cuts ":NUMBER" off @text, and returns the number; or 0. */
static guint32 cut_number(char *text) {
  char *colon = strrchr(text, ':');
  guint64 number;

  if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT32, &number, NULL))
    return 0;
  *colon = '\0';
  return number;
}

/* "*name /path/app.js:12:3", with a mark for the tier. The line is the function's first. */
static void parse_v8(StsListedName *self, char *text) {
  char *function = text + strspn(text, "~^+*'"), *space = strstr(function, " /");
  guint32 column = cut_number(function), line = column ? cut_number(function) : 0;

  space = space ? space : strrchr(function, ' ');
  if (space)
    *space++ = '\0';
  self->frame =
      (StsCodeFrame){*function ? function : "(anonymous)",
                     space && g_str_has_prefix(space, "node:") ? "[Node.js]" : STS_JAVASCRIPT_MODULE, space,
                     line ? line : column};
  self->line_shift = V8_LINE_SHIFT;
}

/* The last @wanted before @end that stands in no brackets. */
static char *find_outside(char *text, const char *end, char wanted) {
  char *found = NULL;
  gint depth = 0;

  for (char *at = text; at < end; at++) {
    if (depth == 0 && *at == wanted)
      found = at;
    depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
  }
  return found;
}

/* "instance void [assembly] Space.Class`1[T]::Method(int32)[OptimizedTier1]" */
static gboolean parse_dotnet(StsListedName *self, char *text) {
  char *colons = strstr(text, "::");

  if (!colons)
    return FALSE;
  char *parameters = strchr(colons, '('), *space = parameters ? find_outside(text, colons, ' ') : NULL;
  char *assembly = space && space > text && space[-1] == ']' ? find_outside(text, space, '[') : NULL;

  if (!assembly)
    return FALSE;
  space[-1] = *parameters = '\0';
  char *arguments = memchr(space, '[', colons - space), *end = arguments ? arguments : colons;
  *end = '.';
  memmove(end + 1, colons + 2, strlen(colons + 2) + 1);
  self->frame =
      (StsCodeFrame){space + 1, match_prefix(assembly + 1, dotnet_assemblies) ? "[.NET]" : STS_DOTNET_MODULE};
  self->is_glue = strstr(space + 1, "IL_STUB_") != NULL;
  return TRUE;
}

StsListedName sts_listed_name_parse(const char *text) {
  StsListedName self = {.storage = g_utf8_make_valid(text, -1)};
  gsize prefix = match_prefix(self.storage, v8_functions);

  if (prefix > 0) {
    parse_v8(&self, self.storage + prefix);
  } else if (!parse_dotnet(&self, self.storage)) {
    gboolean is_dotnets = match_prefix(text, dotnet_stubs) && strstr(text, "Stub");
    self.is_glue = is_dotnets || match_prefix(self.storage, v8_stubs);
    self.frame = (StsCodeFrame){self.storage, is_dotnets ? "[.NET]" : self.is_glue ? "[V8]" : "JIT"};
  }
  return self;
}
