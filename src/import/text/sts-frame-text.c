#include "sts-frame-text.h"

/* Without its offset, or a symbol version such as "@@GLIBC_2.34". */
static StsStringId intern_function(StsText function, StsStrings *strings) {
  const char *plus = sts_text_find_last(function, '+'), *version = sts_text_find(function, "@");

  if (plus && sts_text_starts_with((StsText){plus, function.end}, "+0x"))
    function.end = plus;
  if (version && version + 1 < function.end && (version[1] == '@' || g_ascii_isupper(version[1])))
    function.end = version;
  return sts_text_is_empty(function) ? sts_strings_add(strings, STS_UNKNOWN_FUNCTION)
                                     : sts_text_intern(function, strings);
}

static void add_frame(StsCapture *capture, GArray *frames, StsText function, StsText module,
                      gboolean in_kernel) {
  StsFrame frame = {
      .function = intern_function(function, capture->strings),
      .module = sts_text_intern(module, capture->strings),
      .origin = in_kernel ? STS_FRAME_KERNEL : STS_FRAME_PROGRAM,
  };
  StsFrameId id = sts_stacks_add_frame(&capture->stacks, &frame);

  /* Well past the depth that the importer keeps, so that it still counts the cut. */
  if (frames->len <= G_MAXUINT16)
    g_array_append_val(frames, id);
}

/* Takes a last "(…)" off @text. It can nest: "(/tmp/a (deleted))". */
static StsText take_module(StsText *text) {
  guint depth = 0;

  for (const char *at = text->end; sts_text_ends_with(*text, ")") && at-- > text->at;) {
    depth += (*at == ')') - (*at == '(');
    if (depth > 0)
      continue;
    if (at > text->at && at[-1] != ' ')
      break; /* a C++ function's parameters */
    StsText module = {at + 1, text->end - 1};
    *text = sts_text_trim((StsText){text->at, at});
    return module;
  }
  return (StsText){text->end, text->end};
}

static gboolean is_kernel_module(StsText module) {
  return sts_text_starts_with(module, "[kernel") || sts_text_find(module, "vmlinux") ||
         sts_text_find(module, "/lib/modules/");
}

gboolean sts_frame_text_add_perf(StsText text, StsCapture *capture, GArray *frames) {
  guint64 address;

  sts_scan_blanks(&text);
  if (!sts_scan_hex(&text, &address) || !(sts_scan_blanks(&text) || sts_text_is_empty(text)))
    return FALSE;
  /* The unwinder's way of saying that it gave up. */
  if (address == G_MAXUINT64)
    return TRUE;
  StsText module = take_module(&text);
  add_frame(capture, frames, text, module, address >> 56 == 0xff || is_kernel_module(module));
  return TRUE;
}

void sts_frame_text_add_ftrace(StsText text, gboolean in_kernel, StsCapture *capture, GArray *frames) {
  static const char kernel[] = "[kernel.kallsyms]";
  StsText nothing = {text.at, text.at};

  if (!in_kernel) {
    add_frame(capture, frames, nothing, *text.at == '/' ? sts_scan_until(&text, '[') : nothing, FALSE);
    return;
  }
  StsText function = sts_scan_word(&text);
  if (sts_text_starts_with(function, "0x") || sts_text_starts_with(function, "(") ||
      sts_text_is(function, "0"))
    function = nothing;
  add_frame(capture, frames, function, (StsText){kernel, kernel + strlen(kernel)}, TRUE);
}
