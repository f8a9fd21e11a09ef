plain_tests += [
  'import/damage',
  'import/text',
]
