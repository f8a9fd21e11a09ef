/* The one way in which yajl is set up, so that all who read a file accept the same. */
#pragma once

#include <string.h>
#include <yajl/yajl_parse.h>

/* The parser has read @opening already. */
static inline yajl_handle sts_json_parser_new(const yajl_callbacks *callbacks, void *data,
                                              const char *opening) {
  yajl_handle parser = yajl_alloc(callbacks, NULL, data);

  /* The string pool mends bad UTF-8, and looks at each text only once. */
  yajl_config(parser, yajl_dont_validate_strings, 1);
  yajl_config(parser, yajl_allow_multiple_values, 1);
  yajl_config(parser, yajl_allow_comments, 1);
  yajl_parse(parser, (const unsigned char *)opening, strlen(opening));
  return parser;
}
