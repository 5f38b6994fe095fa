"""Toolchain, sandbox cluster, generators and benchmarks. Not part of the package."""
