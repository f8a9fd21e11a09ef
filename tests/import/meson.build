plain_tests += [
  'import/classify',
  'import/damage',
  'import/text',
]
