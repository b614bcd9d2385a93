- id: indict-scan
  name: indict scan
  description: Find security weaknesses in source files. No model is called and nothing is run.
  entry: indict scan --no-vendored
  language: python
  files: '(?i)\.(pyw?|[ch]|cpp|cc|cxx|hpp|hh|hxx|cs|java|[mc]?[jt]s|[jt]sx|php|phtml|rs|go)$'
  # One process, so that the rules load once and there is one summary.
  require_serial: true
