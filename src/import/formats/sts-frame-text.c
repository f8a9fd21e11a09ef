#include "sts-frame-text.h"

#define KERNEL_MODULE "[kernel.kallsyms]"

/* Without its offset, or a symbol version such as "@@GLIBC_2.34". */
static StsText trim_function(StsText function) {
  const char *plus = sts_text_find_last(function, '+'),
             *version = memchr(function.at, '@', sts_text_length(function));

  if (plus && sts_text_starts_with((StsText){plus, function.end}, "+0x"))
    function.end = plus;
  if (version && version + 1 < function.end && (version[1] == '@' || g_ascii_isupper(version[1])))
    function.end = version;
  return function;
}

static StsFrameId add_frame(StsCapture *capture, StsText function, StsText module, gboolean in_kernel,
                            gboolean unnamed) {
  StsFrame frame = {
      .function = sts_text_intern(function, capture->strings),
      .module = sts_text_intern(module, capture->strings),
      .origin = in_kernel ? STS_FRAME_KERNEL : STS_FRAME_PROGRAM,
      .unnamed = unnamed,
  };

  return sts_stacks_add_frame(&capture->stacks, &frame);
}

/* "libc.so.6+0x1f00", so that such frames stay apart. An address in no mapping is mostly an unwinder's
 * garbage, and those are all one frame. */
static StsFrameId add_unnamed_frame(StsCapture *capture, guint64 address, StsText module,
                                    gboolean in_kernel) {
  if (in_kernel && (sts_text_is_empty(module) || sts_text_is(module, STS_UNKNOWN_FUNCTION)))
    module = sts_text_of(KERNEL_MODULE);
  if (sts_text_is(module, STS_UNKNOWN_FUNCTION))
    return add_frame(capture, module, module, FALSE, TRUE);

  const char *slash = sts_text_find_last(module, '/'), *file = slash ? slash + 1 : module.at;
  g_autofree char *name = g_strdup_printf("%.*s%s0x%" G_GINT64_MODIFIER "x", (int)(module.end - file), file,
                                          file < module.end ? "+" : "", address);
  return add_frame(capture, sts_text_of(name), module, in_kernel, TRUE);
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

/* perf prints "[unknown]", and simpleperf "libc.so[+1f00]" with the place in the file. */
static gboolean is_unnamed(StsText function, guint64 *address) {
  if (!sts_text_ends_with(function, "]"))
    return sts_text_is_empty(function);
  return sts_text_is(function, STS_UNKNOWN_FUNCTION) ||
         (sts_scan_past(&function, "[+") && sts_scan_hex(&function, address));
}

gboolean sts_frame_text_read_perf(StsText text, StsCapture *capture, StsFrameId *frame) {
  guint64 address;

  sts_scan_blanks(&text);
  if (!sts_scan_hex(&text, &address) || !(sts_scan_blanks(&text) || sts_text_is_empty(text)))
    return FALSE;
  StsText module = take_module(&text), function = trim_function(text);
  gboolean in_kernel = address >> 56 == 0xff || is_kernel_module(module);

  if (address == G_MAXUINT64)
    *frame = STS_NO_FRAME;
  else if (is_unnamed(function, &address))
    *frame = add_unnamed_frame(capture, address, module, in_kernel);
  else
    *frame = add_frame(capture, function, module, in_kernel, FALSE);
  return TRUE;
}

/* Where it has no name, the kernel prints "0xffffffff81000100", and trace-cmd leaves the "0x" out. */
static StsFrameId read_kernel_frame(StsText text, StsCapture *capture) {
  StsText module = sts_text_of(KERNEL_MODULE), word = sts_scan_word(&text), digits = word;
  guint64 address = 0;
  gboolean is_address = sts_scan_char(&digits, '(') || sts_text_is_empty(word) || sts_is_digit(*word.at);

  is_address |= sts_scan_hex(&digits, &address) && sts_text_is_empty(digits) && sts_text_length(word) >= 8;
  return is_address ? add_unnamed_frame(capture, address, module, TRUE)
                    : add_frame(capture, trim_function(word), module, TRUE, FALSE);
}

StsFrameId sts_frame_text_read_ftrace(StsText text, gboolean in_kernel, StsCapture *capture) {
  if (in_kernel)
    return read_kernel_frame(text, capture);
  StsText module =
      sts_text_starts_with(text, "/") ? sts_scan_until(&text, '[') : sts_text_of(STS_UNKNOWN_FUNCTION);
  guint64 offset = 0;

  if (sts_scan_char(&text, '+'))
    sts_scan_hex(&text, &offset);
  return add_unnamed_frame(capture, offset, module, FALSE);
}
