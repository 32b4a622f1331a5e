"""What every layer needs while it runs: workers, atomic files, notices and named arrays."""
