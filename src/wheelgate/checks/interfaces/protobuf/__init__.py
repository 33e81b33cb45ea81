"""Protobuf messages and gRPC services, from the descriptors in generated code."""
