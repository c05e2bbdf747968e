"""What every other package uses: errors, wording, progress and the clock."""
