"""What changed between Avro schemas, and what readers will make of it."""
