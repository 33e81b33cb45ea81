"""What users and clients of an application depend on: its commands, routes and protobuf messages."""
