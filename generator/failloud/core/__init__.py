"""What every other package uses: errors, wording, progress, the clock and a graph walk."""
