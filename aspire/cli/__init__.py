"""The command line. Each command imports the engine only when it runs, so that help is quick."""
