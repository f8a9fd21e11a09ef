plain_tests += [
  'import/damage',
]
