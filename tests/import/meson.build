plain_tests += [
  'import/classify',
  'import/damage',
  'import/line-heads',
  'import/text',
]
