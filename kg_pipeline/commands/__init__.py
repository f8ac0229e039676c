"""One module a command. Each imports its libraries only when it runs, so `--help` is instant."""
