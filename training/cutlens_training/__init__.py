"""Photos, audits, tasks, models, fitting and runs."""
