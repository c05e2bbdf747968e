name: failloud_integration_tests
profile: failloud_integration_tests

flags:
  send_anonymous_usage_stats: false
  warn_error_options: {error: [Deprecations]}

vars:
  failloud_as_of: "2024-06-01"
